#include "util/containers.h"
#include "world/format_1.h"
#include "world/world.h"

#include <stdatomic.h>
#include <string.h>

struct sage_scene {
    sage_allocator allocator;
    atomic_size_t references;
    atomic_bool sealed;
    uint64_t hash; // of all but the physics settings

    SG_ARRAY(sage_instance) instances;
    SG_ARRAY(sage_collider) colliders;
    SG_ARRAY(const char *) collider_names;
    SG_ARRAY(sage_geometry) geometries;
    SG_ARRAY(sage_spawn_point) spawn_points;
    SG_ARRAY(sage_placement) placements;
    SG_ARRAY(const char *) paths; // of the placements up to the last that has one
    SG_ARRAY(sage_scene_link) links;
    SG_ARRAY(sage_light) lights;
    SG_ARRAY(sage_mount) light_mounts;
    SG_ARRAY(sage_scene_camera) cameras;
    SG_ARRAY(sage_scene_sound) sounds;
    SG_ARRAY(const char *) warnings;
    SG_ARRAY(void *) taken; // the points and indices of some geometries
    sg_table geometry_keys;
    sg_arena arena;
    sg_mappings old_tables; // for `hash`
    sg_scene_cache shapes;

    sage_look look;
    sage_rig rig;
    sage_physics_settings physics;
    bool has_rig, has_physics;
};

sage_scene *sage_scene_create(const sage_allocator *allocator, sage_error *error)
{
    sage_scene *scene = sage_allocate(allocator, 1, sizeof *scene);
    if (!scene) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a scene");
        return NULL;
    }
    if (allocator) scene->allocator = scene->old_tables.allocator = *allocator;
    atomic_init(&scene->references, 1);
    scene->look = sage_look_default();
    return scene;
}

sage_scene *sage_scene_retain(sage_scene *scene)
{
    if (scene) atomic_fetch_add(&scene->references, 1);
    return scene;
}

void sage_scene_release(sage_scene *scene)
{
    if (!scene || atomic_fetch_sub(&scene->references, 1) != 1) return;
    const sage_allocator allocator = scene->allocator;
    if (scene->shapes.data) scene->shapes.destroy(scene->shapes.data);
    const sage_instance *instances = scene->instances.items;
    for (size_t i = 0; i < scene->instances.count; i++) sage_model_release(instances[i].model);
    SG_FREE(&allocator, scene->instances);
    SG_FREE(&allocator, scene->colliders);
    SG_FREE(&allocator, scene->collider_names);
    SG_FREE(&allocator, scene->geometries);
    for (size_t i = 0; i < scene->taken.count; i++) sage_free(&allocator, scene->taken.items[i]);
    SG_FREE(&allocator, scene->taken);
    SG_FREE(&allocator, scene->spawn_points);
    SG_FREE(&allocator, scene->placements);
    SG_FREE(&allocator, scene->paths);
    SG_FREE(&allocator, scene->links);
    SG_FREE(&allocator, scene->lights);
    SG_FREE(&allocator, scene->cameras);
    SG_FREE(&allocator, scene->sounds);
    SG_FREE(&allocator, scene->warnings);
    SG_FREE(&allocator, scene->light_mounts);
    sg_table_free(&scene->geometry_keys, &allocator);
    sg_arena_free(&scene->arena, &allocator);
    sg_mappings_free(&scene->old_tables);
    sage_free(&allocator, scene);
}

sg_scene_cache *sg_scene_shapes(sage_scene *scene)
{
    return &scene->shapes;
}

void sg_scene_seal(sage_scene *scene)
{
    atomic_store(&scene->sealed, true);
}

// Starts a change. `problem` says what is wrong unless it is `valid`.
static sage_status begin(sage_scene *scene, bool valid, const char *problem, sage_error *error)
{
    if (atomic_load(&scene->sealed)) {
        return sage_error_set(error, SAGE_ERROR_REFUSED, "a scene cannot change once a world stands on it");
    }
    scene->arena.failed = false;
    return valid ? SAGE_OK : sage_error_set(error, SAGE_ERROR_INVALID, "%s", problem);
}

