#include "lan.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

SAGE_ACTION(push_action, "push", .kind = SAGE_ACTION_ANALOG);
SAGE_STRUCT(Tally, SAGE_ARRAY(pushed), joins);

static void add_pushes(sage_entity self, Tally *state)
{
    for (uint32_t i = 0; i < SAGE_MAX_PLAYERS; i++)
        state->pushed[i] += sage_sim_action(self.sim, i, &push_action).x;
}

static sage_reply count_join(sage_entity self, Tally *state, const sage_event *event)
{
    (void)self;
    (void)event;
    state->joins++;
    return SAGE_PASS;
}

SAGE_BEHAVIOR(tally, Tally, SAGE_ON_UPDATE(add_pushes), SAGE_ON_EVENT(count_join, "session:joined"));
static SAGE_CLASS(Board, SAGE_BEHAVIORS(&tally));
SAGE_GAME(lan_game, SAGE_CLASSES(&Board), SAGE_EVENTS(&push_action), SAGE_INCLUDES(&sage_session_game));

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
}

static sage_status admit(void *user, sage_hello *hello, sage_error *error)
{
    ((lan *)user)->admissions++;
    if (strcmp(hello->token, "wrong") == 0)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "it has expired");
    if (strcmp(hello->token, "ticket 7") == 0) hello->identity = 7;
    return SAGE_OK;
}

static sage_status open_room(void *user, sage_room *room, sage_error *error)
{
    if (strcmp(room->name, "forbidden") == 0)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "not that one");
    if (room->sim) { // an app's world
        ((lan *)user)->opened++;
        return SAGE_OK;
    }
    room->sim =
        sage_sim_create(&(sage_sim_desc){.game = &lan_game, .step_rate = ((lan *)user)->step_rate}, error);
    if (!room->sim) return error->status;
    SAGE_SPAWN(room->sim, "Board");
    ((lan *)user)->opened++;
    return SAGE_OK;
}

static bool tick_room(void *user, sage_room *room)
{
    lan *self = user;
    if (!*room->name)
        self->hashes[sage_sim_tick(room->sim) % LAN_REMEMBERED_TICKS] = sage_sim_hash(room->sim);
    if (room->draining) self->heard_of_draining = true;
    while (self->stall && strcmp(room->name, "stalling") == 0) nap();
    return !self->end_rooms;
}

static void close_room(void *user, sage_room *room)
{
    (void)room;
    ((lan *)user)->closed++;
}

sage_rooms_desc lan_describe(lan *self, sage_rooms_desc desc)
{
    desc.admit = admit;
    desc.open = open_room;
    desc.tick = tick_room;
    desc.close = close_room;
    desc.user = self;
    if (!desc.threads) desc.threads = 2;
    if (desc.timeout_seconds == 0) desc.timeout_seconds = LAN_PATIENCE;
    return desc;
}

lan *lan_start(sage_rooms_desc desc)
{
    lan *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->step_rate = desc.tick_rate;
    desc = lan_describe(self, desc);
    sage_error error;
    self->rooms = sage_rooms_create(&desc, &error);
    if (!self->rooms) fail_msg("%s", error.message);
    self->ports = sage_rooms_ports(self->rooms);
    self->last = lan_now();
    return self;
}

void lan_stop(lan *self)
{
    for (size_t i = 0; i < self->count; i++) {
        lan_leave(self->clients[i]);
        sage_sim_destroy(self->clients[i]->sim);
        free(self->clients[i]);
    }
    sage_rooms_destroy(self->rooms);
    assert_int_equal(self->closed, self->opened);
    free(self);
}

