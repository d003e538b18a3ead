// Playing on a server: a client session drives the engine's steps.
#ifndef SAGE_MULTIPLAYER_H
#define SAGE_MULTIPLAYER_H

#include <sage/engine.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// What zero means in a sage_connect_desc.
#define SAGE_DEFAULT_SMOOTHING_SECONDS 0.1F
#define SAGE_DEFAULT_SNAP_DISTANCE 4.0F

// What sage_engine_connect takes.
typedef struct sage_connect_desc {
    sage_client_desc client; // the engine fills in `bus`, and `sim` stays NULL
    // The time in which a drawn node loses 63% of a correction's offset. Negative for no smoothing.
    float smoothing_seconds;
    float snap_distance; // a node corrected by more than this jumps
    // The address that `client.dial` connects to, if the seat is to outlast a restart of the program.
    const char *server;
} sage_connect_desc;

// Joins a match, from setup or any frame callback. The engine goes to the server's level, which must be the
// current one or one that the app names, and sends live input as this client's player. The engine's bus
// carries predicted events. Until sage_engine_disconnect, pausing and the time scale do not hold the world
// back, and rewinding, replays, loading a save and the engine's own changes of level are refused.
// With `client.dial` and no identity it makes one, and given `server` keeps it in the settings, for that
// server and room alone. Fails as sage_client_create does, or with INVALID or IO.
SAGE_API sage_status sage_engine_connect(sage_engine *engine, const sage_connect_desc *desc);
// Leaves the match and gives up the seat, and the world goes on locally. A connection that closes by itself
// leaves the world standing still until this or sage_client_reconnect. Fails with REFUSED inside an event or
// step callback.
SAGE_API sage_status sage_engine_disconnect(sage_engine *engine);
// The engine's client, for its stats, confirmed bus, actions and reconnecting. NULL unless connected. The
// engine advances it.
SAGE_API sage_client *sage_engine_client(const sage_engine *engine);

// For a game that seats its players on "session:joined": while there is no match, announces player 0 now and
// in each level, as a server would. Fails with LIMIT for the name, or as sage_bus_on does.
SAGE_API sage_status sage_engine_play_alone(sage_engine *engine, const char *name);

SAGE_END_DECLS

#endif
