// Making a recorded change again.
#ifndef SAGE_RECORDING_CHANGE_H
#define SAGE_RECORDING_CHANGE_H

#include "recording/id_map.h"
#include "recording/log.h"
#include "schema/manifest.h"

typedef struct sg_change {
    sg_entry kind;
    sage_reader body;
    sage_sim *sim;
    const sg_manifest *manifest;
    sg_id_map *ids; // NULL while the replay is verified, when ids are as recorded

    // The entity that it was made to, as recorded. Format 1 has only the id, and for a spawn or event
    // nothing.
    sage_id id;
    const sg_class *type;
    const char *chosen_id;
} sg_change;

// Fails with DIVERGED if its entity is not there, REFUSED if the call failed and the simulation has the
// cause, CORRUPT or MEMORY.
sage_status sg_change_make(sg_change *change);

#endif
