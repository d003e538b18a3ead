// Eight players whose sticks move in every tick, so that no guess of the measured client is right.
#include "harness/bench.h"

#include <sage/sage.h>

#include <stdlib.h>
#include <time.h>

enum {
    PLAYERS = 8,
    RING = 64,
    WARM_UP_FRAMES = 90,
    TRAFFIC_FRAMES = 240,
    TRAFFIC_CRATES = 8,
    CRATES_IN_ROW = 10
};
#define STEP (1.0 / 60)

SAGE_ACTION(bench_push, "push", .kind = SAGE_ACTION_TWO_AXIS);

static void push(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_action_state stick = sage_entity_action(self, &bench_push);
    sage_body_add_force(self, (sage_vec3){10 * stick.x, 0, 10 * stick.y});
}
SAGE_BEHAVIOR(bench_pushed, sage_none, SAGE_ON_UPDATE(push));
static SAGE_CLASS(Pusher, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_player, &bench_pushed));
static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, never_sleeps, true)));
static SAGE_CLASS(Marker, SAGE_BEHAVIORS(&sage_player));
static SAGE_GAME(match_game, SAGE_CLASSES(&Pusher, &Crate, &Marker), SAGE_EVENTS(&bench_push));

typedef struct Match {
    sage_scene *scene;
    sage_sim *world, *sims[PLAYERS];
    sage_server *server;
    sage_client *clients[PLAYERS]; // the first is measured
    sage_link *links[PLAYERS];
    bool steers; // whether the first does too
    bool still;  // the others' sticks stay where they are

    // The floor repeats the measured client's restores, steps and snapshots on a twin, with no session.
    sage_sim *twin;
    sage_snapshot *ring[RING];
    sage_action_state inputs[RING][PLAYERS]; // the server's, by tick
    sage_client_stats before, after;
} Match;

static void require(bool succeeded, const sage_error *error)
{
    if (!succeeded) bench_fail("%s", error->message);
}

static sage_sim *create_world(const Match *match)
{
    sage_error error;
    sage_sim *sim =
        sage_world_create(&(sage_world_desc){.sim.game = &match_game, .scene = match->scene}, &error);
    require(sim, &error);
    return sim;
}

static void populate(sage_sim *sim, size_t crates, size_t markers)
{
    for (size_t i = 0; i < PLAYERS + crates; i++) {
        const size_t row = i / CRATES_IN_ROW;
        const sage_vec3 place = {1.5F * (float)(i % CRATES_IN_ROW), 0.5F, 1.5F * (float)row};
        const sage_entity entity = i < PLAYERS
                                       ? SAGE_SPAWN(sim, "Pusher", SAGE_WITH(sage_node, position, place),
                                                    SAGE_WITH(sage_player, index, (uint8_t)i))
                                       : SAGE_SPAWN(sim, "Crate", SAGE_WITH(sage_node, position, place));
        require(entity.id, sage_sim_error(sim));
    }
    for (size_t i = 0; i < markers; i++) require(SAGE_SPAWN(sim, "Marker").id, sage_sim_error(sim));
}

static void advance_client(const Match *match, size_t index)
{
    sage_client *client = match->clients[index];
    require(!sage_client_advance(client, STEP, NULL), sage_client_error(client));
}

// All of a frame but the measured client's part.
static void advance_others(void *subject)
{
    Match *match = subject;
    for (size_t i = 0; i < PLAYERS; i++) sage_link_advance(match->links[i], STEP);
    require(!sage_server_advance(match->server, STEP, NULL), sage_server_error(match->server));
    const uint64_t tick = sage_sim_tick(match->world);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        match->inputs[tick % RING][i] = sage_sim_action(match->world, i, &bench_push);
        const float angle = (match->still ? 0 : (float)(tick % 63) / 10) + (float)i;
        if (i || match->steers)
            sage_client_set_action(match->clients[i], &bench_push,
                                   (sage_action_value){.x = sage_cosf(angle), .y = sage_sinf(angle)});
        if (i) advance_client(match, i);
    }
}

static void advance_measured(void *subject)
{
    advance_client(subject, 0);
}

