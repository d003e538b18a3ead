// The portal. It wakes once no crystal is left, and leads to the next level or out of the vault.
#include "vault.h"

SAGE_EVENT(escaped, "player:escaped", sage_none);

typedef struct {
    char next_level[32]; // empty in the last one
    bool awake;
} WayOut;
SAGE_STRUCT(WayOut, next_level, awake);

static void let_through(sage_entity self, WayOut *state)
{
    if (sage_sim_first(self.sim, (sage_query){.class_name = "Crystal"}).id) return;
    if (!state->awake) {
        state->awake = true;
        SAGE_SET(self, sage_node, glow, 1.5F);
        play(self, "sounds/portal.wav");
    }
    sage_node_set_rotation(self, sage_quat_mul(sage_node_rotation(self), sage_quat_from_euler(0, 0, 0.02F)));

    const sage_entity player = find_player(self.sim);
    if (!is_playing(player) ||
        sage_vec3_distance(sage_node_position(player), sage_node_position(self)) > 1.9F)
        return;
    if (state->next_level[0]) {
        sage_entity_change_level(self, state->next_level, "player");
    } else {
        SAGE_SEND(self, player.id, escaped);
    }
}

SAGE_BEHAVIOR(way_out, WayOut, SAGE_ON_UPDATE(let_through));
SAGE_CLASS(Exit, SAGE_BEHAVIORS(&sage_node, &way_out), SAGE_START(SAGE_WITH(sage_node, glow, 0.08F)));
