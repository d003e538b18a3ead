// An engine as a client, beside one other player.
#include "match.h"

#include <sage/internal/engine.h>
#include <sage/sage.h>

#define STRIDE 0.1F

static void stride(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_action_state stick = sage_entity_action(self, &run_action);
    const sage_vec3 position = sage_vec3_add(sage_node_position(self), (sage_vec3){STRIDE * stick.x, 0, 0});
    sage_node_set_pose(self, position, sage_quat_from_euler(position.x / 4, 0, 0));
    if (sage_entity_action(self, &hop_action).pressed)
        sage_entity_play(self, &(sage_sound_desc){.path = "hop"});
}
SAGE_BEHAVIOR(strider, sage_none, SAGE_ON_UPDATE(stride));
static SAGE_CLASS(Strider, SAGE_BEHAVIORS(&sage_node, &sage_player, &strider),
                  SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
static SAGE_GAME(game, SAGE_CLASSES(&Strider), SAGE_EVENTS(&run_action, &hop_action));

static sage_status load_nothing(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)level, (void)state, (void)error;
    *progress = 1;
    return SAGE_OK;
}
static const sage_level_class empty_level = {.name = "empty", .load = load_nothing};
static const sage_level_class *const level_classes[] = {&empty_level, NULL};
static const sage_level_config levels[] = {
    {"menu", .class_name = "empty"}, {"field", .class_name = "empty"}, {0}};
static const sage_binding bindings[] = {
    {.action = &run_action, .control = "KeyD", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &run_action, .control = "MouseMoveX", .scale = 0.125F},
    {.action = &hop_action, .control = "Space"},
    {0}};

typedef struct rig {
    match *match;
    const char *level;
    match_member *other; // player 0
    sage_engine *engine;
} rig;

static sage_sim *make_world(match *m, const match_quirk *quirk)
{
    (void)quirk;
    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_sim *sim = sage_world_create(
        &(sage_world_desc){.sim = {.game = &game, .level = ((rig *)m->user)->level}, .scene = scene}, NULL);
    sage_scene_release(scene);
    assert_true(SAGE_SPAWN_AS(sim, "Strider", "other").id);
    assert_true(SAGE_SPAWN_AS(sim, "Strider", "own", SAGE_WITH(sage_player, index, 1)).id);
    return sim;
}

static void frames(const rig *r, int count)
{
    for (int i = 0; i < count; i++) {
        match_run(r->match, 1);
        assert_ok(sage_engine_frame(r->engine, MATCH_STEP));
    }
}

static void rig_open(rig *r, match *m, const char *level, sage_connect_desc desc)
{
    *r = (rig){.match = m, .level = level};
    m->user = r;
    m->make_sim = make_world;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    r->other = match_join(m, (sage_client_desc){0});
    r->engine = sage_engine_create(&(sage_app){.game = &game,
                                               .controls.bindings = bindings,
                                               .levels = levels,
                                               .level_classes = level_classes,
                                               .first_level = "menu",
                                               .rewind_seconds = 1,
                                               .allocator = test_heap_allocator(&m->heap),
                                               .logger = test_log_logger(&m->log)},
                                   NULL, NULL);
    desc.client.transport = sage_link_client_end(match_link(m));
    assert_ok(sage_engine_connect(r->engine, &desc));
    assert_ok(sage_engine_start(r->engine));
    frames(r, 200);
}

static sage_client_stats stats_of(const rig *r)
{
    return sage_client_get_stats(sage_engine_client(r->engine));
}

static sage_entity shown(const rig *r, const char *id)
{
    return sage_sim_find_id(sage_engine_sim(r->engine), id);
}

static void steer_other(const rig *r, float x)
{
    assert_ok(sage_client_set_action(r->other->client, &run_action, (sage_action_value){x, 0, true, 0}));
}

static void count_step(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    assert_status(sage_engine_disconnect(engine), SAGE_ERROR_REFUSED);
    ++*(uint64_t *)user;
}

