#include "match.h"

SAGE_ACTION(run_action, "run", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(hop_action, "hop");
SAGE_ACTION(gear_action, "gear", .kind = SAGE_ACTION_ANALOG, .max = 9);
SAGE_EVENT(runner_hopped, "runner:hopped", float);
static SAGE_STRUCT(Line, text, volume, shouted);
SAGE_COMMAND(say_command, "runner:say", Line);
SAGE_COMMAND(buy_command, "runner:buy", uint32_t);

static sage_entity find_runner(sage_sim *sim, int player, char id[SAGE_NAME_SIZE])
{
    snprintf(id, SAGE_NAME_SIZE, "runner-%d", player);
    return sage_sim_find_id(sim, id);
}

const Running *runner_of(sage_sim *sim, int player)
{
    char id[SAGE_NAME_SIZE];
    const sage_entity runner = find_runner(sim, player, id);
    return runner.id ? SAGE_GET(runner, running) : NULL;
}

static void run(sage_entity self, Running *state)
{
    const match_quirk *quirk = sage_sim_data(self.sim);
    const uint64_t tick = sage_sim_tick(self.sim);
    const sage_action_state stick = sage_entity_action(self, &run_action);
    state->x += stick.x;
    state->y += stick.y + (quirk->always || quirk->nudge_at == tick ? 100.0F : 0.0F);
    state->gear = sage_entity_action(self, &gear_action).x;
    if (!sage_entity_action(self, &hop_action).pressed) return;
    state->hops_seen++;
    state->hopped_at = tick;
    SAGE_EMIT(self, runner_hopped, state->x);
}

static sage_reply hear_player(sage_entity self, Running *state, const sage_event *event)
{
    if (event->type == &hop_action) state->hops_heard += SAGE_PAYLOAD(event, hop_action)->down;
    if (event->type == &gear_action) state->gears += SAGE_PAYLOAD(event, gear_action)->x;
    if (event->type != &buy_command) return SAGE_PASS;
    state->purchases++;
    state->last_purchase = *SAGE_PAYLOAD(event, buy_command);
    state->bought_at = sage_sim_tick(self.sim);
    return SAGE_PASS;
}

static sage_reply seat_runner(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    const sage_session_leave *leave = SAGE_PAYLOAD(event, sage_session_left);
    char id[SAGE_NAME_SIZE];
    const sage_entity runner = find_runner(self.sim, join ? join->player : leave->player, id);
    if (join && !join->returning)
        SAGE_SPAWN_AS(self.sim, "Runner", id, SAGE_WITH(sage_player, index, join->player));
    if (leave && !leave->seat_held) sage_entity_despawn(runner);
    return SAGE_PASS;
}

static SAGE_STRUCT(Running, x, y, gear, hops_seen, hops_heard, hopped_at, purchases, last_purchase, bought_at,
                   gears);
SAGE_BEHAVIOR(running, Running, SAGE_ON_UPDATE(run),
              SAGE_ON_EVENT(hear_player, "action:hop", "action:gear", "runner:buy"));
SAGE_BEHAVIOR(runner_seating, sage_none, SAGE_ON_EVENT(seat_runner, "session:*"));
static SAGE_CLASS(Lobby, SAGE_BEHAVIORS(&runner_seating));
static SAGE_CLASS(Runner, SAGE_BEHAVIORS(&sage_player, &running));
static SAGE_CLASS(Rock, SAGE_BEHAVIORS(&sage_named));
SAGE_GAME(runner_game, SAGE_CLASSES(&Lobby, &Runner, &Rock),
          SAGE_EVENTS(&run_action, &hop_action, &gear_action, &runner_hopped, &say_command, &buy_command),
          SAGE_INCLUDES(&sage_session_game));

static sage_sim *make_runner_sim(match *m, const match_quirk *quirk)
{
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &runner_game,
                                                     .data = quirk,
                                                     .level = "track",
                                                     .allocator = test_heap_allocator(&m->heap),
                                                     .logger = test_log_logger(&m->log)},
                                    NULL);
    assert_non_null(sim);
    if (quirk != &m->quirk) return sim; // a client's world must come from the server
    assert_true(SAGE_SPAWN(sim, "Lobby").id);
    for (uint32_t i = 0; i < m->rocks; i++) {
        char name[SAGE_NAME_SIZE] = "";
        snprintf(name, sizeof name, "the rock that has the number %u", i);
        // Names that no packing can shorten much.
        for (size_t at = 0; m->noisy && at < sizeof name - 1; at++)
            name[at] = (char)(1 + sage_hash_u64(sage_hash_u64(sage_hash_u64(0, i), at), 0) % 255);
        assert_true(SAGE_SPAWN(sim, "Rock", SAGE_WITH_TEXT(sage_named, name, name)).id);
    }
    return sim;
}

