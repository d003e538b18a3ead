#include "util/containers.h"
#include "world/world.h"

#include <sage/internal/model.h>
#include <sage/internal/view.h>

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// Room in a copy, so that adding to it seldom moves it all again.
enum { SPARE_GROUPS = 64 };

struct sage_mesh_source {
    sage_allocator allocator;
    atomic_size_t references;
    atomic_bool sealed;
    SG_ARRAY(sg_named_mesh) groups;
    sage_mesh_source *base; // or NULL: it has the names and parts of the first groups
    sg_table names;
    sg_arena arena;
};

void sage_mesh_key(const char *name, char key[SAGE_MESH_KEY_SIZE])
{
    char made[SAGE_MESH_KEY_SIZE] = {0};
    const size_t length = name ? strlen(name) : 0;
    if (length >= sizeof made) {
        int kept = SAGE_MESH_KEY_SIZE - (int)sizeof "~0123456789abcdef";
        while (kept > 0 && ((unsigned char)name[kept] & 0xC0U) == 0x80U) kept--; // whole characters only
        snprintf(made, sizeof made, "%.*s~%016" PRIx64, kept, name, sage_hash_string(0, name));
    } else if (length) {
        memcpy(made, name, length + 1);
    }
    memcpy(key, made, sizeof made);
}

void sg_placement_mesh_key(const char *label, size_t placement, char key[SAGE_MESH_KEY_SIZE])
{
    char name[1024];
    snprintf(name, sizeof name, "%.900s#%zu", label, placement);
    sage_mesh_key(name, key);
}

static uint64_t hash_name(const char *name)
{
    char key[SAGE_MESH_KEY_SIZE];
    sage_mesh_key(name, key);
    return sage_hash_string(0, key);
}

sage_status sg_instance_prepare(const sage_instance *instance, sage_instance *ready, sage_error *error)
{
    const sage_model *model = instance->model;
    if (!model) return sage_error_set(error, SAGE_ERROR_INVALID, "a mesh instance needs a model");
    if (instance->mesh >= model->mesh_count || instance->node > model->node_count) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "%s has no mesh %u at node %u", model->path,
                              instance->mesh, instance->node);
    }
    bool finite = instance->lod_near >= 0 && instance->lod_far >= 0, zero = true;
    for (size_t i = 0; i < SAGE_COUNT(instance->matrix.m); i++) {
        finite = finite && isfinite(instance->matrix.m[i]);
        zero = zero && instance->matrix.m[i] == 0;
    }
    if (!finite) {
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "an instance of %s needs a finite matrix, and no negative distance",
                              model->path);
    }
    *ready = *instance;
    if (zero) ready->matrix = sage_mat4_identity();
    if (!ready->tint) ready->tint = UINT32_MAX;
    return SAGE_OK;
}

static sage_mesh_source *out_of_memory(sage_error *error)
{
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a mesh source");
    return NULL;
}

sage_mesh_source *sage_mesh_source_create(const sage_allocator *allocator, sage_error *error)
{
    static const char *const primitives[] = {"box", "sphere", "capsule", "cylinder", "cone", "plane"};
    sage_mesh_source *source = sage_allocate(allocator, 1, sizeof *source);
    if (!source) return out_of_memory(error);
    if (allocator) source->allocator = *allocator;
    atomic_init(&source->references, 1);
    for (size_t i = 0; i < SAGE_COUNT(primitives); i++) {
        const sage_instance part = {.model = sg_model_create_primitive(primitives[i], allocator, NULL)};
        const sage_status status = sage_mesh_source_add(source, primitives[i], &part, 1, NULL);
        sage_model_release(part.model);
        if (status) {
            sage_mesh_source_release(source);
            return out_of_memory(error);
        }
    }
    return source;
}

sage_mesh_source *sage_mesh_source_retain(sage_mesh_source *source)
{
    if (source) atomic_fetch_add(&source->references, 1);
    return source;
}

void sage_mesh_source_release(sage_mesh_source *source)
{
    if (!source || atomic_fetch_sub(&source->references, 1) != 1) return;
    const sage_allocator allocator = source->allocator;
    const sg_named_mesh *groups = source->groups.items;
    for (size_t i = source->base ? source->base->groups.count : 0; i < source->groups.count; i++) {
        for (size_t part = 0; part < groups[i].count; part++) sage_model_release(groups[i].parts[part].model);
    }
    sage_mesh_source_release(source->base);
    SG_FREE(&allocator, source->groups);
    sg_table_free(&source->names, &allocator);
    sg_arena_free(&source->arena, &allocator);
    sage_free(&allocator, source);
}

void sg_mesh_source_seal(sage_mesh_source *source)
{
    if (source) atomic_store(&source->sealed, true);
}

static bool is_plain(const sage_instance *part)
{
    const sage_mat4 identity = sage_mat4_identity();
    return memcmp(&part->matrix, &identity, sizeof identity) == 0 && part->tint == UINT32_MAX &&
           !part->no_shadow;
}

