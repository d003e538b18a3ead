#include "locker.h"

#include <errno.h>
#include <float.h>
#include <jansson.h>
#include <locale.h>
#include <sys/stat.h>

static void a_loaded_world_goes_on_as_the_saved_one_does(void **state)
{
    (void)state;
    player a = {0}, b = {0};
    open_game(&a, NULL, (sage_app){.seed = 1});
    open_game(&b, NULL, (sage_app){.seed = 2});
    furnish(&a);
    char *text = export_text(&a);
    assert_ok(import_text(&b, text));
    assert_int_equal(b.news.warnings, 0);

    // The level's hero is there once, and was not spawned again. Its guard stays dead.
    assert_int_equal(sage_sim_find(b.f.sim, (sage_query){.class_name = "Mover"}, NULL, 0), 1);
    assert_int_equal(SAGE_GET(called(&b, "hero"), motion)->spawns, 1);
    assert_int_equal(called(&b, "guard").id, 0);
    assert_int_equal(sage_world_placed(b.f.sim, 0).id, called(&b, "hero").id);
    assert_int_equal(sage_world_placed(b.f.sim, 1).id, 0);
    assert_int_equal(SAGE_GET(called(&b, "hero"), motion)->buddy, called(&b, "hat").id);
    assert_int_not_equal(sage_sim_first(b.f.sim, (sage_query){.name = "Ada"}).id, 0);
    for (int i = 0; i < 12; i++) {
        assert_int_equal(hash_of(&b), hash_of(&a));
        assert_int_equal(SAGE_SPAWN(b.f.sim, "Thing").id, SAGE_SPAWN(a.f.sim, "Thing").id);
        assert_int_equal(sage_random_u32(b.f.sim), sage_random_u32(a.f.sim));
        run(&a.f, 1);
        run(&b.f, 1);
    }
    free(text);
    end(&a.f);
    end(&b.f);
}

static void check_values_round_trip(void)
{
    static const double edges[] = {-0.0,         0.1,     1e23,     DBL_MAX,   DBL_TRUE_MIN,
                                   FLT_TRUE_MIN, FLT_MAX, INFINITY, -INFINITY, NAN};
    static const uint64_t whole[] = {0, (1ULL << 53) + 1, 1ULL << 63, (1ULL << 63) - 1, UINT64_MAX};
    static const char texts[][16] = {
        "", " 1,5 ", "\"\\\n\x01", "\xF0\x9F\x90\x89", "cut \xE2\x82", "fifteen bytes.."};
    enum { COUNT = 200 };
    Kit kits[COUNT] = {0};
    sage_id ids[COUNT];
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    for (size_t i = 0; i < COUNT; i++) {
        Kit *k = &kits[i];
        const uint64_t bits = sage_hash_u64(7, i);
        k->huge = i < SAGE_COUNT(whole) ? whole[i] : bits;
        memcpy(&k->wide, &k->huge, sizeof k->wide);
        memcpy(&k->tiny, &bits, sizeof k->tiny);
        memcpy(&k->single, &bits, sizeof k->single);
        memcpy(&k->precise, &bits, sizeof k->precise);
        if (i < SAGE_COUNT(edges)) k->precise = edges[i];
        if (i < SAGE_COUNT(edges) && edges[i] != DBL_MAX) k->color.w = (float)edges[i];
        memcpy(k->text, texts[i % SAGE_COUNT(texts)], sizeof k->text);
        ids[i] =
            sage_sim_spawn(p.f.sim, "Bag", NULL, (const sage_override[]){{k, sizeof *k, 0, &kit, NULL}, {0}})
                .id;
    }
    char *text = export_text(&p);
    assert_contains(text, "\"precise\":0.1");
    for (size_t i = 0; i < COUNT; i++) assert_ok(sage_entity_despawn(sage_sim_entity(p.f.sim, ids[i])));
    assert_ok(import_text(&p, text));
    for (size_t i = 0; i < COUNT; i++)
        assert_true(sage_value_equal(kit.state, SAGE_GET(sage_sim_entity(p.f.sim, ids[i]), kit), &kits[i]));
    assert_true(signbit(SAGE_GET(sage_sim_entity(p.f.sim, ids[0]), kit)->precise));
    assert_ok(sage_engine_set_setting_number(p.f.engine, "volume", 0.25));
    assert_string_equal(sage_engine_setting(p.f.engine, "volume"), "0.25");
    assert_true(sage_engine_setting_number(p.f.engine, "volume", 1) == 0.25);
    free(text);
    end(&p.f);
}

