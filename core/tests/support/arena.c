#include "arena.h"

#include <stdio.h>

typedef struct {
    sage_vec3 position, velocity;
    uint16_t age;
} Spark;

typedef struct {
    uint32_t hatched;
} Nest;

typedef enum { PROWL, REST } Habit;

static SAGE_ENUM(ArenaTemper, ARENA_CALM, ARENA_KEEN);
static SAGE_ENUM(Habit, PROWL, REST);
static SAGE_STRUCT(ArenaMeal, size, tick);
static SAGE_STRUCT(Nest, hatched);
static SAGE_STRUCT(Spark, position, velocity, age);
SAGE_STRUCT(ArenaHunter, fed, energy, luck, score, debt, jumps, digest, unknown,
            SAGE_TYPED(temper, ArenaTemper), SAGE_ID(prey), title, steer, position, color, facing,
            SAGE_ARRAY_OF(meals, ArenaMeal));

SAGE_EVENT(arena_gust, "weather:gust", sage_vec3);
SAGE_EVENT(arena_caught, "hunt:caught", ArenaMeal);
SAGE_EVENT(arena_faded, "hunt:faded", sage_none);
SAGE_EVENT(arena_hatch, "timer:hatch", sage_none);
SAGE_EVENT(arena_wake, "timer:wake", sage_none);
SAGE_ACTION(arena_jump, "jump");

static void fly(sage_batch *batch, Spark *sparks, size_t count)
{
    const float dt = sage_batch_dt(batch);
    for (size_t i = 0; i < count; i++) {
        sparks[i].velocity.y -= 9.81F * dt;
        sparks[i].position = sage_vec3_add(sparks[i].position, sage_vec3_scale(sparks[i].velocity, dt));
    }
    for (size_t i = 0; i < count; i++) {
        if (++sparks[i].age < 30) continue;
        SAGE_BATCH_EMIT(batch, i, arena_faded);
        sage_batch_despawn(batch, i);
    }
}

static void drift(sage_batch *batch, Spark *sparks, size_t count, const sage_event *event)
{
    (void)batch;
    for (size_t i = 0; i < count; i++)
        sparks[i].velocity = sage_vec3_add(sparks[i].velocity, *SAGE_PAYLOAD(event, arena_gust));
}

SAGE_BEHAVIOR(arena_spark, Spark, SAGE_ON_UPDATE_BATCH(fly), SAGE_ON_EVENT_BATCH(drift, "weather:gust"));

static void start_nest(sage_entity self, Nest *nest)
{
    (void)nest;
    const sage_status status =
        sage_entity_every(self, (uint32_t)sage_random_int(self.sim, 2, 4), &arena_hatch);
    if (status) sage_entity_fail_with(self, status, "the nest has no timer");
}

