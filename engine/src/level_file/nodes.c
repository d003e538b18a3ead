#include "level_file/reader.h"

#include <string.h>

static uint32_t after(const sage_model *model, uint32_t node)
{
    return node + model->nodes[node].descendant_count + 1;
}

// Parsed again when they are needed again, since few nodes do and a large level's would take much memory.
static bool parse_extras(sg_level_file *file, const sage_model_node *node)
{
    json_error_t problem;
    json_decref(file->extras);
    file->extras = json_loads(node->extras, 0, &problem);
    return file->extras || sg_level_fail(file, NULL, SAGE_ERROR_CORRUPT,
                                         "its custom properties are not valid JSON: %s", problem.text);
}

static bool spread_distances(sg_level_file *file, uint32_t index, const json_t *list)
{
    const sage_model *model = file->model;
    const size_t count = json_array_size(list);
    size_t children = 0;
    float near = 0;
    for (uint32_t child = index + 1; child < after(model, index); child = after(model, child), children++) {
        float far = 0;
        if (children < count) {
            if (!sg_level_read(file, "lod_distances", json_array_get(list, children), &sage_type_of_float,
                               &far))
                return false;
            if (far <= near)
                return sg_level_fail(file, NULL, SAGE_ERROR_INVALID,
                                     "lod_distances must be above zero and rising, such as 10, 30");
        }
        file->objects[child].lod_near = near;
        file->objects[child].lod_far = near = far;
    }
    return (count && (children == count || children == count + 1)) ||
           sg_level_fail(file, NULL, SAGE_ERROR_INVALID,
                         "lod_distances has %zu numbers for %zu children, but must have one for each child, "
                         "or one fewer",
                         count, children);
}

static bool read_distances(sg_level_file *file, uint32_t index, const json_t *json)
{
    json_t *list = sg_json_as_list(json);
    const bool good = list ? spread_distances(file, index, list) : sg_level_out_of_memory(file);
    json_decref(list);
    return good;
}

// Add-ons put properties of their own on objects, so only a likely typo gets a warning.
static bool warn_of_typo(sg_level_file *file, const char *key)
{
    for (size_t i = 0; i < SG_PROPERTY_COUNT; i++)
        if (sg_word_near(key, sg_property_names[i]))
            return sg_level_warn(file, NULL, "the property \"%s\" means nothing; did you mean \"%s\"?", key,
                                 sg_property_names[i]);
    return true;
}

static bool read_property(sg_level_file *file, uint32_t index, const char *key, const json_t *json)
{
    sg_object *object = &file->objects[index];
    const int property = sg_level_find_key(key, sg_property_names);
    const bool handled = sg_level_find_handler(file, key) != NULL;
    object->has_handlers |= handled;
    if (property >= 0)
        return sg_object_read(file, object, (sg_property)property, json) &&
               (property != SG_LOD_DISTANCES || read_distances(file, index, json));
    if (handled) return true;
    if (!strchr(key, '.')) return warn_of_typo(file, key);
    object->has_overrides = true;
    return true;
}

// Blender shows a Custom Properties panel for the mesh too, one tab away from the object's.
static bool warn_of_mesh_properties(sg_level_file *file, const sage_mesh *mesh)
{
    json_t *extras = json_loads(mesh->extras, 0, NULL);
    void *member = json_object_iter(extras);
    while (member && sg_level_find_key(json_object_iter_key(member), sg_property_names) < 0)
        member = json_object_iter_next(extras, member);
    const bool good = !member || sg_level_warn(file, NULL,
                                               "\"%s\" is a property of its mesh, where it does nothing; set "
                                               "it under Object Properties",
                                               json_object_iter_key(member));
    json_decref(extras);
    return good;
}

bool sg_level_read_node(sg_level_file *file, size_t index)
{
    const sage_model_node *node = &file->model->nodes[index];
    sg_object *object = &file->objects[index];
    const bool is_level_of_detail = object->lod_near > 0 || object->lod_far > 0;
    const sg_object range =
        is_level_of_detail || node->parent == SAGE_NO_INDEX ? *object : file->objects[node->parent];
    *object = sg_object_make(node->name);
    object->lod_near = range.lod_near;
    object->lod_far = range.lod_far;
    object->matrix = node->world;

    file->node = node->name;
    if (node->mesh && node->mesh->extras && !warn_of_mesh_properties(file, node->mesh)) return false;
    if (!node->extras) return true;
    if (!parse_extras(file, node)) return false;
    const char *key;
    json_t *json;
    json_object_foreach (file->extras, key, json)
        if (!read_property(file, (uint32_t)index, key, json)) return false;
    return sg_object_review(file, object, NULL);
}

