// One step of the world.
#include "physics/jolt/capacity.hpp"
#include "physics/jolt/continuous.hpp"
#include "physics/jolt/stream.hpp"
#include "physics/jolt/world.hpp"

using namespace sg_jolt;

namespace
{

// Jolt's solver is made for steps no longer than this.
constexpr float LONGEST_SUBSTEP = 1.001F / 60;
// In metres or radians a second. A body stays awake while it moves faster, in the air and on the ground.
constexpr float DRIFTING = 1e-3F, CREEPING = 0.03F;
// The share by which the velocity of what rolls or glides changes in a substep, at most.
constexpr float STEADY = 0.02F;

struct Push {
    BodyID id;
    Vec3 force, torque;
};

// Jolt forgets forces after each of its steps.
Array<Push> find_pushes(World &world)
{
    Array<Push> pushes;
    for (const BodyID id : world.awake) {
        const Body &body = world.body(id);
        if (!body.IsDynamic()) continue;
        const Push push{id, body.GetAccumulatedForce(), body.GetAccumulatedTorque()};
        if (push.force != Vec3::sZero() || push.torque != Vec3::sZero()) pushes.push_back(push);
    }
    return pushes;
}

uint32_t try_update(World &world, float dt)
{
    world.listener.manifolds = world.pair_filter->pairs = 0;
    world.waking.woken.clear();
    world.waking.listening = true;
    world.listener.stacks.before_update(world.system);
    world.assemblies.before_update(world, dt);
    const EPhysicsUpdateError errors = world.system.Update(dt, 1, &world.temp, world.jobs.get());
    world.assemblies.after_update(world, dt);
    world.waking.listening = false;
    world.contacts_in_use = errors != EPhysicsUpdateError::None
                                ? world.capacity
                                : max(world.listener.manifolds.load(), world.pair_filter->pairs.load() / 4);
    return static_cast<uint32_t>(errors);
}

// Runs Jolt's step, again with more capacity if it runs out.
uint32_t update(World &world, float dt)
{
    reserve_for_step(world);
    const bool can_retry = may_run_out(world) && save_before_update(world);
    const Array<float> joint_loads = can_retry ? world.joint_loads : Array<float>();
    const size_t listed = world.listener.contacts.size();
    uint32_t errors = try_update(world, dt);
    while (errors && can_retry && grow_and_restore(world, state_before_update(world))) {
        world.joint_loads = joint_loads;
        world.listener.contacts.resize(listed);
        for (uint32_t index = 0; index < world.desc.max_bodies; index++) world.listener.forget(index);
        errors = try_update(world, dt);
    }
    world.placed.clear();
    world.restored = false;
    world.forgotten.clear();
    return errors;
}

// Jolt takes anything slower than about 6 cm a second to be at rest, even in the air.
void keep_slow_bodies_awake(World &world, size_t first_path)
{
    for (size_t i = first_path; i < world.paths.all.size(); i++) {
        const Body &body = world.body(world.paths.all[i].id);
        const uint32_t index = body.GetID().GetIndex();
        const Vec3 velocity = body.GetLinearVelocity();
        const float speed = velocity.Length();
        const uint8_t touch = world.listener.touch_of(body);
        // Sleep is what ends rocking, and swaying in a pile or on a joint.
        const bool creeps =
            speed > CREEPING && velocity.IsClose(world.paths.all[i].start_velocity, Square(STEADY * speed));
        if (!(touch & PILED) && !world.jointed[index] &&
            (touch ? creeps : max(speed, body.GetAngularVelocity().Length()) > DRIFTING))
            world.bodies().ResetSleepTimer(body.GetID());
        world.listener.forget(index);
    }
}

uint32_t run_substep(World &world, float dt, float from, float to)
{
    const size_t first_path = world.paths.all.size();
    for (const BodyID id : world.awake)
        if (!is_character(world.body(id))) world.paths.add(still_path(world.body(id)), from, to, from > 0);
    const uint32_t errors = update(world, dt);
    for (const Path &path : world.waking.woken) world.paths.add(path, from, to, true);
    for (size_t i = first_path; i < world.paths.all.size(); i++)
        world.paths.all[i].end = world.body(world.paths.all[i].id).GetCenterOfMassPosition();
    world.listener.stacks.after_update(world.system, world.paths.all.begin() + first_path,
                                       world.paths.all.end());
    stop_fast_bodies(world, first_path, dt);
    keep_slow_bodies_awake(world, first_path);
    return errors;
}

void index_pushers(World &world)
{
    world.pushers.clear();
    if (world.characters.empty()) return;
    for (const Path &path : world.paths.all) {
        const Body &body = world.body(path.id);
        if (body.GetObjectLayer() != DRIVEN) continue;
        const AABox local = body.GetShape()->GetLocalBounds();
        const float radius = Vec3::sMax(local.mMin.Abs(), local.mMax.Abs()).Length();
        world.pushers.add(path.id, swept_bounds(AABox(path.end, radius), path.end - path.start));
    }
    world.pushers.build();
}

} // namespace

void sg_seam_step(sg_seam *seam, float dt, sg_seam_motion *motions, sg_seam_report *report)
{
    World &world = *seam;
    const int substeps = static_cast<int>(ceil(dt / LONGEST_SUBSTEP));
    const float share = 1 / static_cast<float>(substeps);
    world.listener.contacts.clear();
    world.listener.fall = world.system.GetGravity() * (dt * share);
    world.paths.clear();
    for (const auto &[index, character] : world.characters)
        world.paths.add(still_path(world.body(character->GetInnerBodyID())), 0, 1, false);

    world.system.GetActiveBodies(EBodyType::RigidBody, world.awake);
    const Array<Push> pushes = substeps > 1 ? find_pushes(world) : Array<Push>();
    uint32_t errors = run_substep(world, dt * share, 0, share);
    for (int i = 1; i < substeps; i++) {
        for (const Push &push : pushes) world.bodies().AddForceAndTorque(push.id, push.force, push.torque);
        world.system.GetActiveBodies(EBodyType::RigidBody, world.awake);
        errors |=
            run_substep(world, dt * share, share * static_cast<float>(i), share * static_cast<float>(i + 1));
    }

    index_pushers(world);

    uint32_t count = 0;
    for (const Path &path : world.paths.all) {
        const Body &body = world.body(path.id);
        if (path.previous == NO_PATH) motions[count++] = motion_of(body, path.woken ? 0 : SG_SEAM_WAS_AWAKE);
    }
    *report = {count, errors, static_cast<uint32_t>(world.listener.contacts.size()),
               world.listener.contacts.data()};
}

const uint32_t *sg_seam_find_pushers(sg_seam *seam, const sage_vec3 *point, float reach, uint32_t *count)
{
    BodyIDVector &found = seam->found_pushers;
    found.clear();
    seam->pushers.find(AABox(in(*point), reach), found);
    sort_unique(found);
    *count = static_cast<uint32_t>(found.size());
    static_assert(sizeof(BodyID) == sizeof(uint32_t));
    return reinterpret_cast<const uint32_t *>(found.data());
}
