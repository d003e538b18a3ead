// Snapshots, restores, the hash, the history and a follower all read only what was written. Seeded random
// play takes every way of writing, and each of them is held to full copies.
#include "snapshot/snapshot.h"
#include "suite.h"

#include <sage/core.h>
#include <sage/internal/history.h>

typedef struct {
    uint32_t value;
    char word[6];
} Cell;
static SAGE_STRUCT(Cell, value, word);

typedef struct {
    uint32_t sum[40];
} Totals;
static SAGE_STRUCT(Totals, SAGE_ARRAY(sum));

SAGE_EVENT(poke, "test:poke", uint32_t);
SAGE_EVENT(shout, "test:shout", uint32_t);
SAGE_EVENT(ring, "test:ring", sage_none);

static sage_entity anyone(sage_sim *sim)
{
    const uint32_t slot = (uint32_t)sage_random_int(sim, 0, (int32_t)sim->store.slots.count - 1);
    return sage_sim_entity(sim, sg_id_in_slot(&sim->store, slot));
}

static sage_reply hear(sage_entity self, Cell *state, const sage_event *event)
{
    (void)self;
    state->value += event->type == &ring ? 1 : *(const uint32_t *)event->payload;
    return SAGE_PASS;
}

static void hear_all(sage_batch *batch, Cell *states, size_t count, const sage_event *event)
{
    (void)batch;
    for (size_t i = 0; i < count; i++) states[i].value ^= *(const uint32_t *)event->payload;
}

static void bump(sage_entity self, Cell *state)
{
    state->value += (uint32_t)self.id;
}

static void switched(sage_entity self, Cell *state, bool enabled)
{
    (void)self;
    state->word[0] = enabled ? 'y' : 'n';
}

static void written(sage_entity self, Cell *state, const Cell *before)
{
    if (state->value % 4 == 0) sage_entity_fail(self, "refused");
    state->word[1] = (char)('a' + before->value % 26);
}

static void add(sage_entity self, Cell *state, const uint32_t *amount, sage_none *result)
{
    (void)self, (void)result;
    state->value += *amount;
}
SAGE_OPERATION(adding, "add", Cell, uint32_t, sage_none, add);

SAGE_BEHAVIOR(cell, Cell, SAGE_ON_EVENT(hear, "test:*"), SAGE_ON_SPAWN(bump), SAGE_ON_DESPAWN(bump),
              SAGE_ON_SWITCH(switched), SAGE_ON_WRITE(written), SAGE_OPERATIONS(&adding));
SAGE_BEHAVIOR(crowd, Cell, SAGE_ON_EVENT_BATCH(hear_all, "test:shout"));
SAGE_BEHAVIOR(plain, Cell);

static void meddle(sage_entity self, sage_none *state)
{
    (void)state;
    if (sage_random_u32(self.sim) % 4 == 0) SAGE_MUT(self, plain)->value++;
    Cell *other = SAGE_MUT(anyone(self.sim), plain);
    // The pointer outlives a look at the world.
    if (sage_random_u32(self.sim) % 16 == 0) (void)sage_sim_hash(self.sim);
    if (other) other->value += 3;
    if (sage_random_u32(self.sim) % 16) return;
    SAGE_EACH_MUT (tagged, theirs, self.sim, plain, .tag = "red") {
        if (theirs->value++ % 64 == 0) SAGE_SEND(self, tagged.id, poke, 1);
    }
}
SAGE_BEHAVIOR(meddler, sage_none, SAGE_ON_UPDATE(meddle));

static void tend(sage_batch *batch, Cell *states, size_t count)
{
    for (size_t i = 0; i < count; i++) states[i].value++;
    Cell *siblings = sage_batch_tick(batch) % 3 ? NULL : SAGE_BATCH_STATES(batch, plain);
    for (size_t i = 0; siblings && i < count; i++) siblings[i].value += 7;
}
SAGE_BEHAVIOR(tender, Cell, SAGE_ON_UPDATE_BATCH(tend));

static sage_status count_step(Totals *state, sage_sim *sim, sage_error *error)
{
    (void)error;
    state->sum[sage_random_u32(sim) % SAGE_COUNT(state->sum)]++;
    return SAGE_OK;
}
SAGE_SYSTEM(totals, Totals, SAGE_ON_STEP(count_step));