bool sg_level_find_solids(sg_level_file *file)
{
    for (uint32_t i = file->model ? file->model->scene_node_count : 0; i-- > 0;) {
        const uint32_t parent = file->model->nodes[i].parent;
        if (parent != SAGE_NO_INDEX && file->objects[i].solid && !sg_object_is_owner(&file->objects[i]))
            file->objects[parent].solid = true;
    }
    return true;
}

// The node's own mesh, if it has one. Returns how many that is.
static size_t own_part(const sg_level_file *file, uint32_t index, sage_instance *part)
{
    const sage_mesh *mesh = file->model->nodes[index].mesh;
    if (!mesh || !mesh->surface_count) return 0;
    *part = sg_level_instance(file->model, index);
    part->lod_near = file->objects[index].lod_near;
    part->lod_far = file->objects[index].lod_far;
    return 1;
}

static bool add_to_mesh(sg_level_file *file, uint32_t index, const sage_mat4 *matrix)
{
    sage_instance part;
    if (!own_part(file, index, &part)) return true;
    part.matrix = *matrix;
    return SG_LEVEL_APPEND(file, parts, part);
}

static bool add_to_body(sg_level_file *file, uint32_t index)
{
    sg_object *object = &file->objects[index];
    sage_instance part;
    sage_shape shape;
    const size_t count = own_part(file, index, &part);
    object->merged = true;
    return sg_level_fit(file, NULL, object->shape, &part, count, &object->matrix, &shape) &&
           SG_LEVEL_APPEND(file, shapes, shape);
}

// Gathers the meshes and colliders of the plain nodes under an owner, whose own space is `shear`.
static bool gather_children(sg_level_file *file, uint32_t index, uint32_t placement, const sage_mat4 *shear)
{
    const sage_model *model = file->model;
    const bool body = sg_object_takes_body(&file->objects[index]);
    for (uint32_t i = index + 1; i < after(model, index); file->work++) {
        const sage_model_node *node = &model->nodes[i];
        sg_object *child = &file->objects[i];
        const sage_mat4 local = sage_transform_matrix(&node->local);
        child->matrix =
            sage_mat4_mul(node->parent == index ? shear : &file->objects[node->parent].matrix, &local);
        child->owner = placement;
        if (sg_object_is_owner(child)) {
            i = after(model, i);
            continue;
        }
        file->node = node->name;
        if (sg_object_is_drawn(child) && !add_to_mesh(file, i, &child->matrix)) return false;
        if (body && sg_object_collides(child) && !add_to_body(file, i)) return false;
        i++;
    }
    file->node = model->nodes[index].name;
    return true;
}

static bool prepare_owner(sg_level_file *file, uint32_t index, sg_object_contents *contents,
                          char mesh[SAGE_MESH_KEY_SIZE])
{
    const sage_model_node *node = &file->model->nodes[index];
    sg_object *object = &file->objects[index];
    // Physics moves a dynamic body, so no parent may move it as well.
    if (object->mass > 0 && !object->kinematic) {
        object->owner = 0;
        object->matrix = node->world;
    }
    sage_mat4 shear;
    sg_level_split(&object->matrix, &node->local, &shear);
    size_t placements = 0;
    sage_scene_entities(file->desc.scene, &placements);

    // Hiding the node, which a game can undo, would hide its children too.
    contents->hidden =
        !sg_object_is_drawn(object) && node->descendant_count == 0 && sg_object_has(object, SG_VISIBLE);
    if ((contents->hidden || sg_object_is_drawn(object)) && !add_to_mesh(file, index, &shear)) return false;
    if (!gather_children(file, index, (uint32_t)placements + 1, &shear)) return false;
    if (!file->parts.count) return true;
    sg_placement_mesh_key(node->name, placements, mesh);
    contents->mesh = mesh;
    return sg_level_check(
        file, NULL,
        sage_mesh_source_add(file->desc.meshes, mesh, file->parts.items, file->parts.count, &file->error));
}

