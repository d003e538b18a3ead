// Arena's dedicated server.
#include "arena.h"

#include <sage/rooms.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t seconds;
    const char *token;
} Settings;

// A real game would check a token that its own log-in service signed.
static sage_status admit(void *user, sage_hello *hello, sage_error *error)
{
    const Settings *settings = user;
    if (!settings->token || strcmp(hello->token, settings->token) == 0) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_REFUSED, "that is not this server's token");
}

static sage_status set_length(void *user, sage_room *room, sage_error *error)
{
    const Settings *settings = user;
    const sage_status status =
        SAGE_SET(sage_sim_find_id(room->sim, "match"), referee, seconds, settings->seconds);
    if (status) *error = *sage_sim_error(room->sim);
    return status;
}

static bool print_result(void *user, sage_room *room)
{
    (void)user;
    const Referee *match = find_referee(room->sim);
    // A draining server plays no further match, once the result has been up for a moment.
    const bool shown =
        match->phase == FINISHED && sage_sim_tick(room->sim) > match->ended_at + TICKS_A_SECOND;
    if (room->draining && shown) return false;
    if (match->ended_at != sage_sim_tick(room->sim)) return true;
    printf("result %d:%d at tick %" PRIu32 " with hash %016" PRIx64 " in room %s\n", match->red, match->blue,
           match->ended_at, sage_sim_hash(room->sim), room->name);
    fflush(stdout);
    return true;
}

int main(int argc, char **argv)
{
    Settings settings = {.seconds = 120};
    const sage_flag flags[] =
        SAGE_LIST({"seconds", "that a match lasts", .number = &settings.seconds, 1, 3600},
                  {"token", "that clients must give", .value = &settings.token});
    const sage_rooms_program program = {
        .summary = "Hosts Arena matches, one for each room that a client names.",
        .rooms = {.app = &arena_app,
                  .max_players = MAX_PLAYERS,
                  .admit = admit,
                  .open = set_length,
                  .tick = print_result,
                  .user = &settings},
        .flags = flags,
    };
    return sage_rooms_main(&program, argc, argv);
}
