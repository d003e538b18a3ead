// A client's own commands, from being emitted until the server has put them in a tick.
#include "session/client.h"

#include <stdio.h>

// A new command is in this many messages in a row, and after that in one now and then until it is
// acknowledged.
enum { REPEATS = 3 };
#define RESEND_SECONDS 0.1

sage_status sg_client_take_command(sg_driver *driver, const sage_event *event, sage_error *error)
{
    sage_client *client = (sage_client *)driver;
    if (client->stats.state == SAGE_CLIENT_CLOSED)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "the connection has closed");
    return sg_commands_add(&client->commands, client->bus, event, error) ? SAGE_OK : error->status;
}

// Predicted listeners hear it now, and not again in whichever tick it turns out to be.
static bool tell_listeners(sage_client *client, const sg_command *command)
{
    const sage_schema *schema = client->bus->schema;
    sg_tick_command read;
    const sage_event *event = &sg_command_open(command, schema, (uint32_t)client->stats.player, &read)->event;
    return sg_queue_add(&client->filter.pending, &client->allocator, sg_schema_event(schema, event->type),
                        event, false, SG_FOR_OUTSIDE | SG_LIVE);
}

void sg_client_schedule_commands(sage_client *client, uint64_t tick)
{
    sg_commands *commands = &client->commands;
    sg_commands_refill(commands, client->bus->sim->clock.step_rate);
    // Before its player has joined, nothing would hear it.
    if (!(client->stats.players >> client->stats.player & 1)) return;
    sage_writer filled = {0};
    for (size_t i = 0; i < commands->waiting.count; i++) {
        sg_command *command = &commands->waiting.items[i];
        if (command->number) continue;
        if (!sg_tick_command_fits(&filled, command) || !sg_commands_pay(commands, command)) return;
        filled.size += SG_TICK_COMMAND_HEADER + command->size;
        command->number = ++client->commands_numbered;
        command->tick = tick;
        client->connection.command_repeats = REPEATS;
        if (!tell_listeners(client, command)) sg_client_out_of_memory(client);
    }
}

void sg_client_predict_commands(const sage_client *client, uint64_t tick, sage_writer *out)
{
    for (size_t i = 0; i < client->commands.waiting.count; i++) {
        const sg_command *command = &client->commands.waiting.items[i];
        // One that is late is expected in the first tick that is not yet confirmed.
        const uint64_t expected = command->tick > client->confirmed ? command->tick : client->confirmed + 1;
        if (command->number && expected == tick)
            sg_tick_command_write(out, (uint32_t)client->stats.player, command, NULL);
    }
}

void sg_client_forget_commands(sage_client *client, uint64_t number, const char *refusal)
{
    sg_commands *commands = &client->commands;
    for (; commands->waiting.count; sg_commands_drop_first(commands)) {
        const sg_command *first = commands->waiting.items;
        if (!first->number || first->number > number) return;
        if (!refusal) continue;
        sg_tick_command read;
        sage_command_refusal news = {0};
        (void)snprintf(news.type, sizeof news.type, "%s",
                       sg_command_open(first, client->bus->schema, 0, &read)->event.type->name);
        (void)snprintf(news.message, sizeof news.message, "%.255s", refusal);
        (void)sage_bus_emit(
            client->bus,
            &(sage_event){.type = &sage_command_refused, .payload = &news, .sender_name = "connection"});
    }
}

bool sg_client_confirm_commands(sage_client *client, uint64_t tick, sage_reader commands)
{
    for (sg_tick_command each; sg_tick_command_next(&commands, client->bus->schema, &each);)
        if ((int)each.player == client->stats.player && tick > client->ticket_tick)
            sg_client_forget_commands(client, each.number, each.refused ? each.payload : NULL);
    return !commands.failed;
}

bool sg_client_write_commands(sage_client *client, sg_packet *packet)
{
    sg_connection *connection = &client->connection;
    if (!connection->command_repeats && client->now - connection->commands_sent_at < RESEND_SECONDS)
        return false;
    sage_writer *out = sg_packet_begin(packet, SG_COMMANDS);
    bool any = false;
    for (size_t i = 0; i < client->commands.waiting.count; i++) {
        const sg_command *command = &client->commands.waiting.items[i];
        if (command->number <= connection->acknowledged_commands) continue;
        if (!any) sage_write_varint(out, command->number);
        any = true;
        const size_t size = out->size;
        sage_write_varint(out, command->tick);
        sage_write_bytes(out, command->bytes, command->size);
        if (!sg_packet_keep(packet, size)) break;
    }
    connection->command_repeats -= connection->command_repeats > 0;
    if (any) connection->commands_sent_at = client->now;
    return any;
}
