// Lets ordinary entities hear a broadcast in insertion order.
#include "sim/sim.h"

SG_INLINE void hear(sage_sim *sim, const sg_row *row, uint64_t mask, const sage_event *event, bool profiled)
{
    do {
        const sg_column *column = &row->type->columns[sg_lowest_bit(mask)];
        if (sg_column_is_disabled(&sim->store, row, column)) continue;
        sim->behavior = column->behavior;
        if (SG_UNLIKELY(!column->on_event)) {
            sg_batch_run(sim, row, 1, column, event);
            continue;
        }
        if (profiled) sg_observe(sim->bus, sim->bus->observer.enter, column);
        const sage_reply reply =
            column->on_event(sage_sim_entity(sim, row->id), sg_row_edit(&sim->store, row, column), event);
        if (profiled) sg_observe(sim->bus, sim->bus->observer.leave, column);
        if (reply == SAGE_CONSUMED) return;
    } while ((mask &= mask - 1) && sg_row_alive(row));
}

static bool is_for_another_player(const sg_row *row, const sage_event *event)
{
    const int sender = sage_event_player(event);
    const sage_player_state *player = sender >= 0 ? sg_row_player(row) : NULL;
    return player && player->index != sender;
}

void sg_deliver_to_entity(sage_sim *sim, const sg_row *row, const sage_event *event)
{
    const uint64_t mask = row->type->hears[sim->bus->delivering->index];
    if (!mask || is_for_another_player(row, event)) return;
    hear(sim, row, mask, event, true);
    sg_bus_moment(sim->bus, false);
}

SG_INLINE void deliver(sage_sim *sim, const sg_row *row, uint32_t event_index)
{
    if (SG_UNLIKELY(sim->broadcast.one_by_one))
        sg_deliver_to_entity(sim, row, sim->broadcast.event);
    else
        hear(sim, row, row->type->hears[event_index], sim->broadcast.event, false);
}

// The commonest broadcast: one class, one handler. Returns the row it stopped at.
static uint32_t hear_with_one_handler(sage_sim *sim, const sg_row *first, uint32_t end,
                                      const sg_column *column)
{
    sage_reply (*const handler)(sage_entity, void *, const sage_event *) = column->on_event;
    const sage_event *event = sim->broadcast.event;
    const size_t size = column->size;
    const uint64_t bit = (uint64_t)1 << (column - first->type->columns);
    const uint64_t *last = sg_row_key(first) + (end - first->index);
    char *state = sg_row_state(first, column);
    sg_rows_mark_written(&sim->store, first, column, end - first->index);
    *sg_chunk_epoch(first->data) = sim->store.epoch;
    sim->behavior = column->behavior;
    for (const uint64_t *key = sg_row_key(first); key != last; key++, state += size) {
        const uint32_t slot = sg_slot_of(*key);
        if (SG_UNLIKELY(!slot) || sg_store_disabled(&sim->store, slot) & bit) continue;
        sim->broadcast.position = *key;
        handler(sage_sim_entity(sim, sg_id_in_slot(&sim->store, slot)), state, event);
    }
    return end;
}

static void deliver_to_one_class(sage_sim *sim, uint64_t limit, uint32_t event_index)
{
    sg_broadcast *broadcast = &sim->broadcast;
    const sg_class *type = &sim->store.classes[broadcast->ordinary->classes[0]];
    const sg_rows *rows = &sim->store.rows[type->index];
    const uint64_t hearing = type->hears[event_index];
    for (; broadcast->at.chunk < rows->used; broadcast->at = (sg_position){broadcast->at.chunk + 1, 0}) {
        const sg_chunk chunk = *sg_chunk_in_order(rows, broadcast->at.chunk);
        const uint32_t end = sg_chunk_rows_below(&chunk, broadcast->at.row, limit);
        sg_row row = {type, chunk.data, chunk.capacity, broadcast->at.row, 0};
        if (row.index < chunk.front) row.index = chunk.front < end ? chunk.front : end;
        if (!broadcast->one_by_one && !(hearing & (hearing - 1)))
            row.index = hear_with_one_handler(sim, &row, end, &type->columns[sg_lowest_bit(hearing)]);
        for (; row.index < end; row.index++) {
            const uint64_t key = *sg_row_key(&row);
            if (!sg_slot_of(key)) continue;
            broadcast->position = key;
            row.id = sg_id_in_slot(&sim->store, sg_slot_of(key));
            deliver(sim, &row, event_index);
        }
        broadcast->at.row = end;
        if (end < chunk.count) return;
    }
}

