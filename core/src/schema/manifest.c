// Names what differs between the schema that stored something and the one that opens it.
#include "schema/schema.h"

typedef struct entry {
    const char *name;
    uint64_t fingerprint;
    bool library;
} entry;

static size_t count_of(const sage_schema *schema, uint32_t kind)
{
    return kind == SG_CLASS_NAME ? schema->classes.count : schema->events.count;
}

static entry entry_at(const sage_schema *schema, uint32_t kind, size_t index)
{
    if (kind == SG_CLASS_NAME) {
        const sg_class *compiled = &schema->classes.items[index];
        return (entry){compiled->declared->name, compiled->fingerprint, compiled->library};
    }
    const sg_event_info *event = &schema->events.items[index];
    return (entry){event->declared->name, event->fingerprint, event->library};
}

void sg_manifest_write(const sage_schema *schema, sage_writer *writer)
{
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
} comparison;

static sage_status mismatch(const comparison *job, const char *name, const char *how)
{
    return sage_error_set(job->error, SAGE_ERROR_MISMATCH,
                          "the %s is from another schema: the %s \"%.80s\" %s", job->noun,
                          job->kind == SG_CLASS_NAME ? "class" : "event type", name, how);
}

static sage_status skip_library_entries(comparison *job, size_t until)
{
    for (; job->next < until; job->next++) {
        const entry item = entry_at(job->schema, job->kind, job->next);
        if (!item.library) return mismatch(job, item.name, "is new, or has moved in the table");
    }
    return SAGE_OK;
}

static sage_status compare_entry(comparison *job, const char *name, uint64_t fingerprint)
{
    const uint32_t number = sg_names_find(&job->schema->names, job->kind, name);
    if (!number) return mismatch(job, name, "is not in this game");
    const uint32_t index = sg_name_at(&job->schema->names, number)->value;
    if (index < job->next) return mismatch(job, name, "has moved in the table");
    if (entry_at(job->schema, job->kind, index).fingerprint != fingerprint)
        return mismatch(job, name,
                        job->kind == SG_CLASS_NAME
                            ? "has other behaviors, fields, starting state, tags, subscriptions or operations"
                            : "has another payload or range");
    const sage_status status = skip_library_entries(job, index);
    job->next = index + 1;
    return status;
}

sage_status sg_manifest_read(const sage_schema *schema, sage_reader *reader, const char *noun,
                             uint16_t *classes, size_t *class_count, sage_error *error)
{
    for (uint32_t kind = SG_CLASS_NAME; kind <= SG_EVENT_NAME; kind++) {
        comparison job = {schema, kind, noun, 0, error};
        const size_t count = sage_read_count(reader);
        for (size_t i = 0; i < count; i++) {
            const char *name = sage_read_string(reader);
            const uint64_t fingerprint = sage_read_u64(reader);
            if (reader->failed) break;
            if (compare_entry(&job, name, fingerprint)) return SAGE_ERROR_MISMATCH;
            if (classes && kind == SG_CLASS_NAME) classes[i] = (uint16_t)(job.next - 1);
        }
        if (reader->failed)
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "the %s has a malformed list of declarations",
                                  noun);
        if (skip_library_entries(&job, count_of(schema, kind))) return SAGE_ERROR_MISMATCH;
        if (classes && kind == SG_CLASS_NAME) *class_count = count;
    }
    return SAGE_OK;
}

sage_status sg_schema_match(const sage_schema *stored, const sage_schema *current, sage_error *error)
{
    if (stored->fingerprint == current->fingerprint && stored->layout == current->layout) return SAGE_OK;
    for (uint32_t kind = SG_CLASS_NAME; kind <= SG_EVENT_NAME; kind++) {
        comparison job = {current, kind, "snapshot", 0, error};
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
