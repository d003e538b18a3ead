// Runs one version of the game after another, and waits for an edit when none can run.
#include "dev.h"

#include <sage/internal/command_line.h>

#include <stdio.h>

// The folders are scanned this often, or less often if it would take more than a tenth of the time.
#define SCAN_SECONDS 0.1
#define SCAN_SPACING 10
#define IDLE_FRAME_SECONDS 0.03

sg_dev sg_the_dev;

typedef struct scan {
    sg_dev *dev;
    sg_reload *reload;
} scan;

static void source_changed(void *user, const char *path)
{
    (void)path;
    ((sg_dev *)user)->builder.wanted = true;
}

static void asset_changed(void *user, const char *path)
{
    const scan *s = user;
    s->dev->retry = true;
    s->dev->notice_until = 0;
    if (s->reload) sg_reload_file(s->reload, path);
}

void sg_dev_watch(sg_dev *dev, sg_reload *reload)
{
    const double now = sg_steady_seconds();
    if (now >= dev->next_scan) {
        sg_watcher_scan(&dev->sources, now, source_changed, dev);
        sg_watcher_scan(&dev->assets, now, asset_changed, &(scan){dev, reload});
        dev->next_scan = now + fmax(SCAN_SECONDS, SCAN_SPACING * (sg_steady_seconds() - now));
    }
    const unsigned built = sg_builder_update(&dev->builder);
    if (!built) return;
    dev->waiting = built;
    dev->retry = true;
    dev->notice_until = 0;
}

static void draw_idle(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    sg_dev_draw_messages(user, sage_engine_canvas(engine));
}

// Shows the messages with no game behind them. False if the window was closed.
static bool wait_for_edit(sg_dev *dev)
{
    const sage_app blank = {.user = dev, .frame = draw_idle};
    sage_engine *engine = dev->screen ? sage_engine_create(&blank, &dev->platform, NULL) : NULL;
    if (engine) {
        sage_engine_start(engine);
        sage_input_lock_pointer(sage_engine_input(engine), false);
    }
    bool open = true;
    for (dev->retry = false; open && !(dev->retry && (dev->waiting || dev->version));) {
        sg_dev_watch(dev, NULL);
        if (engine) {
            open = sg_dev_screen.poll(dev->screen, sage_engine_input(engine));
            sage_engine_frame(engine, IDLE_FRAME_SECONDS);
            sg_dev_screen.present(dev->screen);
        }
        sg_system_sleep(IDLE_FRAME_SECONDS);
    }
    sage_engine_destroy(engine);
    if (dev->waiting) dev->version = dev->waiting;
    dev->waiting = 0;
    dev->problem[0] = '\0';
    return open;
}

static int run_versions(sg_dev *dev)
{
    for (bool can_run = false; can_run || wait_for_edit(dev);) {
        sg_run run = {.version = dev->version};
        sg_dev_run(dev, &run);
        const bool interrupted = sg_system_allow_interrupts();
        if (run.handed_over && interrupted) break;
        can_run = run.handed_over;
        if (run.handed_over) continue;
        if (!run.failure.status) return run.exit_code;

        dev->keys_are_stale = true;
        can_run = run.crashed && dev->previous;
        sg_dev_complain(dev, "%s. %s", run.failure.message,
                        can_run ? "This is the code from before the last edit."
                                : "It goes on after the next edit.");
        if (can_run) dev->version = dev->previous;
        dev->previous = 0;
    }
    return SAGE_EXIT_OK;
}

int sg_dev_main(const char *const *places, int argc, char **argv)
{
    sg_dev *dev = &sg_the_dev;
    const sg_project project = {places[0], places[1], places[2], places[3], places[4], places[5]};
    *dev = (sg_dev){.argc = argc,
                    .argv = argv,
                    .builder = {.project = project, .wanted = true},
                    .sources = {.folder = project.sources, .sources_only = true},
                    .assets = {.folder = project.assets}};
    fprintf(stderr, "dev: watching %s\n", project.sources);
    const int exit_code = run_versions(dev);
    if (dev->screen) sg_desktop_screen.close(dev->screen);
    sg_builder_close(&dev->builder);
    sg_watcher_free(&dev->sources);
    sg_watcher_free(&dev->assets);
    sage_writer_free(&dev->handover);
    return exit_code;
}