static void it_loads_the_servers_level_and_plays_live_input(void **state)
{
    rig r;
    rig_open(&r, *state, "field", (sage_connect_desc){0});
    assert_string_equal(sage_engine_level(r.engine), "field");
    assert_int_equal(stats_of(&r).player, 1);
    uint64_t steps = 0;
    const uint64_t start = stats_of(&r).tick;
    sage_engine_on_step(r.engine, count_step, &steps);

    assert_ok(sage_input_feed_control(sage_engine_input(r.engine), "KeyD", 1));
    frames(&r, 2);
    assert_true(sage_node_position(shown(&r, "own")).x > 0);
    assert_ok(sage_engine_pause(r.engine));
    for (int i = 0; i < 30; i++) {
        steer_other(&r, (float)(i % 2));
        frames(&r, 1);
    }
    assert_ok(sage_input_feed_control(sage_engine_input(r.engine), "KeyD", 0));
    frames(&r, 40);
    const float x = sage_node_position(sage_sim_find_id(r.match->sim, "own")).x;
    assert_true(x > 30 * STRIDE && x == sage_node_position(shown(&r, "own")).x);
    assert_true(stats_of(&r).rollbacks > 20);
    assert_int_equal(stats_of(&r).resyncs, 0);
    assert_int_equal(steps, stats_of(&r).tick - start);
    sage_engine_destroy(r.engine);
}

// The longest move of the other player's picture in one frame, as they start to run.
static float longest_drawn_move(match *m, sage_connect_desc desc)
{
    rig r;
    rig_open(&r, m, "field", desc);
    steer_other(&r, 1);
    float longest = 0, last = 0;
    for (int i = 0; i < 120; i++) {
        if (i == 40) steer_other(&r, 0);
        frames(&r, 1);
        const sage_transform drawn = sage_engine_drawn_transform(r.engine, shown(&r, "other"));
        const sage_mat4 expected = sage_transform_matrix(&drawn);
        const sg_render_view *view = sg_engine_view(r.engine);
        assert_int_equal(view->items[0].entity, shown(&r, "other").id);
        for (size_t j = 0; j < 16; j++)
            assert_true(fabsf(sg_view_instance_matrix(view->instances).m[j] - expected.m[j]) < 1e-4F);
        longest = sage_maxf(longest, fabsf(drawn.position.x - last));
        last = drawn.position.x;
    }
    assert_true(fabsf(last - sage_node_position(shown(&r, "other")).x) < 1e-3F);
    assert_int_equal(stats_of(&r).resyncs, 0);
    sage_engine_destroy(r.engine);
    return longest;
}

static void the_server_gets_all_of_the_mouses_motion_once(void **state)
{
    rig r;
    rig_open(&r, *state, "field", (sage_connect_desc){0});
    for (int i = 0; i < 8; i++) {
        assert_ok(sage_input_feed_control(sage_engine_input(r.engine), "MouseMoveX", 2));
        assert_ok(sage_engine_frame(r.engine, i % 4 ? 0 : 2.0 / 60));
        frames(&r, 3);
    }
    frames(&r, 60);
    assert_float_equal(sage_node_position(sage_sim_find_id(r.match->sim, "own")).x, 2 * STRIDE, 1e-4);
    sage_engine_destroy(r.engine);
}

static void a_correction_is_eased_in_the_picture_only(void **state)
{
    const float longest = longest_drawn_move(*state, (sage_connect_desc){0});
    assert_true(longest > STRIDE && longest < 3.5F * STRIDE);
}

static void without_smoothing_a_correction_jumps(void **state)
{
    assert_true(longest_drawn_move(*state, (sage_connect_desc){.smoothing_seconds = -1}) > 8 * STRIDE);
}

static void a_correction_past_the_snap_distance_jumps(void **state)
{
    assert_true(longest_drawn_move(*state, (sage_connect_desc){.snap_distance = 0.5F}) > 8 * STRIDE);
}

static void count_event(void *user, const sage_event *event)
{
    (void)event;
    ++*(int *)user;
}

