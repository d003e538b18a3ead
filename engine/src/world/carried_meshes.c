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

static bool list_objects(sg_objects *objects, const sage_mesh_source *meshes, const sage_allocator *allocator)
{
    const sg_named_mesh *all = sg_mesh_source_all(meshes);
    const size_t count = sg_mesh_source_count(meshes);
    if (objects->listed) return true;
    if (!sg_table_reserve(&objects->by_hash, allocator, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (all[i].object) sg_table_put_reserved(&objects->by_hash, all[i].object, i);
    return objects->listed = true;
}

// A mesh as its own level has it. NULL if it has left that level.
static const sg_named_mesh *find_own(const sg_objects *objects, const sage_mesh_source *meshes,
                                     const sg_carried_mesh *mesh)
{
    size_t index;
    if (!mesh->object) return sg_mesh_source_find(meshes, mesh->key);
    return sg_table_get(&objects->by_hash, mesh->object, &index) ? sg_mesh_source_all(meshes) + index : NULL;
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
    return true;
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
    const sg_named_mesh *named = sg_mesh_source_find(carrier->from->meshes, key);
    if (!named || !named->object) {
        sg_text_copy(mesh->key, sizeof mesh->key, key);
        sg_text_copy(mesh->name, sizeof mesh->name, key);
        return named != NULL;
    }
    // Another level's object may have the same key.
    mesh->object = named->object;
    snprintf(mesh->key, sizeof mesh->key, "carried~%016" PRIx64, sage_hash_string(mesh->object, mesh->level));
    sg_text_copy(mesh->name, sizeof mesh->name, named->label);
    return true;
}

bool sg_mesh_carrier_add(sg_mesh_carrier *carrier, char key[SAGE_MESH_KEY_SIZE])
{
    sg_world *into = carrier->into;
    sg_carried_mesh mesh;
    if (!*key || !trace(carrier, key, &mesh)) return true;
    const bool home = strcmp(mesh.level, sage_sim_level(into->sim)) == 0;
    if (home && mesh.object) {
        if (!list_objects(&carrier->target_objects, into->meshes, &into->allocator)) return false;
        const sg_named_mesh *own = find_own(&carrier->target_objects, into->meshes, &mesh);
        if (own) {
            memcpy(key, own->key, sizeof own->key);
            return true;
        }
    }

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
    sg_table_free(&carrier->target_objects.by_hash, allocator);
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

bool sg_world_take_meshes(sg_world *world, const char *level, const sage_mesh_source *meshes)
{
    sg_objects objects = {0};
    bool good = list_objects(&objects, meshes, &world->allocator);
    for (size_t i = 0; good && i < world->carried->meshes.count; i++) {
        const sg_carried_mesh *mesh = &world->carried->meshes.items[i];
        if (strcmp(mesh->level, level) != 0 || !is_wanted(world, mesh)) continue;
        const sg_named_mesh *found = find_own(&objects, meshes, mesh);
        good = add_to_world(world, mesh->key, found);
        if (good && !found)
            sage_log(&world->logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
                     "level \"%s\" no longer has \"%s\", so what was carried from there draws nothing", level,
                     mesh->name);
    }
    sg_table_free(&objects.by_hash, &world->allocator);
    return good;
}
