// The seam between the engine's C and Jolt's C++. The adapter in jolt/ serves every target. In WebAssembly it
// is a module of its own, which shares the game's memory but no function pointers.
//
// The adapter holds what needs Jolt's geometry. Ids, order, validation and rollback are decided above it, and
// what it returns may come in any order. Records that are hashed or stored hold 32-bit words only.
// It adds 0.0f to each float that it returns, since WebAssembly gives -0 where native code gives +0.
#ifndef SG_PHYSICS_SEAM_H
#define SG_PHYSICS_SEAM_H

#include <sage/bytes.h>

SAGE_BEGIN_DECLS

typedef struct sg_seam sg_seam;

// A body id is Jolt's: an index in the low 23 bits and a sequence number in the next 8.
#define SG_SEAM_INDEX_BITS 23
#define SG_SEAM_INDEX_MASK 0x7FFFFFU
#define SG_SEAM_NONE 0xFFFFFFFFU

// ---- Worlds ----

typedef struct sg_seam_desc {
    sage_vec3 gravity;
    uint32_t max_bodies;
    uint32_t max_contacts; // the most that its capacity for them grows to
    uint32_t level_bodies; // bodies with a lower index are never saved
    uint32_t threads;      // the caller's among them
} sg_seam_desc;

// NULL if there is no memory.
sg_seam *sg_seam_create(const sg_seam_desc *desc);
void sg_seam_destroy(sg_seam *seam);
// Rebuilds the broad phase, which changes no result.
void sg_seam_optimize(sg_seam *seam);

typedef struct sg_seam_counts {
    uint32_t bodies; // with the level's, and the characters' inner ones
    uint32_t characters, joints, riders;
} sg_seam_counts;

// For the validator. The second says whether a body exists, with this motion and shape.
void sg_seam_count(sg_seam *seam, sg_seam_counts *counts);
bool sg_seam_has_body(sg_seam *seam, uint32_t id, uint32_t motion, uint32_t shape);

// ---- Shapes ----

enum { SG_SEAM_BOX, SG_SEAM_SPHERE, SG_SEAM_CAPSULE, SG_SEAM_CYLINDER, SG_SEAM_HULL, SG_SEAM_MESH };

typedef struct sg_seam_part {
    uint32_t kind;
    sage_vec3 half;      // a box's half extents; otherwise x is the radius and y half the straight length
    float convex_radius; // of a box, cylinder or hull
    sage_vec3 position;
    sage_quat rotation;
    uint32_t first_point, point_count;
    uint32_t first_index, index_count; // indices count from the part's first point
} sg_seam_part;

// A reference to a shape, which never changes and which worlds may share.
typedef struct sg_seam_shape sg_seam_shape;

// One part with a zero position and the identity rotation is that shape itself, any other one part a
// RotatedTranslatedShape, and several a StaticCompoundShape. Fails with MEMORY, or INVALID if Jolt refuses
// the geometry.
sage_status sg_seam_build_shape(const sg_seam_part *parts, uint32_t part_count, const sage_vec3 *points,
                                const uint32_t *indices, sg_seam_shape **shape);
// A StaticCompoundShape of meshes. NULL if Jolt refuses so many.
sg_seam_shape *sg_seam_join_shapes(sg_seam_shape *const *pieces, uint32_t count);
void sg_seam_release_shape(sg_seam_shape *shape);

// Gives a world its shape number `number`, which is free and at most max_bodies, and gives its centre of
// mass.
void sg_seam_set_shape(sg_seam *seam, uint32_t number, const sg_seam_shape *shape, sage_vec3 *center);
void sg_seam_free_shape(sg_seam *seam, uint32_t shape);

// ---- Bodies ----

enum { SG_SEAM_STATIC, SG_SEAM_KINEMATIC, SG_SEAM_DYNAMIC, SG_SEAM_CHARACTER };
enum {
    SG_SEAM_FIXED_ROTATION = 2,
    SG_SEAM_NEVER_SLEEPS = 4,
    SG_SEAM_REPORTS = 8, // a step lists its contacts
    SG_SEAM_STARTS_ASLEEP = 16,
};

