#ifndef SG_DEBUG_TOOLS_H
#define SG_DEBUG_TOOLS_H

#include "debug/presentation.h"
#include "state/engine.h"
#include "world/probe.h"
#include "world/world.h"

#include <sage/debug.h>
#include <sage/internal/history.h>

#include <jansson.h>

// What "show" and "hide" name: the panels, and then what is drawn in the world.
enum { SG_SHOW_COLLIDERS = SAGE_PANEL_COUNT, SG_SHOW_TRIGGERS, SG_SHOW_RAYS, SG_SHOW_COUNT };
extern const char *const sg_show_names[SG_SHOW_COUNT];

enum { SG_LOG_ROWS = 200, SG_FILTER_SIZE = 128, SG_KEPT_RAYS = 256 };

// The latest rows of a log.
typedef struct sg_log {
    sage_debug_row rows[SG_LOG_ROWS];
    size_t count; // ever added
} sg_log;

typedef struct sg_cost {
    const sage_behavior *behavior;
    double spent, mean; // seconds in this frame, and in recent ones
} sg_cost;

typedef struct sg_profile {
    double began[SG_PHASE_COUNT], spent[SG_PHASE_COUNT], mean[SG_PHASE_COUNT];
    uint64_t frames;
    SG_ARRAY(sg_cost) costs;
    sg_table cost_of; // by a behavior's address
    // A batch may catch up in the middle of an update, whose own time stops meanwhile.
    const sage_behavior *running[4];
    size_t depth;
    double since;
    bool tracing;
    double trace_began;
    SG_ARRAY(struct sg_span) spans;
} sg_profile;

// The state after each recent step.
typedef struct sg_timeline {
    sg_history history;
    uint64_t last_tick;
    size_t at; // in the history
    char filter[SG_FILTER_SIZE];
} sg_timeline;

typedef struct sg_ray_trace {
    sage_vec3 from, to;
    bool hit;
} sg_ray_trace;

struct sage_debug {
    sg_probe probe; // first, so that the engine's pointer to it is also one to this
    void (*notify)(sage_debug *debug, sg_notification what);
    sage_engine *engine;
    sage_debug_desc desc;
    sage_error error;
    bool shown[SG_SHOW_COUNT];
    bool sim_changed; // and the timeline has yet to start on the new one

    SG_ARRAY(sage_debug_row) rows; // the latest panel asked for
    sg_profile profile;
    sg_timeline timeline;
    sg_log console, events;
    char event_filter[SG_FILTER_SIZE];
    sage_ref selected;
    uint64_t steps_wanted;
    sg_ray_trace rays[SG_KEPT_RAYS];
    size_t ray_count;
    uint64_t ray_frame;

    char typed[SAGE_MAX_CONSOLE_LINE + 1], previous[SAGE_MAX_CONSOLE_LINE + 1];
    size_t scroll[SAGE_PANEL_COUNT];
};

// ---- debug.c ----

// Keeps the cause, and returns `status`.
sage_status sg_debug_fail(sage_debug *debug, sage_status status, const char *format, ...) SAGE_PRINTF(3);
sage_status sg_debug_adopt(sage_debug *debug, const sage_error *error);
// Turns collecting on or off to suit what is shown.
sage_status sg_debug_show(sage_debug *debug, int what, bool on);
sage_status sg_debug_observe(sage_debug *debug);
// Whether every word of the filter occurs in the text, ignoring case; a word that starts with "-" must not.
bool sg_filter_accepts(const char *filter, const char *text);

// ---- rows.c ----

// Adds to the panel being built. NULL if out of memory.
sage_debug_row *sg_row_add(sage_debug *debug, const char *label, const char *format, ...) SAGE_PRINTF(3);
void sg_row_heading(sage_debug *debug, const char *label, const char *value);
sage_debug_row *sg_log_add(sg_log *log, const char *label, const char *value);
void sg_debug_print(sage_debug *debug, const char *format, ...) SAGE_PRINTF(2);
// An observer's on_event.
void sg_events_note(void *user, const sage_event *event);
// Appends the value and releases it. Fails with MEMORY, also if it is NULL.
sage_status sg_debug_dump(sage_debug *debug, json_t *json, sage_writer *writer);

// ---- profile.c ----

void sg_profile_begin(sage_debug *debug, sg_phase phase);
void sg_profile_end(sage_debug *debug, sg_phase phase);
void sg_profile_enter(void *user, const sage_behavior *behavior);
void sg_profile_leave(void *user, const sage_behavior *behavior);
void sg_profile_rows(sage_debug *debug);
void sg_profile_free(sage_debug *debug);

// ---- timeline.c ----

void sg_timeline_clear(sg_timeline *timeline);
// Keeps the simulation as it is now, in place of any history from this tick on.
void sg_timeline_keep(sage_debug *debug);
uint64_t sg_timeline_tick(const sg_timeline *timeline, size_t index);
// Pauses, and puts the world back as it was.
sage_status sg_timeline_scrub(sage_debug *debug, uint64_t tick);
// Scrubs to the nearest earlier or later tick in which something that is watched changed.
sage_status sg_timeline_seek(sage_debug *debug, bool later);
// Prints every such change.
sage_status sg_timeline_list(sage_debug *debug);
void sg_timeline_rows(sage_debug *debug);

// ---- the rest ----

void sg_shapes_draw(sage_debug *debug);
// Takes the frame's keys and draws the panels.
void sg_window_update(sage_debug *debug);

#endif
