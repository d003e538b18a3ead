#include <sage/bounds.h>

#include <float.h>

sage_bounds sage_bounds_empty(void)
{
    return (sage_bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
}

sage_bounds sage_bounds_add_point(sage_bounds bounds, sage_vec3 point)
{
    return sage_bounds_union(bounds, (sage_bounds){point, point});
}

sage_bounds sage_bounds_union(sage_bounds a, sage_bounds b)
{
    return (sage_bounds){
        {sage_minf(a.min.x, b.min.x), sage_minf(a.min.y, b.min.y), sage_minf(a.min.z, b.min.z)},
        {sage_maxf(a.max.x, b.max.x), sage_maxf(a.max.y, b.max.y), sage_maxf(a.max.z, b.max.z)}};
}

sage_bounds sage_bounds_transform(sage_bounds bounds, const sage_mat4 *matrix)
{
    sage_bounds moved = sage_bounds_empty();
    if (sage_bounds_is_empty(bounds)) return moved;
    for (unsigned corner = 0; corner < 8; corner++) {
        const sage_vec3 point = {corner & 1 ? bounds.max.x : bounds.min.x,
                                 corner & 2 ? bounds.max.y : bounds.min.y,
                                 corner & 4 ? bounds.max.z : bounds.min.z};
        moved = sage_bounds_add_point(moved, sage_mat4_point(matrix, point));
    }
    return moved;
}
