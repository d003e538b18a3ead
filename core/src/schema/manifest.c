// Names what differs between the schema that stored something and the one that opens it.
#include "schema/manifest.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct entry {
    const char *name;
    uint64_t fingerprint;
    bool library;
} entry;

static size_t count_of(const sage_schema *schema, uint32_t kind)
{
    if (kind == SG_SYSTEM_NAME) return schema->systems.count;
    return kind == SG_CLASS_NAME ? schema->classes.count : schema->events.count;
}

static entry entry_at(const sage_schema *schema, uint32_t kind, size_t index)
{
    if (kind == SG_CLASS_NAME) {
        const sg_class *compiled = &schema->classes.items[index];
        return (entry){compiled->declared->name, compiled->fingerprint, compiled->library};
    }
    if (kind == SG_SYSTEM_NAME) {
        const sg_system_info *system = &schema->systems.items[index];
        return (entry){system->declared->name, system->fingerprint, system->library};
    }
    const sg_event_info *event = &schema->events.items[index];
    return (entry){event->declared->name, event->fingerprint, event->library};
}

void sg_manifest_write(const sage_schema *schema, sage_writer *writer)
{
    sage_write_varint(writer, SAGE_REVISION);
    sg_tables_write(schema, writer);
    for (uint32_t kind = SG_CLASS_NAME; kind <= SG_EVENT_NAME; kind++) {
        sage_write_varint(writer, count_of(schema, kind));
        for (size_t i = 0; i < count_of(schema, kind); i++) {
            const entry item = entry_at(schema, kind, i);
            sage_write_string(writer, item.name);
            sage_write_u64(writer, item.fingerprint);
        }
    }
}

// Stored entries must appear in the current table in the same order, which timers and hashes depend on.
typedef struct comparison {
    const sage_schema *schema;
    uint32_t kind;
    const char *noun;
    size_t next;
    sage_error *error;
    const sg_mappings *stored; // or NULL, if fingerprints must be equal
    bool library_changed;
} comparison;

static sage_status mismatch(const comparison *job, const char *name, const char *how)
{
    return sage_error_set(job->error, SAGE_ERROR_MISMATCH,
                          "the %s is from another schema: the %s \"%.80s\" %s", job->noun,
                          sg_name_kind_noun(job->kind), name, how);
}

static sage_status skip_library_entries(comparison *job, size_t until)
{
    for (; job->next < until; job->next++) {
        const entry item = entry_at(job->schema, job->kind, job->next);
        if (!item.library) return mismatch(job, item.name, "is new, or has moved in the table");
    }
    return SAGE_OK;
}

// Whether all that differs is what the libraries have changed since: whether the game's declaration, on top
// of the stored tables and defaults, has the stored fingerprint.
static sage_status explain(comparison *job, uint32_t index, uint64_t fingerprint)
{
    if (!job->stored) return SAGE_ERROR_MISMATCH;
    job->library_changed = true;
    uint64_t then;
    if (job->kind == SG_CLASS_NAME) {
        const sg_class *compiled = &job->schema->classes.items[index];
        void *scratch = sage_allocate(&job->stored->allocator, 1, compiled->row_size);
        if (!scratch)
            return sage_error_set(job->error, SAGE_ERROR_MEMORY, "out of memory while opening a %s",
                                  job->noun);
        then = sg_class_fingerprint(compiled, job->stored, NULL, scratch);
        // A game that has moved to the engine's newer events is still the same game.
        if (then != fingerprint)
            then = sg_class_fingerprint(compiled, job->stored, job->schema->format_1.subscriptions, scratch);
        sage_free(&job->stored->allocator, scratch);
    } else {
        then = sg_event_fingerprint(job->schema->events.items[index].declared, job->stored);
    }
    return then == fingerprint ? SAGE_OK : SAGE_ERROR_MISMATCH;
}

