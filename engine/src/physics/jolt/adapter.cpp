// The seam over native Jolt. It makes only calls that the npm build has too. How layers are filtered is
// its own affair, since this build's object layers are too narrow to hold a mask.
#include <Jolt/Jolt.h>

#include "physics/seam.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

using namespace JPH;

namespace
{

constexpr ObjectLayer STILL = 0, MOVING = 1;
// Covers the default limits. A larger step falls back on malloc.
constexpr uint TEMP_BYTES = 32 * 1024 * 1024;

Vec3 in(sage_vec3 v)
{
    return {v.x, v.y, v.z};
}
Quat in(sage_quat q)
{
    return {q.x, q.y, q.z, q.w};
}
sage_vec3 out(Vec3Arg v)
{
    return {v.GetX() + 0.0F, v.GetY() + 0.0F, v.GetZ() + 0.0F};
}
sage_quat out(QuatArg q)
{
    return {q.GetX() + 0.0F, q.GetY() + 0.0F, q.GetZ() + 0.0F, q.GetW() + 0.0F};
}
uint32_t out(const BodyID &id)
{
    return id.GetIndexAndSequenceNumber();
}

uint64_t pair_key(uint32_t a, uint32_t b)
{
    return uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

struct Layers final : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override
    {
        return BroadPhaseLayer(static_cast<BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(BroadPhaseLayer) const override
    {
        return "layer";
    }
#endif
};

// A body's group id is its layers, and its sub-group id its mask.
bool meets(const CollisionGroup &a, const CollisionGroup &b)
{
    return (a.GetGroupID() & b.GetSubGroupID()) != 0 && (b.GetGroupID() & a.GetSubGroupID()) != 0;
}

struct PairFilter final : GroupFilter {
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override
    {
        return meets(a, b);
    }
};

struct WalkerFilter final : BodyFilter {
    explicit WalkerFilter(const Body &inner) : inner(inner) {}
    bool ShouldCollideLocked(const Body &body) const override
    {
        return meets(inner.GetCollisionGroup(), body.GetCollisionGroup());
    }
    const Body &inner;
};

struct MaskFilter final : BodyFilter {
    explicit MaskFilter(uint32_t mask) : mask(mask) {}
    bool ShouldCollideLocked(const Body &body) const override
    {
        return (body.GetCollisionGroup().GetGroupID() & mask) != 0;
    }
    uint32_t mask;
};

struct LevelFilter final : StateRecorderFilter {
    bool ShouldSaveBody(const Body &body) const override
    {
        return body.GetID().GetIndex() >= level_bodies;
    }
    uint32_t level_bodies = 0;
};

// A body's user data is its SG_SEAM_REPORTS flag.
struct Listener final : ContactListener {
    ValidateResult OnContactValidate(const Body &a, const Body &b, RVec3Arg,
                                     const CollideShapeResult &) override
    {
        return std::binary_search(apart.begin(), apart.end(), pair_key(out(a.GetID()), out(b.GetID())))
                   ? ValidateResult::RejectAllContactsForThisBodyPair
                   : ValidateResult::AcceptAllContactsForThisBodyPair;
    }
    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                        ContactSettings &) override
    {
        manifolds.fetch_add(1, std::memory_order_relaxed);
        if ((a.GetUserData() | b.GetUserData()) != 0)
            list({out(a.GetID()), out(b.GetID()), out(manifold.GetWorldSpaceContactPointOn1(0)),
                  out(manifold.mWorldSpaceNormal)});
    }
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override
    {
        OnContactAdded(a, b, manifold, settings);
    }
    void list(const sg_seam_contact &contact)
    {
        const uint32_t index = listed.fetch_add(1, std::memory_order_relaxed);
        if (index < capacity) contacts[index] = contact;
    }

    Array<uint64_t> apart; // sorted pairs that a joint keeps from colliding
    sg_seam_contact *contacts = nullptr;
    uint32_t capacity = 0;
    std::atomic<uint32_t> listed, manifolds;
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

struct sg_seam_state {
    sage_writer bytes;
};

// Members are destroyed last to first, and characters and constraints need the system.
struct sg_seam {
    Layers layers;
    Listener listener;
    LevelFilter level_filter;
    Ref<GroupFilter> pair_filter = new PairFilter;
    TempAllocatorImplWithMallocFallback temp{TEMP_BYTES};
    std::unique_ptr<JobSystem> jobs;
    PhysicsSystem system;
    Array<RefConst<Shape>> shapes;
    std::map<uint32_t, Ref<CharacterVirtual>> characters; // by body index
    Array<Ref<TwoBodyConstraint>> joints;
    BodyIDVector awake;
    Array<uint8_t> was_awake; // by body index; all zero between steps

    BodyInterface &bodies()
    {
        return system.GetBodyInterfaceNoLock();
    }
    const Body &body(BodyID id) const
    {
        return *system.GetBodyLockInterfaceNoLock().TryGetBody(id);
    }
    CharacterVirtual *character(uint32_t id)
    {
        const auto found = characters.find(id & SG_SEAM_INDEX_MASK);
        return found == characters.end() ? nullptr : found->second.GetPtr();
    }
};

// ---- Worlds ----

sg_seam *sg_seam_create(const sg_seam_desc *desc)
{
    // Jolt's allocator and type registry are one to a process, and a host may have set them up already.
    static std::once_flag registered;
    std::call_once(registered, [] {
        if (Factory::sInstance) return;
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    });
    auto *seam = new (std::nothrow) sg_seam;
    if (!seam) return nullptr;
    if (desc->threads > 1)
        seam->jobs =
            std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, desc->threads - 1);
    else
        seam->jobs = std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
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

// ---- Shapes ----

static Ref<ShapeSettings> part_settings(const sg_seam_part &part, const sage_vec3 *points,
                                        const uint32_t *indices)
{
    switch (part.kind) {
    case SG_SEAM_BOX: return new BoxShapeSettings(in(part.half), part.convex_radius);
    case SG_SEAM_SPHERE: return new SphereShapeSettings(part.half.x);
    case SG_SEAM_CAPSULE: return new CapsuleShapeSettings(part.half.y, part.half.x);
    case SG_SEAM_CYLINDER: return new CylinderShapeSettings(part.half.y, part.half.x, part.convex_radius);
    case SG_SEAM_HULL: {
        auto *hull = new ConvexHullShapeSettings;
        hull->mMaxConvexRadius = part.convex_radius;
        for (uint32_t i = 0; i < part.point_count; i++)
            hull->mPoints.push_back(in(points[part.first_point + i]));
        return hull;
    }
    default: {
        auto *mesh = new MeshShapeSettings;
        for (uint32_t i = part.first_point; i < part.first_point + part.point_count; i++)
            mesh->mTriangleVertices.emplace_back(points[i].x, points[i].y, points[i].z);
        for (uint32_t i = part.first_index; i < part.first_index + part.index_count; i += 3)
            mesh->mIndexedTriangles.emplace_back(indices[i], indices[i + 1], indices[i + 2], 0);
        mesh->Sanitize();
        return mesh;
    }
    }
}

bool sg_seam_make_shape(sg_seam *seam, uint32_t shape, const sg_seam_part *parts, uint32_t part_count,
                        const sage_vec3 *points, const uint32_t *indices, sage_vec3 *center)
{
    Ref<ShapeSettings> settings;
    if (part_count == 1) {
        settings = part_settings(*parts, points, indices);
        if (in(parts->position) != Vec3::sZero() || in(parts->rotation) != Quat::sIdentity())
            settings = new RotatedTranslatedShapeSettings(in(parts->position), in(parts->rotation), settings);
    } else {
        auto *compound = new StaticCompoundShapeSettings;
        settings = compound;
        for (const sg_seam_part *part = parts; part < parts + part_count; part++)
            compound->AddShape(in(part->position), in(part->rotation), part_settings(*part, points, indices));
    }
    const Shape::ShapeResult result = settings->Create();
    if (!result.IsValid()) return false;
    while (seam->shapes.size() <= shape) seam->shapes.emplace_back();
    seam->shapes[shape] = result.Get();
    *center = out(result.Get()->GetCenterOfMass());
    return true;
}

void sg_seam_free_shape(sg_seam *seam, uint32_t shape)
{
    seam->shapes[shape] = nullptr;
}

// ---- Bodies ----

static void add_character(sg_seam *seam, const sg_seam_body &body)
{
    CharacterVirtualSettings settings;
    settings.mID = CharacterID(body.id);
    settings.mShape = settings.mInnerBodyShape = seam->shapes[body.shape];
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

// ---- Joints ----

template <class Settings> static Settings *between(const sg_seam_joint &joint)
{
    auto *settings = new Settings;
    settings->mSpace = EConstraintSpace::LocalToBodyCOM;
    settings->mPoint1 = in(joint.first.point);
    settings->mPoint2 = in(joint.second.point);
    return settings;
}

static Ref<TwoBodyConstraintSettings> joint_settings(const sg_seam_joint &joint)
{
    const auto orient = [&](Vec3 &axis1, Vec3 &normal1, Vec3 &axis2, Vec3 &normal2) {
        axis1 = in(joint.first.axis);
        normal1 = in(joint.first.normal);
        axis2 = in(joint.second.axis);
        normal2 = in(joint.second.normal);
    };
    switch (joint.kind) {
    case SG_SEAM_FIXED: {
        auto *fixed = between<FixedConstraintSettings>(joint);
        orient(fixed->mAxisX1, fixed->mAxisY1, fixed->mAxisX2, fixed->mAxisY2);
        return fixed;
    }
    case SG_SEAM_HINGE: {
        auto *hinge = between<HingeConstraintSettings>(joint);
        orient(hinge->mHingeAxis1, hinge->mNormalAxis1, hinge->mHingeAxis2, hinge->mNormalAxis2);
        return hinge;
    }
    case SG_SEAM_SLIDER: {
        auto *slider = between<SliderConstraintSettings>(joint);
        orient(slider->mSliderAxis1, slider->mNormalAxis1, slider->mSliderAxis2, slider->mNormalAxis2);
        return slider;
    }
    default: return between<DistanceConstraintSettings>(joint);
    }
}

template <class Motored> static Motored &motored(TwoBodyConstraint &constraint, const sg_seam_joint &joint)
{
    auto &typed = static_cast<Motored &>(constraint);
    MotorSettings &motor = typed.GetMotorSettings();
    motor.mSpringSettings.mFrequency = SG_SEAM_MOTOR_FREQUENCY;
    motor.mMaxForceLimit = motor.mMaxTorqueLimit = joint.strength;
    motor.mMinForceLimit = motor.mMinTorqueLimit = -joint.strength;
    typed.SetLimits(joint.min, joint.max);
    typed.SetMotorState(static_cast<EMotorState>(joint.motor));
    return typed;
}

static void tune(TwoBodyConstraint &constraint, const sg_seam_joint &joint)
{
    if (joint.kind == SG_SEAM_HINGE) {
        auto &hinge = motored<HingeConstraint>(constraint, joint);
        hinge.SetMaxFrictionTorque(joint.friction);
        hinge.SetTargetAngularVelocity(joint.target);
        hinge.SetTargetAngle(joint.target);
    } else if (joint.kind == SG_SEAM_SLIDER) {
        auto &slider = motored<SliderConstraint>(constraint, joint);
        slider.SetMaxFrictionForce(joint.friction);
        slider.SetTargetVelocity(joint.target);
        slider.SetTargetPosition(joint.target);
    } else if (joint.kind == SG_SEAM_DISTANCE) {
        static_cast<DistanceConstraint &>(constraint).SetDistance(joint.min, joint.max);
    }
}

void sg_seam_set_joints(sg_seam *seam, const sg_seam_joint *joints, uint32_t count)
{
    Array<Ref<TwoBodyConstraint>> previous;
    previous.swap(seam->joints);
    for (const Ref<TwoBodyConstraint> &constraint : previous) seam->system.RemoveConstraint(constraint);
    Array<uint64_t> &apart = seam->listener.apart;
    apart.clear();
    for (uint32_t i = 0; i < count; i++) {
        const sg_seam_joint &joint = joints[i];
        TwoBodyConstraint *constraint =
            joint.keep != SG_SEAM_NONE
                ? previous[joint.keep].GetPtr()
                : seam->bodies().CreateConstraint(joint_settings(joint), BodyID(joint.first.body),
                                                  BodyID(joint.second.body));
        seam->joints.emplace_back(constraint);
        tune(*constraint, joint);
        seam->system.AddConstraint(constraint);
        if (!joint.collide) apart.push_back(pair_key(joint.first.body, joint.second.body));
    }
    std::sort(apart.begin(), apart.end());
}

void sg_seam_read_joints(sg_seam *seam, float *positions)
{
    for (const TwoBodyConstraint *joint : seam->joints) {
        float position = 0;
        if (joint->GetSubType() == EConstraintSubType::Hinge)
            position = static_cast<const HingeConstraint *>(joint)->GetCurrentAngle();
        if (joint->GetSubType() == EConstraintSubType::Slider)
            position = static_cast<const SliderConstraint *>(joint)->GetCurrentPosition();
        *positions++ = position + 0.0F;
    }
}

// ---- Stepping ----

void sg_seam_step(sg_seam *seam, float dt, sg_seam_walker *walkers, uint32_t walker_count,
                  sg_seam_motion *motions, sg_seam_contact *contacts, sg_seam_report *report)
{
    Listener &listener = seam->listener;
    listener.contacts = contacts;
    listener.listed = listener.manifolds = 0;
    for (uint32_t i = 0; i < walker_count; i++) move_walker(seam, dt, walkers[i]);

    seam->system.GetActiveBodies(EBodyType::RigidBody, seam->awake);
    const EPhysicsUpdateError errors = seam->system.Update(dt, 1, &seam->temp, seam->jobs.get());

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

// ---- Queries ----

template <class Found> static void find(sg_seam *seam, const sg_seam_query &query, Found found)
{
    const NarrowPhaseQuery &world = seam->system.GetNarrowPhaseQueryNoLock();
    const BroadPhaseLayerFilter all;
    const SpecifiedBroadPhaseLayerFilter moving(BroadPhaseLayer{MOVING});
    const BroadPhaseLayerFilter &trees = query.moving_only ? moving : all;
    const MaskFilter filter(query.mask);
    const Vec3 origin = in(query.position);
    if (query.kind == SG_SEAM_RAY) {
        const RRayCast ray(origin, in(query.travel));
        RayCastSettings settings;
        settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
        AllHitCollisionCollector<CastRayCollector> all_hits;
        world.CastRay(ray, settings, all_hits, trees, {}, filter);
        for (const RayCastResult &hit : all_hits.mHits) {
            const Vec3 point = ray.GetPointOnRay(hit.mFraction);
            found(hit.mBodyID, hit.mSubShapeID2, hit.mFraction, point,
                  seam->body(hit.mBodyID).GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, point));
        }
        return;
    }
    const Shape *shape = seam->shapes[query.shape];
    const Vec3 scale = Vec3::sReplicate(1);
    const RMat44 start =
        RMat44::sRotationTranslation(in(query.rotation), origin).PreTranslated(shape->GetCenterOfMass());
    if (query.kind == SG_SEAM_SHAPE_CAST) {
        ShapeCastSettings settings;
        settings.mBackFaceModeTriangles = settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
        AllHitCollisionCollector<CastShapeCollector> all_hits;
        world.CastShape(RShapeCast(shape, scale, start, in(query.travel)), settings, origin, all_hits, trees,
                        {}, filter);
        for (const ShapeCastResult &hit : all_hits.mHits)
            found(hit.mBodyID2, hit.mSubShapeID2, hit.mFraction, origin + hit.mContactPointOn2,
                  -hit.mPenetrationAxis);
    } else {
        CollideShapeSettings settings;
        settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        settings.mMaxSeparationDistance = query.margin;
        AllHitCollisionCollector<CollideShapeCollector> all_hits;
        world.CollideShape(shape, scale, start, settings, origin, all_hits, trees, {}, filter);
        for (const CollideShapeResult &hit : all_hits.mHits)
            found(hit.mBodyID2, hit.mSubShapeID2, 0.0F, origin + hit.mContactPointOn2, -hit.mPenetrationAxis);
    }
}

uint32_t sg_seam_find(sg_seam *seam, const sg_seam_query *queries, uint32_t count, sg_seam_hit *hits,
                      uint32_t capacity)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        find(seam, queries[i],
             [&](BodyID body, SubShapeID part, float fraction, Vec3Arg point, Vec3Arg normal) {
                 if (total < capacity)
                     hits[total] = {i, out(body), part.GetValue(), fraction + 0.0F, out(point), out(normal)};
                 total++;
             });
    return total;
}

// ---- Saved state ----

sg_seam_state *sg_seam_state_create(const sage_allocator *allocator)
{
    auto *state = static_cast<sg_seam_state *>(sage_allocate(allocator, 1, sizeof(sg_seam_state)));
    if (state) state->bytes.allocator = *allocator;
    return state;
}

void sg_seam_state_destroy(sg_seam_state *state)
{
    if (!state) return;
    const sage_allocator allocator = state->bytes.allocator;
    sage_writer_free(&state->bytes);
    sage_free(&allocator, state);
}

bool sg_seam_save(sg_seam *seam, sg_seam_state *state)
{
    state->bytes.size = 0;
    state->bytes.failed = false;
    Stream stream(state->bytes);
    seam->system.SaveState(stream, EStateRecorderState::All, &seam->level_filter);
    for (const auto &[index, character] : seam->characters) character->SaveState(stream);
    state->bytes = stream.bytes;
    return !stream.IsFailed();
}

bool sg_seam_restore(sg_seam *seam, const sg_seam_state *state)
{
    Stream stream(state->bytes);
    if (!seam->system.RestoreState(stream)) return false;
    for (const auto &[index, character] : seam->characters) character->RestoreState(stream);
    return !stream.IsFailed() && stream.position == state->bytes.size;
}

uint32_t sg_seam_state_export(const sg_seam_state *state, uint8_t *bytes, uint32_t capacity)
{
    if (state->bytes.size <= capacity) std::copy_n(state->bytes.data, state->bytes.size, bytes);
    return static_cast<uint32_t>(state->bytes.size);
}

bool sg_seam_state_import(sg_seam_state *state, const uint8_t *bytes, uint32_t size)
{
    state->bytes.size = 0;
    state->bytes.failed = false;
    sage_write_bytes(&state->bytes, bytes, size);
    return !state->bytes.failed;
}
