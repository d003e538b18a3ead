#include "snapshot/format.h"

const sg_format sg_snapshot_format = {"SAGESNAP", "snapshot", SG_FORMAT};

void sg_write_timer(sage_writer *writer, sage_timer timer)
{
    sage_write_string(writer, timer.event->name);
    sage_write_varint(writer, timer.ticks);
    sage_write_varint(writer, timer.interval);
}

static void write_entity(sage_writer *writer, const sg_store *store, const sg_row *row)
{
    sage_write_varint(writer, row->id);
    sage_write_varint(writer, row->type->index);
    sage_write_string(writer, sg_store_chosen_id(store, row->id));
    for (uint32_t c = 0; c < row->type->column_count; c++)
        sage_write_value(writer, row->type->columns[c].type, sg_row_state(row, &row->type->columns[c]));
    const sg_extras extras = sg_extras_of(store, row->id);
    for (uint32_t node = extras.labels; node; node = sg_node_at(&store->labels, node)->sibling) {
        const sg_name *name = sg_label_name(store, node);
        if (name->kind != SG_ADDED_TAG && name->kind != SG_REMOVED_TAG) continue;
        sage_write_string(writer, name->text);
        sage_write_u8(writer, name->kind == SG_ADDED_TAG ? SG_TAG_ADDED : SG_TAG_REMOVED);
    }
    for (uint64_t mask = extras.disabled; mask; mask &= mask - 1) {
        sage_write_string(writer, row->type->columns[sg_lowest_bit(mask)].behavior->name);
        sage_write_u8(writer, SG_BEHAVIOR_DISABLED);
    }
    sage_write_u8(writer, SG_END_OF_LIST);
    for (uint32_t node = extras.timers; node; node = sg_node_at(&store->timers, node)->sibling)
        sg_write_timer(writer, sg_timer_describe(store, node));
    sage_write_u8(writer, SG_END_OF_LIST);
}

static void write_store(sage_writer *writer, const sg_store *store)
{
    const sage_schema *schema = store->schema;
    sage_write_varint(writer, store->tick);
    sage_write_u64(writer, store->random);
    sage_write_varint(writer, store->slots.count);
    sage_write_varint(writer, store->live);
    sg_source heap[SAGE_MAX_CLASSES];
    sg_merge merge = {store, heap, 0};
    sg_merge_add_group(&merge, schema->every_class, 0);
    for (sg_row row; sg_merge_next(&merge, &row);) write_entity(writer, store, &row);

    for (uint32_t slot = store->first_free; slot; slot = store->slots.items[slot].location)
        sage_write_varint(writer, sg_id_in_slot(store, slot));
    sage_write_u8(writer, SG_END_OF_LIST);
    for (size_t i = 0; i < store->actions.count; i++) {
        if (sg_action_is_idle(&store->actions.items[i])) continue;
        sage_write_string(writer, sage_schema_action_at(schema, i % schema->actions.count)->name);
        sage_write_varint(writer, i / schema->actions.count);
        sage_write_value(writer, sg_action_state_type, &store->actions.items[i]);
    }
    sage_write_u8(writer, SG_END_OF_LIST);
}

static sage_status write_optional_parts(const sage_snapshot *snapshot, sage_writer *writer, sage_error *error)
{
    const sage_writer *digests = &snapshot->store.schema->digests;
    const void *extended = snapshot->extension ? snapshot->systems.items[0].saved : NULL;
    const bool has_systems = sg_stores_systems(snapshot);
    sage_write_u8(writer, (extended ? SG_HAS_EXTENSION : 0) | (digests->size ? SG_HAS_DIGESTS : 0) |
                              (has_systems ? SG_HAS_SYSTEMS : 0));
    sage_write_bytes(writer, digests->data, digests->size);
    if (has_systems && sg_write_systems(snapshot, writer, error)) return error->status;
    return extended ? sg_system_write(snapshot->extension, extended, writer, error) : SAGE_OK;
}

sage_status sage_snapshot_export(const sage_snapshot *snapshot, sage_writer *writer, sage_error *error)
{
    if (!snapshot || !snapshot->filled)
        return sage_error_set(error, SAGE_ERROR_INVALID, "cannot export an empty snapshot");
    const sage_schema *schema = snapshot->store.schema;
    const size_t start = sg_envelope_begin(writer, &sg_snapshot_format);
    sg_manifest_write(schema, writer);
    sage_write_string(writer, snapshot->level);
    sage_write_u64(writer, snapshot->level_hash);
    sage_write_varint(writer, snapshot->step_rate);
    sage_write_string(writer, snapshot->extension ? snapshot->extension->name : NULL);
    sage_write_u64(writer, snapshot->fingerprint);
    write_store(writer, &snapshot->store);

    sage_write_varint(writer, snapshot->events.count);
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(&snapshot->events, &offset));) {
        const sage_event event = sg_record_event(schema, record);
        sg_event_write(writer, &event, record->flags & (SG_TO_ID | SG_TO_NAME));
    }
    sage_error cause;
    if (!write_optional_parts(snapshot, writer, &cause))
        return sg_envelope_close(writer, start, &sg_snapshot_format, error);
    writer->size = start;
    return sage_error_set(error, cause.status, "%s", cause.message);
}
