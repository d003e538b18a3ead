// The engine as a session's client.
#ifndef SG_MATCH_H
#define SG_MATCH_H

#include <sage/multiplayer.h>

typedef struct sg_match {
    sage_client *client; // or NULL
    sage_connect_desc desc;
    bool advancing;
    bool level_requested;
} sg_match;

// In the place of a frame's steps and drain.
void sg_match_frame(sage_engine *engine, double elapsed);

#endif
