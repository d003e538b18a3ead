// Eight clients on a bad network share a physics world. The one argument is the number of ticks.
#include "match.h"

#include <sage/sage.h>

#include <inttypes.h>

enum { PLAYERS = 8, CRATES = 6, SHORT_TICKS = 1500 };
#define HALF_WIDTH 7.0F

static uint64_t ticks_to_play = SHORT_TICKS;

static void drive(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_action_state stick = sage_entity_action(self, &run_action);
    sage_character_walk(self, (sage_vec3){5 * stick.x, 0, 5 * stick.y});
    if (sage_entity_action(self, &hop_action).pressed) sage_character_jump(self, 4);
}
SAGE_BEHAVIOR(driver, sage_none, SAGE_ON_UPDATE(drive));

static sage_vec3 drop_point(sage_sim *sim)
{
    return sage_random_vec3(sim, (sage_vec3){-5, 2, -5}, (sage_vec3){5, 4, 5});
}

// Crates come and go, so that rollbacks cross spawns and despawns.
static void replace_crates(sage_entity self, sage_none *state)
{
    (void)state;
    if (sage_sim_tick(self.sim) % 45) return;
    const sage_query crates = {.class_name = "Crate"};
    if (sage_sim_find(self.sim, crates, NULL, 0) == CRATES)
        sage_entity_despawn(sage_sim_first(self.sim, crates));
    const sage_vec3 position = drop_point(self.sim);
    SAGE_SPAWN(self.sim, "Crate", SAGE_WITH(sage_node, position, position));
}

static sage_reply seat_player(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_vec3 position = drop_point(self.sim);
    SAGE_SPAWN(self.sim, "Player", SAGE_WITH(sage_node, position, position),
               SAGE_WITH(sage_player, index, SAGE_PAYLOAD(event, sage_session_joined)->player));
    return SAGE_PASS;
}
SAGE_BEHAVIOR(keeper, sage_none, SAGE_ON_UPDATE(replace_crates),
              SAGE_ON_EVENT(seat_player, "session:joined"));

static SAGE_CLASS(Keeper, SAGE_BEHAVIORS(&keeper));
static SAGE_CLASS(Player, SAGE_BEHAVIORS(&sage_node, &sage_character, &sage_player, &driver));
static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, report_collisions, true), SAGE_WITH(sage_body, mass, 10)));
static SAGE_CLASS(Ball, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, shape, SAGE_SPHERE(0.6F)),
                             SAGE_WITH(sage_body, restitution, 0.6F),
                             SAGE_WITH(sage_node, position, {0, 3, 0})));
static SAGE_GAME(yard_game, SAGE_CLASSES(&Keeper, &Player, &Crate, &Ball),
                 SAGE_EVENTS(&run_action, &hop_action));

static sage_scene *make_yard(void)
{
    const sage_vec3 centers[] = {{0, -10, 0},
                                 {HALF_WIDTH + 10, 5, 0},
                                 {-HALF_WIDTH - 10, 5, 0},
                                 {0, 5, HALF_WIDTH + 10},
                                 {0, 5, -HALF_WIDTH - 10}};
    sage_scene *scene = sage_scene_create(NULL, NULL);
    for (size_t i = 0; i < SAGE_COUNT(centers); i++) {
        sage_collider block = {.shape = SAGE_BOX(20, 20, 20)};
        block.shape.center = centers[i];
        assert_ok(sage_scene_add_collider(scene, &block, NULL, NULL));
    }
    assert_ok(sage_scene_set_physics(scene, &(sage_physics_settings){.max_bodies = 64, .max_contacts = 1024},
                                     NULL));
    return scene;
}

static sage_sim *make_world(match *m, const match_quirk *quirk)
{
    (void)quirk;
    sage_sim *sim =
        sage_world_create(&(sage_world_desc){.sim = {.game = &yard_game, .seed = 7}, .scene = m->user}, NULL);
    assert_non_null(sim);
    assert_true(SAGE_SPAWN(sim, "Keeper").id && SAGE_SPAWN(sim, "Ball").id);
    return sim;
}

// Each changes direction about twice a second, and jumps now and then.
static void play(match_member *member, uint64_t dice)
{
    const float angle = (float)(dice >> 32 & 1023) / 163;
    const sage_action_value stick = {sage_cosf(angle), sage_sinf(angle), true, 0};
    if (dice % 30 == 0) assert_ok(sage_client_set_action(member->client, &run_action, stick));
    if (dice % 199 == 0) match_tap(member, &hop_action);
}

static void count_event(void *user, const sage_event *event)
{
    (void)event;
    ++*(uint64_t *)user;
}

static void every_confirmed_hash_is_equal_with_no_resynchronization(void **state)
{
    match *m = *state;
    m->user = make_yard();
    m->make_sim = make_world;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    for (int i = 0; i < PLAYERS; i++) match_join(m, (sage_client_desc){0});
    sage_scene_release(m->user);
    uint64_t collisions = 0;
    const sage_token counter = sage_bus_on(sage_sim_bus(m->sim), "collision:begin", count_event, &collisions);

    for (uint64_t frame = 0; m->members[PLAYERS - 1].confirmed < ticks_to_play; frame++) {
        assert_true(frame < ticks_to_play + 100);
        for (size_t i = 0; i < PLAYERS; i++)
            play(&m->members[i], sage_hash_u64(sage_hash_u64(sage_hash_u64(1, frame), i), 0));
        match_run(m, 1);
    }
    sage_token_teardown(counter);

    uint64_t rollbacks = 0, rerun = 0;
    for (size_t i = 0; i < PLAYERS; i++) {
        const sage_client_stats stats = match_stats(&m->members[i]);
        assert_int_equal(stats.state, SAGE_CLIENT_PLAYING);
        assert_int_equal(stats.resyncs, 0);
        assert_true(m->members[i].confirmed >= ticks_to_play);
        assert_true(stats.rollbacks > ticks_to_play / 10);
        rollbacks += stats.rollbacks;
        rerun += stats.rerun_steps;
    }
    assert_true(collisions > ticks_to_play / 45);
    print_message("%" PRIu64 " ticks, %" PRIu64 " collisions, %" PRIu64 " rollbacks of %" PRIu64
                  " steps, %" PRIu64 " late inputs, no resynchronization\n",
                  sage_sim_tick(m->sim), collisions, rollbacks, rerun,
                  sage_server_get_stats(m->server).late_inputs);
}

int main(int argc, char **argv)
{
    if (argc > 1) ticks_to_play = strtoull(argv[1], NULL, 10);
    if (argc > 2 || !ticks_to_play) {
        fprintf(stderr, "usage: %s [TICKS]\n", argv[0]);
        return 2;
    }
    const struct CMUnitTest tests[] = {MATCH_TEST(every_confirmed_hash_is_equal_with_no_resynchronization)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
