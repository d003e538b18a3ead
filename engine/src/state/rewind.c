#include "state/engine.h"

void sg_rewind_destroy(sg_rewind *rewind, const sage_allocator *allocator)
{
    sage_snapshot **snapshots = rewind->snapshots.items;
    for (size_t i = 0; i < rewind->snapshots.capacity; i++) sage_snapshot_destroy(snapshots[i]);
    SG_FREE(allocator, rewind->snapshots);
}

void sg_rewind_clear(sg_rewind *rewind)
{
    rewind->behind = 0;
    rewind->filled = rewind->replayed = false;
}

// A restore from elsewhere, such as a loaded save, makes the history useless.
static void notice_restores(sg_rewind *rewind, const sage_sim *sim)
{
    if (rewind->restores != sage_sim_restore_count(sim)) sg_rewind_clear(rewind);
    rewind->restores = sage_sim_restore_count(sim);
}

sage_status sg_rewind_begin(sg_rewind *rewind, sage_sim *sim, const sage_allocator *allocator)
{
    notice_restores(rewind, sim);
    return rewind->filled ? SAGE_OK : sg_rewind_keep(rewind, sim, allocator);
}

sage_status sg_rewind_keep(sg_rewind *rewind, sage_sim *sim, const sage_allocator *allocator)
{
    if (!rewind->reach) return SAGE_OK;
    const uint32_t size = rewind->reach + 1, index = (rewind->newest + 1) % size;
    if (!SG_RESERVE_ZEROED(allocator, rewind->snapshots, size)) {
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory for the rewind history");
    }
    sage_snapshot **snapshot = rewind->snapshots.items + index;
    if (!*snapshot) *snapshot = sage_snapshot_create(sim);
    const sage_status status = *snapshot ? sage_sim_snapshot(sim, *snapshot) : SAGE_ERROR_MEMORY;
    if (status) {
        sg_rewind_clear(rewind);
        return status;
    }
    if (rewind->filled && rewind->behind < rewind->reach) rewind->behind++;
    rewind->newest = index;
    rewind->filled = true;
    return SAGE_OK;
}

sage_status sg_rewind_go_back(sg_rewind *rewind, sage_sim *sim, bool *moved)
{
    notice_restores(rewind, sim);
    *moved = false;
    if (!rewind->behind) return SAGE_OK;
    const uint32_t index = (rewind->newest + rewind->reach) % (rewind->reach + 1);
    const sage_status status = sage_sim_restore(sim, rewind->snapshots.items[index]);
    if (status) return status;
    rewind->restores = sage_sim_restore_count(sim);
    rewind->newest = index;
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
