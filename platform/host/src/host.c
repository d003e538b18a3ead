// The loop that runs a game from its flags.
#include "options.h"
#include "report.h"
#include "tools.h"

#include <sage/file_storage.h>
#include <sage/internal/app_root.h>
#include <sage/internal/command_line.h>
#include <sage/level.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_FPS 60
// Holds a window back where the display does not.
#define WINDOW_FPS_CAP 500
// How long to wait for files between the frames of a run that keeps no real time.
#define LOADING_PAUSE 0.0002

typedef struct host {
    const sage_program *program;
    const sg_screen_driver *driver;
    sg_options options;
    sage_app app;
    sage_platform platform;
    sage_storage *storage;
    void *screen;
    const sg_display *screen_display;
    sg_display display; // what the engine sees of it
    bool window, draw_failed;
    sage_engine *engine;
    sg_tools tools;
    sage_error failure; // the first of the run
} host;

// A signal handler has nowhere else to write.
static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

// The first signal ends the run in good order, and a second ends the process.
static void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    interrupted = 0;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static double read_clock(void *unused)
{
    (void)unused;
    return sg_steady_seconds();
}

static void pause_for(double seconds)
{
    if (seconds <= 0) return;
    const struct timespec time = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    nanosleep(&time, NULL);
}

static sage_status keep_failure(host *h, const sage_error *error)
{
    if (!h->failure.status) h->failure = *error;
    return error->status;
}

