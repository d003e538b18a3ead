// Vectors and rotations. Lengths are taken in double, where no float's square overflows or vanishes.
#include <sage/math.h>

static double length_of(double x, double y, double z, double w)
{
    return sqrt(x * x + y * y + z * z + w * w);
}

sage_vec3 sage_vec3_normalize(sage_vec3 v)
{
    double length = length_of(v.x, v.y, v.z, 0);
    if (length == 0) return v;
    return sage_vec3_make((float)(v.x / length), (float)(v.y / length), (float)(v.z / length));
}

sage_vec3 sage_vec3_move_toward(sage_vec3 from, sage_vec3 to, float distance)
{
    sage_vec3 way = sage_vec3_sub(to, from);
    if ((float)length_of(way.x, way.y, way.z, 0) <= distance) return to;
    return sage_vec3_add(from, sage_vec3_scale(sage_vec3_normalize(way), distance));
}

bool sage_vec3_is_finite(sage_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

sage_quat sage_quat_from_axis_angle(sage_vec3 axis, float angle)
{
    double length = length_of(axis.x, axis.y, axis.z, 0);
    if (length == 0) return sage_quat_identity();
    double scale = sage_sin(angle / 2.0) / length;
    return (sage_quat){(float)(axis.x * scale), (float)(axis.y * scale), (float)(axis.z * scale),
                       (float)sage_cos(angle / 2.0)};
}

sage_quat sage_quat_from_euler(float yaw, float pitch, float roll)
{
    sage_quat about_y = sage_quat_from_axis_angle(sage_vec3_make(0, 1, 0), yaw);
    sage_quat about_x = sage_quat_from_axis_angle(sage_vec3_make(1, 0, 0), pitch);
    sage_quat about_z = sage_quat_from_axis_angle(sage_vec3_make(0, 0, 1), roll);
    return sage_quat_mul(about_y, sage_quat_mul(about_x, about_z));
}

// A product of floats is exact in double, so only the sum rounds.
static float sum_of_products(sage_quat a, double x, double y, double z, double w)
{
    return (float)(a.x * x + a.y * y + a.z * z + a.w * w);
}

sage_quat sage_quat_mul(sage_quat a, sage_quat b)
{
    return (sage_quat){sum_of_products(a, b.w, b.z, -b.y, b.x), sum_of_products(a, -b.z, b.w, b.x, b.y),
                       sum_of_products(a, b.y, -b.x, b.w, b.z), sum_of_products(a, -b.x, -b.y, -b.z, b.w)};
}

sage_quat sage_quat_inverse(sage_quat q)
{
    return (sage_quat){-q.x, -q.y, -q.z, q.w};
}

sage_quat sage_quat_normalize(sage_quat q)
{
    double length = length_of(q.x, q.y, q.z, q.w);
    if (length == 0) return sage_quat_identity();
    return (sage_quat){(float)(q.x / length), (float)(q.y / length), (float)(q.z / length),
                       (float)(q.w / length)};
}

sage_vec3 sage_quat_rotate(sage_quat q, sage_vec3 v)
{
    sage_vec3 axis = sage_vec3_make(q.x, q.y, q.z);
    sage_vec3 twice_cross = sage_vec3_scale(sage_vec3_cross(axis, v), 2);
    return sage_vec3_add(sage_vec3_add(v, sage_vec3_scale(twice_cross, q.w)),
                         sage_vec3_cross(axis, twice_cross));
}

sage_quat sage_quat_slerp(sage_quat from, sage_quat to, float t)
{
    // q and -q are the same rotation, and the nearer of the two is the short way.
    if (sum_of_products(from, to.x, to.y, to.z, to.w) < 0) to = (sage_quat){-to.x, -to.y, -to.z, -to.w};

    // From the two diagonals, which unlike acos of the dot product stays accurate for small angles.
    double apart = length_of(from.x - to.x, from.y - to.y, from.z - to.z, from.w - to.w);
    double together = length_of(from.x + to.x, from.y + to.y, from.z + to.z, from.w + to.w);
    double angle = 2 * sage_atan2(apart, together);
    if (angle == 0) return from;

    double sine = sage_sin(angle);
    double a = sage_sin((1.0 - t) * angle) / sine, b = sage_sin(t * angle) / sine;
    return (sage_quat){(float)(a * from.x + b * to.x), (float)(a * from.y + b * to.y),
                       (float)(a * from.z + b * to.z), (float)(a * from.w + b * to.w)};
}

bool sage_quat_is_finite(sage_quat q)
{
    return isfinite(q.x) && isfinite(q.y) && isfinite(q.z) && isfinite(q.w);
}
