// Mouse motion through the engine's frames: the steps read all of it, once, at any frame rate.
#include "../world/fixture.h"

SAGE_ACTION(look, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -1000, .max = 1000);

typedef struct {
    float read, heard, most;
} Head;
SAGE_STRUCT(Head, read, heard, most);

static void read_look(sage_entity self, Head *head)
{
    const float x = sage_entity_action(self, &look).x;
    head->read += x;
    head->most = sage_maxf(head->most, x);
}

static sage_reply hear_look(sage_entity self, Head *head, const sage_event *event)
{
    (void)self;
    head->heard += SAGE_PAYLOAD(event, look)->x;
    return SAGE_PASS;
}

SAGE_BEHAVIOR(head, Head, SAGE_ON_UPDATE(read_look), SAGE_ON_EVENT(hear_look, "action:look"));
static SAGE_CLASS(Looker, SAGE_BEHAVIORS(&head));
static SAGE_GAME(game, SAGE_CLASSES(&Looker), SAGE_EVENTS(&look));

static const Head *open_game(fixture *f)
{
    static const sage_binding bindings[] =
        SAGE_LIST({.action = &look, .control = "MouseMove"}, {.action = &look, .control = "KeyD"});
    begin(f, (sage_app){.game = &game, .controls.bindings = bindings});
    return SAGE_GET(SAGE_SPAWN(f->sim, "Looker"), head);
}

static void move_mouse(fixture *f, float pixels, double steps)
{
    assert_ok(sage_input_feed_control(sage_engine_input(f->engine), "MouseMoveX", pixels));
    run(f, steps);
}

static void steps_read_what_the_mouse_moved_at_any_frame_rate(void **state)
{
    (void)state;
    static const double steps_per_frame[] = {0.25, 0.4, 1, 1.5, 4};
    for (size_t i = 0; i < SAGE_COUNT(steps_per_frame); i++) {
        fixture f = {0};
        const Head *seen = open_game(&f);
        for (int frame = 0; frame < 30; frame++) move_mouse(&f, frame % 3 ? 0 : 12, steps_per_frame[i]);
        run(&f, 2);
        assert_float_equal(seen->read, 120, 1e-3);
        assert_float_equal(seen->heard, 120, 1e-3);
        end(&f);
    }
}

static void a_slow_frame_shares_its_motion_and_a_key_stays_a_rate(void **state)
{
    (void)state;
    fixture f = {0};
    const Head *seen = open_game(&f);
    assert_ok(sage_input_feed_control(sage_engine_input(f.engine), "KeyD", 1));
    move_mouse(&f, 12, 4);
    run(&f, 2);
    assert_float_equal(seen->most, 3 + 1, 0);
    assert_float_equal(seen->read, 12 + 6, 0);
    end(&f);
}

static void motion_in_a_pause_or_before_a_restore_does_not_come_later(void **state)
{
    (void)state;
    fixture f = {0};
    const Head *seen = open_game(&f);
    sage_snapshot *start = sage_snapshot_create(f.sim);
    assert_ok(sage_sim_snapshot(f.sim, start));
    assert_ok(sage_engine_pause(f.engine));
    move_mouse(&f, 50, 1);
    assert_ok(sage_engine_resume(f.engine));
    run(&f, 2);
    assert_float_equal(seen->read, 0, 0);

    move_mouse(&f, 50, 1);
    assert_ok(sage_sim_restore(f.sim, start));
    run(&f, 2);
    sage_cursor cursor;
    sage_cursor_start(&cursor, f.sim, (sage_query){.behavior = &head});
    seen = SAGE_GET(sage_cursor_next(&cursor), head);
    assert_float_equal(seen->read + seen->heard, 0, 0);
    sage_snapshot_destroy(start);
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_read_what_the_mouse_moved_at_any_frame_rate),
        cmocka_unit_test(a_slow_frame_shares_its_motion_and_a_key_stays_a_rate),
        cmocka_unit_test(motion_in_a_pause_or_before_a_restore_does_not_come_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
