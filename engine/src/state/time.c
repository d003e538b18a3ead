// Pausing, single steps and the time scale.
#include "state/engine.h"

bool sage_engine_is_running(const sage_engine *engine)
{
    return engine->running;
}

bool sage_engine_is_paused(const sage_engine *engine)
{
    return engine->paused;
}

sage_status sg_engine_set_flag(sage_engine *engine, bool *flag, bool value, const sage_event_type *type)
{
    const sage_status status = *flag == value ? SAGE_OK : sg_engine_post(engine, "game", type, NULL);
    if (!status) *flag = value;
    return status;
}

sage_status sage_engine_pause(sage_engine *engine)
{
    return sg_engine_set_flag(engine, &engine->paused, true, &sage_game_paused);
}

sage_status sage_engine_resume(sage_engine *engine)
{
    return sg_engine_set_flag(engine, &engine->paused, false, &sage_game_resumed);
}

void sage_engine_step_once(sage_engine *engine)
{
    engine->step_once = engine->paused;
}

sage_status sage_engine_set_time_scale(sage_engine *engine, double scale)
{
    if (!isfinite(scale) || scale < 0) {
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "a time scale must be finite and not negative");
    }
    engine->time_scale = scale;
    return SAGE_OK;
}
