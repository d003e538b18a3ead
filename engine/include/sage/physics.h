// Rigid bodies, characters, triggers, joints and queries. All of it rolls back and replays exactly.
//
// Each is a behavior, listed after `node`. Read its state with SAGE_GET, and change any setting with
// SAGE_SET or the functions here. A NaN, infinite or out-of-range value fails with INVALID and changes
// nothing. A call on an entity without the behavior fails with NOT_FOUND. Units are metres, kilograms,
// seconds and radians, and vectors are in world space unless they say otherwise.
#ifndef SAGE_PHYSICS_H
#define SAGE_PHYSICS_H

#include <sage/entity.h>
#include <sage/transform.h>

SAGE_BEGIN_DECLS

// ---- Settings ----

// Bodies, characters and triggers of entities. A level's static colliders do not count.
#define SAGE_DEFAULT_MAX_BODIES 10240
#define SAGE_MAX_BODIES 1000000
// Patches of contact in one step. Room for them grows with the world, up to `max_contacts`.
#define SAGE_MAX_CONTACTS 4000000
#define SAGE_DEFAULT_MAX_CONTACTS SAGE_MAX_CONTACTS
#define SAGE_MAX_COLLIDERS 4000000
#define SAGE_MAX_PHYSICS_THREADS 64
// The largest coordinate, length, speed, mass or force.
#define SAGE_MAX_PHYSICS_VALUE 1e9F

// The physics of one level.
typedef struct sage_physics_settings {
    sage_vec3 gravity; // zero means (0, -9.81, 0), unless `weightless` is set
    bool weightless;
    uint32_t max_bodies;
    uint32_t max_contacts;
    uint32_t threads; // that share a step, 1 by default; results never depend on it
} sage_physics_settings;

// Each thing is on some of 15 layers, and has a mask of the layers it meets. Two things collide when each
// one's mask has a layer of the other.
#define SAGE_LAYER(index) (1U << (index))
#define SAGE_DEFAULT_LAYER SAGE_LAYER(0)
#define SAGE_ALL_LAYERS 0x7FFFU

// ---- Shapes ----

// What a shape is.
typedef enum sage_shape_kind {
    SAGE_SHAPE_BOX,
    SAGE_SHAPE_SPHERE,   // its diameter is the largest of `size`
    SAGE_SHAPE_CAPSULE,  // along Y; its diameter is the larger of size.x and size.z
    SAGE_SHAPE_CYLINDER, // likewise
    SAGE_SHAPE_HULL,     // the convex hull of a geometry's points
    SAGE_SHAPE_MESH,     // a geometry's triangles; a dynamic body, a trigger or a query gets their hull
    SAGE_SHAPE_COMPOUND, // the parts in the entity's `compound` behavior
} sage_shape_kind;

// A shape in its node's space, so the node's scale applies. All zero is a one-metre cube.
typedef struct sage_shape {
    sage_shape_kind kind;
    sage_vec3 size; // of the box around it, side to side
    sage_vec3 center;
    sage_quat rotation; // zero means none
    uint64_t geometry;  // for a hull or mesh: the key of one of the scene's geometries
} sage_shape;

// Initializers, as in SAGE_WITH(sage_body, shape, SAGE_SPHERE(0.5F)). A height includes the caps.
// clang-format off
#define SAGE_BOX(x, y, z) {.kind = SAGE_SHAPE_BOX, .size = {x, y, z}}
#define SAGE_SPHERE(radius) {.kind = SAGE_SHAPE_SPHERE, .size = {2 * (radius), 2 * (radius), 2 * (radius)}}
#define SAGE_CAPSULE(radius, height) {.kind = SAGE_SHAPE_CAPSULE, .size = {2 * (radius), height, 2 * (radius)}}
#define SAGE_CYLINDER(radius, height) \
    {.kind = SAGE_SHAPE_CYLINDER, .size = {2 * (radius), height, 2 * (radius)}}
// clang-format on

// Points, and the triangles between them, counter-clockwise seen from outside. A hull needs no indices.
typedef struct sage_geometry {
    const sage_vec3 *points;
    const uint32_t *indices;
    uint32_t point_count, index_count;
} sage_geometry;

