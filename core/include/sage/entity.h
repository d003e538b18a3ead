// Entities: spawning, state, events, tags, timers, operations and queries.
//
// These calls work from behaviors and from outside alike, and sage_sim_error has the cause of a failure.
// Any that needs a live entity fails with NOT_FOUND without one. Any that changes the simulation fails
// with REFUSED from a batch or a restore hook, and from outside during a replay. LIMIT and MEMORY
// failures inside a step or drain also join its list of failures.
#ifndef SAGE_ENTITY_H
#define SAGE_ENTITY_H

#include <sage/sim.h>

SAGE_BEGIN_DECLS

// Spawn hooks and operations that call each other.
#define SAGE_MAX_CALL_DEPTH 128
// Tags on one entity, beyond its class's.
#define SAGE_MAX_ADDED_TAGS 256

// Pairs an id with its simulation. The entity need not be alive.
static inline sage_entity sage_sim_entity(sage_sim *sim, sage_id id)
{
    const sage_entity entity = {sim, id};
    return entity;
}

// Makes an entity, which hears events at once and updates from the next step that begins. `id` is a
// chosen id or NULL, and `overrides` a list ended by an all-zero item, or NULL. On failure the result's
// id is zero: NOT_FOUND for a class or field, EXISTS for the id, INVALID, LIMIT, MEMORY, or a hook's.
// It is also zero if `sim` is NULL, as an engine's is before its first level.
SAGE_API sage_entity sage_sim_spawn(sage_sim *sim, const char *class_name, const char *id,
                                    const sage_override *overrides);
// Takes effect at once. Despawning what is already gone succeeds. From despawn hooks nested
// SAGE_MAX_CALL_DEPTH deep, its own hooks run after the caller's return, and it can fail with MEMORY.
SAGE_API sage_status sage_entity_despawn(sage_entity entity);
// Despawns each in turn, more quickly than as many calls. It stops at the first that fails.
SAGE_API sage_status sage_sim_despawn(sage_sim *sim, const sage_id *ids, size_t count);

// False once it has despawned, and for an id of zero.
SAGE_API bool sage_entity_is_alive(sage_entity entity);
// Its class, or NULL if the entity is gone.
SAGE_API const sage_class *sage_entity_class(sage_entity entity);
// The id that it was spawned under, or NULL. Valid until the next call that changes the simulation.
SAGE_API const char *sage_entity_chosen_id(sage_entity entity);
// Writes the chosen id, or else "Class#id", for messages.
SAGE_API void sage_entity_describe(sage_entity entity, char *text, size_t size);
// Negative if `a` was spawned before `b`, positive if after. The despawned sort first.
SAGE_API int sage_entity_compare(sage_entity a, sage_entity b);

// A behavior's state, or NULL if the entity is gone or lacks it; neither is an error. State never moves
// during a step or drain. Between them the pointer is good until a call changes the simulation.
SAGE_API const void *sage_entity_get(sage_entity entity, const sage_behavior *behavior);
// The same for writing. Only behaviors and systems may, and not to a library behavior such as the node
// or body, which take sage_entity_set. Otherwise it fails with REFUSED.
SAGE_API void *sage_entity_mutate(sage_entity entity, const sage_behavior *behavior);
// Writes fields, all or nothing, then runs on_write hooks. This is how outside code changes state.
// Fails with NOT_FOUND for a field, INVALID for a value, or a hook's failure.
SAGE_API sage_status sage_entity_set(sage_entity entity, const sage_override *overrides);

// Switches one of the entity's behaviors off or on, at once. While off it is not updated and hears no events,
// and those that it misses are not kept. Its state stays, and its other hooks and its operations still run,
// though a body refuses a push. Fails with NOT_FOUND if the class lacks it, INVALID for one of the engine's
// that is only data, MEMORY, LIMIT, or its hook's failure.
SAGE_API sage_status sage_entity_set_enabled(sage_entity entity, const sage_behavior *behavior, bool enabled);
// False if it is switched off, or the entity is gone or lacks it.
SAGE_API bool sage_entity_is_enabled(sage_entity entity, const sage_behavior *behavior);

