// What hosts need of an engine, beyond what a game does.
#ifndef SG_INTERNAL_ENGINE_H
#define SG_INTERNAL_ENGINE_H

#include <sage/engine.h>
#include <sage/internal/view.h>

SAGE_BEGIN_DECLS

typedef struct sg_display {
    void *user;
    sage_display_size (*size)(void *user);
    // Last in each frame. Without it the engine prepares a view only when sg_engine_view asks.
    sage_status (*draw)(void *user, const sg_render_view *view, sage_error *error);
    // Made by the latest draw, for the debug tools.
    uint32_t (*draw_calls)(void *user);
} sg_display;

// This frame's view, as a display gets it. NULL if out of memory.
SG_SHARED const sg_render_view *sg_engine_view(sage_engine *engine);

// Its `name`, or else its table's.
SG_SHARED const char *sg_app_name(const sage_app *app);

// Appends one JSON object, with no terminator: {"paused", "shown": [names], "panels": {name: [rows]},
// "timeline": {"first", "last", "tick"}}, with rows for the panels that are shown. Fails with MEMORY.
SG_SHARED sage_status sg_debug_report(sage_debug *debug, sage_writer *writer);

SAGE_END_DECLS

#endif
