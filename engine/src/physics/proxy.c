// Creating and removing the proxies of bodies, characters and triggers, and moving them to their nodes.
#include "physics/state.h"

#include <inttypes.h>

// A body that is moved less than this stays about where the broad phase has it.
#define DISPLACED_DISTANCE 0.5F
// A kinematic body that would go faster in its very first step is only being put in its place.
#define FASTEST_START 200.0F
// Bodies added one by one deepen Jolt's tree and use up its nodes, until a step or this many rebuild it.
#define ADDS_BEFORE_REBUILD 256
// Testing this many displaced bodies in a search costs about what one body adds to a rebuild.
#define VISITS_PER_BODY 64

_Static_assert((int)SG_STATIC == SG_SEAM_STATIC && (int)SG_KINEMATIC == SG_SEAM_KINEMATIC &&
                   (int)SG_DYNAMIC == SG_SEAM_DYNAMIC && (int)SG_CHARACTER == SG_SEAM_CHARACTER,
               "a role is passed as a motion");

static uint64_t map_key(sage_id entity, bool trigger)
{
    return entity << 1 | trigger;
}

sg_proxy *sg_proxy_find(const sg_physics *physics, sage_id entity, bool trigger)
{
    size_t index;
    if (!physics || !sg_table_get(&physics->proxy_map, map_key(entity, trigger), &index)) return NULL;
    return &physics->registry.proxies.items[index];
}

sg_proxy *sg_proxy_of_body(const sg_physics *physics, uint32_t body)
{
    const uint32_t index = (body & SG_SEAM_INDEX_MASK) - physics->level_bodies;
    if (index >= physics->registry.proxies.count) return NULL;
    sg_proxy *proxy = &physics->registry.proxies.items[index];
    return proxy->entity && proxy->role != SG_TRIGGER && sg_proxy_body(physics, proxy) == body ? proxy : NULL;
}

// ---- Talking to Jolt ----

static void rebuild_broad_phase(sg_physics *physics)
{
    sg_seam_optimize(physics->seam);
    physics->displaced_visits = physics->displaced = physics->added = 0;
}

static size_t body_count(const sg_physics *physics)
{
    return physics->level_bodies + physics->registry.proxies.count;
}

void sg_expect_searches(sg_physics *physics, size_t count)
{
    physics->displaced_visits += (uint64_t)count * physics->displaced;
    if (physics->displaced_visits / VISITS_PER_BODY > ADDS_BEFORE_REBUILD + body_count(physics))
        rebuild_broad_phase(physics);
}

void sg_run_command(sg_physics *physics, uint32_t kind, uint32_t body, sage_vec3 vector, sage_vec3 second)
{
    sg_seam_run(physics->seam,
                &(sg_seam_command){.kind = kind, .body = body, .vector = vector, .second = second}, 1);
}

void sg_wake(sg_physics *physics, uint32_t body)
{
    const sg_proxy *proxy = sg_proxy_of_body(physics, body);
    // A kinematic body looks for what it touches only while it is awake.
    if (proxy && (proxy->role == SG_DYNAMIC || proxy->role == SG_KINEMATIC))
        sg_run_command(physics, SG_SEAM_WAKE, body, (sage_vec3){0}, (sage_vec3){0});
}

sg_seam_motion sg_proxy_motion(sg_physics *physics, const sg_proxy *proxy)
{
    sg_seam_motion motion = {.body = sg_proxy_body(physics, proxy)};
    sg_seam_read_bodies(physics->seam, &motion, 1);
    return motion;
}

