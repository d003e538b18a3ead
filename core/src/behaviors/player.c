#include "schema/schema.h"

#include <sage/declare.h>

static void check_index(sage_entity self, sage_player_state *state)
{
    if (state->index >= SAGE_MAX_PLAYERS)
        sage_entity_fail_with(self, SAGE_ERROR_INVALID, "there is no player %u: they are numbered below %d",
                              state->index, SAGE_MAX_PLAYERS);
}

static void check_write(sage_entity self, sage_player_state *state, const sage_player_state *before)
{
    (void)before;
    check_index(self, state);
}

SAGE_BEHAVIOR_AS(sage_player, "player", sage_player_state, SAGE_LIBRARY_, SAGE_ON_SPAWN(check_index),
                 SAGE_ON_WRITE(check_write));
