// What the files of this folder share.
//
// A behavior's state describes each body, and Jolt holds a copy made from it. Changing a setting recreates
// the body, so a restore can always recreate a missing one from the restored state. Writes reach Jolt at
// once, not lazily, so running a query cannot change a result.
#ifndef SG_PHYSICS_STATE_H
#define SG_PHYSICS_STATE_H

#include "physics/controller.h"
#include "physics/pages.h"
#include "physics/physics.h"
#include "physics/removal_index.h"
#include "physics/seam.h"
#include "physics/tables.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/internal/validate.h>

#include <assert.h>
#include <string.h>

// The first four are the seam's motions.
typedef enum sg_role { SG_STATIC, SG_KINEMATIC, SG_DYNAMIC, SG_CHARACTER, SG_TRIGGER } sg_role;

enum {
    SG_MOVING = 1,       // a kinematic body with a velocity left from its last move
    SG_PUSHED = 2,       // its state holds a force or torque
    SG_NESTED = 4,       // its node had a parent when the step began
    SG_CARRIED = 8,      // an ancestor moves it in this step
    SG_DISMOUNTING = 16, // a character that has been detached, and is still inside what carried it
    SG_TWISTED = 32,     // its node is turned about its own Y axis, and its body is not
    SG_CROUCHED = 64,    // a grounded character whose `feet` has risen since the latest step
    SG_FRESH = 128,      // spawned or switched on since the latest step
};

// The physics' record of one entity's body, character or trigger. Its body's index in Jolt is its own index
// plus the number of the level's bodies.
typedef struct sg_proxy {
    sage_id entity;      // zero if the proxy is free
    uint64_t settings;   // a hash of its sg_proxy_def
    sage_transform pose; // the node's, when the two last agreed
    sage_quat twist;     // from its body to its node, in the step that is running
    uint32_t shape;      // differs between simulations, so never exported
    uint16_t teleports;  // of its node and the ancestors, summed
    uint8_t sequence;    // rises with each reuse, so a new body never gets the old one's cached contacts
    uint8_t role, flags;
    struct {
        sage_vec3 position;
        sage_vec3 travel; // in the step that took it there
        uint16_t teleports;
        bool done;
        bool swept; // in the running step it travels there, and is not teleported
    } tested;       // a trigger's latest overlap query
} sg_proxy;

enum { SG_PAGE_PROXIES = 32 };

static inline sg_pages sg_physics_pages(sage_allocator allocator)
{
    return (sg_pages){.allocator = allocator, .page_size = SG_PAGE_PROXIES * sizeof(sg_proxy)};
}

// An overlap (a trigger's id, then its occupant's), or a touch (two ids in contact, the lower first).
typedef struct sg_id_pair {
    uint64_t first, second;
} sg_id_pair;
typedef SG_ARRAY(sg_id_pair) sg_id_pairs;
// Added to a collider's index, to put it in a pair.
#define SG_COLLIDER (UINT64_C(1) << 63)
// Set in the second of a touching pair whose events go to its two sides, and not to everyone.
#define SG_ADDRESSED (UINT64_C(1) << 62)

typedef struct sg_touch {
    sg_id_pair pair;
    sage_vec3 point, normal;
} sg_touch;

// A joint entity, and the constraint that Jolt has for it.
typedef struct sg_constraint {
    sage_id entity;
    sg_seam_joint joint;
} sg_constraint;
typedef SG_ARRAY(sg_constraint) sg_constraints;

// The lists of what exists. Jolt's saved state lacks them, so a snapshot keeps both. The pairs are sorted,
// and the constraints are in order of entity.
typedef struct sg_registry {
    SG_ARRAY(sg_proxy) proxies;
    sg_constraints constraints;
    sg_id_pairs overlaps, touches;
    bool loaded; // a save was just loaded, so the next step emits no event for the touches it finds
} sg_registry;

// A kinematic body that moves in this step.
typedef struct sg_pusher {
    uint32_t body;
    sage_transform from, to;
} sg_pusher;

static inline int sg_pusher_order(const void *a, const void *b)
{
    return SG_ORDER(((const sg_pusher *)a)->body, ((const sg_pusher *)b)->body);
}

