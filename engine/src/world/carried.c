#include "world/carried.h"

#include "util/json_value.h"

#include <sage/core.h>

static SAGE_STRUCT(sg_origin, level, SAGE_TYPED(placement, sg_identity));
static SAGE_STRUCT(sg_carried_mesh, key, level, name, object);

static sage_status no_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
}

sg_carried *sg_carried_create(const sage_allocator *allocator)
{
    sg_carried *carried = sage_allocate(allocator, 1, sizeof *carried);
    if (!carried) return NULL;
    carried->allocator = *allocator;
    atomic_init(&carried->references, 1);
    carried->geometry = sage_scene_create(allocator, NULL);
    if (!carried->geometry) sg_carried_assign(&carried, NULL);
    return carried;
}

void sg_carried_assign(sg_carried **holder, sg_carried *carried)
{
    sg_carried *old = *holder;
    if (carried) atomic_fetch_add(&carried->references, 1);
    *holder = carried;
    if (!old || atomic_fetch_sub(&old->references, 1) != 1) return;
    const sage_allocator allocator = old->allocator;
    SG_FREE(&allocator, old->origins);
    SG_FREE(&allocator, old->meshes);
    SG_FREE(&allocator, old->geometry_keys);
    sage_scene_release(old->geometry);
    sage_free(&allocator, old);
}

sage_status sg_carried_add_geometry(sg_carried *carried, const sage_geometry *geometry, sage_error *error)
{
    uint64_t key;
    if (sage_scene_add_geometry(carried->geometry, geometry, &key, error)) return error->status;
    return SG_APPEND(&carried->allocator, carried->geometry_keys, key) ? SAGE_OK : no_memory(error);
}

const sage_geometry *sg_find_geometry(const sage_scene *scene, const sg_carried *carried, uint64_t key)
{
    const sage_geometry *own = sage_scene_find_geometry(scene, key);
    return own || !carried ? own : sage_scene_find_geometry(carried->geometry, key);
}

// ---- JSON ----

static json_t *list_json(const sage_type *type, const void *items, size_t count)
{
    const sage_field list = {.name = "", .type = type, .size = type->size, .count = (uint32_t)count};
    return count ? sg_value_to_json(&list, items) : json_array();
}

json_t *sg_carried_to_json(const sg_carried *carried)
{
    json_t *geometries = json_array();
    json_t *json = json_pack(
        "{so so so}", "origins",
        list_json(&sage_type_of_sg_origin, carried->origins.items, carried->origins.count), "meshes",
        list_json(&sage_type_of_sg_carried_mesh, carried->meshes.items, carried->meshes.count), "geometries",
        geometries);
    for (size_t i = 0; json && i < carried->geometry_keys.count; i++) {
        const sage_geometry *geometry =
            sage_scene_find_geometry(carried->geometry, carried->geometry_keys.items[i]);
        json_t *item = json_pack(
            "{so so}", "points", list_json(&sage_type_of_sage_vec3, geometry->points, geometry->point_count),
            "indices", list_json(&sage_type_of_uint32_t, geometry->indices, geometry->index_count));
        if (json_array_append_new(geometries, item) == 0) continue;
        json_decref(json);
        return NULL;
    }
    return json;
}

static void ignore_key(void *user, const char *path)
{
    (void)user, (void)path;
}

typedef struct reader {
    const sage_allocator *allocator;
    sage_error *error;
    size_t count; // of the latest list
} reader;

// For sage_free. NULL after a failure.
static void *read_list(reader *in, const json_t *object, const char *key, const sage_type *type)
{
    const json_t *json = json_object_get(object, key);
    const sage_field list = {.type = type, .size = type->size, .count = (uint32_t)json_array_size(json)};
    sg_json_reading reading = {.dropped = ignore_key};
    void *items = sage_allocate(in->allocator, list.count, list.size);
    in->count = 0;
    if (!items) {
        no_memory(&reading.error);
    } else if (!json_is_array(json)) {
        sage_error_set(&reading.error, SAGE_ERROR_CORRUPT, "it has no list \"%s\"", key);
    } else if (!list.count || sg_value_from_json(&list, items, json, key, &reading)) {
        in->count = list.count;
        return items;
    }
    *in->error = reading.error;
    sage_free(in->allocator, items);
    return NULL;
}

static bool read_geometry(reader *in, sg_carried *carried, const json_t *json)
{
    sage_vec3 *points = read_list(in, json, "points", &sage_type_of_sage_vec3);
    sage_geometry geometry = {.points = points, .point_count = (uint32_t)in->count};
    uint32_t *indices = points ? read_list(in, json, "indices", &sage_type_of_uint32_t) : NULL;
    geometry.indices = indices;
    geometry.index_count = (uint32_t)in->count;
    const bool good = indices && !sg_carried_add_geometry(carried, &geometry, in->error);
    sage_free(in->allocator, points);
    sage_free(in->allocator, indices);
    return good;
}

static bool read_lists(reader *in, sg_carried *carried, const json_t *json)
{
    carried->origins.items = read_list(in, json, "origins", &sage_type_of_sg_origin);
    carried->origins.count = carried->origins.capacity = in->count;
    if (!carried->origins.items) return false;
    for (size_t i = 0; i < carried->origins.count; i++) carried->origins.items[i].placement.owner = 0;
    carried->meshes.items = read_list(in, json, "meshes", &sage_type_of_sg_carried_mesh);
    carried->meshes.count = carried->meshes.capacity = in->count;
    bool good = carried->meshes.items != NULL;
    const json_t *geometries = json_object_get(json, "geometries");
    for (size_t i = 0; good && i < json_array_size(geometries); i++)
        good = read_geometry(in, carried, json_array_get(geometries, i));
    return good;
}

sage_status sg_carried_from_json(const json_t *json, const sage_allocator *allocator, sg_carried **holder,
                                 sage_error *error)
{
    if (!json) return SAGE_OK;
    *holder = sg_carried_create(allocator);
    if (!*holder) return no_memory(error);
    if (read_lists(&(reader){allocator, error, 0}, *holder, json)) return SAGE_OK;
    return sage_error_set(error, error->status == SAGE_ERROR_MEMORY ? SAGE_ERROR_MEMORY : SAGE_ERROR_CORRUPT,
                          "carried: %s", error->message);
}
