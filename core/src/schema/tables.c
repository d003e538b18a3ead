// All of a schema's field tables, as stored bytes have them. Each list ends with an empty name.
//
//   the table of an action's state
//   behaviors    name, state, u8 whether it is a library's; if so subscriptions, u32 size and defaults;
//                then operations: name, arguments, result
//   event types  name, payload
#include "base/bytes.h"
#include "schema/manifest.h"

// The defaults and subscriptions of any other are the game's own, which must not have changed.
static bool may_change(const sage_behavior *behavior)
{
    return behavior->library && !behavior->machine;
}

// The first class that lists a behavior of this name, or NULL.
static const sg_class *first_class_with(const sage_schema *schema, const char *name)
{
    const uint32_t number = sg_names_find(&schema->names, SG_BEHAVIOR_NAME, name);
    return number ? &schema->classes.items[sg_name_at(&schema->names, number)->value] : NULL;
}

static void visit_behaviors(const sage_schema *schema, void (*visit)(void *, const sage_behavior *),
                            void *user)
{
    for (size_t i = 0; i < schema->classes.count; i++) {
        const sg_class *compiled = &schema->classes.items[i];
        for (uint32_t c = 0; c < compiled->column_count; c++) {
            const sage_behavior *behavior = compiled->columns[c].behavior;
            if (first_class_with(schema, behavior->name) == compiled) visit(user, behavior);
        }
    }
}

// ---- Writing ----

static void write_defaults(sage_writer *writer, const sage_behavior *behavior)
{
    const size_t start = writer->size;
    sage_write_u32(writer, 0);
    if (behavior->defaults) sage_write_value(writer, behavior->state, behavior->defaults);
    if (!writer->failed) sg_store_bits(writer->data + start, writer->size - start - 4, 4);
}

static void write_behavior(void *writer, const sage_behavior *behavior)
{
    sage_write_string(writer, behavior->name);
    sg_table_write(writer, behavior->state);
    sage_write_u8(writer, may_change(behavior));
    if (may_change(behavior)) {
        for (size_t i = 0; behavior->subscriptions && behavior->subscriptions[i]; i++)
            sage_write_string(writer, behavior->subscriptions[i]);
        sage_write_string(writer, NULL);
        write_defaults(writer, behavior);
    }
    for (size_t i = 0; behavior->operations && behavior->operations[i]; i++) {
        sage_write_string(writer, behavior->operations[i]->name);
        sg_table_write(writer, behavior->operations[i]->arguments);
        sg_table_write(writer, behavior->operations[i]->result);
    }
    sage_write_string(writer, NULL);
}

void sg_tables_write(const sage_schema *schema, sage_writer *writer)
{
    sg_table_write(writer, sg_action_state_type);
    visit_behaviors(schema, write_behavior, writer);
    sage_write_string(writer, NULL);
    for (size_t i = 0; i < schema->events.count; i++) {
        sage_write_string(writer, schema->events.items[i].declared->name);
        sg_table_write(writer, schema->events.items[i].declared->payload);
    }
    sage_write_string(writer, NULL);
}

// ---- Mapping ----

// After a failure the calls below do nothing.
typedef struct mapping_job {
    const sage_schema *schema;
    sage_reader *reader; // NULL for format 1
    sg_mappings *mappings;
    sage_error *error;
} mapping_job;

static void out_of_memory(const mapping_job *job)
{
    sage_error_set(job->error, SAGE_ERROR_MEMORY, "out of memory for stored field tables");
}

// Takes the next table and maps it, unless `declared` is NULL or was mapped before. Gives the new entry,
// which only a table that differs has, unless it is `wanted`.
static sg_mapping *map_table(const mapping_job *job, const sage_type *const *declared, const char *owner,
                             bool library, bool wanted)
{
    sage_reader table = job->reader ? sg_table_take(job->reader) : (sage_reader){0};
    if (job->error->status || table.failed || !declared || sg_mappings_find(job->mappings, declared))
        return NULL;
    sg_mapping mapping = {.key = declared};
    sage_error cause;
    const sage_status status =
        job->reader
            ? sg_table_map(job->mappings, &table, *declared, library, &mapping.type, &cause)
            : sg_format_1_map(job->mappings, job->schema->format_1.structs, *declared, &mapping.type, &cause);
    if (status == SAGE_ERROR_MEMORY || (status && library)) {
        sage_error_set(job->error, status, "\"%s\": %s", owner, cause.message);
        return NULL;
    }
    // A game's own table that differs is left to the fingerprints, which name its class.
    if (status) mapping.type = sg_type_or_none(*declared);
    if (!status && !wanted && mapping.type == sg_type_or_none(*declared)) return NULL;
    if (sg_mappings_add(job->mappings, mapping))
        return &job->mappings->entries.items[job->mappings->entries.count - 1];
    out_of_memory(job);
    return NULL;
}

