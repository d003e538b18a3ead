// A lift that shuttles up and down, and waits at each end. The engine carries whatever stands on it.
#include "vault.h"

typedef struct {
    float rise, seconds; // for a round trip
    sage_vec3 bottom;
} Shuttle;
SAGE_STRUCT(Shuttle, rise, seconds, bottom);

static void start_at_bottom(sage_entity self, Shuttle *state)
{
    state->bottom = sage_node_position(self);
}

static void shuttle(sage_entity self, Shuttle *state)
{
    const float trips = (float)sage_sim_tick(self.sim) * sage_sim_dt(self.sim) / state->seconds;
    const float t = sage_clampf(0.5F - 0.6F * sage_cosf(2 * SAGE_PI_F * trips), 0, 1);
    const float height = state->rise * t * t * (3 - 2 * t);
    sage_node_set_position(self, sage_vec3_add(state->bottom, (sage_vec3){0, height, 0}));
}

SAGE_BEHAVIOR(lift, Shuttle, SAGE_DEFAULTS(.rise = 3, .seconds = 8), SAGE_ON_SPAWN(start_at_bottom),
              SAGE_ON_UPDATE(shuttle));
SAGE_CLASS(Lift, SAGE_BEHAVIORS(&sage_node, &sage_body, &lift));
