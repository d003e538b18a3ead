// Worlds and bodies.
#include "physics/jolt/world.hpp"

#include "physics/jolt/capacity.hpp"
#include "physics/jolt/characters.hpp"
#include "physics/jolt/library.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>

using namespace sg_jolt;

// ---- Worlds ----

static std::unique_ptr<JobSystem> make_jobs([[maybe_unused]] uint32_t threads)
{
#ifndef __EMSCRIPTEN__
    if (threads > 1)
        return std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1);
#endif
    return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
}

sg_seam *sg_seam_create(const sg_seam_desc *desc)
{
    start_jolt();
    std::unique_ptr<sg_seam> seam(new sg_seam);
    seam->desc = *desc;
    if (!open_system(*seam)) return nullptr;
    seam->jobs = make_jobs(desc->threads);
    seam->level_filter.level_bodies = desc->level_bodies;
    seam->listener.touches = std::make_unique<std::atomic<uint8_t>[]>(desc->max_bodies);
    seam->listener.stacks.init(desc->max_bodies, in(desc->gravity));
    seam->paths.latest.resize(desc->max_bodies, NO_PATH);
    seam->jointed.resize(desc->max_bodies, 0);
    return seam.release();
}

void sg_seam_destroy(sg_seam *seam)
{
    delete seam;
}

void sg_seam_optimize(sg_seam *seam)
{
    seam->system.OptimizeBroadPhase();
}

void sg_seam_count(sg_seam *seam, sg_seam_counts *counts)
{
    *counts = {seam->system.GetNumBodies(), static_cast<uint32_t>(seam->characters.size()),
               static_cast<uint32_t>(seam->joints.size()),
               static_cast<uint32_t>(seam->listener.riders.size())};
}

bool sg_seam_has_body(sg_seam *seam, uint32_t id, uint32_t motion, uint32_t shape)
{
    const Body *body = seam->system.GetBodyLockInterfaceNoLock().TryGetBody(BodyID(id));
    if (body == nullptr || !body->IsInBroadPhase()) return false;
    return (seam->character(id) != nullptr) == (motion == SG_SEAM_CHARACTER) &&
           body->IsStatic() == (motion == SG_SEAM_STATIC) &&
           body->IsDynamic() == (motion == SG_SEAM_DYNAMIC) &&
           body->GetShape() == seam->shapes[shape].GetPtr();
}

void World::find_bodies(const AABox &bounds, uint32_t layers, BodyIDVector &found) const
{
    // The broad phase's boxes are as loose as history has left them, so each body's own decides.
    struct Collector final : CollideShapeBodyCollector {
        Collector(const World &world, const AABox &bounds, BodyIDVector &found)
            : world(world), bounds(bounds), found(found)
        {
        }
        void AddHit(const BodyID &id) override
        {
            if (world.body(id).GetWorldSpaceBounds().Overlaps(bounds)) found.push_back(id);
        }
        const World &world;
        const AABox &bounds;
        BodyIDVector &found;
    } collector(*this, bounds, found);
    found.clear();
    system.GetBroadPhaseQuery().CollideAABox(bounds, collector, LayerSet(layers));
    QuickSort(found.begin(), found.end());
}

// ---- Bodies ----

static void create_body(sg_seam *seam, const sg_seam_body &body)
{
    static constexpr EMotionType motions[] = {EMotionType::Static, EMotionType::Kinematic,
                                              EMotionType::Dynamic};
    static constexpr ObjectLayer layers[] = {STILL, DRIVEN, MOVING};
    BodyCreationSettings settings(seam->shapes[body.shape], in(body.position), in(body.rotation),
                                  motions[body.motion], layers[body.motion]);
    settings.mLinearVelocity = in(body.velocity);
    settings.mAngularVelocity = in(body.angular_velocity);
    settings.mFriction = body.friction;
    settings.mRestitution = body.restitution;
    settings.mLinearDamping = body.linear_damping;
    settings.mAngularDamping = body.angular_damping;
    settings.mGravityFactor = body.gravity_scale;
    settings.mAllowSleeping = !(body.flags & SG_SEAM_NEVER_SLEEPS);
    settings.mCollideKinematicVsNonDynamic = body.motion == SG_SEAM_KINEMATIC;
    if (body.flags & SG_SEAM_FIXED_ROTATION)
        settings.mAllowedDOFs =
            EAllowedDOFs::TranslationX | EAllowedDOFs::TranslationY | EAllowedDOFs::TranslationZ;
    if (body.motion == SG_SEAM_DYNAMIC) {
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = body.mass;
    } else {
        // Jolt wants a mass even of a kinematic body, and a mesh has none.
        settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
        settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(Vec3::sReplicate(1), 1);
    }
    seam->bodies().CreateBodyWithID(BodyID(body.id), settings);
}

