// Checks every invariant of a store. It also holds while despawn hooks run, when an entity has a dead row and
// still has its slot and extras.
#include "store/store.h"

#include <sage/internal/validate.h>

typedef struct totals {
    size_t live, dead, disabled, labels, timers;
} totals;

static const char *validate_chunk(const sg_store *store, const sg_class *type, uint32_t index,
                                  uint64_t *last_key)
{
    const sg_chunk *chunk = &store->rows[type->index].chunks.items[index];
    SG_EXPECT(chunk->count && chunk->count <= chunk->capacity && chunk->front <= chunk->count);
    uint32_t dead = 0;
    for (uint32_t row = 0; row < chunk->count; row++) {
        const uint64_t key = sg_chunk_keys(chunk)[row];
        SG_EXPECT(key >> SG_SLOT_BITS > *last_key >> SG_SLOT_BITS);
        *last_key = key;
        dead += !sg_slot_of(key);
        if (!sg_slot_of(key)) continue;
        SG_EXPECT(row >= chunk->front && sg_slot_of(key) < store->slots.count);
        const sg_slot slot = store->slots.items[sg_slot_of(key)];
        SG_EXPECT((slot.tag & SG_NO_CLASS) == type->index && slot.location == (index << SG_ROW_BITS | row));
    }
    SG_EXPECT(dead == chunk->dead);
    return NULL;
}

static const char *validate_class(const sg_store *store, const sg_class *type, totals *sums)
{
    const sg_rows *rows = &store->rows[type->index];
    SG_EXPECT(rows->order.count == rows->chunks.count && rows->used <= rows->chunks.count);
    uint64_t last_key = 0;
    size_t live = 0, dead = 0, disabled = 0, indices = 0;
    for (uint32_t position = 0; position < rows->chunks.count; position++) {
        SG_EXPECT(rows->order.items[position] < rows->chunks.count);
        indices += rows->order.items[position];
        const sg_chunk *chunk = sg_chunk_in_order(rows, position);
        SG_EXPECT(position < rows->used || !chunk->count);
        if (position < rows->used)
            SG_EXPECT_VALID(validate_chunk(store, type, rows->order.items[position], &last_key));
        live += (size_t)(chunk->count - chunk->dead);
        dead += chunk->dead;
    }
    for (uint32_t slot = 1; rows->disabled && slot < store->extras.count; slot++)
        disabled +=
            store->extras.items[slot].disabled && (store->slots.items[slot].tag & SG_NO_CLASS) == type->index;
    SG_EXPECT(2 * indices == rows->chunks.count * (rows->chunks.count - !!rows->chunks.count));
    SG_EXPECT(live == rows->live && dead == rows->dead && disabled == rows->disabled);
    sums->live += live;
    sums->dead += dead;
    sums->disabled += disabled;
    return NULL;
}

// Each node of an entity's chain has its slot, and is where a search of the tree finds it.
static const char *validate_chain(const sg_tree *tree, uint32_t node, const sg_row *row, size_t *count)
{
    for (; node; node = sg_node_at(tree, node)->sibling) {
        SG_EXPECT(node <= tree->nodes.count && ++*count <= tree->nodes.count);
        const sg_item item = sg_node_at(tree, node)->item;
        SG_EXPECT(item.key == (*sg_row_key(row) | sg_slot_of(row->id)));
        uint32_t found = sg_tree_seek(tree, item.group, item.key);
        while (found && found != node && sg_node_at(tree, found)->item.key == item.key)
            found = sg_node_at(tree, found)->successor;
        SG_EXPECT(found == node);
    }
    return NULL;
}

static const char *validate_slot(const sg_store *store, uint32_t slot, totals *sums)
{
    const sg_extras extras = sg_extras_of(store, slot);
    const sg_slot entry = store->slots.items[slot];
    if ((entry.tag & SG_NO_CLASS) == SG_NO_CLASS) {
        SG_EXPECT(!extras.labels && !extras.timers && !extras.disabled);
        return NULL;
    }
    SG_EXPECT((entry.tag & SG_NO_CLASS) < store->schema->classes.count);
    const sg_rows *rows = &store->rows[entry.tag & SG_NO_CLASS];
    SG_EXPECT(entry.location >> SG_ROW_BITS < rows->chunks.count);
    sg_row row;
    SG_EXPECT(sg_store_row_in_slot(store, slot, &row) &&
              row.index < rows->chunks.items[entry.location >> SG_ROW_BITS].count);
    SG_EXPECT(!sg_row_alive(&row) || sg_slot_of(*sg_row_key(&row)) == slot);
    SG_EXPECT(!extras.disabled || (rows->disabled && (row.type->column_count == 64 ||
                                                      !(extras.disabled >> row.type->column_count))));
    SG_EXPECT_VALID(validate_chain(&store->labels, extras.labels, &row, &sums->labels));
    return validate_chain(&store->timers, extras.timers, &row, &sums->timers);
}

// The tree has `count` nodes, in order, and the rest are free.
static const char *validate_tree(const sg_tree *tree, size_t count)
{
    size_t used = 0, free = 0;
    const sg_item *last = NULL;
    for (uint32_t node = sg_tree_seek(tree, 0, 0); node; node = sg_node_at(tree, node)->successor) {
        const sg_item *item = &sg_node_at(tree, node)->item;
        SG_EXPECT(++used <= count);
        SG_EXPECT(!last || last->group < item->group ||
                  (last->group == item->group && last->key <= item->key));
        last = item;
    }
    for (uint32_t node = tree->first_free; node; node = sg_node_at(tree, node)->successor)
        SG_EXPECT(++free <= tree->nodes.count);
    SG_EXPECT(used == count && used + free == tree->nodes.count);
    return NULL;
}

static const char *validate_free_list(const sg_store *store)
{
    size_t listed = 0, free = 0;
    for (uint32_t slot = store->first_free; slot; slot = store->slots.items[slot].location)
        SG_EXPECT(slot < store->slots.count && (store->slots.items[slot].tag & SG_NO_CLASS) == SG_NO_CLASS &&
                  ++listed < store->slots.count);
    for (size_t slot = 1; slot < store->slots.count; slot++)
        free += (store->slots.items[slot].tag & SG_NO_CLASS) == SG_NO_CLASS &&
                store->slots.items[slot].location != SG_NONE;
    SG_EXPECT(listed == free);
    return NULL;
}

const char *sg_store_validate(const sg_store *store)
{
    totals sums = {0};
    for (size_t c = 0; c < store->schema->classes.count; c++)
        SG_EXPECT_VALID(validate_class(store, &store->classes[c], &sums));
    SG_EXPECT(sums.live == store->live && sums.dead == store->dead && sums.disabled == store->disabled);
    for (uint32_t slot = 1; slot < store->slots.count; slot++)
        SG_EXPECT_VALID(validate_slot(store, slot, &sums));
    SG_EXPECT_VALID(validate_tree(&store->labels, sums.labels));
    SG_EXPECT_VALID(validate_tree(&store->timers, sums.timers));
    size_t uses = 0;
    for (size_t i = 0; i < store->names.entries.count; i++) uses += store->names.entries.items[i].uses;
    SG_EXPECT(uses == sums.labels);
    return validate_free_list(store);
}
