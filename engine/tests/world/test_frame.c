#include "fixture.h"

#include <sage/internal/engine.h>

static void an_engine_has_no_simulation_until_one_is_built(void **state)
{
    (void)state;
    fixture f = {0};
    create_on(&f, (sage_app){0}, NULL);
    listen_to(&f, "test:*");
    assert_ok(sage_engine_start(f.engine));
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", bell));
    run(&f, 2);
    assert_null(f.sim);
    assert_trace(&f.trace, "test:bell");
    assert_int_equal(sg_engine_view(f.engine)->node_count, 0);
    rebuild(&f, NULL);
    assert_true(sage_sim_is_attached(f.sim));
    end(&f);
}

static void events_only_wait_until_the_engine_starts(void **state)
{
    (void)state;
    fixture f = {0};
    create_on(&f, (sage_app){0}, NULL);
    rebuild(&f, NULL);
    listen_to(&f, "test:*");
    listen_to(&f, "game:*");
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", bell));
    run(&f, 3);
    assert_trace(&f.trace, "");
    assert_int_equal(sage_sim_tick(f.sim), 0);
    assert_ok(sage_engine_start(f.engine));
    assert_trace(&f.trace, "");
    run(&f, 0);
    assert_trace(&f.trace, "test:bell game:started");
    end(&f);
}

static void listeners_keep_hearing_across_simulations(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    sage_bus *bus = sage_engine_bus(f.engine);
    listen_to(&f, "test:*");
    const sage_ref old = sage_entity_ref(SAGE_SPAWN_AS(f.sim, "Mover", "hero"));
    rebuild(&f, NULL);
    assert_ptr_equal(sage_engine_bus(f.engine), bus);
    assert_ptr_equal(sage_bus_sim(bus), f.sim);
    const sage_entity hero = SAGE_SPAWN_AS(f.sim, "Mover", "hero");
    assert_int_equal(sage_sim_resolve(f.sim, old).id, 0);
    assert_ok(SAGE_EMIT(hero, bell));
    run(&f, 1);
    assert_trace(&f.trace, "test:bell");
    assert_int_equal(SAGE_GET(hero, motion)->bells, 1);
    end(&f);
}

static sage_reply ignore(void *user, const sage_event *event)
{
    (void)user;
    (void)event;
    return SAGE_PASS;
}

static void a_failed_rebuild_keeps_the_old_simulation(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover");
    sage_bus_register(sage_engine_bus(f.engine), &(sage_subscriber){.id = "hud", .receive = ignore});
    const sage_placement bad[] = {{.class_name = "Dragon", .label = "Lair"},
                                  {.class_name = "Thing", .id = "hud"}};
    const sage_status statuses[] = {SAGE_ERROR_NOT_FOUND, SAGE_ERROR_EXISTS};
    const char *const named[] = {"Lair", "hud"};
    for (size_t i = 0; i < 2; i++) {
        sage_scene *scene = sage_scene_create(NULL, NULL);
        assert_ok(sage_scene_add_entity(scene, &bad[i], NULL));
        assert_status(sage_engine_rebuild_simulation(f.engine, scene, NULL), statuses[i]);
        assert_error(sage_engine_error(f.engine), statuses[i], named[i]);
        sage_scene_release(scene);
        run(&f, 1);
        assert_true(f.sim == mover.sim && sage_sim_is_attached(f.sim));
    }
    assert_vec3(sage_node_position(mover), 2, 0, 0);
    end(&f);
}

static void trace_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)engine;
    test_trace_add(user, "frame%u", frame->steps);
}

static void trace_late(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)engine;
    (void)frame;
    test_trace_add(user, "late");
}

static void trace_step(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    test_trace_add(user, "step%d", (int)sage_sim_tick(sage_engine_sim(engine)));
}

static sage_status trace_draw(void *user, const sg_render_view *view, sage_error *error)
{
    (void)view;
    (void)error;
    test_trace_add(user, "draw");
    return SAGE_OK;
}

