#include "world/identity.h"

#include "util/text.h"

#include <sage/core.h>

#include <stdio.h>
#include <string.h>

// Few enough digits for any JSON editor to keep.
#define HASH_MASK (((uint64_t)1 << 48) - 1)

SAGE_STRUCT(sg_identity, SAGE_ID(id), class_name, chosen_id, path, mesh, place, traits, generator, owner);

static bool is_zero(const char *bytes, size_t size)
{
    while (size && !bytes[size - 1]) size--;
    return size == 0;
}

static uint64_t hash_field(uint64_t seed, const sage_field *field, const char *base)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < (field->count ? field->count : 1); i++) {
        const char *value = base + field->offset + i * field->size;
        const size_t size = field->type->kind == SAGE_KIND_STRING ? strnlen(value, field->size) : field->size;
        if (is_zero(value, size)) continue;
        const uint64_t own = sage_hash_u64(sage_hash_string(seed, field->name), i);
        if (!field->type->fields) sum += sage_hash_bytes(own, value, size);
        for (const sage_field *member = field->type->fields; member && member->name; member++)
            sum += hash_field(own, member, value);
    }
    return sum;
}

uint64_t sg_hash_by_name(const sage_type *type, const void *value)
{
    return hash_field(0, &(sage_field){.name = "", .type = type, .size = type->size}, value);
}

static uint64_t hash_state(const sage_behavior *behavior, const void *state)
{
    const uint64_t hash = sg_hash_by_name(behavior->state, state);
    return hash ? sage_hash_string(hash, behavior->name) : 0;
}

static uint64_t hash_tags(const char *const *tags)
{
    uint64_t sum = 0;
    for (; tags && *tags; tags++) sum += sage_hash_string(0, *tags);
    return sum;
}

static uint64_t hash_record(const sg_entity_record *record)
{
    uint64_t sum = sage_hash_string(0, record->class_name ? record->class_name : "") +
                   sage_hash_string(1, record->chosen_id ? record->chosen_id : "") +
                   hash_tags(record->added_tags);
    for (const sage_override *state = record->overrides; state && state->value; state++)
        sum += hash_state(state->behavior, state->value);
    for (const sage_timer *timer = record->timers; timer && timer->event; timer++)
        sum += sage_hash_u64(sage_hash_string(timer->ticks, timer->event->name), timer->interval);
    return record->disabled ? sum + sage_hash_u64(2, record->disabled) : sum;
}

uint64_t sg_start_hash(const sg_start *start)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < start->entities.count; i++)
        hash = sage_hash_u64(hash, hash_record(&start->entities.items[i].record));
    for (size_t i = 0; i < start->systems.count; i++) {
        const sg_start_system *item = &start->systems.items[i];
        hash += sage_hash_string(sg_hash_by_name(item->system->state, item->state), item->system->name);
    }
    return hash & HASH_MASK;
}

// Writes what a placement says of one behavior over zeros.
static void apply_overrides(const sage_placement *placement, const sage_class *type,
                            const sage_behavior *behavior, char *state)
{
    const size_t room = behavior->state->size;
    memset(state, 0, room);
    for (const sage_override *item = placement->overrides; item->value; item++) {
        const sage_behavior *target = item->behavior;
        sage_field field = {.offset = item->offset};
        if (!target && sage_class_find_field(type, item->path, &target, &field, NULL)) continue;
        const size_t size = item->size ? item->size : strlen(item->value) + 1;
        if (target == behavior && size <= room - field.offset)
            memcpy(state + field.offset, item->value, size);
    }
}

// Takes out what changes when an object is only moved, renamed or reordered.
static void describe_node(const sage_placement *placement, size_t index, sage_node_state *node,
                          sg_identity *identity)
{
    identity->place += sg_hash_by_name(&sage_type_of_sage_vec3, &node->position);
    sg_node_set_local(node, &(sage_transform){0});
    char key[SAGE_MESH_KEY_SIZE];
    sg_placement_mesh_key(placement->label ? placement->label : "", index, key);
    if (strncmp(node->mesh, key, sizeof key) != 0) return;
    memcpy(identity->mesh, key, sizeof key);
    node->mesh[0] = '\0';
}

static void write_path(const sg_world *world, const sage_placement *placement, size_t index, char *path)
{
    const char *name = sg_scene_path(world->scene, index);
    if (!name) name = placement->label ? placement->label : placement->spawn_point;
    if (name) {
        sg_text_copy(path, SG_PLACEMENT_PATH_SIZE, name);
    } else {
        snprintf(path, SG_PLACEMENT_PATH_SIZE, "(%.63s)", placement->class_name);
    }
}

typedef SG_ARRAY(char) scratch;

