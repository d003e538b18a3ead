// Recording everything that enters from outside, and replaying it.
#include "arena_runs.h"
#include "probe.h"

enum { MAX_STEPS = 400 };

typedef struct {
    sage_bus *bus;
    sage_sim *sim;
    sage_recorder *recorder;
    uint64_t random, hashes[MAX_STEPS];
    size_t steps, meddled, restores;
    sage_writer bytes;
} session;

static void open_bus(session *s, const sage_game *game)
{
    sage_schema *schema = sage_schema_create(game, NULL, NULL);
    *s = (session){.bus = sage_bus_create(&(sage_bus_desc){.schema = schema, .logger = TEST_QUIET}, NULL)};
    sage_schema_destroy(schema);
}

static void enter_level(session *s, const char *level, uint64_t seed)
{
    sage_sim_destroy(s->sim);
    s->sim = arena_start((sage_sim_desc){.bus = s->bus, .level = level, .seed = seed}, 0);
    assert_ok(sage_sim_attach(s->sim));
}

static void start_recording(session *s)
{
    open_bus(s, &arena_game);
    enter_level(s, "cave", 1);
    arena_run(s->sim, 20);
    assert_ok(SAGE_POST(s->bus, "sky", arena_gust, (sage_vec3){1, 0, 0}));
    s->recorder = sage_recorder_create(s->bus);
    assert_non_null(s->recorder);
}

static void record_steps(session *s, int steps)
{
    while (steps--) {
        arena_play(s->sim); // which may find its guest gone
        assert_ok(sage_sim_step(s->sim));
        s->hashes[s->steps++] = sage_sim_hash(s->sim);
    }
}

static void finish_recording(session *s)
{
    assert_ok(sage_recorder_export(s->recorder, &s->bytes));
    sage_recorder_destroy(s->recorder);
}

static void close_session(session *s)
{
    sage_sim_destroy(s->sim);
    sage_bus_destroy(s->bus);
    sage_writer_free(&s->bytes);
}

static uint32_t roll(session *s, uint32_t below)
{
    s->random = sage_hash_u64(s->random, 1);
    return (uint32_t)(s->random % below);
}

// Any kind of change from outside. Some fail, and during a replay all do.
static void meddle(session *s)
{
    const sage_entity hero = sage_sim_find_id(s->sim, "hero"), rival = sage_sim_find_id(s->sim, "rival");
    const sage_entity spark = sage_sim_first(s->sim, (sage_query){.class_name = "Spark"});
    const uint32_t number = roll(s, 100);
    s->meddled++;
    switch (roll(s, 13)) {
    case 0: SAGE_POST(s->bus, "sky", arena_gust, (sage_vec3){0, (float)number / 50, 0}); break;
    case 1: SAGE_POST_TO(s->bus, "ui", rival.id, arena_caught, (ArenaMeal){1, number}); break;
    case 2: SAGE_POST(s->bus, "input", arena_jump, (sage_action_value){.down = number % 2}); break;
    case 3:
        SAGE_SPAWN(s->sim, "Spark", {.path = "arena_spark.age", .value = &(uint16_t){20}, .size = 2});
        break;
    case 4: SAGE_SPAWN_AS(s->sim, "Hunter", "guest"); break;
    case 5: sage_entity_despawn(spark); break;
    case 6: SAGE_SET(hero, arena_hunter, digest, number); break;
    case 7: SAGE_CALL(rival, NULL, arena_feed, (ArenaMeal){(uint8_t)number, number}); break;
    case 8: (number % 2 ? sage_entity_add_tag : sage_entity_remove_tag)(spark, "tasty"); break;
    case 9: sage_entity_after(hero, 1 + number % 4, &arena_hatch); break;
    case 10: sage_entity_stop_timer(hero, &arena_hatch); break;
    case 11: sage_random_direction(s->sim); break;
    default: SAGE_SEND_NAMED(hero, "rival", arena_gust, (sage_vec3){0, 0, 1}); break;
    }
}

