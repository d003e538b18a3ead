// Crystals, and the satchel that they end up in.
#include "vault.h"

SAGE_EVENT(crystal_collected, "crystal:collected", sage_none);

SAGE_STRUCT(Satchel, crystals);

static sage_reply pocket(sage_entity self, Satchel *state, const sage_event *event)
{
    (void)self;
    (void)event;
    state->crystals++;
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(satchel, Satchel, SAGE_ON_EVENT(pocket, "crystal:collected"));

typedef struct {
    sage_vec3 home;
} Pickup;
SAGE_STRUCT(Pickup, home);

static void settle(sage_entity self, Pickup *state)
{
    state->home = sage_node_position(self);
}

static void hover(sage_entity self, Pickup *state)
{
    const float angle = (float)sage_sim_tick(self.sim) * 0.035F + state->home.x;
    const sage_vec3 bob = {0, 0.1F * sage_sinf(angle), 0};
    sage_node_set_pose(self, sage_vec3_add(state->home, bob), sage_quat_from_euler(angle, 0, 0));
}

static sage_reply collect(sage_entity self, Pickup *state, const sage_event *event)
{
    (void)state;
    const sage_entity other = sage_sim_entity(self.sim, SAGE_PAYLOAD(event, sage_overlap_begin)->other);
    if (!SAGE_GET(other, satchel)) return SAGE_PASS;
    SAGE_SEND(self, other.id, crystal_collected);
    play(self, "sounds/crystal.wav");
    sage_entity_despawn(self);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(pickup, Pickup, SAGE_ON_SPAWN(settle), SAGE_ON_UPDATE(hover),
              SAGE_ON_EVENT(collect, "sage:overlap:begin"));
SAGE_CLASS(Crystal, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &pickup),
           SAGE_START(SAGE_WITH(sage_trigger, shape, SAGE_SPHERE(0.6F))));
