// The in-memory transport.
#include "base/array.h"

#include <sage/bytes.h>
#include <sage/transport.h>

#define MAX_DELAY 3600.0

typedef struct message_in_flight {
    double due;
    bool held_back; // until another is sent
    size_t size;
    uint8_t *bytes;
} message_in_flight;

typedef struct link_end {
    sage_link *link;
    struct link_end *other;
    SG_ARRAY(message_in_flight) coming; // in the order sent
    uint8_t *taken;
    bool closed;
} link_end;

struct sage_link {
    sage_link_desc desc;
    double now;
    uint64_t draws;
    link_end client, server;
};

// From 0 up to 1.
static double draw(sage_link *link)
{
    const uint64_t bits = sage_hash_u64(sage_hash_u64(sage_hash_u64(0, link->desc.seed), ++link->draws), 0);
    return (double)(bits >> 11) * 0x1p-53;
}

static void post(link_end *to, const void *bytes, size_t size)
{
    sage_link *link = to->link;
    const sage_link_conditions *conditions = &link->desc.conditions;
    const sage_allocator *allocator = &link->desc.allocator;
    if (to->coming.count == SAGE_MAX_LINK_MESSAGES || !SG_RESERVE_MORE(allocator, to->coming, 1)) return;
    message_in_flight sent = {.size = size, .bytes = sage_allocate(allocator, size, 1)};
    if (!sent.bytes) return;
    sg_copy(sent.bytes, bytes, size);
    sent.due = link->now + conditions->delay + conditions->jitter * (2 * draw(link) - 1);

    if (to->coming.count && to->coming.items[to->coming.count - 1].held_back) {
        message_in_flight *before = &to->coming.items[to->coming.count - 1];
        message_in_flight overtaken = *before;
        overtaken.held_back = false;
        overtaken.due = sage_max(overtaken.due, sent.due);
        *before = sent;
        sent = overtaken;
    } else {
        sent.held_back = draw(link) < conditions->reordering;
    }
    SG_PUSH(to->coming) = sent;
}

static void send_message(void *user, const void *bytes, size_t size)
{
    link_end *from = user;
    sage_link *link = from->link;
    if (from->closed || from->other->closed || draw(link) < link->desc.conditions.loss) return;
    post(from->other, bytes, size);
    if (draw(link) < link->desc.conditions.duplication) post(from->other, bytes, size);
}

static sage_receipt receive_message(void *user, const void **bytes, size_t *size)
{
    link_end *end = user;
    message_in_flight *first = NULL;
    for (size_t i = 0; i < end->coming.count; i++) {
        message_in_flight *each = &end->coming.items[i];
        const bool ready = each->due <= end->link->now && (!each->held_back || end->other->closed);
        if (ready && (!first || each->due < first->due)) first = each;
    }
    if (!first) return end->other->closed && !end->coming.count ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;

    sage_free(&end->link->desc.allocator, end->taken);
    *bytes = end->taken = first->bytes;
    *size = first->size;
    const message_in_flight *last = &end->coming.items[--end->coming.count];
    memmove(first, first + 1, (size_t)(last - first) * sizeof *first);
    return SAGE_RECEIVED_MESSAGE;
}

static void close_end(void *user)
{
    ((link_end *)user)->closed = true;
}

static bool within(double value, double most)
{
    return value >= 0 && value <= most;
}

static sage_status check_conditions(const sage_link_conditions *conditions, sage_error *error)
{
    if (!within(conditions->delay, MAX_DELAY) || !within(conditions->jitter, MAX_DELAY))
        return sage_error_set(error, SAGE_ERROR_INVALID, "delay and jitter are seconds from 0 to %g",
                              MAX_DELAY);
    if (!within(conditions->loss, 1) || !within(conditions->duplication, 1) ||
        !within(conditions->reordering, 1))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "loss, duplication and reordering are chances from 0 to 1");
    return SAGE_OK;
}

sage_link *sage_link_create(const sage_link_desc *desc, sage_error *error)
{
    if (check_conditions(&desc->conditions, error)) return NULL;
    sage_link *link = sage_allocate(&desc->allocator, 1, sizeof *link);
    if (!link) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a link");
        return NULL;
    }
    link->desc = *desc;
    link->client = (link_end){.link = link, .other = &link->server};
    link->server = (link_end){.link = link, .other = &link->client};
    return link;
}

static void free_end(link_end *end, const sage_allocator *allocator)
{
    for (size_t i = 0; i < end->coming.count; i++) sage_free(allocator, end->coming.items[i].bytes);
    sage_free(allocator, end->coming.items);
    sage_free(allocator, end->taken);
}

void sage_link_destroy(sage_link *link)
{
    if (!link) return;
    const sage_allocator allocator = link->desc.allocator;
    free_end(&link->client, &allocator);
    free_end(&link->server, &allocator);
    sage_free(&allocator, link);
}

sage_transport sage_link_client_end(sage_link *link)
{
    return (sage_transport){send_message, receive_message, close_end, &link->client};
}

sage_transport sage_link_server_end(sage_link *link)
{
    return (sage_transport){send_message, receive_message, close_end, &link->server};
}

void sage_link_advance(sage_link *link, double elapsed_seconds)
{
    if (elapsed_seconds > 0 && isfinite(elapsed_seconds)) link->now += elapsed_seconds;
}

sage_status sage_link_set_conditions(sage_link *link, sage_link_conditions conditions, sage_error *error)
{
    const sage_status status = check_conditions(&conditions, error);
    if (!status) link->desc.conditions = conditions;
    return status;
}
