#include "recording/log.h"
#include "snapshot/format.h"

const sg_format sg_recording_format = {"SAGERECD", "recording", SG_FORMAT};

struct sage_recorder {
    sg_journal journal; // first, so that its callbacks find the rest
    sage_bus *bus;
    uint64_t identity;
    sage_writer log, body;
    SG_ARRAY(uint8_t) marks;         // scratch for a write
    size_t run_start, run_body;      // where the running step or drain's entry starts and ends
    uint64_t moment, written_moment; // how far it has got, and its latest AT entry
    sage_error gap;                  // why something could not be recorded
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
    if (recorder->bus->running && recorder->written_moment != recorder->moment) {
        recorder->written_moment = recorder->moment;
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

static void record_attach(sg_journal *journal)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_sim *sim = recorder->bus->sim;
    sage_snapshot *snapshot = sg_snapshot_create(sim);
    sage_error cause = {SAGE_ERROR_MEMORY, "out of memory"};
    sage_write_string(&recorder->body, sim->level);
    if (snapshot && !sg_snapshot_take(sim, snapshot, NULL, &cause))
        write_snapshot(recorder, snapshot);
    else
        recorder->gap = cause;
    append(recorder, SG_ENTRY_SIMULATION);
    sage_snapshot_destroy(snapshot);
}

static void record_begin_run(sg_journal *journal, bool is_step)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    recorder->run_start = recorder->log.size;
    append(recorder, is_step ? SG_ENTRY_STEP : SG_ENTRY_DRAIN);
    recorder->run_body = recorder->log.size;
    recorder->moment = recorder->written_moment = 0;
}

static void record_moment(sg_journal *journal)
{
    ((sage_recorder *)journal)->moment++;
}

static void record_end_run(sg_journal *journal, bool is_step)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    if (is_step) sage_write_u64(&recorder->body, sage_sim_hash(recorder->bus->sim));
    // Most frames with no step deliver nothing to entities, and leave no trace.
    if (!is_step && !recorder->moment && recorder->log.size == recorder->run_body)
        recorder->log.size = recorder->run_start;
    else
        append(recorder, SG_ENTRY_END);
}

static void record_snapshot(sg_journal *journal, sage_snapshot *snapshot)
{
    const sage_recorder *recorder = (sage_recorder *)journal;
    snapshot->journal = recorder->identity;
    snapshot->journal_position = recorder->log.size;
}

static void record_restore(sg_journal *journal, const sage_snapshot *snapshot)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    const bool taken_here =
        snapshot->journal == recorder->identity && snapshot->store.schema == recorder->bus->schema;
    if (taken_here)
        sage_write_varint(&recorder->body, snapshot->journal_position);
    else
        write_snapshot(recorder, snapshot);
    append(recorder, taken_here ? SG_ENTRY_REWIND : SG_ENTRY_RESTORE);
}

static void record_emit(sg_journal *journal, const sage_event *event, bool targeted)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sg_event_write(begin_change_to(recorder, targeted ? event->target : 0), event, targeted);
    append(recorder, SG_ENTRY_EMIT);
}

static void record_spawn(sg_journal *journal, const sg_row *row)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_writer *body = begin_change_to(recorder, row->id);
    for (uint32_t c = 0; c < row->type->column_count; c++)
        sage_write_value(body, row->type->columns[c].type, sg_row_state(row, &row->type->columns[c]));
    append(recorder, SG_ENTRY_SPAWN);
}

static void record_despawn(sg_journal *journal, sage_id id)
{
    sage_recorder *recorder = (sage_recorder *)journal;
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
static void record_set(sg_journal *journal, const sg_row *row, const sage_override *overrides,
                       uint64_t columns, const uint8_t *states, const uint32_t *offsets)
{
    sage_recorder *recorder = (sage_recorder *)journal;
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

static void record_call(sg_journal *journal, sage_id id, const sage_operation *operation,
                        const void *arguments)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_writer *body = begin_change_to(recorder, id);
    sage_write_string(body, operation->name);
    sage_write_value(body, operation->arguments, arguments);
    append(recorder, SG_ENTRY_CALL);
}

static void record_tag(sg_journal *journal, sage_id id, const char *tag, bool present)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_writer *body = begin_change_to(recorder, id);
    sage_write_string(body, tag);
    sage_write_u8(body, present);
    append(recorder, SG_ENTRY_TAG);
}

static void record_enable(sg_journal *journal, sage_id id, uint32_t column, bool enabled)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_writer *body = begin_change_to(recorder, id);
    sage_write_varint(body, column);
    sage_write_u8(body, enabled);
    append(recorder, SG_ENTRY_ENABLE);
}

static void record_timer(sg_journal *journal, sage_id id, sage_timer timer)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sg_write_timer(begin_change_to(recorder, id), timer);
    append(recorder, SG_ENTRY_TIMER);
}

static void record_random(sg_journal *journal, uint64_t state)
{
    sage_recorder *recorder = (sage_recorder *)journal;
    sage_write_u64(begin_change(recorder), state);
    append(recorder, SG_ENTRY_RANDOM);
}

static const sg_journal recording = {
    .attach = record_attach,
    .begin_run = record_begin_run,
    .moment = record_moment,
    .end_run = record_end_run,
    .snapshot = record_snapshot,
    .restore = record_restore,
    .emit = record_emit,
    .spawn = record_spawn,
    .despawn = record_despawn,
    .set = record_set,
    .call = record_call,
    .tag = record_tag,
    .enable = record_enable,
    .timer = record_timer,
    .random = record_random,
};

sage_status sg_recording_admit(sage_bus *caller, const char *what)
{
    if (caller->active->journal || (caller->active->driver && caller->active->driver->replays))
        return sg_bus_raise(caller, SAGE_ERROR_REFUSED,
                            "%s is refused: the bus is already being recorded or replayed", what);
    return sg_bus_require_idle(caller, what);
}

static sage_status check_whole(sage_recorder *recorder, sage_bus *caller)
{
    if (recorder->log.failed || recorder->body.failed)
        sage_error_set(&recorder->gap, SAGE_ERROR_MEMORY, "out of memory");
    if (!recorder->gap.status) return SAGE_OK;
    return sg_bus_raise(caller, recorder->gap.status, "the recording has a gap: %s", recorder->gap.message);
}

sage_recorder *sage_recorder_create(sage_bus *bus)
{
    if (sg_recording_admit(bus, "recording")) return NULL;
    sage_bus *active = bus->active;
    sage_recorder *recorder = sage_allocate(&active->allocator, 1, sizeof *recorder);
    if (!recorder) {
        sg_bus_raise(bus, SAGE_ERROR_MEMORY, "out of memory while making a recorder");
        return NULL;
    }
    recorder->journal = recording;
    recorder->bus = active;
    recorder->identity = sg_schema_stamp(active->schema);
    recorder->log.allocator = recorder->body.allocator = active->allocator;
    if (active->sim) record_attach(&recorder->journal);
    if (check_whole(recorder, bus)) {
        sage_recorder_destroy(recorder);
        return NULL;
    }
    active->journal = &recorder->journal;
    return recorder;
}

void sage_recorder_destroy(sage_recorder *recorder)
{
    if (!recorder || sg_bus_require_idle(recorder->bus, "destroying a recorder")) return;
    recorder->bus->journal = NULL;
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