static void meddle_in_drain(void *user, const sage_event *event)
{
    session *s = user;
    (void)event;

    if (!roll(s, 2)) meddle(s);
}

// Replays on a fresh bus, with other seeds and with live input that must have no effect.
static void assert_replays(const session *recorded, bool with_live_input)
{
    session s;
    open_bus(&s, &arena_game);
    if (with_live_input) sage_bus_on(s.bus, "hunt:*", meddle_in_drain, &s);
    sage_replay *replay = sage_replay_create(s.bus, recorded->bytes.data, recorded->bytes.size);
    if (!replay) fail_msg("%s", sage_bus_error(s.bus)->message);
    assert_int_equal(sage_replay_length(replay), recorded->steps);
    for (sage_replay_result result; (result = sage_replay_step(replay)) != SAGE_REPLAY_FINISHED;) {
        if (result == SAGE_REPLAY_FAILED) fail_msg("%s", sage_bus_error(s.bus)->message);
        if (result == SAGE_REPLAY_NEEDS_LEVEL) {
            assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_NEEDS_LEVEL);
            enter_level(&s, sage_replay_level(replay), 99);
        }
        s.restores += result == SAGE_REPLAY_RESTORED;
        if (result != SAGE_REPLAY_STEPPED) continue;
        assert_int_equal(sage_sim_hash(s.sim), recorded->hashes[s.steps++]);
        assert_int_equal(sage_replay_position(replay), s.steps);
        if (with_live_input) meddle(&s);
        if (with_live_input && !roll(&s, 3)) sage_bus_drain(s.bus);
    }
    assert_int_equal(s.steps, recorded->steps);
    assert_int_equal(s.restores, recorded->restores);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_FINISHED);
    sage_replay_destroy(replay);
    close_session(&s);
}

static void finish_and_replay(session *s)
{
    finish_recording(s);
    assert_replays(s, false);
    assert_replays(s, true);
    close_session(s);
}

TEST(a_replay_reproduces_each_hash_from_a_recording_begun_in_mid_game)
{
    session s;
    start_recording(&s);
    record_steps(&s, 100);
    finish_and_replay(&s);
}

TEST(changes_made_by_subscribers_in_mid_drain_replay_at_the_same_point)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        session s;
        start_recording(&s);
        s.random = seed;
        sage_bus_on(s.bus, "hunt:caught", meddle_in_drain, &s);
        SAGE_SPAWN(s.sim, "Hunter"); // so that subscribers stand between entities
        sage_bus_on(s.bus, "hunt:*", meddle_in_drain, &s);
        sage_bus_on(s.bus, "weather:gust", meddle_in_drain, &s);
        SAGE_SPAWN(s.sim, "Hunter");
        sage_bus_on(s.bus, "machine:changed", meddle_in_drain, &s);
        record_steps(&s, 100);
        assert_true(s.meddled > 30);
        finish_and_replay(&s);
    }
}

TEST(drains_restores_and_changes_of_simulation_replay_in_sequence)
{
    for (uint64_t seed = 1; seed <= 15; seed++) {
        session s;
        start_recording(&s);
        s.random = seed;
        sage_bus_on(s.bus, "hunt:*", meddle_in_drain, &s);
        sage_bus_on(s.bus, "sim:restored", meddle_in_drain, &s);
        sage_snapshot *snapshot = snapshot_of(s.sim);
        while (s.steps < 120) {
            const uint32_t choice = roll(&s, 40);
            if (choice < 15)
                record_steps(&s, 1);
            else if (choice < 30)
                meddle(&s);
            else if (choice < 34)
                assert_ok(sage_bus_drain(s.bus));
            else if (choice < 36)
                assert_ok(sage_sim_snapshot(s.sim, snapshot));
            else if (choice < 38)
                s.restores += !sage_sim_restore(s.sim, snapshot); // refused if of the other level
            else if (choice == 38)
                enter_level(&s, roll(&s, 2) ? "cave" : "castle", s.random);
            else {
                assert_ok(sage_sim_detach(s.sim));
                meddle(&s);
                if (roll(&s, 2)) assert_ok(sage_sim_step(s.sim));
                assert_ok(sage_sim_attach(s.sim));
            }
        }
        sage_snapshot_destroy(snapshot);
        finish_and_replay(&s);
    }
}

