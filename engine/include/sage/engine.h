// The engine: one bus, the simulation bound to it, and the frame that drives them.
//
// sage_engine_error has the cause of a failed call.
#ifndef SAGE_ENGINE_H
#define SAGE_ENGINE_H

#include <sage/assets.h>
#include <sage/audio.h>
#include <sage/data.h>
#include <sage/debug.h>
#include <sage/draw.h>
#include <sage/input.h>
#include <sage/platform.h>
#include <sage/property.h>
#include <sage/recording.h>
#include <sage/save.h>
#include <sage/world.h>

SAGE_BEGIN_DECLS

// The most that a sage_app's `rewind_seconds` can be.
#define SAGE_MAX_REWIND_SECONDS 600
// A sage_app's `rewind_bytes`, if it is zero.
#define SAGE_DEFAULT_REWIND_BYTES (256U << 20)

// One running game.
typedef struct sage_engine sage_engine;

// What a frame's time came to.
typedef struct sage_frame {
    uint64_t number;        // 1 in the first frame
    double elapsed;         // seconds since the last frame
    double seconds;         // since the engine started, pauses included
    uint32_t steps;         // run, replayed or rewound in this frame
    double fraction;        // of a step left over
    double dropped_seconds; // beyond max_steps
} sage_frame;

// A game as a host runs it: the same for a window, a browser and no screen at all.
typedef struct sage_app {
    const char *name;       // for the window's title and the folder of saves; the table's name by default
    const sage_game *game;  // classes, events and actions
    sage_controls controls; // the default bindings
    // The folder that relative paths start from: by default sage_add_game's assets, or else the working
    // folder.
    const char *root;
    const struct sage_level_config *levels;              // ended by an all-zero item
    const struct sage_level_class *const *level_classes; // ended by NULL
    const sage_property_handler *properties;             // ended by an all-zero item; they get `user`
    const char *first_level; // changed to when the engine starts, unless a replay or change is under way

    // Callbacks get `user`, or if `state_size` is set, that many zeroed bytes that the engine owns.
    void *user;
    size_t state_size;
    // Last in sage_engine_create, which fails if this does.
    sage_status (*setup)(sage_engine *engine, void *user, sage_error *error);
    // The first frame callback.
    void (*frame)(sage_engine *engine, void *user, const sage_frame *frame);
    // First in sage_engine_destroy, also after a failed setup.
    void (*teardown)(sage_engine *engine, void *user);

    // For each simulation: see sage_sim_desc.
    uint64_t seed;
    const void *data;
    uint32_t step_rate, max_steps, max_entities, pass_limit, max_events;
    uint32_t physics_threads;
    bool check_determinism; // see sage_sim_check_determinism
    float rewind_seconds;   // of history to keep for sage_engine_set_rewinding; zero for none

    sage_allocator allocator;
    sage_logger logger;

    sage_save_rules saves;
    sage_workers workers;         // for large batch runs: see sage_thread_pool
    const sage_command *commands; // for the debug console; ended by an all-zero item
    // Each is given to sage_engine_load_data, on a server too. Ended by an all-zero item.
    const sage_data_file *data_files;

    size_t rewind_bytes; // the most memory that the history takes beside one snapshot; it shortens to fit

    // The table of `data`, or NULL. With it a client, recording or snapshot that has other values is refused,
    // naming the field. They are read as the engine starts or connects.
    const sage_type *data_type;
} sage_app;

// For a sage_app: SAGE_LEVEL_CLASSES(&maze, &cave). Its lists of structs take SAGE_LIST. C only.
#define SAGE_LEVEL_CLASSES(...) .level_classes = SAGE_LIST_(struct sage_level_class, __VA_ARGS__)

// Makes an engine, and runs the app's `setup`. With no platform it is headless. Fails as sage_schema_create
// or `setup` does, or with INVALID or MEMORY. If `error` is NULL the cause is logged.
SAGE_API sage_engine *sage_engine_create(const sage_app *app, const sage_platform *platform,
                                         sage_error *error);
