// Queries. The answers are whole classes merged with the entities that carry one label.
#include "sim/sim.h"

typedef struct answers {
    sg_merge classes;
    uint32_t label, node;    // a name's number, and the next node that may carry it
    const char *removed_tag; // set if some entity has shed this tag of its class
    sg_keepers *keepers;
    uint32_t class_tag, keeper; // the next keeper's node, if they stand in for the classes
    size_t total;               // however many are taken
} answers;

static void seek_class_tag(answers *found, sage_sim *sim, const char *tag, uint64_t from)
{
    const sg_store *store = &sim->store;
    found->class_tag = sg_names_find(&store->schema->names, SG_TAG_NAME, tag);
    if (!found->class_tag) return;
    const uint32_t group = sg_name_at(&store->schema->names, found->class_tag)->value;
    const uint32_t removed = sg_names_find(&store->names, SG_REMOVED_TAG, tag);
    const sg_group *classes = &store->schema->groups.items[group];
    uint32_t live = 0;
    for (uint32_t i = 0; i < classes->count; i++) live += store->rows[classes->classes[i]].live;
    const uint32_t shed = sg_label_carriers(store, removed);
    found->total += live - shed;
    if (removed) {
        found->removed_tag = tag;
        if ((shed > live / 2 || sim->keepers.skipped > live) && sg_keepers_refresh(sim, found->class_tag)) {
            found->keeper = sg_tree_seek(&sim->keepers.tree, found->class_tag, from);
            return;
        }
    }
    sg_merge_add_group(&found->classes, group, from);
}

static void seek_label(answers *found, sg_label_kind kind, const char *text, uint64_t from)
{
    const sg_store *store = found->classes.store;
    found->label = sg_names_find(&store->names, kind, text);
    found->node = found->label ? sg_tree_seek(&store->labels, found->label, from) : 0;
    found->total += sg_label_carriers(store, found->label);
}

static void seek_class(answers *found, uint32_t class_index, uint64_t from)
{
    sg_merge_add(&found->classes, class_index, from);
    found->total += found->classes.store->rows[class_index].live;
}

static answers start(sage_sim *sim, const sage_query *query, uint64_t from)
{
    const sage_schema *schema = sim->store.schema;
    answers found = {.classes = {&sim->store, sim->heap, 0}, .keepers = &sim->keepers};
    if (!!query->tag + !!query->class_name + !!query->name + !!query->behavior > 1) {
        sg_sim_raise(sim, SAGE_ERROR_INVALID, "a query sets only one of tag, class_name, name and behavior");
    } else if (query->tag) {
        seek_class_tag(&found, sim, query->tag, from);
        seek_label(&found, SG_ADDED_TAG, query->tag, from);
    } else if (query->name) {
        seek_label(&found, SG_NAME, query->name, from);
    } else if (query->class_name) {
        const sg_class *type = sg_schema_class(schema, query->class_name);
        if (type)
            seek_class(&found, type->index, from);
        else
            sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND,
                         "a query names \"%.80s\", and the game's table has no such class",
                         query->class_name);
    } else {
        for (uint32_t c = 0; c < schema->classes.count; c++)
            if (!query->behavior || sg_class_column(&sim->store.classes[c], query->behavior))
                seek_class(&found, c, from);
    }
    return found;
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
                found->keepers->skipped++;
    }
    return kept;
}

