// Collision events. Jolt reports sleep as contacts removed and waking as contacts added, so the set of
// touching pairs is kept here, and each step's contacts are compared with it.
#include "physics/state.h"

static SAGE_STRUCT(sage_collision, SAGE_ID(entity), SAGE_ID(other), collider, point, normal, speed);
SAGE_EVENT(sage_collision_begin, "collision:begin", sage_collision);
SAGE_EVENT(sage_collision_end, "collision:end", sage_collision);

int sg_pair_order(const void *a, const void *b)
{
    const sg_pair *left = a, *right = b;
    return left->first != right->first ? SG_ORDER(left->first, right->first)
                                       : SG_ORDER(left->second, right->second);
}

// Two bodies can touch in several places, which come in no fixed order.
static int touch_order(const void *a, const void *b)
{
    const sg_touch *left = a, *right = b;
    int order = sg_pair_order(&left->pair, &right->pair);
    if (!order) order = sg_vector_order(left->point, right->point);
    return order ? order : sg_vector_order(left->normal, right->normal);
}

static uint64_t side_of(const sg_physics *physics, uint32_t body)
{
    const sg_slot *slot = sg_slot_of_body(physics, body);
    return slot ? slot->entity : SG_COLLIDER + body;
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
        if (!count || sg_pair_order(&touches[count - 1].pair, &touches[i].pair))
            touches[count++] = touches[i];
    physics->found_touches.count = count;
}

static sage_collision collision_of(sg_pair pair)
{
    return pair.second >= SG_COLLIDER
               ? (sage_collision){.entity = pair.first, .collider = (uint32_t)(pair.second - SG_COLLIDER)}
               : (sage_collision){.entity = pair.first, .other = pair.second};
}

static sage_vec3 velocity_of(sage_sim *sim, sage_id id)
{
    const sage_body_state *body = sage_entity_get(sage_sim_entity(sim, id), &sage_body);
    const sage_character_state *character = sage_entity_get(sage_sim_entity(sim, id), &sage_character);
    if (body) return body->velocity;
    if (!character) return (sage_vec3){0};
    return (sage_vec3){character->walk.x + character->drift.x, character->velocity.y,
                       character->walk.z + character->drift.z};
}

static void announce_begin(sage_sim *sim, const sg_touch *touch)
{
    sage_collision collision = collision_of(touch->pair);
    const sage_vec3 closing =
        sage_vec3_sub(velocity_of(sim, collision.other), velocity_of(sim, collision.entity));
    collision.point = touch->point;
    collision.normal = touch->normal;
    collision.speed = sage_maxf(sage_vec3_dot(closing, touch->normal), 0);
    sage_entity_emit(sage_sim_entity(sim, collision.entity), &sage_collision_begin, &collision);
}

static void announce_end(sage_sim *sim, sg_pair pair)
{
    const sage_collision collision = collision_of(pair);
    sage_entity_emit(sage_sim_entity(sim, collision.entity), &sage_collision_end, &collision);
}

static bool was_awake(const sg_physics *physics, uint64_t side)
{
    const sg_slot *slot = side < SG_COLLIDER ? sg_slot_find(physics, side, false) : NULL;
    return slot && (physics->was_awake[slot - physics->ledger.slots.items]);
}

// Merges the old pairs and the new into `found_pairs`, and announces those that ended.
static void merge(sg_physics *physics, sage_sim *sim)
{
    const sg_pairs *old = &physics->ledger.touches;
    const sg_touch *found = physics->found_touches.items;
    sg_pairs *merged = &physics->found_pairs;
    merged->count = 0;
    size_t at = 0;
    for (size_t i = 0; i < old->count; i++) {
        const sg_pair pair = old->items[i];
        int order = 1;
        while (at < physics->found_touches.count && (order = sg_pair_order(&found[at].pair, &pair)) <= 0) {
            merged->items[merged->count++] = found[at++].pair;
            if (!order) break;
        }
        if (!order) continue;
        // Jolt looks only at pairs with a body awake.
        if (was_awake(physics, pair.first) || was_awake(physics, pair.second))
            announce_end(sim, pair);
        else
            merged->items[merged->count++] = pair;
    }
    while (at < physics->found_touches.count) merged->items[merged->count++] = found[at++].pair;
}

bool sg_collisions_update(sg_physics *physics, sage_sim *sim, uint32_t contact_count)
{
    sg_pairs *touches = &physics->ledger.touches;
    const bool silent = physics->ledger.loaded;
    physics->ledger.loaded = false;
    if (!contact_count && !touches->count) return true;
    if (!SG_PHYSICS_RESERVE(physics, found_touches, contact_count)) return false;
    gather(physics, contact_count);
    const size_t most = touches->count + physics->found_touches.count;
    if (!SG_PHYSICS_RESERVE(physics, found_pairs, most) ||
        !SG_PHYSICS_RESERVE(physics, ledger.touches, most) || !SG_PHYSICS_RESERVE(physics, touch_ties, most))
        return false;

    merge(physics, sim);
    for (size_t i = 0, at = 0; i < physics->found_touches.count && !silent; i++) {
        const sg_touch *touch = &physics->found_touches.items[i];
        while (at < touches->count && sg_pair_order(&touches->items[at], &touch->pair) < 0) at++;
        if (at == touches->count || sg_pair_order(&touches->items[at], &touch->pair))
            announce_begin(sim, touch);
    }
    SG_ASSIGN(*touches, physics->found_pairs);
    return true;
}

static void keys_of(const void *record, uint64_t keys[2])
{
    const sg_pair *pair = record;
    keys[0] = pair->first;
    keys[1] = pair->second;
}

static void end_touch(void *sim, const void *pair)
{
    announce_end(sim, *(const sg_pair *)pair);
}

void sg_collisions_forget(sg_physics *physics, sage_entity entity)
{
    const sg_pairs *touches = &physics->ledger.touches;
    sg_ties_cut(&physics->touch_ties, (sg_tie_list){touches->items, touches->count, sizeof(sg_pair), keys_of},
                entity.id, end_touch, entity.sim);
}

bool sage_physics_involves(sage_entity self, const sage_event *event, sage_entity *other)
{
    sg_pair pair = {0};
    if (event->type == &sage_trigger_enter || event->type == &sage_trigger_exit) {
        const sage_trigger_overlap *overlap = event->payload;
        pair = (sg_pair){overlap->trigger, overlap->other};
    } else if (event->type == &sage_collision_begin || event->type == &sage_collision_end) {
        const sage_collision *collision = event->payload;
        pair = (sg_pair){collision->entity, collision->other};
    }
    if (!self.id || (self.id != pair.first && self.id != pair.second)) return false;
    if (other) *other = sage_sim_entity(self.sim, self.id == pair.first ? pair.second : pair.first);
    return true;
}
