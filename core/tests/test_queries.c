// Tags, names, chosen ids and references.
#include "probe.h"

#define assert_finds(expected, ...) \
    assert_string_equal(probe_find(p->sim, (sage_query){__VA_ARGS__}), expected)

PROBE_TEST(a_tag_query_answers_in_insertion_order_not_tagging_order)
{
    const sage_entity a = probe_spawn(p, "Single", "A"), b = probe_spawn(p, "Pair", "B");
    const sage_entity c = probe_spawn(p, "Wide", "C");
    probe_spawn(p, "Pair", "D");
    assert_ok(sage_entity_add_tag(c, "red"));
    assert_ok(sage_entity_add_tag(a, "red"));
    assert_ok(sage_entity_add_tag(a, "red"));
    assert_finds("A B C D", .tag = "red");
    assert_ok(sage_entity_remove_tag(b, "red"));
    assert_ok(sage_entity_remove_tag(b, "red"));
    assert_ok(sage_entity_remove_tag(b, "never seen"));
    assert_ok(sage_entity_despawn(c));
    assert_finds("A D", .tag = "red");
    assert_ok(sage_entity_add_tag(b, "red"));
    assert_finds("A B D", .tag = "red");
    assert_finds("", .tag = "blue");
    assert_int_equal(p->log.lines, 0);
}

enum { CROWD = 400 };

static void assert_query_matches_each_entity(sage_sim *sim, const char *tag)
{
    static sage_id found[CROWD];
    const size_t count = sage_sim_find(sim, (sage_query){.tag = tag}, found, CROWD);
    size_t at = 0;
    SAGE_EACH (entity, sim, 0)
        if (sage_entity_has_tag(entity, tag)) assert_int_equal(found[at++], entity.id);
    assert_int_equal(at, count);
    at = 0;
    SAGE_EACH (entity, sim, .tag = tag) assert_int_equal(found[at++], entity.id);
    assert_int_equal(at, count);
}

PROBE_TEST(a_long_answer_is_whole_and_stops_at_the_callers_capacity)
{
    sage_id red[CROWD], found[CROWD] = {0};
    size_t count = 0;
    for (int i = 0; i < CROWD; i++) {
        const sage_entity one = probe_spawn(p, i % 3 ? "Pair" : "Single", "A");
        assert_ok((i % 7 ? sage_entity_add_tag : sage_entity_remove_tag)(one, "red"));
        if (i % 7) red[count++] = one.id;
    }
    assert_int_equal(sage_sim_find(p->sim, (sage_query){.tag = "red"}, found, 300), count);
    assert_memory_equal(found, red, 300 * sizeof *red);
    assert_int_equal(found[300], 0);
    assert_query_matches_each_entity(p->sim, "red");
}

PROBE_TEST(a_class_tag_is_found_whether_few_or_most_have_shed_it)
{
    sage_sim *dice = probe_make_sim(p, (sage_sim_desc){.seed = 7});
    sage_entity crowd[CROWD] = {0};
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    for (int turn = 0; turn < 8000; turn++) {
        sage_entity *one = &crowd[sage_random_int(dice, 0, CROWD / 2)];
        const int roll = sage_random_int(dice, 0, 99), keeping = turn / 2000 % 2 ? 70 : 25;
        if (!sage_entity_is_alive(*one))
            *one = probe_spawn(p, roll < 90 ? "Pair" : "Single", "A");
        else if (roll < 10)
            assert_ok(sage_entity_despawn(*one));
        else
            assert_ok((roll < keeping ? sage_entity_add_tag : sage_entity_remove_tag)(*one, "red"));
        if (turn % 500 == 400) assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
        if (turn % 500 == 450) assert_ok(sage_sim_restore(p->sim, p->snapshot));
        if (turn % 10 == 0) assert_query_matches_each_entity(p->sim, "red");
    }
    sage_sim_destroy(dice);
}

PROBE_REACTION(despawn_the_next_and_query)
{
    sage_entity_despawn(sage_sim_first(p->sim, (sage_query){0}));
    assert_query_matches_each_entity(p->sim, "red");
    assert_query_matches_each_entity(p->sim, "blue");
    return SAGE_PASS;
}

