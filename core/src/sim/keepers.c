// Who still has a tag of their class, for tags that many have shed.
//
// A class's tags cost its entities nothing, so a query walks the class and skips those that shed the tag.
// Once they are the majority, or skipping has cost as much as an index would, it follows this index instead.
#include "sim/sim.h"

static bool add(sage_sim *sim, uint32_t tag, uint64_t key)
{
    if (!SG_RESERVE_MORE(&sim->store.allocator, sim->keepers.tree.nodes, 1)) {
        sg_keepers_reset(sim);
        return false;
    }
    sg_tree_insert(&sim->keepers.tree, (sg_item){.group = tag, .key = key});
    return true;
}

bool sg_keepers_refresh(sage_sim *sim, uint32_t tag)
{
    sg_keepers *keepers = &sim->keepers;
    if (!SG_RESERVE(&sim->store.allocator, keepers->ends, (size_t)tag + 1)) return false;
    while (keepers->ends.count <= tag) SG_PUSH(keepers->ends) = 0;
    const sg_name *name = sg_name_at(&sim->store.schema->names, tag);
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, name->value, keepers->ends.items[tag]);
    uint64_t keys[128];
    for (size_t count; (count = sg_merge_take(&merge, UINT64_MAX, keys, SAGE_COUNT(keys)));)
        for (size_t i = 0; i < count; i++)
            if (!sg_label_find(&sim->store, keys[i], SG_REMOVED_TAG, name->text) && !add(sim, tag, keys[i]))
                return false;
    keepers->ends.items[tag] = sg_first_key(sim->next_serial);
    return true;
}

void sg_keepers_note(sage_sim *sim, const sg_row *row, const char *text, bool present)
{
    sg_keepers *keepers = &sim->keepers;
    const uint32_t tag = sg_names_find(&sim->store.schema->names, SG_TAG_NAME, text);
    const uint64_t key = *sg_row_key(row);
    if (tag >= keepers->ends.count || key >= keepers->ends.items[tag] || !sg_class_has_tag(row->type, text))
        return;
    const uint32_t node = sg_tree_seek(&keepers->tree, tag, key);
    const sg_item *item = node ? &sg_node_at(&keepers->tree, node)->item : NULL;
    const bool listed = item && item->group == tag && item->key == key;
    if (present && !listed) (void)add(sim, tag, key);
    if (!present && listed) sg_tree_remove(&keepers->tree, node);
}

void sg_keepers_forget(sage_sim *sim, const sg_row *row)
{
    for (uint32_t i = 0; i < row->type->tag_count; i++) sg_keepers_note(sim, row, row->type->tags[i], false);
}

void sg_keepers_reset(sage_sim *sim)
{
    sg_keepers *keepers = &sim->keepers;
    keepers->ends.count = keepers->tree.nodes.count = 0;
    keepers->tree.root = keepers->tree.first_free = 0;
    keepers->skipped = 0;
}