// Jolt's default caps on a body's velocities, a little rounded down.
#define SG_SEAM_MAX_SPEED 499.9F
#define SG_SEAM_MAX_SPIN 47.1F

// A character is a CharacterVirtual whose inner body has this id and the same shape.
typedef struct sg_seam_body {
    uint32_t id, shape, motion, flags;
    uint32_t layers, mask; // 15 bits each; two collide when each mask has a layer of the other
    sage_vec3 position;
    sage_quat rotation;
    sage_vec3 velocity, angular_velocity;
    float mass, friction, restitution, linear_damping, angular_damping, gravity_scale;
    float strength, max_slope; // of a character
    float support_height;      // of a character: only contacts below it can carry it
} sg_seam_body;

void sg_seam_add_bodies(sg_seam *seam, const sg_seam_body *bodies, uint32_t count);
// No joint may hold them.
void sg_seam_remove_bodies(sg_seam *seam, const uint32_t *ids, uint32_t count);

enum {
    SG_SEAM_PLACE,           // at `vector` and `rotation`, waking it; a character by its feet
    SG_SEAM_MOVE_KINEMATIC,  // MoveKinematic to `vector` and `rotation` in `second.x` seconds
    SG_SEAM_VELOCITY,        // linear `vector`, angular `second`
    SG_SEAM_FORCE,           // force `vector`, torque `second`
    SG_SEAM_WEIGHT,          // as a force, but it wakes nothing, and is bounded for a loose body
    SG_SEAM_IMPULSE,         // `vector`
    SG_SEAM_IMPULSE_AT,      // `vector` at `second`
    SG_SEAM_ANGULAR_IMPULSE, // `vector`
    SG_SEAM_WAKE,            // ActivateBody
    SG_SEAM_SLEEP,           // DeactivateBody
    SG_SEAM_FORGET_CONTACTS, // Jolt does not save this, so a step must follow at once
};

typedef struct sg_seam_command {
    uint32_t kind, body;
    sage_vec3 vector, second;
    sage_quat rotation;
} sg_seam_command;

// In order, each by the BodyInterface call of its name, activating where that asks. A character gets only
// PLACE, and VELOCITY for its inner body.
void sg_seam_run(sg_seam *seam, const sg_seam_command *commands, uint32_t count);

enum { SG_SEAM_AWAKE = 1, SG_SEAM_WAS_AWAKE = 2 };

typedef struct sg_seam_motion {
    uint32_t body, flags;
    sage_vec3 position;
    sage_quat rotation;
    sage_vec3 velocity, angular_velocity;
} sg_seam_motion;

// Fills in each record from its `body`.
void sg_seam_read_bodies(sg_seam *seam, sg_seam_motion *motions, uint32_t count);

// ---- Characters ----

// A character keeps this far from everything, so its inner body stands this much above its feet.
#define SG_SEAM_PADDING 0.02F

// A slide or a probe writes the nearest so many, in order of distance, body and sub-shape, and returns how
// many it wrote.
#define SG_SEAM_MAX_TOUCHES 32

typedef struct sg_seam_touch {
    uint32_t body;
    uint32_t reports; // whether it or the character has SG_SEAM_REPORTS
    float mass;       // infinite unless the body is dynamic and has no joint
    float distance;   // that a cast travelled; otherwise the gap, negative for an overlap
    sage_vec3 point;
    sage_vec3 normal;      // toward the capsule, or back along a ray
    sage_vec3 face_normal; // of the body's surface; at an edge, of either face
    sage_vec3 velocity;    // of the body at the point
} sg_seam_touch;

enum {
    SG_SEAM_PUSHES = 1,     // it gives impulses to the dynamic bodies in its way
    SG_SEAM_SHOVED = 2,     // it passes through characters, and what moves its way at half its speed or more
    SG_SEAM_UNYIELDING = 4, // nothing pushes it, not even out of an overlap
};
#define SG_SEAM_MAX_IGNORED 4

