// Snapshots put together piece by piece.
#include "probe.h"

#include <sage/internal/hosting.h>

PROBE_TEST(a_snapshot_built_from_what_a_simulation_shows_has_its_hash_and_next_ids)
{
    const sage_entity gone = probe_spawn(p, "Single", "X"), also_gone = probe_spawn(p, "Single", "Y");
    const sage_entity a = probe_try_spawn(p->sim, "Pair", "A", "hero");
    assert_ok(sage_entity_despawn(gone));
    assert_ok(sage_entity_despawn(also_gone));
    assert_ok(sage_sim_step(p->sim));
    const sage_entity b = SAGE_SPAWN(p->sim, "Named", SAGE_WITH(sage_named, name, "door"));
    assert_ok(sage_entity_remove_tag(a, "red"));
    assert_ok(sage_entity_add_tag(a, "blue"));
    assert_ok(sage_entity_start_timer(a, (sage_timer){&probe_bell, 2, 5}));
    sage_random_u32(p->sim);

    sage_sim *sim = probe_make_sim(p, (sage_sim_desc){.seed = 7});
    p->traced = PROBE_SPAWN;
    sg_builder *builder = sg_builder_create(sim, 1, sg_sim_random_state(p->sim));
    const sage_override labels[] = {SAGE_WITH(probe_one, label, "A"), SAGE_WITH(probe_two, label, "A"), {0}};
    const sage_override name[] = {SAGE_WITH(sage_named, name, "door"), {0}};
    assert_ok(sg_builder_add(builder,
                             &(sg_entity_record){a.id, "Pair", "hero", labels, (const char *[]){"blue", NULL},
                                                 (const char *[]){"red", NULL},
                                                 (sage_timer[]){sage_entity_timer_at(a, 0), {0}}, 0}));
    assert_ok(
        sg_builder_add(builder, &(sg_entity_record){.id = b.id, .class_name = "Named", .overrides = name}));
    sage_id free_id = 0;
    assert_int_equal(sg_sim_free_ids(p->sim, &free_id, 1), 1);
    assert_ok(sg_builder_add_free_id(builder, free_id));
    assert_ok(sg_builder_finish(builder, p->snapshot));
    sg_builder_destroy(builder);
    assert_ok(sage_sim_restore(sim, p->snapshot));
    assert_trace(&p->trace, "");

    assert_int_equal(sage_sim_hash(sim), sage_sim_hash(p->sim));
    assert_int_equal(sage_sim_first(sim, (sage_query){.name = "door"}).id, b.id);
    assert_int_equal(SAGE_SPAWN(sim, "Wide").id, free_id);
    assert_int_equal(SAGE_SPAWN(p->sim, "Wide").id, free_id);
    assert_int_equal(SAGE_SPAWN(sim, "Wide").id, SAGE_SPAWN(p->sim, "Wide").id);
    sage_sim_destroy(sim);
}

PROBE_TEST(spawns_after_a_build_with_gaps_never_take_a_built_id)
{
    sage_id ids[6];
    for (size_t i = 0; i < 6; i++) ids[i] = SAGE_SPAWN(p->sim, "Wide").id;
    sg_builder *builder = sg_builder_create(p->sim, 0, 1);
    assert_ok(sg_builder_add(builder, &(sg_entity_record){.id = ids[4], .class_name = "Single"}));
    assert_ok(sg_builder_add(builder, &(sg_entity_record){.id = ids[1], .class_name = "Single"}));
    assert_ok(sg_builder_finish(builder, p->snapshot));
    sg_builder_destroy(builder);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_false(sage_entity_is_alive(sage_sim_entity(p->sim, ids[2])));
    for (int i = 0; i < 10; i++) assert_true(SAGE_SPAWN(p->sim, "Wide").id);
    assert_int_equal(sage_sim_find(p->sim, (sage_query){0}, NULL, 0), 12);
    assert_int_equal(sage_sim_first(p->sim, (sage_query){0}).id, ids[4]);
    assert_non_null(SAGE_GET(sage_sim_entity(p->sim, ids[1]), probe_one));
}

PROBE_TEST(a_bad_record_is_refused_and_ends_the_build)
{
    const sage_id first = SAGE_SPAWN(p->sim, "Wide").id, second = SAGE_SPAWN(p->sim, "Wide").id;
    const struct {
        sg_entity_record record;
        sage_status status;
    } cases[] = {
        {{.id = first, .class_name = "Single"}, SAGE_ERROR_EXISTS},
        {{.id = 0, .class_name = "Single"}, SAGE_ERROR_INVALID},
        {{.id = UINT64_MAX, .class_name = "Single"}, SAGE_ERROR_INVALID},
        {{.id = second, .class_name = "Dragon"}, SAGE_ERROR_NOT_FOUND},
        {{.id = second, .class_name = "Single", .chosen_id = "hero"}, SAGE_ERROR_EXISTS},
        {{second, "Single", .overrides = (sage_override[]){SAGE_WITH(probe_two, value, 1), {0}}},
         SAGE_ERROR_NOT_FOUND},
        {{second, "Single", .added_tags = (const char *[]){"", NULL}}, SAGE_ERROR_INVALID},
        {{second, "Single", .timers = (sage_timer[]){{&probe_ping, 1, 0}, {0}}}, SAGE_ERROR_INVALID},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sg_builder *builder = sg_builder_create(p->sim, 0, 1);
        assert_ok(sg_builder_add(
            builder, &(sg_entity_record){.id = first, .class_name = "Single", .chosen_id = "hero"}));
        assert_fails(p->sim, sg_builder_add(builder, &cases[i].record), cases[i].status, "");
        assert_int_not_equal(sg_builder_finish(builder, p->snapshot), SAGE_OK);
        sg_builder_destroy(builder);
    }
    sg_builder *builder = sg_builder_create(p->sim, 0, 1);
    assert_ok(sg_builder_add(builder, &(sg_entity_record){.id = first, .class_name = "Single"}));
    assert_status(sg_builder_add_free_id(builder, first), SAGE_ERROR_EXISTS);
    sg_builder_destroy(builder);
    assert_status(sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_INVALID);
}

PROBE_TEST(a_build_cannot_finish_into_a_snapshot_of_another_game)
{
    sage_sim *other = probe_make_sim(p, (sage_sim_desc){.game = &(sage_game){.name = "empty"}});
    sg_builder *builder = sg_builder_create(other, 0, 1);
    assert_status(sg_builder_finish(builder, p->snapshot), SAGE_ERROR_MISMATCH);
    sg_builder_destroy(builder);
    sage_sim_destroy(other);
}

int main(void)
{
    return suite_run();
}
