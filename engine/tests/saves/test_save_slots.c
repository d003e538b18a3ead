#include "locker.h"

static void slots_list_newest_first_with_their_headings(void **state)
{
    (void)state;
    locker s = {.clock = 1000};
    player p = {0};
    open_game(&p, &s, (sage_app){.saves.version = 4});
    assert_ok(sage_engine_save(p.f.engine, "a", NULL));
    run(&p.f, 2);
    assert_ok(sage_engine_save(p.f.engine, "b", NULL));
    assert_ok(sage_engine_save(p.f.engine, "b", &(sage_save_desc){"The \"hall\"", "2 crystals"}));
    run(&p.f, 3);
    assert_ok(await(&p));
    locker_put(&s, "torn.save.json", "{\"heading\":{\"for", 16);
    locker_put(&s, "notes.txt", "x", 1);
    locker_put(&s, "%zz.save.json", "x", 1);

    sage_save_info infos[4];
    size_t count;
    assert_ok(sage_engine_list_saves(p.f.engine, NULL, 0, &count));
    assert_int_equal(count, 3);
    assert_ok(sage_engine_list_saves(p.f.engine, infos, SAGE_COUNT(infos), &count));
    assert_string_equal(infos[0].slot, "b");
    assert_string_equal(infos[0].title, "The \"hall\"");
    assert_string_equal(infos[0].summary, "2 crystals");
    assert_string_equal(infos[0].level, "hall");
    assert_int_equal(infos[0].saved_at, 1003);
    assert_int_equal(infos[0].tick, 5);
    assert_int_equal(infos[0].version, 4);
    assert_ok(infos[0].status);
    assert_true(infos[0].has_previous);
    assert_false(infos[1].has_previous);
    assert_string_equal(infos[2].slot, "torn");
    assert_status(infos[2].status, SAGE_ERROR_CORRUPT);

    assert_ok(sage_engine_delete_save(p.f.engine, "b"));
    assert_ok(await(&p));
    assert_trace(&p.f.trace, "save:written save:written save:written save:deleted");
    assert_status(sage_engine_save_info(p.f.engine, "b", infos), SAGE_ERROR_NOT_FOUND);
    assert_ok(sage_engine_load_previous_save(p.f.engine, "b"));
    assert_status(await(&p), SAGE_ERROR_NOT_FOUND);
    assert_string_equal(p.news.slot, "b");
    end(&p.f);
    locker_free(&s);
}

static void the_previous_save_loads_when_the_latest_is_damaged(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    for (int i = 0; i < 3; i++) {
        assert_ok(sage_engine_save(p.f.engine, "quick", NULL));
        run(&p.f, 1);
    }
    run(&p.f, 1);
    locker_find(&s, "quick.save.json")->bytes.size -= 9;
    assert_ok(sage_engine_load_save(p.f.engine, "quick"));
    assert_status(await(&p), SAGE_ERROR_CORRUPT);
    assert_ok(sage_engine_load_previous_save(p.f.engine, "quick"));
    assert_ok(await(&p));
    assert_int_equal(sage_sim_tick(p.f.sim), 2);
    end(&p.f);
    locker_free(&s);
}

static void any_slot_name_becomes_one_plain_item(void **state)
{
    (void)state;
    char longest[SAGE_SLOT_NAME_SIZE + 1] = {0};
    memset(longest, '/', SAGE_SLOT_NAME_SIZE);
    const char *const names[] = {"../../x", "/etc/x",           "..",       ".", "a\\b", "a.previous", "%41",
                                 "A",       "\xE5\xAD\x98 1\n", longest + 1};
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    for (size_t i = 0; i < SAGE_COUNT(names); i++) assert_ok(sage_engine_save(p.f.engine, names[i], NULL));
    assert_ok(await(&p));
    sage_save_info infos[SAGE_COUNT(names)];
    size_t count;
    assert_ok(sage_engine_list_saves(p.f.engine, infos, SAGE_COUNT(infos), &count));
    assert_int_equal(count, SAGE_COUNT(names));
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(infos[count - 1 - i].slot, names[i]);
        assert_string_equal(strpbrk(s.items[i].name, "./\\"), ".save.json");
        assert_int_not_equal(s.items[i].name[0], '.');
    }
    assert_status(sage_engine_save(p.f.engine, longest, NULL), SAGE_ERROR_LIMIT);
    assert_status(sage_engine_save(p.f.engine, "", NULL), SAGE_ERROR_INVALID);
    assert_status(sage_engine_load_save(p.f.engine, NULL), SAGE_ERROR_INVALID);
    end(&p.f);
    locker_free(&s);
}

