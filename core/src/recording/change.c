// Makes a recorded change again, through the same public call that made it.
#include "recording/journal.h"
#include "snapshot/format.h"

static sage_status verdict(const sage_reader *body, sage_status status)
{
    if (body->failed || body->position != body->size) return SAGE_ERROR_CORRUPT;
    return status == SAGE_ERROR_MEMORY ? status : SAGE_OK;
}

// Whole states, as overrides.
typedef struct stored_states {
    uint8_t *bytes;
    sage_override overrides[SAGE_MAX_BEHAVIORS + 1];
} stored_states;

static bool read_states(sage_sim *sim, sage_reader *body, const sg_class *type, uint64_t columns,
                        stored_states *states)
{
    *states = (stored_states){.bytes = sage_allocate(&sim->store.allocator, 1, type->row_size)};
    size_t count = 0;
    for (uint32_t c = 0; states->bytes && c < type->column_count; c++) {
        const sg_column *column = &type->columns[c];
        if (!(columns >> c & 1) || !column->size) continue;
        uint8_t *value = states->bytes + column->offset;
        sage_read_value(body, column->type, value);
        states->overrides[count++] =
            (sage_override){.value = value, .size = column->size, .behavior = column->behavior};
    }
    return states->bytes;
}

static sage_status spawn(sage_sim *sim, sage_reader *body)
{
    const sg_class *type = sg_schema_class(sim->store.schema, sage_read_string(body));
    const char *id = sage_read_string(body);
    if (!type) return SAGE_ERROR_CORRUPT;
    stored_states states;
    if (!read_states(sim, body, type, UINT64_MAX, &states)) return SAGE_ERROR_MEMORY;
    const bool spawned =
        !body->failed && sage_sim_spawn(sim, type->declared->name, *id ? id : NULL, states.overrides).id;
    sage_free(&sim->store.allocator, states.bytes);
    return verdict(body, spawned ? SAGE_OK : sim->own.error.status);
}

static sage_status set(sage_entity entity, const sg_class *type, sage_reader *body)
{
    stored_states states;
    if (!read_states(entity.sim, body, type, sage_read_varint(body), &states)) return SAGE_ERROR_MEMORY;
    const sage_status status = body->failed ? SAGE_OK : sage_entity_set(entity, states.overrides);
    sage_free(&entity.sim->store.allocator, states.bytes);
    return verdict(body, status);
}

static sage_status call(sage_entity entity, const sg_class *type, sage_reader *body)
{
    const sage_operation *operation = sage_class_find_operation(type->declared, sage_read_string(body));
    if (!operation) return SAGE_ERROR_CORRUPT;
    _Alignas(uint64_t) uint8_t arguments[SAGE_MAX_PAYLOAD_SIZE];
    sage_read_value(body, operation->arguments, arguments);
    return verdict(body, body->failed ? SAGE_OK : sage_entity_call(entity, operation, arguments, NULL));
}

static sage_status change_entity(sage_sim *sim, sg_entry kind, sage_reader *body)
{
    const sage_entity entity = sage_sim_entity(sim, sage_read_varint(body));
    sg_row row;
    if (!sg_store_find(&sim->store, entity.id, &row))
        return body->failed ? SAGE_ERROR_CORRUPT : SAGE_ERROR_DIVERGED;
    if (kind == SG_ENTRY_DESPAWN) return verdict(body, sage_entity_despawn(entity));
    if (kind == SG_ENTRY_SET) return set(entity, row.type, body);
    if (kind == SG_ENTRY_CALL) return call(entity, row.type, body);
    if (kind == SG_ENTRY_TAG) {
        const char *tag = sage_read_string(body);
        return verdict(body, sage_read_u8(body) ? sage_entity_add_tag(entity, tag)
                                                : sage_entity_remove_tag(entity, tag));
    }
    const sage_timer timer = sg_read_timer(body, sim->store.schema);
    if (!timer.event) return SAGE_ERROR_CORRUPT;
    return verdict(body, timer.ticks ? sage_entity_start_timer(entity, timer)
                                     : sage_entity_stop_timer(entity, timer.event));
}

sage_status sg_replay_change(sage_sim *sim, sg_entry kind, sage_reader *body)
{
    switch (kind) {
    case SG_ENTRY_EMIT: {
        sg_stored_event stored;
        sg_event_read(body, sim->store.schema, &stored);
        return verdict(body, body->failed ? SAGE_OK : sg_bus_emit(&sim->own, &stored.event, stored.targeted));
    }
    case SG_ENTRY_SPAWN: return spawn(sim, body);
    case SG_ENTRY_RANDOM: sim->store.random = sage_read_u64(body); return verdict(body, SAGE_OK);
    case SG_ENTRY_DESPAWN:
    case SG_ENTRY_SET:
    case SG_ENTRY_CALL:
    case SG_ENTRY_TAG:
    case SG_ENTRY_TIMER: return change_entity(sim, kind, body);
    default: return SAGE_ERROR_CORRUPT;
    }
}
