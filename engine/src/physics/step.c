// One step: nodes to Jolt, Jolt's step, and back.
#include "physics/state.h"

#include <inttypes.h>

static void need_memory(sg_step_context *step, bool had_it)
{
    if (!had_it && step->status == SAGE_OK) step->status = sg_physics_no_memory(step->error);
}

static void mark_awake(sg_physics *physics, const sg_seam_report *report, bool mark)
{
    for (const sg_seam_motion *motion = physics->motions; motion < physics->motions + report->motion_count;
         motion++)
        physics->was_awake[(motion->body & SG_SEAM_INDEX_MASK) - physics->level_bodies] =
            mark && motion->flags & SG_SEAM_WAS_AWAKE;
}

static void report_collisions(sg_step_context *step, const sg_seam_report *report)
{
    sg_physics *physics = step->physics;
    const bool touching = physics->registry.touches.count;
    if (touching) mark_awake(physics, report, true);
    physics->contacts = report->contacts;
    need_memory(step, sg_collisions_update(physics, step->sim, report->contact_count));
    if (touching) mark_awake(physics, report, false);
    if (step->status == SAGE_OK && report->errors)
        step->status =
            sage_error_set(step->error, SAGE_ERROR_LIMIT,
                           "physics ran out of its %" PRIu32 " contacts, or of memory for them, so bodies "
                           "pass through each other; see max_contacts in the level's physics settings",
                           physics->settings.max_contacts);
}

sage_status sg_physics_step(sg_physics *physics, sage_sim *sim, sage_error *error)
{
    sg_step_context step = {physics, sim, SAGE_OK, error};
    sg_physics_flush_removals(physics);
    if (!sg_nodes_to_bodies(&step)) return sg_physics_no_memory(error);
    sg_triggers_prepare(physics, sim);
    need_memory(&step, sg_joints_update(physics, sim));
    sg_twists_undo_jointed(physics, sim);
    need_memory(&step, sg_riders_update(physics, sim));
    sg_lineages_reset(physics, false);
    sg_characters_prepare(physics, sim);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    assert(!physics->constraint_removals.count); // Jolt must not step a constraint whose body is gone

    sg_expect_searches(physics, physics->awake + physics->displaced + physics->controllers.count);
    sg_seam_report report;
    sg_seam_step(physics->seam, sage_sim_dt(sim), physics->motions, &report);

    physics->awake = report.motion_count;
    physics->displaced_visits = physics->displaced = 0; // Jolt tidies its tree as it steps
    sg_characters_move(physics, sim, &report);
    sg_riders_clear(physics);
    report_collisions(&step, &report);
    sg_bodies_to_nodes(&step, report.motion_count);
    need_memory(&step, sg_triggers_update(physics, sim));
    if (step.status == SAGE_OK && !physics->damaged) SG_VALIDATE_PHYSICS(physics, sim);
    return step.status;
}
