// From a frame's device events to controls' values.
#include "input/state.h"

#include <sage/snapshot.h>

#include <string.h>

// A control must move this far, and the mouse this many pixels in a frame, to count as picking it up.
#define DELIBERATE_TRAVEL 0.5F
#define DELIBERATE_PIXELS 4.0F
// In widths of the picture.
#define TOUCH_STICK_RADIUS 0.08F
#define TOUCH_TAP_RADIUS 0.02F
// Gives a drag about the size that a mouse's motion has, so that one scale suits both.
#define TOUCH_DRAG_SCALE 1000.0F
#define MAX_NOTCHES_PER_EVENT 100.0F

static void note_use(sage_input *input, uint32_t device)
{
    sage_device_change change = {.device = SAGE_DEVICE_GAMEPAD, .player = input->devices[device].info.player};
    if (device == SG_KEYBOARD) change.device = SAGE_DEVICE_KEYBOARD;
    if (device == SG_TOUCH) change.device = SAGE_DEVICE_TOUCH;
    const bool is_pad = change.device == SAGE_DEVICE_GAMEPAD;
    const sg_pad_family before = input->pad_in_use[change.player];
    if (is_pad) input->latest_pad = input->pad_in_use[change.player] = input->devices[device].family;
    if (input->in_use[change.player] == change.device && input->pad_in_use[change.player] == before) return;
    input->in_use[change.player] = change.device;
    sg_input_emit(input, &sage_input_device_changed, &change);
}

// A finger cannot give a key or a gamepad's button, and a touch screen has no Escape.
static bool cancel_capture_by_touch(sage_input *input)
{
    if (!input->capturing || input->bindings.items[input->capture_index].control->device == SAGE_DEVICE_TOUCH)
        return false;
    sage_input_cancel_capture(input);
    sg_input_emit(input, &sage_input_captured, &(sage_capture){.binding = (uint32_t)input->capture_index});
    return true;
}

void sg_input_note_pointer(sage_input *input, bool is_finger)
{
    if (is_finger) {
        note_use(input, SG_TOUCH);
        cancel_capture_by_touch(input);
    } else if (input->in_use[input->devices[SG_KEYBOARD].info.player] == SAGE_DEVICE_TOUCH) {
        note_use(input, SG_KEYBOARD);
    }
}

static void set_button(sage_input *input, uint32_t device, const char *name, bool down)
{
    sg_input_move(input, device, sg_control_find(name), (sage_vec2){down ? 1.0F : 0.0F, 0});
}

static void tap_button(sage_input *input, uint32_t device, const char *name)
{
    set_button(input, device, name, true);
    set_button(input, device, name, false);
}

static void announce_gamepad(sage_input *input, uint32_t number)
{
    const sage_gamepad *info = &input->devices[number].info;
    const sage_gamepad_change change = {(uint8_t)number, info->player, info->connected};
    sg_input_emit(input, &sage_input_gamepad_changed, &change);
}

// SAGE_MAX_GAMEPADS if it is not connected.
static uint32_t find_gamepad(const sage_input *input, int32_t id)
{
    uint32_t number = 0;
    while (number < SAGE_MAX_GAMEPADS &&
           !(input->devices[number].info.connected && input->devices[number].id == id)) {
        number++;
    }
    return number;
}

// The free number last held by a gamepad of this name, or else the lowest free one.
static uint32_t free_gamepad(const sage_input *input, const char *name)
{
    uint32_t lowest = SAGE_MAX_GAMEPADS;
    for (uint32_t number = 0; number < SAGE_MAX_GAMEPADS; number++) {
        const sg_device *device = &input->devices[number];
        if (device->info.connected) continue;
        if (device->used && strcmp(device->info.name, name) == 0) return number;
        if (number < lowest) lowest = number;
    }
    return lowest;
}

static void add_gamepad(sage_input *input, const sage_device_event *event)
{
    if (find_gamepad(input, event->id) < SAGE_MAX_GAMEPADS) return;
    const uint32_t number = free_gamepad(input, event->text);
    if (number == SAGE_MAX_GAMEPADS) {
        sage_log(&input->logger, SAGE_LOG_WARNING, SAGE_ERROR_LIMIT,
                 "the gamepad \"%s\" is ignored: %d are connected", event->text, SAGE_MAX_GAMEPADS);
        return;
    }
    sg_device *device = &input->devices[number];
    device->id = event->id;
    device->used = device->info.connected = true;
    memcpy(device->info.name, event->text, sizeof device->info.name);
    device->family = input->latest_pad = sg_pad_family_of(event->text);
    if (input->in_use[device->info.player] != SAGE_DEVICE_GAMEPAD)
        input->pad_in_use[device->info.player] = device->family;
    announce_gamepad(input, number);
}

