// The rows' work with SAGE, written as a game would, against the public headers.
#include "harness/bench.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/thread_pool.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

SAGE_STRUCT(Motion, SAGE_ARRAY(position), SAGE_ARRAY(velocity));
SAGE_STRUCT(Health, hp, regeneration);
SAGE_STRUCT(Hit, amount, SAGE_ARRAY(direction));

SAGE_EVENT(hit, "combat:hit", Hit);
SAGE_EVENT(ship_docked, "ship:docked", Hit);
SAGE_EVENT(ship_launched, "ship:launched", Hit);
SAGE_EVENT(hull_breached, "ship:hull:breached", Hit);
SAGE_EVENT(hull_repaired, "ship:hull:repaired", Hit);

static void move_all(sage_batch *batch, Motion *states, size_t count)
{
    const float dt = sage_batch_dt(batch);
    for (size_t i = 0; i < count; i++) integrate(&states[i], dt);
}

static void heal_all(sage_batch *batch, Health *states, size_t count)
{
    const float dt = sage_batch_dt(batch);
    for (size_t i = 0; i < count; i++) regenerate(&states[i], dt);
}

static void move_all_widely(sage_batch *batch, Motion *states, size_t count)
{
    integrate_widely(states, count, sage_batch_dt(batch));
}

static void heal_all_widely(sage_batch *batch, Health *states, size_t count)
{
    regenerate_widely(states, count, sage_batch_dt(batch));
}

static void hit_all(sage_batch *batch, Health *states, size_t count, const sage_event *event)
{
    (void)batch;
    const Hit taken = *(const Hit *)event->payload;
    for (size_t i = 0; i < count; i++) take_hit(&states[i], &taken);
}

// The step length is a constant here as it is for the peers and the floor.
static void move_one(sage_entity self, Motion *state)
{
    (void)self;
    integrate(state, STEP_SECONDS);
}

static void heal_one(sage_entity self, Health *state)
{
    (void)self;
    regenerate(state, STEP_SECONDS);
}

