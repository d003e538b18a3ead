// Opening a room: its first client's hello, the hooks, its level or save, and its session.
#include "rooms/rooms.h"

#include "util/text.h"

#include <sage/internal/lobby.h>

enum {
    WAIT_MESSAGES_A_SECOND = 4,
    MOST_MESSAGES_A_POLL = 64,
};

// ---- The session ----

static sage_status admit(void *user, sage_hello *hello, sage_error *error)
{
    sg_match_room *room = user;
    const sg_match_server_desc *desc = &room->server->desc;
    // Otherwise a token for one room would open any other.
    if (strcmp(hello->room, room->name) != 0)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the greeting changed its room");
    const sage_hello *opener = &room->opener;
    if (room->has_opener && hello->identity == opener->identity && strcmp(hello->token, opener->token) == 0 &&
        strcmp(hello->name, opener->name) == 0) {
        room->has_opener = false;
        *hello = room->admitted_opener;
        return SAGE_OK;
    }
    return desc->admit ? desc->admit(desc->user, hello, error) : SAGE_OK;
}

static sage_status judge_command(void *user, uint32_t player, const sage_event_type *type, void *payload,
                                 sage_error *error)
{
    sg_match_room *room = user;
    const sg_match_server_desc *desc = &room->server->desc;
    return desc->command(desc->user, &room->open, player, type, payload, error);
}

static sage_server *make_session(sg_match_room *room, sage_error *error)
{
    const sg_match_server_desc *desc = &room->server->desc;
    sage_sim *sim = room->open.sim;
    if (!sim || sage_sim_step_rate(sim) != desc->tick_rate) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a room needs a simulation of %u steps a second",
                       desc->tick_rate);
        return NULL;
    }
    sage_server *session =
        sage_server_create(&(sage_server_desc){.sim = sim,
                                               .max_players = desc->max_players,
                                               .timeout_seconds = desc->timeout_seconds,
                                               .seat_hold_seconds = desc->seat_hold_seconds,
                                               .admit = admit,
                                               .dropped = sg_room_log_drop,
                                               .user = room,
                                               .command = desc->command ? judge_command : NULL,
                                               .keep_seats = room->keep_seats},
                           error);
    if (session && desc->app) sg_server_allow_level_changes(session);
    if (!session || !room->from_save || !sg_server_reserve_seats(session, room->owners, error))
        return session;
    sage_error_set(error, error->status, "cannot load the save: %s", error->message);
    sage_server_destroy(session);
    return NULL;
}

// ---- The plan ----

static sage_drop_reason no_room(sage_error *error, const char *message)
{
    sage_error_set(error, SAGE_ERROR_REFUSED, "%s", message);
    return SAGE_DROP_NO_ROOM;
}

static sage_drop_reason follow_plan(sg_match_room *room, const sage_room_plan *plan, sage_error *error)
{
    const sage_app *app = room->server->desc.app;
    room->from_save = plan->save.size || plan->save.failed;
    room->keep_seats = plan->keep_seats || room->from_save;
    // It would find itself alone in a new match, which nobody asked for.
    if (room->opener.rejoining && !room->from_save) return no_room(error, "the match is over");
    if (!app)
        return room->from_save || plan->level ? no_room(error, "a server with no app has no levels or saves")
                                              : SAGE_DROP_NONE;
    if (room->from_save && sg_room_open_save(room, &plan->save, error)) return SAGE_DROP_FAILED;
    const char *level = room->from_save ? room->save.heading.level : plan->level;
    if (sg_room_check_level(room, level, error))
        return room->from_save ? SAGE_DROP_FAILED : SAGE_DROP_NO_ROOM;
    sg_text_copy(room->level, sizeof room->level, level);
    return SAGE_DROP_NONE;
}

static sage_drop_reason begin_opening(sg_match_room *room, sage_error *error)
{
    const sg_match_server_desc *desc = &room->server->desc;
    const sage_hello *hello = &room->admitted_opener;
    room->opener = room->admitted_opener = room->waiting.items->hello;
    if (desc->admit && desc->admit(desc->user, &room->admitted_opener, error)) return SAGE_DROP_DENIED;
    room->has_opener = true;
    room->state = SG_ROOM_OPENING;
    room->open = (sage_room){.name = room->name, .options = room->options};
    sg_text_copy(room->options, sizeof room->options, hello->options);

    const char *first = desc->app ? desc->app->first_level : NULL;
    sage_room_plan plan = {.level = *hello->level ? hello->level : first, .save.allocator = desc->allocator};
    const bool asks = *hello->options || (*hello->level && !(first && strcmp(first, hello->level) == 0));
    if (asks && !desc->plan) return no_room(error, "this server lets no player choose a level or options");
    const sage_drop_reason reason = desc->plan && desc->plan(desc->user, hello, &plan, error)
                                        ? SAGE_DROP_NO_ROOM
                                        : follow_plan(room, &plan, error);
    sage_writer_free(&plan.save);
    return reason;
}

