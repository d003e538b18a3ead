// Gives the fields that play did not change the values of the level as it is now.
#include "saves/merge.h"

#include <sage/core.h>

#include <string.h>

typedef struct walk {
    sg_save_merge *merge;
    sg_follower *follow;
    void *user;
    sg_followed field;
    const char *fresh; // the behavior's state
    bool unknown_id;
} walk;

bool sg_save_merge_keeps(const sg_saved_entity *entity, const sage_behavior *behavior, const char *field)
{
    const json_t *fields = json_object_get(entity->kept, behavior->name);
    return fields && (!json_is_object(fields) || json_object_get(fields, field));
}

// A start that drew random numbers differs each time, which is no edit of the level.
static bool is_left_to_chance(const sg_save_merge *merge, const sg_saved_entity *entity)
{
    const sg_start_entity *start = &merge->world->start.entities.items[entity->start - 1];
    const size_t placement = start->owner ? start->owner - 1 : entity->start - 1;
    const size_t partner = merge->after.partners[placement];
    if (!start->random || !partner) return false;
    const sg_identity *before = &merge->before.items[partner - 1], *after = &merge->after.items[placement];
    return before->place == after->place && before->traits == after->traits;
}

// The level's own word still counts: its links, and its name and turn for the entity.
static void release_placed_fields(const sg_save_merge *merge, sg_saved_entity *entity, const json_t *start)
{
    static const char *const pose[] = {"rotation", "scale", "parent"};
    if (entity->start > merge->world->placed_count) return;
    if (!json_object_get(start, sage_named.name)) json_object_del(entity->kept, sage_named.name);
    size_t count;
    const sage_placement *placement = sage_scene_entities(merge->world->scene, &count) + entity->start - 1;
    const char *fresh = sg_record_state(entity->fresh, &sage_node);
    for (const sage_override *item = placement->overrides; fresh && item->value; item++) {
        for (size_t i = 0; item->behavior == &sage_node && i < SAGE_COUNT(pose); i++) {
            sage_field field;
            if (!sage_type_find(sage_node.state, pose[i], &field, NULL) && field.offset == item->offset &&
                memcmp(fresh + item->offset, item->value, item->size) == 0 &&
                !json_object_get(json_object_get(start, sage_node.name), pose[i]))
                json_object_del(json_object_get(entity->kept, sage_node.name), pose[i]);
        }
    }
    for (const sage_override *state = entity->fresh->overrides; state->value; state++) {
        const char *name = state->behavior->name;
        for (const sage_field *field = state->behavior->state->fields; field && field->name; field++) {
            if (field->type->kind == SAGE_KIND_ID &&
                !json_object_get(json_object_get(start, name), field->name))
                json_object_del(json_object_get(entity->kept, name), field->name);
        }
    }
}

bool sg_save_merge_choose_kept(sg_save_merge *merge, sg_saved_entity *entity)
{
    if (!entity->json) return true;
    json_t *start = json_object_get(entity->json, "start");
    if (start && !is_left_to_chance(merge, entity)) {
        entity->kept = json_incref(start);
        return true;
    }
    entity->kept = json_deep_copy(json_object_get(entity->json, "state"));
    if (!entity->kept) return false;
    if (start) release_placed_fields(merge, entity, start);
    if (merge->save->heading.format == 1) sg_save_merge_relax_format_1(merge, entity);
    return true;
}

static void translate_id(void *user, sage_id *id)
{
    walk *work = user;
    size_t index;
    if (!*id) return;
    work->field.has_id = true;
    if (!sg_start_find(&work->merge->world->start, *id, &index)) {
        work->unknown_id = true;
        return;
    }
    *id = sg_save_merge_id_of(work->merge, index);
    if (!*id && work->field.behavior == &sage_joint) *id = SG_NOBODY + index;
}

static bool visit(walk *work, sage_field field, const json_t *kept)
{
    if (sg_merges_by_member(&field) && (!kept || json_is_object(kept))) {
        for (const sage_field *member = field.type->fields; member && member->name; member++) {
            sage_field inner = *member;
            inner.offset += field.offset;
            if (!visit(work, inner, json_object_get(kept, member->name))) return false;
        }
        return true;
    }
    const bool of_place = field.offset < offsetof(sage_node_state, tint) ||
                          field.offset == offsetof(sage_node_state, teleports) ||
                          field.type->kind == SAGE_KIND_ID;
    if (kept || (work->field.behavior == &sage_node && of_place)) return true;

    const size_t size = (size_t)field.size * (field.count ? field.count : 1);
    if (!SG_RESERVE(work->merge->allocator, work->merge->scratch, size)) return false;
    void *value = memcpy(work->merge->scratch.items, work->fresh + field.offset, size);
    work->field = (sg_followed){work->field.behavior, field.offset, size, value, false};
    work->unknown_id = false;
    field.offset = 0;
    sg_visit_field(&field, value, &(sg_reference_visitor){.id = translate_id, .user = work});
    return work->unknown_id || work->follow(work->user, &work->field);
}

bool sg_save_merge_each_followed(sg_save_merge *merge, const sg_saved_entity *entity, sg_follower *follow,
                                 void *user)
{
    for (const sage_override *state = entity->fresh->overrides; state->value; state++) {
        walk work = {merge, follow, user, {.behavior = state->behavior}, state->value, false};
        if (!visit(&work, sg_whole_field(state->behavior->state),
                   json_object_get(entity->kept, state->behavior->name)))
            return false;
    }
    return true;
}

// What a joint was tied by. Changing any of it ties the joint anew.
static bool is_tie(const sg_followed *field)
{
    return field->behavior == &sage_joint && field->offset < offsetof(sage_joint_state, limited);
}

typedef struct copying {
    const sg_entity_record *record;
    bool untie;
} copying;

static bool copy_field(void *user, const sg_followed *field)
{
    copying *work = user;
    char *target = (char *)sg_record_state(work->record, field->behavior) + field->offset;
    work->untie |= is_tie(field) && memcmp(target, field->value, field->size) != 0;
    memcpy(target, field->value, field->size);
    return true;
}

bool sg_save_merge_follow(sg_save_merge *merge, sg_saved_entity *entity)
{
    copying work = {.record = &entity->record};
    if (!sg_save_merge_each_followed(merge, entity, copy_field, &work)) return false;
    if (work.untie) ((sage_joint_state *)sg_record_state(&entity->record, &sage_joint))->tied = false;
    return is_left_to_chance(merge, entity) || sg_save_merge_extras(merge, entity);
}
