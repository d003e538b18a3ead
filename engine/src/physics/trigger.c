// The "trigger" behavior. A trigger is a query after each step, and no body of Jolt's, so sleep means
// nothing to it and it uses up no contacts. What crosses it within a step counts as inside for that step.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#include <stdlib.h>

SAGE_STRUCT(sage_trigger_state, name, SAGE_TYPED(shape, sage_shape), mask, count);

sage_status sg_trigger_def(sage_entity entity, sage_vec3 scale, sg_proxy_def *def, sage_error *error)
{
    const sage_trigger_state *state = sage_entity_get(entity, &sage_trigger);
    if (!state) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the entity has no trigger");
    def->role = SG_TRIGGER;
    def->solid = sg_solid_scaled(&state->shape, scale);
    def->solid.convex = true;
    const sage_status status = sg_check_layers("trigger.mask", state->mask, error);
    return status != SAGE_OK ? status : sg_solid_resolve(&def->solid, entity, error);
}

// How many overlaps a trigger has, and where they start in the sorted list.
static size_t find_run(const sg_id_pairs *overlaps, sage_id trigger, size_t *start)
{
    size_t low = 0;
    for (size_t high = overlaps->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (overlaps->items[middle].first < trigger)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    while (end < overlaps->count && overlaps->items[end].first == trigger) end++;
    *start = low;
    return end - low;
}

// Emits an enter or an exit for each of `pairs` that `others` lacks.
static void announce_missing(sage_sim *sim, bool entered, const sg_id_pairs *pairs, const sg_id_pairs *others)
{
    size_t at = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const sg_id_pair *pair = &pairs->items[i];
        while (at < others->count && sg_id_pair_order(&others->items[at], pair) < 0) at++;
        if (at == others->count || sg_id_pair_order(&others->items[at], pair) != 0)
            sg_emit_overlap(sim, *pair, entered, 0);
    }
}

static void mark_tested(sg_proxy *proxy, sage_vec3 travel)
{
    proxy->tested.travel = travel;
    proxy->tested.position = proxy->pose.position;
    proxy->tested.teleports = proxy->teleports;
    proxy->tested.done = true;
}

static bool rides_kinematic_body(sg_physics *physics, sage_entity entity)
{
    const sg_proxy *own = sg_proxy_find(physics, entity.id, false);
    return (own && own->role == SG_KINEMATIC) ||
           sg_lineage_of(physics, entity.sim, SAGE_GET(entity, sage_node)).kinematic;
}

// Whether its move is much like the last step's. Any other move counts as a teleport.
static bool keeps_its_course(const sg_proxy *proxy)
{
    const sage_vec3 travel = sage_vec3_sub(proxy->pose.position, proxy->tested.position);
    return sage_vec3_distance(travel, proxy->tested.travel) < sage_vec3_length(proxy->tested.travel);
}

void sg_triggers_prepare(sg_physics *physics, sage_sim *sim)
{
    // A level that was edited after a save can switch off a trigger that the save has occupied.
    for (size_t i = 0; physics->registry.loaded && i < physics->registry.overlaps.count; i++) {
        const sage_entity trigger = sage_sim_entity(sim, physics->registry.overlaps.items[i].first);
        if (sg_is_switched_off(trigger, true))
            ((sage_trigger_state *)sg_entity_mutate(trigger, &sage_trigger))->count = 0;
    }
    SG_EACH_DUE (proxy, physics) {
        if (proxy->role != SG_TRIGGER) continue;
        if (!proxy->tested.done || proxy->tested.teleports != proxy->teleports)
            mark_tested(proxy, (sage_vec3){0});
        proxy->tested.swept = sg_same_vector(proxy->tested.position, proxy->pose.position) ||
                              keeps_its_course(proxy) ||
                              rides_kinematic_body(physics, sage_sim_entity(sim, proxy->entity));
    }
}

