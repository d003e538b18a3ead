// The life of an entity's body, character or trigger, and how it follows its node.
#include "physics/state.h"

#include <inttypes.h>

// A body that is moved less than this stays about where the broad phase has it.
#define STRAY_DISTANCE 0.5F
// A kinematic body that would go faster in its very first step is only being put in its place.
#define FASTEST_START 200.0F
// Bodies added one by one deepen Jolt's tree and use up its nodes, until a step or this many rebuild it.
#define ADDS_BEFORE_REBUILD 256
// Passing this many strays in a search costs about what one body adds to a rebuild.
#define VISITS_PER_BODY 64

_Static_assert((int)SG_STATIC == SG_SEAM_STATIC && (int)SG_KINEMATIC == SG_SEAM_KINEMATIC &&
                   (int)SG_DYNAMIC == SG_SEAM_DYNAMIC && (int)SG_CHARACTER == SG_SEAM_CHARACTER,
               "a role is passed as a motion");

static uint64_t map_key(sage_id entity, bool trigger)
{
    return entity << 1 | trigger;
}

sg_slot *sg_slot_find(const sg_physics *physics, sage_id entity, bool trigger)
{
    size_t index;
    if (!physics || !sg_table_get(&physics->slot_map, map_key(entity, trigger), &index)) return NULL;
    return &physics->ledger.slots.items[index];
}

sg_slot *sg_slot_of_body(const sg_physics *physics, uint32_t body)
{
    const uint32_t index = (body & SG_SEAM_INDEX_MASK) - physics->level_bodies;
    if (index >= physics->ledger.slots.count) return NULL;
    sg_slot *slot = &physics->ledger.slots.items[index];
    return slot->entity && slot->role != SG_TRIGGER && sg_slot_body(physics, slot) == body ? slot : NULL;
}

// ---- Talking to Jolt ----

static void rebuild_broad_phase(sg_physics *physics)
{
    sg_seam_optimize(physics->seam);
    physics->stray_visits = physics->strays = physics->added = 0;
}

static size_t body_count(const sg_physics *physics)
{
    return physics->level_bodies + physics->ledger.slots.count;
}

void sg_expect_searches(sg_physics *physics, size_t count)
{
    physics->stray_visits += (uint64_t)count * physics->strays;
    if (physics->stray_visits / VISITS_PER_BODY > ADDS_BEFORE_REBUILD + body_count(physics))
        rebuild_broad_phase(physics);
}

void sg_run(sg_physics *physics, uint32_t kind, uint32_t body, sage_vec3 vector, sage_vec3 second)
{
    sg_seam_run(physics->seam,
                &(sg_seam_command){.kind = kind, .body = body, .vector = vector, .second = second}, 1);
}

void sg_wake(sg_physics *physics, uint32_t body)
{
    const sg_slot *slot = sg_slot_of_body(physics, body);
    // A kinematic body looks for what it touches only while it is awake.
    if (slot && (slot->role == SG_DYNAMIC || slot->role == SG_KINEMATIC))
        sg_run(physics, SG_SEAM_WAKE, body, (sage_vec3){0}, (sage_vec3){0});
}

sg_seam_motion sg_slot_motion(sg_physics *physics, const sg_slot *slot)
{
    sg_seam_motion motion = {.body = sg_slot_body(physics, slot)};
    sg_seam_read_bodies(physics->seam, &motion, 1);
    return motion;
}

