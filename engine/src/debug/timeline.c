// Recent ticks, and what changed in each.
#include "debug/tools.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LISTED_CHANGES = 150, MOST_BYTES = 256 << 20 };

uint64_t sg_timeline_tick(const sg_timeline *timeline, size_t index)
{
    return index < timeline->history.count ? timeline->last_tick + 1 - timeline->history.count + index : 0;
}

void sg_timeline_clear(sg_timeline *timeline)
{
    sg_history_clear(&timeline->history);
    timeline->at = 0;
}

void sg_timeline_keep(sage_debug *debug)
{
    sg_timeline *timeline = &debug->timeline;
    sg_history *history = &timeline->history;
    sage_sim *sim = debug->engine->bound;
    if (!sim || !debug->shown[SAGE_PANEL_TIMELINE]) return;
    history->most_states = SAGE_TIMELINE_TICKS + 1;
    history->most_bytes = MOST_BYTES;
    // Ticks stay consecutive, so a jump forward, as when a save is loaded, starts afresh.
    const uint64_t tick = sage_sim_tick(sim), first = sg_timeline_tick(timeline, 0);
    sg_history_truncate(history, sim,
                        tick > first && tick <= timeline->last_tick + 1 ? (size_t)(tick - first) : 0);
    (void)sg_history_keep(history, sim);
    timeline->last_tick = tick;
    timeline->at = history->count ? history->count - 1 : 0;
}

static sage_status require_history(sage_debug *debug)
{
    if (debug->timeline.history.count && debug->engine->bound) return SAGE_OK;
    return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "the timeline is empty: \"show timeline\" starts it");
}

sage_status sg_timeline_scrub(sage_debug *debug, uint64_t tick)
{
    sg_timeline *timeline = &debug->timeline;
    sage_engine *engine = debug->engine;
    if (require_history(debug)) return debug->error.status;
    const uint64_t first = sg_timeline_tick(timeline, 0);
    if (tick < first || tick - first >= timeline->history.count)
        return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "the timeline has ticks %" PRIu64 " to %" PRIu64,
                             first, first + timeline->history.count - 1);
    const size_t index = (size_t)(tick - first);
    // A replay or a match owns its world, so there only the list of changes moves.
    if (!engine->replay && !engine->match.client &&
        sg_history_restore(&timeline->history, engine->bound, index))
        return sg_debug_adopt(debug, sage_sim_error(engine->bound));
    timeline->at = index;
    debug->steps_wanted = 0;
    return sage_engine_pause(engine) ? sg_debug_adopt(debug, sage_engine_error(engine)) : SAGE_OK;
}

typedef enum use { COUNT, SHOW, PRINT } use;

typedef struct listing {
    sage_debug *debug;
    use purpose;
    size_t found, most;
} listing;

static bool list_change(void *user, const sage_difference *change)
{
    listing *job = user;
    sage_debug *debug = job->debug;
    if (!change->entity && strcmp(change->field, "tick") == 0) return true;
    // The entity may be gone by now, or its id another's.
    const sage_entity entity = sage_sim_entity(debug->engine->bound, change->entity);
    const sage_class *declared = sage_entity_class(entity);
    const char *chosen_id = declared && change->class_name && strcmp(declared->name, change->class_name) == 0
                                ? sage_entity_chosen_id(entity)
                                : NULL;
    char who[2 * SAGE_NAME_SIZE] = "world", label[SAGE_MESSAGE_SIZE];
    if (chosen_id)
        snprintf(who, sizeof who, "%s", chosen_id);
    else if (change->class_name)
        snprintf(who, sizeof who, "%s#%llu", change->class_name, change->entity);
    snprintf(label, sizeof label, "%s %s%s%s", who, change->behavior ? change->behavior : "",
             change->behavior ? "." : "", change->field);
    if (!sg_filter_accepts(debug->timeline.filter, label)) return true;

    sage_debug_row *row = NULL;
    if (job->purpose == SHOW) row = sg_row_add(debug, label, "%s -> %s", change->before, change->after);
    if (row && change->entity) snprintf(row->command, sizeof row->command, "select #%llu", change->entity);
    if (job->purpose == PRINT)
        sg_debug_print(debug, "tick %" PRIu64 ": %s: %s -> %s", change->tick, label, change->before,
                       change->after);
    return ++job->found < job->most;
}

// What the step that led to this snapshot changed.
static void list_changes(listing *job, size_t index)
{
    sage_debug *debug = job->debug;
    if (index) (void)sg_history_diff(&debug->timeline.history, debug->engine->bound, index, list_change, job);
}

sage_status sg_timeline_seek(sage_debug *debug, bool later)
{
    const sg_timeline *timeline = &debug->timeline;
    if (require_history(debug)) return debug->error.status;
    listing job = {debug, COUNT, 0, 1};
    for (size_t index = timeline->at; later ? ++index < timeline->history.count : index-- > 1;) {
        list_changes(&job, index);
        if (job.found) return sg_timeline_scrub(debug, sg_timeline_tick(timeline, index));
    }
    return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "nothing that is watched changes %s tick %" PRIu64,
                         later ? "after" : "before", sg_timeline_tick(timeline, timeline->at));
}

sage_status sg_timeline_list(sage_debug *debug)
{
    if (require_history(debug)) return debug->error.status;
    listing job = {debug, PRINT, 0, LISTED_CHANGES};
    for (size_t index = 1; index < debug->timeline.history.count && job.found < job.most; index++)
        list_changes(&job, index);
    if (!job.found) sg_debug_print(debug, "nothing that is watched has changed");
    if (job.found == job.most) sg_debug_print(debug, "there may be more: narrow it with \"watch\"");
    return SAGE_OK;
}

void sg_timeline_rows(sage_debug *debug)
{
    const sg_timeline *timeline = &debug->timeline;
    if (!timeline->history.count) return;
    char label[SAGE_NAME_SIZE], value[2 * SG_FILTER_SIZE];
    snprintf(label, sizeof label, "tick %" PRIu64, sg_timeline_tick(timeline, timeline->at));
    snprintf(value, sizeof value, "of %" PRIu64 " to %" PRIu64 "%s%s", sg_timeline_tick(timeline, 0),
             sg_timeline_tick(timeline, timeline->history.count - 1), *timeline->filter ? ", watching " : "",
             timeline->filter);
    sg_row_heading(debug, label, value);
    list_changes(&(listing){debug, SHOW, 0, LISTED_CHANGES}, timeline->at);
}
