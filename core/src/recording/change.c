// Makes a recorded change again, through the same public call that made it.
#include "recording/change.h"

#include "sim/emit.h"
#include "snapshot/format.h"

static bool is_read(const sg_change *change)
{
    return !change->body.failed && change->body.position == change->body.size;
}

static sage_status outcome_of(sage_status call)
{
    return !call || call == SAGE_ERROR_MEMORY ? call : SAGE_ERROR_REFUSED;
}

// ---- Entities ----

static void read_subject(sg_change *change)
{
    sage_reader *body = &change->body;
    const bool described = change->manifest->format > 1;
    if (!described && (change->kind == SG_ENTRY_EMIT || change->kind == SG_ENTRY_SPAWN)) return;
    change->id = sage_read_varint(body);
    if (!described || !change->id) return;
    const uint64_t stored_class = sage_read_varint(body);
    change->chosen_id = sage_read_string(body);
    if (stored_class < change->manifest->class_count)
        change->type = &change->sim->store.classes[change->manifest->classes[stored_class]];
    else
        body->failed = true;
}

static sage_id live_id(const sg_change *change, sage_id recorded)
{
    return change->ids ? sg_id_map_find(change->ids, recorded) : recorded;
}

// After a divergence an id may be another entity's, so the class and chosen id must be the recorded ones too.
static sage_status find_subject(const sg_change *change, sg_row *row)
{
    const sg_store *store = &change->sim->store;
    const bool by_name = change->ids && change->type && *change->chosen_id;
    const sage_id id = by_name ? sg_store_find_chosen(store, change->chosen_id) : live_id(change, change->id);
    if (!sg_store_find(store, id, row) || (change->type && row->type != change->type))
        return SAGE_ERROR_DIVERGED;
    if (by_name)
        return sg_id_map_put(change->ids, &change->sim->bus->allocator, change->id, id) ? SAGE_OK
                                                                                        : SAGE_ERROR_MEMORY;
    return change->ids && change->type && sg_store_chosen_id(store, id) ? SAGE_ERROR_DIVERGED : SAGE_OK;
}

// ---- Values ----

typedef struct value_job {
    sg_change *change;
    char *value;
    uint64_t gap; // leaves until the next stored one, counting it; zero once there is none
} value_job;

static bool translate_leaf(void *user, const sg_leaf *leaf)
{
    const value_job *job = user;
    if (sg_leaf_kind(leaf) != SAGE_KIND_ID) return true;
    const sage_id id = live_id(job->change, sg_leaf_bits(leaf, job->value));
    memcpy(job->value + leaf->offset, &id, sizeof id);
    return true;
}

static void translate_ids(sg_change *change, const sage_type *type, void *value)
{
    if (change->ids) sg_walk(type, translate_leaf, &(value_job){change, value, 0});
}

static bool read_leaf_if_written(void *user, const sg_leaf *leaf)
{
    value_job *job = user;
    if (--job->gap) return true;
    sg_leaf_read(&job->change->body, leaf, job->value);
    translate_leaf(job, leaf);
    job->gap = sage_read_varint(&job->change->body);
    return job->gap;
}

static void read_state(sg_change *change, const sg_column *column, void *state)
{
    const sage_type *type = sg_stored_type(&change->manifest->mappings, &column->behavior->state);
    if (change->kind == SG_ENTRY_SET && change->manifest->format > 1) {
        value_job job = {change, state, sage_read_varint(&change->body)};
        if (job.gap && sg_walk(type, read_leaf_if_written, &job)) change->body.failed = true;
    } else {
        sg_read_over(&change->body, type, state);
        translate_ids(change, type, state);
    }
}

// Whole states, as overrides.
typedef struct stored_states {
    uint8_t *bytes;
    sage_override overrides[SAGE_MAX_BEHAVIORS + 1];
} stored_states;

// What is not stored is as the row has it, or with no row as the class starts.
static bool read_states(sg_change *change, const sg_class *type, const sg_row *row, uint64_t columns,
                        stored_states *states)
{
    *states = (stored_states){.bytes = sage_allocate(&change->sim->store.allocator, 1, type->row_size)};
    size_t count = 0;
    for (uint32_t c = 0; states->bytes && c < type->column_count; c++) {
        const sg_column *column = &type->columns[c];
        if (!(columns >> c & 1) || !column->size) continue;
        uint8_t *value = states->bytes + column->offset;
        memcpy(value, row ? sg_row_state(row, column) : column->start, column->size);
        read_state(change, column, value);
        states->overrides[count++] =
            (sage_override){.value = value, .size = column->size, .behavior = column->behavior};
    }
    return states->bytes;
}

// ---- Each kind ----

static sage_status emit(sg_change *change)
{
    sg_stored_event stored;
    sg_event_read(&change->body, change->sim->store.schema, &change->manifest->mappings, &stored);
    if (!is_read(change)) return SAGE_ERROR_CORRUPT;
    sage_event *event = &stored.event;
    // An event to an entity that was already gone has no subject, and is dropped again.
    if (change->ids && event->target && (change->type || change->manifest->format == 1)) {
        sg_row row;
        change->id = event->target;
        const sage_status status = find_subject(change, &row);
        if (status) return status;
        event->target = row.id;
    } else if (change->ids) {
        event->target = 0;
    }
    event->sender = live_id(change, event->sender);
    translate_ids(change, event->type->payload, stored.payload);
    return outcome_of(sg_bus_emit(&change->sim->own, event, stored.targeted));
}

