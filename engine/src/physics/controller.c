// Moves a character through one step: it is carried, then pushed, and then it walks or falls.
#include "physics/state.h"

#include <stdlib.h>

// It moves in strides of at most this length and time, so that it finds every stair at any speed and step
// rate. Beyond so many they grow longer, and are still swept.
#define STRIDE 0.125F
#define STRIDE_SECONDS (1.0F / 60)
#define MOST_STRIDES 64
// Less than this is rounding.
#define TINY 5e-4F
// A normal that points down more than this is from above its head.
#define OVERHEAD 0.7F

typedef struct slid {
    sage_vec3 feet;
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    uint32_t count;
} slid;

typedef struct move {
    sg_physics *physics;
    sg_controller *controller;
    sg_seam_report *report;
    uint32_t first_contact; // of this controller's, in the report
    float dt;
} move;

sage_vec3 sg_carried_point(const sage_transform *from, const sage_transform *to, sage_vec3 point)
{
    const sage_vec3 arm = sage_vec3_sub(point, from->position);
    point = sage_vec3_add(point, sage_vec3_sub(to->position, from->position));
    const sage_quat a = from->rotation, b = to->rotation;
    if (a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w) return point;
    const sage_quat turn = sage_quat_normalize(sage_quat_mul(b, sage_quat_inverse(a)));
    return sage_vec3_add(point, sage_vec3_sub(sage_quat_rotate(turn, arm), arm));
}

// ---- Contacts ----

// Once for each body.
static void list_contact(const move *m, const sg_seam_touch *touch)
{
    if (!touch->reports) return;
    for (uint32_t i = m->first_contact; i < m->report->contact_count; i++)
        if (m->report->contacts[i].first == touch->body) return;
    const sg_seam_contact contact = {touch->body, m->controller->body, touch->point, touch->normal};
    sg_seam_list_contact(m->controller->seam, &contact, m->report);
}

static void accept(const move *m, const slid *result)
{
    m->controller->feet = result->feet;
    for (const sg_seam_touch *touch = result->touches; touch < result->touches + result->count; touch++)
        list_contact(m, touch);
}

// ---- Sliding ----

static sg_seam_slide slide_from(const sg_controller *controller, sage_vec3 feet, sage_vec3 velocity,
                                float seconds)
{
    sg_seam_slide slide = {.character = controller->body,
                           .position = feet,
                           .velocity = velocity,
                           .seconds = seconds,
                           .frame_velocity = controller->frame,
                           .ground = controller->grounded ? controller->ground.touch.body : SG_SEAM_NONE,
                           .yields_to = controller->mass};
    // It walks out from under a load, but must lift it to rise.
    for (uint32_t i = 0; i < controller->load_count && velocity.y <= 0; i++)
        slide.ignored[slide.ignored_count++] = controller->loads[i];
    return slide;
}

// Whether it overlaps something, with something else on its far side.
static bool is_squeezed(const slid *result)
{
    const sg_seam_touch *end = result->touches + result->count;
    for (const sg_seam_touch *deep = result->touches; deep < end && deep->distance < -5e-5F; deep++)
        for (const sg_seam_touch *other = result->touches; other < end; other++)
            if (sage_vec3_dot(deep->normal, other->normal) < -0.9F) return true;
    return false;
}

static void run_slide(const sg_controller *controller, sg_seam_slide slide, slid *result)
{
    const sg_seam_slide asked = slide;
    result->count = sg_seam_slide_character(controller->seam, &slide, result->touches);
    if (is_squeezed(result)) {
        // Jolt gives up on that, or shoots it out sideways. It stays as deep as it is, and can still walk.
        slide = asked;
        slide.flags = (slide.flags | SG_SEAM_UNYIELDING) & ~(uint32_t)SG_SEAM_PUSHES;
        result->count = sg_seam_slide_character(controller->seam, &slide, result->touches);
    }
    result->feet = slide.position;
}