// The chain is longer than hooks may nest, so that some of the dead are waiting for theirs.
PROBE_TEST(queries_from_despawn_hooks_neither_find_nor_count_the_dying)
{
    for (int i = 0; i < SAGE_MAX_CALL_DEPTH + 20; i++) {
        const sage_entity entity = probe_spawn(p, i % 2 ? "Pair" : "Single", "A");
        if (i % 3 == 0) assert_ok(sage_entity_add_tag(entity, "blue"));
        if (i % 5 == 0) assert_ok((i % 2 ? sage_entity_remove_tag : sage_entity_add_tag)(entity, "red"));
    }
    probe_when(p, "A.despawn", despawn_the_next_and_query);
    assert_ok(sage_entity_despawn(sage_sim_first(p->sim, (sage_query){0})));
    assert_int_equal(p->reacted, SAGE_MAX_CALL_DEPTH + 20);
    assert_ok(sage_entity_add_tag(probe_spawn(p, "Single", "B"), "blue"));
    assert_int_equal(sage_sim_find(p->sim, (sage_query){.tag = "blue"}, NULL, 0), 1);
}

PROBE_TEST(the_oldest_entities_are_found_again_when_a_restore_brings_them_back)
{
    const sage_entity a = probe_spawn(p, "Single", "A"), b = probe_spawn(p, "Single", "B");
    probe_spawn(p, "Single", "C");
    assert_ok(sage_entity_despawn(a));
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(b));
    assert_finds("C", .class_name = "Single");
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_finds("B C", .class_name = "Single");
}

PROBE_TEST(an_entity_lists_its_tags_in_byte_order)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    char scratch[] = "zebra";
    assert_ok(sage_entity_add_tag(a, scratch));
    scratch[0] = 'c';
    assert_ok(sage_entity_add_tag(a, "\xC3\xA9t\xC3\xA9"));
    assert_ok(sage_entity_add_tag(a, "Blue"));
    for (size_t i = 0; sage_entity_tag_at(a, i); i++)
        test_trace_add(&p->trace, "%s", sage_entity_tag_at(a, i));
    assert_trace(&p->trace, "Blue red zebra \xC3\xA9t\xC3\xA9");
}

PROBE_TEST(an_empty_or_overlong_tag_is_refused)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    char tag[SAGE_NAME_SIZE + 1] = {0};
    assert_status(sage_entity_add_tag(a, tag), SAGE_ERROR_INVALID);
    assert_status(sage_entity_add_tag(a, NULL), SAGE_ERROR_INVALID);
    memset(tag, 'x', SAGE_NAME_SIZE);
    assert_fails(p->sim, sage_entity_add_tag(a, tag), SAGE_ERROR_LIMIT, "63");
    assert_null(sage_entity_tag_at(a, 0));
    assert_ok(sage_entity_add_tag(a, tag + 1));
}

PROBE_TEST(an_entity_takes_added_tags_up_to_the_limit)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    char tag[24];
    for (int i = 0; i < SAGE_MAX_ADDED_TAGS; i++) {
        snprintf(tag, sizeof tag, "%d", i);
        assert_ok(sage_entity_add_tag(a, tag));
    }
    assert_fails(p->sim, sage_entity_add_tag(a, "more"), SAGE_ERROR_LIMIT, "256");
    assert_ok(sage_entity_add_tag(a, "0"));
    assert_ok(sage_entity_remove_tag(a, "0"));
    assert_ok(sage_entity_add_tag(a, "more"));
}

PROBE_TEST(thousands_of_distinct_tags_stay_apart)
{
    sage_entity entities[2000];
    char tag[24];
    for (int i = 0; i < 2000; i++) {
        entities[i] = SAGE_SPAWN(p->sim, "Wide");
        snprintf(tag, sizeof tag, "squad %d", i);
        assert_ok(sage_entity_add_tag(entities[i], tag));
    }
    for (int i = 0; i < 2000; i += 2) assert_ok(sage_entity_despawn(entities[i]));
    assert_ok(sage_sim_step(p->sim));
    for (int i = 0; i < 2000; i++) {
        snprintf(tag, sizeof tag, "squad %d", i);
        assert_int_equal(sage_sim_first(p->sim, (sage_query){.tag = tag}).id, i % 2 ? entities[i].id : 0);
    }
}

