// Bodies, characters, triggers and joints as they come and go.
#include "engine/stage.h"

static void come(scaling_watch *watch, Stage *stage, const char *class_name)
{
    scaling_start(watch);
    stage_spawn(stage, class_name);
    stage_frame(stage);
    scaling_stop(watch);
    stage_destroy(stage);
}

static void go(scaling_watch *watch, Stage *stage, const char *class_name)
{
    stage_spawn(stage, class_name);
    stage_frame(stage);
    scaling_start(watch);
    stage_despawn_shuffled(stage);
    stage_frame(stage);
    scaling_stop(watch);
    stage_destroy(stage);
}

static void bodies_made(scaling_watch *watch, size_t n)
{
    come(watch, stage_create_empty(n), "Crate");
}

static void bodies_hear_their_own_contacts_and_triggers(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Zone");
    stage_spawn(stage, "Listener");
    scaling_start(watch);
    stage_frame(stage);
    scaling_stop(watch);
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(sage_entity_has_tag(stage->members[i], "landed") &&
                        sage_entity_has_tag(stage->members[i], "overlapped"));
    stage_destroy(stage);
}

static void characters_made(scaling_watch *watch, size_t n)
{
    come(watch, stage_create_empty(n), "Walker");
}

static void joints_made(scaling_watch *watch, size_t n)
{
    come(watch, stage_create_empty(n), "Link");
}

// Every other link is heavy, so the whole chain is solved at once.
static void one_loaded_chain_stepped(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    sage_id previous = 0;
    for (size_t i = 0; i < n; i++) {
        previous =
            SAGE_SPAWN(stage->sim, "Link", SAGE_WITH(sage_node, position, {0, 10 + (float)i / 10, 0}),
                       SAGE_WITH(sage_body, shape, SAGE_SPHERE(0.02F)),
                       SAGE_WITH(sage_body, mass, i % 2 ? 100.0F : 1.0F),
                       SAGE_WITH(sage_joint, kind, SAGE_JOINT_HINGE), SAGE_WITH(sage_joint, other, previous))
                .id;
        SCALING_REQUIRE(previous);
    }
    scaling_start(watch);
    for (int i = 0; i < 3; i++) stage_frame(stage);
    scaling_stop(watch);
    stage_destroy(stage);
}

static void bodies_removed_while_touching(scaling_watch *watch, size_t n)
{
    go(watch, stage_create_empty(n), "Crate");
}

static void characters_removed(scaling_watch *watch, size_t n)
{
    go(watch, stage_create_empty(n), "Walker");
}

static void bodies_removed_with_joints(scaling_watch *watch, size_t n)
{
    go(watch, stage_create_empty(n), "Link");
}

static void bodies_removed_from_triggers(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Zone");
    go(watch, stage, "Crate");
}

static void triggers_removed_while_occupied(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Crate");
    go(watch, stage, "Zone");
}

static void bodies_teleported_and_resized(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Link");
    stage_frame(stage);
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        const sage_vec3 place = sage_vec3_add(stage_place(stage->shuffled[i]), (sage_vec3){0, 5, 0});
        SCALING_REQUIRE(!sage_node_teleport(stage->members[i], place, sage_quat_identity()));
    }
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(!sage_node_set_scale(stage->members[i], (sage_vec3){1, 1 + (float)i / (float)n, 1}));
    stage_frame(stage);
    scaling_stop(watch);
    stage_destroy(stage);
}

static void bodies_queried(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Crate");
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) {
        const sage_ray down = {sage_vec3_add(stage_place(i), (sage_vec3){0, 2, 0}), {0, -1, 0}, 2};
        SCALING_REQUIRE(sage_physics_cast_ray(stage->sim, down, (sage_filter){0}, NULL, 0) == 1);
    }
    scaling_stop(watch);
    stage_destroy(stage);
}

// One way unmakes every body and joint, and the other makes them all again.
static void bodies_restored(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    sage_snapshot *empty = sage_snapshot_create(stage->sim), *full = sage_snapshot_create(stage->sim);
    SCALING_REQUIRE(!sage_sim_snapshot(stage->sim, empty));
    stage_spawn(stage, "Link");
    stage_frame(stage);
    scaling_start(watch);
    SCALING_REQUIRE(!sage_sim_snapshot(stage->sim, full));
    SCALING_REQUIRE(!sage_sim_restore(stage->sim, empty) && !sage_sim_restore(stage->sim, full));
    scaling_stop(watch);
    sage_snapshot_destroy(empty);
    sage_snapshot_destroy(full);
    stage_destroy(stage);
}