// What the ancestors of a node add up to. All zero for one that has none.
typedef struct sg_lineage {
    sage_transform transform; // the parent's in the world, if it is not `sheared`
    uint32_t depth;
    uint16_t teleports;      // summed
    bool uneven;             // one has an uneven scale
    bool sheared;            // one above the parent has
    bool kinematic;          // one has a kinematic body
    bool teleported;         // in this step one has been, and has marked all under it
    const sg_proxy *carrier; // the nearest dynamic body or character, or NULL
    const sg_proxy *leader;  // the nearest that sg_is_leader, or NULL
} sg_lineage;

typedef struct sg_cached_shape {
    uint64_t key;
    uint32_t users;
    sage_vec3 center; // of mass
} sg_cached_shape;

// Where shapes find their geometry, and scratch for its points.
typedef struct sg_shape_maker {
    sage_allocator allocator;
    const sage_geometry *(*find_geometry)(const void *user, uint64_t key);
    const void *user;
    SG_ARRAY(sage_vec3) points;
    SG_ARRAY(uint32_t) indices;
} sg_shape_maker;

struct sg_physics {
    sage_allocator allocator;
    sage_physics_settings settings; // with the defaults filled in
    sg_shape_maker maker;

    sg_seam *seam;
    sage_writer empty; // the level alone
    sage_writer jolt;  // its state at the latest snapshot or restore
    sg_page_tracker proxy_pages, jolt_pages;
    uint32_t level_bodies, level_shapes;
    uint32_t added; // bodies since the broad phase was last rebuilt
    // Bodies added or teleported since that rebuild or the latest step, which slow each search of the broad
    // phase; and that count summed over the searches.
    uint32_t displaced;
    uint64_t displaced_visits;
    uint32_t awake; // bodies in the latest step

    sg_registry registry;
    // The registry's records that are marked as removed.
    sg_removal_index constraint_removals, overlap_removals, touch_removals;
    sg_index_pool proxy_pool;
    sg_table proxy_map;

    // For resting.c. No snapshot holds these, and no result depends on them.
    uint64_t *due;       // a bit for each proxy
    uint64_t epoch;      // of the latest look at the nodes
    uint32_t scans_left; // steps in which every proxy will be due
    bool nested_rest;    // a nested proxy may not be due

    sg_cached_shape *shapes;
    sg_index_pool shape_pool;
    sg_table shape_map;
    size_t most_points, most_indices; // that one shape has needed
    size_t unvalidated_changes, unvalidated_steps, unvalidated_searches;
    bool damaged; // an imported snapshot disagreed with its entities: bad input, which must not abort

    // Scratch. The first two hold what the limits allow.
    sg_seam_motion *motions;
    bool *was_awake;                 // by proxy, while a step reports collisions
    const sg_seam_contact *contacts; // the seam's
    SG_ARRAY(sg_seam_command) commands;
    SG_ARRAY(sg_controller) controllers;
    SG_ARRAY(sg_pusher) pushers;
    SG_ARRAY(sg_seam_rider) riders;
    SG_ARRAY(sg_seam_query) queries;
    SG_ARRAY(sage_id) query_triggers; // the trigger behind each query
    SG_ARRAY(uint64_t) nested;        // depth, then proxy
    SG_ARRAY(sg_lineage) lineages;
    sg_table lineage_map, teleported; // by the id of a parent
    bool remembers_lineages;
    SG_ARRAY(sg_seam_hit) hits;
    SG_ARRAY(sage_hit) query_results;
    SG_ARRAY(sg_touch) found_touches;
    sg_id_pairs found_pairs;
    sg_constraints found_constraints;
    SG_ARRAY(sg_seam_joint) joints;
    SG_ARRAY(sg_seam_joint_reading) joint_readings;
};

#define SG_PHYSICS_RESERVE(physics, list, wanted) \
    SG_RESERVE_ZEROED(&(physics)->allocator, (physics)->list, wanted)

// ---- physics.c ----

sage_status sg_physics_no_memory(sage_error *error);
// Deletes the records that are marked as removed, from the registry and from Jolt.
void sg_physics_flush_removals(sg_physics *physics);
// Makes room for so many pairs in the registry's overlaps or touches, and in their removal index.
bool sg_overlaps_reserve(sg_physics *physics, size_t count);
bool sg_touches_reserve(sg_physics *physics, size_t count);
// Replaces them, in reserved room. Removals must have been flushed.
void sg_overlaps_assign(sg_physics *physics, const sg_id_pairs *pairs);
void sg_touches_assign(sg_physics *physics, const sg_id_pairs *pairs);
void sg_registry_free(sg_registry *registry, const sage_allocator *allocator);

