// The seam over the npm build of Jolt. The work is done in web/runtime/src/physics/.
#include "physics/browser/bridge.h"

#include "physics/seam_state.h"

#include <inttypes.h>

// web/runtime/src/physics/records.ts has these layouts too.
#define HAS_WORDS(record, count) \
    _Static_assert(sizeof(record) == sizeof(uint32_t[count]), "update records.ts")
HAS_WORDS(sg_seam_desc, 8);
HAS_WORDS(sg_seam_part, 16);
HAS_WORDS(sg_seam_body, 28);
HAS_WORDS(sg_seam_command, 12);
HAS_WORDS(sg_seam_motion, 15);
HAS_WORDS(sg_seam_walker, 21);
HAS_WORDS(sg_seam_joint, 29);
HAS_WORDS(sg_seam_contact, 8);
HAS_WORDS(sg_seam_report, 4);
HAS_WORDS(sg_seam_query, 15);
HAS_WORDS(sg_seam_hit, 10);

bool sg_seam_is_loading(void)
{
    return sg_js_physics_load(false) == 0;
}

sage_status sg_seam_check_support(sage_error *error)
{
    if (sg_js_physics_load(true) > 0) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_UNSUPPORTED,
                          "Jolt Physics is not loaded: its download failed, or has not finished");
}

sg_seam *sg_seam_create(const sg_seam_desc *desc, sage_error *error)
{
    sg_seam *seam = sg_js_physics_create(desc);
    if (!seam)
        sage_error_set(error, SAGE_ERROR_LIMIT,
                       "the browser's Jolt has 128 MiB, and no room for another world of %" PRIu32
                       " bodies and %" PRIu32 " contacts; lower max_bodies or max_contacts, or keep fewer "
                       "simulations",
                       desc->max_bodies, desc->max_contacts);
    return seam;
}

sage_status sg_seam_make_shape(sg_seam *seam, uint32_t shape, const sg_seam_part *parts, uint32_t part_count,
                               const sage_vec3 *points, const uint32_t *indices, sage_vec3 *center)
{
    static const sage_status statuses[] = {SAGE_OK, SAGE_ERROR_INVALID, SAGE_ERROR_MEMORY};
    return statuses[sg_js_physics_make_shape(seam, shape, parts, part_count, points, indices, center)];
}

bool sg_seam_save(sg_seam *seam, sg_seam_state *state)
{
    sage_writer *bytes = &state->bytes;
    const size_t size = sg_js_physics_save(seam);
    if (size > bytes->capacity) {
        sage_writer_free(bytes);
        bytes->data = sage_allocate(&bytes->allocator, size + size / 2, 1);
        bytes->capacity = bytes->data ? size + size / 2 : 0;
    }
    bytes->failed = !size || !bytes->data;
    bytes->size = bytes->failed ? 0 : size;
    if (!bytes->failed) sg_js_physics_copy_saved(bytes->data);
    return !bytes->failed;
}

bool sg_seam_restore(sg_seam *seam, const sg_seam_state *state)
{
    return sg_js_physics_restore(seam, state->bytes.data, (uint32_t)state->bytes.size);
}

// ---- Passed straight on ----

void sg_seam_destroy(sg_seam *seam)
{
    sg_js_physics_destroy(seam);
}

void sg_seam_optimize(sg_seam *seam)
{
    sg_js_physics_optimize(seam);
}

void sg_seam_free_shape(sg_seam *seam, uint32_t shape)
{
    sg_js_physics_free_shape(seam, shape);
}

void sg_seam_add_bodies(sg_seam *seam, const sg_seam_body *bodies, uint32_t count)
{
    sg_js_physics_add_bodies(seam, bodies, count);
}

void sg_seam_remove_bodies(sg_seam *seam, const uint32_t *ids, uint32_t count)
{
    sg_js_physics_remove_bodies(seam, ids, count);
}

void sg_seam_run(sg_seam *seam, const sg_seam_command *commands, uint32_t count)
{
    sg_js_physics_run(seam, commands, count);
}

void sg_seam_read_bodies(sg_seam *seam, sg_seam_motion *motions, uint32_t count)
{
    sg_js_physics_read_bodies(seam, motions, count);
}

void sg_seam_read_walkers(sg_seam *seam, sg_seam_walker *walkers, uint32_t count)
{
    sg_js_physics_read_walkers(seam, walkers, count);
}

void sg_seam_set_joints(sg_seam *seam, const sg_seam_joint *joints, uint32_t count)
{
    sg_js_physics_set_joints(seam, joints, count);
}

void sg_seam_read_joints(sg_seam *seam, float *positions)
{
    sg_js_physics_read_joints(seam, positions);
}

void sg_seam_step(sg_seam *seam, float dt, sg_seam_walker *walkers, uint32_t walker_count,
                  sg_seam_motion *motions, sg_seam_contact *contacts, sg_seam_report *report)
{
    sg_js_physics_step(seam, dt, walkers, walker_count, motions, contacts, report);
}

uint32_t sg_seam_find(sg_seam *seam, const sg_seam_query *queries, uint32_t count, sg_seam_hit *hits,
                      uint32_t capacity)
{
    return sg_js_physics_find(seam, queries, count, hits, capacity);
}