// The chains get longer, and no more numerous. Their roots are driven, then teleported, then left to fall.
static void bodies_in_deep_chains_stepped(scaling_watch *watch, size_t n)
{
    enum { CHAINS = 100 };
    const size_t chains = n < CHAINS ? 1 : (n - 1) / ((size_t)CHAINS * SAGE_MAX_NODE_DEPTH) * CHAINS + CHAINS;
    Stage *stage = stage_create_empty(n);
    for (size_t i = 0; i < n; i++) {
        const sage_vec3 place =
            sage_vec3_add(i < chains ? stage_place(i) : (sage_vec3){0}, (sage_vec3){0, 3, 0});
        stage->members[i] =
            SAGE_SPAWN(stage->sim, "Crate", SAGE_WITH(sage_node, position, place),
                       SAGE_WITH(sage_node, parent, i < chains ? 0 : stage->members[i - chains].id),
                       SAGE_WITH(sage_body, motion, SAGE_MOTION_KINEMATIC));
        SCALING_REQUIRE(stage->members[i].id);
    }
    stage_frame(stage);
    scaling_start(watch);
    for (int way = 0; way < 3; way++) {
        for (size_t i = 0; i < chains; i++) {
            const sage_entity root = stage->members[i];
            const sage_vec3 to = sage_vec3_add(sage_node_position(root), (sage_vec3){0, 0.1F, 0});
            SCALING_REQUIRE(!(way == 0   ? sage_node_set_position(root, to)
                              : way == 1 ? sage_node_teleport(root, to, sage_quat_identity())
                                         : SAGE_SET(root, sage_body, motion, SAGE_MOTION_DYNAMIC)));
        }
        SCALING_REQUIRE(!sage_sim_step(stage->sim));
    }
    scaling_stop(watch);
    stage_destroy(stage);
}

// A few bodies are awake. The rest are asleep, static, or static under a parent.
static Stage *create_mostly_resting(size_t n)
{
    enum { AWAKE = 4 };
    Stage *stage = stage_create_empty(n);
    const sage_id parent = SAGE_SPAWN(stage->sim, "Prop").id;
    for (size_t i = 0; i < n; i++) {
        const bool moves = i < AWAKE || i % 3 == 0;
        SCALING_REQUIRE(
            SAGE_SPAWN(stage->sim, "Crate", SAGE_WITH(sage_node, position, stage_place(i)),
                       SAGE_WITH(sage_node, parent, !moves && i % 3 == 1 ? parent : 0),
                       SAGE_WITH(sage_body, motion, moves ? SAGE_MOTION_DYNAMIC : SAGE_MOTION_STATIC),
                       SAGE_WITH(sage_body, report_collisions, false),
                       SAGE_WITH(sage_body, asleep, moves && i >= AWAKE),
                       SAGE_WITH(sage_body, never_sleeps, i < AWAKE))
                .id);
    }
    for (int i = 0; i < 40; i++) stage_frame(stage);
    return stage;
}

// The number of steps grows with n, so each must cost the same among any number.
static void few_bodies_stepped_among_many(scaling_watch *watch, size_t n)
{
    Stage *stage = create_mostly_resting(n);
    scaling_start(watch);
    for (size_t i = 0; i <= n / 50; i++) SCALING_REQUIRE(!sage_sim_step(stage->sim));
    scaling_stop(watch);
    stage_destroy(stage);
}

static void few_bodies_rolled_back_among_many(scaling_watch *watch, size_t n)
{
    Stage *stage = create_mostly_resting(n);
    sage_snapshot *before = sage_snapshot_create(stage->sim), *after = sage_snapshot_create(stage->sim);
    SCALING_REQUIRE(!sage_sim_snapshot(stage->sim, before));
    for (size_t i = 0; i <= n / 50 + 1; i++) {
        if (i) scaling_start(watch); // the first fills its buffers
        SCALING_REQUIRE(!sage_sim_restore(stage->sim, before) && !sage_sim_step(stage->sim) &&
                        !sage_sim_snapshot(stage->sim, after));
        if (i) scaling_stop(watch);
    }
    sage_snapshot_destroy(before);
    sage_snapshot_destroy(after);
    stage_destroy(stage);
}

static const scaling_check checks[] = {
    SCALING_CHECK(bodies_made),
    SCALING_CHECK(bodies_hear_their_own_contacts_and_triggers),
    SCALING_CHECK_AT(characters_made, 500),
    SCALING_CHECK(joints_made),
    SCALING_CHECK_AT(one_loaded_chain_stepped, 500),
    SCALING_CHECK(bodies_removed_while_touching),
    SCALING_CHECK_AT(characters_removed, 500),
    SCALING_CHECK_AT(bodies_removed_with_joints, 1000),
    SCALING_CHECK(bodies_removed_from_triggers),
    SCALING_CHECK(triggers_removed_while_occupied),
    SCALING_CHECK_AT(bodies_teleported_and_resized, 1000),
    SCALING_CHECK_AT(bodies_in_deep_chains_stepped, 1000),
    SCALING_CHECK(few_bodies_stepped_among_many),
    SCALING_CHECK_AT(few_bodies_rolled_back_among_many, 1000),
    SCALING_CHECK(bodies_queried),
    SCALING_CHECK_AT(bodies_restored, 1000),
};

const scaling_suite scaling_physics_suite = {checks, SAGE_COUNT(checks)};
