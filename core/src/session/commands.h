// Commands: as they wait on either side, and as they travel.
#ifndef SAGE_SESSION_COMMANDS_H
#define SAGE_SESSION_COMMANDS_H

#include "bus/command.h"
#include "bus/queue.h"
#include "session/wire.h"

enum {
    SG_COMMAND_BYTES = 2 + SAGE_MAX_COMMAND_SIZE,
    SG_TICK_COMMAND_BYTES = 560, // of all in one record, which the largest always fits
    SG_TICK_COMMAND_HEADER = 9,  // at most, before each one's bytes
};

// One that waits.
typedef struct sg_command {
    uint64_t number; // a player's count from 1; on a client, zero until it has a tick
    uint64_t tick;   // the earliest that it may be in
    bool judged;     // on the server: paid for, and let through by the hook
    size_t size;
    uint8_t bytes[SG_COMMAND_BYTES]; // its event type's index, and its payload
} sg_command;

// One sender's, oldest first, with its rate limiter. A client keeps to the limit, so that it predicts the
// right tick, and the server makes any other wait.
typedef struct sg_commands {
    SG_ARRAY(sg_command) waiting;
    double spent; // bytes
} sg_commands;

// Adds one at the end, and gives it. NULL with LIMIT or MEMORY.
sg_command *sg_commands_add(sg_commands *commands, const sage_bus *bus, const sage_event *event,
                            sage_error *error);
void sg_commands_drop_first(sg_commands *commands);
// Once a tick.
void sg_commands_refill(sg_commands *commands, uint32_t step_rate);
// Whether the rate allows this one now. If so it is counted.
bool sg_commands_pay(sg_commands *commands, const sg_command *command);

// One that has been read. `event` points into it.
typedef struct sg_tick_command {
    uint32_t player; // or SG_SERVER
    uint64_t number;
    bool refused; // then `payload` holds the reason
    sage_event event;
    _Alignas(uint64_t) char payload[SAGE_MAX_PAYLOAD_SIZE];
} sg_tick_command;

// Reads the `bytes` of an sg_command. It fails the reader on anything that emitting would refuse, and on a
// player's event that is no command.
void sg_command_read(sage_reader *in, const sage_schema *schema, uint32_t player, sg_tick_command *command);
sg_tick_command *sg_command_open(const sg_command *command, const sage_schema *schema, uint32_t player,
                                 sg_tick_command *into);
// False if it has too many bytes.
bool sg_command_encode(sg_command *command, const sage_schema *schema, const sage_event *event);

// In a record, each is its player times two, plus one if it was refused; its number; and its bytes or the
// reason. `refusal` is NULL for one that is run.
void sg_tick_command_write(sage_writer *out, uint32_t player, const sg_command *command, const char *refusal);
// Whether a record's commands have room for that, whether it is run or refused.
bool sg_tick_command_fits(const sage_writer *out, const sg_command *command);
// False at the end, or once the reader has failed.
bool sg_tick_command_next(sage_reader *in, const sage_schema *schema, sg_tick_command *command);

#endif
