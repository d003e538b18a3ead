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

bool sg_save_merge_choose_kept(sg_save_merge *merge, sg_saved_entity *entity)
{
    if (!entity->json) return true;
    json_t *start = json_object_get(entity->json, "start");
    entity->kept = start ? json_incref(start) : json_deep_copy(json_object_get(entity->json, "state"));
    return entity->kept &&
           (start || merge->save->heading.format > 1 || sg_save_merge_relax_format_1(merge, entity));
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

static bool copy_to(void *state, const sg_followed *field)
{
    memcpy((char *)state + field->offset, field->value, field->size);
    return true;
}

bool sg_save_merge_follow_system(sg_save_merge *merge, const sage_system *system, void *state)
{
    const sg_start *start = &merge->world->start;
    const json_t *kept = json_object_get(json_object_get(merge->save->root, "start_systems"), system->name);
    for (size_t i = 0; i < start->systems.count; i++) {
        if (start->systems.items[i].system != system) continue;
        walk work = {merge, copy_to, state, {0}, start->systems.items[i].state, false};
        return visit(&work, sg_whole_field(system->state), kept);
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
    return sg_save_merge_extras(merge, entity);
}
