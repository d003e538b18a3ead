// Doors and the lift, which slide while they have power, and what gives it to them.
#include "sandbox.h"

SAGE_EVENT(power, "power:switched", bool);

typedef struct {
    sage_vec3 home, travel;
    float speed;
    bool on;
} Slider;
SAGE_STRUCT(Slider, home, travel, speed, on);

static void settle(sage_entity self, Slider *state)
{
    state->home = sage_node_position(self);
}

// A kinematic body follows its node, and pushes or carries whatever is in the way.
static void slide(sage_entity self, Slider *state)
{
    const sage_vec3 goal = state->on ? sage_vec3_add(state->home, state->travel) : state->home;
    const float step = state->speed * sage_sim_dt(self.sim);
    sage_node_set_position(self, sage_vec3_move_toward(sage_node_position(self), goal, step));
}

static sage_reply take_power(sage_entity self, Slider *state, const sage_event *event)
{
    (void)self;
    state->on = *SAGE_PAYLOAD(event, power);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(slider, Slider, SAGE_DEFAULTS(.speed = 4), SAGE_ON_SPAWN(settle), SAGE_ON_UPDATE(slide),
              SAGE_ON_EVENT(take_power, "power:switched"));

SAGE_CLASS(Door, SAGE_BEHAVIORS(&sage_node, &sage_body, &slider),
           SAGE_START(SAGE_WITH(sage_body, motion, SAGE_MOTION_KINEMATIC)));

// A lift runs while the player stands on it, and a second longer, so that a jump does not send it down.
typedef struct {
    float seconds_left;
} Ride;
SAGE_STRUCT(Ride, seconds_left);

static void feel_rider(sage_entity self, Ride *state)
{
    state->seconds_left = sage_maxf(state->seconds_left - sage_sim_dt(self.sim), 0);
    SAGE_EACH (rider, self.sim, .behavior = &sage_character)
        if (SAGE_GET(rider, sage_character)->ground == self.id) state->seconds_left = 1;
    SAGE_MUT(self, slider)->on = state->seconds_left > 0;
}

SAGE_BEHAVIOR(ride, Ride, SAGE_NEEDS(&slider), SAGE_ON_UPDATE(feel_rider));
SAGE_CLASS(Lift, SAGE_BEHAVIORS(&sage_node, &sage_body, &slider, &ride),
           SAGE_START(SAGE_WITH(sage_body, motion, SAGE_MOTION_KINEMATIC), SAGE_WITH(slider, speed, 2)));

// The level names the other end by its id, as in `button.to: gate`.
typedef struct {
    sage_id to;
} Wire;
SAGE_STRUCT(Wire, SAGE_ID(to));

static sage_reply press(sage_entity self, Wire *state, const sage_event *event)
{
    (void)event;
    SAGE_SEND(self, state->to, power, true);
    sage_node_set_tint(self, GREEN);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(button, Wire, SAGE_ON_EVENT(press, "ball:hit"));
SAGE_CLASS(Switch, SAGE_BEHAVIORS(&sage_node, &sage_body, &button),
           SAGE_START(SAGE_WITH(sage_body, motion, SAGE_MOTION_STATIC)));

static sage_reply sense(sage_entity self, Wire *state, const sage_event *event)
{
    SAGE_SEND(self, state->to, power, event->type == &sage_overlap_begin);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(sensor, Wire, SAGE_ON_EVENT(sense, "sage:overlap:*"));
SAGE_CLASS(Sensor, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &sensor),
           SAGE_START(SAGE_WITH(sage_trigger, mask, PLAYER_LAYER)));
