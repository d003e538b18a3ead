// How many Arena rooms of eight players one core can serve at 60 ticks a second. Bots play on a real server
// over loopback, half by UDP and half by WebSocket, and the CPU time of the server's threads is counted.
// The floor is the same with no encryption.
#include "harness/bench.h"
#include "rows/encryption.h"

#include "arena.h"

#include <sage/net.h>
#include <sage/rooms.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROOMS 3
#define CLIENTS (ROOMS * MAX_PLAYERS)
#define TICKS (ROOMS * 3 * TICKS_A_SECOND)
#define TURNS 8
#define PATIENCE 60

typedef struct {
    sage_rooms *rooms;
    sage_engine *bots[CLIENTS];
    atomic_uint ticks; // of full rooms
} Venue;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// The bots run on this thread, and the server on all the others.
static double server_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static bool count_tick(void *user, sage_room *room)
{
    Venue *venue = user;
    if (sage_server_get_stats(room->server).players == (1U << MAX_PLAYERS) - 1) venue->ticks++;
    return true;
}

static sage_engine *add_bot(const sage_rooms *rooms, bool encrypted, int index)
{
    const sage_ports ports = sage_rooms_ports(rooms);
    char address[128];
    char room[16];
    if (index % 2 && !encrypted)
        snprintf(address, sizeof address, "ws://127.0.0.1:%d", ports.websocket);
    else
        snprintf(address, sizeof address, "%s://127.0.0.1:%d#%s", index % 2 ? "wss" : "udp",
                 index % 2 ? ports.websocket : ports.enet, sage_rooms_fingerprint(rooms));
    snprintf(room, sizeof room, "%d", index / MAX_PLAYERS);
    sage_error error;
    sage_connect_desc desc = {.client = {.room = room, .input_delay = 4, .timeout_seconds = PATIENCE}};
    sage_engine *engine = sage_engine_create(&arena_app, NULL, &error);
    if (!engine || sage_net_connect(address, NULL, &desc.client.transport, &error))
        bench_fail("%s", error.message);
    if (sage_engine_connect(engine, &desc) || sage_engine_start(engine))
        bench_fail("%s", sage_engine_error(engine)->message);
    return engine;
}

static Venue *open_venue(bool encrypted)
{
    Venue *venue = bench_allocate(1, sizeof *venue);
    char certificate[] = "/tmp/sage-bench-XXXXXX";
    bench_write_certificate(certificate);
    bench_encrypt_udp(encrypted);
    sage_error error;
    const sage_rooms_desc desc = {.app = &arena_app,
                                  .tick = count_tick,
                                  .user = venue,
                                  .threads = 1,
                                  .timeout_seconds = PATIENCE,
                                  .certificate = encrypted ? certificate : NULL};
    venue->rooms = sage_rooms_create(&desc, &error);
    remove(certificate);
    if (!venue->rooms) bench_fail("%s", error.message);
    for (int i = 0; i < CLIENTS; i++) venue->bots[i] = add_bot(venue->rooms, encrypted, i);
    return venue;
}

// Runs the bots for a frame, and gives how many are in a match.
static int play(Venue *venue, double *last)
{
    const double wait = *last + 1.0 / TICKS_A_SECOND - seconds_on(CLOCK_MONOTONIC);
    if (wait > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(wait * 1e9)}, NULL);
    const double now = seconds_on(CLOCK_MONOTONIC);
    int playing = 0;
    for (int i = 0; i < CLIENTS; i++) {
        sage_engine *engine = venue->bots[i];
        if (sage_engine_frame(engine, now - *last)) bench_fail("%s", sage_engine_error(engine)->message);
        sage_client *client = sage_engine_client(engine);
        const sage_client_stats stats = sage_client_get_stats(client);
        if (stats.state == SAGE_CLIENT_CLOSED) bench_fail("%s", sage_client_error(client)->message);
        if (stats.resyncs) bench_fail("a bot's state differed from the server's");
        play_as_bot(client, sage_engine_sim(engine));
        playing += stats.players == (1U << MAX_PLAYERS) - 1;
    }
    *last = now;
    return playing;
}

static double rooms_a_core(bool encrypted)
{
    Venue *venue = open_venue(encrypted);
    double last = seconds_on(CLOCK_MONOTONIC);
    while (play(venue, &last) < CLIENTS) continue;
    const unsigned first_tick = venue->ticks;
    const double begun = server_seconds();
    while (venue->ticks - first_tick < TICKS) play(venue, &last);
    const double figure = (double)(venue->ticks - first_tick) / TICKS_A_SECOND / (server_seconds() - begun);
    for (int i = 0; i < CLIENTS; i++) sage_engine_destroy(venue->bots[i]);
    sage_rooms_destroy(venue->rooms);
    free(venue);
    return figure;
}

// By role. The two take turns, so that a change in the machine's speed reaches both.
static double means[BENCH_ROLE_COUNT];

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    if (variant != row->variants) return &means[variant->role];
    const int turns = n == row->target_size ? TURNS : 1; // no other size is judged
    means[BENCH_SAGE] = means[BENCH_FLOOR] = 0;
    for (int i = 0; i < 2 * turns; i++) {
        const bool encrypted = i % 4 == 1 || i % 4 == 2;
        means[encrypted ? BENCH_SAGE : BENCH_FLOOR] += rooms_a_core(encrypted) / turns;
    }
    return &means[variant->role];
}

static double measure(void *mean)
{
    return *(const double *)mean;
}

static double whole(size_t n)
{
    (void)n;
    return 1;
}

static const bench_row rows[] = {{
    .name = "server_rooms",
    .unit = "rooms/core",
    .sizes = {MAX_PLAYERS},
    .items = whole,
    .target_kind = BENCH_SHARE_OF_FLOOR,
    .target = 0.85,
    .target_size = MAX_PLAYERS,
    .variants = {{.name = "sage", .role = BENCH_SAGE, .create = create, .measure = measure},
                 {.name = "unencrypted", .role = BENCH_FLOOR, .create = create, .measure = measure}},
}};

const bench_suite bench_rooms_suite = {rows, SAGE_COUNT(rows)};