static sage_reply hatch(sage_entity self, Nest *nest, const sage_event *event)
{
    (void)event;
    const sage_vec3 position = sage_random_vec3(self.sim, (sage_vec3){-2, 0, -2}, (sage_vec3){2, 1, 2});
    const sage_vec3 velocity = sage_vec3_scale(sage_random_direction(self.sim), 3);
    const sage_entity spark = SAGE_SPAWN(self.sim, "Spark", SAGE_WITH(arena_spark, position, position),
                                         SAGE_WITH(arena_spark, velocity, velocity));
    if (spark.id && ++nest->hatched % 3 == 0) sage_entity_add_tag(spark, "tasty");
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(arena_nest, Nest, SAGE_ON_SPAWN(start_nest), SAGE_ON_EVENT(hatch, "timer:hatch"));

static void feed(sage_entity self, ArenaHunter *hunter, const ArenaMeal *meal, double *energy)
{
    hunter->meals[meal->tick % 3] = *meal;
    hunter->fed = true;
    hunter->energy += sage_log_e(1.0 + meal->size) + sage_pow(1.01, (double)(sage_sim_tick(self.sim) % 50));
    snprintf(hunter->title, sizeof hunter->title, "%s", meal->size % 2 ? "devourer" : "cub");
    *energy = hunter->energy;
}

SAGE_OPERATION(arena_feed, "feed", ArenaHunter, ArenaMeal, double, feed);

static void prowl(sage_entity self)
{
    ArenaHunter *hunter = SAGE_MUT(self, arena_hunter);
    if (!SAGE_GET(sage_sim_entity(self.sim, hunter->prey), arena_spark))
        hunter->prey = sage_sim_first(self.sim, (sage_query){.tag = "tasty"}).id;
    const sage_entity prey = sage_sim_entity(self.sim, hunter->prey);
    const Spark *spark = SAGE_GET(prey, arena_spark);
    if (!spark) return;
    const sage_vec3 goal = spark->position, way = sage_vec3_sub(goal, hunter->position);
    const sage_quat toward = sage_quat_from_euler(sage_atan2f(way.x, way.z), 0.1F, 0);
    hunter->facing = sage_quat_slerp(hunter->facing, toward, 0.25F);
    hunter->position = sage_vec3_move_toward(hunter->position, goal, 0.3F);
    if (sage_vec3_distance(hunter->position, goal) > 0.2F) return;
    const ArenaMeal meal = {(uint8_t)sage_random_int(self.sim, 1, 200), (uint32_t)sage_sim_tick(self.sim)};
    sage_entity_despawn(prey);
    SAGE_CALL(self, NULL, arena_feed, meal);
    SAGE_EMIT(self, arena_caught, meal);
}

static void lie_down(sage_entity self)
{
    sage_entity_after(self, 5, &arena_wake);
}

SAGE_MACHINE(arena_habit, Habit, SAGE_MODES({PROWL, .update = prowl}, {REST, .enter = lie_down}),
             SAGE_TRANSITIONS({PROWL, REST, .on = &arena_caught}, {REST, PROWL, .on = &arena_wake}));

static void live(sage_entity self, ArenaHunter *hunter)
{
    const double time = (double)sage_sim_tick(self.sim) * sage_sim_dt(self.sim);
    hunter->energy = hunter->energy * sage_exp(-0.01) + sage_sin(time) * sage_cos(3 * time);
    hunter->steer = sage_random_vec2(self.sim, (sage_vec2){-1, -1}, (sage_vec2){1, 1});
    hunter->color.w = sage_powf(0.5F + hunter->steer.x * hunter->steer.x, hunter->steer.y);
    hunter->luck = (int8_t)sage_random_int(self.sim, -100, 100);
    hunter->debt = sage_to_i64(hunter->energy * -1e10);
    hunter->temper = hunter->energy > 3 ? ARENA_KEEN : ARENA_CALM;
    if (sage_entity_action(self, &arena_jump).pressed) hunter->jumps++;
    if (sage_entity_has_tag(self, "dizzy")) hunter->unknown = sqrtf(-1 - hunter->color.w);
}

static sage_reply overhear(sage_entity self, ArenaHunter *hunter, const sage_event *event)
{
    hunter->digest = sage_hash_string(sage_hash_u64(hunter->digest, event->sender), event->type->name);
    if (event->sender_name) hunter->digest = sage_hash_string(hunter->digest, event->sender_name);
    if (event->type == &arena_caught)
        hunter->score = (int16_t)(hunter->score + (event->sender == self.id ? 3 : -1));
    return SAGE_PASS;
}

SAGE_BEHAVIOR(arena_hunter, ArenaHunter, SAGE_DEFAULTS(.temper = ARENA_CALM, .facing = {0, 0, 0, 1}),
              SAGE_ON_UPDATE(live),
              SAGE_ON_EVENT(overhear, "hunt:*", "weather:gust", "action:jump", "machine:changed"),
              SAGE_OPERATIONS(&arena_feed));

static const sage_class hunter_class = {
    .name = "Hunter", SAGE_BEHAVIORS(&sage_named, &arena_hunter, &arena_habit), SAGE_TAGS("fierce")};
static const sage_class nest_class = {.name = "Nest", SAGE_BEHAVIORS(&arena_nest)};
static const sage_class spark_class = {.name = "Spark", SAGE_BEHAVIORS(&arena_spark)};
SAGE_GAME(arena_game, SAGE_CLASSES(&hunter_class, &nest_class, &spark_class),
          SAGE_EVENTS(&arena_gust, &arena_caught, &arena_faded, &arena_hatch, &arena_wake, &arena_jump));

static sage_status status_of(sage_sim *sim, sage_entity spawned)
{
    return spawned.id ? SAGE_OK : sage_sim_error(sim)->status;
}

sage_status arena_populate(sage_sim *sim)
{
    sage_entity last = SAGE_SPAWN_AS(sim, "Hunter", "hero", SAGE_WITH(sage_named, name, "Ash"));
    if (last.id) last = SAGE_SPAWN(sim, "Nest");
    if (last.id) last = SAGE_SPAWN_AS(sim, "Hunter", "rival", SAGE_WITH(arena_hunter, position, {3, 0, 0}));
    if (last.id) last = SAGE_SPAWN(sim, "Nest");
    return status_of(sim, last);
}

sage_status arena_play(sage_sim *sim)
{
    const uint64_t tick = sage_sim_tick(sim);
    const sage_entity hero = sage_sim_find_id(sim, "hero"), guest = sage_sim_find_id(sim, "guest");
    sage_bus *bus = sage_sim_bus(sim);
    switch (tick % 16) {
    case 1: return SAGE_POST(bus, "input", arena_jump, (sage_action_value){.x = 1, .down = true});
    case 2: return SAGE_POST(bus, "sky", arena_gust, (sage_vec3){0.5F, 2, -0.25F});
    case 3:
        return status_of(sim, SAGE_SPAWN_AS(sim, "Hunter", "guest", SAGE_WITH(sage_named, name, "Birch")));
    case 4: return SAGE_POST(bus, "input", arena_jump, (sage_action_value){0});
    case 5: return sage_entity_remove_tag(guest, "fierce");
    case 6: return SAGE_SET(hero, arena_hunter, score, (int16_t)tick);
    case 7: return SAGE_CALL(hero, NULL, arena_feed, (ArenaMeal){(uint8_t)tick, (uint32_t)tick});
    case 8: return SAGE_SET(guest, sage_named, name, "Ash");
    case 9: return sage_entity_add_tag(guest, "dizzy");
    case 10:
        return sage_entity_after(sage_sim_first(sim, (sage_query){.class_name = "Nest"}), 9, &arena_wake);
    case 11: return SAGE_SEND_NAMED(guest, "rival", arena_gust, (sage_vec3){1, 1, 1});
    case 14: return sage_entity_despawn(guest);
    default: return SAGE_OK;
    }
}