static sage_status out_of_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the scene");
}

// Ends a change, unless one of its copies failed.
#define APPEND(scene, list, item, error)                                                     \
    (!(scene)->arena.failed && SG_APPEND(&(scene)->allocator, (scene)->list, item) ? SAGE_OK \
                                                                                   : out_of_memory(error))

static void *keep(sage_scene *scene, const void *bytes, size_t size)
{
    return sg_arena_copy(&scene->arena, &scene->allocator, bytes, size);
}

static const char *keep_text(sage_scene *scene, const char *text)
{
    return sg_arena_text(&scene->arena, &scene->allocator, text);
}

// Saves and recordings know their level by its hash, so that must outlive a behavior's gaining a field.
static const sage_type *old_table(sage_scene *scene, const sage_type *type)
{
    return sg_stable_table(&scene->old_tables, sg_engine_format_1.structs, type);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return sage_hash_string(hash, text ? text : "");
}

sage_status sage_scene_add_instance(sage_scene *scene, const sage_instance *instance, sage_error *error)
{
    sage_instance copy;
    sage_status status = begin(scene, true, "", error);
    if (!status) status = sg_instance_prepare(instance, &copy, error);
    if (status) return status;
    copy.name = keep_text(scene, instance->name);
    status = APPEND(scene, instances, copy, error);
    if (!status) sage_model_retain(copy.model);
    return status;
}

sage_status sage_scene_add_collider(sage_scene *scene, const sage_collider *collider, const char *name,
                                    sage_error *error)
{
    const sage_shape *shape = &collider->shape;
    const bool needs_geometry = shape->kind == SAGE_SHAPE_HULL || shape->kind == SAGE_SHAPE_MESH;
    sage_status status = begin(scene, !needs_geometry || sage_scene_find_geometry(scene, shape->geometry),
                               "a hull or mesh collider needs one of the scene's geometries", error);
    if (status) return status;
    const sage_type *old_shape = old_table(scene, &sage_type_of_sage_shape);
    if (!old_shape) return out_of_memory(error);
    name = keep_text(scene, name);
    status = APPEND(scene, collider_names, name, error);
    if (!status) status = APPEND(scene, colliders, *collider, error);
    scene->collider_names.count = scene->colliders.count;
    if (status) return status;

    uint64_t hash = sg_stable_hash_value(scene->hash, &sage_type_of_sage_shape, old_shape, shape);
    hash = sage_hash_bytes(hash, collider->matrix.m, sizeof collider->matrix.m);
    hash = sage_hash_value(hash, &sage_type_of_float, &collider->friction);
    hash = sage_hash_value(hash, &sage_type_of_float, &collider->restitution);
    scene->hash = sage_hash_u64(sage_hash_u64(hash, collider->frictionless), collider->layers);
    return SAGE_OK;
}

static bool geometry_is_valid(const sage_geometry *geometry)
{
    bool valid = geometry->points && geometry->point_count && geometry->index_count % 3 == 0 &&
                 (geometry->indices || !geometry->index_count);
    for (uint32_t i = 0; valid && i < geometry->point_count; i++)
        valid = sage_vec3_is_finite(geometry->points[i]);
    for (uint32_t i = 0; valid && i < geometry->index_count; i++)
        valid = geometry->indices[i] < geometry->point_count;
    return valid;
}

