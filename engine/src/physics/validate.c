// Checks that the physics tables agree with each other, with Jolt and with the entities. It allocates
// nothing.
#include "physics/state.h"

#include <sage/internal/hosting.h>

static const char *validate_pool(const sg_index_pool *pool, size_t in_use)
{
    size_t taken = 0;
    for (uint32_t word = 0; word <= pool->capacity / 64; word++) {
        SG_EXPECT(word >= pool->full_words || pool->taken[word] == UINT64_MAX);
        if (pool->taken[word]) taken += (size_t)__builtin_popcountll(pool->taken[word]);
    }
    SG_EXPECT(taken == in_use);
    return NULL;
}

static const char *validate_proxies(const sg_physics *physics, const sg_seam_counts *jolt)
{
    SG_EXPECT(physics->registry.proxies.count <= physics->settings.max_bodies);
    size_t used = 0, bodies = physics->level_bodies, characters = 0;
    for (uint32_t i = 0; i < physics->registry.proxies.count; i++) {
        const sg_proxy *proxy = &physics->registry.proxies.items[i];
        SG_EXPECT(sg_index_pool_is_taken(&physics->proxy_pool, i) == (proxy->entity != 0));
        SG_EXPECT(proxy->entity || proxy->role == SG_STATIC);
        if (!proxy->entity) continue;
        used++;
        SG_EXPECT(sg_proxy_find(physics, proxy->entity, proxy->role == SG_TRIGGER) == proxy);
        SG_EXPECT(proxy->shape < physics->shape_pool.capacity &&
                  sg_index_pool_is_taken(&physics->shape_pool, proxy->shape));
        if (proxy->role == SG_TRIGGER) continue;
        bodies++;
        characters += proxy->role == SG_CHARACTER;
        SG_EXPECT(sg_seam_has_body(physics->seam, sg_proxy_body(physics, proxy), proxy->role, proxy->shape));
    }
    SG_EXPECT(physics->proxy_map.count == used);
    SG_EXPECT(jolt->bodies == bodies && jolt->characters == characters);
    return validate_pool(&physics->proxy_pool, used);
}

// Comparing sums of these checks each shape's count of users without a table to count in. The level's
// colliders are not kept, so their shapes are only checked together.
static uint64_t weight_of(const sg_physics *physics, uint32_t shape)
{
    return shape < physics->level_shapes ? 1 : sage_hash_u64(1, shape);
}

static const char *validate_shapes(const sg_physics *physics)
{
    SG_EXPECT_VALID(validate_pool(&physics->shape_pool, physics->shape_map.count));
    uint64_t counted_users = 0, actual_users = physics->level_bodies;
    for (uint32_t i = 0, found = 0; found < physics->shape_map.count; i++) {
        const sg_cached_shape *shape = &physics->shapes[i];
        SG_EXPECT(sg_index_pool_is_taken(&physics->shape_pool, i) == (shape->users != 0));
        if (!shape->users) continue;
        found++;
        size_t index = 0;
        SG_EXPECT(sg_table_get(&physics->shape_map, shape->key, &index) && index == i);
        counted_users += shape->users * weight_of(physics, i);
    }
    for (size_t i = 0; i < physics->registry.proxies.count; i++) {
        const sg_proxy *proxy = &physics->registry.proxies.items[i];
        if (proxy->entity) actual_users += weight_of(physics, proxy->shape);
    }
    SG_EXPECT(counted_users == actual_users);
    return NULL;
}

static const char *validate_removals(const sg_removal_index *removals, size_t records)
{
    SG_EXPECT(removals->capacity >= records);
    SG_EXPECT(!removals->count || removals->count == records);
    return NULL;
}

static const char *validate_joints(const sg_physics *physics, const sg_seam_counts *jolt)
{
    const sg_constraints *constraints = &physics->registry.constraints;
    SG_EXPECT_VALID(validate_removals(&physics->constraint_removals, constraints->count));
    SG_EXPECT(jolt->joints == constraints->count);
    for (size_t i = 0; i < constraints->count; i++) {
        SG_EXPECT(!i || constraints->items[i - 1].entity < constraints->items[i].entity);
        SG_EXPECT(sg_is_removed(&physics->constraint_removals, i) ||
                  sg_joint_is_valid(physics, &constraints->items[i].joint));
    }
    return NULL;
}

static const char *validate_pairs(const sg_id_pairs *pairs, const sg_removal_index *removals)
{
    for (size_t i = 1; i < pairs->count; i++)
        SG_EXPECT(sg_id_pair_order(&pairs->items[i - 1], &pairs->items[i]) < 0);
    return validate_removals(removals, pairs->count);
}

static const char *validate_riders(const sg_physics *physics, const sg_seam_counts *jolt)
{
    SG_EXPECT(!jolt->riders == !physics->riders.count);
    for (size_t i = 0; i < physics->riders.count; i++) {
        const sg_seam_rider rider = physics->riders.items[i];
        SG_EXPECT(sg_proxy_of_body(physics, rider.body) && sg_proxy_of_body(physics, rider.carrier));
    }
    return NULL;
}

