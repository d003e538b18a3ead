// What the game's files share.
#ifndef SANDBOX_H
#define SANDBOX_H

#include <sage/sage.h>

extern const sage_app sandbox_app;
extern const sage_class Player, Ball, Target, Door, Lift, Switch, Sensor;

SAGE_DECLARE_ACTION(move);
SAGE_DECLARE_ACTION(look); // pixels that the mouse moved
SAGE_DECLARE_ACTION(turn); // a stick's tilt
SAGE_DECLARE_ACTION(jump);
SAGE_DECLARE_ACTION(fire);

SAGE_DECLARE_EVENT(reloaded, sage_none);
SAGE_DECLARE_EVENT(expired, sage_none);
SAGE_DECLARE_EVENT(hit, sage_none); // from a ball to what it strikes
SAGE_DECLARE_EVENT(power, bool);    // from a switch or a sensor to what it works

#define PLAYER_LAYER SAGE_LAYER(1)
#define EYE_HEIGHT 1.6F
#define RADIANS_PER_PIXEL 0.002F
#define BALL_COUNT 16
#define GREEN 0x35E07AFFU

// Where the player looks. It steers and shoots, so it is state, and the camera only copies it.
typedef struct {
    float yaw, pitch;
} Aim;
SAGE_DECLARE_BEHAVIOR(aim, Aim);

typedef struct {
    float speed;   // of a ball
    sage_id model; // what the camera holds
    int32_t shots;
} Gun;
SAGE_DECLARE_BEHAVIOR(gun, Gun);

void draw_hud(sage_engine *engine, sage_entity player);

#endif
