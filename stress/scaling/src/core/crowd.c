#include "core/crowd.h"

#include <stdio.h>
#include <stdlib.h>

SAGE_STRUCT(Unit, updates, pings, SAGE_ID(neighbour), plan);
SAGE_EVENT(ping, "crowd:ping", sage_none);
SAGE_EVENT(report, "crowd:report", sage_none);

static void walk_one(sage_entity self, Unit *unit)
{
    unit->updates++;
    if (unit->plan == PLAN_EMIT) SAGE_EMIT(self, report);
    if (unit->plan == PLAN_LEAVE) sage_entity_despawn(self);
    if (unit->plan == PLAN_READ_NEIGHBOUR) (void)SAGE_GET(sage_sim_entity(self.sim, unit->neighbour), drift);
    if (unit->plan == PLAN_DESPAWN_FIRST_DRIFTER)
        sage_entity_despawn(sage_sim_first(self.sim, (sage_query){.behavior = &drift}));
    if (unit->plan == PLAN_FAIL) sage_entity_fail(self, "as planned");
}

static void drift_all(sage_batch *batch, Unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        units[i].updates++;
        if (units[i].plan == PLAN_EMIT) SAGE_BATCH_EMIT(batch, i, report);
        if (units[i].plan == PLAN_LEAVE) sage_batch_despawn(batch, i);
        if (units[i].plan == PLAN_FAIL) sage_batch_fail(batch, i, "as planned");
    }
}

static sage_reply hear_one(sage_entity self, Unit *unit, const sage_event *event)
{
    (void)self, (void)event;
    unit->pings++;
    return SAGE_PASS;
}

static void hear_all(sage_batch *batch, Unit *units, size_t count, const sage_event *event)
{
    (void)batch, (void)event;
    for (size_t i = 0; i < count; i++) units[i].pings++;
}

static void topple(sage_entity self, Unit *unit)
{
    sage_entity_despawn(sage_sim_entity(self.sim, unit->neighbour));
}

SAGE_BEHAVIOR(walk, Unit, SAGE_ON_UPDATE(walk_one), SAGE_ON_EVENT(hear_one, "crowd:ping"));
SAGE_BEHAVIOR(drift, Unit, SAGE_ON_UPDATE_BATCH(drift_all), SAGE_ON_EVENT_BATCH(hear_all, "crowd:ping"));
SAGE_BEHAVIOR(domino, Unit, SAGE_ON_DESPAWN(topple));

static SAGE_CLASS(Drifter, SAGE_BEHAVIORS(&drift), SAGE_TAGS("unit"));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&walk), SAGE_TAGS("unit"));
static SAGE_CLASS(Floater, SAGE_BEHAVIORS(&drift), SAGE_TAGS("unit"));
static SAGE_CLASS(Runner, SAGE_BEHAVIORS(&walk), SAGE_TAGS("unit"));
static SAGE_CLASS(Citizen, SAGE_BEHAVIORS(&sage_named));
static SAGE_CLASS(Domino, SAGE_BEHAVIORS(&domino));
SAGE_GAME(crowd_game, SAGE_INCLUDES(&sage_session_game),
          SAGE_CLASSES(&Drifter, &Walker, &Floater, &Runner, &Citizen, &Domino), SAGE_EVENTS(&ping, &report));

Crowd crowd_empty(size_t n, sage_bus *shared)
{
    Crowd crowd = {.n = n, .members = calloc(n, sizeof(sage_entity)), .shuffled = scaling_shuffled(n)};
    crowd.sim = sage_sim_create(
        &(sage_sim_desc){.game = shared ? NULL : &crowd_game, .bus = shared, .logger.level = SAGE_LOG_NONE},
        NULL);
    SCALING_REQUIRE(crowd.members && crowd.sim);
    crowd.bus = sage_sim_bus(crowd.sim);
    return crowd;
}

void crowd_spawn(Crowd *crowd, int32_t plan)
{
    for (size_t i = 0; i < crowd->n; i++) {
        const sage_class *class = crowd_game.classes[i % 4];
        const Unit unit = {.neighbour = i ? crowd->members[i - 1].id : 0, .plan = plan};
        const sage_override start[] = {{&unit, sizeof unit, .behavior = class->behaviors[0]}, {0}};
        crowd->members[i] = sage_sim_spawn(crowd->sim, class->name, NULL, start);
        SCALING_REQUIRE(crowd->members[i].id);
    }
}

Crowd crowd_create(size_t n, int32_t plan)
{
    Crowd crowd = crowd_empty(n, NULL);
    crowd_spawn(&crowd, plan);
    return crowd;
}

Crowd crowd_with_extras(size_t n)
{
    Crowd crowd = crowd_create(n, PLAN_REST);
    for (size_t i = 0; i < n; i++) {
        SCALING_REQUIRE(!sage_entity_add_tag(crowd.members[i], crowd_name(i).text));
        SCALING_REQUIRE(!sage_entity_after(crowd.members[i], 100 + crowd.shuffled[i], &ping));
    }
    return crowd;
}

void crowd_destroy(Crowd *crowd)
{
    sage_sim_destroy(crowd->sim);
    free(crowd->members);
    free(crowd->shuffled);
}

size_t crowd_count(const Crowd *crowd, sage_query query)
{
    return sage_sim_find(crowd->sim, query, NULL, 0);
}

Name crowd_name(size_t number)
{
    Name name;
    snprintf(name.text, sizeof name.text, "name-%zu", number);
    return name;
}
