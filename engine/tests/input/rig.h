// An input object on a simulation's bus, with a trace of what it broadcasts.
#ifndef INPUT_RIG_H
#define INPUT_RIG_H

#include "input/input.h"
#include "testing.h"

#include <sage/core.h>

SAGE_ACTION(jump, "jump");
SAGE_ACTION(back, "back");
SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(look, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -1000, .max = 1000);
SAGE_ACTION(gas, "gas", .kind = SAGE_ACTION_ANALOG);
static SAGE_GAME(rig_game, SAGE_EVENTS(&jump, &back, &move, &look, &gas), SAGE_INCLUDES(&sg_input_game));

#define BINDINGS(...)                  \
    .bindings = (const sage_binding[]) \
    {                                  \
        __VA_ARGS__,                   \
        {                              \
            0                          \
        }                              \
    }
#define CONTEXTS(...)                        \
    .contexts = (const sage_input_context[]) \
    {                                        \
        __VA_ARGS__,                         \
        {                                    \
            0                                \
        }                                    \
    }
#define BIND(which, ...)                           \
    {                                              \
        .action = &(which), .control = __VA_ARGS__ \
    }
#define WASD(in)                                                               \
    BIND(move, "KeyW", .context = (in), .direction = SAGE_DIRECTION_UP),       \
        BIND(move, "KeyA", .context = (in), .direction = SAGE_DIRECTION_LEFT), \
        BIND(move, "KeyS", .context = (in), .direction = SAGE_DIRECTION_DOWN), \
        BIND(move, "KeyD", .context = (in))

typedef struct rig {
    test_heap heap;
    test_log log;
    test_trace actions, news;
    sage_sim *sim;
    sage_input *input;
} rig;

// "+jump" and "-jump" for a digital action, "move(0,1)" for another, and "@1" after any but player 0's.
static inline void rig_hear_action(void *user, const sage_event *event)
{
    const sage_action *action = event->type->action;
    const sage_action_value *value = event->payload;
    char player[8] = "";
    if (value->player) snprintf(player, sizeof player, "@%d", value->player);
    if (action->kind == SAGE_ACTION_DIGITAL) {
        test_trace_add(user, "%c%s%s", value->down ? '+' : '-', action->name, player);
    } else {
        test_trace_add(user, "%s(%.3g,%.3g)%s", action->name, (double)value->x, (double)value->y, player);
    }
}

static inline void rig_hear_news(void *user, const sage_event *event)
{
    static const char *const kinds[] = {"keyboard", "gamepad", "touch"};
    const sage_device_change *device = SAGE_PAYLOAD(event, sage_input_device_changed);
    const sage_gamepad_change *pad = SAGE_PAYLOAD(event, sage_input_gamepad_changed);
    const sage_capture *capture = SAGE_PAYLOAD(event, sage_input_captured);
    if (device) test_trace_add(user, "%s@%d", kinds[device->device], device->player);
    if (pad) test_trace_add(user, "%cpad%d@%d", pad->connected ? '+' : '-', pad->gamepad, pad->player);
    if (capture) test_trace_add(user, "%u=%s!%u", capture->binding, capture->control, capture->conflicts);
}

static inline void rig_open_with(rig *r, sage_controls controls, const sage_input_service *service)
{
    memset(r, 0, sizeof *r);
    r->sim = sage_sim_create(&(sage_sim_desc){.game = &rig_game}, NULL);
    assert_non_null(r->sim);
    sage_bus *bus = sage_sim_bus(r->sim);
    sage_error error = {0};
    r->input = sg_input_create(
        &(sg_input_desc){bus, controls, service, test_heap_allocator(&r->heap), test_log_logger(&r->log)},
        &error);
    assert_string_equal(error.message, "");
    sage_bus_on(bus, "action:*", rig_hear_action, &r->actions);
    sage_bus_on(bus, "input:*", rig_hear_news, &r->news);
}
#define rig_open(r, ...) rig_open_with(r, (sage_controls){__VA_ARGS__}, NULL)

static inline void rig_close(rig *r)
{
    sg_input_destroy(r->input);
    sage_sim_destroy(r->sim);
    assert_int_equal(r->heap.blocks, 0);
}

static inline void rig_frame(rig *r, int steps)
{
    sg_input_route(r->input, false);
    for (int i = 0; i < steps; i++) assert_ok(sage_sim_step(r->sim));
    if (!steps) assert_ok(sage_bus_drain(sage_sim_bus(r->sim)));
}

#define feed(r, ...) assert_ok(sage_input_feed((r)->input, &(sage_device_event){__VA_ARGS__}))
#define press(r, name) assert_ok(sage_input_feed_control((r)->input, name, 1))
#define release(r, name) assert_ok(sage_input_feed_control((r)->input, name, 0))
#define plug(r, number) feed(r, .kind = SAGE_INPUT_GAMEPAD_ADDED, .id = (number), .text = "pad")
// Runs a frame, and checks the actions that it broadcast.
#define assert_frame(r, expected) (rig_frame(r, 1), assert_trace(&(r)->actions, expected))

#endif