static size_t take_from_keepers(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    size_t count = 0;
    while (found->keeper && count < capacity) {
        const sg_node *node = sg_node_at(&found->keepers->tree, found->keeper);
        if (node->item.group != found->class_tag || node->item.key >= end) break;
        keys[count++] = node->item.key;
        found->keeper = node->successor;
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

static size_t take(answers *found, uint64_t end, uint64_t *keys, size_t capacity)
{
    const sg_store *store = found->classes.store;
    size_t count = 0;
    while (count < capacity) {
        const sg_node *node = found->node ? sg_node_at(&store->labels, found->node) : NULL;
        const bool labelled = node && node->item.group == found->label && node->item.key < end;
        const uint64_t before = labelled ? node->item.key : end;
        if (!found->classes.count && !found->keeper)
            return count + take_from_label(found, end, keys + count, capacity - count);
        if (found->classes.count) count += take_from_classes(found, before, keys + count, capacity - count);
        if (found->keeper) count += take_from_keepers(found, before, keys + count, capacity - count);
        if (!labelled || count == capacity) break;
        if (is_alive(store, found, node->item.key)) keys[count++] = node->item.key;
        found->node = node->successor;
    }
    return count;
}

static void ids_of_keys(const sg_store *store, const uint64_t *keys, size_t count, sage_id *ids)
{
    for (size_t i = 0; i < count; i++) ids[i] = sg_id_in_slot(store, sg_slot_of(keys[i]));
}

size_t sage_sim_find(sage_sim *sim, sage_query query, sage_id *ids, size_t capacity)
{
    if (!sim) return 0;
    answers found = start(sim, &query, 0);
    uint64_t keys[256];
    for (size_t count = 1; capacity && count; capacity -= count, ids += count) {
        count = take(&found, UINT64_MAX, keys, capacity < SAGE_COUNT(keys) ? capacity : SAGE_COUNT(keys));
        ids_of_keys(&sim->store, keys, count, ids);
    }
    return found.total;
}

sage_entity sage_sim_first(sage_sim *sim, sage_query query)
{
    if (!sim) return sage_sim_entity(NULL, 0);
    answers found = start(sim, &query, 0);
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
    cursor->end = sim ? sg_first_key(sim->next_serial) : 0;
}

static bool refill(sage_cursor *cursor)
{
    if (cursor->from == cursor->end) return false;
    answers found = start(cursor->sim, &cursor->query, cursor->from);
    cursor->label_changes = cursor->sim->store.label_changes;
    cursor->next = 0;
    uint64_t keys[SAGE_COUNT(cursor->found)];
    cursor->count = (uint32_t)take(&found, cursor->end, keys, SAGE_COUNT(keys));
    const bool more = cursor->count == SAGE_COUNT(keys);
    cursor->from = more ? sg_first_key((keys[cursor->count - 1] >> SG_SLOT_BITS) + 1) : cursor->end;
    ids_of_keys(&cursor->sim->store, keys, cursor->count, cursor->found);
    return cursor->count;
}

// The loop may have untagged or renamed an entity since it was found.
static bool still_matches(const sg_store *store, const sg_row *row, const sage_query *query)
{
    if (query->name) return sg_label_find(store, row->id, SG_NAME, query->name);
    return !query->tag || sg_store_has_tag(store, row, query->tag);
}

static SG_NOINLINE sage_entity find_next_match(sage_cursor *cursor)
{
    while (cursor->next < cursor->count || refill(cursor)) {
        const sg_store *store = &cursor->sim->store;
        sg_row row;
        if (sg_store_find(store, cursor->found[cursor->next++], &row) && sg_row_alive(&row) &&
            (cursor->label_changes == store->label_changes || still_matches(store, &row, &cursor->query)))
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

static void visit_chunk(const sg_store *store, const sg_chunk *chunk, const sg_class *type,
                        const sg_column *column, sg_run_visitor *visit, void *user)
{
    const uint64_t *keys = sg_chunk_keys(chunk);
    sage_id ids[SG_MAX_ROWS];
    for (sg_row first = {type, chunk->data, chunk->capacity, 0, 0}; first.index < chunk->count;
         first.index++) {
        uint32_t count = 0;
        for (uint32_t row = first.index; row < chunk->count && sg_slot_of(keys[row]); row++)
            ids[count++] = sg_id_in_slot(store, sg_slot_of(keys[row]));
        if (count) visit(user, ids, sg_row_state(&first, column), count);
        first.index += count;
    }
}

void sg_sim_visit(sage_sim *sim, const sage_behavior *behavior, sg_run_visitor *visit, void *user)
{
    sg_settle(sim);
    const sg_store *store = &sim->store;
    for (size_t c = 0; c < store->schema->classes.count; c++) {
        const sg_column *column = store->rows[c].live ? sg_class_column(&store->classes[c], behavior) : NULL;
        for (uint32_t i = 0; column && i < store->rows[c].used; i++)
            visit_chunk(store, sg_chunk_in_order(&store->rows[c], i), &store->classes[c], column, visit,
                        user);
    }
}

size_t sg_sim_free_ids(const sage_sim *sim, sage_id *ids, size_t capacity)
{
    size_t count = 0;
    for (uint32_t slot = sim->store.first_free; slot; slot = sim->store.slots.items[slot].place, count++)
        if (count < capacity) ids[count] = sg_id_in_slot(&sim->store, slot);
    return count;
}
