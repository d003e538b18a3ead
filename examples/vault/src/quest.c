// What the player should do next, and how the game ends.
#include "vault.h"

SAGE_ENUM(Goal, WEIGH_PLATE, FIND_CRYSTALS, REACH_EXIT);
SAGE_STRUCT(Quest, SAGE_TYPED(goal, Goal), crystals_left);

static void choose_goal(sage_entity self, Quest *state)
{
    state->crystals_left = (int32_t)sage_sim_find(self.sim, (sage_query){.class_name = "Crystal"}, NULL, 0);
    state->goal = state->crystals_left > 0 ? FIND_CRYSTALS : REACH_EXIT;
    SAGE_EACH (each, self.sim, .behavior = &plate) {
        if (!SAGE_GET(each, plate)->pressed) state->goal = WEIGH_PLATE;
    }
}

SAGE_BEHAVIOR(quest, Quest, SAGE_ON_UPDATE(choose_goal));

static bool is_doomed(sage_entity self)
{
    return SAGE_GET(self, health)->hp == 0 || sage_node_position(self).y < ABYSS;
}

static void vanish(sage_entity self)
{
    play(self, "sounds/lost.wav");
    sage_node_set_visible(self, false);
    SAGE_SET(self, sage_character, gravity_scale, 0);
    SAGE_SET(self, sage_character, velocity, {0, 0, 0});
}

static void rejoice(sage_entity self)
{
    play(self, "sounds/portal.wav");
}

SAGE_ENUM(Fate, PLAYING, LOST, WON);
SAGE_MACHINE(fate, Fate, SAGE_MODES({LOST, .enter = vanish}, {WON, .enter = rejoice}),
             SAGE_TRANSITIONS({PLAYING, LOST, .automatic = true, .guard = is_doomed},
                              {PLAYING, WON, .on = &escaped}));
