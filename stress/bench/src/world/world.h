// The work behind the core's rows, written once. SAGE, EnTT and plain C each implement WorldKind with these
// same states and kernels, so that the rows cannot give them unequal work.
#ifndef BENCH_WORLD_H
#define BENCH_WORLD_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

enum {
    SNAPSHOT_SLOTS = 8,
    BROADCASTS = 100,
    SIGNAL_TYPES = 4,
    SIGNAL_LISTENERS = 8,
    TAGGED_EVERY = 10,
    MAX_CLASSES = 50,
};

#define STEP_SECONDS (1.0f / 60.0f)
#define FULL_HEALTH 100.0f

typedef struct Motion {
    float position[3], velocity[3];
} Motion;

typedef struct Health {
    float hp, regeneration;
} Health;

typedef struct Hit {
    float amount, direction[3];
} Hit;

static inline void integrate(Motion *motion, float dt)
{
    for (int axis = 0; axis < 3; axis++) motion->position[axis] += motion->velocity[axis] * dt;
}

static inline void regenerate(Health *health, float dt)
{
    float hp = health->hp + health->regeneration * dt;
    health->hp = hp < FULL_HEALTH ? hp : FULL_HEALTH;
}

// The same two for an array, through SAGE_ADD_SCALED, which picks AVX2 at run time. Any side may call them.
void integrate_widely(Motion *motions, size_t count, float dt);
void regenerate_widely(Health *healths, size_t count, float dt);

static inline void take_hit(Health *health, const Hit *hit)
{
    health->hp -= hit->amount;
}

static inline Hit hit_number(size_t index)
{
    Hit hit = {(float)(uint32_t)(index & 7) * 0.125f, {0, 1, 0}};
    return hit;
}

// What a listener to signals does with each.
static inline void note_signal(uint64_t *total, const Hit *hit)
{
    *total += (uint32_t)(hit->amount * 8);
}

// What a tag query does with each entity that it finds.
static inline void note_tagged(uint64_t *total, const Health *health)
{
    *total += (uint32_t)health->hp;
}

// The state of an entity spawned by churn.
#define FRESH_MOTION \
    {                \
        {0, 0, 0},   \
        {            \
            1, 2, 3  \
        }            \
    }
#define FRESH_HEALTH \
    {                \
        50, 0.25f    \
    }

// Who is in the world, and what they listen to.
typedef struct Scenario {
    unsigned classes;        // spawned in random order; all have both behaviors
    unsigned ordinary_every; // 0: all updates are batch; 1: none are; 10: one entity in ten is ordinary
    bool targeted;           // entities take hits addressed to them
    bool broadcast;          // entities listen to broadcast hits
    bool signals;            // outside listeners hear every type of signal
    bool tagged;             // one entity in TAGGED_EVERY carries a tag
} Scenario;

// Entity `index` of a new world.
typedef struct Recruit {
    unsigned class_index;
    bool ordinary, tagged;
    size_t target; // another entity's index
    Motion motion;
    Health health;
} Recruit;

Recruit recruit(const Scenario *scenario, size_t index, size_t n);
// Well-spread bits for each number.
uint64_t scramble(uint64_t number);

typedef struct WorldKind {
    // `handles` has eight bytes an entity for the world to keep its ids in. They stand for the game's own
    // memory, and are not counted as the world's.
    void *(*create)(const Scenario *scenario, int style, size_t n, void *handles);
    void (*destroy)(void *world);
    void (*read)(void *world, size_t index, Motion *motion, Health *health);
    void (*step)(void *world);
    // Queues hit_number(i) from each entity i to its target, then delivers them all.
    void (*send_hits)(void *world);
    // Queues BROADCASTS hits for everybody, then delivers them.
    void (*broadcast)(void *world);
    // Queues n signals, their types in rotation, delivers them, and returns the listeners' running total.
    uint64_t (*signal)(void *world);
    // Despawns these entities, then spawns a fresh one for each index.
    void (*replace)(void *world, const uint32_t *indices, size_t count);
    void (*snapshot)(void *world, size_t slot);
    void (*restore)(void *world, size_t slot);
    void (*set_tag)(void *world, size_t index, bool present);
    uint64_t (*sum_tagged)(void *world);
    uint64_t (*hash)(void *world);
} WorldKind;

// A style is a mask of ways to write the same thing. Zero is the plainest.
enum {
    WIDE_KERNELS = 1 << 0,   // a step calls integrate_widely and regenerate_widely
    BATCH_HANDLERS = 1 << 1, // one call takes a broadcast to many entities

    SAGE_FIND_IDS = 1 << 2,
    SAGE_EACH_ID = 1 << 3, // SAGE_EACH and SAGE_GET
    SAGE_RUNS = 1 << 4,    // sage_run_next, with no macro
    SAGE_WORKERS = 1 << 5,

    // With none of these, each system has a view, and the registry makes and destroys entities one by one.
    ENTT_GROUP = 1 << 8,        // both systems in one loop over an owning group
    ENTT_STORAGE = 1 << 9,      // loops over raw pages; entities made and destroyed in bulk on the pools
    ENTT_SCRIPTS = 1 << 10,     // insertion order, calling each behavior through a pointer
    ENTT_PAGE_COPIES = 1 << 11, // snapshots copy the pools' pages, and cannot undo a spawn or despawn
    ENTT_ID_COPIES = 1 << 12,   // they copy the pools' ids too, and so can
    ENTT_ONE_QUEUE = 1 << 13,   // every signal has one C++ type
    ENTT_TAG_GROUP = 1 << 14,   // the tag owns the pool of healths
};

extern const WorldKind sage_world, entt_world;
// EnTT with pools that leave a hole for the next entity, and never move one. It only steps and replaces.
extern const WorldKind entt_in_place_world;
// Flat arrays with no ids, order or safety: what the work itself costs.
extern const WorldKind array_world;
// Insertion order with one indirect call for each behavior. It only steps.
extern const WorldKind calling_world;

// A class as a table of functions, for the worlds that call behaviors through pointers.
typedef struct Script {
    void (*move)(Motion *motion, float dt);
    void (*heal)(Health *health, float dt);
} Script;

const Script *script_of_class(unsigned class_index);

SAGE_END_DECLS

#endif
