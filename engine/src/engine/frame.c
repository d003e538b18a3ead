// One frame, and the callbacks that a game adds to it.
#include "data/data.h"
#include "engine/engine.h"
#include "input/input.h"
#include "saves/saves.h"

#include <sage/internal/assets.h>
#include <sage/internal/draw_list.h>
#include <sage/internal/failures.h>

typedef struct sg_engine_callback {
    uint64_t handle;
    sage_frame_callback *call; // NULL once removed, until the list is next walked
    void *user;
    bool each_step;
} hook;

static uint64_t add_hook(sage_engine *engine, hook added)
{
    if (!added.call) {
        sg_engine_raise(engine, SAGE_ERROR_INVALID, "the callback is NULL");
        return 0;
    }
    added.handle = engine->last_handle + 1;
    if (SG_APPEND(&engine->app.allocator, engine->callbacks, added)) return ++engine->last_handle;
    sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for a callback");
    return 0;
}

uint64_t sage_engine_on_frame(sage_engine *engine, sage_frame_callback *callback, void *user)
{
    return add_hook(engine, (hook){.call = callback, .user = user});
}

uint64_t sage_engine_on_step(sage_engine *engine, sage_frame_callback *callback, void *user)
{
    return add_hook(engine, (hook){.call = callback, .user = user, .each_step = true});
}

void sage_engine_remove_callback(sage_engine *engine, uint64_t handle)
{
    hook *hooks = engine->callbacks.items;
    for (size_t i = 0; i < engine->callbacks.count; i++) {
        if (hooks[i].handle == handle) hooks[i].call = NULL;
    }
}

static void run_hooks(sage_engine *engine, bool each_step)
{
    hook *hooks = engine->callbacks.items;
    size_t count = 0;
    for (size_t i = 0; i < engine->callbacks.count; i++) {
        if (hooks[i].call) hooks[count++] = hooks[i];
    }
    engine->callbacks.count = count;
    for (size_t i = 0; i < count; i++) {
        const hook next = engine->callbacks.items[i]; // a callback may move the list
        if (next.call && next.each_step == each_step) next.call(engine, next.user, &engine->frame);
    }
}

void sg_engine_begin_step(sage_engine *engine, bool may_be_last)
{
    if (may_be_last) sg_presentations_notify(engine, SG_BEFORE_LAST_STEP);
    sg_presentations_notify(engine, SG_BEFORE_STEP);
    sg_probe_begin(engine->probe, SG_PHASE_STEP);
}

void sg_engine_end_step(sage_engine *engine)
{
    sg_probe_end(engine->probe, SG_PHASE_STEP);
    sg_presentations_notify(engine, SG_AFTER_STEP);
}

void sg_engine_run_step_callbacks(sage_engine *engine)
{
    run_hooks(engine, true);
}

static sg_step_result live_step(sage_engine *engine, uint32_t steps_left)
{
    sage_sim *sim = engine->sim;
    if (!sim) return SG_STEP_IDLE;
    sg_rewind *rewind = &engine->rewind;
    const sage_logger *logger = &engine->app.logger;
    if (rewind->wanted && rewind->reach) {
        bool moved;
        if (sg_rewind_go_back(rewind, sim, &moved)) sg_engine_note(engine, sage_sim_error(sim));
        return moved ? SG_STEP_REWOUND : SG_STEP_IDLE;
    }
    sg_input_before_step(engine->input, steps_left, NULL);
    if (sg_rewind_begin(rewind, sim, logger)) sg_engine_note(engine, sage_sim_error(sim));
    const sage_status status = sage_sim_step(sim);
    if (status) sg_engine_note_outcome(engine, status, sage_sim_error(sim));
    if (sg_rewind_keep(rewind, sim, logger)) sg_engine_note(engine, sage_sim_error(sim));
    return SG_STEP_RAN;
}

