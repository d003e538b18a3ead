// Boxes along the axes.
#ifndef SAGE_BOUNDS_H
#define SAGE_BOUNDS_H

#include <sage/transform.h>

SAGE_BEGIN_DECLS

// Empty when min is above max.
typedef struct sage_bounds {
    sage_vec3 min, max;
} sage_bounds;

// A box that holds nothing, to add to.
SAGE_API sage_bounds sage_bounds_empty(void);
// Whether it holds nothing.
static inline bool sage_bounds_is_empty(sage_bounds bounds)
{
    return bounds.min.x > bounds.max.x;
}
// These give the least box that holds both arguments.
SAGE_API sage_bounds sage_bounds_add_point(sage_bounds bounds, sage_vec3 point);
SAGE_API sage_bounds sage_bounds_union(sage_bounds a, sage_bounds b);
// The box around a moved box.
SAGE_API sage_bounds sage_bounds_transform(sage_bounds bounds, const sage_mat4 *matrix);

SAGE_END_DECLS

#endif
