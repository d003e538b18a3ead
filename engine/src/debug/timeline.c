// Recent ticks, and what changed in each.
#include "debug/tools.h"

#include "physics/physics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    RING = SAGE_TIMELINE_TICKS + 1,
    LISTED_CHANGES = 150,
    MOST_BYTES = 256 << 20,
    BYTES_BESIDE_STATE = 32
};

static sage_snapshot *snapshot_at(const sg_timeline *timeline, size_t index)
{
    return timeline->snapshots[(timeline->first + index) % RING];
}

uint64_t sg_timeline_tick(const sg_timeline *timeline, size_t index)
{
    return index < timeline->count ? sage_snapshot_tick(snapshot_at(timeline, index)) : 0;
}

static void release(sg_timeline *timeline, size_t ring_index)
{
    sage_snapshot_destroy(timeline->snapshots[ring_index]);
    timeline->snapshots[ring_index] = NULL;
    timeline->bytes -= timeline->sizes[ring_index];
    timeline->sizes[ring_index] = 0;
}

void sg_timeline_clear(sg_timeline *timeline)
{
    for (size_t i = 0; i < RING; i++) release(timeline, i);
    timeline->first = timeline->count = timeline->at = 0;
}

// About how many bytes the snapshot just taken holds.
static size_t snapshot_size(sage_sim *sim)
{
    const sg_physics *physics = sg_physics_of(sim);
    size_t bytes = physics ? sg_physics_saved_size(physics) : 0;
    const sage_class *type;
    for (size_t i = 0; (type = sage_schema_class_at(sage_sim_schema(sim), i)); i++) {
        size_t each = BYTES_BESIDE_STATE;
        for (const sage_behavior *const *behavior = type->behaviors; behavior && *behavior; behavior++)
            each += (*behavior)->state ? (*behavior)->state->size : 0;
        bytes += each * sage_sim_find(sim, (sage_query){.class_name = type->name}, NULL, 0);
    }
    return bytes;
}

// Two ticks always stay, since a change is the difference between two.
static void fit_memory(sg_timeline *timeline)
{
    for (size_t spare = timeline->count; timeline->bytes > MOST_BYTES && spare < RING; spare++)
        release(timeline, (timeline->first + spare) % RING);
    for (; timeline->bytes > MOST_BYTES && timeline->count > 2; timeline->count--) {
        release(timeline, timeline->first);
        timeline->first = (timeline->first + 1) % RING;
    }
}

void sg_timeline_keep(sage_debug *debug)
{
    sg_timeline *timeline = &debug->timeline;
    sage_sim *sim = debug->engine->bound;
    if (!sim || !debug->shown[SAGE_PANEL_TIMELINE]) return;
    const uint64_t tick = sage_sim_tick(sim);
    while (timeline->count && sg_timeline_tick(timeline, timeline->count - 1) >= tick) timeline->count--;
    // Ticks stay consecutive, so a jump forward, as when a save is loaded, starts afresh.
    if (timeline->count && sg_timeline_tick(timeline, timeline->count - 1) + 1 != tick) timeline->count = 0;
    if (timeline->count == RING) {
        timeline->first = (timeline->first + 1) % RING;
        timeline->count--;
    }
    const size_t ring_index = (timeline->first + timeline->count) % RING;
    sage_snapshot **slot = &timeline->snapshots[ring_index];
    if (!*slot) *slot = sage_snapshot_create(sim);
    if (*slot && !sage_sim_snapshot(sim, *slot)) {
        const size_t size = snapshot_size(sim), before = timeline->sizes[ring_index];
        timeline->sizes[ring_index] = size > before ? size : before;
        timeline->bytes += timeline->sizes[ring_index] - before;
        timeline->count++;
        fit_memory(timeline);
    }
    timeline->at = timeline->count ? timeline->count - 1 : 0;
}

static sage_status require_history(sage_debug *debug)
{
    if (debug->timeline.count && debug->engine->bound) return SAGE_OK;
    return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "the timeline is empty: \"show timeline\" starts it");
}

sage_status sg_timeline_scrub(sage_debug *debug, uint64_t tick)
{
    sg_timeline *timeline = &debug->timeline;
    sage_engine *engine = debug->engine;
    if (require_history(debug)) return debug->error.status;
    const uint64_t first = sg_timeline_tick(timeline, 0);
    if (tick < first || tick - first >= timeline->count)
        return sg_debug_fail(debug, SAGE_ERROR_NOT_FOUND, "the timeline has ticks %" PRIu64 " to %" PRIu64,
                             first, first + timeline->count - 1);
    const size_t index = (size_t)(tick - first);
    // A replay or a match owns its world, so there only the list of changes moves.
    if (!engine->replay && !engine->match.client &&
        sage_sim_restore(engine->bound, snapshot_at(timeline, index)))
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
    const sg_timeline *timeline = &job->debug->timeline;
    if (index)
        (void)sage_snapshot_diff(snapshot_at(timeline, index - 1), snapshot_at(timeline, index), list_change,
                                 job, NULL);
}

sage_status sg_timeline_seek(sage_debug *debug, bool later)
{
    const sg_timeline *timeline = &debug->timeline;
    if (require_history(debug)) return debug->error.status;
    listing job = {debug, COUNT, 0, 1};
    for (size_t index = timeline->at; later ? ++index < timeline->count : index-- > 1;) {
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
    for (size_t index = 1; index < debug->timeline.count && job.found < job.most; index++)
        list_changes(&job, index);
    if (!job.found) sg_debug_print(debug, "nothing that is watched has changed");
    if (job.found == job.most) sg_debug_print(debug, "there may be more: narrow it with \"watch\"");
    return SAGE_OK;
}

void sg_timeline_rows(sage_debug *debug)
{
    const sg_timeline *timeline = &debug->timeline;
    if (!timeline->count) return;
    char label[SAGE_NAME_SIZE], value[2 * SG_FILTER_SIZE];
    snprintf(label, sizeof label, "tick %" PRIu64, sg_timeline_tick(timeline, timeline->at));
    snprintf(value, sizeof value, "of %" PRIu64 " to %" PRIu64 "%s%s", sg_timeline_tick(timeline, 0),
             sg_timeline_tick(timeline, timeline->count - 1), *timeline->filter ? ", watching " : "",
             timeline->filter);
    sg_row_heading(debug, label, value);
    list_changes(&(listing){debug, SHOW, 0, LISTED_CHANGES}, timeline->at);
}