static void every_value_comes_back_exactly(void **state)
{
    (void)state;
    check_values_round_trip();
}

static void values_do_not_depend_on_the_locale(void **state)
{
    (void)state;
    // A comma, and the two-byte separator of Arabic script.
    static const char *const points[] = {"002C", "066B"};
    mkdir("locales", 0700);
    setenv("LOCPATH", "locales", 1);
    for (size_t i = 0; i < SAGE_COUNT(points); i++) {
        char command[512];
        snprintf(command, sizeof command,
                 "printf 'LC_NUMERIC\\ndecimal_point \"<U%s>\"\\nthousands_sep \".\"\\ngrouping 3\\nEND "
                 "LC_NUMERIC\\n'"
                 " | localedef --quiet -c -f UTF-8 locales/point%s",
                 points[i], points[i]);
        assert_int_not_equal(system(command), -1); // NOLINT(cert-env33-c)
        snprintf(command, sizeof command, "point%s", points[i]);
        assert_non_null(setlocale(LC_NUMERIC, command));
        assert_string_not_equal(localeconv()->decimal_point, ".");
        check_values_round_trip();
        setlocale(LC_NUMERIC, "C");
    }
}

static void a_body_keeps_its_flight(void **state)
{
    (void)state;
    player a = {0}, b = {0};
    open_game(&a, NULL, (sage_app){.game = &heavy_game});
    open_game(&b, NULL, (sage_app){.game = &heavy_game});
    SAGE_SPAWN_AS(a.f.sim, "Crate", "crate", SAGE_WITH(sage_body, velocity, {8, 8, 0}),
                  SAGE_WITH(sage_body, angular_velocity, {0, 3, 0}));
    run(&a.f, 8);
    char *text = export_text(&a);
    assert_ok(import_text(&b, text));
    run(&a.f, 8);
    run(&b.f, 8);
    const sage_transform want = sage_node_transform(called(&a, "crate"));
    assert_true(want.position.x > 1.9F);
    assert_vec3(sage_node_position(called(&b, "crate")), want.position.x, want.position.y, 0);
    assert_near(sage_node_rotation(called(&b, "crate")).y, want.rotation.y);

    const uint64_t before = hash_of(&b);
    assert_int_not_equal(import_edited(&b, text, "\"mass\":1.0", "\"mass\":\"nan\""), SAGE_OK);
    assert_contains(b.news.message, "mass");
    assert_int_equal(hash_of(&b), before);
    run(&a.f, 8);
    run(&b.f, 8);
    assert_near(sage_node_position(called(&b, "crate")).y, sage_node_position(called(&a, "crate")).y);
    free(text);
    end(&a.f);
    end(&b.f);
}

static void a_switched_off_body_is_saved_off_and_with_its_flight(void **state)
{
    (void)state;
    player a = {0}, b = {0};
    open_game(&a, NULL, (sage_app){.game = &heavy_game});
    open_game(&b, NULL, (sage_app){.game = &heavy_game});
    const sage_entity crate =
        SAGE_SPAWN_AS(a.f.sim, "Crate", "crate", SAGE_WITH(sage_body, velocity, {8, 8, 0}));
    assert_ok(sage_entity_set_enabled(crate, &sage_body, false));
    char *text = export_text(&a);
    assert_ok(import_text(&b, text));
    run(&b.f, 8);
    assert_vec3(sage_node_position(called(&b, "crate")), 0, 0, 0);
    assert_ok(sage_entity_set_enabled(called(&b, "crate"), &sage_body, true));
    run(&b.f, 8);
    assert_true(sage_node_position(called(&b, "crate")).x > 0.9F);
    free(text);
    end(&a.f);
    end(&b.f);
}

static void a_save_of_another_level_loads_that_level_first(void **state)
{
    (void)state;
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    furnish(&p);
    char *text = export_text(&p);
    const uint64_t saved = hash_of(&p);
    assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
    assert_ok(settle(&p.f));
    assert_ok(sage_entity_add_tag(SAGE_SPAWN_AS(p.f.sim, "Thing", "loot"), SAGE_PERSISTENT));
    listen_to(&p.f, "level:activated");
    assert_ok(import_text(&p, text));
    assert_trace(&p.f.trace, "level:activated save:loaded");
    assert_string_equal(sage_engine_level(p.f.engine), "hall");
    assert_false(sage_engine_is_level_loaded(p.f.engine, "cellar"));
    assert_int_equal(hash_of(&p), saved);

    assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
    assert_ok(settle(&p.f));
    assert_ok(sage_engine_import_save(p.f.engine, text, strlen(text)));
    run(&p.f, 0);
    assert_ok(sage_engine_activate_level(p.f.engine, "cellar"));
    assert_status(await(&p), SAGE_ERROR_REFUSED);
    assert_string_equal(sage_engine_level(p.f.engine), "cellar");
    free(text);
    end(&p.f);
}

