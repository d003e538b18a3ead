// A format 1 save does not say which fields play changed. They stay as saved, but for those that it can
// hardly have changed.
#include "saves/merge.h"

#include <sage/sage.h>

#include <string.h>

// How far something may bob about the position that its spawn hook noted.
#define BOBBING 0.5F

static void release(const sg_saved_entity *entity, const sage_behavior *behavior, const char *field)
{
    json_object_del(json_object_get(entity->kept, behavior->name), field);
}

// Play cannot have cleared a link to an entity that was not there.
static void release_new_links(const sg_save_merge *merge, const sg_saved_entity *entity)
{
    for (const sage_override *state = entity->fresh->overrides; state->value; state++) {
        const char *saved = sg_record_state(&entity->record, state->behavior);
        for (const sage_field *field = state->behavior->state->fields; field && field->name; field++) {
            if (field->type->kind != SAGE_KIND_ID || field->count) continue;
            sage_id before, now;
            memcpy(&before, saved + field->offset, sizeof before);
            memcpy(&now, (const char *)state->value + field->offset, sizeof now);
            size_t index;
            if (!before && sg_start_find(&merge->world->start, now, &index) && merge->pending[index])
                release(entity, state->behavior, field->name);
        }
    }
}

// No behavior of the game is on these, so their shapes and a trigger's place are taken for the level's.
static void release_classless(const sg_saved_entity *entity)
{
    release(entity, &sage_body, "shape");
    release(entity, &sage_trigger, "shape");
    release(entity, &sage_trigger, "name");
    json_object_del(entity->kept, sage_compound.name);
    const sage_node_state *node = sg_record_state(&entity->record, &sage_node);
    const sage_node_state *fresh = sg_record_state(entity->fresh, &sage_node);
    if (strcmp(entity->record.class_name, "LevelTrigger") != 0 || node->teleports ||
        (node->parent && !fresh->parent))
        return;
    static const char *const pose[] = {"position", "rotation", "scale", "parent"};
    for (size_t i = 0; i < SAGE_COUNT(pose); i++) release(entity, &sage_node, pose[i]);
}

static bool is_alone_in_its_class(const sg_save_merge *merge, size_t index)
{
    const sg_identity *all = merge->after.items;
    for (size_t away = 1; away <= index || index + away < merge->after.count; away++) {
        if ((away <= index && strcmp(all[index - away].class_name, all[index].class_name) == 0) ||
            (index + away < merge->after.count &&
             strcmp(all[index + away].class_name, all[index].class_name) == 0))
            return false;
    }
    return true;
}

// Whether it is of a kind that tends to stand still: a trigger or a landmark, and no actor or game piece.
static bool is_fixture(const sg_save_merge *merge, const sg_saved_entity *entity)
{
    const sg_entity_record *record = &entity->record;
    const sage_body_state *body = sg_record_state(record, &sage_body);
    if ((body && body->motion != SAGE_MOTION_STATIC) || sg_record_state(record, &sage_character) ||
        sg_record_state(record, &sage_player))
        return false;
    return sg_record_state(record, &sage_trigger) ||
           (!record->chosen_id && is_alone_in_its_class(merge, entity->start - 1));
}

// People type whole millimetres, and motion seldom ends on them.
static bool looks_typed(float value, float level)
{
    return value == level || value == (float)(round((double)value * 1000) / 1000);
}

typedef struct comparison {
    const sg_saved_entity *entity;
    const sage_vec3 *position; // the level's
    sg_followed home;          // the field in which a spawn hook noted that, if any
    bool touched;
} comparison;

static bool compare_field(void *user, const sg_followed *field)
{
    comparison *work = user;
    const char *saved = sg_record_state(&work->entity->record, field->behavior);
    if (field->behavior->library && field->behavior != &sage_node) return true;
    if (!field->behavior->library && !work->home.size && field->size == sizeof(sage_vec3) &&
        memcmp(field->value, work->position, field->size) == 0) {
        work->home = *field;
    } else {
        work->touched |= memcmp(saved + field->offset, field->value, field->size) != 0;
    }
    return true;
}

// A fixture that differs from the level's in nothing but a typed position was moved by the edit.
static bool release_moved_fixture(sg_save_merge *merge, const sg_saved_entity *entity)
{
    const sage_node_state *node = sg_record_state(&entity->record, &sage_node);
    const sage_node_state *fresh = sg_record_state(entity->fresh, &sage_node);
    if (!node || node->teleports || node->parent || fresh->parent || !is_fixture(merge, entity)) return true;
    sg_saved_entity whole = *entity;
    whole.kept = NULL;
    comparison work = {.entity = entity, .position = &fresh->position};
    if (!sg_save_merge_each_followed(merge, &whole, compare_field, &work)) return false;

    const sage_behavior *holder = work.home.behavior;
    sage_vec3 was = node->position;
    if (holder) memcpy(&was, (char *)sg_record_state(&entity->record, holder) + work.home.offset, sizeof was);
    const sage_vec3 now = fresh->position;
    const bool in_place = holder
                              ? sage_vec3_distance(was, node->position) < BOBBING
                              : sage_value_equal(&sage_type_of_sage_quat, &node->rotation, &fresh->rotation);
    if (work.touched || !in_place || sage_vec3_distance(was, now) == 0 || !looks_typed(was.x, now.x) ||
        !looks_typed(was.y, now.y) || !looks_typed(was.z, now.z))
        return true;
    release(entity, &sage_node, "position");
    release(entity, &sage_node, "parent");
    for (const sage_field *field = holder ? holder->state->fields : NULL; field && field->name; field++) {
        if (work.home.offset - field->offset < field->size) release(entity, holder, field->name);
    }
    return true;
}

bool sg_save_merge_relax_format_1(sg_save_merge *merge, sg_saved_entity *entity)
{
    release_new_links(merge, entity);
    if (!sg_is_level_file_class(entity->record.class_name)) return release_moved_fixture(merge, entity);
    release_classless(entity);
    return true;
}
