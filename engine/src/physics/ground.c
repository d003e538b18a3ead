// Ground detection. A character can stand on a gentle surface, the edge of a step, or a crevice.
#include "physics/controller.h"

// Casts leave out this much of the padding, so that they do not begin in contact with a wall.
#define SKIN 0.002F
// A normal that rises less than this is a wall's.
#define WALL 0.02F
// It is not set down on an edge that it grazes by less, which the next cast might take for a wall.
#define GRAZING 0.08F
// Normals within 3 degrees are those of one face.
#define SAME_FACE 0.9986F
// How far beyond a steep contact the top of a step may begin, as on a rounded or sloping riser.
#define NOSING 0.16F

uint32_t sg_controller_cast(const sg_controller *controller, uint32_t only, sage_vec3 from, sage_vec3 travel,
                            sg_seam_touch *touches)
{
    from.y += SG_SEAM_PADDING + controller->capsule.height / 2;
    const sg_seam_probe probe = {.kind = SG_SEAM_SHAPE_CAST,
                                 .character = controller->body,
                                 .only = only,
                                 .center = from,
                                 .travel = travel,
                                 .radius = controller->capsule.radius + SG_SEAM_PADDING - SKIN,
                                 .height = controller->capsule.height + 2 * (SG_SEAM_PADDING - SKIN)};
    return sg_seam_probe_around(controller->seam, &probe, touches);
}

// How far a vertical cast would have gone with the whole padding.
static float padded_distance(const sg_controller *controller, const sg_seam_touch *touch)
{
    const float whole = controller->capsule.radius + SG_SEAM_PADDING, cast = whole - SKIN;
    const float rise = cast * fabsf(touch->normal.y);
    return sage_maxf(touch->distance + rise - sqrtf((whole + cast) * SKIN + rise * rise), 0);
}

float sg_controller_headroom(const sg_controller *controller, sage_vec3 feet, float most)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    const uint32_t count =
        sg_controller_cast(controller, SG_SEAM_NONE, feet, (sage_vec3){.y = most + SKIN}, touches);
    // Jolt's cast can fail to converge on the triangle that it leaves, and report a hit on its back.
    const float middle = feet.y + controller->capsule.height / 2;
    for (uint32_t i = 0; i < count; i++)
        if (touches[i].normal.y < -WALL && touches[i].point.y > middle)
            most = sage_minf(most, padded_distance(controller, &touches[i]));
    return most;
}

static bool is_gentle(const sg_controller *controller, sage_vec3 normal)
{
    return normal.y >= controller->slope_cos - 1e-4F;
}

static bool is_edge(const sg_seam_touch *touch)
{
    return sage_vec3_dot(touch->normal, touch->face_normal) < SAME_FACE;
}

static bool cast_ray(const sg_controller *controller, sage_vec3 from, sage_vec3 travel,
                     sg_seam_touch *nearest)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    const sg_seam_probe probe = {.kind = SG_SEAM_RAY,
                                 .character = controller->body,
                                 .only = SG_SEAM_NONE,
                                 .center = from,
                                 .travel = travel};
    if (!sg_seam_probe_around(controller->seam, &probe, touches)) return false;
    *nearest = touches[0];
    return true;
}

static bool find_floor(const sg_controller *controller, sage_vec3 from, float depth, sg_seam_touch *floor)
{
    return depth > 0 && cast_ray(controller, from, (sage_vec3){.y = -depth}, floor) && floor->distance > 0 &&
           is_gentle(controller, floor->face_normal);
}

// Whether what it touches steeply ends there or just above, in something to walk on.
static bool find_top(const sg_controller *controller, const sg_seam_touch *touch, sage_vec3 outward,
                     sg_ground *ground)
{
    sg_seam_touch found;
    sage_vec3 from = touch->point, uphill = sage_vec3_scale(outward, -controller->slope_cos);
    from.y += SG_TOUCH_GAP;
    uphill.y = controller->slope_sin;
    if (is_edge(touch) && !cast_ray(controller, from, sage_vec3_scale(uphill, NOSING / 2), &found)) {
        ground->touch.normal = (sage_vec3){0, 1, 0};
        return true;
    }
    from = sage_vec3_add_scaled(touch->point, outward, -NOSING);
    from.y += controller->step_up;
    if (!find_floor(controller, from, controller->step_up + SG_STEP_TOLERANCE, &found)) return false;
    ground->top = found.point.y;
    ground->touch.normal = found.face_normal;
    return true;
}

