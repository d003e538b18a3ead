// Opens the fixtures as a later engine would: with a behavior that has gained fields, steps that compute
// something else, or other physics.
#include "fixtures.h"

// ---- A character with a field before, among and after today's, and another default ----

typedef struct {
    float reach;
    char title[12];
    sage_character_state today;
    double stamina;
} LaterCharacter;

static const sage_behavior *later_character(void)
{
    static sage_field fields[64];
    static sage_type type;
    static LaterCharacter defaults = {.stamina = 9, .reach = 2, .title = "walker"};
    static const sage_behavior behavior = {
        .name = "character", .state = &type, .defaults = &defaults, .library = true};
    sage_field *next = fields;
    *next++ = (sage_field){"reach", &sage_type_of_float, 0, 4, 0};
    for (const sage_field *field = sage_character.state->fields; field->name; field++) {
        *next = *field;
        next++->offset += offsetof(LaterCharacter, today);
        if (strcmp(field->name, "mass") == 0)
            *next++ = (sage_field){"title", &sage_type_of_string, offsetof(LaterCharacter, title), 12, 0};
    }
    *next = (sage_field){"stamina", &sage_type_of_double, offsetof(LaterCharacter, stamina), 8, 0};
    type = (sage_type){sage_character.state->name, SAGE_KIND_STRUCT, sizeof(LaterCharacter), fields, NULL};
    defaults.today = *(const sage_character_state *)sage_character.defaults;
    defaults.today.strength = 1;
    return &behavior;
}

// The game, with its Walker made of these. Callbacks are no part of a schema.
static sage_engine *open_yard_of(const sage_behavior *character, void (*update)(sage_entity, void *))
{
    static sage_behavior other_legs;
    static const sage_behavior *behaviors[] = {&sage_node, NULL, &sage_player, &other_legs, &tally, NULL};
    static const sage_class walker = {.name = "Walker", .behaviors = behaviors};
    static const sage_class *const classes[] = {&walker, &Clock, &Pendulum, NULL};
    static sage_game game;
    other_legs = legs;
    other_legs.update = update;
    behaviors[1] = character;
    game = heirloom;
    game.classes = classes;
    sage_app app = heirloom_app;
    app.game = &game;
    return open_yard_with(app, NULL);
}

static void assert_has_new_defaults(sage_sim *sim)
{
    const LaterCharacter *state = sage_entity_get(sage_sim_find_id(sim, "walker"), later_character());
    assert_true(state->stamina == 9 && state->reach == 2 && state->today.strength == 500);
    assert_string_equal(state->title, "walker");
}

TEST(a_snapshot_of_each_format_opens_whole_after_the_character_gains_fields)
{
    const char *const files[][2] = {{"format_1/yard.snapshot", "format_1_yard.txt"},
                                    {"format_2/yard.snapshot", "format_2/yard.txt"}};
    for (size_t i = 0; i < SAGE_COUNT(files); i++) {
        sage_engine *engine = open_yard_of(later_character(), NULL);
        assert_true(restore(sage_engine_sim(engine), files[i][0]));
        assert_matches_listing(sage_engine_sim(engine), files[i][1]);
        assert_has_new_defaults(sage_engine_sim(engine));
        sage_engine_destroy(engine);
    }
}

static const char *const recordings[] = {"format_1/yard.rec", "format_2/yard.rec"};

TEST(a_recording_of_each_format_finishes_after_the_character_gains_fields)
{
    for (size_t i = 0; i < SAGE_COUNT(recordings); i++) {
        sage_engine *engine = open_yard_of(later_character(), NULL);
        assert_true(replay(engine, recordings[i]).unverified);
        assert_has_new_defaults(sage_engine_sim(engine));
        assert_string_equal(SAGE_GET(sage_sim_find_id(sage_engine_sim(engine), "late"), tally)->note,
                            "heard");
        sage_engine_destroy(engine);
    }
}

// A level with one character that sets one field, and is linked to itself.
static uint64_t level_hash(const sage_behavior *character, const char *path, float value)
{
    sage_field field, ground;
    assert_ok(sage_type_find(character->state, path, &field, NULL));
    assert_ok(sage_type_find(character->state, "ground", &ground, NULL));
    const sage_override overrides[] = {{&value, sizeof value, field.offset, character, NULL}, {0}};
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_ok(
        sage_scene_add_entity(scene, &(sage_placement){.class_name = "W", .overrides = overrides}, NULL));
    assert_ok(
        sage_scene_add_link(scene, &(sage_scene_link){.behavior = character, .offset = ground.offset}, NULL));
    const uint64_t hash = sage_scene_hash(scene);
    sage_scene_release(scene);
    return hash;
}