// A piece of a level that never moves. It is no entity, and snapshots leave it out.
typedef struct sage_collider {
    sage_shape shape; // not a compound
    sage_mat4 matrix; // to the world; it may mirror and shear; all zero is the identity
    float friction;   // zero means 0.5, unless `frictionless` is set
    float restitution;
    bool frictionless;
    uint32_t layers; // zero means SAGE_DEFAULT_LAYER
} sage_collider;

// Parts in a compound.
#define SAGE_MAX_SHAPE_PARTS 64
// "compound": the parts of a SAGE_SHAPE_COMPOUND. List it before the body or trigger that uses it.
typedef struct sage_compound_state {
    uint32_t count;
    sage_shape parts[SAGE_MAX_SHAPE_PARTS];
} sage_compound_state;
SAGE_API extern const sage_behavior sage_compound;

// ---- Bodies ----

// What moves a body.
typedef enum sage_motion {
    SAGE_MOTION_DYNAMIC,   // physics moves its node; moving the node yourself teleports it
    SAGE_MOTION_KINEMATIC, // follows its node, pushing and carrying what is in the way
    SAGE_MOTION_STATIC,    // stands where its node is
} sage_motion;

// "body": a rigid body. The comments give the defaults that are not zero.
typedef struct sage_body_state {
    sage_shape shape;
    sage_motion motion;
    float mass;                            // 1
    float friction;                        // 0.5
    float restitution;                     // from 0 to 1
    float linear_damping, angular_damping; // 0.05
    float gravity_scale;                   // 1
    uint32_t layers, mask;                 // SAGE_DEFAULT_LAYER, SAGE_ALL_LAYERS
    bool continuous;                       // has no effect: every body is swept
    bool fixed_rotation;                   // never turns
    bool never_sleeps;
    bool report_collisions; // broadcasts them; see sage_collision_begin

    // Each step writes these. They can be set only on a dynamic body.
    bool asleep; // setting it stops the body until something wakes it
    sage_vec3 velocity, angular_velocity;
    sage_vec3 force, torque; // waiting for the next step
} sage_body_state;
SAGE_API extern const sage_behavior sage_body;

// These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
// next step, and an impulse at once.
SAGE_API sage_status sage_body_set_velocity(sage_entity entity, sage_vec3 velocity);
SAGE_API sage_status sage_body_set_angular_velocity(sage_entity entity, sage_vec3 velocity);
SAGE_API sage_status sage_body_add_force(sage_entity entity, sage_vec3 force);
SAGE_API sage_status sage_body_add_force_at(sage_entity entity, sage_vec3 force, sage_vec3 point);
SAGE_API sage_status sage_body_add_torque(sage_entity entity, sage_vec3 torque);
SAGE_API sage_status sage_body_add_impulse(sage_entity entity, sage_vec3 impulse);
SAGE_API sage_status sage_body_add_impulse_at(sage_entity entity, sage_vec3 impulse, sage_vec3 point);
SAGE_API sage_status sage_body_add_angular_impulse(sage_entity entity, sage_vec3 impulse);
SAGE_API sage_status sage_body_wake(sage_entity entity);

// ---- Characters ----

// "character": an upright capsule that walks, climbs steps, rides platforms and pushes bodies. It moves
// its node, and ignores the node's rotation and scale, so turn the node as you like. Moving the node
// teleports it. Attached to a moving body, it goes along. An entity has a body or a character, not both.
typedef struct sage_character_state {
    float radius, height; // 0.35, 1.8
    float feet;           // their height above the node's origin: -height / 2 for a centred mesh
    float mass;           // 70; what it weighs on bodies under it
    float strength;       // 500; the most force it pushes with
    float max_slope;      // 50 degrees, in radians
    float step_height;    // 0.35
    float gravity_scale;  // 1
    uint32_t layers, mask;
    bool report_collisions;

    sage_vec3 walk; // the velocity it tries to keep, over whatever it stands on
    float jump;     // the speed it takes off with in the next step, if it is grounded then

    // Each step writes these. Setting `velocity` throws the character.
    sage_vec3 velocity;
    sage_vec3 drift; // the horizontal part of it that a platform or a throw gave, kept until it lands
    bool grounded;
    sage_id ground; // the entity it stands on; zero for the level, or in the air
    sage_vec3 ground_normal;

    // These are read only.
    bool cramped; // there is no room yet for `radius`, `height` and `feet`; it grows as soon as there is
    float cramped_radius, cramped_height, cramped_feet; // what it keeps until then; otherwise zero
    sage_id carrier; // the nearest moving body or character above its node; `velocity` is relative to it
    bool seated;     // it keeps its place on the carrier, from being attached until it walks or jumps
} sage_character_state;
SAGE_API extern const sage_behavior sage_character;

