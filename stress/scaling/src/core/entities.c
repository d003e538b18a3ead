// Spawning, despawning, labels, queries, timers and steps.
#include "core/crowd.h"

static void spawn(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    scaling_start(watch);
    crowd_spawn(&crowd, PLAN_REST);
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void finish_empty(scaling_watch *watch, Crowd *crowd)
{
    SCALING_REQUIRE(!sage_sim_step(crowd->sim));
    scaling_stop(watch);
    SCALING_REQUIRE(crowd_count(crowd, (sage_query){0}) == 0);
    crowd_destroy(crowd);
}

static void despawn_oldest_first(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) sage_entity_despawn(crowd.members[i]);
    finish_empty(watch, &crowd);
}

static void despawn_newest_first(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = n; i--;) sage_entity_despawn(crowd.members[i]);
    finish_empty(watch, &crowd);
}

static void despawn_at_random(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_extras(n);
    SCALING_REQUIRE(!sage_sim_step(crowd.sim));
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) sage_entity_despawn(crowd.members[crowd.shuffled[i]]);
    finish_empty(watch, &crowd);
}

static void despawn_first_found(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        sage_entity_despawn(sage_sim_first(crowd.sim, (sage_query){.tag = "unit"}));
    finish_empty(watch, &crowd);
}

static void despawn_in_query(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    SAGE_EACH (member, crowd.sim, .tag = "unit") sage_entity_despawn(member);
    finish_empty(watch, &crowd);
}

static void despawn_in_step(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_LEAVE);
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_step(crowd.sim));
    finish_empty(watch, &crowd);
}

static void despawn_in_chain(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    sage_id last = 0;
    for (size_t i = 0; i < n; i++) {
        const sage_override start[] = {{&last, sizeof last, .path = "domino.neighbour"}, {0}};
        last = sage_sim_spawn(crowd.sim, "Domino", NULL, start).id;
        SCALING_REQUIRE(last);
    }
    scaling_start(watch);
    sage_entity_despawn(sage_sim_entity(crowd.sim, last));
    finish_empty(watch, &crowd);
}

static void replace_one_at_a_time(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < 2 * n; i++) {
        sage_entity *member = &crowd.members[crowd.shuffled[i % n]];
        sage_entity_despawn(*member);
        *member = SAGE_SPAWN(crowd.sim, "Drifter");
        SCALING_REQUIRE(member->id);
    }
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void chosen_ids(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) SCALING_REQUIRE(SAGE_SPAWN_AS(crowd.sim, "Walker", crowd_name(i).text).id);
    for (size_t i = 0; i < n; i++)
        sage_entity_despawn(sage_sim_find_id(crowd.sim, crowd_name(crowd.shuffled[i]).text));
    finish_empty(watch, &crowd);
}

static void names(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_empty(n, NULL);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        crowd.members[i] = SAGE_SPAWN(crowd.sim, "Citizen", SAGE_WITH_TEXT(sage_named, name, "namesake"));
    for (size_t i = 0; i < n; i++) {
        const Name name = crowd_name(i);
        const sage_override rename[] = {SAGE_WITH_TEXT(sage_named, name, name.text), {0}};
        SCALING_REQUIRE(!sage_entity_set(crowd.members[crowd.shuffled[i]], rename));
    }
    for (size_t i = 0; i < n; i++)
        sage_entity_despawn(sage_sim_first(crowd.sim, (sage_query){.name = crowd_name(i).text}));
    finish_empty(watch, &crowd);
}

static void tags_add_and_remove(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) sage_entity_add_tag(crowd.members[crowd.shuffled[i]], "marked");
    SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.tag = "marked"}) == n);
    for (size_t i = 0; i < n; i++) sage_entity_remove_tag(crowd.members[crowd.shuffled[i]], "marked");
    scaling_stop(watch);
    SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.tag = "marked"}) == 0);
    crowd_destroy(&crowd);
}

static void tags_shed_by_first_found(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(
            !sage_entity_remove_tag(sage_sim_first(crowd.sim, (sage_query){.tag = "unit"}), "unit"));
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void query_rare_tags(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_extras(n);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.tag = crowd_name(i).text}) == 1);
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void query_rare_class(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    const sage_id citizen = SAGE_SPAWN(crowd.sim, "Citizen").id;
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(sage_sim_first(crowd.sim, (sage_query){.class_name = "Citizen"}).id == citizen);
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void query_counts(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        sage_entity_add_tag(crowd.members[i], "marked");
        SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.tag = "marked"}) == i + 1);
        sage_entity_remove_tag(crowd.members[i], "unit");
        SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.tag = "unit"}) == n - i - 1);
    }
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void despawn_many(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    sage_id *ids = sage_allocate(NULL, n, sizeof *ids);
    SCALING_REQUIRE(ids && sage_sim_find(crowd.sim, (sage_query){.tag = "unit"}, ids, n) == n);
    for (size_t i = 0; i < n; i++) ids[i] = crowd.members[crowd.shuffled[i]].id;
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_despawn(crowd.sim, ids, n));
    finish_empty(watch, &crowd);
    sage_free(NULL, ids);
}