void sg_seam_add_bodies(sg_seam *seam, const sg_seam_body *bodies, uint32_t count)
{
    BodyInterface &jolt = seam->bodies();
    BodyIDVector still;
    seam->saved.known = false;
    for (const sg_seam_body *body = bodies; body < bodies + count; body++) {
        const BodyID id(body->id);
        if (body->motion == SG_SEAM_CHARACTER)
            add_character(*seam, *body);
        else
            create_body(seam, *body);
        jolt.SetCollisionGroup(id, CollisionGroup(seam->pair_filter, body->layers, body->mask));
        jolt.SetUserData(id, body->flags & SG_SEAM_REPORTS);
        seam->note_placed(id);
        seam->moving_bodies += body->motion != SG_SEAM_STATIC;
        if (body->motion == SG_SEAM_STATIC)
            still.push_back(id);
        else if (body->motion != SG_SEAM_CHARACTER)
            jolt.AddBody(id, body->flags & SG_SEAM_STARTS_ASLEEP ? EActivation::DontActivate
                                                                 : EActivation::Activate);
    }
    if (still.empty()) return;
    const int size = static_cast<int>(still.size());
    jolt.AddBodiesFinalize(still.data(), size, jolt.AddBodiesPrepare(still.data(), size),
                           EActivation::DontActivate);
}

void sg_seam_remove_bodies(sg_seam *seam, const uint32_t *ids, uint32_t count)
{
    seam->saved.known = false;
    for (uint32_t i = 0; i < count; i++) {
        seam->moving_bodies -= !seam->body(BodyID(ids[i])).IsStatic();
        if (seam->characters.erase(ids[i] & SG_SEAM_INDEX_MASK) != 0) continue;
        seam->bodies().RemoveBody(BodyID(ids[i]));
        seam->bodies().DestroyBody(BodyID(ids[i]));
    }
}

static void place(sg_seam *seam, const sg_seam_command &command)
{
    const BodyID id(command.body);
    seam->note_placed(id);
    if (CharacterVirtual *character = seam->character(command.body)) {
        character->SetPosition(in(command.vector));
    } else {
        seam->bodies().SetPositionAndRotation(id, in(command.vector), in(command.rotation),
                                              EActivation::Activate);
    }
}

// More than ten times its own weight would shoot a loose body out from under the load.
static void weigh_down(sg_seam *seam, BodyID id, Vec3Arg force, Vec3Arg torque)
{
    constexpr float MOST_ACCELERATION = 100;
    const float acceleration = force.Length() * seam->body(id).GetMotionProperties()->GetInverseMass();
    const float share = seam->jointed[id.GetIndex()] ? 1 : min(1.0F, MOST_ACCELERATION / acceleration);
    seam->bodies().AddForceAndTorque(id, share * force, share * torque, EActivation::DontActivate);
}

void sg_seam_run(sg_seam *seam, const sg_seam_command *commands, uint32_t count)
{
    BodyInterface &jolt = seam->bodies();
    for (uint32_t i = 0; i < count; i++) {
        const sg_seam_command &command = commands[i];
        const BodyID id(command.body);
        const Vec3 vector = in(command.vector);
        const Vec3 second = in(command.second);
        seam->saved.note(id);
        switch (command.kind) {
        case SG_SEAM_PLACE: place(seam, command); break;
        case SG_SEAM_MOVE_KINEMATIC:
            jolt.MoveKinematic(id, vector, in(command.rotation), command.second.x);
            jolt.ActivateBody(id); // or a slow one would fall asleep on its way
            break;
        case SG_SEAM_VELOCITY: jolt.SetLinearAndAngularVelocity(id, vector, second); break;
        case SG_SEAM_FORCE: jolt.AddForceAndTorque(id, vector, second, EActivation::Activate); break;
        case SG_SEAM_WEIGHT: weigh_down(seam, id, vector, second); break;
        case SG_SEAM_IMPULSE: jolt.AddImpulse(id, vector); break;
        case SG_SEAM_IMPULSE_AT: jolt.AddImpulse(id, vector, second); break;
        case SG_SEAM_ANGULAR_IMPULSE: jolt.AddAngularImpulse(id, vector); break;
        case SG_SEAM_WAKE: jolt.ActivateBody(id); break;
        case SG_SEAM_SLEEP: jolt.DeactivateBody(id); break;
        default:
            jolt.InvalidateContactCache(id);
            seam->forgotten.push_back(id);
            break;
        }
    }
}

sg_seam_motion sg_jolt::motion_of(const Body &body, uint32_t flags)
{
    return {out(body.GetID()),
            flags | (body.IsActive() ? uint32_t{SG_SEAM_AWAKE} : 0),
            out(body.GetPosition()),
            out(body.GetRotation()),
            out(body.GetLinearVelocity()),
            out(body.GetAngularVelocity())};
}

void sg_seam_read_bodies(sg_seam *seam, sg_seam_motion *motions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) motions[i] = motion_of(seam->body(BodyID(motions[i].body)), 0);
}