// Sets the velocity to walk at, until the next call. The y component counts only while `gravity_scale` is
// zero, for flying. Fails with NOT_FOUND or INVALID.
SAGE_API sage_status sage_character_walk(sage_entity entity, sage_vec3 velocity);
// Takes off in the next step, and does nothing in the air. Fails with NOT_FOUND or INVALID.
SAGE_API sage_status sage_character_jump(sage_entity entity, float speed);

// ---- Triggers ----

// "trigger": a volume that follows its node, and reports the characters and the dynamic and kinematic
// bodies in it, asleep or not. Nothing collides with it, and queries do not find it.
typedef struct sage_trigger_state {
    char name[SAGE_NAME_SIZE];
    sage_shape shape;
    uint32_t mask;  // SAGE_ALL_LAYERS; zero turns it off
    uint32_t count; // how many are inside; read only
} sage_trigger_state;
SAGE_API extern const sage_behavior sage_trigger;

// Finds the entities inside as of the latest step, in id order. Writes up to `capacity`, and returns how many
// there are.
SAGE_API size_t sage_trigger_occupants(sage_entity trigger, sage_id *ids, size_t capacity);

// ---- Joints ----

// How a joint lets its bodies move.
typedef enum sage_joint_kind {
    SAGE_JOINT_FIXED,
    SAGE_JOINT_HINGE,    // turns about `axis`
    SAGE_JOINT_SLIDER,   // moves along `axis`
    SAGE_JOINT_DISTANCE, // keeps `anchor` and `other_anchor` apart: a rod, or with limits a rope
} sage_joint_kind;

// What a joint's motor aims for.
typedef enum sage_motor {
    SAGE_MOTOR_OFF,
    SAGE_MOTOR_VELOCITY, // `target` is a speed
    SAGE_MOTOR_POSITION, // `target` is an angle or a distance
} sage_motor;

// "joint": ties a body to another, or to the world, as they stand in the first step that has both.
// Changing a field above `limited` ties them anew. While either is gone the joint does nothing.
typedef struct sage_joint_state {
    sage_joint_kind kind;
    sage_id body;           // zero for the joint's own entity
    sage_id other;          // zero for the world
    sage_vec3 anchor, axis; // in the space of `body`'s node; the axis is (0, 1, 0) by default
    sage_vec3 other_anchor; // of a distance joint, in the space of `other`'s node, or of the world

    // For a hinge or slider, `min` is at most zero and `max` at least zero. A hinge's are within pi.
    bool limited;
    float min, max;
    sage_motor motor; // of a hinge or slider
    float target;
    float strength; // the motor's most torque or force; zero for no limit
    float friction; // torque or force, while the motor is off
    bool collide;   // whether the two bodies still collide

    // Each step writes these.
    float position; // the angle or travel since it was tied, or the distance
    bool tied;
    sage_vec3 tied_anchor;   // the joint's place on `other`
    sage_quat tied_rotation; // of `body` against `other`
    float tied_length;
    sage_vec3 tied_scale; // of `other`
    float load;           // the force that it passes between the two, in newtons
} sage_joint_state;
SAGE_API extern const sage_behavior sage_joint;

// Sets the motor and its target. Fails with INVALID unless the joint is a hinge or slider.
SAGE_API sage_status sage_joint_drive(sage_entity entity, sage_motor motor, float target);

// ---- Events ----
//
// A step emits the ends of collisions, their beginnings, the exits from triggers and then the entries, each
// in order of the two ids. A despawn ends its entity's collisions and overlaps at once. Falling asleep and
// waking emit nothing.
//
// An entity hears of its own through the "sage:" events, which are sent to each side whose class subscribes,
// with the other side as the sender. Nobody else hears them. The rest are broadcast.

