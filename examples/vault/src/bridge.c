// A drawbridge: a dynamic body on a hinge, whose motor lowers it while the plate is pressed.
#include "vault.h"

#define UPRIGHT 0.0F
#define FLAT (-SAGE_PI_F / 2)

typedef struct {
    float length;
} Drawbridge;
SAGE_STRUCT(Drawbridge, length);

static void hinge_at_foot(sage_entity self, Drawbridge *state)
{
    SAGE_SET(self, sage_joint, anchor, {0, -state->length / 2, 0});
}

// The motor drives on until the hinge's limit stops it.
static sage_reply winch(sage_entity self, Drawbridge *state, const sage_event *event)
{
    (void)state;
    play(self, "sounds/door.wav");
    sage_joint_drive(self, SAGE_MOTOR_VELOCITY, *SAGE_PAYLOAD(event, plate_changed) ? -0.9F : 1.2F);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(bridge, Drawbridge, SAGE_ON_SPAWN(hinge_at_foot), SAGE_ON_EVENT(winch, "plate:changed"),
              SAGE_NEEDS(&sage_joint));
SAGE_CLASS(Bridge, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_joint, &bridge),
           SAGE_START(SAGE_WITH(sage_joint, kind, SAGE_JOINT_HINGE), SAGE_WITH(sage_joint, axis, {1, 0, 0}),
                      SAGE_WITH(sage_joint, limited, true), SAGE_WITH(sage_joint, min, FLAT),
                      SAGE_WITH(sage_joint, max, UPRIGHT), SAGE_WITH(sage_joint, motor, SAGE_MOTOR_VELOCITY),
                      SAGE_WITH(sage_joint, strength, 20000)));
