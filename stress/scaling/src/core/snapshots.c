// Snapshots, their bytes, diffs, the hash and recordings.
#include "core/crowd.h"

#include <sage/internal/history.h>

#include <stdlib.h>

static sage_snapshot *take_snapshot(const Crowd *crowd)
{
    sage_snapshot *snapshot = sage_snapshot_create(crowd->sim);
    SCALING_REQUIRE(snapshot && !sage_sim_snapshot(crowd->sim, snapshot));
    return snapshot;
}

static Crowd crowd_with_waiting_events(size_t n)
{
    Crowd crowd = crowd_with_extras(n);
    for (size_t i = 0; i < n; i++) SAGE_SEND(crowd.members[i], crowd.members[crowd.shuffled[i]].id, ping);
    return crowd;
}

static void snapshot_and_restore(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_waiting_events(n);
    scaling_start(watch);
    sage_snapshot *snapshot = take_snapshot(&crowd);
    for (size_t i = 0; i < n; i += 2) sage_entity_despawn(crowd.members[i]);
    SCALING_REQUIRE(!sage_sim_restore(crowd.sim, snapshot) && !sage_sim_step(crowd.sim));
    scaling_stop(watch);
    sage_snapshot_destroy(snapshot);
    crowd_destroy(&crowd);
}

static void export_and_import(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_waiting_events(n), copy = crowd_empty(n, NULL);
    for (size_t i = 0; i < n / 2; i++) sage_entity_despawn(crowd.members[crowd.shuffled[i]]);
    sage_snapshot *original = take_snapshot(&crowd), *imported = take_snapshot(&copy);
    sage_writer bytes = {0};
    scaling_start(watch);
    SCALING_REQUIRE(!sage_snapshot_export(original, &bytes, NULL));
    SCALING_REQUIRE(!sage_snapshot_import(imported, copy.sim, bytes.data, bytes.size));
    SCALING_REQUIRE(!sage_sim_restore(copy.sim, imported));
    scaling_stop(watch);
    SCALING_REQUIRE(sage_sim_hash(copy.sim) == sage_sim_hash(crowd.sim));
    sage_writer_free(&bytes);
    sage_snapshot_destroy(original);
    sage_snapshot_destroy(imported);
    crowd_destroy(&crowd);
    crowd_destroy(&copy);
}

static bool count_difference(void *count, const sage_difference *difference)
{
    (void)difference;
    ++*(size_t *)count;
    return true;
}

static void diff(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_waiting_events(n);
    sage_snapshot *before = take_snapshot(&crowd);
    for (size_t i = 0; i < n / 2; i++) sage_entity_despawn(crowd.members[crowd.shuffled[i]]);
    for (size_t i = 0; i < n / 2; i++) SAGE_SPAWN(crowd.sim, "Walker");
    sage_sim_step(crowd.sim);
    sage_snapshot *after = take_snapshot(&crowd);
    size_t differences = 0;
    scaling_start(watch);
    SCALING_REQUIRE(!sage_snapshot_diff(before, after, count_difference, &differences, NULL));
    scaling_stop(watch);
    SCALING_REQUIRE(differences >= n);
    sage_snapshot_destroy(before);
    sage_snapshot_destroy(after);
    crowd_destroy(&crowd);
}

static void hash(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_extras(n);
    scaling_start(watch);
    SCALING_REQUIRE(sage_sim_hash(crowd.sim));
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

static void determinism_check(scaling_watch *watch, size_t n)
{
    Crowd crowd = crowd_with_waiting_events(n);
    sage_sim_check_determinism(crowd.sim, true);
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_step(crowd.sim));
    scaling_stop(watch);
    crowd_destroy(&crowd);
}

// Records what `play` does to an empty world, then replays it.
static void record_and_replay(scaling_watch *watch, size_t n, void (*play)(Crowd *crowd))
{
    Crowd crowd = crowd_empty(n, NULL), copy = crowd_empty(n, NULL);
    sage_writer bytes = {0};
    scaling_start(watch);
    sage_recorder *recorder = sage_recorder_create(crowd.bus);
    play(&crowd);
    SCALING_REQUIRE(recorder && !sage_sim_step(crowd.sim) && !sage_recorder_export(recorder, &bytes));
    sage_replay *replay = sage_replay_create(copy.bus, bytes.data, bytes.size);
    SCALING_REQUIRE(replay);
    sage_replay_result result;
    do result = sage_replay_step(replay);
    while (result == SAGE_REPLAY_STEPPED || result == SAGE_REPLAY_RESTORED);
    scaling_stop(watch);
    SCALING_REQUIRE(result == SAGE_REPLAY_FINISHED);
    sage_replay_destroy(replay);
    sage_recorder_destroy(recorder);
    sage_writer_free(&bytes);
    crowd_destroy(&crowd);
    crowd_destroy(&copy);
}

