// A coin spins until something that keeps a score touches it.
#include "game.h"

SAGE_EVENT(coin_collected, "coin:collected", sage_none);

static void spin(sage_entity self, sage_none *state)
{
    (void)state;
    const float angle = (float)sage_sim_tick(self.sim) * 0.05F;
    sage_node_set_rotation(self, sage_quat_from_euler(angle, SAGE_PI_F / 2, 0));
}

static sage_reply collect(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_entity other = sage_sim_entity(self.sim, SAGE_PAYLOAD(event, sage_overlap_begin)->other);
    if (!SAGE_GET(other, score)) return SAGE_PASS;
    SAGE_SEND(self, other.id, coin_collected);
    sage_entity_despawn(self);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(pickup, sage_none, SAGE_ON_UPDATE(spin), SAGE_ON_EVENT(collect, "sage:overlap:begin"));

// The level gives it its mesh and its size, which also scales the trigger.
SAGE_CLASS(Coin, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &pickup),
           SAGE_START(SAGE_WITH(sage_trigger, shape, SAGE_BOX(1, 6, 1))));
