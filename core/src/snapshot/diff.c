// Names what differs between two snapshots.
#include "snapshot/snapshot.h"
#include "types/walk.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct comparison {
    const sg_store *stores[2];
    bool (*visit)(void *user, const sage_difference *difference);
    void *user;
    sage_difference found;
    const void *values[2]; // being walked
    const char *prefix;    // of their fields' paths, or NULL
} comparison;

static char *side(comparison *job, int which)
{
    return which ? job->found.after : job->found.before;
}

static void name_entity(comparison *job, const sg_row *row)
{
    job->found.entity = row ? row->id : 0;
    job->found.class_name = row ? row->type->declared->name : NULL;
    job->found.behavior = NULL;
}

// Each of these returns false once the visitor has had enough.

static bool compare_texts(comparison *job, const char *field)
{
    if (strcmp(job->found.before, job->found.after) == 0) return true;
    (void)snprintf(job->found.field, SAGE_DIFFERENCE_TEXT_SIZE, "%s", field);
    return job->visit(job->user, &job->found);
}

static bool compare_words(comparison *job, const char *field, const char *before, const char *after)
{
    (void)snprintf(job->found.before, SAGE_DIFFERENCE_TEXT_SIZE, "%s", before ? before : "none");
    (void)snprintf(job->found.after, SAGE_DIFFERENCE_TEXT_SIZE, "%s", after ? after : "none");
    return compare_texts(job, field);
}

static bool compare_numbers(comparison *job, const char *field, uint64_t before, uint64_t after)
{
    if (before == after) return true;
    (void)snprintf(job->found.before, SAGE_DIFFERENCE_TEXT_SIZE, "%" PRIu64, before);
    (void)snprintf(job->found.after, SAGE_DIFFERENCE_TEXT_SIZE, "%" PRIu64, after);
    return compare_texts(job, field);
}

static bool report_leaf(comparison *job, const sg_leaf *leaf)
{
    const int used =
        job->prefix ? snprintf(job->found.field, SAGE_DIFFERENCE_TEXT_SIZE, "%s.", job->prefix) : 0;
    sg_leaf_path(leaf, job->found.field + used, SAGE_DIFFERENCE_TEXT_SIZE - (size_t)used);
    for (int i = 0; i < 2; i++) sg_leaf_format(leaf, job->values[i], side(job, i), SAGE_DIFFERENCE_TEXT_SIZE);
    return job->visit(job->user, &job->found);
}

static bool compare_leaf(void *user, const sg_leaf *leaf)
{
    comparison *job = user;
    return sg_leaf_equal(leaf, job->values[0], job->values[1]) || report_leaf(job, leaf);
}

static bool compare_values(comparison *job, const char *prefix, const sage_type *type, const void *before,
                           const void *after, sg_leaf_visitor *compare)
{
    job->prefix = prefix;
    job->values[0] = before;
    job->values[1] = after;
    const bool wants_more = memcmp(before, after, type->size) == 0 || sg_walk(type, compare, job);
    job->values[0] = job->values[1] = job->prefix = NULL;
    return wants_more;
}

static bool compare_tags(comparison *job, const sg_row rows[2])
{
    for (int has = 0; has < 2; has++) {
        const char *tag;
        for (size_t i = 0; (tag = sg_store_tag_at(job->stores[has], &rows[has], i)); i++)
            if (!sg_store_has_tag(job->stores[!has], &rows[!has], tag) &&
                !compare_words(job, "tag", has ? NULL : tag, has ? tag : NULL))
                return false;
    }
    return true;
}

static void describe_timer(const sg_store *store, uint32_t node, char *text)
{
    const sg_item *timer = node ? &sg_node_at(&store->timers, node)->item : NULL;
    if (!timer)
        (void)snprintf(text, SAGE_DIFFERENCE_TEXT_SIZE, "none");
    else
        (void)snprintf(text, SAGE_DIFFERENCE_TEXT_SIZE, "%s at tick %" PRIu64 ", interval %u",
                       store->schema->events.items[timer->detail].declared->name, timer->group, timer->value);
}

static bool compare_timers(comparison *job, sage_id id)
{
    for (int has = 0; has < 2; has++) {
        const sg_store *store = job->stores[has];
        for (uint32_t node = sg_extras_of(store, id).timers; node;
             node = sg_node_at(&store->timers, node)->sibling) {
            const uint32_t other =
                sg_timer_find(job->stores[!has], id, sg_node_at(&store->timers, node)->item.detail);
            if (has && other) continue;
            describe_timer(store, node, side(job, has));
            describe_timer(job->stores[!has], other, side(job, !has));
            if (!compare_texts(job, "timer")) return false;
        }
    }
    return true;
}