// One CharacterVirtual::Update, in which only dynamic bodies seem to move.
typedef struct sg_seam_slide {
    uint32_t character, flags;
    sage_vec3 position; // of its feet: given, and returned
    sage_vec3 velocity;
    float seconds;
    sage_vec3 frame_velocity; // taken from that of each dynamic body
    uint32_t ground;          // seems to stand still
    float yields_to; // a dynamic body pushes it only from below, or from the side with more `mass` than this
    uint32_t ignored[SG_SEAM_MAX_IGNORED], ignored_count;
} sg_seam_slide;

// Gives the contacts that collided.
uint32_t sg_seam_slide_character(sg_seam *seam, sg_seam_slide *slide, sg_seam_touch *touches);

// Ends a character's path through the latest step at `feet`, and stops its inner body.
void sg_seam_stop_character(sg_seam *seam, uint32_t character, const sage_vec3 *feet);

// A query with a ray or an upright capsule, among what a character collides with.
typedef struct sg_seam_probe {
    uint32_t kind; // as of a query
    uint32_t character;
    uint32_t only; // the one body to try, or SG_SEAM_NONE
    uint32_t dynamic_only;
    sage_vec3 center, travel;
    float radius, height;
    float margin; // of an overlap
} sg_seam_probe;

uint32_t sg_seam_probe_around(sg_seam *seam, const sg_seam_probe *probe, sg_seam_touch *touches);

// Of a sphere about the body's position that holds all of it.
float sg_seam_body_radius(sg_seam *seam, uint32_t body);
// The kinematic bodies that may have come within `reach` of a point in the latest step, in order of id. The
// list lasts until the next call.
const uint32_t *sg_seam_find_pushers(sg_seam *seam, const sage_vec3 *point, float reach, uint32_t *count);

// The two make no contacts in a step. A character passes through its riders, and does not push its carriers.
typedef struct sg_seam_rider {
    uint32_t body, carrier;
} sg_seam_rider;

// Replaces the list. No snapshot holds it, so it is set for a step and emptied afterwards.
void sg_seam_set_riders(sg_seam *seam, const sg_seam_rider *riders, uint32_t count);

// ---- Joints ----

enum { SG_SEAM_FIXED, SG_SEAM_HINGE, SG_SEAM_SLIDER, SG_SEAM_DISTANCE };
enum { SG_SEAM_MOTOR_OFF, SG_SEAM_MOTOR_VELOCITY, SG_SEAM_MOTOR_POSITION };

// One side of a joint, as LocalToBodyCOM. The world is SG_SEAM_NONE.
typedef struct sg_seam_frame {
    uint32_t body;
    sage_vec3 point, axis, normal;
} sg_seam_frame;

// In hertz, of the spring behind a position motor.
#define SG_SEAM_MOTOR_FREQUENCY 6.0F
// The spring is tuned for this squared times its bodies' mass, so it moves as fast and no load makes it sag.
#define SG_SEAM_MOTOR_STIFFENING 1000.0F

typedef struct sg_seam_joint {
    uint32_t keep; // the constraint's place in the previous list, or SG_SEAM_NONE to make it
    uint32_t kind;
    sg_seam_frame first, second;
    // These are set on kept constraints too.
    float min, max;
    uint32_t motor;
    float target, strength, friction;
    uint32_t collide; // if zero, OnContactValidate rejects the pair
} sg_seam_joint;

// Removes every constraint, and adds these in order.
void sg_seam_set_joints(sg_seam *seam, const sg_seam_joint *joints, uint32_t count);

#define SG_SEAM_MAX_LOAD 1e18F

typedef struct sg_seam_joint_reading {
    float position; // a hinge's angle, a slider's travel, or zero
    float load;     // the force between its bodies
} sg_seam_joint_reading;

// One for each joint.
void sg_seam_read_joints(sg_seam *seam, sg_seam_joint_reading *readings);
// Gives the loads back before a step. They decide how the joints are solved, and saved state omits them.
void sg_seam_recall_joints(sg_seam *seam, const sg_seam_joint_reading *readings);

