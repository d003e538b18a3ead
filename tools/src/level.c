// Opening a level with no game, and measuring what is solid in it.
#include "tool.h"

#include <sage/typed.h>

#include <string.h>

static const sage_logger quiet = {.level = SAGE_LOG_NONE};

sage_status tool_level_read(tool_level *level, const char *path, const sage_schema *schema, sage_error *error)
{
    level->assets = sg_assets_create(&(sg_assets_desc){.logger = quiet}, error);
    level->scene = sage_scene_create(NULL, NULL);
    level->meshes = sage_mesh_source_create(NULL, NULL);
    if (!level->assets || !level->scene || !level->meshes)
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    level->file = sg_level_file_create(&(sg_level_file_desc){.path = path,
                                                             .assets = level->assets,
                                                             .schema = schema,
                                                             .scene = level->scene,
                                                             .meshes = level->meshes,
                                                             .without_game = true},
                                       error);
    return level->file ? sg_level_file_finish(level->file, error) : error->status;
}

static sage_status add_figure(sage_mesh_source *meshes, const sage_model *model, sage_error *error)
{
    sage_instance *parts = sage_allocate(NULL, model->scene_node_count, sizeof *parts);
    if (!parts) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    size_t count = 0;
    for (uint32_t i = 0; i < model->scene_node_count; i++) {
        const sage_model_node *node = &model->nodes[i];
        if (node->mesh)
            parts[count++] =
                (sage_instance){model, (uint32_t)(node->mesh - model->meshes), i + 1, .matrix = node->world};
    }
    const sage_status status =
        count ? sage_mesh_source_add(meshes, "figure", parts, count, error)
              : sage_error_set(error, SAGE_ERROR_NOT_FOUND, "%s has no mesh to animate", model->path);
    sage_free(NULL, parts);
    return status;
}

sage_status tool_level_animate(tool_level *level, const char *class_name, const sage_animator_state *animator,
                               sage_error *error)
{
    const sage_model *model = sg_level_file_model(level->file);
    if (!model) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the level has no `scene`, so no clips");
    sage_scene *stage = sage_scene_create(NULL, NULL);
    if (!stage) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    const sage_override state[] = {{.value = animator, .size = sizeof *animator, .behavior = &sage_animator},
                                   {0}};
    sage_status status = add_figure(level->meshes, model, error);
    if (!status)
        status = sage_scene_add_entity(
            stage, &(sage_placement){class_name, .overrides = state, .label = "--clip"}, error);
    if (!status) status = sage_scene_set_look(stage, sage_scene_look(level->scene), error);
    size_t count = 0;
    const sage_light *lights = sage_scene_lights(level->scene, &count);
    for (size_t i = 0; !status && i < count; i++) status = sage_scene_add_light(stage, &lights[i], error);
    sage_scene_release(level->scene);
    level->scene = stage;
    return status;
}

sage_status tool_level_start(tool_level *level, const char *path, uint32_t threads, sage_error *error)
{
    level->schema = sage_world_schema_create(&sage_engine_game, NULL, error);
    if (!level->schema || tool_level_read(level, path, level->schema, error) != SAGE_OK) return error->status;
    level->sim = sage_world_create(&(sage_world_desc){.sim = {.schema = level->schema, .logger = quiet},
                                                      .scene = level->scene,
                                                      .meshes = level->meshes,
                                                      .physics_threads = threads},
                                   error);
    return level->sim ? SAGE_OK : sage_error_set(error, error->status, "%s: %s", path, error->message);
}

void tool_level_close(tool_level *level)
{
    sage_sim_destroy(level->sim);
    sg_level_file_destroy(level->file);
    sage_mesh_source_release(level->meshes);
    sage_scene_release(level->scene);
    sage_schema_destroy(level->schema);
    sg_assets_destroy(level->assets);
    *level = (tool_level){0};
}

void tool_level_print_warnings(const tool_level *level, const char *command)
{
    size_t count = 0;
    const char *const *warnings = sage_scene_warnings(level->scene, &count);
    for (size_t i = 0; i < count; i++) fprintf(stderr, "sage %s: warning: %s\n", command, warnings[i]);
}