// Jolt leaves what slept on a body hanging in the air, or lets it fall asleep there. Its own remedy goes by
// bounds that a restore does not bring back, so this asks for real overlaps.
static void wake_neighbours(sg_physics *physics, const sg_slot *slot)
{
    if (slot->role == SG_TRIGGER) return;
    const sg_seam_motion motion = sg_slot_motion(physics, slot);
    // Its overlap with itself would cost many times the rest.
    const sg_seam_query query = {.kind = SG_SEAM_OVERLAP,
                                 .shape = slot->shape,
                                 .mask = SAGE_ALL_LAYERS,
                                 .ignores = true,
                                 .ignored = motion.body,
                                 .moving_only = true,
                                 .position = motion.position,
                                 .rotation = motion.rotation,
                                 .margin = SG_NEIGHBOUR_GAP};
    if (sg_find_hits(physics, &query, 1)) {
        for (size_t i = 0; i < physics->hits.count; i++) sg_wake(physics, physics->hits.items[i].body);
        return;
    }
    // With no memory to tell which, all wake.
    for (size_t i = 0; i < physics->ledger.slots.count; i++)
        sg_wake(physics, sg_slot_body(physics, &physics->ledger.slots.items[i]));
}

// ---- Making and unmaking ----

static sage_status draw_up(sage_entity entity, bool trigger, sage_vec3 scale, sg_blueprint *blueprint,
                           sage_error *error)
{
    *blueprint = (sg_blueprint){0};
    const bool walks = sage_entity_get(entity, &sage_character) != NULL;
    if (trigger) return sg_trigger_blueprint(entity, scale, blueprint, error);
    if (walks && sage_entity_get(entity, &sage_body))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a class can have a body or a character, but not both");
    return walks ? sg_character_blueprint(entity, blueprint, error)
                 : sg_body_blueprint(entity, scale, blueprint, error);
}

static uint64_t settings_of(const sg_blueprint *blueprint)
{
    sg_seam_body body = blueprint->body;
    body.velocity = body.angular_velocity = (sage_vec3){0};
    body.flags &= ~(uint32_t)SG_SEAM_STARTS_ASLEEP;
    return sage_hash_bytes(sage_hash_u64(sg_solid_key(&blueprint->solid), blueprint->role), &body,
                           sizeof body);
}

// Fills a free slot, whose pose and sequence are set.
static void fill(sg_physics *physics, sg_slot *slot, sage_id entity, const sg_blueprint *blueprint,
                 uint32_t shape)
{
    const uint32_t index = (uint32_t)(slot - physics->ledger.slots.items);
    assert(entity && !sg_slot_find(physics, entity, blueprint->role == SG_TRIGGER));
    slot->entity = entity;
    slot->settings = settings_of(blueprint);
    slot->shape = shape;
    slot->role = (uint8_t)blueprint->role;
    slot->flags = blueprint->pushed ? SG_PUSHED : 0;
    sg_index_pool_mark(&physics->slot_pool, index, true);
    sg_table_put_reserved(&physics->slot_map, map_key(entity, slot->role == SG_TRIGGER), index);
    if (slot->role == SG_TRIGGER) return;

    sg_seam_body body = blueprint->body;
    body.id = sg_slot_body(physics, slot);
    body.shape = shape;
    body.motion = slot->role;
    body.position = sage_vec3_add(slot->pose.position, body.position);
    body.rotation = sage_quat_normalize(slot->pose.rotation);
    sg_seam_add_bodies(physics->seam, &body, 1);
    physics->strays++;
    if (++physics->added > ADDS_BEFORE_REBUILD + body_count(physics) / 4) rebuild_broad_phase(physics);
}

void sg_slot_clear(sg_physics *physics, sg_slot *slot)
{
    assert(slot->entity && !physics->riders.count);
    if (slot->role != SG_TRIGGER) {
        const uint32_t body = sg_slot_body(physics, slot);
        sg_joints_release(physics, body, false);
        sg_seam_remove_bodies(physics->seam, &body, 1);
    }
    sg_shape_release(physics, slot->shape);
    sg_index_pool_mark(&physics->slot_pool, (uint32_t)(slot - physics->ledger.slots.items), false);
    sg_table_remove(&physics->slot_map, map_key(slot->entity, slot->role == SG_TRIGGER));
    *slot = (sg_slot){.sequence = (uint8_t)(slot->sequence + 1)};
}