// Wakes what touches a body that moves or goes, which Jolt would leave asleep in the air. Jolt's own call for
// this uses broad-phase bounds, which a restore does not bring back, so this uses an overlap query.
static void wake_neighbours(sg_physics *physics, const sg_proxy *proxy)
{
    if (proxy->role == SG_TRIGGER) return;
    const sg_seam_motion motion = sg_proxy_motion(physics, proxy);
    // Its overlap with itself would cost many times the rest.
    const sg_seam_query query = {.kind = SG_SEAM_OVERLAP,
                                 .shape = proxy->shape,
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
    // The query ran out of memory, so wake every body.
    for (size_t i = 0; i < physics->registry.proxies.count; i++)
        sg_wake(physics, sg_proxy_body(physics, &physics->registry.proxies.items[i]));
}

// ---- Creating and removing ----

static sage_status make_def(sage_entity entity, bool trigger, sage_vec3 scale, sg_proxy_def *def,
                            sage_error *error)
{
    *def = (sg_proxy_def){0};
    const bool walks = sage_entity_get(entity, &sage_character) != NULL;
    if (trigger) return sg_trigger_def(entity, scale, def, error);
    if (walks && sage_entity_get(entity, &sage_body))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a class can have a body or a character, but not both");
    return walks ? sg_character_def(entity, def, error) : sg_body_def(entity, scale, def, error);
}

static uint64_t settings_of(const sg_proxy_def *def)
{
    sg_seam_body body = def->body;
    body.velocity = body.angular_velocity = (sage_vec3){0};
    body.flags &= ~(uint32_t)SG_SEAM_STARTS_ASLEEP;
    return sage_hash_bytes(sage_hash_u64(sg_solid_key(&def->solid), def->role), &body, sizeof body);
}

// Fills a free proxy, whose pose and sequence are set.
static void create_proxy(sg_physics *physics, sg_proxy *proxy, sage_id entity, const sg_proxy_def *def,
                         uint32_t shape)
{
    const uint32_t index = sg_proxy_index(physics, proxy);
    assert(entity && !sg_proxy_find(physics, entity, def->role == SG_TRIGGER));
    sg_proxy_touch(physics, proxy);
    proxy->entity = entity;
    proxy->settings = settings_of(def);
    proxy->shape = shape;
    proxy->role = (uint8_t)def->role;
    proxy->flags = def->pushed ? SG_PUSHED : 0;
    sg_index_pool_mark(&physics->proxy_pool, index, true);
    sg_table_put_reserved(&physics->proxy_map, map_key(entity, proxy->role == SG_TRIGGER), index);
    if (proxy->role == SG_TRIGGER) return;

    sg_seam_body body = def->body;
    body.id = sg_proxy_body(physics, proxy);
    body.shape = shape;
    body.motion = proxy->role;
    body.position = sage_vec3_add(proxy->pose.position, body.position);
    body.rotation = sage_quat_normalize(proxy->pose.rotation);
    sg_seam_add_bodies(physics->seam, &body, 1);
    physics->displaced++;
    if (++physics->added > ADDS_BEFORE_REBUILD + body_count(physics) / 4) rebuild_broad_phase(physics);
}

void sg_proxy_clear(sg_physics *physics, sg_proxy *proxy)
{
    assert(proxy->entity && !physics->riders.count);
    if (proxy->role != SG_TRIGGER) {
        const uint32_t body = sg_proxy_body(physics, proxy);
        sg_joints_release(physics, body, false);
        sg_seam_remove_bodies(physics->seam, &body, 1);
    }
    sg_shape_release(physics, proxy->shape);
    sg_index_pool_mark(&physics->proxy_pool, sg_proxy_index(physics, proxy), false);
    sg_proxy_touch(physics, proxy);
    sg_table_remove(&physics->proxy_map, map_key(proxy->entity, proxy->role == SG_TRIGGER));
    *proxy = (sg_proxy){.sequence = (uint8_t)(proxy->sequence + 1)};
}

// Frees a proxy, and wakes what rested on it or was jointed to it.
static void remove_and_wake(sg_physics *physics, sg_proxy *proxy)
{
    wake_neighbours(physics, proxy);
    if (proxy->role != SG_TRIGGER) sg_joints_release(physics, sg_proxy_body(physics, proxy), true);
    sg_proxy_clear(physics, proxy);
}

void sg_proxy_place(sg_physics *physics, sage_entity entity, sg_proxy *proxy)
{
    if (proxy->role == SG_TRIGGER) return;
    proxy->flags &= (uint8_t)~SG_TWISTED;
    sg_seam_command command = {.kind = SG_SEAM_PLACE,
                               .body = sg_proxy_body(physics, proxy),
                               .vector = proxy->pose.position,
                               .rotation = sage_quat_normalize(proxy->pose.rotation)};
    if (proxy->role == SG_CHARACTER) command.vector = sg_character_feet(entity, command.vector);
    sg_seam_run(physics->seam, &command, 1);
}

static sage_status check_pose(const sage_transform *pose, sage_error *error)
{
    const sage_status status = sg_check_vector("the node's position", pose->position, error);
    return status != SAGE_OK ? status : sg_check_vector("the node's scale", pose->scale, error);
}

sage_status sg_proxy_add(sg_physics *physics, sage_entity entity, bool trigger, sage_error *error)
{
    const uint32_t index = sg_index_pool_lowest_free(&physics->proxy_pool);
    if (index == SG_NO_INDEX)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "there are already %" PRIu32
                              " bodies, characters and triggers; raise max_bodies in "
                              "the level's physics settings",
                              physics->settings.max_bodies);
    const sage_node_state *node = sage_entity_get(entity, &sage_node);
    const sg_lineage lineage = sg_lineage_of(physics, entity.sim, node);
    const sage_transform pose = sg_lineage_world(&lineage, entity.sim, node);
    sg_proxy_def def;
    uint32_t shape = 0;
    sage_status status = check_pose(&pose, error);
    if (status == SAGE_OK) status = make_def(entity, trigger, pose.scale, &def, error);
    if (status == SAGE_OK) status = sg_shape_acquire(physics, &def.solid, &shape, error);
    if (status != SAGE_OK) return status;

    sg_proxy *proxy = &physics->registry.proxies.items[index];
    assert(index <= physics->registry.proxies.count);
    if (index == physics->registry.proxies.count)
        physics->registry.proxies.items[physics->registry.proxies.count++] = (sg_proxy){0};
    proxy->pose = pose;
    proxy->teleports = (uint16_t)(lineage.teleports + node->teleports);
    create_proxy(physics, proxy, entity.id, &def, shape);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    return SAGE_OK;
}

