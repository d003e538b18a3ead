#include "saves/changes.h"

#include "saves/saves.h"
#include "util/text.h"
#include "world/identity.h"

#include <sage/core.h>

#include <string.h>

SAGE_STRUCT(sg_geometry_source, key, placed, shape, collider, size, center);

static bool is_equal(const sage_field *field, const char *a, const char *b)
{
    for (size_t i = 0; i < (field->count ? field->count : 1); i++) {
        const size_t at = field->offset + i * field->size;
        if (memcmp(a + at, b + at, field->size) == 0) continue;
        if (field->type->kind == SAGE_KIND_STRING ? strncmp(a + at, b + at, field->size) != 0
                                                  : !sage_value_equal(field->type, a + at, b + at))
            return false;
    }
    return true;
}

// Puts the starting value of each part that differs under `name`.
static bool put_changed(json_t *object, const char *name, const sage_field *field, const char *start,
                        const char *now)
{
    if (is_equal(field, start, now)) return true;
    const bool by_member = sg_merges_by_member(field);
    json_t *json = by_member ? json_object() : sg_value_to_json(field, start);
    if (json_object_set_new(object, name, json) != 0) return false;
    for (const sage_field *member = field->type->fields; by_member && member && member->name; member++) {
        if (!put_changed(json, member->name, member, start + field->offset, now + field->offset))
            return false;
    }
    return true;
}

// An id that the start has no entity for counts as changed.
static void to_current_id(void *user, sage_id *id)
{
    const sg_world *world = user;
    size_t index;
    if (!*id) return;
    const bool known =
        sg_start_find(&world->start, *id, &index) && world->start.entities.items[index].record.id;
    *id = known ? sg_start_current_id(world, index) : SG_NOBODY;
}

bool sg_changes_begin(sg_changes *changes, sg_world *world)
{
    *changes = (sg_changes){.world = world};
    for (size_t i = 0; i < world->start.entities.count; i++) {
        if (world->placed[i] &&
            !sg_table_put(&changes->by_id, &world->allocator, sg_id_key(world->placed[i]), i))
            return false;
    }
    return true;
}

static void note_geometry(void *user, sage_shape *shape)
{
    sg_changes *changes = user;
    const sage_allocator *allocator = &changes->world->allocator;
    size_t index;
    if (!sg_shape_has_geometry(shape) || sg_table_get(&changes->by_geometry, shape->geometry, &index)) return;
    if (!SG_APPEND(allocator, changes->geometries, (sg_geometry_source){.key = shape->geometry}) ||
        !sg_table_put(&changes->by_geometry, allocator, shape->geometry, changes->geometries.count - 1))
        changes->failed = true;
}

static bool put_state(sg_changes *changes, json_t *json, const char *name, const sage_type *type,
                      const void *start, const void *now)
{
    if (!SG_RESERVE(&changes->world->allocator, changes->scratch, type->size)) return false;
    char *started = memcpy(changes->scratch.items, start, type->size);
    sg_visit_value(type, started, &(sg_reference_visitor){.id = to_current_id, .user = changes->world});
    const sage_field whole = sg_whole_field(type);
    return put_changed(json, name, &whole, started, now);
}

void sg_changes_write_systems(sg_changes *changes, sage_writer *writer)
{
    const sg_start *start = &changes->world->start;
    if (!start->systems.count) return;
    json_t *json = json_object();
    for (size_t i = 0; i < start->systems.count; i++) {
        const sage_system *system = start->systems.items[i].system;
        if (!put_state(changes, json, system->name, system->state, start->systems.items[i].state,
                       sage_system_get(changes->world->sim, system)))
            writer->failed = true;
    }
    sg_save_write_member(writer, ",\n\"start_systems\":", json);
}

static bool put_start(sg_changes *changes, json_t *json, sage_entity entity, size_t index)
{
    const sg_entity_record *record = &changes->world->start.entities.items[index].record;
    json_t *start = json_object();
    if (json_object_set_new(json, "start", start) != 0) return false;
    for (const sage_override *state = record->overrides; state->value; state++) {
        if (!put_state(changes, start, state->behavior->name, state->behavior->state, state->value,
                       sage_entity_get(entity, state->behavior)))
            return false;
    }
    for (const char *const *tag = record->added_tags; tag && *tag; tag++) {
        if (!sg_save_add_to_list(json, "start_tags", sg_save_name_json(*tag))) return false;
    }
    for (const sage_timer *timer = record->timers; timer && timer->event; timer++) {
        if (!sg_save_add_to_list(json, "start_timers", sg_save_timer_json(timer))) return false;
    }
    return sg_save_put_behaviors(json, "start_disabled", sage_entity_class(entity), record->disabled);
}

