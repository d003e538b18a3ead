// Queries. The candidates are whole classes merged with the entities that carry one label. A query of several
// fields takes them from the narrowest, and tests each against the rest.
#include "sim/sim.h"

enum { FEWEST_INDEXED = 64 }; // entities with a tag, to make walking them worth an index

typedef struct answers {
    sg_merge classes;
    uint32_t label, node;    // a name's number, and the next node that may carry it
    const char *removed_tag; // set if some entity has removed this tag of its class
    sg_tag_index *index;
    bool indexed;               // the tag index stands in for the classes and the label...
    sg_tag_place place;         // ...from here
    bool walks;                 // the caller means to take many
    bool have_tag;              // every candidate has the query's tag
    size_t candidates;          // however many are taken
    const sage_query *filter;   // NULL if every candidate matches
    const sg_class *only_class; // the one that the query names
} answers;

static bool class_matches(const answers *found, const sage_query *query, const sg_class *type)
{
    return (!found->only_class || type == found->only_class) &&
           (!query->behavior || sg_class_column(type, query->behavior));
}

static bool other_labels_match(const sg_store *store, const sg_row *row, const sage_query *query)
{
    return (!query->name || sg_label_find(store, row->id, SG_NAME, query->name)) &&
           (!query->without_tag || !sg_store_has_tag(store, row, query->without_tag)) &&
           (!query->id || sg_label_find(store, row->id, SG_CHOSEN_ID, query->id));
}

bool sg_query_labels_match(const sg_store *store, const sg_row *row, const sage_query *query)
{
    return other_labels_match(store, row, query) && (!query->tag || sg_store_has_tag(store, row, query->tag));
}

static size_t take_from_classes(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    size_t kept = 0;
    for (size_t count;
         kept < capacity && (count = sg_merge_take(&found->classes, end, keys + kept, capacity - kept));) {
        if (!found->removed_tag) return count;
        for (size_t i = kept, last = kept + count; i < last; i++)
            if (!sg_label_find(found->classes.store, keys[i], SG_REMOVED_TAG, found->removed_tag))
                keys[kept++] = keys[i];
            else
                found->index->skipped++;
    }
    return kept;
}

sg_query_keys sg_query_keys_at(const sg_tag_index *index, sg_tag_place place, uint64_t end, size_t most)
{
    if (!place.block) return (sg_query_keys){0};
    const sg_tag_block *block = sg_tag_block_at(index, place.block);
    const uint32_t stop = most < block->count - place.at ? place.at + (uint32_t)most : block->count;
    uint32_t last = stop;
    while (last > place.at && block->keys[last - 1] >= end) last--;
    sg_tag_place next = {last < stop ? 0 : place.block, last};
    if (last == block->count) next = (sg_tag_place){sg_tag_block_after(index, place.block), 0};
    return (sg_query_keys){block->keys + place.at, last - place.at, next.block != 0, place, next};
}

static size_t take_from_index(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    size_t count = 0;
    while (found->place.block && count < capacity) {
        const sg_query_keys taken = sg_query_keys_at(found->index, found->place, end, capacity - count);
        memcpy(keys + count, taken.keys, taken.count * sizeof *keys);
        count += taken.count;
        found->place = taken.next;
    }
    return count;
}

// A label outlives its entity only while despawn hooks run, and its row is then dead.
static bool is_alive(const sg_store *store, const answers *found, uint64_t key)
{
    sg_row row;
    return !sg_name_at(&store->names, found->label)->value || sg_store_find_key(store, key, &row);
}

static size_t take_from_label(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    const sg_store *store = found->classes.store;
    uint32_t next = found->node;
    size_t count = 0;
    while (next && count < capacity) {
        const sg_node *node = sg_node_at(&store->labels, next);
        if (node->item.group != found->label || node->item.key >= end) break;
        if (is_alive(store, found, node->item.key)) keys[count++] = node->item.key;
        next = node->successor;
    }
    found->node = next;
    return count;
}

static size_t take_candidates(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    const sg_store *store = found->classes.store;
    if (found->indexed) return take_from_index(found, end, keys, capacity);
    size_t count = 0;
    while (count < capacity) {
        const sg_node *node = found->node ? sg_node_at(&store->labels, found->node) : NULL;
        const bool labelled = node && node->item.group == found->label && node->item.key < end;
        const uint64_t before = labelled ? node->item.key : end;
        if (!found->classes.count) return count + take_from_label(found, end, keys + count, capacity - count);
        count += take_from_classes(found, before, keys + count, capacity - count);
        if (!labelled || count == capacity) break;
        if (is_alive(store, found, node->item.key)) keys[count++] = node->item.key;
        found->node = node->successor;
    }
    return count;
}

