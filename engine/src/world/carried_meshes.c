// Gives a world the meshes of the entities that were carried into it.
#include "util/text.h"
#include "world/carried.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t hash_key(const char *key)
{
    return sage_hash_string(0, key);
}

// ---- Objects ----

static bool list_objects(sg_objects *objects, const sage_scene *scene, const sage_mesh_source *meshes,
                         const sage_allocator *allocator)
{
    size_t count = 0;
    const sage_placement *placements = scene ? sage_scene_entities(scene, &count) : NULL;
    objects->scene = scene;
    objects->hashes = sage_allocate(allocator, count, sizeof *objects->hashes);
    sg_table seen = {0}; // how many have each path
    bool good = objects->hashes != NULL;
    for (size_t i = 0; good && i < count; i++) {
        if (!placements[i].label) continue;
        char key[SAGE_MESH_KEY_SIZE];
        sg_placement_mesh_key(placements[i].label, i, key);
        if (!sg_mesh_source_find(meshes, key)) continue;
        const uint64_t path =
            hash_key(sg_scene_path(scene, i) ? sg_scene_path(scene, i) : placements[i].label);
        size_t twins;
        if (!sg_table_get(&seen, path, &twins)) twins = 0;
        objects->hashes[i] = sage_hash_u64(path, twins) | 1;
        good = sg_table_put(&seen, allocator, path, twins + 1) &&
               sg_table_put(&objects->by_hash, allocator, objects->hashes[i], i) &&
               sg_table_put(&objects->by_key, allocator, hash_key(key), i);
    }
    sg_table_free(&seen, allocator);
    return good;
}

static void free_objects(sg_objects *objects, const sage_allocator *allocator)
{
    sage_free(allocator, objects->hashes);
    sg_table_free(&objects->by_hash, allocator);
    sg_table_free(&objects->by_key, allocator);
}

static const char *label_at(const sg_objects *objects, size_t index)
{
    size_t count;
    return sage_scene_entities(objects->scene, &count)[index].label;
}

// Writes the key that a mesh has in its own level. False if its object has left that level.
static bool find_own_key(const sg_objects *objects, const sg_carried_mesh *mesh, char key[SAGE_MESH_KEY_SIZE])
{
    size_t index;
    if (!mesh->object) {
        memcpy(key, mesh->key, SAGE_MESH_KEY_SIZE);
    } else if (sg_table_get(&objects->by_hash, mesh->object, &index)) {
        sg_placement_mesh_key(label_at(objects, index), index, key);
    } else {
        return false;
    }
    return true;
}

// A level's source is shared, so the world gets one of its own.
static bool add_to_world(sg_world *world, const char *key, const sg_named_mesh *mesh)
{
    return sg_mesh_source_unseal(&world->meshes, &world->allocator) &&
           !sage_mesh_source_add(world->meshes, key, mesh ? mesh->parts : NULL, mesh ? mesh->count : 0, NULL);
}

// ---- In a change of level ----

bool sg_mesh_carrier_begin(sg_mesh_carrier *carrier)
{
    const sg_world *from = carrier->from, *into = carrier->into;
    for (size_t i = 0; from->carried && i < from->carried->meshes.count; i++) {
        if (!sg_table_put(&carrier->earlier, &into->allocator, hash_key(from->carried->meshes.items[i].key),
                          i))
            return false;
    }
    return list_objects(&carrier->source_objects, from->scene, from->meshes, &into->allocator) &&
           list_objects(&carrier->target_objects, into->scene, into->meshes, &into->allocator);
}

// False if the old world has no such mesh either.
static bool trace(const sg_mesh_carrier *carrier, const char *key, sg_carried_mesh *mesh)
{
    size_t index;
    if (sg_table_get(&carrier->earlier, hash_key(key), &index)) {
        *mesh = carrier->from->carried->meshes.items[index];
        return true;
    }
    *mesh = (sg_carried_mesh){0};
    sg_text_copy(mesh->level, sizeof mesh->level, sage_sim_level(carrier->from->sim));
    if (!sg_table_get(&carrier->source_objects.by_key, hash_key(key), &index)) {
        sg_text_copy(mesh->key, sizeof mesh->key, key);
        sg_text_copy(mesh->name, sizeof mesh->name, key);
        return sg_mesh_source_find(carrier->from->meshes, key) != NULL;
    }
    // Another level's object may have the same key.
    mesh->object = carrier->source_objects.hashes[index];
    snprintf(mesh->key, sizeof mesh->key, "carried~%016" PRIx64, sage_hash_string(mesh->object, mesh->level));
    sg_text_copy(mesh->name, sizeof mesh->name, label_at(&carrier->source_objects, index));
    return true;
}

bool sg_mesh_carrier_add(sg_mesh_carrier *carrier, char key[SAGE_MESH_KEY_SIZE])
{
    sg_world *into = carrier->into;
    sg_carried_mesh mesh;
    if (!*key || !trace(carrier, key, &mesh)) return true;
    const bool home = strcmp(mesh.level, sage_sim_level(into->sim)) == 0;
    if (home && mesh.object && find_own_key(&carrier->target_objects, &mesh, key)) return true;

    const sg_named_mesh *parts = sg_mesh_source_find(carrier->from->meshes, key);
    memcpy(key, mesh.key, sizeof mesh.key);
    size_t index;
    if (sg_mesh_source_find(into->meshes, key) || sg_table_get(&carrier->added, hash_key(key), &index))
        return true;
    into->awaits_meshes |= !parts;
    return sg_table_put(&carrier->added, &into->allocator, hash_key(key), 0) &&
           SG_APPEND(&into->allocator, into->carried->meshes, mesh) &&
           (!parts || !into->meshes || add_to_world(into, key, parts));
}

void sg_mesh_carrier_end(sg_mesh_carrier *carrier)
{
    const sage_allocator *allocator = &carrier->into->allocator;
    free_objects(&carrier->source_objects, allocator);
    free_objects(&carrier->target_objects, allocator);
    sg_table_free(&carrier->earlier, allocator);
    sg_table_free(&carrier->added, allocator);
}

// ---- After a restore ----

static bool is_wanted(const sg_world *world, const sg_carried_mesh *mesh)
{
    return *mesh->key && world->meshes && !sg_mesh_source_find(world->meshes, mesh->key);
}

const char *sg_world_wanted_level(const sg_world *world)
{
    for (size_t i = 0; world->carried && i < world->carried->meshes.count; i++) {
        if (is_wanted(world, &world->carried->meshes.items[i])) return world->carried->meshes.items[i].level;
    }
    return NULL;
}

bool sg_world_take_meshes(sg_world *world, const char *level, const sage_scene *scene,
                          const sage_mesh_source *meshes)
{
    sg_objects objects = {0};
    bool good = list_objects(&objects, scene, meshes, &world->allocator);
    for (size_t i = 0; good && i < world->carried->meshes.count; i++) {
        const sg_carried_mesh *mesh = &world->carried->meshes.items[i];
        if (strcmp(mesh->level, level) != 0 || !is_wanted(world, mesh)) continue;
        char key[SAGE_MESH_KEY_SIZE];
        const sg_named_mesh *found =
            find_own_key(&objects, mesh, key) ? sg_mesh_source_find(meshes, key) : NULL;
        good = add_to_world(world, mesh->key, found);
        if (good && !found)
            sage_log(&world->logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
                     "level \"%s\" no longer has \"%s\", so what was carried from there draws nothing", level,
                     mesh->name);
    }
    free_objects(&objects, &world->allocator);
    return good;
}
