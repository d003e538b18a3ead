// Arena on the desktop, played by a person or, with --bot, by a bot.
#include "native/chat.h"
#include "native/hud.h"

#include <sage/desktop.h>
#include <sage/net.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *server, *room, *token, *name;
    bool bot, once;
    sage_engine *engine;
    bool finished, lost, leaving;
    Chat chat;
    Buttons buttons;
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
    Client *self = user;
    sage_client *client = sage_engine_client(engine);
    const sage_client_stats stats = sage_client_get_stats(client);
    if (stats.state == SAGE_CLIENT_CLOSED && !self->lost) {
        fprintf(stderr, "arena: %s\n", sage_client_error(client)->message);
        self->lost = true;
    }
    if (self->bot) play_as_bot(client, sage_engine_sim(engine));
    draw_hud(engine);
    run_chat(engine, &self->chat, frame->elapsed);
    self->leaving |= run_buttons(engine, &self->buttons) || (self->finished && self->once);
    if (self->leaving || (self->lost && (self->bot || self->once))) sage_engine_stop(engine);
}

// A person who only closes the window keeps the seat for a minute, and has it back by starting again.
static void leave(sage_engine *engine, void *user)
{
    const Client *self = user;
    if (self->leaving || self->bot) sage_engine_disconnect(engine);
}

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    const Client *self = user;
    return sage_net_connect(self->server, NULL, transport, error);
}

static sage_status join(sage_engine *engine, void *user, sage_error *error)
{
    Client *self = user;
    self->engine = engine;
    sage_connect_desc desc = {.client = {.dial = dial,
                                         .room = self->room,
                                         .token = self->token,
                                         .name = self->name,
                                         .input_delay = 1,
                                         .timeout_seconds = 20,
                                         .on_confirmed = print_result,
                                         .user = self},
                              .server = self->server};
    if (sage_engine_connect(engine, &desc) || !sage_engine_on_frame(engine, play, self))
        return (*error = *sage_engine_error(engine)).status;
    return listen_to_chat(engine, &self->chat, error);
}

int main(int argc, char **argv)
{
    Client client = {.server = "127.0.0.1", .name = "Player"};
    sage_app app = arena_app;
    app.setup = join;
    app.teardown = leave;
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
