// Turning an upright capsule, cylinder or ball about its own axis changes nothing that Jolt knows, but Jolt
// would work out its contacts afresh. So its body is left as it is, and the node is ahead of it by a twist.
#include "physics/state.h"

// In a quaternion's components.
#define ROUNDING 1e-6F
// Setting it upright again by less than this takes nothing from under its neighbours.
#define MOST_TILT 0.005F

static bool is_round(const sage_shape *shape, sage_vec3 scale)
{
    const bool rotationally_symmetric = shape->kind == SAGE_SHAPE_SPHERE ||
                                        shape->kind == SAGE_SHAPE_CAPSULE ||
                                        shape->kind == SAGE_SHAPE_CYLINDER;
    // Under any other scale it becomes a hull.
    return rotationally_symmetric && scale.x == scale.y && scale.x == scale.z && shape->center.x == 0 &&
           shape->center.z == 0 && shape->rotation.x == 0 && shape->rotation.z == 0;
}

static sage_quat conjugate(sage_quat q)
{
    return (sage_quat){-q.x, -q.y, -q.z, q.w};
}

// The part of a rotation that is about Y. It must not be upside down.
static sage_quat twist_of(sage_quat q)
{
    return sage_quat_normalize((sage_quat){.y = q.y, .w = q.w});
}

bool sg_twist_body(sg_physics *physics, sage_entity entity, sg_proxy *proxy, const sage_transform *pose)
{
    if (proxy->role != SG_DYNAMIC || !sg_same_vector(pose->position, proxy->pose.position) ||
        !is_round(&SAGE_GET(entity, sage_body)->shape, proxy->pose.scale))
        return false;
    const sage_quat ahead =
        sage_quat_mul(conjugate(sg_proxy_motion(physics, proxy).rotation), pose->rotation);
    const float tilt = fabsf(ahead.x) + fabsf(ahead.z);
    if (tilt > MOST_TILT) return false;
    sg_seam_command command = {.kind = SG_SEAM_WAKE, .body = sg_proxy_body(physics, proxy)};
    if (tilt > ROUNDING) {
        command.kind = SG_SEAM_PLACE;
        command.vector = pose->position;
        command.rotation = sage_quat_normalize(sage_quat_mul(pose->rotation, conjugate(twist_of(ahead))));
    }
    sg_seam_run(physics->seam, &command, 1);
    proxy->pose.rotation = pose->rotation;
    proxy->flags |= SG_TWISTED;
    return true;
}

void sg_twist_measure(sg_physics *physics, sg_proxy *proxy)
{
    proxy->twist =
        twist_of(sage_quat_mul(conjugate(sg_proxy_motion(physics, proxy).rotation), proxy->pose.rotation));
}

sage_quat sg_twist_apply(const sg_proxy *proxy, sage_quat body)
{
    if (!(proxy->flags & SG_TWISTED)) return body;
    const sage_quat now = sage_quat_mul(body, proxy->twist), was = proxy->pose.rotation;
    // Rounding would otherwise add up, step by step.
    const float change =
        fabsf(now.x - was.x) + fabsf(now.y - was.y) + fabsf(now.z - was.z) + fabsf(now.w - was.w);
    return change <= 2 * ROUNDING ? was : now;
}

void sg_twists_undo_jointed(sg_physics *physics, sage_sim *sim)
{
    for (size_t i = 0; i < physics->registry.constraints.count; i++) {
        const sg_seam_joint *joint = &physics->registry.constraints.items[i].joint;
        sg_proxy *const sides[] = {sg_proxy_of_body(physics, joint->first.body),
                                   sg_proxy_of_body(physics, joint->second.body)};
        for (size_t j = 0; j < SAGE_COUNT(sides); j++)
            if (sides[j] && sides[j]->flags & SG_TWISTED)
                sg_proxy_place(physics, sage_sim_entity(sim, sides[j]->entity), sides[j]);
    }
}