// Unless `*borrowed` is set, it copies the arrays. It clears that if it has no need of them.
static sage_status add_geometry(sage_scene *scene, const sage_geometry *geometry, bool *borrowed,
                                uint64_t *key, sage_error *error)
{
    sage_status status =
        begin(scene, geometry_is_valid(geometry),
              "a geometry needs finite points, and three indices in range for each triangle", error);
    if (status) return status;
    const size_t point_bytes = geometry->point_count * sizeof *geometry->points;
    const size_t index_bytes = geometry->index_count * sizeof *geometry->indices;
    uint64_t hash = sage_hash_bytes(geometry->point_count, geometry->points, point_bytes);
    if (index_bytes) hash = sage_hash_bytes(hash, geometry->indices, index_bytes);

    if (sg_table_get(&scene->geometry_keys, hash, &(size_t){0})) {
        *borrowed = false;
    } else {
        sage_geometry copy = *geometry;
        if (!*borrowed) {
            copy.points = keep(scene, geometry->points, point_bytes);
            copy.indices = index_bytes ? keep(scene, geometry->indices, index_bytes) : NULL;
        }
        status = APPEND(scene, geometries, copy, error);
        if (status) return status;
        if (!sg_table_put(&scene->geometry_keys, &scene->allocator, hash, scene->geometries.count - 1)) {
            scene->geometries.count--;
            return out_of_memory(error);
        }
        scene->hash = sage_hash_u64(scene->hash, hash);
    }
    *key = hash;
    return SAGE_OK;
}

sage_status sage_scene_add_geometry(sage_scene *scene, const sage_geometry *geometry, uint64_t *key,
                                    sage_error *error)
{
    return add_geometry(scene, geometry, &(bool){false}, key, error);
}

const sage_allocator *sg_scene_allocator(const sage_scene *scene)
{
    return &scene->allocator;
}

sage_status sg_scene_take_geometry(sage_scene *scene, sage_vec3 *points, uint32_t point_count,
                                   uint32_t *indices, uint32_t index_count, uint64_t *key, sage_error *error)
{
    bool kept = true;
    const sage_status status =
        SG_RESERVE_MORE(&scene->allocator, scene->taken, 2)
            ? add_geometry(scene, &(sage_geometry){points, indices, point_count, index_count}, &kept, key,
                           error)
            : out_of_memory(error);
    void *const blocks[] = {points, indices};
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++) {
        if (!status && kept)
            SG_PUSH(scene->taken) = blocks[i];
        else
            sage_free(&scene->allocator, blocks[i]);
    }
    return status;
}

sage_status sage_scene_add_spawn_point(sage_scene *scene, const sage_spawn_point *point, sage_error *error)
{
    sage_status status = begin(scene, point->name && sage_transform_is_finite(&point->transform),
                               "a spawn point needs a name and a finite transform", error);
    if (status) return status;
    sage_spawn_point copy = {keep_text(scene, point->name), point->transform};
    copy.transform.rotation = sage_quat_normalize(copy.transform.rotation);
    if (sage_vec3_length(copy.transform.scale) == 0) copy.transform.scale = sage_vec3_make(1, 1, 1);
    status = APPEND(scene, spawn_points, copy, error);
    if (status) return status;
    scene->hash =
        sage_hash_value(hash_text(scene->hash, copy.name), &sage_type_of_sage_transform, &copy.transform);
    return SAGE_OK;
}

static bool override_is_valid(const sage_override *item)
{
    if (!item->behavior) return item->path != NULL;
    const sage_type *state = item->behavior->state;
    return state && item->offset < state->size && item->size <= state->size - item->offset;
}

// Folds in which field of a behavior it is, and gives the behavior's old table. NULL if there is no memory.
static const sage_type *hash_field(sage_scene *scene, const sage_override *item, uint64_t *hash)
{
    const sage_type *type = item->behavior->state, *old = old_table(scene, type);
    if (old)
        *hash = sg_stable_hash_offset(hash_text(*hash, item->behavior->name), type, old, item->offset,
                                      item->size);
    return old;
}