// In reserved room.
static void append_mesh(sage_mesh_source *source, const char *name, const sage_instance *parts, size_t count)
{
    sg_named_mesh *mesh = source->groups.items + source->groups.count++;
    *mesh = (sg_named_mesh){.parts = parts, .count = (uint32_t)count, .plain = count == 1 && is_plain(parts)};
    sage_mesh_key(name, mesh->key);
    if (source->groups.count > 1) mesh->parts_before = mesh[-1].parts_before + mesh[-1].count;
    if (!count) return;
    const sage_vec3 span = sg_mesh_span(&parts->model->meshes[parts->mesh]);
    mesh->span = (sage_vec4){span.x, span.y, span.z, 0};
}

sage_status sage_mesh_source_add(sage_mesh_source *source, const char *name, const sage_instance *parts,
                                 size_t count, sage_error *error)
{
    if (atomic_load(&source->sealed)) {
        return sage_error_set(error, SAGE_ERROR_REFUSED, "a mesh source cannot change once a world uses it");
    }
    if (!name || !*name) return sage_error_set(error, SAGE_ERROR_INVALID, "a mesh needs a name");

    const sage_allocator *allocator = &source->allocator;
    source->arena.failed = false;
    sage_instance *copies = sg_arena_copy(&source->arena, allocator, NULL, count * sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        const sage_status status = sg_instance_prepare(&parts[i], &copies[i], error);
        if (status) return status;
        copies[i].name = sg_arena_text(&source->arena, allocator, parts[i].name);
    }
    const size_t index = source->groups.count;
    const sg_named_mesh *namesake = sg_mesh_source_find(source, name);
    const size_t replaced = namesake ? (size_t)(namesake - source->groups.items) : index;
    if (source->arena.failed || (count && !copies) || !SG_RESERVE(allocator, source->groups, index + 1) ||
        !sg_table_put(&source->names, allocator, hash_name(name), index)) {
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the mesh \"%s\"", name);
    }
    append_mesh(source, name, copies, count);
    if (replaced < index) source->groups.items[replaced].replaced = true;
    for (size_t i = 0; i < count; i++) sage_model_retain(parts[i].model);
    return SAGE_OK;
}

bool sg_mesh_source_unseal(sage_mesh_source **source, const sage_allocator *allocator)
{
    if (!atomic_load(&(*source)->sealed)) return true;
    sage_mesh_source *copy = sage_allocate(allocator, 1, sizeof *copy);
    if (!copy || !SG_RESERVE(allocator, copy->groups, (*source)->groups.count + SPARE_GROUPS)) {
        sage_free(allocator, copy);
        return false;
    }
    copy->allocator = *allocator;
    atomic_init(&copy->references, 1);
    SG_ASSIGN(copy->groups, (*source)->groups);
    copy->base = *source;
    *source = copy;
    return true;
}

bool sg_mesh_source_name_object(sage_mesh_source *source, const sg_named_mesh *mesh, const char *label,
                                uint64_t object)
{
    sg_named_mesh *own = &source->groups.items[mesh - source->groups.items];
    own->label = sg_arena_text(&source->arena, &source->allocator, label);
    own->object = own->label ? object : 0;
    return own->label != NULL;
}

size_t sg_mesh_source_count(const sage_mesh_source *source)
{
    return source ? source->groups.count : 0;
}

const sg_named_mesh *sg_mesh_source_all(const sage_mesh_source *source)
{
    return source ? source->groups.items : NULL;
}

const sg_named_mesh *sg_mesh_source_find(const sage_mesh_source *source, const char *name)
{
    const uint64_t key = hash_name(name);
    size_t index;
    for (const sage_mesh_source *owner = source; owner; owner = owner->base)
        if (sg_table_get(&owner->names, key, &index)) return source->groups.items + index;
    return NULL;
}

const sg_named_mesh *sg_mesh_source_find_next(const sage_mesh_source *source,
                                              const char key[SAGE_MESH_KEY_SIZE], size_t *cursor)
{
    enum { TRIED = 8 };
    if (!source || !*key) return NULL;
    const sg_named_mesh *meshes = source->groups.items, *found = NULL;
    for (size_t i = *cursor; !found && i < *cursor + TRIED && i < source->groups.count; i++)
        if (memcmp(meshes[i].key, key, SAGE_MESH_KEY_SIZE) == 0 && !meshes[i].replaced) found = &meshes[i];
    if (!found) found = sg_mesh_source_find(source, key);
    if (found) *cursor = (size_t)(found - meshes);
    return found;
}

const sage_instance *sage_mesh_source_find(const sage_mesh_source *source, const char *name, size_t *count)
{
    const sg_named_mesh *found = sg_mesh_source_find(source, name);
    if (count) *count = found ? found->count : 0;
    return found ? found->parts : NULL;
}
