// A small world that never settles. No id, tag or name is ever used twice, so whatever keeps one shows.
#include <sage/sage.h>

#include <inttypes.h>
#include <stdio.h>

SAGE_EVENT(expired, "soak:expired", sage_none);
SAGE_EVENT(due, "soak:due", sage_none);
SAGE_EVENT(thrown, "soak:thrown", uint64_t);

static sage_reply expire(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    (void)event;
    sage_entity_despawn(self);
    return SAGE_CONSUMED;
}

static void start_ageing(sage_entity self, sage_none *state)
{
    (void)state;
    sage_entity_after(self, (uint32_t)sage_random_int(self.sim, 10, 70), &expired);
}

SAGE_BEHAVIOR(mortal, sage_none, SAGE_ON_SPAWN(start_ageing), SAGE_ON_EVENT(expire, "soak:expired"));

typedef struct {
    uint64_t throws, impacts, entries;
} Spray;
static SAGE_STRUCT(Spray, throws, impacts, entries);

static void throw_ball(sage_entity self, Spray *state)
{
    char name[SAGE_NAME_SIZE];
    snprintf(name, sizeof name, "ball-%" PRIu64, ++state->throws);
    // A shape of a new size each time.
    const float radius = sage_random_float(self.sim, 0.1F, 0.3F);
    const sage_entity ball =
        SAGE_SPAWN_AS(self.sim, "Ball", name, SAGE_WITH(sage_node, position, sage_node_position(self)),
                      SAGE_WITH(sage_body, shape, SAGE_SPHERE(radius)),
                      SAGE_WITH(sage_body, velocity, sage_vec3_scale(sage_random_direction(self.sim), 4)));
    sage_entity_add_tag(ball, name);
    sage_node_attach(SAGE_SPAWN(self.sim, "Spark", SAGE_WITH_TEXT(sage_named, name, name)), ball,
                     SAGE_KEEP_LOCAL);
    if (state->throws % 4 == 0)
        SAGE_SPAWN(self.sim, "Hinge", SAGE_WITH(sage_joint, body, ball.id),
                   SAGE_WITH(sage_joint, anchor, {0, 1, 0}));
    if (state->throws % 16 == 0) SAGE_SPAWN(self.sim, "Walker", SAGE_WITH(sage_node, position, {3, 0, 0}));
    SAGE_EMIT(self, thrown, state->throws);
}

static void start_spraying(sage_entity self, Spray *state)
{
    (void)state;
    sage_entity_every(self, 12, &due);
}

static void shed_spark(sage_entity self, Spray *state)
{
    (void)state;
    sage_hit hit = {0};
    const sage_ray ray = {sage_node_position(self), sage_random_direction(self.sim), 5};
    if (sage_physics_cast_ray(self.sim, ray, (sage_filter){0}, &hit, 1))
        SAGE_SPAWN(self.sim, "Spark", SAGE_WITH(sage_node, position, hit.point));
}

static sage_reply hear(sage_entity self, Spray *state, const sage_event *event)
{
    if (event->type == &due) throw_ball(self, state);
    state->entries += event->type == &sage_overlap_begin;
    if (event->type == &sage_collision_begin && ++state->impacts % 8 == 0)
        sage_entity_play(self, &(sage_sound_desc){.path = "zap.wav", .channel = "effects"});
    return SAGE_PASS;
}

SAGE_BEHAVIOR(spray, Spray, SAGE_ON_SPAWN(start_spraying), SAGE_ON_UPDATE(shed_spark),
              SAGE_ON_EVENT(hear, "soak:due", "sage:overlap:begin", "collision:begin"));

// The player walks in a circle for good, and any other for a moment.
static void pace(sage_entity self, sage_none *state)
{
    (void)state;
    if (!sage_entity_chosen_id(self)) sage_entity_cooldown(self, 30, &expired);
    const float angle = (float)(sage_sim_tick(self.sim) % 628) / 100;
    const sage_vec3 goal = {2 * sage_cosf(angle), 0, 2 * sage_sinf(angle)};
    sage_character_walk(self, sage_vec3_sub(goal, sage_node_position(self)));
    if (sage_entity_chosen_id(self))
        sage_animator_play(self, &(sage_play_desc){angle < 3 ? "run" : "idle", .fade = 0.2F});
}

SAGE_BEHAVIOR(pacer, sage_none, SAGE_ON_UPDATE(pace), SAGE_ON_EVENT(expire, "soak:expired"));

static SAGE_CLASS(Fountain, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &sage_sound, &spray),
                  SAGE_START(SAGE_WITH(sage_sound, path, "hum.wav")));
static SAGE_CLASS(Ball, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_sound, &mortal),
                  SAGE_START(SAGE_WITH(sage_node, mesh, "sphere"),
                             SAGE_WITH(sage_body, report_collisions, true),
                             SAGE_WITH(sage_sound, path, "hum.wav")),
                  .pool = {.prewarm = 8, .cap = 8});
static SAGE_CLASS(Spark, SAGE_BEHAVIORS(&sage_node, &sage_named, &mortal),
                  SAGE_START(SAGE_WITH(sage_node, mesh, "cone")));
static SAGE_CLASS(Hinge, SAGE_BEHAVIORS(&sage_joint, &mortal),
                  SAGE_START(SAGE_WITH(sage_joint, kind, SAGE_JOINT_HINGE)));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_character, &sage_animator, &pacer));
static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body));
static SAGE_GAME(soak, SAGE_CLASSES(&Fountain, &Ball, &Spark, &Hinge, &Walker, &Crate),
                 SAGE_EVENTS(&expired, &due, &thrown));

static void draw_tick(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user;
    sage_draw_textf(sage_engine_canvas(engine), 2, 2, &(sage_text_style){0}, "%" PRIu64, frame->number);
}

const sage_app soak_app = {
    .game = &soak,
    .first_level = "yard.yaml",
    .frame = draw_tick,
    .max_steps = 1000,
    .rewind_seconds = 1,
};
