// One match on a server of many, as the server's hooks see it.
#ifndef SAGE_ROOM_H
#define SAGE_ROOM_H

#include <sage/engine.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// One match. The first client to name it opens it, and it closes when it has no client and holds no seat.
typedef struct sage_room {
    const char *name;    // UTF-8 with no control character; "" if the client named none
    sage_sim *sim;       // destroyed with the room, and replaced by a change of level
    sage_server *server; // NULL during `open` and `close`
    void *user;          // yours
    sage_bus *bus;       // for listeners that outlast a change of level; NULL with no app
    bool draining;       // the server is waiting to stop, so have `tick` close the room when its match ends
    const char *options; // that the client who opened it asked for, and `plan` let through
} sage_room;

// How a room is to start. The `plan` hook gets it filled in, and may change it.
typedef struct sage_room_plan {
    const char *level; // one that the app names: what the client asked for, or else the first level
    sage_writer save;  // append a save to start from it, in its own level
    bool keep_seats;   // see sage_server_desc; a room that starts from a save always does
} sage_room_plan;

// From a hook or a listener: takes the match to a level that the app names, as sage_engine_change_level does
// a game. A later failure is heard as "level:failed". Fails with INVALID, NOT_FOUND, LIMIT, or UNSUPPORTED
// with no app.
SAGE_API sage_status sage_room_change_level(sage_room *room, const char *name, const char *spawn_point,
                                            sage_error *error);
// From `open`, `tick` or `close`: appends a save of the world, and of whose each seat is. The app's save
// hooks do not run. `desc` may be NULL. Fails as sage_engine_export_save does, or with UNSUPPORTED with no
// app.
SAGE_API sage_status sage_room_save(sage_room *room, const sage_save_desc *desc, sage_writer *writer,
                                    sage_error *error);

SAGE_END_DECLS

#endif
