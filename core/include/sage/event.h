// Event types and input actions. Only what a game's table declares can be emitted or subscribed to.
#ifndef SAGE_EVENT_H
#define SAGE_EVENT_H

#include <sage/types.h>

SAGE_BEGIN_DECLS

// Bytes in an event's payload, or in an operation's arguments or result.
#define SAGE_MAX_PAYLOAD_SIZE 1024
// Bytes in a command's payload.
#define SAGE_MAX_COMMAND_SIZE 512
// Players whose actions one simulation tells apart.
#define SAGE_MAX_PLAYERS 16

// What an action's value holds.
typedef enum sage_action_kind {
    SAGE_ACTION_DIGITAL,  // down or not; x is 1 or 0
    SAGE_ACTION_ANALOG,   // x
    SAGE_ACTION_TWO_AXIS, // x and y
} sage_action_kind;

// What makes an event type an input action. SAGE_ACTION declares both.
typedef struct sage_action {
    const char *name; // "jump", for the event type "action:jump"
    sage_action_kind kind;
    float min, max;    // of each axis; both zero means -1 to 1
    const char *label; // for menus; NULL means the name
} sage_action;

// The payload of every action event.
typedef struct sage_action_value {
    float x, y;
    bool down;
    uint8_t player;
} sage_action_value;
SAGE_API extern const sage_type sage_type_of_sage_action_value;

// A kind of event, which SAGE_EVENT declares.
typedef struct sage_event_type {
    const char *name;          // segments joined by colons, such as "ship:hull:breached"
    const sage_type *payload;  // NULL or sage_none for no payload
    const sage_action *action; // NULL unless this is an action
    bool command;              // players and the server may send it to a match: see SAGE_COMMAND
} sage_event_type;

// An event, as emitted and as delivered. A delivered one, with its names and payload, lasts for the call.
// A sender or target is an entity, a plain name such as "level", or both for an entity with a chosen id.
typedef struct sage_event {
    const sage_event_type *type;
    const void *payload;
    sage_id sender;
    sage_id target;          // zero, with no target_name, for a broadcast
    const char *sender_name; // or NULL
    const char *target_name; // NULL unless it was addressed by name
} sage_event;

// A handler's answer. Consuming keeps an event from the entity's later behaviors, and from nobody else.
typedef enum sage_reply { SAGE_PASS, SAGE_CONSUMED } sage_reply;

// The payload if the event has this type, else NULL. SAGE_PAYLOAD adds the C type.
static inline const void *sage_event_payload(const sage_event *event, const sage_event_type *type)
{
    return event->type == type ? event->payload : NULL;
}

// The player whose action or command this is. -1 for the server's command, and for any other event.
SAGE_API int sage_event_player(const sage_event *event);

SAGE_END_DECLS

#endif
