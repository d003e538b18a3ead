// What the files of this folder share.
#ifndef SG_INPUT_STATE_H
#define SG_INPUT_STATE_H

#include "input/controls.h"
#include "input/input.h"
#include "util/containers.h"

// Devices are numbered with the gamepads first.
enum { SG_KEYBOARD = SAGE_MAX_GAMEPADS, SG_TOUCH, SG_DEVICE_COUNT };
enum { SG_MAX_FINGERS = 10 };

// Gamepads that have the same marks on their buttons.
typedef enum sg_pad_family { SG_PAD_XBOX, SG_PAD_PLAYSTATION, SG_PAD_NINTENDO } sg_pad_family;

typedef struct sg_device {
    sage_gamepad info;
    sg_pad_family family;
    int32_t id;
    bool used;                         // some gamepad has had this number
    sage_vec2 values[SG_MAX_CONTROLS]; // by source
} sg_device;

typedef struct sg_finger {
    bool down, is_stick, is_tap;
    int32_t id;
    sage_vec2 start, last;
} sg_finger;

typedef struct sg_context {
    char name[SAGE_NAME_SIZE];
    bool exclusive;
    uint64_t height; // in the stack; zero while off
} sg_context;

// An action as one player holds it.
typedef struct sg_held {
    sage_action_state state; // as last broadcast
    sage_vec2 toggled;
    sage_vec2 steady, motion; // what its value is the sum of: keys and sticks, and this frame's travel
    sage_vec2 unstepped;      // travel that no step has had yet
    bool moved;               // the simulation's value may hold travel
    bool dirty;               // to work out again at the end of the frame
    bool touched;             // by the control that is moving, and not yet worked out
} sg_held;

typedef struct sg_action {
    const sage_event_type *type;
    struct sg_binding *first;
    sg_held players[SAGE_MAX_PLAYERS];
} sg_action;

typedef struct sg_binding {
    sage_binding desc; // its strings are our own
    const sg_control *control;
    sg_context *context;
    sg_action *action;
    struct sg_binding *next; // of the same action; set by sg_input_refresh
    bool live;
    // A bit for each device: past the threshold; since a press that counted; holding the action down.
    uint32_t pressed, armed, firing;
} sg_binding;

typedef SG_ARRAY(sg_binding) sg_binding_list;

typedef SG_ARRAY(sage_device_event) sg_event_list;

// A relative control's travel in this frame.
typedef struct sg_travel {
    const sg_control *control;
    sage_vec2 sum;
    bool was_moving;
} sg_travel;
enum { SG_TRAVEL_MOUSE, SG_TRAVEL_WHEEL, SG_TRAVEL_DRAG, SG_TRAVEL_COUNT };

struct sage_input {
    sage_bus *bus;
    sage_input_service service;
    sage_allocator allocator;
    sage_logger logger;
    sage_error error;

    sg_action *actions;
    size_t action_count;
    sg_binding_list bindings, defaults;
    sg_context contexts[SAGE_MAX_CONTEXTS];
    size_t context_count;
    uint64_t top;
    bool stale; // bindings, contexts or assignments changed since the last refresh

    sg_event_list waiting, current;
    bool overflowed;
    sg_device devices[SG_DEVICE_COUNT];
    sg_finger fingers[SG_MAX_FINGERS];
    sg_travel travel[SG_TRAVEL_COUNT];
    float wheel_remainder;
    sage_vec2 pointer;
    sage_vec2 picture; // its size
    sage_vec2 finger;  // where the latest that points is or was, in widths of the picture
    const sg_control *mouse_position, *touch_position;
    bool has_pointer, has_finger;
    sage_device_kind in_use[SAGE_MAX_PLAYERS];
    sg_pad_family pad_in_use[SAGE_MAX_PLAYERS], latest_pad;
    bool pointer_locked, typing;
    bool lock_wanted, pointer_lent; // by the game, and to the debug tools

    bool capturing;
    size_t capture_index;

    bool sim_changed;
    uint64_t restore_count;
};

static inline float sg_length2(sage_vec2 v)
{
    return sqrtf(v.x * v.x + v.y * v.y);
}

// input.c
sage_status sg_input_fail(sage_input *input, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Logs the failure that input->error already holds.
sage_status sg_input_report(sage_input *input);
sage_status sg_input_emit(sage_input *input, const sage_event_type *type, const void *payload);
sg_action *sg_input_find_action(const sage_input *input, const sage_event_type *type);
sg_context *sg_input_find_context(const sage_input *input, const char *name);

// bindings.c. These leave a failure in input->error without logging it.
sage_status sg_bindings_add(sage_input *input, sg_binding_list *list, const sage_binding *desc);
// Takes over `list`.
void sg_bindings_replace(sage_input *input, sg_binding_list list);
// While capturing: offers a source that has just moved, and returns whether that ended the capture.
bool sg_input_offer(sage_input *input, const sg_control *source, sage_vec2 before, sage_vec2 now);

// actions.c
sage_binding_kind sg_binding_kind(const sage_binding *binding);
// Works out which bindings are live, and broadcasts what that changes.
void sg_input_refresh(sage_input *input);
// Sets a source's value and passes it through its bindings.
void sg_input_move(sage_input *input, uint32_t device, const sg_control *source, sage_vec2 value);
// Puts all of a device's controls at rest, firing nothing but releases.
void sg_input_release(sage_input *input, uint32_t device);
// Broadcasts the values that waited for the end of the frame.
void sg_input_flush(sage_input *input);
// An action's value with this much motion added to its keys and sticks.
sage_action_value sg_action_value(const sg_action *action, uint8_t player, sage_vec2 motion);
// Emits a value, unless the simulation has it. A quiet one reaches the simulation alone, and is no press.
void sg_input_correct(sage_input *input, const sg_action *action, sage_action_value value, bool quiet);
// Tells a simulation whatever it has wrong about what is held.
void sg_input_reconcile(sage_input *input);

// motion.c
// Keeps the frame's motion for the steps to come.
void sg_input_gather_motion(sage_input *input);

// pointer.c
// Last in a frame: moves "MousePosition" and "TouchPosition" to where they now are.
void sg_input_move_pointers(sage_input *input);
// Notes where a finger is, unless it is working a stick that the game has bound.
void sg_input_note_finger(sage_input *input, const sg_finger *finger);

// labels.c
sg_pad_family sg_pad_family_of(const char *name);

#endif