// Returns whether any step drained the bus.
static bool run_steps(sage_engine *engine, double elapsed)
{
    const bool forced = engine->paused && engine->step_once;
    engine->step_once = false;
    sage_advance advance = {.steps = forced, .fraction = engine->clock.fraction};
    // Bounded, so that a huge scale is dropped time and not an overflow.
    const double paid = sage_min(elapsed * engine->time_scale, 1e12);
    // With no step to pay for, a running fraction would draw the latest one's motion over and over.
    const bool waiting = engine->paused || sg_levels_hold_steps(engine);
    if (!waiting) sg_clock_advance(&engine->clock, paid, &advance, NULL);
    engine->frame.fraction = advance.fraction;
    engine->frame.dropped_seconds = advance.dropped_seconds;

    bool drained = false;
    for (uint32_t i = 0; i < advance.steps && engine->running && (forced || !engine->paused); i++) {
        if (sg_levels_hold_steps(engine)) break;
        sg_engine_begin_step(engine, i + 1 == advance.steps);
        const sg_step_result outcome =
            engine->replay ? sg_engine_replay_step(engine) : live_step(engine, advance.steps - i);
        sg_engine_end_step(engine);
        if (outcome == SG_STEP_IDLE) continue;
        engine->frame.steps++;
        drained = outcome == SG_STEP_RAN;
        if (drained) run_hooks(engine, true);
    }
    const bool rewinding = engine->rewind.wanted && engine->rewind.reach;
    if (engine->paused || engine->time_scale == 0 || engine->replay || rewinding)
        sg_input_drop_motion(engine->input);
    return drained;
}

sage_status sage_engine_frame(sage_engine *engine, double elapsed_seconds)
{
    if (engine->busy || sg_bus_is_busy(engine->bus)) {
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED, "a frame cannot start from inside a callback");
    }
    if (!isfinite(elapsed_seconds) || elapsed_seconds < 0) {
        // Clears the bus's failures, or the last frame's would be taken for this one's.
        sg_failures_end_gathering(sg_failures_begin_gathering(engine->bus));
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "elapsed time must be finite and not negative");
    }
    if (!engine->running) return SAGE_OK;

    engine->busy++;
    sg_probe_begin(engine->probe, SG_PHASE_FRAME);
    const sg_gathering failures = sg_failures_begin_gathering(engine->bus);
    engine->frame_error.status = SAGE_OK;
    engine->frame = (sage_frame){.number = engine->frame.number + 1,
                                 .elapsed = elapsed_seconds,
                                 .seconds = engine->frame.seconds + elapsed_seconds};
    const sage_display_size size = sage_engine_display_size(engine);
    sg_canvas_begin(engine->canvas, size.width, size.height, size.pixel_ratio);
    sg_input_set_picture(engine->input, (sage_vec2){size.width, size.height});
    sg_presentations_notify(engine, SG_FRAME_BEGIN);

    sg_assets_update(engine->assets);
    sg_data_update(engine);
    sg_levels_update(engine);
    // An action would reach entities that have been copied already, so it waits for the new world.
    if (sg_levels_are_carrying(engine->levels))
        sg_input_wait(engine->input);
    else
        sg_input_route(engine->input, engine->replay || engine->match.client);
    if (engine->match.client) {
        sg_match_frame(engine, elapsed_seconds);
    } else if (!run_steps(engine, elapsed_seconds) || engine->replay) {
        // A replayed step delivers the recording's events, so live ones need a drain of their own.
        sg_engine_drain(engine);
    }
    run_hooks(engine, false);
    sg_saves_update(engine);
    sg_presentations_notify(engine, SG_FRAME_UPDATE);
    sg_probe_begin(engine->probe, SG_PHASE_RENDER);
    sg_presentations_notify(engine, SG_FRAME_DRAW);
    sg_probe_end(engine->probe, SG_PHASE_RENDER);
    sg_probe_end(engine->probe, SG_PHASE_FRAME);

    sg_failures_end_gathering(failures);
    engine->busy--;
    return engine->frame_error.status ? sg_engine_adopt(engine, &engine->frame_error) : SAGE_OK;
}
