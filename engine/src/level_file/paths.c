// A path is the names of an object and its ancestors, as in "Props/Barrel". What has no name ends in a
// description in brackets, as in "Props/(Coin sphere)".
#include "level_file/reader.h"

#include <stdio.h>
#include <string.h>

// Leaves room for the description. A longer path keeps its end.
enum { NAMES_SIZE = SG_PLACEMENT_PATH_SIZE - SAGE_NAME_SIZE - SAGE_MESH_KEY_SIZE - 8 };

// False if the object itself has no name.
static bool write_names(const sg_level_file *file, const sg_object_contents *contents, char names[NAMES_SIZE])
{
    const sage_model_node *node = contents->node;
    const char *own = node ? node->name : contents->path;
    const bool named = own && !(node && sg_name_is_made_up(own));
    sg_text_copy(names, NAMES_SIZE, named ? own : "");
    for (size_t depth = 0; node && node->parent != SAGE_NO_INDEX && depth < NAMES_SIZE; depth++) {
        node = &file->model->nodes[node->parent];
        if (sg_name_is_made_up(node->name)) continue;
        const size_t length = strlen(node->name), rest = strlen(names) + 1;
        if (length + 1 + rest > NAMES_SIZE) break;
        memmove(names + length + 1, names, rest);
        memcpy(names, node->name, length);
        names[length] = '/';
    }
    return named;
}

// If the placement just made has a mesh of its own, that is known by the path too, and its number among those
// that share the path.
static bool name_mesh(sg_level_file *file, const char *path)
{
    size_t count, twins;
    const sage_placement *placements = sage_scene_entities(file->desc.scene, &count);
    const char *label = placements[count - 1].label;
    char key[SAGE_MESH_KEY_SIZE];
    sg_placement_mesh_key(label, count - 1, key);
    const sg_named_mesh *mesh = sg_mesh_source_find(file->desc.meshes, key);
    if (!mesh) return true;
    const uint64_t hash = sage_hash_string(0, path);
    if (!sg_table_get(&file->twins, hash, &twins)) twins = 0;
    return (sg_table_put(&file->twins, &file->desc.allocator, hash, twins + 1) &&
            sg_mesh_source_name_object(file->desc.meshes, mesh, label, sage_hash_u64(hash, twins) | 1)) ||
           sg_level_out_of_memory(file);
}

bool sg_level_name_placement(sg_level_file *file, const sg_object_contents *contents, bool first)
{
    char names[NAMES_SIZE], mesh[SAGE_MESH_KEY_SIZE], path[SG_PLACEMENT_PATH_SIZE];
    const bool named = write_names(file, contents, names);
    const char *class_name = file->draft_class->name;
    sage_mesh_key(contents->node ? NULL : contents->mesh, mesh);
    for (char *slash; (slash = strchr(mesh, '/'));) *slash = ' ';
    if (!named) {
        snprintf(path, sizeof path, "%s(%s%s%s)", names, class_name, *mesh ? " " : "", mesh);
    } else if (!first || contents->spawn_point) {
        snprintf(path, sizeof path, "%s (%s)", names, first ? "spawn" : class_name);
    } else {
        sg_text_copy(path, sizeof path, names);
    }
    return sg_level_check(file, NULL, sg_scene_set_path(file->desc.scene, path, &file->error)) &&
           name_mesh(file, path);
}

bool sg_level_name_point(sg_level_file *file, const sg_object_contents *contents)
{
    char names[NAMES_SIZE];
    if (!write_names(file, contents, names)) return true;
    size_t count = 0;
    sage_scene_spawn_points(file->desc.scene, &count);
    const char *path = sg_arena_text(&file->scratch, &file->desc.allocator, names);
    if (!path || !SG_RESERVE_ZEROED(&file->desc.allocator, file->point_paths, count))
        return sg_level_out_of_memory(file);
    file->point_paths.count = count;
    SG_LAST(file->point_paths) = path;
    return true;
}