// Moves it by a carrier's or pusher's travel, stopping at static geometry.
static void shove(const move *m, uint32_t body, sage_vec3 travel)
{
    if (sg_is_zero(travel)) return;
    sg_seam_slide slide =
        slide_from(m->controller, m->controller->feet, sage_vec3_scale(travel, 1 / m->dt), m->dt);
    slide.flags = SG_SEAM_SHOVED;
    slide.frame_velocity = (sage_vec3){0};
    slide.ignored[0] = body;
    slide.ignored_count = 1;
    slid result;
    run_slide(m->controller, slide, &result);
    accept(m, &result);
}

// ---- Being pushed ----

// Seen from the pusher, the character has come from where it would be had it gone along. Casting that way
// finds a pusher of any speed and thickness, even one that has passed it by now.
static void yield_to(const move *m, const sg_pusher *pusher)
{
    sg_controller *controller = m->controller;
    const sage_vec3 middle = {controller->start.x, controller->start.y + controller->capsule.height / 2,
                              controller->start.z};
    const sage_vec3 along = sage_vec3_sub(sg_carried_point(&pusher->from, &pusher->to, middle), middle);
    const sage_vec3 from = sage_vec3_add(controller->start, along),
                    path = sage_vec3_sub(controller->feet, from);
    const float length = sage_vec3_length(path);
    if (length < TINY) return;

    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    const sg_seam_touch *touch = touches,
                        *end = touches + sg_controller_cast(controller, pusher->body, from, path, touches);
    while (touch < end && sage_vec3_dot(touch->normal, path) > -0.01F * length) touch++;
    if (touch == end) return;
    list_contact(m, touch);

    sage_vec3 way = touch->normal;
    float depth = -sage_vec3_dot(way, path) * (1 - touch->distance / length);
    if (controller->grounded && way.y < controller->slope_cos && way.y > -OVERHEAD) {
        depth /= sage_vec3_length(sg_horizontal(way));
        way = sage_vec3_normalize(sg_horizontal(way));
    }
    // What it moves that way by itself counts toward the push, and is not done again afterwards.
    const bool lifted = controller->grounded && way.y > 0;
    const float share = lifted ? 0 : sage_clampf(sage_vec3_dot(controller->velocity, way), 0, depth / m->dt);
    controller->velocity = sage_vec3_add_scaled(controller->velocity, way, -share);
    controller->frame = sage_vec3_add_scaled(controller->frame, way, share);
    shove(m, pusher->body, sage_vec3_scale(way, depth));
}

static void yield_to_pushers(const move *m)
{
    const sg_controller *controller = m->controller;
    const float reach =
        2 * controller->capsule.height + sage_vec3_distance(controller->start, controller->feet);
    uint32_t count = 0;
    const uint32_t *bodies = sg_seam_find_pushers(controller->seam, &controller->start, reach, &count);
    for (uint32_t i = 0; i < count; i++) {
        const sg_pusher *pusher = bsearch(&(sg_pusher){.body = bodies[i]}, m->physics->pushers.items,
                                          m->physics->pushers.count, sizeof(sg_pusher), sg_pusher_order);
        if (pusher && pusher->body != controller->carrier) yield_to(m, pusher);
    }
}

// ---- Walking ----

static float progress(sage_vec3 from, sage_vec3 to, sage_vec3 way)
{
    return sage_vec3_dot(sage_vec3_sub(to, from), way);
}

// Whether a wall or an edge held it back. A gentle slope only slows it. In the air it must have caught an
// edge.
static bool met_obstacle(const sg_controller *controller, const slid *result, sage_vec3 way)
{
    for (const sg_seam_touch *touch = result->touches; touch < result->touches + result->count; touch++) {
        if (sage_vec3_dot(touch->normal, way) > -1e-3F || (!controller->grounded && touch->normal.y < 0.05F))
            continue;
        if (touch->normal.y < controller->slope_cos ||
            sage_vec3_dot(touch->normal, touch->face_normal) < 0.9999F)
            return true;
    }
    return false;
}