// A value goes through its behavior's field table, so that a struct's padding does not count.
static bool hash_override(sage_scene *scene, const sage_override *item, uint64_t *hash)
{
    const sage_type *old = item->behavior ? hash_field(scene, item, hash) : NULL;
    if (item->behavior && !old) return false;
    if (!item->behavior) *hash = sage_hash_u64(hash_text(*hash, item->path), item->offset);
    if (!item->size) {
        *hash = hash_text(*hash, item->value);
    } else if (!item->behavior) {
        *hash = sage_hash_bytes(*hash, item->value, item->size);
    } else {
        char *state = sage_allocate(&scene->allocator, 1, item->behavior->state->size);
        if (!state) return false;
        memcpy(state + item->offset, item->value, item->size);
        *hash = sg_stable_hash_value(*hash, item->behavior->state, old, state);
        sage_free(&scene->allocator, state);
    }
    return true;
}

static sage_status keep_overrides(sage_scene *scene, sage_placement *placement, uint64_t *hash,
                                  sage_error *error)
{
    const sage_override *given = placement->overrides;
    size_t count = 0;
    while (given && given[count].value) count++;
    sage_override *copies = keep(scene, NULL, (count + 1) * sizeof *copies);
    if (!copies) return out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        if (!override_is_valid(&given[i])) {
            return sage_error_set(error, SAGE_ERROR_INVALID, "override %zu of a %s names no field", i,
                                  placement->class_name);
        }
        if (!hash_override(scene, &given[i], hash)) return out_of_memory(error);
        copies[i] = given[i];
        copies[i].path = keep_text(scene, given[i].path);
        copies[i].value =
            keep(scene, given[i].value, given[i].size ? given[i].size : strlen(given[i].value) + 1);
    }
    placement->overrides = copies;
    return SAGE_OK;
}

static const char *const *keep_tags(sage_scene *scene, const char *const *tags, uint64_t *hash)
{
    size_t count = 0;
    while (tags && tags[count]) count++;
    const char **copies = count ? keep(scene, NULL, (count + 1) * sizeof *copies) : NULL;
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = keep_text(scene, tags[i]);
        *hash = hash_text(*hash, tags[i]);
    }
    return copies;
}

sage_status sage_scene_add_entity(sage_scene *scene, const sage_placement *placement, sage_error *error)
{
    sage_status status = begin(scene, placement->class_name && placement->parent <= scene->placements.count,
                               "a placement needs a class, and comes after its parent", error);
    if (status) return status;
    sage_placement copy = *placement;
    uint64_t hash = sage_hash_u64(hash_text(hash_text(scene->hash, copy.class_name), copy.id), copy.parent);
    hash = hash_text(hash, copy.spawn_point);
    status = keep_overrides(scene, &copy, &hash, error);
    if (status) return status;
    copy.class_name = keep_text(scene, copy.class_name);
    copy.id = keep_text(scene, copy.id);
    copy.label = keep_text(scene, copy.label);
    copy.spawn_point = keep_text(scene, copy.spawn_point);
    copy.tags = keep_tags(scene, copy.tags, &hash);
    status = APPEND(scene, placements, copy, error);
    if (!status) scene->hash = hash;
    return status;
}

sage_status sg_scene_set_path(sage_scene *scene, const char *path, sage_error *error)
{
    path = keep_text(scene, path);
    if (!path || !SG_RESERVE_ZEROED(&scene->allocator, scene->paths, scene->placements.count))
        return out_of_memory(error);
    scene->paths.count = scene->placements.count;
    SG_LAST(scene->paths) = path;
    return SAGE_OK;
}

bool sg_name_is_made_up(const char *name)
{
    if (strncmp(name, "node ", strlen("node ")) != 0 && strncmp(name, "entity ", strlen("entity ")) != 0)
        return false;
    const char *number = strchr(name, ' ') + 1;
    return *number && !number[strspn(number, "0123456789")];
}

const char *sg_scene_path(const sage_scene *scene, size_t placement)
{
    return placement < scene->paths.count ? scene->paths.items[placement] : NULL;
}

