#include "tool.h"

#include <sage/internal/model.h>

#include <string.h>

// Longer lists are cut in the report for people.
enum { MOST_LINES = 40, MANY_TRIANGLES = 200000 };

static const char help[] =
    "usage: sage check LEVEL [--json] [--game BUILD | --no-game]\n\n"
    "Loads a level, and reports what it holds and what looks wrong. A level among the assets of a game\n"
    "that has a build/native is loaded by that game, whose code is built and run to do so.\n"
    "It exits with 1 if the level cannot be used; warnings alone do not do that.\n\n"
    "  --json        print one JSON object\n"
    "  --game BUILD  the game's build folder; a game that cannot be loaded is then an error\n"
    "  --no-game     load the level with no game, so that a game's classes are only warnings\n";

typedef struct findings {
    sage_sim *sim;
    json_t *spawns, *colliders, *triggers, *warnings, *advice;
} findings;

static void advise(findings *found, const char *what, const char *name, const char *advice)
{
    sage_error line;
    sage_error_set(&line, SAGE_OK, "%s\"%s\" %s", what, name, advice);
    tool_append(found->advice, tool_text(line.message));
}

static bool has_ground(sage_sim *sim, sage_bounds bounds, sage_id self)
{
    const sage_ray down = {sage_vec3_lerp(bounds.min, bounds.max, 0.5F), {0, -1, 0}, 10000};
    const sage_vec3 size = sage_vec3_sub(bounds.max, bounds.min);
    const sage_shape footprint = SAGE_BOX(size.x, 0.01F, size.z);
    sage_hit hit;
    return sage_physics_cast_ray(sim, down, (sage_filter){.ignore = self}, &hit, 1) ||
           sage_physics_cast_shape(sim, footprint, down, (sage_filter){.ignore = self}, &hit, 1);
}

static bool falls_down(const sage_sim *sim)
{
    const sage_physics_settings *physics = sage_scene_physics(sage_world_scene(sim));
    return !physics || (!physics->weightless && physics->gravity.y <= 0);
}

static void note_volume(void *user, const tool_volume *volume)
{
    findings *found = user;
    const bool dynamic = volume->body && volume->body->motion == SAGE_MOTION_DYNAMIC;
    json_t *item = json_pack("{so ss so so}", "node", tool_text(volume->node), "shape",
                             sage_type_enum_name(&sage_type_of_sage_shape_kind, (int32_t)volume->shape->kind),
                             "min", tool_vec3(volume->bounds.min), "max", tool_vec3(volume->bounds.max));
    if (volume->trigger) {
        json_object_set_new(item, "name", tool_text(volume->trigger));
        tool_append(found->triggers, item);
        return;
    }
    json_object_set_new(item, "mass", json_real(dynamic ? volume->body->mass : 0));
    json_object_set_new(item, "motion",
                        json_string(dynamic ? "dynamic"
                                    : volume->body && volume->body->motion == SAGE_MOTION_KINEMATIC
                                        ? "kinematic"
                                        : "static"));
    tool_append(found->colliders, item);

    if (dynamic && falls_down(found->sim) && !has_ground(found->sim, volume->bounds, volume->entity))
        advise(found, "", volume->node,
               "has nothing solid under it, and will fall for ever; give the ground a `collider`");
    const sage_geometry *geometry =
        sage_scene_find_geometry(sage_world_scene(found->sim), volume->shape->geometry);
    if (volume->shape->kind == SAGE_SHAPE_MESH && geometry->index_count / 3 > MANY_TRIANGLES)
        advise(found, "", volume->node,
               "collides with a very dense mesh; put the `collider` on a simpler copy with `visible` off");
}

static void note_spawn(findings *found, const sage_spawn_point *point)
{
    const sage_vec3 at = point->transform.position;
    tool_append(found->spawns,
                json_pack("{so so}", "name", tool_text(point->name), "position", tool_vec3(at)));
    // A point that lies on the floor is fine, so the tests start a little above it.
    const sage_vec3 above = {at.x, at.y + 0.25F, at.z};
    sage_hit hit;
    if (sage_physics_overlap(found->sim, (sage_shape)SAGE_SPHERE(0.05F), above, (sage_filter){0}, &hit, 1) &&
        !hit.entity)
        advise(found, "the spawn point ", point->name, "is inside a collider; move it into the open");
    else if (falls_down(found->sim) && !has_ground(found->sim, (sage_bounds){above, above}, 0))
        advise(found, "the spawn point ", point->name,
               "has nothing solid under it; give the ground a `collider`");
}

// A game decodes a texture only when it is first drawn, so damage past its header would show late.
static sage_status check_images(const sage_model *model, sage_error *error)
{
    for (uint32_t i = 0; model && i < model->image_count; i++) {
        uint8_t *pixels = sg_image_decode(&model->images[i], NULL, error);
        if (!pixels) return sage_error_set(error, error->status, "%s: %s", model->path, error->message);
        sage_free(NULL, pixels);
    }
    return SAGE_OK;
}

static bool has_properties(const sage_model *model)
{
    for (uint32_t i = 0; i < model->scene_node_count; i++)
        if (model->nodes[i].extras) return true;
    return false;
}

