// Saves of one version of a game, loaded by the next.
#include "locker.h"

// The bag's later shape. `precise` became `exact` and then `weight`, in other units, `luck` is new, the
// pockets' `owner` became `holder`, there is one pocket more, and `color` is gone.
typedef struct {
    int16_t count;
    sage_id holder;
} Pouch;
SAGE_STRUCT(Pouch, count, SAGE_ID(holder));

typedef struct {
    bool flag;
    int8_t tiny;
    int64_t wide;
    uint64_t huge;
    float single;
    double weight;
    int32_t luck;
    char mood[16], text[16];
    Pouch pockets[3];
} Gear;
SAGE_STRUCT(Gear, flag, tiny, wide, huge, single, weight, luck, mood, text, SAGE_ARRAY_OF(pockets, Pouch));
SAGE_BEHAVIOR(gear, Gear, SAGE_DEFAULTS(.luck = 3, .pockets[2].count = 9));
SAGE_CLASS(Sack, SAGE_BEHAVIORS(&gear, &sage_named), SAGE_TAGS("soft"),
           SAGE_START(SAGE_WITH(sage_named, name, "sack")));
SAGE_EVENT(chime, "test:chime", sage_none);
SAGE_GAME(later_game, SAGE_CLASSES(&Sack), SAGE_EVENTS(&chime), SAGE_INCLUDES(&solid_game));

typedef struct {
    int32_t coins, deaths;
} Progress;
SAGE_STRUCT(Progress, coins, deaths);

typedef struct game_state {
    Progress progress;
    int loads;
    test_trace order;
} game_state;

static void save_progress(sage_engine *engine, void *user, void *value)
{
    (void)engine;
    *(Progress *)value = ((game_state *)user)->progress;
}

static void load_progress(sage_engine *engine, void *user, const void *value)
{
    assert_int_equal(sage_sim_tick(sage_engine_sim(engine)), 7);
    ((game_state *)user)->progress = *(const Progress *)value;
    ((game_state *)user)->loads++;
}

static const Progress no_progress = {.deaths = -1};
static const sage_save_hook hooks[] = {
    {"progress", &sage_type_of_Progress, &no_progress, save_progress, load_progress}, {0}};

static void to_2(sage_migration *migration, void *user)
{
    test_trace_add(&((game_state *)user)->order, "2");
    sage_migration_rename_class(migration, "Bag", "Sack");
    sage_migration_rename(migration, "Sack", "kit", "gear");
    sage_migration_rename(migration, NULL, "gear.precise", "gear.exact");
    sage_migration_rename(migration, "Sack", "gear.pockets[].owner", "gear.pockets[].holder");
    sage_migration_rename_tag(migration, "brave", "bold");
    sage_migration_rename_event(migration, "test:bell", "test:chime");
    sage_migration_rename_level(migration, "hall", "cellar");
}

static void to_3(sage_migration *migration, void *user)
{
    test_trace_add(&((game_state *)user)->order, "3");
    for (double exact; sage_migration_next(migration, "Sack");) {
        assert_false(
            sage_migration_get(migration, "gear.nothing", &sage_type_of_double, &exact, sizeof exact));
        if (!sage_migration_get(migration, "gear.exact", &sage_type_of_double, &exact, sizeof exact))
            continue;
        sage_migration_set(migration, "gear.weight", &sage_type_of_double, &(double){exact * 1000});
        sage_migration_set(migration, "gear.pockets[0].count", &sage_type_of_int32_t, &(int32_t){4});
    }
    sage_migration_remove(migration, "Sack", "gear.exact");
    sage_migration_remove(migration, SAGE_SAVE_HOOKS, "progress.deaths");
}

static const sage_save_migration migrations[] = {{2, to_2}, {3, to_3}, {0}};