static sage_status spawn(sg_change *change)
{
    sage_sim *sim = change->sim;
    if (change->manifest->format == 1) {
        change->type = sg_schema_class(sim->store.schema, sage_read_string(&change->body));
        change->chosen_id = sage_read_string(&change->body);
    }
    if (!change->type) return SAGE_ERROR_CORRUPT;
    stored_states states;
    if (!read_states(change, change->type, NULL, UINT64_MAX, &states)) return SAGE_ERROR_MEMORY;
    sage_status status = SAGE_ERROR_CORRUPT;
    if (is_read(change)) {
        const char *chosen_id = *change->chosen_id ? change->chosen_id : NULL;
        const sage_id id = sage_sim_spawn(sim, change->type->declared->name, chosen_id, states.overrides).id;
        status = outcome_of(id ? SAGE_OK : sim->own.error.status);
        if (change->ids && !sg_id_map_put(change->ids, &sim->bus->allocator, change->id, id))
            status = SAGE_ERROR_MEMORY;
    }
    sage_free(&sim->store.allocator, states.bytes);
    return status;
}

static sage_status set(sg_change *change, sage_entity entity, const sg_row *row)
{
    const uint64_t columns = sage_read_varint(&change->body);
    stored_states states;
    if (!read_states(change, row->type, row, columns, &states)) return SAGE_ERROR_MEMORY;
    const sage_status status =
        is_read(change) ? outcome_of(sage_entity_set(entity, states.overrides)) : SAGE_ERROR_CORRUPT;
    sage_free(&entity.sim->store.allocator, states.bytes);
    return status;
}

static sage_status call(sg_change *change, sage_entity entity, const sg_class *type)
{
    const sage_operation *operation =
        sage_class_find_operation(type->declared, sage_read_string(&change->body));
    if (!operation) return SAGE_ERROR_CORRUPT;
    _Alignas(uint64_t) uint8_t arguments[SAGE_MAX_PAYLOAD_SIZE];
    sage_read_value(&change->body, sg_stored_type(&change->manifest->mappings, &operation->arguments),
                    arguments);
    if (!is_read(change)) return SAGE_ERROR_CORRUPT;
    translate_ids(change, operation->arguments, arguments);
    return outcome_of(sage_entity_call(entity, operation, arguments, NULL));
}

static sage_status tag(sg_change *change, sage_entity entity)
{
    const char *text = sage_read_string(&change->body);
    const bool present = sage_read_u8(&change->body);
    if (!is_read(change)) return SAGE_ERROR_CORRUPT;
    return outcome_of(present ? sage_entity_add_tag(entity, text) : sage_entity_remove_tag(entity, text));
}

static sage_status enable(sg_change *change, sage_entity entity, const sg_class *type)
{
    const uint64_t column = sage_read_varint(&change->body);
    const bool enabled = sage_read_u8(&change->body);
    if (!is_read(change) || column >= type->column_count) return SAGE_ERROR_CORRUPT;
    return outcome_of(sage_entity_set_enabled(entity, type->columns[column].behavior, enabled));
}

static sage_status set_timer(sg_change *change, sage_entity entity)
{
    const sage_timer timer = sg_read_timer(&change->body, entity.sim->store.schema);
    if (!timer.event || !is_read(change)) return SAGE_ERROR_CORRUPT;
    return outcome_of(timer.ticks ? sage_entity_start_timer(entity, timer)
                                  : sage_entity_stop_timer(entity, timer.event));
}

static sage_status change_entity(sg_change *change)
{
    sg_row row;
    sage_status status = find_subject(change, &row);
    if (status) return status;
    const sage_entity entity = sage_sim_entity(change->sim, row.id);
    if (change->kind == SG_ENTRY_TAG) return tag(change, entity);
    if (change->kind == SG_ENTRY_ENABLE) return enable(change, entity, row.type);
    if (change->kind == SG_ENTRY_TIMER) return set_timer(change, entity);
    if (change->kind == SG_ENTRY_DESPAWN)
        return is_read(change) ? outcome_of(sage_entity_despawn(entity)) : SAGE_ERROR_CORRUPT;
    status = change->kind == SG_ENTRY_SET ? set(change, entity, &row) : call(change, entity, row.type);
    // With no class on record, bytes that do not fit are the only sign that the id is now another entity's.
    return status == SAGE_ERROR_CORRUPT && !change->type ? SAGE_ERROR_DIVERGED : status;
}

sage_status sg_change_make(sg_change *change)
{
    if (change->kind == SG_ENTRY_RANDOM) {
        const uint64_t state = sage_read_u64(&change->body);
        if (!is_read(change)) return SAGE_ERROR_CORRUPT;
        change->sim->store.random = state;
        return SAGE_OK;
    }
    read_subject(change);
    if (change->body.failed) return SAGE_ERROR_CORRUPT;
    if (change->kind == SG_ENTRY_EMIT) return emit(change);
    return change->kind == SG_ENTRY_SPAWN ? spawn(change) : change_entity(change);
}
