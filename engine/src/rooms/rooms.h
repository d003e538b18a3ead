// What the files of this folder share. No page links them.
#ifndef SG_ROOMS_H
#define SG_ROOMS_H

#include "level/manager.h"
#include "saves/document.h"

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

    // While it is opening.
    char level[SAGE_LEVEL_NAME_SIZE];
    sg_save save; // its root is NULL once it is restored, or if there is none
    bool from_save, keep_seats;
    uint32_t polls;

    char options[SAGE_ROOM_OPTIONS_SIZE];
    uint64_t owners[SAGE_MAX_PLAYERS]; // of its seats, for when it has no session to ask
    sage_level_request request;        // its name is empty if none waits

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
// The same with persistent entities from another world, which is activated afresh.
sage_sim *sg_shared_level_arrive(sg_match_server *server, const sg_shared_level *level, sage_bus *bus,
                                 sg_arrival arrival, sage_error *error);
void sg_shared_levels_destroy(sg_match_server *server);

// ---- room.c ----

void sg_room_log_drop(void *user, int player, sage_drop_reason reason, const char *message);
void sg_room_refuse_waiting(sg_match_room *room, size_t index, sage_drop_reason reason, const char *message);
// Leaves it closed.
void sg_room_free_world(sg_match_room *room);

// ---- opening.c ----

// Does what can be done now towards opening it for those who wait, and then seats them.
void sg_room_open(sg_match_room *room);

// ---- changes.c ----

// Fails with NOT_FOUND unless a match can be in this level.
sage_status sg_room_check_level(const sg_match_room *room, const char *name, sage_error *error);
// A listener to "level:requested".
void sg_room_hear_request(void *user, const sage_event *event);
// Between ticks: loads some of the level that was asked for, and changes to it once it is whole.
void sg_room_follow_request(sg_match_room *room);

// ---- saves.c ----

// Fills the room's `save` and `owners`.
sage_status sg_room_open_save(sg_match_room *room, const sage_writer *bytes, sage_error *error);
// Into its world, which is of the save's level.
sage_status sg_room_restore_save(sg_match_room *room, sage_error *error);
// Does some of the loading of the meshes that a save's entities carried from other levels.
sage_status sg_room_fetch_meshes(sg_match_room *room, bool *done, sage_error *error);

#endif