static void a_slow_storage_answers_later_and_in_order(void **state)
{
    (void)state;
    locker s = {.delay = 3};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    assert_ok(sage_engine_save(p.f.engine, "quick", NULL));
    assert_ok(sage_engine_load_save(p.f.engine, "quick"));
    for (int i = 0; i < 3; i++) run(&p.f, 1);
    assert_int_equal(p.answers, 0);
    assert_int_equal(sage_sim_tick(p.f.sim), 3);
    assert_ok(await(&p));
    assert_trace(&p.f.trace, "save:written save:loaded");
    assert_int_equal(sage_sim_tick(p.f.sim), 1);

    s.full = true;
    assert_ok(sage_engine_save(p.f.engine, "quick", NULL));
    assert_status(await(&p), SAGE_ERROR_LIMIT);
    assert_string_equal(p.news.message, "cannot save \"quick\": the quota is full");
    s.delay = 0;
    assert_ok(sage_engine_save(p.f.engine, "quick", NULL));
    assert_status(await(&p), SAGE_ERROR_IO);
    assert_trace(&p.f.trace, "save:failed save:failed");
    end(&p.f);
    locker_free(&s);
}

static void save_on_event(void *user, const sage_event *event)
{
    assert_status(sage_engine_export_save(user, NULL, &(sage_writer){0}), SAGE_ERROR_REFUSED);
    assert_ok(sage_engine_save(user, event->type->name, NULL));
}

static void a_listener_can_save_even_while_leaving_a_level_or_the_game(void **state)
{
    (void)state;
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    sage_bus_on(sage_engine_bus(p.f.engine), "test:leave", save_on_event, p.f.engine);
    sage_bus_on(sage_engine_bus(p.f.engine), "game:stopped", save_on_event, p.f.engine);
    assert_ok(sage_entity_after(called(&p, "hero"), 1, &bell));
    assert_ok(SAGE_EMIT(called(&p, "guard"), leave));
    assert_ok(await(&p));
    sage_save_info info;
    assert_ok(sage_engine_save_info(p.f.engine, "test:leave", &info));
    assert_string_equal(info.level, "cellar");
    assert_ok(sage_engine_stop(p.f.engine));
    end(&p.f);
    assert_non_null(locker_find(&s, "game%3Astopped.save.json"));
    locker_free(&s);
}

static void without_storage_slots_are_refused_and_settings_last_the_run(void **state)
{
    (void)state;
    player p = {0};
    size_t count;
    open_game(&p, NULL, (sage_app){0});
    assert_status(sage_engine_save(p.f.engine, "quick", NULL), SAGE_ERROR_UNSUPPORTED);
    assert_status(sage_engine_list_saves(p.f.engine, NULL, 0, &count), SAGE_ERROR_UNSUPPORTED);
    assert_ok(sage_engine_set_setting(p.f.engine, "name", "Ada"));
    run(&p.f, 64);
    assert_string_equal(sage_engine_setting(p.f.engine, "name"), "Ada");
    assert_false(sage_engine_is_storage_busy(p.f.engine));
    end(&p.f);
}