static void make_many_changes(Crowd *crowd)
{
    crowd_spawn(crowd, PLAN_REST);
    for (size_t i = 0; i < crowd->n; i++) SAGE_POST_TO(crowd->bus, "level", crowd->members[i].id, ping);
}

static void take_many_steps(Crowd *crowd)
{
    SAGE_SPAWN(crowd->sim, "Walker");
    for (size_t i = 0; i < crowd->n; i++) sage_sim_step(crowd->sim);
}

static void rewind_often(Crowd *crowd)
{
    SAGE_SPAWN(crowd->sim, "Walker");
    sage_snapshot *snapshot = take_snapshot(crowd);
    for (size_t i = 0; i < crowd->n; i++) {
        SCALING_REQUIRE(!sage_sim_snapshot(crowd->sim, snapshot) && !sage_sim_step(crowd->sim));
        SCALING_REQUIRE(!sage_sim_restore(crowd->sim, snapshot) && !sage_sim_step(crowd->sim));
    }
    sage_snapshot_destroy(snapshot);
}

static void recording_of_changes(scaling_watch *watch, size_t n)
{
    record_and_replay(watch, n, make_many_changes);
}

static void recording_of_steps(scaling_watch *watch, size_t n)
{
    record_and_replay(watch, n, take_many_steps);
}

static void recording_of_rewinds(scaling_watch *watch, size_t n)
{
    record_and_replay(watch, n, rewind_often);
}

SAGE_BEHAVIOR(resting, sage_vec2);
static SAGE_CLASS(Stone, SAGE_BEHAVIORS(&sage_named, &resting));
static SAGE_GAME(quarry, SAGE_CLASSES(&Stone), SAGE_EVENTS(&ping));

// A step for each entity, in which one is replaced and others are written, tagged and given a timer. That is
// linear only if the hash, a snapshot, a restore and a history each cost what changed.
static void few_changes_in_a_large_world(scaling_watch *watch, size_t n)
{
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &quarry}, NULL);
    SCALING_REQUIRE(sim);
    sage_entity *stones = calloc(n, sizeof *stones);
    uint32_t *order = scaling_shuffled(n);
    for (size_t i = 0; i < n; i++) {
        stones[i] = SAGE_SPAWN(sim, "Stone", SAGE_WITH_TEXT(sage_named, name, crowd_name(i).text));
        SCALING_REQUIRE(!sage_entity_after(stones[i], 1000000, &ping));
    }
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sg_history history = {.most_states = 60, .most_bytes = SIZE_MAX / 2};
    scaling_start(watch);
    for (size_t i = 0; i + 2 < n; i++) {
        sage_entity_despawn(stones[order[i]]);
        SCALING_REQUIRE(SAGE_SPAWN(sim, "Stone").id && !sage_entity_add_tag(stones[order[i + 1]], "cracked"));
        SCALING_REQUIRE(!sage_entity_after(stones[order[i + 2]], 5, &ping) && !sage_sim_step(sim));
        const uint64_t hash = sage_sim_hash(sim);
        SCALING_REQUIRE(!sage_sim_snapshot(sim, snapshot) && !sg_history_keep(&history, sim));
        SCALING_REQUIRE(!SAGE_SET(stones[order[i + 1]], resting, x, 1) && !sage_sim_restore(sim, snapshot));
        SCALING_REQUIRE(sage_sim_hash(sim) == hash);
    }
    scaling_stop(watch);
    sg_history_clear(&history);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
    free(stones);
    free(order);
}

static const scaling_check checks[] = {
    SCALING_CHECK_AT(few_changes_in_a_large_world, 2000),
    SCALING_CHECK(snapshot_and_restore),
    SCALING_CHECK(export_and_import),
    SCALING_CHECK(diff),
    SCALING_CHECK(hash),
    SCALING_CHECK(determinism_check),
    SCALING_CHECK(recording_of_changes),
    SCALING_CHECK(recording_of_steps),
    SCALING_CHECK_AT(recording_of_rewinds, 2000),
};

const scaling_suite scaling_snapshot_suite = {checks, SAGE_COUNT(checks)};
