#include "level_file/reader.h"

#include <stdio.h>
#include <string.h>

enum { WORK_AN_ENTITY = 3 };

void sg_draft_begin(sg_level_file *file, const sage_class *entity_class)
{
    file->draft_class = entity_class;
    file->overrides.count = 0;
    memset(file->draft_states, 0, sizeof file->draft_states);
    sg_arena_free(&file->draft, &file->desc.allocator);
}

// Records an override, and returns the state that it points into. Overrides of a struct and of one of its
// members so share their bytes, and agree in any order.
static char *override_field(sg_level_file *file, const sage_behavior *behavior, size_t offset, size_t size)
{
    size_t index = 0;
    while (file->draft_class->behaviors[index] != behavior) index++;
    void **state = &file->draft_states[index];
    if (!*state)
        *state = sg_arena_copy(&file->draft, &file->desc.allocator,
                               sage_schema_starting_state(file->desc.schema, file->draft_class, behavior),
                               behavior->state->size);
    if (!*state) {
        sg_level_out_of_memory(file);
        return NULL;
    }
    const sage_override override = {.value = (char *)*state + offset,
                                    .size = (uint32_t)size,
                                    .offset = (uint32_t)offset,
                                    .behavior = behavior};
    return SG_LEVEL_APPEND(file, overrides, override) ? *state : NULL;
}

bool sg_draft_set(sg_level_file *file, const sage_behavior *behavior, size_t offset, const void *value,
                  size_t size)
{
    if (!sage_class_has(file->draft_class, behavior)) return true;
    char *state = override_field(file, behavior, offset, size);
    if (state) memcpy(state + offset, value, size);
    return state != NULL;
}

static bool find_field(sg_level_file *file, const json_t *at, char *path, const sage_behavior **behavior,
                       sage_field *field)
{
    sage_error cause;
    if (sage_class_find_field(file->draft_class, sg_text_trim(path), behavior, field, &cause) == SAGE_OK)
        return true;
    char lower[2 * SAGE_NAME_SIZE + 64];
    sg_text_copy(lower, sizeof lower, path);
    return sage_class_find_field(file->draft_class, sg_text_lower(lower), behavior, field, NULL) == SAGE_OK ||
           sg_level_fail(file, at, cause.status, "%s: %s", path, cause.message);
}

static bool read_override(sg_level_file *file, const char *outer, const char *key, json_t *json)
{
    char path[2 * SAGE_NAME_SIZE + 64];
    snprintf(path, sizeof path, "%s%s%s", outer, outer[0] ? "." : "", key);
    const sage_behavior *behavior = NULL;
    sage_field field;
    if (!find_field(file, json, path, &behavior, &field)) return false;
    if (json_is_object(json) && field.type == behavior->state) {
        const char *member;
        json_t *value;
        json_object_foreach (json, member, value)
            if (!read_override(file, path, member, value)) return false;
        return true;
    }
    char *state =
        override_field(file, behavior, field.offset, (size_t)field.size * (field.count ? field.count : 1));
    file->draft_behavior = behavior;
    file->draft_state = state;
    const bool good = state && sg_level_read_field(file, path, json, &field, state);
    file->draft_behavior = NULL;
    return good;
}

const sage_property_handler *sg_level_find_handler(const sg_level_file *file, const char *key)
{
    for (const sage_property_handler *handler = file->desc.properties; handler && handler->name; handler++)
        if (sg_word_equal(key, handler->name)) return handler;
    return NULL;
}

bool sg_draft_read(sg_level_file *file, const json_t *mapping, bool dotted_only)
{
    const char *key;
    json_t *json;
    json_object_foreach ((json_t *)mapping, key, json) {
        if (dotted_only && (!strchr(key, '.') || (file->node && sg_level_find_handler(file, key)))) continue;
        if (!read_override(file, "", key, json)) return false;
    }
    return true;
}

uint32_t sg_draft_finish(sg_level_file *file, const json_t *at, sage_placement placement)
{
    if (!SG_LEVEL_APPEND(file, overrides, (sage_override){0})) return 0;
    file->work += WORK_AN_ENTITY;
    placement.class_name = file->draft_class->name;
    placement.overrides = file->overrides.items;
    if (!sg_level_check(file, at, sage_scene_add_entity(file->desc.scene, &placement, &file->error)))
        return 0;
    size_t count = 0;
    sage_scene_entities(file->desc.scene, &count);
    return (uint32_t)count;
}
