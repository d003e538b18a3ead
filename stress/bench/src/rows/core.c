// The core's rows: what each run asks of a world.
#include "harness/bench.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct Contender {
    const WorldKind *kind;
    int style;
} Contender;

typedef struct Subject {
    const WorldKind *kind;
    void *world, *handles;
    size_t n, runs, heap_before, heap_after;
    uint64_t answers; // what the runs returned, for the checksum
    uint32_t *victims;
    size_t victim_lists;
} Subject;

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    const Contender *contender = variant->config;
    Subject *subject = bench_allocate(1, sizeof *subject);
    *subject = (Subject){.kind = contender->kind, .n = n, .handles = bench_allocate(n, sizeof(uint64_t))};
    subject->heap_before = bench_heap_bytes();
    subject->world = subject->kind->create(row->config, contender->style, n, subject->handles);
    subject->kind->step(subject->world);
    subject->heap_after = bench_heap_bytes();
    return subject;
}

static void destroy(void *user)
{
    Subject *subject = user;
    subject->kind->destroy(subject->world);
    free(subject->handles);
    free(subject->victims);
    free(subject);
}

static uint64_t checksum(void *user)
{
    const Subject *subject = user;
    uint64_t sum = subject->answers;
    for (size_t i = 0; i < subject->n; i++) {
        struct {
            Motion motion;
            Health health;
        } state;
        subject->kind->read(subject->world, i, &state.motion, &state.health);
        sum = XXH3_64bits_withSeed(&state, sizeof state, sum);
    }
    return sum;
}

static void step(void *user)
{
    const Subject *subject = user;
    subject->kind->step(subject->world);
}

static void send_hits(void *user)
{
    const Subject *subject = user;
    subject->kind->send_hits(subject->world);
}

static void broadcast(void *user)
{
    const Subject *subject = user;
    subject->kind->broadcast(subject->world);
}

static void send_signals(void *user)
{
    Subject *subject = user;
    subject->answers += subject->kind->signal(subject->world);
}

static void query_tag(void *user)
{
    Subject *subject = user;
    subject->answers += subject->kind->sum_tagged(subject->world);
}

// Each world hashes in its own way, so the checksum can only count the hashes that are not zero.
static void hash(void *user)
{
    Subject *subject = user;
    subject->answers += subject->kind->hash(subject->world) != 0;
}

// Fills subject->victims with lists of `count` distinct entities, drawn at random.
static void draw_victims(Subject *subject, size_t count)
{
    subject->victim_lists = count == 1 ? 65536 : 64;
    subject->victims = bench_allocate(subject->victim_lists * count, sizeof *subject->victims);
    uint32_t *deck = bench_allocate(subject->n, sizeof *deck);
    for (size_t i = 0; i < subject->n; i++) deck[i] = (uint32_t)i;
    for (size_t i = 0; i < subject->victim_lists * count; i++) {
        size_t top = i % count, drawn = top + ((scramble(i) >> 32) * (subject->n - top) >> 32);
        subject->victims[i] = deck[drawn];
        deck[drawn] = deck[top];
        deck[top] = subject->victims[i];
    }
    free(deck);
}

static void replace_and_step(Subject *subject, size_t count)
{
    if (!subject->victims) draw_victims(subject, count); // the first run is not timed
    size_t list = subject->runs++ % subject->victim_lists;
    subject->kind->replace(subject->world, subject->victims + list * count, count);
    subject->kind->step(subject->world);
}

static void churn(void *user)
{
    replace_and_step(user, ((Subject *)user)->n / 10);
}

static void despawn_one(void *user)
{
    replace_and_step(user, 1);
}

// Restores the previous run's snapshot, not its own, so that the checksum depends on both calls.
static void snapshot_restore(void *user)
{
    Subject *subject = user;
    size_t slot = subject->runs % 2;
    subject->kind->snapshot(subject->world, slot);
    subject->kind->restore(subject->world, subject->runs++ ? 1 - slot : slot);
}

