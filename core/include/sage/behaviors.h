// The behaviors that the core provides: a name, a player, and state machines.
#ifndef SAGE_BEHAVIORS_H
#define SAGE_BEHAVIORS_H

#include <sage/entity.h>

SAGE_BEGIN_DECLS

// "named": a name that sage_query finds. Duplicates are allowed. Rename with SAGE_SET.
typedef struct sage_named_state {
    char name[SAGE_NAME_SIZE];
} sage_named_state;
SAGE_API extern const sage_behavior sage_named;

// "player": ties an entity to one player. It hears and reads only that player's actions.
typedef struct sage_player_state {
    uint8_t index;
} sage_player_state;
SAGE_API extern const sage_behavior sage_player;

// As a transition's source: every state but its destination.
#define SAGE_ANY_STATE INT32_MIN

// The hooks of one state. Each is optional.
typedef struct sage_machine_mode {
    int32_t state;
    void (*enter)(sage_entity self);
    void (*update)(sage_entity self);
    void (*exit)(sage_entity self);
} sage_machine_mode;

// With neither `on` nor `automatic`, a transition is only taken by sage_machine_go.
// Where several could be taken, the first declared wins.
typedef struct sage_transition {
    int32_t from, to;
    const sage_event_type *on;       // taken when the entity hears this event, which is not consumed
    bool automatic;                  // taken before any update in which the guard agrees
    bool (*guard)(sage_entity self); // NULL always agrees
} sage_transition;

// What SAGE_MACHINE declares. The machine starts in its enum's first state.
typedef struct sage_machine {
    const sage_machine_mode *modes; // hooks, for the states that have any
    size_t mode_count;
    const sage_transition *transitions;
    size_t transition_count;
} sage_machine;

// The state of a machine's behavior.
typedef struct sage_machine_state {
    int32_t state, previous;
    uint32_t ticks; // updates finished in this state
    bool leaving;   // while its exit hook runs
} sage_machine_state;

// "machine:changed", broadcast by the entity after each transition.
typedef struct sage_machine_change {
    char machine[SAGE_NAME_SIZE];
    int32_t from, to;
} sage_machine_change;
typedef sage_machine_change sage_machine_changed_payload;
SAGE_API extern const sage_event_type sage_machine_changed;

// Runs the exit and enter hooks now. Writing the `state` field from outside does the same. Fails with
// INVALID if no such transition is declared, REFUSED if its guard says no or from an exit hook, or
// NOT_FOUND.
SAGE_API sage_status sage_machine_go(sage_entity entity, const sage_behavior *machine, int32_t state);

// ---- Private: what the macros are made of ----

// The callbacks that SAGE_MACHINE gives a behavior.
SAGE_API void sg_machine_on_spawn(const sage_behavior *machine, sage_entity self, void *state);
SAGE_API void sg_machine_on_update(const sage_behavior *machine, sage_entity self, void *state);
SAGE_API void sg_machine_on_event(const sage_behavior *machine, sage_entity self, void *state,
                                  const sage_event *event);
SAGE_API void sg_machine_on_write(const sage_behavior *machine, sage_entity self, void *state,
                                  const void *before);

SAGE_END_DECLS

#endif
