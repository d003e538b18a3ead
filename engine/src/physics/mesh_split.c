#include "physics/mesh_split.h"

enum { TRIANGLES_A_CALL = 8192, TRIANGLES_A_UNIT = 16 };

// Jolt rounds each piece's points in its own way, so pieces that only met would have cracks between them. A
// triangle at the cut therefore goes to both sides, unless so many are there that the mesh would swell.
enum { OVERLAPPING, BY_CENTER, BY_ORDER };
#define MOST_SHARED(count) ((count) / 4)
// Of the distance from the origin and the length: several times Jolt's rounding.
#define OVERLAP 4e-6F

static float along(sage_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static sage_vec3 corner_of(const sg_mesh_split *split, uint32_t triangle, size_t corner)
{
    return split->mesh->points[split->mesh->indices[(size_t)3 * triangle + corner]];
}

static sage_vec3 center_of(const sg_mesh_split *split, uint32_t triangle)
{
    const sage_vec3 two = sage_vec3_add(corner_of(split, triangle, 0), corner_of(split, triangle, 1));
    return sage_vec3_scale(sage_vec3_add(two, corner_of(split, triangle, 2)), 1.0F / 3);
}

static bool open_patch(sg_mesh_split *split, sg_patch *patch, size_t room)
{
    *patch = (sg_patch){.triangles = patch->triangles, .centers = sage_bounds_empty()};
    patch->triangles.count = 0;
    return SG_RESERVE(&split->allocator, patch->triangles, room);
}

static void add_triangle(sg_patch *patch, uint32_t triangle, sage_vec3 center)
{
    SG_PUSH(patch->triangles) = triangle;
    patch->centers = sage_bounds_add_point(patch->centers, center);
    for (int axis = 0; axis < 3; axis++) patch->sum[axis] += along(center, axis);
}

// The end of this call's range, of `count`.
static size_t take_range(const sg_mesh_split *split, size_t count, size_t *work)
{
    const size_t end = count - split->cursor < TRIANGLES_A_CALL ? count : split->cursor + TRIANGLES_A_CALL;
    *work += (end - split->cursor) / TRIANGLES_A_UNIT + 1;
    return end;
}

static bool wait_with(sg_mesh_split *split, sg_patch *patch, double share)
{
    patch->share = share;
    if (!SG_APPEND(&split->allocator, split->waiting, *patch)) return false;
    *patch = (sg_patch){0};
    return true;
}

static bool list_all(sg_mesh_split *split, size_t *work)
{
    const size_t count = split->mesh->index_count / 3;
    if (!split->cursor && !open_patch(split, split->sides, count)) return false;
    for (const size_t end = take_range(split, count, work); split->cursor < end; split->cursor++)
        add_triangle(split->sides, (uint32_t)split->cursor, center_of(split, (uint32_t)split->cursor));
    if (split->cursor < count) return true;
    split->cursor = 0;
    split->begun = true;
    split->point_of = sage_allocate(&split->allocator, split->mesh->point_count, sizeof *split->point_of);
    return split->point_of && wait_with(split, split->sides, 1);
}

// Across its longest side, through the mean of its triangles.
static void sort_to_sides(sg_mesh_split *split, const sg_patch *patch, size_t end)
{
    const sage_vec3 size = sage_vec3_sub(patch->centers.max, patch->centers.min);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const float cut = (float)(patch->sum[axis] / (double)patch->triangles.count);
    const float margin = OVERLAP * (fabsf(cut) + along(size, axis));
    for (; split->cursor < end; split->cursor++) {
        const uint32_t triangle = patch->triangles.items[split->cursor];
        const sage_vec3 center = center_of(split, triangle);
        const bool low =
            split->way == BY_ORDER ? 2 * split->cursor < patch->triangles.count : along(center, axis) < cut;
        bool crosses = false;
        for (size_t corner = 0; split->way == OVERLAPPING && corner < 3; corner++) {
            const float at = along(corner_of(split, triangle, corner), axis);
            crosses |= low ? at >= cut - margin : at <= cut + margin;
        }
        if (low || crosses) add_triangle(&split->sides[0], triangle, center);
        if (!low || crosses) add_triangle(&split->sides[1], triangle, center);
    }
}

static bool cut_last(sg_mesh_split *split, size_t *work)
{
    sg_patch *patch = &SG_LAST(split->waiting), *sides = split->sides;
    const size_t count = patch->triangles.count;
    if (!split->cursor && !(open_patch(split, &sides[0], count) && open_patch(split, &sides[1], count)))
        return false;
    sort_to_sides(split, patch, take_range(split, count, work));
    if (split->cursor < count) return true;
    split->cursor = 0;
    const size_t low = sides[0].triangles.count, high = sides[1].triangles.count;
    // A cut that takes little off could be repeated for long.
    if (low + high - count > MOST_SHARED(count) || (low > high ? low : high) > count - count / 64) {
        split->way++;
        return true;
    }
    split->way = OVERLAPPING;
    const double each = patch->share / (double)(low + high);
    SG_FREE(&split->allocator, patch->triangles);
    split->waiting.count--;
    return wait_with(split, &sides[1], each * (double)high) &&
           wait_with(split, &sides[0], each * (double)low);
}

static bool give_last(sg_mesh_split *split, sage_geometry *piece)
{
    sg_patch *patch = &SG_LAST(split->waiting);
    const size_t corners = 3 * patch->triangles.count;
    if (!SG_RESERVE(&split->allocator, split->sources, corners) ||
        !SG_RESERVE(&split->allocator, split->points, corners) ||
        !SG_RESERVE(&split->allocator, split->indices, corners))
        return false;
    uint32_t points = 0;
    for (size_t i = 0; i < corners; i++) {
        const uint32_t source = split->mesh->indices[(size_t)3 * patch->triangles.items[i / 3] + i % 3];
        uint32_t *point = &split->point_of[source];
        if (*point >= points || split->sources.items[*point] != source) {
            *point = points++;
            split->sources.items[*point] = source;
            split->points.items[*point] = split->mesh->points[source];
        }
        split->indices.items[i] = *point;
    }
    *piece = (sage_geometry){split->points.items, split->indices.items, points, (uint32_t)corners};
    split->finished += patch->share;
    SG_FREE(&split->allocator, patch->triangles);
    split->waiting.count--;
    return true;
}

bool sg_mesh_split_advance(sg_mesh_split *split, sage_geometry *piece, size_t *work)
{
    *piece = (sage_geometry){0};
    if (!split->begun) return list_all(split, work);
    return SG_LAST(split->waiting).triangles.count > SG_PIECE_TRIANGLES ? cut_last(split, work)
                                                                        : give_last(split, piece);
}

void sg_mesh_split_free(sg_mesh_split *split)
{
    const sage_allocator allocator = split->allocator;
    for (size_t i = 0; i < split->waiting.count; i++) SG_FREE(&allocator, split->waiting.items[i].triangles);
    void *const blocks[] = {split->waiting.items,
                            split->sides[0].triangles.items,
                            split->sides[1].triangles.items,
                            split->point_of,
                            split->sources.items,
                            split->points.items,
                            split->indices.items};
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++) sage_free(&allocator, blocks[i]);
    *split = (sg_mesh_split){0};
}
