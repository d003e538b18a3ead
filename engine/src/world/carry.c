// Carries persistent entities from one world into the next.
#include "util/containers.h"
#include "world/world.h"

#include <sage/internal/hosting.h>
#include <sage/sage.h>

#include <string.h>

static bool is_carried(sage_entity entity)
{
    for (; entity.id && sage_entity_is_alive(entity); entity = sage_node_parent(entity)) {
        if (sage_entity_has_tag(entity, SAGE_PERSISTENT)) return true;
    }
    return false;
}

// The new world hands out the ids of those left behind again, so a field must not keep one.
static void forget_others(sage_sim *from, const sage_type *type, char *value)
{
    if (type->kind == SAGE_KIND_ID) {
        sage_id id;
        memcpy(&id, value, sizeof id);
        if (!is_carried(sage_sim_entity(from, id))) memset(value, 0, sizeof id);
    }
    if (type->kind != SAGE_KIND_STRUCT) return;
    for (const sage_field *field = type->fields; field && field->name; field++) {
        for (size_t i = 0; i < (field->count ? field->count : 1); i++) {
            forget_others(from, field->type, value + field->offset + i * field->size);
        }
    }
}

static void make_root(sage_entity entity, sage_node_state *node, const sage_spawn_point *point)
{
    const sage_transform world = sage_node_transform(entity);
    sg_node_set_local(node, &world);
    node->next_sibling = node->previous_sibling = 0;
    if (point) {
        node->position = point->transform.position;
        node->rotation = point->transform.rotation;
    }
}

// To a joint zero means the world or itself, so a side left behind gets an id that no spawn ever has.
static void loosen(sage_joint_state *joint, const sage_joint_state *before)
{
    const sage_id nobody = (sage_id)1 << 52;
    if (before->body && !joint->body) joint->body = nobody;
    if (before->other && !joint->other) joint->other = nobody + 1;
    if (!joint->other) joint->tied = false; // its place was in the old world
}

// Room for one entity's record.
typedef struct luggage {
    const sage_allocator *allocator;
    sg_stash stash;
} luggage;

static void *room(luggage *bags, const void *bytes, size_t size)
{
    return sg_stash_copy(&bags->stash, bags->allocator, bytes, size);
}

static const sage_override *pack_state(luggage *bags, sage_entity entity, const sage_spawn_point *point)
{
    sage_override *overrides = room(bags, NULL, (SAGE_MAX_BEHAVIORS + 1) * sizeof *overrides);
    size_t count = 0;
    const sage_behavior *const *behavior = sage_entity_class(entity)->behaviors;
    for (; overrides && behavior && *behavior; behavior++) {
        const sage_type *type = (*behavior)->state;
        if (!type || type == &sage_type_of_sage_none) continue;
        void *state = room(bags, sage_entity_get(entity, *behavior), type->size);
        if (!state) return NULL;
        forget_others(entity.sim, type, state);
        if (*behavior == &sage_node && !((sage_node_state *)state)->parent) make_root(entity, state, point);
        if (*behavior == &sage_joint) loosen(state, SAGE_GET(entity, sage_joint));
        overrides[count++] = (sage_override){.value = state, .size = type->size, .behavior = *behavior};
    }
    return overrides;
}

static const char *const *pack_tags(luggage *bags, sage_entity entity)
{
    size_t count = 0;
    while (sage_entity_tag_at(entity, count)) count++;
    const char **tags = room(bags, NULL, (count + 1) * sizeof *tags);
    for (size_t i = 0; tags && i < count; i++) tags[i] = sage_entity_tag_at(entity, i);
    return tags;
}

static const char *const *pack_removed_tags(luggage *bags, sage_entity entity)
{
    const char *const *declared = sage_entity_class(entity)->tags;
    size_t count = 0, removed = 0;
    while (declared && declared[count]) count++;
    const char **tags = room(bags, NULL, (count + 1) * sizeof *tags);
    for (size_t i = 0; tags && i < count; i++) {
        if (!sage_entity_has_tag(entity, declared[i])) tags[removed++] = declared[i];
    }
    return tags;
}

static const sage_timer *pack_timers(luggage *bags, sage_entity entity)
{
    size_t count = 0;
    while (sage_entity_timer_at(entity, count).event) count++;
    sage_timer *timers = room(bags, NULL, (count + 1) * sizeof *timers);
    for (size_t i = 0; timers && i < count; i++) timers[i] = sage_entity_timer_at(entity, i);
    return timers;
}

static sage_status add(sg_builder *builder, sage_sim *into, sage_entity entity, const sage_spawn_point *point)
{
    luggage bags = {.allocator = &sg_world_of(into)->allocator};
    const sg_entity_record record = {
        .id = entity.id,
        .class_name = sage_entity_class(entity)->name,
        .chosen_id = sage_entity_chosen_id(entity),
        .overrides = pack_state(&bags, entity, point),
        .added_tags = pack_tags(&bags, entity),
        .removed_tags = pack_removed_tags(&bags, entity),
        .timers = pack_timers(&bags, entity),
    };
    const sage_status status = bags.stash.failed ? sg_sim_raise(into, SAGE_ERROR_MEMORY, "out of memory")
                                                 : sg_builder_add(builder, &record);
    sg_stash_free(&bags.stash, bags.allocator);
    return status;
}

sage_status sg_world_carry(sage_sim *into, sage_sim *from, const sage_spawn_point *point, sage_error *error)
{
    sg_builder *builder = sg_builder_create(into, 0, sg_sim_random_state(into));
    sage_snapshot *snapshot = sage_snapshot_create(into);
    sage_status status = builder && snapshot ? SAGE_OK : SAGE_ERROR_MEMORY;
    SAGE_EACH (entity, from, .tag = NULL) {
        if (!status && is_carried(entity)) status = add(builder, into, entity, point);
    }
    if (!status) status = sg_builder_finish(builder, snapshot);
    if (!status) status = sage_sim_restore(into, snapshot);
    sage_snapshot_destroy(snapshot);
    sg_builder_destroy(builder);
    if (status)
        sage_error_set(error, status, "carrying persistent entities: %s", sage_sim_error(into)->message);
    return status;
}
