// The input object: its life, its queue, contexts and players.
#include "input/state.h"

#include <sage/declare.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static SAGE_ENUM(sage_device_kind, SAGE_CALLED(SAGE_DEVICE_KEYBOARD, "keyboard"),
                 SAGE_CALLED(SAGE_DEVICE_GAMEPAD, "gamepad"), SAGE_CALLED(SAGE_DEVICE_TOUCH, "touch"));
static SAGE_STRUCT(sage_device_change, SAGE_TYPED(device, sage_device_kind), player);
static SAGE_STRUCT(sage_gamepad_change, gamepad, player, connected);
static SAGE_STRUCT(sage_capture, binding, control, conflicts);
SAGE_EVENT(sage_input_device_changed, "input:deviceChanged", sage_device_change);
SAGE_EVENT(sage_input_gamepad_changed, "input:gamepadChanged", sage_gamepad_change);
SAGE_EVENT(sage_input_captured, "input:captured", sage_capture);
SAGE_GAME(sg_input_game, .library = true,
          SAGE_EVENTS(&sage_input_device_changed, &sage_input_gamepad_changed, &sage_input_captured));

sage_status sg_input_report(sage_input *input)
{
    sage_log(&input->logger, SAGE_LOG_ERROR, input->error.status, "%s", input->error.message);
    return input->error.status;
}

sage_status sg_input_fail(sage_input *input, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&input->error, status, format, arguments);
    va_end(arguments);
    return sg_input_report(input);
}

const sage_error *sage_input_error(const sage_input *input)
{
    return &input->error;
}

sage_status sg_input_emit(sage_input *input, const sage_event_type *type, const void *payload)
{
    return sage_bus_emit(input->bus, &(sage_event){.type = type, .payload = payload, .sender_name = "input"});
}

sg_action *sg_input_find_action(const sage_input *input, const sage_event_type *type)
{
    for (size_t i = 0; i < input->action_count; i++) {
        if (input->actions[i].type == type) return &input->actions[i];
    }
    return NULL;
}

sg_context *sg_input_find_context(const sage_input *input, const char *name)
{
    for (size_t i = 0; name && i < input->context_count; i++) {
        if (strcmp(input->contexts[i].name, name) == 0) return (sg_context *)&input->contexts[i];
    }
    return NULL;
}

static sage_status add_actions(sage_input *input)
{
    const sage_schema *schema = sage_bus_schema(input->bus);
    size_t count = 0;
    while (sage_schema_action_at(schema, count)) count++;
    input->actions = sage_allocate(&input->allocator, count, sizeof *input->actions);
    if (!input->actions) return sage_error_set(&input->error, SAGE_ERROR_MEMORY, "no memory for actions");
    input->action_count = count;
    for (size_t i = 0; i < count; i++) input->actions[i].type = sage_schema_action_at(schema, i);
    return SAGE_OK;
}

static sage_status add_context(sage_input *input, const sage_input_context *desc)
{
    if (input->context_count == SAGE_MAX_CONTEXTS) {
        return sage_error_set(&input->error, SAGE_ERROR_LIMIT, "a game can have %d input contexts",
                              SAGE_MAX_CONTEXTS);
    }
    if (!desc->name[0] || strlen(desc->name) >= SAGE_NAME_SIZE) {
        return sage_error_set(&input->error, SAGE_ERROR_INVALID,
                              "the input context \"%s\" needs a name of 1 to %d bytes", desc->name,
                              SAGE_NAME_SIZE - 1);
    }
    if (sg_input_find_context(input, desc->name)) {
        return sage_error_set(&input->error, SAGE_ERROR_EXISTS, "the input context \"%s\" is declared twice",
                              desc->name);
    }
    sg_context *context = &input->contexts[input->context_count++];
    *context = (sg_context){.exclusive = desc->exclusive, .height = desc->on ? ++input->top : 0};
    snprintf(context->name, sizeof context->name, "%s", desc->name);
    return SAGE_OK;
}

static sage_status add_controls(sage_input *input, const sage_controls *controls)
{
    sage_status status = add_actions(input);
    for (const sage_input_context *c = controls->contexts; c && c->name && !status; c++) {
        status = add_context(input, c);
    }
    for (const sage_binding *b = controls->bindings; b && (b->action || b->control) && !status; b++) {
        status = sg_bindings_add(input, &input->defaults, b);
        if (!status) status = sg_bindings_add(input, &input->bindings, b);
    }
    for (uint8_t i = 0; controls->gamepad_per_player && i < SAGE_MAX_GAMEPADS; i++) {
        input->devices[i].info.player = i;
    }
    return status;
}

