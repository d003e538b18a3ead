// Gathers a game's tables into a schema, and owns its life.
#include "schema/schema.h"

#include "types/walk.h"

#include <sage/entity.h>

typedef SG_ARRAY(const sage_game *) game_list;

static sage_status out_of_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a schema");
}

sage_status sg_schema_claim_name(sage_schema *schema, uint32_t kind, const char *name, size_t index,
                                 sage_error *error)
{
    if (sg_names_find(&schema->names, kind, name))
        return sage_error_set(error, SAGE_ERROR_EXISTS, "the %s \"%s\" is declared twice",
                              sg_name_kind_noun(kind), name);
    if (!sg_names_reserve(&schema->names, &schema->allocator, 1)) return out_of_memory(error);
    sg_name_at(&schema->names, sg_names_use(&schema->names, kind, name))->value = (uint32_t)index;
    return SAGE_OK;
}

static sage_status check_action(const sage_event_type *type, sage_error *error)
{
    const sage_action *action = type->action;
    static const char prefix[] = "action:";
    if (!action->name || strncmp(type->name, prefix, sizeof prefix - 1) != 0 ||
        strcmp(type->name + sizeof prefix - 1, action->name) != 0 ||
        type->payload != &sage_type_of_sage_action_value)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "an action is named \"action:<name>\" and carries a sage_action_value");
    if (action->kind > SAGE_ACTION_TWO_AXIS)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the action's kind is unknown");
    if (!(action->min <= 0 && action->max >= 0 && isfinite(action->max - action->min)))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "an action's range is finite and includes zero, its value at rest");
    return SAGE_OK;
}

static sage_status check_event(const sage_event_type *type, sage_error *error)
{
    const char *name = type->name;
    if (name[0] == ':' || name[strlen(name) - 1] == ':' || strstr(name, "::") || strpbrk(name, "* \t\r\n"))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a name is segments joined by colons, with no spaces or stars");
    const uint32_t size = sg_type_or_none(type->payload)->size;
    const uint32_t most = type->command ? SAGE_MAX_COMMAND_SIZE : SAGE_MAX_PAYLOAD_SIZE;
    if (size > most)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "its payload has %u bytes, and the limit is %u", size,
                              most);
    if (type->command && type->action)
        return sage_error_set(error, SAGE_ERROR_INVALID, "it cannot be both an action and a command");
    const sage_status status = sg_type_check(type->payload, error);
    return status || !type->action ? status : check_action(type, error);
}

uint64_t sg_event_fingerprint(const sage_event_type *type, const sg_mappings *stored)
{
    const uint64_t hash = sg_type_fingerprint(0, sg_stored_type(stored, &type->payload));
    if (!type->action) return type->command ? sage_hash_string(hash, "command") : hash;
    const sage_vec2 range = {type->action->min, type->action->max};
    return sage_hash_value(sage_hash_u64(hash, type->action->kind), &sage_type_of_sage_vec2, &range);
}

static sage_status add_event(sage_schema *schema, const sage_event_type *type, bool library,
                             sage_error *error)
{
    sage_status status = sg_name_check(type->name, "an event type's name", error);
    if (!status && !library) status = sg_name_check_unreserved(type->name, error);
    if (status) return status;
    if (check_event(type, error))
        return sage_error_set(error, error->status, "event type \"%s\": %s", type->name, error->message);
    if (schema->events.count == SAGE_MAX_EVENT_TYPES)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a game has at most %d event types",
                              SAGE_MAX_EVENT_TYPES);
    if (!SG_RESERVE_MORE(&schema->allocator, schema->events, 1) ||
        !SG_RESERVE_MORE(&schema->allocator, schema->actions, 1))
        return out_of_memory(error);
    const uint32_t index = (uint32_t)schema->events.count;
    status = sg_schema_claim_name(schema, SG_EVENT_NAME, type->name, index, error);
    if (status) return status;
    SG_PUSH(schema->events) = (sg_event_info){
        .declared = type,
        .index = index,
        .size = sg_type_or_none(type->payload)->size,
        .action = type->action ? (uint32_t)schema->actions.count : SG_NONE,
        .needs_checking = type->command || sg_type_needs_checking(type->payload),
        .library = library,
        .name_hash = sage_hash_string(0, type->name),
        .fingerprint = sg_event_fingerprint(type, NULL),
    };
    if (type->action) SG_PUSH(schema->actions) = index;
    return SAGE_OK;
}

static sage_status add_class(sage_schema *schema, const sage_class *declared, bool library, sage_error *error)
{
    sage_status status = sg_name_check(declared->name, "a class's name", error);
    if (!status && !library) status = sg_name_check_unreserved(declared->name, error);
    if (status) return status;
    if (schema->classes.count == SAGE_MAX_CLASSES)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a game has at most %d classes", SAGE_MAX_CLASSES);
    if (!SG_RESERVE_MORE(&schema->allocator, schema->classes, 1)) return out_of_memory(error);
    const uint32_t index = (uint32_t)schema->classes.count;
    status = sg_schema_claim_name(schema, SG_CLASS_NAME, declared->name, index, error);
    if (status) return status;
    SG_PUSH(schema->classes) = (sg_class){.declared = declared, .index = index, .library = library};
    return sg_class_compile(schema, &schema->classes.items[index], error);
}

