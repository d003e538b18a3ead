// The character controller: a character's working state during one step. Characters move after the bodies, so
// all that they meet stands where the step leaves it. Jolt slides the capsule; ground, stairs and moving
// bodies are dealt with here.
#ifndef SG_PHYSICS_CONTROLLER_H
#define SG_PHYSICS_CONTROLLER_H

#include "physics/physics.h"
#include "physics/seam.h"

// A character leaving the ground faster than this is not standing on it.
#define SG_TAKE_OFF_SPEED 0.1F
// Ground this near is touched.
#define SG_TOUCH_GAP 0.005F
// A step may be this much higher than the limit, which is often the very height of a level's steps.
#define SG_STEP_TOLERANCE 0.01F

typedef struct sg_ground {
    sg_seam_touch touch; // with the normal of what is stood on
    float drop;          // from where it was looked for
    float top;           // the height of what is stood on, which on an edge is above the feet
} sg_ground;

typedef struct sg_controller {
    sg_seam *seam;
    uint32_t body;
    sg_capsule capsule;
    float mass, gravity, step_up, step_down;
    float slope_cos, slope_sin; // of the steepest ground
    bool flies;
    bool crouched; // its `feet` has just risen, so it is lowered to the ground
    bool attached; // an ancestor carries it, so neither the ground nor a pusher does

    uint32_t carrier;          // the body whose motion it shares, or SG_SEAM_NONE
    sage_transform carrier_at; // before the step
    sage_vec3 carry;           // how far that takes it

    sage_vec3 start, feet;
    sage_vec3 frame;         // the part of its velocity that carriers and pushers have applied
    sage_vec3 velocity;      // the rest
    sage_vec3 last_velocity; // over its ground, in the step before
    bool grounded;
    sg_ground ground;
    uint32_t loads[SG_SEAM_MAX_IGNORED], load_count; // bodies that rest on its head
} sg_controller;

static inline sage_vec3 sg_horizontal(sage_vec3 v)
{
    return (sage_vec3){v.x, 0, v.z};
}

// ---- ground.c ----

// Casts the capsule, with nearly all of its padding.
uint32_t sg_controller_cast(const sg_controller *controller, uint32_t only, sage_vec3 from, sage_vec3 travel,
                            sg_seam_touch *touches);
// How far it could rise, up to `most`.
float sg_controller_headroom(const sg_controller *controller, sage_vec3 feet, float most);
// Whether it could stand on the first thing that it would meet, going down by at most `reach`.
bool sg_controller_find_ground(const sg_controller *controller, sage_vec3 feet, float reach,
                               sg_ground *ground);

// ---- clearance.c ----

// The overlap of a character's capsule, with its node at `position`.
sg_seam_probe sg_capsule_probe(uint32_t character, sage_vec3 position, sg_capsule capsule, float margin);
// Whether it could change capsules there.
bool sg_capsule_fits(sage_entity character, sage_vec3 position, sg_capsule old, sg_capsule wanted);
// Likewise, but it may keep its feet where they are, and step aside by what it gains in width.
bool sg_capsule_find_clearance(sage_entity character, sage_vec3 *position, sg_capsule old, sg_capsule wanted);

// ---- controller.c ----

// Where a point that is fixed to a body goes, when the body moves from one pose to another.
sage_vec3 sg_carried_point(const sage_transform *from, const sage_transform *to, sage_vec3 point);
// Moves it through one step, and adds what it touches to the report.
void sg_controller_move(sg_physics *physics, sg_controller *controller, float dt, sg_seam_report *report);

#endif
