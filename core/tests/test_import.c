// Snapshots as bytes, whole and broken.
#include "arena_runs.h"

#include <sage/extension.h>

// Free ids, changed tags, timers, a held action and waiting events: something in every part of the format.
static sage_sim *busy_arena(void)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 43);
    assert_ok(SAGE_POST(sage_sim_bus(sim), "input", arena_jump, (sage_action_value){.x = 1, .down = true}));
    assert_ok(sage_bus_drain(sage_sim_bus(sim)));
    assert_ok(SAGE_POST(sage_sim_bus(sim), "sky", arena_gust, (sage_vec3){1, 2, 3}));
    assert_ok(SAGE_SEND_NAMED(sage_sim_find_id(sim, "hero"), "rival", arena_caught, (ArenaMeal){1, 2}));
    assert_ok(sage_entity_despawn(sage_sim_first(sim, (sage_query){.class_name = "Spark"})));
    return sim;
}

TEST(imported_bytes_give_the_same_run_and_export_unchanged)
{
    sage_sim *sim = busy_arena(), *fresh = arena_create((sage_sim_desc){.seed = 9});
    sage_writer bytes = exported_state(sim);
    sage_snapshot *snapshot = sage_snapshot_create(fresh);
    assert_ok(sage_snapshot_import(snapshot, fresh, bytes.data, bytes.size));
    const size_t size = bytes.size;
    assert_ok(sage_snapshot_export(snapshot, &bytes, NULL));
    assert_int_equal(bytes.size, 2 * size);
    assert_memory_equal(bytes.data, bytes.data + size, size);
    sage_writer_free(&bytes);
    assert_ok(sage_sim_restore(fresh, snapshot));
    assert_int_equal(arena_run(fresh, 100), arena_run(sim, 100));
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
    sage_sim_destroy(fresh);
}

// From a block of exactly this size, so that reading past it shows under the sanitizers.
static sage_status import_copy(sage_snapshot *snapshot, sage_sim *sim, const uint8_t *bytes, size_t size)
{
    uint8_t *copy = sage_allocate(NULL, size, 1);
    memcpy(copy, bytes, size);
    const sage_status status = sage_snapshot_import(snapshot, sim, copy, size);
    sage_free(NULL, copy);
    return status;
}

TEST(truncated_extended_or_damaged_bytes_are_refused_before_anything_changes)
{
    sage_sim *sim = busy_arena();
    sage_writer bytes = exported_state(sim);
    arena_run(sim, 1);
    sage_snapshot *snapshot = snapshot_of(sim);
    const uint64_t hash = sage_sim_hash(sim);
    for (size_t i = 0; i < bytes.size; i++) {
        assert_status(import_copy(snapshot, sim, bytes.data, i), SAGE_ERROR_CORRUPT);
        bytes.data[i] ^= (uint8_t)(1 << i % 8);
        const sage_status status = sage_snapshot_import(snapshot, sim, bytes.data, bytes.size);
        assert_true(status == SAGE_ERROR_CORRUPT || status == SAGE_ERROR_MISMATCH);
        bytes.data[i] ^= (uint8_t)(1 << i % 8);
    }
    sage_write_u8(&bytes, 0);
    assert_status(import_copy(snapshot, sim, bytes.data, bytes.size), SAGE_ERROR_CORRUPT);
    assert_status(sage_snapshot_import(snapshot, sim, NULL, 0), SAGE_ERROR_CORRUPT);
    assert_int_equal(sage_sim_hash(sim), hash);
    assert_ok(sage_sim_restore(sim, snapshot));
    assert_int_equal(sage_sim_hash(sim), hash);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
}

// What was accepted must be a state that the simulation could have been in.
static void assert_sound(sage_sim *sim)
{
    SAGE_EACH (entity, sim, 0) {
        assert_true(sage_entity_is_alive(entity) && entity.id < 1ULL << 53);
        const char *chosen = sage_entity_chosen_id(entity);
        if (chosen) assert_int_equal(sage_sim_find_id(sim, chosen).id, entity.id);
        for (const sage_behavior *const *behavior = sage_entity_class(entity)->behaviors; *behavior;
             behavior++)
            assert_ok(sage_value_check((*behavior)->state, sage_entity_get(entity, *behavior), NULL));
    }
    size_t count = sage_sim_find(sim, (sage_query){0}, NULL, 0);
    for (int i = 0; i < 4; i++) count += SAGE_SPAWN(sim, "Spark").id != 0;
    SAGE_EACH (entity, sim, 0) {
        count--;
        assert_ok(sage_entity_despawn(entity));
    }
    assert_int_equal(count, 0);
    sage_sim_step(sim);
    assert_int_equal(sage_sim_find(sim, (sage_query){0}, NULL, 0), 0);
}

