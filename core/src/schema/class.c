// Checks one class and its behaviors, and lays out its columns.
#include "schema/machine.h"
#include "schema/schema.h"
#include "types/walk.h"

#include <sage/behaviors.h>

#include <stdlib.h>

static sage_status out_of_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
}

static sage_status check_operation(const sage_class *declared, const sage_behavior *behavior,
                                   const sage_operation *operation, sage_error *error)
{
    sage_status status = sg_name_check(operation->name, "an operation's name", error);
    if (!status && !behavior->library) status = sg_name_check_unreserved(operation->name, error);
    if (status) return status;
    if (!operation->call || sg_type_or_none(operation->state) != sg_type_or_none(behavior->state))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "operation \"%s\" has no function, or is for another state type",
                              operation->name);
    if (sage_class_find_operation(declared, operation->name) != operation)
        return sage_error_set(error, SAGE_ERROR_EXISTS, "the class already has an operation \"%s\"",
                              operation->name);
    if (sg_type_or_none(operation->arguments)->size > SAGE_MAX_PAYLOAD_SIZE ||
        sg_type_or_none(operation->result)->size > SAGE_MAX_PAYLOAD_SIZE)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "the arguments and result of \"%s\" have at most %d bytes each",
                              operation->name, SAGE_MAX_PAYLOAD_SIZE);
    status = sg_type_check(operation->arguments, error);
    return status ? status : sg_type_check(operation->result, error);
}

static sage_status check_callbacks(const sage_behavior *behavior, sage_error *error)
{
    if ((behavior->update && behavior->update_batch) || (behavior->on_event && behavior->on_event_batch))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "it has both an ordinary and a batch form of one callback");
    if (behavior->machine) return sg_machine_check(behavior, error);
    const bool subscribes = behavior->subscriptions && behavior->subscriptions[0];
    if (subscribes != (behavior->on_event || behavior->on_event_batch))
        return sage_error_set(error, SAGE_ERROR_INVALID, "an event handler and subscriptions go together");
    return SAGE_OK;
}

// `compiled` holds the behaviors that come before this one.
static sage_status check_behavior(const sg_class *compiled, const sage_behavior *behavior, sage_error *error)
{
    if (!behavior->library && sg_name_check_unreserved(behavior->name, error)) return error->status;
    if (strpbrk(behavior->name, ".["))
        return sage_error_set(error, SAGE_ERROR_INVALID, "its name cannot have a dot or a bracket");
    if (sg_class_column(compiled, behavior))
        return sage_error_set(error, SAGE_ERROR_EXISTS, "it is listed twice");
    for (size_t i = 0; behavior->needs && behavior->needs[i]; i++)
        if (!sg_class_column(compiled, behavior->needs[i]))
            return sage_error_set(error, SAGE_ERROR_INVALID, "it needs \"%s\" listed before it",
                                  behavior->needs[i]->name);
    const uint32_t size = sg_type_or_none(behavior->state)->size;
    if (size > SAGE_MAX_STATE_SIZE)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "its state has %u bytes, and the limit is %d", size,
                              SAGE_MAX_STATE_SIZE);
    sage_status status = sg_type_check(behavior->state, error);
    if (!status) status = check_callbacks(behavior, error);
    for (size_t i = 0; !status && behavior->operations && behavior->operations[i]; i++)
        status = check_operation(compiled->declared, behavior, behavior->operations[i], error);
    return status;
}

// Saves, levels and TypeScript's types know a behavior by its name.
static sage_status claim_behavior_name(sage_schema *schema, const sg_class *compiled,
                                       const sage_behavior *behavior, sage_error *error)
{
    const uint32_t number = sg_names_find(&schema->names, SG_BEHAVIOR_NAME, behavior->name);
    if (!number) {
        if (!sg_names_reserve(&schema->names, &schema->allocator, 1)) return out_of_memory(error);
        sg_name_at(&schema->names, sg_names_use(&schema->names, SG_BEHAVIOR_NAME, behavior->name))->value =
            compiled->index;
        return SAGE_OK;
    }
    const sg_class *first = &schema->classes.items[sg_name_at(&schema->names, number)->value];
    if (sg_class_column(first, behavior)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_EXISTS,
                          "a different behavior of the class \"%s\" has that name, so rename the game's own",
                          first->declared->name);
}