static void a_frame_is_input_then_steps_then_callbacks_then_drawing(void **state)
{
    (void)state;
    fixture f = {0};
    const sg_display display = {.user = &f.trace, .draw = trace_draw};
    const sage_binding bindings[] = {{.action = &push, .control = "Space"}, {0}};
    create_on(&f, (sage_app){.frame = trace_frame, .user = &f.trace, .controls.bindings = bindings},
              &(sage_platform){.display = &display});
    rebuild(&f, NULL);
    listen_to(&f, "action:*");
    sage_engine_on_frame(f.engine, trace_late, &f.trace);
    sage_engine_on_step(f.engine, trace_step, &f.trace);
    assert_ok(sage_engine_start(f.engine));
    sage_input_feed_control(sage_engine_input(f.engine), "Space", 1);
    run(&f, 2);
    assert_trace(&f.trace, "action:push step1 step2 frame2 late draw");
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", push, (sage_action_value){0}));
    run(&f, 0.5);
    assert_trace(&f.trace, "action:push frame0 late draw");
    end(&f);
}

typedef struct swapper {
    test_trace *trace;
    uint64_t own, next;
} swapper;

static void swap_callbacks(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    swapper *swap = user;
    test_trace_add(swap->trace, "swap");
    sage_engine_remove_callback(engine, swap->own);
    sage_engine_remove_callback(engine, swap->next);
    sage_engine_on_frame(engine, trace_frame, swap->trace);
}

static void callbacks_may_add_and_remove_callbacks(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    swapper swap = {.trace = &f.trace};
    swap.own = sage_engine_on_frame(f.engine, swap_callbacks, &swap);
    swap.next = sage_engine_on_frame(f.engine, trace_late, &f.trace);
    run(&f, 0);
    assert_trace(&f.trace, "swap");
    sage_engine_remove_callback(f.engine, swap.own);
    run(&f, 0);
    assert_trace(&f.trace, "frame0");
    end(&f);
}

static void pausing_stops_steps_but_not_events_and_builds_up_no_time(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    listen_to(&f, "game:*");
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover");
    run(&f, 1.5);
    assert_ok(sage_engine_pause(f.engine));
    assert_ok(sage_engine_pause(f.engine));
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", ping, 1));
    run(&f, 100.75);
    assert_int_equal(sage_sim_tick(f.sim), 1);
    assert_int_equal(SAGE_GET(mover, motion)->pings, 1);
    sage_engine_step_once(f.engine);
    run(&f, 0);
    run(&f, 5);
    assert_int_equal(sage_sim_tick(f.sim), 2);
    assert_ok(sage_engine_resume(f.engine));
    run(&f, 0.25);
    assert_int_equal(sage_sim_tick(f.sim), 2);
    run(&f, 0.25);
    assert_int_equal(sage_sim_tick(f.sim), 3);
    assert_ok(sage_engine_stop(f.engine));
    assert_trace(&f.trace, "game:started game:paused game:resumed game:stopped");
    run(&f, 4);
    assert_int_equal(sage_sim_tick(f.sim), 3);
    end(&f);
}

static void keep_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)engine;
    *(sage_frame *)user = *frame;
}

static void a_long_frame_drops_time_and_bad_time_is_refused(void **state)
{
    (void)state;
    fixture f = {0};
    sage_frame last;
    begin(&f, (sage_app){.frame = keep_frame, .user = &last});
    run(&f, 320);
    assert_int_equal(last.steps, 8);
    assert_near(last.dropped_seconds, 312 * STEP);
    assert_status(sage_engine_frame(f.engine, -1), SAGE_ERROR_INVALID);
    assert_status(sage_engine_frame(f.engine, NAN), SAGE_ERROR_INVALID);
    assert_status(sage_engine_set_time_scale(f.engine, -1), SAGE_ERROR_INVALID);
    assert_ok(sage_engine_set_time_scale(f.engine, 0.5));
    run(&f, 2);
    assert_int_equal(last.steps, 1);
    assert_int_equal(last.number, 2);
    end(&f);
}

static void a_failing_handler_is_reported_and_the_frame_goes_on(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){.frame = trace_frame, .user = &f.trace});
    SAGE_SPAWN_AS(f.sim, "Mover", "hero");
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", ping, -1));
    assert_status(sage_engine_frame(f.engine, 3 * STEP), SAGE_ERROR_CALLBACK);
    assert_error(sage_engine_error(f.engine), SAGE_ERROR_CALLBACK, "a negative ping");
    assert_trace(&f.trace, "frame3");
    assert_null(sage_engine_fault(f.engine));
    run(&f, 1);
    end(&f);
}