static json_t *make_report(sage_sim *sim, const sage_model *model)
{
    findings found = {sim, json_array(), json_array(), json_array(), json_array(), json_array()};
    const sage_scene *scene = sage_world_scene(sim);
    if (model && !model->scene_node_count)
        advise(&found, "", model->path, "has an empty scene; export it with the objects selected or visible");
    else if (model && !has_properties(model))
        advise(&found, "", model->path,
               "has no custom properties; to export them from Blender, tick Include > Custom Properties");
    size_t count = 0, lights = 0, cameras = 0, sounds = 0;
    const sage_spawn_point *points = sage_scene_spawn_points(scene, &count);
    for (size_t i = 0; i < count; i++) note_spawn(&found, &points[i]);
    tool_visit_volumes(sim, note_volume, &found);
    const char *const *warnings = sage_scene_warnings(scene, &count);
    for (size_t i = 0; i < count; i++) tool_append(found.warnings, tool_text(warnings[i]));
    sage_scene_lights(scene, &lights);
    sage_scene_cameras(scene, &cameras);
    sage_scene_sounds(scene, &sounds);
    return json_pack(
        "{sI sI sI sI sI so so so so so}", "nodes", (json_int_t)(model ? model->scene_node_count : 0),
        "triangles", (json_int_t)(model ? model->triangle_count : 0), "lights", (json_int_t)lights, "cameras",
        (json_int_t)cameras, "sounds", (json_int_t)sounds, "spawns", found.spawns, "colliders",
        found.colliders, "triggers", found.triggers, "warnings", found.warnings, "advice", found.advice);
}

static void print_spawn(const json_t *item)
{
    printf("  %-20s at %s\n", tool_text_at(item, "name"), tool_point_at(item, "position").text);
}

static void print_volume(const json_t *item)
{
    char kind[100];
    const double mass = json_real_value(json_object_get(item, "mass"));
    if (json_object_get(item, "name"))
        snprintf(kind, sizeof kind, "\"%s\"", tool_text_at(item, "name"));
    else if (mass > 0)
        snprintf(kind, sizeof kind, "%g kg", mass);
    else
        snprintf(kind, sizeof kind, "%s", tool_text_at(item, "motion"));
    printf("  %-20s %-9s %-10s from %s to %s\n", tool_text_at(item, "node"), tool_text_at(item, "shape"),
           kind, tool_point_at(item, "min").text, tool_point_at(item, "max").text);
}

static void print_line(const json_t *item)
{
    printf("  - %s\n", json_string_value(item));
}

static size_t print_list(const json_t *report, const char *key, const char *title,
                         void (*print)(const json_t *item))
{
    const json_t *list = json_object_get(report, key);
    const size_t count = json_array_size(list);
    if (count) printf("\n%s (%zu)\n", title, count);
    for (size_t i = 0; i < count && i < MOST_LINES; i++) print(json_array_get(list, i));
    if (count > MOST_LINES) printf("  and %zu more, which --json lists\n", count - MOST_LINES);
    return count;
}

static void print_report(const tool_call *call, const json_t *report)
{
    static const char *const counted[] = {"nodes", "triangles", "lights", "cameras", "sounds"};
    printf("%s:", call->level);
    for (size_t i = 0; i < SAGE_COUNT(counted); i++) {
        const long long count = json_integer_value(json_object_get(report, counted[i]));
        if (count || i < 2)
            printf("%s %lld %.*s", i ? "," : "", count, (int)strlen(counted[i]) - (count == 1), counted[i]);
    }
    puts("\nPositions are in metres with Y up: Blender's (x, y, z) is (x, z, -y) here.");
    print_list(report, "spawns", "Spawn points", print_spawn);
    print_list(report, "colliders", "Colliders", print_volume);
    print_list(report, "triggers", "Triggers", print_volume);
    const size_t warnings = print_list(report, "warnings", "Warnings", print_line);
    if (print_list(report, "advice", "Worth a look", print_line) + warnings == 0)
        puts("\nNothing looks wrong.");
}

// With a game the level is read once more without it, for its model, which an engine does not tell.
static sage_status start(const tool_call *call, tool_game *game, tool_level *level, sage_error *unloaded,
                         sage_error *error)
{
    const bool found = !call->no_game && tool_game_find(game, call->level, call->game);
    const sage_app *app = found ? tool_game_load(game, unloaded) : NULL;
    if (app) {
        if (tool_game_start(game, app, error)) return error->status;
        return tool_level_read(level, call->level, sage_sim_schema(sage_engine_sim(game->engine)), error);
    }
    // Nobody asked for the game, and some can never be loaded, as with a library that is not position
    // independent.
    if (!call->game) return tool_level_start(level, call->level, 0, error);
    if (found) return sage_error_set(error, unloaded->status, "%s", unloaded->message);
    return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "%s builds no game that has %s among its assets",
                          call->game, call->level);
}

int tool_check(int argc, char **argv)
{
    tool_call call;
    int exit_code;
    if (!tool_parse(argc, argv, help, false, &call, &exit_code)) return exit_code;
    tool_game game = {0};
    tool_level level = {0};
    sage_error unloaded = {0}, error = {0};
    if (start(&call, &game, &level, &unloaded, &error) ||
        check_images(sg_level_file_model(level.file), &error)) {
        exit_code = tool_fail("check", &error);
    } else {
        sage_sim *sim = game.engine ? sage_engine_sim(game.engine) : level.sim;
        json_t *report = make_report(sim, sg_level_file_model(level.file));
        if (unloaded.status) {
            sage_error_set(&error, SAGE_OK, "the level was checked without its game: %s", unloaded.message);
            tool_append(json_object_get(report, "warnings"), tool_text(error.message));
        }
        exit_code = tool_print("check", &call, report, print_report);
    }
    tool_level_close(&level);
    tool_game_close(&game);
    return exit_code;
}
