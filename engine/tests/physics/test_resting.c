// Steps, snapshots and restores pass over bodies at rest, and that changes no result.
#include "physics/state.h"
#include "stage.h"

#include <sage/batch.h>
#include <sage/internal/hosting.h>
#include <sage/typed.h>

enum { THINGS = 100, STEPS = 400, RING = 8 };

typedef struct Nudge {
    float by; // along X, in the next step
} Nudge;
SAGE_STRUCT(Nudge, by);

// Physics gets no notice of a batch's moves.
static void nudge_all(sage_batch *batch, Nudge *nudges, size_t count)
{
    const sage_nodes nodes = sage_batch_nodes(batch);
    for (size_t i = 0; i < count; i++) {
        if (nudges[i].by == 0) continue;
        sage_nodes_set_position(nodes, i, sage_vec3_add(nodes.states[i].position, V(nudges[i].by, 0, 0)));
        nudges[i].by = 0;
    }
}

SAGE_BEHAVIOR(nudge, Nudge, SAGE_ON_UPDATE_BATCH(nudge_all));
static SAGE_CLASS(NudgedNode, SAGE_BEHAVIORS(&sage_node, &nudge));
static SAGE_CLASS(NudgedBody, SAGE_BEHAVIORS(&sage_node, &sage_body, &nudge));
static SAGE_GAME(nudging_game, SAGE_CLASSES(&NudgedNode, &NudgedBody));

static sage_sim *open_stage(stage *s)
{
    s->game = &nudging_game;
    return stage_open(s);
}

static size_t count_due(sage_sim *sim)
{
    size_t count = 0;
    SG_EACH_DUE (proxy, sg_physics_of(sim)) count++;
    return count;
}

// Groups of five: a plain node with a kinematic body under it and a static one under that, and two roots.
static void populate(sage_sim *sim, sage_id *ids)
{
    static const sage_motion motions[] = {0, SAGE_MOTION_KINEMATIC, SAGE_MOTION_STATIC, SAGE_MOTION_STATIC,
                                          SAGE_MOTION_DYNAMIC};
    for (int i = 0; i < THINGS; i++) {
        const bool nested = i % 5 == 1 || i % 5 == 2;
        const sage_vec3 place = nested ? V(0, 0, 2) : V(2 * (float)i - THINGS, 0.5F, 0);
        ids[i] = (i % 5 ? SAGE_SPAWN(sim, "NudgedBody", SAGE_WITH(sage_node, position, place),
                                     SAGE_WITH(sage_node, parent, nested ? ids[i - 1] : 0),
                                     BODY(motion, motions[i % 5]), BODY(report_collisions, true))
                        : SAGE_SPAWN(sim, "NudgedNode", SAGE_WITH(sage_node, position, place)))
                     .id;
        assert_true(ids[i]);
    }
    stage_run(sim, 60);
}

static void only_what_was_touched_is_due(void **state)
{
    sage_sim *sim = open_stage(*state);
    sage_id ids[THINGS];
    populate(sim, ids);
    sg_physics *physics = sg_physics_of(sim);
    assert_int_equal(count_due(sim), 0);
    assert_null(sg_physics_validate_due(physics, sim));

    const sage_entity parent = sage_sim_entity(sim, ids[5]);
    sage_node_state *untracked = (sage_node_state *)SAGE_GET(parent, sage_node);
    untracked->position.x++;
    assert_contains(sg_physics_validate_due(physics, sim), "sg_proxy_is_at_rest");
    untracked->position.x--;

    assert_ok(SAGE_SET(parent, nudge, by, 0.1F));
    stage_run(sim, 1);
    assert_int_equal(count_due(sim), 2);
    assert_null(sg_physics_validate_due(physics, sim));
}

// A call may be refused, as a push on a static body is. It is then refused in both simulations.
static void disturb(sage_sim *sim, const sage_id *ids, uint64_t dice)
{
    const sage_entity entity = sage_sim_entity(sim, ids[(dice >> 8) % THINGS]),
                      other = sage_sim_entity(sim, ids[(dice >> 24) % THINGS]);
    const sage_vec3 to = sage_vec3_add(sage_node_position(entity), V(0.3F, 0.1F, 0));
    switch (dice % 24) {
    case 0: (void)sage_node_set_position(entity, to); break;
    case 1: (void)sage_node_teleport(entity, to, sage_quat_identity()); break;
    case 2: (void)sage_node_set_position(entity, sage_vec3_add(to, V(0, 0, 20))); break;
    case 3: (void)sage_node_set_scale(entity, V(1.2F, 1.2F, 1.2F)); break;
    case 4: (void)sage_node_attach(entity, other, SAGE_KEEP_WORLD); break;
    case 5: (void)SAGE_SET(entity, sage_body, motion, (sage_motion)((dice >> 40) % 3)); break;
    case 6: (void)sage_body_add_force(entity, V(90, 0, 0)); break;
    case 7: (void)sage_body_add_impulse(entity, V(0, 2, 0)); break;
    case 8: (void)SAGE_SET(entity, sage_body, torque, {0, 30, 0}); break;
    case 9: (void)SAGE_SET(entity, sage_body, asleep, true); break;
    case 10: (void)sage_entity_set_enabled(entity, &sage_body, dice >> 40 & 1); break;
    case 11: (void)SAGE_SET(entity, nudge, by, 0.2F); break;
    case 12: (void)SAGE_SET(entity, nudge, by, 12); break;
    default: break;
    }
}

