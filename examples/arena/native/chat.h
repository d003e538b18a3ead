#ifndef ARENA_CHAT_H
#define ARENA_CHAT_H

#include "arena.h"

typedef struct {
    ChatLine lines[5]; // the latest, oldest first
    size_t count;
    double quiet_seconds;
    bool open;
    Words draft;
} Chat;

// Both need a connected engine.
sage_status listen_to_chat(sage_engine *engine, Chat *chat, sage_error *error);
// Takes this frame's typing, and draws.
void run_chat(sage_engine *engine, Chat *chat, double elapsed);

#endif
