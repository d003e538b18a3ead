// Plays a match over a bad network, in memory, with the determinism check on at the server.
#include "game.h"
#include "grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLAYERS = 2, FRAMES = 1200 };
#define FRAME_SECONDS (1.0 / 60)

typedef struct {
    sage_link *link;
    sage_sim *sim;
    sage_client *client;
} Player;

static void require(bool done, const sage_error *error)
{
    if (done) return;
    (void)fprintf(stderr, "pasture: %s\n", error->message);
    exit(1);
}

static Player join(sage_server *server, uint64_t seed)
{
    sage_error error;
    const sage_link_desc network = {.conditions = {.delay = 0.075, .jitter = 0.03, .loss = 0.05},
                                    .seed = seed};
    Player player = {.link = sage_link_create(&network, &error)};
    require(player.link, &error);
    require(!sage_server_accept(server, sage_link_server_end(player.link)), sage_server_error(server));
    player.sim = pasture_create(&error);
    require(player.sim, &error);
    player.client = sage_client_create(
        &(sage_client_desc){.sim = player.sim, .transport = sage_link_client_end(player.link)}, &error);
    require(player.client, &error);
    return player;
}

static void play(const Player *player, int number, int frame)
{
    const int turns = frame / 20 * (number + 1);
    const sage_action_value stick = {
        .x = sage_cosf(0.4F * (float)turns), .y = sage_sinf(0.4F * (float)turns), .down = true};
    sage_link_advance(player->link, FRAME_SECONDS);
    require(!sage_client_set_action(player->client, &run, stick) &&
                !sage_client_advance(player->client, FRAME_SECONDS, NULL),
            sage_client_error(player->client));
}

int main(void)
{
    sage_error error;
    sage_sim *sim = pasture_create(&error);
    require(sim, &error);
    sage_sim_check_determinism(sim, true);
    sage_server *server = sage_server_create(&(sage_server_desc){.sim = sim}, &error);
    require(server, &error);
    Player players[PLAYERS];
    for (int i = 0; i < PLAYERS; i++) players[i] = join(server, (uint64_t)i);

    for (int frame = 0; frame < FRAMES; frame++) {
        require(!sage_server_advance(server, FRAME_SECONDS, NULL), sage_server_error(server));
        for (int i = 0; i < PLAYERS; i++) play(&players[i], i, frame);
    }

    const Tally tally = pasture_tally(sim);
    printf("%" PRIu32 " meals, %" PRIu32 " frights, %zu bare cells\n", tally.meals, tally.frights,
           grid_bare_cells(sim));
    for (int i = 0; i < PLAYERS; i++) {
        const sage_client_stats stats = sage_client_get_stats(players[i].client);
        printf("player %d: %" PRIu64 " ticks confirmed, %" PRIu64 " rollbacks, %" PRIu64
               " resynchronizations\n",
               i, stats.confirmed_tick, stats.rollbacks, stats.resyncs);
        sage_client_destroy(players[i].client);
        sage_sim_destroy(players[i].sim);
    }
    sage_server_destroy(server);
    for (int i = 0; i < PLAYERS; i++) sage_link_destroy(players[i].link);
    sage_sim_destroy(sim);
    return 0;
}
