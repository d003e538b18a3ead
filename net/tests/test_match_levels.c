// Two rooms on two threads change level and come back from their saves, over real sockets.
#include "coop.h"
#include "lan.h"

#include <sys/stat.h>
#include <time.h>

#define FOLDER "coop_levels"

enum { ROOMS = 2 };

typedef struct venue {
    sage_app app;
    sage_rooms *rooms;
    sage_ports ports;
    sage_writer saves[ROOMS]; // by the digit that names the room
    struct guest {
        struct venue *venue;
        sage_engine *engine;
    } guests[ROOMS];
    double last;
} venue;

static void write_levels(void)
{
    coop *c = coop_create();
    mkdir(FOLDER, 0700);
    for (size_t i = 0; i < c->shelf.count; i++) {
        char path[256];
        snprintf(path, sizeof path, FOLDER "/%s", c->shelf.files[i].path);
        FILE *file = fopen(path, "wb");
        assert_non_null(file);
        fwrite(c->shelf.files[i].bytes, 1, c->shelf.files[i].size, file);
        fclose(file);
    }
    coop_destroy(c);
}

static sage_status resume(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error)
{
    (void)error;
    const sage_writer *save = &((venue *)user)->saves[*hello->room - '0'];
    sage_write_bytes(&plan->save, save->data, save->size);
    return SAGE_OK;
}

static void keep(void *user, sage_room *room)
{
    sage_writer *save = &((venue *)user)->saves[*room->name - '0'];
    save->size = 0;
    sage_room_save(room, NULL, save, NULL);
}

static void serve(venue *v)
{
    sage_error error;
    const sage_rooms_desc desc = {.app = &v->app,
                                  .plan = resume,
                                  .close = keep,
                                  .user = v,
                                  .ports = {v->ports.enet, v->ports.websocket, SAGE_NO_PORT},
                                  .threads = ROOMS,
                                  .timeout_seconds = LAN_PATIENCE};
    v->rooms = sage_rooms_create(&desc, &error);
    if (!v->rooms) fail_msg("%s", error.message);
    v->ports = sage_rooms_ports(v->rooms);
}

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    const struct guest *guest = user;
    const bool udp = guest == guest->venue->guests;
    char address[64];
    snprintf(address, sizeof address, "%s://127.0.0.1:%d", udp ? "udp" : "ws",
             udp ? guest->venue->ports.enet : guest->venue->ports.websocket);
    return sage_net_connect(address, NULL, transport, error);
}

// Until each guest is seated in this level with that many swords.
static void play_until(venue *v, const char *level, uint32_t swords)
{
    const double end = lan_now() + LAN_PATIENCE;
    for (int there = 0; there < ROOMS;) {
        nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
        const double now = lan_now();
        assert_true(now < end);
        there = 0;
        for (const struct guest *guest = v->guests; guest < v->guests + ROOMS; guest++) {
            assert_ok(sage_engine_frame(guest->engine, now - v->last));
            const sage_client *client = sage_engine_client(guest->engine);
            const sage_client_stats stats = sage_client_get_stats(client);
            if (stats.state == SAGE_CLIENT_CLOSED || stats.resyncs)
                fail_msg("%s", sage_client_error(client)->message);
            if (stats.state != SAGE_CLIENT_PLAYING || !stats.players) continue;
            const Hero *own = hero_of(sage_engine_sim(guest->engine), 0);
            there += strcmp(sage_engine_level(guest->engine), level) == 0 && own && own->swords == swords;
        }
        v->last = now;
    }
}

TEST(players_travel_and_are_back_in_their_rooms_once_the_server_has_restarted)
{
    write_levels();
    venue v = {.app = coop_app, .last = lan_now()};
    v.app.root = FOLDER;
    serve(&v);
    for (int i = 0; i < ROOMS; i++) {
        struct guest *guest = &v.guests[i];
        *guest = (struct guest){&v, sage_engine_create(&v.app, NULL, NULL)};
        const sage_client_desc desc = {
            .room = i ? "1" : "0", .timeout_seconds = LAN_PATIENCE, .dial = dial, .user = guest};
        assert_ok(sage_engine_connect(guest->engine, &(sage_connect_desc){.client = desc}));
        assert_ok(sage_engine_start(guest->engine));
        COOP_SEND(guest, sword_command);
        COOP_SEND(guest, travel_command, (Trip){"peak", "door"});
    }
    play_until(&v, "peak", 1);
    sage_rooms_destroy(v.rooms);
    serve(&v);
    for (int i = 0; i < ROOMS; i++) {
        sage_engine *engine = v.guests[i].engine;
        const double end = lan_now() + LAN_PATIENCE;
        while (sage_client_get_stats(sage_engine_client(engine)).state == SAGE_CLIENT_PLAYING &&
               lan_now() < end)
            assert_ok(sage_engine_frame(engine, 0));
        COOP_SEND(&v.guests[i], sword_command);
        COOP_SEND(&v.guests[i], travel_command, (Trip){.level = "cave"});
    }
    play_until(&v, "cave", 2);
    for (int i = 0; i < ROOMS; i++) sage_engine_destroy(v.guests[i].engine);
    sage_rooms_destroy(v.rooms);
    for (int i = 0; i < ROOMS; i++) sage_writer_free(&v.saves[i]);
}

int main(void)
{
    return suite_run();
}