static void advance_all(void *subject)
{
    Match *match = subject;
    match->before = sage_client_get_stats(match->clients[0]);
    advance_others(match);
    advance_measured(match);
    match->after = sage_client_get_stats(match->clients[0]);
}

static Match *open_match(size_t crates, size_t markers, sage_link_conditions conditions,
                         uint32_t correction_ticks)
{
    Match *match = bench_allocate(1, sizeof *match);
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory for a scene"};
    const sage_collider floor = {.shape = {.size = {2000, 2, 2000}, .center = {0, -1, 0}}};
    match->scene = sage_scene_create(NULL, NULL);
    require(match->scene && !sage_scene_add_collider(match->scene, &floor, NULL, &error), &error);
    match->world = create_world(match);
    populate(match->world, crates, markers);
    match->server =
        sage_server_create(&(sage_server_desc){.sim = match->world, .max_players = PLAYERS}, &error);
    require(match->server, &error);
    for (size_t i = 0; i < PLAYERS; i++) {
        // The others are beside the server and wait for it, which spares the benchmark their rollbacks.
        match->links[i] = sage_link_create(
            &(sage_link_desc){.conditions = i ? (sage_link_conditions){0} : conditions}, &error);
        require(match->links[i], &error);
        match->sims[i] = create_world(match);
        match->clients[i] =
            sage_client_create(&(sage_client_desc){.sim = match->sims[i],
                                                   .transport = sage_link_client_end(match->links[i]),
                                                   .input_delay = i ? 8 : 0,
                                                   .correction_ticks = correction_ticks},
                               &error);
        require(match->clients[i], &error);
        require(!sage_server_accept(match->server, sage_link_server_end(match->links[i])),
                sage_server_error(match->server));
    }
    while (match->after.players != (1U << PLAYERS) - 1) {
        advance_all(match);
        require(match->after.state != SAGE_CLIENT_CLOSED, sage_client_error(match->clients[0]));
    }
    for (int i = 0; i < WARM_UP_FRAMES; i++) advance_all(match);
    return match;
}

static void destroy(void *subject)
{
    Match *match = subject;
    if (sage_server_get_stats(match->server).resyncs) bench_fail("a client diverged");
    sage_server_destroy(match->server);
    for (size_t i = 0; i < PLAYERS; i++) {
        sage_client_destroy(match->clients[i]);
        sage_sim_destroy(match->sims[i]);
        sage_link_destroy(match->links[i]);
    }
    for (size_t i = 0; i < RING; i++) sage_snapshot_destroy(match->ring[i]);
    sage_sim_destroy(match->twin);
    sage_sim_destroy(match->world);
    sage_scene_release(match->scene);
    free(match);
}

// ---- session_frame ----

static void advance_twin(void *subject)
{
    Match *match = subject;
    sage_sim *twin = match->twin;
    const uint64_t rerun = match->after.rerun_steps - match->before.rerun_steps;
    if (rerun)
        require(!sage_sim_restore(twin, match->ring[(sage_sim_tick(twin) - rerun) % RING]),
                sage_sim_error(twin));
    for (uint64_t tick = sage_sim_tick(twin) + 1; tick <= match->after.tick; tick++) {
        // Past the confirmed tick the guess is that nothing changes.
        for (uint8_t i = 0; i < PLAYERS && tick <= match->after.confirmed_tick; i++) {
            const sage_action_state input = match->inputs[tick % RING][i];
            SAGE_POST(sage_sim_bus(twin), "input", bench_push,
                      (sage_action_value){input.x, input.y, false, i});
        }
        require(!sage_sim_step(twin) && !sage_sim_snapshot(twin, match->ring[tick % RING]),
                sage_sim_error(twin));
    }
}

static void *create_frame(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    Match *match = open_match(n, 0, (sage_link_conditions){.delay = 0.075}, 1);
    sage_sim *twin = match->twin = create_world(match);
    for (size_t i = 0; i < RING; i++) {
        match->ring[i] = sage_snapshot_create(twin);
        require(match->ring[i], sage_sim_error(twin));
    }
    const uint64_t start = sage_sim_tick(match->world);
    sage_snapshot *first = match->ring[start % RING];
    require(!sage_sim_snapshot(match->world, first), sage_sim_error(match->world));
    require(!sage_sim_restore(twin, first) && !sage_sim_snapshot(twin, first), sage_sim_error(twin));
    while (match->after.confirmed_tick < start) advance_all(match);
    match->before = match->after;
    advance_twin(match);
    return match;
}