// "sage:contact:begin" and "sage:contact:end": the entity's body or character touches something, or parts
// from it. They need no `report_collisions`.
typedef struct sage_contact {
    sage_id other;     // zero for the level
    uint32_t collider; // the scene's, when `other` is zero
    // These are zero at the end of a contact.
    sage_vec3 point;
    sage_vec3 normal; // from `other` toward the entity that hears
    float speed;      // at which the two were closing along the normal
} sage_contact;
typedef sage_contact sage_contact_begin_payload, sage_contact_end_payload;
SAGE_API extern const sage_event_type sage_contact_begin, sage_contact_end;

// "sage:overlap:begin" and "sage:overlap:end": something enters or leaves the entity's trigger, or the entity
// enters or leaves another's. The trigger hears first.
typedef struct sage_overlap {
    sage_id other;
    sage_id trigger;           // `other`, or the entity that hears
    char name[SAGE_NAME_SIZE]; // the trigger's
} sage_overlap;
typedef sage_overlap sage_overlap_begin_payload, sage_overlap_end_payload;
SAGE_API extern const sage_event_type sage_overlap_begin, sage_overlap_end;

// "trigger:enter" and "trigger:exit", broadcast by the trigger.
typedef struct sage_trigger_overlap {
    sage_id trigger, other;
    char name[SAGE_NAME_SIZE]; // the trigger's
} sage_trigger_overlap;
typedef sage_trigger_overlap sage_trigger_enter_payload, sage_trigger_exit_payload;
SAGE_API extern const sage_event_type sage_trigger_enter, sage_trigger_exit;

// "collision:begin" and "collision:end", broadcast by `entity`, when either side has `report_collisions`.
typedef struct sage_collision {
    sage_id entity, other; // `other` is the higher id, or zero for the level
    uint32_t collider;     // the scene's, when `other` is zero
    // These are zero at the end of a collision.
    sage_vec3 point;
    sage_vec3 normal; // from `other` toward `entity`
    float speed;      // at which the two were closing along the normal
} sage_collision;
typedef sage_collision sage_collision_begin_payload, sage_collision_end_payload;
SAGE_API extern const sage_event_type sage_collision_begin, sage_collision_end;

// Whether any of these events is about `self`. If so `other`, which may be NULL, gets the other
// side, with an id of zero for the level.
SAGE_API bool sage_physics_involves(sage_entity self, const sage_event *event, sage_entity *other);

// ---- Queries ----
//
// They change nothing, so drawing code may use them too. Each thing is found once. A query that makes no
// sense finds nothing, and sage_sim_error has the cause.

// All zero finds everything.
typedef struct sage_filter {
    uint32_t mask;  // zero means SAGE_ALL_LAYERS
    sage_id ignore; // usually the entity that asks
} sage_filter;

// One thing that a query found.
typedef struct sage_hit {
    sage_id entity;    // zero for the level
    uint32_t collider; // the scene's, when `entity` is zero
    float distance;    // travelled; zero if it began inside
    sage_vec3 point;
    sage_vec3 normal; // out of what was hit
} sage_hit;

// Finds what a ray hits, nearest first. Casts write `capacity` hits, and return how many there are in all. So
// `if (sage_physics_cast_ray(sim, ray, filter, &hit, 1))` asks for the nearest.
SAGE_API size_t sage_physics_cast_ray(sage_sim *sim, sage_ray ray, sage_filter filter, sage_hit *hits,
                                      size_t capacity);
// Sweeps a shape, which is no compound, along the ray.
SAGE_API size_t sage_physics_cast_shape(sage_sim *sim, sage_shape shape, sage_ray ray, sage_filter filter,
                                        sage_hit *hits, size_t capacity);
// What a shape at `position` overlaps: the level first, then entities in id order.
SAGE_API size_t sage_physics_overlap(sage_sim *sim, sage_shape shape, sage_vec3 position, sage_filter filter,
                                     sage_hit *hits, size_t capacity);

// Field tables, for use in a game's own state and payloads.
SAGE_API extern const sage_type sage_type_of_sage_shape, sage_type_of_sage_shape_kind,
    sage_type_of_sage_motion;

SAGE_END_DECLS

#endif