typedef struct damage {
    const char *from, *to;
    sage_status status;
    const char *cause;
} damage;

static const damage damages[] = {
    {"\"format\":2", "\"format\":3", SAGE_ERROR_MISMATCH, "newer game"},
    {"\"version\":1", "\"version\":2", SAGE_ERROR_MISMATCH, "its version is 2, and this game reads up to 1"},
    {"\"locker\"", "\"chess\"", SAGE_ERROR_MISMATCH, "belongs to \"chess\""},
    {"\"heading\"", "\"title\"", SAGE_ERROR_CORRUPT, "not a save"},
    {"\"tick\":7,", "", SAGE_ERROR_CORRUPT, "no \"tick\""},
    {"\"hall\"", "\"no_such.yaml\"", SAGE_ERROR_NOT_FOUND, "no_such.yaml"},
    {"\"hall\"", "\"\"", SAGE_ERROR_MISMATCH, "names no level"},
    {"\"random\"", "\"chance\"", SAGE_ERROR_CORRUPT, "\"random\" is missing"},
    {"\"entities\"", "\"things\"", SAGE_ERROR_CORRUPT, "no list \"entities\""},
    {"\"class\":\"Bag\",", "", SAGE_ERROR_CORRUPT, "lacks its class"},
    {"\"Bag\"", "\"Sack\"", SAGE_ERROR_MISMATCH, "(Sack): the game has no such class"},
    {"\"tiny\":0", "\"tiny\":300", SAGE_ERROR_CORRUPT, "(Bag): kit.tiny is 300"},
    {"\"tiny\":0", "\"tiny\":0,\"tiny\":1", SAGE_ERROR_CORRUPT, "duplicate"},
    {"MOOD_ANGRY", "MOOD_SAD", SAGE_ERROR_CORRUPT, "CALM, ANGRY"},
    {"\"bag\"", "\"hat\"", SAGE_ERROR_EXISTS, "\"hat\" is in use"},
    {"\"free_ids\":[", "\"free_ids\":[1,", SAGE_ERROR_EXISTS, "clashes"},
    {"\"parent\":0", "\"parent\":1", SAGE_ERROR_CORRUPT, "family"},
    {"[\"brave\"]", "\"brave\"", SAGE_ERROR_CORRUPT, "must be a list"},
    {"\"ticks\":3", "\"ticks\":0", SAGE_ERROR_INVALID, "tick"},
    {"[]}\n", "", SAGE_ERROR_CORRUPT, "line 18"},
    {"\"events\":[]", "\"events\":{}", SAGE_ERROR_CORRUPT, "\"events\" must be a list"},
    {"\"overlaps\":[]", "\"overlaps\":[[1]]", SAGE_ERROR_CORRUPT, "overlaps[0]"},
};

static void a_bad_save_is_refused_with_its_cause_and_the_world_intact(void **state)
{
    (void)state;
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    furnish(&p);
    char *text = export_text(&p);
    for (int elsewhere = 0; elsewhere < 2; elsewhere++) {
        if (elsewhere) assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
        assert_ok(settle(&p.f));
        run(&p.f, 3);
        const uint64_t before = hash_of(&p);
        const sage_ref hero = sage_entity_ref(called(&p, "hero"));
        for (size_t i = 0; i < SAGE_COUNT(damages); i++) {
            const sage_status status = import_edited(&p, text, damages[i].from, damages[i].to);
            assert_contains(p.news.message, damages[i].cause);
            assert_status(status, damages[i].status);
            assert_int_equal(hash_of(&p), before);
            assert_int_equal(sage_sim_resolve(p.f.sim, hero).id, hero.id);
            p.f.trace = (test_trace){0};
        }
    }
    assert_status(import_text(&p, ""), SAGE_ERROR_CORRUPT);
    assert_status(sage_engine_import_save(p.f.engine, text, (size_t)SAGE_MAX_SAVE_SIZE + 1),
                  SAGE_ERROR_LIMIT);
    assert_null(sage_engine_fault(p.f.engine));
    free(text);
    end(&p.f);
}

