// What a WebAssembly build imports from web/runtime/src/physics/. An sg_seam pointer is only a handle.
// Unless it says otherwise, each is the seam's function of the same name.
#ifndef SG_PHYSICS_BRIDGE_H
#define SG_PHYSICS_BRIDGE_H

#include "physics/seam.h"

// Starts to load Jolt if need be. Zero while that goes on, 1 once it is ready, and -1 if it failed.
// With `needed_now` a failure is told for the last time, and the next call downloads again.
int sg_js_physics_load(bool needed_now);

// NULL if Jolt's heap has no room.
sg_seam *sg_js_physics_create(const sg_seam_desc *desc);
void sg_js_physics_destroy(sg_seam *seam);
void sg_js_physics_optimize(sg_seam *seam);

typedef enum sg_shape_result { SG_SHAPE_MADE, SG_SHAPE_REFUSED, SG_SHAPE_NO_ROOM } sg_shape_result;
sg_shape_result sg_js_physics_make_shape(sg_seam *seam, uint32_t shape, const sg_seam_part *parts,
                                         uint32_t part_count, const sage_vec3 *points,
                                         const uint32_t *indices, sage_vec3 *center);
void sg_js_physics_free_shape(sg_seam *seam, uint32_t shape);

void sg_js_physics_add_bodies(sg_seam *seam, const sg_seam_body *bodies, uint32_t count);
void sg_js_physics_remove_bodies(sg_seam *seam, const uint32_t *ids, uint32_t count);
void sg_js_physics_run(sg_seam *seam, const sg_seam_command *commands, uint32_t count);
void sg_js_physics_read_bodies(sg_seam *seam, sg_seam_motion *motions, uint32_t count);
void sg_js_physics_read_walkers(sg_seam *seam, sg_seam_walker *walkers, uint32_t count);
void sg_js_physics_set_joints(sg_seam *seam, const sg_seam_joint *joints, uint32_t count);
void sg_js_physics_read_joints(sg_seam *seam, float *positions);
void sg_js_physics_step(sg_seam *seam, float dt, sg_seam_walker *walkers, uint32_t walker_count,
                        sg_seam_motion *motions, sg_seam_contact *contacts, sg_seam_report *report);
uint32_t sg_js_physics_find(sg_seam *seam, const sg_seam_query *queries, uint32_t count, sg_seam_hit *hits,
                            uint32_t capacity);

// Returns the size of the saved state, or zero if there is no room. The very next call may copy it.
uint32_t sg_js_physics_save(sg_seam *seam);
void sg_js_physics_copy_saved(uint8_t *bytes);
bool sg_js_physics_restore(sg_seam *seam, const uint8_t *bytes, uint32_t size);

#endif
