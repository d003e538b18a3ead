// What the game's files share.
#ifndef GAME_H
#define GAME_H

#include <sage/sage.h>

extern const sage_app game_app;

SAGE_DECLARE_ACTION(move);
SAGE_DECLARE_ACTION(jump);
SAGE_DECLARE_EVENT(coin_collected, sage_none);

typedef struct {
    float speed, jump_speed; // metres a second
    sage_vec3 home;
} Runner;
SAGE_DECLARE_BEHAVIOR(runner, Runner);

typedef struct {
    int32_t coins, total;
    float seconds;
    bool won;
} Score;
SAGE_DECLARE_BEHAVIOR(score, Score);

extern const sage_class Player, Visor, Coin;

// Puts the player back where it started.
void send_home(sage_entity player);

#endif