static void a_save_that_an_editor_rewrote_still_lists_and_loads(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    furnish(&p);
    const uint64_t saved = hash_of(&p);
    char *text = export_text(&p), edited[1 << 15] = "\xEF\xBB\xBF\r\n";
    json_t *json = json_loads(text, 0, NULL);
    json_dumpb(json, edited + strlen(edited), sizeof edited - 8,
               JSON_INDENT(4) | JSON_SORT_KEYS | JSON_ENSURE_ASCII);
    locker_put(&s, "one.save.json", edited, strlen(edited));
    run(&p.f, 1);
    sage_save_info info;
    assert_ok(sage_engine_save_info(p.f.engine, "one", &info));
    assert_int_equal(info.tick, 7);
    assert_ok(sage_engine_load_save(p.f.engine, "one"));
    assert_ok(await(&p));
    assert_int_equal(hash_of(&p), saved);
    json_decref(json);
    free(text);
    end(&p.f);
    locker_free(&s);
}

static void a_world_that_could_not_be_loaded_is_not_saved(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    assert_ok(sage_entity_add_tag(SAGE_SPAWN_AS(p.f.sim, "Bag", "bag"), "confused"));
    run(&p.f, 1);
    assert_ok(sage_engine_save(p.f.engine, "one", NULL));
    assert_status(await(&p), SAGE_ERROR_INVALID);
    assert_contains(p.news.message, "bag: kit:");
    assert_int_equal(s.changes, 0);
    end(&p.f);
}

typedef struct steps {
    uint64_t hashes[64];
    size_t count;
} steps;

static void keep_hash(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    steps *kept = user;
    kept->hashes[kept->count++] = sage_sim_hash(sage_engine_sim(engine));
}

static void loads_are_recorded_and_replay_without_the_save(void **state)
{
    (void)state;
    locker s = {0}, empty = {0};
    player a = {0}, b = {0};
    steps live = {0}, replayed = {0};
    open_game(&a, &s, (sage_app){.game = &heavy_game});
    assert_ok(sage_engine_record(a.f.engine));
    sage_engine_on_step(a.f.engine, keep_hash, &live);
    SAGE_SPAWN(a.f.sim, "Crate", SAGE_WITH(sage_body, velocity, {1, 2, 3}));
    furnish(&a);
    assert_ok(sage_engine_save(a.f.engine, "one", NULL));
    for (int elsewhere = 0; elsewhere < 2; elsewhere++) {
        run(&a.f, 4);
        if (elsewhere) assert_ok(sage_engine_change_level(a.f.engine, "cellar", NULL));
        assert_ok(settle(&a.f));
        run(&a.f, 2);
        assert_ok(sage_engine_load_save(a.f.engine, "one"));
        assert_ok(await(&a));
        assert_int_equal(sage_sim_tick(a.f.sim), 11);
    }
    run(&a.f, 4);
    sage_writer tape = {0};
    assert_ok(sage_engine_export_recording(a.f.engine, &tape));

    open_game(&b, &empty, (sage_app){.game = &heavy_game});
    sage_engine_on_step(b.f.engine, keep_hash, &replayed);
    assert_ok(sage_engine_replay(b.f.engine, tape.data, tape.size));
    assert_status(sage_engine_save(b.f.engine, "one", NULL), SAGE_ERROR_REFUSED);
    assert_status(sage_engine_load_save(b.f.engine, "one"), SAGE_ERROR_REFUSED);
    for (int i = 0; i < 100 && sage_engine_tape(b.f.engine).mode == SAGE_TAPE_REPLAYING; i++) run(&b.f, 3);
    assert_int_equal(sage_engine_tape(b.f.engine).mode, SAGE_TAPE_FINISHED);
    assert_int_equal(live.count, 23);
    assert_memory_equal(&replayed, &live, sizeof live);
    assert_int_equal(empty.changes, 0);
    sage_writer_free(&tape);
    end(&a.f);
    end(&b.f);
    locker_free(&s);
}

