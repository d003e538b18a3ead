#include "session/commands.h"

#include "bus/bus.h"

// Eight players who all keep to this add 3,200 bytes a second to each one's traffic.
#define BYTES_PER_SECOND 400.0
#define BURST_BYTES 1600.0
#define LEAST_COST 20.0

enum {
    REFUSAL_SIZE = 128,
};

bool sg_command_encode(sg_command *command, const sage_schema *schema, const sage_event *event)
{
    sg_packet packet;
    sage_writer *out = sg_packet_open(&packet);
    sage_write_varint(out, sg_schema_event(schema, event->type)->index);
    sage_write_value(out, event->type->payload, event->payload);
    if (out->size > sizeof command->bytes) return false;
    memcpy(command->bytes, out->data, command->size = out->size);
    return true;
}

sg_command *sg_commands_add(sg_commands *commands, const sage_bus *bus, const sage_event *event,
                            sage_error *error)
{
    sg_command command = {0};
    if (commands->waiting.count == SAGE_MAX_WAITING_COMMANDS)
        sage_error_set(error, SAGE_ERROR_LIMIT, "%d commands are waiting, which is the limit",
                       SAGE_MAX_WAITING_COMMANDS);
    else if (!sg_command_encode(&command, bus->schema, event))
        sage_error_set(error, SAGE_ERROR_LIMIT, "a command has at most %d bytes", SAGE_MAX_COMMAND_SIZE);
    else if (!SG_RESERVE_MORE(&bus->allocator, commands->waiting, 1))
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a command");
    else
        return memcpy(&SG_PUSH(commands->waiting), &command, sizeof command);
    return NULL;
}

void sg_commands_drop_first(sg_commands *commands)
{
    sg_command *first = commands->waiting.items;
    memmove(first, first + 1, --commands->waiting.count * sizeof *first);
}

void sg_commands_refill(sg_commands *commands, uint32_t step_rate)
{
    commands->spent = sage_max(commands->spent - BYTES_PER_SECOND / step_rate, 0);
}

bool sg_commands_pay(sg_commands *commands, const sg_command *command)
{
    const double spent = commands->spent + sage_max((double)command->size, LEAST_COST);
    if (spent <= BURST_BYTES) commands->spent = spent;
    return spent <= BURST_BYTES;
}

void sg_command_read(sage_reader *in, const sage_schema *schema, uint32_t player, sg_tick_command *command)
{
    const sg_event_info *info = &schema->events.items[sg_read_within(in, 0, schema->events.count - 1)];
    command->player = player;
    command->refused = false;
    command->event = (sage_event){
        .type = info->declared, .payload = command->payload, .sender_name = sg_command_sender(player)};
    sage_read_value(in, info->declared->payload, command->payload);
    const bool allowed = info->declared->command || (player == SG_SERVER && info->action == SG_NONE);
    if (!allowed || sg_event_check(info, &command->event, NULL)) in->failed = true;
}

sg_tick_command *sg_command_open(const sg_command *command, const sage_schema *schema, uint32_t player,
                                 sg_tick_command *into)
{
    sg_command_read(&(sage_reader){.data = command->bytes, .size = command->size}, schema, player, into);
    return into;
}

void sg_tick_command_write(sage_writer *out, uint32_t player, const sg_command *command, const char *refusal)
{
    sage_write_varint(out, player << 1 | (refusal != NULL));
    sage_write_varint(out, command->number);
    if (refusal)
        sg_write_text(out, refusal, REFUSAL_SIZE);
    else
        sage_write_bytes(out, command->bytes, command->size);
}

bool sg_tick_command_fits(const sage_writer *out, const sg_command *command)
{
    const size_t most = command->size > REFUSAL_SIZE ? command->size : REFUSAL_SIZE;
    return out->size + SG_TICK_COMMAND_HEADER + most <= SG_TICK_COMMAND_BYTES;
}

bool sg_tick_command_next(sage_reader *in, const sage_schema *schema, sg_tick_command *command)
{
    if (!sg_has_more(in)) return false;
    const uint64_t code = sg_read_within(in, 0, SG_SERVER << 1);
    command->number = sage_read_varint(in);
    command->player = (uint32_t)(code >> 1);
    command->refused = code & 1;
    if (command->refused)
        sg_read_text(in, command->payload, REFUSAL_SIZE);
    else
        sg_command_read(in, schema, command->player, command);
    return !in->failed;
}