sage_status sg_proxy_restore(sg_physics *physics, sage_sim *sim, sg_proxy *proxy, const sg_proxy *saved,
                             sage_error *error)
{
    const sage_entity entity = sage_sim_entity(sim, saved->entity);
    const bool trigger = saved->role == SG_TRIGGER;
    if (sg_proxy_find(physics, entity.id, trigger))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot gives an entity two bodies");
    sg_proxy_def def;
    uint32_t shape = 0;
    sage_status status = make_def(entity, trigger, saved->pose.scale, &def, error);
    if (status == SAGE_OK && def.role != saved->role)
        status = sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's bodies do not match its entities");
    if (status == SAGE_OK) status = sg_shape_acquire(physics, &def.solid, &shape, error);
    if (status != SAGE_OK) return status;
    *proxy = *saved;
    create_proxy(physics, proxy, entity.id, &def, shape);
    proxy->flags = saved->flags;
    return SAGE_OK;
}

sage_status sg_proxy_refresh(sg_physics *physics, sage_entity entity, sg_proxy *proxy, sage_vec3 scale,
                             sage_error *error)
{
    sg_proxy_def def;
    sage_status status = make_def(entity, proxy->role == SG_TRIGGER, scale, &def, error);
    if (status != SAGE_OK) return status;
    if (settings_of(&def) == proxy->settings) {
        sg_proxy_touch(physics, proxy);
        proxy->pose.scale = scale;
        if (def.pushed) proxy->flags |= SG_PUSHED;
        return SAGE_OK;
    }
    uint32_t shape = 0;
    status = sg_shape_acquire(physics, &def.solid, &shape, error);
    if (status != SAGE_OK) return status;
    const sg_proxy old = *proxy;
    remove_and_wake(physics, proxy);
    proxy->pose = old.pose;
    proxy->pose.scale = scale;
    proxy->teleports = old.teleports;
    def.body.flags &= ~(uint32_t)SG_SEAM_STARTS_ASLEEP;
    create_proxy(physics, proxy, entity.id, &def, shape);
    proxy->flags |= old.flags & (SG_CARRIED | SG_DISMOUNTING | SG_CROUCHED);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    if (proxy->role == SG_STATIC) wake_neighbours(physics, proxy);
    return SAGE_OK;
}