static sage_status add_game(sage_schema *schema, const sage_game *game, game_list *seen, sage_error *error)
{
    for (size_t i = 0; i < seen->count; i++)
        if (seen->items[i] == game) return SAGE_OK;
    if (!SG_RESERVE_MORE(&schema->allocator, *seen, 1)) return out_of_memory(error);
    SG_PUSH(*seen) = game;
    if (game->format_1) schema->format_1 = *game->format_1;
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && game->events && game->events[i]; i++)
        status = add_event(schema, game->events[i], game->library, error);
    for (size_t i = 0; !status && game->classes && game->classes[i]; i++)
        status = add_class(schema, game->classes[i], game->library, error);
    for (size_t i = 0; !status && game->systems && game->systems[i]; i++)
        status = sg_schema_add_system(schema, game->systems[i], game->library, error);
    for (size_t i = 0; !status && game->includes && game->includes[i]; i++)
        status = add_game(schema, game->includes[i], seen, error);
    return status;
}

static sage_status index_addresses(sage_schema *schema, sage_error *error)
{
    size_t size = 16;
    while (size < 4 * schema->events.count) size *= 2;
    schema->events_by_address = sage_allocate(&schema->allocator, size, sizeof(uint16_t));
    if (!schema->events_by_address) return out_of_memory(error);
    schema->address_mask = size - 1;
    for (size_t i = 0; i < schema->events.count; i++) {
        size_t at = sg_address_hash(schema->events.items[i].declared);
        while (schema->events_by_address[at & schema->address_mask]) at++;
        schema->events_by_address[at & schema->address_mask] = (uint16_t)(i + 1);
    }
    return SAGE_OK;
}

static void take_fingerprints(sage_schema *schema)
{
    uint64_t hash = 0;
    uint64_t layout = 0;
    for (size_t i = 0; i < schema->classes.count; i++) {
        const sg_class *compiled = &schema->classes.items[i];
        hash = sage_hash_u64(sage_hash_u64(hash, compiled->name_hash), compiled->fingerprint);
        for (uint32_t c = 0; c < compiled->column_count; c++)
            layout = sg_type_layout(layout, compiled->columns[c].type);
    }
    for (size_t i = 0; i < schema->events.count; i++) {
        const sg_event_info *event = &schema->events.items[i];
        hash = sage_hash_u64(sage_hash_u64(hash, event->name_hash), event->fingerprint);
        layout = sg_type_layout(layout, event->declared->payload);
    }
    for (size_t i = 0; i < schema->systems.count; i++) {
        const sg_system_info *system = &schema->systems.items[i];
        if (system->library && !system->declared->state) continue; // the revision covers it
        hash = sage_hash_u64(sage_hash_string(hash, system->declared->name), system->fingerprint);
        layout = sg_type_layout(layout, system->declared->state);
    }
    schema->fingerprint = hash;
    schema->layout = layout;
}

static sage_status fill_schema(sage_schema *schema, const sage_game *game, sage_error *error)
{
    game_list seen = {0};
    sage_status status = add_game(schema, game, &seen, error);
    if (!status) status = add_game(schema, &sg_core_game, &seen, error);
    sage_free(&schema->allocator, seen.items);
    if (!status) status = index_addresses(schema, error);
    if (!status) status = sg_schema_plan(schema, error);
    if (!status) take_fingerprints(schema);
    return status;
}

sage_schema *sage_schema_create(const sage_game *game, const sage_allocator *allocator, sage_error *error)
{
    sage_error unwanted;
    if (!error) error = &unwanted;
    if (!game) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a schema needs a game's table");
        return NULL;
    }
    sage_schema *schema = sage_allocate(allocator, 1, sizeof *schema);
    if (!schema) {
        out_of_memory(error);
        return NULL;
    }
    if (allocator) schema->allocator = *allocator;
    atomic_init(&schema->references, 1);
    atomic_init(&schema->last_stamp, 0);
    if (!fill_schema(schema, game, error)) return schema;
    sage_schema_destroy(schema);
    return NULL;
}

sage_schema *sg_schema_retain(sage_schema *schema)
{
    atomic_fetch_add(&schema->references, 1);
    return schema;
}

uint64_t sg_schema_stamp(sage_schema *schema)
{
    return atomic_fetch_add(&schema->last_stamp, 1) + 1;
}

void sage_schema_destroy(sage_schema *schema)
{
    if (!schema || atomic_fetch_sub(&schema->references, 1) > 1) return;
    const sage_allocator allocator = schema->allocator;
    for (size_t i = 0; i < schema->classes.count; i++) sg_class_free(schema, &schema->classes.items[i]);
    for (size_t i = 0; i < schema->groups.count; i++) sage_free(&allocator, schema->groups.items[i].classes);
    sage_free(&allocator, schema->classes.items);
    sage_free(&allocator, schema->events.items);
    sage_free(&allocator, schema->systems.items);
    sage_free(&allocator, schema->actions.items);
    sage_free(&allocator, schema->groups.items);
    sage_free(&allocator, schema->events_by_address);
    sg_names_free(&schema->names, &allocator);
    sage_writer_free(&schema->digests);
    sage_free(&allocator, schema);
}
