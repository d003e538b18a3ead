// Arena on the desktop, played by a person or, with --bot, by a bot.
#include "native/hud.h"

#include <sage/desktop.h>
#include <sage/net.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *server, *room, *token, *name;
    bool bot, once;
    sage_engine *engine;
    bool finished, lost;
} Client;

// The server has agreed on this tick, so the result is final.
static void print_result(void *user, uint64_t tick, uint64_t hash)
{
    Client *self = user;
    const Referee *match = find_referee(sage_engine_sim(self->engine));
    if (match->ended_at != tick) return;
    printf("result %d:%d at tick %" PRIu64 " with hash %016" PRIx64 "\n", match->red, match->blue, tick,
           hash);
    fflush(stdout);
    self->finished = true;
}

static void play(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    Client *self = user;
    sage_client *client = sage_engine_client(engine);
    const sage_client_stats stats = sage_client_get_stats(client);
    if (stats.state == SAGE_CLIENT_CLOSED && !self->lost) {
        fprintf(stderr, "arena: %s\n", sage_client_error(client)->message);
        self->lost = true;
    }
    if ((self->finished && self->once) || (self->lost && (self->bot || self->once))) sage_engine_stop(engine);
    if (self->bot) play_as_bot(client, sage_engine_sim(engine));
}

static sage_status join(sage_engine *engine, void *user, sage_error *error)
{
    Client *self = user;
    self->engine = engine;
    sage_connect_desc desc = {.client = {.room = self->room,
                                         .token = self->token,
                                         .name = self->name,
                                         .input_delay = 1,
                                         .timeout_seconds = 20,
                                         .on_confirmed = print_result,
                                         .user = self}};
    if (sage_net_connect(self->server, NULL, &desc.client.transport, error)) return error->status;
    if (!sage_engine_connect(engine, &desc) && sage_engine_on_frame(engine, play, self) &&
        sage_engine_on_frame(engine, draw_hud, NULL))
        return SAGE_OK;
    *error = *sage_engine_error(engine);
    return error->status;
}

int main(int argc, char **argv)
{
    Client client = {.server = "127.0.0.1", .name = "Player"};
    sage_app app = arena_app;
    app.setup = join;
    app.user = &client;
    const sage_flag flags[] =
        SAGE_LIST({"server", "host:port, ws://host:port or wss://host", .value = &client.server,
                   .value_name = "ADDRESS"},
                  {"room", "the match to join", .value = &client.room, .value_name = "NAME"},
                  {"name", "shown over your player", .value = &client.name, .value_name = "NAME"},
                  {"token", "if the server asks for one", .value = &client.token, .value_name = "TEXT"},
                  {"bot", "let a bot play; add --headless for no window", .given = &client.bot},
                  {"once", "quit at the final whistle", .given = &client.once});
    const sage_program program = {
        .app = &app, .summary = "Push the ball into the other goal.", .flags = flags, .real_time = true};
    const int code = sage_desktop_main(&program, argc, argv);
    return code == SAGE_EXIT_OK && client.lost ? SAGE_EXIT_FAILED : code;
}
