// Bytes with a good checksum may still be nonsense, so everything goes through the builder's checks.
#include "snapshot/format.h"

#include <inttypes.h>
#include <stdio.h>

// A slot retires after four million despawns, so this many is far beyond any real game.
enum { MAX_RETIRED_SLOTS = 1 << 18 };

typedef struct importing {
    sage_reader reader;
    sg_builder builder;
    sg_manifest manifest;
    size_t slot_count;
    bool skips_extension; // its bytes mean nothing to this build
    sage_error *error;
} importing;

static sage_status malformed(const importing *job, const char *part)
{
    return sage_error_set(job->error, SAGE_ERROR_CORRUPT, "%s cannot be read", part);
}

static uint32_t read_u32_varint(sage_reader *reader)
{
    const uint64_t value = sage_read_varint(reader);
    if (value > UINT32_MAX) reader->failed = true;
    return (uint32_t)value;
}

sage_timer sg_read_timer(sage_reader *reader, const sage_schema *schema)
{
    const char *name = sage_read_string(reader);
    if (!*name) return (sage_timer){0};
    sage_timer timer = {.event = sage_schema_find_event(schema, name)};
    if (!timer.event) reader->failed = true;
    timer.ticks = read_u32_varint(reader);
    timer.interval = read_u32_varint(reader);
    return reader->failed ? (sage_timer){0} : timer;
}

static sage_status read_entity(importing *job)
{
    sage_reader *reader = &job->reader;
    sg_store *store = &job->builder.draft->store;
    const sage_id id = sage_read_varint(reader);
    const uint64_t stored_class = sage_read_varint(reader);
    const char *chosen_id = sage_read_string(reader);
    if (reader->failed || stored_class >= job->manifest.class_count || sg_slot_of(id) >= job->slot_count)
        return malformed(job, "an entity");
    const sg_class *type = &store->classes[job->manifest.classes[stored_class]];
    sg_row row;
    sage_status status = sg_builder_prepare(&job->builder, type, id, &row, job->error);
    if (status) return status;
    for (const sg_column *column = type->columns; column < type->columns + type->column_count; column++)
        sg_read_over(reader, sg_stored_type(&job->manifest.mappings, &column->behavior->state),
                     memcpy(sg_row_state(&row, column), column->start, column->size));
    if (reader->failed) return malformed(job, "an entity's state");

    status = sg_builder_commit(&job->builder, &row, *chosen_id ? chosen_id : NULL, job->error);
    for (const char *name; !status && *(name = sage_read_string(reader));) {
        const uint8_t change = sage_read_u8(reader);
        const uint32_t column = change == SG_BEHAVIOR_DISABLED ? sg_class_column_named(type, name) : 0;
        if (change > SG_BEHAVIOR_DISABLED || column == SG_NONE) return malformed(job, "an entity's tags");
        status = change == SG_BEHAVIOR_DISABLED
                     ? sg_store_set_enabled(store, &row, column, false, job->error)
                     : sg_store_set_tag(store, &row, name, change == SG_TAG_ADDED, job->error);
    }
    for (sage_timer timer; !status && (timer = sg_read_timer(reader, store->schema)).event;)
        status = sg_timer_start(store, &row, timer, job->error);
    return !status && reader->failed ? malformed(job, "an entity's tags or timers") : status;
}

static sage_status read_entities(importing *job)
{
    sage_reader *reader = &job->reader;
    const uint64_t slot_count = sage_read_varint(reader);
    const size_t count = sage_read_count(reader);
    if (!slot_count || slot_count > (uint64_t)SG_SLOT_MASK + 1 ||
        slot_count > reader->size + MAX_RETIRED_SLOTS)
        return malformed(job, "the number of ids");
    job->slot_count = (size_t)slot_count;
    if (!sg_builder_reach(&job->builder, job->slot_count))
        return sage_error_set(job->error, SAGE_ERROR_MEMORY, "out of memory while importing a snapshot");
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && i < count; i++) status = read_entity(job);
    for (sage_id id; !status && (id = sage_read_varint(reader));)
        status = sg_slot_of(id) < job->slot_count ? sg_builder_push_free_id(&job->builder, id, job->error)
                                                  : malformed(job, "a free id");
    return status;
}

static sage_status read_actions(importing *job)
{
    sage_reader *reader = &job->reader;
    sg_store *store = &job->builder.draft->store;
    for (const char *name; *(name = sage_read_string(reader));) {
        const sg_event_info *info = sg_schema_event_named(store->schema, name);
        const uint64_t player = sage_read_varint(reader);
        sage_action_state state;
        sage_read_value(reader, sg_stored_type(&job->manifest.mappings, &sg_action_state_type), &state);
        const sage_action_value value = {.x = state.x, .y = state.y};
        if (reader->failed || !info || info->action == SG_NONE || player >= SAGE_MAX_PLAYERS ||
            sg_event_check(info, &(const sage_event){.payload = &value}, NULL))
            return malformed(job, "an action");
        if (!sg_actions_reserve(store, (uint32_t)player))
            return sage_error_set(job->error, SAGE_ERROR_MEMORY, "out of memory while importing a snapshot");
        store->actions.items[player * store->schema->actions.count + info->action] = state;
    }
    return SAGE_OK;
}