static bool describe_placement(const sg_world *world, size_t index, const sg_identity *parent,
                               sg_identity *identity, scratch *state)
{
    const sage_placement *placement = sg_world_placement(world, index);
    const sage_class *type = sage_schema_find_class(sage_sim_schema(world->sim), placement->class_name);
    sg_text_copy(identity->class_name, sizeof identity->class_name, placement->class_name);
    sg_text_copy(identity->chosen_id, sizeof identity->chosen_id, placement->id ? placement->id : "");
    write_path(world, placement, index, identity->path);
    if (parent) identity->place = sage_hash_u64(0, parent->place);
    identity->traits = hash_tags(placement->tags);
    for (const sage_behavior *const *at = type ? type->behaviors : NULL; at && *at; at++) {
        if (!sg_has_state(*at) || *at == &sage_named) continue;
        if (!SG_RESERVE(&world->allocator, *state, (*at)->state->size) || !state->items) return false;
        apply_overrides(placement, type, *at, state->items);
        if (*at == &sage_node) describe_node(placement, index, (void *)state->items, identity);
        identity->traits += hash_state(*at, state->items);
    }
    identity->place &= HASH_MASK;
    identity->traits &= HASH_MASK;
    return true;
}

static void describe_offspring(const sg_start_entity *entity, sg_identity *identity)
{
    const char *chosen_id = entity->record.chosen_id;
    sg_text_copy(identity->class_name, sizeof identity->class_name, entity->record.class_name);
    sg_text_copy(identity->chosen_id, sizeof identity->chosen_id, chosen_id ? chosen_id : "");
    identity->owner = entity->owner;
}

bool sg_identities_create(sg_identities *list, size_t count, sg_arena *arena, const sage_allocator *allocator)
{
    list->items = sg_arena_allocate(arena, allocator, count + 1, sizeof *list->items);
    list->partners = sg_arena_allocate(arena, allocator, count + 1, sizeof *list->partners);
    list->count = list->items && list->partners ? count : 0;
    return list->items && list->partners;
}

bool sg_identity_of_placement(const sg_world *world, size_t index, sg_identity *identity)
{
    // A deeper one cannot be spawned.
    size_t line[SAGE_MAX_NODE_DEPTH + 1], count = 0;
    for (size_t at = index + 1; at && count < SAGE_COUNT(line);
         at = sg_world_placement(world, at - 1)->parent)
        line[count++] = at - 1;
    scratch state = {0};
    bool good = true;
    for (size_t i = count; good && i--;) {
        const sg_identity parent = *identity;
        *identity = (sg_identity){.id = world->placed[line[i]]};
        good = describe_placement(world, line[i], i + 1 < count ? &parent : NULL, identity, &state);
    }
    SG_FREE(&world->allocator, state);
    return good;
}

bool sg_identity_put(sg_table *table, const sage_allocator *allocator, const sg_identity *identity)
{
    return sg_table_put(table, allocator, sage_hash_string(0, identity->class_name), 0) &&
           sg_table_put(table, allocator, sage_hash_string(1, identity->path), 0);
}

bool sg_placement_resembles(const sg_world *world, size_t index, const sg_table *table)
{
    const sage_placement *placement = sg_world_placement(world, index);
    char path[SG_PLACEMENT_PATH_SIZE];
    write_path(world, placement, index, path);
    return sg_table_get(table, sage_hash_string(0, placement->class_name), &(size_t){0}) ||
           sg_table_get(table, sage_hash_string(1, path), &(size_t){0});
}

static bool describe_all(const sg_world *world, sg_identities *list, sg_arena *arena)
{
    scratch state = {0};
    bool good = sg_identities_create(list, world->start.entities.count, arena, &world->allocator);
    for (size_t i = 0; good && i < list->count; i++) {
        list->items[i].id = world->placed[i];
        if (i < world->placed_count) {
            const uint32_t parent = sg_world_placement(world, i)->parent;
            good = describe_placement(world, i, parent ? &list->items[parent - 1] : NULL, &list->items[i],
                                      &state);
        } else {
            describe_offspring(&world->start.entities.items[i], &list->items[i]);
        }
    }
    SG_FREE(&world->allocator, state);
    return good;
}

bool sg_identities_of(const sg_world *world, sg_identities *list, sg_arena *arena)
{
    if (!describe_all(world, list, arena)) return false;
    for (size_t i = 0; i < list->count; i++) {
        const sg_start_entity *entity = &world->start.entities.items[i];
        if (entity->drew) list->items[i].generator = entity->generator;
    }
    return true;
}

const char *sg_identity_name(const sg_identity *identity)
{
    const char *slash = strrchr(identity->path, '/'), *name = slash ? slash + 1 : identity->path;
    return *name && *name != '(' ? name : NULL;
}
