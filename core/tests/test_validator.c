// The validator itself: it must notice each kind of damage, or the tests that run it prove nothing.
#include "probe.h"
#include "sim/sim.h"

// Flips the lowest bit of a number, expects a flaw, and flips it back.
#define assert_noticed(number)                    \
    do {                                          \
        (number) ^= 1;                            \
        assert_non_null(sg_sim_validate(p->sim)); \
        (number) ^= 1;                            \
        assert_null(sg_sim_validate(p->sim));     \
    } while (0)

PROBE_TEST(damage_to_the_store_or_a_cache_is_noticed)
{
    const sage_entity a = probe_try_spawn(p->sim, "Pair", "A", "first");
    for (int i = 0; i < 20; i++) assert_ok(sage_entity_remove_tag(probe_spawn(p, "Pair", "B"), "red"));
    probe_spawn(p, "Single", "C");
    assert_ok(sage_entity_after(a, 9, &probe_bell) | sage_entity_set_enabled(a, &probe_two, false));
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_entity_despawn(probe_spawn(p, "Pair", "D")));
    assert_string_equal(probe_find(p->sim, (sage_query){.tag = "red"}), "A");
    (void)sage_sim_hash(p->sim);
    assert_null(sg_sim_validate(p->sim));

    sg_store *store = &p->sim->store;
    sg_row row = {.type = store->classes};
    assert_true(sg_store_find(store, a.id, &row));
    sg_rows *rows = &store->rows[row.type->index];
    assert_noticed(store->live);
    assert_noticed(store->first_free);
    assert_noticed(store->slots.items[sg_slot_of(a.id)].location);
    assert_noticed(rows->dead);
    assert_noticed(rows->disabled);
    assert_noticed(rows->chunks.items[0].dead);
    assert_noticed(rows->chunks.items[0].front);
    assert_noticed(store->labels.nodes.items[0].item.key);
    assert_noticed(store->names.entries.items[0].uses);
    assert_noticed(store->extras.items[sg_slot_of(a.id)].disabled);
    assert_noticed(store->timers.nodes.items[0].item.value); // valid, but the stamp says that it is unchanged
    assert_noticed(p->sim->updates.owners.items[0].id);
    assert_noticed(p->sim->updates.first_calls.items[sg_slot_of(a.id)]);
    assert_noticed(p->sim->tag_index.blocks.items[0].keys[0]);
}

int main(void)
{
    return suite_run();
}