static sage_status add_column(sage_schema *schema, sg_class *compiled, const sage_behavior *behavior,
                              sage_error *error)
{
    if (sg_name_check(behavior->name, "a behavior's name", error)) return error->status;
    if (claim_behavior_name(schema, compiled, behavior, error) || check_behavior(compiled, behavior, error))
        return sage_error_set(error, error->status, "behavior \"%s\": %s", behavior->name, error->message);
    const sage_type *type = sg_type_or_none(behavior->state);
    void *start = sage_allocate(&schema->allocator, 1, type->size);
    if (!start) return out_of_memory(error);
    if (behavior->defaults)
        memcpy(start, behavior->defaults, type->size);
    else if (behavior->machine)
        sg_machine_set_defaults(behavior, start);

    const uint32_t index = compiled->column_count++;
    compiled->columns[index] = (sg_column){
        .update = behavior->update,
        .on_event = behavior->on_event,
        .behavior = behavior,
        .offset = compiled->row_size,
        .size = type->size,
        .type = type,
        .start = start,
        .needs_checking = sg_type_needs_checking(type),
    };
    compiled->row_size += type->size;
    const uint64_t bit = (uint64_t)1 << index;
    if (behavior->update || behavior->update_batch) compiled->updates |= bit;
    if (behavior->update_batch) compiled->batch_updates |= bit;
    if (behavior->update) compiled->listed_updates = compiled->updates;
    compiled->deferred_updates = compiled->updates & ~compiled->listed_updates;
    if (behavior->on_event_batch) compiled->batch_handlers |= bit;
    if (behavior->on_spawn) compiled->spawn_hooks |= bit;
    if (behavior->on_despawn) compiled->despawn_hooks |= bit;
    if (behavior->on_restore) compiled->restore_hooks |= bit;
    if (behavior->library && behavior->state == &sage_type_of_sage_named_state) compiled->named = index;
    if (behavior->library && behavior->state == &sage_type_of_sage_player_state) compiled->player = index;
    return SAGE_OK;
}

static bool is_needed_by_library(const sg_class *compiled, const sage_behavior *behavior)
{
    for (uint32_t c = 0; c < compiled->column_count; c++) {
        const sage_behavior *other = compiled->columns[c].behavior;
        for (size_t i = 0; other->library && other->needs && other->needs[i]; i++)
            if (other->needs[i] == behavior) return true;
    }
    return false;
}

// An update is handed its state in every step, so tracking writes to that would only cost time.
static void lay_out_epochs(sg_class *compiled)
{
    for (uint32_t c = 0; c < compiled->column_count; c++) {
        sg_column *column = &compiled->columns[c];
        if (column->size && !(compiled->updates >> c & 1))
            column->epochs = compiled->row_size + compiled->tracked_count++ * (uint32_t)sizeof(uint16_t);
        column->needed = is_needed_by_library(compiled, column->behavior);
        compiled->layouts[c] = (sg_column_layout){column->behavior, column->offset, column->size,
                                                  column->epochs, column->needed};
    }
}

static sage_status add_columns(sage_schema *schema, sg_class *compiled, sage_error *error)
{
    const sage_behavior *const *behaviors = compiled->declared->behaviors;
    size_t count = 0;
    while (behaviors && behaviors[count]) count++;
    if (count > SAGE_MAX_BEHAVIORS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a class has at most %d behaviors",
                              SAGE_MAX_BEHAVIORS);
    compiled->columns = sage_allocate(&schema->allocator, count, sizeof(sg_column));
    compiled->layouts = sage_allocate(&schema->allocator, count + 1, sizeof(sg_column_layout));
    if (!compiled->columns || !compiled->layouts) return out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        if (add_column(schema, compiled, behaviors[i], error)) return error->status;
    lay_out_epochs(compiled);
    return SAGE_OK;
}

