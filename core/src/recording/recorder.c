#include "recording/journal.h"
#include "snapshot/format.h"

const sg_format sg_recording_format = {"SAGERECD", "recording", SG_FORMAT};

struct sage_recorder {
    sage_bus *bus;
    uint64_t identity;
    sage_writer log, body;
    SG_ARRAY(uint8_t) marks;    // scratch for a write
    size_t run_start, run_body; // where the running step or drain's entry starts and ends
    uint64_t moment;            // of the latest AT entry in it
    sage_error gap;             // why something could not be recorded
};

static void append(sage_recorder *recorder, sg_entry kind)
{
    sage_write_u8(&recorder->log, (uint8_t)kind);
    sage_write_varint(&recorder->log, recorder->body.size);
    sage_write_bytes(&recorder->log, recorder->body.data, recorder->body.size);
    recorder->body.size = 0;
}

// Where to write a change's body.
static sage_writer *begin_change(sage_recorder *recorder)
{
    if (recorder->bus->running && recorder->moment != recorder->bus->moment) {
        recorder->moment = recorder->bus->moment;
        sage_write_varint(&recorder->body, recorder->moment);
        append(recorder, SG_ENTRY_AT);
    }
    return &recorder->body;
}

static sage_writer *begin_change_to(sage_recorder *recorder, sage_id id)
{
    sage_writer *body = begin_change(recorder);
    const sg_store *store = &recorder->bus->sim->store;
    sg_row row;
    const bool found = sg_store_find(store, id, &row);
    sage_write_varint(body, found ? id : 0);
    if (!found) return body;
    sage_write_varint(body, row.type->index);
    sage_write_string(body, sg_store_chosen_id(store, id));
    return body;
}

static void write_snapshot(sage_recorder *recorder, const sage_snapshot *snapshot)
{
    if (!recorder->gap.status) (void)sage_snapshot_export(snapshot, &recorder->body, &recorder->gap);
}

void sg_journal_simulation(sage_recorder *recorder)
{
    sage_sim *sim = recorder->bus->sim;
    sage_snapshot *snapshot = sg_snapshot_create(sim);
    sage_error cause = {SAGE_ERROR_MEMORY, "out of memory"};
    sage_write_string(&recorder->body, sim->level);
    if (snapshot && !sg_snapshot_take(sim, snapshot, &cause))
        write_snapshot(recorder, snapshot);
    else
        recorder->gap = cause;
    append(recorder, SG_ENTRY_SIMULATION);
    sage_snapshot_destroy(snapshot);
}

void sg_journal_begin(sage_recorder *recorder, sg_entry step_or_drain)
{
    recorder->run_start = recorder->log.size;
    append(recorder, step_or_drain);
    recorder->run_body = recorder->log.size;
    recorder->moment = 0;
}

void sg_journal_end_step(sage_recorder *recorder, uint64_t hash)
{
    sage_write_u64(&recorder->body, hash);
    append(recorder, SG_ENTRY_END);
}

void sg_journal_end_drain(sage_recorder *recorder)
{
    // Most frames with no step deliver nothing to entities, and leave no trace.
    if (!recorder->bus->moment && recorder->log.size == recorder->run_body)
        recorder->log.size = recorder->run_start;
    else
        append(recorder, SG_ENTRY_END);
}

void sg_journal_mark(const sage_recorder *recorder, sage_snapshot *snapshot)
{
    snapshot->recorder = recorder->identity;
    snapshot->recorded_at = recorder->log.size;
}

void sg_journal_restore(sage_recorder *recorder, const sage_snapshot *snapshot)
{
    const bool taken_here =
        snapshot->recorder == recorder->identity && snapshot->store.schema == recorder->bus->schema;
    if (taken_here)
        sage_write_varint(&recorder->body, snapshot->recorded_at);
    else
        write_snapshot(recorder, snapshot);
    append(recorder, taken_here ? SG_ENTRY_REWIND : SG_ENTRY_RESTORE);
}

void sg_journal_emit(sage_recorder *recorder, const sage_event *event, bool targeted)
{
    sg_event_write(begin_change_to(recorder, targeted ? event->target : 0), event, targeted);
    append(recorder, SG_ENTRY_EMIT);
}

void sg_journal_spawn(sage_recorder *recorder, const sg_row *row)
{
    sage_writer *body = begin_change_to(recorder, row->id);
    for (uint32_t c = 0; c < row->type->column_count; c++)
        sage_write_value(body, row->type->columns[c].type, sg_row_state(row, &row->type->columns[c]));
    append(recorder, SG_ENTRY_SPAWN);
}

void sg_journal_despawn(sage_recorder *recorder, sage_id id)
{
    begin_change_to(recorder, id);
    append(recorder, SG_ENTRY_DESPAWN);
}

typedef struct written_state {
    sage_writer *body;
    const uint8_t *state;
    const uint8_t *marks; // not zero for each byte that was written
    uint64_t gap;
} written_state;

