// Characters that jostle in a small room graze each other and the crates within Jolt's tolerance, where
// the history of its broad phase could decide a sweep.
#include "testing.h"

#include <sage/sage.h>

static void wander(sage_entity self, sage_none *state)
{
    (void)state;
    const bool *astray = sage_sim_data(self.sim);
    const uint64_t tick = sage_sim_tick(self.sim);
    const uint64_t whim =
        sage_hash_u64(sage_hash_u64(sage_hash_u64(1, (tick + self.id * 7) / 30), self.id), 0);
    const float heading = (float)(whim >> 32 & 1023) / 163 + (*astray ? 2.0F : 0.0F);
    sage_character_walk(self, (sage_vec3){5 * sage_cosf(heading), 0, 5 * sage_sinf(heading)});
    if ((tick + self.id * 31) % 199 == 0) sage_character_jump(self, 4);
}

SAGE_BEHAVIOR(wanderer, sage_none, SAGE_ON_UPDATE(wander));
SAGE_CLASS(Wanderer, SAGE_BEHAVIORS(&sage_node, &sage_character, &wanderer));
SAGE_CLASS(Clutter, SAGE_BEHAVIORS(&sage_node, &sage_body), SAGE_START(SAGE_WITH(sage_body, mass, 10)));
SAGE_GAME(crowd, SAGE_CLASSES(&Wanderer, &Clutter));

static sage_scene *make_room(void)
{
    const sage_vec3 blocks[] = {{0, -10, 0}, {13, 5, 0}, {-13, 5, 0}, {0, 5, 13}, {0, 5, -13}};
    sage_scene *room = sage_scene_create(NULL, NULL);
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++)
        assert_ok(sage_scene_add_collider(
            room, &(sage_collider){.shape = {.size = {20, 20, 20}, .center = blocks[i]}}, NULL, NULL));
    assert_ok(
        sage_scene_set_physics(room, &(sage_physics_settings){.max_bodies = 64, .max_contacts = 1024}, NULL));
    return room;
}

static sage_sim *fill(sage_scene *room, const bool *astray)
{
    sage_sim *sim =
        sage_world_create(&(sage_world_desc){.sim = {.game = &crowd, .data = astray}, .scene = room}, NULL);
    for (int i = 0; i < 13; i++) {
        const sage_vec3 position = sage_random_vec3(sim, (sage_vec3){-2, 1, -2}, (sage_vec3){2, 4, 2});
        assert_true(
            SAGE_SPAWN(sim, i < 8 ? "Wanderer" : "Clutter", SAGE_WITH(sage_node, position, position)).id);
    }
    return sim;
}

static void a_crowd_steps_the_same_after_a_restore_from_another_future(void **state)
{
    (void)state;
    bool astray = false;
    sage_scene *room = make_room();
    sage_sim *straight = fill(room, &astray), *restored = fill(room, &astray);
    sage_snapshot *snapshot = sage_snapshot_create(straight);
    for (int tick = 0; tick < 6000; tick++) {
        assert_ok(sage_sim_snapshot(straight, snapshot));
        assert_ok(sage_sim_step(straight));
        astray = true;
        for (int wrong = 0; tick % 4 == 0 && wrong < 2; wrong++) assert_ok(sage_sim_step(restored));
        astray = false;
        assert_ok(sage_sim_restore(restored, snapshot));
        assert_ok(sage_sim_step(restored));
        assert_int_equal(sage_sim_hash(restored), sage_sim_hash(straight));
    }
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(straight);
    sage_sim_destroy(restored);
    sage_scene_release(room);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_steps_the_same_after_a_restore_from_another_future)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
