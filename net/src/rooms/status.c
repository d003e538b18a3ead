// Health, and metrics in Prometheus's text format.
#include "rooms/rooms.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool sage_rooms_is_healthy(sage_rooms *rooms)
{
    const double oldest = sg_steady_seconds() - rooms->desc.timeout_seconds;
    bool healthy = !atomic_load(&rooms->stopping);
    pthread_mutex_lock(&rooms->lock);
    for (uint32_t i = 0; i < rooms->desc.threads; i++) healthy &= rooms->workers[i].last_pass >= oldest;
    pthread_mutex_unlock(&rooms->lock);
    return healthy;
}

SAGE_PRINTF(2) static void print(sage_writer *writer, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    sage_write_bytes(writer, line, (size_t)length);
}

static void describe(sage_writer *writer, const char *name, const char *type, const char *help)
{
    print(writer, "# HELP sage_%s %s\n# TYPE sage_%s %s\n", name, help, name, type);
}

// A label's value holds no newline, since no room's name does.
static void sample(sage_writer *writer, const char *name, const char *label, const char *value,
                   uint64_t count)
{
    print(writer, "sage_%s{%s=\"", name, label);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\') sage_write_u8(writer, '\\');
        sage_write_u8(writer, (uint8_t)*value);
    }
    print(writer, "\"} %" PRIu64 "\n", count);
}

static uint64_t players_in(const sg_room *room)
{
    return (uint64_t)__builtin_popcount(room->stats.players);
}

static void write_totals(const sage_rooms *rooms, sage_writer *writer)
{
    const sg_totals *totals = &rooms->totals;
    const sage_server_stats *sessions = &totals->sessions;
    uint64_t open = 0;
    uint64_t players = 0;
    for (uint32_t i = 0; i < rooms->room_count; i++) {
        open += rooms->list[i]->listed;
        players += players_in(rooms->list[i]);
    }
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"threads", "gauge", "Threads that run rooms.", rooms->desc.threads},
        {"draining", "gauge", "1 once the server opens no more rooms.", atomic_load(&rooms->draining)},
        {"rooms", "gauge", "Open rooms.", open},
        {"players", "gauge", "Players in all rooms.", players},
        {"rooms_opened_total", "counter", "Rooms opened.", totals->rooms_opened},
        {"joins_total", "counter", "Players given a seat.", sessions->joins},
        {"ticks_total", "counter", "Ticks run in all rooms.", totals->ticks},
        {"skipped_ticks_total", "counter", "Ticks that there was no time for.", totals->skipped_ticks},
        {"failed_ticks_total", "counter", "Ticks in which the game reported a failure.",
         totals->failed_ticks},
        {"late_inputs_total", "counter", "Ticks run without a player's input.", sessions->late_inputs},
        {"resyncs_total", "counter", "States sent again after a hash differed.", sessions->resyncs},
        {"sent_bytes_total", "counter", "Bytes that rooms sent, without headers.", sessions->bytes_sent},
        {"received_bytes_total", "counter", "Bytes that rooms received.", sessions->bytes_received},
        {"sent_messages_total", "counter", "Messages that rooms sent.", sessions->messages_sent},
        {"received_messages_total", "counter", "Messages that rooms received.", sessions->messages_received},
    };
    for (size_t i = 0; i < SAGE_COUNT(rows); i++) {
        describe(writer, rows[i].name, rows[i].type, rows[i].help);
        print(writer, "sage_%s %" PRIu64 "\n", rows[i].name, rows[i].value);
    }
    // In two parts, because %f follows the locale.
    const uint64_t microseconds = (uint64_t)(totals->busy_seconds * 1e6);
    describe(writer, "busy_seconds_total", "counter", "Time that threads spent running rooms.");
    print(writer, "sage_busy_seconds_total %" PRIu64 ".%06" PRIu64 "\n", microseconds / 1000000,
          microseconds % 1000000);
}

sage_status sage_rooms_export_metrics(sage_rooms *rooms, sage_writer *writer, sage_error *error)
{
    pthread_mutex_lock(&rooms->lock);
    write_totals(rooms, writer);
    describe(writer, "connections", "gauge", "Open connections.");
    sample(writer, "connections", "transport", "enet", rooms->connections_by_listener[SG_LISTENER_UDP]);
    sample(writer, "connections", "transport", "websocket",
           rooms->connections_by_listener[SG_LISTENER_WEBSOCKET]);
    describe(writer, "drops_total", "counter", "Connections that ended or were refused.");
    for (sage_drop_reason reason = SAGE_DROP_LEFT; reason < SAGE_DROP_REASON_COUNT; reason++) {
        sample(writer, "drops_total", "reason", sage_drop_reason_name(reason),
               rooms->totals.sessions.drops[reason]);
    }
    describe(writer, "room_players", "gauge", "Players in a room.");
    for (sg_room **room = rooms->list; room < rooms->list + rooms->room_count; room++)
        if ((*room)->listed) sample(writer, "room_players", "room", (*room)->name, players_in(*room));
    describe(writer, "room_tick", "gauge", "A room's latest tick.");
    for (sg_room **room = rooms->list; room < rooms->list + rooms->room_count; room++)
        if ((*room)->listed) sample(writer, "room_tick", "room", (*room)->name, (*room)->tick);
    pthread_mutex_unlock(&rooms->lock);
    return writer->failed ? sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the metrics")
                          : SAGE_OK;
}
