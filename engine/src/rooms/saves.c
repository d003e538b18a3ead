// A room's saves. They are the engine's, with one more member: "seats", a list with each seat's identity in
// hexadecimal, or null. The loader reads and writes them, with the room's world standing in as its own.
#include "rooms/rooms.h"

#include "world/carried.h"

#include <sage/internal/lobby.h>

#include <stdio.h>
#include <stdlib.h>

enum { DIGITS = 16 };

static json_t *seats_json(const uint64_t *owners)
{
    size_t count = SAGE_MAX_PLAYERS;
    while (count && !owners[count - 1]) count--;
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++) {
        char text[DIGITS + 1];
        snprintf(text, sizeof text, "%016llx", (unsigned long long)owners[i]);
        if (json_array_append_new(list, owners[i] ? json_string(text) : json_null()) == 0) continue;
        json_decref(list);
        list = NULL;
    }
    return list;
}

sage_status sage_room_save(sage_room *open, const sage_save_desc *desc, sage_writer *writer,
                           sage_error *error)
{
    sg_match_room *room = (sg_match_room *)open;
    sage_engine *loader = room->server->loader;
    sage_error unread;
    if (!error) error = &unread;
    if (!loader) return sage_error_set(error, SAGE_ERROR_UNSUPPORTED, "a server with no app has no saves");
    if (sg_bus_is_busy(open->bus))
        return sage_error_set(error, SAGE_ERROR_REFUSED, "a room cannot be saved from an event callback");
    if (open->server) sg_server_seat_owners(open->server, room->owners);

    const size_t start = writer->size;
    sg_match_server_lock(room->server, true);
    loader->sim = open->sim;
    const sage_status status = sg_save_write(loader, desc, writer, error);
    loader->sim = NULL;
    sg_match_server_lock(room->server, false);
    if (status) return status;
    writer->size -= strlen(SG_SAVE_CLOSING);
    sg_save_write_member(writer, ",\n\"seats\":", seats_json(room->owners));
    // The save would otherwise lose a change of level that is under way.
    const sage_field request_field = sg_whole_field(sage_level_requested.payload);
    if (*room->request.name)
        sg_save_write_member(writer,
                             ",\n\"level_request\":", sg_value_to_json(&request_field, &room->request));
    sage_write_bytes(writer, SG_SAVE_CLOSING, strlen(SG_SAVE_CLOSING));
    if (!writer->failed) return SAGE_OK;
    writer->size = start;
    return sg_save_no_memory(error);
}

static sage_status read_seats(const json_t *seats, uint64_t *owners, sage_error *error)
{
    if (seats && (!json_is_array(seats) || json_array_size(seats) > SAGE_MAX_PLAYERS))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"seats\" must be a list of at most %d",
                              SAGE_MAX_PLAYERS);
    for (size_t i = 0; i < json_array_size(seats); i++) {
        const json_t *seat = json_array_get(seats, i);
        const char *text = json_string_value(seat);
        if (json_is_null(seat)) continue;
        if (!text || strlen(text) != DIGITS || strspn(text, "0123456789abcdefABCDEF") != DIGITS)
            return sage_error_set(error, SAGE_ERROR_CORRUPT,
                                  "seats[%zu] must be %d hexadecimal digits, or null", i, DIGITS);
        owners[i] = strtoull(text, NULL, 16);
    }
    return SAGE_OK;
}

static sage_status read_request(sg_match_room *room, const json_t *json, sage_error *error)
{
    sage_level_request request = {0};
    const sage_field field = sg_whole_field(sage_level_requested.payload);
    if (sg_save_read_field(field, &request, json, "level_request", NULL, NULL, error)) return error->status;
    return sage_room_change_level(&room->open, request.name, request.spawn_point, error);
}

static sage_status explain(sage_status status, sage_error *error)
{
    return status ? sage_error_set(error, status, "cannot load the save: %s", error->message) : SAGE_OK;
}

sage_status sg_room_open_save(sg_match_room *room, const sage_writer *bytes, sage_error *error)
{
    if (bytes->failed) return explain(sg_save_no_memory(error), error);
    sg_match_server_lock(room->server, true);
    sage_status status = sg_save_open(room->server->loader, &room->save, bytes->data, bytes->size, error);
    sg_match_server_lock(room->server, false);
    const json_t *request = json_object_get(room->save.root, "level_request");
    if (!status) status = read_seats(json_object_get(room->save.root, "seats"), room->owners, error);
    if (!status && request) status = read_request(room, request, error);
    return explain(status, error);
}

sage_status sg_room_restore_save(sg_match_room *room, sage_error *error)
{
    sage_engine *loader = room->server->loader;
    sage_sim *sim = room->open.sim;
    sg_match_server_lock(room->server, true);
    loader->sim = sim;
    sage_status status = sg_save_restore(loader, &room->save, error);
    loader->sim = NULL;
    sg_match_server_lock(room->server, false);
    const sage_save_news news = {.warnings = (uint32_t)room->save.warned.count};
    if (!status && SAGE_POST(sage_sim_bus(sim), "saves", sage_save_loaded, news))
        status = (*error = *sage_sim_error(sim)).status;
    sg_save_close(&room->save, &room->server->desc.allocator);
    return explain(status, error);
}

sage_status sg_room_fetch_meshes(sg_match_room *room, bool *done, sage_error *error)
{
    sg_world *world = sg_world_of(room->open.sim);
    const char *name = sg_world_wanted_level(world);
    *done = !name;
    if (!name) return SAGE_OK;
    const sg_shared_level *level = NULL;
    sage_status status = sg_room_check_level(room, name, error);
    if (!status) status = sg_shared_level_poll(room->server, name, &level, error);
    if (status == SAGE_ERROR_MEMORY || (!status && !level)) return status;
    if (status) sage_log(&room->server->desc.logger, SAGE_LOG_WARNING, status, "%s", error->message);
    return sg_world_take_meshes(world, name, level ? level->level->meshes : NULL) ? SAGE_OK
                                                                                  : sg_save_no_memory(error);
}
