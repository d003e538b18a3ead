// The rules: who is on the pitch, the score and the clock.
#include "arena.h"

SAGE_ENUM(Phase, WARM_UP, PLAYING, CHEERING, FINISHED);
SAGE_STRUCT(Referee, SAGE_TYPED(phase, Phase), red, blue, seconds, ticks_left, ended_at);

static void pause_play(sage_entity self, Referee *state, Phase phase, uint32_t seconds)
{
    state->phase = phase;
    sage_entity_after(self, seconds * TICKS_A_SECOND, &lined_up);
}

static void kick_off(sage_entity self, Referee *state)
{
    const bool enough = sage_sim_find(self.sim, (sage_query){.class_name = "Player"}, NULL, 0) >= 2;
    // A match that is left with one player waits for another, with its score and clock.
    if (state->ticks_left == 0) {
        state->red = state->blue = 0;
        state->ticks_left = state->seconds * TICKS_A_SECOND;
    }
    state->phase = enough ? PLAYING : WARM_UP;
    SAGE_EACH (piece, self.sim, .behavior = &sage_body) SAGE_SEND(self, piece.id, lined_up);
}

static void watch(sage_entity self, Referee *state)
{
    const float x = sage_node_position(sage_sim_find_id(self.sim, "ball")).x;
    const bool goal = fabsf(x) > HALF_LENGTH + BALL_RADIUS;
    if (state->phase == WARM_UP && goal) kick_off(self, state);
    if (state->phase != PLAYING) return;
    if (goal) {
        ++*(x > 0 ? &state->red : &state->blue);
        pause_play(self, state, CHEERING, 2);
    } else if (--state->ticks_left == 0) {
        state->ended_at = (uint32_t)sage_sim_tick(self.sim);
        pause_play(self, state, FINISHED, 6);
    }
}

// A player who is away stays on the pitch, faded.
static uint32_t tint_of(uint32_t player, bool away)
{
    return color_of(team_of(player)) << 8 | (away ? 0x60 : 0xFF);
}

static void add_player(sage_sim *sim, const sage_session_join *join)
{
    const Team team = team_of(join->player);
    const sage_vec3 spot = starting_spot(join->player);
    const sage_quat facing = sage_quat_look((sage_vec3){forward_of(team), 0, 0});
    SAGE_SPAWN(sim, "Player", SAGE_WITH_TEXT(sage_named, name, join->name),
               SAGE_WITH(sage_player, index, join->player), SAGE_WITH(sage_node, position, spot),
               SAGE_WITH(sage_node, rotation, facing),
               SAGE_WITH(sage_node, tint, tint_of(join->player, false)));
}

static void bring_back(sage_sim *sim, const sage_session_join *join)
{
    const sage_entity player = find_player(sim, join->player);
    SAGE_SET_TEXT(player, sage_named, name, join->name);
    sage_node_set_tint(player, tint_of(join->player, false));
}

static void see_off(sage_sim *sim, const sage_session_leave *leave)
{
    const sage_entity player = find_player(sim, leave->player);
    if (leave->seat_held)
        sage_node_set_tint(player, tint_of(leave->player, true));
    else
        sage_entity_despawn(player);
}

// Joining and leaving are events at the same tick everywhere, so they are rules like any other.
static sage_reply hear(sage_entity self, Referee *state, const sage_event *event)
{
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    const sage_session_leave *leave = SAGE_PAYLOAD(event, sage_session_left);
    const bool newcomer = join && !join->returning;
    if (newcomer) add_player(self.sim, join);
    if (join && !newcomer) bring_back(self.sim, join);
    if (leave) see_off(self.sim, leave);
    if (event->type == &lined_up || (newcomer && state->phase == WARM_UP)) kick_off(self, state);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(referee, Referee, SAGE_DEFAULTS(.seconds = 120), SAGE_ON_UPDATE(watch),
              SAGE_ON_EVENT(hear, "session:joined", "session:left", "match:lined_up"));

SAGE_CLASS(Match, SAGE_BEHAVIORS(&referee));

const Referee *find_referee(sage_sim *sim)
{
    return sim ? SAGE_GET(sage_sim_find_id(sim, "match"), referee) : NULL;
}