// From a callback: reports that it failed. The callback goes on, and so does the step. Returns SAGE_PASS.
SAGE_API sage_reply sage_entity_fail(sage_entity self, const char *format, ...) SAGE_PRINTF(2);
// The same, with a status other than SAGE_ERROR_CALLBACK.
SAGE_API sage_reply sage_entity_fail_with(sage_entity self, sage_status status, const char *format, ...)
    SAGE_PRINTF(3);

// Each queues an event stamped with the entity: to everyone, to one entity, or to a subscriber's or entity's
// chosen id. They work from an entity that has just despawned, and fail as sage_bus_emit does.
SAGE_API sage_status sage_entity_emit(sage_entity self, const sage_event_type *type, const void *payload);
SAGE_API sage_status sage_entity_send(sage_entity self, sage_id target, const sage_event_type *type,
                                      const void *payload);
SAGE_API sage_status sage_entity_send_named(sage_entity self, const char *target, const sage_event_type *type,
                                            const void *payload);

// Runs the entity's operation of this name and signature. `result` may be NULL. Fails with NOT_FOUND,
// INVALID for arguments or another signature, LIMIT, or the operation's own failure.
SAGE_API sage_status sage_entity_call(sage_entity entity, const sage_operation *operation,
                                      const void *arguments, void *result);

// These add and remove a tag. Adding one twice, or removing one that is not there, succeeds. They fail with
// INVALID, LIMIT for an overlong tag or too many, or MEMORY.
SAGE_API sage_status sage_entity_add_tag(sage_entity entity, const char *tag);
SAGE_API sage_status sage_entity_remove_tag(sage_entity entity, const char *tag);
// Whether it has the tag, from its class or added. False if the entity is gone.
SAGE_API bool sage_entity_has_tag(sage_entity entity, const char *tag);
// Tags in byte order; NULL past the end. Valid until the next call that changes the simulation.
SAGE_API const char *sage_entity_tag_at(sage_entity entity, size_t index);

// A timer sends its entity an event with no payload. An entity has one timer for each event type, and
// starting it again replaces it. Timers due together fire in their entities' insertion order, then in
// the table order of their events.
typedef struct sage_timer {
    const sage_event_type *event;
    uint32_t ticks;    // until it fires; at least 1
    uint32_t interval; // between later firings; zero to fire once
} sage_timer;
// Starts a timer. Fails with NOT_FOUND or INVALID for the event, INVALID for zero ticks, or MEMORY.
SAGE_API sage_status sage_entity_start_timer(sage_entity entity, sage_timer timer);
// These start a timer that fires once after `ticks`, or every `ticks`. They fail as sage_entity_start_timer
// does.
SAGE_API sage_status sage_entity_after(sage_entity entity, uint32_t ticks, const sage_event_type *event);
SAGE_API sage_status sage_entity_every(sage_entity entity, uint32_t ticks, const sage_event_type *event);
// Starts the timer and answers true, unless it is already running. False also where sage_entity_after fails.
SAGE_API bool sage_entity_cooldown(sage_entity entity, uint32_t ticks, const sage_event_type *event);
// Stops a timer. Stopping one that is not running succeeds. Fails with NOT_FOUND or REFUSED.
SAGE_API sage_status sage_entity_stop_timer(sage_entity entity, const sage_event_type *event);
// Ticks until the timer fires, or zero if it is not running.
SAGE_API uint32_t sage_entity_ticks_left(sage_entity entity, const sage_event_type *event);
// Running timers in the table order of their events; all zero past the end.
SAGE_API sage_timer sage_entity_timer_at(sage_entity entity, size_t index);

// The action as this entity's player holds it: see sage_player. Without that behavior, player 0.
SAGE_API sage_action_state sage_entity_action(sage_entity entity, const sage_event_type *action);