static SAGE_CLASS(Still, SAGE_BEHAVIORS(&plain));
static SAGE_CLASS(Hearer, SAGE_BEHAVIORS(&plain, &cell), SAGE_TAGS("red"));
static SAGE_CLASS(Member, SAGE_BEHAVIORS(&crowd, &plain));
static SAGE_CLASS(Tended, SAGE_BEHAVIORS(&plain, &tender));
static SAGE_CLASS(Meddler, SAGE_BEHAVIORS(&meddler, &plain), .pool = {.cap = 8});
static SAGE_GAME(game, SAGE_CLASSES(&Still, &Hearer, &Member, &Tended, &Meddler),
                 SAGE_EVENTS(&poke, &shout, &ring), SAGE_SYSTEMS(&totals));

enum { SLOTS = 4, STATES = 12, MOST_IDS = 1 << 14 };

typedef struct {
    test_heap heap;
    sage_sim *sim;
    uint64_t random;
    size_t population;
    sage_snapshot *slots[SLOTS];
    sg_history history;
    sage_writer kept[STATES]; // whole exports of the history's states, by the count of keeps
    size_t keeps;
    uint64_t seen; // the follower's epoch
    sage_id ids[MOST_IDS];
    uint32_t values[MOST_IDS];
} play;

static uint32_t roll(play *p, uint32_t sides)
{
    p->random = p->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(p->random >> 33) % sides;
}

static play *open_play(uint64_t seed, size_t population)
{
    play *p = calloc(1, sizeof *p);
    p->random = seed;
    p->population = population;
    p->sim = sage_sim_create(
        &(sage_sim_desc){.game = &game, .allocator = test_heap_allocator(&p->heap), .logger = TEST_QUIET},
        NULL);
    for (size_t i = 0; i < SLOTS; i++) p->slots[i] = sage_snapshot_create(p->sim);
    p->history = (sg_history){.most_states = STATES, .most_bytes = SIZE_MAX / 2};
    return p;
}

static void close_play(play *p)
{
    for (size_t i = 0; i < SLOTS; i++) sage_snapshot_destroy(p->slots[i]);
    for (size_t i = 0; i < STATES; i++) sage_writer_free(&p->kept[i]);
    sage_sim_destroy(p->sim);
    sg_history_clear(&p->history);
    assert_int_equal(p->heap.blocks, 0);
    free(p);
}

// A new snapshot has nothing to go by, and so copies everything.
static void export_whole(sage_sim *sim, sage_writer *bytes)
{
    sage_snapshot *whole = sage_snapshot_create(sim);
    assert_ok(sage_sim_snapshot(sim, whole));
    bytes->size = 0;
    assert_ok(sage_snapshot_export(whole, bytes, NULL));
    sage_snapshot_destroy(whole);
}

static void assert_state_is(sage_sim *sim, const sage_writer *expected)
{
    sage_writer bytes = {0};
    export_whole(sim, &bytes);
    assert_int_equal(bytes.size, expected->size);
    assert_memory_equal(bytes.data, expected->data, bytes.size);
    sage_writer_free(&bytes);
}

static void assert_same(const play *p, const sage_snapshot *snapshot)
{
    const char *flaw = sg_store_compare(&snapshot->store, &p->sim->store);
    if (flaw) fail_msg("%s", flaw);
}

static void assert_hash_is_whole(sage_sim *sim)
{
    const sg_store *store = &sim->store;
    const uint64_t whole =
        sg_store_hash_values_afresh(store, sg_store_hash_structure_afresh(store, sim->heap));
    assert_int_equal(sage_sim_hash(sim), sg_systems_hash(sim, whole));
}

static void follow_slots(void *user, uint32_t first, const sage_id *ids, size_t count)
{
    play *p = user;
    assert_true(first + count <= MOST_IDS);
    for (size_t i = 0; i < count; i++)
        if (p->ids[first + i] != ids[i]) p->ids[first + i] = 0;
}

static void follow_states(void *user, const sage_id *ids, const void *states, size_t count)
{
    play *p = user;
    for (size_t i = 0; i < count; i++) {
        p->ids[sg_id_slot(ids[i])] = ids[i];
        p->values[sg_id_slot(ids[i])] = ((const Cell *)states)[i].value;
    }
}

static void follow(play *p)
{
    sg_sim_visit_changed_slots(p->sim, p->seen, follow_slots, p);
    sg_sim_visit_changed(p->sim, &plain, p->seen, follow_states, p);
    p->seen = sg_sim_next_epoch(p->sim);
    size_t known = 0;
    for (size_t slot = 0; slot < MOST_IDS; slot++) {
        if (!p->ids[slot]) continue;
        const Cell *state = SAGE_GET(sage_sim_entity(p->sim, p->ids[slot]), plain);
        assert_true(state && state->value == p->values[slot]);
        known++;
    }
    assert_int_equal(known, p->sim->store.live);
}

