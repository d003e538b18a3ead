// Takes entities out of a save, as despawning them would have: their children go too, and their siblings are
// linked again.
#include "saves/document.h"

#include <sage/internal/hosting.h>

typedef struct family {
    json_t *entities;
    sg_table index_of; // by id
    size_t steps_left;
    bool failed;
} family;

static sage_id id_of(const json_t *entity)
{
    return sg_save_id(json_object_get(entity, "id"));
}

static json_t *node_of(const json_t *entity)
{
    return json_object_get(json_object_get(entity, "state"), sage_node.name);
}

static void set_link(family *all, const json_t *entity, const char *name, sage_id id)
{
    json_t *node = node_of(entity);
    if (json_object_get(node, name) && json_object_set_new(node, name, json_integer((json_int_t)id)) != 0)
        all->failed = true;
}

static json_t *linked(const family *all, const json_t *entity, const char *name)
{
    size_t index;
    const sage_id id = sg_save_id(json_object_get(node_of(entity), name));
    return id && sg_table_get(&all->index_of, sg_id_key(id), &index) ? json_array_get(all->entities, index)
                                                                     : NULL;
}

static bool is_gone(const family *all, const json_t *entity)
{
    for (int depth = 0; entity && depth <= SAGE_MAX_NODE_DEPTH; depth++) {
        if (json_object_get(entity, SG_SAVE_GONE)) return true;
        entity = linked(all, entity, "parent");
    }
    return false;
}

static void close_up_children(family *all, json_t *parent)
{
    json_t *first = NULL, *last = NULL;
    for (json_t *child = linked(all, parent, "first_child"); child && all->steps_left;
         child = linked(all, child, "next_sibling"), all->steps_left--) {
        if (json_object_get(child, SG_SAVE_GONE)) continue;
        if (!first) first = child;
        set_link(all, last, "next_sibling", id_of(child));
        set_link(all, child, "previous_sibling", id_of(last));
        last = child;
    }
    set_link(all, parent, "first_child", id_of(first));
    set_link(all, first, "previous_sibling", id_of(last));
    set_link(all, last, "next_sibling", 0);
}

static bool sort_out(family *all, json_t *kept, json_t *free_ids)
{
    size_t index;
    json_t *entity;
    json_array_foreach (all->entities, index, entity) {
        if (is_gone(all, entity)) {
            const sage_id next = sg_id_after_despawn(id_of(entity));
            if (json_array_append_new(free_ids, json_integer((json_int_t)next)) != 0) return false;
        } else {
            close_up_children(all, entity);
            if (json_array_append(kept, entity) != 0) return false;
        }
    }
    return true;
}

bool sg_save_prune(json_t *root, const sage_allocator *allocator)
{
    family all = {.entities = json_object_get(root, "entities")};
    all.steps_left = json_array_size(all.entities);
    json_t *kept = json_array();
    bool good = kept != NULL;
    for (size_t i = 0; good && i < json_array_size(all.entities); i++)
        good = sg_table_put(&all.index_of, allocator, sg_id_key(id_of(json_array_get(all.entities, i))), i);
    good = good && sort_out(&all, kept, json_object_get(root, "free_ids")) && !all.failed &&
           json_object_set(root, "entities", kept) == 0;
    json_decref(kept);
    sg_table_free(&all.index_of, allocator);
    return good;
}