static bool compare_entity(comparison *job, const sg_row rows[2])
{
    const sg_class *type = rows[1].type;
    const sage_id id = rows[1].id;
    for (uint32_t c = 0; c < type->column_count; c++) {
        const sg_column *column = &type->columns[c];
        job->found.behavior = column->behavior->name;
        if (!compare_values(job, NULL, column->type, sg_row_state(&rows[0], column),
                            sg_row_state(&rows[1], column), compare_leaf))
            return false;
        const bool was_off = sg_column_is_disabled(job->stores[0], &rows[0], column);
        const bool is_off = sg_column_is_disabled(job->stores[1], &rows[1], column);
        if (was_off != is_off &&
            !compare_words(job, "(enabled)", was_off ? "false" : "true", is_off ? "false" : "true"))
            return false;
    }
    job->found.behavior = NULL;
    if (sg_extras_of(job->stores[0], id).labels || sg_extras_of(job->stores[1], id).labels) {
        if (!compare_words(job, "chosen id", sg_store_chosen_id(job->stores[0], id),
                           sg_store_chosen_id(job->stores[1], id)) ||
            !compare_tags(job, rows))
            return false;
    }
    return compare_timers(job, id);
}

static bool find_twin(const sg_store *store, const sg_row *row, sg_row *twin)
{
    return sg_store_find(store, row->id, twin) && twin->type->index == row->type->index;
}

static bool compare_entities(comparison *job, sg_source *heap)
{
    sg_row rows[2];
    uint64_t last_key = 0;
    sg_merge merge = {job->stores[1], heap, 0};
    sg_merge_add_group(&merge, job->stores[1]->schema->every_class, 0);
    while (sg_merge_next(&merge, &rows[1])) {
        name_entity(job, &rows[1]);
        if (!find_twin(job->stores[0], &rows[1], &rows[0])) {
            if (!compare_words(job, "exists", "false", "true")) return false;
            continue;
        }
        if (*sg_row_key(&rows[0]) < last_key && !compare_words(job, "order", "earlier", "later"))
            return false;
        last_key = *sg_row_key(&rows[0]);
        if (!compare_entity(job, rows)) return false;
    }
    merge = (sg_merge){job->stores[0], heap, 0};
    sg_merge_add_group(&merge, job->stores[0]->schema->every_class, 0);
    while (sg_merge_next(&merge, &rows[0])) {
        name_entity(job, &rows[0]);
        if (!find_twin(job->stores[1], &rows[0], &rows[1]) && !compare_words(job, "exists", "true", "false"))
            return false;
    }
    name_entity(job, NULL);
    return true;
}

static bool compare_actions(comparison *job)
{
    const sg_store *const *stores = job->stores;
    const sage_schema *schema = stores[1]->schema;
    const sage_action_state idle = {0};
    for (size_t i = 0; i < stores[0]->actions.count || i < stores[1]->actions.count; i++) {
        char name[SAGE_NAME_SIZE + 32];
        (void)snprintf(name, sizeof name, "%s[%zu]",
                       sage_schema_action_at(schema, i % schema->actions.count)->name,
                       i / schema->actions.count);
        if (!compare_values(job, name, sg_action_state_type,
                            i < stores[0]->actions.count ? &stores[0]->actions.items[i] : &idle,
                            i < stores[1]->actions.count ? &stores[1]->actions.items[i] : &idle,
                            compare_leaf))
            return false;
    }
    return true;
}

static uint64_t hash_free_ids(const sg_store *store)
{
    return sg_mix64(sg_store_hash_free_ids(store), store->slots.count);
}

static uint64_t hash_events(const sage_snapshot *snapshot)
{
    uint64_t hash = 0;
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(&snapshot->events, &offset));) {
        const sage_event event = sg_record_event(snapshot->store.schema, record);
        hash = sage_hash_u64(sage_hash_u64(sage_hash_u64(hash, record->type), event.sender), event.target);
        hash = sage_hash_string(sage_hash_string(hash, event.sender_name), event.target_name);
        hash = sage_hash_value(hash, event.type->payload, event.payload);
    }
    return hash;
}

static sage_status hash_bytes(const sg_saved_system *system, const sage_allocator *allocator, uint64_t *hash,
                              sage_error *error)
{
    sage_writer bytes = {.allocator = *allocator};
    sage_status status = sg_system_write(system->declared, system->saved, &bytes, error);
    if (!status && bytes.failed)
        status = sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while comparing snapshots");
    *hash = sage_hash_bytes(0, bytes.data, bytes.size);
    sage_writer_free(&bytes);
    return status;
}

