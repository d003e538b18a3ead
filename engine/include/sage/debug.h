// Tools for seeing inside a running game. Hosts make them unless the build has SAGE_DEBUG_TOOLS off.
//
// Everything is driven by console lines, and every panel is a list of rows, so the window and a web page
// show the same thing. A panel collects nothing until it is shown.
#ifndef SAGE_DEBUG_H
#define SAGE_DEBUG_H

#include <sage/bytes.h>

SAGE_BEGIN_DECLS

// Bytes in a console line.
#define SAGE_MAX_CONSOLE_LINE 4095
// Steps that the timeline keeps.
#define SAGE_TIMELINE_TICKS 600
// Spans in a trace.
#define SAGE_MAX_TRACE_SPANS 1000000

struct sage_engine;
// The console and panels of one engine.
typedef struct sage_debug sage_debug;

// A game's own console command, listed in its sage_app. `arguments` is the rest of the line. What it writes
// into `reply` is printed, whether or not it fails.
typedef struct sage_command {
    const char *name;
    const char *help;
    sage_status (*run)(struct sage_engine *engine, void *user, const char *arguments, sage_error *reply);
} sage_command;

// What sage_debug_create takes.
typedef struct sage_debug_desc {
    double (*now)(void *user); // seconds on any steady clock
    void *user;
    // Draws the panels on the engine's canvas and takes their keys, except in a browser. Shapes and rays are
    // drawn either way.
    bool in_window;
} sage_debug_desc;

// Makes the tools, as a test that drives the console does. One for an engine. Fails with INVALID without a
// clock, REFUSED, EXISTS or MEMORY.
SAGE_API sage_debug *sage_debug_create(struct sage_engine *engine, const sage_debug_desc *desc,
                                       sage_error *error);
// Frees the tools. Call it before the engine is destroyed, and outside its callbacks.
SAGE_API void sage_debug_destroy(sage_debug *debug);
// The cause of the latest failed call.
SAGE_API const sage_error *sage_debug_error(const sage_debug *debug);

// Runs one line; "help" lists the commands. The answer or failure joins the console panel. Fails with
// REFUSED inside an event callback, or as the command does.
SAGE_API sage_status sage_debug_run(sage_debug *debug, const char *line);

// The panels that sage_debug_rows can read.
typedef enum sage_panel {
    SAGE_PANEL_STATS,
    SAGE_PANEL_INSPECTOR,
    SAGE_PANEL_EVENTS,
    SAGE_PANEL_TIMELINE,
    SAGE_PANEL_CONSOLE,
    SAGE_PANEL_COUNT,
} sage_panel;

// One line of a panel.
typedef struct sage_debug_row {
    char label[96];
    char value[256];
    char command[96]; // the line that clicking it runs, or empty
    bool marked;      // a heading, a selection or a failure
} sage_debug_row;

// A panel's rows now, valid until the next call on this page. Fewer if memory ran out.
SAGE_API const sage_debug_row *sage_debug_rows(sage_debug *debug, sage_panel panel, size_t *count);

// Appends what "trace start" has collected, in Chrome's trace format. Fails with MEMORY.
SAGE_API sage_status sage_debug_export_trace(sage_debug *debug, sage_writer *writer);

SAGE_END_DECLS

#endif