// What code outside the simulation holds. A restore can give an id to another entity; a reference never
// resolves to any spawn but its own. It must not be kept in state.
typedef struct sage_ref {
    sage_id id;
    uint64_t serial;
    uint64_t sim; // tells apart the simulations that share a schema
} sage_ref;
// A reference to this spawn. All zero if the entity is gone.
SAGE_API sage_ref sage_entity_ref(sage_entity entity);
// The entity that a reference names. The id is zero if that spawn does not exist now. `sim` may be NULL.
SAGE_API sage_entity sage_sim_resolve(sage_sim *sim, sage_ref ref);

// Which entities to find: those that meet every field that is set, or all if none is. Answers come in
// insertion order, and only the entities of the narrowest field are looked at. An unknown class finds
// nothing, and logs an error. The calls below find nothing in a NULL simulation, which is what an engine has
// before its first level.
typedef struct sage_query {
    const char *tag;
    const char *class_name;
    const char *name;              // see sage_named
    const sage_behavior *behavior; // enabled or not
    const char *without_tag;
    const char *id; // a chosen id
} sage_query;

// Writes up to `capacity` ids, and returns how many entities match.
SAGE_API size_t sage_sim_find(sage_sim *sim, sage_query query, sage_id *ids, size_t capacity);
// The first entity that matches. The id is zero if there is none.
SAGE_API sage_entity sage_sim_first(sage_sim *sim, sage_query query);
// The entity with this chosen id. The id is zero if there is none.
SAGE_API sage_entity sage_sim_find_id(sage_sim *sim, const char *chosen_id);

// Walks a query's answers. The loop may despawn, which is skipped, and spawn, which is not visited.
// It must not restore. The fields are private, and the query's strings must outlast it.
typedef struct sage_cursor {
    sage_sim *sim;
    sage_query query;
    uint64_t from, end, label_changes;
    uint32_t next, count;
    sage_id found[64];
} sage_cursor;
// Begins a walk. A cursor holds nothing that needs freeing.
SAGE_API void sage_cursor_start(sage_cursor *cursor, sage_sim *sim, sage_query query);
// The next entity. The id is zero at the end.
SAGE_API sage_entity sage_cursor_next(sage_cursor *cursor);

// The most matches in a run.
#define SAGE_RUN_LENGTH 128

// A query's answers, many at a time, each with its state of one behavior. Those that lack the behavior are
// left out. As with a cursor, the loop may despawn, spawn and change tags, and must not restore. A run stays
// as it was handed over, so after such a change ask sage_run_refresh before using the rest of it.
// SAGE_EACH_GET and SAGE_EACH_MUT do all that.
typedef struct sage_run {
    size_t count;
    sage_id ids[SAGE_RUN_LENGTH];
    const void *states[SAGE_RUN_LENGTH];
    // The rest is private, and the query's strings must outlast it.
    sage_sim *sim;
    sage_query query;
    const sage_behavior *behavior;
    const uint64_t *changes;
    uint64_t seen, from, end;
    uint32_t block, at;
    bool writes;
} sage_run;
// Begins a walk, with an empty run. It holds nothing that needs freeing.
SAGE_API void sage_run_start(sage_run *run, sage_sim *sim, sage_query query, const sage_behavior *behavior);
// The same, with states that the running callback may write. Fails with REFUSED wherever sage_entity_mutate
// does, or INVALID without a behavior, and the walk then finds nothing.
SAGE_API sage_status sage_run_start_mutable(sage_run *run, sage_sim *sim, sage_query query,
                                            const sage_behavior *behavior);
// Fills it with the next matches. False at the end.
SAGE_API bool sage_run_next(sage_run *run);
// Whether one of its entities still matches. If so, its state is found anew.
SAGE_API bool sage_run_refresh(sage_run *run, size_t index);

SAGE_END_DECLS

#endif
