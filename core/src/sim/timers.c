#include "sim/sim.h"

sage_status sage_entity_start_timer(sage_entity entity, sage_timer timer)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    const sage_status status = sg_admit_entity(entity, "starting a timer", &row);
    if (status) return status;
    if (sg_timer_start(&sim->store, &row, timer, &sim->own.error)) return sg_bus_raised(&sim->own);
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->timer(journal, entity.id, timer);
    SG_VALIDATE_SIM(sim);
    return SAGE_OK;
}

sage_status sage_entity_after(sage_entity entity, uint32_t ticks, const sage_event_type *event)
{
    return sage_entity_start_timer(entity, (sage_timer){event, ticks, 0});
}

sage_status sage_entity_every(sage_entity entity, uint32_t ticks, const sage_event_type *event)
{
    return sage_entity_start_timer(entity, (sage_timer){event, ticks, ticks});
}

bool sage_entity_cooldown(sage_entity entity, uint32_t ticks, const sage_event_type *event)
{
    return !sage_entity_ticks_left(entity, event) && !sage_entity_after(entity, ticks, event);
}

static uint32_t find_timer(sage_entity entity, const sage_event_type *event)
{
    const sg_event_info *info =
        sage_entity_class(entity) ? sg_schema_event(entity.sim->store.schema, event) : NULL;
    return info ? sg_timer_find(&entity.sim->store, entity.id, info->index) : 0;
}

sage_status sage_entity_stop_timer(sage_entity entity, const sage_event_type *event)
{
    sg_row row;
    const sage_status status = sg_admit_entity(entity, "stopping a timer", &row);
    const uint32_t node = status ? 0 : find_timer(entity, event);
    if (!node) return status;
    sg_timer_remove(&entity.sim->store, entity.id, node);
    sg_journal *journal = sg_journal_of_change(entity.sim);
    if (journal) journal->timer(journal, entity.id, (sage_timer){.event = event});
    SG_VALIDATE_SIM(entity.sim);
    return SAGE_OK;
}

uint32_t sage_entity_ticks_left(sage_entity entity, const sage_event_type *event)
{
    const uint32_t node = find_timer(entity, event);
    return node ? sg_timer_describe(&entity.sim->store, node).ticks : 0;
}

sage_timer sage_entity_timer_at(sage_entity entity, size_t index)
{
    if (!sage_entity_class(entity)) return (sage_timer){0};
    const sg_store *store = &entity.sim->store;
    uint32_t node = sg_extras_of(store, entity.id).timers;
    for (; node && index; index--) node = sg_node_at(&store->timers, node)->sibling;
    return sg_timer_describe(store, node);
}