static sage_status file_failure(host *h, const char *verb, const char *path)
{
    sage_error error;
    sage_error_set(&error, SAGE_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
    return keep_failure(h, &error);
}

static sage_display_size display_size(void *user)
{
    const sg_display *display = ((host *)user)->screen_display;
    return display->size(display->user);
}

static uint32_t display_draw_calls(void *user)
{
    const sg_display *display = ((host *)user)->screen_display;
    return display->draw_calls(display->user);
}

static sage_status display_draw(void *user, const sg_render_view *view, sage_error *error)
{
    host *h = user;
    const sage_status status = h->screen_display->draw(h->screen_display->user, view, error);
    if (status) h->draw_failed = true;
    return status;
}

static sage_status open_screen(host *h)
{
    sg_options *options = &h->options;
    if (options->headless && !options->screenshot) return SAGE_OK;
    sg_screen_desc desc = options->screen;
    desc.title = sg_app_name(&h->app);
    desc.allocator = h->app.allocator;
    desc.logger = h->app.logger;
    desc.offscreen = options->headless || (options->screenshot && !options->frames && !options->replay);

    sage_error error;
    h->screen = h->driver->open(&desc, &h->platform, &error);
    if (!h->screen && error.status == SAGE_ERROR_NOT_FOUND && !desc.offscreen) {
        if (!options->screenshot && !options->fallback_screenshot) {
            sage_error_set(&error, error.status, "%s: use --headless or --screenshot", error.message);
            return keep_failure(h, &error);
        }
        if (!options->screenshot) {
            options->screenshot = options->fallback_screenshot;
            options->replay = options->replay || (h->program->recording && !options->record_file);
            fprintf(stderr, "There is no display, so this runs offscreen and writes %s\n",
                    options->screenshot);
        }
        desc.offscreen = true;
        h->screen = h->driver->open(&desc, &h->platform, &error);
    }
    if (!h->screen) return keep_failure(h, &error);

    // Offscreen, only the last frame is worth drawing.
    h->window = !desc.offscreen;
    h->screen_display = h->platform.display;
    h->display = (sg_display){.user = h,
                              .size = display_size,
                              .draw = h->window ? display_draw : NULL,
                              .draw_calls = h->screen_display->draw_calls ? display_draw_calls : NULL};
    h->platform.display = &h->display;
    if (!h->window && !h->program->real_time && !options->replay && !options->frames) options->frames = 1;
    return SAGE_OK;
}

static sage_status start_replay(host *h)
{
    const char *path = h->options.replay_file;
    char bundled[2 * SAGE_PATH_SIZE];
    if (!path) {
        const bool rooted = h->app.root && h->program->recording[0] != '/';
        snprintf(bundled, sizeof bundled, "%s%s%s", rooted ? h->app.root : "", rooted ? "/" : "",
                 h->program->recording);
        path = bundled;
    }
    FILE *file = fopen(path, "rb");
    if (!file) return file_failure(h, "read", path);
    sage_writer bytes = {.allocator = h->app.allocator};
    char block[BUFSIZ];
    // A pipe has no size to go by.
    struct stat info;
    const bool may_fit = fstat(fileno(file), &info) != 0 || info.st_size <= SAGE_MAX_FILE_SIZE;
    for (size_t got = 1; may_fit && got && !bytes.failed && bytes.size <= SAGE_MAX_FILE_SIZE;) {
        got = fread(block, 1, sizeof block, file);
        sage_write_bytes(&bytes, block, got);
    }
    if (ferror(file)) {
        file_failure(h, "read", path);
    } else if (bytes.failed) {
        sage_error_set(&h->failure, SAGE_ERROR_MEMORY, "%s: out of memory", path);
    } else if (!feof(file)) {
        sage_error_set(&h->failure, SAGE_ERROR_LIMIT, "%s is larger than the limit of %d MiB", path,
                       SAGE_MAX_FILE_SIZE >> 20);
    } else if (sage_engine_replay(h->engine, bytes.data, bytes.size)) {
        const sage_error *cause = sage_engine_error(h->engine);
        sage_error_set(&h->failure, cause->status, "%s: %s", path, cause->message);
    }
    fclose(file);
    sage_writer_free(&bytes);
    return h->failure.status;
}

// Finds out before the run, rather than after it, that a file cannot be written. Leaves it as it was.
static sage_status check_writable(host *h, const char *path)
{
    if (!path) return SAGE_OK;
    const bool existed = access(path, F_OK) == 0;
    FILE *file = fopen(path, "ab");
    if (!file) return file_failure(h, "write", path);
    fclose(file);
    if (!existed) remove(path);
    return SAGE_OK;
}

static void write_file(host *h, const char *path, const sage_writer *bytes)
{
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    if ((file && fclose(file) != 0) || !written) file_failure(h, "write", path);
}

static void write_recording(host *h)
{
    sage_writer bytes = {.allocator = h->app.allocator};
    if (sage_engine_export_recording(h->engine, &bytes))
        keep_failure(h, sage_engine_error(h->engine));
    else
        write_file(h, h->options.record_file, &bytes);
    sage_writer_free(&bytes);
}

static void write_trace(host *h)
{
    sage_writer bytes = {.allocator = h->app.allocator};
    sage_error error;
    if (sg_tools_export_trace(&h->tools, &bytes, &error))
        keep_failure(h, &error);
    else
        write_file(h, h->options.trace_file, &bytes);
    sage_writer_free(&bytes);
}

static void write_screenshot(host *h)
{
    sage_error error = {SAGE_ERROR_MEMORY, "no memory to draw the screenshot"};
    const sg_render_view *view = sg_engine_view(h->engine);
    if (!view || display_draw(h, view, &error) ||
        h->driver->screenshot(h->screen, h->options.screenshot, &error)) {
        keep_failure(h, &error);
    }
}

static bool is_over(const host *h, uint64_t frames)
{
    if (interrupted || h->draw_failed || !sage_engine_is_running(h->engine)) return true;
    if (h->options.frames && frames >= h->options.frames) return true;
    return h->options.replay && sage_engine_tape(h->engine).mode != SAGE_TAPE_REPLAYING;
}

// With a window, or with no end in sight, frames keep real time. Otherwise each is exactly as long as
// --fps says and they run flat out, with loading taking no time, so that the outcome never varies.
static void run_frames(host *h)
{
    const sg_options *options = &h->options;
    const bool real_time = h->window || h->program->real_time || (!options->replay && !options->frames);
    const double period = 1 / (options->fps > 0 ? options->fps : h->window ? WINDOW_FPS_CAP : DEFAULT_FPS);
    double last = sg_steady_seconds();
    for (uint64_t frames = 0; !is_over(h, frames);) {
        if (h->window && !h->driver->poll(h->screen, sage_engine_input(h->engine))) break;
        const bool loading = sage_engine_is_loading(h->engine, NULL);
        const double begun = sg_steady_seconds();
        const double elapsed = real_time ? begun - last : loading ? 0 : period;
        last = begun;
        if (sage_engine_frame(h->engine, elapsed)) keep_failure(h, sage_engine_error(h->engine));
        if (sage_engine_fault(h->engine)) {
            h->failure = *sage_engine_fault(h->engine);
            break;
        }
        sage_error error;
        if (sg_tools_after_frame(&h->tools, h->engine, &error)) {
            keep_failure(h, &error);
            break;
        }
        if (h->window) h->driver->present(h->screen);
        if (!loading) frames++;
        if (real_time) pause_for(begun + period - sg_steady_seconds());
        if (!real_time && loading) pause_for(LOADING_PAUSE);
    }
}

static sage_status begin(host *h)
{
    const sg_options *options = &h->options;
    if (check_writable(h, options->record_file) || check_writable(h, options->trace_file) || open_screen(h) ||
        check_writable(h, options->screenshot)) {
        return h->failure.status;
    }
    sage_error error;
    h->storage =
        sage_file_storage_create(options->data_folder, sg_app_name(&h->app), &h->app.allocator, &error);
    h->platform.storage = h->storage;
    if (h->storage) h->engine = sage_engine_create(&h->app, &h->platform, &error);
    if (!h->engine) return keep_failure(h, &error);
    const sage_debug_desc tools = {.now = read_clock, .in_window = h->screen != NULL};
    if (sg_tools_open(&h->tools, h->engine, &tools, options, &error)) return keep_failure(h, &error);
    if (options->replay && start_replay(h)) return h->failure.status;
    if ((options->record_file && sage_engine_record(h->engine)) || sage_engine_start(h->engine)) {
        return keep_failure(h, sage_engine_error(h->engine));
    }
    return SAGE_OK;
}

static void run(host *h)
{
    const sg_options *options = &h->options;
    if (begin(h)) return;
    catch_signals();
    run_frames(h);
    if (interrupted && sage_engine_tape(h->engine).mode == SAGE_TAPE_REPLAYING) {
        keep_failure(h, &(sage_error){SAGE_ERROR_REFUSED, "interrupted before the replay's end"});
    }
    // A run that failed is the one most worth keeping.
    if (options->record_file && sage_engine_sim(h->engine)) write_recording(h);
    if (options->trace_file) write_trace(h);
    if (options->screenshot && !sage_engine_fault(h->engine)) write_screenshot(h);
    const bool wants_outcome = options->json || options->replay || !h->screen;
    if (wants_outcome && !h->failure.status)
        sg_report_print(h->program, h->engine, options->json, &h->failure);
    sage_engine_stop(h->engine);
}

int sg_host_main(const sage_program *program, const sg_screen_driver *driver, int argc, char **argv)
{
    const char *name = argc > 0 ? argv[0] : "game";
    if (strrchr(name, '/')) name = strrchr(name, '/') + 1;
    if (program->name) name = program->name;

    host h = {.program = program, .driver = driver};
    if (sg_options_parse(&h.options, program, name, driver != NULL, argc, argv, &h.failure)) {
        fprintf(stderr, "%s: %s\nTry \"%s --help\".\n", name, h.failure.message, name);
        return SAGE_EXIT_USAGE;
    }
    if (h.options.help) return SAGE_EXIT_OK;
    char root[SG_ROOT_SIZE];
    h.app = *program->app;
    h.app.root = sg_app_root(program->app, root);
    if (h.options.check_determinism) h.app.check_determinism = true;
    if (h.options.log_level) h.app.logger.level = h.options.log_level;

    run(&h);
    sg_tools_close(&h.tools);
    sage_engine_destroy(h.engine);
    sage_file_storage_destroy(h.storage);
    if (driver && h.screen) driver->close(h.screen);
    if (!h.failure.status) return SAGE_EXIT_OK;
    fprintf(stderr, "%s: %s\n", name, h.failure.message);
    return SAGE_EXIT_FAILED;
}
