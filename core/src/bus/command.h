// What sets a command apart from other events: its sender is a player, and its payload is a stranger's.
#ifndef SAGE_BUS_COMMAND_H
#define SAGE_BUS_COMMAND_H

#include <sage/event.h>

// Stands for the server where a player's number would.
enum { SG_SERVER = SAGE_MAX_PLAYERS };

// "player-3", or "server". A command's player is in its sender's name, so that all that stores events keeps
// it.
const char *sg_command_sender(uint32_t player);
// Makes it player 0's, unless its sender names another player or the server.
void sg_command_stamp(sage_event *event);
// For a payload that suits its field table. Fails with INVALID, naming the field, for a number that is not
// finite, or text that is not UTF-8 or has a control character other than a line break or tab.
sage_status sg_command_check(const sage_event *event, sage_error *error);

#endif
