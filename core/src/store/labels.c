// Chosen ids, names, and the tags in which an entity differs from its class. Most entities have none,
// and pay nothing.
#include "store/store.h"

#include <sage/behaviors.h>

#include <stdio.h>

bool sg_extras_reserve(sg_store *store, uint32_t slot)
{
    if (slot < store->extras.count) return true;
    if (!SG_RESERVE(&store->allocator, store->extras, (size_t)slot + 1)) return false;
    while (store->extras.count <= slot) SG_PUSH(store->extras) = (sg_extras){0};
    return true;
}

bool sg_labels_reserve(sg_store *store, uint32_t slot, size_t more)
{
    store->stamp = 0; // making room can rehash the names
    return sg_extras_reserve(store, slot) && SG_RESERVE_MORE(&store->allocator, store->labels.nodes, more) &&
           sg_names_reserve(&store->names, &store->allocator, more);
}

static int compare_label(const sg_name *name, sg_label_kind kind, const char *text)
{
    if (name->kind != kind) return name->kind < kind ? -1 : 1;
    return text ? strcmp(name->text, text) : 0;
}

void sg_label_add(sg_store *store, const sg_row *row, sg_label_kind kind, const char *text)
{
    const uint32_t name = sg_names_use(&store->names, kind, text);
    const uint32_t node = sg_tree_insert(&store->labels, (sg_item){.group = name, .key = *sg_row_key(row)});
    uint32_t *link = &sg_store_edit_extras(store, row->id)->labels;
    while (*link && compare_label(sg_label_name(store, *link), kind, text) < 0)
        link = &sg_node_edit(&store->labels, *link)->sibling;
    sg_node_edit(&store->labels, node)->sibling = *link;
    *link = node;
    store->extras_hash += sg_label_hash(store, row->id, node);
    store->label_changes++;
    store->changes++;
}

void sg_label_remove(sg_store *store, sage_id id, uint32_t node)
{
    uint32_t *link = &sg_store_edit_extras(store, id)->labels;
    while (*link != node) link = &sg_node_edit(&store->labels, *link)->sibling;
    *link = sg_node_at(&store->labels, node)->sibling;
    store->extras_hash -= sg_label_hash(store, id, node);
    sg_names_drop(&store->names, (uint32_t)sg_node_at(&store->labels, node)->item.group);
    sg_tree_remove(&store->labels, node);
    store->label_changes++;
    store->changes++;
}

uint32_t sg_label_find(const sg_store *store, sage_id id, sg_label_kind kind, const char *text)
{
    for (uint32_t node = sg_extras_of(store, id).labels; node;
         node = sg_node_at(&store->labels, node)->sibling) {
        const int order = compare_label(sg_label_name(store, node), kind, text);
        if (order >= 0) return order ? 0 : node;
    }
    return 0;
}

void sg_labels_add_initial(sg_store *store, const sg_row *row, const char *chosen_id)
{
    if (chosen_id) sg_label_add(store, row, SG_CHOSEN_ID, chosen_id);
    if (row->type->named == SG_NONE) return;
    const sage_named_state *named = sg_row_state(row, &row->type->columns[row->type->named]);
    if (named->name[0]) sg_label_add(store, row, SG_NAME, named->name);
}

const char *sg_store_chosen_id(const sg_store *store, sage_id id)
{
    const uint32_t node = sg_label_find(store, id, SG_CHOSEN_ID, NULL);
    return node ? sg_label_name(store, node)->text : NULL;
}

void sg_store_describe(const sg_store *store, sage_id id, char *text, size_t size)
{
    sg_row row;
    const bool found = store && sg_store_find(store, id, &row);
    const char *chosen_id = found ? sg_store_chosen_id(store, id) : NULL;
    if (chosen_id)
        (void)snprintf(text, size, "%s", chosen_id);
    else
        (void)snprintf(text, size, "%s#%llu", found ? row.type->declared->name : "", id);
}

sage_id sg_store_find_chosen(const sg_store *store, const char *chosen_id)
{
    const uint32_t name = sg_names_find(&store->names, SG_CHOSEN_ID, chosen_id);
    // An entity keeps its label through its despawn hooks, which may spawn its successor.
    for (uint32_t node = name ? sg_tree_seek(&store->labels, name, 0) : 0; node;) {
        const sg_node *label = sg_node_at(&store->labels, node);
        sg_row row;
        if (label->item.group != name) break;
        if (sg_store_find_key(store, label->item.key, &row)) return row.id;
        node = label->successor;
    }
    return 0;
}

bool sg_store_has_tag(const sg_store *store, const sg_row *row, const char *tag)
{
    if (sg_class_has_tag(row->type, tag)) return !sg_label_find(store, row->id, SG_REMOVED_TAG, tag);
    return sg_label_find(store, row->id, SG_ADDED_TAG, tag);
}

static size_t count_added_tags(const sg_store *store, sage_id id)
{
    size_t count = 0;
    for (uint32_t node = sg_extras_of(store, id).labels; node;
         node = sg_node_at(&store->labels, node)->sibling)
        count += sg_label_name(store, node)->kind == SG_ADDED_TAG;
    return count;
}

sage_status sg_store_set_tag(sg_store *store, const sg_row *row, const char *tag, bool present,
                             sage_error *error)
{
    const sage_status status = sg_name_check(tag, "a tag", error);
    if (status || sg_store_has_tag(store, row, tag) == present) return status;
    const uint32_t opposite = sg_label_find(store, row->id, present ? SG_REMOVED_TAG : SG_ADDED_TAG, tag);
    if (opposite) {
        sg_label_remove(store, row->id, opposite);
        return SAGE_OK;
    }
    if (present && count_added_tags(store, row->id) == SAGE_MAX_ADDED_TAGS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "an entity has at most %d tags beyond its class's",
                              SAGE_MAX_ADDED_TAGS);
    if (!sg_labels_reserve(store, sg_slot_of(row->id), 1))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the tag \"%s\"", tag);
    sg_label_add(store, row, present ? SG_ADDED_TAG : SG_REMOVED_TAG, tag);
    return SAGE_OK;
}

const char *sg_store_tag_at(const sg_store *store, const sg_row *row, size_t index)
{
    const sg_class *type = row->type;
    uint32_t node = sg_label_find(store, row->id, SG_ADDED_TAG, NULL);
    for (uint32_t next = 0;;) {
        const bool more_added = node && sg_label_name(store, node)->kind == SG_ADDED_TAG;
        const char *tag = more_added ? sg_label_name(store, node)->text : NULL;
        if (next < type->tag_count && (!tag || strcmp(type->tags[next], tag) < 0)) {
            tag = type->tags[next++];
            if (sg_label_find(store, row->id, SG_REMOVED_TAG, tag)) continue;
        } else if (tag) {
            node = sg_node_at(&store->labels, node)->sibling;
        }
        if (!tag || !index--) return tag;
    }
}
