// Where a frame's time goes: the stats panel, and traces.
#include "debug/tools.h"

#include <sage/internal/engine.h>

#include <inttypes.h>
#include <stdlib.h>

// A phase that ran, or a behavior's total in one frame.
typedef struct sg_span {
    const char *name;
    double start, seconds;
    bool total;
} span;

// Frames that the means reach back over, roughly.
#define MEMORY 30

static const char *const phase_names[SG_PHASE_COUNT] = {"frame", "step", "physics", "render"};

static bool is_on(const sage_debug *debug)
{
    return debug->shown[SAGE_PANEL_STATS] || debug->profile.tracing;
}

static double now(const sage_debug *debug)
{
    return debug->desc.now(debug->desc.user);
}

static void trace(sage_debug *debug, span done)
{
    sg_profile *profile = &debug->profile;
    if (!profile->tracing) return;
    if (profile->spans.count < SAGE_MAX_TRACE_SPANS &&
        SG_APPEND(&debug->engine->app.allocator, profile->spans, done))
        return;
    profile->tracing = false;
    sg_debug_print(debug, "the trace is full, and has stopped");
}

void sg_profile_begin(sage_debug *debug, sg_phase phase)
{
    // Only whole frames count, or the part of one would be added to the next.
    const bool whole = phase == SG_PHASE_FRAME || !isnan(debug->profile.began[SG_PHASE_FRAME]);
    debug->profile.began[phase] = whole && is_on(debug) ? now(debug) : NAN;
}

static void close_frame(sage_debug *debug)
{
    sg_profile *profile = &debug->profile;
    if (profile->frames < MEMORY) profile->frames++;
    const double share = 1 / (double)profile->frames;
    for (size_t i = 0; i < SG_PHASE_COUNT; i++) {
        profile->mean[i] += (profile->spent[i] - profile->mean[i]) * share;
        profile->spent[i] = 0;
    }
    sg_cost *costs = profile->costs.items;
    for (size_t i = 0; i < profile->costs.count; i++) {
        trace(debug, (span){costs[i].behavior->name, profile->began[SG_PHASE_FRAME], costs[i].spent, true});
        costs[i].mean += (costs[i].spent - costs[i].mean) * share;
        costs[i].spent = 0;
    }
}

void sg_profile_end(sage_debug *debug, sg_phase phase)
{
    sg_profile *profile = &debug->profile;
    if (isnan(profile->began[phase])) return; // it was off when the phase began
    const double seconds = now(debug) - profile->began[phase];
    profile->spent[phase] += seconds;
    trace(debug, (span){phase_names[phase], profile->began[phase], seconds, false});
    if (phase == SG_PHASE_FRAME) close_frame(debug);
}

static sg_cost *cost_of(sage_debug *debug, const sage_behavior *behavior)
{
    sg_profile *profile = &debug->profile;
    const sage_allocator *allocator = &debug->engine->app.allocator;
    const uint64_t key = sage_hash_u64(0, (uintptr_t)behavior);
    size_t index;
    if (sg_table_get(&profile->cost_of, key, &index)) return profile->costs.items + index;
    index = profile->costs.count;
    if (!SG_RESERVE(allocator, profile->costs, index + 1) ||
        !sg_table_put(&profile->cost_of, allocator, key, index))
        return NULL;
    SG_PUSH(profile->costs) = (sg_cost){.behavior = behavior};
    return &SG_LAST(profile->costs);
}

// Gives the time since the last change to whichever behavior was running.
static void charge(sage_debug *debug)
{
    sg_profile *profile = &debug->profile;
    const double time = now(debug);
    const bool known = profile->depth && profile->depth <= SAGE_COUNT(profile->running);
    sg_cost *cost = known ? cost_of(debug, profile->running[profile->depth - 1]) : NULL;
    if (cost) cost->spent += time - profile->since;
    profile->since = time;
}

void sg_profile_enter(void *user, const sage_behavior *behavior)
{
    sage_debug *debug = user;
    charge(debug);
    if (debug->profile.depth < SAGE_COUNT(debug->profile.running))
        debug->profile.running[debug->profile.depth] = behavior;
    debug->profile.depth++;
}

