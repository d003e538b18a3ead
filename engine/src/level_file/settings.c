#include "level_file/reader.h"

#include <sage/audio.h>
#include <sage/declare.h>

#include <string.h>

enum { FORMAT_VERSION = 1 };

static const char *const section_names[SG_SECTION_COUNT + 1] = {
    "version",     "name",   "class",  "scene",       "physics", "spawns",         "entities",
    "mesh_source", "camera", "lights", "environment", "sounds",  "post_processing"};

typedef struct sg_physics_section {
    sage_vec3 gravity;
    uint32_t max_bodies, max_contacts, threads;
} sg_physics_section;
static SAGE_STRUCT(sg_physics_section, gravity, max_bodies, max_contacts, threads);

typedef struct sg_sound_entry {
    char path[SAGE_PATH_SIZE], channel[SAGE_NAME_SIZE];
    float volume;
    bool loop;
    sage_vec3 position;
} sg_sound_entry;
static SAGE_STRUCT(sg_sound_entry, path, channel, volume, loop, position);

// A file of a later format may have keys that this one lacks, so its version is looked at first.
static bool check_version(sg_level_file *file, const json_t *root)
{
    const json_t *json = json_object_get(root, section_names[SG_VERSION]);
    uint32_t version = FORMAT_VERSION;
    if (!sg_level_is_blank(json) && !sg_level_read(file, "version", json, &sage_type_of_uint32_t, &version))
        return false;
    return version == FORMAT_VERSION ||
           sg_level_fail(file, json, SAGE_ERROR_MISMATCH,
                         "the level format's version is %u, and this engine reads %d", version,
                         FORMAT_VERSION);
}

static bool find_sections(sg_level_file *file)
{
    json_t *root = sg_yaml_root(file->yaml);
    if (!root)
        return sg_level_fail(file, NULL, SAGE_ERROR_CORRUPT,
                             "the file is empty; start with `scene: level.glb`");
    if (!sg_level_expect(file, "the level", root, JSON_OBJECT, "`scene: level.glb`") ||
        !check_version(file, root))
        return false;
    const char *key;
    json_t *json;
    json_object_foreach (root, key, json) {
        const int section = sg_level_find_key(key, section_names);
        if (section < 0) return sg_level_fail_key(file, json, key, section_names, NULL);
        if (file->sections[section])
            return sg_level_fail(file, json, SAGE_ERROR_INVALID, "the key \"%s\" is repeated",
                                 section_names[section]);
        if (!sg_level_is_blank(json)) file->sections[section] = json;
    }
    return sg_level_expect(file, "spawns", file->sections[SG_SPAWNS], JSON_OBJECT,
                           "`player: {class: Player}`") &&
           sg_level_expect(file, "entities", file->sections[SG_ENTITIES], JSON_ARRAY, "`- class: Crate`") &&
           sg_level_expect(file, "lights", file->sections[SG_LIGHTS], JSON_ARRAY, "`- kind: point`") &&
           sg_level_expect(file, "sounds", file->sections[SG_SOUNDS], JSON_ARRAY, "`- path: wind.ogg`");
}

static bool read_name(sg_level_file *file, sg_section section, const char **name)
{
    if (!file->sections[section]) return true;
    const char *text =
        sg_level_read_text(file, section_names[section], file->sections[section], SAGE_PATH_SIZE);
    return text && ((*name = sg_arena_text(&file->names, &file->desc.allocator, text)) ||
                    sg_level_out_of_memory(file));
}

static bool request_scene(sg_level_file *file)
{
    const json_t *json = file->sections[SG_SCENE];
    if (!json) return true;
    const char *path = sg_level_read_text(file, "scene", json, SAGE_PATH_SIZE);
    return path && (file->scene_asset = sg_level_request(file, json, file->path, path, SAGE_ASSET_MODEL));
}

static bool read_section(sg_level_file *file, sg_section section, const sage_type *type, void *value)
{
    return !file->sections[section] ||
           sg_level_read(file, section_names[section], file->sections[section], type, value);
}

