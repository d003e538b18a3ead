// The tools' life, and what they do at each point of a frame.
#include "debug/tools.h"

#include "input/input.h"
#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const sg_show_names[SG_SHOW_COUNT] = {"stats",   "inspector", "events",   "timeline",
                                                  "console", "colliders", "triggers", "rays"};

sage_status sg_debug_fail(sage_debug *debug, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&debug->error, status, format, arguments);
    va_end(arguments);
    return status;
}

sage_status sg_debug_adopt(sage_debug *debug, const sage_error *error)
{
    debug->error = *error;
    return error->status;
}

const sage_error *sage_debug_error(const sage_debug *debug)
{
    return &debug->error;
}

bool sg_filter_accepts(const char *filter, const char *text)
{
    char lower[SAGE_MESSAGE_SIZE], words[SG_FILTER_SIZE];
    sg_text_copy(lower, sizeof lower, text);
    sg_text_copy(words, sizeof words, filter);
    sg_text_lower(lower);
    char *rest = NULL;
    for (const char *word = strtok_r(sg_text_lower(words), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        const bool unwanted = word[0] == '-' && word[1];
        if ((strstr(lower, word + unwanted) != NULL) == unwanted) return false;
    }
    return true;
}

// Observing slows the core's loops, so it is asked for only what is being looked at.
sage_status sg_debug_observe(sage_debug *debug)
{
    const bool timed = debug->shown[SAGE_PANEL_STATS] || debug->profile.tracing;
    const sage_observer observer = {.on_event = debug->shown[SAGE_PANEL_EVENTS] ? sg_events_note : NULL,
                                    .enter = timed ? sg_profile_enter : NULL,
                                    .leave = timed ? sg_profile_leave : NULL,
                                    .user = debug};
    sage_bus *bus = debug->engine->bus;
    return sage_bus_observe(bus, &observer) ? sg_debug_adopt(debug, sage_bus_error(bus)) : SAGE_OK;
}

sage_status sg_debug_show(sage_debug *debug, int what, bool on)
{
    if (debug->shown[what] == on) return SAGE_OK;
    debug->shown[what] = on;
    if (what == SAGE_PANEL_TIMELINE) {
        sg_timeline_clear(&debug->timeline);
        sg_timeline_keep(debug);
    }
    if (debug->desc.in_window) {
        sage_input *input = debug->engine->input;
        if (what == SAGE_PANEL_CONSOLE) sage_input_set_typing(input, on);
        sg_input_lend_pointer(input, debug->shown[SAGE_PANEL_CONSOLE] || debug->shown[SAGE_PANEL_INSPECTOR]);
    }
    return sg_debug_observe(debug);
}

static void set_world_probe(const sage_engine *engine)
{
    sg_world *world = sg_world_of(engine->bound);
    if (world) world->probe = engine->probe;
}

// Not at the change itself, so that the first snapshot holds what the game spawns just after it.
static void restart_timeline(sage_debug *debug)
{
    if (!debug->sim_changed) return;
    debug->sim_changed = false;
    sg_timeline_clear(&debug->timeline);
    sg_timeline_keep(debug);
}

static void notify(sage_debug *debug, sg_notification what)
{
    sage_engine *engine = debug->engine;
    switch (what) {
    case SG_SIM_CHANGED:
        set_world_probe(engine);
        debug->sim_changed = true;
        debug->ray_count = 0;
        break;
    case SG_FRAME_BEGIN:
        if (debug->steps_wanted) {
            debug->steps_wanted = engine->paused ? debug->steps_wanted - 1 : 0;
            sage_engine_step_once(engine);
        }
        restart_timeline(debug);
        break;
    case SG_BEFORE_STEP: restart_timeline(debug); break;
    case SG_AFTER_STEP: sg_timeline_keep(debug); break;
    case SG_FRAME_UPDATE: restart_timeline(debug); sg_shapes_draw(debug);
#ifndef __EMSCRIPTEN__ // a page draws the panels itself, and so need not download the font
        if (debug->desc.in_window) sg_window_update(debug);
#endif
        break;
    default: break;
    }
}

static void begin(sg_probe *probe, sg_phase phase)
{
    sg_profile_begin((sage_debug *)probe, phase);
}

static void end(sg_probe *probe, sg_phase phase)
{
    sg_profile_end((sage_debug *)probe, phase);
}

// Only behaviors' casts are kept, so that a frame with no step still shows the last step's.
static void cast(sg_probe *probe, sage_ray ray, const sage_hit *nearest)
{
    sage_debug *debug = (sage_debug *)probe;
    if (!debug->shown[SG_SHOW_RAYS] || !debug->engine->bound || !sg_sim_is_inside(debug->engine->bound))
        return;
    if (debug->ray_frame != debug->engine->frame.number) debug->ray_count = 0;
    debug->ray_frame = debug->engine->frame.number;
    if (debug->ray_count == SG_KEPT_RAYS) return;
    const sage_vec3 along =
        sage_vec3_scale(sage_vec3_normalize(ray.direction), nearest ? nearest->distance : ray.length);
    debug->rays[debug->ray_count++] =
        (sg_ray_trace){ray.origin, sage_vec3_add(ray.origin, along), nearest != NULL};
}

sage_debug *sage_debug_create(sage_engine *engine, const sage_debug_desc *desc, sage_error *error)
{
    sage_debug *debug = NULL;
    if (!desc || !desc->now)
        sage_error_set(error, SAGE_ERROR_INVALID, "the debug tools need a clock");
    else if (engine->probe)
        sage_error_set(error, SAGE_ERROR_EXISTS, "the engine already has debug tools");
    else if (engine->busy || sg_bus_is_busy(engine->bus))
        sage_error_set(error, SAGE_ERROR_REFUSED, "the debug tools cannot be made inside a callback");
    else if (!(debug = sage_allocate(&engine->app.allocator, 1, sizeof *debug)))
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the debug tools");
    if (!debug) return NULL;
    debug->probe = (sg_probe){begin, end, cast};
    debug->notify = notify;
    debug->engine = engine;
    debug->desc = *desc;
    engine->probe = &debug->probe;
    set_world_probe(engine);
    sg_presentation_set_state(engine, &sg_debug_presentation, debug);
    return debug;
}

void sage_debug_destroy(sage_debug *debug)
{
    if (!debug) return;
    sage_engine *engine = debug->engine;
    (void)sg_debug_show(debug, SAGE_PANEL_CONSOLE, false);
    (void)sg_debug_show(debug, SAGE_PANEL_INSPECTOR, false);
    (void)sage_bus_observe(engine->bus, NULL);
    sg_presentation_set_state(engine, &sg_debug_presentation, NULL);
    engine->probe = NULL;
    set_world_probe(engine);
    sg_timeline_clear(&debug->timeline);
    sg_profile_free(debug);
    SG_FREE(&engine->app.allocator, debug->rows);
    sage_free(&engine->app.allocator, debug);
}
