// The engine's state and error reporting, shared by the folders above. Their own state is opaque here.
#ifndef SG_STATE_ENGINE_H
#define SG_STATE_ENGINE_H

#include "state/presentation.h"
#include "state/rewind.h"
#include "util/containers.h"

#include <sage/internal/hosting.h>
#include <sage/sage.h>

// The engine as the client of a session.
typedef struct sg_match {
    sage_client *client; // NULL when offline
    sage_connect_desc desc;
    bool advancing;
    uint32_t level_serial; // the client's, when a level was last requested for it
    bool has_played;
} sg_match;

typedef SG_ARRAY(struct sg_data_file *) sg_data_files;

struct sage_engine {
    sage_app app;
    sage_platform platform;
    void *user;
    sage_error error, fault;

    sage_schema *schema;
    sage_bus *bus;
    sage_assets *assets;
    sage_input *input;
    sage_canvas *canvas;

    // `bound` is attached to the bus. `sim` differs only while a level activates, when it is the next one.
    sage_sim *sim, *bound;

    bool running, paused, step_once, has_started;
    uint32_t busy; // frames and app callbacks under way
    double time_scale;
    sg_clock clock;
    sage_frame frame;
    sage_error frame_error;

    SG_ARRAY(struct sg_engine_callback) callbacks;
    uint64_t last_handle;

    sage_recorder *recorder;
    sage_replay *replay;
    sage_tape tape;
    sg_match match;
    bool plays_alone; // see sage_engine_play_alone
    bool announced;   // to the bound simulation
    char player_name[SAGE_PLAYER_NAME_SIZE];
    sg_rewind rewind;

    sg_data_files data_files;
    struct sg_levels *levels;
    struct sg_saves *saves;
    SG_ARRAY(sg_presentation_entry) presentations;
    struct sg_probe *probe; // the profiler, or NULL
};

// The game, replay and level events. Ends with NULL.
extern const sage_event_type *const sg_engine_events[];

// Keeps and logs the failure of a call, and returns its status.
sage_status sg_engine_raise(sage_engine *engine, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Keeps a failure that a lower part has logged already.
sage_status sg_engine_adopt(sage_engine *engine, const sage_error *error);
// Reports a failure that does not stop the frame. The frame returns the first of these.
void sg_engine_note(sage_engine *engine, const sage_error *error);
// The same, for a failure on which a host should exit.
void sg_engine_note_fault(sage_engine *engine, const sage_error *error);
// Reports the failures of the latest step or drain, or else `cause` if `status` is a failure.
void sg_engine_note_outcome(sage_engine *engine, sage_status status, const sage_error *cause);

// Queues an event from the named part of the engine.
sage_status sg_engine_post(sage_engine *engine, const char *sender, const sage_event_type *type,
                           const void *payload);
// Delivers the queued events, and reports their failures.
void sg_engine_drain(sage_engine *engine);
// Sets `running` or `paused` and posts `type`. If the event cannot be queued, the flag stays as it was.
sage_status sg_engine_set_flag(sage_engine *engine, bool *flag, bool value, const sage_event_type *type);

#endif