static void spawn_some(play *p, size_t count)
{
    static const char *const classes[] = {"Still", "Still", "Hearer", "Member", "Tended", "Meddler"};
    for (size_t i = 0; i < count; i++) SAGE_SPAWN(p->sim, classes[roll(p, SAGE_COUNT(classes))]);
}

static void change(play *p)
{
    sage_sim *sim = p->sim;
    const sage_entity one = anyone(sim);
    const size_t many = 1 + roll(p, roll(p, 4) ? 3 : (uint32_t)p->population / 2);
    char tag[16];
    switch (roll(p, 13)) {
    case 0: spawn_some(p, sim->store.live < p->population ? 2 * many : 1); break;
    case 1:
        for (size_t i = 0; i < many; i++) sage_sim_despawn(sim, (sage_id[]){anyone(sim).id, one.id}, 2);
        break;
    case 2:
        for (size_t i = 0; i < many; i++)
            SAGE_POST_TO(sage_sim_bus(sim), "test", anyone(sim).id | !one.id, poke, 5);
        break;
    case 3: SAGE_POST(sage_sim_bus(sim), "test", shout, roll(p, 99)); break;
    case 4: SAGE_SET(one, cell, value, roll(p, 99)); break;
    case 5: SAGE_CALL(one, NULL, adding, 2); break;
    case 6: sage_entity_set_enabled(one, roll(p, 2) ? &cell : &tender, roll(p, 2)); break;
    case 7:
        (roll(p, 2) ? sage_entity_add_tag : sage_entity_remove_tag)(one, roll(p, 2) ? "red" : "blue");
        break;
    case 8: (roll(p, 2) ? sage_entity_every : sage_entity_after)(one, 1 + roll(p, 5), &ring); break;
    case 9:
        for (size_t i = 0; i < 2 * many; i++) {
            snprintf(tag, sizeof tag, "tag %u", roll(p, 4 * (uint32_t)p->population));
            sage_entity_add_tag(anyone(sim), tag);
        }
        break;
    case 10:
        for (size_t i = 0; i < 2 * many; i++) sage_entity_every(anyone(sim), 1 + roll(p, 500), &ring);
        break;
    default: assert_ok(sage_sim_step(sim));
    }
}

static void keep(play *p)
{
    assert_ok(sg_history_keep(&p->history, p->sim));
    export_whole(p->sim, &p->kept[p->keeps++ % STATES]);
}

static void go_back(play *p)
{
    const size_t count = p->history.count, index = roll(p, (uint32_t)count);
    assert_ok(sg_history_restore(&p->history, p->sim, index));
    assert_state_is(p->sim, &p->kept[(p->keeps - count + index) % STATES]);
    if (roll(p, 2)) return;
    sg_history_truncate(&p->history, p->sim, index + 1);
    p->keeps -= count - index - 1;
}

static void look(play *p)
{
    sage_snapshot *snapshot = p->slots[roll(p, SLOTS)];
    switch (roll(p, 8)) {
    case 0:
    case 1:
        assert_ok(sage_sim_snapshot(p->sim, snapshot));
        assert_same(p, snapshot);
        break;
    case 2:
        if (!snapshot->filled) break;
        assert_ok(sage_sim_restore(p->sim, snapshot));
        assert_same(p, snapshot);
        break;
    case 3: assert_hash_is_whole(p->sim); break;
    case 4: follow(p); break;
    case 5:
        if (p->history.count) go_back(p);
        break;
    default: keep(p);
    }
}

static void play_seeds(uint32_t seeds, uint32_t turns, size_t population, uint32_t most_skipped_epochs)
{
    for (uint32_t seed = 0; seed < seeds; seed++) {
        play *p = open_play(seed, population);
        spawn_some(p, population);
        for (uint32_t turn = 0; turn < turns; turn++) {
            for (uint32_t left = roll(p, 4); left; left--) change(p);
            if (most_skipped_epochs) p->sim->store.epoch += roll(p, 4) * most_skipped_epochs / 4;
            look(p);
        }
        assert_null(sg_sim_validate(p->sim));
        close_play(p);
    }
}

TEST(small_worlds_match_full_copies)
{
    play_seeds(30, 300, 40, 0);
}

TEST(worlds_of_many_chunks_match_full_copies)
{
    play_seeds(2, 250, 4000, 0);
}

TEST(no_write_is_missed_as_a_rows_epoch_wraps_around)
{
    play_seeds(10, 300, 150, UINT16_MAX - 1);
}

