#include "level_file/reader.h"

#include <sage/bytes.h>
#include <sage/internal/choices.h>

#include <stdio.h>
#include <string.h>

typedef enum entry_key {
    CLASS,
    ID,
    NAME,
    TAGS,
    MESH,
    STATE,
    POSITION,
    ROTATION,
    SCALE,
    TINT,
    KEY_COUNT
} entry_key;
static const char *const key_names[KEY_COUNT + 1] = {"class", "id",       "name",     "tags",  "mesh",
                                                     "state", "position", "rotation", "scale", "tint"};

typedef struct sg_entry {
    const json_t *json;
    const json_t *keys[KEY_COUNT];
    sg_object object;
    sg_object_contents contents;
    sage_transform pose;
    size_t number; // among `entities`, from 1
    char made_up_name[SAGE_NAME_SIZE];
} entry;

typedef struct sg_spawn_entry {
    const char *name;
    const json_t *json;
    size_t uses;
} spawn_entry;

static bool request_mesh(sg_level_file *file, const json_t *mapping)
{
    const char *key;
    json_t *json;
    json_object_foreach ((json_t *)mapping, key, json)
        if (sg_word_equal(key, key_names[MESH]) && !sg_level_is_blank(json))
            return sg_level_request_mesh(file, json);
    return true;
}

bool sg_level_request_entry(sg_level_file *file, size_t index)
{
    const json_t *json = json_array_get(file->sections[SG_ENTITIES], index);
    return sg_level_expect(file, "an entity", json, JSON_OBJECT, "`class: Crate`") &&
           request_mesh(file, json);
}

static bool read_key(sg_level_file *file, entry *item, const char *key, const json_t *json)
{
    const int own = sg_level_find_key(key, key_names), property = sg_level_find_key(key, sg_property_names);
    if (own < 0 && (property < 0 || property == SG_LOD_DISTANCES)) {
        item->object.has_overrides = true;
        return strchr(key, '.') || sg_level_fail_key(file, json, key, key_names, sg_property_names);
    }
    if (sg_level_is_blank(json))
        return own != TINT ||
               sg_level_fail(file, json, SAGE_ERROR_INVALID,
                             "tint is empty; put \"#rrggbb\" in quotes, since # starts a comment");
    if (own <= CLASS)
        return sg_object_read(file, &item->object, own == CLASS ? SG_ENTITY : (sg_property)property, json);
    if (item->keys[own])
        return sg_level_fail(file, json, SAGE_ERROR_INVALID, "the key \"%s\" is repeated", key_names[own]);
    item->keys[own] = json;
    return true;
}

static bool read_text(sg_level_file *file, const entry *item, entry_key key, const char **text)
{
    return !item->keys[key] ||
           (*text = sg_level_read_text(file, key_names[key], item->keys[key], SAGE_NAME_SIZE));
}

static bool read_tags(sg_level_file *file, entry *item)
{
    if (!item->keys[TAGS]) return true;
    json_t *list = sg_json_as_list(item->keys[TAGS]);
    const char **tags = list ? sg_arena_allocate(&file->scratch, &file->desc.allocator,
                                                 json_array_size(list) + 1, sizeof *tags)
                             : NULL;
    bool good = tags || sg_level_out_of_memory(file);
    for (size_t i = 0; good && tags && i < json_array_size(list); i++)
        good = (tags[i] = sg_level_read_text(file, "a tag", json_array_get(list, i), SAGE_NAME_SIZE));
    json_decref(list);
    item->contents.tags = tags;
    return good;
}

static bool read_pose(sg_level_file *file, entry *item)
{
    const json_t *const *keys = item->keys;
    sage_transform *pose = &item->pose;
    if ((keys[POSITION] &&
         !sg_level_read(file, "position", keys[POSITION], &sage_type_of_sage_vec3, &pose->position)) ||
        (keys[ROTATION] &&
         !sg_level_read(file, "rotation", keys[ROTATION], &sage_type_of_sage_quat, &pose->rotation)))
        return false;
    if (keys[ROTATION]) pose->rotation = sage_quat_normalize(pose->rotation);
    if (!keys[SCALE]) return true;
    const sage_field number = sg_whole_field(&sage_type_of_float);
    float even = 0;
    if (!sg_value_from_json(&number, &even, keys[SCALE], "scale", &(sg_json_reading){0}))
        return sg_level_read(file, "scale", keys[SCALE], &sage_type_of_sage_vec3, &pose->scale);
    pose->scale = (sage_vec3){even, even, even};
    return true;
}

static bool read_entry(sg_level_file *file, entry *item)
{
    sg_object_contents *contents = &item->contents;
    if (json_is_string(item->json)) return sg_object_read(file, &item->object, SG_ENTITY, item->json);
    const char *key;
    json_t *json;
    json_object_foreach ((json_t *)item->json, key, json)
        if (!read_key(file, item, key, json)) return false;
    contents->properties = item->json;
    contents->state = item->keys[STATE];
    contents->named = item->keys[NAME] != NULL;
    if (!sg_level_expect(file, "state", contents->state, JSON_OBJECT, "`health: {hp: 50}`") ||
        !read_text(file, item, ID, &contents->id) || !read_tags(file, item) || !read_pose(file, item))
        return false;
    if (item->keys[TINT] &&
        !sg_level_read(file, "tint", item->keys[TINT], &sage_type_of_uint32_t, &contents->tint))
        return false;
    if (contents->id && !contents->spawn_point) item->object.name = contents->id;
    if (item->keys[MESH] && !(contents->mesh = sg_level_find_mesh(file, item->keys[MESH]))) return false;
    if (contents->mesh)
        contents->parts = sage_mesh_source_find(file->desc.meshes, contents->mesh, &contents->part_count);
    return read_text(file, item, NAME, &item->object.name) &&
           sg_object_review(file, &item->object, item->json);
}