// A number, with its name for the message.
typedef struct sg_range {
    const char *name;
    float value, low, high;
} sg_range;
#define SG_BIG SAGE_MAX_PHYSICS_VALUE
// Each fails with INVALID, naming what is out of range.
sage_status sg_check_ranges(const sg_range *ranges, size_t count, sage_error *error);
sage_status sg_check_vector(const char *name, sage_vec3 value, sage_error *error);
sage_status sg_check_layers(const char *name, uint32_t bits, sage_error *error);
// Fails the running hook or operation with `error`, unless `status` is SAGE_OK. True if it was.
bool sg_hook_check(sage_entity self, sage_status status, const sage_error *error);

static inline bool sg_same_vector(sage_vec3 a, sage_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline bool sg_is_zero(sage_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}
static inline int sg_vector_order(sage_vec3 a, sage_vec3 b)
{
    if (a.x != b.x) return SG_ORDER(a.x, b.x);
    return a.y != b.y ? SG_ORDER(a.y, b.y) : SG_ORDER(a.z, b.z);
}

// ---- shapes.c ----

// What one of Jolt's shapes is made from: a list of shapes, and a scale, mirror or shear to apply to them.
typedef struct sg_solid {
    const sage_shape *parts;
    uint32_t count;
    sage_vec3 axes[3];
    bool convex; // a mesh becomes its hull
} sg_solid;

sg_solid sg_solid_scaled(const sage_shape *shape, sage_vec3 scale);
// Follows a compound to its parts, and checks them. `owner` is all zero where there can be no compound.
sage_status sg_solid_resolve(sg_solid *solid, sage_entity owner, sage_error *error);
sage_status sg_check_shape(const sage_shape *shape, sage_error *error);
// Splits a collider's transform into a pose and the solid's axes.
void sg_solid_place(sg_solid *solid, const float *matrix, sage_vec3 *position, sage_quat *rotation);
uint64_t sg_solid_key(const sg_solid *solid);
// Sets `shape`, which is NULL before. `geometry`, unless it is NULL, takes the place of what the solid names.
// Fails as sg_shape_acquire does. The second leaves a piece with no surface NULL, and does not fail for that.
sage_status sg_shape_build(sg_shape_maker *maker, const sg_solid *solid, const sage_geometry *geometry,
                           sg_seam_shape **shape, sage_error *error);
sage_status sg_shape_build_piece(sg_shape_maker *maker, const sg_solid *solid, const sage_geometry *geometry,
                                 sg_seam_shape **shape, sage_error *error);
sage_status sg_shape_has_no_surface(sage_error *error);
void sg_shape_maker_free(sg_shape_maker *maker);
// Lists a shape under a new key, for sg_shape_acquire to find at once.
uint32_t sg_shape_add(sg_physics *physics, uint64_t key, const sg_seam_shape *shape);
// Equal solids share one shape. Fails with INVALID, NOT_FOUND for a geometry, or MEMORY.
sage_status sg_shape_acquire(sg_physics *physics, const sg_solid *solid, uint32_t *shape, sage_error *error);
void sg_shape_release(sg_physics *physics, uint32_t shape);

// ---- proxy.c ----

// How near a sleeping body must be to wake when its neighbour goes.
#define SG_NEIGHBOUR_GAP 0.05F

// What a proxy is made from.
typedef struct sg_proxy_def {
    sg_role role;
    sg_seam_body body; // but for its id, shape and rotation; the position is relative to the node
    sg_solid solid;
    sage_shape own_shape; // for `solid` to point at
    bool pushed;
} sg_proxy_def;

static inline uint32_t sg_proxy_index(const sg_physics *physics, const sg_proxy *proxy)
{
    return (uint32_t)(proxy - physics->registry.proxies.items);
}
static inline uint32_t sg_proxy_body(const sg_physics *physics, const sg_proxy *proxy)
{
    const uint32_t index = physics->level_bodies + sg_proxy_index(physics, proxy);
    return (uint32_t)proxy->sequence << SG_SEAM_INDEX_BITS | index;
}
// NULL for one of the level's, for SG_SEAM_NONE, and for a body that is gone.
sg_proxy *sg_proxy_of_body(const sg_physics *physics, uint32_t body);
// An entity's trigger, or its body or character. NULL if it has none, or if `physics` is NULL.
sg_proxy *sg_proxy_find(const sg_physics *physics, sage_id entity, bool trigger);

// Whether it has such a behavior, and that is switched off. It then has no proxy.
bool sg_is_switched_off(sage_entity entity, bool trigger);

// What the hooks of bodies, characters and triggers do. Each returns the proxy, or NULL if there is none or
// it has failed the hook.
sg_proxy *sg_proxy_on_spawn(sage_entity self, bool trigger);
sg_proxy *sg_proxy_on_write(sage_entity self, bool trigger);
sg_proxy *sg_proxy_on_switch(sage_entity self, bool trigger, bool enabled);
void sg_proxy_on_despawn(sage_entity self, bool trigger);

// Gives an entity the lowest free proxy.
sage_status sg_proxy_add(sg_physics *physics, sage_entity entity, bool trigger, sage_error *error);
// Recreates a snapshot's proxy in a free one.
sage_status sg_proxy_restore(sg_physics *physics, sage_sim *sim, sg_proxy *proxy, const sg_proxy *saved,
                             sage_error *error);
// Frees a proxy, waking nothing and emitting nothing.
void sg_proxy_clear(sg_physics *physics, sg_proxy *proxy);
// Moves a proxy to its node's pose. A kinematic body or a seated character that was not teleported is left
// for the next step to move.
sage_status sg_proxy_follow(sg_physics *physics, sage_entity entity, sg_proxy *proxy,
                            const sage_node_state *node, bool teleported, sage_error *error);
// Recreates the proxy if its settings, at this scale, are not those it was made from.
sage_status sg_proxy_refresh(sg_physics *physics, sage_entity entity, sg_proxy *proxy, sage_vec3 scale,
                             sage_error *error);
// Puts its body at its pose.
void sg_proxy_place(sg_physics *physics, sage_entity entity, sg_proxy *proxy);
bool sg_same_pose(const sage_transform *a, const sage_transform *b);
// Reparenting leaves noise in a scale, which is not worth a new shape.
bool sg_same_scale(sage_vec3 a, sage_vec3 b);
// Call it before this many searches of the broad phase. It rebuilds the broad phase once displaced bodies
// have slowed the searches by more than a rebuild costs.
void sg_expect_searches(sg_physics *physics, size_t count);
void sg_run_command(sg_physics *physics, uint32_t kind, uint32_t body, sage_vec3 vector, sage_vec3 second);
void sg_wake(sg_physics *physics, uint32_t body);
sg_seam_motion sg_proxy_motion(sg_physics *physics, const sg_proxy *proxy);

// ---- resting.c ----

// Makes due each proxy whose node, or an ancestor's, may have been written since the last call.
void sg_find_due(sg_physics *physics, sage_sim *sim);
// Whether a step has nothing to do for it but take its motion, if Jolt reports one. Never so for a character
// or a trigger.
bool sg_proxy_is_at_rest(sg_physics *physics, sage_sim *sim, const sg_proxy *proxy,
                         const sage_node_state *node);
// Checks, after sg_find_due, that each proxy is due or at rest.
const char *sg_physics_validate_due(sg_physics *physics, sage_sim *sim);

_Static_assert(offsetof(sage_node_state, scale) - offsetof(sage_node_state, position) ==
                   offsetof(sage_transform, scale),
               "a node's transform is compared as a sage_transform");

// For a node that has no parent.
static inline bool sg_proxy_equals_root(const sg_proxy *proxy, const sage_node_state *node)
{
    return !memcmp(&node->position, &proxy->pose, sizeof proxy->pose) && node->teleports == proxy->teleports;
}

static inline void sg_mark_due(sg_physics *physics, uint32_t index)
{
    physics->due[index / 64] |= UINT64_C(1) << index % 64;
}
static inline void sg_clear_due(sg_physics *physics, uint32_t index)
{
    physics->due[index / 64] &= ~(UINT64_C(1) << index % 64);
}
// Whatever changes a proxy calls this, unless the running step has done so already.
static inline void sg_proxy_touch(sg_physics *physics, const sg_proxy *proxy)
{
    const uint32_t index = sg_proxy_index(physics, proxy);
    sg_mark_due(physics, index);
    sg_page_note_change(&physics->proxy_pages, index / SG_PAGE_PROXIES);
}

// The first due proxy from an index on, or NULL. It may be free.
static inline sg_proxy *sg_next_due(const sg_physics *physics, size_t index)
{
    const size_t count = physics->registry.proxies.count;
    for (; index < count; index = (index | 63) + 1) {
        const uint64_t bits = physics->due[index / 64] >> index % 64;
        if (!bits) continue;
        index += (size_t)__builtin_ctzll(bits);
        break;
    }
    return index < count ? &physics->registry.proxies.items[index] : NULL;
}
#define SG_EACH_DUE(proxy, physics)                           \
    for (sg_proxy * (proxy) = sg_next_due(physics, 0); proxy; \
         (proxy) = sg_next_due(physics, sg_proxy_index(physics, proxy) + 1))

// ---- lineage.c ----

sg_lineage sg_lineage_of(sg_physics *physics, sage_sim *sim, const sage_node_state *node);
// Forgets them. While they are remembered, no node may change once one under it has been asked about.
void sg_lineages_reset(sg_physics *physics, bool remember);
void sg_lineages_note_teleport(sg_physics *physics, sage_id id);
// sg_node_world and sg_node_place, to the same bits.
sage_transform sg_lineage_world(const sg_lineage *lineage, sage_sim *sim, const sage_node_state *node);
bool sg_lineage_place(const sg_lineage *lineage, sage_sim *sim, sage_node_state *node, sage_vec3 position,
                      sage_quat rotation);

// ---- sync.c ----

typedef struct sg_step_context {
    sg_physics *physics;
    sage_sim *sim;
    sage_status status; // of the first failure; the step goes on after one
    sage_error *error;
} sg_step_context;

// Also lists the controllers. False if there is no memory.
bool sg_nodes_to_bodies(sg_step_context *step);
void sg_bodies_to_nodes(sg_step_context *step, uint32_t motion_count);

// ---- body.c, character.c, trigger.c ----

// Each checks the entity's state, and fails with INVALID or NOT_FOUND.
sage_status sg_body_def(sage_entity entity, sage_vec3 scale, sg_proxy_def *def, sage_error *error);
sage_status sg_character_def(sage_entity entity, sg_proxy_def *def, sage_error *error);
sage_status sg_trigger_def(sage_entity entity, sage_vec3 scale, sg_proxy_def *def, sage_error *error);

// Where a character's feet are, if its node is at `position`.
sage_vec3 sg_character_feet(sage_entity entity, sage_vec3 position);
// Gives a cramped character the size that was asked for, if that fits by now.
sage_status sg_character_grow(sg_physics *physics, sage_entity entity, sg_proxy *proxy, sage_error *error);

// Before Jolt steps, once the proxies have followed their nodes.
void sg_triggers_prepare(sg_physics *physics, sage_sim *sim);
// These return false if there is no memory.
bool sg_triggers_update(sg_physics *physics, sage_sim *sim);
// Works out, silently, what a loaded save's triggers held.
bool sg_triggers_load(sg_physics *physics, sage_sim *sim);
// Ends the overlaps of a trigger, or of what is in one.
void sg_triggers_end_overlaps(sg_physics *physics, sage_entity entity, bool trigger);

// ---- twist.c ----

// Takes a proxy to `pose` if that only turns a round body. False if it does anything else.
bool sg_twist_body(sg_physics *physics, sage_entity entity, sg_proxy *proxy, const sage_transform *pose);
// Before a step, for a twisted proxy; and after it, the node's rotation for that of any dynamic body.
void sg_twist_measure(sg_physics *physics, sg_proxy *proxy);
sage_quat sg_twist_apply(const sg_proxy *proxy, sage_quat body);
// Applies the twists of jointed bodies to Jolt, since a joint's anchors turn with its body.
void sg_twists_undo_jointed(sg_physics *physics, sage_sim *sim);

// ---- character_velocity.c ----

// Before the bodies' step, after it, and once collisions have been reported. The second adds the controllers'
// contacts to the step's.
void sg_characters_prepare(sg_physics *physics, sage_sim *sim);
void sg_characters_move(sg_physics *physics, sage_sim *sim, sg_seam_report *report);
void sg_characters_write_back(sg_physics *physics, sage_sim *sim);

// ---- riders.c ----

// A leader is what the step itself moves: a dynamic body, or a character that is not seated.
bool sg_is_leader(sage_sim *sim, const sg_proxy *proxy);
// Where a leader will have taken `pose` by the end of the step, if it keeps its velocity.
sage_transform sg_leader_predict(sg_physics *physics, sage_sim *sim, const sg_proxy *leader,
                                 sage_transform pose);
// Whether a character is seated on what it is attached to now.
bool sg_character_is_seated(const sg_physics *physics, sage_entity entity, const sage_node_state *node);
// Updates a character's `carrier` and `seated`, from its parent and its input.
void sg_character_update_seat(sg_physics *physics, sage_entity entity, sg_proxy *proxy,
                              const sage_node_state *node);
// For a character that is switched on again, and may have been attached or detached meanwhile.
void sg_character_find_seat(const sg_physics *physics, sage_entity entity, sage_character_state *state);
// Tells Jolt which bodies are attached to which, so that they do not collide. False if there is no memory.
bool sg_riders_update(sg_physics *physics, sage_sim *sim);
// Once bodies and characters have moved. No snapshot holds the list, so it must not outlast the step.
void sg_riders_clear(sg_physics *physics);

// ---- collisions.c ----

int sg_id_pair_order(const void *a, const void *b);
// Call it while bodies' states still hold the velocities from before the step.
bool sg_collisions_update(sg_physics *physics, sage_sim *sim, uint32_t contact_count);
void sg_collisions_end_touches(sg_physics *physics, sage_entity entity);

// ---- events.c ----

// Whether its class listens for its own contacts.
bool sg_hears_contacts(sage_entity entity);
// What to pass as `despawning` when the entity leaves the physics: zero if it is only switched off.
static inline sage_id sg_id_if_despawning(sage_entity entity)
{
    return sage_entity_is_alive(entity) ? 0 : entity.id;
}
// Nothing is sent to `despawning`, which may be zero.
void sg_emit_touch_begin(sage_sim *sim, const sg_touch *touch);
void sg_emit_touch_end(sage_sim *sim, sg_id_pair pair, sage_id despawning);
void sg_emit_overlap(sage_sim *sim, sg_id_pair pair, bool entered, sage_id despawning);

// ---- joint.c ----

// Brings Jolt's constraints up to the joints' states, and after the step their positions back.
bool sg_joints_update(sg_physics *physics, sage_sim *sim);
void sg_joints_read(sg_physics *physics, sage_sim *sim);
// Marks a body's constraints as removed, and wakes their other bodies if `wake`.
void sg_joints_release(sg_physics *physics, uint32_t body, bool wake);
// Deletes the marked constraints from Jolt, which until then must not step or save.
void sg_joints_flush_removals(sg_physics *physics);
// Replaces the constraints, after sg_joints_reserve.
void sg_joints_assign(sg_physics *physics, const sg_constraints *constraints);
bool sg_joints_reserve(sg_physics *physics, size_t count);
// Checks joint states that were loaded, and so ran no hook. Fails with INVALID.
sage_status sg_joints_check(sage_sim *sim, sage_error *error);
// Whether Jolt can be given this joint.
bool sg_joint_is_valid(const sg_physics *physics, const sg_seam_joint *joint);

// ---- jolt_state.c ----

// Whether Jolt can be given these bytes as the state of that registry's bodies and joints.
bool sg_jolt_state_is_valid(const sg_physics *physics, const sg_registry *registry, const uint8_t *bytes,
                            size_t size);

// ---- validate.c ----

// sg_physics_validate without the entities, which are half made or half gone inside a hook.
const char *sg_physics_validate_tables(const sg_physics *physics);

// After a structural change, and after a step or a restore.
#define SG_VALIDATE_PHYSICS_TABLES(physics)                                         \
    SG_VALIDATE(&(physics)->unvalidated_changes, (physics)->registry.proxies.count, \
                sg_physics_validate_tables(physics))
#define SG_VALIDATE_PHYSICS(physics, sim)                                         \
    SG_VALIDATE(&(physics)->unvalidated_steps, (physics)->registry.proxies.count, \
                sg_physics_validate(physics, sim))

// ---- query.c ----

// Leaves in `hits` the nearest hit of each query on each body, by query and then body. False if there is
// no memory.
bool sg_find_hits(sg_physics *physics, const sg_seam_query *queries, size_t count);

#endif
