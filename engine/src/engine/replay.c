// Recording and replay. The core keeps the log; this file steps it in frames and loads its levels.
#include "engine/engine.h"
#include "input/input.h"

#include <string.h>

static void end_recording_or_replay(sage_engine *engine, sage_tape_mode mode)
{
    if (engine->replay) {
        sage_replay_destroy(engine->replay);
        sg_rewind_clear(&engine->rewind);
        if (engine->tape.mode == SAGE_TAPE_REPLAYING) sg_levels_cancel_activation(engine);
        sg_input_sim_changed(engine->input);
    }
    sage_recorder_destroy(engine->recorder);
    engine->replay = NULL;
    engine->recorder = NULL;
    engine->tape.mode = mode;
}

sage_status sage_engine_stop_tape(sage_engine *engine)
{
    if (sg_bus_is_busy(engine->bus)) {
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED,
                               "a recording or replay cannot end inside an event callback");
    }
    end_recording_or_replay(engine, SAGE_TAPE_IDLE);
    return SAGE_OK;
}

sage_status sage_engine_record(sage_engine *engine)
{
    sage_recorder *recorder = sage_recorder_create(engine->bus);
    if (!recorder) return sg_engine_adopt(engine, sage_bus_error(engine->bus));
    engine->recorder = recorder;
    engine->tape = (sage_tape){.mode = SAGE_TAPE_RECORDING};
    return SAGE_OK;
}

sage_status sage_engine_export_recording(sage_engine *engine, sage_writer *writer)
{
    if (!engine->recorder) return sg_engine_raise(engine, SAGE_ERROR_INVALID, "nothing is being recorded");
    if (sage_recorder_export(engine->recorder, writer))
        return sg_engine_adopt(engine, sage_bus_error(engine->bus));
    return SAGE_OK;
}

static void follow_replay(sage_engine *engine)
{
    const sage_replay *replay = engine->replay;
    engine->tape = (sage_tape){.mode = SAGE_TAPE_REPLAYING,
                               .position = sage_replay_position(replay),
                               .length = sage_replay_length(replay),
                               .unverified = sage_replay_is_unverified(replay),
                               .skipped = sage_replay_skipped(replay)};
}

sage_status sage_engine_replay(sage_engine *engine, const void *bytes, size_t size)
{
    sage_replay *replay = sage_replay_create(engine->bus, bytes, size);
    if (!replay) return sg_engine_adopt(engine, sage_bus_error(engine->bus));
    engine->replay = replay;
    follow_replay(engine);
    engine->rewind.wanted = false;
    sg_rewind_clear(&engine->rewind);
    sg_levels_cancel_activation(engine);
    return SAGE_OK;
}

sage_tape sage_engine_tape(const sage_engine *engine)
{
    return engine->tape;
}

// The event is delivered while the replay still keeps live events from the entities, so that the final hash
// is the recording's.
static void finish(sage_engine *engine, sage_tape_mode mode, const sage_event_type *type, const void *payload)
{
    engine->tape.mode = mode;
    if (sage_engine_pause(engine) || sg_engine_post(engine, "replay", type, payload)) {
        sg_engine_note(engine, &engine->error);
    }
    sg_levels_cancel_activation(engine);
    sg_engine_drain(engine);
    end_recording_or_replay(engine, mode);
}

// Ends the replay with a failure.
static void fail(sage_engine *engine, const sage_error *error)
{
    sage_replay_failure failure;
    memcpy(failure.message, error->message, sizeof failure.message);
    sg_engine_note_fault(engine, error);
    finish(engine, SAGE_TAPE_FAILED, &sage_replay_failed, &failure);
}

static void level_settled(sage_engine *engine, const sage_error *error)
{
    if (error && engine->replay) fail(engine, error);
}

static void fetch_level(sage_engine *engine)
{
    const char *name = sage_replay_level(engine->replay), *current = sage_engine_level(engine);
    sage_status status;
    if (!*name) {
        status = sg_engine_raise(engine, SAGE_ERROR_MISMATCH,
                                 "the recording names no level: rebuild its simulation before replaying it");
    } else if (current && strcmp(current, name) == 0) {
        status = sg_engine_raise(engine, SAGE_ERROR_MISMATCH, "level \"%s\" built no simulation to replay in",
                                 name);
    } else {
        status =
            sg_levels_request(engine, name, (sg_activation){.unload_old = true, .settled = level_settled});
    }
    if (status) fail(engine, &engine->error);
}

sg_step_result sg_engine_replay_step(sage_engine *engine)
{
    if (engine->levels->next.level) return SG_STEP_IDLE;
    const sage_replay_result result = sage_replay_step(engine->replay);
    follow_replay(engine);
    switch (result) {
    case SAGE_REPLAY_STEPPED:
        sg_engine_note_outcome(engine, SAGE_OK, NULL);
        sg_rewind_follow_replay(&engine->rewind, false);
        return SG_STEP_RAN;
    case SAGE_REPLAY_NEEDS_LEVEL: fetch_level(engine); break;
    case SAGE_REPLAY_FINISHED: finish(engine, SAGE_TAPE_FINISHED, &sage_replay_finished, NULL); break;
    case SAGE_REPLAY_FAILED: fail(engine, sage_bus_error(engine->bus)); break;
    case SAGE_REPLAY_RESTORED: sg_rewind_follow_replay(&engine->rewind, true); return SG_STEP_REWOUND;
    }
    return SG_STEP_IDLE;
}
