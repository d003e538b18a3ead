// Checks every invariant of a store. It also holds while despawn hooks run, when an entity has a dead row and
// still has its slot and extras.
#include "store/store.h"

#include <sage/internal/validate.h>

typedef struct totals {
    size_t live, dead, disabled, labels, timers;
    uint64_t extras_hash;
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
    SG_EXPECT_VALID(validate_chain(&store->timers, extras.timers, &row, &sums->timers));
    for (uint32_t node = extras.labels; node; node = sg_node_at(&store->labels, node)->sibling)
        sums->extras_hash += sg_label_hash(store, row.id, node);
    for (uint32_t node = extras.timers; node; node = sg_node_at(&store->timers, node)->sibling)
        sums->extras_hash += sg_timer_hash(store, row.id, node);
    sums->extras_hash += sg_disabled_hash(row.id, extras.disabled);
    return NULL;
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
    SG_EXPECT_VALID(validate_free_list(store));
    SG_EXPECT(sums.extras_hash + sg_store_hash_free_ids(store) == store->extras_hash);
    return NULL;
}

#define SAME_ITEMS(a, b)       \
    ((a).count == (b).count && \
     (!(a).count || memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0))

static const char *compare_rows(const sg_class *type, const sg_rows *a, const sg_rows *b)
{
    SG_EXPECT(a->used == b->used && a->live == b->live && a->dead == b->dead && a->disabled == b->disabled);
    for (uint32_t i = 0; i < a->used; i++) {
        SG_EXPECT(a->order.items[i] == b->order.items[i]);
        const sg_chunk *x = sg_chunk_in_order(a, i), *y = sg_chunk_in_order(b, i);
        SG_EXPECT(x->count == y->count && x->dead == y->dead && x->front == y->front);
        SG_EXPECT(memcmp(x->data, y->data, x->count * sizeof(uint64_t)) == 0);
        for (const sg_column *column = type->columns; column < type->columns + type->column_count; column++) {
            const size_t start = (size_t)column->offset * x->capacity;
            SG_EXPECT(memcmp(x->data + start, y->data + start, (size_t)column->size * x->count) == 0);
        }
    }
    return NULL;
}

const char *sg_store_compare(const sg_store *a, const sg_store *b)
{
    for (size_t c = 0; c < a->schema->classes.count; c++)
        SG_EXPECT_VALID(compare_rows(&a->classes[c], &a->rows[c], &b->rows[c]));
    SG_EXPECT(SAME_ITEMS(a->slots, b->slots) && SAME_ITEMS(a->actions, b->actions));
    for (uint32_t slot = 0; slot < a->slots.count; slot++) {
        const sg_extras x = sg_extras_of(a, slot), y = sg_extras_of(b, slot);
        SG_EXPECT(x.labels == y.labels && x.timers == y.timers && x.disabled == y.disabled);
    }
    SG_EXPECT(SAME_ITEMS(a->labels.nodes, b->labels.nodes) && a->labels.root == b->labels.root);
    SG_EXPECT(SAME_ITEMS(a->timers.nodes, b->timers.nodes) && a->timers.root == b->timers.root);
    SG_EXPECT(SAME_ITEMS(a->names.entries, b->names.entries) &&
              SAME_ITEMS(a->names.buckets, b->names.buckets));
    SG_EXPECT(a->first_free == b->first_free && a->extras_hash == b->extras_hash);
    SG_EXPECT(a->tick == b->tick && a->random == b->random);
    return NULL;
}