bool sg_changes_put(sg_changes *changes, json_t *json, sage_entity entity)
{
    const sage_class *entity_class = sage_entity_class(entity);
    const sg_reference_visitor shapes = {.shape = note_geometry, .user = changes};
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
        if (sg_has_state(*at)) sg_visit_value((*at)->state, (void *)sage_entity_get(entity, *at), &shapes);
    }
    size_t index;
    if (changes->failed || !sg_table_get(&changes->by_id, sg_id_key(entity.id), &index))
        return !changes->failed;
    const sg_entity_record *record = &changes->world->start.entities.items[index].record;
    const bool known = record->class_name && strcmp(record->class_name, entity_class->name) == 0;
    return !known || put_start(changes, json, entity, index);
}

// Leaves out the members that are zero or empty.
static void write_item(sage_writer *writer, bool first, const sage_type *type, const void *value)
{
    json_t *json = json_object();
    for (const sage_field *field = type->fields; field->name; field++) {
        const char *member = (const char *)value + field->offset;
        if (field->type->kind == SAGE_KIND_STRING ? !*member : !sg_hash_by_name(field->type, member))
            continue;
        if (json_object_set_new(json, field->name, sg_value_to_json(field, value)) != 0)
            writer->failed = true;
    }
    sage_write_bytes(writer, first ? "\n" : ",\n", first ? 1 : 2);
    sg_json_append(writer, json);
}

void sg_changes_write_placed(const sg_changes *changes, sage_writer *writer)
{
    sg_arena arena = {0};
    sg_identities list;
    if (!sg_identities_of(changes->world, &list, &arena)) writer->failed = true;
    for (size_t i = 0; !writer->failed && i < list.count; i++)
        write_item(writer, i == 0, &sage_type_of_sg_identity, &list.items[i]);
    sg_arena_free(&arena, &changes->world->allocator);
}

static sg_geometry_source *source_of(const sg_changes *changes, const sage_shape *shape)
{
    size_t index;
    const bool used =
        sg_shape_has_geometry(shape) && sg_table_get(&changes->by_geometry, shape->geometry, &index);
    return used ? changes->geometries.items + index : NULL;
}

typedef struct source_search {
    const sg_changes *changes;
    uint32_t placed, shape;
} source_search;

static void note_source(void *user, sage_shape *shape)
{
    source_search *search = user;
    sg_geometry_source *source = source_of(search->changes, shape);
    if (source && !source->placed) source->placed = search->placed, source->shape = search->shape;
    search->shape++;
}

static void find_sources(const sg_changes *changes)
{
    const sg_world *world = changes->world;
    for (size_t i = 0; i < world->start.entities.count; i++) {
        source_search search = {changes, (uint32_t)i + 1, 0};
        sg_visit_record(&world->start.entities.items[i].record,
                        &(sg_reference_visitor){.shape = note_source, .user = &search});
    }
    size_t count;
    const sage_collider *colliders = sage_scene_colliders(world->scene, &count);
    for (size_t i = 0; i < count; i++) {
        sg_geometry_source *source = source_of(changes, &colliders[i].shape);
        const char *name = sage_scene_collider_name(world->scene, i);
        if (source && name && !*source->collider)
            sg_text_copy(source->collider, sizeof source->collider, name);
    }
}

void sg_changes_write_geometries(const sg_changes *changes, sage_writer *writer)
{
    if (changes->geometries.count) find_sources(changes);
    for (size_t i = 0; i < changes->geometries.count; i++) {
        sg_geometry_source *source = &changes->geometries.items[i];
        const sage_geometry *geometry = sg_world_find_geometry(changes->world, source->key);
        sage_bounds bounds = sage_bounds_empty();
        for (uint32_t p = 0; geometry && p < geometry->point_count; p++)
            bounds = sage_bounds_union(bounds, (sage_bounds){geometry->points[p], geometry->points[p]});
        if (geometry) {
            source->size = sage_vec3_sub(bounds.max, bounds.min);
            source->center = sage_vec3_scale(sage_vec3_add(bounds.min, bounds.max), 0.5F);
        }
        write_item(writer, i == 0, &sage_type_of_sg_geometry_source, source);
    }
}

void sg_changes_end(sg_changes *changes)
{
    const sage_allocator *allocator = &changes->world->allocator;
    sg_table_free(&changes->by_id, allocator);
    sg_table_free(&changes->by_geometry, allocator);
    SG_FREE(allocator, changes->geometries);
    SG_FREE(allocator, changes->scratch);
}