static void play(sage_sim *sim, const sage_id *ids, uint64_t *dice)
{
    *dice = sage_hash_u64(*dice, 1);
    disturb(sim, ids, *dice);
}

// One simulation looks at every proxy in every step, and never goes back. The other keeps trying something
// else from an earlier step, and then catches up.
static void results_are_those_of_a_full_scan(void **state)
{
    stage *s = *state;
    sage_sim *sim = open_stage(s), *plain = stage_twin(s, 1);
    for (uint64_t seed = 1; seed <= 3; seed++) {
        sage_id ids[THINGS], plain_ids[THINGS];
        sage_snapshot *ring[RING], *empty = sage_snapshot_create(sim),
                                   *plain_empty = sage_snapshot_create(plain);
        assert_ok(sage_sim_snapshot(sim, empty));
        assert_ok(sage_sim_snapshot(plain, plain_empty));
        populate(sim, ids);
        populate(plain, plain_ids);
        for (int i = 0; i < RING; i++) ring[i] = sage_snapshot_create(sim);
        uint64_t dice[STEPS + 1] = {seed}, hashes[STEPS];
        for (int step = 0; step < STEPS; step++) {
            dice[step + 1] = dice[step];
            play(plain, plain_ids, &dice[step + 1]);
            sg_physics_of(plain)->scans_left = 1;
            stage_run(plain, 1);
            hashes[step] = sage_sim_hash(plain);

            const bool goes_back = step >= RING && dice[step] % 7 == 0;
            const int from = goes_back ? step - 1 - (int)((dice[step] >> 8) % (RING - 1)) : step;
            for (uint64_t other = ~dice[step], i = 0; goes_back && i < 4; i++) {
                play(sim, ids, &other);
                if (other >> 50 & 1) stage_run(sim, 1);
            }
            if (goes_back) assert_ok(sage_sim_restore(sim, ring[from % RING]));
            for (int again = from; again <= step; again++) {
                // Between a move and its step, where a proxy may lag behind its node.
                if (again > from || !goes_back) {
                    play(sim, ids, &(uint64_t){dice[again]});
                    assert_ok(sage_sim_snapshot(sim, ring[again % RING]));
                }
                stage_validate(sim);
                sg_physics_of(sim)->scans_left = 0;
                stage_run(sim, 1);
                assert_int_equal(sage_sim_hash(sim), hashes[again]);
            }
        }
        assert_true(count_due(sim) < THINGS * 3 / 4);
        assert_ok(sage_sim_restore(sim, empty));
        assert_ok(sage_sim_restore(plain, plain_empty));
        for (int i = 0; i < RING; i++) sage_snapshot_destroy(ring[i]);
        sage_snapshot_destroy(empty);
        sage_snapshot_destroy(plain_empty);
    }
    sage_sim_destroy(plain);
}

// The step is saved first, from the latest snapshot and what has changed since, and runs again with more
// room.
static void a_step_that_overflows_after_a_snapshot_is_the_same(void **state)
{
    enum { BODIES = 450 };
    stage *s = *state;
    sage_sim *const sims[] = {open_stage(s), stage_twin(s, 1)};
    sage_snapshot *snapshot = sage_snapshot_create(sims[0]);
    for (size_t which = 0; which < SAGE_COUNT(sims); which++) {
        sage_entity balls[BODIES];
        for (int i = 0; i < BODIES; i++)
            balls[i] =
                SAGE_SPAWN(sims[which], "NudgedBody", AT((float)(i % 30) * 2, 9, (float)(i - i % 30) / 15),
                           BODY(shape, SAGE_SPHERE(0.5F)), BODY(asleep, true),
                           BODY(motion, i % 3 == 1 ? SAGE_MOTION_DYNAMIC : SAGE_MOTION_STATIC));
        stage_run(sims[which], 1);
        if (!which) assert_ok(sage_sim_snapshot(sims[0], snapshot));
        for (int i = 1; i < BODIES; i += 3)
            assert_ok(sage_node_teleport(balls[i], V((float)i / 1000, 5, 0), sage_quat_identity()));
        stage_run(sims[which], 2);
        stage_validate(sims[which]);
    }
    assert_int_equal(sage_sim_hash(sims[0]), sage_sim_hash(sims[1]));
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sims[1]);
}

static void a_change_that_a_snapshot_would_miss_is_a_flaw(void **state)
{
    sage_sim *sim = open_stage(*state);
    sage_id ids[THINGS];
    populate(sim, ids);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_sim_snapshot(sim, snapshot));
    stage_validate(sim);
    sg_physics *physics = sg_physics_of(sim);
    physics->jolt.data[100] ^= 1;
    assert_contains(sg_physics_validate(physics, sim), "jolt_pages");
    physics->jolt_pages.unchanged.count = 0;
    assert_contains(sg_physics_validate(physics, sim), "sg_seam_check_kept");
    physics->registry.proxies.items->teleports++;
    assert_contains(sg_physics_validate(physics, sim), "proxy_pages");
    sage_snapshot_destroy(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {STAGE_TEST(only_what_was_touched_is_due),
                                       STAGE_TEST(results_are_those_of_a_full_scan),
                                       STAGE_TEST(a_step_that_overflows_after_a_snapshot_is_the_same),
                                       STAGE_TEST(a_change_that_a_snapshot_would_miss_is_a_flaw)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
