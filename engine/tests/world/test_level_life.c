#include "fixture.h"

static void a_level_loads_over_frames_and_reports_each_stage(void **state)
{
    (void)state;
    fixture f = {0};
    create_rooms(&f, (sage_app){0});
    listen_to(&f, "level:*");
    assert_ok(sage_engine_start(f.engine));
    run(&f, 1);
    assert_trace(&f.trace, "level:loading level:progress");
    float progress;
    assert_true(sage_engine_is_loading(f.engine, &progress));
    assert_near(progress, 1.0 / 3);
    assert_null(f.sim);
    run(&f, 1);
    run(&f, 1);
    assert_trace(&f.trace, "level:progress level:progress level:loaded level:activated");
    assert_false(sage_engine_is_loading(f.engine, NULL));
    assert_string_equal(sage_engine_level(f.engine), "hall");
    assert_string_equal(sage_sim_level(f.sim), "hall");
    assert_true(sage_sim_find_id(f.sim, "guard").id);
    end(&f);
}

static void a_preloaded_level_activates_in_one_frame_and_the_old_one_stays_loaded(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){0});
    assert_ok(sage_engine_load_level(f.engine, "cellar"));
    for (int i = 0; i < 3; i++) run(&f, 1);
    assert_int_equal(sage_sim_tick(f.sim), 3);
    assert_true(sage_engine_is_level_loaded(f.engine, "cellar"));
    assert_ok(sage_entity_add_tag(sage_sim_find_id(f.sim, "hero"), SAGE_PERSISTENT));
    assert_ok(sage_engine_activate_level(f.engine, "cellar"));
    run(&f, 0);
    assert_string_equal(sage_engine_level(f.engine), "cellar");
    assert_vec3(sage_node_position(sage_sim_find_id(f.sim, "hero")), 0, 0, 0);
    assert_true(sage_engine_is_level_loaded(f.engine, "hall"));

    listen_to(&f, "level:*");
    assert_ok(sage_engine_unload_level(f.engine, "hall"));
    assert_ok(sage_engine_unload_level(f.engine, "cellar"));
    run(&f, 1);
    assert_trace(&f.trace, "level:unloaded level:unloaded");
    assert_null(f.sim);
    assert_null(sage_engine_level(f.engine));
    assert_status(sage_engine_unload_level(f.engine, "hall"), SAGE_ERROR_NOT_FOUND);
    end(&f);
}

static void a_change_carries_persistent_entities_as_they_are(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){.game = &solid_game});
    sage_entity hero = sage_sim_find_id(f.sim, "hero");
    const sage_entity guard = sage_sim_find_id(f.sim, "guard");
    const sage_id hat = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, hero.id), AT(0, 2, 0)).id;
    const sage_entity crate = SAGE_SPAWN_AS(f.sim, "Crate", "loot");
    SAGE_SPAWN_AS(f.sim, "Plain", "left behind");
    assert_ok(sage_node_attach(hero, guard, SAGE_KEEP_WORLD));
    assert_ok(sage_entity_add_tag(hero, SAGE_PERSISTENT));
    assert_ok(sage_entity_add_tag(crate, SAGE_PERSISTENT));
    assert_ok(sage_entity_remove_tag(hero, "mover"));
    assert_ok(sage_entity_after(hero, 5, &bell));
    assert_ok(SAGE_SET(hero, motion, buddy, hat));
    assert_ok(SAGE_SET(hero, motion, rival, guard.id));
    run(&f, 2);

    assert_ok(sage_engine_change_level(f.engine, "cellar", "door"));
    assert_ok(settle(&f));
    assert_false(sage_engine_is_level_loaded(f.engine, "hall"));
    assert_int_equal(sage_sim_find(f.sim, (sage_query){0}, NULL, 0), 4);
    hero = sage_sim_find_id(f.sim, "hero");
    assert_vec3(sage_node_position(sage_node_first_child(hero)), 0, 2, 6);
    assert_int_equal(sage_node_parent(hero).id, 0);
    assert_int_equal(SAGE_GET(hero, motion)->buddy, sage_node_first_child(hero).id);
    assert_int_equal(SAGE_GET(hero, motion)->rival, 0);
    assert_int_equal(SAGE_GET(hero, motion)->spawns, 1);
    assert_false(sage_entity_has_tag(hero, "mover"));
    assert_int_equal(sage_entity_ticks_left(hero, &bell), 3);
    run(&f, 3);
    assert_int_equal(SAGE_GET(hero, motion)->bells, 1);
    const sage_vec3 fallen = sage_node_position(sage_sim_find_id(f.sim, "loot"));
    assert_true(fallen.y < 0 && fallen.z == 6);
    end(&f);
}

