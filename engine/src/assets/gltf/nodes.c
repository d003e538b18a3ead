#include "assets/gltf/loader.h"

#include <string.h>

static uint32_t index_in_file(const sg_gltf *loader, const cgltf_node *node)
{
    return (uint32_t)(node - loader->data->nodes);
}

static bool fail_at(sg_gltf *loader, uint32_t file_index, sage_status status, const char *cause)
{
    const char *name = sg_gltf_name(loader, loader->data->nodes[file_index].name, "node", file_index);
    return name && sg_gltf_fail(loader, status, "node \"%s\" %s", name, cause);
}

static bool add_tree(sg_gltf *loader, const cgltf_node *source, uint32_t parent, uint32_t depth,
                     uint32_t *count)
{
    const uint32_t file_index = index_in_file(loader, source);
    if (loader->node_of[file_index] != SAGE_NO_INDEX) return true;
    _Static_assert(SAGE_MAX_MODEL_DEPTH == 1024, "the message below states the limit");
    if (depth == SAGE_MAX_MODEL_DEPTH)
        return fail_at(loader, file_index, SAGE_ERROR_LIMIT, "is nested deeper than the limit of 1024");
    const uint32_t index = (*count)++;
    loader->node_of[file_index] = index;
    loader->file_order[index] = file_index;
    for (size_t i = 0; i < source->children_count; i++)
        if (!add_tree(loader, source->children[i], index, depth + 1, count)) return false;
    loader->nodes[index].parent = parent;
    loader->nodes[index].descendant_count = *count - index - 1;
    return true;
}

bool sg_gltf_order_nodes(sg_gltf *loader)
{
    const cgltf_data *data = loader->data;
    const cgltf_scene *scene = data->scene || !data->scenes_count ? data->scene : &data->scenes[0];
    memset(loader->node_of, 0xFF, data->nodes_count * sizeof *loader->node_of);
    uint32_t count = 0;
    for (size_t i = 0; scene && i < scene->nodes_count; i++)
        if (!add_tree(loader, scene->nodes[i], SAGE_NO_INDEX, 0, &count)) return false;
    const uint32_t in_scene = count;
    for (size_t i = 0; i < data->nodes_count; i++)
        if (!data->nodes[i].parent && !add_tree(loader, &data->nodes[i], SAGE_NO_INDEX, 0, &count))
            return false;
    // A file with no scene is a library of parts, which is shown whole, as Blender imports it.
    loader->model->view.scene_node_count = scene ? in_scene : count;

    for (uint32_t i = 0; i < data->nodes_count; i++) {
        if (loader->node_of[i] != SAGE_NO_INDEX) continue;
        // No root reaches it, so going up for long enough ends on the cycle itself.
        const cgltf_node *node = &data->nodes[i];
        for (size_t step = 0; step < data->nodes_count; step++) node = node->parent;
        return fail_at(loader, index_in_file(loader, node), SAGE_ERROR_CORRUPT,
                       "is its own ancestor: the nodes form a cycle");
    }
    return true;
}

static bool read_transform(sg_gltf *loader, const cgltf_node *source, sage_model_node *node)
{
    sage_mat4 local;
    if (source->has_matrix) {
        memcpy(local.m, source->matrix, sizeof local.m);
        local.m[3] = local.m[7] = local.m[11] = 0;
        local.m[15] = 1;
        node->local = sage_mat4_decompose(&local);
    } else {
        const float *at = source->translation, *rotation = source->rotation, *size = source->scale;
        node->local = (sage_transform){
            {at[0], at[1], at[2]},
            sage_quat_normalize((sage_quat){rotation[0], rotation[1], rotation[2], rotation[3]}),
            {size[0], size[1], size[2]}};
        local = sage_transform_matrix(&node->local);
    }
    node->world =
        node->parent == SAGE_NO_INDEX ? local : sage_mat4_mul(&loader->nodes[node->parent].world, &local);
    return (sg_gltf_all_finite(node->world.m, 16) && sg_gltf_all_finite(source->rotation, 4) &&
            sage_vec3_is_finite(node->local.scale) && sage_quat_is_finite(node->local.rotation)) ||
           sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "node \"%s\" has a transform that is not finite",
                        node->name);
}

