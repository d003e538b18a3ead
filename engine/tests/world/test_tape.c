#include "fixture.h"

static const sage_binding bindings[] = {{.action = &push, .control = "Space"}, {0}};
static const sage_app app = {.game = &solid_game, .controls.bindings = bindings, .rewind_seconds = 0.25F};

static void press(fixture *f, float value)
{
    sage_input_feed_control(sage_engine_input(f->engine), "Space", value);
}

static void rewinding_goes_back_a_step_at_a_time_as_far_as_the_ring_reaches(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, app);
    SAGE_SPAWN(f.sim, "Crate");
    uint64_t hashes[41];
    for (size_t tick = 1; tick <= 40; tick++) {
        run(&f, 1);
        hashes[tick] = sage_sim_hash(f.sim);
    }
    assert_near(sage_engine_rewind_left(f.engine), 0.25);
    sage_engine_set_rewinding(f.engine, true);
    assert_true(sage_engine_is_rewinding(f.engine));
    for (size_t tick = 39; tick > 15; tick--) {
        run(&f, 1);
        assert_int_equal(sage_sim_hash(f.sim), hashes[tick < 24 ? 24 : tick]);
    }
    assert_near(sage_engine_rewind_left(f.engine), 0);

    sage_engine_set_rewinding(f.engine, false);
    for (int i = 0; i < 2; i++) run(&f, 8);
    assert_int_equal(sage_sim_hash(f.sim), hashes[40]);
    sage_engine_set_rewinding(f.engine, true);
    run(&f, 3);
    assert_int_equal(sage_sim_hash(f.sim), hashes[37]);
    end(&f);
}

static void a_history_past_its_budget_is_shorter_and_says_so_once(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){.rewind_seconds = 10, .rewind_bytes = 200000});
    for (int i = 0; i < 2000; i++) SAGE_SPAWN(f.sim, "Thing");
    for (int i = 0; i < 50; i++) SAGE_SPAWN(f.sim, "Mover");
    uint64_t hashes[301];
    for (size_t tick = 1; tick <= 300; tick++) {
        run(&f, 1);
        hashes[tick] = sage_sim_hash(f.sim);
    }
    assert_int_equal(f.log.warnings, 1);
    assert_contains(f.log.text, "rewind_bytes");
    // Less than one whole copy of the nodes holds about a second.
    const size_t kept = (size_t)(sage_engine_rewind_left(f.engine) * 64);
    assert_in_range(kept, 50, 200);
    sage_engine_set_rewinding(f.engine, true);
    for (size_t back = 1; back <= kept + 2; back++) {
        run(&f, 1);
        assert_int_equal(sage_sim_hash(f.sim), hashes[300 - (back < kept ? back : kept)]);
    }
    end(&f);
}

static void a_new_level_or_another_restore_ends_the_history(void **state)
{
    (void)state;
    fixture f = {0};
    begin_in_hall(&f, app);
    run(&f, 5);
    assert_ok(sage_engine_change_level(f.engine, "cellar", NULL));
    assert_ok(settle(&f));
    run(&f, 2);
    sage_engine_set_rewinding(f.engine, true);
    run(&f, 5);
    assert_int_equal(sage_sim_tick(f.sim), 0);

    sage_engine_set_rewinding(f.engine, false);
    run(&f, 2);
    sage_snapshot *save = sage_snapshot_create(f.sim);
    assert_ok(sage_sim_snapshot(f.sim, save));
    run(&f, 5);
    assert_ok(sage_sim_restore(f.sim, save));
    sage_engine_set_rewinding(f.engine, true);
    run(&f, 1);
    assert_int_equal(sage_sim_tick(f.sim), 2);
    sage_snapshot_destroy(save);
    end(&f);
}

typedef struct history {
    uint64_t hashes; // of every step
    uint64_t last;
    int steps, rewinding_frames;
} history;

static void note_step(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    history *seen = user;
    seen->last = sage_sim_hash(sage_engine_sim(engine));
    seen->hashes = sage_hash_u64(seen->hashes, seen->last);
    seen->steps++;
}

