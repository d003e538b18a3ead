#include "sockets/dial.h"

#include <sage/internal/command_line.h>
#include <sage/internal/lobby.h>

#include <stdio.h>
#include <string.h>

// The head start that an address gets over the next, as RFC 8305 advises.
#define HEAD_START_SECONDS 0.25

typedef struct dialer {
    sg_dial dial;
    sg_attempt attempts[SG_MAX_ATTEMPTS];
    size_t count, started;
    double next_start;
    sage_transport chosen;
    bool waiting_for_room, ended;
    size_t goodbye_size;
    uint8_t goodbye[SAGE_MAX_PACKET_SIZE];
} dialer;

static void stop_attempt(sg_attempt *attempt)
{
    if (attempt->transport.close) attempt->transport.close(attempt->transport.user);
    attempt->transport = (sage_transport){0};
}

static void stop_attempts(dialer *self)
{
    for (size_t i = 0; i < self->started; i++) stop_attempt(&self->attempts[i]);
}

static void keep_goodbye(void *user, const void *bytes, size_t size)
{
    dialer *self = user;
    memcpy(self->goodbye, bytes, size);
    self->goodbye_size = size;
}

static void close_nothing(void *user)
{
    (void)user;
}

// A transport has no errors of its own, so the session is told the cause as a server would tell it.
static sage_receipt give_up(dialer *self, const void **bytes, size_t *size)
{
    const sage_error *doubt = &self->dial.trust.doubt;
    const sage_error *cause = doubt->status ? doubt : &self->dial.failure;
    stop_attempts(self);
    self->ended = true;
    if (!cause->status) return SAGE_RECEIVED_END;
    sg_transport_refuse((sage_transport){.send = keep_goodbye, .close = close_nothing, .user = self},
                        doubt->status ? SAGE_DROP_DENIED : SAGE_DROP_CLOSED, cause->message);
    *bytes = self->goodbye;
    *size = self->goodbye_size;
    return SAGE_RECEIVED_MESSAGE;
}

static bool is_trying(const dialer *self)
{
    for (size_t i = 0; i < self->started; i++)
        if (self->attempts[i].transport.close) return true;
    return false;
}

static void start_due_attempts(dialer *self)
{
    const double now = sg_steady_seconds();
    while (self->started < self->count && (now >= self->next_start || !is_trying(self))) {
        sg_attempt *attempt = &self->attempts[self->started++];
        (self->dial.url.scheme == SG_SCHEME_UDP ? sg_udp_attempt : sg_websocket_attempt)(&self->dial,
                                                                                         attempt);
        self->next_start = now + HEAD_START_SECONDS;
    }
}

static sage_receipt race(dialer *self, const void **bytes, size_t *size)
{
    start_due_attempts(self);
    for (sg_attempt *each = self->attempts; each < self->attempts + self->started; each++) {
        if (!each->transport.close) continue;
        const sage_receipt receipt = each->transport.receive(each->transport.user, bytes, size);
        if (each->open) {
            self->chosen = each->transport;
            each->transport = (sage_transport){0};
            stop_attempts(self);
            return receipt;
        }
        if (receipt == SAGE_RECEIVED_END) stop_attempt(each);
    }
    const bool hopeless = self->dial.trust.doubt.status || (self->started == self->count && !is_trying(self));
    return hopeless ? give_up(self, bytes, size) : SAGE_RECEIVED_NOTHING;
}

static sage_receipt dialer_receive(void *user, const void **bytes, size_t *size)
{
    dialer *self = user;
    if (self->chosen.receive) return self->chosen.receive(self->chosen.user, bytes, size);
    if (self->ended) return SAGE_RECEIVED_END;
    return self->waiting_for_room ? SAGE_RECEIVED_NOTHING : race(self, bytes, size);
}

static void dialer_send(void *user, const void *bytes, size_t size)
{
    dialer *self = user;
    if (self->chosen.send) self->chosen.send(self->chosen.user, bytes, size);
    if (!self->waiting_for_room) return;
    // A session's first message is its hello. Taking the room from that, the path cannot name another.
    sage_hello hello;
    char room[SG_ROOM_PATH_SIZE];
    sg_room_path(sg_hello_read(bytes, size, &hello, NULL) ? "" : hello.room, room);
    sg_dial *dial = &self->dial;
    snprintf(dial->path, sizeof dial->path, "%s%s%s", dial->url.path, room, dial->url.query);
    self->waiting_for_room = false;
    start_due_attempts(self);
}

static void dialer_close(void *user)
{
    dialer *self = user;
    const sage_allocator allocator = self->dial.allocator;
    if (self->chosen.close) self->chosen.close(self->chosen.user);
    stop_attempts(self);
    sg_trust_free(&self->dial.trust);
    sage_free(&allocator, self);
}

sage_status sg_dial_start(const sg_url *url, const sg_endpoint *endpoints, size_t count,
                          sage_allocator allocator, sage_transport *transport, sage_error *error)
{
    dialer *self = sage_allocate(&allocator, 1, sizeof *self);
    if (!self) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a connection");
    self->dial.allocator = allocator;
    self->dial.url = *url;
    self->waiting_for_room = url->scheme != SG_SCHEME_UDP;
    for (; self->count < count && self->count < SG_MAX_ATTEMPTS; self->count++)
        self->attempts[self->count].endpoint = endpoints[self->count];
    const sage_status status = sg_trust_init(&self->dial.trust, &self->dial.url, error);
    if (status)
        dialer_close(self);
    else
        *transport = (sage_transport){dialer_send, dialer_receive, dialer_close, self};
    return status;
}