sage_transport lan_dial_address(const char *format, ...)
{
    char address[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(address, sizeof address, format, arguments);
    va_end(arguments);
    sage_transport transport;
    assert_ok(sage_net_connect(address, NULL, &transport, NULL));
    return transport;
}

sage_transport lan_dial(const lan *self, lan_way way)
{
    return way == UDP ? lan_dial_address("127.0.0.1:%d", self->ports.enet)
                      : lan_dial_address("ws://127.0.0.1:%d/", self->ports.websocket);
}

static sage_receipt receive_inner(void *user, const void **bytes, size_t *size)
{
    const sage_transport *inner = user;
    return inner->receive(inner->user, bytes, size);
}

static void close_inner(void *user)
{
    const sage_transport *inner = user;
    inner->close(inner->user);
}

sage_transport lan_wrap(sage_transport *inner, void (*send)(void *inner, const void *bytes, size_t size))
{
    return (sage_transport){send, receive_inner, close_inner, inner};
}

static void remember(void *user, uint64_t tick, uint64_t hash)
{
    ((lan_client *)user)->hashes[tick % LAN_REMEMBERED_TICKS] = hash;
}

lan_client *lan_join(lan *self, lan_way way, sage_client_desc desc)
{
    assert_true(self->count < LAN_MAX_CLIENTS);
    lan_client *client = self->clients[self->count++] = calloc(1, sizeof *client);
    if (!desc.sim)
        desc.sim = sage_sim_create(
            &(sage_sim_desc){.game = &lan_game, .step_rate = self->step_rate, .logger = TEST_QUIET}, NULL);
    if (!desc.transport.send) desc.transport = lan_dial(self, way);
    desc.timeout_seconds = LAN_PATIENCE;
    desc.on_confirmed = remember;
    desc.user = client;
    client->sim = desc.sim;
    client->transport = desc.transport;
    sage_error error;
    client->session = sage_client_create(&desc, &error);
    if (!client->session) fail_msg("%s", error.message);
    return client;
}

lan_client *lan_play(lan *self, lan_way way, sage_client_desc desc)
{
    lan_client *client = lan_join(self, way, desc);
    LAN_UNTIL(self, lan_stats(client).players >> (lan_stats(client).player & 15) & 1);
    return client;
}

void lan_leave(lan_client *client)
{
    sage_client_destroy(client->session);
    client->session = NULL;
}

sage_client_stats lan_stats(const lan_client *client)
{
    return sage_client_get_stats(client->session);
}

const Tally *lan_tally(const lan_client *client)
{
    return SAGE_GET(sage_sim_first(client->sim, (sage_query){0}), tally);
}

double lan_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void lan_pump(lan *self)
{
    nap();
    const double now = lan_now();
    for (size_t i = 0; i < self->count; i++) {
        lan_client *client = self->clients[i];
        if (client->session && !client->asleep)
            assert_ok(sage_client_advance(client->session, now - self->last, NULL));
    }
    self->last = now;
}

void lan_expect_drop(lan *self, lan_client *client, sage_drop_reason reason, const char *part)
{
    LAN_UNTIL(self, lan_stats(client).state == SAGE_CLIENT_CLOSED);
    assert_string_equal(sage_drop_reason_name(lan_stats(client).reason), sage_drop_reason_name(reason));
    assert_contains(sage_client_error(client->session)->message, part);
}

void lan_expect_playing(lan *self, lan_client *client)
{
    const uint64_t goal = lan_stats(client).confirmed_tick + 30;
    LAN_UNTIL(self,
              lan_stats(client).confirmed_tick >= goal || lan_stats(client).state == SAGE_CLIENT_CLOSED);
    assert_int_equal(lan_stats(client).state, SAGE_CLIENT_PLAYING);
    assert_int_equal(lan_stats(client).resyncs, 0);
}

bool lan_has_metric(lan *self, const char *line)
{
    sage_writer writer = {0};
    sage_rooms_export_metrics(self->rooms, &writer, NULL);
    sage_write_u8(&writer, 0);
    char whole[256];
    snprintf(whole, sizeof whole, "\n%s\n", line);
    const bool found = strstr((const char *)writer.data, whole) != NULL;
    sage_writer_free(&writer);
    return found;
}

int lan_open_socket(int port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int handle = socket(AF_INET, SOCK_STREAM, 0);
    const struct timeval patience = {.tv_sec = LAN_PATIENCE};
    setsockopt(handle, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    assert_int_equal(connect(handle, (const struct sockaddr *)&address, sizeof address), 0);
    return handle;
}

int lan_listen(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int handle = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(handle, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(handle, 64), 0);
    assert_int_equal(getsockname(handle, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return handle;
}

int lan_upgrade(int port, const char *path, const char *headers, int *status)
{
    const int handle = lan_open_socket(port);
    dprintf(handle,
            "GET %s HTTP/1.1\r\nHost: play.example\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n%s\r\n",
            path, headers);
    char start[sizeof "HTTP/1.1 200"] = "";
    assert_int_equal(recv(handle, start, sizeof start - 1, MSG_WAITALL), sizeof start - 1);
    *status = (int)strtol(start + strlen("HTTP/1.1 "), NULL, 10);
    return handle;
}

const char *lan_http(lan *self, int port, const char *request)
{
    const int handle = lan_open_socket(port);
    assert_int_equal(write(handle, request, strlen(request)), strlen(request));
    size_t size = 0;
    for (ssize_t got = 0; (got = read(handle, self->text + size, sizeof self->text - 1 - size)) > 0;)
        size += (size_t)got;
    self->text[size] = '\0';
    close(handle);
    return self->text;
}