// Plays with input, outside changes, a pause, a rewind and a change of level, at an uneven frame rate.
static history record_session(sage_writer *bytes)
{
    fixture f = {0};
    history seen = {0};
    create_rooms(&f, app);
    sage_engine_on_step(f.engine, note_step, &seen);
    assert_ok(sage_engine_record(f.engine));
    assert_ok(sage_engine_start(f.engine));
    assert_ok(settle(&f));
    for (int frame = 0; frame < 100; frame++) {
        const sage_entity hero = sage_sim_find_id(f.sim, "hero");
        press(&f, frame % 7 < 2 ? 1 : 0);
        if (frame == 3) assert_ok(sage_body_add_impulse(SAGE_SPAWN(f.sim, "Crate"), V(1, 5, 0)));
        if (frame == 9) assert_ok(sage_node_teleport(hero, V(0, 9, 0), sage_quat_identity()));
        if (frame == 10) assert_ok(sage_node_attach(sage_sim_find_id(f.sim, "guard"), hero, SAGE_KEEP_WORLD));
        if (frame == 20) assert_ok(sage_engine_pause(f.engine));
        if (frame == 25) assert_ok(sage_engine_resume(f.engine));
        sage_engine_set_rewinding(f.engine, frame >= 40 && frame < 50);
        if (frame == 60) assert_ok(sage_entity_add_tag(hero, SAGE_PERSISTENT));
        if (frame == 61) assert_ok(sage_entity_after(hero, 2, &leave));
        run(&f, 0.4 * (frame % 5));
    }
    assert_string_equal(sage_engine_level(f.engine), "cellar");
    assert_true(SAGE_GET(sage_sim_find_id(f.sim, "hero"), motion)->pushes > 10);
    assert_int_equal(sage_engine_tape(f.engine).mode, SAGE_TAPE_RECORDING);
    assert_ok(sage_engine_export_recording(f.engine, bytes));
    end(&f);
    return seen;
}

static history replay_session(fixture *f, const sage_writer *bytes, double fps)
{
    history seen = {0};
    const uint64_t handle = sage_engine_on_step(f->engine, note_step, &seen);
    assert_ok(sage_engine_replay(f->engine, bytes->data, bytes->size));
    assert_ok(sage_engine_start(f->engine));
    for (int frame = 0; sage_engine_tape(f->engine).mode == SAGE_TAPE_REPLAYING; frame++) {
        assert_true(frame < 10000);
        press(f, (float)(frame % 2)); // live input must not reach the entities
        sage_engine_frame(f->engine, 1 / fps);
        seen.rewinding_frames += sage_engine_is_rewinding(f->engine);
    }
    sage_engine_remove_callback(f->engine, handle);
    return seen;
}

static void a_session_replays_step_for_step_at_any_frame_rate(void **state)
{
    (void)state;
    sage_writer bytes = {0};
    const history recorded = record_session(&bytes);
    const double rates[] = {7, 30, 64, 144};
    for (size_t i = 0; i < SAGE_COUNT(rates); i++) {
        fixture f = {0};
        sage_app checked = app;
        checked.check_determinism = i == 1;
        if (i == 3) {
            begin_in_hall(&f, checked);
            run(&f, 5);
        } else {
            create_rooms(&f, checked);
        }
        listen_to(&f, "replay:*");
        const history seen = replay_session(&f, &bytes, rates[i]);
        if (sage_engine_fault(f.engine)) fail_msg("%s", sage_engine_fault(f.engine)->message);
        assert_trace(&f.trace, "replay:finished");
        assert_int_equal(seen.steps, recorded.steps);
        assert_int_equal(seen.hashes, recorded.hashes);
        assert_int_equal(sage_sim_hash(sage_engine_sim(f.engine)), recorded.last);
        if (rates[i] == 64) assert_int_equal(seen.rewinding_frames, 8);
        assert_int_equal(sage_engine_tape(f.engine).position, sage_engine_tape(f.engine).length);
        assert_int_equal(f.log.errors, 0);

        assert_true(sage_engine_is_paused(f.engine));
        assert_ok(sage_engine_resume(f.engine));
        const uint64_t tick = sage_sim_tick(sage_engine_sim(f.engine));
        run(&f, 1);
        assert_int_equal(sage_sim_tick(f.sim), tick + 1);
        end(&f);
    }
    sage_writer_free(&bytes);
}

