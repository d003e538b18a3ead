#include "assets/files.h"
#include "level_file/reader.h"

#include <sage/internal/choices.h>

#include <string.h>

// What the text of a mesh says.
typedef struct mesh_name {
    const char *text;
    sage_asset *asset; // NULL for a plain name
    const char *part;  // or NULL
} mesh_name;

static bool read_name(sg_level_file *file, const json_t *json, mesh_name *name)
{
    *name = (mesh_name){.text = sg_level_read_text(file, "mesh", json, SAGE_PATH_SIZE)};
    if (!name->text) return false;
    // Folders and parts may have a "#" in their names too.
    for (const char *end = name->text;; end++) {
        end += strcspn(end, "#");
        char path[SAGE_PATH_SIZE];
        memcpy(path, name->text, (size_t)(end - name->text));
        path[end - name->text] = '\0';
        if (sg_path_has_suffix(path, ".glb") || sg_path_has_suffix(path, ".gltf")) {
            name->part = *end ? end + 1 : NULL;
            name->asset = sg_level_request(file, json, file->path, path, SAGE_ASSET_MODEL);
            return name->asset != NULL;
        }
        if (!*end) return true;
    }
}

bool sg_level_request_mesh(sg_level_file *file, const json_t *json)
{
    mesh_name name;
    return read_name(file, json, &name);
}

sage_instance sg_level_instance(const sage_model *model, uint32_t node)
{
    const sage_model_node *source = &model->nodes[node];
    return (sage_instance){.model = model,
                           .mesh = (uint32_t)(source->mesh - model->meshes),
                           .node = node + 1,
                           .matrix = sage_mat4_identity(),
                           .name = source->name};
}

static bool add_nodes(sg_level_file *file, const json_t *at, const char *as, const sage_model *model,
                      uint32_t first, uint32_t count, sage_vec3 origin)
{
    file->parts.count = 0;
    for (uint32_t i = first; i < first + count; i++) {
        if (!model->nodes[i].mesh) continue;
        sage_instance part = sg_level_instance(model, i);
        part.matrix = model->nodes[i].world;
        part.matrix.m[12] -= origin.x;
        part.matrix.m[13] -= origin.y;
        part.matrix.m[14] -= origin.z;
        if (!SG_LEVEL_APPEND(file, parts, part)) return false;
    }
    return sg_level_check(
        file, at,
        sage_mesh_source_add(file->desc.meshes, as, file->parts.items, file->parts.count, &file->error));
}

// A part keeps the rotation and scale that it has in its file, but not its position.
static bool add_part(sg_level_file *file, const json_t *at, const char *as, const sage_model *model,
                     uint32_t node)
{
    const sage_model_node *part = &model->nodes[node];
    return add_nodes(file, at, as, model, node, part->descendant_count + 1,
                     sage_mat4_point(&part->world, (sage_vec3){0}));
}

static bool add_from_file(sg_level_file *file, const json_t *at, const char *as, const mesh_name *name)
{
    const sage_model *model = sage_asset_model(name->asset);
    if (!name->part) return add_nodes(file, at, as, model, 0, model->scene_node_count, (sage_vec3){0});
    const uint32_t node = sage_model_find_node(model, name->part);
    if (node != SAGE_NO_INDEX) return add_part(file, at, as, model, node);
    sg_choices choices = {.typed = name->part};
    for (uint32_t i = 0; i < model->node_count; i++) sg_choices_add(&choices, model->nodes[i].name);
    return sg_level_fail(file, at, SAGE_ERROR_NOT_FOUND, "%s has no part \"%s\"; its nodes include %s",
                         model->path, name->part, sg_choices_text(&choices));
}

static bool add_mesh(sg_level_file *file, const json_t *at, const char *as, const mesh_name *name)
{
    if (name->asset) return add_from_file(file, at, as, name);
    size_t count = 0;
    const sage_instance *parts = sage_mesh_source_find(file->desc.meshes, name->text, &count);
    if (parts)
        return sg_level_check(file, at,
                              sage_mesh_source_add(file->desc.meshes, as, parts, count, &file->error));
    const uint32_t node = file->model ? sage_model_find_node(file->model, name->text) : SAGE_NO_INDEX;
    if (node != SAGE_NO_INDEX) return add_part(file, at, as, file->model, node);
    return sg_level_fail(
        file, at, SAGE_ERROR_NOT_FOUND,
        "there is no mesh \"%s\"; give box, sphere, capsule, cylinder, cone, plane, a name from "
        "mesh_source, a node of the scene, a .glb or .gltf file, or file.glb#Part",
        name->text);
}

const char *sg_level_find_mesh(sg_level_file *file, const json_t *json)
{
    mesh_name name;
    if (!read_name(file, json, &name)) return NULL;
    const bool known = sage_mesh_source_find(file->desc.meshes, name.text, NULL) != NULL;
    return known || add_mesh(file, json, name.text, &name) ? name.text : NULL;
}

// Every top-level node of a file, under its own name.
static bool add_library(sg_level_file *file, const json_t *at, const mesh_name *name)
{
    if (!name->asset || name->part)
        return sg_level_fail(
            file, at, SAGE_ERROR_INVALID,
            "mesh_source must be .glb or .gltf files, or a mapping such as `sword: props.glb#Sword`");
    const sage_model *model = sage_asset_model(name->asset);
    for (uint32_t i = 0; i < model->scene_node_count; i += model->nodes[i].descendant_count + 1)
        if (!add_part(file, at, model->nodes[i].name, model, i)) return false;
    return true;
}

static bool visit(sg_level_file *file, const char *key, const json_t *json, bool build)
{
    mesh_name name;
    return read_name(file, json, &name) &&
           (!build || (key ? add_mesh(file, json, key, &name) : add_library(file, json, &name)));
}

static bool visit_mesh_source(sg_level_file *file, json_t *source, bool build)
{
    if (json_is_string(source)) return visit(file, NULL, source, build);
    for (size_t i = 0; i < json_array_size(source); i++)
        if (!visit(file, NULL, json_array_get(source, i), build)) return false;
    const char *key;
    json_t *json;
    json_object_foreach (source, key, json)
        if (!visit(file, key, json, build)) return false;
    return true;
}

bool sg_level_request_mesh_source(sg_level_file *file)
{
    return visit_mesh_source(file, file->sections[SG_MESH_SOURCE], false);
}

bool sg_level_build_mesh_source(sg_level_file *file)
{
    return visit_mesh_source(file, file->sections[SG_MESH_SOURCE], true);
}