// Adds what entered and left within this step to `found_pairs`, unless it was inside before.
static bool add_crossings(sg_physics *physics)
{
    uint32_t count = 0;
    const sg_seam_crossing *crossings = sg_seam_find_crossings(physics->seam, physics->queries.items,
                                                               (uint32_t)physics->queries.count, &count);
    const sg_id_pairs *before = &physics->registry.overlaps;
    if (!SG_PHYSICS_RESERVE(physics, found_pairs, physics->found_pairs.count + count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        const sg_id_pair pair = {physics->query_triggers.items[crossings[i].query],
                                 sg_proxy_of_body(physics, crossings[i].body)->entity};
        const bool was_inside =
            before->count && bsearch(&pair, before->items, before->count, sizeof pair, sg_id_pair_order);
        if (pair.first != pair.second && !was_inside)
            physics->found_pairs.items[physics->found_pairs.count++] = pair;
    }
    return true;
}

static void sort_without_repeats(sg_id_pairs *pairs)
{
    sg_sort(pairs->items, pairs->count, sizeof(sg_id_pair), sg_id_pair_order);
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (!kept || sg_id_pair_order(&pairs->items[kept - 1], &pairs->items[i]))
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

// Leaves what is in each trigger in `found_pairs`, sorted.
static bool find_overlaps(sg_physics *physics, sage_sim *sim, bool stepped)
{
    physics->queries.count = physics->found_pairs.count = 0;
    SG_EACH_DUE (proxy, physics) {
        if (proxy->role != SG_TRIGGER) continue;
        const size_t at = physics->queries.count;
        if (!SG_PHYSICS_RESERVE(physics, queries, at + 1) ||
            !SG_PHYSICS_RESERVE(physics, query_triggers, at + 1))
            return false;
        physics->query_triggers.items[at] = proxy->entity;
        physics->queries.items[physics->queries.count++] =
            (sg_seam_query){.kind = SG_SEAM_OVERLAP,
                            .shape = proxy->shape,
                            .mask = SAGE_GET(sage_sim_entity(sim, proxy->entity), sage_trigger)->mask,
                            .moving_only = true,
                            .position = proxy->pose.position,
                            .rotation = sage_quat_normalize(proxy->pose.rotation)};
        if (stepped) {
            physics->queries.items[at].travel = sage_vec3_sub(proxy->pose.position, proxy->tested.position);
            physics->queries.items[at].swept = proxy->tested.swept;
        }
        mark_tested(proxy, physics->queries.items[at].travel);
    }
    if (!physics->queries.count) return true;
    if (!sg_find_hits(physics, physics->queries.items, physics->queries.count) ||
        !SG_PHYSICS_RESERVE(physics, found_pairs, physics->hits.count))
        return false;
    for (size_t i = 0; i < physics->hits.count; i++) {
        const sg_seam_hit *hit = &physics->hits.items[i];
        const sg_id_pair pair = {physics->query_triggers.items[hit->query],
                                 sg_proxy_of_body(physics, hit->body)->entity};
        if (pair.first != pair.second) physics->found_pairs.items[physics->found_pairs.count++] = pair;
    }
    if (stepped && !add_crossings(physics)) return false;
    sort_without_repeats(&physics->found_pairs);
    return sg_overlaps_reserve(physics, physics->found_pairs.count);
}

bool sg_triggers_update(sg_physics *physics, sage_sim *sim)
{
    if (!find_overlaps(physics, sim, true)) return false;
    const sg_id_pairs *overlaps = &physics->registry.overlaps;
    announce_missing(sim, false, overlaps, &physics->found_pairs);
    announce_missing(sim, true, &physics->found_pairs, overlaps);
    sg_overlaps_assign(physics, &physics->found_pairs);
    for (size_t i = 0, start = 0; i < physics->queries.count; i++) {
        const sage_entity trigger = sage_sim_entity(sim, physics->query_triggers.items[i]);
        sage_trigger_state *state = sg_entity_mutate(trigger, &sage_trigger);
        state->count = (uint32_t)find_run(overlaps, trigger.id, &start);
    }
    return true;
}

bool sg_triggers_load(sg_physics *physics, sage_sim *sim)
{
    if (!find_overlaps(physics, sim, false)) return false;
    // Whatever is inside beyond the saved count had not been announced yet.
    sg_id_pairs *found = &physics->found_pairs;
    size_t kept = 0;
    sage_id trigger = 0;
    for (size_t i = 0, taken = 0; i < found->count; i++) {
        if (found->items[i].first != trigger) taken = 0;
        trigger = found->items[i].first;
        if (taken++ < SAGE_GET(sage_sim_entity(sim, trigger), sage_trigger)->count)
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
    sg_overlaps_assign(physics, found);
    return true;
}

bool sg_physics_set_overlaps(sg_physics *physics, const sage_id *ids, size_t count)
{
    sg_id_pairs *pairs = &physics->found_pairs;
    if (!SG_PHYSICS_RESERVE(physics, found_pairs, count) || !sg_overlaps_reserve(physics, count))
        return false;
    for (size_t i = 0; i < count; i++) pairs->items[i] = (sg_id_pair){ids[2 * i], ids[2 * i + 1]};
    pairs->count = count;
    sort_without_repeats(pairs);
    sg_physics_flush_removals(physics);
    sg_overlaps_assign(physics, pairs);
    SG_VALIDATE_PHYSICS_TABLES(physics);
    return true;
}

// An entity may be a trigger and be in one.
static void keys_of(const void *record, uint64_t keys[2])
{
    const sg_id_pair *pair = record;
    keys[0] = pair->first << 1 | 1;
    keys[1] = pair->second << 1;
}

static void end_overlap(void *user, const void *record)
{
    const sg_id_pair *pair = record;
    const sage_entity *leaving = user;
    sg_emit_overlap(leaving->sim, *pair, false, sg_id_if_despawning(*leaving));
    const sage_entity holder = sage_sim_entity(leaving->sim, pair->first);
    sage_trigger_state *state = sage_entity_is_alive(holder) ? sg_entity_mutate(holder, &sage_trigger) : NULL;
    if (state) state->count--;
}

void sg_triggers_end_overlaps(sg_physics *physics, sage_entity entity, bool trigger)
{
    const sg_id_pairs *overlaps = &physics->registry.overlaps;
    sg_mark_removed(&physics->overlap_removals,
                    (sg_record_list){overlaps->items, overlaps->count, sizeof(sg_id_pair), keys_of},
                    entity.id << 1 | trigger, end_overlap, &entity);
}

size_t sage_trigger_occupants(sage_entity trigger, sage_id *ids, size_t capacity)
{
    const sg_physics *physics = sg_physics_of(trigger.sim);
    size_t start = 0, count = 0;
    const size_t run = physics ? find_run(&physics->registry.overlaps, trigger.id, &start) : 0;
    for (size_t i = start; i < start + run; i++) {
        if (sg_is_removed(&physics->overlap_removals, i)) continue;
        if (count < capacity) ids[count] = physics->registry.overlaps.items[i].second;
        count++;
    }
    return count;
}

static void on_spawn(sage_entity self, sage_trigger_state *state)
{
    state->count = 0;
    sg_proxy *proxy = sg_proxy_on_spawn(self, true);
    if (proxy) mark_tested(proxy, (sage_vec3){0});
}

static void on_despawn(sage_entity self, sage_trigger_state *state)
{
    (void)state;
    sg_proxy_on_despawn(self, true);
}

static void on_switch(sage_entity self, sage_trigger_state *state, bool enabled)
{
    sg_proxy *proxy = sg_proxy_on_switch(self, true, enabled);
    if (proxy) mark_tested(proxy, (sage_vec3){0});
    if (!enabled) state->count = 0;
}

static void on_write(sage_entity self, sage_trigger_state *state, const sage_trigger_state *before)
{
    if (state->count != before->count)
        sage_entity_fail_with(self, SAGE_ERROR_INVALID, "trigger.count cannot be set");
    else
        sg_proxy_on_write(self, true);
}

SAGE_BEHAVIOR_AS(sage_trigger, "trigger", sage_trigger_state, SAGE_LIBRARY_, SAGE_NEEDS(&sage_node),
                 SAGE_DEFAULTS(.mask = SAGE_ALL_LAYERS), SAGE_ON_SPAWN(on_spawn), SAGE_ON_DESPAWN(on_despawn),
                 SAGE_ON_WRITE(on_write), SAGE_ON_SWITCH(on_switch));