sage_status sage_scene_add_link(sage_scene *scene, const sage_scene_link *link, sage_error *error)
{
    const sage_override field = {.size = sizeof(sage_id), .offset = link->offset, .behavior = link->behavior};
    const bool valid = link->from < scene->placements.count && link->to < scene->placements.count &&
                       override_is_valid(&field);
    sage_status status = begin(scene, valid, "a link needs two placements, and a field of a behavior", error);
    uint64_t hash = scene->hash;
    if (!status && !hash_field(scene, &field, &hash)) status = out_of_memory(error);
    if (!status) status = APPEND(scene, links, *link, error);
    if (status) return status;
    scene->hash = sage_hash_u64(sage_hash_u64(hash, link->from), link->to);
    return SAGE_OK;
}

static sage_status check_mount(sage_scene *scene, const sage_mount *mount, sage_error *error)
{
    const bool valid = mount->placement <= scene->placements.count && sage_transform_is_finite(&mount->local);
    return begin(scene, valid, "a mount needs an earlier placement and a finite transform", error);
}

sage_status sage_scene_add_light(sage_scene *scene, const sage_light *light, sage_error *error)
{
    return sage_scene_add_mounted_light(scene, light, &(sage_mount){0}, error);
}

sage_status sage_scene_add_mounted_light(sage_scene *scene, const sage_light *light, const sage_mount *mount,
                                         sage_error *error)
{
    const bool valid = light->kind <= SAGE_LIGHT_DIRECTIONAL && sage_vec3_is_finite(light->position) &&
                       sage_vec3_is_finite(light->direction) && sage_vec3_is_finite(light->color) &&
                       isfinite(light->intensity + light->range + light->inner_angle + light->outer_angle);
    sage_status status = begin(scene, valid, "a light needs a known kind and finite numbers", error);
    if (!status) status = check_mount(scene, mount, error);
    if (!status) status = APPEND(scene, light_mounts, *mount, error);
    if (!status) status = APPEND(scene, lights, *light, error);
    scene->light_mounts.count = scene->lights.count;
    return status;
}

const sage_mount *sg_scene_light_mounts(const sage_scene *scene)
{
    return scene->light_mounts.items;
}

sage_status sage_scene_add_camera(sage_scene *scene, const sage_scene_camera *camera, sage_error *error)
{
    sage_scene_camera copy = *camera;
    const bool valid = sage_vec3_is_finite(copy.camera.position) && sage_quat_is_finite(copy.camera.rotation);
    sage_status status = begin(scene, valid, "a camera needs a finite position and rotation", error);
    if (!status) status = check_mount(scene, &copy.mount, error);
    if (!status) status = sage_rig_check(&(sage_rig){.lens = copy.camera.lens}, error);
    if (status) return status;
    copy.name = keep_text(scene, camera->name ? camera->name : "");
    copy.camera.rotation = sage_quat_normalize(copy.camera.rotation);
    return APPEND(scene, cameras, copy, error);
}

sage_status sage_scene_add_sound(sage_scene *scene, const sage_scene_sound *sound, sage_error *error)
{
    const bool valid = sound->path && isfinite(sound->volume) && sage_vec3_is_finite(sound->position);
    sage_status status = begin(scene, valid, "a sound needs a path and finite numbers", error);
    if (!status) status = check_mount(scene, &sound->mount, error);
    if (status) return status;
    sage_scene_sound copy = *sound;
    copy.path = keep_text(scene, sound->path);
    copy.channel = keep_text(scene, sound->channel);
    return APPEND(scene, sounds, copy, error);
}

sage_status sage_scene_add_warning(sage_scene *scene, const char *text, sage_error *error)
{
    const sage_status status = begin(scene, text != NULL, "a warning needs text", error);
    if (status) return status;
    text = keep_text(scene, text);
    return APPEND(scene, warnings, text, error);
}