static void settings_outlast_the_engine_and_a_slider_writes_seldom(void **state)
{
    (void)state;
    locker s = {.delay = 2};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    assert_null(sage_engine_setting(p.f.engine, "volume"));
    for (int i = 1; i <= 80; i++) {
        assert_ok(sage_engine_set_setting_number(p.f.engine, "volume", i / 800.0));
        run(&p.f, 1);
    }
    assert_int_equal(s.changes, 2);
    assert_true(sage_engine_is_storage_busy(p.f.engine));
    assert_ok(sage_engine_set_setting(p.f.engine, "blank", ""));
    assert_ok(sage_engine_set_setting(p.f.engine, "keys", "{}"));
    assert_status(sage_engine_set_setting_number(p.f.engine, "volume", NAN), SAGE_ERROR_INVALID);
    end(&p.f);

    p = (player){0};
    locker_put(&s, "typed.setting", " 0.5\r\n", 6);
    open_game(&p, &s, (sage_app){0});
    assert_true(sage_engine_setting_number(p.f.engine, "volume", 1) == 0.1);
    assert_true(sage_engine_setting_number(p.f.engine, "typed", 1) == 0.5);
    assert_true(sage_engine_setting_number(p.f.engine, "keys", 3) == 3);
    assert_string_equal(sage_engine_setting(p.f.engine, "blank"), "");
    assert_ok(sage_engine_set_setting(p.f.engine, "keys", NULL));
    for (int i = 0; i < 3; i++) run(&p.f, 64);
    assert_null(locker_find(&s, "keys.setting"));

    s.full = true;
    assert_ok(sage_engine_set_setting(p.f.engine, "keys", "[]"));
    run(&p.f, 64);
    assert_status(await(&p), SAGE_ERROR_LIMIT);
    assert_string_equal(p.news.slot, "keys");
    assert_string_equal(sage_engine_setting(p.f.engine, "keys"), "[]");
    end(&p.f);
    locker_free(&s);
}

static void a_setting_that_met_a_full_disk_is_written_once_there_is_room(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        const bool quits = way & 1;
        locker s = {.full = true, .delay = way & 2};
        player p = {0};
        open_game(&p, &s, (sage_app){0});
        assert_ok(sage_engine_set_setting(p.f.engine, "volume", "0.5"));
        for (int frame = 0; frame < 5 * 64; frame++) run(&p.f, 1);
        assert_trace(&p.f.trace, "save:failed");
        assert_in_range(s.changes, 2, 6);
        assert_false(sage_engine_is_storage_busy(p.f.engine));
        s.full = false;
        for (int frame = 0; !quits && frame < 2 * 64; frame++) run(&p.f, 1);
        assert_true(quits || locker_find(&s, "volume.setting"));
        end(&p.f);
        assert_memory_equal(locker_find(&s, "volume.setting")->bytes.data, "0.5", 3);
        locker_free(&s);
    }
}

static void each_failed_allocation_of_a_setting_keeps_its_old_text(void **state)
{
    (void)state;
    size_t nth = 1;
    for (bool failed = true; failed; nth++) {
        locker s = {0};
        player first = {0}, p = {0}, later = {0};
        open_game(&first, &s, (sage_app){0});
        assert_ok(sage_engine_set_setting(first.f.engine, "volume", "0.5"));
        end(&first.f);

        open_game(&p, &s, (sage_app){0});
        test_heap_fail_in(&p.f.heap, nth);
        const sage_status status = sage_engine_set_setting_number(p.f.engine, "volume", 0.25);
        test_heap_fail_in(&p.f.heap, 0);
        failed = p.f.heap.failures != 0;
        assert_status(status, failed ? SAGE_ERROR_MEMORY : SAGE_OK);
        assert_string_equal(sage_engine_setting(p.f.engine, "volume"), failed ? "0.5" : "0.25");
        end(&p.f);

        open_game(&later, &s, (sage_app){0});
        assert_string_equal(sage_engine_setting(later.f.engine, "volume"), failed ? "0.5" : "0.25");
        end(&later.f);
        locker_free(&s);
    }
    assert_true(nth > 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_list_newest_first_with_their_headings),
        cmocka_unit_test(the_previous_save_loads_when_the_latest_is_damaged),
        cmocka_unit_test(any_slot_name_becomes_one_plain_item),
        cmocka_unit_test(a_slow_storage_answers_later_and_in_order),
        cmocka_unit_test(a_listener_can_save_even_while_leaving_a_level_or_the_game),
        cmocka_unit_test(without_storage_slots_are_refused_and_settings_last_the_run),
        cmocka_unit_test(settings_outlast_the_engine_and_a_slider_writes_seldom),
        cmocka_unit_test(a_setting_that_met_a_full_disk_is_written_once_there_is_room),
        cmocka_unit_test(each_failed_allocation_of_a_setting_keeps_its_old_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