const char *sg_physics_validate_tables(const sg_physics *physics)
{
    sg_seam_counts jolt;
    sg_seam_count(physics->seam, &jolt);
    SG_EXPECT_VALID(validate_proxies(physics, &jolt));
    SG_EXPECT_VALID(validate_shapes(physics));
    SG_EXPECT_VALID(validate_joints(physics, &jolt));
    SG_EXPECT_VALID(validate_pairs(&physics->registry.overlaps, &physics->overlap_removals));
    SG_EXPECT_VALID(validate_pairs(&physics->registry.touches, &physics->touch_removals));
    return validate_riders(physics, &jolt);
}

// ---- Against the entities ----

static const char *validate_pair_sides(const sg_physics *physics)
{
    const sg_id_pairs *overlaps = &physics->registry.overlaps, *touches = &physics->registry.touches;
    // A save's overlaps may name anything, until the next step has compared them with the world.
    for (size_t i = 0; i < overlaps->count && !physics->registry.loaded; i++) {
        if (sg_is_removed(&physics->overlap_removals, i)) continue;
        SG_EXPECT(sg_proxy_find(physics, overlaps->items[i].first, true));
        SG_EXPECT(sg_proxy_find(physics, overlaps->items[i].second, false));
    }
    for (size_t i = 0; i < touches->count; i++) {
        if (sg_is_removed(&physics->touch_removals, i)) continue;
        const uint64_t other = touches->items[i].second & ~SG_ADDRESSED;
        SG_EXPECT(sg_proxy_find(physics, touches->items[i].first, false));
        SG_EXPECT(other >= SG_COLLIDER ? other - SG_COLLIDER < physics->level_bodies
                                       : sg_proxy_find(physics, other, false) != NULL);
    }
    return NULL;
}

typedef struct owner_check {
    const sg_physics *physics;
    sage_sim *sim;
    const sage_behavior *behavior;
    size_t proxies; // found so far
    const char *flaw;
} owner_check;

static const char *validate_owner(owner_check *check, sage_entity entity)
{
    const bool trigger = check->behavior == &sage_trigger;
    const sg_proxy *proxy = sg_proxy_find(check->physics, entity.id, trigger);
    SG_EXPECT(sage_entity_is_enabled(entity, check->behavior) == (proxy != NULL));
    if (trigger && !check->physics->registry.loaded)
        SG_EXPECT(SAGE_GET(entity, sage_trigger)->count == sage_trigger_occupants(entity, NULL, 0));
    if (!proxy) return NULL;
    check->proxies++;
    SG_EXPECT((proxy->role == SG_CHARACTER) == (check->behavior == &sage_character));
    if (check->behavior != &sage_body) return NULL;
    const sage_motion motion = SAGE_GET(entity, sage_body)->motion;
    SG_EXPECT((proxy->role == SG_DYNAMIC) == (motion == SAGE_MOTION_DYNAMIC));
    SG_EXPECT((proxy->role == SG_KINEMATIC) == (motion == SAGE_MOTION_KINEMATIC));
    return NULL;
}

static void validate_owners(void *user, const sage_id *ids, const void *states, size_t count)
{
    (void)states;
    owner_check *check = user;
    for (size_t i = 0; i < count && !check->flaw; i++)
        check->flaw = validate_owner(check, sage_sim_entity(check->sim, ids[i]));
}

// What the next snapshot or restore would pass over.
static const char *validate_unchanged(const sg_physics *physics)
{
    const sg_registry *registry = &physics->registry;
    SG_EXPECT(sg_tracker_check(&physics->proxy_pages, registry->proxies.items,
                               registry->proxies.count * sizeof(sg_proxy)));
    SG_EXPECT(sg_tracker_check(&physics->jolt_pages, physics->jolt.data, physics->jolt.size));
    SG_EXPECT(sg_seam_check_kept(physics->seam, &physics->jolt));
    return NULL;
}

const char *sg_physics_validate(const sg_physics *physics, sage_sim *sim)
{
    SG_EXPECT_VALID(sg_physics_validate_tables(physics));
    SG_EXPECT(!physics->riders.count);
    const sage_behavior *const behaviors[] = {&sage_body, &sage_character, &sage_trigger};
    owner_check check = {.physics = physics, .sim = sim};
    for (size_t i = 0; i < SAGE_COUNT(behaviors); i++) {
        check.behavior = behaviors[i];
        sg_sim_visit(sim, behaviors[i], validate_owners, &check);
    }
    SG_EXPECT_VALID(check.flaw);
    SG_EXPECT(check.proxies == physics->proxy_map.count);
    SG_EXPECT_VALID(validate_pair_sides(physics));
    return validate_unchanged(physics);
}
