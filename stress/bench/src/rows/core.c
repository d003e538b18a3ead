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
    uint8_t *tagged; // which of each TAGGED_EVERY entities carries the tag
    const Scenario *scenario;
} Subject;

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    const Contender *contender = variant->config;
    Subject *subject = bench_allocate(1, sizeof *subject);
    *subject = (Subject){.kind = contender->kind,
                         .scenario = row->config,
                         .n = n,
                         .handles = bench_allocate(n, sizeof(uint64_t))};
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
    free(subject->tagged);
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

// Returns the indices of those that it replaced.
static const uint32_t *replace_and_step(Subject *subject, size_t count)
{
    if (!subject->victims) draw_victims(subject, count); // the first run is not timed
    const uint32_t *victims = subject->victims + subject->runs++ % subject->victim_lists * count;
    subject->kind->replace(subject->world, victims, count);
    subject->kind->step(subject->world);
    return victims;
}

// Replaces a hundredth of the entities and steps. The new ones get their tags back, and a hundredth of all
// tags move to another entity.
static void change_and_retag(void *user)
{
    Subject *subject = user;
    if (!subject->tagged) {
        subject->tagged = bench_allocate(subject->n / TAGGED_EVERY + 1, 1);
        for (size_t i = 0; i < subject->n; i++)
            if (recruit(subject->scenario, i, subject->n).tagged)
                subject->tagged[i / TAGGED_EVERY] = (uint8_t)(i % TAGGED_EVERY);
    }
    const size_t count = subject->n / 100 + 1;
    const uint32_t *victims = replace_and_step(subject, count);
    for (size_t i = 0; i < count; i++)
        if (subject->tagged[victims[i] / TAGGED_EVERY] == victims[i] % TAGGED_EVERY)
            subject->kind->set_tag(subject->world, victims[i], true);
    for (size_t i = 0; i < count / TAGGED_EVERY; i++) {
        const uint64_t bits = scramble(subject->runs << 32 | i);
        const size_t ten = (uint32_t)bits % (subject->n / TAGGED_EVERY);
        subject->kind->set_tag(subject->world, ten * TAGGED_EVERY + subject->tagged[ten], false);
        subject->tagged[ten] = (uint8_t)((bits >> 32) % TAGGED_EVERY);
        subject->kind->set_tag(subject->world, ten * TAGGED_EVERY + subject->tagged[ten], true);
    }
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
#define SAGE(label, style, ...) VARIANT("SAGE" label, BENCH_SAGE, sage_world, style, __VA_ARGS__)
#define ENTT(label, style, ...) VARIANT("EnTT " label, BENCH_PEER, entt_world, style, __VA_ARGS__)
#define ARRAYS(label, style, ...) VARIANT("plain arrays" label, BENCH_FLOOR, array_world, style, __VA_ARGS__)

// Wherever a step is timed, every side runs both kinds of kernel. `more` is added to EnTT's styles.
#define BOTH_KERNELS(more, ...)                                                                             \
    SAGE("", 0, __VA_ARGS__), SAGE(", wide", WIDE_KERNELS, __VA_ARGS__),                                    \
        ENTT("storage", ENTT_STORAGE | (more), __VA_ARGS__),                                                \
        ENTT("storage, wide", ENTT_STORAGE | WIDE_KERNELS | (more), __VA_ARGS__),                           \
        ENTT("group storage", ENTT_GROUP | ENTT_STORAGE | (more), __VA_ARGS__), ARRAYS("", 0, __VA_ARGS__), \
        ARRAYS(", wide", WIDE_KERNELS, __VA_ARGS__)
#define EVERY_STEP(...) \
    BOTH_KERNELS(0, __VA_ARGS__), ENTT("views", 0, __VA_ARGS__), ENTT("group", ENTT_GROUP, __VA_ARGS__)
#define EVERY_REPLACE(...)                                                                           \
    EVERY_STEP(__VA_ARGS__),                                                                         \
        VARIANT("EnTT in place", BENCH_PEER, entt_in_place_world, ENTT_STORAGE, __VA_ARGS__),        \
        VARIANT("EnTT in place, wide", BENCH_PEER, entt_in_place_world, ENTT_STORAGE | WIDE_KERNELS, \
                __VA_ARGS__)
#define ONE_STYLE(label, style, ...) \
    SAGE("", style, __VA_ARGS__), ENTT(label, ENTT_STORAGE | (style), __VA_ARGS__), ARRAYS("", 0, __VA_ARGS__)
#define SAGE_QUERIES(...)                                                            \
    SAGE(" each with state", 0, __VA_ARGS__), SAGE(" runs", SAGE_RUNS, __VA_ARGS__), \
        SAGE(" each", SAGE_EACH_ID, __VA_ARGS__), SAGE(" find", SAGE_FIND_IDS, __VA_ARGS__)
#define ENTT_QUERIES(...)                                                      \
    ENTT("views", 0, __VA_ARGS__), ENTT("storage", ENTT_STORAGE, __VA_ARGS__), \
        VARIANT("EnTT owning group", BENCH_PEER, entt_world, ENTT_TAG_GROUP, __VA_ARGS__)

static const Scenario one_class = {.classes = 1};
static const Scenario listening = {.classes = 1, .broadcast = true};
static const Scenario some_tagged = {.classes = 4, .tagged = true};

static const bench_row rows[] = {
    {"step_batch", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 1.05, .config = &one_class,
     .variants = {EVERY_STEP(.run = step)}},
    {"step_mixed", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 1.05,
     .config = &(const Scenario){.classes = 4}, .variants = {EVERY_STEP(.run = step)}},
    {"step_ordered", "ns/entity", .target_kind = BENCH_TIMES_FLOOR, .target = 1.15,
     .config = &(const Scenario){.classes = 4, .ordinary_every = 1},
     .variants = {SAGE("", 0, .run = step), ENTT("scripts", ENTT_SCRIPTS, .run = step),
                  VARIANT("indirect calls", BENCH_FLOOR, calling_world, 0, .run = step)}},
    {"event_targeted", "ns/event", .target_kind = BENCH_TIMES_PEER, .target = 0.8,
     .config = &(const Scenario){.classes = 1, .targeted = true},
     .variants = {ONE_STYLE("dispatcher", 0, .run = send_hits)}},
    {"event_wildcard", "ns/event", .target_kind = BENCH_TIMES_PEER, .target = 1.0,
     .config = &(const Scenario){.classes = 1, .signals = true},
     .variants = {ONE_STYLE("dispatcher", 0, .run = send_signals),
                  ENTT("one queue", ENTT_ONE_QUEUE, .run = send_signals)}},
    {"tag_query", "ns/match", .items = tagged_entities, .target_kind = BENCH_TIMES_PEER, .target = 1.2,
     .config = &some_tagged,
     .variants = {SAGE_QUERIES(.run = query_tag), ENTT_QUERIES(.run = query_tag),
                  ARRAYS("", 0, .run = query_tag)}},
    {"churn", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 0.6, .config = &one_class,
     .variants = {EVERY_REPLACE(.run = churn)}},
    {"rollback_frame", "ns/entity", .target_kind = BENCH_TIMES_PEER, .target = 1.05, .config = &one_class,
     .variants = {BOTH_KERNELS(ENTT_PAGE_COPIES, .run = rollback_frame)}},
    {"memory", "bytes/entity", .target_kind = BENCH_AT_MOST, .target = 56, .config = &one_class,
     .variants = {ONE_STYLE("registry", 0, .measure = heap_bytes)}},
    {"step_workers", "ns/entity", .sizes = {100000, 1000000}, .wall_clock = true, .config = &one_class,
     .variants = {SAGE(" workers", SAGE_WORKERS | WIDE_KERNELS, .run = step),
                  VARIANT("SAGE one thread", BENCH_FLOOR, sage_world, WIDE_KERNELS, .run = step)}},
    {"step_one_in_ten", "ns/entity", .config = &(const Scenario){.classes = 4, .ordinary_every = 10},
     .variants = {EVERY_STEP(.run = step)}},
    {"step_50_classes", "ns/entity", .config = &(const Scenario){.classes = MAX_CLASSES},
     .variants = {EVERY_STEP(.run = step)}},
    {"event_broadcast", "ns/delivery", .items = deliveries, .config = &listening,
     .variants = {ONE_STYLE("one listener", BATCH_HANDLERS, .run = broadcast)}},
    {"event_broadcast_each", "ns/delivery", .items = deliveries, .target_kind = BENCH_TIMES_PEER,
     .target = 1.5, .config = &listening, .variants = {ONE_STYLE("listeners", 0, .run = broadcast)}},
    {"tag_query_changing", "ns/match", .items = tagged_entities, .config = &some_tagged,
     .variants = {SAGE_QUERIES(.prepare = change_and_retag, .run = query_tag),
                  ENTT_QUERIES(.prepare = change_and_retag, .run = query_tag)}},
    {"snapshot_restore", "ns/entity", .config = &one_class,
     .variants = {ONE_STYLE("page copies", ENTT_PAGE_COPIES, .prepare = step, .run = snapshot_restore),
                  ENTT("memcpy archive", ENTT_STORAGE, .prepare = step, .run = snapshot_restore)}},
    {"snapshot_spawning", "ns/entity", .config = &one_class,
     .variants = {ONE_STYLE("page and id copies", ENTT_PAGE_COPIES | ENTT_ID_COPIES, .prepare = step,
                            .run = snapshot_spawning),
                  ENTT("memcpy archive", ENTT_STORAGE, .prepare = step, .run = snapshot_spawning)}},
    {"despawn_one", "ns/entity", .config = &one_class, .variants = {EVERY_REPLACE(.run = despawn_one)}},
    {"hash", "ns/entity", .config = &one_class,
     .variants = {ONE_STYLE("pools, XXH3", 0, .prepare = step, .run = hash)}},
};

const bench_suite bench_core_suite = {rows, SAGE_COUNT(rows)};
