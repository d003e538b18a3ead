// Nodes, and what follows them: the view, sound, animation and the debug tools.
#include "engine/stage.h"

#include <sage/debug.h>
#include <sage/internal/engine.h>
#include <sage/internal/view.h>

static void attach(sage_entity child, sage_entity parent)
{
    SCALING_REQUIRE(!sage_node_attach(child, parent, SAGE_KEEP_WORLD));
}

static void finish(scaling_watch *watch, Stage *stage)
{
    scaling_stop(watch);
    stage_destroy(stage);
}

static void nodes_under_one_parent(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Prop");
    const sage_entity parents[] = {SAGE_SPAWN(stage->sim, "Prop"), SAGE_SPAWN(stage->sim, "Prop")};
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) attach(stage->members[i], parents[0]);
    stage_frame(stage);
    for (size_t i = 0; i < n; i++) attach(stage->members[stage->shuffled[i]], parents[1]);
    stage_frame(stage);
    sage_entity_despawn(parents[1]);
    SCALING_REQUIRE(!sage_entity_is_alive(stage->members[0]));
    finish(watch, stage);
}

// Chains as deep as is allowed, joined from the leaf up, so that each attachment brings a subtree along.
static void nodes_in_deep_chains(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Prop");
    scaling_start(watch);
    for (size_t i = 1; i < n; i++)
        if (i % SAGE_MAX_NODE_DEPTH) attach(stage->members[i - 1], stage->members[i]);
    stage_frame(stage);
    stage_despawn_shuffled(stage);
    finish(watch, stage);
}

static void nodes_in_one_tree(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Prop");
    scaling_start(watch);
    for (size_t i = n - 1; i > 0; i--) attach(stage->members[i], stage->members[(i - 1) / 2]);
    stage_frame(stage);
    for (size_t i = 0; i < n; i++) SCALING_REQUIRE(!sage_node_detach(stage->members[stage->shuffled[i]]));
    stage_frame(stage);
    finish(watch, stage);
}

static void nodes_from_a_pool(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Prop");
    scaling_start(watch);
    for (int round = 0; round < 3; round++) {
        stage_spawn(stage, "Bullet");
        stage_frame(stage);
        stage_despawn_shuffled(stage);
    }
    finish(watch, stage);
}

static void nodes_picked(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Prop");
    const sage_rig above = {.kind = SAGE_RIG_FIXED, .offset = {0, 9, 0}, .pitch = -1.57F};
    SCALING_REQUIRE(!sage_engine_set_rig(stage->engine, &above));
    scaling_start(watch);
    sage_pick pick;
    SCALING_REQUIRE(sage_engine_pick(stage->engine, (sage_vec2){640, 360}, &pick));
    SCALING_REQUIRE(pick.entity == stage->members[0].id);
    finish(watch, stage);
}

static void sounds_start_and_stop(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_begin_gltf(stage);
    scaling_start(watch);
    stage_spawn(stage, "Speaker");
    for (int frame = 0; frame < 3; frame++) stage_frame(stage);
    stage_despawn_shuffled(stage);
    for (int frame = 0; frame < 10; frame++) stage_frame(stage);
    finish(watch, stage);
}

static void sounds_played_once(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_begin_gltf(stage);
    stage_spawn(stage, "Prop");
    sage_snapshot *before = sage_snapshot_create(stage->sim);
    SCALING_REQUIRE(!sage_sim_snapshot(stage->sim, before));
    scaling_start(watch);
    // The second time is a rollback, which must tell that each has been heard.
    for (int time = 0; time < 2; time++) {
        SCALING_REQUIRE(!sage_sim_restore(stage->sim, before));
        stage_frame(stage);
        for (size_t i = 0; i < n; i++)
            SCALING_REQUIRE(!sage_entity_play(stage->members[i], &(sage_sound_desc){.path = "pop.wav"}));
        stage_frame(stage);
    }
    sage_snapshot_destroy(before);
    finish(watch, stage);
}

static void animated_figures(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    stage_begin_gltf(stage);
    stage_write(&stage->gltf,
                "'nodes':[{'mesh':0}],'animations':[{'name':'slide','samplers':[{'input':1,'output':2}],"
                "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]}");
    stage_write(&stage->yaml, "mesh_source: {figure: figure.gltf}\n");
    stage_enter(stage);
    stage_spawn(stage, "Dancer");
    scaling_start(watch);
    for (size_t i = 0; i < n; i++)
        SCALING_REQUIRE(!sage_animator_play(stage->members[i], &(sage_play_desc){.clip = "slide"}));
    for (int frame = 0; frame < 3; frame++) stage_frame(stage);
    SCALING_REQUIRE(sg_engine_view(stage->engine)->node_count == n);
    finish(watch, stage);
}

static double no_time(void *user)
{
    (void)user;
    return 0;
}

static void debug_panels(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Crate");
    sage_debug *debug = sage_debug_create(stage->engine, &(sage_debug_desc){.now = no_time}, NULL);
    scaling_start(watch);
    SCALING_REQUIRE(!sage_debug_run(debug, "show stats inspector events timeline colliders"));
    for (int frame = 0; frame < 3; frame++) stage_frame(stage);
    const char *const lines[] = {"list Crate", "changes position", "scrub back"};
    for (size_t i = 0; i < SAGE_COUNT(lines); i++) SCALING_REQUIRE(!sage_debug_run(debug, lines[i]));
    size_t count = 0;
    for (sage_panel panel = 0; panel < SAGE_PANEL_COUNT; panel++) sage_debug_rows(debug, panel, &count);
    SCALING_REQUIRE(count > 0);
    sage_debug_destroy(debug);
    finish(watch, stage);
}

static const scaling_check checks[] = {
    SCALING_CHECK(nodes_under_one_parent),
    SCALING_CHECK_AT(nodes_in_deep_chains, 1000),
    SCALING_CHECK(nodes_in_one_tree),
    SCALING_CHECK(nodes_from_a_pool),
    SCALING_CHECK(nodes_picked),
    SCALING_CHECK_AT(sounds_start_and_stop, SAGE_MAX_SOUNDS / SCALING_FACTOR),
    SCALING_CHECK_AT(sounds_played_once, SAGE_MAX_SOUNDS / SCALING_FACTOR),
    SCALING_CHECK(animated_figures),
    SCALING_CHECK_AT(debug_panels, 500),
};

const scaling_suite scaling_node_suite = {checks, SAGE_COUNT(checks)};
