// Opens the files that write_format_2.c wrote. They are exact while SAGE_REVISION is theirs, and after that
// open whole and unverified. So a change to a step or to a field fails here until it raises the revision.
#include "fixtures.h"

static bool is_outdated(void)
{
    size_t size = 0;
    return read_fixture("format_2/yard.rec", &size)[REVISION_AT] < SAGE_REVISION;
}

TEST(a_core_snapshot_restores_state_tags_timers_actions_and_waiting_events)
{
    sage_sim *sim = open_core();
    assert_int_equal(restore(sim, "format_2/core.snapshot"), is_outdated());
    assert_matches_listing(sim, "format_2/core.txt");
    const sage_entity first = sage_sim_find_id(sim, "first");
    assert_true(sage_entity_has_tag(first, "old") && !sage_entity_has_tag(first, "new"));
    assert_true(sage_sim_action(sim, 2, &move).x == 0.5F);
    assert_ok(sage_sim_step(sim));
    assert_true(SAGE_GET(first, tally)->count == 1 && SAGE_GET(named(sim, "Ada"), tally)->count == 100);
    sage_sim_destroy(sim);
}

TEST(a_recording_plays_every_change_and_a_snapshot_from_its_middle_leads_to_its_end)
{
    sage_engine *engine = open_yard(NULL);
    const sage_tape tape = replay(engine, "format_2/yard.rec");
    assert_int_equal(tape.unverified, is_outdated());
    assert_true(tape.length == 92 && tape.skipped == 0);
    sage_sim *sim = sage_engine_sim(engine);
    assert_past_the_gate(sim);
    const sage_entity walker = sage_sim_find_id(sim, "walker");
    assert_true(SAGE_GET(walker, tally)->count == 3 * 5 + 10 + 1 && SAGE_GET(walker, tally)->mood == BRIGHT);
    assert_true(sage_entity_has_tag(walker, "tired"));
    assert_int_equal(sage_sim_find(sim, (sage_query){.class_name = "Counter"}, NULL, 0), 1);
    assert_string_equal(SAGE_GET(sage_sim_find_id(sim, "late"), tally)->note, "heard");
    const uint64_t hash = sage_sim_hash(sim);
    sage_engine_destroy(engine);

    engine = open_yard(NULL);
    sim = sage_engine_sim(engine);
    assert_int_equal(restore(sim, "format_2/yard.snapshot"), is_outdated());
    assert_matches_listing(sim, "format_2/yard.txt");
    for (int i = 0; i < 45; i++) assert_ok(sage_sim_step(sim));
    assert_past_the_gate(sim);
    if (!is_outdated()) assert_int_equal(sage_sim_hash(sim), hash);
    sage_engine_destroy(engine);
}

int main(void)
{
    return suite_run();
}
