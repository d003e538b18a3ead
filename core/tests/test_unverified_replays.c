// Replays that diverge. The simulation's data stands for a corrected step.
#include "stored.h"

typedef struct rules {
    const char *spawns;   // a class that the Keeper spawns in each step
    const char *despawns; // a chosen id that it despawns
    bool quiet, fails;    // whether it leaves out its bleat, and whether its update fails
    int32_t growth;       // of each sheep's wool
} rules;

typedef struct {
    int32_t wool, bell, fed;
    sage_id mate;
} Fleece;
static SAGE_STRUCT(Fleece, wool, bell, fed, SAGE_ID(mate));
SAGE_EVENT(bleated, "farm:bleated", sage_none);
SAGE_EVENT(feed, "farm:feed", sage_id);

static void keep(sage_entity self, sage_none *state)
{
    (void)state;
    const rules *now = sage_sim_data(self.sim);
    if (now->spawns) SAGE_SPAWN(self.sim, now->spawns);
    if (now->despawns) sage_entity_despawn(sage_sim_find_id(self.sim, now->despawns));
    if (!now->quiet) SAGE_EMIT(self, bleated);
    if (now->fails) sage_entity_fail(self, "the gate is stuck");
}

static void grow(sage_entity self, Fleece *fleece)
{
    fleece->wool += ((const rules *)sage_sim_data(self.sim))->growth;
}

static sage_reply eat(sage_entity self, Fleece *fleece, const sage_event *event)
{
    const sage_id *meant = SAGE_PAYLOAD(event, feed);
    if (meant && *meant == self.id) fleece->fed++;
    return SAGE_PASS;
}

SAGE_BEHAVIOR(keeping, sage_none, SAGE_ON_UPDATE(keep));
SAGE_BEHAVIOR(fleece, Fleece, SAGE_ON_UPDATE(grow), SAGE_ON_EVENT(eat, "farm:*"));
static SAGE_CLASS(Keeper, SAGE_BEHAVIORS(&keeping));
static SAGE_CLASS(Sheep, SAGE_BEHAVIORS(&fleece));
static SAGE_CLASS(Goat, SAGE_BEHAVIORS(&fleece));
static SAGE_GAME(farm, SAGE_CLASSES(&Keeper, &Sheep, &Goat), SAGE_EVENTS(&bleated, &feed));

static sage_writer record_farm(const rules *then, void (*script)(sage_sim *sim))
{
    sage_sim *sim = arena_create((sage_sim_desc){.game = &farm, .data = then, WITH_PHYSICS(1)});
    SAGE_SPAWN(sim, "Keeper");
    SAGE_SPAWN_AS(sim, "Sheep", "dolly");
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    script(sim);
    return finish(sim, recorder);
}

typedef struct farm_replay {
    rules then, now;
    test_log log;
    sage_sim *sim;
    outcome end;
} farm_replay;

// The recording is exact under its own rules and physics, and under the new ones finishes unverified.
static void replay_farm(farm_replay *run, void (*script)(sage_sim *sim))
{
    sage_writer bytes = record_farm(&run->then, script);
    sage_sim *same = arena_create((sage_sim_desc){.game = &farm, .data = &run->then, WITH_PHYSICS(1)});
    const outcome exact = play(same, &bytes);
    assert_true(!exact.status && !exact.unverified && !exact.skipped);
    sage_sim_destroy(same);

    run->sim = logged_sim((sage_sim_desc){.game = &farm, .data = &run->now, WITH_PHYSICS(2)}, &run->log);
    run->end = play(run->sim, &bytes);
    assert_ok(run->end.status);
    assert_true(run->end.unverified && run->end.steps == exact.steps);
    assert_contains(run->log.text, "the replay is unverified: its physics computes other bits");
    sage_writer_free(&bytes);
}

static sage_entity tagged(sage_sim *sim, const char *tag)
{
    assert_int_equal(sage_sim_find(sim, (sage_query){.tag = tag}, NULL, 0), 1);
    return sage_sim_first(sim, (sage_query){.tag = tag});
}

static void tend(sage_entity sheep, const char *tag)
{
    sage_bus *bus = sage_sim_bus(sheep.sim);
    assert_ok(sage_entity_add_tag(sheep, tag));
    assert_ok(SAGE_SET(sheep, fleece, bell, 4));
    assert_ok(sage_entity_after(sheep, 50, &bleated));
    assert_ok(SAGE_POST_TO(bus, "hand", sheep.id, feed, sheep.id));
}

static void assert_tended(sage_entity sheep)
{
    assert_true(SAGE_GET(sheep, fleece)->bell == 4 && SAGE_GET(sheep, fleece)->fed == 1);
    assert_true(sage_entity_ticks_left(sheep, &bleated) > 0);
}