static void a_switched_off_body_stays_off_in_the_next_level(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){.game = &solid_game});
    sage_entity crate = SAGE_SPAWN_AS(f.sim, "Crate", "loot");
    assert_ok(sage_entity_add_tag(crate, SAGE_PERSISTENT));
    assert_ok(sage_entity_set_enabled(crate, &sage_body, false));
    assert_ok(sage_engine_change_level(f.engine, "cellar", "door"));
    assert_ok(settle(&f));
    crate = sage_sim_find_id(f.sim, "loot");
    run(&f, 3);
    assert_vec3(sage_node_position(crate), 0, 0, 6);
    assert_ok(sage_entity_set_enabled(crate, &sage_body, true));
    run(&f, 3);
    assert_true(sage_node_position(crate).y < 0);
    end(&f);
}

static void a_behavior_asks_for_a_level_and_the_step_finishes_first(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){.check_determinism = true});
    assert_ok(sage_engine_load_level(f.engine, "cellar"));
    assert_ok(settle(&f));
    assert_ok(sage_entity_after(sage_sim_find_id(f.sim, "hero"), 1, &leave));
    run(&f, 3);
    assert_string_equal(sage_engine_level(f.engine), "hall");
    assert_int_equal(sage_sim_tick(f.sim), 3);
    run(&f, 0);
    assert_string_equal(sage_engine_level(f.engine), "cellar");
    end(&f);
}

static void the_last_request_wins_and_the_other_load_is_given_up(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){0});
    assert_ok(sage_engine_change_level(f.engine, "cellar", NULL));
    run(&f, 2);
    assert_ok(sage_engine_change_level(f.engine, "hall", NULL));
    assert_ok(settle(&f));
    assert_string_equal(sage_engine_level(f.engine), "hall");
    assert_int_equal(sage_sim_tick(f.sim), 0);
    assert_status(sage_engine_unload_level(f.engine, "cellar"), SAGE_ERROR_NOT_FOUND);
    end(&f);
}

// Its config's data names the stage that fails.
static sage_status stage(sage_level *level, const char *name, sage_error *error)
{
    test_trace_add(sage_engine_user(sage_level_engine(level)), "%s", name);
    const bool fails = strcmp(sage_level_get_config(level)->data, name) == 0;
    return fails ? sage_error_set(error, SAGE_ERROR_CORRUPT, "the roof fell in") : SAGE_OK;
}

static sage_status cave_load(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state;
    (void)progress;
    return stage(level, "load", error);
}

static sage_status cave_activate(sage_level *level, void *state, sage_error *error)
{
    (void)state;
    sage_engine *engine = sage_level_engine(level);
    const sage_status status = sage_engine_rebuild_simulation(engine, sage_level_scene(level), NULL);
    if (status) return status;
    SAGE_SPAWN_AS(sage_engine_sim(engine), "Thing", "bat");
    return stage(level, "activate", error);
}

static void cave_deactivate(sage_level *level, void *state)
{
    (void)state;
    stage(level, "deactivate", NULL);
}

static void cave_unload(sage_level *level, void *state)
{
    (void)state;
    stage(level, "unload", NULL);
}

static const sage_level_class cave = {"cave", 0, cave_load, cave_activate, cave_deactivate, cave_unload};

static void a_custom_class_builds_its_own_simulation(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){.user = &f.trace});
    assert_ok(sage_engine_add_level_class(f.engine, &cave));
    assert_status(sage_engine_add_level_class(f.engine, &cave), SAGE_ERROR_EXISTS);
    assert_status(sage_engine_add_level(f.engine, &rooms[0]), SAGE_ERROR_EXISTS);
    assert_ok(sage_engine_add_level(f.engine, &(sage_level_config){"den", NULL, "Cave", "", NULL}));
    assert_ok(sage_engine_change_level(f.engine, "den", NULL));
    assert_ok(settle(&f));
    assert_trace(&f.trace, "load activate");
    assert_true(sage_sim_find_id(f.sim, "bat").id && sage_sim_is_attached(f.sim));
    end(&f);
    assert_trace(&f.trace, "deactivate unload");
}

static void keep_failure(void *user, const sage_event *event)
{
    *(sage_level_failure *)user = *SAGE_PAYLOAD(event, sage_level_failed);
}

static void a_failed_level_leaves_the_current_one_running(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, (sage_app){.user = &f.trace});
    assert_ok(sage_engine_add_level_class(f.engine, &cave));
    assert_ok(sage_engine_add_level(f.engine, &(sage_level_config){"early", NULL, "cave", "load", NULL}));
    assert_ok(sage_engine_add_level(f.engine, &(sage_level_config){"late", NULL, "cave", "activate", NULL}));
    assert_ok(sage_engine_add_level(f.engine, &(sage_level_config){"odd", NULL, "castle", NULL, NULL}));
    sage_level_failure heard;
    sage_bus_on(sage_engine_bus(f.engine), "level:failed", keep_failure, &heard);
    const struct {
        const char *name, *spawn_point, *cause, *calls;
    } cases[] = {
        {"early", NULL, "the roof fell in", "load unload"},
        {"late", NULL, "the roof fell in", "load activate unload"},
        {"odd", NULL, "castle", ""},
        {"cellar", "window", "window", ""},
        {"no such level.glb", NULL, "no such level.glb", ""},
    };
    const sage_entity hero = sage_sim_find_id(f.sim, "hero");
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_ok(sage_engine_change_level(f.engine, cases[i].name, cases[i].spawn_point));
        assert_int_not_equal(settle(&f), SAGE_OK);
        assert_string_equal(heard.name, cases[i].name);
        assert_contains(heard.message, cases[i].cause);
        assert_trace(&f.trace, cases[i].calls);
        assert_false(sage_engine_is_level_loaded(f.engine, cases[i].name));
        run(&f, 1);
        assert_ptr_equal(f.sim, hero.sim);
        assert_vec3(sage_node_position(hero), (float)i + 1, 0, 0);
    }
    assert_null(sage_engine_fault(f.engine));
    assert_status(sage_engine_change_level(f.engine, "", NULL), SAGE_ERROR_INVALID);
    end(&f);
}