static void listeners_hear_the_engines_own_news_once_in_a_replay(void **state)
{
    (void)state;
    sage_writer bytes = {0};
    record_session(&bytes);
    fixture f = {0};
    create_rooms(&f, app);
    listen_to(&f, "game:*");
    listen_to(&f, "level:activated");
    replay_session(&f, &bytes, 60);
    assert_trace(&f.trace, "game:started level:activated level:activated game:paused");
    end(&f);
    sage_writer_free(&bytes);
}

static sage_status load_changed_room(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state;
    (void)progress;
    return sage_scene_add_entity(sage_level_scene(level), &(sage_placement){.class_name = "Thing"}, error);
}

static void a_replay_fails_on_a_changed_or_missing_level(void **state)
{
    (void)state;
    sage_writer bytes = {0};
    record_session(&bytes);
    static const sage_level_class changed = {.name = "room", .load = load_changed_room};
    for (int missing = 0; missing < 2; missing++) {
        fixture f = {0};
        create_on(&f, app, NULL);
        assert_ok(sage_engine_add_level_class(f.engine, &changed));
        if (!missing) assert_ok(sage_engine_add_level(f.engine, &rooms[0]));
        listen_to(&f, "replay:*");
        replay_session(&f, &bytes, 60);
        assert_trace(&f.trace, "replay:failed");
        assert_int_equal(sage_engine_tape(f.engine).mode, SAGE_TAPE_FAILED);
        assert_non_null(sage_engine_fault(f.engine));
        assert_contains(sage_engine_fault(f.engine)->message, "hall");
        end(&f);
    }
    sage_writer_free(&bytes);
}

static void a_replay_keeps_the_choice_of_level_and_refuses_other_bytes(void **state)
{
    (void)state;
    sage_writer bytes = {0};
    record_session(&bytes);
    fixture f = {0};
    create_rooms(&f, app);
    assert_status(sage_engine_export_recording(f.engine, &bytes), SAGE_ERROR_INVALID);
    assert_status(sage_engine_replay(f.engine, bytes.data, bytes.size / 2), SAGE_ERROR_CORRUPT);
    assert_ok(sage_engine_replay(f.engine, bytes.data, bytes.size));
    assert_status(sage_engine_change_level(f.engine, "cellar", NULL), SAGE_ERROR_REFUSED);
    assert_ok(sage_engine_stop_tape(f.engine));
    assert_ok(sage_engine_change_level(f.engine, "cellar", NULL));
    end(&f);

    fixture other = {0};
    create_rooms(&other, (sage_app){0});
    assert_status(sage_engine_replay(other.engine, bytes.data, bytes.size), SAGE_ERROR_MISMATCH);
    end(&other);
    sage_writer_free(&bytes);
}

static void a_simulation_with_no_level_records_and_replays(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, app);
    SAGE_SPAWN(f.sim, "Mover");
    run(&f, 3);
    assert_ok(sage_engine_record(f.engine));
    run(&f, 4);
    const uint64_t hash = sage_sim_hash(f.sim);
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_recording(f.engine, &bytes));
    run(&f, 2);
    assert_status(sage_engine_replay(f.engine, bytes.data, bytes.size), SAGE_ERROR_REFUSED);
    assert_int_equal(sage_engine_tape(f.engine).mode, SAGE_TAPE_RECORDING);
    assert_ok(sage_engine_stop_tape(f.engine));
    assert_int_equal(replay_session(&f, &bytes, 60).last, hash);
    assert_int_equal(sage_engine_tape(f.engine).mode, SAGE_TAPE_FINISHED);
    sage_writer_free(&bytes);
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewinding_goes_back_a_step_at_a_time_as_far_as_the_ring_reaches),
        cmocka_unit_test(a_history_past_its_budget_is_shorter_and_says_so_once),
        cmocka_unit_test(a_new_level_or_another_restore_ends_the_history),
        cmocka_unit_test(a_session_replays_step_for_step_at_any_frame_rate),
        cmocka_unit_test(listeners_hear_the_engines_own_news_once_in_a_replay),
        cmocka_unit_test(a_replay_fails_on_a_changed_or_missing_level),
        cmocka_unit_test(a_replay_keeps_the_choice_of_level_and_refuses_other_bytes),
        cmocka_unit_test(a_simulation_with_no_level_records_and_replays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