static void trace_roster(void *user, const sage_event *event)
{
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    const sage_session_leave *leave = SAGE_PAYLOAD(event, sage_session_left);
    if (join) test_trace_add(user, "+%u%s%s", join->player, join->name, join->returning ? "!" : "");
    if (leave)
        test_trace_add(user, "-%u:%s%s", leave->player, sage_drop_reason_name(leave->reason),
                       leave->seat_held ? ":held" : "");
}

void match_trace_roster(sage_bus *bus, test_trace *trace)
{
    assert_non_null(sage_bus_on(bus, "session:*", trace_roster, trace).bus);
}

static void trace_drop(void *user, int player, sage_drop_reason reason, const char *message)
{
    match *m = user;
    test_trace_add(&m->drops, "%d:%s", player, sage_drop_reason_name(reason));
    snprintf(m->drop_message, sizeof m->drop_message, "%s", message);
}

void match_open(match *m)
{
    if (!m->make_sim) m->make_sim = make_runner_sim;
    m->desc.sim = m->sim = m->make_sim(m, &m->quirk);
    m->desc.dropped = trace_drop;
    m->desc.user = m;
    match_trace_roster(sage_sim_bus(m->sim), &m->roster);
    m->server = sage_server_create(&m->desc, NULL);
    assert_non_null(m->server);
}

sage_link *match_link(match *m)
{
    assert_true(m->link_count < SAGE_COUNT(m->links));
    sage_link *link =
        sage_link_create(&(sage_link_desc){.conditions = m->conditions, .seed = m->link_count}, NULL);
    assert_non_null(link);
    m->links[m->link_count++] = link;
    assert_ok(sage_server_accept(m->server, sage_link_server_end(link)));
    return link;
}

sage_status match_dial(void *member, sage_transport *transport, sage_error *error)
{
    match_member *self = member;
    self->dials++;
    if (!self->match->server) return sage_error_set(error, SAGE_ERROR_IO, "nobody answers");
    self->link = match_link(self->match);
    *transport = sage_link_client_end(self->link);
    return SAGE_OK;
}

static void check_hash(void *user, uint64_t tick, uint64_t hash)
{
    match_member *member = user;
    assert_int_equal(hash, member->match->hashes[tick % SAGE_COUNT(member->match->hashes)]);
    member->confirmed++;
}

match_member *match_add(match *m, sage_client_desc desc)
{
    assert_true(m->member_count < SAGE_COUNT(m->members));
    match_member *member = &m->members[m->member_count++];
    member->match = m;
    member->link = match_link(m);
    desc.sim = member->sim = desc.sim ? desc.sim : m->make_sim(m, &member->quirk);
    desc.transport = sage_link_client_end(member->link);
    desc.on_confirmed = check_hash;
    desc.user = member;
    member->client = sage_client_create(&desc, NULL);
    assert_non_null(member->client);
    return member;
}

match_member *match_join(match *m, sage_client_desc desc)
{
    match_member *member = match_add(m, desc);
    for (int i = 0; i < 600; i++) {
        match_run(m, 1);
        const sage_client_stats stats = match_stats(member);
        if (stats.state == SAGE_CLIENT_PLAYING && stats.players >> stats.player & 1 && member->confirmed)
            return member;
    }
    fail_msg("the client did not join: %s", sage_client_error(member->client)->message);
    return member;
}

void match_serve(match *m)
{
    for (size_t i = 0; i < m->link_count; i++) sage_link_advance(m->links[i], MATCH_STEP);
    if (!m->server) return;
    assert_ok(sage_server_advance(m->server, MATCH_STEP, NULL));
    m->hashes[sage_sim_tick(m->sim) % SAGE_COUNT(m->hashes)] = sage_sim_hash(m->sim);
}

void match_run(match *m, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        match_serve(m);
        for (size_t i = 0; i < m->member_count; i++) {
            const match_member *member = &m->members[i];
            if (member->client && !member->frozen)
                assert_ok(sage_client_advance(member->client, MATCH_STEP, NULL));
        }
    }
}

void match_tap(match_member *member, const sage_event_type *action)
{
    assert_ok(sage_client_set_action(member->client, action, (sage_action_value){.x = 1, .down = true}));
    assert_ok(sage_client_set_action(member->client, action, (sage_action_value){0}));
}

sage_client_stats match_stats(const match_member *member)
{
    return sage_client_get_stats(member->client);
}

int match_setup(void **state)
{
    *state = calloc(1, sizeof(match));
    return !*state;
}

int match_teardown(void **state)
{
    match *m = *state;
    sage_server_destroy(m->server);
    for (size_t i = 0; i < m->member_count; i++) {
        sage_client_destroy(m->members[i].client);
        sage_sim_destroy(m->members[i].sim);
    }
    for (size_t i = 0; i < m->link_count; i++) sage_link_destroy(m->links[i]);
    sage_sim_destroy(m->sim);
    const size_t leaked = m->heap.blocks;
    free(m);
    assert_int_equal(leaked, 0);
    return 0;
}
