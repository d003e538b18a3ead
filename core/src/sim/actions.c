// The current value of each player's actions. Latching as an event is emitted, rather than as it is
// delivered, lets the very next updates see the input.
#include "sim/sim.h"

#include <sage/behaviors.h>

#include <string.h>

bool sg_actions_reserve(sg_store *store, uint32_t player)
{
    const size_t count = ((size_t)player + 1) * store->schema->actions.count;
    if (!SG_RESERVE(&store->allocator, store->actions, count)) return false;
    while (store->actions.count < count) SG_PUSH(store->actions) = (sage_action_state){0};
    return true;
}

void sg_actions_latch(sg_store *store, const sg_event_info *info, const sage_event *event)
{
    const sage_action_value *value = event->payload;
    const bool correction =
        event->target_name && event->sender_name && strcmp(event->target_name, event->sender_name) == 0;
    sage_action_state *state =
        &store->actions.items[value->player * store->schema->actions.count + info->action];
    if (value->down && !state->down && !correction) state->pressed = true;
    if (!value->down && state->down) state->released = true;
    state->down = value->down;
    // Adding zero turns -0 into 0, so that an idle action has one form.
    state->x = value->x + 0.0F;
    state->y = value->y + 0.0F;
}

void sg_actions_end_updates(sg_store *store)
{
    for (size_t i = 0; i < store->actions.count; i++)
        store->actions.items[i].pressed = store->actions.items[i].released = false;
}

sage_action_state sage_sim_action(sage_sim *sim, uint32_t player, const sage_event_type *action)
{
    const sg_store *store = &sim->store;
    const sg_event_info *info = sg_schema_event(store->schema, action);
    if (!info || info->action == SG_NONE) {
        sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND, "\"%s\" is not an action in the game's table",
                     action ? action->name : "");
    } else if (player >= SAGE_MAX_PLAYERS) {
        sg_sim_raise(sim, SAGE_ERROR_INVALID, "there is no player %u: they are numbered below %d", player,
                     SAGE_MAX_PLAYERS);
    } else {
        const size_t index = player * store->schema->actions.count + info->action;
        if (index < store->actions.count) return store->actions.items[index];
    }
    return (sage_action_state){0};
}

sage_action_state sage_entity_action(sage_entity entity, const sage_event_type *action)
{
    if (!entity.sim) return (sage_action_state){0};
    sg_row row;
    const sage_player_state *player =
        sg_store_find(&entity.sim->store, entity.id, &row) ? sg_row_player(&row) : NULL;
    return sage_sim_action(entity.sim, player ? player->index : 0, action);
}