static char *first_version_save(void)
{
    game_state game = {.progress = {12, 5}};
    player p = {0};
    open_game(&p, NULL, (sage_app){.game = &heavy_game, .user = &game, .saves.hooks = hooks});
    SAGE_SPAWN_AS(p.f.sim, "Crate", "crate", SAGE_WITH(sage_body, velocity, {4, 0, 0}),
                  SAGE_WITH(sage_body, gravity_scale, 0), SAGE_WITH(sage_body, linear_damping, 0));
    furnish(&p);
    SAGE_SPAWN_AS(p.f.sim, "Bag", "spare");
    char *text = export_text(&p);
    end(&p.f);
    return text;
}

static void migrations_run_in_order_and_defaults_fill_the_gaps(void **state)
{
    (void)state;
    char *text = first_version_save();
    game_state game = {0};
    player p = {0};
    open_game(&p, NULL, (sage_app){.game = &later_game, .user = &game, .saves = {3, migrations, hooks}});
    assert_ok(import_text(&p, text));
    assert_trace(&game.order, "2 3");
    const sage_entity sack = called(&p, "bag"), hero = called(&p, "hero");
    const Gear *now = SAGE_GET(sack, gear);
    assert_true(now->weight == 100);
    assert_int_equal(now->luck, 3);
    assert_int_equal(now->huge, UINT64_MAX);
    assert_int_equal(now->pockets[0].count, 4);
    assert_int_equal(now->pockets[1].holder, called(&p, "hat").id);
    assert_int_equal(now->pockets[2].count, 9);
    assert_string_equal(SAGE_GET(sack, sage_named)->name, "sack");
    assert_true(sage_entity_has_tag(sack, "soft") && sage_entity_has_tag(hero, "bold"));
    assert_int_equal(sage_entity_ticks_left(hero, &chime), 3);
    assert_string_equal(sage_engine_level(p.f.engine), "cellar");
    assert_int_equal(game.progress.coins, 12);
    assert_int_equal(game.progress.deaths, -1);

    // One warning for both sacks. Another level is merged, which is no cause for one.
    assert_contains(p.f.log.text, "Sack no longer has \"gear.color\"");
    assert_int_equal(p.news.warnings, 1);
    assert_int_equal(p.f.log.warnings, 1);

    char *later = export_text(&p);
    assert_ok(import_text(&p, later));
    assert_trace(&game.order, "");
    assert_ok(import_edited(&p, later, "\"version\":3", "\"version\":2"));
    assert_trace(&game.order, "3");
    free(later);
    free(text);
    end(&p.f);
}

static void each_failed_allocation_of_a_migrated_load_is_an_error_that_changes_nothing(void **state)
{
    (void)state;
    char *text = first_version_save();
    uint64_t migrated = 0;
    size_t nth = 0; // the first load is not failed
    for (bool failed = true; failed; nth++) {
        game_state game = {0};
        player p = {0};
        open_game(&p, NULL, (sage_app){.game = &later_game, .user = &game, .saves = {3, migrations, hooks}});
        const uint64_t before = hash_of(&p);
        test_heap_fail_in(&p.f.heap, nth);
        sage_status status = sage_engine_import_save(p.f.engine, text, strlen(text));
        if (!status) status = await(&p);
        test_heap_fail_in(&p.f.heap, 0);
        failed = !nth || p.f.heap.failures;
        if (!nth) migrated = hash_of(&p);
        if (status) assert_status(status, p.f.heap.failures ? SAGE_ERROR_MEMORY : SAGE_OK);
        assert_int_equal(hash_of(&p), status ? before : migrated);
        assert_string_equal(sage_engine_level(p.f.engine), status ? "hall" : "cellar");
        assert_int_equal(game.loads, !status);
        end(&p.f);
    }
    assert_true(nth > 20);
    free(text);
}

