// The floors: the rows' work in plain C, with no engine around it.
#include "harness/bench.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct Message {
    uint32_t sender, target;
    Hit hit;
} Message;

typedef struct Arrays {
    size_t n, tagged_count;
    int style;
    Motion *motion; // one block with `health`
    Health *health;
    uint32_t *targets, *tagged;
    Message *queue;
    void *slots[SNAPSHOT_SLOTS];
    uint64_t heard[SIGNAL_LISTENERS];
} Arrays;

enum { STATE_SIZE = sizeof(Motion) + sizeof(Health) };

static void *arrays_create(const Scenario *scenario, int style, size_t n, void *handles)
{
    (void)handles;
    Arrays *world = bench_allocate(1, sizeof *world);
    world->style = style;
    world->n = n;
    world->motion = bench_allocate(n, STATE_SIZE);
    world->health = (Health *)(world->motion + n);
    if (scenario->targeted) world->targets = bench_allocate(n, sizeof *world->targets);
    if (scenario->targeted || scenario->signals) world->queue = bench_allocate(n, sizeof *world->queue);
    if (scenario->tagged) world->tagged = bench_allocate(n, sizeof *world->tagged);
    for (size_t i = 0; i < n; i++) {
        Recruit made = recruit(scenario, i, n);
        world->motion[i] = made.motion;
        world->health[i] = made.health;
        if (world->targets) world->targets[i] = (uint32_t)made.target;
        if (world->tagged && made.tagged) world->tagged[world->tagged_count++] = (uint32_t)i;
    }
    return world;
}

static void arrays_destroy(void *subject)
{
    Arrays *world = subject;
    for (size_t slot = 0; slot < SNAPSHOT_SLOTS; slot++) free(world->slots[slot]);
    free(world->motion);
    free(world->targets);
    free(world->tagged);
    free(world->queue);
    free(world);
}

static void arrays_read(void *subject, size_t index, Motion *motion, Health *health)
{
    const Arrays *world = subject;
    *motion = world->motion[index];
    *health = world->health[index];
}

static void arrays_step(void *subject)
{
    const Arrays *world = subject;
    if (world->style & WIDE_KERNELS) {
        integrate_widely(world->motion, world->n, STEP_SECONDS);
        regenerate_widely(world->health, world->n, STEP_SECONDS);
        return;
    }
    for (size_t i = 0; i < world->n; i++) integrate(&world->motion[i], STEP_SECONDS);
    for (size_t i = 0; i < world->n; i++) regenerate(&world->health[i], STEP_SECONDS);
}

static void arrays_send_hits(void *subject)
{
    const Arrays *world = subject;
    for (size_t i = 0; i < world->n; i++)
        world->queue[i] = (Message){(uint32_t)i, world->targets[i], hit_number(i)};
    for (size_t i = 0; i < world->n; i++)
        take_hit(&world->health[world->queue[i].target], &world->queue[i].hit);
}

static void arrays_broadcast(void *subject)
{
    const Arrays *world = subject;
    for (size_t event = 0; event < BROADCASTS; event++) {
        Hit hit = hit_number(event);
        for (size_t i = 0; i < world->n; i++) take_hit(&world->health[i], &hit);
    }
}

static uint64_t arrays_signal(void *subject)
{
    Arrays *world = subject;
    for (size_t i = 0; i < world->n; i++) world->queue[i] = (Message){.hit = hit_number(i)};
    for (size_t i = 0; i < world->n; i++)
        for (size_t listener = 0; listener < SIGNAL_LISTENERS; listener++)
            note_signal(&world->heard[listener], &world->queue[i].hit);
    uint64_t total = 0;
    for (size_t listener = 0; listener < SIGNAL_LISTENERS; listener++) total += world->heard[listener];
    return total;
}

static void arrays_replace(void *subject, const uint32_t *indices, size_t count)
{
    const Arrays *world = subject;
    for (size_t i = 0; i < count; i++) {
        world->motion[indices[i]] = (Motion)FRESH_MOTION;
        world->health[indices[i]] = (Health)FRESH_HEALTH;
    }
}

static void arrays_snapshot(void *subject, size_t slot)
{
    Arrays *world = subject;
    if (!world->slots[slot]) world->slots[slot] = bench_allocate(world->n, STATE_SIZE);
    memcpy(world->slots[slot], world->motion, world->n * STATE_SIZE);
}

static void arrays_restore(void *subject, size_t slot)
{
    const Arrays *world = subject;
    memcpy(world->motion, world->slots[slot], world->n * STATE_SIZE);
}

static uint64_t arrays_sum_tagged(void *subject)
{
    const Arrays *world = subject;
    uint64_t total = 0;
    for (size_t i = 0; i < world->tagged_count; i++) note_tagged(&total, &world->health[world->tagged[i]]);
    return total;
}

static uint64_t arrays_hash(void *subject)
{
    const Arrays *world = subject;
    return XXH3_64bits(world->motion, world->n * STATE_SIZE);
}

const WorldKind array_world = {
    .create = arrays_create,
    .destroy = arrays_destroy,
    .read = arrays_read,
    .step = arrays_step,
    .send_hits = arrays_send_hits,
    .broadcast = arrays_broadcast,
    .signal = arrays_signal,
    .replace = arrays_replace,
    .snapshot = arrays_snapshot,
    .restore = arrays_restore,
    .sum_tagged = arrays_sum_tagged,
    .hash = arrays_hash,
};

typedef struct Object {
    const Script *script;
    Motion motion;
    Health health;
} Object;

typedef struct Objects {
    size_t n;
    Object items[];
} Objects;

static void *objects_create(const Scenario *scenario, int style, size_t n, void *handles)
{
    (void)style, (void)handles;
    Objects *world = bench_allocate(1, sizeof *world + n * sizeof(Object));
    world->n = n;
    for (size_t i = 0; i < n; i++) {
        Recruit made = recruit(scenario, i, n);
        world->items[i] = (Object){script_of_class(made.class_index), made.motion, made.health};
    }
    return world;
}

static void objects_read(void *subject, size_t index, Motion *motion, Health *health)
{
    const Objects *world = subject;
    *motion = world->items[index].motion;
    *health = world->items[index].health;
}

static void objects_step(void *subject)
{
    Objects *world = subject;
    for (Object *object = world->items, *end = object + world->n; object < end; object++) {
        object->script->move(&object->motion, STEP_SECONDS);
        object->script->heal(&object->health, STEP_SECONDS);
    }
}

const WorldKind calling_world = {
    .create = objects_create,
    .destroy = free,
    .read = objects_read,
    .step = objects_step,
};