// Rows are looked up a block ahead of their calls. After a mispredicted call, which interleaved classes
// make common, the next call's target is then two loads away rather than six.
static void deliver_in_merged_order(sage_sim *sim, uint64_t limit, uint32_t event_index)
{
    enum { BLOCK = 64 };
    sg_broadcast *broadcast = &sim->broadcast;
    uint64_t *keys = broadcast->order->keys.items;
    const size_t total = broadcast->order->keys.count;
    while (broadcast->next < total && keys[broadcast->next] < limit) {
        sg_row block[BLOCK];
        size_t count = 0;
        size_t next = broadcast->next;
        uint64_t *kept = keys + broadcast->kept;
        for (; count < BLOCK && next < total && keys[next] < limit; next++)
            if (sg_store_find_key(&sim->store, keys[next], &block[count])) kept[count++] = keys[next];
        broadcast->next = next;
        broadcast->kept += count;
        for (size_t i = 0; i < count; i++) {
            if (SG_UNLIKELY(!sg_row_alive(&block[i]))) continue;
            broadcast->position = kept[i];
            deliver(sim, &block[i], event_index);
        }
    }
}

void sg_broadcast_until(sage_sim *sim, uint64_t key)
{
    const uint64_t limit = key < sim->broadcast.end ? key : sim->broadcast.end;
    if (sim->broadcast.ordinary->count > 1)
        deliver_in_merged_order(sim, limit, sim->bus->delivering->index);
    else if (sim->broadcast.ordinary->count)
        deliver_to_one_class(sim, limit, sim->bus->delivering->index);
    if (limit > sim->broadcast.position) sim->broadcast.position = limit;
}

static bool refresh_order(sage_sim *sim, uint32_t group, uint64_t end)
{
    const sg_group *classes = &sim->store.schema->groups.items[group];
    sg_group_order *order = &sim->orders[group];
    if (classes->count < 2 || order->end == end) return true;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, group, order->end);
    const size_t before = order->keys.count;
    while (merge.count && merge.heap[0].key < end) {
        if (!SG_RESERVE_MORE(&sim->store.allocator, order->keys, 1)) {
            order->keys.count = before;
            return false;
        }
        order->keys.count += sg_merge_take(&merge, end, order->keys.items + order->keys.count,
                                           order->keys.capacity - order->keys.count);
    }
    order->end = end;
    return true;
}

bool sg_broadcast_begin(sage_sim *sim, const sg_plan *plan, const sage_event *event, uint64_t end,
                        bool one_by_one)
{
    const sg_group *groups = sim->store.schema->groups.items;
    const uint32_t ordinary = one_by_one ? plan->all : plan->ordinary;
    if (!refresh_order(sim, ordinary, end)) {
        sim->behavior = NULL;
        sg_sim_raise(sim, SAGE_ERROR_MEMORY,
                     "out of memory for the order of entities, so they did not hear it");
        return false;
    }
    sg_batches_begin(sim, one_by_one ? 0 : plan->batched, event);
    sim->broadcast = (sg_broadcast){
        .end = end,
        .event = event,
        .ordinary = &groups[ordinary],
        .one_by_one = one_by_one,
        .order = &sim->orders[ordinary],
    };
    return true;
}

void sg_broadcast_finish(sage_sim *sim)
{
    sg_broadcast_until(sim, UINT64_MAX);
    sg_batches_finish(sim, sim->broadcast.end);
    sim->broadcast.order->keys.count = sim->broadcast.kept;
}