static bool compare_system(comparison *job, const sg_saved_system *before, const sg_saved_system *after,
                           sage_error *error)
{
    const sage_system *declared = after->declared;
    if (after->state &&
        !compare_values(job, declared->name, declared->state, before->state, after->state, compare_leaf))
        return false;
    if (!before->saved || !after->saved) return true;
    if (declared->diff) {
        sage_difference found = {.tick = job->found.tick};
        return !declared->diff(before->saved, after->saved, &found) || job->visit(job->user, &found);
    }
    uint64_t hashes[2];
    const sage_allocator *allocator = &job->stores[1]->allocator;
    if (hash_bytes(before, allocator, &hashes[0], error) || hash_bytes(after, allocator, &hashes[1], error))
        return false;
    char field[SAGE_DIFFERENCE_TEXT_SIZE];
    (void)snprintf(field, sizeof field, "hash of the system %s", declared->name);
    return compare_numbers(job, field, hashes[0], hashes[1]);
}

// NULL if the snapshot has no entry for it.
static const sg_saved_system *find_system(const sage_snapshot *snapshot, const sage_system *declared)
{
    for (size_t i = 0; i < snapshot->systems.count; i++)
        if (snapshot->systems.items[i].declared == declared) return &snapshot->systems.items[i];
    return NULL;
}

sage_status sage_snapshot_diff(const sage_snapshot *before, const sage_snapshot *after,
                               bool (*visit)(void *user, const sage_difference *difference), void *user,
                               sage_error *error)
{
    if (!before || !after || !before->filled || !after->filled)
        return sage_error_set(error, SAGE_ERROR_INVALID, "cannot compare an empty snapshot");
    const sg_store *a = &before->store;
    const sg_store *b = &after->store;
    if (sg_schema_match(a->schema, b->schema, error)) return SAGE_ERROR_MISMATCH;
    comparison job = {.stores = {a, b}, .visit = visit, .user = user, .found.tick = b->tick};
    sg_source heap[SAGE_MAX_CLASSES];
    bool wants_more =
        compare_entities(&job, heap) && compare_numbers(&job, "tick", a->tick, b->tick) &&
        compare_numbers(&job, "random generator", a->random, b->random) && compare_actions(&job) &&
        compare_numbers(&job, "hash of free ids", hash_free_ids(a), hash_free_ids(b)) &&
        compare_numbers(&job, "hash of waiting events", hash_events(before), hash_events(after));
    sage_error cause = {0};
    for (size_t i = 0; wants_more && i < after->systems.count; i++) {
        const sg_saved_system *earlier = find_system(before, after->systems.items[i].declared);
        wants_more = !earlier || compare_system(&job, earlier, &after->systems.items[i], &cause);
    }
    return cause.status ? sage_error_set(error, cause.status, "%s", cause.message) : SAGE_OK;
}

static bool compare_nan(void *user, const sg_leaf *leaf)
{
    comparison *job = user;
    return !sg_leaf_is_nan(leaf, job->values[1]) || sg_leaf_is_nan(leaf, job->values[0]) ||
           report_leaf(job, leaf);
}

static bool stop(void *user, const sage_difference *difference)
{
    *(sage_difference *)user = *difference;
    return false;
}

bool sg_find_new_nan(const sage_snapshot *before, const sage_snapshot *after, sg_source *heap,
                     sage_difference *found)
{
    comparison job = {.visit = stop, .user = found, .found.tick = after->store.tick};
    sg_merge merge = {&after->store, heap, 0};
    sg_merge_add_group(&merge, after->store.schema->every_class, 0);
    for (sg_row row, twin; sg_merge_next(&merge, &row);) {
        name_entity(&job, &row);
        const bool existed = find_twin(&before->store, &row, &twin);
        for (uint32_t c = 0; c < row.type->column_count; c++) {
            const sg_column *column = &row.type->columns[c];
            job.found.behavior = column->behavior->name;
            if (!compare_values(&job, NULL, column->type,
                                existed ? sg_row_state(&twin, column) : column->start,
                                sg_row_state(&row, column), compare_nan))
                return true;
        }
    }
    name_entity(&job, NULL);
    for (size_t i = 0; i < after->systems.count; i++) {
        const sg_saved_system *system = &after->systems.items[i];
        if (system->state && !compare_values(&job, system->declared->name, system->declared->state,
                                             before->systems.items[i].state, system->state, compare_nan))
            return true;
    }
    return false;
}
