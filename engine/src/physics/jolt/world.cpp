// Worlds, bodies, characters, steps and saved state.
#include "physics/jolt/world.hpp"

#include "physics/jolt/library.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

using namespace sg_jolt;

namespace
{

// Roughly what Jolt sets aside.
constexpr uint64_t BYTES_PER_BODY = 200, BYTES_PER_CONTACT = 1400;

struct WalkerFilter final : BodyFilter {
    explicit WalkerFilter(const Body &inner) : inner(inner) {}
    bool ShouldCollideLocked(const Body &body) const override
    {
        return meets(inner.GetCollisionGroup(), body.GetCollisionGroup());
    }
    const Body &inner;
};

// Jolt moves a few bytes at a time, so the common case stays inline.
struct Stream final : StateRecorder {
    explicit Stream(sage_writer bytes) : bytes(bytes) {}
    void WriteBytes(const void *data, size_t size) override
    {
        if (size >= bytes.capacity - bytes.size) return sage_write_bytes(&bytes, data, size);
        memcpy(bytes.data + bytes.size, data, size);
        bytes.size += size;
    }
    void ReadBytes(void *data, size_t size) override
    {
        if (size > bytes.size - position) {
            bytes.failed = true;
            memset(data, 0, size);
            return;
        }
        memcpy(data, bytes.data + position, size);
        position += size;
    }
    bool IsEOF() const override
    {
        return bytes.failed;
    }
    bool IsFailed() const override
    {
        return bytes.failed;
    }

    sage_writer bytes;
    size_t position = 0;
};

} // namespace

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
    [[maybe_unused]] static const bool started = start_jolt();
    if (!has_room(TEMP_BYTES + uint64_t{desc->max_bodies} * BYTES_PER_BODY +
                  uint64_t{desc->max_contacts} * BYTES_PER_CONTACT))
        return nullptr;
    auto *seam = new sg_seam;
    seam->jobs = make_jobs(desc->threads);
    seam->system.Init(desc->max_bodies, 0, desc->max_pairs, desc->max_contacts, seam->layers, seam->layers,
                      seam->layers);
    seam->system.SetGravity(in(desc->gravity));
    seam->system.SetContactListener(&seam->listener);
    seam->listener.capacity = desc->max_contacts;
    seam->level_filter.level_bodies = desc->level_bodies;
    seam->was_awake.resize(desc->max_bodies, 0);
    return seam;
}

void sg_seam_destroy(sg_seam *seam)
{
    delete seam;
}

void sg_seam_optimize(sg_seam *seam)
{
    seam->system.OptimizeBroadPhase();
}

// ---- Bodies ----

// A sweep can report a hit that it misses by its tolerance, which the broad phase lets through or not by how
// loose its boxes have become, and no snapshot holds that. Two empty parts widen the character's own box,
// so that such a hit always gets through.
static RefConst<Shape> with_roomy_bounds(const Shape *capsule)
{
    const Vec3 corner = capsule->GetLocalBounds().mMax + Vec3::sReplicate(0.01F);
    const RefConst<Shape> nothing = new EmptyShape();
    StaticCompoundShapeSettings parts;
    parts.AddShape(Vec3::sZero(), Quat::sIdentity(), capsule);
    parts.AddShape(capsule->GetCenterOfMass() + corner, Quat::sIdentity(), nothing);
    parts.AddShape(capsule->GetCenterOfMass() - corner, Quat::sIdentity(), nothing);
    return parts.Create().Get();
}

static void add_character(sg_seam *seam, const sg_seam_body &body)
{
    CharacterVirtualSettings settings;
    settings.mID = CharacterID(body.id);
    settings.mInnerBodyShape = seam->shapes[body.shape];
    settings.mShape = with_roomy_bounds(settings.mInnerBodyShape);
    settings.mInnerBodyIDOverride = BodyID(body.id);
    settings.mInnerBodyLayer = MOVING;
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -body.support_height);
    settings.mMaxSlopeAngle = body.max_slope;
    settings.mMass = body.mass;
    settings.mMaxStrength = body.strength;
    settings.mEnhancedInternalEdgeRemoval = true;
    seam->characters[body.id & SG_SEAM_INDEX_MASK] =
        new CharacterVirtual(&settings, in(body.position), Quat::sIdentity(), &seam->system);
}