// Takes a slot out of a running world, where others may lean on it.
static void withdraw(sg_physics *physics, sg_slot *slot)
{
    wake_neighbours(physics, slot);
    if (slot->role != SG_TRIGGER) sg_joints_release(physics, sg_slot_body(physics, slot), true);
    sg_slot_clear(physics, slot);
}

void sg_slot_place(sg_physics *physics, sage_entity entity, sg_slot *slot)
{
    if (slot->role == SG_TRIGGER) return;
    slot->flags &= (uint8_t)~SG_TWISTED;
    sg_seam_command command = {.kind = SG_SEAM_PLACE,
                               .body = sg_slot_body(physics, slot),
                               .vector = slot->pose.position,
                               .rotation = sage_quat_normalize(slot->pose.rotation)};
    if (slot->role == SG_CHARACTER) command.vector = sg_character_feet(entity, command.vector);
    sg_seam_run(physics->seam, &command, 1);
}

static uint16_t count_teleports(sage_sim *sim, const sage_node_state *node)
{
    uint16_t count = node->teleports;
    while (node->parent && (node = sage_entity_get(sage_sim_entity(sim, node->parent), &sage_node)))
        count = (uint16_t)(count + node->teleports);
    return count;
}

static sage_status check_pose(const sage_transform *pose, sage_error *error)
{
    const sage_status status = sg_check_vector("the node's position", pose->position, error);
    return status != SAGE_OK ? status : sg_check_vector("the node's scale", pose->scale, error);
}

sage_status sg_slot_add(sg_physics *physics, sage_entity entity, bool trigger, sage_error *error)
{
    const uint32_t index = sg_index_pool_lowest_free(&physics->slot_pool);
    if (index == SG_NO_INDEX)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "there are already %" PRIu32
                              " bodies, characters and triggers; raise max_bodies in "
                              "the level's physics settings",
                              physics->settings.max_bodies);
    const sage_node_state *node = sage_entity_get(entity, &sage_node);
    const sage_transform pose = sg_node_world(entity.sim, node);
    sg_blueprint blueprint;
    uint32_t shape = 0;
    sage_status status = check_pose(&pose, error);
    if (status == SAGE_OK) status = draw_up(entity, trigger, pose.scale, &blueprint, error);
    if (status == SAGE_OK) status = sg_shape_acquire(physics, &blueprint.solid, &shape, error);
    if (status != SAGE_OK) return status;

    sg_slot *slot = &physics->ledger.slots.items[index];
    assert(index <= physics->ledger.slots.count);
    if (index == physics->ledger.slots.count)
        physics->ledger.slots.items[physics->ledger.slots.count++] = (sg_slot){0};
    slot->pose = pose;
    slot->teleports = count_teleports(entity.sim, node);
    fill(physics, slot, entity.id, &blueprint, shape);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    return SAGE_OK;
}

sage_status sg_slot_revive(sg_physics *physics, sage_sim *sim, sg_slot *slot, const sg_slot *saved,
                           sage_error *error)
{
    const sage_entity entity = sage_sim_entity(sim, saved->entity);
    const bool trigger = saved->role == SG_TRIGGER;
    if (sg_slot_find(physics, entity.id, trigger))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot gives an entity two bodies");
    sg_blueprint blueprint;
    uint32_t shape = 0;
    sage_status status = draw_up(entity, trigger, saved->pose.scale, &blueprint, error);
    if (status == SAGE_OK && blueprint.role != saved->role)
        status = sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's bodies do not match its entities");
    if (status == SAGE_OK) status = sg_shape_acquire(physics, &blueprint.solid, &shape, error);
    if (status != SAGE_OK) return status;
    *slot = *saved;
    fill(physics, slot, entity.id, &blueprint, shape);
    slot->flags = saved->flags;
    return SAGE_OK;
}

