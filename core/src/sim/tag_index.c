// For tags that queries walk: the keys of the live entities that have the tag, in insertion order.
//
// The keys lie in blocks, so that a walk reads memory in a line and a change moves one block at most. A tree
// orders the blocks: a node's key is no less than those in its block, and less than those in the next.
#include "sim/sim.h"

enum { FEWEST_KEYS = SG_TAG_BLOCK_KEYS / 4 }; // in any block but a tag's last

uint32_t sg_tag_number(const sg_store *store, const char *tag)
{
    const uint32_t declared = sg_names_find(&store->schema->names, SG_TAG_NAME, tag);
    if (declared) return 2 * declared;
    // By the time that a label's number is used again, its list is empty.
    const uint32_t added = sg_names_find(&store->names, SG_ADDED_TAG, tag);
    return added ? 2 * added + 1 : 0;
}

static uint32_t keys_below(const sg_tag_block *block, uint64_t key)
{
    uint32_t below = 0;
    for (uint32_t stride = SG_TAG_BLOCK_KEYS; stride; stride /= 2)
        if (below + stride <= block->count && block->keys[below + stride - 1] < key) below += stride;
    return below;
}

// The block that has the key or would get it, or zero if that comes after the last.
static uint32_t block_for(const sg_tag_index *index, uint32_t tag, uint64_t key)
{
    const uint32_t node = sg_tree_seek(&index->tree, tag, key);
    return node && sg_node_at(&index->tree, node)->item.group == tag ? node : 0;
}

sg_tag_place sg_tag_index_seek(const sg_tag_index *index, uint32_t tag, uint64_t key)
{
    const uint32_t node = block_for(index, tag, key);
    if (!node) return (sg_tag_place){0};
    const sg_tag_block *block = sg_tag_block_at(index, node);
    const uint32_t at = keys_below(block, key);
    return at < block->count ? (sg_tag_place){node, at} : (sg_tag_place){sg_tag_block_after(index, node), 0};
}

static uint32_t add_block(sg_tag_index *index, uint32_t tag, uint64_t bound)
{
    const uint32_t node = sg_tree_insert(&index->tree, (sg_item){.group = tag, .key = bound});
    index->blocks.count = index->tree.nodes.count;
    sg_tag_block_at(index, node)->count = 0;
    return node;
}

static void insert_keys(sg_tag_block *block, uint32_t at, const uint64_t *keys, uint32_t count)
{
    memmove(block->keys + at + count, block->keys + at, (block->count - at) * sizeof *keys);
    memcpy(block->keys + at, keys, count * sizeof *keys);
    block->count += count;
    block->behavior = NULL;
}

static void erase_keys(sg_tag_block *block, uint32_t at, uint32_t count)
{
    block->count -= count;
    block->behavior = NULL;
    memmove(block->keys + at, block->keys + at + count, (block->count - at) * sizeof *block->keys);
}

// Moves a block's first keys to the end of the one before it.
static void hand_back(sg_tag_index *index, uint32_t from, uint32_t to, uint32_t count)
{
    sg_tag_block *source = sg_tag_block_at(index, from), *target = sg_tag_block_at(index, to);
    sg_node_edit(&index->tree, to)->item.key = source->keys[count - 1];
    insert_keys(target, target->count, source->keys, count);
    erase_keys(source, 0, count);
}

