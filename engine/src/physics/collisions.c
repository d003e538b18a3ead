// Which things touch. Jolt reports sleep as contacts removed and waking as contacts added, so the set of
// touching pairs is kept here, and each step's contacts are compared with it.
#include "physics/state.h"

#include <string.h>

int sg_id_pair_order(const void *a, const void *b)
{
    const sg_id_pair *left = a, *right = b;
    if (left->first != right->first) return SG_ORDER(left->first, right->first);
    const uint64_t one = left->second & ~SG_ADDRESSED, other = right->second & ~SG_ADDRESSED;
    return one != other ? SG_ORDER(one, other) : SG_ORDER(left->second, right->second);
}

// Two bodies can touch in several places, which come in no fixed order.
static int touch_order(const void *a, const void *b)
{
    const sg_touch *left = a, *right = b;
    int order = sg_id_pair_order(&left->pair, &right->pair);
    if (!order) order = sg_vector_order(left->point, right->point);
    return order ? order : sg_vector_order(left->normal, right->normal);
}

static uint64_t side_of(const sg_physics *physics, uint32_t body)
{
    const sg_proxy *proxy = sg_proxy_of_body(physics, body);
    return proxy ? proxy->entity : SG_COLLIDER + body;
}

static bool reports_collisions(sage_entity entity)
{
    const sage_body_state *body = sage_entity_get(entity, &sage_body);
    if (body) return body->report_collisions;
    const sage_character_state *character = sage_entity_get(entity, &sage_character);
    return character && character->report_collisions;
}

static bool either_side(sage_sim *sim, sg_id_pair pair, bool (*test)(sage_entity))
{
    return test(sage_sim_entity(sim, pair.first)) ||
           (pair.second < SG_COLLIDER && test(sage_sim_entity(sim, pair.second)));
}

// Keeps each touch once for the broadcasts and once for the listeners, where they want it, so that every
// begin has its end even if `report_collisions` changes between them. There must be room for both.
static void split_by_audience(sg_physics *physics, sage_sim *sim)
{
    sg_touch *touches = physics->found_touches.items;
    const size_t count = physics->found_touches.count;
    memcpy(touches + count, touches, count * sizeof *touches);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        sg_touch touch = touches[count + i];
        if (either_side(sim, touch.pair, reports_collisions)) touches[kept++] = touch;
        if (!either_side(sim, touch.pair, sg_hears_contacts)) continue;
        touch.pair.second |= SG_ADDRESSED;
        touches[kept++] = touch;
    }
    physics->found_touches.count = kept;
}

// Leaves one touch for each pair in `found_touches`, sorted.
static void gather(sg_physics *physics, uint32_t contact_count)
{
    sg_touch *touches = physics->found_touches.items;
    for (uint32_t i = 0; i < contact_count; i++) {
        const sg_seam_contact *contact = &physics->contacts[i];
        const uint64_t first = side_of(physics, contact->first), second = side_of(physics, contact->second);
        touches[i] =
            first < second
                ? (sg_touch){{first, second}, contact->point, sage_vec3_sub((sage_vec3){0}, contact->normal)}
                : (sg_touch){{second, first}, contact->point, contact->normal};
    }
    sg_sort(touches, contact_count, sizeof *touches, touch_order);
    size_t count = 0;
    for (uint32_t i = 0; i < contact_count; i++)
        if (!count || sg_id_pair_order(&touches[count - 1].pair, &touches[i].pair))
            touches[count++] = touches[i];
    physics->found_touches.count = count;
}

static bool was_awake(const sg_physics *physics, uint64_t side)
{
    const sg_proxy *proxy = side < SG_COLLIDER ? sg_proxy_find(physics, side, false) : NULL;
    return proxy && (physics->was_awake[proxy - physics->registry.proxies.items]);
}

// Merges the old pairs and the new into `found_pairs`, and announces those that ended.
static void merge(sg_physics *physics, sage_sim *sim)
{
    const sg_id_pairs *old = &physics->registry.touches;
    const sg_touch *found = physics->found_touches.items;
    sg_id_pairs *merged = &physics->found_pairs;
    merged->count = 0;
    size_t at = 0;
    for (size_t i = 0; i < old->count; i++) {
        const sg_id_pair pair = old->items[i];
        int order = 1;
        while (at < physics->found_touches.count && (order = sg_id_pair_order(&found[at].pair, &pair)) <= 0) {
            merged->items[merged->count++] = found[at++].pair;
            if (!order) break;
        }
        if (!order) continue;
        // Jolt looks only at pairs with a body awake.
        if (was_awake(physics, pair.first) || was_awake(physics, pair.second & ~SG_ADDRESSED))
            sg_emit_touch_end(sim, pair, 0);
        else
            merged->items[merged->count++] = pair;
    }
    while (at < physics->found_touches.count) merged->items[merged->count++] = found[at++].pair;
}

bool sg_collisions_update(sg_physics *physics, sage_sim *sim, uint32_t contact_count)
{
    const sg_id_pairs *touches = &physics->registry.touches;
    const bool silent = physics->registry.loaded;
    physics->registry.loaded = false;
    if (!contact_count && (!touches->count || !physics->awake)) return true;
    if (!SG_PHYSICS_RESERVE(physics, found_touches, 2 * (size_t)contact_count)) return false;
    gather(physics, contact_count);
    if (contact_count) split_by_audience(physics, sim);
    const size_t most = touches->count + physics->found_touches.count;
    if (!SG_PHYSICS_RESERVE(physics, found_pairs, most) || !sg_touches_reserve(physics, most)) return false;

    merge(physics, sim);
    for (size_t i = 0, at = 0; i < physics->found_touches.count && !silent; i++) {
        const sg_touch *touch = &physics->found_touches.items[i];
        while (at < touches->count && sg_id_pair_order(&touches->items[at], &touch->pair) < 0) at++;
        if (at == touches->count || sg_id_pair_order(&touches->items[at], &touch->pair))
            sg_emit_touch_begin(sim, touch);
    }
    sg_touches_assign(physics, &physics->found_pairs);
    return true;
}

static void keys_of(const void *record, uint64_t keys[2])
{
    const sg_id_pair *pair = record;
    keys[0] = pair->first;
    keys[1] = pair->second & ~SG_ADDRESSED;
}

static void end_touch(void *user, const void *pair)
{
    const sage_entity *leaving = user;
    sg_emit_touch_end(leaving->sim, *(const sg_id_pair *)pair, sg_id_if_despawning(*leaving));
}

void sg_collisions_end_touches(sg_physics *physics, sage_entity entity)
{
    const sg_id_pairs *touches = &physics->registry.touches;
    sg_mark_removed(&physics->touch_removals,
                    (sg_record_list){touches->items, touches->count, sizeof(sg_id_pair), keys_of}, entity.id,
                    end_touch, &entity);
}