// A spawn comes before each call, so neither can skip who exists. The restore brings back the earlier spawn.
static void snapshot_spawning(void *user)
{
    const Subject *subject = user;
    const uint32_t first = 0;
    uint64_t handle;
    subject->kind->replace(subject->world, &first, 1);
    subject->kind->snapshot(subject->world, 0);
    memcpy(&handle, subject->handles, sizeof handle);
    subject->kind->replace(subject->world, &first, 1);
    subject->kind->restore(subject->world, 0);
    memcpy(subject->handles, &handle, sizeof handle);
}

static void rollback_frame(void *user)
{
    Subject *subject = user;
    if (subject->runs++ == 0) subject->kind->snapshot(subject->world, 0);
    subject->kind->restore(subject->world, 0);
    for (size_t slot = 0; slot < SNAPSHOT_SLOTS; slot++) {
        subject->kind->step(subject->world);
        subject->kind->snapshot(subject->world, slot);
    }
}

static double heap_bytes(void *user)
{
    const Subject *subject = user;
    return (double)subject->heap_after - (double)subject->heap_before;
}

static double deliveries(size_t n)
{
    return (double)n * BROADCASTS;
}

static double tagged_entities(size_t n)
{
    return (double)n / TAGGED_EVERY;
}

// The arguments after the style are the variant's own fields, such as `.run = step`.
#define VARIANT(label, variant_role, kind, style, ...)                                           \
    {                                                                                            \
        .name = (label), .role = (variant_role), .config = &(const Contender){&(kind), (style)}, \
        .create = create, .checksum = checksum, .destroy = destroy, __VA_ARGS__                  \
    }
#define SAGE(...) VARIANT("SAGE", BENCH_SAGE, sage_world, 0, __VA_ARGS__)
#define ENTT(label, style, ...) VARIANT("EnTT " label, BENCH_PEER, entt_world, style, __VA_ARGS__)
#define ARRAYS(...) VARIANT("plain arrays", BENCH_FLOOR, array_world, 0, __VA_ARGS__)

#define EVERY_STYLE(...)                                                                                   \
    {                                                                                                      \
        SAGE(__VA_ARGS__), ENTT("views", ENTT_VIEWS, __VA_ARGS__), ENTT("group", ENTT_GROUP, __VA_ARGS__), \
            ENTT("storage", ENTT_STORAGE, __VA_ARGS__), ENTT("group storage", ENTT_FUSED, __VA_ARGS__),    \
            ARRAYS(__VA_ARGS__)                                                                            \
    }
#define ONE_STYLE(label, ...)                                                          \
    {                                                                                  \
        SAGE(__VA_ARGS__), ENTT(label, ENTT_STORAGE, __VA_ARGS__), ARRAYS(__VA_ARGS__) \
    }
#define TAG_QUERIES(style)                                                                                \
    {                                                                                                     \
        VARIANT("SAGE", BENCH_SAGE, sage_world, style, .run = query_tag),                                 \
            ENTT("views", ENTT_VIEWS, .run = query_tag), ENTT("storage", ENTT_STORAGE, .run = query_tag), \
            ARRAYS(.run = query_tag)                                                                      \
    }

static const Scenario one_class = {.classes = 1};
static const Scenario some_tagged = {.classes = 4, .tagged = true};

