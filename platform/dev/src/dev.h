// The host of `make dev`. The game, main.c included, is a library. Each version's main runs in turn in this
// process, which keeps the window and hands the world from one to the next.
#ifndef SG_DEV_H
#define SG_DEV_H

#include "system.h"
#include "watcher.h"

#include <sage/internal/desktop.h>
#include <sage/internal/reload.h>

// One call of a version's main.
typedef struct sg_run {
    unsigned version;
    bool trial;   // only makes the engine and takes the world over, while another run goes on
    sage_app app; // as the game gave it
    sg_reload *reload;
    bool began;       // it got as far as making an engine
    bool handed_over; // it stopped so that another could start
    int exit_code;
    bool crashed;
    sage_error failure; // why it could not start or go on
} sg_run;

typedef struct sg_dev {
    int argc;
    char **argv;
    sg_builder builder;
    sg_watcher sources, assets;
    double next_scan, next_checkpoint;

    sg_run *run;
    unsigned version, previous; // of the code that runs, and of that before it; zero for none
    unsigned waiting;           // a version that is built and has not taken over
    bool retry;                 // something has changed since `waiting` was last tried
    sage_writer handover;       // the latest: to the next run, or to go back to after a crash
    bool keys_are_stale;        // the handover is older than the keyboard's state

    void *screen;
    sage_platform platform; // the screen's services

    char problem[SG_DEV_MESSAGE_SIZE];  // shown until an edit succeeds
    char notice[2 * SAGE_MESSAGE_SIZE]; // an error from the log, shown for a while
    double notice_until;
    char file_problem[2 * SAGE_MESSAGE_SIZE];
} sg_dev;

// The game's main and callbacks carry no pointer of ours, so there is one for the process.
extern sg_dev sg_the_dev;

// `places` are the members of an sg_project, in order.
SG_SHARED int sg_dev_main(const char *const *places, int argc, char **argv);
// What the game's main calls in place of sage_desktop_main.
SG_SHARED int sg_dev_desktop_main(const sage_program *program, int argc, char **argv);

// main.c: looks for edits and moves the build on. `reload` may be NULL.
void sg_dev_watch(sg_dev *dev, sg_reload *reload);

// run.c
void sg_dev_run(sg_dev *dev, sg_run *run);

// window.c: the desktop's screen, which opens once and stays open.
extern const sg_screen_driver sg_dev_screen;

// messages.c
// Prints a problem, and shows it until an edit succeeds.
void sg_dev_complain(sg_dev *dev, const char *format, ...) SAGE_PRINTF(2);
// A logger's `write`, which shows errors too. It passes each line on to the running game's own logger.
void sg_dev_log(void *user, sage_log_level level, sage_status status, const char *message);
void sg_dev_draw_messages(const sg_dev *dev, sage_canvas *canvas);

#endif
