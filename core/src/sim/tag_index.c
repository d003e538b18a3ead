// An index of the entities that still have a tag of their class, for tags that many have removed.
//
// A class's tags cost its entities nothing, so a query walks the class and skips those that removed the tag.
// Once they are the majority, or skipping has cost as much as building the index would, it uses the index.
#include "sim/sim.h"

static bool add(sage_sim *sim, uint32_t tag, uint64_t key)
{
    if (!SG_RESERVE_MORE(&sim->store.allocator, sim->tag_index.tree.nodes, 1)) {
        sg_tag_index_reset(sim);
        return false;
    }
    sg_tree_insert(&sim->tag_index.tree, (sg_item){.group = tag, .key = key});
    return true;
}

bool sg_tag_index_refresh(sage_sim *sim, uint32_t tag)
{
    sg_tag_index *index = &sim->tag_index;
    if (!SG_RESERVE(&sim->store.allocator, index->ends, (size_t)tag + 1)) return false;
    while (index->ends.count <= tag) SG_PUSH(index->ends) = 0;
    const sg_name *name = sg_name_at(&sim->store.schema->names, tag);
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, name->value, index->ends.items[tag]);
    uint64_t keys[128];
    for (size_t count; (count = sg_merge_take(&merge, UINT64_MAX, keys, SAGE_COUNT(keys)));)
        for (size_t i = 0; i < count; i++)
            if (!sg_label_find(&sim->store, keys[i], SG_REMOVED_TAG, name->text) && !add(sim, tag, keys[i]))
                return false;
    index->ends.items[tag] = sg_first_key(sim->store.next_serial);
    return true;
}

void sg_tag_index_note(sage_sim *sim, const sg_row *row, const char *text, bool present)
{
    sg_tag_index *index = &sim->tag_index;
    const uint32_t tag = sg_names_find(&sim->store.schema->names, SG_TAG_NAME, text);
    const uint64_t key = *sg_row_key(row);
    if (tag >= index->ends.count || key >= index->ends.items[tag] || !sg_class_has_tag(row->type, text))
        return;
    const uint32_t node = sg_tree_seek(&index->tree, tag, key);
    const sg_item *item = node ? &sg_node_at(&index->tree, node)->item : NULL;
    const bool listed = item && item->group == tag && item->key == key;
    if (present && !listed) (void)add(sim, tag, key);
    if (!present && listed) sg_tree_remove(&index->tree, node);
}

void sg_tag_index_forget(sage_sim *sim, const sg_row *row)
{
    for (uint32_t i = 0; i < row->type->tag_count; i++)
        sg_tag_index_note(sim, row, row->type->tags[i], false);
}

void sg_tag_index_reset(sage_sim *sim)
{
    sg_tag_index *index = &sim->tag_index;
    index->ends.count = index->tree.nodes.count = 0;
    index->tree.root = index->tree.first_free = 0;
    index->skipped = 0;
}
