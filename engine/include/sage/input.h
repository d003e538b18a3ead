// Input: bindings turn keyboards, mice, gamepads and touch screens into `action:<name>` broadcasts.
//
// A control is named by a string, and docs/input.md lists them all:
//   keys     W3C codes for physical positions: "KeyW", "Space", "ArrowUp", "ShiftLeft", "Digit1", "F5"
//   mouse    "MouseLeft", "MouseRight", "MouseMiddle", "MouseMove", "MousePosition", "Wheel", "WheelUp"
//   gamepad  "PadSouth", "PadEast", "PadStart", "PadUp", "PadLeftTrigger", "PadLeftStick", "PadLeftStickUp"
//   touch    "Touch", "TouchTap", "TouchStick", "TouchDrag", "TouchPosition", "TouchButton1"
// On sticks, motion and positions, x is right and y is up. Failures on this page are kept in
// sage_input_error.
#ifndef SAGE_INPUT_H
#define SAGE_INPUT_H

#include <sage/bytes.h>
#include <sage/sim.h>

SAGE_BEGIN_DECLS

// In one game at once.
#define SAGE_MAX_BINDINGS 4096
#define SAGE_MAX_CONTEXTS 64
#define SAGE_MAX_GAMEPADS 16
// Device events between two frames.
#define SAGE_MAX_DEVICE_EVENTS 65536
// Bytes in a control's name or label, with its terminator.
#define SAGE_CONTROL_SIZE 32

// The engine owns one: see sage_engine_input.
typedef struct sage_input sage_input;

// How a control drives its action.
typedef enum sage_binding_kind {
    SAGE_BIND_DEFAULT, // a trigger for a digital action, a value for any other
    SAGE_BIND_TRIGGER, // down while the control is past the threshold
    SAGE_BIND_TOGGLE,  // each press turns the action on or off
    SAGE_BIND_VALUE,   // follows the control
} sage_binding_kind;

// When a trigger fires. PRESS and RELEASE send a whole tap, down and then up, at that moment.
typedef enum sage_edge { SAGE_EDGE_BOTH, SAGE_EDGE_PRESS, SAGE_EDGE_RELEASE } sage_edge;

// Which way a button or single axis pushes its action. This is how keys combine into an axis.
typedef enum sage_direction {
    SAGE_DIRECTION_RIGHT,
    SAGE_DIRECTION_LEFT,
    SAGE_DIRECTION_UP,
    SAGE_DIRECTION_DOWN
} sage_direction;

// Ties a control to an action:
//
//     {.action = &jump, .control = "Space"}
//     {.action = &move, .control = "KeyW", .direction = SAGE_DIRECTION_UP}
typedef struct sage_binding {
    const sage_event_type *action;
    const char *control;
    const char *context; // NULL to be always active
    sage_direction direction;
    sage_binding_kind kind;
    sage_edge edge;
    float threshold; // how far a control travels to count as pressed; 0.5 by default
    float dead_zone; // radial, with the rest stretched from 0 to 1; 0.15 on a stick; negative for none
    float scale;     // 1 by default
    bool invert_x, invert_y;
    float min, max; // clamp each axis, within the action's own range; both zero for no clamp
    uint8_t player; // for players who share a keyboard; zero means whoever the device is assigned to
} sage_binding;

// A set of bindings that is switched on and off together. The latest switched on is on top, and takes
// the controls it binds from those under it.
typedef struct sage_input_context {
    const char *name;
    bool exclusive; // while on, silences every context under it
    bool on;        // at the start
} sage_input_context;

// A game's default controls. Both lists end with an all-zero item, and may be NULL.
typedef struct sage_controls {
    const sage_binding *bindings;
    const sage_input_context *contexts;
    bool gamepad_per_player; // gamepad N starts as player N's; otherwise all are player 0's
} sage_controls;

// What a player is holding.
typedef enum sage_device_kind {
    SAGE_DEVICE_KEYBOARD, // with the mouse
    SAGE_DEVICE_GAMEPAD,
    SAGE_DEVICE_TOUCH,
} sage_device_kind;

// "input:deviceChanged": a player has picked up another kind of device.
typedef struct sage_device_change {
    sage_device_kind device;
    uint8_t player;
} sage_device_change;
SAGE_API extern const sage_event_type sage_input_device_changed;
typedef sage_device_change sage_input_device_changed_payload;

