#include "arena_runs.h"
#include "memory_cap.h"
#include "walker.h"

#include <jansson.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static walker_run succeed(const char *arguments)
{
    const walker_run run = walker_main(NULL, arguments);
    assert_string_equal(run.err, "");
    assert_int_equal(run.code, 0);
    return run;
}

static void assert_fails(const char *arguments, int code, const char *cause)
{
    const walker_run run = walker_main(NULL, arguments);
    assert_contains(run.err, cause);
    assert_string_equal(run.out, "");
    assert_int_equal(run.code, code);
}

static void help_lists_the_standard_flags_and_the_games(void **state)
{
    (void)state;
    const walker_run run = succeed("--help");
    assert_contains(run.out, "usage: walker");
    assert_contains(run.out, "--replay [FILE]");
    assert_contains(run.out, "--level NAME");
    assert_null(strstr(run.out, "--screenshot"));
}

static void a_wrong_call_exits_with_2_and_says_why(void **state)
{
    (void)state;
    assert_fails("--fast", 2, "unknown option \"--fast\"");
    assert_fails("walker.rec", 2, "unknown argument");
    assert_fails("--fps", 2, "--fps needs a value");
    assert_fails("--level --json", 2, "--level needs a value");
    assert_fails("--fps 0", 2, "from 1 to");
    assert_fails("--fps nan", 2, "\"nan\"");
    assert_fails("--fps=6o", 2, "\"6o\"");
    assert_fails("--frames 1.5", 2, "whole number");
    assert_fails("--json=1", 2, "takes no value");
    assert_fails("--log loud", 2, "warning");
    assert_fails("--record a --replay b", 2, "together");
}

static void json_is_one_object_and_loading_takes_no_frames(void **state)
{
    (void)state;
    const walker_run run = succeed("--headless --walk --frames 30 --fps 30 --json");
    json_t *root = json_loads(run.out, 0, NULL);
    int ticks = 0;
    const char *hash = "";
    double x = 0;
    assert_int_equal(json_unpack(root, "{s:i, s:s, s:f !}", "ticks", &ticks, "hash", &hash, "x", &x), 0);
    assert_int_equal(ticks, 60);
    assert_int_equal(strspn(hash, "0123456789abcdef"), 16);
    assert_true(x == 60);
    json_decref(root);
}

static void a_replay_ends_the_same_at_any_frame_rate(void **state)
{
    (void)state;
    const walker_run live = succeed("--walk --frames 100 --record walker.rec");
    assert_contains(live.out, "ticks: 100\n");
    assert_string_equal(succeed("--replay --fps 30").out, live.out);
    assert_string_equal(succeed("--replay walker.rec --fps 144 --check-determinism").out, live.out);
    assert_string_equal(succeed("--fps 1 --replay").out, live.out);
}

static void a_replay_of_an_earlier_revision_ends_and_says_that_it_is_unverified(void **state)
{
    (void)state;
    succeed("--frames 9 --drift --record earlier.rec"); // it would diverge
    static uint8_t bytes[1 << 16];
    FILE *file = fopen("earlier.rec", "r+b");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    bytes[REVISION_AT] = SAGE_REVISION - 1;
    reseal_bytes(bytes, size);
    rewind(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    const walker_run run = walker_main(NULL, "--replay earlier.rec --json");
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "\"ticks\": 9,");
    assert_contains(run.out, "\"unverified\": true, \"skipped\": 0");
    assert_contains(run.err, "revision");
}

static void a_failure_exits_with_1_and_its_cause(void **state)
{
    (void)state;
    assert_fails("--replay missing.rec --json", 1, "cannot read missing.rec");
    assert_fails("--replay . --json", 1, "cannot read .");
    assert_fails("--frames 1 --record missing/a.rec", 1, "cannot write missing/a.rec");
    assert_fails("--frames 1 --level missing.glb", 1, "missing.glb");
    assert_fails("--frames 9 --drift --check-determinism --json", 1, "walker_legs");
    succeed("--frames 9 --drift --record drift.rec");
    assert_fails("--replay drift.rec --json", 1, "tick");
    assert_int_equal(truncate("drift.rec", 20), 0);
    assert_fails("--replay drift.rec", 1, "drift.rec: ");
    assert_int_equal(truncate("drift.rec", SAGE_MAX_FILE_SIZE + 1), 0);
    test_cap_memory(32);
    assert_fails("--replay drift.rec", 1, "limit of 1024 MiB");
    test_lift_memory_cap();
    assert_int_equal(remove("drift.rec"), 0);
}

static void a_signal_ends_an_endless_run_with_its_recording_written(void **state)
{
    (void)state;
    remove("signal.rec");
    // The timer repeats, in case a slow machine has yet to reach the loop.
    signal(SIGTERM, SIG_IGN);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM},
                 &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = 1, .it_interval.tv_sec = 10}, NULL);
    const walker_run live = succeed("--walk --record signal.rec");
    timer_delete(timer);
    assert_string_equal(succeed("--replay signal.rec").out, live.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_lists_the_standard_flags_and_the_games),
        cmocka_unit_test(a_wrong_call_exits_with_2_and_says_why),
        cmocka_unit_test(json_is_one_object_and_loading_takes_no_frames),
        cmocka_unit_test(a_replay_ends_the_same_at_any_frame_rate),
        cmocka_unit_test(a_replay_of_an_earlier_revision_ends_and_says_that_it_is_unverified),
        cmocka_unit_test(a_failure_exits_with_1_and_its_cause),
        cmocka_unit_test(a_signal_ends_an_endless_run_with_its_recording_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