static sage_status read_events(importing *job)
{
    sage_snapshot *draft = job->builder.draft;
    for (size_t count = sage_read_count(&job->reader); count; count--) {
        sg_stored_event stored;
        sg_event_read(&job->reader, draft->store.schema, &job->manifest.mappings, &stored);
        if (job->reader.failed) return malformed(job, "a waiting event");
        if (!sg_queue_add(&draft->events, &draft->store.allocator, stored.info, &stored.event,
                          stored.targeted, SG_FOR_ENTITIES | SG_OWN))
            return sage_error_set(job->error, SAGE_ERROR_MEMORY, "out of memory while importing a snapshot");
    }
    return SAGE_OK;
}

static sage_status read_extension(importing *job, const sage_sim *sim)
{
    if (job->skips_extension) {
        job->reader.position = job->reader.size;
        return SAGE_OK;
    }
    if (!sim->extension) return malformed(job, "the extension's part");
    return sg_system_read(&sim->systems.items[0], &job->reader, &job->builder.draft->systems.items[0].saved,
                          job->error);
}

static sage_status read_optional_parts(importing *job, const sage_sim *sim)
{
    const uint8_t parts = sage_read_u8(&job->reader);
    if (job->reader.failed || parts > (SG_HAS_EXTENSION | SG_HAS_DIGESTS | SG_HAS_SYSTEMS))
        return malformed(job, "the end");
    // Format 1 says nothing of data files, so whatever the game has now will do.
    if (job->manifest.format > 1 &&
        sg_digests_check(sim->store.schema, parts & SG_HAS_DIGESTS ? &job->reader : NULL, job->error))
        return job->error->status;
    if (sg_read_systems(parts & SG_HAS_SYSTEMS ? &job->reader : NULL, &job->manifest.mappings, &job->builder,
                        job->error))
        return job->error->status;
    return parts & SG_HAS_EXTENSION ? read_extension(job, sim) : SAGE_OK;
}

static sage_status read_body(importing *job, sage_sim *sim)
{
    sage_reader *reader = &job->reader;
    const char *level = sage_read_string(reader);
    const uint64_t level_hash = sage_read_u64(reader);
    const uint64_t step_rate = sage_read_varint(reader);
    const char *extension = sage_read_string(reader);
    const uint64_t physics = job->manifest.format > 1 ? sage_read_u64(reader) : 0;
    const uint64_t tick = sage_read_varint(reader);
    const uint64_t random_state = sage_read_u64(reader);
    if (reader->failed) return malformed(job, "the header");
    // In format 1 the engine's physics was the extension.
    const char *engines = job->manifest.format == 1 ? sim->store.schema->format_1.extension : NULL;
    job->skips_extension = engines && strcmp(extension, engines) == 0;
    if (job->skips_extension) extension = "";
    sage_status status = sg_check_origin(sim, level, level_hash, step_rate, extension, job->error);
    if (!status) status = sg_builder_start(&job->builder, sim, tick, random_state, job->error);
    if (status) return status;
    sg_caveat *caveat = &job->manifest.caveat;
    if (!*caveat->text && physics != sim->fingerprint)
        (void)snprintf(caveat->text, sizeof caveat->text,
                       "its physics computes other bits: its fingerprint is %016" PRIx64
                       ", and this build's %016" PRIx64,
                       physics, sim->fingerprint);
    job->builder.draft->unverified = *caveat->text;
    job->skips_extension |= *caveat->text && sim->extension && sim->extension->fingerprint;

    status = read_entities(job);
    if (!status) status = read_actions(job);
    if (!status) status = read_events(job);
    if (!status) status = read_optional_parts(job, sim);
    if (!status && (reader->failed || reader->position != reader->size)) return malformed(job, "the end");
    return status;
}

static sage_status import(importing *job, sage_snapshot *snapshot, sage_sim *sim, const void *bytes,
                          size_t size)
{
    const sage_schema *schema = sim->store.schema;
    sage_error *error = job->error;
    if (sg_schema_match(snapshot->store.schema, schema, error) ||
        sg_envelope_open(bytes, size, &sg_snapshot_format, &job->reader, &job->manifest.format, error) ||
        sg_manifest_read(&job->manifest, schema, &job->reader, "snapshot", error))
        return error->status;
    const sage_status status = read_body(job, sim);
    if (!status) sg_builder_hand_over(&job->builder, snapshot);
    if (!status || status == SAGE_ERROR_MEMORY || status == SAGE_ERROR_MISMATCH || status == SAGE_ERROR_LIMIT)
        return status;
    return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot is malformed: %s", error->message);
}

sage_status sg_snapshot_import(sage_snapshot *snapshot, sage_sim *sim, const void *bytes, size_t size,
                               sg_caveat *caveat, sage_error *error)
{
    importing job = {.manifest.mappings.allocator = sim->store.allocator, .error = error};
    const sage_status status = import(&job, snapshot, sim, bytes, size);
    sage_snapshot_destroy(job.builder.draft);
    sg_mappings_free(&job.manifest.mappings);
    *caveat = job.manifest.caveat;
    return status;
}

sage_status sage_snapshot_import(sage_snapshot *snapshot, sage_sim *sim, const void *bytes, size_t size)
{
    if (!snapshot) return sg_sim_raise(sim, SAGE_ERROR_INVALID, "there is no snapshot to fill");
    sg_caveat caveat;
    sage_error cause;
    const sage_status status = sg_snapshot_import(snapshot, sim, bytes, size, &caveat, &cause);
    if (status) return sg_sim_raise(sim, status, "%s", cause.message);
    if (*caveat.text)
        sage_log(&sim->own.logger, SAGE_LOG_WARNING, SAGE_OK, "the snapshot is unverified: %s", caveat.text);
    return SAGE_OK;
}