// It tries to push a light body out of its way, and climbs on only once that has held it up.
static bool would_rather_push(const sg_controller *controller, const slid *result, sage_vec3 way, float speed)
{
    if (sage_vec3_dot(controller->last_velocity, way) < 0.25F * speed) return false;
    for (const sg_seam_touch *touch = result->touches; touch < result->touches + result->count; touch++)
        if (touch->mass < controller->mass && touch->normal.y < controller->slope_cos &&
            sage_vec3_dot(touch->normal, way) < 0 && touch->body != controller->carrier)
            return true;
    return false;
}

// Tries the stride again from a step higher. True if that took it farther, onto ground that is low enough.
static bool step_up(const move *m, const slid *plain, float seconds)
{
    sg_controller *controller = m->controller;
    const float speed = sage_vec3_length(sg_horizontal(controller->velocity));
    if (speed < 1e-3F || controller->velocity.y > 0) return false;
    const sage_vec3 way = sage_vec3_scale(sg_horizontal(controller->velocity), 1 / speed),
                    start = controller->feet;
    const float achieved = progress(start, plain->feet, way);
    if (achieved > 0.99F * speed * seconds || !met_obstacle(controller, plain, way) ||
        (controller->grounded && would_rather_push(controller, plain, way, speed)))
        return false;

    const float rise = sg_controller_headroom(controller, start, controller->step_up + SG_STEP_TOLERANCE);
    const sage_vec3 above = {start.x, start.y + rise, start.z};
    // A shorter stride would not reach over the edge.
    const float stride = sage_maxf(speed * seconds, achieved < TINY ? SG_TOUCH_GAP : 0);
    slid raised;
    run_slide(controller, slide_from(controller, above, sage_vec3_scale(way, stride / seconds), seconds),
              &raised);
    sg_ground ground;
    const float base = controller->grounded ? controller->ground.top : start.y;
    if (progress(start, raised.feet, way) < achieved + 0.005F * stride ||
        !sg_controller_find_ground(controller, raised.feet, raised.feet.y - start.y + SG_TOUCH_GAP,
                                   &ground) ||
        ground.top - base > controller->step_up + SG_STEP_TOLERANCE)
        return false;
    accept(m, &raised);
    controller->feet.y -= ground.drop;
    controller->ground = ground;
    return controller->grounded = true;
}

// How far down it follows the ground after a stride: a step, or the steepest slope.
static float reach_down(const sg_controller *controller, float stride)
{
    if (!controller->grounded || controller->flies) return SG_TOUCH_GAP;
    const float slope =
        stride * controller->slope_sin / sage_maxf(controller->slope_cos, 0.25F) + SG_SEAM_PADDING;
    return sage_maxf(controller->step_down - sage_maxf(controller->ground.top - controller->feet.y, 0),
                     slope);
}

static void land(const move *m, float reach)
{
    sg_controller *controller = m->controller;
    sg_ground ground;
    const bool found = sg_controller_find_ground(controller, controller->feet, reach, &ground);
    const float ground_rise =
        controller->attached || !found ? 0 : ground.touch.velocity.y - controller->frame.y;
    controller->grounded =
        found && (controller->grounded || controller->velocity.y - ground_rise < SG_TAKE_OFF_SPEED);
    if (!controller->grounded) return;
    controller->ground = ground;
    // Following rounding would make it creep down slopes.
    if (ground.drop > TINY) controller->feet.y -= ground.drop;
}

// A ceiling ends a rise, unless it gives way, and what it is wedged in ends a fall.
static void check_vertical(sg_controller *controller, const slid *result, float asked, float achieved)
{
    if (asked > 0 ? achieved >= 0.5F * asked : achieved <= 0.05F * asked) return;
    float most = INFINITY;
    for (const sg_seam_touch *touch = result->touches; touch < result->touches + result->count; touch++)
        if (touch->normal.y < -0.02F) most = sage_minf(most, touch->velocity.y);
    const float rise = asked > 0 && most < INFINITY ? sage_maxf(most - controller->frame.y, 0) : 0;
    controller->velocity.y = asked > 0 ? sage_minf(controller->velocity.y, rise) : 0;
}

