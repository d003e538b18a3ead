#ifndef ARENA_HUD_H
#define ARENA_HUD_H

#include "arena.h"

void draw_hud(sage_engine *engine, void *user, const sage_frame *frame);

#endif