// A capsule meets the edge of a step as steeply as it meets a cliff's. It stands there if it is climbing on,
// or if the next floor is no more than a step below.
static bool is_step(const sg_controller *controller, sage_vec3 feet, const sg_seam_touch *touch,
                    sg_ground *ground)
{
    const sage_vec3 outward = sage_vec3_normalize(sg_horizontal(touch->normal));
    if (!find_top(controller, touch, outward, ground)) return false;
    if (sage_vec3_dot(controller->velocity, outward) < 0 &&
        ground->top - feet.y <= controller->step_up + SG_STEP_TOLERANCE)
        return true;
    sg_seam_touch floor;
    const float depth = controller->step_down - (ground->top - touch->point.y);
    return find_floor(controller, sage_vec3_add_scaled(touch->point, outward, 0.03F), depth, &floor) ||
           find_floor(controller, (sage_vec3){feet.x, touch->point.y, feet.z}, depth, &floor);
}

// Whether sliding down either surface would run into the other.
static bool hold_each_other(sage_vec3 a, sage_vec3 b)
{
    const float between = sage_vec3_dot(a, b);
    return between * a.y < b.y - 1e-3F && between * b.y < a.y - 1e-3F;
}

// Whether steep surfaces hold it between them, in a crease that is gentle or that a third one closes.
static bool is_wedged(const sg_controller *controller, sage_vec3 feet)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    feet.y -= controller->capsule.feet;
    const sg_seam_probe probe =
        sg_capsule_probe(controller->body, feet, controller->capsule, SG_SEAM_PADDING + SG_TOUCH_GAP);
    const sg_seam_touch *end = touches + sg_seam_probe_around(controller->seam, &probe, touches);
    for (const sg_seam_touch *a = touches; a < end; a++) {
        for (const sg_seam_touch *b = a + 1; b < end; b++) {
            if (!hold_each_other(a->normal, b->normal)) continue;
            const sage_vec3 crease = sage_vec3_normalize(sage_vec3_cross(a->normal, b->normal));
            if (fabsf(crease.y) <= controller->slope_sin) return true;
            for (const sg_seam_touch *third = touches; third < end; third++)
                if (sage_vec3_dot(third->normal, crease) * crease.y > 1e-3F) return true;
        }
    }
    return false;
}

// Leaves those whose normals rise by more than `least`. Beside a long edge a cast can report a hit that it
// misses by millimetres, so the point must bear the normal out.
static sg_seam_touch *keep_those_below(const sg_controller *controller, sage_vec3 feet, float least,
                                       sg_seam_touch *touches, uint32_t count)
{
    const float widest = (controller->capsule.radius + SG_SEAM_PADDING - SKIN) * sqrtf(1 - least * least);
    sg_seam_touch *end = touches;
    for (const sg_seam_touch *touch = touches; touch < touches + count; touch++) {
        const sage_vec3 outward = sg_horizontal(touch->normal);
        if (touch->normal.y > least &&
            sage_vec3_dot(sage_vec3_sub(feet, touch->point), outward) <= widest * sage_vec3_length(outward))
            *end++ = *touch;
    }
    return end;
}

bool sg_controller_find_ground(const sg_controller *controller, sage_vec3 feet, float reach,
                               sg_ground *ground)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    // The skin lets a cast go farther past a steep edge.
    const sage_vec3 travel = {.y = -reach - 2 * SG_SEAM_PADDING};
    const uint32_t count = sg_controller_cast(controller, SG_SEAM_NONE, feet, travel, touches);
    const sg_seam_touch *end =
        keep_those_below(controller, feet, reach > SG_SEAM_PADDING ? GRAZING : WALL, touches, count);
    float drop = INFINITY;
    for (const sg_seam_touch *touch = touches; touch < end; touch++)
        drop = sage_minf(drop, padded_distance(controller, touch));
    const sg_seam_touch *best = NULL;
    for (const sg_seam_touch *touch = touches; touch < end; touch++)
        if ((!best || touch->normal.y > best->normal.y) &&
            padded_distance(controller, touch) <= drop + SG_TOUCH_GAP)
            best = touch;
    if (!best || drop > reach) return false;

    const sage_vec3 normal = is_edge(best) ? best->normal : best->face_normal;
    *ground = (sg_ground){*best, drop, best->point.y};
    ground->touch.normal = normal;
    feet.y -= drop;
    if (is_gentle(controller, normal)) {
        if (is_gentle(controller, best->face_normal)) ground->touch.normal = best->face_normal;
        return true;
    }
    if (is_step(controller, feet, best, ground)) return true;
    ground->top = best->point.y;
    ground->touch.normal = (sage_vec3){0, 1, 0};
    return is_wedged(controller, feet);
}
