// Transforms and matrices. Like the core's maths they give the same bits on every target.
#ifndef SAGE_TRANSFORM_H
#define SAGE_TRANSFORM_H

#include <sage/types.h>

SAGE_BEGIN_DECLS

// Scales, then rotates, then moves.
typedef struct sage_transform {
    sage_vec3 position;
    sage_quat rotation;
    sage_vec3 scale;
} sage_transform;
SAGE_API extern const sage_type sage_type_of_sage_transform;

// Column by column, as in glTF and GL: m[12], m[13] and m[14] are the translation.
typedef struct sage_mat4 {
    float m[16];
} sage_mat4;

// The transform that changes nothing.
static inline sage_transform sage_transform_identity(void)
{
    const sage_transform identity = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    return identity;
}
// False if any number is NaN or infinite.
SAGE_API bool sage_transform_is_finite(const sage_transform *transform);
// Takes a point from inside the transform to outside.
SAGE_API sage_vec3 sage_transform_point(const sage_transform *transform, sage_vec3 point);
// `local`, seen from outside `parent`. The position is exact; shear from an uneven scale is dropped.
SAGE_API sage_transform sage_transform_combine(const sage_transform *parent, const sage_transform *local);
// The opposite: what `world` is inside `parent`. Not finite if the parent has a scale of zero.
SAGE_API sage_transform sage_transform_relative(const sage_transform *parent, const sage_transform *world);
// The same transform as a matrix.
SAGE_API sage_mat4 sage_transform_matrix(const sage_transform *transform);

// The matrix that changes nothing.
static inline sage_mat4 sage_mat4_identity(void)
{
    const sage_mat4 identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    return identity;
}
// The product of affine matrices, which does `b`, then `a`.
SAGE_API sage_mat4 sage_mat4_mul(const sage_mat4 *a, const sage_mat4 *b);
// Moves a point by an affine matrix.
SAGE_API sage_vec3 sage_mat4_point(const sage_mat4 *matrix, sage_vec3 point);
// Inverts an affine matrix. False if it has no inverse, as with a scale of zero.
SAGE_API bool sage_mat4_inverse(const sage_mat4 *matrix, sage_mat4 *inverse);
// An affine matrix as a transform. Shear is dropped, and a mirror becomes a negative scale in x.
SAGE_API sage_transform sage_mat4_decompose(const sage_mat4 *matrix);

// A straight line from a point, for queries and picking.
typedef struct sage_ray {
    sage_vec3 origin;
    sage_vec3 direction; // of any length but zero
    float length;
} sage_ray;

// The rotation that points -Z along `forward`, with Y as near to up as it can be.
SAGE_API sage_quat sage_quat_look(sage_vec3 forward);

SAGE_END_DECLS

#endif
