// For a host of many rooms. A client repeats its hello until answered, so the host may read one to choose the
// room, and then pass the transport on.
#ifndef SG_INTERNAL_LOBBY_H
#define SG_INTERNAL_LOBBY_H

#include <sage/internal/base.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// Fails with CORRUPT, or MISMATCH for another revision of the rules or version of the protocol.
SG_SHARED sage_status sg_hello_read(const void *bytes, size_t size, sage_hello *hello, sage_error *error);
// Tells the other end why, and closes the transport. `message` may be NULL.
SG_SHARED void sg_transport_refuse(sage_transport transport, sage_drop_reason reason, const char *message);
// Tells a client that its hello was heard, and that its room is not open yet. Call it a few times a second.
SG_SHARED void sg_transport_ask_to_wait(sage_transport transport);

// Lets entities ask for another level, which the host must then answer. Before any client is accepted.
SG_SHARED void sg_server_allow_level_changes(sage_server *server);
// Between two advances: detaches the server's simulation from its bus, and attaches `next`. The host destroys
// whichever is left over. Fails as attaching does, or with LIMIT if no client could be sent the new world.
SG_SHARED sage_status sg_server_change_level(sage_server *server, sage_sim *next, sage_error *error);
// Puts any event in a coming tick, as emitting a command does. Fails with LIMIT or MEMORY.
SG_SHARED sage_status sg_server_send(sage_server *server, const sage_event *event, sage_error *error);
// Whose each seat is, for a save. Zero for nobody's.
SG_SHARED void sg_server_seat_owners(const sage_server *server, uint64_t identities[SAGE_MAX_PLAYERS]);
// For a new server whose world came from a save: keeps each seat for its owner. Fails with LIMIT if it has
// too few.
SG_SHARED sage_status sg_server_reserve_seats(sage_server *server,
                                              const uint64_t identities[SAGE_MAX_PLAYERS], sage_error *error);
// Before destroying it: the match is over, so that clients do not dial again.
SG_SHARED void sg_server_end_match(sage_server *server);

SAGE_END_DECLS

#endif