sage_status sg_slot_refresh(sg_physics *physics, sage_entity entity, sg_slot *slot, sage_vec3 scale,
                            sage_error *error)
{
    sg_blueprint blueprint;
    sage_status status = draw_up(entity, slot->role == SG_TRIGGER, scale, &blueprint, error);
    if (status != SAGE_OK) return status;
    if (settings_of(&blueprint) == slot->settings) {
        slot->pose.scale = scale;
        if (blueprint.pushed) slot->flags |= SG_PUSHED;
        return SAGE_OK;
    }
    uint32_t shape = 0;
    status = sg_shape_acquire(physics, &blueprint.solid, &shape, error);
    if (status != SAGE_OK) return status;
    const sg_slot old = *slot;
    withdraw(physics, slot);
    slot->pose = old.pose;
    slot->pose.scale = scale;
    slot->teleports = old.teleports;
    blueprint.body.flags &= ~(uint32_t)SG_SEAM_STARTS_ASLEEP;
    fill(physics, slot, entity.id, &blueprint, shape);
    slot->flags |= old.flags & (SG_CARRIED | SG_ALIGHTING | SG_CROUCHED);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    if (slot->role == SG_STATIC) wake_neighbours(physics, slot);
    return SAGE_OK;
}

// ---- Hooks ----

bool sg_is_switched_off(sage_entity entity, bool trigger)
{
    const sage_behavior *solid = SAGE_GET(entity, sage_character) ? &sage_character : &sage_body;
    const sage_behavior *behavior = trigger ? &sage_trigger : solid;
    return sage_entity_get(entity, behavior) && !sage_entity_is_enabled(entity, behavior);
}

sg_slot *sg_slot_on_spawn(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    if (!physics) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "this simulation has no physics: it takes a level or sage_world_create, and a "
                              "scene with physics settings or a game with a class that uses physics");
        return NULL;
    }
    sage_error error;
    if (!sg_hook_check(self, sg_slot_add(physics, self, trigger, &error), &error)) return NULL;
    sg_slot *slot = sg_slot_find(physics, self.id, trigger);
    if (slot->role == SG_STATIC) wake_neighbours(physics, slot);
    slot->flags |= SG_FRESH;
    return slot;
}

sg_slot *sg_slot_on_write(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    sg_slot *slot = sg_slot_find(physics, self.id, trigger);
    sage_error error;
    if (!slot) {
        // It is switched off, or an earlier behavior's spawn hook writes before ours has run.
        sg_blueprint unused;
        if (sg_is_switched_off(self, trigger))
            sg_hook_check(self, draw_up(self, trigger, sage_node_transform(self).scale, &unused, &error),
                          &error);
        return NULL;
    }
    return sg_hook_check(self, sg_slot_refresh(physics, self, slot, slot->pose.scale, &error), &error) ? slot
                                                                                                       : NULL;
}

void sg_slot_on_despawn(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    sg_slot *slot = sg_slot_find(physics, self.id, trigger);
    if (!slot) return;
    if (!trigger) sg_collisions_forget(physics, self);
    sg_triggers_forget(physics, self, trigger);
    withdraw(physics, slot);
    SG_VALIDATE_PHYSICS_TABLES(physics);
}

sg_slot *sg_slot_on_switch(sage_entity self, bool trigger, bool enabled)
{
    if (!sage_entity_is_alive(self)) return NULL; // its despawn hook frees the slot, or has done
    if (enabled) return sg_slot_on_spawn(self, trigger);
    if (sg_slot_find(sg_physics_of(self.sim), self.id, trigger))
        sg_slot_on_despawn(self, trigger);
    else
        sage_entity_fail_with(self, SAGE_ERROR_REFUSED,
                              "it is not made yet: list it before the behavior that switches it off");
    return NULL;
}

// ---- Following nodes ----

bool sg_same_pose(const sage_transform *a, const sage_transform *b)
{
    return sg_same_vector(a->position, b->position) && a->rotation.x == b->rotation.x &&
           a->rotation.y == b->rotation.y && a->rotation.z == b->rotation.z && a->rotation.w == b->rotation.w;
}