static uint64_t client_hash(void *subject)
{
    return sage_sim_hash(((Match *)subject)->sims[0]);
}

static uint64_t twin_hash(void *subject)
{
    return sage_sim_hash(((Match *)subject)->twin);
}

// ---- session_aiming ----

typedef struct Aiming {
    uint32_t correction_ticks;
    bool still;
} Aiming;

static void *create_aiming(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row;
    const Aiming *aiming = variant->config;
    Match *match = open_match(n, 0, (sage_link_conditions){.delay = 0.075}, aiming->correction_ticks);
    match->still = aiming->still;
    for (int i = 0; i < RING; i++) advance_all(match);
    return match;
}

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// Frames differ, so this is their mean.
static double measure_aiming(void *subject)
{
    double seconds = 0;
    for (int i = 0; i < TRAFFIC_FRAMES; i++) {
        advance_others(subject);
        const double begun = thread_seconds();
        advance_measured(subject);
        seconds += thread_seconds() - begun;
    }
    return seconds / TRAFFIC_FRAMES * 1e6;
}

// ---- session_downstream ----

static void *create_traffic(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    return open_match(TRAFFIC_CRATES, n, (sage_link_conditions){.delay = 0.075, .jitter = 0.03, .loss = 0.05},
                      0);
}

// As sent, so lost messages count. The others lose none, so theirs is what they received.
static uint64_t sent_to_measured(const Match *match)
{
    uint64_t bytes = sage_server_get_stats(match->server).bytes_sent;
    for (size_t i = 1; i < PLAYERS; i++) bytes -= sage_client_get_stats(match->clients[i]).bytes_received;
    return bytes;
}

static double measure_traffic(void *subject)
{
    Match *match = subject;
    match->steers = true;
    const uint64_t before = sent_to_measured(match);
    for (int i = 0; i < TRAFFIC_FRAMES; i++) advance_all(match);
    return (double)(sent_to_measured(match) - before) / (TRAFFIC_FRAMES * STEP);
}

static double one_item(size_t n)
{
    (void)n;
    return 1;
}

static const bench_row rows[] = {
    {.name = "session_frame",
     .unit = "us/frame",
     .sizes = {100},
     .items = one_item,
     .target_kind = BENCH_TIMES_FLOOR,
     .target = 1.25,
     .target_size = 100,
     .variants = {{"SAGE", BENCH_SAGE, .create = create_frame, .prepare = advance_others,
                   .run = advance_measured, .checksum = client_hash, .destroy = destroy},
                  {"no session", BENCH_FLOOR, .create = create_frame, .prepare = advance_all,
                   .run = advance_twin, .checksum = twin_hash, .destroy = destroy}}},
    {.name = "session_aiming",
     .unit = "us/frame",
     .sizes = {100},
     .items = one_item,
     .variants = {{"SAGE", BENCH_SAGE, &(const Aiming){0}, create_aiming, .measure = measure_aiming,
                   .destroy = destroy},
                  {"every frame", BENCH_PEER, &(const Aiming){.correction_ticks = 1}, create_aiming,
                   .measure = measure_aiming, .destroy = destroy},
                  {"sticks at rest", BENCH_FLOOR, &(const Aiming){.still = true}, create_aiming,
                   .measure = measure_aiming, .destroy = destroy}}},
    {.name = "session_downstream",
     .unit = "bytes/s",
     .sizes = {100, 10000},
     .items = one_item,
     .target_kind = BENCH_AT_MOST,
     .target = 8000,
     .target_size = BENCH_EVERY_SIZE,
     .variants = {{"SAGE", BENCH_SAGE, .create = create_traffic, .measure = measure_traffic,
                   .destroy = destroy}}},
};

const bench_suite bench_session_suite = {rows, SAGE_COUNT(rows)};
