// Keeps a camera out of walls.
#include "physics/physics.h"
#include "view/view.h"
#include "world/world.h"

#include <sage/core.h>

#define MOST_HITS 64
// A ball that does not fit is tried again at this share of its radius, this many times.
#define SHRINK 0.7F
#define MOST_SHRINKS 12

static bool is_part_of(sage_sim *sim, sage_id id, sage_id target)
{
    while (id && id != target) id = SAGE_GET(sage_sim_entity(sim, id), sage_node)->parent;
    return id != 0;
}

// Crates and characters pass behind the player all the time, and the camera would jump for each.
static bool is_wall(const sg_walls *walls, const sage_hit *hit)
{
    if (!hit->entity) return true;
    const sage_body_state *body = SAGE_GET(sage_sim_entity(walls->sim, hit->entity), sage_body);
    return body && body->motion != SAGE_MOTION_DYNAMIC && !is_part_of(walls->sim, hit->entity, walls->target);
}

// Leaves out what the cast began inside. Past the last hit that there was room for, nothing is known.
static float nearest_wall(const sg_walls *walls, const sage_hit *hits, size_t count)
{
    for (size_t i = 0; i < count && i < MOST_HITS; i++)
        if (hits[i].distance > 0 && is_wall(walls, &hits[i])) return hits[i].distance;
    return count > MOST_HITS ? hits[MOST_HITS - 1].distance : INFINITY;
}

static bool has_physics(const sg_walls *walls)
{
    return sg_physics_of(walls->sim);
}

// The radius of a ball that fits at `center`, up to `radius`. Zero if that is in a wall.
static float room_at(const sg_walls *walls, sage_vec3 center, float radius)
{
    for (int i = 0; i <= MOST_SHRINKS; i++) {
        sage_hit hits[MOST_HITS];
        const size_t count = sage_physics_overlap(walls->sim, (sage_shape)SAGE_SPHERE(radius), center,
                                                  (sage_filter){0}, hits, MOST_HITS);
        bool fits = true;
        for (size_t j = 0; j < count && j < MOST_HITS; j++) fits = fits && !is_wall(walls, &hits[j]);
        if (fits) return radius;
        radius *= SHRINK;
    }
    return 0;
}

// A cast finds each body once, so a ball that began in a level's floor would miss its walls. The ray covers
// a start where no ball fits.
float sg_walls_free_distance(const sg_walls *walls, sage_ray ray, float clearance)
{
    if (!has_physics(walls) || ray.length <= 0) return ray.length;
    sage_hit hits[MOST_HITS];
    const float length = ray.length, radius = room_at(walls, ray.origin, clearance);
    size_t count = radius > 0 ? sage_physics_cast_shape(walls->sim, (sage_shape)SAGE_SPHERE(radius), ray,
                                                        (sage_filter){0}, hits, MOST_HITS)
                              : 0;
    const float swept = sage_minf(length, nearest_wall(walls, hits, count));
    ray.length += clearance;
    count = sage_physics_cast_ray(walls->sim, ray, (sage_filter){0}, hits, MOST_HITS);
    return sage_clampf(nearest_wall(walls, hits, count) - clearance, 0, swept);
}

float sg_walls_near_plane(const sg_walls *walls, const sage_camera *camera, float aspect)
{
    const sage_lens lens = camera->lens;
    if (!has_physics(walls) || lens.ortho_height > 0) return lens.near_plane;
    const float slope = tanf(lens.fov_y / 2);
    const float corner = lens.near_plane * sqrtf(1 + slope * slope * (1 + aspect * aspect));
    const float room = room_at(walls, camera->position, corner);
    return room > 0 ? lens.near_plane * (room / corner) : lens.near_plane;
}