// Reparenting leaves noise in a scale, which is not worth a new shape.
static bool same_scale(sage_vec3 a, sage_vec3 b)
{
    return fabsf(a.x - b.x) <= 1e-4F * fabsf(b.x) && fabsf(a.y - b.y) <= 1e-4F * fabsf(b.y) &&
           fabsf(a.z - b.z) <= 1e-4F * fabsf(b.z);
}

// Whether a kinematic body is put in place, and not swept there.
static bool jumps(sage_sim *sim, const sg_slot *slot, sage_vec3 to)
{
    const float fastest = slot->flags & SG_FRESH ? FASTEST_START : SG_SEAM_MAX_SPEED;
    return sage_vec3_distance(to, slot->pose.position) > fastest * sage_sim_dt(sim);
}

// What hangs under a teleported body is teleported with it.
static void teleport_family(sg_physics *physics, sage_entity entity, bool root)
{
    sg_slot *trigger = sg_slot_find(physics, entity.id, true),
            *body = sg_slot_find(physics, entity.id, false);
    if (trigger) trigger->tested.done = false;
    if (body && !root)
        body->teleports = (uint16_t)(count_teleports(entity.sim, sage_entity_get(entity, &sage_node)) - 1);
    for (sage_entity child = sage_node_first_child(entity); child.id; child = sage_node_next_sibling(child))
        teleport_family(physics, child, false);
}

sage_status sg_slot_follow(sg_physics *physics, sage_entity entity, sg_slot *slot,
                           const sage_node_state *node, bool teleported, sage_error *error)
{
    const sage_transform pose = sg_node_world(entity.sim, node);
    const uint16_t teleports = count_teleports(entity.sim, node);
    const bool moved = slot->role == SG_CHARACTER ? !sg_same_vector(pose.position, slot->pose.position)
                                                  : !sg_same_pose(&pose, &slot->pose);
    const bool scaled = !same_scale(pose.scale, slot->pose.scale);
    if (moved || scaled) {
        sage_status status = check_pose(&pose, error);
        if (status == SAGE_OK && scaled) status = sg_slot_refresh(physics, entity, slot, pose.scale, error);
        if (status != SAGE_OK) return status;
    }
    const bool glides = !teleported && teleports == slot->teleports;
    slot->teleports = teleports;
    if (!moved || (glides && slot->role == SG_KINEMATIC && !jumps(entity.sim, slot, pose.position)))
        return SAGE_OK;
    if (glides && slot->role == SG_CHARACTER && node->parent) {
        if (sg_character_is_seated(physics, entity, node)) return SAGE_OK;
        slot->flags |= SG_CARRIED;
    } else if (slot->role != SG_STATIC && slot->role != SG_TRIGGER &&
               !sg_same_vector(pose.position, slot->pose.position)) {
        teleport_family(physics, entity, true);
    }

    if (sg_twist_body(physics, entity, slot, &pose)) return SAGE_OK;
    wake_neighbours(physics, slot);
    physics->strays +=
        slot->role != SG_TRIGGER && sage_vec3_distance(pose.position, slot->pose.position) > STRAY_DISTANCE;
    slot->pose.position = pose.position;
    slot->pose.rotation = pose.rotation;
    sg_slot_place(physics, entity, slot);
    if (slot->role != SG_STATIC) return SAGE_OK;
    wake_neighbours(physics, slot);
    sg_joints_release(physics, sg_slot_body(physics, slot), true);
    return SAGE_OK;
}

sage_status sg_physics_node_changed(void *user, sage_entity entity, bool teleported, sage_error *error)
{
    sg_physics *physics = user;
    const sage_node_state *node = sage_entity_get(entity, &sage_node);
    sage_status status = SAGE_OK;
    for (int trigger = 0; trigger < 2 && status == SAGE_OK; trigger++) {
        sg_slot *slot = sg_slot_find(physics, entity.id, trigger);
        if (slot) status = sg_slot_follow(physics, entity, slot, node, teleported, error);
    }
    return status;
}