// ---- Hooks ----

bool sg_is_switched_off(sage_entity entity, bool trigger)
{
    const sage_behavior *solid = SAGE_GET(entity, sage_character) ? &sage_character : &sage_body;
    const sage_behavior *behavior = trigger ? &sage_trigger : solid;
    return sage_entity_get(entity, behavior) && !sage_entity_is_enabled(entity, behavior);
}

sg_proxy *sg_proxy_on_spawn(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    if (!physics) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "this simulation has no physics: it takes a level or sage_world_create, and a "
                              "scene with physics settings or a game with a class that uses physics");
        return NULL;
    }
    sage_error error;
    if (!sg_hook_check(self, sg_proxy_add(physics, self, trigger, &error), &error)) return NULL;
    sg_proxy *proxy = sg_proxy_find(physics, self.id, trigger);
    if (proxy->role == SG_STATIC) wake_neighbours(physics, proxy);
    proxy->flags |= SG_FRESH;
    return proxy;
}

sg_proxy *sg_proxy_on_write(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    sg_proxy *proxy = sg_proxy_find(physics, self.id, trigger);
    sage_error error;
    if (!proxy) {
        // It is switched off, or an earlier behavior's spawn hook writes before ours has run.
        sg_proxy_def unused;
        if (sg_is_switched_off(self, trigger))
            sg_hook_check(self, make_def(self, trigger, sage_node_transform(self).scale, &unused, &error),
                          &error);
        return NULL;
    }
    return sg_hook_check(self, sg_proxy_refresh(physics, self, proxy, proxy->pose.scale, &error), &error)
               ? proxy
               : NULL;
}

void sg_proxy_on_despawn(sage_entity self, bool trigger)
{
    sg_physics *physics = sg_physics_of(self.sim);
    sg_proxy *proxy = sg_proxy_find(physics, self.id, trigger);
    if (!proxy) return;
    if (!trigger) sg_collisions_end_touches(physics, self);
    sg_triggers_end_overlaps(physics, self, trigger);
    remove_and_wake(physics, proxy);
    SG_VALIDATE_PHYSICS_TABLES(physics);
}