TEST(the_determinism_check_leaves_no_mark_on_a_recording)
{
    session s;
    start_recording(&s);
    sage_sim_check_determinism(s.sim, true);
    sage_bus_on(s.bus, "machine:changed", meddle_in_drain, &s);
    record_steps(&s, 5);
    finish_and_replay(&s);
}

TEST(exporting_does_not_end_a_recording)
{
    session s;
    start_recording(&s);
    record_steps(&s, 10);
    assert_ok(sage_recorder_export(s.recorder, &s.bytes));
    assert_replays(&s, false);
    sage_writer_free(&s.bytes);
    s.bytes = (sage_writer){0};
    record_steps(&s, 10);
    finish_and_replay(&s);
}

static void assert_refused(const session *recorded, sage_sim_desc desc, const char *part)
{
    sage_sim *sim = arena_create(desc);
    sage_replay *replay = sage_replay_create(sage_sim_bus(sim), recorded->bytes.data, recorded->bytes.size);
    if (replay) assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_FAILED);
    assert_error(sage_sim_error(sim), SAGE_ERROR_MISMATCH, part);
    sage_replay_destroy(replay);
    sage_sim_destroy(sim);
}

TEST(a_recording_of_another_schema_or_level_is_refused_naming_the_difference)
{
    SAGE_CLASS(Ghost, SAGE_BEHAVIORS(&sage_named));
    const sage_game larger = {.name = "larger", SAGE_CLASSES(&Ghost), SAGE_INCLUDES(&arena_game)};
    session s;
    start_recording(&s);
    record_steps(&s, 2);
    finish_recording(&s);
    assert_refused(&s, (sage_sim_desc){.game = &larger, .level = "cave"}, "Ghost");
    assert_refused(&s, (sage_sim_desc){.level = "cave", .level_hash = 5}, "cave");
    assert_refused(&s, (sage_sim_desc){.level = "cave", .step_rate = 30}, "30");
    close_session(&s);
}

TEST(a_replay_waits_while_another_level_is_attached)
{
    session s;
    start_recording(&s);
    record_steps(&s, 1);
    finish_recording(&s);
    enter_level(&s, "castle", 1);
    const uint64_t hash = sage_sim_hash(s.sim);
    sage_replay *replay = sage_replay_create(s.bus, s.bytes.data, s.bytes.size);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_NEEDS_LEVEL);
    assert_string_equal(sage_replay_level(replay), "cave");
    assert_int_equal(sage_sim_hash(s.sim), hash);
    sage_replay_destroy(replay);
    close_session(&s);
}

// Whether the bytes replay to their end.
static bool play_through(sage_sim *sim, const uint8_t *bytes, size_t size)
{
    sage_replay *replay = sage_replay_create(sage_sim_bus(sim), bytes, size);
    sage_replay_result result = SAGE_REPLAY_FAILED;
    while (replay) {
        result = sage_replay_step(replay);
        if (result == SAGE_REPLAY_FINISHED || result == SAGE_REPLAY_FAILED ||
            result == SAGE_REPLAY_NEEDS_LEVEL)
            break;
    }
    sage_replay_destroy(replay);
    return result == SAGE_REPLAY_FINISHED;
}