void sg_profile_leave(void *user, const sage_behavior *behavior)
{
    (void)behavior;
    sage_debug *debug = user;
    charge(debug);
    debug->profile.depth--;
}

static void count_states(void *total, const sage_id *ids, const void *states, size_t count)
{
    (void)ids;
    (void)states;
    *(size_t *)total += count;
}

static void count_rows(sage_debug *debug)
{
    sage_engine *engine = debug->engine;
    sage_sim *sim = engine->bound;
    if (sim) {
        size_t nodes = 0, bodies = 0;
        sg_sim_visit(sim, &sage_node, count_states, &nodes);
        sg_sim_visit(sim, &sage_body, count_states, &bodies);
        sg_row_add(debug, "tick", "%" PRIu64, sage_sim_tick(sim));
        sg_row_add(debug, "entities", "%zu", sage_sim_find(sim, (sage_query){0}, NULL, 0));
        sg_row_add(debug, "nodes", "%zu", nodes);
        sg_row_add(debug, "bodies", "%zu", bodies);
    }
    const sage_bus_stats bus = sage_bus_get_stats(engine->bus);
    sg_row_add(debug, "events", "%" PRIu64 " delivered, %" PRIu64 " dropped", bus.delivered, bus.dropped);
    const sg_display *display = engine->platform.display;
    if (display && display->draw_calls)
        sg_row_add(debug, "draw calls", "%u", display->draw_calls(display->user));
}

static bool costs_more(const sg_cost *a, const sg_cost *b)
{
    return a->mean != b->mean ? a->mean > b->mean : a < b;
}

void sg_profile_rows(sage_debug *debug)
{
    const sg_profile *profile = &debug->profile;
    for (size_t i = 0; i < SG_PHASE_COUNT; i++)
        sg_row_add(debug, phase_names[i], "%.3f ms", profile->mean[i] * 1e3);
    count_rows(debug);
    if (profile->costs.count) sg_row_heading(debug, "behaviors", "in a frame");
    const sg_cost *costs = profile->costs.items, *previous = NULL;
    for (size_t listed = 0; listed < profile->costs.count; listed++) {
        const sg_cost *next = NULL;
        for (const sg_cost *cost = costs; cost != costs + profile->costs.count; cost++)
            if ((!previous || costs_more(previous, cost)) && (!next || costs_more(cost, next))) next = cost;
        if (!next) break;
        sg_row_add(debug, next->behavior->name, "%.3f ms", next->mean * 1e3);
        previous = next;
    }
}

// Times are microseconds. A phase is a complete event, and a behavior's total a counter.
static json_t *span_json(const span *done, double origin)
{
    const double start = (done->start - origin) * 1e6;
    if (done->total)
        return json_pack("{sssssfsis{sf}}", "name", done->name, "ph", "C", "ts", start, "pid", 1, "args",
                         "ms", done->seconds * 1e3);
    return json_pack("{sssssfsfsisi}", "name", done->name, "ph", "X", "ts", start, "dur", done->seconds * 1e6,
                     "pid", 1, "tid", 1);
}

sage_status sage_debug_export_trace(sage_debug *debug, sage_writer *writer)
{
    // One event at a time: a whole trace as JSON values would take far more memory than its text.
    static const char opening[] = "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[";
    const size_t start = writer->size;
    const span *spans = debug->profile.spans.items;
    sage_write_bytes(writer, opening, sizeof opening - 1);
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && i < debug->profile.spans.count; i++) {
        if (i) sage_write_u8(writer, ',');
        status = sg_debug_dump(debug, span_json(&spans[i], debug->profile.trace_began), writer);
    }
    sage_write_bytes(writer, "]}", 2);
    if (!status && !writer->failed) return SAGE_OK;
    writer->size = start;
    return sg_debug_fail(debug, SAGE_ERROR_MEMORY, "out of memory for the trace");
}

void sg_profile_free(sage_debug *debug)
{
    const sage_allocator *allocator = &debug->engine->app.allocator;
    SG_FREE(allocator, debug->profile.costs);
    SG_FREE(allocator, debug->profile.spans);
    sg_table_free(&debug->profile.cost_of, allocator);
}