static size_t count_label(const sg_store *store, sg_label_kind kind, const char *text)
{
    return sg_label_count(store, sg_names_find(&store->names, kind, text));
}

static void seek_label(answers *found, sg_label_kind kind, const char *text, uint64_t from)
{
    const sg_store *store = found->classes.store;
    found->label = sg_names_find(&store->names, kind, text);
    found->node = found->label ? sg_tree_seek(&store->labels, found->label, from) : 0;
    found->candidates += sg_label_count(store, found->label);
}

static void seek_class(answers *found, uint32_t class_index, uint64_t from)
{
    sg_merge_add(&found->classes, class_index, from);
    found->candidates += found->classes.store->rows[class_index].live;
}

// The classes that declare a tag.
static const sg_group *classes_tagged(const sage_schema *schema, const char *tag)
{
    const uint32_t number = sg_names_find(&schema->names, SG_TAG_NAME, tag);
    return &schema->groups.items[number ? sg_name_at(&schema->names, number)->value : 0];
}

static size_t count_live(const sg_store *store, const sg_group *classes)
{
    size_t live = 0;
    for (uint32_t i = 0; i < classes->count; i++) live += store->rows[classes->classes[i]].live;
    return live;
}

static void seek_tag_unindexed(answers *found, const char *tag, const sg_group *classes, uint64_t from)
{
    seek_label(found, SG_ADDED_TAG, tag, from);
    for (uint32_t i = 0; i < classes->count; i++) sg_merge_add(&found->classes, classes->classes[i], from);
}

// Adds what has spawned since the tag was last asked for. False if there is no memory for it.
static bool refresh_index(answers fresh, sage_sim *sim, const char *tag, uint32_t number,
                          const sg_group *classes)
{
    const uint64_t from = sg_tag_index_end(&sim->tag_index, number),
                   end = sg_first_key(sim->store.next_serial);
    if (from == end) return true;
    seek_tag_unindexed(&fresh, tag, classes, from);
    uint64_t keys[SG_TAG_BLOCK_KEYS];
    for (;;) {
        const size_t count = take_candidates(&fresh, end, keys, SAGE_COUNT(keys));
        if (!sg_tag_index_extend(sim, number, keys, count, end)) return false;
        if (count < SAGE_COUNT(keys)) return true;
    }
}

// One class's rows are a list already. An index pays where a walk would merge classes or follow labels, or
// would skip many that have removed the tag: the majority, or as many as building it takes.
static void seek_tag(answers *found, sage_sim *sim, const char *tag, uint64_t from)
{
    const sg_store *store = &sim->store;
    const sg_group *classes = classes_tagged(store->schema, tag);
    const size_t live = count_live(store, classes), added = count_label(store, SG_ADDED_TAG, tag);
    const uint32_t removed = classes->count ? sg_names_find(&store->names, SG_REMOVED_TAG, tag) : 0;
    const size_t without = sg_label_count(store, removed), total = live + added - without;
    const uint32_t number = sg_tag_number(store, tag);
    const bool wanted = sg_tag_index_end(&sim->tag_index, number) ||
                        (removed && (without > live / 2 || sim->tag_index.skipped > live)) ||
                        (found->walks && total >= FEWEST_INDEXED && (added || classes->count > 1));
    if (removed) found->removed_tag = tag;
    found->indexed = wanted && refresh_index(*found, sim, tag, number, classes);
    if (found->indexed)
        found->place = sg_tag_index_seek(&sim->tag_index, number, from);
    else
        seek_tag_unindexed(found, tag, classes, from);
    found->candidates = total;
    found->have_tag = true;
}

// Every class that the query allows, less those that could match only by a label, and then that label.
typedef struct class_plan {
    const char *tag;    // or NULL
    sg_label_kind kind; // SG_ADDED_TAG keeps the classes with the tag, and SG_REMOVED_TAG those without
} class_plan;