TEST(a_truncated_damaged_or_nonsensical_recording_fails_cleanly)
{
    session s;
    start_recording(&s);
    sage_bus_on(s.bus, "weather:gust", meddle_in_drain, &s);
    const size_t tail = 700; // the changes and steps, which follow the starting state
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 3; j++) meddle(&s);
        record_steps(&s, 1);
    }
    finish_recording(&s);
    sage_sim *sim = arena_create((sage_sim_desc){.level = "cave"});
    const size_t size = s.bytes.size;
    uint8_t *copy = sage_allocate(NULL, size, 1);
    assert_true(play_through(sim, s.bytes.data, size));
    size_t finished = 0;
    for (size_t at = 0; at < size; at++) {
        assert_false(play_through(sim, s.bytes.data, at));
        assert_status(sage_sim_error(sim)->status, SAGE_ERROR_CORRUPT);
        for (int change = 0; change < (at + tail > size ? 3 : 1); change++) {
            memcpy(copy, s.bytes.data, size);
            copy[at] ^= (uint8_t)(change == 0 ? 1 : change == 1 ? 0x80 : 0x0E);
            assert_false(play_through(sim, copy, size));
            reseal_bytes(copy, size);
            if (at < 64 || at + tail > size) finished += play_through(sim, copy, size);
        }
    }
    assert_in_range(finished, 24, 3 * tail / 2); // at least those where only the checksum was changed
    assert_true(play_through(sim, s.bytes.data, size));
    sage_free(NULL, copy);
    sage_sim_destroy(sim);
    close_session(&s);
}

static sage_replay *record_pings_and_replay(probe *p)
{
    probe_remake(p, (sage_sim_desc){0});
    probe_spawn(p, "Single", "A");
    sage_recorder *recorder = sage_recorder_create(p->bus);
    assert_null(sage_recorder_create(p->bus));
    assert_error(sage_bus_error(p->bus), SAGE_ERROR_REFUSED, "");
    for (int32_t i = 1; i <= 3; i++) {
        probe_post(p->bus, NULL, i);
        assert_ok(sage_sim_step(p->sim));
    }
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    assert_null(sage_replay_create(p->bus, bytes.data, bytes.size));
    assert_error(sage_bus_error(p->bus), SAGE_ERROR_REFUSED, "");
    sage_recorder_destroy(recorder);
    assert_trace(&p->trace, "A.ping1 A.ping2 A.ping3");
    probe_remake(p, (sage_sim_desc){0});
    sage_replay *replay = sage_replay_create(p->bus, bytes.data, bytes.size);
    sage_writer_free(&bytes);
    assert_null(sage_recorder_create(p->bus));
    return replay;
}

PROBE_TEST(during_a_replay_live_events_reach_only_subscribers_and_other_changes_are_refused)
{
    sage_replay *replay = record_pings_and_replay(p);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_STEPPED);
    assert_trace(&p->trace, "A.ping1");
    probe_listen(p, p->bus, "ui", "test:pong", NULL);
    assert_ok(SAGE_POST(p->bus, "live", probe_pong, 9));
    const sage_entity a = sage_sim_first(p->sim, (sage_query){0});
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_status(sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_step(p->sim), SAGE_ERROR_REFUSED);
    assert_status(sage_entity_despawn(a), SAGE_ERROR_REFUSED);
    assert_status(SAGE_SET(a, probe_one, value, 1), SAGE_ERROR_REFUSED);
    assert_int_equal(SAGE_SPAWN(p->sim, "Single").id, 0);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_STEPPED);
    assert_trace(&p->trace, "ui.pong9 A.ping2");
    sage_replay_destroy(replay);
    probe_post(p->bus, NULL, 8);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.ping8");
}

PROBE_REACTION(behave_differently)
{
    call->state->value++;
    return SAGE_PASS;
}

PROBE_TEST(a_replay_that_gets_another_hash_fails_naming_the_tick)
{
    sage_replay *replay = record_pings_and_replay(p);
    probe_when(p, "A.ping2", behave_differently);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_STEPPED);
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_FAILED);
    assert_error(sage_bus_error(p->bus), SAGE_ERROR_DIVERGED, "tick 2");
    assert_int_equal(sage_replay_step(replay), SAGE_REPLAY_FAILED);
    sage_replay_destroy(replay);
}

int main(void)
{
    return suite_run();
}
