#include "math/compose.h"

#include <sage/declare.h>
#include <sage/transform.h>

SAGE_STRUCT(sage_transform, position, rotation, scale);

bool sage_transform_is_finite(const sage_transform *transform)
{
    return sage_vec3_is_finite(transform->position) && sage_quat_is_finite(transform->rotation) &&
           sage_vec3_is_finite(transform->scale);
}

sage_vec3 sage_transform_point(const sage_transform *transform, sage_vec3 point)
{
    const sage_vec3 turned = sage_quat_rotate(transform->rotation, sage_vec3_mul(point, transform->scale));
    return sage_vec3_add(turned, transform->position);
}

// A rotation as it looks through a scale's mirrors. Applying it twice gives the rotation back.
static sage_quat mirrored(sage_quat q, sage_vec3 scale)
{
    const float x = copysignf(1, scale.x), y = copysignf(1, scale.y), z = copysignf(1, scale.z);
    return (sage_quat){q.x * y * z, q.y * x * z, q.z * x * y, q.w};
}

static float stretch_along(sage_vec3 scale, sage_quat turn, sage_vec3 axis)
{
    const float length = sage_vec3_length(sage_vec3_mul(sage_quat_rotate(turn, axis), scale));
    // Rounding must not change the size of a body that spins about the stretched axis, which would remake it.
    const float sizes[] = {fabsf(scale.x), fabsf(scale.y), fabsf(scale.z)};
    for (size_t i = 0; i < SAGE_COUNT(sizes); i++)
        if (fabsf(length - sizes[i]) <= 1e-4F * sizes[i]) return sizes[i];
    return length;
}

// How much a parent's scale lengthens each axis of a child that is turned inside it. The signs stay.
static sage_vec3 stretch(sage_vec3 scale, sage_quat turn)
{
    if (sg_is_even_scale(scale) || (turn.x == 0 && turn.y == 0 && turn.z == 0)) return scale;
    return (sage_vec3){copysignf(stretch_along(scale, turn, (sage_vec3){1, 0, 0}), scale.x),
                       copysignf(stretch_along(scale, turn, (sage_vec3){0, 1, 0}), scale.y),
                       copysignf(stretch_along(scale, turn, (sage_vec3){0, 0, 1}), scale.z)};
}

sage_transform sage_transform_combine(const sage_transform *parent, const sage_transform *local)
{
    return (sage_transform){
        .position = sage_transform_point(parent, local->position),
        .rotation = sage_quat_mul(parent->rotation, mirrored(local->rotation, parent->scale)),
        .scale = sage_vec3_mul(stretch(parent->scale, local->rotation), local->scale),
    };
}

static sage_vec3 divide(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_make(a.x / b.x, a.y / b.y, a.z / b.z);
}

sage_transform sage_transform_relative(const sage_transform *parent, const sage_transform *world)
{
    const sage_quat back = sage_quat_inverse(parent->rotation);
    const sage_vec3 offset = sage_quat_rotate(back, sage_vec3_sub(world->position, parent->position));
    const sage_quat turn = mirrored(sage_quat_mul(back, world->rotation), parent->scale);
    return (sage_transform){
        .position = divide(offset, parent->scale),
        .rotation = turn,
        .scale = divide(world->scale, stretch(parent->scale, turn)),
    };
}

sage_mat4 sage_transform_matrix(const sage_transform *transform)
{
    sage_mat4 matrix;
    sg_compose(transform, 2, &matrix);
    return matrix;
}

static sage_vec3 column(const sage_mat4 *matrix, size_t index)
{
    const float *m = matrix->m + 4 * index;
    return sage_vec3_make(m[0], m[1], m[2]);
}

sage_mat4 sage_mat4_mul(const sage_mat4 *a, const sage_mat4 *b)
{
    sage_mat4 product;
    for (size_t c = 0; c < 16; c += 4) {
        for (size_t r = 0; r < 4; r++) {
            product.m[c + r] = a->m[r] * b->m[c] + a->m[4 + r] * b->m[c + 1] + a->m[8 + r] * b->m[c + 2] +
                               a->m[12 + r] * b->m[c + 3];
        }
    }
    return product;
}

sage_vec3 sage_mat4_point(const sage_mat4 *matrix, sage_vec3 point)
{
    const float *m = matrix->m;
    return sage_vec3_make(m[0] * point.x + m[4] * point.y + m[8] * point.z + m[12],
                          m[1] * point.x + m[5] * point.y + m[9] * point.z + m[13],
                          m[2] * point.x + m[6] * point.y + m[10] * point.z + m[14]);
}

// Works from the largest component, which is the one that divides safely.
static sage_quat from_axes(sage_vec3 x, sage_vec3 y, sage_vec3 z)
{
    sage_quat q;
    if (x.x + y.y + z.z > 0) {
        q = (sage_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x >= y.y && x.x >= z.z) {
        q = (sage_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    } else if (y.y >= z.z) {
        q = (sage_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        q = (sage_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    return sage_quat_normalize(q);
}

sage_transform sage_mat4_decompose(const sage_mat4 *matrix)
{
    sage_vec3 x = column(matrix, 0), y = column(matrix, 1), z = column(matrix, 2);
    sage_vec3 scale = {sage_vec3_length(x), sage_vec3_length(y), sage_vec3_length(z)};
    if (sage_vec3_dot(sage_vec3_cross(x, y), z) < 0) {
        scale.x = -scale.x;
        x = sage_vec3_scale(x, -1);
    }
    // A flattened axis still has a direction: the one the other two leave.
    if (scale.x == 0) x = sage_vec3_cross(y, z);
    if (scale.y == 0) y = sage_vec3_cross(z, x);
    x = sage_vec3_normalize(x);
    z = sage_vec3_normalize(sage_vec3_cross(x, y));
    return (sage_transform){column(matrix, 3), from_axes(x, sage_vec3_cross(z, x), z), scale};
}

sage_quat sage_quat_look(sage_vec3 forward)
{
    const float level = sqrtf(forward.x * forward.x + forward.z * forward.z);
    const float yaw = level > 0 ? sage_atan2f(-forward.x, -forward.z) : 0;
    return sage_quat_from_euler(yaw, sage_atan2f(forward.y, level), 0);
}

bool sage_mat4_inverse(const sage_mat4 *matrix, sage_mat4 *inverse)
{
    const float *m = matrix->m;
    const sage_vec3 x = {m[0], m[1], m[2]}, y = {m[4], m[5], m[6]}, z = {m[8], m[9], m[10]},
                    origin = {m[12], m[13], m[14]};
    const sage_vec3 cofactors[] = {sage_vec3_cross(y, z), sage_vec3_cross(z, x), sage_vec3_cross(x, y)};
    const float determinant = sage_vec3_dot(x, cofactors[0]);
    if (determinant == 0 || !isfinite(1 / determinant)) return false;
    *inverse = sage_mat4_identity();
    for (size_t i = 0; i < 3; i++) {
        const sage_vec3 row = sage_vec3_scale(cofactors[i], 1 / determinant);
        inverse->m[i] = row.x;
        inverse->m[4 + i] = row.y;
        inverse->m[8 + i] = row.z;
        inverse->m[12 + i] = -sage_vec3_dot(row, origin);
    }
    return true;
}