PROBE_TEST(class_and_behavior_queries_keep_insertion_order_when_slots_are_reused)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Single", "B");
    probe_spawn(p, "Wide", "C");
    probe_spawn(p, "Pair", "D");
    assert_ok(sage_entity_despawn(a));
    assert_ok(sage_sim_step(p->sim));
    probe_spawn(p, "Pair", "E");
    probe_spawn(p, "Both", "F");
    assert_finds("B C D E F", 0);
    assert_finds("D E", .class_name = "Pair");
    assert_finds("B D E F", .behavior = &probe_one);
    assert_finds("C F", .behavior = &probe_wide);
}

PROBE_TEST(a_query_counts_past_its_capacity_and_writes_no_further)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Pair", "B");
    sage_id ids[2] = {0};
    assert_int_equal(sage_sim_find(p->sim, (sage_query){.tag = "red"}, ids, 1), 2);
    assert_int_equal(ids[0], a.id);
    assert_int_equal(ids[1], 0);
}

PROBE_TEST(an_unknown_class_finds_nothing_and_says_so)
{
    probe_spawn(p, "Pair", "A");
    assert_finds("", .class_name = "Pear");
    assert_int_equal(p->log.errors, 1);
    assert_contains(p->log.last, "Pear");
}

static sage_entity spawn_named(probe *p, const char *label, const char *name)
{
    return SAGE_SPAWN(p->sim, "Named", SAGE_WITH_TEXT(probe_one, label, label),
                      SAGE_WITH_TEXT(sage_named, name, name));
}

PROBE_TEST(names_may_repeat_and_follow_renames_despawns_and_restores)
{
    const sage_entity a = spawn_named(p, "A", "door"), b = spawn_named(p, "B", "gate");
    spawn_named(p, "C", "door");
    assert_finds("A C", .name = "door");
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(SAGE_SET(b, sage_named, name, "door"));
    assert_finds("A B C", .name = "door");
    assert_finds("", .name = "gate");
    assert_ok(sage_entity_despawn(a));
    assert_finds("B C", .name = "door");
    assert_finds("", .tag = "door");
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_finds("A C", .name = "door");
    assert_finds("B", .name = "gate");
    const char *name = "hatch";
    assert_ok(SAGE_SET_TEXT(b, sage_named, name, name));
    assert_finds("B", .name = "hatch");
}

PROBE_TEST(a_chosen_id_is_found_and_is_free_again_after_a_despawn)
{
    const sage_entity first = SAGE_SPAWN_AS(p->sim, "Single", "hero");
    assert_int_equal(sage_sim_find_id(p->sim, "hero").id, first.id);
    assert_ok(sage_entity_despawn(first));
    assert_int_equal(sage_sim_find_id(p->sim, "hero").id, 0);
    const sage_entity second = SAGE_SPAWN_AS(p->sim, "Pair", "hero");
    assert_ok(sage_sim_step(p->sim));
    assert_int_equal(sage_sim_find_id(p->sim, "hero").id, second.id);
    assert_int_not_equal(first.id, second.id);
}

PROBE_TEST(a_loop_skips_what_it_despawns_and_does_not_visit_what_it_spawns)
{
    const sage_query queries[] = {{0}, {.tag = "red"}, {.class_name = "Pair"}, {.behavior = &probe_two}};
    for (size_t q = 0; q < SAGE_COUNT(queries); q++) {
        probe_remake(p, (sage_sim_desc){0});
        sage_entity entities[1000];
        for (size_t i = 0; i < 1000; i++) entities[i] = SAGE_SPAWN(p->sim, "Pair");
        sage_cursor cursor;
        sage_cursor_start(&cursor, p->sim, queries[q]);
        for (size_t i = 0; i < 1000; i += 2) {
            assert_int_equal(sage_cursor_next(&cursor).id, entities[i].id);
            assert_ok(sage_entity_despawn(entities[i]));
            assert_ok(sage_entity_despawn(entities[i + 1]));
            assert_true(SAGE_SPAWN(p->sim, "Pair").id);
            if (i % 100 == 0) assert_ok(sage_sim_step(p->sim));
        }
        assert_int_equal(sage_cursor_next(&cursor).id, 0);
    }
}

PROBE_TEST(break_leaves_a_loop_over_a_query)
{
    probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Pair", "B");
    SAGE_EACH (entity, p->sim, .tag = "red") {
        test_trace_add(&p->trace, "%s", SAGE_GET(entity, probe_one)->label);
        break;
    }
    assert_trace(&p->trace, "A");
}

