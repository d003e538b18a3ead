#ifndef SG_COMPOSE_H
#define SG_COMPOSE_H

#include <sage/transform.h>

// Mirrors aside.
static inline bool sg_is_even_scale(sage_vec3 scale)
{
    return fabsf(scale.x) == fabsf(scale.y) && fabsf(scale.y) == fabsf(scale.z);
}

// `factor` is 2 over the rotation's squared length, which spares a blended rotation its square root.
static inline void sg_compose(const sage_transform *transform, float factor, sage_mat4 *matrix)
{
    const sage_quat q = transform->rotation;
    const sage_vec3 p = transform->position, s = transform->scale;
    const float x = q.x * factor, y = q.y * factor, z = q.z * factor;
    const float xx = q.x * x, yy = q.y * y, zz = q.z * z;
    const float xy = q.x * y, xz = q.x * z, yz = q.y * z;
    const float wx = q.w * x, wy = q.w * y, wz = q.w * z;
    // clang-format off
    *matrix = (sage_mat4){{
        (1 - yy - zz) * s.x, (xy + wz) * s.x, (xz - wy) * s.x, 0,
        (xy - wz) * s.y, (1 - xx - zz) * s.y, (yz + wx) * s.y, 0,
        (xz + wy) * s.z, (yz - wx) * s.z, (1 - xx - yy) * s.z, 0,
        p.x, p.y, p.z, 1,
    }};
    // clang-format on
}

#endif