static bool add_light(sg_level_file *file, const sage_model_node *node, const sage_mount *mount)
{
    const sage_model_light *source = node->light;
    const float *m = node->world.m;
    // To the scene a colour of zero means white.
    if (sage_vec3_length(source->color) == 0) return true;
    const sage_light light = {.kind = source->kind,
                              .position = {m[12], m[13], m[14]},
                              .direction = sage_vec3_normalize((sage_vec3){-m[8], -m[9], -m[10]}),
                              .color = source->color,
                              .intensity = source->intensity / SAGE_LUMENS_PER_WATT,
                              .range = source->range,
                              .inner_angle = source->inner_angle,
                              .outer_angle = source->outer_angle};
    return sg_level_check(file, NULL,
                          sage_scene_add_mounted_light(file->desc.scene, &light, mount, &file->error));
}

static bool add_camera(sg_level_file *file, const sage_model_node *node, const sage_mount *mount)
{
    const sage_model_camera *source = node->camera;
    const sage_transform world = sage_mat4_decompose(&node->world);
    const sage_scene_camera camera = {
        node->name,
        {world.position,
         world.rotation,
         {source->fov, 2 * source->half_height, source->near_plane, source->far_plane}},
        *mount};
    return sg_level_check(file, NULL, sage_scene_add_camera(file->desc.scene, &camera, &file->error));
}

static bool run_handler(sg_level_file *file, const sage_property_handler *handler, const json_t *json,
                        sage_property property)
{
    property.name = handler->name;
    if (handler->type) {
        void *value = sg_arena_allocate(&file->scratch, &file->desc.allocator, 1, handler->type->size);
        if (!value) return sg_level_out_of_memory(file);
        if (!sg_level_read(file, handler->name, json, handler->type, value)) return false;
        property.value = value;
    } else if (!(property.value = sg_level_read_text(file, handler->name, json, SAGE_PATH_SIZE))) {
        return false;
    }
    sage_error cause = {0};
    const sage_status status = handler->handle(file->desc.user, &property, &cause);
    return status == SAGE_OK || sg_level_fail(file, NULL, status, "%s: %s", handler->name,
                                              cause.message[0] ? cause.message : sage_status_name(status));
}

static bool run_handlers(sg_level_file *file, const sage_model_node *node, uint32_t placed)
{
    const sage_property property = {.model = file->model,
                                    .node = node,
                                    .scene = file->desc.scene,
                                    .meshes = file->desc.meshes,
                                    .placement = placed};
    const char *key;
    json_t *json;
    json_object_foreach (file->extras, key, json) {
        const sage_property_handler *handler = sg_level_find_handler(file, key);
        if (handler && !run_handler(file, handler, json, property)) return false;
    }
    return true;
}

bool sg_level_build_node(sg_level_file *file, size_t index)
{
    const sage_model_node *node = &file->model->nodes[index];
    const sg_object *object = &file->objects[index];
    file->node = node->name;
    file->parts.count = file->shapes.count = 0;
    sage_instance part;
    const size_t part_count = own_part(file, (uint32_t)index, &part);
    bool waits;
    if (!sg_level_weld_ahead(file, object, &part, part_count, &waits)) return false;
    if (waits) return true;
    if ((object->has_overrides || object->has_handlers) && !parse_extras(file, node)) return false;

    char mesh[SAGE_MESH_KEY_SIZE];
    sg_object_contents contents = {.parts = &part,
                                   .part_count = part_count,
                                   .node = node,
                                   .world = &node->world,
                                   .pose = &node->local,
                                   .properties = object->has_overrides ? file->extras : NULL};
    sg_built built = {0};
    return (!sg_object_is_owner(object) || prepare_owner(file, (uint32_t)index, &contents, mesh)) &&
           sg_object_build(file, NULL, object, &contents, &built) &&
           (!node->light || add_light(file, node, &built.mount)) &&
           (!node->camera || add_camera(file, node, &built.mount)) &&
           (!object->has_handlers || run_handlers(file, node, built.placed));
}
