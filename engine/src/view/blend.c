// Interpolates rotations and scales into instances, four at a time.
#include "view/view.h"

#include <sage/internal/lanes.h>

// The last 16 bytes: the rotation's w, then the scale.
static sg_lanes tail_of(const sg_basis *basis)
{
    return sg_lanes_load((const char *)basis + sizeof *basis - sizeof(sg_lanes));
}

static sg_lanes blend_tail(const sg_pending_blend *pending, float t)
{
    return tail_of(pending->from) + (tail_of(pending->to) - tail_of(pending->from)) * t;
}

static void put(sage_vec3 *column, sg_lanes value)
{
    const sg_lanes merged = __builtin_shufflevector(value, sg_lanes_load(column), 0, 1, 2, 7);
    memcpy(column, &merged, sizeof merged);
}

static inline void put_columns(const sg_pending_blend four[4], size_t offset, sg_lanes x, sg_lanes y,
                               sg_lanes z)
{
    const sg_lanes_square columns = sg_lanes_transpose(x, y, z, z);
    put((sage_vec3 *)(void *)((char *)four[0].instance + offset), columns.x);
    put((sage_vec3 *)(void *)((char *)four[1].instance + offset), columns.y);
    put((sage_vec3 *)(void *)((char *)four[2].instance + offset), columns.z);
    put((sage_vec3 *)(void *)((char *)four[3].instance + offset), columns.w);
}

static void blend_four(const sg_pending_blend four[4], float t)
{
    const sg_lanes_square a = sg_lanes_gather(&four[0].from->rotation, &four[1].from->rotation,
                                              &four[2].from->rotation, &four[3].from->rotation);
    const sg_lanes_square b = sg_lanes_gather(&four[0].to->rotation, &four[1].to->rotation,
                                              &four[2].to->rotation, &four[3].to->rotation);
    const sg_lanes dot = (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w), s = sg_lanes_of(1 - t);
    const sg_lanes u = (sg_lanes)((sg_lane_bits)sg_lanes_of(t) ^ ((sg_lane_bits)dot & INT32_MIN));
    const sg_lanes_square q = {a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u};
    const sg_lanes factor = 2 / ((q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w));

    const sg_lanes_square tails = sg_lanes_transpose(blend_tail(&four[0], t), blend_tail(&four[1], t),
                                                     blend_tail(&four[2], t), blend_tail(&four[3], t));
    const sg_lanes sx = tails.y, sy = tails.z, sz = tails.w;
    const sg_lanes_square span = sg_lanes_gather(four[0].span, four[1].span, four[2].span, four[3].span);
    const sg_lanes reach = sg_lanes_abs(sx) * span.x + sg_lanes_abs(sy) * span.y + sg_lanes_abs(sz) * span.z;
    const sg_lane_bits mirrored = (sx * sy * sz < 0) & SG_STYLE_MIRRORED;

    const sg_lanes x = q.x * factor, y = q.y * factor, z = q.z * factor;
    const sg_lanes xx = q.x * x, yy = q.y * y, zz = q.z * z;
    const sg_lanes xy = q.x * y, xz = q.x * z, yz = q.y * z;
    const sg_lanes wx = q.w * x, wy = q.w * y, wz = q.w * z;
    put_columns(four, offsetof(sg_view_instance, x), (1 - yy - zz) * sx, (xy + wz) * sx, (xz - wy) * sx);
    put_columns(four, offsetof(sg_view_instance, y), (xy - wz) * sy, (1 - xx - zz) * sy, (yz + wx) * sy);
    put_columns(four, offsetof(sg_view_instance, z), (xz + wy) * sz, (yz - wx) * sz, (1 - xx - yy) * sz);
    for (int i = 0; i < 4; i++) {
        sg_view_instance *instance = four[i].instance;
        instance->style = (instance->style & ~(uint32_t)SG_STYLE_MIRRORED) | (uint32_t)mirrored[i];
        instance->reach = reach[i];
    }
}

void sg_blend_instances(sg_pending_blend pending[SG_MAX_PENDING_BLENDS], size_t count, float blend)
{
    // Repeats the last entry, to fill a group of four.
    for (; count % 4; count++) pending[count] = pending[count - 1];
    for (size_t i = 0; i < count; i += 4) blend_four(&pending[i], blend);
}
