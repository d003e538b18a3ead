// A client that joins a large world, and follows it.
#include "core/crowd.h"

#include <sage/session.h>

#define STEP (1.0 / SAGE_DEFAULT_STEP_RATE)

typedef struct Match {
    Crowd world, copy;
    sage_server *server;
    sage_link *link;
    sage_client *client;
} Match;

static Match connect(size_t n)
{
    Match match = {.world = crowd_with_extras(n),
                   .copy = crowd_empty(n, NULL),
                   .link = sage_link_create(&(sage_link_desc){.conditions = {0}}, NULL)};
    match.server = sage_server_create(&(sage_server_desc){.sim = match.world.sim}, NULL);
    SCALING_REQUIRE(match.link && match.server);
    match.client = sage_client_create(
        &(sage_client_desc){.sim = match.copy.sim, .transport = sage_link_client_end(match.link)}, NULL);
    SCALING_REQUIRE(match.client && !sage_server_accept(match.server, sage_link_server_end(match.link)));
    return match;
}

static void advance(const Match *match)
{
    sage_link_advance(match->link, STEP);
    SCALING_REQUIRE(!sage_server_advance(match->server, STEP, NULL) &&
                    !sage_client_advance(match->client, STEP, NULL));
}

// Sending the state takes more frames as the world grows, so this is a frame once it has arrived.
static void session_frames(scaling_watch *watch, size_t n)
{
    Match match = connect(n);
    while (!sage_client_get_stats(match.client).players) {
        advance(&match);
        SCALING_REQUIRE(sage_client_get_stats(match.client).state != SAGE_CLIENT_CLOSED);
    }
    scaling_start(watch);
    for (int frame = 0; frame < 60; frame++) advance(&match);
    scaling_stop(watch);
    SCALING_REQUIRE(crowd_count(&match.copy, (sage_query){0}) == n);
    sage_server_destroy(match.server);
    sage_client_destroy(match.client);
    sage_link_destroy(match.link);
    crowd_destroy(&match.world);
    crowd_destroy(&match.copy);
}

static const scaling_check checks[] = {SCALING_CHECK_AT(session_frames, 1000)};

const scaling_suite scaling_session_suite = {checks, SAGE_COUNT(checks)};
