// A bug is planted in the game, and found with nothing but the timeline.
#include "playing.h"

static const uint64_t planted_at = 173;

static void sap(sage_entity self, sage_none *state)
{
    (void)state;
    if (sage_sim_tick(self.sim) == planted_at) SAGE_MUT(find_player(self.sim), health)->max -= 7;
}

SAGE_BEHAVIOR(sapper, sage_none, SAGE_ON_UPDATE(sap));
SAGE_CLASS(Gremlin, SAGE_BEHAVIORS(&sapper));

static double no_time(void *unused)
{
    (void)unused;
    return 0;
}

static void the_timeline_leads_to_the_tick_and_field(void **state)
{
    (void)state;
    const sage_game haunted = {.name = "haunted", SAGE_CLASSES(&Gremlin), SAGE_INCLUDES(vault_app.game)};
    sage_app app = vault_app;
    app.game = &haunted;
    Pilot pilot;
    assert_true(pilot_start(&pilot, &app, KEYBOARD, (sage_platform){0}));
    sage_debug *debug = sage_debug_create(pilot.engine, &(sage_debug_desc){.now = no_time}, NULL);
    assert_ok(sage_debug_run(debug, "spawn Gremlin"));
    assert_ok(sage_debug_run(debug, "show timeline"));
    pilot_climb_for_crystals(&pilot);
    assert_untroubled(&pilot);

    // All that the hunter knows is that the health bar looks wrong.
    assert_ok(sage_debug_run(debug, "watch player health"));
    assert_ok(sage_debug_run(debug, "scrub back"));
    size_t count;
    const sage_debug_row *rows = sage_debug_rows(debug, SAGE_PANEL_TIMELINE, &count);
    assert_int_equal(count, 2);
    assert_string_equal(rows[0].label, "tick 173");
    assert_string_equal(rows[1].label, "player health.max");
    assert_string_equal(rows[1].value, "100 -> 93");
    assert_ok(sage_debug_run(debug, "scrub -1"));
    assert_int_equal(SAGE_GET(pilot_player(&pilot), health)->max, 100);

    sage_debug_destroy(debug);
    sage_engine_destroy(pilot.engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_timeline_leads_to_the_tick_and_field)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