// ---- The world ----

// Leaves the room with no simulation while its level is loading.
static sage_status make_world(sg_match_room *room, sage_error *error)
{
    sg_match_server *server = room->server;
    const sage_app *app = &server->loader->app;
    sage_room *open = &room->open;
    const sg_shared_level *level;
    const sage_status status = sg_shared_level_poll(server, room->level, &level, error);
    if (!level) return status;
    open->bus = sage_bus_create(&(sage_bus_desc){.schema = server->loader->schema,
                                                 .pass_limit = app->pass_limit,
                                                 .max_events = app->max_events,
                                                 .allocator = app->allocator,
                                                 .logger = app->logger},
                                error);
    if (open->bus) open->sim = sg_shared_level_start(server, level, open->bus, error);
    if (!open->sim || (room->from_save && sg_room_restore_save(room, error))) return error->status;
    if (sage_sim_attach(open->sim)) return (*error = *sage_sim_error(open->sim)).status;
    if (sage_bus_on(open->bus, sage_level_requested.name, sg_room_hear_request, room).bus) return SAGE_OK;
    return (*error = *sage_bus_error(open->bus)).status;
}

// Gives the reason to refuse the first who waits with, if it fails.
static sage_drop_reason try_to_open(sg_match_room *room, sage_error *error)
{
    const sg_match_server_desc *desc = &room->server->desc;
    const sage_drop_reason refusal =
        room->state == SG_ROOM_CLOSED ? begin_opening(room, error) : SAGE_DROP_NONE;
    if (refusal) return refusal;
    bool loaded = !desc->app;
    if (desc->app && !room->open.sim && make_world(room, error)) return SAGE_DROP_FAILED;
    if (desc->app && room->open.sim && sg_room_fetch_meshes(room, &loaded, error)) return SAGE_DROP_FAILED;
    if (!loaded) return SAGE_DROP_NONE;

    *error = (sage_error){SAGE_ERROR_REFUSED, "the server refused"};
    if (desc->open && desc->open(desc->user, &room->open, error)) return SAGE_DROP_NO_ROOM;
    room->open.server = make_session(room, error);
    if (!room->open.server) {
        if (desc->close) desc->close(desc->user, &room->open);
        return SAGE_DROP_FAILED;
    }
    room->state = SG_ROOM_OPEN;
    room->counted = (sage_server_stats){0};
    room->counts.rooms_opened++;
    sage_log(&desc->logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" opened", room->name);
    return SAGE_DROP_NONE;
}

// They go on sending hellos, which would pile up, and would time out with no answer.
static void keep_waiting(sg_match_room *room)
{
    const bool answer = room->polls++ % (room->server->desc.tick_rate / WAIT_MESSAGES_A_SECOND + 1) == 0;
    for (size_t i = room->waiting.count; i-- > 0;) {
        const sage_transport transport = room->waiting.items[i].transport;
        sage_receipt receipt = SAGE_RECEIVED_MESSAGE;
        for (int taken = 0; taken < MOST_MESSAGES_A_POLL && receipt == SAGE_RECEIVED_MESSAGE; taken++)
            receipt = transport.receive(transport.user, &(const void *){NULL}, &(size_t){0});
        if (receipt == SAGE_RECEIVED_END)
            sg_room_refuse_waiting(room, i, SAGE_DROP_CLOSED, "the connection was lost");
        else if (answer)
            sg_transport_ask_to_wait(transport);
    }
    if (!room->waiting.count) sg_room_free_world(room);
}

void sg_room_open(sg_match_room *room)
{
    while (room->waiting.count) {
        sage_error error = {SAGE_ERROR_REFUSED, "the server refused"};
        const sage_drop_reason reason = try_to_open(room, &error);
        if (!reason) break;
        if (reason == SAGE_DROP_FAILED)
            sage_log(&room->server->desc.logger, SAGE_LOG_ERROR, error.status, "cannot open room \"%s\": %s",
                     room->name, error.message);
        sg_room_free_world(room);
        sg_room_refuse_waiting(room, 0, reason, error.message);
    }
    if (room->state == SG_ROOM_OPENING) keep_waiting(room);
    if (room->state != SG_ROOM_OPEN) return;
    for (size_t i = 0; i < room->waiting.count; i++)
        sage_server_accept(room->open.server, room->waiting.items[i].transport);
    SG_FREE(&room->server->desc.allocator, room->waiting);
}