static sage_status set_starting_state(sg_class *compiled, sage_error *error)
{
    for (const sage_override *override = compiled->declared->overrides; !sg_override_is_end(override);
         override++) {
        sg_write write;
        if (sg_override_resolve(compiled, override, &write, error)) return error->status;
        sg_write_apply(&write, compiled->columns[write.column].start);
    }
    for (uint32_t i = 0; i < compiled->column_count; i++)
        if (sg_column_check(compiled, i, compiled->columns[i].start, error)) return error->status;
    return SAGE_OK;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static sage_status sort_tags(sage_schema *schema, sg_class *compiled, sage_error *error)
{
    const char *const *tags = compiled->declared->tags;
    size_t count = 0;
    for (; tags && tags[count]; count++)
        if (sg_name_check(tags[count], "a tag", error)) return error->status;
    compiled->tags = sage_allocate(&schema->allocator, count, sizeof(char *));
    if (!compiled->tags) return out_of_memory(error);
    sg_copy(compiled->tags, tags, count * sizeof(char *));
    qsort(compiled->tags, count, sizeof(char *), compare_texts);
    for (size_t i = 0; i < count; i++)
        if (!i || strcmp(compiled->tags[i - 1], compiled->tags[i]) != 0)
            compiled->tags[compiled->tag_count++] = compiled->tags[i];
    return SAGE_OK;
}

bool sg_class_has_tag(const sg_class *compiled, const char *tag)
{
    return bsearch(&tag, compiled->tags, compiled->tag_count, sizeof(char *), compare_texts);
}

// The class's overrides on top of other defaults.
static const void *start_from(const sg_class *compiled, uint32_t column, const void *defaults, void *state)
{
    memcpy(state, defaults, compiled->columns[column].size);
    sg_write write;
    for (const sage_override *override = compiled->declared->overrides; !sg_override_is_end(override);
         override++)
        if (!sg_override_resolve(compiled, override, &write, NULL) && write.column == column)
            sg_write_apply(&write, state);
    return state;
}

static const char *as_it_was(const char *subscription, const sg_format_1_subscription *replaced)
{
    for (; replaced && replaced->now; replaced++)
        if (!strcmp(replaced->now, subscription)) return replaced->then;
    return subscription;
}

static uint64_t fold_column(uint64_t hash, const sg_class *compiled, uint32_t column,
                            const sg_mappings *stored, const sg_format_1_subscription *replaced,
                            void *scratch)
{
    const sage_behavior *behavior = compiled->columns[column].behavior;
    const sage_type *type = sg_stored_type(stored, &behavior->state);
    hash = sg_type_fingerprint(sage_hash_string(hash, behavior->name), type);
    const sg_mapping *then = stored ? sg_mappings_find(stored, &behavior->state) : NULL;
    if (then && then->defaults) {
        hash = sage_hash_value(hash, type, start_from(compiled, column, then->defaults, scratch));
        for (const char *text = then->subscriptions; *text; text += strlen(text) + 1)
            hash = sage_hash_string(hash, text);
    } else {
        hash = sage_hash_value(hash, type, compiled->columns[column].start);
        for (size_t s = 0; behavior->subscriptions && behavior->subscriptions[s]; s++)
            hash = sage_hash_string(hash, as_it_was(behavior->subscriptions[s], replaced));
    }
    for (size_t o = 0; !behavior->library && behavior->operations && behavior->operations[o]; o++) {
        const sage_operation *operation = behavior->operations[o];
        hash = sage_hash_string(hash, operation->name);
        hash = sg_type_fingerprint(hash, sg_stored_type(stored, &operation->arguments));
        hash = sg_type_fingerprint(hash, sg_stored_type(stored, &operation->result));
    }
    return hash;
}

uint64_t sg_class_fingerprint(const sg_class *compiled, const sg_mappings *stored,
                              const sg_format_1_subscription *replaced, void *scratch)
{
    uint64_t hash = sage_hash_u64(compiled->tag_count, compiled->declared->pool.cap);
    if (compiled->declared->pool.recycle) hash = sage_hash_string(hash, "recycle");
    for (uint32_t i = 0; i < compiled->tag_count; i++) hash = sage_hash_string(hash, compiled->tags[i]);
    for (uint32_t i = 0; i < compiled->column_count; i++)
        hash = fold_column(hash, compiled, i, stored, replaced, scratch);
    return hash;
}

sage_status sg_class_compile(sage_schema *schema, sg_class *compiled, sage_error *error)
{
    const sage_class *declared = compiled->declared;
    if (compiled->index) compiled->columns_before = compiled[-1].columns_before + compiled[-1].column_count;
    compiled->row_size = sizeof(uint64_t);
    compiled->named = compiled->player = SG_NONE;
    if (declared->pool.prewarm > (declared->pool.cap ? declared->pool.cap : SAGE_MAX_ENTITIES))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "class \"%s\" prewarms more entities than it may have", declared->name);
    if (declared->pool.recycle && !declared->pool.cap)
        return sage_error_set(error, SAGE_ERROR_INVALID, "class \"%s\" recycles, so its pool needs a cap",
                              declared->name);
    if (add_columns(schema, compiled, error) || sort_tags(schema, compiled, error))
        return sage_error_set(error, error->status, "class \"%s\": %s", declared->name, error->message);
    if (set_starting_state(compiled, error)) return error->status;
    compiled->name_hash = sage_hash_string(0, declared->name);
    compiled->fingerprint = sg_class_fingerprint(compiled, NULL, NULL, NULL);
    return SAGE_OK;
}

void sg_class_free(const sage_schema *schema, sg_class *compiled)
{
    for (uint32_t i = 0; i < compiled->column_count; i++)
        sage_free(&schema->allocator, compiled->columns[i].start);
    sage_free(&schema->allocator, compiled->columns);
    sage_free(&schema->allocator, compiled->layouts);
    sage_free(&schema->allocator, compiled->hears);
    sage_free(&schema->allocator, compiled->tags);
}
