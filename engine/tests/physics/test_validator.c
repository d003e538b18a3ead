// The validator finds a flaw that is planted in each of the physics tables.
#include "physics/state.h"
#include "stage.h"

static void expect_flaw(sage_sim *sim, const char *expected)
{
    const char *flaw = sg_physics_validate(sg_physics_of(sim), sim);
    assert_non_null(flaw);
    assert_contains(flaw, expected);
}

// Flips bits of a field, and flips them back.
#define PLANT(field, bits, expected) \
    ((field) ^= (bits), expect_flaw(s->sim, expected), (field) ^= (bits), stage_validate(s->sim))

static void each_planted_flaw_is_found(void **state)
{
    stage *s = *state;
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0), BODY(report_collisions, true));
    const sage_entity zone = STAGE_SPAWN(s, "Zone", NULL, AT(0, 0.5F, 0));
    STAGE_SPAWN(s, "Jointed", NULL, AT(5, 2, 0), BODY(shape, SAGE_SPHERE(1)));
    STAGE_SPAWN(s, "Walker", NULL, AT(9, 0, 0));
    stage_run(s->sim, 5);
    stage_validate(s->sim);
    sg_physics *physics = sg_physics_of(s->sim);
    sg_proxy *proxy = sg_proxy_find(physics, crate.id, false);

    PLANT(proxy->entity, 64, "sg_proxy_find");
    PLANT(proxy->sequence, 1, "sg_seam_has_body");
    PLANT(proxy->role, SG_DYNAMIC, "sg_seam_has_body");
    PLANT(physics->proxy_map.count, 1, "proxy_map.count");
    PLANT(physics->proxy_pool.taken[0], 1, "proxy_pool");
    PLANT(physics->proxy_pool.taken[0], 256, "taken == in_use");
    PLANT(physics->proxy_pool.full_words, 1, "full_words");
    PLANT(physics->shapes[proxy->shape].users, 4, "counted_users");
    PLANT(physics->shapes[0].users, 2, "counted_users");
    PLANT(physics->shapes[proxy->shape].key, 2, "shape_map");
    PLANT(physics->registry.constraints.count, 1, "jolt->joints");
    PLANT(physics->registry.constraints.items->joint.second.body, 64, "sg_joint_is_valid");
    PLANT(physics->registry.overlaps.items->second, 64, "overlaps->items");
    PLANT(physics->registry.touches.items->first, 64, "touches->items");
    PLANT(physics->riders.count, 1, "jolt->riders");
    PLANT(((sage_trigger_state *)SAGE_GET(zone, sage_trigger))->count, 2, "sage_trigger_occupants");
    PLANT(((sage_body_state *)SAGE_GET(crate, sage_body))->motion, 1, "SAGE_MOTION_DYNAMIC");

    sg_proxy_clear(physics, sg_proxy_find(physics, zone.id, true));
    expect_flaw(s->sim, "sage_entity_is_enabled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {STAGE_TEST(each_planted_flaw_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
