// Merges what an entity has beside its fields: tags, disabled behaviors, and the timers that its spawn hooks
// started.
#include "saves/merge.h"

#include <string.h>

static bool list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && strcmp(item, text) == 0) return true;
    }
    return false;
}

static size_t count_tags(const char *const *tags)
{
    size_t count = 0;
    while (tags && tags[count]) count++;
    return count;
}

static bool follow_tags(sg_save_merge *merge, sg_saved_entity *entity)
{
    const json_t *started = json_object_get(entity->json, "start_tags");
    const char *const *saved = entity->record.added_tags, *const *fresh = entity->fresh->added_tags;
    const size_t saved_count = count_tags(saved), fresh_count = count_tags(fresh);
    const char **tags =
        sg_arena_allocate(&merge->arena, merge->allocator, saved_count + fresh_count + 1, sizeof *tags);
    if (!tags) return false;
    entity->record.added_tags = tags;
    for (size_t i = 0; i < saved_count; i++) {
        if (!list_has(started, saved[i]) || sg_tags_have(fresh, saved[i])) *tags++ = saved[i];
    }
    for (size_t i = 0; i < fresh_count; i++) {
        if (!list_has(started, fresh[i])) *tags++ = fresh[i];
    }
    return true;
}

// False if the entity did not start with a timer for this event.
static bool find_started(const sg_saved_entity *entity, const sage_event_type *event, sage_timer *timer)
{
    size_t index;
    const json_t *json;
    json_array_foreach (json_object_get(entity->json, "start_timers"), index, json) {
        const char *name = json_string_value(json_object_get(json, "event"));
        if (!name || strcmp(name, event->name) != 0) continue;
        timer->ticks = (uint32_t)sg_save_id(json_object_get(json, "ticks"));
        timer->interval = (uint32_t)sg_save_id(json_object_get(json, "interval"));
        return true;
    }
    return false;
}

static const sage_timer *find_timer(const sage_timer *timers, const sage_event_type *event)
{
    while (timers && timers->event && timers->event != event) timers++;
    return timers && timers->event ? timers : NULL;
}

static size_t count_timers(const sage_timer *timers)
{
    size_t count = 0;
    while (timers && timers[count].event) count++;
    return count;
}

// Gives a running timer the level's new delay or interval, unless play set it. False if the level dropped it.
static bool follow_timer(const sg_saved_entity *entity, uint64_t tick, sage_timer *timer)
{
    sage_timer started;
    if (!find_started(entity, timer->event, &started) || started.interval != timer->interval) return true;
    const bool first_wait = tick + timer->ticks == started.ticks;
    if (!first_wait && !timer->interval) return true;
    const sage_timer *fresh = find_timer(entity->fresh->timers, timer->event);
    if (!fresh) return false;
    if (first_wait) {
        timer->ticks = fresh->ticks > tick ? (uint32_t)(fresh->ticks - tick) : 1;
    } else if (fresh->interval && fresh->interval < timer->interval && fresh->interval < timer->ticks) {
        timer->ticks = fresh->interval;
    }
    timer->interval = fresh->interval;
    return true;
}

static bool follow_timers(sg_save_merge *merge, sg_saved_entity *entity)
{
    const sage_timer *saved = entity->record.timers, *fresh = entity->fresh->timers;
    const size_t saved_count = count_timers(saved), fresh_count = count_timers(fresh);
    if (!saved_count && !fresh_count) return true;
    sage_timer *timers =
        sg_arena_allocate(&merge->arena, merge->allocator, saved_count + fresh_count + 1, sizeof *timers);
    if (!timers) return false;
    entity->record.timers = timers;
    for (size_t i = 0; i < saved_count; i++) {
        sage_timer timer = saved[i];
        if (follow_timer(entity, merge->save->heading.tick, &timer)) *timers++ = timer;
    }
    for (size_t i = 0; i < fresh_count; i++) {
        sage_timer started;
        if (!find_started(entity, fresh[i].event, &started) && !find_timer(saved, fresh[i].event))
            *timers++ = fresh[i];
    }
    return true;
}

static void follow_disabled(const sg_save_merge *merge, sg_saved_entity *entity)
{
    const sage_class *entity_class =
        sage_schema_find_class(sage_sim_schema(merge->world->sim), entity->record.class_name);
    const uint64_t switched =
        entity->record.disabled ^ sg_save_behaviors(entity->json, "start_disabled", entity_class);
    entity->record.disabled = (entity->record.disabled & switched) | (entity->fresh->disabled & ~switched);
}

bool sg_save_merge_extras(sg_save_merge *merge, sg_saved_entity *entity)
{
    if (!json_object_get(entity->json, "start")) return true;
    follow_disabled(merge, entity);
    return follow_tags(merge, entity) && follow_timers(merge, entity);
}
