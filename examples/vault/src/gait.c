// Chooses the hero's animation from what its body is doing.
#include "vault.h"

#define STRIDE_SPEED 4.0F // metres a second that the run clip covers

static void choose_clip(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_character_state *body = SAGE_GET(self, sage_character);
    const float speed = sage_vec3_length(body->walk);
    sage_play_desc clip = {"idle", .fade = 0.2F};
    if (speed > 0.3F) clip = (sage_play_desc){"run", .speed = speed / STRIDE_SPEED, .fade = 0.1F};
    if (!body->grounded) clip = (sage_play_desc){"jump", .once = true, .fade = 0.1F};
    sage_animator_play(self, &clip);
}

SAGE_BEHAVIOR(gait, sage_none, SAGE_ON_UPDATE(choose_clip), SAGE_NEEDS(&sage_character));
