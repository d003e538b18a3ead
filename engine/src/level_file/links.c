#include "level_file/reader.h"

#include <sage/bytes.h>

#include <string.h>

enum { SHARED_NAME = 0 }; // in a table of placements, which count from 1

typedef struct sg_pending_link {
    sage_scene_link link;
    const char *name;
    const char *node; // these two say where it was written
    const json_t *at;
} pending_link;

bool sg_level_note_link(void *user, const json_t *at, const char *name, sage_id *id, sage_error *error)
{
    sg_level_file *file = user;
    char *trimmed = sg_arena_copy(&file->scratch, &file->desc.allocator, name, strlen(name) + 1);
    if (trimmed && !sg_text_trim(trimmed)[0]) return true;
    size_t placements = 0;
    sage_scene_entities(file->desc.scene, &placements);
    const pending_link pending = {{.from = (uint32_t)placements,
                                   .behavior = file->draft_behavior,
                                   .offset = (uint32_t)((char *)id - file->draft_state)},
                                  trimmed,
                                  file->node,
                                  at};
    if (trimmed && SG_APPEND(&file->desc.allocator, file->links, pending)) return true;
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    return false;
}

static bool add_name(sg_level_file *file, sg_table *names, const char *name, size_t placement)
{
    const uint64_t key = sage_hash_string(0, name);
    size_t earlier;
    return sg_table_put(names, &file->desc.allocator, key,
                        sg_table_get(names, key, &earlier) ? SHARED_NAME : placement) ||
           sg_level_out_of_memory(file);
}

static bool list_names(sg_level_file *file, sg_table *ids, sg_table *labels)
{
    size_t count = 0;
    const sage_placement *placements = sage_scene_entities(file->desc.scene, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_placement *placement = &placements[i];
        // A child entity that was made for a body or trigger has its parent's label.
        const char *parent = placement->parent ? placements[placement->parent - 1].label : NULL;
        const bool labelled = placement->label && (!parent || strcmp(parent, placement->label) != 0);
        if ((placement->id && !add_name(file, ids, placement->id, i + 1)) ||
            (labelled && !add_name(file, labels, placement->label, i + 1)))
            return false;
    }
    return true;
}

static bool resolve(sg_level_file *file, const sg_table *ids, const sg_table *labels, pending_link pending)
{
    const uint64_t key = sage_hash_string(0, pending.name);
    size_t placement;
    file->node = pending.node;
    if (!sg_table_get(ids, key, &placement) && !sg_table_get(labels, key, &placement))
        return sg_level_fail(file, pending.at, SAGE_ERROR_NOT_FOUND,
                             "a field of %s names \"%s\", which is no entity, body or trigger of the level",
                             pending.link.behavior->name, pending.name);
    if (placement == SHARED_NAME)
        return sg_level_fail(file, pending.at, SAGE_ERROR_INVALID,
                             "a field of %s names \"%s\", and more than one entity has that name",
                             pending.link.behavior->name, pending.name);
    pending.link.to = (uint32_t)placement - 1;
    return sg_level_check(file, pending.at,
                          sage_scene_add_link(file->desc.scene, &pending.link, &file->error));
}

bool sg_level_resolve_links(sg_level_file *file)
{
    if (!file->links.count) return true;
    sg_table ids = {0}, labels = {0};
    bool good = list_names(file, &ids, &labels);
    for (size_t i = 0; good && i < file->links.count; i++)
        good = resolve(file, &ids, &labels, file->links.items[i]);
    sg_table_free(&ids, &file->desc.allocator);
    sg_table_free(&labels, &file->desc.allocator);
    return good;
}