// Frees it, with all that it owns. Inside any callback it is refused, with a log line: use sage_engine_stop
// there.
SAGE_API void sage_engine_destroy(sage_engine *engine);
// The cause of the latest failed call.
SAGE_API const sage_error *sage_engine_error(const sage_engine *engine);
// The first failure that a host should end on, or NULL: a level that failed with none running, a bad
// data file, a failed replay, or a divergence.
SAGE_API const sage_error *sage_engine_fault(const sage_engine *engine);
// What the app's callbacks get.
SAGE_API void *sage_engine_user(const sage_engine *engine);

// Each gives a part that the engine owns, the same for its whole life.
SAGE_API sage_bus *sage_engine_bus(const sage_engine *engine);
SAGE_API sage_assets *sage_engine_assets(const sage_engine *engine);
SAGE_API sage_input *sage_engine_input(const sage_engine *engine);
SAGE_API sage_audio *sage_engine_audio(const sage_engine *engine);
// The current simulation, or NULL until a level builds one. A change of level replaces it, so do not keep the
// pointer.
SAGE_API sage_sim *sage_engine_sim(const sage_engine *engine);
// Replaces the simulation with a new world of this scene. `meshes` may be NULL. Fails with REFUSED inside
// an event callback or while a data file is loading, or as that file, sage_world_create and sage_sim_attach
// do, and then the old one stays.
SAGE_API sage_status sage_engine_rebuild_simulation(sage_engine *engine, sage_scene *scene,
                                                    sage_mesh_source *meshes);

// ---- Running ----

// "game:started", "game:stopped", "game:paused" and "game:resumed", from "game".
SAGE_API extern const sage_event_type sage_game_started, sage_game_stopped, sage_game_paused,
    sage_game_resumed;
typedef sage_none sage_game_started_payload, sage_game_stopped_payload, sage_game_paused_payload,
    sage_game_resumed_payload;

// Each does nothing if the engine is in that state already, and fails as sage_bus_emit does. Until it is
// started frames do nothing and events only wait. Stopping delivers what waits, and ends a host's loop.
SAGE_API sage_status sage_engine_start(sage_engine *engine);
SAGE_API sage_status sage_engine_stop(sage_engine *engine);
// These fail as sage_engine_start does. While paused no step runs and no time builds up. Events, loading,
// frame callbacks and drawing go on.
SAGE_API sage_status sage_engine_pause(sage_engine *engine);
SAGE_API sage_status sage_engine_resume(sage_engine *engine);
// True from sage_engine_start until sage_engine_stop, paused or not.
SAGE_API bool sage_engine_is_running(const sage_engine *engine);
// True from sage_engine_pause until sage_engine_resume.
SAGE_API bool sage_engine_is_paused(const sage_engine *engine);
// Lets the next frame run one step although the engine is paused.
SAGE_API void sage_engine_step_once(sage_engine *engine);
// Multiplies the time that steps are paid from. Fails with INVALID if negative or not finite.
SAGE_API sage_status sage_engine_set_time_scale(sage_engine *engine, double scale);

// One frame: loading, input, the steps (or one drain), frame callbacks, drawing. Fails with REFUSED inside
// a callback or INVALID for negative or non-finite time. Otherwise it finishes, and returns its first
// failure: a handler's, a level's, a replay's or the display's.
SAGE_API sage_status sage_engine_frame(sage_engine *engine, double elapsed_seconds);

// Callbacks run in the order added. They may add and remove callbacks; one added meanwhile first runs next
// time.
typedef void sage_frame_callback(sage_engine *engine, void *user, const sage_frame *frame);
// These add a callback for each frame, before drawing, or for after each step. The result is a handle, or
// zero on failure.
SAGE_API uint64_t sage_engine_on_frame(sage_engine *engine, sage_frame_callback *callback, void *user);
SAGE_API uint64_t sage_engine_on_step(sage_engine *engine, sage_frame_callback *callback, void *user);
// Removes a callback. Harmless on a used handle or zero.
SAGE_API void sage_engine_remove_callback(sage_engine *engine, uint64_t handle);

