#include "web.h"

#include <sage/internal/assets.h>

#include <malloc.h>

enum { VOICES = 64 };

static const sage_files files = {.open = sg_js_file_open, .poll = sg_js_file_poll, .close = sg_js_file_close};
static const sage_storage storage = {.read = sg_js_storage_read,
                                     .list = sg_js_storage_list,
                                     .change = sg_js_storage_change,
                                     .poll = sg_js_storage_poll,
                                     .now = sg_js_storage_now};
static const sage_input_service input = {.label_key = sg_js_label_key, .lock_pointer = sg_js_lock_pointer};
static const sage_audio_service audio = {.voices = VOICES,
                                         .load = sg_js_clip_load,
                                         .poll = sg_js_clip_poll,
                                         .unload = sg_js_clip_unload,
                                         .start = sg_js_voice_start,
                                         .update = sg_js_voice_update,
                                         .stop = sg_js_voice_stop};

static sage_status draw(void *user, const sg_render_view *view, sage_error *error)
{
    const sg_web_host *host = user;
    sg_render_target target = {0};
    return sg_js_display_begin(&target) ? sg_renderer_draw(host->renderer, view, target, error) : SAGE_OK;
}

static uint32_t draw_calls(void *user)
{
    return sg_renderer_stats(((const sg_web_host *)user)->renderer).draw_calls;
}

sage_app *sg_web_own_app(void)
{
    static sage_app app;
    static bool copied;
    if (!copied) app = *sg_web_app;
    copied = true;
    return &app;
}

sage_app sg_web_configure_app(const sg_web_options *options)
{
    sage_app app = *sg_web_own_app();
    app.root = NULL; // the runtime knows where the assets are
    if (options->has_seed) app.seed = options->seed;
    if (options->check_determinism) app.check_determinism = true;
    if (!app.logger.write) app.logger.write = sg_js_log;
    if (options->log_level) app.logger.level = options->log_level;
    return app;
}

sg_web_host *sg_web_create(const sg_web_options *options, sage_error *error)
{
    const sage_app app = sg_web_configure_app(options);
    sg_web_host *host = sage_allocate(&app.allocator, 1, sizeof *host);
    if (!host) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the engine");
        return NULL;
    }
    sage_platform platform = {.files = &files, .storage = &storage};
    if (options->display) {
        const sg_renderer_desc desc = {.allocator = app.allocator,
                                       .logger = app.logger,
                                       .quality = options->quality,
                                       .resolution_scale = options->resolution_scale};
        host->renderer = sg_renderer_create(&desc, error);
        host->display =
            (sg_display){.user = host, .size = sg_js_display_size, .draw = draw, .draw_calls = draw_calls};
        platform.display = &host->display;
        platform.input = &input;
        platform.audio = &audio;
    }
    if (host->renderer || !options->display) host->engine = sage_engine_create(&app, &platform, error);
    if (host->engine) return host;
    sg_web_destroy(host);
    return NULL;
}

void sg_web_destroy(sg_web_host *host)
{
    // A page that is reloaded never gets here, so this one has left for good.
    sage_client *client = host->engine ? sage_engine_client(host->engine) : NULL;
    if (client) sage_client_close(client, SAGE_DROP_LEFT, NULL);
    sage_engine_destroy(host->engine);
    sg_renderer_destroy(host->renderer);
    sage_free(&sg_web_app->allocator, host);
}

sage_schema *sg_web_create_schema(sage_error *error)
{
    return sage_world_schema_create(sg_web_own_app()->game, &sg_web_app->allocator, error);
}

const char *sg_web_name(void)
{
    const sage_app *app = sg_web_own_app();
    return app->name ? app->name : app->game ? app->game->name : NULL;
}

const char *sg_web_data_path(uint32_t index)
{
    static char path[SAGE_PATH_SIZE];
    const sage_data_file *file = sg_web_app->data_files;
    for (; file && file->path && index; index--) file++;
    // Making the engine will report a bad one.
    return file && file->path && !sg_path_resolve(NULL, file->path, path, NULL) ? path : NULL;
}

size_t sg_web_memory_in_use(void)
{
    // NOLINTNEXTLINE(clang-diagnostic-deprecated-declarations): Emscripten has no mallinfo2
    return (size_t)mallinfo().uordblks;
}

uint64_t sg_web_add_callback(sage_engine *engine, bool each_step, void *callback)
{
    return (each_step ? sage_engine_on_step : sage_engine_on_frame)(engine, sg_js_frame, callback);
}

void sg_web_visit(sg_web_visitor *visit, void *context, const char *name)
{
    visit(context, name);
}
