// What the files of this folder share. No page links them.
#ifndef SG_ROOMS_H
#define SG_ROOMS_H

#include "level/manager.h"

#include <sage/internal/match_server.h>

// A level as all rooms share it. Once it has a `scene` it never changes, and lasts as long as the server.
typedef struct sg_shared_level {
    sage_level *level;
    // Of the world that activating it made.
    sage_scene *scene;
    sage_mesh_source *meshes;
    sage_writer start; // exported, so that several threads can read it at once
} sg_shared_level;

struct sg_match_server {
    sg_match_server_desc desc;
    // Under the lock. The engine loads levels, so that their classes and properties do just what they do on a
    // client. It has no simulation of its own.
    sage_engine *loader;
    SG_ARRAY(sg_shared_level *) levels;
};

// Who asked for a room that is not open yet.
typedef struct sg_waiting_client {
    sage_transport transport;
    sage_hello hello;
} sg_waiting_client;

struct sg_match_room {
    sage_room open; // first, so that a call on it finds the rest
    sg_match_server *server;
    char name[SAGE_ROOM_NAME_SIZE];
    uint64_t opener_address; // its sg_ip_limit_key, for a lobby
    sg_room_state state;
    SG_ARRAY(sg_waiting_client) waiting;

    // The hello that opened the room, before and after `admit`. It is kept until the session reads it.
    bool has_opener;
    sage_hello opener, admitted_opener;

    sg_totals counts;          // since they were last collected
    sage_server_stats counted; // the session's, as far as they are in `counts`
};

// ---- server.c ----

void sg_match_server_lock(const sg_match_server *server, bool locked);

// ---- levels.c ----

// Does some of a level's loading, and gives the level once it is whole.
sage_status sg_shared_level_poll(sg_match_server *server, const char *name, const sg_shared_level **level,
                                 sage_error *error);
// A world as the level starts, which can be attached to `bus`.
sage_sim *sg_shared_level_start(const sg_match_server *server, const sg_shared_level *level, sage_bus *bus,
                                sage_error *error);
void sg_shared_levels_destroy(sg_match_server *server);

#endif