// "input:gamepadChanged": one was plugged in or unplugged.
typedef struct sage_gamepad_change {
    uint8_t gamepad, player;
    bool connected;
} sage_gamepad_change;
SAGE_API extern const sage_event_type sage_input_gamepad_changed;
typedef sage_gamepad_change sage_input_gamepad_changed_payload;

// "input:captured": the answer to sage_input_capture.
typedef struct sage_capture {
    uint32_t binding;
    char control[SAGE_CONTROL_SIZE]; // empty if the player cancelled
    uint32_t conflicts;              // what sage_input_conflicts counts for it
} sage_capture;
SAGE_API extern const sage_event_type sage_input_captured;
typedef sage_capture sage_input_captured_payload;

// The cause of the latest failed call.
SAGE_API const sage_error *sage_input_error(const sage_input *input);

// ---- Each frame ----

// An action as the devices hold it, with `pressed` and `released` for this frame: for cameras and menus.
// Behaviors use sage_entity_action. All zero for an undeclared action or player.
SAGE_API sage_action_state sage_input_action(const sage_input *input, uint32_t player,
                                             const sage_event_type *action);
// The kind of device that the player used last.
SAGE_API sage_device_kind sage_input_device(const sage_input *input, uint32_t player);
// Where the pointer is, in logical pixels from the top left of the picture.
SAGE_API sage_vec2 sage_input_pointer(const sage_input *input);
// Hides the pointer and keeps it in the window, so that "MouseMove" never meets an edge.
SAGE_API void sage_input_lock_pointer(sage_input *input, bool locked);
// What the platform has granted. A browser waits for a click, and unlocks on Escape.
SAGE_API bool sage_input_is_pointer_locked(const sage_input *input);

// ---- Contexts ----

// Switching on puts a context on top. From the next frame, actions that lost their bindings are released,
// values follow controls that are already held, and triggers wait for a new press. Fails with NOT_FOUND.
SAGE_API sage_status sage_input_switch_context(sage_input *input, const char *context, bool on);
// False also for a context that the game lacks.
SAGE_API bool sage_input_is_context_on(const sage_input *input, const char *context);

// ---- Players ----

// One gamepad's place.
typedef struct sage_gamepad {
    bool connected;
    uint8_t player;
    char name[SAGE_NAME_SIZE];
} sage_gamepad;
// Gamepads are numbered from zero. One that comes back takes its old number and player, if they are free.
SAGE_API sage_gamepad sage_input_gamepad(const sage_input *input, uint32_t gamepad);
// Gives a device to a player. `gamepad` counts only for that kind. Fails with INVALID past the limits.
SAGE_API sage_status sage_input_assign(sage_input *input, sage_device_kind device, uint32_t gamepad,
                                       uint32_t player);

// ---- Prompts and rebinding ----

// Text for a prompt, returned by value.
typedef struct sage_label {
    char text[SAGE_CONTROL_SIZE];
} sage_label;
// What is printed on a control: "Z" for "KeyW" on an AZERTY keyboard. Empty for an unknown one.
SAGE_API sage_label sage_input_label(const sage_input *input, const char *control);
// The label of an action's first binding on the kind of device that the player is using, or else on any.
// Keys that make up an axis are listed together, as "WASD". Empty if the action is unbound.
SAGE_API sage_label sage_input_prompt(const sage_input *input, uint32_t player,
                                      const sage_event_type *action);
// The kind of device that a control is on. Unknown controls count as the keyboard's.
SAGE_API sage_device_kind sage_control_device(const char *control);
// Every control's name; NULL past the end.
SAGE_API const char *sage_control_at(size_t index);

// Bindings in order; NULL past the end. Valid until they next change.
SAGE_API const sage_binding *sage_input_binding_at(const sage_input *input, size_t index);
// Adds one at the end. Fails with NOT_FOUND for its action, control or context, INVALID, LIMIT or MEMORY.
SAGE_API sage_status sage_input_bind(sage_input *input, const sage_binding *binding);
// Removes one, and later ones move down. Fails with NOT_FOUND.
SAGE_API sage_status sage_input_unbind(sage_input *input, size_t index);
// Gives a binding another control, conflicts or not. Fails with NOT_FOUND or INVALID.
SAGE_API sage_status sage_input_rebind(sage_input *input, size_t index, const char *control);
// Goes back to the game's default bindings. Fails with MEMORY.
SAGE_API sage_status sage_input_reset_bindings(sage_input *input);
// Finds the other bindings that `control` would fire along with this one. Writes up to `capacity` of their
// indices, and returns how many there are.
SAGE_API size_t sage_input_conflicts(const sage_input *input, size_t index, const char *control,
                                     size_t *indices, size_t capacity);

