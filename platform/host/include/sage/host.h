// Runs a game as a program with the standard flags. This part links no window, GL or audio library;
// sage/desktop.h adds those.
#ifndef SAGE_HOST_H
#define SAGE_HOST_H

#include <sage/engine.h>
#include <sage/flag.h>

SAGE_BEGIN_DECLS

// A run's outcome: one object with --json, and otherwise `key: value` lines. It starts with "ticks" and
// "hash". A key or text that is not UTF-8, or a number that is not finite, fails the run.
typedef struct sage_report sage_report;
// Each adds a key to the outcome.
SAGE_API void sage_report_bool(sage_report *report, const char *key, bool value);
SAGE_API void sage_report_int(sage_report *report, const char *key, int64_t value);
SAGE_API void sage_report_number(sage_report *report, const char *key, double value);
SAGE_API void sage_report_text(sage_report *report, const char *key, const char *value);
SAGE_API void sage_report_vec3(sage_report *report, const char *key, sage_vec3 value);

// A game, and how it meets its command line.
typedef struct sage_program {
    const sage_app *app;
    const char *name;       // for --help and messages; by default the name it was started under
    const char *summary;    // a line for --help
    uint32_t width, height; // of the window; 1280 by 720 by default
    const char *recording;  // the bundled recording, from the app's root, for --replay with no file
    const sage_flag *flags; // ended by an all-zero item; filled in before the engine is made
    // Adds the game's own keys when the run ends. `user` is what the app's callbacks get.
    void (*report)(sage_engine *engine, void *user, sage_report *report);
    bool real_time; // never runs flat out, and a screenshot does not end the run: for a game on a server
} sage_program;

// The whole of main for a game with no window, in sage::headless. Returns the exit code.
SAGE_API int sage_headless_main(const sage_program *program, int argc, char **argv);

SAGE_END_DECLS

#endif
