// Whole columns, the id allocator and the waiting events, for code that hosts a simulation.
#include "sim/sim.h"

static void visit_span(const sg_store *store, const sg_chunk *chunk, sg_span span, const sg_column *column,
                       sg_run_visitor *visit, void *user)
{
    const uint64_t *keys = sg_chunk_keys(chunk);
    sage_id ids[SG_MAX_ROWS];
    for (sg_row first = {NULL, chunk->data, chunk->capacity, span.first, 0}; first.index < span.end;
         first.index++) {
        uint32_t count = 0;
        for (uint32_t row = first.index; row < span.end && sg_slot_of(keys[row]); row++)
            ids[count++] = sg_id_in_slot(store, sg_slot_of(keys[row]));
        if (count) visit(user, ids, sg_row_state(&first, column), count);
        first.index += count;
    }
}

void sg_sim_visit_changed(sage_sim *sim, const sage_behavior *behavior, uint64_t since, sg_run_visitor *visit,
                          void *user)
{
    const sg_store *store = sg_sim_store(sim);
    for (size_t c = 0; c < store->schema->classes.count; c++) {
        const sg_column *column = store->rows[c].live ? sg_class_column(&store->classes[c], behavior) : NULL;
        for (uint32_t i = 0; column && i < store->rows[c].used; i++) {
            const sg_chunk *chunk = sg_chunk_in_order(&store->rows[c], i);
            if (column->epochs && *sg_chunk_epoch(chunk->data) < since) continue;
            sg_span spans[SG_MAX_SPANS];
            const size_t count =
                sg_chunk_changes(store, chunk, column, since, (sg_span){chunk->count, chunk->count}, spans);
            for (size_t s = 0; s < count; s++) visit_span(store, chunk, spans[s], column, visit, user);
        }
    }
}

void sg_sim_visit(sage_sim *sim, const sage_behavior *behavior, sg_run_visitor *visit, void *user)
{
    sg_sim_visit_changed(sim, behavior, 0, visit, user);
}

void sg_sim_visit_changed_slots(sage_sim *sim, uint64_t since,
                                void (*visit)(void *user, uint32_t first_slot, const sage_id *ids,
                                              size_t count),
                                void *user)
{
    const sg_store *store = &sim->store;
    const uint64_t *written = store->pages.items;
    const size_t count = store->pages.count;
    for (size_t page = 0; page < count; page++) {
        while (page + 4 < count && written[page] < since && written[page + 1] < since &&
               written[page + 2] < since && written[page + 3] < since)
            page += 4;
        const uint32_t first = (uint32_t)page * SG_PAGE_SLOTS;
        if (written[page] < since || (!written[page] && first >= store->slots.count)) continue;
        sage_id ids[SG_PAGE_SLOTS] = {0};
        for (uint32_t slot = first; slot < first + SG_PAGE_SLOTS && slot < store->slots.count; slot++)
            if ((store->slots.items[slot].tag & SG_NO_CLASS) != SG_NO_CLASS)
                ids[slot - first] = sg_id_in_slot(store, slot);
        visit(user, first, ids, SG_PAGE_SLOTS);
    }
}

size_t sg_sim_free_ids(const sage_sim *sim, sage_id *ids, size_t capacity)
{
    size_t count = 0;
    for (uint32_t slot = sim->store.first_free; slot; slot = sim->store.slots.items[slot].location, count++)
        if (count < capacity) ids[count] = sg_id_in_slot(&sim->store, slot);
    return count;
}

void sg_sim_visit_waiting(const sage_sim *sim, void (*visit)(void *user, const sage_event *event), void *user)
{
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(&sim->bus->waiting, &offset));) {
        const sage_event event = sg_record_event(sim->bus->schema, record);
        const bool to_nobody = record->flags & SG_TO_ID && !event.target;
        if (record->flags & SG_FOR_ENTITIES && !to_nobody) visit(user, &event);
    }
}