PROBE_TEST(a_rolled_back_spawn_leaves_no_trace_and_its_reference_never_shows_another)
{
    sage_sim *peer = probe_make_sim(p, (sage_sim_desc){0});
    const sage_ref kept = sage_entity_ref(probe_spawn(p, "Single", "A"));
    probe_try_spawn(peer, "Single", "A", NULL);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    const sage_entity x = probe_spawn(p, "Pair", "X");
    const sage_ref held = sage_entity_ref(x);
    assert_int_equal(sage_sim_resolve(p->sim, held).id, x.id);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_resolve(p->sim, held).id, 0);

    const sage_entity y = probe_spawn(p, "Pair", "Y");
    assert_int_equal(y.id, x.id);
    assert_int_equal(y.id, probe_try_spawn(peer, "Pair", "Y", NULL).id);
    assert_string_equal(probe_find(peer, (sage_query){0}), "A Y");
    assert_finds("A Y", 0);
    assert_int_equal(sage_sim_hash(p->sim), sage_sim_hash(peer));
    assert_int_equal(sage_sim_resolve(p->sim, held).id, 0);
    assert_int_equal(sage_sim_resolve(p->sim, kept).id, kept.id);
    sage_sim_destroy(peer);
}

PROBE_TEST(a_reference_resolves_again_when_a_restore_brings_its_spawn_back)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    const sage_ref ref = sage_entity_ref(a);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(a));
    assert_int_equal(sage_sim_resolve(p->sim, ref).id, 0);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_resolve(p->sim, ref).id, a.id);
}

PROBE_TEST(a_reference_never_resolves_to_a_spawn_of_another_simulation)
{
    sage_sim *other = probe_make_sim(p, (sage_sim_desc){0});
    const sage_ref ref = sage_entity_ref(probe_spawn(p, "Single", "A"));
    assert_int_equal(probe_try_spawn(other, "Single", "B", NULL).id, ref.id);
    assert_int_equal(sage_sim_resolve(other, ref).id, 0);
    assert_int_equal(sage_sim_resolve(NULL, ref).id, 0);
    assert_ok(sage_sim_snapshot(other, p->snapshot));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_resolve(p->sim, ref).id, 0);
    sage_sim_destroy(other);
}

PROBE_TEST(the_fields_of_a_query_combine)
{
    const sage_entity a = probe_spawn(p, "Pair", "A"), b = probe_spawn(p, "Single", "B");
    const sage_entity c = probe_spawn(p, "Named", "C"), d = probe_try_spawn(p->sim, "Named", "D", "boss");
    probe_spawn(p, "Pair", "E");
    assert_ok(SAGE_SET(c, sage_named, name, "bob") | SAGE_SET(d, sage_named, name, "bob"));
    assert_ok(sage_entity_add_tag(b, "red") | sage_entity_add_tag(d, "red") | sage_entity_add_tag(a, "dead"));
    const struct {
        sage_query query;
        const char *found;
    } cases[] = {
        {{.tag = "red", .class_name = "Pair"}, "A E"},
        {{.tag = "red", .without_tag = "dead"}, "B D E"},
        {{.tag = "red", .name = "bob"}, "D"},
        {{.tag = "dead", .behavior = &probe_two}, "A"},
        {{.name = "bob", .without_tag = "red"}, "C"},
        {{.name = "bob", .class_name = "Single"}, ""},
        {{.without_tag = "red"}, "C"},
        {{.tag = "red", .without_tag = "red"}, ""},
        {{.class_name = "Single", .behavior = &probe_two}, ""},
        {{.id = "boss"}, "D"},
        {{.id = "boss", .without_tag = "red"}, ""},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++)
        assert_string_equal(probe_find(p->sim, cases[i].query), cases[i].found);
    assert_int_equal(p->log.errors, 0);
}

PROBE_TEST(a_loop_skips_what_has_gained_the_excluded_tag)
{
    probe_spawn(p, "Pair", "A");
    const sage_entity b = probe_spawn(p, "Pair", "B");
    probe_spawn(p, "Pair", "C");
    SAGE_EACH (entity, p->sim, .tag = "red", .without_tag = "dead") {
        test_trace_add(&p->trace, "%s", SAGE_GET(entity, probe_one)->label);
        assert_ok(sage_entity_add_tag(b, "dead"));
    }
    assert_trace(&p->trace, "A C");
}

int main(void)
{
    return suite_run();
}