// How far a primitive reaches from its centre along the world axis that this row of its matrix gives.
static float reach(const sage_shape *shape, sage_vec3 row)
{
    const sage_vec3 half = sage_vec3_length(shape->size) > 0 ? sage_vec3_scale(shape->size, 0.5F)
                                                             : (sage_vec3){0.5F, 0.5F, 0.5F};
    const float radius = sage_maxf(half.x, half.z);
    switch (shape->kind) {
    case SAGE_SHAPE_SPHERE: return sage_maxf(radius, half.y) * sage_vec3_length(row);
    case SAGE_SHAPE_CAPSULE:
        return radius * sage_vec3_length(row) + sage_maxf(half.y - radius, 0) * fabsf(row.y);
    case SAGE_SHAPE_CYLINDER: return radius * sqrtf(row.x * row.x + row.z * row.z) + half.y * fabsf(row.y);
    default: return half.x * fabsf(row.x) + half.y * fabsf(row.y) + half.z * fabsf(row.z);
    }
}

static sage_bounds measure(const sage_scene *scene, const sage_shape *shape, const sage_mat4 *outer)
{
    const sage_mat4 inner = sage_transform_matrix(
        &(sage_transform){shape->center, sage_quat_normalize(shape->rotation), {1, 1, 1}});
    const sage_mat4 matrix = sage_mat4_mul(outer, &inner);
    if (shape->kind == SAGE_SHAPE_HULL || shape->kind == SAGE_SHAPE_MESH) {
        const sage_geometry *geometry = sage_scene_find_geometry(scene, shape->geometry);
        sage_bounds bounds = sage_bounds_empty();
        for (uint32_t i = 0; i < geometry->point_count; i++)
            bounds = sage_bounds_add_point(bounds, sage_mat4_point(&matrix, geometry->points[i]));
        return bounds;
    }
    const float *m = matrix.m;
    const sage_vec3 center = {m[12], m[13], m[14]};
    const sage_vec3 half = {reach(shape, (sage_vec3){m[0], m[4], m[8]}),
                            reach(shape, (sage_vec3){m[1], m[5], m[9]}),
                            reach(shape, (sage_vec3){m[2], m[6], m[10]})};
    return (sage_bounds){sage_vec3_sub(center, half), sage_vec3_add(center, half)};
}

static sage_bounds measure_entity(sage_entity entity, const sage_shape *shape)
{
    const sage_scene *scene = sage_world_scene(entity.sim);
    const sage_transform transform = sage_node_transform(entity);
    const sage_mat4 matrix = sage_transform_matrix(&transform);
    if (shape->kind != SAGE_SHAPE_COMPOUND) return measure(scene, shape, &matrix);
    const sage_compound_state *compound = SAGE_GET(entity, sage_compound);
    sage_bounds bounds = sage_bounds_empty();
    for (uint32_t i = 0; i < compound->count; i++)
        bounds = sage_bounds_union(bounds, measure(scene, &compound->parts[i], &matrix));
    return bounds;
}

void tool_visit_volumes(sage_sim *sim, void (*visit)(void *user, const tool_volume *volume), void *user)
{
    const sage_scene *scene = sage_world_scene(sim);
    size_t count = 0;
    const sage_collider *colliders = sage_scene_colliders(scene, &count);
    for (size_t i = 0; i < count; i++) {
        sage_mat4 matrix;
        matrix = colliders[i].matrix;
        visit(user, &(tool_volume){.node = sage_scene_collider_name(scene, i),
                                   .shape = &colliders[i].shape,
                                   .bounds = measure(scene, &colliders[i].shape, &matrix)});
    }
    const sage_placement *placements = sage_scene_entities(scene, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_entity entity = sage_world_placed(sim, i);
        const sage_body_state *body = SAGE_GET(entity, sage_body);
        const sage_trigger_state *trigger = SAGE_GET(entity, sage_trigger);
        const sage_shape *shape = body ? &body->shape : trigger ? &trigger->shape : NULL;
        if (shape)
            visit(user, &(tool_volume){.node = placements[i].label,
                                       .shape = shape,
                                       .bounds = measure_entity(entity, shape),
                                       .entity = entity.id,
                                       .body = body,
                                       .trigger = trigger ? trigger->name : NULL});
    }
}
