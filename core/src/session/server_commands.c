// The server's part in commands: taking each once and in order, and choosing its tick.
#include "session/server.h"

#include <sage/internal/lobby.h>

sage_status sg_server_send(sage_server *server, const sage_event *event, sage_error *error)
{
    return sg_commands_add(&server->commands, server->sim->bus, event, error) ? SAGE_OK : error->status;
}

sage_status sg_server_take_own_command(sg_driver *driver, const sage_event *event, sage_error *error)
{
    return sg_server_send((sage_server *)driver, event, error);
}

// One that there is no room for is not acknowledged, so it comes again.
void sg_server_take_commands(sage_server *server, sg_peer *peer, sage_reader *in)
{
    sg_seat *seat = &server->seats[peer->player];
    for (uint64_t number = sg_read_within(in, 1, SG_MAX_TICK); sg_has_more(in); number++) {
        const uint64_t tick = sage_read_varint(in), latest = server->tick + SG_INPUTS_AHEAD;
        sg_tick_command read;
        sg_command_read(in, server->sim->store.schema, (uint32_t)peer->player, &read);
        if (in->failed || number != seat->commands_received + 1) continue;
        sg_command *command = sg_commands_add(&seat->commands, server->sim->bus, &read.event, NULL);
        if (!command) continue;
        command->number = seat->commands_received = number;
        command->tick = tick < latest ? tick : latest;
    }
}

// The hook may rewrite the payload, so that is checked again.
static sage_status judge(const sage_server *server, uint32_t player, sg_command *command, sage_error *error)
{
    const sage_schema *schema = server->sim->store.schema;
    sg_tick_command read;
    const sage_event *event = &sg_command_open(command, schema, player, &read)->event;
    sage_status status = server->desc.command(server->desc.user, player, event->type, read.payload, error);
    if (!status) status = sg_event_check(sg_schema_event(schema, event->type), event, error);
    if (!status) sg_command_encode(command, schema, event);
    return status;
}

static void fix_players(sage_server *server, uint32_t player, sage_writer *out)
{
    sg_seat *seat = &server->seats[player];
    sg_commands *commands = &seat->commands;
    sg_commands_refill(commands, server->clock.step_rate);
    if (!sg_seat_is_playing(seat) || seat->announce) return;
    for (; commands->waiting.count; sg_commands_drop_first(commands)) {
        sg_command *command = commands->waiting.items;
        if (command->tick > server->tick + 1 || !sg_tick_command_fits(out, command)) return;
        sage_error error = {SAGE_ERROR_REFUSED, "the server refused it"};
        if (!command->judged) {
            if (!sg_commands_pay(commands, command)) return;
            command->judged = true;
            if (server->desc.command && judge(server, player, command, &error)) {
                sg_tick_command_write(out, player, command, error.message);
                continue;
            }
            if (!sg_tick_command_fits(out, command)) return; // the hook made it longer
        }
        sg_tick_command_write(out, player, command, NULL);
    }
}

static void fix_own(sage_server *server, sage_writer *out)
{
    sg_commands *own = &server->commands;
    for (; own->waiting.count && sg_tick_command_fits(out, own->waiting.items); sg_commands_drop_first(own))
        sg_tick_command_write(out, SG_SERVER, own->waiting.items, NULL);
}

// Senders take turns to go first, so that none is crowded out.
void sg_server_fix_commands(sage_server *server, sage_writer *out)
{
    const uint32_t senders = server->layout.seats + 1;
    for (uint32_t turn = 0; turn < senders; turn++) {
        const uint32_t sender = (uint32_t)((server->tick + turn) % senders);
        if (sender == server->layout.seats)
            fix_own(server, out);
        else
            fix_players(server, sender, out);
    }
}