// Zeroed room for the defaults that the behavior had, or NULL.
static void *add_defaults(const mapping_job *job, sg_mapping *state, const char *subscriptions)
{
    void *defaults = sg_mappings_allocate(job->mappings, state->type->size);
    if (!defaults) out_of_memory(job);
    state->defaults = defaults;
    state->subscriptions = subscriptions;
    return defaults;
}

static void map_operation(const mapping_job *job, const sage_operation *operation, bool library)
{
    const char *name = operation ? operation->name : NULL;
    map_table(job, operation ? &operation->arguments : NULL, name, library, false);
    map_table(job, operation ? &operation->result : NULL, name, library, false);
}

static void map_event(const mapping_job *job, const sg_event_info *info)
{
    map_table(job, info ? &info->declared->payload : NULL, info ? info->declared->name : NULL,
              info && info->library, false);
}

// ---- Format 2 ----

typedef struct reading {
    sage_reader reader;
    void *value;
} reading;

// Defaults need not be valid, since each class may override them.
static bool read_unchecked(void *user, const sg_leaf *leaf)
{
    reading *job = user;
    sg_leaf_read(&job->reader, leaf, job->value);
    return true;
}

// `state` is NULL to pass over them.
static void read_defaults(const mapping_job *job, sg_mapping *state)
{
    const char *subscriptions = sage_read_string(job->reader);
    for (const char *next = subscriptions; *next;) next = sage_read_string(job->reader);
    reading stored = {.reader.size = sage_read_u32(job->reader)};
    stored.reader.data = sage_read_bytes(job->reader, stored.reader.size);
    if (!state || job->reader->failed) return;
    stored.value = add_defaults(job, state, subscriptions);
    if (stored.value && stored.reader.size) sg_walk(state->type, read_unchecked, &stored);
    if (stored.reader.failed) job->reader->failed = true;
}

static const sage_behavior *find_behavior(const sage_schema *schema, const char *name)
{
    const sg_class *compiled = first_class_with(schema, name);
    return compiled ? compiled->columns[sg_class_column_named(compiled, name)].behavior : NULL;
}

static const sage_operation *find_operation(const sage_behavior *behavior, const char *name)
{
    for (size_t i = 0; behavior && behavior->operations && behavior->operations[i]; i++)
        if (strcmp(behavior->operations[i]->name, name) == 0) return behavior->operations[i];
    return NULL;
}

static void read_behavior(const mapping_job *job, const char *name)
{
    const sage_behavior *behavior = find_behavior(job->schema, name);
    const bool library = behavior && may_change(behavior);
    sg_mapping *state = map_table(job, behavior ? &behavior->state : NULL, name, library, library);
    if (sage_read_u8(job->reader)) read_defaults(job, library ? state : NULL);
    for (const char *operation; *(operation = sage_read_string(job->reader));)
        map_operation(job, find_operation(behavior, operation), behavior && behavior->library);
}

sage_status sg_tables_read(const sage_schema *schema, sage_reader *reader, sg_mappings *mappings,
                           sage_error *error)
{
    const mapping_job job = {schema, reader, mappings, error};
    error->status = SAGE_OK;
    map_table(&job, &sg_action_state_type, "an action's state", true, false);
    for (const char *name; *(name = sage_read_string(reader));) read_behavior(&job, name);
    for (const char *name; *(name = sage_read_string(reader));)
        map_event(&job, sg_schema_event_named(schema, name));
    return error->status;
}

// ---- Format 1 ----

static void recall_behavior(void *user, const sage_behavior *behavior)
{
    const mapping_job *job = user;
    const sg_format_1_struct *listed =
        may_change(behavior) ? sg_format_1_find(job->schema->format_1.structs, behavior->state) : NULL;
    sg_mapping *state = map_table(job, &behavior->state, behavior->name, listed, listed);
    // None of the engine's behaviors subscribed to anything.
    char *defaults = state && listed ? add_defaults(job, state, "") : NULL;
    for (const sg_format_1_default *item = defaults ? listed->defaults : NULL; item && item->path; item++) {
        sage_field field;
        if (!sage_type_find(state->type, item->path, &field, job->error))
            memcpy(defaults + field.offset, item->value, field.size);
    }
    for (size_t i = 0; behavior->operations && behavior->operations[i]; i++)
        map_operation(job, behavior->operations[i], behavior->library);
}

sage_status sg_tables_of_format_1(const sage_schema *schema, sg_mappings *mappings, sage_error *error)
{
    mapping_job job = {schema, NULL, mappings, error};
    error->status = SAGE_OK;
    map_table(&job, &sg_action_state_type, "an action's state", true, false);
    visit_behaviors(schema, recall_behavior, &job);
    for (size_t i = 0; i < schema->events.count; i++) map_event(&job, &schema->events.items[i]);
    return error->status;
}