static const bench_row rows[] = {
    {"step_batch", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.6, .config = &one_class,
     .variants = EVERY_STYLE(.run = step)},
    {"step_mixed", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.6,
     .config = &(const Scenario){.classes = 4}, .variants = EVERY_STYLE(.run = step)},
    {"step_ordered", "ns/entity", .target_kind = BENCH_TIMES_FLOOR, .target = 1.15,
     .config = &(const Scenario){.classes = 4, .ordinary_every = 1},
     .variants = {SAGE(.run = step), ENTT("scripts", ENTT_SCRIPTS, .run = step),
                  VARIANT("indirect calls", BENCH_FLOOR, calling_world, 0, .run = step)}},
    {"event_targeted", "ns/event", .target_kind = BENCH_TIMES_PEER, .target = 0.7,
     .config = &(const Scenario){.classes = 1, .targeted = true},
     .variants = ONE_STYLE("dispatcher", .run = send_hits)},
    {"event_broadcast", "ns/delivery", .items = deliveries, .target_kind = BENCH_TIMES_PEER, .target = 0.7,
     .config = &(const Scenario){.classes = 1, .broadcast = true},
     .variants = {VARIANT("SAGE", BENCH_SAGE, sage_world, SAGE_BATCH_HANDLERS, .run = broadcast),
                  ENTT("listeners", ENTT_STORAGE, .run = broadcast), ARRAYS(.run = broadcast)}},
    {"churn", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.5, .config = &one_class,
     .variants = EVERY_STYLE(.run = churn)},
    {"snapshot_restore", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.15, .config = &one_class,
     .variants = ONE_STYLE("memcpy archive", .prepare = step, .run = snapshot_restore)},
    {"rollback_frame", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.65, .config = &one_class,
     .variants = EVERY_STYLE(.run = rollback_frame)},
    {"memory", "bytes/entity", .target_kind = BENCH_AT_MOST, .target = 56, .config = &one_class,
     .variants = ONE_STYLE("registry", .measure = heap_bytes)},
    {"step_plain_loops", "ns/entity", .config = &one_class,
     .variants = {VARIANT("SAGE", BENCH_SAGE, sage_world, SAGE_PLAIN_LOOPS, .run = step),
                  ENTT("group storage", ENTT_FUSED, .run = step), ARRAYS(.run = step)}},
    {"step_workers", "ns/entity", .sizes = {100000, 1000000}, .wall_clock = true, .config = &one_class,
     .variants = {VARIANT("SAGE workers", BENCH_SAGE, sage_world, SAGE_WORKERS, .run = step),
                  VARIANT("SAGE one thread", BENCH_FLOOR, sage_world, 0, .run = step)}},
    {"step_one_in_ten", "ns/entity", .config = &(const Scenario){.classes = 4, .ordinary_every = 10},
     .variants = EVERY_STYLE(.run = step)},
    {"step_50_classes", "ns/entity", .config = &(const Scenario){.classes = MAX_CLASSES},
     .variants = EVERY_STYLE(.run = step)},
    {"event_broadcast_each", "ns/delivery", .items = deliveries, .target_kind = BENCH_TIMES_PEER,
     .target = 1.5, .config = &(const Scenario){.classes = 1, .broadcast = true},
     .variants = ONE_STYLE("listeners", .run = broadcast)},
    {"event_wildcard", "ns/event", .config = &(const Scenario){.classes = 1, .signals = true},
     .variants = ONE_STYLE("dispatcher", .run = send_signals)},
    {"tag_query", "ns/match", .items = tagged_entities, .config = &some_tagged, .variants = TAG_QUERIES(0)},
    {"tag_query_find", "ns/match", .items = tagged_entities, .config = &some_tagged,
     .variants = TAG_QUERIES(SAGE_FIND_IDS)},
    {"snapshot_spawning", "ns/entity", .config = &one_class,
     .variants = ONE_STYLE("memcpy archive", .prepare = step, .run = snapshot_spawning)},
    {"snapshot_pages", "ns/entity", .config = &one_class,
     .variants = {SAGE(.prepare = step, .run = snapshot_restore),
                  ENTT("page copies", ENTT_PAGE_COPIES, .prepare = step, .run = snapshot_restore),
                  ARRAYS(.prepare = step, .run = snapshot_restore)}},
    {"despawn_one", "ns/entity", .config = &one_class, .variants = EVERY_STYLE(.run = despawn_one)},
    {"hash", "ns/entity", .config = &one_class,
     .variants = ONE_STYLE("pools, XXH3", .prepare = step, .run = hash)},
};

const bench_suite bench_core_suite = {rows, SAGE_COUNT(rows)};
