// Lets ordinary entities hear a broadcast in insertion order.
#include "recording/journal.h"
#include "sim/call.h"

#include <sage/behaviors.h>

SG_INLINE void hear(sage_sim *sim, const sg_row *row, uint64_t mask, const sage_event *event, bool profiled)
{
    do {
        const sg_column *column = &row->type->columns[sg_lowest_bit(mask)];
        sim->behavior = column->behavior;
        if (SG_UNLIKELY(!column->on_event)) {
            sg_batch_run(sim, row, 1, column, event);
            continue;
        }
        if (profiled) sg_observe(sim->bus, sim->bus->observer.enter, column);
        const sage_reply reply =
            column->on_event(sage_sim_entity(sim, row->id), sg_row_state(row, column), event);
        if (profiled) sg_observe(sim->bus, sim->bus->observer.leave, column);
        if (reply == SAGE_CONSUMED) return;
    } while ((mask &= mask - 1) && sg_row_alive(row));
}

static bool is_for_another_player(const sg_row *row, const sage_event *event)
{
    if (!event->type->action || row->type->player == SG_NONE) return false;
    const sage_player_state *player = sg_row_state(row, &row->type->columns[row->type->player]);
    return player->index != ((const sage_action_value *)event->payload)->player;
}

void sg_hear_carefully(sage_sim *sim, const sg_row *row, const sage_event *event)
{
    const uint64_t mask = row->type->hears[sim->bus->delivering->index];
    if (!mask || is_for_another_player(row, event)) return;
    hear(sim, row, mask, event, true);
    sg_journal_moment(sim->bus);
}

SG_INLINE void take_turn(sage_sim *sim, const sg_row *row, uint32_t event_index)
{
    if (SG_UNLIKELY(sim->sweep.careful))
        sg_hear_carefully(sim, row, sim->sweep.event);
    else
        hear(sim, row, row->type->hears[event_index], sim->sweep.event, false);
}

// The commonest broadcast: one class, one handler. Returns the row it stopped at.
static uint32_t hear_with_one_handler(sage_sim *sim, const sg_row *first, uint32_t end,
                                      const sg_column *column)
{
    sage_reply (*const handler)(sage_entity, void *, const sage_event *) = column->on_event;
    const sage_event *event = sim->sweep.event;
    const size_t size = column->size;
    const uint64_t *last = sg_row_key(first) + (end - first->index);
    char *state = sg_row_state(first, column);
    sim->behavior = column->behavior;
    for (const uint64_t *key = sg_row_key(first); key != last; key++, state += size) {
        const uint32_t slot = sg_slot_of(*key);
        if (SG_UNLIKELY(!slot)) continue;
        sim->sweep.position = *key;
        handler(sage_sim_entity(sim, sg_id_in_slot(&sim->store, slot)), state, event);
    }
    return end;
}

static void sweep_one_class(sage_sim *sim, uint64_t limit, uint32_t event_index)
{
    sg_sweep *sweep = &sim->sweep;
    const sg_class *type = &sim->store.classes[sweep->ordinary->classes[0]];
    const sg_rows *rows = &sim->store.rows[type->index];
    const uint64_t hearing = type->hears[event_index];
    for (; sweep->at.chunk < rows->used; sweep->at = (sg_position){sweep->at.chunk + 1, 0}) {
        const sg_chunk chunk = *sg_chunk_in_order(rows, sweep->at.chunk);
        const uint32_t end = sg_chunk_rows_below(&chunk, sweep->at.row, limit);
        sg_row row = {type, chunk.data, chunk.capacity, sweep->at.row, 0};
        if (row.index < chunk.front) row.index = chunk.front < end ? chunk.front : end;
        if (!sweep->careful && !(hearing & (hearing - 1)))
            row.index = hear_with_one_handler(sim, &row, end, &type->columns[sg_lowest_bit(hearing)]);
        for (; row.index < end; row.index++) {
            const uint64_t key = *sg_row_key(&row);
            if (!sg_slot_of(key)) continue;
            sweep->position = key;
            row.id = sg_id_in_slot(&sim->store, sg_slot_of(key));
            take_turn(sim, &row, event_index);
        }
        sweep->at.row = end;
        if (end < chunk.count) return;
    }
}