static sage_status compare_entry(comparison *job, const char *name, uint64_t fingerprint)
{
    const uint32_t number = sg_names_find(&job->schema->names, job->kind, name);
    if (!number) return mismatch(job, name, "is not in this game");
    const uint32_t index = sg_name_at(&job->schema->names, number)->value;
    if (index < job->next) return mismatch(job, name, "has moved in the table");
    const bool same = entry_at(job->schema, job->kind, index).fingerprint == fingerprint;
    sage_status status = same ? SAGE_OK : explain(job, index, fingerprint);
    static const char *const differences[] = {
        [SG_CLASS_NAME] = "has other behaviors, fields, starting state, tags, subscriptions or operations",
        [SG_EVENT_NAME] = "has another payload or range",
        [SG_SYSTEM_NAME] = "has other fields"};
    if (status == SAGE_ERROR_MISMATCH) return mismatch(job, name, differences[job->kind]);
    if (!status) status = skip_library_entries(job, index);
    job->next = index + 1;
    return status;
}

static sage_status malformed(const comparison *job)
{
    return sage_error_set(job->error, SAGE_ERROR_CORRUPT, "the %s has a malformed list of declarations",
                          job->noun);
}

static sage_status read_entries(comparison *job, sage_reader *reader, sg_manifest *manifest)
{
    const size_t count = sage_read_count(reader);
    for (size_t i = 0; i < count; i++) {
        const char *name = sage_read_string(reader);
        const uint64_t fingerprint = sage_read_u64(reader);
        if (reader->failed) break;
        if (compare_entry(job, name, fingerprint)) return job->error->status;
        if (job->kind == SG_CLASS_NAME)
            manifest->classes[manifest->class_count++] = (uint16_t)(job->next - 1);
    }
    return reader->failed ? malformed(job) : skip_library_entries(job, count_of(job->schema, job->kind));
}

static sage_status read_tables(const comparison *job, sage_reader *reader, sg_manifest *manifest)
{
    sage_error *error = job->error;
    const sage_status status = manifest->format == 1
                                   ? sg_tables_of_format_1(job->schema, &manifest->mappings, error)
                                   : sg_tables_read(job->schema, reader, &manifest->mappings, error);
    if (reader->failed) return malformed(job);
    if (status != SAGE_ERROR_MISMATCH) return status;
    return sage_error_set(error, status, "the %s is from another schema: %s", job->noun, error->message);
}

sage_status sg_manifest_read(sg_manifest *manifest, const sage_schema *schema, sage_reader *reader,
                             const char *noun, sage_error *error)
{
    comparison job = {.schema = schema, .noun = noun, .error = error, .stored = &manifest->mappings};
    const uint64_t revision = manifest->format == 1 ? 1 : sage_read_varint(reader);
    if (!revision) return malformed(&job);
    sg_caveat *caveat = &manifest->caveat;
    if (revision != SAGE_REVISION)
        (void)snprintf(caveat->text, sizeof caveat->text,
                       "it is from revision %" PRIu64
                       " of the engine's rules, and this build has revision %d",
                       revision, SAGE_REVISION);
    if (revision > SAGE_REVISION)
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "the %s needs a later engine: %s", noun,
                              caveat->text);

    sage_status status = read_tables(&job, reader, manifest);
    for (job.kind = SG_CLASS_NAME; !status && job.kind <= SG_EVENT_NAME; job.kind++, job.next = 0)
        status = read_entries(&job, reader, manifest);
    if (!*caveat->text && (job.library_changed || manifest->mappings.any_differs))
        *caveat = (sg_caveat){"a library's fields, defaults or subscriptions have changed since"};
    return status;
}

sage_status sg_schema_match(const sage_schema *stored, const sage_schema *current, sage_error *error)
{
    if (stored->fingerprint == current->fingerprint && stored->layout == current->layout) return SAGE_OK;
    for (uint32_t kind = SG_CLASS_NAME; kind <= SG_SYSTEM_NAME; kind++) {
        comparison job = {.schema = current, .kind = kind, .noun = "snapshot", .error = error};
        for (size_t i = 0; i < count_of(stored, kind); i++) {
            const entry item = entry_at(stored, kind, i);
            if (compare_entry(&job, item.name, item.fingerprint)) return SAGE_ERROR_MISMATCH;
        }
        if (skip_library_entries(&job, count_of(current, kind))) return SAGE_ERROR_MISMATCH;
    }
    return sage_error_set(
        error, SAGE_ERROR_MISMATCH,
        "the snapshot's schema is laid out differently in memory: export it, and import the bytes");
}