static void remove_gamepad(sage_input *input, int32_t id)
{
    const uint32_t number = find_gamepad(input, id);
    if (number == SAGE_MAX_GAMEPADS) return;
    sg_input_release(input, number);
    input->devices[number].info.connected = false;
    announce_gamepad(input, number);
}

// A source's value once the event has set this part of it.
static sage_vec2 written(const sg_control *control, sage_vec2 source, const sage_device_event *event)
{
    const float x = sage_clampf(event->x, control->kind == SG_SOURCE_STICK ? -1.0F : 0.0F, 1);
    switch (control->part) {
    case SG_PART_X:
    case SG_PART_RIGHT: return (sage_vec2){x, source.y};
    case SG_PART_LEFT: return (sage_vec2){-x, source.y};
    case SG_PART_Y:
    case SG_PART_UP: return (sage_vec2){source.x, x};
    case SG_PART_DOWN: return (sage_vec2){source.x, -x};
    default: return (sage_vec2){x, control->kind == SG_SOURCE_STICK ? sage_clampf(event->y, -1, 1) : 0};
    }
}

static void route_control(sage_input *input, const sage_device_event *event)
{
    if (event->repeat) return;
    const sg_control *control = sg_control_find(event->control);
    uint32_t device = control->device == SAGE_DEVICE_KEYBOARD ? SG_KEYBOARD : SG_TOUCH;
    if (control->device == SAGE_DEVICE_GAMEPAD) {
        device = find_gamepad(input, event->id);
        if (device == SAGE_MAX_GAMEPADS) return;
    }
    const size_t source = sg_control_source(control);
    const sage_vec2 before = input->devices[device].values[source];
    const sage_vec2 value = written(control, before, event);
    if (sg_length2(before) < DELIBERATE_TRAVEL && sg_length2(value) >= DELIBERATE_TRAVEL) {
        note_use(input, device);
    }
    sg_input_move(input, device, sg_control_at(source), value);
}

static void add_travel(sage_input *input, size_t which, float x, float y)
{
    input->travel[which].sum.x += x;
    input->travel[which].sum.y += y;
}

static void route_wheel(sage_input *input, float notches)
{
    note_use(input, SG_KEYBOARD);
    add_travel(input, SG_TRAVEL_WHEEL, notches, 0);
    if (notches * input->wheel_remainder < 0) input->wheel_remainder = 0;
    input->wheel_remainder += sage_clampf(notches, -MAX_NOTCHES_PER_EVENT, MAX_NOTCHES_PER_EVENT);
    const int whole = (int)input->wheel_remainder;
    input->wheel_remainder -= (float)whole;
    for (int i = 0; i < whole; i++) tap_button(input, SG_KEYBOARD, "WheelUp");
    for (int i = 0; i > whole; i--) tap_button(input, SG_KEYBOARD, "WheelDown");
}

static sg_finger *find_finger(sage_input *input, int32_t id)
{
    for (size_t i = 0; i < SG_MAX_FINGERS; i++) {
        if (input->fingers[i].down && input->fingers[i].id == id) return &input->fingers[i];
    }
    return NULL;
}

// The first finger on the left half is a stick, centred where it landed. Any other drags or taps.
static void land_finger(sage_input *input, int32_t id, sage_vec2 at)
{
    sg_finger *unused = NULL;
    bool is_stick = at.x < 0.5F;
    for (size_t i = 0; i < SG_MAX_FINGERS; i++) {
        if (!input->fingers[i].down) unused = &input->fingers[i];
        if (input->fingers[i].down && input->fingers[i].is_stick) is_stick = false;
    }
    if (!unused) return;
    note_use(input, SG_TOUCH);
    *unused = (sg_finger){.down = true, .is_stick = is_stick, .id = id, .start = at, .last = at};
    unused->is_tap = !cancel_capture_by_touch(input);
    sg_input_note_finger(input, unused);
    set_button(input, SG_TOUCH, "Touch", true);
}

static void route_touch(sage_input *input, const sage_device_event *event)
{
    const sage_vec2 at = {event->x, event->y};
    sg_finger *finger = find_finger(input, event->id);
    if (!finger) {
        land_finger(input, event->id, at);
        return;
    }
    const sage_vec2 offset = {at.x - finger->start.x, finger->start.y - at.y};
    const float distance = sg_length2(offset);
    if (distance > TOUCH_TAP_RADIUS) finger->is_tap = false;
    if (finger->is_stick) {
        const float full = sage_maxf(distance, TOUCH_STICK_RADIUS);
        sg_input_move(input, SG_TOUCH, sg_control_find("TouchStick"),
                      (sage_vec2){offset.x / full, offset.y / full});
    } else {
        add_travel(input, SG_TRAVEL_DRAG, (at.x - finger->last.x) * TOUCH_DRAG_SCALE,
                   (finger->last.y - at.y) * TOUCH_DRAG_SCALE);
    }
    finger->last = at;
    sg_input_note_finger(input, finger);
}

