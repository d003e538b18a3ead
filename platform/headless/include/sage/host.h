// Runs a game as a program with the standard flags. This part links no window, GL or audio library;
// sage/desktop.h adds those.
#ifndef SAGE_HOST_H
#define SAGE_HOST_H

#include <sage/engine.h>

SAGE_BEGIN_DECLS

// The exit codes of every program.
enum { SAGE_EXIT_OK, SAGE_EXIT_FAILED, SAGE_EXIT_USAGE };

// A run's outcome: one object with --json, and otherwise `key: value` lines. It starts with "ticks" and
// "hash". A key or text that is not UTF-8, or a number that is not finite, fails the run.
typedef struct sage_report sage_report;
SAGE_API void sage_report_bool(sage_report *report, const char *key, bool value);
SAGE_API void sage_report_int(sage_report *report, const char *key, int64_t value);
SAGE_API void sage_report_number(sage_report *report, const char *key, double value);
SAGE_API void sage_report_text(sage_report *report, const char *key, const char *value);
SAGE_API void sage_report_vec3(sage_report *report, const char *key, sage_vec3 value);

// A flag of the game's own. Give `given` for a switch, or `value` and `value_name` for one with a value.
typedef struct sage_flag {
    const char *name; // "level", for --level
    const char *help;
    bool *given;
    const char **value;
    const char *value_name; // "FILE"
} sage_flag;

typedef struct sage_program {
    const sage_app *app;
    const char *name;       // for --help and messages; by default the name it was started under
    const char *summary;    // a line for --help
    uint32_t width, height; // of the window; 1280 by 720 by default
    const char *recording;  // the bundled recording, from the app's root, for --replay with no file
    const sage_flag *flags; // ended by an all-zero item; filled in before the engine is made
    // Adds the game's own keys when the run ends. `user` is what the app's callbacks get.
    void (*report)(sage_engine *engine, sage_report *report, void *user);
    bool real_time; // never runs flat out, and a screenshot does not end the run: for a game on a server
} sage_program;

// The whole of main for a game with no window. Returns the exit code.
SAGE_API int sage_headless_main(const sage_program *program, int argc, char **argv);

// ---- For platforms that add a screen ----

// What the flags ask of a screen.
typedef struct sage_screen_desc {
    const char *title;
    uint32_t width, height;
    bool offscreen, fullscreen;
    bool silent;      // opens no audio device; nor does an offscreen one
    uint32_t quality; // a sage_quality
    float scale;      // zero for the default
    sage_allocator allocator;
    sage_logger logger;
} sage_screen_desc;

typedef struct sage_screen_driver {
    // Makes a screen and adds its services to `platform`. Fails with NOT_FOUND if a window is wanted and
    // there is no display.
    void *(*open)(const sage_screen_desc *desc, sage_platform *platform, sage_error *error);
    void (*close)(void *screen);
    // Feeds the devices' events. Returns false once the player has closed the window.
    bool (*poll)(void *screen, sage_input *input);
    // Shows the frame just drawn.
    void (*present)(void *screen);
    // Writes the frame just drawn as a PNG, before it is shown.
    sage_status (*screenshot)(void *screen, const char *path, sage_error *error);
} sage_screen_driver;

// sage_headless_main, with a screen unless `driver` is NULL or --headless is given.
SAGE_API int sage_host_main(const sage_program *program, const sage_screen_driver *driver, int argc,
                            char **argv);

SAGE_END_DECLS

#endif