sage_input *sg_input_create(const sg_input_desc *desc, sage_error *error)
{
    sage_input *input = sage_allocate(&desc->allocator, 1, sizeof *input);
    if (!input) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for input");
        return NULL;
    }
    input->bus = desc->bus;
    if (desc->service) input->service = *desc->service;
    input->allocator = desc->allocator;
    input->logger = desc->logger;
    input->stale = true;
    input->travel[SG_TRAVEL_MOUSE].control = sg_control_find("MouseMove");
    input->travel[SG_TRAVEL_WHEEL].control = sg_control_find("Wheel");
    input->travel[SG_TRAVEL_DRAG].control = sg_control_find("TouchDrag");
    input->mouse_position = sg_control_find("MousePosition");
    input->touch_position = sg_control_find("TouchPosition");
    if (add_controls(input, &desc->controls) == SAGE_OK) return input;
    sage_error_set(error, input->error.status, "%s", input->error.message);
    sg_input_destroy(input);
    return NULL;
}

void sg_input_destroy(sage_input *input)
{
    if (!input) return;
    const sage_allocator allocator = input->allocator;
    sage_free(&allocator, input->actions);
    sage_free(&allocator, input->bindings.items);
    sage_free(&allocator, input->defaults.items);
    sage_free(&allocator, input->waiting.items);
    sage_free(&allocator, input->current.items);
    sage_free(&allocator, input);
}

void sg_input_sim_changed(sage_input *input)
{
    input->sim_changed = true;
    sg_input_drop_motion(input);
}

// Motion adds up, so a fast mouse takes one place in the queue for each run of it.
static bool merge_motion(sg_event_list *list, const sage_device_event *event)
{
    if (event->kind != SAGE_INPUT_MOTION && event->kind != SAGE_INPUT_POINTER) return false;
    for (size_t i = list->count; i-- > 0;) {
        sage_device_event *earlier = &list->items[i];
        if (earlier->kind != SAGE_INPUT_MOTION && earlier->kind != SAGE_INPUT_POINTER) break;
        if (earlier->kind != event->kind) continue;
        earlier->x = event->x + (event->kind == SAGE_INPUT_MOTION ? earlier->x : 0);
        earlier->y = event->y + (event->kind == SAGE_INPUT_MOTION ? earlier->y : 0);
        return true;
    }
    return false;
}

static sage_status enqueue(sage_input *input, const sage_device_event *event)
{
    sg_event_list *list = &input->waiting;
    if (merge_motion(list, event)) return SAGE_OK;
    if (list->count == SAGE_MAX_DEVICE_EVENTS) {
        return sage_error_set(&input->error, SAGE_ERROR_LIMIT, "more than %d device events in one frame",
                              SAGE_MAX_DEVICE_EVENTS);
    }
    if (SG_APPEND(&input->allocator, *list, *event)) return SAGE_OK;
    return sage_error_set(&input->error, SAGE_ERROR_MEMORY, "no memory for a device event");
}

static sage_status check_control(sage_input *input, sage_device_event *event)
{
    const sg_control *control = sg_control_find(event->control);
    if (!control) {
        return sg_input_fail(input, SAGE_ERROR_NOT_FOUND, "there is no control named \"%s\"",
                             event->control ? event->control : "");
    }
    if (sg_control_is_relative(control)) {
        return sg_input_fail(input, SAGE_ERROR_INVALID,
                             "%s is fed as motion, wheel or touch events; sage_input_feed_control takes "
                             "MouseMoveX, MouseMoveY and Wheel",
                             control->name);
    }
    if (control->kind == SG_SOURCE_POINTER)
        return sg_input_fail(input, SAGE_ERROR_INVALID, "%s is fed as pointer or touch events",
                             control->name);
    event->control = control->name;
    return SAGE_OK;
}

sage_status sage_input_feed(sage_input *input, const sage_device_event *event)
{
    // Far beyond any device, and small enough that sums and squares stay finite.
    const float largest = 1e9F;
    if ((unsigned)event->kind > SAGE_INPUT_POINTER_LOCK) {
        return sg_input_fail(input, SAGE_ERROR_INVALID, "%d is no kind of device event", (int)event->kind);
    }
    if (!(fabsf(event->x) <= largest && fabsf(event->y) <= largest)) {
        return sg_input_fail(input, SAGE_ERROR_INVALID, "a device event's value (%g, %g) is out of range",
                             (double)event->x, (double)event->y);
    }
    sage_device_event copy = *event;
    copy.text[sizeof copy.text - 1] = '\0';
    if (copy.kind != SAGE_INPUT_CONTROL) {
        copy.control = NULL;
    } else if (check_control(input, &copy)) {
        return input->error.status;
    }
    if (enqueue(input, &copy) == SAGE_OK) return SAGE_OK;
    const bool logged = input->overflowed;
    input->overflowed = true;
    return logged ? input->error.status : sg_input_report(input);
}

