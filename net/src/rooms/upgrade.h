// Whether a request may become a player's WebSocket.
#ifndef SG_NET_UPGRADE_H
#define SG_NET_UPGRADE_H

#include "rooms/rooms.h"

#include <libwebsockets.h>

// Browsers send every cookie that the host has set, whatever the port.
#define SG_MAX_HEADERS_SIZE (32 * 1024)

// Gives 0, or the HTTP status to refuse it with, and then sets `refusal`.
unsigned sg_rooms_screen_upgrade(sage_rooms *rooms, struct lws *socket, const sg_ip *peer,
                                 sg_upgrade *upgrade, sage_error *refusal);

#endif
