// Turns a simulation into what a renderer draws. It reads the world and never writes it.
#ifndef SG_VIEW_H
#define SG_VIEW_H

#include "util/containers.h"

#include <sage/internal/view.h>
#include <sage/scene.h>

// The items that animation has posed in this frame, and its scratch memory.
typedef struct sg_poses {
    SG_ARRAY(struct sg_posed_item) items;
    SG_ARRAY(sage_mat4) joints;
    SG_ARRAY(float) weights;
    SG_ARRAY(sage_transform) locals;
    SG_ARRAY(sage_mat4) worlds;
} sg_poses;

// A transform without its position.
typedef struct sg_basis {
    sage_quat rotation;
    sage_vec3 scale;
} sg_basis;

static inline const sg_basis *sg_basis_of(const sage_transform *transform)
{
    return (const void *)((const char *)transform + offsetof(sage_transform, rotation));
}

typedef struct sg_view {
    sg_render_view shown;
    sage_look default_look;
    SG_ARRAY(sg_view_item) items;
    SG_ARRAY(sg_view_instance) instances; // as many as `items`
    sg_bit_set changed;                   // places
    SG_ARRAY(uint32_t) free_places;       // by length: the first of a list of empty runs, plus one
    SG_ARRAY(sage_light) lights;
    sg_poses poses;

    const sage_mesh_source *source;
    const struct sg_named_mesh *meshes; // the source's
    bool awaits_meshes;                 // the world's, at the last look
    sg_table missing;                   // names of missing meshes that have been reported

    // By id slot. The first three and the sets have room for `slot_count`.
    size_t slot_count;
    SG_ARRAY(struct sg_node_record) records;
    SG_ARRAY(struct sg_node_details) details;
    SG_ARRAY(sg_basis) bases;
    SG_ARRAY(struct sg_world_matrix) world_matrices;
    SG_ARRAY(struct sg_correction) corrections;
    sg_bit_set stale;      // to be drawn again in the next build
    sg_bit_set moving;     // in the latest step
    sg_bit_set correcting; // with a correction that is still fading

    uint64_t epoch, restores; // the simulation's, at the last look
    float blend;              // of the latest build
    sage_id unseen;           // likewise

    sage_id held, held_shown; // the node attached to the camera: now, and in the latest build
    sage_transform holder;    // the camera
} sg_view;

typedef struct sg_view_request {
    sage_sim *sim;  // or NULL
    float blend;    // from the step before, at 0, to the latest
    sage_id unseen; // a node to leave out, or zero
    const sage_allocator *allocator;
    const sage_logger *logger;
} sg_view_request;

void sg_view_destroy(sg_view *view, const sage_allocator *allocator);
// Starts over with another simulation, or with NULL.
void sg_view_reset(sg_view *view, sage_sim *sim, const sage_allocator *allocator);
// Takes note of what has changed, and warns of missing meshes, without drawing.
void sg_view_follow(sg_view *view, const sg_view_request *request);
// The same just before a frame's last step, whose moves are then interpolated.
void sg_view_before_step(sg_view *view, const sg_view_request *request);
// Fills in all of `shown` but the camera, canvas and time. False if out of memory.
bool sg_view_build(sg_view *view, const sg_view_request *request);
// The display has had the latest build, so `shown.changed` starts afresh.
void sg_view_forget_changes(sg_view *view);
// The entity's world transform as drawn, interpolated by `blend_by`.
sage_transform sg_view_transform(const sg_view *view, sage_entity entity, float blend_by);

// Part of a build. False if out of memory.
bool sg_view_show_nodes(sg_view *view, const sg_view_request *request);
// Makes the next build draw the node again, although nothing wrote it.
void sg_view_disturb(sg_view *view, sage_id id);
// Makes room for this many places. False if out of memory.
bool sg_places_reserve(sg_view *view, size_t count, const sage_allocator *allocator);
// Reserves room for this many nodes. A failure is ignored, since the build that needs the room reports it.
void sg_view_reserve_nodes(sg_view *view, size_t expected, const sage_allocator *allocator);
sg_view_item sg_view_item_of(const sage_instance *instance);