// Keeps all input from actions until the player works a control that suits this binding, on the same kind
// of device, and then broadcasts sage_input_captured. Escape or the Start button cancels, as does a finger
// unless the binding is a touch control's. Nothing is rebound until you call sage_input_rebind. Fails with
// NOT_FOUND.
SAGE_API sage_status sage_input_capture(sage_input *input, size_t index);
// Ends a capture, with no answer.
SAGE_API void sage_input_cancel_capture(sage_input *input);
// True from sage_input_capture until its answer.
SAGE_API bool sage_input_is_capturing(const sage_input *input);

// Appends the bindings as JSON text, with no terminator. Fails with MEMORY.
SAGE_API sage_status sage_input_export_bindings(sage_input *input, sage_writer *writer);
// Replaces the bindings, all or nothing. Actions that the text leaves out get their defaults, and those
// that the game no longer has are skipped with a warning. Fails with CORRUPT, MISMATCH for a newer
// format, or as sage_input_bind does.
SAGE_API sage_status sage_input_import_bindings(sage_input *input, const char *json, size_t size);

// ---- Raw events: what a platform or a test feeds in, and a console reads ----

// What happened on a device, with the fields that each kind uses.
typedef enum sage_device_event_kind {
    SAGE_INPUT_CONTROL,       // control, x (0 to 1, or -1 to 1 for "PadLeftStickX" and the like), id, repeat
    SAGE_INPUT_MOTION,        // x and y in pixels, y down, as the mouse reports them
    SAGE_INPUT_POINTER,       // x and y: where the pointer now is
    SAGE_INPUT_WHEEL,         // y in notches, positive away from the player
    SAGE_INPUT_TEXT,          // text
    SAGE_INPUT_TOUCH,         // a finger lands or moves: id, and x and y in widths of the picture
    SAGE_INPUT_TOUCH_END,     // id
    SAGE_INPUT_GAMEPAD_ADDED, // id, and its name in text
    SAGE_INPUT_GAMEPAD_REMOVED, // id
    SAGE_INPUT_FOCUS_LOST,      // releases everything
    SAGE_INPUT_POINTER_LOCK,    // x is 1 or 0
} sage_device_event_kind;

// One thing that happened on a device.
typedef struct sage_device_event {
    sage_device_event_kind kind;
    const char *control;
    float x, y;
    int32_t id;                // the platform's own number for a gamepad or finger
    bool repeat;               // a held key repeating, which actions ignore
    char text[SAGE_NAME_SIZE]; // UTF-8
} sage_device_event;

// Queues an event for the next frame. Fails with NOT_FOUND for a control, INVALID, LIMIT or MEMORY. After
// the last two everything is released, so that no key sticks.
SAGE_API sage_status sage_input_feed(sage_input *input, const sage_device_event *event);
// A shorthand: sage_input_feed_control(input, "KeyW", 1). Gamepad controls go to the one added with id 0.
// "MouseMoveX" and "MouseMoveY" move the mouse by so many pixels, y up, and "Wheel" turns it by notches.
// Fails as sage_input_feed does.
SAGE_API sage_status sage_input_feed_control(sage_input *input, const char *control, float value);
// This frame's events in order, whatever they are bound to. Valid until the next frame.
SAGE_API const sage_device_event *sage_input_events(const sage_input *input, size_t *count);
// Whether a key or button is down, on any device.
SAGE_API bool sage_input_is_held(const sage_input *input, const char *control);
// While typing, the keyboard and mouse drive no action, and the platform sends SAGE_INPUT_TEXT.
SAGE_API void sage_input_set_typing(sage_input *input, bool typing);
// What sage_input_set_typing last set.
SAGE_API bool sage_input_is_typing(const sage_input *input);

SAGE_END_DECLS

#endif
