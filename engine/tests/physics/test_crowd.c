// Characters that jostle in a small room graze each other and the crates within Jolt's tolerance, where
// the history of its broad phase could decide a sweep or a query.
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
SAGE_CLASS(Upright, SAGE_BEHAVIORS(&sage_node, &sage_body),
           SAGE_START(SAGE_WITH(sage_body, mass, 10), SAGE_WITH(sage_body, fixed_rotation, true)));
SAGE_GAME(crowd, SAGE_CLASSES(&Wanderer, &Clutter, &Upright));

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

// Hashes what a ray, casts and overlaps find as they pass a point `offset` from a body's centre.
static uint64_t ask_near(sage_sim *sim, sage_vec3 centre, sage_vec3 side, float offset, size_t *hit_count)
{
    const sage_shape shapes[] = {{.size = {0.5F, 0.5F, 0.5F}},
                                 {.kind = SAGE_SHAPE_SPHERE, .size = {0.5F, 0.5F, 0.5F}}};
    const sage_vec3 point = sage_vec3_add(centre, sage_vec3_scale(side, offset));
    const sage_vec3 beside = sage_vec3_add(point, sage_vec3_scale(side, 0.25F)), up = {0, 1, 0};
    const sage_vec3 down = {0, -1, 0}, back = sage_vec3_scale(side, -1);
    uint64_t hash = 0;
    for (size_t kind = 0; kind < 8; kind++) {
        sage_hit hits[16];
        const sage_shape shape = shapes[kind % 2];
        const sage_vec3 at = kind < 6 ? beside : point;
        const sage_ray past = {sage_vec3_add(at, up), down, 2}, short_of = {sage_vec3_add(at, side), back, 1};
        const sage_filter all = {0};
        const size_t count =
            kind < 2   ? sage_physics_overlap(sim, shape, at, all, hits, 16)
            : kind < 6 ? sage_physics_cast_shape(sim, shape, kind < 4 ? past : short_of, all, hits, 16)
                       : sage_physics_cast_ray(sim, kind == 6 ? past : short_of, all, hits, 16);
        *hit_count += count;
        for (size_t i = 0; i < count; i++) {
            hash = sage_hash_u64(sage_hash_u64(hash, hits[i].entity), hits[i].collider);
            hash = sage_hash_bytes(hash, &hits[i].distance, sizeof(float));
            hash = sage_hash_bytes(hash, &hits[i].point, sizeof(sage_vec3));
        }
    }
    return hash;
}

static void queries_that_graze_bodies_answer_the_same_after_a_restore(void **state)
{
    (void)state;
    bool astray = false;
    sage_scene *room = make_room();
    sage_sim *sims[] = {fill(room, &astray), fill(room, &astray)};
    for (int i = 0; i < 8; i++)
        SAGE_SPAWN(sims[i % 2], "Upright", SAGE_WITH(sage_node, position, {(float)(i >> 1) - 1.5F, 5, 0}));
    sage_snapshot *snapshot = sage_snapshot_create(sims[0]);
    size_t hits = 0;
    for (uint64_t tick = 0; tick < 400; tick++) {
        assert_ok(sage_sim_step(sims[0]));
        assert_ok(sage_sim_snapshot(sims[0], snapshot));
        astray = true;
        for (int wrong = 0; wrong < 2; wrong++) assert_ok(sage_sim_step(sims[1]));
        astray = false;
        assert_ok(sage_sim_restore(sims[1], snapshot));
        SAGE_EACH (body, sims[0], .class_name = "Upright") {
            const uint64_t whim = sage_hash_u64(tick, body.id);
            const float sign = whim & 1 ? 1.0F : -1.0F;
            const sage_vec3 side = {whim & 2 ? sign : 0, 0, whim & 2 ? 0 : sign};
            // From a hair inside its face to just past Jolt's tolerance.
            const float offset = 0.5F + ((float)(whim >> 8 & 15) - 3) * (whim & 4 ? 1e-5F : 6e-8F);
            const sage_vec3 centre = sage_node_position(body);
            assert_int_equal(ask_near(sims[1], centre, side, offset, &hits),
                             ask_near(sims[0], centre, side, offset, &hits));
        }
    }
    assert_true(hits > 10000);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sims[0]);
    sage_sim_destroy(sims[1]);
    sage_scene_release(room);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_steps_the_same_after_a_restore_from_another_future),
        cmocka_unit_test(queries_that_graze_bodies_answer_the_same_after_a_restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
