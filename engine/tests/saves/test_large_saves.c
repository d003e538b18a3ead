// Saves that take several frames to parse.
#include "locker.h"

enum { THINGS = 4000 };

static void open_crowded(player *p, locker *s)
{
    open_game(p, s, (sage_app){0});
    furnish(p);
    SAGE_SPAWN(p->f.sim, "Plain", SAGE_WITH(sage_named, name, "\\\"],}:[{\\"));
    for (int i = 0; i < THINGS; i++) SAGE_SPAWN(p->f.sim, "Thing", AT((float)i, 0, 0));
    run(&p->f, 1);
}

static void the_world_stands_still_until_all_of_a_large_save_arrives(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_crowded(&p, &s);
    assert_ok(sage_engine_save(p.f.engine, "big", NULL));
    assert_ok(await(&p));
    const uint64_t saved = hash_of(&p);
    run(&p.f, 2);
    const uint64_t later = hash_of(&p);

    assert_ok(sage_engine_load_save(p.f.engine, "big"));
    run(&p.f, 0);
    int frames = 0;
    for (; sage_engine_is_loading(p.f.engine, NULL); frames++) {
        assert_int_equal(hash_of(&p), later);
        run(&p.f, 1);
    }
    assert_in_range(frames, 2, 10);
    assert_int_equal(hash_of(&p), saved);
    assert_ok(await(&p));

    // The engine can end at any point of it.
    assert_ok(sage_engine_load_save(p.f.engine, "big"));
    run(&p.f, 0);
    end(&p.f);
    locker_free(&s);
}

static sage_status import_with_ending(player *p, const char *text, const char *ending)
{
    sage_writer edited = {0};
    sage_write_bytes(&edited, text, (size_t)(strrchr(text, '}') - text));
    sage_write_bytes(&edited, ending, strlen(ending));
    assert_ok(sage_engine_import_save(p->f.engine, edited.data, edited.size));
    sage_writer_free(&edited);
    return await(p);
}

static void a_large_save_is_held_to_the_rules_of_json(void **state)
{
    (void)state;
    player p = {0};
    open_crowded(&p, NULL);
    char *text = export_text(&p);
    const uint64_t saved = hash_of(&p);
    run(&p.f, 1);
    const uint64_t later = hash_of(&p);
    const char *const damaged[] = {"",     ",}", "}}", ",\"hooks\":{}}", ",\"more\":[1,]}", ",\"more\":[1}}",
                                   ",1:2}"};
    for (size_t i = 0; i < SAGE_COUNT(damaged); i++) {
        assert_int_equal(import_with_ending(&p, text, damaged[i]), SAGE_ERROR_CORRUPT);
        assert_non_null(strstr(p.news.message, "line "));
        assert_int_equal(hash_of(&p), later);
        assert_false(sage_engine_is_loading(p.f.engine, NULL));
    }
    assert_ok(import_with_ending(&p, text, " ,\r\n\t\"more\" : [ [ ] , 1 ] , \"none\" : [ ] }\r\n"));
    assert_int_equal(hash_of(&p), saved);
    free(text);
    end(&p.f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_world_stands_still_until_all_of_a_large_save_arrives),
        cmocka_unit_test(a_large_save_is_held_to_the_rules_of_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