static void count_rows(void *total, const sage_id *ids, const void *states, size_t count)
{
    (void)ids, (void)states;
    *(size_t *)total += count;
}

static size_t rows_changed(play *p)
{
    size_t total = 0;
    sg_sim_visit_changed(p->sim, &plain, p->seen, count_rows, &total);
    p->seen = sg_sim_next_epoch(p->sim);
    return total;
}

static play *open_still_world(size_t count)
{
    play *p = open_play(1, count);
    for (size_t i = 0; i < count; i++) p->ids[i] = SAGE_SPAWN(p->sim, "Still").id;
    return p;
}

static void write_some(play *p, size_t count)
{
    const size_t first = roll(p, (uint32_t)p->population);
    for (size_t i = 0; i < count; i++)
        assert_ok(SAGE_SET(sage_sim_entity(p->sim, p->ids[(first + 7 * i) % p->population]), plain, value,
                           roll(p, 1U << 30)));
    assert_ok(sage_sim_step(p->sim));
}

TEST(only_what_was_written_counts_as_changed_also_by_a_restore_or_a_rewind)
{
    play *p = open_still_world(5000);
    assert_int_equal(rows_changed(p), 5000);
    assert_ok(sage_sim_snapshot(p->sim, p->slots[0]));
    write_some(p, 0);
    assert_int_equal(rows_changed(p), 0);
    write_some(p, 10);
    assert_int_equal(rows_changed(p), 10);
    assert_ok(sage_sim_restore(p->sim, p->slots[0]));
    assert_int_equal(rows_changed(p), 10);

    for (size_t i = 0; i < 5; i++) write_some(p, 20), keep(p);
    (void)rows_changed(p);
    for (size_t index = 4; index--;) {
        assert_ok(sg_history_restore(&p->history, p->sim, index));
        assert_int_equal(rows_changed(p), 20);
    }
    close_play(p);
}

static void assert_history_is_whole(play *p)
{
    for (size_t back = 1; back <= STATES && back <= p->history.count; back++) {
        assert_ok(sg_history_restore(&p->history, p->sim, p->history.count - back));
        assert_state_is(p->sim, &p->kept[(p->keeps - back) % STATES]);
    }
}

TEST(a_history_shortens_to_fit_its_budget)
{
    play *p = open_still_world(2000);
    p->history = (sg_history){.most_states = 1000, .most_bytes = 100000};
    keep(p);
    const size_t with_one_state = p->heap.bytes;
    for (size_t i = 0; i < 200; i++) {
        write_some(p, 100);
        assert_ok(sg_history_keep(&p->history, p->sim));
        assert_true(p->heap.bytes - with_one_state <= 100000);
    }
    assert_true(p->history.shortened);
    assert_in_range(p->history.count, STATES, 50);
    for (size_t i = 0; i < STATES; i++) write_some(p, 100), keep(p);
    assert_history_is_whole(p);
    close_play(p);
}

TEST(a_history_shortens_before_it_fails_for_lack_of_memory)
{
    play *p = open_still_world(2000);
    p->history.most_states = 1000;
    for (size_t i = 0; i < 20; i++) write_some(p, 100), keep(p);
    for (size_t i = 0; i < 100; i++) {
        write_some(p, 100);
        p->heap.max_bytes = p->heap.bytes;
        assert_ok(sg_history_keep(&p->history, p->sim));
        p->heap.max_bytes = 0;
        export_whole(p->sim, &p->kept[p->keeps++ % STATES]);
    }
    assert_true(p->history.shortened && p->history.count > 5);
    assert_history_is_whole(p);
    close_play(p);
}

TEST(replaying_a_long_rewind_keeps_only_what_changed)
{
    enum { STEPS = 200, ENTITIES = 5000 };
    play *p = open_still_world(ENTITIES);
    p->history.most_states = STEPS + 1;
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(p->sim));
    for (size_t i = 0; i < STEPS; i++) {
        write_some(p, 5);
        assert_ok(sg_history_keep(&p->history, p->sim));
    }
    for (size_t index = STEPS; index--;) assert_ok(sg_history_restore(&p->history, p->sim, index));
    write_some(p, 5);
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);
    const uint64_t hash = sage_sim_hash(p->sim);

    const size_t before = p->heap.peak_bytes = p->heap.bytes;
    sage_replay *replay = sage_replay_create(sage_sim_bus(p->sim), bytes.data, bytes.size);
    sage_replay_result result;
    while ((result = sage_replay_step(replay)) == SAGE_REPLAY_STEPPED || result == SAGE_REPLAY_RESTORED)
        continue;
    assert_int_equal(result, SAGE_REPLAY_FINISHED);
    assert_int_equal(sage_sim_hash(p->sim), hash);
    assert_true(p->heap.peak_bytes - before < (size_t)STEPS * ENTITIES * sizeof(Cell) / 10);
    sage_replay_destroy(replay);
    sage_writer_free(&bytes);
    close_play(p);
}