static void a_sound_is_asked_for_once_through_rollbacks(void **state)
{
    rig r;
    rig_open(&r, *state, "field", (sage_connect_desc){0});
    int sounds = 0;
    sage_bus_on(sage_engine_bus(r.engine), "sound:play", count_event, &sounds);
    for (int i = 0; i < 100; i++) {
        steer_other(&r, (float)(i % 2));
        if (i == 20) match_tap(r.other, &hop_action);
        if (i == 30 || i == 31)
            sage_input_feed_control(sage_engine_input(r.engine), "Space", (float)(31 - i));
        frames(&r, 1);
    }
    assert_true(stats_of(&r).rerun_steps > 500);
    assert_int_equal(sounds, 2);
    sage_engine_destroy(r.engine);
}

static void the_world_is_the_servers_until_it_disconnects(void **state)
{
    rig r;
    rig_open(&r, *state, "field", (sage_connect_desc){0});
    assert_status(sage_engine_change_level(r.engine, "menu", NULL), SAGE_ERROR_REFUSED);
    assert_status(sage_engine_unload_level(r.engine, "field"), SAGE_ERROR_REFUSED);
    assert_status(sage_node_set_position(shown(&r, "own"), (sage_vec3){9, 9, 9}), SAGE_ERROR_REFUSED);
    sage_engine_set_rewinding(r.engine, true);
    assert_false(sage_engine_is_rewinding(r.engine));
    assert_status(sage_engine_connect(r.engine, &(sage_connect_desc){0}), SAGE_ERROR_REFUSED);

    const uint64_t tick = stats_of(&r).tick;
    assert_ok(sage_engine_disconnect(r.engine));
    frames(&r, 20);
    assert_trace(&r.match->roster, "+0 +1 -1:left");
    assert_int_equal(sage_sim_tick(sage_engine_sim(r.engine)), tick + 20);
    assert_ok(sage_engine_change_level(r.engine, "menu", NULL));
    sage_engine_destroy(r.engine);
}

static void a_server_cannot_name_a_file_to_open(void **state)
{
    rig r;
    rig_open(&r, *state, "elsewhere/private.glb", (sage_connect_desc){0});
    assert_int_equal(stats_of(&r).reason, SAGE_DROP_VERSION);
    assert_contains(sage_client_error(sage_engine_client(r.engine))->message, "is not one of this game's");
    assert_string_equal(sage_engine_level(r.engine), "menu");
    sage_engine_destroy(r.engine);
}

static double stopped_clock(void *user)
{
    (void)user;
    return 0;
}

static void the_timeline_follows_a_match_and_scrubbing_leaves_its_world_alone(void **state)
{
    rig r;
    rig_open(&r, *state, "field", (sage_connect_desc){0});
    sage_debug *debug = sage_debug_create(r.engine, &(sage_debug_desc){.now = stopped_clock}, NULL);
    assert_ok(sage_debug_run(debug, "show timeline"));
    assert_ok(sage_input_feed_control(sage_engine_input(r.engine), "KeyD", 1));
    frames(&r, 20);
    const uint64_t hash = sage_sim_hash(sage_engine_sim(r.engine));
    assert_ok(sage_debug_run(debug, "watch own position"));
    assert_ok(sage_debug_run(debug, "scrub back"));
    assert_int_equal(sage_sim_hash(sage_engine_sim(r.engine)), hash);
    sage_debug_destroy(debug);
    sage_engine_destroy(r.engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCH_TEST(it_loads_the_servers_level_and_plays_live_input),
        MATCH_TEST(the_server_gets_all_of_the_mouses_motion_once),
        MATCH_TEST(a_correction_is_eased_in_the_picture_only),
        MATCH_TEST(without_smoothing_a_correction_jumps),
        MATCH_TEST(a_correction_past_the_snap_distance_jumps),
        MATCH_TEST(a_sound_is_asked_for_once_through_rollbacks),
        MATCH_TEST(the_world_is_the_servers_until_it_disconnects),
        MATCH_TEST(the_timeline_follows_a_match_and_scrubbing_leaves_its_world_alone),
        MATCH_TEST(a_server_cannot_name_a_file_to_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
