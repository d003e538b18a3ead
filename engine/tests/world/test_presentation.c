// A presentation of the test's own, added after the engine's.
#include "fixture.h"
#include "state/engine.h"

static void *create(sage_engine *engine, sage_error *error)
{
    (void)error;
    test_trace *trace = sage_engine_user(engine);
    test_trace_add(trace, "create");
    return trace;
}

static void notify(void *trace, sg_notification what)
{
    static const char *const names[] = {
        [SG_SIM_CREATED] = "created",  [SG_SIM_CHANGED] = "changed",   [SG_MESHES_CHANGED] = "meshes",
        [SG_DISCONNECTED] = "offline", [SG_FRAME_BEGIN] = "begin",     [SG_BEFORE_ROLLBACK] = "[",
        [SG_AFTER_ROLLBACK] = "]",     [SG_BEFORE_LAST_STEP] = "last", [SG_BEFORE_STEP] = "(",
        [SG_AFTER_STEP] = ")",         [SG_FRAME_UPDATE] = "update",   [SG_FRAME_DRAW] = "draw",
    };
    test_trace_add(trace, "%s", names[what]);
}

static void destroy(void *trace)
{
    test_trace_add(trace, "destroy");
}

static void add(fixture *f, const sg_presentation *presentation)
{
    const sg_presentation *const list[] = {presentation, NULL};
    assert_ok(sg_presentations_create(f->engine, list, &(sage_error){0}));
}

static void trace_frame(sage_engine *engine, void *trace, const sage_frame *frame)
{
    (void)engine, (void)frame;
    test_trace_add(trace, "callback");
}

static void it_follows_simulations_steps_and_frames(void **state)
{
    (void)state;
    static const sg_presentation tracer = {create, notify, destroy};
    fixture f = {0};
    create_on(&f, (sage_app){.user = &f.trace, .frame = trace_frame}, NULL);
    add(&f, &tracer);
    assert_ptr_equal(sg_presentation_state(f.engine, &tracer), &f.trace);
    rebuild(&f, NULL);
    assert_trace(&f.trace, "create created changed");
    assert_ok(sage_engine_start(f.engine));
    run(&f, 0);
    assert_trace(&f.trace, "begin callback update draw");
    run(&f, 2);
    assert_trace(&f.trace, "begin ( ) last ( ) callback update draw");
    end(&f);
    assert_trace(&f.trace, "destroy");
}

static void one_with_no_create_is_off_until_it_has_state(void **state)
{
    (void)state;
    static const sg_presentation optional = {.notify = notify, .destroy = destroy};
    fixture f = {0};
    begin(&f, (sage_app){0});
    add(&f, &optional);
    run(&f, 0);
    assert_trace(&f.trace, "");
    sg_presentation_set_state(f.engine, &optional, &f.trace);
    run(&f, 0);
    assert_trace(&f.trace, "begin update draw");
    sg_presentation_set_state(f.engine, &optional, NULL);
    run(&f, 0);
    end(&f);
    assert_trace(&f.trace, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_simulations_steps_and_frames),
        cmocka_unit_test(one_with_no_create_is_off_until_it_has_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