TEST(a_failed_allocation_leaves_a_history_whole_or_empty)
{
    for (size_t nth = 1; nth < 40; nth++) {
        play *p = open_play(nth % 3, 30);
        for (size_t i = 0; i < 8; i++) {
            spawn_some(p, 30 << i / 2);
            change(p);
            test_heap_fail_in(&p->heap, i == nth % 8 ? 1 + nth / 8 : 0);
            const sage_status status = sg_history_keep(&p->history, p->sim);
            test_heap_fail_in(&p->heap, 0);
            assert_true(status ? status == SAGE_ERROR_MEMORY && !p->history.count : p->history.count > 0);
            export_whole(p->sim, &p->kept[p->keeps++ % STATES]);
        }
        assert_history_is_whole(p);
        close_play(p);
    }
}

TEST(the_hash_is_the_same_with_no_memory_for_its_caches)
{
    play *p = open_play(3, 600);
    spawn_some(p, 600);
    for (size_t turn = 0; turn < 60; turn++) {
        change(p);
        p->heap.keep_failing = true;
        test_heap_fail_in(&p->heap, 1 + turn / 6);
        assert_hash_is_whole(p->sim);
        test_heap_fail_in(&p->heap, 0);
    }
    assert_true(p->heap.failures > 10);
    close_play(p);
}

// ---- Mistakes and advice ----

static void cheat(sage_entity self, sage_none *state)
{
    (void)state;
    ((Cell *)SAGE_GET(self, plain))->value++;
}
SAGE_BEHAVIOR(cheater, sage_none, SAGE_ON_UPDATE(cheat));

static size_t longest_run;

static void note_run(sage_batch *batch, sage_none *states, size_t count)
{
    (void)batch, (void)states;
    if (count > longest_run) longest_run = count;
}
SAGE_BEHAVIOR(runner, sage_none, SAGE_ON_UPDATE_BATCH(note_run));
SAGE_BEHAVIOR(walker, Cell, SAGE_ON_UPDATE(bump));

static SAGE_CLASS(Cheater, SAGE_BEHAVIORS(&plain, &cheater));
static SAGE_CLASS(BatchLast, SAGE_BEHAVIORS(&walker, &runner));
static SAGE_CLASS(BatchFirst, SAGE_BEHAVIORS(&runner, &walker));
static SAGE_GAME(mistakes, SAGE_CLASSES(&Cheater, &BatchLast, &BatchFirst));

#ifndef SAGE_VALIDATE // which would stop at the first copy
TEST(the_determinism_check_names_a_write_through_a_const_pointer)
{
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &mistakes, .logger = TEST_QUIET}, NULL);
    const sage_entity cheating = SAGE_SPAWN_AS(sim, "Cheater", "sly");
    sage_sim_check_determinism(sim, true);
    assert_status(sage_sim_step(sim), SAGE_ERROR_DIVERGED);
    assert_contains(sage_sim_error(sim)->message,
                    "sly: plain.value was written through a pointer that is only");
    assert_int_equal(SAGE_GET(cheating, plain)->value, 1);
    sage_sim_destroy(sim);
}
#endif

TEST(a_batch_after_ordinary_updates_stays_long_and_one_before_them_is_logged_once)
{
    for (int first = 0; first < 2; first++) {
        test_log log = {0};
        sage_sim *sim =
            sage_sim_create(&(sage_sim_desc){.game = &mistakes, .logger = test_log_logger(&log)}, NULL);
        longest_run = 0;
        for (int step = 0; step < 3; step++) {
            for (int i = 0; i < 1000; i++) SAGE_SPAWN(sim, first ? "BatchFirst" : "BatchLast");
            assert_ok(sage_sim_step(sim));
        }
        assert_int_equal(longest_run, first ? 1 : SG_MAX_ROWS);
        assert_int_equal(log.warnings, first);
        if (first)
            assert_contains(log.last, "\"BatchFirst\" runs the batch update of \"runner\" for one entity");
        sage_sim_destroy(sim);
    }
}

int main(void)
{
    return suite_run();
}
