// What a save holds of events to come: those that wait, and who is in each trigger, which is owed an exit.
#ifndef SG_SAVE_WAITING_H
#define SG_SAVE_WAITING_H

#include "saves/document.h"

static inline bool sg_has_payload(const sage_event_type *type)
{
    return type->payload && type->payload != &sage_type_of_sage_none;
}

// These give a save's "events" and "overlaps", or NULL if out of memory.
json_t *sg_save_events_json(const sage_sim *sim);
json_t *sg_save_overlaps_json(sage_sim *sim, const sage_allocator *allocator);
// In the restored world. Fails with CORRUPT or MEMORY.
sage_status sg_save_restore_overlaps(const sg_world *world, const json_t *overlaps, sage_error *error);

#endif
