// One connection, between its socket's thread and its room's.
#include "rooms/rooms.h"

#include <sage/internal/lobby.h>

#include <arpa/inet.h>
#include <math.h>

// An address may connect max_per_address times at once, and as often again in this many seconds.
#define BURST_SECONDS 4.0

static void release(sg_guest *guest)
{
    if (atomic_fetch_sub(&guest->owners, 1) > 1) return;
    sg_message_queue_free(&guest->inbox);
    sg_message_queue_free(&guest->outbox);
    pthread_mutex_destroy(&guest->lock);
    sage_free(&guest->rooms->desc.allocator, guest);
}

static void transport_send(void *user, const void *bytes, size_t size)
{
    sg_guest *guest = user;
    pthread_mutex_lock(&guest->lock);
    sg_message_queue_push(&guest->outbox, bytes, size);
    pthread_mutex_unlock(&guest->lock);
}

static sage_receipt transport_receive(void *user, const void **bytes, size_t *size)
{
    sg_guest *guest = user;
    pthread_mutex_lock(&guest->lock);
    sg_message_queue_refill(&guest->inbox);
    const bool gone = guest->gone;
    pthread_mutex_unlock(&guest->lock);
    if (sg_message_queue_pop(&guest->inbox, bytes, size)) return SAGE_RECEIVED_MESSAGE;
    return gone ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;
}

static void transport_close(void *user)
{
    sg_guest *guest = user;
    pthread_mutex_lock(&guest->lock);
    guest->closed = true;
    pthread_mutex_unlock(&guest->lock);
    release(guest);
}

sage_transport sg_guest_transport(sg_guest *guest)
{
    return (sage_transport){transport_send, transport_receive, transport_close, guest};
}

void sg_guest_refuse(sg_guest *guest, sage_drop_reason reason, const char *message)
{
    sage_rooms *rooms = guest->rooms;
    pthread_mutex_lock(&rooms->lock);
    rooms->totals.sessions.drops[reason]++;
    pthread_mutex_unlock(&rooms->lock);
    char address[INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &guest->address, address, sizeof address);
    sage_log(&rooms->desc.logger, SAGE_LOG_INFO, SAGE_OK, "refused %s (%s): %s", address,
             sage_drop_reason_name(reason), message);
    sg_transport_refuse(sg_guest_transport(guest), reason, message);
}

// The transport has no holder until the guest has greeted, or has been refused for not doing so.
static void hand_over(sg_guest *guest)
{
    guest->greeted = true;
    atomic_fetch_add(&guest->owners, 1);
}

static bool connects_too_often(sage_rooms *rooms, uint32_t address)
{
    // A new address replaces the one that owes least.
    sg_debt *debt = rooms->debts;
    for (size_t i = 0; i < SG_PACED_ADDRESSES && debt->address != address; i++)
        if (rooms->debts[i].address == address || rooms->debts[i].paid_at < debt->paid_at)
            debt = &rooms->debts[i];
    const double now = sg_steady_seconds();
    const double from = debt->address == address ? fmax(debt->paid_at, now) : now;
    if (from - now >= BURST_SECONDS) return true;
    *debt = (sg_debt){address,
                      from + BURST_SECONDS / fmax(rooms->desc.max_per_address, SAGE_DEFAULT_MAX_PER_ADDRESS)};
    return false;
}

// Gives why there is no place for the guest, or NULL.
static const char *count_in(sage_rooms *rooms, sg_guest *guest)
{
    if (rooms->guest_count == rooms->desc.max_connections) return "the server is full";
    uint32_t neighbours = 0;
    for (uint32_t i = 0; i < rooms->guest_count; i++) neighbours += rooms->addresses[i] == guest->address;
    if (neighbours >= rooms->desc.max_per_address) return "too many connections come from this address";
    rooms->addresses[rooms->guest_count++] = guest->address;
    rooms->guests_by_door[guest->door]++;
    guest->counted = true;
    return NULL;
}

static void count_out(sage_rooms *rooms, const sg_guest *guest)
{
    uint32_t index = 0;
    while (rooms->addresses[index] != guest->address) index++;
    rooms->addresses[index] = rooms->addresses[--rooms->guest_count];
    rooms->guests_by_door[guest->door]--;
}

sg_guest *sg_guest_arrive(sage_rooms *rooms, sg_door door, uint32_t address)
{
    sg_guest *guest = sage_allocate(&rooms->desc.allocator, 1, sizeof *guest);
    if (!guest) return NULL;
    guest->rooms = rooms;
    guest->door = door;
    guest->address = address;
    guest->deadline = sg_steady_seconds() + rooms->desc.timeout_seconds;
    guest->inbox = guest->outbox = sg_message_queue_make(rooms->desc.allocator);
    atomic_init(&guest->owners, 1);
    pthread_mutex_init(&guest->lock, NULL);

    pthread_mutex_lock(&rooms->lock);
    const bool hasty = connects_too_often(rooms, address);
    const char *refusal = hasty ? "this address connects too often" : count_in(rooms, guest);
    pthread_mutex_unlock(&rooms->lock);
    if (refusal) {
        hand_over(guest);
        sg_guest_refuse(guest, hasty ? SAGE_DROP_FLOODING : SAGE_DROP_FULL, refusal);
    }
    return guest;
}

void sg_guest_deliver(sg_guest *guest, const void *bytes, size_t size)
{
    // One byte too many is enough for the session to refuse it.
    if (size > SAGE_MAX_PACKET_SIZE) size = SAGE_MAX_PACKET_SIZE + 1;
    pthread_mutex_lock(&guest->lock);
    if (!guest->closed) sg_message_queue_push(&guest->inbox, bytes, size);
    pthread_mutex_unlock(&guest->lock);
    if (guest->greeted) return;

    hand_over(guest);
    sage_error error;
    const sage_status status = sg_hello_read(bytes, size, &guest->hello, &error);
    if (status == SAGE_OK)
        sg_rooms_route(guest->rooms, guest);
    else
        sg_guest_refuse(guest, status == SAGE_ERROR_MISMATCH ? SAGE_DROP_VERSION : SAGE_DROP_MALFORMED,
                        error.message);
}

sg_guest_need sg_guest_poll(sg_guest *guest, double now)
{
    if (!guest->greeted && atomic_load(&guest->rooms->stopping)) {
        hand_over(guest);
        sg_guest_refuse(guest, SAGE_DROP_SHUTDOWN, "the server is stopping");
    } else if (!guest->greeted && now > guest->deadline) {
        hand_over(guest);
        sg_guest_refuse(guest, SAGE_DROP_TIMED_OUT, "no greeting came");
    }
    pthread_mutex_lock(&guest->lock);
    const bool waiting = sg_message_queue_refill(&guest->outbox);
    const bool closed = guest->closed;
    pthread_mutex_unlock(&guest->lock);
    if (closed && !guest->lingering) {
        guest->lingering = true;
        guest->deadline = now + SG_LINGER_SECONDS;
    }
    if (closed && now > guest->deadline) return SG_GUEST_CUT;
    return waiting ? SG_GUEST_WRITE : closed ? SG_GUEST_END : SG_GUEST_NOTHING;
}

void sg_guest_leave(sg_guest *guest)
{
    sage_rooms *rooms = guest->rooms;
    pthread_mutex_lock(&guest->lock);
    guest->gone = true;
    pthread_mutex_unlock(&guest->lock);
    pthread_mutex_lock(&rooms->lock);
    if (guest->counted) count_out(rooms, guest);
    pthread_mutex_unlock(&rooms->lock);
    release(guest);
}
