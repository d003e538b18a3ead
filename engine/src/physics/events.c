// The events of collisions and triggers. Each is broadcast, and sent to each side whose class listens.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#include <string.h>

static SAGE_STRUCT(sage_collision, SAGE_ID(entity), SAGE_ID(other), collider, point, normal, speed);
SAGE_EVENT(sage_collision_begin, "collision:begin", sage_collision);
SAGE_EVENT(sage_collision_end, "collision:end", sage_collision);

static SAGE_STRUCT(sage_contact, SAGE_ID(other), collider, point, normal, speed);
SAGE_EVENT(sage_contact_begin, "sage:contact:begin", sage_contact);
SAGE_EVENT(sage_contact_end, "sage:contact:end", sage_contact);

static SAGE_STRUCT(sage_trigger_overlap, SAGE_ID(trigger), SAGE_ID(other), name);
SAGE_EVENT(sage_trigger_enter, "trigger:enter", sage_trigger_overlap);
SAGE_EVENT(sage_trigger_exit, "trigger:exit", sage_trigger_overlap);

static SAGE_STRUCT(sage_overlap, SAGE_ID(other), SAGE_ID(trigger), name);
SAGE_EVENT(sage_overlap_begin, "sage:overlap:begin", sage_overlap);
SAGE_EVENT(sage_overlap_end, "sage:overlap:end", sage_overlap);

bool sg_hears_contacts(sage_entity entity)
{
    return sg_entity_hears(entity, &sage_contact_begin) || sg_entity_hears(entity, &sage_contact_end);
}

static void tell(sage_entity other, sage_id listener, sage_id despawning, const sage_event_type *type,
                 const void *payload)
{
    if (listener != despawning && sg_entity_hears(sage_sim_entity(other.sim, listener), type))
        sage_entity_send(other, listener, type, payload);
}

// ---- Collisions ----

static sage_collision collision_of(sg_id_pair pair)
{
    const uint64_t second = pair.second & ~SG_ADDRESSED;
    return second >= SG_COLLIDER
               ? (sage_collision){.entity = pair.first, .collider = (uint32_t)(second - SG_COLLIDER)}
               : (sage_collision){.entity = pair.first, .other = second};
}

static void tell_both_sides(sage_sim *sim, const sage_event_type *type, const sage_collision *collision,
                            sage_id despawning)
{
    sage_contact contact = {collision->other, collision->collider, collision->point, collision->normal,
                            collision->speed};
    tell(sage_sim_entity(sim, collision->other), collision->entity, despawning, type, &contact);
    if (!collision->other) return;
    contact.other = collision->entity;
    contact.normal = sage_vec3_sub((sage_vec3){0}, contact.normal);
    tell(sage_sim_entity(sim, collision->entity), collision->other, despawning, type, &contact);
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

void sg_emit_touch_begin(sage_sim *sim, const sg_touch *touch)
{
    sage_collision collision = collision_of(touch->pair);
    const sage_vec3 closing =
        sage_vec3_sub(velocity_of(sim, collision.other), velocity_of(sim, collision.entity));
    collision.point = touch->point;
    collision.normal = touch->normal;
    collision.speed = sage_maxf(sage_vec3_dot(closing, touch->normal), 0);
    if (touch->pair.second & SG_ADDRESSED)
        tell_both_sides(sim, &sage_contact_begin, &collision, 0);
    else
        sage_entity_emit(sage_sim_entity(sim, collision.entity), &sage_collision_begin, &collision);
}

void sg_emit_touch_end(sage_sim *sim, sg_id_pair pair, sage_id despawning)
{
    const sage_collision collision = collision_of(pair);
    if (pair.second & SG_ADDRESSED)
        tell_both_sides(sim, &sage_contact_end, &collision, despawning);
    else
        sage_entity_emit(sage_sim_entity(sim, collision.entity), &sage_collision_end, &collision);
}

// ---- Triggers ----

void sg_emit_overlap(sage_sim *sim, sg_id_pair pair, bool entered, sage_id despawning)
{
    const sage_entity trigger = sage_sim_entity(sim, pair.first);
    sage_trigger_overlap news = {.trigger = pair.first, .other = pair.second};
    const sage_trigger_state *state = sage_entity_get(trigger, &sage_trigger);
    if (state) memcpy(news.name, state->name, strlen(state->name));
    sage_entity_emit(trigger, entered ? &sage_trigger_enter : &sage_trigger_exit, &news);

    const sage_event_type *type = entered ? &sage_overlap_begin : &sage_overlap_end;
    sage_overlap overlap = {.other = pair.second, .trigger = pair.first};
    memcpy(overlap.name, news.name, sizeof overlap.name);
    tell(sage_sim_entity(sim, pair.second), pair.first, despawning, type, &overlap);
    overlap.other = pair.first;
    tell(trigger, pair.second, despawning, type, &overlap);
}

bool sage_physics_involves(sage_entity self, const sage_event *event, sage_entity *other)
{
    sg_id_pair pair = {0};
    if (event->type == &sage_trigger_enter || event->type == &sage_trigger_exit) {
        const sage_trigger_overlap *overlap = event->payload;
        pair = (sg_id_pair){overlap->trigger, overlap->other};
    } else if (event->type == &sage_collision_begin || event->type == &sage_collision_end) {
        const sage_collision *collision = event->payload;
        pair = (sg_id_pair){collision->entity, collision->other};
    } else if (event->type == &sage_overlap_begin || event->type == &sage_overlap_end) {
        pair = (sg_id_pair){event->target, ((const sage_overlap *)event->payload)->other};
    } else if (event->type == &sage_contact_begin || event->type == &sage_contact_end) {
        pair = (sg_id_pair){event->target, ((const sage_contact *)event->payload)->other};
    }
    if (!self.id || (self.id != pair.first && self.id != pair.second)) return false;
    if (other) *other = sage_sim_entity(self.sim, self.id == pair.first ? pair.second : pair.first);
    return true;
}
