// What the files of this folder share.
#ifndef SG_RELOAD_STATE_H
#define SG_RELOAD_STATE_H

#include "data/data.h"
#include "saves/saves.h"

#include <sage/internal/reload.h>

struct sg_reload {
    sage_engine *engine;
    bool level_changed, needs_restart;
    bool data_changed, data_loading;
    bool steps_changed; // a file that a recorded step may depend on has been edited
    sage_level *staged; // the level being read again
    json_t *handover;   // until it has been taken over
    sage_error problem, data_problem;
    char problems[2 * SAGE_MESSAGE_SIZE]; // both, for sg_reload_problem
};

// Each function that makes JSON gives NULL if memory ran out.

// camera.c: the rig's fields that play has changed from the level's, and putting them over another level's.
json_t *sg_reload_rig_changes(const sage_engine *engine);
void sg_reload_apply_rig(sage_engine *engine, const json_t *changes);

// controls.c
json_t *sg_reload_controls(const sage_input *input, bool devices);
void sg_reload_apply_controls(sage_input *input, const json_t *controls);

// classes.c. Each bool is false if memory ran out.
bool sg_reload_drop_removed_classes(sage_engine *engine, json_t *save);
// Each class's starting state. A field that still has its `old` one gets the class's new one.
json_t *sg_reload_defaults(const sage_schema *schema);
bool sg_reload_follow_defaults(sage_sim *sim, const json_t *old);

// data.c: of the values that steps read.
uint64_t sg_reload_tuning_hash(const sage_engine *engine);

// handover.c: all of a handover but the world.
void sg_reload_apply_handover(sage_engine *engine, const json_t *handover);

// sounds.c: whatever plays this file starts again with the new one.
void sg_reload_sound(sage_audio *audio, const char *path);

#endif
