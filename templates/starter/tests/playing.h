// For tests: plays the game with no window. A test is a program, and passes by returning 0.
#ifndef PLAYING_H
#define PLAYING_H

#include "game.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(bool passed, const char *what, const char *file, int line)
{
    if (passed) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(EXIT_FAILURE);
}

// Runs frames of one step each. The engine logs the cause of a failure.
static inline void play(sage_engine *engine, int frames)
{
    for (int i = 0; i < frames; i++) CHECK(sage_engine_frame(engine, 1.0 / 60) == SAGE_OK);
}

// An engine whose first level is running.
static inline sage_engine *start_game(void)
{
    sage_engine *engine = sage_engine_create(&game_app, NULL, NULL);
    CHECK(engine != NULL);
    sage_engine_start(engine);
    while (!sage_engine_sim(engine)) play(engine, 1);
    return engine;
}

static inline void hold(sage_engine *engine, const char *control, int frames)
{
    sage_input_feed_control(sage_engine_input(engine), control, 1);
    play(engine, frames);
    sage_input_feed_control(sage_engine_input(engine), control, 0);
}

static inline sage_entity player_of(sage_engine *engine)
{
    return sage_sim_find_id(sage_engine_sim(engine), "player");
}

#endif