// Each of n queries has one answer, and one field that most entities meet.
static void query_combined_fields(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_extras(n);
    const sage_entity citizen = SAGE_SPAWN(crowd.sim, "Citizen", SAGE_WITH_TEXT(sage_named, name, "bob"));
    SCALING_REQUIRE(!sage_entity_add_tag(citizen, "unit"));
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        const Name own = crowd_name(i);
        const sage_query queries[] = {{.tag = own.text, .class_name = crowd_game.classes[i % 4]->name},
                                      {.tag = own.text, .behavior = i % 2 ? &walk : &drift},
                                      {.tag = "unit", .class_name = "Citizen"},
                                      {.tag = "unit", .behavior = &sage_named},
                                      {.tag = "unit", .name = "bob"}};
        for (size_t q = 0; q < SAGE_COUNT(queries); q++)
            SCALING_REQUIRE(crowd_count(&crowd, queries[q]) == 1);
    }
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void query_without_class_tag(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        const sage_entity shed = crowd.members[crowd.shuffled[i]];
        SCALING_REQUIRE(!sage_entity_remove_tag(shed, "unit"));
        SCALING_REQUIRE(crowd_count(&crowd, (sage_query){.without_tag = "unit"}) == 1);
        SCALING_REQUIRE(!sage_entity_add_tag(shed, "unit"));
    }
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

// The loop gives each the excluded tag, and despawns it if it is the second of a pair.
static void runs_while_changing(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    size_t visits = 0;
    scaling_start(watch);
    SAGE_EACH_GET (entity, unit, crowd.sim, walk, .tag = "unit", .without_tag = "done") {
        SCALING_REQUIRE(!sage_entity_add_tag(entity, "done"));
        if (visits++ % 2) sage_entity_despawn(entity);
    }
    scaling_stop(watch);
    SCALING_REQUIRE(visits == n / 2);
    crowd_destroy(&crowd);
}

// Each change to a tag is followed by a walk that stops at once.
static void runs_between_changes(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    for (size_t i = 0; i < n; i += 2) sage_entity_add_tag(crowd.members[i], "marked");
    size_t visits = 0;
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        sage_entity_add_tag(crowd.members[crowd.shuffled[i]], "marked");
        SAGE_SPAWN(crowd.sim, "Drifter");
        SAGE_EACH_GET (entity, unit, crowd.sim, drift, .tag = "marked") {
            visits++;
            break;
        }
    }
    scaling_stop(watch);
    SCALING_REQUIRE(visits == n);
    crowd_destroy(&crowd);
}

static void timers_start_and_stop(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    scaling_start(watch);
    for (size_t i = 0; i < 2 * n; i++)
        SCALING_REQUIRE(!sage_entity_after(crowd.members[i % n], 1 + crowd.shuffled[i / 2], &ping));
    for (size_t i = 0; i < n; i++) SCALING_REQUIRE(!sage_entity_stop_timer(crowd.members[i], &ping));
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void timers_fire_together(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    for (size_t i = 0; i < n; i++) sage_entity_every(crowd.members[crowd.shuffled[i]], 1, &ping);
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_step(crowd.sim));
    scaling_stop(watch);
    SCALING_REQUIRE(SAGE_GET(crowd.members[0], drift)->pings == 1);
    crowd_destroy(&crowd);
}

static void step_with(scaling_watch *watch, size_t n, int32_t plan)
{
    Crowd crowd = crowd_create(n, plan);
    scaling_start(watch);
    const sage_status status = sage_sim_step(crowd.sim);
    scaling_stop(watch);
    SCALING_REQUIRE(status == (plan == PLAN_FAIL ? SAGE_ERROR_CALLBACK : SAGE_OK));
    SCALING_REQUIRE(SAGE_GET(crowd.members[1], walk)->updates == 1);
    crowd_destroy(&crowd);
}

static void step_emitting(scaling_watch *watch, size_t n)
{
    step_with(watch, n, PLAN_EMIT);
}

static void step_reading_batches(scaling_watch *watch, size_t n)
{
    step_with(watch, n, PLAN_READ_NEIGHBOUR);
}

static void step_despawning_first_found(scaling_watch *watch, size_t n)
{
    step_with(watch, n, PLAN_DESPAWN_FIRST_DRIFTER);
}

static void step_failing(scaling_watch *watch, size_t n)
{
    step_with(watch, n, PLAN_FAIL);
}

static const scaling_check checks[] = {
    SCALING_CHECK(spawn),
    SCALING_CHECK(despawn_oldest_first),
    SCALING_CHECK(despawn_newest_first),
    SCALING_CHECK(despawn_at_random),
    SCALING_CHECK(despawn_first_found),
    SCALING_CHECK(despawn_in_query),
    SCALING_CHECK(despawn_in_step),
    SCALING_CHECK(despawn_in_chain),
    SCALING_CHECK(despawn_many),
    SCALING_CHECK(replace_one_at_a_time),
    SCALING_CHECK(chosen_ids),
    SCALING_CHECK(names),
    SCALING_CHECK(tags_add_and_remove),
    SCALING_CHECK_AT(tags_shed_by_first_found, 2000),
    SCALING_CHECK(query_rare_tags),
    SCALING_CHECK(query_rare_class),
    SCALING_CHECK_AT(query_counts, 1000),
    SCALING_CHECK(query_combined_fields),
    SCALING_CHECK(query_without_class_tag),
    SCALING_CHECK(runs_while_changing),
    SCALING_CHECK_AT(runs_between_changes, 1000),
    SCALING_CHECK(timers_start_and_stop),
    SCALING_CHECK(timers_fire_together),
    SCALING_CHECK(step_emitting),
    SCALING_CHECK(step_reading_batches),
    SCALING_CHECK(step_despawning_first_found),
    SCALING_CHECK(step_failing),
};

const scaling_suite scaling_entity_suite = {checks, SAGE_COUNT(checks)};