TEST(nonsense_under_a_valid_checksum_is_refused_or_harmless)
{
    test_heap heap = {0};
    sage_sim *source = busy_arena(),
             *sim = arena_create((sage_sim_desc){.allocator = test_heap_allocator(&heap)});
    sage_writer bytes = exported_state(source);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    uint8_t *copy = sage_allocate(NULL, bytes.size, 1);
    size_t accepted = 0, refused = 0;
    for (size_t i = 0; i < 5 * (bytes.size - 8); i++) {
        const size_t at = i / 5, room = bytes.size - 8 - at;
        memcpy(copy, bytes.data, bytes.size);
        if (i % 5 == 0) copy[at] = 0;
        if (i % 5 == 1) copy[at]++;
        if (i % 5 == 2) copy[at]--;
        if (i % 5 == 3) memset(copy + at, 0xFF, room < 3 ? room : 3);
        if (i % 5 == 4) memset(copy + at, 0xFF, room < 8 ? room : 8);
        reseal_bytes(copy, bytes.size);
        const sage_status status = sage_snapshot_import(snapshot, sim, copy, bytes.size);
        assert_true(!status || status == SAGE_ERROR_CORRUPT || status == SAGE_ERROR_MISMATCH ||
                    status == SAGE_ERROR_LIMIT);
        refused += status != SAGE_OK;
        if (status || sage_sim_restore(sim, snapshot)) continue;
        accepted++;
        assert_sound(sim);
    }
    assert_true(accepted > 1000 && refused > 1000);
    assert_in_range(heap.peak_bytes, 1, 4 << 20); // no count was believed without the bytes to back it
    for (size_t size = 8; size < bytes.size; size++) {
        memcpy(copy, bytes.data, size);
        reseal_bytes(copy, size);
        assert_status(import_copy(snapshot, sim, copy, size), SAGE_ERROR_CORRUPT);
    }
    sage_free(NULL, copy);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(source);
    sage_sim_destroy(sim);
    assert_int_equal(heap.blocks, 0);
}

typedef struct {
    int32_t hp;
} Old;
typedef struct {
    int32_t hp, armor;
} New;
SAGE_STRUCT(Old, hp);
SAGE_STRUCT(New, hp, armor);
SAGE_BEHAVIOR_AS(old_health, "health", Old);
SAGE_BEHAVIOR_AS(new_health, "health", New);
SAGE_EVENT(bell, "town:bell", sage_none);
SAGE_EVENT(horn, "town:horn", sage_none);
static const sage_class old_knight = {.name = "Knight", SAGE_BEHAVIORS(&old_health)};
static const sage_class new_knight = {.name = "Knight", SAGE_BEHAVIORS(&new_health)};
static SAGE_CLASS(Squire, SAGE_BEHAVIORS(&old_health));

static sage_status carry(const sage_game *from, const sage_game *to, sage_error *error)
{
    sage_sim *source = arena_create((sage_sim_desc){.game = from}),
             *sim = arena_create((sage_sim_desc){.game = to});
    const sage_entity knight = SAGE_SPAWN(source, "Knight", SAGE_WITH(old_health, hp, 5));
    assert_ok(sage_entity_after(knight, 3, &bell));
    sage_writer bytes = exported_state(source);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    const sage_status status = sage_snapshot_import(snapshot, sim, bytes.data, bytes.size);
    *error = *sage_sim_error(sim);
    if (!status) {
        assert_ok(sage_sim_restore(sim, snapshot));
        assert_string_equal(sage_entity_class(sage_sim_entity(sim, knight.id))->name, "Knight");
        assert_int_equal(sage_entity_ticks_left(sage_sim_entity(sim, knight.id), &bell), 3);
        assert_int_equal(sage_sim_hash(sim), sage_sim_hash(source));
    }
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(source);
    sage_sim_destroy(sim);
    return status;
}

TEST(bytes_of_another_schema_are_refused_naming_the_difference)
{
    const sage_game game = {.name = "g", SAGE_CLASSES(&old_knight), SAGE_EVENTS(&bell)};
    sage_error error;
    carry(&game, &(sage_game){.name = "g", SAGE_CLASSES(&new_knight), SAGE_EVENTS(&bell)}, &error);
    assert_error(&error, SAGE_ERROR_MISMATCH, "Knight");
    carry(&game, &(sage_game){.name = "g", SAGE_CLASSES(&old_knight, &Squire), SAGE_EVENTS(&bell)}, &error);
    assert_error(&error, SAGE_ERROR_MISMATCH, "Squire");
    carry(&game, &(sage_game){.name = "g", SAGE_CLASSES(&old_knight)}, &error);
    assert_error(&error, SAGE_ERROR_MISMATCH, "town:bell");
}

TEST(bytes_still_open_after_a_library_gains_classes_and_events)
{
    const sage_game before = {.name = "library", .library = true};
    const sage_game after = {.name = "library", SAGE_CLASSES(&Squire), SAGE_EVENTS(&horn), .library = true};
    sage_error error;
    assert_ok(carry(
        &(sage_game){.name = "g", SAGE_CLASSES(&old_knight), SAGE_EVENTS(&bell), SAGE_INCLUDES(&before)},
        &(sage_game){.name = "g", SAGE_CLASSES(&old_knight), SAGE_EVENTS(&bell), SAGE_INCLUDES(&after)},
        &error));
}

int main(void)
{
    return suite_run();
}