static void create_body(sg_seam *seam, const sg_seam_body &body)
{
    static constexpr EMotionType motions[] = {EMotionType::Static, EMotionType::Kinematic,
                                              EMotionType::Dynamic};
    BodyCreationSettings settings(seam->shapes[body.shape], in(body.position), in(body.rotation),
                                  motions[body.motion], body.motion == SG_SEAM_STATIC ? STILL : MOVING);
    settings.mLinearVelocity = in(body.velocity);
    settings.mAngularVelocity = in(body.angular_velocity);
    settings.mFriction = body.friction;
    settings.mRestitution = body.restitution;
    settings.mLinearDamping = body.linear_damping;
    settings.mAngularDamping = body.angular_damping;
    settings.mGravityFactor = body.gravity_scale;
    settings.mAllowSleeping = !(body.flags & SG_SEAM_NEVER_SLEEPS);
    if (body.flags & SG_SEAM_CONTINUOUS) settings.mMotionQuality = EMotionQuality::LinearCast;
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
    for (const sg_seam_body *body = bodies; body < bodies + count; body++) {
        const BodyID id(body->id);
        if (body->motion == SG_SEAM_CHARACTER)
            add_character(seam, *body);
        else
            create_body(seam, *body);
        jolt.SetCollisionGroup(id, CollisionGroup(seam->pair_filter, body->layers, body->mask));
        jolt.SetUserData(id, body->flags & SG_SEAM_REPORTS);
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
    for (uint32_t i = 0; i < count; i++) {
        if (seam->characters.erase(ids[i] & SG_SEAM_INDEX_MASK) != 0) continue;
        seam->bodies().RemoveBody(BodyID(ids[i]));
        seam->bodies().DestroyBody(BodyID(ids[i]));
    }
}

static void place(sg_seam *seam, const sg_seam_command &command)
{
    const BodyID id(command.body);
    if (CharacterVirtual *character = seam->character(command.body)) {
        character->SetPosition(in(command.vector));
        character->RefreshContacts({}, {}, WalkerFilter(seam->body(id)), {}, seam->temp);
    } else {
        seam->bodies().SetPositionAndRotation(id, in(command.vector), in(command.rotation),
                                              EActivation::Activate);
    }
}

void sg_seam_run(sg_seam *seam, const sg_seam_command *commands, uint32_t count)
{
    BodyInterface &jolt = seam->bodies();
    for (uint32_t i = 0; i < count; i++) {
        const sg_seam_command &command = commands[i];
        const BodyID id(command.body);
        const Vec3 vector = in(command.vector);
        const Vec3 second = in(command.second);
        switch (command.kind) {
        case SG_SEAM_PLACE: place(seam, command); break;
        case SG_SEAM_SWEEP: jolt.MoveKinematic(id, vector, in(command.rotation), command.second.x); break;
        case SG_SEAM_VELOCITY: jolt.SetLinearAndAngularVelocity(id, vector, second); break;
        case SG_SEAM_FORCE: jolt.AddForceAndTorque(id, vector, second, EActivation::Activate); break;
        case SG_SEAM_IMPULSE: jolt.AddImpulse(id, vector); break;
        case SG_SEAM_IMPULSE_AT: jolt.AddImpulse(id, vector, second); break;
        case SG_SEAM_ANGULAR_IMPULSE: jolt.AddAngularImpulse(id, vector); break;
        case SG_SEAM_WAKE: jolt.ActivateBody(id); break;
        case SG_SEAM_SLEEP: jolt.DeactivateBody(id); break;
        default: jolt.InvalidateContactCache(id); break;
        }
    }
}

static sg_seam_motion motion_of(const Body &body, uint32_t flags)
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

// ---- Characters ----

static void read_walker(const CharacterVirtual &character, sg_seam_walker &walker)
{
    walker.position = out(character.GetPosition());
    walker.ground_state = static_cast<uint32_t>(character.GetGroundState());
    walker.ground_body = out(character.GetGroundBodyID());
    walker.ground_normal = out(character.GetGroundNormal());
    walker.ground_velocity = out(character.GetGroundVelocity());
}

void sg_seam_read_walkers(sg_seam *seam, sg_seam_walker *walkers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        CharacterVirtual &character = *seam->character(walkers[i].body);
        character.UpdateGroundVelocity();
        read_walker(character, walkers[i]);
    }
}

static void move_walker(sg_seam *seam, float dt, sg_seam_walker &walker)
{
    CharacterVirtual &character = *seam->character(walker.body);
    const Body &inner = seam->body(BodyID(walker.body));
    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = Vec3(0, walker.step_up, 0);
    settings.mStickToFloorStepDown = Vec3(0, -walker.step_down, 0);
    character.SetLinearVelocity(in(walker.velocity));
    character.ExtendedUpdate(dt, in(walker.gravity), settings, {}, {}, WalkerFilter(inner), {}, seam->temp);
    read_walker(character, walker);
    for (const CharacterVirtual::Contact &contact : character.GetActiveContacts())
        if (contact.mHadCollision && (inner.GetUserData() | seam->bodies().GetUserData(contact.mBodyB)) != 0)
            seam->listener.list(
                {out(contact.mBodyB), walker.body, out(contact.mPosition), out(contact.mContactNormal)});
}

// ---- Stepping ----

void sg_seam_step(sg_seam *seam, float dt, sg_seam_walker *walkers, uint32_t walker_count,
                  sg_seam_motion *motions, sg_seam_contact *contacts, sg_seam_report *report)
{
    Listener &listener = seam->listener;
    listener.contacts = contacts;
    listener.listed = listener.manifolds = 0;
    for (uint32_t i = 0; i < walker_count; i++)
        if (!walkers[i].late) move_walker(seam, dt, walkers[i]);

    seam->system.GetActiveBodies(EBodyType::RigidBody, seam->awake);
    const EPhysicsUpdateError errors = seam->system.Update(dt, 1, &seam->temp, seam->jobs.get());
    for (uint32_t i = 0; i < walker_count; i++)
        if (walkers[i].late) move_walker(seam, dt, walkers[i]);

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

// ---- Saved state ----

bool sg_seam_save(sg_seam *seam, sage_writer *state)
{
    state->size = 0;
    state->failed = false;
    Stream stream(*state);
    seam->system.SaveState(stream, EStateRecorderState::All, &seam->level_filter);
    for (const auto &[index, character] : seam->characters) character->SaveState(stream);
    *state = stream.bytes;
    return !stream.IsFailed();
}

bool sg_seam_restore(sg_seam *seam, const sage_writer *state)
{
    Stream stream(*state);
    if (!seam->system.RestoreState(stream)) return false;
    for (const auto &[index, character] : seam->characters) character->RestoreState(stream);
    return !stream.IsFailed() && stream.position == state->size;
}