TEST(a_levels_hash_stays_as_a_behavior_gains_fields_and_covers_the_new_ones)
{
    const sage_behavior *later = later_character();
    const char *const paths[] = {"radius", "strength", "walk.z", "ground_normal.y"};
    for (size_t i = 0; i < SAGE_COUNT(paths); i++) {
        assert_int_equal(level_hash(later, paths[i], 3), level_hash(&sage_character, paths[i], 3));
        assert_int_not_equal(level_hash(later, paths[i], 0), level_hash(later, "reach", 0));
    }
    assert_int_not_equal(level_hash(later, "reach", 3), level_hash(later, "reach", 4));
}

TEST(a_changed_level_is_refused_in_any_revision)
{
    sage_engine *engine = open_yard(NULL);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_sim *sim = sage_world_create(
        &(sage_world_desc){
            .scene = scene,
            .sim = {.game = &heirloom, .level = sage_engine_level(engine), .logger = TEST_QUIET}},
        NULL);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    size_t size = 0;
    const uint8_t *bytes = read_fixture("format_1/yard.snapshot", &size);
    assert_status(sage_snapshot_import(snapshot, sim, bytes, size), SAGE_ERROR_MISMATCH);
    assert_contains(sage_sim_error(sim)->message, "has changed");
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
    sage_scene_release(scene);
    sage_engine_destroy(engine);
}

// ---- Other steps ----

// Takes away everything else in each step, and takes up their ids with entities of another class.
static void ravage(sage_entity self, void *state)
{
    (void)state;
    SAGE_EACH (entity, self.sim, 0)
        if (entity.id != self.id) sage_entity_despawn(entity);
    for (int i = 0; i < 12; i++) SAGE_SPAWN(self.sim, "Counter");
}

TEST(a_format_1_recording_finishes_in_a_world_that_has_diverged_and_counts_what_it_skipped)
{
    sage_engine *engine = open_yard_of(&sage_character, ravage);
    const sage_tape tape = replay(engine, recordings[0]);
    assert_true(tape.unverified && tape.skipped > 0);
    sage_engine_destroy(engine);
}

// ---- Other physics ----

TEST(a_snapshot_from_other_physics_opens_whole_and_a_recording_of_that_is_exact)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    restore(sim, "format_2/yard.snapshot");
    sage_writer bytes = exported_state(sim);
    // The fingerprint follows the level's name and hash, the step rate and an empty name. What physics kept,
    // near the end, is now nonsense too.
    const char *level = sage_engine_level(engine);
    size_t at = 0;
    while (memcmp(bytes.data + at, level, strlen(level) + 1) != 0) at++;
    bytes.data[at + strlen(level) + 1 + sizeof(uint64_t) + 2] ^= 1;
    memset(bytes.data + bytes.size - 200, 0xFF, 190);
    reseal_bytes(bytes.data, bytes.size);

    assert_ok(sage_engine_record(engine));
    assert_ok(sage_sim_step(sim));
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(snapshot, sim, bytes.data, bytes.size));
    assert_true(sage_snapshot_is_unverified(snapshot));
    assert_ok(sage_sim_restore(sim, snapshot));
    sage_snapshot_destroy(snapshot);
    assert_matches_listing(sim, "format_2/yard.txt");
    for (int i = 0; i < 45; i++) assert_ok(sage_sim_step(sim));
    assert_past_the_gate(sim);

    bytes.size = 0;
    assert_ok(sage_engine_export_recording(engine, &bytes));
    sage_engine_destroy(engine);
    engine = open_yard(NULL);
    assert_false(replay_bytes(engine, bytes.data, bytes.size).unverified);
    sage_engine_destroy(engine);
    sage_writer_free(&bytes);
}

TEST(a_failed_allocation_while_opening_format_1_is_an_error_that_changes_nothing)
{
    size_t size = 0;
    const uint8_t *bytes = read_fixture("format_1/core.snapshot", &size);
    for (size_t nth = 1, failures = 1; failures; nth++) {
        test_heap heap = {0};
        sage_sim *sim =
            arena_create((sage_sim_desc){.game = &heirloom_core, .allocator = test_heap_allocator(&heap)});
        sage_snapshot *snapshot = sage_snapshot_create(sim);
        test_heap_fail_in(&heap, nth);
        const sage_status status = sage_snapshot_import(snapshot, sim, bytes, size);
        failures = heap.failures;
        assert_status(status, failures ? SAGE_ERROR_MEMORY : SAGE_OK);
        assert_int_equal(sage_snapshot_tick(snapshot), failures ? 0 : 5);
        sage_snapshot_destroy(snapshot);
        sage_sim_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
}

int main(void)
{
    return suite_run();
}
