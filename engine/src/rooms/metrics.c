// A server's metrics, in Prometheus's text format.
#include <sage/internal/match_server.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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

static uint64_t players_in(sg_room_metrics room)
{
    return (uint64_t)__builtin_popcount(room.players);
}

static void write_totals(const sg_metrics *metrics, sage_writer *writer)
{
    const sg_totals *totals = &metrics->totals;
    const sage_server_stats *sessions = &totals->sessions;
    uint64_t open = 0;
    uint64_t players = 0;
    for (size_t i = 0; i < metrics->room_count; i++) {
        const sg_room_metrics room = metrics->room(metrics->user, i);
        open += room.name != NULL;
        players += players_in(room);
    }
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"threads", "gauge", "Threads that run rooms.", metrics->threads},
        {"draining", "gauge", "1 once the server opens no more rooms.", metrics->draining},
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

void sg_metrics_write(const sg_metrics *metrics, sage_writer *writer)
{
    write_totals(metrics, writer);
    describe(writer, "connections", "gauge", "Open connections.");
    sample(writer, "connections", "transport", "enet", metrics->udp_connections);
    sample(writer, "connections", "transport", "websocket", metrics->websocket_connections);
    describe(writer, "drops_total", "counter", "Connections that ended or were refused.");
    for (sage_drop_reason reason = SAGE_DROP_LEFT; reason < SAGE_DROP_REASON_COUNT; reason++) {
        sample(writer, "drops_total", "reason", sage_drop_reason_name(reason),
               metrics->totals.sessions.drops[reason]);
    }
    describe(writer, "room_players", "gauge", "Players in a room.");
    for (size_t i = 0; i < metrics->room_count; i++) {
        const sg_room_metrics room = metrics->room(metrics->user, i);
        if (room.name) sample(writer, "room_players", "room", room.name, players_in(room));
    }
    describe(writer, "room_tick", "gauge", "A room's latest tick.");
    for (size_t i = 0; i < metrics->room_count; i++) {
        const sg_room_metrics room = metrics->room(metrics->user, i);
        if (room.name) sample(writer, "room_tick", "room", room.name, room.tick);
    }
}