sage_status sage_input_feed_control(sage_input *input, const char *control, float value)
{
    const sg_control *found = sg_control_find(control);
    sage_device_event event = {.control = control, .x = value};
    if (found && found->kind == SG_SOURCE_WHEEL) {
        event = (sage_device_event){.kind = SAGE_INPUT_WHEEL, .y = value};
    } else if (found && found->kind == SG_SOURCE_MOTION && sg_control_is_mouse(found)) {
        if (found->part == SG_PART_X) event = (sage_device_event){.kind = SAGE_INPUT_MOTION, .x = value};
        if (found->part == SG_PART_Y) event = (sage_device_event){.kind = SAGE_INPUT_MOTION, .y = -value};
    }
    return sage_input_feed(input, &event);
}

const sage_device_event *sage_input_events(const sage_input *input, size_t *count)
{
    *count = input->current.count;
    return input->current.items;
}

bool sage_input_is_held(const sage_input *input, const char *control)
{
    const sg_control *found = sg_control_find(control);
    for (size_t i = 0; found && i < SG_DEVICE_COUNT; i++) {
        const sage_vec2 source = input->devices[i].values[sg_control_source(found)];
        if (sg_length2(sg_control_read(found, source)) >= 0.5F) return true;
    }
    return false;
}

sage_action_state sage_input_action(const sage_input *input, uint32_t player, const sage_event_type *action)
{
    const sg_action *found = sg_input_find_action(input, action);
    return found && player < SAGE_MAX_PLAYERS ? found->players[player].state : (sage_action_state){0};
}

sage_device_kind sage_input_device(const sage_input *input, uint32_t player)
{
    return player < SAGE_MAX_PLAYERS ? input->in_use[player] : SAGE_DEVICE_KEYBOARD;
}

sage_vec2 sage_input_pointer(const sage_input *input)
{
    return input->pointer;
}

void sage_input_lock_pointer(sage_input *input, bool locked)
{
    input->lock_wanted = locked;
    if (input->service.lock_pointer)
        input->service.lock_pointer(input->service.user, locked && !input->pointer_lent);
    else
        input->pointer_locked = locked && !input->pointer_lent;
}

void sg_input_lend_pointer(sage_input *input, bool lent)
{
    if (lent == input->pointer_lent) return;
    input->pointer_lent = lent;
    input->stale = true;
    sage_input_lock_pointer(input, input->lock_wanted);
}

bool sage_input_is_pointer_locked(const sage_input *input)
{
    return input->pointer_locked;
}

void sage_input_set_typing(sage_input *input, bool typing)
{
    if (typing == input->typing) return;
    input->typing = typing;
    input->stale = true;
    if (input->service.set_typing) input->service.set_typing(input->service.user, typing);
}

bool sage_input_is_typing(const sage_input *input)
{
    return input->typing;
}

sage_status sage_input_switch_context(sage_input *input, const char *context, bool on)
{
    sg_context *found = sg_input_find_context(input, context);
    if (!found) {
        return sg_input_fail(input, SAGE_ERROR_NOT_FOUND, "there is no input context named \"%s\"",
                             context ? context : "");
    }
    if (found->height == (on ? input->top : 0) && (found->height != 0) == on) return SAGE_OK;
    found->height = on ? ++input->top : 0;
    input->stale = true;
    return SAGE_OK;
}

bool sage_input_is_context_on(const sage_input *input, const char *context)
{
    const sg_context *found = sg_input_find_context(input, context);
    return found && found->height;
}

sage_gamepad sage_input_gamepad(const sage_input *input, uint32_t gamepad)
{
    return gamepad < SAGE_MAX_GAMEPADS ? input->devices[gamepad].info : (sage_gamepad){0};
}

sage_status sage_input_assign(sage_input *input, sage_device_kind device, uint32_t gamepad, uint32_t player)
{
    if ((unsigned)device > SAGE_DEVICE_TOUCH) {
        return sg_input_fail(input, SAGE_ERROR_INVALID, "%d is no kind of device", (int)device);
    }
    if (player >= SAGE_MAX_PLAYERS) {
        return sg_input_fail(input, SAGE_ERROR_INVALID, "there is no player %u: they go from 0 to %d", player,
                             SAGE_MAX_PLAYERS - 1);
    }
    if (device == SAGE_DEVICE_GAMEPAD && gamepad >= SAGE_MAX_GAMEPADS) {
        return sg_input_fail(input, SAGE_ERROR_INVALID, "there is no gamepad %u: they go from 0 to %d",
                             gamepad, SAGE_MAX_GAMEPADS - 1);
    }
    const uint32_t numbers[] = {SG_KEYBOARD, gamepad, SG_TOUCH};
    const uint32_t number = numbers[device];
    if (input->devices[number].info.player == player) return SAGE_OK;
    input->devices[number].info.player = (uint8_t)player;
    // The button that joined the game must not also act for its new player.
    for (size_t i = 0; i < input->bindings.count; i++) {
        input->bindings.items[i].armed &= ~(1U << number);
        input->bindings.items[i].firing &= ~(1U << number);
    }
    input->stale = true;
    return SAGE_OK;
}
