#ifndef ARENA_HUD_H
#define ARENA_HUD_H

#include "arena.h"

// Both need a connected engine.
void draw_hud(sage_engine *engine);

typedef struct {
    bool dashing;
    int32_t finger; // that holds Dash
} Buttons;

// Draws Leave, and Dash for a player who touches the screen. True once Leave has been pressed.
bool run_buttons(sage_engine *engine, Buttons *buttons);

#endif