static void what_the_game_no_longer_has_is_dropped_with_a_warning(void **state)
{
    (void)state;
    static const char *const edits[][3] = {
        {"\"motion\":{", "\"drift\":{", "Mover no longer has \"drift\""},
        {"test:bell", "test:gong", "the event \"test:gong\""},
        {"\"pockets\":[", "\"pockets\":[{},", "\"kit.pockets[2]\""},
        {"\"progress\"", "\"score\"", "no longer has \"score\""},
        {"\"step_rate\":64", "\"step_rate\":30", "30 steps a second"},
    };
    char *text = first_version_save();
    game_state game = {0};
    player p = {0};
    open_game(&p, NULL, (sage_app){.game = &heavy_game, .user = &game, .saves.hooks = hooks});
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        assert_ok(import_edited(&p, text, edits[i][0], edits[i][1]));
        assert_int_equal(p.news.warnings, 1);
        assert_contains(p.f.log.last, edits[i][2]);
    }
    assert_status(import_edited(&p, text, "\"Bag\"", "\"Box\""), SAGE_ERROR_MISMATCH);
    assert_int_equal(game.loads, SAGE_COUNT(edits));
    free(text);
    end(&p.f);
}

static void despawn_hidden(sage_migration *migration, void *user)
{
    (void)user;
    for (bool hidden; sage_migration_next(migration, NULL);) {
        if (sage_migration_get(migration, "node.hidden", &sage_type_of_bool, &hidden, sizeof hidden) &&
            hidden)
            sage_migration_despawn(migration);
    }
}

static void a_migration_despawns_as_the_game_would_have(void **state)
{
    (void)state;
    static const sage_save_migration prune[] = {{2, despawn_hidden}, {0}};
    enum { CHILDREN = 3 };
    for (unsigned doomed = 0; doomed < 1U << CHILDREN; doomed++) {
        player old = {0}, later = {0};
        open_game(&old, NULL, (sage_app){0});
        open_game(&later, NULL, (sage_app){.saves = {2, prune}});
        sage_entity family[2 * CHILDREN];
        for (unsigned i = 0; i < 2 * CHILDREN; i++) {
            family[i] = SAGE_SPAWN(old.f.sim, "Thing", SAGE_WITH(sage_node, hidden, (doomed >> i & 1U) != 0));
            assert_ok(sage_node_attach(family[i], i < CHILDREN ? called(&old, "hero") : family[i - CHILDREN],
                                       SAGE_KEEP_LOCAL));
        }
        char *text = export_text(&old);
        assert_ok(import_text(&later, text));
        for (unsigned i = 0; i < CHILDREN; i++) {
            if (doomed >> i & 1U) assert_ok(sage_entity_despawn(family[i]));
        }
        SAGE_EACH (entity, old.f.sim, .tag = NULL) {
            assert_true(sage_value_equal(sage_node.state, SAGE_GET(entity, sage_node),
                                         SAGE_GET(sage_sim_entity(later.f.sim, entity.id), sage_node)));
        }
        for (unsigned i = 0; i < 2 * CHILDREN; i++) SAGE_SPAWN(later.f.sim, "Plain");
        for (unsigned i = 0; i < 2 * CHILDREN; i++)
            assert_int_equal(sage_entity_is_alive(sage_sim_entity(later.f.sim, family[i].id)),
                             sage_entity_is_alive(family[i]));
        free(text);
        end(&old.f);
        end(&later.f);
    }
}

static void go_wrong(sage_migration *migration, void *user)
{
    int8_t small;
    const int way = *(const int *)user;
    if (way == 0) sage_migration_fail(migration, "too old by %d years", 3);
    if (way == 1) sage_migration_despawn(migration);
    if (way == 2) sage_migration_rename(migration, "Bag", "kit.pockets[].count", "kit.count");
    if (way == 3) sage_migration_rename(migration, "Bag", "kit.tiny", "kit.flag.inner");
    if (sage_migration_next(migration, "Bag"))
        sage_migration_get(migration, "kit.huge", &sage_type_of_int8_t, &small, sizeof small);
}