static void ping_badly(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user, (void)frame;
    assert_ok(SAGE_POST(sage_engine_bus(engine), "ui", ping, -1));
}

static size_t failures_of(const fixture *f)
{
    size_t count;
    const sage_failure *failures = sage_bus_failures(sage_engine_bus(f->engine), &count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(failures[i].subscriber, i % 2 ? "second" : "first");
    return count;
}

static void a_frame_lists_the_failures_of_all_its_steps(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    SAGE_SPAWN_AS(f.sim, "Mover", "first");
    SAGE_SPAWN_AS(f.sim, "Mover", "second");
    ping_badly(f.engine, NULL, NULL);
    assert_status(sage_engine_frame(f.engine, 2 * STEP), SAGE_ERROR_CALLBACK);
    assert_int_equal(failures_of(&f), 2);
    run(&f, 0);
    assert_int_equal(failures_of(&f), 0);
    sage_engine_on_step(f.engine, ping_badly, NULL);
    assert_status(sage_engine_frame(f.engine, 4 * STEP), SAGE_ERROR_CALLBACK);
    assert_int_equal(failures_of(&f), 6);
    assert_status(sage_engine_frame(f.engine, -1), SAGE_ERROR_INVALID);
    assert_int_equal(failures_of(&f), 0);
    end(&f);
}

static void a_missing_mesh_is_reported_once_with_no_display(void **state)
{
    (void)state;
    for (int others = 0; others <= 5000; others += 5000) {
        fixture f = {0};
        begin(&f, (sage_app){0});
        for (int i = 0; i < others; i++) SAGE_SPAWN(f.sim, "Thing");
        SAGE_SPAWN(f.sim, "Mover", SAGE_WITH(sage_node, mesh, "barel"));
        for (int i = 0; i < (others ? 12 : 1); i++) run(&f, 1);
        assert_int_equal(f.log.warnings, 1);
        assert_contains(f.log.last, "the level's mesh source has no \"barel\"");
        end(&f);
    }
}

static void misbehave(void *user, const sage_event *event)
{
    (void)event;
    fixture *f = user;
    sage_scene *scene = sage_scene_create(NULL, NULL);
    test_trace_add(&f->trace, "%s", sage_status_name(sage_engine_frame(f->engine, 1)));
    test_trace_add(&f->trace, "%s", sage_status_name(sage_engine_rebuild_simulation(f->engine, scene, NULL)));
    test_trace_add(&f->trace, "%s", sage_status_name(sage_engine_record(f->engine)));
    sage_scene_release(scene);
    sage_engine_destroy(f->engine);
    sage_engine_stop(f->engine);
}

static void a_callback_can_stop_the_engine_but_not_pull_it_away(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    sage_bus_on(sage_engine_bus(f.engine), "test:bell", misbehave, &f);
    listen_to(&f, "game:stopped");
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", bell));
    run(&f, 4);
    assert_trace(&f.trace, "refused refused refused game:stopped");
    assert_int_equal(sage_sim_tick(f.sim), 1);
    assert_false(sage_engine_is_running(f.engine));
    end(&f);
}

static sage_status refuse_setup(sage_engine *engine, void *user, sage_error *error)
{
    (void)user;
    (void)error;
    return sage_engine_add_level(engine, &(sage_level_config){.name = "void"});
}

static void trace_teardown(sage_engine *engine, void *user)
{
    (void)engine;
    test_trace_add(user, "teardown");
}

static void a_failed_setup_is_torn_down_and_says_why(void **state)
{
    (void)state;
    test_trace trace = {0};
    sage_error error;
    const sage_app app = {
        .setup = refuse_setup, .teardown = trace_teardown, .user = &trace, .logger = TEST_QUIET};
    assert_null(sage_engine_create(&app, NULL, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "needs a path or a class");
    assert_trace(&trace, "teardown");
    assert_null(sage_engine_create(&(sage_app){.rewind_seconds = NAN}, NULL, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "rewind_seconds");
}

static void the_log_level_is_an_option(void **state)
{
    (void)state;
    test_log log = {0};
    sage_app app = {.logger = test_log_logger(&log)};
    for (size_t quiet = 0; quiet < 2; quiet++) {
        app.logger.level = quiet ? SAGE_LOG_NONE : SAGE_LOG_ERROR;
        sage_engine *engine = sage_engine_create(&app, NULL, NULL);
        assert_status(sage_engine_frame(engine, -1), SAGE_ERROR_INVALID);
        assert_int_equal(log.errors, 1);
        sage_engine_destroy(engine);
    }
}

static int leaked_counter;

static void leak(sage_entity self, Motion *state)
{
    if (sage_sim_tick(self.sim) >= 3) state->pings = leaked_counter++;
}
SAGE_BEHAVIOR(leaky, Motion, SAGE_ON_UPDATE(leak));
SAGE_CLASS(Leaky, SAGE_BEHAVIORS(&leaky));
SAGE_GAME(leaky_game, SAGE_CLASSES(&Leaky));

static void the_determinism_option_turns_a_divergence_into_a_fault(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){.game = &leaky_game, .check_determinism = true});
    SAGE_SPAWN(f.sim, "Leaky");
    run(&f, 2);
    assert_null(sage_engine_fault(f.engine));
    assert_status(sage_engine_frame(f.engine, STEP), SAGE_ERROR_DIVERGED);
    assert_error(sage_engine_fault(f.engine), SAGE_ERROR_DIVERGED, "pings");
    end(&f);
}

static void any_allocation_may_fail_without_a_leak(void **state)
{
    (void)state;
    for (size_t nth = 1;; nth++) {
        test_heap heap = {.fail_at = nth};
        const sage_app app = {.game = &small_game,
                              .levels = rooms,
                              .level_classes = room_classes,
                              .first_level = "hall",
                              .state_size = 8,
                              .rewind_seconds = 0.05F,
                              .allocator = test_heap_allocator(&heap),
                              .logger = TEST_QUIET};
        sage_error error;
        sage_engine *engine = sage_engine_create(&app, NULL, &error);
        if (!engine) assert_status(error.status, SAGE_ERROR_MEMORY);
        for (int frame = 0; engine && frame < 10; frame++) {
            sage_engine_start(engine);
            sage_engine_frame(engine, 1.0 / 60);
            sg_engine_view(engine);
            if (frame != 4 || !sage_engine_sim(engine)) continue;
            sage_entity_add_tag(sage_sim_find_id(sage_engine_sim(engine), "hero"), SAGE_PERSISTENT);
            sage_engine_change_level(engine, "cellar", "door");
        }
        if (!heap.failures) assert_string_equal(sage_engine_level(engine), "cellar");
        sage_engine_destroy(engine);
        assert_int_equal(heap.blocks, 0);
        if (!heap.failures) return;
    }
}

static void a_failed_creation_is_logged_if_the_caller_takes_no_error(void **state)
{
    (void)state;
    test_log log = {0};
    const sage_app app = {.rewind_seconds = NAN, .logger = test_log_logger(&log)};
    assert_null(sage_engine_create(&app, NULL, &(sage_error){0}));
    assert_int_equal(log.errors, 0);
    assert_null(sage_engine_create(&app, NULL, NULL));
    assert_non_null(strstr(log.last, "rewind_seconds"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_engine_has_no_simulation_until_one_is_built),
        cmocka_unit_test(events_only_wait_until_the_engine_starts),
        cmocka_unit_test(listeners_keep_hearing_across_simulations),
        cmocka_unit_test(a_failed_rebuild_keeps_the_old_simulation),
        cmocka_unit_test(a_frame_is_input_then_steps_then_callbacks_then_drawing),
        cmocka_unit_test(callbacks_may_add_and_remove_callbacks),
        cmocka_unit_test(pausing_stops_steps_but_not_events_and_builds_up_no_time),
        cmocka_unit_test(a_long_frame_drops_time_and_bad_time_is_refused),
        cmocka_unit_test(a_failing_handler_is_reported_and_the_frame_goes_on),
        cmocka_unit_test(a_frame_lists_the_failures_of_all_its_steps),
        cmocka_unit_test(a_missing_mesh_is_reported_once_with_no_display),
        cmocka_unit_test(a_callback_can_stop_the_engine_but_not_pull_it_away),
        cmocka_unit_test(a_failed_setup_is_torn_down_and_says_why),
        cmocka_unit_test(the_log_level_is_an_option),
        cmocka_unit_test(the_determinism_option_turns_a_divergence_into_a_fault),
        cmocka_unit_test(any_allocation_may_fail_without_a_leak),
        cmocka_unit_test(a_failed_creation_is_logged_if_the_caller_takes_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
