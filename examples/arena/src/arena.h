// Arena: two teams push a ball into goals. The server and every client run these same classes.
#ifndef ARENA_H
#define ARENA_H

#include <sage/sage.h>

#define MAX_PLAYERS 8
#define TICKS_A_SECOND 60

// In metres from the centre. Red defends the goal at -X.
#define HALF_LENGTH 16.0F
#define HALF_WIDTH 9.0F
#define HALF_GOAL 3.0F
#define BALL_RADIUS 0.8F
#define PLAYER_RADIUS 0.7F

typedef enum { RED, BLUE } Team;
#define RED_COLOR 0xFF5A4EU
#define BLUE_COLOR 0x3FA2FFU

static inline Team team_of(uint32_t player)
{
    return player % 2 ? BLUE : RED;
}

// The sign of X at the goal that a team attacks.
static inline float forward_of(Team team)
{
    return team == RED ? 1.0F : -1.0F;
}

static inline uint32_t color_of(Team team)
{
    return team == RED ? RED_COLOR : BLUE_COLOR;
}

typedef enum { WARM_UP, PLAYING, CHEERING, FINISHED } Phase;

typedef struct {
    Phase phase;
    int32_t red, blue;
    uint32_t seconds;    // that a match lasts
    uint32_t ticks_left; // of this one
    uint32_t ended_at;   // the tick of the latest final whistle
} Referee;
SAGE_DECLARE_BEHAVIOR(referee, Referee);

#define CHAT_SIZE 128

// "chat:say", the command that a player sends.
typedef struct {
    char text[CHAT_SIZE];
} Words;
SAGE_DECLARE_EVENT(chat_say, Words);

// "chat:said", which clients show.
typedef struct {
    uint32_t color;
    char name[SAGE_PLAYER_NAME_SIZE];
    char text[CHAT_SIZE];
} ChatLine;
SAGE_DECLARE_EVENT(chat_said, ChatLine);
SAGE_DECLARE_BEHAVIOR(speaker, sage_none);

SAGE_DECLARE_ACTION(move_action);
SAGE_DECLARE_ACTION(dash_action);
SAGE_DECLARE_EVENT(dash_ready, sage_none);
SAGE_DECLARE_EVENT(lined_up, sage_none);

extern const sage_class Match, Player, Ball, Crate;
extern const sage_level_class pitch;
extern const sage_app arena_app;

// NULL while there is no level.
const Referee *find_referee(sage_sim *sim);
// The id is zero if that seat is empty.
sage_entity find_player(sage_sim *sim, int index);
sage_vec3 starting_spot(uint32_t player);

// Sets the client's actions for this frame.
void play_as_bot(sage_client *client, sage_sim *sim);

#endif