static void each_failed_allocation_leaves_the_world_and_the_slot_whole(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){.game = &heavy_game});
    SAGE_SPAWN(p.f.sim, "Crate");
    furnish(&p);
    assert_ok(sage_engine_save(p.f.engine, "one", NULL));
    assert_ok(await(&p));
    assert_ok(sage_engine_load_save(p.f.engine, "one"));
    assert_ok(await(&p));
    const uint64_t saved = hash_of(&p);
    end(&p.f);

    enum { SAVING, LOADING, LOADING_ELSEWHERE, WAYS };
    for (int way = 0; way < WAYS; way++) {
        size_t nth = 1;
        for (bool failed = true; failed; nth++) {
            p = (player){0};
            open_game(&p, &s, (sage_app){.game = &heavy_game});
            if (way == LOADING_ELSEWHERE) assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
            assert_ok(settle(&p.f));
            SAGE_SPAWN(p.f.sim, "Crate");
            run(&p.f, 1);
            const uint64_t before = hash_of(&p);
            const int changes = s.changes;
            test_heap_fail_in(&p.f.heap, nth);
            sage_status status =
                way ? sage_engine_load_save(p.f.engine, "one") : sage_engine_save(p.f.engine, "two", NULL);
            if (!status) status = await(&p);
            test_heap_fail_in(&p.f.heap, 0);
            failed = p.f.heap.failures != 0;
            if (status) assert_status(status, SAGE_ERROR_MEMORY);
            assert_true(failed || !status);
            assert_int_equal(hash_of(&p), way && !status ? saved : before);
            assert_int_equal(s.changes - changes, !way && !status);
            run(&p.f, 1);
            end(&p.f);
        }
        assert_true(nth > 5);
    }
    locker_free(&s);
}

// jansson's allocator is one pair of functions for the whole process, with no user pointer.
static size_t json_requests_left;
static bool json_ran_out;

static void *scarce_malloc(size_t size)
{
    const bool fails = json_requests_left && !--json_requests_left;
    json_ran_out = json_ran_out || fails;
    if (fails) errno = ENOMEM;
    return fails ? NULL : malloc(size);
}

static void each_failed_allocation_of_janssons_gives_an_error_or_a_good_save(void **state)
{
    (void)state;
    player p = {0}, reader = {0};
    open_game(&p, NULL, (sage_app){0});
    open_game(&reader, NULL, (sage_app){0});
    furnish(&p);
    json_set_alloc_funcs(scarce_malloc, free);
    size_t nth = 0;
    do {
        sage_writer bytes = {0};
        json_ran_out = false;
        json_requests_left = ++nth;
        const sage_status status = sage_engine_export_save(p.f.engine, NULL, &bytes);
        json_requests_left = 0;
        if (status) {
            assert_status(status, SAGE_ERROR_MEMORY);
            assert_int_equal(bytes.size, 0);
        } else {
            assert_ok(sage_engine_import_save(reader.f.engine, bytes.data, bytes.size));
            assert_ok(await(&reader));
            assert_int_equal(hash_of(&reader), hash_of(&p));
            reader.f.trace = (test_trace){0};
        }
        sage_writer_free(&bytes);
    } while (json_ran_out);
    assert_true(nth > 100);
    json_set_alloc_funcs(malloc, free);
    end(&p.f);
    end(&reader.f);
}

static void janssons_lack_of_memory_is_not_taken_for_a_damaged_save(void **state)
{
    (void)state;
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    furnish(&p);
    char *text = export_text(&p);
    const uint64_t saved = hash_of(&p);
    json_set_alloc_funcs(scarce_malloc, free);
    size_t nth = 0;
    do {
        run(&p.f, 1);
        const uint64_t before = hash_of(&p);
        json_ran_out = false;
        json_requests_left = ++nth;
        const sage_status status = import_text(&p, text);
        json_requests_left = 0;
        if (status) assert_status(status, SAGE_ERROR_MEMORY);
        assert_int_equal(hash_of(&p), status ? before : saved);
        p.f.trace = (test_trace){0};
    } while (json_ran_out);
    assert_true(nth > 100);
    json_set_alloc_funcs(malloc, free);
    free(text);
    end(&p.f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_world_goes_on_as_the_saved_one_does),
        cmocka_unit_test(every_value_comes_back_exactly),
        cmocka_unit_test(values_do_not_depend_on_the_locale),
        cmocka_unit_test(a_body_keeps_its_flight),
        cmocka_unit_test(a_switched_off_body_is_saved_off_and_with_its_flight),
        cmocka_unit_test(a_save_of_another_level_loads_that_level_first),
        cmocka_unit_test(a_bad_save_is_refused_with_its_cause_and_the_world_intact),
        cmocka_unit_test(a_save_that_an_editor_rewrote_still_lists_and_loads),
        cmocka_unit_test(a_world_that_could_not_be_loaded_is_not_saved),
        cmocka_unit_test(loads_are_recorded_and_replay_without_the_save),
        cmocka_unit_test(each_failed_allocation_leaves_the_world_and_the_slot_whole),
        cmocka_unit_test(each_failed_allocation_of_janssons_gives_an_error_or_a_good_save),
        cmocka_unit_test(janssons_lack_of_memory_is_not_taken_for_a_damaged_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