// ---- The picture ----

// Cleared each frame. Draw a HUD on it from a frame callback.
SAGE_API sage_canvas *sage_engine_canvas(const sage_engine *engine);

// The size of the picture.
typedef struct sage_display_size {
    float width, height; // logical pixels
    float pixel_ratio;   // device pixels in each
} sage_display_size;

// The display's, or 1280 by 720 without one.
SAGE_API sage_display_size sage_engine_display_size(const sage_engine *engine);
// The rig that places the camera now.
SAGE_API sage_rig sage_engine_rig(const sage_engine *engine);
// Replaces the rig. Fails as sage_rig_check does.
SAGE_API sage_status sage_engine_set_rig(sage_engine *engine, const sage_rig *rig);
// Where the rig puts the camera in this frame.
SAGE_API sage_camera sage_engine_camera(sage_engine *engine);
// Where a node is drawn in this frame, between the last two steps.
SAGE_API sage_transform sage_engine_drawn_transform(sage_engine *engine, sage_entity entity);

// What sage_engine_pick found.
typedef struct sage_pick {
    sage_id entity; // zero for the scene itself
    sage_vec3 point, normal;
    float distance;
} sage_pick;
// The nearest drawn triangle under a point of the display, in logical pixels. False if there is none.
SAGE_API bool sage_engine_pick(sage_engine *engine, sage_vec2 point, sage_pick *pick);

// ---- Rewinding ----

// While on, each step's time takes the world one step back, as far as the app's rewind_seconds reach.
// A recording holds the rewind, so a replay ignores this call.
SAGE_API void sage_engine_set_rewinding(sage_engine *engine, bool on);
// True while the world is going back, in a replay too.
SAGE_API bool sage_engine_is_rewinding(const sage_engine *engine);
// Seconds of history left.
SAGE_API float sage_engine_rewind_left(const sage_engine *engine);

// ---- Recording and replay ----

// "replay:finished" and "replay:failed", from "replay". After either, the game is live again and paused.
SAGE_API extern const sage_event_type sage_replay_finished, sage_replay_failed;
typedef sage_none sage_replay_finished_payload;
// The payload of "replay:failed".
typedef struct sage_replay_failure {
    char message[SAGE_MESSAGE_SIZE];
} sage_replay_failure;
typedef sage_replay_failure sage_replay_failed_payload;

// Starts a recording, which follows changes of level. Fails as sage_recorder_create does.
SAGE_API sage_status sage_engine_record(sage_engine *engine);
// Appends the recording so far. Fails with INVALID if there is none, or as sage_recorder_export does.
SAGE_API sage_status sage_engine_export_recording(sage_engine *engine, sage_writer *writer);
// Plays a copy of the bytes as frames pay for steps, loading the levels it needs.
// Fails as sage_replay_create does.
SAGE_API sage_status sage_engine_replay(sage_engine *engine, const void *bytes, size_t size);
// Ends a recording or a replay, so that another can start. Fails with REFUSED inside an event callback.
SAGE_API sage_status sage_engine_stop_tape(sage_engine *engine);

// Whether the engine is recording or replaying.
typedef enum sage_tape_mode {
    SAGE_TAPE_IDLE,
    SAGE_TAPE_RECORDING,
    SAGE_TAPE_REPLAYING,
    SAGE_TAPE_FINISHED,
    SAGE_TAPE_FAILED,
} sage_tape_mode;

// The state of the recording or replay.
typedef struct sage_tape {
    sage_tape_mode mode;
    uint64_t position, length; // a replay's steps so far, and in all
    bool unverified;           // a replay's hashes are not checked: see sage_replay_is_unverified
    uint64_t skipped;          // recorded changes that an unverified replay could not make
} sage_tape;
// That state now.
SAGE_API sage_tape sage_engine_tape(const sage_engine *engine);

SAGE_END_DECLS

#endif
