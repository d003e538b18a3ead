// A simulation: entities stepped at a fixed rate.
#ifndef SAGE_SIM_H
#define SAGE_SIM_H

#include <sage/bus.h>

SAGE_BEGIN_DECLS

// Defaults and limits of a sage_sim_desc.
#define SAGE_DEFAULT_STEP_RATE 60
#define SAGE_MAX_STEP_RATE 10000
#define SAGE_DEFAULT_MAX_STEPS 8
#define SAGE_MAX_ENTITIES 16000000

// Threads that share a batch run.
#define SAGE_MAX_WORKERS 64

// One share of a batch run.
typedef void sage_job(void *data, uint32_t index);
// Threads for large batch runs, which give the same results as one thread. With them batch callbacks, and the
// allocator, are called from several threads at once, and a batch's calls report their failures later.
typedef struct sage_workers {
    // Calls `job` once for each index below `count`, on any threads, and returns when all are done.
    void (*run)(void *user, sage_job *job, void *data, uint32_t count);
    void *user;
    uint32_t count; // that can run at once; below 2 they are not used
} sage_workers;

// What sage_sim_create takes.
typedef struct sage_sim_desc {
    // Give one of these three. A simulation made with a bus can be attached to it.
    const sage_game *game;
    sage_schema *schema;
    sage_bus *bus;

    const char *name; // "sim" by default; at most 31 bytes
    uint64_t seed;
    const void *data; // read-only game data, for sage_sim_data

    uint32_t step_rate;    // steps a second
    uint32_t max_steps;    // in one sage_sim_advance
    uint32_t max_entities; // SAGE_MAX_ENTITIES by default
    uint32_t pass_limit;   // these two are for its own bus
    uint32_t max_events;

    // What the simulation stands on. Snapshots and recordings of another level are refused.
    const char *level; // at most SAGE_MAX_LEVEL_NAME bytes
    uint64_t level_hash;

    const struct sage_extension *extension; // see extension.h
    void *extension_user;

    sage_allocator allocator;
    sage_logger logger;
    sage_workers workers;

    const void *host; // private
} sage_sim_desc;

// Bytes in a sage_sim_desc's `level`, without the terminator.
#define SAGE_MAX_LEVEL_NAME 1023

// Makes an empty simulation at tick zero. Fails as sage_schema_create or a system's `create` does, or with
// INVALID, LIMIT or MEMORY.
SAGE_API sage_sim *sage_sim_create(const sage_sim_desc *desc, sage_error *error);
// Frees it, running no despawn hooks. Inside a callback it is refused, with a log line.
SAGE_API void sage_sim_destroy(sage_sim *sim);
// The cause of the latest failed call on the simulation, its entities or its bus. For NULL, it says that
// there is no simulation.
SAGE_API const sage_error *sage_sim_error(const sage_sim *sim);

// Each gives what the simulation was made with.
SAGE_API sage_schema *sage_sim_schema(const sage_sim *sim);
SAGE_API const char *sage_sim_name(const sage_sim *sim);
SAGE_API const char *sage_sim_level(const sage_sim *sim);
SAGE_API const void *sage_sim_data(const sage_sim *sim);
// Steps begun so far, so 1 throughout the first.
SAGE_API uint64_t sage_sim_tick(const sage_sim *sim);
// Steps a second.
SAGE_API uint32_t sage_sim_step_rate(const sage_sim *sim);
// The length of a step in seconds.
SAGE_API float sage_sim_dt(const sage_sim *sim);

// The simulation's own bus, the same for life. While attached it is a second handle on the shared bus.
SAGE_API sage_bus *sage_sim_bus(sage_sim *sim);
// Moves entities, subscribers and waiting events to the bus given at creation; with none, does nothing.
// Fails with EXISTS naming each id that clashes, REFUSED inside a callback or while another simulation
// is attached, LIMIT or MEMORY.
SAGE_API sage_status sage_sim_attach(sage_sim *sim);
// Takes them back, and drops outside events addressed to its entities. Fails with REFUSED or MEMORY.
SAGE_API sage_status sage_sim_detach(sage_sim *sim);
// Whether its entities are on the shared bus now.
SAGE_API bool sage_sim_is_attached(const sage_sim *sim);

// One step: queues due timers, updates, applies batches' despawns, runs the systems, and drains.
// Fails without stepping with REFUSED inside a callback or during a replay, or with MEMORY. Otherwise it
// finishes, and returns the status of the first failure that sage_bus_failures lists.
SAGE_API sage_status sage_sim_step(sage_sim *sim);

// What some elapsed time came to.
typedef struct sage_advance {
    uint32_t steps;
    double dropped_seconds; // beyond max_steps
    double fraction;        // of a step left over, from 0 to 1, for interpolation
} sage_advance;

// Runs the steps that the time pays for. `result` may be NULL. Fails with INVALID for negative or
// non-finite time, and otherwise as sage_sim_step does.
SAGE_API sage_status sage_sim_advance(sage_sim *sim, double elapsed_seconds, sage_advance *result);
// The fraction that the latest sage_sim_advance left over.
SAGE_API double sage_sim_fraction(const sage_sim *sim);

// The same on every target for the same state. Waiting events are left out: a step ends with none.
SAGE_API uint64_t sage_sim_hash(sage_sim *sim);

// Draws from the seeded generator. C does not say which argument it evaluates first, so never write
// f(random(), random()): draw into variables, or draw a vector.
SAGE_API uint32_t sage_random_u32(sage_sim *sim);
// A whole number from `low` to `high` inclusive, without bias. Gives `low` if `high` is less.
SAGE_API int32_t sage_random_int(sage_sim *sim, int32_t low, int32_t high);
// A number from `low` up to `high`.
SAGE_API float sage_random_float(sage_sim *sim, float low, float high);
// Each draws a point in a box, x first.
SAGE_API sage_vec2 sage_random_vec2(sage_sim *sim, sage_vec2 low, sage_vec2 high);
SAGE_API sage_vec3 sage_random_vec3(sage_sim *sim, sage_vec3 low, sage_vec3 high);
// A unit vector, every direction as likely.
SAGE_API sage_vec3 sage_random_direction(sage_sim *sim);

// What the action events emitted from outside so far add up to. It is part of the simulation's state.
// One that a name addresses to itself is a correction: it sets the value, and is not a press.
typedef struct sage_action_state {
    float x, y;
    bool down;
    bool pressed, released; // since the previous step's updates, so that no tap is lost
} sage_action_state;
// A player's action. All zero, with an error logged, for an undeclared action or a player past
// SAGE_MAX_PLAYERS.
SAGE_API sage_action_state sage_sim_action(sage_sim *sim, uint32_t player, const sage_event_type *action);

SAGE_END_DECLS

#endif
