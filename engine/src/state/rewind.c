#include "state/engine.h"

void sg_rewind_init(sg_rewind *rewind, uint32_t reach, size_t bytes)
{
    rewind->reach = reach;
    rewind->history.most_states = (size_t)reach + 1;
    rewind->history.most_bytes = bytes ? bytes : SAGE_DEFAULT_REWIND_BYTES;
}

void sg_rewind_clear(sg_rewind *rewind)
{
    sg_history_clear(&rewind->history);
    rewind->behind = 0;
    rewind->replayed = false;
}

// A restore from elsewhere, such as a loaded save, makes the history useless.
static void notice_restores(sg_rewind *rewind, const sage_sim *sim)
{
    if (rewind->restores != sage_sim_restore_count(sim)) sg_rewind_clear(rewind);
    rewind->restores = sage_sim_restore_count(sim);
}

sage_status sg_rewind_begin(sg_rewind *rewind, sage_sim *sim, const sage_logger *logger)
{
    notice_restores(rewind, sim);
    return rewind->history.count ? SAGE_OK : sg_rewind_keep(rewind, sim, logger);
}

sage_status sg_rewind_keep(sg_rewind *rewind, sage_sim *sim, const sage_logger *logger)
{
    if (!rewind->reach) return SAGE_OK;
    const sage_status status = sg_history_keep(&rewind->history, sim);
    rewind->behind = status ? 0 : (uint32_t)rewind->history.count - 1;
    if (rewind->history.shortened && !rewind->warned) {
        sage_log(logger, SAGE_LOG_WARNING, SAGE_ERROR_LIMIT,
                 "rewinding reaches back %.1f s, which is less than rewind_seconds: the history has used up "
                 "the app's rewind_bytes, or the memory",
                 (double)rewind->behind * sage_sim_dt(sim));
        rewind->warned = true;
    }
    return status;
}

sage_status sg_rewind_go_back(sg_rewind *rewind, sage_sim *sim, bool *moved)
{
    notice_restores(rewind, sim);
    *moved = false;
    if (rewind->history.count < 2) return SAGE_OK;
    const sage_status status = sg_history_restore(&rewind->history, sim, rewind->history.count - 2);
    if (status) return status;
    sg_history_truncate(&rewind->history, sim, rewind->history.count - 1);
    rewind->restores = sage_sim_restore_count(sim);
    rewind->behind--;
    *moved = true;
    return SAGE_OK;
}

void sg_rewind_follow_replay(sg_rewind *rewind, bool restored)
{
    rewind->replayed = restored;
    if (restored && rewind->behind) rewind->behind--;
    if (!restored && rewind->behind < rewind->reach) rewind->behind++;
}

void sage_engine_set_rewinding(sage_engine *engine, bool on)
{
    if (on && !engine->rewind.reach) {
        sage_log(&engine->app.logger, SAGE_LOG_WARNING, SAGE_ERROR_INVALID,
                 "there is no history to rewind: set the app's rewind_seconds");
    }
    engine->rewind.wanted = on && engine->rewind.reach && !engine->replay && !engine->match.client;
}

bool sage_engine_is_rewinding(const sage_engine *engine)
{
    return engine->rewind.wanted || engine->rewind.replayed;
}

float sage_engine_rewind_left(const sage_engine *engine)
{
    return (float)engine->rewind.behind / (float)engine->app.step_rate;
}