sage_status sage_scene_set_look(sage_scene *scene, const sage_look *look, sage_error *error)
{
    sage_status status = begin(scene, true, "", error);
    if (!status) status = sage_look_check(look, error);
    if (!status) scene->look = *look;
    return status;
}

sage_status sage_scene_set_rig(sage_scene *scene, const sage_rig *rig, sage_error *error)
{
    sage_status status = begin(scene, true, "", error);
    if (!status) status = sage_rig_check(rig, error);
    if (status) return status;
    scene->rig = *rig;
    scene->has_rig = true;
    return SAGE_OK;
}

sage_status sage_scene_set_physics(sage_scene *scene, const sage_physics_settings *settings,
                                   sage_error *error)
{
    const sage_status status =
        begin(scene, sage_vec3_is_finite(settings->gravity), "gravity must be finite", error);
    if (status) return status;
    scene->physics = *settings;
    scene->has_physics = true;
    return SAGE_OK;
}

const sage_instance *sage_scene_instances(const sage_scene *scene, size_t *count)
{
    *count = scene->instances.count;
    return scene->instances.items;
}

const sage_collider *sage_scene_colliders(const sage_scene *scene, size_t *count)
{
    *count = scene->colliders.count;
    return scene->colliders.items;
}

const sage_spawn_point *sage_scene_spawn_points(const sage_scene *scene, size_t *count)
{
    *count = scene->spawn_points.count;
    return scene->spawn_points.items;
}

const sage_placement *sage_scene_entities(const sage_scene *scene, size_t *count)
{
    *count = scene->placements.count;
    return scene->placements.items;
}

const sage_scene_link *sage_scene_links(const sage_scene *scene, size_t *count)
{
    *count = scene->links.count;
    return scene->links.items;
}

const sage_light *sage_scene_lights(const sage_scene *scene, size_t *count)
{
    *count = scene->lights.count;
    return scene->lights.items;
}

const sage_scene_camera *sage_scene_cameras(const sage_scene *scene, size_t *count)
{
    *count = scene->cameras.count;
    return scene->cameras.items;
}

const sage_scene_sound *sage_scene_sounds(const sage_scene *scene, size_t *count)
{
    *count = scene->sounds.count;
    return scene->sounds.items;
}

const char *const *sage_scene_warnings(const sage_scene *scene, size_t *count)
{
    *count = scene->warnings.count;
    return scene->warnings.items;
}

const sage_look *sage_scene_look(const sage_scene *scene)
{
    return &scene->look;
}

const sage_rig *sage_scene_rig(const sage_scene *scene)
{
    return scene->has_rig ? &scene->rig : NULL;
}

const sage_physics_settings *sage_scene_physics(const sage_scene *scene)
{
    return scene->has_physics ? &scene->physics : NULL;
}

const sage_geometry *sage_scene_find_geometry(const sage_scene *scene, uint64_t key)
{
    size_t index;
    if (!sg_table_get(&scene->geometry_keys, key, &index)) return NULL;
    return scene->geometries.items + index;
}

const char *sage_scene_collider_name(const sage_scene *scene, size_t index)
{
    return index < scene->colliders.count ? scene->collider_names.items[index] : NULL;
}

const sage_spawn_point *sage_scene_find_spawn_point(const sage_scene *scene, const char *name)
{
    const sage_spawn_point *points = scene->spawn_points.items;
    for (size_t i = 0; name && i < scene->spawn_points.count; i++) {
        if (strcmp(points[i].name, name) == 0) return &points[i];
    }
    return NULL;
}

uint64_t sage_scene_hash(const sage_scene *scene)
{
    const sage_physics_settings *physics = &scene->physics;
    uint64_t hash = sage_hash_value(scene->hash, &sage_type_of_sage_vec3, &physics->gravity);
    hash = sage_hash_u64(hash, physics->weightless);
    return sage_hash_u64(sage_hash_u64(hash, physics->max_bodies), physics->max_contacts);
}