static bool read_physics(sg_level_file *file)
{
    const json_t *json = file->sections[SG_PHYSICS];
    if (!json_is_object(json)) {
        bool wanted = true;
        if (!read_section(file, SG_PHYSICS, &sage_type_of_bool, &wanted)) return false;
        file->no_physics = !wanted;
        return true;
    }
    // Only finite numbers are read, so NaN marks a value that the file leaves out.
    sg_physics_section read = {.gravity = {0, NAN, 0}};
    if (!read_section(file, SG_PHYSICS, &sage_type_of_sg_physics_section, &read)) return false;
    const bool earthly = isnan(read.gravity.y);
    if (earthly)
        read.gravity.y = sage_vec3_length((sage_vec3){read.gravity.x, 0, read.gravity.z}) > 0 ? -9.81F : 0;
    if (read.max_bodies > SAGE_MAX_BODIES || read.max_contacts > SAGE_MAX_CONTACTS ||
        read.threads > SAGE_MAX_PHYSICS_THREADS)
        return sg_level_fail(file, json, SAGE_ERROR_LIMIT,
                             "physics may have at most %d bodies, %d contacts and %d threads",
                             SAGE_MAX_BODIES, SAGE_MAX_CONTACTS, SAGE_MAX_PHYSICS_THREADS);
    const sage_physics_settings settings = {.gravity = read.gravity,
                                            .weightless = !earthly && sage_vec3_length(read.gravity) == 0,
                                            .max_bodies = read.max_bodies,
                                            .max_contacts = read.max_contacts,
                                            .threads = read.threads};
    return sg_level_check(file, json, sage_scene_set_physics(file->desc.scene, &settings, &file->error));
}

static bool read_camera(sg_level_file *file)
{
    sage_rig rig = {0};
    return !file->sections[SG_CAMERA] ||
           (read_section(file, SG_CAMERA, &sage_type_of_sage_rig, &rig) &&
            sg_level_check(file, file->sections[SG_CAMERA],
                           sage_scene_set_rig(file->desc.scene, &rig, &file->error)));
}

static bool read_look(sg_level_file *file)
{
    sage_scene *scene = file->desc.scene;
    sage_look look = *sage_scene_look(scene);
    return read_section(file, SG_ENVIRONMENT, &sage_type_of_sage_environment, &look.environment) &&
           sg_level_check(file, file->sections[SG_ENVIRONMENT],
                          sage_scene_set_look(scene, &look, &file->error)) &&
           read_section(file, SG_POST_PROCESSING, &sage_type_of_sage_post_processing,
                        &look.post_processing) &&
           sg_level_check(file, file->sections[SG_POST_PROCESSING],
                          sage_scene_set_look(scene, &look, &file->error));
}

static bool read_light(sg_level_file *file, const json_t *json)
{
    sage_light light = {.intensity = 3};
    if (!sg_level_read(file, "light", json, &sage_type_of_sage_light, &light)) return false;
    if (light.intensity < 0 || light.range < 0)
        return sg_level_fail(file, json, SAGE_ERROR_INVALID,
                             "a light's intensity and range must be zero or more");
    if (light.inner_angle < 0 || light.outer_angle < 0 ||
        sage_maxf(light.inner_angle, light.outer_angle) > SAGE_PI_F / 2)
        return sg_level_fail(file, json, SAGE_ERROR_INVALID,
                             "a light's angles must be from 0 to 90 degrees; write radians, or \"30 deg\"");
    return sg_level_check(file, json, sage_scene_add_light(file->desc.scene, &light, &file->error));
}

static bool read_sound(sg_level_file *file, const json_t *json)
{
    sg_sound_entry read = {.volume = 1, .position = {NAN, 0, 0}};
    if (!sg_level_read(file, "sound", json, &sage_type_of_sg_sound_entry, &read)) return false;
    if (!sg_text_trim(read.path)[0])
        return sg_level_fail(file, json, SAGE_ERROR_INVALID, "a sound needs a path");
    if (read.volume < 0)
        return sg_level_fail(file, json, SAGE_ERROR_INVALID, "a sound's volume must be zero or more");
    const sage_asset *asset = sg_level_request(file, json, file->path, read.path, SAGE_ASSET_BYTES);
    if (!asset) return false;
    const bool positional = !isnan(read.position.x) || read.position.y != 0 || read.position.z != 0;
    if (isnan(read.position.x)) read.position.x = 0;
    const sage_scene_sound sound = {.path = sage_asset_path(asset),
                                    .channel = sg_text_trim(read.channel)[0] ? read.channel : NULL,
                                    .volume = sage_volume(read.volume),
                                    .loop = read.loop,
                                    .positional = positional,
                                    .position = read.position};
    return sg_level_check(file, json, sage_scene_add_sound(file->desc.scene, &sound, &file->error));
}

static bool read_each(sg_level_file *file, sg_section section, bool (*read)(sg_level_file *, const json_t *))
{
    for (size_t i = 0; i < json_array_size(file->sections[section]); i++)
        if (!read(file, json_array_get(file->sections[section], i))) return false;
    return true;
}

bool sg_level_read_settings(sg_level_file *file)
{
    return !file->yaml || (find_sections(file) && read_name(file, SG_NAME, &file->name) &&
                           read_name(file, SG_CLASS, &file->class_name) && request_scene(file) &&
                           read_physics(file) && read_camera(file) && read_look(file) &&
                           read_each(file, SG_LIGHTS, read_light) && read_each(file, SG_SOUNDS, read_sound));
}
