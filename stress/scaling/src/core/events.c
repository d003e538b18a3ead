// Emitting, draining, subscribers, and attaching to a bus.
#include "core/crowd.h"

#include <stdlib.h>

static void count_event(void *count, const sage_event *event)
{
    (void)event;
    ++*(size_t *)count;
}

static sage_reply receive(void *count, const sage_event *event)
{
    count_event(count, event);
    return SAGE_PASS;
}

static sage_token register_numbered(sage_bus *bus, size_t number, size_t *heard)
{
    const Name name = crowd_name(number);
    const sage_token token = sage_bus_register(
        bus, &(sage_subscriber){name.text, receive, heard, (const char *[]){"crowd:*", NULL}});
    SCALING_REQUIRE(token.bus);
    return token;
}

static void send_to_ids(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) SAGE_SEND(crowd.members[i], crowd.members[crowd.shuffled[i]].id, ping);
    SCALING_REQUIRE(!sage_bus_drain(crowd.bus));
    scaling_stop(watch);
    SCALING_REQUIRE(SAGE_GET(crowd.members[0], drift)->pings == 1);
    crowd_destroy(&crowd);
}

static void send_to_names(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    size_t heard = 0;
    for (size_t i = 0; i < n; i++) register_numbered(crowd.bus, i, &heard);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        SAGE_SEND_NAMED(crowd.members[i], crowd_name(crowd.shuffled[i]).text, ping);
    SCALING_REQUIRE(!sage_bus_drain(crowd.bus));
    scaling_stop(watch);
    SCALING_REQUIRE(heard == n);
    crowd_destroy(&crowd);
}

static void drain_after_each_event(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    size_t heard = 0;
    register_numbered(crowd.bus, 0, &heard);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        SAGE_EMIT(crowd.members[i], report);
        sage_bus_drain(crowd.bus);
    }
    scaling_stop(watch);
    SCALING_REQUIRE(heard == n);
    crowd_destroy(&crowd);
}

// Subscribers and entities take turns, so the broadcast changes sides for each.
static void broadcast_to_both_sides(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    size_t heard = 0;
    for (size_t i = 0; i < n; i++) {
        crowd.members[i] = SAGE_SPAWN(crowd.sim, crowd_game.classes[i % 4]->name);
        sage_bus_on(crowd.bus, "crowd:ping", count_event, &heard);
    }
    scaling_start(watch);
    SAGE_POST(crowd.bus, "level", ping);
    sage_bus_drain(crowd.bus);
    scaling_stop(watch);
    SCALING_REQUIRE(heard == n && SAGE_GET(crowd.members[0], drift)->pings == 1);
    crowd_destroy(&crowd);
}

// Most listeners come and go, so an event must not cost what they did.
static void broadcast_after_despawns(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    for (size_t i = 1; i < n; i++) sage_entity_despawn(crowd.members[i]);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) SAGE_POST(crowd.bus, "level", ping);
    sage_bus_drain(crowd.bus);
    scaling_stop(watch);
    SCALING_REQUIRE((size_t)SAGE_GET(crowd.members[0], drift)->pings == n);
    crowd_destroy(&crowd);
}

static void subscribe_and_tear_down(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    sage_token *tokens = calloc(n, sizeof *tokens);
    SCALING_REQUIRE(tokens);
    size_t heard = 0;
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) tokens[i] = register_numbered(crowd.bus, i, &heard);
    for (size_t i = 0; i < n; i++) {
        sage_token_teardown(tokens[crowd.shuffled[i]]);
        tokens[crowd.shuffled[i]] = sage_bus_on(crowd.bus, "crowd:*", count_event, &heard);
    }
    for (size_t i = 1; i < n; i++) sage_token_teardown(tokens[i]);
    for (size_t i = 0; i < n; i++) SAGE_POST(crowd.bus, "level", report);
    sage_bus_drain(crowd.bus);
    scaling_stop(watch);
    SCALING_REQUIRE(heard == n);
    free(tokens);
    crowd_destroy(&crowd);
}

static void attach_and_detach(scaling_watch *watch, size_t n)
{
    sage_schema *schema = sage_schema_create(&crowd_game, NULL, NULL);
    sage_bus *shared = sage_bus_create(&(sage_bus_desc){.schema = schema}, NULL);
    SCALING_REQUIRE(shared);
    Crowd crowd = crowd_empty(n, shared);
    size_t heard = 0;
    for (size_t i = 0; i < n; i++) {
        register_numbered(shared, i, &heard);
        register_numbered(crowd.bus, n + i, &heard);
        const Name name = crowd_name(2 * n + i);
        SAGE_SEND_NAMED(SAGE_SPAWN_AS(crowd.sim, "Walker", name.text), name.text, ping);
        sage_bus_emit(shared, &(sage_event){.type = &ping, .target_name = name.text});
    }
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_attach(crowd.sim) && !sage_sim_detach(crowd.sim));
    scaling_stop(watch);
    SCALING_REQUIRE(sage_bus_get_stats(crowd.bus).waiting == n);
    crowd_destroy(&crowd);
    sage_bus_destroy(shared);
    sage_schema_destroy(schema);
}

static const scaling_check checks[] = {
    SCALING_CHECK(send_to_ids),
    SCALING_CHECK(send_to_names),
    SCALING_CHECK(drain_after_each_event),
    SCALING_CHECK(broadcast_to_both_sides),
    SCALING_CHECK(broadcast_after_despawns),
    SCALING_CHECK(subscribe_and_tear_down),
    SCALING_CHECK(attach_and_detach),
};

const scaling_suite scaling_event_suite = {checks, SAGE_COUNT(checks)};