static void take_stride(const move *m, float seconds)
{
    sg_controller *controller = m->controller;
    sage_vec3 velocity = controller->velocity;
    // Gravity on the ground would slide it down every slope. The arc is that of 60 steps a second at any
    // rate.
    if (!controller->grounded) {
        const float most = SG_SEAM_MAX_SPEED;
        velocity.y =
            sage_clampf(velocity.y + controller->gravity * (seconds + STRIDE_SECONDS) / 2, -most, most);
        controller->velocity.y =
            sage_clampf(controller->velocity.y + controller->gravity * seconds, -most, most);
    }
    sg_seam_slide slide = slide_from(controller, controller->feet, velocity, seconds);
    slide.flags = SG_SEAM_PUSHES;
    slid result;
    run_slide(controller, slide, &result);
    // One that stands still on the level has the ground that it had.
    const bool rests = controller->grounded && !sg_proxy_of_body(m->physics, controller->ground.touch.body) &&
                       controller->ground.drop <= TINY && sg_is_zero(velocity) &&
                       sg_same_vector(result.feet, controller->start);
    if (rests) {
        accept(m, &result);
    } else if (!step_up(m, &result, seconds)) {
        const float reach = reach_down(controller, sage_vec3_length(sg_horizontal(velocity)) * seconds);
        const float climbed = result.feet.y - controller->feet.y;
        accept(m, &result);
        if (!controller->grounded) check_vertical(controller, &result, velocity.y * seconds, climbed);
        land(m, reach + (controller->grounded ? sage_maxf(climbed, 0) : 0));
    }
    if (!controller->grounded) return;
    controller->velocity.y = 0;
    list_contact(m, &controller->ground.touch);
}

// Lists the dynamic bodies around it in `near`, and notes those that rest on its head.
static void find_neighbours(sg_controller *controller, slid *near)
{
    const sage_vec3 position = {controller->feet.x, controller->feet.y - controller->capsule.feet,
                                controller->feet.z};
    sg_seam_probe probe = sg_capsule_probe(controller->body, position, controller->capsule, SG_NEIGHBOUR_GAP);
    probe.dynamic_only = true;
    near->feet = controller->feet;
    near->count = sg_seam_probe_around(controller->seam, &probe, near->touches);
    for (const sg_seam_touch *touch = near->touches; touch < near->touches + near->count; touch++)
        if (touch->normal.y < -OVERHEAD && touch->distance < SG_SEAM_PADDING - SG_TOUCH_GAP &&
            controller->load_count < SG_SEAM_MAX_IGNORED)
            controller->loads[controller->load_count++] = touch->body;
}

void sg_controller_move(sg_physics *physics, sg_controller *controller, float dt, sg_seam_report *report)
{
    const move m = {physics, controller, report, report->contact_count, dt};
    if (!controller->attached) shove(&m, controller->carrier, controller->carry);
    slid near;
    find_neighbours(controller, &near);
    if (physics->pushers.count && !controller->attached) yield_to_pushers(&m);
    controller->ground.top += controller->feet.y - controller->start.y;

    const float length = sage_vec3_length(sg_horizontal(controller->velocity)) * dt;
    const float needed = sage_maxf(length / STRIDE, dt / STRIDE_SECONDS);
    const int strides = (int)sage_clampf(ceilf(needed - 1e-3F), 1, MOST_STRIDES);
    for (int i = 0; i < strides; i++) take_stride(&m, dt / (float)strides);

    for (uint32_t i = 0; i < near.count && sage_vec3_distance(controller->feet, near.feet) > TINY; i++)
        sg_wake(physics, near.touches[i].body);
}
