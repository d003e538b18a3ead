// One step of the world.
#include "physics/jolt/characters.hpp"
#include "physics/jolt/world.hpp"

using namespace sg_jolt;

void sg_seam_step(sg_seam *seam, float dt, sg_seam_walker *walkers, uint32_t walker_count,
                  sg_seam_motion *motions, sg_seam_contact *contacts, sg_seam_report *report)
{
    Listener &listener = seam->listener;
    listener.contacts = contacts;
    listener.listed = listener.manifolds = 0;
    move_walkers(*seam, dt, walkers, walker_count, false);

    seam->system.GetActiveBodies(EBodyType::RigidBody, seam->awake);
    seam->assemblies.before_update(*seam, dt);
    const EPhysicsUpdateError errors = seam->system.Update(dt, 1, &seam->temp, seam->jobs.get());
    seam->assemblies.after_update(*seam, dt);
    move_walkers(*seam, dt, walkers, walker_count, true);

    uint32_t count = 0;
    for (const BodyID &id : seam->awake) {
        seam->was_awake[id.GetIndex()] = 1;
        motions[count++] = motion_of(seam->body(id), SG_SEAM_WAS_AWAKE);
    }
    seam->system.GetActiveBodies(EBodyType::RigidBody, seam->awake);
    for (const BodyID &id : seam->awake)
        if (!seam->was_awake[id.GetIndex()]) motions[count++] = motion_of(seam->body(id), 0);
    for (uint32_t i = 0; i < count; i++) seam->was_awake[motions[i].body & SG_SEAM_INDEX_MASK] = 0;
    *report = {count, listener.listed, listener.manifolds, static_cast<uint32_t>(errors)};
}
