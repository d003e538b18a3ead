// The engine's state, and what its parts call in each other.
#ifndef SG_ENGINE_H
#define SG_ENGINE_H

#include "data/data.h"
#include "engine/match.h"
#include "engine/probe.h"
#include "engine/rewind.h"
#include "level/manager.h"
#include "saves/saves.h"
#include "util/containers.h"
#include "view/view.h"
#include "world/world.h"

#include <sage/internal/hosting.h>
#include <sage/sage.h>

struct sage_engine {
    sage_app app;
    sage_platform platform;
    void *user;
    sage_error error, fault;

    sage_schema *schema;
    sage_bus *bus;
    sage_assets *assets;
    sage_input *input;
    sage_audio *audio;
    sage_canvas *canvas;

    // They differ only while a level activates: `sim` is then the next one, which is not attached yet.
    sage_sim *sim, *bound;

    bool running, paused, step_once, has_started;
    uint32_t busy; // frames and app callbacks under way
    double time_scale;
    sg_clock clock;
    sage_frame frame;
    sage_error frame_error;

    SG_ARRAY(struct sg_frame_hook) callbacks;
    uint64_t last_handle;

    sage_recorder *recorder;
    sage_replay *replay;
    sage_tape tape;

    sg_data_files data_files;
    sg_levels levels;
    sg_saves saves;
    sg_match match;
    sg_rewind rewind;
    sg_view view;
    sg_rig rig;
    sg_probe *probe; // the debug tools, or NULL
};

// Keeps and logs a failure of a call, and returns its status.
sage_status sg_engine_raise(sage_engine *engine, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Keeps a failure that a lower part has logged already.
sage_status sg_engine_adopt(sage_engine *engine, const sage_error *error);
// A failure that the frame outlives. The frame returns the first.
void sg_engine_note(sage_engine *engine, const sage_error *error);
// The same, and a host should end on it.
void sg_engine_note_fault(sage_engine *engine, const sage_error *error);
// Notes what the latest step or drain listed, or else `cause` if `status` is a failure.
void sg_engine_note_outcome(sage_engine *engine, sage_status status, const sage_error *cause);
void sg_engine_run_step_callbacks(sage_engine *engine);
void sg_engine_drain(sage_engine *engine);
// Where a mount of the running level is drawn.
sg_ride sg_engine_ride(sage_engine *engine, const sage_mount *mount);
sage_status sg_engine_post(sage_engine *engine, const char *sender, const sage_event_type *type,
                           const void *payload);

// A world with the app's settings, which is not attached.
sage_sim *sg_engine_create_world(sage_engine *engine, const char *level, sage_scene *scene,
                                 sage_mesh_source *meshes, sg_arrival arrival, sage_error *error);
// Puts `sim`, which may be NULL, in the place of `bound`. On failure it is destroyed instead.
sage_status sg_engine_bind(sage_engine *engine, sage_error *error);
// Destroys a `sim` that has not been bound.
void sg_engine_discard(sage_engine *engine);

// What one step's worth of time did.
typedef enum sg_turn { SG_TURN_STEPPED, SG_TURN_REWOUND, SG_TURN_IDLE } sg_turn;

sg_turn sg_tape_turn(sage_engine *engine);
// Ends the replay with a failure.
void sg_tape_fail(sage_engine *engine, const sage_error *error);

#endif