static bool is_in_plan(const answers *found, const sage_query *query, class_plan plan, const sg_class *type)
{
    const sg_store *store = found->classes.store;
    if (!store->rows[type->index].live || !class_matches(found, query, type)) return false;
    if (plan.tag && sg_class_has_tag(type, plan.tag) != (plan.kind == SG_ADDED_TAG)) return false;
    return !query->without_tag || !sg_class_has_tag(type, query->without_tag) ||
           count_label(store, SG_REMOVED_TAG, query->without_tag);
}

// Returns how many candidates the plan has, and if `seek` also makes them the query's.
static size_t follow_plan(answers *found, const sage_query *query, class_plan plan, bool seek, uint64_t from)
{
    const sg_store *store = found->classes.store;
    const uint32_t first = found->only_class ? found->only_class->index : 0;
    const size_t end = found->only_class ? first + 1 : store->schema->classes.count;
    size_t count = plan.tag ? count_label(store, plan.kind, plan.tag) : 0;
    for (uint32_t c = first; c < end; c++) {
        if (!is_in_plan(found, query, plan, &store->classes[c])) continue;
        count += store->rows[c].live;
        if (seek) seek_class(found, c, from);
    }
    if (seek && plan.tag) seek_label(found, plan.kind, plan.tag, from);
    return count;
}

static void seek_narrowest(answers *found, sage_sim *sim, const sage_query *query, uint64_t from)
{
    const sg_store *store = &sim->store;
    const class_plan plans[] = {
        {NULL, SG_ADDED_TAG}, {query->tag, SG_ADDED_TAG}, {query->without_tag, SG_REMOVED_TAG}};
    class_plan best = plans[0];
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < SAGE_COUNT(plans); i++) {
        const size_t count = i && !plans[i].tag ? SIZE_MAX : follow_plan(found, query, plans[i], false, from);
        if (count < least) least = count, best = plans[i];
    }
    const size_t tagged = query->tag ? count_live(store, classes_tagged(store->schema, query->tag)) +
                                           count_label(store, SG_ADDED_TAG, query->tag) -
                                           count_label(store, SG_REMOVED_TAG, query->tag)
                                     : SIZE_MAX;
    const size_t named = query->name ? count_label(store, SG_NAME, query->name) : SIZE_MAX;
    if (named <= least && named <= tagged)
        seek_label(found, SG_NAME, query->name, from);
    else if (tagged <= least)
        seek_tag(found, sim, query->tag, from);
    else
        (void)follow_plan(found, query, best, true, from);
}

static answers start(sage_sim *sim, const sage_query *query, uint64_t from, bool walks)
{
    answers found = {.classes = {&sim->store, sim->heap, 0}, .index = &sim->tag_index, .walks = walks};
    if (query->class_name && !(found.only_class = sg_schema_class(sim->store.schema, query->class_name))) {
        sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND,
                     "a query names \"%.80s\", and the game's table has no such class", query->class_name);
        return found;
    }
    const int labels = !!query->tag + !!query->name + !!query->id;
    if (query->without_tag || labels + (labels && (query->class_name || query->behavior)) > 1)
        found.filter = query;
    if (query->id)
        seek_label(&found, SG_CHOSEN_ID, query->id, from);
    else if (found.filter)
        seek_narrowest(&found, sim, query, from);
    else if (query->tag)
        seek_tag(&found, sim, query->tag, from);
    else if (query->name)
        seek_label(&found, SG_NAME, query->name, from);
    else
        (void)follow_plan(&found, query, (class_plan){0}, true, from);
    return found;
}

static size_t take(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    if (!found->filter) return take_candidates(found, end, keys, capacity);
    const sg_store *store = found->classes.store;
    size_t kept = 0;
    for (size_t count;
         kept < capacity && (count = take_candidates(found, end, keys + kept, capacity - kept));) {
        sg_row row;
        for (size_t i = kept, last = kept + count; i < last; i++)
            if (sg_store_find_key(store, keys[i], &row) && class_matches(found, found->filter, row.type) &&
                (found->have_tag ? other_labels_match : sg_query_labels_match)(store, &row, found->filter))
                keys[kept++] = keys[i];
    }
    return kept;
}