static bool read_skin(sg_gltf *loader, const cgltf_node *source, sage_model_node *node)
{
    const sg_skin *skin = &loader->skins[source->skin - loader->data->skins];
    const uint32_t needed = loader->joints_needed[source->mesh - loader->data->meshes];
    if (needed == 0)
        return sg_gltf_warn(loader, "node \"%s\" has a skin but no bone weights, so it does not bend",
                            node->name);
    node->skin = skin;
    return needed <= skin->joint_count ||
           sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                        "node \"%s\": joint %u is out of range: its skin has %u joints", node->name,
                        needed - 1, skin->joint_count);
}

static bool read_mesh(sg_gltf *loader, const cgltf_node *source, sage_model_node *node)
{
    node->mesh = &loader->meshes[source->mesh - loader->data->meshes];
    node->morph_weights = node->mesh->morph_weights;
    if (source->weights_count) {
        if (source->weights_count != node->mesh->morph_count ||
            !sg_gltf_all_finite(source->weights, source->weights_count))
            return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "node \"%s\" must have %u finite morph weights",
                                node->name, node->mesh->morph_count);
        float *weights = sg_gltf_keep(loader, source->weights_count, sizeof *weights);
        if (!weights) return false;
        node->morph_weights = memcpy(weights, source->weights, source->weights_count * sizeof *weights);
    }
    return !source->skin || read_skin(loader, source, node);
}

static bool read_light(sg_gltf *loader, const cgltf_light *source, sage_model_node *node)
{
    sage_model_light *light = sg_gltf_keep(loader, 1, sizeof *light);
    if (!light) return false;
    *light = (sage_model_light){.name = node->name,
                                .kind = SAGE_LIGHT_POINT,
                                .color = {source->color[0], source->color[1], source->color[2]},
                                .intensity = source->intensity,
                                .range = source->range,
                                .inner_angle = source->spot_inner_cone_angle,
                                .outer_angle = source->spot_outer_cone_angle};
    if (source->type == cgltf_light_type_directional) light->kind = SAGE_LIGHT_DIRECTIONAL;
    if (source->type == cgltf_light_type_spot) light->kind = SAGE_LIGHT_SPOT;
    node->light = light;
    const float numbers[] = {light->color.x, light->color.y,     light->color.z,    light->intensity,
                             light->range,   light->inner_angle, light->outer_angle};
    for (size_t i = 0; i < SAGE_COUNT(numbers); i++)
        if (!isfinite(numbers[i]) || numbers[i] < 0)
            return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                                "the light of node \"%s\" has a number that is negative or not finite",
                                node->name);
    return true;
}

static bool read_camera(sg_gltf *loader, const cgltf_camera *source, sage_model_node *node)
{
    sage_model_camera *camera = sg_gltf_keep(loader, 1, sizeof *camera);
    if (!camera) return false;
    if (source->type == cgltf_camera_type_orthographic) {
        const cgltf_camera_orthographic *lens = &source->data.orthographic;
        *camera = (sage_model_camera){node->name, true, 0, fabsf(lens->ymag), lens->znear, lens->zfar};
    } else {
        const cgltf_camera_perspective *lens = &source->data.perspective;
        *camera = (sage_model_camera){node->name, false, lens->yfov, 0, lens->znear, lens->zfar};
    }
    node->camera = camera;
    const float numbers[] = {camera->fov, camera->half_height, camera->near_plane, camera->far_plane};
    return sg_gltf_all_finite(numbers, SAGE_COUNT(numbers)) ||
           sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                        "the camera of node \"%s\" has a number that is not finite", node->name);
}

bool sg_gltf_read_extras(sg_gltf *loader, cgltf_extras extras, const char **json)
{
    // Extras that are not an object name no property.
    const char *text = loader->json + extras.start_offset;
    if (extras.end_offset <= extras.start_offset || text[0] != '{' || text[-1] == '"') return true;
    const size_t length = extras.end_offset - extras.start_offset;
    char *copy = sg_gltf_keep(loader, length + 1, 1);
    if (copy) *json = memcpy(copy, text, length);
    return copy != NULL;
}

bool sg_gltf_build_node(sg_gltf *loader, size_t index)
{
    const uint32_t file_index = loader->file_order[index];
    const cgltf_node *source = &loader->data->nodes[file_index];
    sage_model_node *node = &loader->nodes[index];
    node->name = sg_gltf_name(loader, source->name, "node", file_index);
    return node->name && read_transform(loader, source, node) &&
           (!source->mesh || read_mesh(loader, source, node)) &&
           (!source->light || read_light(loader, source->light, node)) &&
           (!source->camera || read_camera(loader, source->camera, node)) &&
           sg_gltf_read_extras(loader, source->extras, &node->extras);
}
