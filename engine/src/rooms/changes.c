// Changing a room's level. The match goes on while the next one loads, as a game does offline.
#include "rooms/rooms.h"

#include "util/text.h"

#include <sage/internal/lobby.h>

sage_status sg_room_check_level(const sg_match_room *room, const char *name, sage_error *error)
{
    // Nothing adds to the loader's names once it is made, so they need no lock.
    if (name && sg_levels_app_names(room->server->loader, name)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                          "a match can only be in a level that the app names, and it names no \"%.200s\"",
                          name ? name : "");
}

sage_status sage_room_change_level(sage_room *open, const char *name, const char *spawn_point,
                                   sage_error *error)
{
    sg_match_room *room = (sg_match_room *)open;
    if (!room->server->loader)
        return sage_error_set(error, SAGE_ERROR_UNSUPPORTED, "a server with no app has no levels");
    if (!name || !*name) return sage_error_set(error, SAGE_ERROR_INVALID, "a level needs a name");
    if (sg_room_check_level(room, name, error)) return SAGE_ERROR_NOT_FOUND;
    sage_level_request request = {0};
    sg_text_copy(request.name, sizeof request.name, name);
    if (spawn_point && !sg_text_copy(request.spawn_point, sizeof request.spawn_point, spawn_point))
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a spawn point's name can have at most %zu bytes",
                              sizeof request.spawn_point - 1);
    room->request = request;
    return SAGE_OK;
}

// Entities and every client hear of it, in the same tick.
static void report_failure(sg_match_room *room, const char *name, const sage_error *cause)
{
    const sage_logger *logger = &room->server->desc.logger;
    sage_log(logger, SAGE_LOG_ERROR, cause->status, "room \"%s\" stays in its level: %s", room->name,
             cause->message);
    if (!room->open.server) return;
    sage_level_failure failure = {0};
    sg_text_copy(failure.name, SAGE_ROOM_LEVEL_SIZE, name);
    sg_text_copy(failure.message, SAGE_MAX_COMMAND_SIZE - SAGE_ROOM_LEVEL_SIZE, cause->message);
    sage_error error;
    if (sg_server_send(room->open.server, &(sage_event){SAGE_CARRYING(sage_level_failed, failure)}, &error))
        sage_log(logger, SAGE_LOG_ERROR, error.status, "%s", error.message);
}

void sg_room_hear_request(void *user, const sage_event *event)
{
    sg_match_room *room = user;
    const sage_level_request *request = SAGE_PAYLOAD(event, sage_level_requested);
    sage_error error;
    if (sage_room_change_level(&room->open, request->name, request->spawn_point, &error))
        report_failure(room, request->name, &error);
}

static sage_status enter(sg_match_room *room, const sg_shared_level *level, const char *spawn_point,
                         sage_error *error)
{
    sage_sim *old = room->open.sim;
    const sg_arrival arrival = {.from = old, .spawn_point = *spawn_point ? spawn_point : NULL};
    sage_sim *next = sg_shared_level_arrive(room->server, level, room->open.bus, arrival, error);
    if (!next) return error->status;
    const sage_status status = sg_server_change_level(room->open.server, next, error);
    if (!status) room->open.sim = next;
    sage_sim_destroy(status ? next : old);
    return status;
}

void sg_room_follow_request(sg_match_room *room)
{
    if (!*room->request.name) return;
    const sage_level_request request = room->request;
    const sg_shared_level *level;
    sage_error error;
    sage_status status = sg_shared_level_poll(room->server, request.name, &level, &error);
    if (!status && !level) return;
    room->request.name[0] = '\0';
    if (!status) status = enter(room, level, request.spawn_point, &error);
    if (status)
        report_failure(room, request.name, &error);
    else
        sage_log(&room->server->desc.logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" went to level \"%s\"",
                 room->name, request.name);
}