sg_query_keys sg_query_take(sage_sim *sim, const sage_query *query, const sage_behavior *unchecked,
                            uint64_t from, uint64_t end, uint64_t *room, size_t capacity)
{
    answers found = start(sim, query, from, true);
    if (found.have_tag && query->behavior == unchecked && !query->class_name && !query->name &&
        !query->without_tag)
        found.filter = NULL;
    if (found.indexed && !found.filter) return sg_query_keys_at(found.index, found.place, end, capacity);
    const size_t count = take(&found, end, room, capacity);
    return (sg_query_keys){room, count, .more = count == capacity};
}

static void ids_of_keys(const sg_store *store, const uint64_t *keys, size_t count, sage_id *ids)
{
    for (size_t i = 0; i < count; i++) ids[i] = sg_id_in_slot(store, sg_slot_of(keys[i]));
}

size_t sage_sim_find(sage_sim *sim, sage_query query, sage_id *ids, size_t capacity)
{
    if (!sim) return 0;
    answers found = start(sim, &query, 0, capacity >= FEWEST_INDEXED);
    uint64_t keys[256];
    size_t total = 0;
    for (size_t count = 1; total < capacity && count; total += count) {
        count = take(&found, UINT64_MAX, keys,
                     capacity - total < SAGE_COUNT(keys) ? capacity - total : SAGE_COUNT(keys));
        ids_of_keys(&sim->store, keys, count, ids + total);
    }
    if (!found.filter) return found.candidates;
    for (size_t count; (count = take(&found, UINT64_MAX, keys, SAGE_COUNT(keys)));) total += count;
    return total;
}

sage_entity sage_sim_first(sage_sim *sim, sage_query query)
{
    if (!sim) return sage_sim_entity(NULL, 0);
    answers found = start(sim, &query, 0, false);
    uint64_t key = 0;
    return sage_sim_entity(
        sim, take(&found, UINT64_MAX, &key, 1) ? sg_id_in_slot(&sim->store, sg_slot_of(key)) : 0);
}

sage_entity sage_sim_find_id(sage_sim *sim, const char *chosen_id)
{
    return sage_sim_entity(sim, sim && chosen_id ? sg_store_find_chosen(&sim->store, chosen_id) : 0);
}

void sage_cursor_start(sage_cursor *cursor, sage_sim *sim, sage_query query)
{
    cursor->sim = sim;
    cursor->query = query;
    cursor->from = cursor->next = cursor->count = 0;
    cursor->end = sim ? sg_first_key(sim->store.next_serial) : 0;
}

static bool refill(sage_cursor *cursor)
{
    if (cursor->from == cursor->end) return false;
    answers found = start(cursor->sim, &cursor->query, cursor->from, cursor->from != 0);
    cursor->label_changes = cursor->sim->store.label_changes;
    cursor->next = 0;
    uint64_t keys[SAGE_COUNT(cursor->found)];
    cursor->count = (uint32_t)take(&found, cursor->end, keys, SAGE_COUNT(keys));
    const bool more = cursor->count == SAGE_COUNT(keys);
    cursor->from = more ? sg_first_key((keys[cursor->count - 1] >> SG_SLOT_BITS) + 1) : cursor->end;
    ids_of_keys(&cursor->sim->store, keys, cursor->count, cursor->found);
    return cursor->count;
}

static SG_NOINLINE sage_entity find_next_match(sage_cursor *cursor)
{
    while (cursor->next < cursor->count || refill(cursor)) {
        const sg_store *store = &cursor->sim->store;
        sg_row row;
        // The loop may have changed an entity's tags or name since it was found.
        if (sg_store_find(store, cursor->found[cursor->next++], &row) && sg_row_alive(&row) &&
            (cursor->label_changes == store->label_changes ||
             sg_query_labels_match(store, &row, &cursor->query)))
            return sage_sim_entity(cursor->sim, row.id);
    }
    return sage_sim_entity(cursor->sim, 0);
}

sage_entity sage_cursor_next(sage_cursor *cursor)
{
    sage_sim *sim = cursor->sim;
    if (cursor->next == cursor->count || cursor->label_changes != sim->store.label_changes ||
        sim->despawn_depth)
        return find_next_match(cursor);
    // Outside despawn hooks, an entity is alive for as long as its slot has its id.
    const sage_id id = cursor->found[cursor->next];
    if (sg_slot_of(id) >= sim->store.slots.count || sg_id_in_slot(&sim->store, sg_slot_of(id)) != id)
        return find_next_match(cursor);
    cursor->next++;
    return sage_sim_entity(sim, id);
}
