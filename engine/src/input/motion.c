// Motion arrives by the frame and is read by the step. This gives each part of it to exactly one step.
#include "input/state.h"

#include <sage/internal/client.h>

void sg_input_gather_motion(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        for (size_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            sg_held *held = &input->actions[i].players[player];
            if (held->motion.x == 0 && held->motion.y == 0) continue;
            held->unstepped =
                (sage_vec2){held->unstepped.x + held->motion.x, held->unstepped.y + held->motion.y};
            held->moved = true;
        }
    }
}

void sg_input_drop_motion(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        for (size_t player = 0; player < SAGE_MAX_PLAYERS; player++)
            input->actions[i].players[player].unstepped = (sage_vec2){0};
    }
}

static sage_action_value take_share(sg_action *action, uint8_t player, uint32_t steps_left)
{
    sg_held *held = &action->players[player];
    const sage_vec2 share = {held->unstepped.x / (float)steps_left, held->unstepped.y / (float)steps_left};
    held->unstepped = (sage_vec2){held->unstepped.x - share.x, held->unstepped.y - share.y};
    held->moved = share.x != 0 || share.y != 0;
    return sg_action_value(action, player, share);
}

void sg_input_before_step(sage_input *input, uint32_t steps_left, sage_client *client)
{
    for (size_t i = 0; i < input->action_count; i++) {
        sg_action *action = &input->actions[i];
        for (uint8_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            if (!action->players[player].moved) continue;
            const sage_action_value value = take_share(action, player, steps_left);
            if (client)
                sg_client_set_motion(client, action->type, value);
            else
                sg_input_correct(input, action, value, true); // listeners have heard of it already
        }
    }
}
