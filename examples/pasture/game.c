#include "game.h"

#include "grid.h"

enum { FLOCK = 60, FRIGHT_TICKS = 90 };
#define FENCE 15.0F

SAGE_ACTION(run, "run", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_EVENT(barked, "sheep:barked", sage_none);
SAGE_EVENT(calmed, "sheep:calmed", sage_none);

static void walk(sage_entity self, float x, float z)
{
    const sage_vec3 to =
        sage_vec3_add_scaled(sage_node_position(self), (sage_vec3){x, 0, z}, sage_sim_dt(self.sim));
    sage_node_set_position(
        self, (sage_vec3){sage_clampf(to.x, -FENCE, FENCE), 0, sage_clampf(to.z, -FENCE, FENCE)});
}

// ---- Sheep ----

typedef struct {
    sage_vec2 heading;
    uint32_t meals;
} Grazing;
static SAGE_STRUCT(Grazing, heading, meals);

static void graze(sage_entity self, Grazing *state)
{
    if (grid_graze(self)) {
        state->meals++;
        state->heading = sage_random_vec2(self.sim, (sage_vec2){-2, -2}, (sage_vec2){2, 2});
    }
    walk(self, state->heading.x, state->heading.y);
}
SAGE_BEHAVIOR(grazing, Grazing, SAGE_ON_UPDATE(graze));

typedef struct {
    uint32_t frights;
} Nerves;
static SAGE_STRUCT(Nerves, frights);

// It stays on while grazing is off, and so hears the timer.
static sage_reply react(sage_entity self, Nerves *state, const sage_event *event)
{
    const bool calm = event->type == &calmed;
    sage_entity_set_enabled(self, &grazing, calm);
    if (!calm && sage_entity_cooldown(self, FRIGHT_TICKS, &calmed)) state->frights++;
    return SAGE_CONSUMED;
}
SAGE_BEHAVIOR(nerves, Nerves, SAGE_ON_EVENT(react, "sheep:*"));

// ---- Dogs ----

static void herd(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_action_state stick = sage_entity_action(self, &run);
    walk(self, 6 * stick.x, 6 * stick.y);
    const sage_entity sheep = grid_nearest(self, "sheep");
    if (sheep.id) SAGE_SEND(self, sheep.id, barked);
}
SAGE_BEHAVIOR(herding, sage_none, SAGE_ON_UPDATE(herd));

static sage_reply seat_player(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    SAGE_SPAWN(self.sim, "Dog",
               SAGE_WITH(sage_player, index, SAGE_PAYLOAD(event, sage_session_joined)->player));
    return SAGE_PASS;
}
SAGE_BEHAVIOR(kennel, sage_none, SAGE_ON_EVENT(seat_player, "session:joined"));

static SAGE_CLASS(Sheep, SAGE_BEHAVIORS(&sage_node, &grazing, &nerves), SAGE_TAGS("sheep"));
static SAGE_CLASS(Dog, SAGE_BEHAVIORS(&sage_node, &sage_player, &herding));
static SAGE_CLASS(Kennel, SAGE_BEHAVIORS(&kennel));
static SAGE_GAME(pasture, SAGE_CLASSES(&Sheep, &Dog, &Kennel), SAGE_EVENTS(&run, &barked, &calmed),
                 SAGE_SYSTEMS(&grid));

Tally pasture_tally(sage_sim *sim)
{
    Tally tally = {0};
    SAGE_EACH (sheep, sim, .tag = "sheep") {
        tally.meals += SAGE_GET(sheep, grazing)->meals;
        tally.frights += SAGE_GET(sheep, nerves)->frights;
    }
    return tally;
}

sage_sim *pasture_create(sage_error *error)
{
    sage_scene *scene = sage_scene_create(NULL, error);
    sage_sim *sim =
        scene ? sage_world_create(&(sage_world_desc){.sim = {.game = &pasture}, .scene = scene}, error)
              : NULL;
    sage_scene_release(scene);
    if (!sim) return NULL;
    bool spawned = SAGE_SPAWN(sim, "Kennel").id;
    for (int i = 0; spawned && i < FLOCK; i++) {
        const sage_vec3 position =
            sage_random_vec3(sim, (sage_vec3){-FENCE, 0, -FENCE}, (sage_vec3){FENCE, 0, FENCE});
        spawned = SAGE_SPAWN(sim, "Sheep", SAGE_WITH(sage_node, position, position)).id;
    }
    if (spawned) return sim;
    *error = *sage_sim_error(sim);
    sage_sim_destroy(sim);
    return NULL;
}
