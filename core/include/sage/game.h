// What a game declares: behaviors, the classes made of them, and the one table that lists it all.
// These are plain structs, which the macros in declare.h fill with type checks added.
#ifndef SAGE_GAME_H
#define SAGE_GAME_H

#include <sage/event.h>

SAGE_BEGIN_DECLS

// In one game's table, with those that it includes.
#define SAGE_MAX_CLASSES 1000
#define SAGE_MAX_EVENT_TYPES 8192
// Behaviors in one class.
#define SAGE_MAX_BEHAVIORS 64

// A simulation: see sim.h.
typedef struct sage_sim sage_sim;
// A run of one class's entities: see batch.h.
typedef struct sage_batch sage_batch;
// State, and the code that goes with it.
typedef struct sage_behavior sage_behavior;

// An entity in a simulation, passed by value. Store only the id.
typedef struct sage_entity {
    sage_sim *sim;
    sage_id id;
} sage_entity;

// A named, typed call on an entity. It runs at once.
typedef struct sage_operation {
    const char *name;
    const sage_type *state; // of the behavior that offers it
    const sage_type *arguments;
    const sage_type *result; // starts zeroed
    void (*call)(sage_entity self, void *state, const void *arguments, void *result);
} sage_operation;

// Every callback is optional, and reports a failure with sage_entity_fail or sage_batch_fail.
struct sage_behavior {
    const char *name;
    const sage_type *state;
    const void *defaults; // NULL for all zero

    // Once a step. Give one or the other: see batch.h for what a batch may do.
    void (*update)(sage_entity self, void *state);
    void (*update_batch)(sage_batch *batch, void *states, size_t count);

    // For each event that matches `subscriptions`: exact types or "prefix:*". Give one or the other.
    sage_reply (*on_event)(sage_entity self, void *state, const sage_event *event);
    void (*on_event_batch)(sage_batch *batch, void *states, size_t count, const sage_event *event);
    const char *const *subscriptions;

    // After overrides apply. Failing undoes the spawn.
    void (*on_spawn)(sage_entity self, void *state);
    // The entity no longer counts as alive, but its state can still be read and it can still emit.
    void (*on_despawn)(sage_entity self, void *state);
    // After a restore, to refresh what lives outside the simulation. It can change nothing inside.
    void (*on_restore)(sage_entity self, const void *state);
    // After sage_entity_set changed this state. Failing puts `before` back.
    void (*on_write)(sage_entity self, void *state, const void *before);

    const sage_operation *const *operations;
    const sage_behavior *const *needs;  // behaviors that must come before this one in a class
    const struct sage_machine *machine; // set by SAGE_MACHINE
    // True of the engine's own. sage_entity_mutate and sage_batch_states refuse it, since `on_write` must see
    // each change, and snapshots and recordings still open after it gains operations or fields.
    bool library;

    // After sage_entity_set_enabled switched it. Failing switches it back.
    void (*on_switch)(sage_entity self, void *state, bool enabled);
};

// A value for one field, so that zero differs from unset. SAGE_WITH makes one.
// Name the field either by `behavior` and `offset`, or by a `path` such as "health.hp".
typedef struct sage_override {
    const void *value;
    uint32_t size; // of the field; zero means that `value` is a C string for a string field
    uint32_t offset;
    const sage_behavior *behavior;
    const char *path;
} sage_override;

// Storage made up front, so that spawning allocates nothing.
typedef struct sage_pool {
    uint32_t prewarm;
    uint32_t cap; // spawning more live entities than this fails with LIMIT; zero for no cap
    bool recycle; // at the cap a spawn first despawns the oldest, unless its id or overrides are refused
} sage_pool;

// A kind of entity, which SAGE_CLASS declares.
typedef struct sage_class {
    const char *name;
    const sage_behavior *const *behaviors; // in attachment order
    const char *const *tags;
    const sage_override *overrides; // starting state, over the behaviors' defaults
    sage_pool pool;
} sage_class;

// The table of a game's classes, events and systems, which SAGE_GAME declares.
typedef struct sage_game {
    const char *name;
    const sage_class *const *classes;
    const sage_event_type *const *events;    // actions too
    const struct sage_game *const *includes; // further tables; each counts once however often it appears
    // Snapshots and recordings still open after a library's table gains classes or events.
    bool library;
    const struct sg_format_1 *format_1;          // private
    const struct sage_extension *const *systems; // in the order that they run, ahead of those of `includes`
} sage_game;

// A game's table, checked and with every name and subscription resolved. It never changes, so any
// number of simulations and threads can share one.
typedef struct sage_schema sage_schema;

// Checks a table and resolves its names. Fails with INVALID, EXISTS, NOT_FOUND or LIMIT, naming the
// declaration at fault.
SAGE_API sage_schema *sage_schema_create(const sage_game *game, const sage_allocator *allocator,
                                         sage_error *error);
// Gives up the schema. It lives on until the last bus, simulation and snapshot made from it is destroyed.
SAGE_API void sage_schema_destroy(sage_schema *schema);

// Equal on every target for equal names, fields, starting state, tags, subscriptions and operations. It
// leaves out what later versions may add to: a library behavior's operations, and the values of a sage_*
// enum.
SAGE_API uint64_t sage_schema_fingerprint(const sage_schema *schema);

// Each gives a declaration, by its place in the table or by name. NULL past the end, or if there is no such
// name.
SAGE_API const sage_class *sage_schema_class_at(const sage_schema *schema, size_t index);
SAGE_API const sage_event_type *sage_schema_event_at(const sage_schema *schema, size_t index);
SAGE_API const sage_event_type *sage_schema_action_at(const sage_schema *schema, size_t index);
SAGE_API const sage_class *sage_schema_find_class(const sage_schema *schema, const char *name);
SAGE_API const sage_event_type *sage_schema_find_event(const sage_schema *schema, const char *name);

// A class's starting state for one behavior, or NULL if the class lacks it.
SAGE_API const void *sage_schema_starting_state(const sage_schema *schema, const sage_class *entity_class,
                                                const sage_behavior *behavior);

// Resolves "behavior" or "behavior.field...". A behavior that has its class's name may be left out of the
// path. Fails with NOT_FOUND, listing what is there.
SAGE_API sage_status sage_class_find_field(const sage_class *entity_class, const char *path,
                                           const sage_behavior **behavior, sage_field *field,
                                           sage_error *error);
// The operation of this name, or NULL if none of the class's behaviors offers it.
SAGE_API const sage_operation *sage_class_find_operation(const sage_class *entity_class, const char *name);
// Whether the class lists the behavior.
SAGE_API bool sage_class_has(const sage_class *entity_class, const sage_behavior *behavior);

SAGE_END_DECLS

#endif