sg_proxy *sg_proxy_on_switch(sage_entity self, bool trigger, bool enabled)
{
    if (!sage_entity_is_alive(self)) return NULL; // its despawn hook frees the proxy, or has done
    if (enabled) return sg_proxy_on_spawn(self, trigger);
    if (sg_proxy_find(sg_physics_of(self.sim), self.id, trigger))
        sg_proxy_on_despawn(self, trigger);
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

bool sg_same_scale(sage_vec3 a, sage_vec3 b)
{
    return fabsf(a.x - b.x) <= 1e-4F * fabsf(b.x) && fabsf(a.y - b.y) <= 1e-4F * fabsf(b.y) &&
           fabsf(a.z - b.z) <= 1e-4F * fabsf(b.z);
}

// Whether a kinematic body's move is so fast that it counts as a teleport.
static bool jumps(sage_sim *sim, const sg_proxy *proxy, sage_vec3 to)
{
    const float fastest = proxy->flags & SG_FRESH ? FASTEST_START : SG_SEAM_MAX_SPEED;
    return sage_vec3_distance(to, proxy->pose.position) > fastest * sage_sim_dt(sim);
}

// Marks the descendants of a teleported body as teleported too. `teleports` is summed down to this node.
static void teleport_subtree(sg_physics *physics, sage_entity entity, uint16_t teleports, bool root)
{
    sg_proxy *trigger = sg_proxy_find(physics, entity.id, true),
             *body = sg_proxy_find(physics, entity.id, false);
    if (trigger) {
        sg_proxy_touch(physics, trigger);
        trigger->tested.done = false;
    }
    if (body && !root) {
        sg_proxy_touch(physics, body);
        body->teleports = (uint16_t)(teleports - 1);
    }
    for (sage_entity child = sage_node_first_child(entity); child.id; child = sage_node_next_sibling(child))
        teleport_subtree(physics, child, (uint16_t)(teleports + SAGE_GET(child, sage_node)->teleports),
                         false);
}

sage_status sg_proxy_follow(sg_physics *physics, sage_entity entity, sg_proxy *proxy,
                            const sage_node_state *node, bool teleported, sage_error *error)
{
    const sg_lineage lineage = sg_lineage_of(physics, entity.sim, node);
    const sage_transform pose = sg_lineage_world(&lineage, entity.sim, node);
    const uint16_t teleports = (uint16_t)(lineage.teleports + node->teleports);
    const bool moved = proxy->role == SG_CHARACTER ? !sg_same_vector(pose.position, proxy->pose.position)
                                                   : !sg_same_pose(&pose, &proxy->pose);
    const bool scaled = !sg_same_scale(pose.scale, proxy->pose.scale);
    if (moved || scaled) {
        sage_status status = check_pose(&pose, error);
        if (status == SAGE_OK && scaled) status = sg_proxy_refresh(physics, entity, proxy, pose.scale, error);
        if (status != SAGE_OK) return status;
    }
    const bool glides = !teleported && teleports == proxy->teleports;
    sg_proxy_touch(physics, proxy);
    proxy->teleports = teleports;
    if (!moved || (glides && proxy->role == SG_KINEMATIC && !jumps(entity.sim, proxy, pose.position)))
        return SAGE_OK;
    if (glides && proxy->role == SG_CHARACTER && node->parent) {
        if (sg_character_is_seated(physics, entity, node)) return SAGE_OK;
        proxy->flags |= SG_CARRIED;
    } else if (proxy->role != SG_STATIC && proxy->role != SG_TRIGGER && !lineage.teleported &&
               !sg_same_vector(pose.position, proxy->pose.position)) {
        teleport_subtree(physics, entity, teleports, true);
        if (node->first_child) sg_lineages_note_teleport(physics, entity.id);
    }

    if (sg_twist_body(physics, entity, proxy, &pose)) return SAGE_OK;
    wake_neighbours(physics, proxy);
    physics->displaced += proxy->role != SG_TRIGGER &&
                          sage_vec3_distance(pose.position, proxy->pose.position) > DISPLACED_DISTANCE;
    proxy->pose.position = pose.position;
    proxy->pose.rotation = pose.rotation;
    sg_proxy_place(physics, entity, proxy);
    if (proxy->role != SG_STATIC) return SAGE_OK;
    wake_neighbours(physics, proxy);
    sg_joints_release(physics, sg_proxy_body(physics, proxy), true);
    return SAGE_OK;
}

sage_status sg_physics_node_changed(void *user, sage_entity entity, bool teleported, sage_error *error)
{
    sg_physics *physics = user;
    const sage_node_state *node = sage_entity_get(entity, &sage_node);
    sage_status status = SAGE_OK;
    for (int trigger = 0; trigger < 2 && status == SAGE_OK; trigger++) {
        sg_proxy *proxy = sg_proxy_find(physics, entity.id, trigger);
        if (proxy) status = sg_proxy_follow(physics, entity, proxy, node, teleported, error);
    }
    return status;
}