// The items that the latest build made for an entity, or NULL.
sg_view_item *sg_view_items_of(const sg_view *view, sage_id id, size_t *count);

static inline sg_view_instance *sg_view_instance_of(const sg_view *view, const sg_view_item *item)
{
    return view->instances.items + (item - view->items.items);
}

// An instance whose rotation and scale must be interpolated. These are collected and done four at a time.
typedef struct sg_pending_blend {
    const sg_basis *from, *to;
    const sage_vec4 *span; // of its mesh
    sg_view_instance *instance;
} sg_pending_blend;

enum { SG_MAX_PENDING_BLENDS = 32 };

// Sets each instance's basis, reach and mirror flag. The caller sets the position.
void sg_blend_instances(sg_pending_blend pending[SG_MAX_PENDING_BLENDS], size_t count, float blend);

// sg_view_pose applies animation at the end of a build, and returns false if out of memory. sg_view_unpose
// undoes it at the start of the next.
bool sg_view_pose(sg_view *view, const sg_view_request *request);
void sg_view_unpose(sg_view *view);
void sg_poses_free(sg_poses *poses, const sage_allocator *allocator);

// The state of a light, camera or sound that is mounted on an entity. With no flag set, it stays where the
// scene put it.
typedef struct sg_mount_pose {
    bool attached, hidden, gone;
    sage_transform transform; // in the world; set only if `attached`
} sg_mount_pose;

sg_mount_pose sg_view_mount_pose(const sg_view *view, sage_sim *sim, const sage_mount *mount, float blend);
// Part of a build. False if out of memory.
bool sg_view_show_lights(sg_view *view, const sg_view_request *request);

// ---- Corrections: after a rollback, a root node is drawn where it was and eases to where it is ----

// sg_view_follow must have seen the world just before the rollback.
void sg_view_after_rollback(sg_view *view, const sg_view_request *request, float snap_distance);
// Scales every correction by `share`.
void sg_view_fade_corrections(sg_view *view, float share);
// Adds a root node's correction to its transform.
sage_transform sg_view_corrected(const sg_view *view, sage_id id, sage_transform transform);

// What a follow camera avoids: the level, and static and kinematic bodies outside its target's hierarchy.
typedef struct sg_walls {
    sage_sim *sim; // or NULL
    sage_id target;
} sg_walls;

// How far along the ray a camera can go, and keep `clearance` or as much of it as it began with.
float sg_walls_free_distance(const sg_walls *walls, sage_ray ray, float clearance);
// The camera's near plane, or a nearer one if its corners could reach a wall.
float sg_walls_near_plane(const sg_walls *walls, const sage_camera *camera, float aspect);

// What a rig carries from one frame to the next.
typedef struct sg_rig_motion {
    bool valid;
    sage_id target;
    uint16_t teleports;
    sage_vec3 base, pivot; // the target's position, and the pivot's if there were no walls
    float reach;
    float held_back[2]; // how far walls push the pivot back: vertically, and sideways
} sg_rig_motion;

typedef struct sg_rig {
    sage_rig settings;
    bool chosen; // set by the game since the simulation was built, so the scene's does not replace it
    sg_rig_motion last, now;
    bool has_overview;
    sage_bounds overview;
    float lost_seconds; // how long a name has matched no entity; negative once checking is over
} sg_rig;

// Starts over. A NULL scene keeps the settings.
void sg_rig_reset(sg_rig *rig, const sage_scene *scene);
void sg_rig_begin_frame(sg_rig *rig);
// Warns, once for each level, if `target` or `held` has matched no entity for a while.
void sg_rig_check_names(sg_rig *rig, sage_sim *sim, float elapsed, const sage_logger *logger);
// Works out the camera, and tells the view which node is attached to it. A second call in a frame gives the
// same camera. `sim` may be NULL.
sage_camera sg_rig_camera(sg_rig *rig, sg_view *view, sage_sim *sim, float blend, float elapsed,
                          float aspect);

#endif
