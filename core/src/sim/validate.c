// Checks that a simulation's caches agree with its store.
#include "sim/sim.h"

#include <stdio.h>
#include <stdlib.h>

// The list has, in order, a call for each update of each live entity below its end.
static const char *validate_update_list(sage_sim *sim)
{
    const sg_update_list *list = &sim->updates;
    SG_EXPECT(list->calls.count == list->owners.count);
    const bool states_moved = list->moves != sim->store.ordinary_moves;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, sim->store.schema->update.ordinary, 0);
    size_t at = 0;
    for (sg_row row; sg_merge_next(&merge, &row) && *sg_row_key(&row) < list->end;) {
        for (; at < list->calls.count && list->owners.items[at].id != row.id; at++)
            SG_EXPECT(sg_update_is_muted(&list->calls.items[at]));
        SG_EXPECT(list->first_calls.items[sg_slot_of(row.id)] == at);
        for (uint64_t mask = row.type->listed_updates; mask; mask &= mask - 1, at++) {
            const sg_column *column = &row.type->columns[sg_lowest_bit(mask)];
            SG_EXPECT(at < list->calls.count && list->owners.items[at].column == sg_lowest_bit(mask));
            const sg_update_owner *owner = &list->owners.items[at];
            SG_EXPECT(states_moved || (owner->data == row.data && owner->index == row.index));
            const sg_update_call *call = &list->calls.items[at];
            SG_EXPECT(call->id_and_function >> SG_UPDATE_FUNCTION_BITS == row.id &&
                      (states_moved || call->state == sg_row_state(&row, column)));
            SG_EXPECT(sg_update_is_muted(call) == sg_column_is_disabled(&sim->store, &row, column));
        }
    }
    for (; at < list->calls.count; at++) SG_EXPECT(sg_update_is_muted(&list->calls.items[at]));
    return NULL;
}

static const char *validate_tag(sage_sim *sim, uint32_t tag)
{
    const sg_tag_index *index = &sim->tag_index;
    const sg_store *store = &sim->store;
    const sg_name *name = sg_name_at(tag % 2 ? &store->names : &store->schema->names, tag / 2);
    const bool in_use = name->uses && sg_tag_number(store, name->text) == tag;
    sg_tag_place place = sg_tag_index_seek(index, tag, 0);
    sg_merge merge = {store, sim->heap, 0};
    if (in_use) sg_merge_add_group(&merge, store->schema->every_class, 0);
    for (sg_row row; sg_merge_next(&merge, &row) && *sg_row_key(&row) < index->ends.items[tag];) {
        if (!sg_store_has_tag(store, &row, name->text)) continue;
        SG_EXPECT(place.block && sg_tag_block_at(index, place.block)->keys[place.at] == *sg_row_key(&row));
        const sg_tag_place sought = sg_tag_index_seek(index, tag, *sg_row_key(&row));
        SG_EXPECT(sought.block == place.block && sought.at == place.at);
        const sg_tag_block *block = sg_tag_block_at(index, place.block);
        const sg_column *column = block->behavior ? sg_class_column(row.type, block->behavior) : NULL;
        if (column &&
            !sg_store_moved_since(store, block->moves, (sg_key_range){*sg_row_key(&row), *sg_row_key(&row)}))
            SG_EXPECT(block->ids[place.at] == row.id &&
                      block->states[place.at] == sg_row_state(&row, column));
        if (++place.at == block->count) place = (sg_tag_place){sg_tag_block_after(index, place.block), 0};
    }
    SG_EXPECT(!place.block);
    return NULL;
}

static const char *validate_tag_index(sage_sim *sim)
{
    for (uint32_t tag = 1; tag < sim->tag_index.ends.count; tag++)
        if (sim->tag_index.ends.items[tag]) SG_EXPECT_VALID(validate_tag(sim, tag));
    return NULL;
}

static const char *validate_order(sage_sim *sim, uint32_t group)
{
    const sg_group_order *order = &sim->orders[group];
    // A running broadcast is closing up its keys.
    if (!order->end || (sim->bus->delivering && sim->broadcast.order == order)) return NULL;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, group, 0);
    size_t at = 0;
    for (uint64_t key; sg_merge_take(&merge, order->end, &key, 1);) {
        while (at < order->keys.count && order->keys.items[at] < key) at++;
        SG_EXPECT(at < order->keys.count && order->keys.items[at] == key);
    }
    return NULL;
}

const char *sg_sim_validate(sage_sim *sim)
{
    const sg_store *store = &sim->store;
    SG_EXPECT_VALID(sg_store_validate(store));
    // A change to the structure that kept its stamp would be missed by the hash and by snapshots.
    SG_EXPECT(!store->stamp || store->stamp != sim->hashed_stamp ||
              sg_store_hash_structure_afresh(store, sim->heap) == sim->structure_hash);
    for (uint32_t group = 0; group < store->schema->groups.count; group++)
        SG_EXPECT_VALID(validate_order(sim, group));
    SG_EXPECT_VALID(validate_update_list(sim));
    return validate_tag_index(sim);
}

const char *sg_sim_validate_hash(sage_sim *sim, uint64_t hash)
{
    const sg_store *store = &sim->store;
    SG_EXPECT(hash == sg_store_hash_values_afresh(store, sg_store_hash_structure_afresh(store, sim->heap)));
    return NULL;
}

void sg_abort_on_flaw(const char *flaw)
{
    if (!flaw) return;
    (void)fprintf(stderr, "sage: an invariant does not hold: %s\n", flaw);
    abort();
}