// ---- Stepping ----

typedef struct sg_seam_contact {
    uint32_t first, second;
    sage_vec3 point;
    sage_vec3 normal; // from the first toward the second
} sg_seam_contact;

typedef struct sg_seam_report {
    uint32_t motion_count;
    uint32_t errors; // what PhysicsSystem::Update returned
    uint32_t contact_count;
    const sg_seam_contact *contacts; // until the next step
} sg_seam_report;

// Steps the bodies in substeps of at most 1/60 s. `motions` gets each body that was awake at any time. The
// report lists the contacts added or persisted, where either side has SG_SEAM_REPORTS.
void sg_seam_step(sg_seam *seam, float dt, sg_seam_motion *motions, sg_seam_report *report);
// Adds one of a character's to the report of the latest step.
void sg_seam_list_contact(sg_seam *seam, const sg_seam_contact *contact, sg_seam_report *report);

// ---- Queries ----

enum { SG_SEAM_RAY, SG_SEAM_SHAPE_CAST, SG_SEAM_OVERLAP };

typedef struct sg_seam_query {
    uint32_t kind, shape;
    uint32_t mask;             // of layers to find
    uint32_t ignores, ignored; // whether it leaves out one body, and which
    uint32_t moving_only;      // leaves out static bodies, by a filter or afterwards
    sage_vec3 position;
    sage_quat rotation;
    sage_vec3 travel; // of a cast, or of a trigger
    float margin;     // of an overlap: mMaxSeparationDistance
    uint32_t swept;   // of a trigger: it went all the way along `travel`, and was not just put at its end
} sg_seam_query;

typedef struct sg_seam_hit {
    uint32_t query, body, sub_shape;
    float fraction; // zero for an overlap
    sage_vec3 point;
    sage_vec3 normal; // out of the body, of any length
} sg_seam_hit;

// Collects every hit of every query. Writes up to `capacity`, and returns how many there are.
uint32_t sg_seam_find(sg_seam *seam, const sg_seam_query *queries, uint32_t count, sg_seam_hit *hits,
                      uint32_t capacity);

typedef struct sg_seam_crossing {
    uint32_t query, body;
} sg_seam_crossing;

// For triggers that came to their positions by `travel` in the latest step: the fast bodies and characters
// that each met on the way, and any that a fast trigger met. The list lasts until the next call.
const sg_seam_crossing *sg_seam_find_crossings(sg_seam *seam, const sg_seam_query *queries, uint32_t count,
                                               uint32_t *found);

// ---- Saved state ----
//
// PhysicsSystem::SaveState without the level's bodies, then each character's SaveState in order of body
// index, then the heights of stacks. Which bodies and joints exist, and their settings, are not in it.

// Replaces what `state` holds. False if there is no memory.
bool sg_seam_save(sg_seam *seam, sage_writer *state);
// Makes room to restore a state of this size, and changes nothing else. False if there is no memory.
bool sg_seam_reserve(sg_seam *seam, size_t size);
// The same bodies and joints must exist as when it was saved. False if the state does not fit them.
bool sg_seam_restore(sg_seam *seam, const sage_writer *state);

// The same at the cost of the bodies that differ. Every call gets the same `kept`, whose bytes nothing else
// changes.

typedef struct sg_seam_span {
    size_t start, end;
} sg_seam_span;

// Returns the spans that it wrote, which last until the next call. NULL if there is no memory.
const sg_seam_span *sg_seam_save_kept(sg_seam *seam, sage_writer *kept, uint32_t *count);
// Overwrites part of it, within its capacity. sg_seam_restore_kept must follow the last edit at once.
void sg_seam_edit_kept(sg_seam *seam, sage_writer *kept, size_t offset, const uint8_t *bytes, size_t size);
bool sg_seam_restore_kept(sg_seam *seam, sage_writer *kept);
// Whether each body that those would pass over is as `kept` has it.
bool sg_seam_check_kept(sg_seam *seam, const sage_writer *kept);

SAGE_END_DECLS

#endif