// Two timelines give one id to different sheep, and the first is returned to.
static void buy_sheep(sage_sim *sim)
{
    assert_ok(sage_sim_step(sim));
    sage_snapshot *before = snapshot_of(sim);
    const sage_entity ewe = SAGE_SPAWN(sim, "Sheep", SAGE_WITH(fleece, wool, 100));
    const sage_entity ram = SAGE_SPAWN(sim, "Sheep", SAGE_WITH(fleece, mate, ewe.id));
    const sage_entity sold = SAGE_SPAWN(sim, "Sheep", SAGE_WITH(fleece, wool, 200));
    sage_snapshot *after = snapshot_of(sim);
    assert_ok(sage_sim_restore(sim, before));
    assert_ok(sage_sim_step(sim));
    assert_int_equal(SAGE_SPAWN(sim, "Sheep").id, ewe.id);
    assert_ok(sage_sim_restore(sim, after));
    tend(ewe, "ewe");
    tend(ram, "ram");
    assert_ok(sage_entity_despawn(sold));
    assert_ok(sage_sim_step(sim));
    sage_snapshot_destroy(before);
    sage_snapshot_destroy(after);
}

TEST(a_change_follows_an_entity_whose_id_has_shifted)
{
    farm_replay run = {.now = {.spawns = "Sheep"}};
    replay_farm(&run, buy_sheep);
    assert_int_equal(run.end.skipped, 0);
    const sage_entity ewe = tagged(run.sim, "ewe"), ram = tagged(run.sim, "ram");
    assert_tended(ewe);
    assert_tended(ram);
    assert_true(SAGE_GET(ewe, fleece)->wool == 100 && SAGE_GET(ram, fleece)->mate == ewe.id);
    SAGE_EACH (sheep, run.sim, .class_name = "Sheep") assert_true(SAGE_GET(sheep, fleece)->wool < 200);
    assert_int_equal(sage_sim_find(run.sim, (sage_query){.class_name = "Sheep"}, NULL, 0), 5);
    sage_sim_destroy(run.sim);
}

static void tend_dolly(sage_sim *sim)
{
    assert_ok(sage_sim_step(sim));
    tend(sage_sim_find_id(sim, "dolly"), "tended");
    assert_ok(sage_sim_step(sim));
}

TEST(a_change_to_an_entity_that_is_gone_is_skipped_counted_and_logged)
{
    farm_replay run = {.now = {.despawns = "dolly"}};
    replay_farm(&run, tend_dolly);
    assert_int_equal(run.end.skipped, 4);
    assert_contains(run.log.text,
                    "at tick 1 the replay skipped a recorded write: the entity that had the id 2");
    sage_sim_destroy(run.sim);
}

static void tend_newborn(sage_sim *sim)
{
    assert_ok(sage_sim_step(sim));
    tend(sage_sim_entity(sim, 3), "tended");
    assert_ok(sage_sim_step(sim));
}

TEST(a_change_does_not_land_on_an_entity_of_another_class_that_has_its_id)
{
    farm_replay run = {.then = {.spawns = "Sheep"}, .now = {.spawns = "Goat"}};
    replay_farm(&run, tend_newborn);
    assert_int_equal(run.end.skipped, 4);
    assert_int_equal(SAGE_GET(sage_sim_entity(run.sim, 3), fleece)->bell, 0);
    sage_sim_destroy(run.sim);
}

static void tend_newborn_after_buying(sage_sim *sim)
{
    assert_ok(sage_sim_step(sim));
    SAGE_SPAWN(sim, "Sheep");
    tend(sage_sim_entity(sim, 3), "tended");
}

TEST(a_change_does_not_land_on_an_entity_that_stands_for_another)
{
    farm_replay run = {.then = {.spawns = "Sheep"}};
    replay_farm(&run, tend_newborn_after_buying);
    assert_int_equal(run.end.skipped, 4);
    assert_int_equal(SAGE_GET(sage_sim_entity(run.sim, 3), fleece)->bell, 0);
    sage_sim_destroy(run.sim);
}

TEST(a_write_leaves_the_other_fields_as_the_new_rules_made_them)
{
    farm_replay run = {.then = {.growth = 1}, .now = {.growth = 10}};
    replay_farm(&run, tend_dolly);
    assert_tended(tagged(run.sim, "tended"));
    assert_int_equal(SAGE_GET(tagged(run.sim, "tended"), fleece)->wool, 20);
    sage_sim_destroy(run.sim);
}

static void tend_on_hearing(void *sim, const sage_event *event)
{
    (void)event;
    tend(sage_sim_find_id(sim, "dolly"), "tended");
}

static void listen_for_a_step(sage_sim *sim)
{
    sage_bus_on(sage_sim_bus(sim), "farm:bleated", tend_on_hearing, sim);
    assert_ok(sage_sim_step(sim));
}

TEST(a_change_whose_moment_never_comes_is_made_and_heard_within_its_step)
{
    farm_replay run = {.now = {.quiet = true}};
    replay_farm(&run, listen_for_a_step);
    assert_int_equal(run.end.skipped, 0);
    assert_tended(tagged(run.sim, "tended"));
    sage_sim_destroy(run.sim);
}

TEST(a_step_that_fails_is_reported_and_the_replay_goes_on)
{
    farm_replay run = {.now = {.fails = true}};
    replay_farm(&run, tend_dolly);
    assert_contains(run.log.text, "the gate is stuck");
    assert_tended(tagged(run.sim, "tended"));
    sage_sim_destroy(run.sim);
}

TEST(a_failed_allocation_is_an_error_and_never_a_skipped_change)
{
    fail_each_allocation((sage_sim_desc){.game = &farm, WITH_PHYSICS(2), .data = &(rules){.spawns = "Sheep"}},
                         record_farm(&(rules){0}, buy_sheep), play);
}

int main(void)
{
    return suite_run();
}