static sage_reply hit_one(sage_entity self, Health *state, const sage_event *event)
{
    (void)self;
    take_hit(state, event->payload);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(wide_motion, Motion, SAGE_ON_UPDATE_BATCH(move_all_widely));
SAGE_BEHAVIOR(wide_health, Health, SAGE_ON_UPDATE_BATCH(heal_all_widely));
SAGE_BEHAVIOR(motion, Motion, SAGE_ON_UPDATE_BATCH(move_all));
SAGE_BEHAVIOR(health, Health, SAGE_ON_UPDATE_BATCH(heal_all), SAGE_ON_EVENT(hit_one, "combat:hit"));
SAGE_BEHAVIOR(batch_health, Health, SAGE_ON_UPDATE_BATCH(heal_all),
              SAGE_ON_EVENT_BATCH(hit_all, "combat:hit"));
SAGE_BEHAVIOR(ordinary_motion, Motion, SAGE_ON_UPDATE(move_one));
SAGE_BEHAVIOR(ordinary_health, Health, SAGE_ON_UPDATE(heal_one));

static const sage_event_type *const events[] = {&ship_docked,   &ship_launched, &hull_breached,
                                                &hull_repaired, &hit,           NULL};

typedef struct Class {
    sage_class declaration;
    char name[24];
    const sage_behavior *behaviors[3];
    sage_override start[5];
} Class;

typedef struct World {
    sage_sim *sim;
    sage_thread_pool *pool;
    int style;
    size_t n;
    unsigned class_mask; // a fresh entity's class is its index under this
    sage_id *ids, *targets, *found, *batch;
    sage_snapshot *slots[SNAPSHOT_SLOTS];
    uint64_t heard[SIGNAL_LISTENERS];
    sage_game game;
    Class *classes; // the batch classes, then as many ordinary ones
    const sage_class **table;
} World;

static void check(const World *world, bool succeeded)
{
    if (!succeeded) bench_fail("%s", sage_sim_error(world->sim)->message);
}

// Fills five overrides: one for each field, and the end of the list.
static void override_all(sage_override *list, const Class *class, const Motion *moving, const Health *healing)
{
    const sage_behavior *first = class->behaviors[0], *second = class->behaviors[1];
    list[0] =
        (sage_override){moving->position, sizeof(float[3]), offsetof(Motion, position), .behavior = first};
    list[1] =
        (sage_override){moving->velocity, sizeof(float[3]), offsetof(Motion, velocity), .behavior = first};
    list[2] = (sage_override){&healing->hp, sizeof(float), offsetof(Health, hp), .behavior = second};
    list[3] = (sage_override){&healing->regeneration, sizeof(float), offsetof(Health, regeneration),
                              .behavior = second};
    list[4] = (sage_override){0};
}

// The table is made at run time only because the number of classes differs from row to row.
static void declare_classes(World *world, const Scenario *scenario)
{
    static const Motion fresh_motion = FRESH_MOTION;
    static const Health fresh_health = FRESH_HEALTH;
    const sage_behavior *healing = world->style & BATCH_HANDLERS ? &batch_health : &health;
    const sage_behavior *moving = world->style & WIDE_KERNELS ? &wide_motion : &motion;
    if (world->style & WIDE_KERNELS) healing = &wide_health;
    const unsigned count = scenario->classes * (scenario->ordinary_every ? 2 : 1);
    world->classes = bench_allocate(count, sizeof *world->classes);
    world->table = bench_allocate(count + 1, sizeof *world->table);
    for (unsigned i = 0; i < count; i++) {
        Class *class = &world->classes[i];
        const bool ordinary = i >= scenario->classes;
        snprintf(class->name, sizeof class->name, "Unit%u", i);
        class->behaviors[0] = ordinary ? &ordinary_motion : moving;
        class->behaviors[1] = ordinary ? &ordinary_health : healing;
        override_all(class->start, class, &fresh_motion, &fresh_health);
        class->declaration = (sage_class){class->name, class->behaviors, .overrides = class->start};
        world->table[i] = &class->declaration;
    }
    world->game = (sage_game){"bench", world->table, .events = events};
}

static void populate(World *world, const Scenario *scenario)
{
    for (size_t i = 0; i < world->n; i++) {
        const Recruit made = recruit(scenario, i, world->n);
        const Class *class = &world->classes[made.class_index + (made.ordinary ? scenario->classes : 0)];
        sage_override overrides[5];
        override_all(overrides, class, &made.motion, &made.health);
        const sage_entity spawned = sage_sim_spawn(world->sim, class->name, NULL, overrides);
        check(world, spawned.id && (!made.tagged || !sage_entity_add_tag(spawned, "marked")));
        world->ids[i] = spawned.id;
    }
}

static void hear_signal(void *total, const sage_event *event)
{
    note_signal(total, event->payload);
}

// One for each processor.
static sage_workers start_workers(World *world)
{
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    sage_error error;
    world->pool = sage_thread_pool_create(
        processors < SAGE_MAX_WORKERS ? (uint32_t)processors : SAGE_MAX_WORKERS, NULL, &error);
    if (!world->pool) bench_fail("%s", error.message);
    return sage_thread_pool_workers(world->pool);
}

static void *create(const Scenario *scenario, int style, size_t n, void *handles)
{
    World *world = bench_allocate(1, sizeof *world);
    *world = (World){.style = style, .n = n, .class_mask = scenario->classes - 1, .ids = handles};
    declare_classes(world, scenario);
    sage_error error;
    const sage_workers workers = style & SAGE_WORKERS ? start_workers(world) : (sage_workers){0};
    world->sim = sage_sim_create(&(sage_sim_desc){.game = &world->game, .workers = workers}, &error);
    if (!world->sim) bench_fail("%s", error.message);
    populate(world, scenario);

    if (scenario->targeted) {
        world->targets = bench_allocate(n, sizeof *world->targets);
        for (size_t i = 0; i < n; i++) world->targets[i] = world->ids[recruit(scenario, i, n).target];
    }
    if (scenario->tagged) world->found = bench_allocate(n, sizeof *world->found);
    for (size_t i = 0; scenario->signals && i < SIGNAL_LISTENERS; i++)
        check(world, sage_bus_on(sage_sim_bus(world->sim), "ship:*", hear_signal, &world->heard[i]).bus);
    return world;
}

static void destroy(void *subject)
{
    World *world = subject;
    for (size_t slot = 0; slot < SNAPSHOT_SLOTS; slot++) sage_snapshot_destroy(world->slots[slot]);
    sage_sim_destroy(world->sim);
    sage_thread_pool_destroy(world->pool);
    free(world->targets);
    free(world->found);
    free(world->batch);
    free(world->classes);
    free(world->table);
    free(world);
}

static void read_state(void *subject, size_t index, Motion *moving, Health *healing)
{
    const World *world = subject;
    const sage_entity entity = sage_sim_entity(world->sim, world->ids[index]);
    const sage_class *class = sage_entity_class(entity);
    if (!class) bench_fail("entity %zu is gone", index);
    *moving = *(const Motion *)sage_entity_get(entity, class->behaviors[0]);
    *healing = *(const Health *)sage_entity_get(entity, class->behaviors[1]);
}

static void step(void *subject)
{
    const World *world = subject;
    check(world, !sage_sim_step(world->sim));
}

static void send_hits(void *subject)
{
    const World *world = subject;
    for (size_t i = 0; i < world->n; i++)
        check(world,
              !SAGE_SEND(sage_sim_entity(world->sim, world->ids[i]), world->targets[i], hit, hit_number(i)));
    check(world, !sage_bus_drain(sage_sim_bus(world->sim)));
}

static void broadcast(void *subject)
{
    const World *world = subject;
    sage_bus *bus = sage_sim_bus(world->sim);
    for (size_t i = 0; i < BROADCASTS; i++) check(world, !SAGE_POST(bus, "level", hit, hit_number(i)));
    check(world, !sage_bus_drain(bus));
}

static uint64_t send_signals(void *subject)
{
    const World *world = subject;
    for (size_t i = 0; i < world->n; i++) {
        const sage_entity sender = sage_sim_entity(world->sim, world->ids[i]);
        switch (i % SIGNAL_TYPES) {
        case 0: check(world, !SAGE_EMIT(sender, ship_docked, hit_number(i))); break;
        case 1: check(world, !SAGE_EMIT(sender, ship_launched, hit_number(i))); break;
        case 2: check(world, !SAGE_EMIT(sender, hull_breached, hit_number(i))); break;
        default: check(world, !SAGE_EMIT(sender, hull_repaired, hit_number(i)));
        }
    }
    check(world, !sage_bus_drain(sage_sim_bus(world->sim)));
    uint64_t total = 0;
    for (size_t i = 0; i < SIGNAL_LISTENERS; i++) total += world->heard[i];
    return total;
}

static void replace(void *subject, const uint32_t *indices, size_t count)
{
    World *world = subject;
    if (!world->batch) world->batch = bench_allocate(world->n, sizeof *world->batch);
    sage_id *batch = world->batch;
    for (size_t i = 0; i < count; i++) batch[i] = world->ids[indices[i]];
    check(world, !sage_sim_despawn(world->sim, batch, count));
    for (size_t i = 0; i < count; i++) {
        batch[i] =
            sage_sim_spawn(world->sim, world->classes[indices[i] & world->class_mask].name, NULL, NULL).id;
        check(world, batch[i]);
    }
    for (size_t i = 0; i < count; i++) world->ids[indices[i]] = batch[i];
}

static void snapshot(void *subject, size_t slot)
{
    World *world = subject;
    if (!world->slots[slot]) world->slots[slot] = sage_snapshot_create(world->sim);
    check(world, world->slots[slot] && !sage_sim_snapshot(world->sim, world->slots[slot]));
}

static void restore(void *subject, size_t slot)
{
    const World *world = subject;
    check(world, !sage_sim_restore(world->sim, world->slots[slot]));
}

static void set_tag(void *subject, size_t index, bool present)
{
    const World *world = subject;
    const sage_entity entity = sage_sim_entity(world->sim, world->ids[index]);
    check(world, !(present ? sage_entity_add_tag : sage_entity_remove_tag)(entity, "marked"));
}

static uint64_t sum_tagged(void *subject)
{
    const World *world = subject;
    uint64_t total = 0;
    if (world->style & SAGE_FIND_IDS) {
        size_t count = sage_sim_find(world->sim, (sage_query){.tag = "marked"}, world->found, world->n);
        for (size_t i = 0; i < count; i++)
            note_tagged(&total, SAGE_GET(sage_sim_entity(world->sim, world->found[i]), health));
    } else if (world->style & SAGE_EACH_ID) {
        SAGE_EACH (marked, world->sim, .tag = "marked") note_tagged(&total, SAGE_GET(marked, health));
    } else if (world->style & SAGE_RUNS) {
        sage_run run;
        sage_run_start(&run, world->sim, (sage_query){.tag = "marked"}, &health);
        while (sage_run_next(&run))
            for (size_t i = 0; i < run.count; i++) note_tagged(&total, run.states[i]);
    } else {
        SAGE_EACH_GET (marked, state, world->sim, health, .tag = "marked") note_tagged(&total, state);
    }
    return total;
}

static uint64_t hash(void *subject)
{
    const World *world = subject;
    return sage_sim_hash(world->sim);
}

const WorldKind sage_world = {
    .create = create,
    .destroy = destroy,
    .read = read_state,
    .step = step,
    .send_hits = send_hits,
    .broadcast = broadcast,
    .signal = send_signals,
    .replace = replace,
    .snapshot = snapshot,
    .restore = restore,
    .set_tag = set_tag,
    .sum_tagged = sum_tagged,
    .hash = hash,
};