static bool claim_id(sg_level_file *file, const entry *item)
{
    if (!item->contents.id) return true;
    const uint64_t key = sage_hash_string(0, item->contents.id);
    size_t unused;
    if (sg_table_get(&file->ids, key, &unused))
        return sg_level_fail(file, item->keys[ID], SAGE_ERROR_EXISTS,
                             "the id \"%s\" would belong to two entities%s", item->contents.id,
                             item->contents.spawn_point ? "; is there more than one spawn point of this name?"
                                                        : "");
    return sg_table_put(&file->ids, &file->desc.allocator, key, 0) || sg_level_out_of_memory(file);
}

static bool build(sg_level_file *file, entry *item)
{
    sg_object *object = &item->object;
    // Only an entity can be found by an id or a tag, or have state.
    const bool wants_entity =
        item->contents.id || item->contents.tags || item->contents.state || object->has_overrides;
    if (wants_entity && !sg_object_has(object, SG_ENTITY) && !sg_object_is_owner(object) && !object->trigger)
        object->entity_class = &sg_level_node_class;
    object->matrix = sage_transform_matrix(&item->pose);
    item->contents.world = &object->matrix;
    item->contents.pose = &item->pose;
    item->contents.hidden = !sg_object_is_drawn(object) && item->contents.mesh;
    file->shapes.count = 0;
    sg_built built = {0};
    return claim_id(file, item) && sg_object_build(file, item->json, object, &item->contents, &built);
}

bool sg_level_build_entry(sg_level_file *file, size_t index)
{
    if (!file->entry)
        file->entry = sg_arena_allocate(&file->scratch, &file->desc.allocator, 1, sizeof(entry));
    entry *item = file->entry;
    if (!item) return sg_level_out_of_memory(file);
    if (item->number != index + 1) {
        *item = (entry){.json = json_array_get(file->sections[SG_ENTITIES], index),
                        .object = sg_object_make(item->made_up_name),
                        .pose = sage_transform_identity(),
                        .number = index + 1};
        snprintf(item->made_up_name, sizeof item->made_up_name, "entity %zu", item->number);
        if (!read_entry(file, item)) return false;
        if (item->object.name != item->made_up_name) item->contents.path = item->object.name;
    }
    bool waits;
    return sg_level_weld_ahead(file, &item->object, item->contents.parts, item->contents.part_count,
                               &waits) &&
           (waits || build(file, item));
}

static uint64_t hash_without_case(const char *name)
{
    char folded[SAGE_NAME_SIZE];
    sg_text_copy(folded, sizeof folded, name);
    return sage_hash_string(0, sg_text_lower(sg_text_trim(folded)));
}

bool sg_level_request_spawns(sg_level_file *file)
{
    const char *key;
    json_t *json;
    json_object_foreach (file->sections[SG_SPAWNS], key, json) {
        size_t earlier;
        if (!json_is_string(json) && !sg_level_expect(file, key, json, JSON_OBJECT, "`class: Player`"))
            return false;
        if (sg_table_get(&file->spawn_entries, hash_without_case(key), &earlier))
            return sg_level_fail(file, json, SAGE_ERROR_INVALID, "the spawn \"%s\" is repeated", key);
        if (!sg_table_put(&file->spawn_entries, &file->desc.allocator, hash_without_case(key),
                          file->spawn_list.count))
            return sg_level_out_of_memory(file);
        if (!SG_LEVEL_APPEND(file, spawn_list, (spawn_entry){key, json, 0}) || !request_mesh(file, json))
            return false;
    }
    return true;
}

bool sg_level_build_spawn(sg_level_file *file, size_t point)
{
    size_t count = 0, index = 0;
    const sage_spawn_point at = sage_scene_spawn_points(file->desc.scene, &count)[point];
    if (!sg_table_get(&file->spawn_entries, hash_without_case(at.name), &index)) return true;
    spawn_entry *spawn = file->spawn_list.items + index;
    spawn->uses++;
    entry item = {.json = spawn->json,
                  .object = sg_object_make(at.name),
                  .contents = {.spawn_point = at.name},
                  .pose = at.transform};
    item.pose.scale = (sage_vec3){1, 1, 1};
    const char *path = point < file->point_paths.count ? file->point_paths.items[point] : NULL;
    item.contents.path = path ? path : at.name;
    if (!read_entry(file, &item)) return false;
    if (item.keys[POSITION] || item.object.spawn)
        return sg_level_fail(
            file, spawn->json, SAGE_ERROR_INVALID,
            "a spawn appears at its spawn point, so it takes no position or spawn; use `entities` for those");
    if (!sg_object_has(&item.object, SG_ENTITY) && !item.contents.mesh)
        return sg_level_fail(file, spawn->json, SAGE_ERROR_INVALID, "the spawn \"%s\" needs a class",
                             spawn->name);
    return build(file, &item);
}

bool sg_level_check_spawns(sg_level_file *file)
{
    const spawn_entry *spawns = file->spawn_list.items;
    for (size_t i = 0; i < file->spawn_list.count; i++) {
        if (spawns[i].uses) continue;
        sg_choices choices = {.typed = spawns[i].name};
        size_t count = 0;
        const sage_spawn_point *points = sage_scene_spawn_points(file->desc.scene, &count);
        for (size_t p = 0; p < count; p++) sg_choices_add(&choices, points[p].name);
        return sg_level_fail(file, spawns[i].json, SAGE_ERROR_NOT_FOUND,
                             "there is no spawn point \"%s\"; %s%s", spawns[i].name,
                             count ? "the level has "
                                   : "give an object the property `spawn`, and export custom properties",
                             count ? sg_choices_text(&choices) : "");
    }
    return true;
}
