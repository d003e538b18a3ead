// A target counts once it has tipped over, whatever tipped it.
#include "sandbox.h"

static void watch_balance(sage_entity self, sage_none *state)
{
    (void)state;
    const sage_vec3 up = sage_quat_rotate(sage_node_rotation(self), (sage_vec3){0, 1, 0});
    if (up.y > 0.6F || sage_entity_has_tag(self, "down")) return;
    sage_entity_add_tag(self, "down");
    sage_node_set_tint(self, GREEN);
}

SAGE_BEHAVIOR(target, sage_none, SAGE_ON_UPDATE(watch_balance));
SAGE_CLASS(Target, SAGE_BEHAVIORS(&sage_node, &sage_body, &target));
