// A busy scene that keeps all its state in the simulation: hunters chase the sparks that nests throw out.
// It uses every kind of field, maths, random numbers, timers, batches, machines, tags and operations.
// The golden hash is this scene's, so it needs no test library, and changing it changes that hash.
#ifndef SAGE_TEST_ARENA_H
#define SAGE_TEST_ARENA_H

#include <sage/core.h>

typedef enum { ARENA_CALM = -1, ARENA_KEEN = 7 } ArenaTemper;

typedef struct {
    uint8_t size;
    uint32_t tick; // after padding
} ArenaMeal;

typedef struct {
    bool fed;
    double energy;
    int8_t luck;
    int16_t score;
    int64_t debt;
    uint16_t jumps;
    uint64_t digest;
    float unknown; // NaN, with whatever bits this processor gives it
    ArenaTemper temper;
    sage_id prey;
    char title[11];
    sage_vec2 steer;
    sage_vec3 position;
    sage_vec4 color;
    sage_quat facing;
    ArenaMeal meals[3];
} ArenaHunter;

SAGE_DECLARE_TYPE(ArenaHunter);
SAGE_DECLARE_BEHAVIOR(arena_hunter, ArenaHunter);
SAGE_DECLARE_EVENT(arena_gust, sage_vec3);
SAGE_DECLARE_EVENT(arena_caught, ArenaMeal);
SAGE_DECLARE_EVENT(arena_hatch, sage_none);
SAGE_DECLARE_ACTION(arena_jump);
SAGE_DECLARE_OPERATION(arena_feed, ArenaMeal, double);

// Hunter, Nest and Spark.
extern const sage_game arena_game;

// Spawns the hunters "hero" and "rival", and two nests.
sage_status arena_populate(sage_sim *sim);
// Makes the one change from outside, if any, that belongs before the next tick.
sage_status arena_play(sage_sim *sim);

#endif