static bool write_leaf_if_marked(void *user, const sg_leaf *leaf)
{
    written_state *job = user;
    job->gap++;
    if (!memchr(job->marks + leaf->offset, 1, leaf->field->size)) return true;
    sage_write_varint(job->body, job->gap);
    sg_leaf_write(job->body, leaf, job->state);
    job->gap = 0;
    return true;
}

// Only what was written is stored, so that after a divergence it does not bring back the other fields.
void sg_journal_set(sage_recorder *recorder, const sg_row *row, const sage_override *overrides,
                    uint64_t columns, const uint8_t *states, const uint32_t *offsets)
{
    const sg_class *type = row->type;
    if (!SG_RESERVE(&recorder->bus->allocator, recorder->marks, type->row_size)) {
        recorder->body.failed = true;
        return;
    }
    uint8_t *marks = memset(recorder->marks.items, 0, type->row_size);
    for (sg_write write; !sg_override_is_end(overrides); overrides++)
        if (!sg_override_resolve(type, overrides, &write, NULL))
            memset(marks + type->columns[write.column].offset + write.offset, 1, write.size);

    sage_writer *body = begin_change_to(recorder, row->id);
    sage_write_varint(body, columns);
    for (; columns; columns &= columns - 1) {
        const uint32_t c = sg_lowest_bit(columns);
        sg_walk(type->columns[c].type, write_leaf_if_marked,
                &(written_state){body, states + offsets[c], marks + type->columns[c].offset, 0});
        sage_write_varint(body, 0);
    }
    append(recorder, SG_ENTRY_SET);
}

void sg_journal_call(sage_recorder *recorder, sage_id id, const sage_operation *operation,
                     const void *arguments)
{
    sage_writer *body = begin_change_to(recorder, id);
    sage_write_string(body, operation->name);
    sage_write_value(body, operation->arguments, arguments);
    append(recorder, SG_ENTRY_CALL);
}

void sg_journal_tag(sage_recorder *recorder, sage_id id, const char *tag, bool present)
{
    sage_writer *body = begin_change_to(recorder, id);
    sage_write_string(body, tag);
    sage_write_u8(body, present);
    append(recorder, SG_ENTRY_TAG);
}

void sg_journal_timer(sage_recorder *recorder, sage_id id, sage_timer timer)
{
    sg_write_timer(begin_change_to(recorder, id), timer);
    append(recorder, SG_ENTRY_TIMER);
}

void sg_journal_random(sage_recorder *recorder, uint64_t state)
{
    sage_write_u64(begin_change(recorder), state);
    append(recorder, SG_ENTRY_RANDOM);
}

sage_status sg_journal_admit(sage_bus *door, const char *what)
{
    if (door->active->recorder || door->active->replay)
        return sg_bus_raise(door, SAGE_ERROR_REFUSED,
                            "%s is refused: the bus is already being recorded or replayed", what);
    return sg_bus_require_idle(door, what);
}

static sage_status check_whole(sage_recorder *recorder, sage_bus *door)
{
    if (recorder->log.failed || recorder->body.failed)
        sage_error_set(&recorder->gap, SAGE_ERROR_MEMORY, "out of memory");
    if (!recorder->gap.status) return SAGE_OK;
    return sg_bus_raise(door, recorder->gap.status, "the recording has a gap: %s", recorder->gap.message);
}

sage_recorder *sage_recorder_create(sage_bus *bus)
{
    if (sg_journal_admit(bus, "recording")) return NULL;
    sage_bus *active = bus->active;
    sage_recorder *recorder = sage_allocate(&active->allocator, 1, sizeof *recorder);
    if (!recorder) {
        sg_bus_raise(bus, SAGE_ERROR_MEMORY, "out of memory while making a recorder");
        return NULL;
    }
    recorder->bus = active;
    recorder->identity = sg_schema_stamp(active->schema);
    recorder->log.allocator = recorder->body.allocator = active->allocator;
    if (active->sim) sg_journal_simulation(recorder);
    if (check_whole(recorder, bus)) {
        sage_recorder_destroy(recorder);
        return NULL;
    }
    return active->recorder = recorder;
}

void sage_recorder_destroy(sage_recorder *recorder)
{
    if (!recorder || sg_bus_require_idle(recorder->bus, "destroying a recorder")) return;
    recorder->bus->recorder = NULL;
    sage_writer_free(&recorder->log);
    sage_writer_free(&recorder->body);
    sage_free(&recorder->bus->allocator, recorder->marks.items);
    sage_free(&recorder->bus->allocator, recorder);
}

sage_status sage_recorder_export(sage_recorder *recorder, sage_writer *writer)
{
    sage_status status = sg_bus_require_idle(recorder->bus, "exporting a recording");
    if (!status) status = check_whole(recorder, recorder->bus);
    if (status) return status;
    const size_t start = sg_envelope_begin(writer, &sg_recording_format);
    sg_manifest_write(recorder->bus->schema, writer);
    sage_write_bytes(writer, recorder->log.data, recorder->log.size);
    return sg_envelope_close(writer, start, &sg_recording_format, &recorder->bus->error)
               ? sg_bus_raised(recorder->bus)
               : SAGE_OK;
}