// Rows are looked up a block ahead of their turns. After a mispredicted call, which interleaved classes
// make common, the next call's target is then two loads away rather than six.
static void sweep_view(sage_sim *sim, uint64_t limit, uint32_t event_index)
{
    enum { BLOCK = 64 };
    sg_sweep *sweep = &sim->sweep;
    uint64_t *keys = sweep->view->keys.items;
    const size_t total = sweep->view->keys.count;
    while (sweep->next < total && keys[sweep->next] < limit) {
        sg_row block[BLOCK];
        size_t count = 0;
        size_t next = sweep->next;
        uint64_t *kept = keys + sweep->kept;
        for (; count < BLOCK && next < total && keys[next] < limit; next++)
            if (sg_store_find_key(&sim->store, keys[next], &block[count])) kept[count++] = keys[next];
        sweep->next = next;
        sweep->kept += count;
        for (size_t i = 0; i < count; i++) {
            if (SG_UNLIKELY(!sg_row_alive(&block[i]))) continue;
            sweep->position = kept[i];
            take_turn(sim, &block[i], event_index);
        }
    }
}

void sg_sweep_to(sage_sim *sim, uint64_t key)
{
    const uint64_t limit = key < sim->sweep.end ? key : sim->sweep.end;
    if (sim->sweep.ordinary->count > 1)
        sweep_view(sim, limit, sim->bus->delivering->index);
    else if (sim->sweep.ordinary->count)
        sweep_one_class(sim, limit, sim->bus->delivering->index);
    if (limit > sim->sweep.position) sim->sweep.position = limit;
}

static bool refresh_view(sage_sim *sim, uint32_t group, uint64_t end)
{
    const sg_group *classes = &sim->store.schema->groups.items[group];
    sg_view *view = &sim->views[group];
    if (classes->count < 2 || view->end == end) return true;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, group, view->end);
    const size_t before = view->keys.count;
    while (merge.count && merge.heap[0].key < end) {
        if (!SG_RESERVE_MORE(&sim->store.allocator, view->keys, 1)) {
            view->keys.count = before;
            return false;
        }
        view->keys.count += sg_merge_take(&merge, end, view->keys.items + view->keys.count,
                                          view->keys.capacity - view->keys.count);
    }
    view->end = end;
    return true;
}

void sg_views_reset(sage_sim *sim)
{
    sg_keepers_reset(sim);
    sim->agenda.end = sim->agenda.turns.count = sim->agenda.calls.count = 0;
    for (size_t i = 0; i < sim->store.schema->groups.count; i++)
        sim->views[i].end = sim->views[i].keys.count = 0;
}

bool sg_sweep_begin(sage_sim *sim, const sg_plan *plan, const sage_event *event, uint64_t end, bool careful)
{
    const sg_group *groups = sim->store.schema->groups.items;
    const uint32_t ordinary = careful ? plan->all : plan->ordinary;
    if (!refresh_view(sim, ordinary, end)) {
        sim->behavior = NULL;
        sg_sim_raise(sim, SAGE_ERROR_MEMORY,
                     "out of memory for the order of entities, so they did not hear it");
        return false;
    }
    sg_batches_begin(sim, careful ? 0 : plan->batched, event);
    sim->sweep = (sg_sweep){
        .end = end,
        .event = event,
        .ordinary = &groups[ordinary],
        .careful = careful,
        .view = &sim->views[ordinary],
    };
    return true;
}

void sg_sweep_finish(sage_sim *sim)
{
    sg_sweep_to(sim, UINT64_MAX);
    sg_batches_finish(sim, sim->sweep.end);
    sim->sweep.view->keys.count = sim->sweep.kept;
}
