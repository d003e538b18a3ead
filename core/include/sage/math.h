// Maths that gives the same bits on every target. The last bit of libm's sin, exp or pow differs between
// libraries, so in a step use these, unless sage_add_game builds the game: it replaces libm's. sqrt, floor,
// fabs and fmod are exact everywhere.
#ifndef SAGE_MATH_H
#define SAGE_MATH_H

#include <sage/base.h>

#include <math.h>

SAGE_BEGIN_DECLS

// As a double and as a float.
#define SAGE_PI 3.14159265358979323846
#define SAGE_PI_F 3.14159265358979323846F

// A point or direction in a plane.
typedef struct sage_vec2 {
    float x, y;
} sage_vec2;
// A point or direction. Space is right-handed with Y up, in metres and radians.
typedef struct sage_vec3 {
    float x, y, z;
} sage_vec3;
// Four numbers, such as a colour with its opacity.
typedef struct sage_vec4 {
    float x, y, z, w;
} sage_vec4;
// A rotation, when its length is one.
typedef struct sage_quat {
    float x, y, z, w;
} sage_quat;

// These stand in for the C library's functions of the same names. sage_log_e is its `log`.
SAGE_API double sage_sin(double angle);
SAGE_API double sage_cos(double angle);
SAGE_API double sage_atan2(double y, double x);
SAGE_API double sage_exp(double x);
SAGE_API double sage_log_e(double x);
SAGE_API double sage_pow(double base, double exponent);
SAGE_API float sage_sinf(float angle);
SAGE_API float sage_cosf(float angle);
SAGE_API float sage_atan2f(float y, float x);
SAGE_API float sage_expf(float x);
SAGE_API float sage_log_ef(float x);
SAGE_API float sage_powf(float base, float exponent);

// These round toward zero, saturate at the type's limits, and turn NaN into zero.
SAGE_API int32_t sage_to_i32(double value);
SAGE_API uint32_t sage_to_u32(double value);
SAGE_API int64_t sage_to_i64(double value);

// These give the lesser and the greater. Unlike fmin and fmax they leave nothing open: on a tie or a NaN the
// answer is `b`.
static inline float sage_minf(float a, float b)
{
    return a < b ? a : b;
}
static inline float sage_maxf(float a, float b)
{
    return a > b ? a : b;
}
static inline double sage_min(double a, double b)
{
    return a < b ? a : b;
}
static inline double sage_max(double a, double b)
{
    return a > b ? a : b;
}
// Keeps a value from `low` to `high`. NaN gives `low`.
static inline float sage_clampf(float value, float low, float high)
{
    return sage_minf(sage_maxf(value, low), high);
}
// `from` where `t` is 0, and `to` where it is 1.
static inline float sage_lerpf(float from, float to, float t)
{
    return from + (to - from) * t;
}

// A vector from its components, in C and C++ alike.
static inline sage_vec3 sage_vec3_make(float x, float y, float z)
{
    const sage_vec3 v = {x, y, z};
    return v;
}
// These work on each component by itself.
static inline sage_vec3 sage_vec3_add(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline sage_vec3 sage_vec3_sub(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline sage_vec3 sage_vec3_mul(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline sage_vec3 sage_vec3_scale(sage_vec3 v, float by)
{
    return sage_vec3_make(v.x * by, v.y * by, v.z * by);
}
// `v` plus `by` times `step`: a point further along a direction.
static inline sage_vec3 sage_vec3_add_scaled(sage_vec3 v, sage_vec3 step, float by)
{
    return sage_vec3_add(v, sage_vec3_scale(step, by));
}
// The dot product.
static inline float sage_vec3_dot(sage_vec3 a, sage_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
// The cross product, right-handed.
static inline sage_vec3 sage_vec3_cross(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
// The length of a vector.
static inline float sage_vec3_length(sage_vec3 v)
{
    return sqrtf(sage_vec3_dot(v, v));
}
// The distance between two points.
static inline float sage_vec3_distance(sage_vec3 a, sage_vec3 b)
{
    return sage_vec3_length(sage_vec3_sub(a, b));
}
// `from` where `t` is 0, and `to` where it is 1.
static inline sage_vec3 sage_vec3_lerp(sage_vec3 from, sage_vec3 to, float t)
{
    return sage_vec3_add(from, sage_vec3_scale(sage_vec3_sub(to, from), t));
}

// The same direction at length one. A zero vector stays zero.
SAGE_API sage_vec3 sage_vec3_normalize(sage_vec3 v);
// Goes at most `distance` from `from`, stopping exactly on `to`.
SAGE_API sage_vec3 sage_vec3_move_toward(sage_vec3 from, sage_vec3 to, float distance);
// False if any component is NaN or infinite.
SAGE_API bool sage_vec3_is_finite(sage_vec3 v);

// The rotation that does nothing.
static inline sage_quat sage_quat_identity(void)
{
    const sage_quat q = {0, 0, 0, 1};
    return q;
}
// A turn about an axis. `axis` need not have length one. A zero axis gives the identity.
SAGE_API sage_quat sage_quat_from_axis_angle(sage_vec3 axis, float angle);
// Rolls about Z, then pitches about X, then yaws about Y.
SAGE_API sage_quat sage_quat_from_euler(float yaw, float pitch, float roll);
// The rotation that does `b`, then `a`.
SAGE_API sage_quat sage_quat_mul(sage_quat a, sage_quat b);
// The opposite of a unit rotation.
SAGE_API sage_quat sage_quat_inverse(sage_quat q);
// The same rotation at length one. A zero quaternion gives the identity.
SAGE_API sage_quat sage_quat_normalize(sage_quat q);
// Turns a vector by a unit rotation.
SAGE_API sage_vec3 sage_quat_rotate(sage_quat q, sage_vec3 v);
// The way that a unit rotation faces, which is where it takes -Z.
static inline sage_vec3 sage_quat_forward(sage_quat q)
{
    return sage_quat_rotate(q, sage_vec3_make(0, 0, -1));
}
// Turns the short way round, at constant speed.
SAGE_API sage_quat sage_quat_slerp(sage_quat from, sage_quat to, float t);
// False if any component is NaN or infinite.
SAGE_API bool sage_quat_is_finite(sage_quat q);

SAGE_END_DECLS

#endif
