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
} sage_room;

SAGE_END_DECLS

#endif