// Returns a block with room for the key, or zero if memory ran out, which empties the index.
static uint32_t make_room(sage_sim *sim, uint32_t tag, uint64_t key)
{
    sg_tag_index *index = &sim->tag_index;
    sim->store.changes++;
    const uint32_t node = block_for(index, tag, key);
    if (node && sg_tag_block_at(index, node)->count < SG_TAG_BLOCK_KEYS) return node;
    if (!SG_RESERVE_MORE(&sim->store.allocator, index->tree.nodes, 1) ||
        !SG_RESERVE_MORE(&sim->store.allocator, index->blocks, 1)) {
        sg_tag_index_reset(sim);
        return 0;
    }
    if (!node) return add_block(index, tag, UINT64_MAX);
    // Spawns come at the end, and leave full blocks behind them.
    const uint64_t *keys = sg_tag_block_at(index, node)->keys;
    const bool at_end = key > keys[SG_TAG_BLOCK_KEYS - 1] && !sg_tag_block_after(index, node);
    if (at_end) {
        sg_node_edit(&index->tree, node)->item.key = keys[SG_TAG_BLOCK_KEYS - 1];
        return add_block(index, tag, UINT64_MAX);
    }
    const uint64_t bound = keys[SG_TAG_BLOCK_KEYS / 2 - 1];
    const uint32_t lower = add_block(index, tag, bound);
    hand_back(index, node, lower, SG_TAG_BLOCK_KEYS / 2);
    return key <= bound ? lower : node;
}

bool sg_tag_index_extend(sage_sim *sim, uint32_t tag, const uint64_t *keys, size_t count, uint64_t end)
{
    sg_tag_index *index = &sim->tag_index;
    if (!SG_RESERVE(&sim->store.allocator, index->ends, (size_t)tag + 1)) return false;
    while (index->ends.count <= tag) SG_PUSH(index->ends) = 0;
    for (size_t done = 0; done < count;) {
        const uint32_t node = make_room(sim, tag, keys[done]);
        if (!node) return false;
        sg_tag_block *block = sg_tag_block_at(index, node);
        const uint32_t room = SG_TAG_BLOCK_KEYS - block->count;
        const uint32_t taken = count - done < room ? (uint32_t)(count - done) : room;
        sg_node_edit(&index->tree, node)->item.key = UINT64_MAX; // it is the last
        insert_keys(block, block->count, keys + done, taken);
        done += taken;
    }
    index->ends.items[tag] = end;
    return true;
}

static void remove_key(sg_tag_index *index, sg_tag_place place)
{
    sg_tag_block *block = sg_tag_block_at(index, place.block);
    erase_keys(block, place.at, 1);
    if (block->count >= FEWEST_KEYS) return;
    const uint32_t next = sg_tag_block_after(index, place.block);
    if (next && sg_tag_block_at(index, next)->count + block->count > SG_TAG_BLOCK_KEYS) {
        hand_back(index, next, place.block, FEWEST_KEYS);
    } else if (next || !block->count) {
        if (next) insert_keys(sg_tag_block_at(index, next), 0, block->keys, block->count);
        sg_tree_remove(&index->tree, place.block);
    }
}

void sg_tag_index_note(sage_sim *sim, uint32_t tag, uint64_t key, bool present)
{
    sg_tag_index *index = &sim->tag_index;
    if (key >= sg_tag_index_end(index, tag)) return;
    const sg_tag_place place = sg_tag_index_seek(index, tag, key);
    const bool listed = place.block && sg_tag_block_at(index, place.block)->keys[place.at] == key;
    if (listed && !present) remove_key(index, place);
    const uint32_t node = present && !listed ? make_room(sim, tag, key) : 0;
    if (node)
        insert_keys(sg_tag_block_at(index, node), keys_below(sg_tag_block_at(index, node), key), &key, 1);
}

void sg_tag_index_forget(sage_sim *sim, const sg_row *row)
{
    const sg_store *store = &sim->store;
    const uint64_t key = *sg_row_key(row);
    for (uint32_t i = 0; i < row->type->tag_count; i++)
        sg_tag_index_note(sim, sg_tag_number(store, row->type->tags[i]), key, false);
    for (uint32_t node = sg_extras_of(store, row->id).labels; node;
         node = sg_node_at(&store->labels, node)->sibling) {
        const sg_name *label = sg_label_name(store, node);
        if (label->kind == SG_ADDED_TAG)
            sg_tag_index_note(sim, sg_tag_number(store, label->text), key, false);
    }
}

void sg_tag_index_reset(sage_sim *sim)
{
    sg_tag_index *index = &sim->tag_index;
    index->ends.count = index->tree.nodes.count = index->blocks.count = 0;
    index->tree.root = index->tree.first_free = 0;
    index->skipped = 0;
    sim->store.changes++;
}
