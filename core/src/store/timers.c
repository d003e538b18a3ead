#include "store/store.h"

uint32_t sg_timer_find(const sg_store *store, sage_id id, uint32_t event)
{
    uint32_t node = sg_extras_of(store, id).timers;
    while (node && sg_node_at(&store->timers, node)->item.detail != event)
        node = sg_node_at(&store->timers, node)->sibling;
    return node;
}

sage_timer sg_timer_describe(const sg_store *store, uint32_t node)
{
    if (!node) return (sage_timer){0};
    const sg_item *item = &sg_node_at(&store->timers, node)->item;
    return (sage_timer){store->schema->events.items[item->detail].declared,
                        (uint32_t)(item->group - store->tick), item->value};
}

sage_status sg_timer_start(sg_store *store, const sg_row *row, sage_timer timer, sage_error *error)
{
    if (!timer.event) return sage_error_set(error, SAGE_ERROR_INVALID, "a timer needs an event type");
    const char *name = timer.event->name;
    const sg_event_info *event = sg_schema_event(store->schema, timer.event);
    if (!event)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                              "the timer's event type \"%s\" is not in the game's table", name);
    if (event->size)
        return sage_error_set(error, SAGE_ERROR_INVALID, "a timer cannot send \"%s\", which has a payload",
                              name);
    if (!timer.ticks)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the timer for \"%s\" needs at least one tick",
                              name);

    const uint32_t running = sg_timer_find(store, row->id, event->index);
    if (running) sg_timer_remove(store, row->id, running);
    if (!running && (!sg_extras_reserve(store, sg_slot_of(row->id)) ||
                     !SG_RESERVE_MORE(&store->allocator, store->timers.nodes, 1)))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the timer \"%s\"", name);
    const sg_item item = {store->tick + timer.ticks, *sg_row_key(row), event->index, timer.interval};
    const uint32_t node = sg_tree_insert(&store->timers, item);
    uint32_t *link = &sg_store_edit_extras(store, row->id)->timers;
    while (*link && sg_node_at(&store->timers, *link)->item.detail < event->index)
        link = &sg_node_edit(&store->timers, *link)->sibling;
    sg_node_edit(&store->timers, node)->sibling = *link;
    *link = node;
    store->extras_hash += sg_timer_hash(store, row->id, node);
    return SAGE_OK;
}

void sg_timer_advance(sg_store *store, sage_id id, uint32_t node)
{
    const sg_item timer = sg_node_at(&store->timers, node)->item;
    if (!timer.value) {
        sg_timer_remove(store, id, node);
        return;
    }
    (void)sg_store_edit_extras(store, id);
    store->extras_hash -= sg_timer_hash(store, id, node);
    sg_tree_regroup(&store->timers, node, timer.group + timer.value);
    store->extras_hash += sg_timer_hash(store, id, node);
}

void sg_timer_remove(sg_store *store, sage_id id, uint32_t node)
{
    uint32_t *link = &sg_store_edit_extras(store, id)->timers;
    while (*link != node) link = &sg_node_edit(&store->timers, *link)->sibling;
    *link = sg_node_at(&store->timers, node)->sibling;
    store->extras_hash -= sg_timer_hash(store, id, node);
    sg_tree_remove(&store->timers, node);
}