static void lift_finger(sage_input *input, int32_t id)
{
    sg_finger *finger = find_finger(input, id);
    if (!finger) return;
    finger->down = false;
    if (finger->is_stick) {
        sg_input_move(input, SG_TOUCH, sg_control_find("TouchStick"), (sage_vec2){0});
    } else if (finger->is_tap) {
        tap_button(input, SG_TOUCH, "TouchTap");
    }
    for (size_t i = 0; i < SG_MAX_FINGERS; i++) {
        if (input->fingers[i].down) return;
    }
    set_button(input, SG_TOUCH, "Touch", false);
}

static void release_everything(sage_input *input)
{
    memset(input->fingers, 0, sizeof input->fingers);
    input->has_pointer = input->has_finger = false;
    for (size_t i = 0; i < SG_TRAVEL_COUNT; i++) input->travel[i].sum = (sage_vec2){0};
    for (uint32_t device = 0; device < SG_DEVICE_COUNT; device++) {
        if (device >= SAGE_MAX_GAMEPADS || input->devices[device].info.connected) {
            sg_input_release(input, device);
        }
    }
}

static void route_event(sage_input *input, const sage_device_event *event)
{
    switch (event->kind) {
    case SAGE_INPUT_CONTROL: route_control(input, event); break;
    case SAGE_INPUT_MOTION: add_travel(input, SG_TRAVEL_MOUSE, event->x, -event->y); break;
    case SAGE_INPUT_POINTER:
        input->pointer = (sage_vec2){event->x, event->y};
        input->has_pointer = true;
        break;
    case SAGE_INPUT_WHEEL: route_wheel(input, event->y); break;
    case SAGE_INPUT_TEXT: break;
    case SAGE_INPUT_TOUCH: route_touch(input, event); break;
    case SAGE_INPUT_TOUCH_END: lift_finger(input, event->id); break;
    case SAGE_INPUT_GAMEPAD_ADDED: add_gamepad(input, event); break;
    case SAGE_INPUT_GAMEPAD_REMOVED: remove_gamepad(input, event->id); break;
    case SAGE_INPUT_FOCUS_LOST: release_everything(input); break;
    case SAGE_INPUT_POINTER_LOCK: input->pointer_locked = event->x != 0; break;
    }
}

static uint32_t travel_device(size_t which)
{
    return which == SG_TRAVEL_DRAG ? SG_TOUCH : SG_KEYBOARD;
}

static void take_waiting(sage_input *input)
{
    const sg_event_list done = input->current;
    input->current = input->waiting;
    input->waiting = (sg_event_list){.items = done.items, .capacity = done.capacity};
}

static void begin_frame(sage_input *input)
{
    for (size_t i = 0; i < input->action_count; i++) {
        for (size_t player = 0; player < SAGE_MAX_PLAYERS; player++) {
            sage_action_state *state = &input->actions[i].players[player].state;
            state->pressed = state->released = false;
        }
    }
    // The last frame's motion is spent. Its actions hear of that at the end of this one.
    for (size_t i = 0; i < SG_TRAVEL_COUNT; i++) {
        sg_travel *travel = &input->travel[i];
        travel->was_moving = travel->sum.x != 0 || travel->sum.y != 0;
        travel->sum = (sage_vec2){0};
        input->devices[travel_device(i)].values[sg_control_source(travel->control)] = travel->sum;
    }
    if (input->stale) sg_input_refresh(input);
}

static void end_frame(sage_input *input)
{
    if (sg_length2(input->travel[SG_TRAVEL_MOUSE].sum) >= DELIBERATE_PIXELS) note_use(input, SG_KEYBOARD);
    for (size_t i = 0; i < SG_TRAVEL_COUNT; i++) {
        const sg_travel *travel = &input->travel[i];
        if (travel->was_moving || travel->sum.x != 0 || travel->sum.y != 0) {
            sg_input_move(input, travel_device(i), travel->control, travel->sum);
        }
    }
    sg_input_move_pointers(input);
    sg_input_flush(input);
    sg_input_gather_motion(input);
}

void sg_input_route(sage_input *input, bool replaying)
{
    sage_sim *sim = sage_bus_sim(input->bus);
    if (replaying) {
        input->sim_changed = true; // to catch up when the replay ends
    } else if (sim && (input->sim_changed || sage_sim_restore_count(sim) != input->restore_count)) {
        input->sim_changed = false;
        input->restore_count = sage_sim_restore_count(sim);
        sg_input_reconcile(input);
    }
    take_waiting(input);
    begin_frame(input);
    for (size_t i = 0; i < input->current.count; i++) route_event(input, &input->current.items[i]);
    if (input->overflowed) release_everything(input);
    input->overflowed = false;
    end_frame(input);
}

void sg_input_wait(sage_input *input)
{
    input->current.count = 0;
    begin_frame(input);
    end_frame(input);
}
