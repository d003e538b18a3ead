// Where C meets @sage-c/runtime. The runtime calls most of the engine directly, and only what needs a C
// function pointer is wrapped. scripts/api/bindings.py binds the public headers, this one, and the internal
// ones below.
#ifndef SG_WEB_H
#define SG_WEB_H

#include "script.h"

#include <sage/audio.h>
#include <sage/debug.h>
#include <sage/engine.h>
#include <sage/internal/access.h>
#include <sage/internal/assets.h>
#include <sage/internal/engine.h>
#include <sage/internal/input.h>
#include <sage/internal/level_file.h>
#include <sage/internal/reload.h>
#include <sage/internal/render.h>
#include <sage/level.h>
#include <sage/multiplayer.h>
#include <sage/save.h>

// sage_add_game defines it.
extern const sage_app *const sg_web_app;

typedef struct sg_web_options {
    bool display, check_determinism, has_seed;
    uint64_t seed;
    sage_log_level log_level;
    sg_quality quality;
    float resolution_scale;
} sg_web_options;

typedef struct sg_web_host {
    sage_engine *engine;
    sg_renderer *renderer;
    sg_display display;
} sg_web_host;

// The plain fields of sage_connect_desc.
typedef struct sg_web_join {
    const char *room, *token, *name, *level, *options;
    uint64_t identity;
    bool shared_identity;
    uint32_t input_delay, max_prediction, correction_ticks;
    double timeout_seconds;
    double reconnect_seconds; // zero for never
    float smoothing_seconds, snap_distance;
} sg_web_join;

// ---- Called from TypeScript ----

// This instance's copy of sg_web_app, to which TypeScript may add before the engine is made.
sage_app *sg_web_own_app(void);
// A copy of that with the options applied.
sage_app sg_web_configure_app(const sg_web_options *options);
// With a display, its GL context must be current.
sg_web_host *sg_web_create(const sg_web_options *options, sage_error *error);
void sg_web_destroy(sg_web_host *host);
// The game's table with the engine's, before there is an engine.
sage_schema *sg_web_create_schema(sage_error *error);
// The name that the game's saves go under.
const char *sg_web_name(void);
// The path of each of the app's data files, until the next call, and then NULL.
const char *sg_web_data_path(uint32_t index);
size_t sg_web_memory_in_use(void);
sage_debug *sg_web_create_debug(sage_engine *engine, sage_error *error);

// `callback` is the runtime's number for a function.
uint64_t sg_web_add_callback(sage_engine *engine, bool each_step, void *callback);
typedef void sg_web_visitor(void *context, const char *name);
void sg_web_visit(sg_web_visitor *visit, void *context, const char *name);

// `socket` is the runtime's number for one.
sage_transport sg_web_transport(void *socket);
// Each closes it on failure.
sage_status sg_web_connect(sage_engine *engine, const sg_web_join *join, void *socket);
sage_status sg_web_reconnect(sage_client *client, void *socket);

// The game's TypeScript declarations, or else why its table is not valid. NULL if memory ran out.
char *sg_web_declarations(void);

// ---- Written in TypeScript ----

double sg_js_seconds(void *user);
void sg_js_frame(sage_engine *engine, void *callback, const sage_frame *frame);

void *sg_js_file_open(void *user, const char *path);
sage_status sg_js_file_poll(void *user, void *request, sage_file_read *read, sage_error *error);
void sg_js_file_close(void *user, void *request);

sage_status sg_js_storage_read(void *user, const char *name, size_t limit, sage_writer *into,
                               sage_error *error);
sage_status sg_js_storage_list(void *user, sg_web_visitor *visit, void *context, sage_error *error);
sage_status sg_js_storage_change(void *user, const sage_storage_change *change, uint32_t *ticket,
                                 sage_error *error);
sage_status sg_js_storage_poll(void *user, uint32_t ticket, bool *done, sage_error *error);
int64_t sg_js_storage_now(void *user);

sage_status sg_js_dial(void *user, sage_transport *transport, sage_error *error);
void sg_js_socket_send(void *socket, const void *bytes, size_t size);
sage_receipt sg_js_socket_receive(void *socket, const void **bytes, size_t *size);
void sg_js_socket_close(void *socket);
void sg_js_confirmed(void *user, uint64_t tick, uint64_t hash);

sage_display_size sg_js_display_size(void *user);
// False while there is nothing to draw into.
bool sg_js_display_begin(sg_render_target *target);

bool sg_js_label_key(void *user, const char *control, sage_label *label);
void sg_js_lock_pointer(void *user, bool locked);

void *sg_js_clip_load(void *user, const void *bytes, size_t size, bool stream, sage_error *error);
sage_status sg_js_clip_poll(void *user, void *clip, bool *ready, sage_error *error);
void sg_js_clip_unload(void *user, void *clip);
void *sg_js_voice_start(void *user, void *clip, const sage_voice_mix *mix);
bool sg_js_voice_update(void *user, void *voice, const sage_voice_mix *mix);
void sg_js_voice_stop(void *user, void *voice);

#endif
