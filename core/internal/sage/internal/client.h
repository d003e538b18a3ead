// What an engine needs of the client that drives it.
#ifndef SG_INTERNAL_CLIENT_H
#define SG_INTERNAL_CLIENT_H

#include <sage/internal/base.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// No step runs while `holds`, which gets the description's `user`, gives true.
SG_SHARED void sg_client_hold_steps_while(sage_client *client, bool (*holds)(void *user));
// sage_client_set_action, for a value that sums up all the motion since the last tick.
SG_SHARED void sg_client_set_motion(sage_client *client, const sage_event_type *action,
                                    sage_action_value value);
// Counts the times that it has begun to wait for a level.
SG_SHARED uint32_t sg_client_level_serial(const sage_client *client);

SAGE_END_DECLS

#endif