static void a_failed_migration_names_its_cause_and_changes_nothing(void **state)
{
    (void)state;
    static const sage_save_migration wrong[] = {{2, go_wrong}, {0}};
    static const char *const causes[] = {"version 2: too old by 3 years", "no entity is chosen",
                                         "cannot leave its list", "nothing can be put at \"kit.flag.inner\"",
                                         "kit.huge is"};
    char *text = first_version_save();
    int way = 0;
    player p = {0};
    open_game(&p, NULL, (sage_app){.game = &heavy_game, .user = &way, .saves = {2, wrong}});
    const uint64_t before = hash_of(&p);
    for (; way < (int)SAGE_COUNT(causes); way++) {
        assert_int_not_equal(import_text(&p, text), SAGE_OK);
        assert_contains(p.news.message, causes[way]);
        assert_int_equal(hash_of(&p), before);
    }
    free(text);
    end(&p.f);
}

static void rules_that_make_no_sense_are_refused_at_the_start(void **state)
{
    (void)state;
    sage_error error;
    assert_null(sage_engine_create(&(sage_app){.saves = {2, migrations}}, NULL, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "migration to version 3");
    const sage_save_migration backwards[] = {{3, to_3}, {2, to_2}, {0}};
    assert_null(sage_engine_create(&(sage_app){.saves = {3, backwards}}, NULL, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "migration to version 2");
    const sage_save_hook twice[] = {hooks[0], hooks[0], {0}}, untyped[] = {{.name = "score"}, {0}};
    assert_null(sage_engine_create(&(sage_app){.saves.hooks = twice}, NULL, &error));
    assert_error(&error, SAGE_ERROR_EXISTS, "progress");
    assert_null(sage_engine_create(&(sage_app){.saves.hooks = untyped}, NULL, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "score");
}

// Players have saves like this one, so the file must never be written anew.
static void the_format_1_save_always_loads(void **state)
{
    (void)state;
    char *text = read_fixture("format_1.save.json");
    game_state game = {0};
    player p = {0};
    open_game(&p, NULL, (sage_app){.game = &heavy_game, .user = &game, .saves.hooks = hooks});
    assert_ok(import_text(&p, text));
    free(text);
    assert_null(strstr(p.f.log.text, "no longer has"));
    const sage_entity hero = called(&p, "hero"), hat = called(&p, "hat");
    const Kit *bag = SAGE_GET(called(&p, "bag"), kit);
    assert_true(bag->huge == UINT64_MAX && bag->wide == INT64_MIN && bag->single == -INFINITY &&
                bag->precise == 0.1);
    assert_int_equal(bag->mood, MOOD_ANGRY);
    assert_string_equal(bag->text, "Zo\xC3\xAB \"Z\"");
    assert_int_equal(bag->pockets[1].owner, hat.id);
    assert_true(sage_entity_has_tag(hero, "brave") && !sage_entity_has_tag(hero, "mover"));
    assert_int_equal(called(&p, "guard").id, 0);
    assert_int_equal(game.progress.deaths, 5);
    run(&p.f, 8);
    assert_int_equal(sage_sim_tick(p.f.sim), 15);
    assert_int_equal(SAGE_GET(hero, motion)->bells, 3);
    assert_vec3(sage_node_position(hat), 15, 2, 0);
    assert_vec3(sage_node_position(called(&p, "crate")), 15 * 4.0F / 64, 0, 0);
    end(&p.f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(migrations_run_in_order_and_defaults_fill_the_gaps),
        cmocka_unit_test(each_failed_allocation_of_a_migrated_load_is_an_error_that_changes_nothing),
        cmocka_unit_test(what_the_game_no_longer_has_is_dropped_with_a_warning),
        cmocka_unit_test(a_migration_despawns_as_the_game_would_have),
        cmocka_unit_test(a_failed_migration_names_its_cause_and_changes_nothing),
        cmocka_unit_test(rules_that_make_no_sense_are_refused_at_the_start),
        cmocka_unit_test(the_format_1_save_always_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
