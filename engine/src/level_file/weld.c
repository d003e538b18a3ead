// Turns meshes into a collider's geometry: points and triangles, with the copies that seams and hard edges
// make of a vertex joined again.
#include "level_file/reader.h"

#include <sage/bytes.h>
#include <sage/internal/model.h>

#include <string.h>

// In one unit of a poll's work.
enum { CORNERS_A_UNIT = 24, SLOTS_A_UNIT = 256 };

static uint64_t key_of(const sage_instance *parts, size_t count, const sage_mat4 *matrix)
{
    uint64_t key = sage_hash_bytes(0, matrix, sizeof *matrix);
    for (size_t i = 0; i < count; i++)
        key = sage_hash_bytes(sage_hash_u64(sage_hash_u64(key, parts[i].model->hash), parts[i].mesh),
                              &parts[i].matrix, sizeof *matrix);
    return key;
}

static const sage_mesh *mesh_of(const sage_instance *part)
{
    return &part->model->meshes[part->mesh];
}

void sg_weld_free(sg_weld *weld)
{
    const sage_allocator *allocator = &weld->allocator;
    sage_free(allocator, weld->points);
    sage_free(allocator, weld->indices);
    sage_free(allocator, weld->slots);
    *weld = (sg_weld){0};
}

// Goes on with the weld that has this key, or begins it. False if out of memory.
static bool begin(sg_level_file *file, uint64_t key, const sage_instance *parts, size_t count)
{
    sg_weld *weld = &file->weld;
    const sage_allocator *allocator = sg_scene_allocator(file->desc.scene);
    if (weld->slots && weld->key == key) return true;
    sg_weld_free(weld);
    uint64_t vertices = 0, corners = 0;
    for (size_t i = 0; i < count; i++) {
        const sage_mesh *mesh = mesh_of(&parts[i]);
        for (const sg_surface *surface = mesh->surfaces; surface < mesh->surfaces + mesh->surface_count;
             surface++) {
            vertices +=
                surface->vertex_count < surface->index_count ? surface->vertex_count : surface->index_count;
            corners += surface->index_count;
        }
    }
    if (corners > UINT32_MAX / 4) return false;
    *weld =
        (sg_weld){.allocator = *allocator, .key = key, .corner_count = (uint32_t)corners, .slot_count = 2};
    while (weld->slot_count < 2 * vertices) weld->slot_count *= 2;
    weld->points = sage_reallocate(allocator, NULL, (size_t)vertices + 1, sizeof *weld->points);
    weld->indices = sage_reallocate(allocator, NULL, (size_t)corners + 1, sizeof *weld->indices);
    if (weld->points && weld->indices)
        weld->slots = sage_reallocate(allocator, NULL, weld->slot_count, sizeof *weld->slots);
    return weld->slots != NULL;
}

static void add_corner(sg_weld *weld, sage_vec3 point)
{
    point = sage_vec3_add(point, (sage_vec3){0}); // -0 becomes 0
    size_t at = (size_t)sage_hash_bytes(0, &point, sizeof point);
    uint32_t *slot;
    while (*(slot = &weld->slots[at++ & (weld->slot_count - 1)]) &&
           memcmp(&weld->points[*slot - 1], &point, sizeof point) != 0) {
    }
    if (!*slot) {
        weld->points[weld->point_count++] = point;
        *slot = weld->point_count;
    }
    weld->indices[weld->index_count++] = *slot - 1;
}

// False if it stopped because the poll's work reached `limit`.
static bool advance(sg_level_file *file, const sage_instance *parts, size_t count, const sage_mat4 *matrix,
                    size_t limit)
{
    sg_weld *weld = &file->weld;
    for (; weld->cleared < weld->slot_count; file->work++) {
        if (file->work >= limit) return false;
        const size_t slots = weld->slot_count < SLOTS_A_UNIT ? weld->slot_count : SLOTS_A_UNIT;
        memset(weld->slots + weld->cleared, 0, slots * sizeof *weld->slots);
        weld->cleared += slots;
    }
    for (; weld->part < count; weld->part++, weld->surface = 0) {
        const sage_mesh *mesh = mesh_of(&parts[weld->part]);
        const sage_mat4 moved = sage_mat4_mul(matrix, &parts[weld->part].matrix);
        const bool mirrored = sg_level_determinant(&moved) < 0;
        for (; weld->surface < mesh->surface_count; weld->surface++, weld->corner = 0) {
            const sg_surface *surface = &mesh->surfaces[weld->surface];
            while (weld->corner < surface->index_count) {
                if (weld->index_count % CORNERS_A_UNIT == 0 && file->work++ >= limit) return false;
                const uint32_t i = weld->corner++;
                const uint32_t vertex = surface->indices[mirrored ? i - i % 3 + (2 - i % 3) : i];
                add_corner(weld, sage_mat4_point(&moved, surface->positions[vertex]));
            }
        }
    }
    return true;
}

bool sg_level_weld_ahead(sg_level_file *file, const sg_object *object, const sage_instance *parts,
                         size_t count, bool *waits)
{
    *waits = false;
    if (!object->has_shape || (object->shape != SAGE_SHAPE_MESH && object->shape != SAGE_SHAPE_HULL) ||
        object->merged || file->no_physics)
        return true;
    const sage_mat4 identity = sage_mat4_identity();
    const uint64_t key = key_of(parts, count, &identity);
    if (sg_table_get(&file->fitted, key, &(size_t){0})) return true;
    if (!begin(file, key, parts, count)) return sg_level_out_of_memory(file);
    const sg_weld *weld = &file->weld;
    const uint32_t before = weld->index_count;
    // A large one is added to the scene in a poll of its own.
    *waits =
        !advance(file, parts, count, &identity, SG_WORK_A_POLL) || (before && before != weld->index_count);
    return !*waits || sg_level_wait(file, (float)weld->index_count / ((float)weld->corner_count + 1));
}

// A mesh that many nodes share is welded once.
bool sg_level_find_geometry(sg_level_file *file, const json_t *at, const sage_instance *parts, size_t count,
                            const sage_mat4 *matrix, uint64_t *key)
{
    const uint64_t fit = key_of(parts, count, matrix);
    size_t found;
    if (sg_table_get(&file->fitted, fit, &found)) {
        *key = file->geometry_keys.items[found];
        return true;
    }
    if (!begin(file, fit, parts, count)) return sg_level_out_of_memory(file);
    advance(file, parts, count, matrix, SIZE_MAX);
    sg_weld *weld = &file->weld;
    sage_vec3 *points =
        sage_reallocate(&weld->allocator, weld->points, weld->point_count + 1, sizeof *points);
    if (!points) return sg_level_out_of_memory(file);
    const sage_status status = sg_scene_take_geometry(file->desc.scene, points, weld->point_count,
                                                      weld->indices, weld->index_count, key, &file->error);
    file->work += weld->index_count / SLOTS_A_UNIT;
    weld->points = NULL;
    weld->indices = NULL;
    sg_weld_free(weld);
    return sg_level_check(file, at, status) &&
           (sg_table_put(&file->fitted, &file->desc.allocator, fit, file->geometry_keys.count) ||
            sg_level_out_of_memory(file)) &&
           SG_LEVEL_APPEND(file, geometry_keys, *key);
}