static void a_first_level_that_fails_is_a_fault(void **state)
{
    (void)state;
    fixture f = {0};
    create_on(&f, (sage_app){.first_level = "missing.yaml"}, NULL);
    assert_ok(sage_engine_start(f.engine));
    assert_status(settle(&f), SAGE_ERROR_NOT_FOUND);
    assert_error(sage_engine_fault(f.engine), SAGE_ERROR_NOT_FOUND, "missing.yaml");
    end(&f);
}

// A file that takes five polls to arrive.
static void *slow_open(void *user, const char *path)
{
    (void)path;
    return user;
}

static sage_status slow_poll(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user;
    (void)error;
    static const char text[] =
        "class: room\nentities:\n  - {class: Thing, id: statue, position: [1, 2, 3]}\n";
    const bool done = ++*(int *)request >= 5;
    *read = (sage_file_read){done, text, done ? strlen(text) : 0, strlen(text)};
    return SAGE_OK;
}

static void slow_close(void *user, void *request)
{
    (void)user;
    (void)request;
}

static void a_file_arrives_through_the_platform_and_names_its_class(void **state)
{
    (void)state;
    fixture f = {0};
    int polls = 0;
    const sage_files files = {slow_open, slow_poll, slow_close, &polls};
    create_on(&f, (sage_app){.level_classes = room_classes, .first_level = "garden.yaml"},
              &(sage_platform){.files = &files});
    assert_ok(sage_engine_start(f.engine));
    run(&f, 1);
    assert_true(sage_engine_is_loading(f.engine, NULL));
    assert_ok(settle(&f));
    assert_vec3(sage_node_position(sage_sim_find_id(f.sim, "statue")), 1, 2, 3);
    assert_true(sage_sim_find_id(f.sim, "guard").id);
    assert_ok(sage_engine_unload_level(f.engine, "garden.yaml"));
    run(&f, 0);
    assert_int_equal(sage_assets_count(sage_engine_assets(f.engine)), 0);
    end(&f);
}

static void a_level_is_read_from_its_text_alone_or_ahead_of_its_file(void **state)
{
    (void)state;
    fixture f = {0};
    int polls = 0;
    const sage_files files = {slow_open, slow_poll, slow_close, &polls};
    const char *const text = "entities: [{id: bench, mesh: box, position: [4, 0, 0]}]";
    const sage_level_config levels[] = {{.name = "bare", .text = text},
                                        {.name = "both", .path = "garden.yaml", .text = text},
                                        {.name = "bad", .path = "garden.yaml", .text = "entites: []"},
                                        {0}};
    create_on(&f, (sage_app){.level_classes = room_classes, .levels = levels, .first_level = "bare"},
              &(sage_platform){.files = &files});
    assert_ok(sage_engine_start(f.engine));
    assert_ok(settle(&f));
    assert_vec3(sage_node_position(sage_sim_find_id(f.sim, "bench")), 4, 0, 0);
    assert_false(sage_sim_find_id(f.sim, "statue").id);

    assert_ok(sage_engine_change_level(f.engine, "both", NULL));
    assert_ok(settle(&f));
    assert_true(sage_sim_find_id(f.sim, "bench").id && sage_sim_find_id(f.sim, "statue").id);

    assert_ok(sage_engine_change_level(f.engine, "bad", NULL));
    assert_status(settle(&f), SAGE_ERROR_INVALID);
    assert_string_equal(sage_engine_level(f.engine), "both");
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_loads_over_frames_and_reports_each_stage),
        cmocka_unit_test(a_preloaded_level_activates_in_one_frame_and_the_old_one_stays_loaded),
        cmocka_unit_test(a_change_carries_persistent_entities_as_they_are),
        cmocka_unit_test(a_switched_off_body_stays_off_in_the_next_level),
        cmocka_unit_test(a_behavior_asks_for_a_level_and_the_step_finishes_first),
        cmocka_unit_test(the_last_request_wins_and_the_other_load_is_given_up),
        cmocka_unit_test(a_custom_class_builds_its_own_simulation),
        cmocka_unit_test(a_failed_level_leaves_the_current_one_running),
        cmocka_unit_test(a_first_level_that_fails_is_a_fault),
        cmocka_unit_test(a_file_arrives_through_the_platform_and_names_its_class),
        cmocka_unit_test(a_level_is_read_from_its_text_alone_or_ahead_of_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
