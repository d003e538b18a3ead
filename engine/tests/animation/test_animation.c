#include "../world/fixture.h"
#include "shelf.h"

#include <sage/internal/engine.h>

// An arm whose elbow is one metre above its shoulder, a hand on the elbow, a sleeve skinned to both, and a
// face with one morph target. Every clip lasts a second.
static const float numbers[] = {
    0, 0, 0, 1, 0, 0, 0, 1, 0,                            // 0: a triangle
    0, 1,                                                 // 36: times
    0, 1, 0, 4, 1, 0,                                     // 44: two positions
    0, 0, 0, 1, 0, 0, 1, 0,                               // 68: no turn, and half a turn about Z
    0, 0, 0, 0, 1, 0, 8, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, // 100: cubic keys that leave at 8 m/s and return
    1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0,                   // 172: skin weights
    0, 0, 0,                                              // 220: joint indices, as bytes
};

#define CLIP(name, node, path, output, how)                                                       \
    "{'name':'" name "','samplers':[{'input':1,'output':" #output ",'interpolation':'" how "'}]," \
    "'channels':[{'sampler':0,'target':{'node':" #node ",'path':'" path "'}}]}"
#define FLOATS(offset, count, type) \
    "{'bufferView':0,'byteOffset':" #offset ",'componentType':5126,'count':" #count ",'type':'" type "'}"

static void shelve_figure(test_shelf *shelf)
{
    test_shelf_put(shelf, "figure.bin", numbers, sizeof numbers);
    // clang-format off
    test_shelf_gltf(shelf, "figure.gltf",
        "'buffers':[{'uri':'figure.bin','byteLength':232}],'bufferViews':[{'buffer':0,'byteLength':232}],"
        "'accessors':[" FLOATS(0, 3, "VEC3") "," FLOATS(36, 2, "SCALAR") "," FLOATS(44, 2, "VEC3") ","
            FLOATS(68, 2, "VEC4") "," FLOATS(100, 6, "VEC3") "," FLOATS(172, 3, "VEC4") ","
            "{'bufferView':0,'byteOffset':220,'componentType':5121,'count':3,'type':'VEC4'}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},"
            "{'primitives':[{'attributes':{'POSITION':0,'WEIGHTS_0':5,'JOINTS_0':6}}]},"
            "{'weights':[0.25],'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}]}],"
        "'skins':[{'joints':[1,0]}],'scenes':[{'nodes':[0,3,4]}],"
        "'nodes':[{'name':'Shoulder','children':[1]},{'name':'Elbow','translation':[0,1,0],'children':[2]},"
            "{'name':'Hand','mesh':0,'translation':[0,0,1]},"
            "{'name':'Sleeve','mesh':1,'skin':0,'translation':[50,0,0]},{'name':'Face','mesh':2}],"
        "'animations':[" CLIP("slide", 1, "translation", 2, "LINEAR") ","
            CLIP("jump", 1, "translation", 2, "STEP") "," CLIP("swing", 1, "translation", 4, "CUBICSPLINE") ","
            CLIP("turn", 0, "rotation", 3, "LINEAR") "," CLIP("smile", 4, "weights", 1, "LINEAR") "]");
    // clang-format on
    test_shelf_text(shelf, "stage.yaml", "mesh_source:\n  figure: figure.gltf\n");
}

SAGE_CLASS(Figure, SAGE_BEHAVIORS(&sage_node, &sage_animator),
           SAGE_START(SAGE_WITH(sage_node, mesh, "figure")));
SAGE_CLASS(Sword, SAGE_BEHAVIORS(&sage_node, &sage_socket), SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
SAGE_GAME(puppets, SAGE_CLASSES(&Figure, &Sword));

enum { HAND, SLEEVE, FACE };

typedef struct theatre {
    fixture f;
    test_shelf shelf;
    sage_files files;
    sage_platform platform;
    sage_entity figure;
} theatre;

static int open_theatre(void **state)
{
    theatre *t = *state = sage_allocate(NULL, 1, sizeof *t);
    shelve_figure(&t->shelf);
    t->files = test_shelf_files(&t->shelf);
    t->platform.files = &t->files;
    create_on(&t->f, (sage_app){.game = &puppets, .first_level = "stage.yaml", .max_steps = 1000},
              &t->platform);
    assert_ok(sage_engine_start(t->f.engine));
    assert_ok(settle(&t->f));
    t->figure = SAGE_SPAWN(t->f.sim, "Figure", AT(0, 0, 10));
    return 0;
}

static int close_theatre(void **state)
{
    theatre *t = *state;
    end(&t->f);
    test_shelf_free(&t->shelf);
    sage_free(NULL, t);
    return 0;
}

#define PLAY(t, ...) assert_ok(sage_animator_play((t)->figure, &(sage_play_desc){__VA_ARGS__}))

static sage_vec3 bone(const theatre *t, const char *name)
{
    sage_transform transform;
    assert_ok(sage_node_bone(t->figure, name, &transform));
    return transform.position;
}

static const sg_view_item *part(const theatre *t, size_t index)
{
    const sg_render_view *view = sg_engine_view(t->f.engine);
    assert_int_equal(view->items[index].entity, t->figure.id);
    return &view->items[index];
}

static sage_vec3 point_on_part(const theatre *t, size_t index, sage_vec3 point)
{
    const sg_render_view *view = sg_engine_view(t->f.engine);
    assert_int_equal(view->items[index].entity, t->figure.id);
    const sage_mat4 matrix = sg_view_instance_matrix(&view->instances[index]);
    return sage_mat4_point(&matrix, point);
}

static sage_vec3 drawn_hand(const theatre *t)
{
    return point_on_part(t, HAND, V(0, 0, 0));
}

static void each_interpolation_follows_its_curve(void **state)
{
    theatre *t = *state;
    const struct {
        const char *clip;
        sage_vec3 elbow;
    } quarters[] = {{"slide", {1, 1, 10}},
                    {"jump", {0, 1, 10}},
                    {"swing", {1.125F, 1, 10}},
                    {"turn", {-0.70711F, 0.70711F, 10}}};
    for (size_t i = 0; i < SAGE_COUNT(quarters); i++) {
        PLAY(t, .clip = quarters[i].clip);
        run(&t->f, 16);
        assert_xyz(bone(t, "Elbow"), quarters[i].elbow.x, quarters[i].elbow.y, quarters[i].elbow.z);
    }
}

static void clips_loop_at_their_speed_in_either_direction(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "slide", .speed = 2);
    run(&t->f, 40);
    assert_xyz(bone(t, "Elbow"), 1, 1, 10);
    PLAY(t, .clip = "slide", .speed = -1);
    run(&t->f, 32);
    assert_xyz(bone(t, "Elbow"), 3, 1, 10);
    assert_ok(SAGE_SET(t->figure, sage_animator, speed, 0));
    run(&t->f, 9);
    assert_xyz(bone(t, "Elbow"), 3, 1, 10);
}

static float step_at(theatre *t, float speed)
{
    PLAY(t, .clip = "slide", .speed = speed);
    run(&t->f, 1);
    return SAGE_GET(t->figure, sage_animator)->speed;
}

static void a_speed_that_fades_to_zero_holds_and_one_left_out_is_normal(void **state)
{
    theatre *t = *state;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int i = 10; i > 0; i--) step_at(t, (float)(sign * i) / 10);
        const float x = bone(t, "Elbow").x;
        for (int i = 0; i < 9; i++) assert_float_equal(step_at(t, 0), 0, 0);
        assert_float_equal(bone(t, "Elbow").x, x, 0);
    }
    run(&t->f, 1);
    assert_float_equal(step_at(t, 0), 1, 0);
    assert_float_equal(step_at(t, 0.1F), 0.1F, 0);
    assert_float_equal(step_at(t, 0), 1, 0);
    assert_ok(SAGE_SET(t->figure, sage_animator, speed, 0));
    assert_float_equal(step_at(t, 0), 1, 0);
}

static void a_clip_played_once_holds_its_end_and_says_so_once(void **state)
{
    theatre *t = *state;
    listen_to(&t->f, "animation:*");
    PLAY(t, .clip = "jump", .once = true);
    run(&t->f, 63);
    assert_trace(&t->f.trace, "");
    run(&t->f, 1);
    assert_trace(&t->f.trace, "animation:finished");
    PLAY(t, .clip = "jump", .once = true);
    run(&t->f, 100);
    assert_trace(&t->f.trace, "");
    assert_xyz(drawn_hand(t), 4, 1, 11);
    PLAY(t, .clip = "jump", .once = true, .restart = true);
    assert_xyz(bone(t, "Elbow"), 0, 1, 10);
    run(&t->f, 64);
    assert_trace(&t->f.trace, "animation:finished");
}

static void writing_the_clip_starts_it_and_writing_the_speed_reverses_a_finished_one(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "jump", .once = true);
    run(&t->f, 70);
    assert_ok(SAGE_SET(t->figure, sage_animator, clip, "slide"));
    run(&t->f, 16);
    assert_xyz(bone(t, "Elbow"), 1, 1, 10);
    run(&t->f, 70);
    assert_ok(SAGE_SET(t->figure, sage_animator, speed, -1));
    run(&t->f, 16);
    assert_xyz(bone(t, "Elbow"), 3, 1, 10);
}

static void a_cross_fade_blends_and_can_be_interrupted_without_a_jump(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "slide", .once = true);
    run(&t->f, 64);
    PLAY(t, .clip = NULL, .fade = 1);
    run(&t->f, 16);
    assert_xyz(bone(t, "Elbow"), 3, 1, 10);
    PLAY(t, .clip = "smile", .fade = 0.5F);
    assert_xyz(bone(t, "Elbow"), 3, 1, 10);
    run(&t->f, 16);
    assert_xyz(bone(t, "Elbow"), 1.5F, 1, 10);
    run(&t->f, 16);
    assert_xyz(bone(t, "Elbow"), 0, 1, 10);
    assert_true(SAGE_GET(t->figure, sage_animator)->fade_left == 0);
}

static void parts_joints_and_weights_are_drawn_between_steps(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "slide");
    run(&t->f, 16.5);
    const uint64_t hash = sage_sim_hash(t->f.sim);
    for (int again = 0; again < 2; again++) {
        assert_xyz(drawn_hand(t), 4 * 15.5F / 64, 1, 11);
        const sg_view_item *sleeve = part(t, SLEEVE);
        assert_xyz(point_on_part(t, SLEEVE, sage_mat4_point(&sleeve->joints[0], V(0, 0, 0))), 4 * 15.5F / 64,
                   1, 10);
        assert_near(part(t, FACE)->weights[0], 0.25);
    }
    assert_int_equal(sage_sim_hash(t->f.sim), hash);

    PLAY(t, .clip = "smile");
    run(&t->f, 48);
    assert_near(part(t, FACE)->weights[0], 47.5 / 64);
    PLAY(t, .clip = "");
    assert_xyz(drawn_hand(t), 0, 1, 11);
    assert_null(part(t, SLEEVE)->joints);
    assert_null(part(t, FACE)->weights);
}

// Looks down -Z at a point, and gives how far the figure is there, or zero.
static float picked_depth(theatre *t, float x, float y)
{
    assert_ok(sage_engine_set_rig(t->f.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .offset = {x, y, 20}}));
    sage_pick pick;
    return sage_engine_pick(t->f.engine, (sage_vec2){640, 360}, &pick) ? pick.distance : 0;
}

static void picking_meets_skins_and_morphs_where_they_are_drawn(void **state)
{
    theatre *t = *state;
    assert_true(picked_depth(t, 50.2F, 0.2F) == 0);
    assert_near(picked_depth(t, 1.1F, 0.05F), 10);
    assert_true(picked_depth(t, 1.7F, 0.1F) == 0);
    PLAY(t, .clip = "smile", .once = true);
    run(&t->f, 64);
    assert_near(picked_depth(t, 1.7F, 0.1F), 10);

    PLAY(t, .clip = "slide", .once = true);
    run(&t->f, 64);
    assert_near(picked_depth(t, 4.2F, 1.2F), 9);
    // From behind the hand, which hides the sleeve.
    sage_pick pick;
    assert_ok(
        sage_engine_set_rig(t->f.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .offset = {4.2F, 1.2F, 10.5F}}));
    assert_true(sage_engine_pick(t->f.engine, (sage_vec2){640, 360}, &pick));
    assert_xyz(pick.point, 4.2F, 1.2F, 10);
}

static void a_restore_rewinds_the_pose(void **state)
{
    theatre *t = *state;
    sage_sim_check_determinism(t->f.sim, true);
    PLAY(t, .clip = "slide");
    run(&t->f, 16);
    sage_snapshot *snapshot = sage_snapshot_create(t->f.sim);
    assert_ok(sage_sim_snapshot(t->f.sim, snapshot));
    const sage_vec3 then = drawn_hand(t);
    PLAY(t, .clip = "turn", .fade = 0.2F);
    run(&t->f, 30);
    assert_true(sage_vec3_distance(drawn_hand(t), then) > 1);
    assert_ok(sage_sim_restore(t->f.sim, snapshot));
    assert_xyz(drawn_hand(t), then.x, then.y, then.z);
    sage_snapshot_destroy(snapshot);
}

static void a_socket_rides_its_bone_whichever_spawned_first(void **state)
{
    theatre *t = *state;
    const sage_entity sword =
        SAGE_SPAWN(t->f.sim, "Sword", SAGE_WITH(sage_socket, offset.position, {0, 2, 0}));
    t->figure = SAGE_SPAWN(t->f.sim, "Figure", SAGE_WITH(sage_animator, clip, "turn"));
    assert_status(sage_socket_attach(sword, t->figure, "Tail"), SAGE_ERROR_NOT_FOUND);
    assert_contains(sage_sim_error(t->f.sim)->message, "\"Tail\"");
    assert_int_equal(sage_node_parent(sword).id, 0);
    assert_ok(sage_socket_attach(sword, t->figure, "Hand"));
    assert_xyz(sage_node_position(sword), 0, 3, 1);
    run(&t->f, 32);
    assert_xyz(sage_node_position(sword), -3, 0, 1);
    assert_ok(sage_node_detach(sword));
    run(&t->f, 8);
    assert_xyz(sage_node_position(sword), -3, 0, 1);
}

static void a_switched_off_animator_holds_its_pose_and_a_socket_its_place(void **state)
{
    theatre *t = *state;
    const sage_entity sword = SAGE_SPAWN(t->f.sim, "Sword");
    assert_ok(sage_socket_attach(sword, t->figure, "Hand"));
    PLAY(t, .clip = "slide");
    run(&t->f, 16);
    assert_ok(sage_entity_set_enabled(t->figure, &sage_animator, false));
    run(&t->f, 8.5);
    assert_xyz(bone(t, "Hand"), 1, 1, 11);
    assert_xyz(drawn_hand(t), 1, 1, 11);

    assert_ok(sage_entity_set_enabled(t->figure, &sage_animator, true));
    assert_ok(sage_entity_set_enabled(sword, &sage_socket, false));
    run(&t->f, 16);
    assert_ok(SAGE_SET(sword, sage_socket, offset.position, {0, 2, 0}));
    assert_xyz(sage_node_position(sword), 1, 1, 11);
    assert_ok(sage_entity_set_enabled(sword, &sage_socket, true));
    assert_xyz(sage_node_position(sword), 2, 3, 11);
}

static void bad_requests_name_the_cause_and_change_nothing(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "slide");
    const uint64_t hash = sage_sim_hash(t->f.sim);
    assert_status(sage_animator_play(t->figure, &(sage_play_desc){.clip = "Slide"}), SAGE_ERROR_NOT_FOUND);
    assert_contains(sage_sim_error(t->f.sim)->message, "slide, jump");
    assert_status(sage_animator_play(t->figure, &(sage_play_desc){.clip = "jump", .fade = -1}),
                  SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(t->figure, sage_animator, time, NAN), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(t->figure, sage_animator, clip, "none"), SAGE_ERROR_NOT_FOUND);
    assert_int_equal(sage_sim_hash(t->f.sim), hash);
}

static void a_misspelt_clip_among_many_names_the_nearest(void **state)
{
    theatre *t = *state;
    static char clips[16384];
    size_t used = 0;
    for (int i = 0; i < 76; i++) {
        char name[32];
        snprintf(name, sizeof name,
                 i == 50   ? "Running_A"
                 : i == 70 ? "Jump_Full_Long"
                           : "Melee_Attack_%d",
                 i);
        used += (size_t)snprintf(clips + used, sizeof clips - used,
                                 "%s" CLIP("%s", 0, "translation", 2, "LINEAR"), i ? "," : "", name);
    }
    // clang-format off
    test_shelf_gltf(&t->shelf, "knight.gltf",
        "'buffers':[{'uri':'figure.bin','byteLength':232}],'bufferViews':[{'buffer':0,'byteLength':232}],"
        "'accessors':[" FLOATS(0, 3, "VEC3") "," FLOATS(36, 2, "SCALAR") "," FLOATS(44, 2, "VEC3") "],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'scenes':[{'nodes':[0]}],"
        "'nodes':[{'mesh':0}],'animations':[%s]", clips);
    // clang-format on
    test_shelf_text(&t->shelf, "camp.yaml", "mesh_source:\n  figure: knight.gltf\n");
    assert_ok(sage_engine_activate_level(t->f.engine, "camp.yaml"));
    assert_ok(settle(&t->f));
    const sage_entity knight = SAGE_SPAWN(t->f.sim, "Figure");
    static const char *const cases[][2] = {{"Runing_A", "it has Running_A (the nearest) and 75 others"},
                                           {"run", "Running_A (the"},
                                           {"jump full", "Jump_Full_Long (the"},
                                           {"Melee_Atack_33", "Melee_Attack_33 (the"}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_status(sage_animator_play(knight, &(sage_play_desc){.clip = cases[i][0]}),
                      SAGE_ERROR_NOT_FOUND);
        assert_contains(sage_sim_error(t->f.sim)->message, cases[i][1]);
    }
}

static void posing_allocates_nothing_once_it_has_begun(void **state)
{
    theatre *t = *state;
    PLAY(t, .clip = "slide");
    run(&t->f, 2);
    drawn_hand(t);
    const size_t before = t->f.heap.requests;
    for (int frame = 0; frame < 20; frame++) {
        PLAY(t, .clip = frame % 2 ? "smile" : "turn", .fade = 0.1F);
        run(&t->f, 1);
        drawn_hand(t);
    }
    assert_int_equal(t->f.heap.requests, before);
}

#define IN_THEATRE(test) cmocka_unit_test_setup_teardown(test, open_theatre, close_theatre)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_THEATRE(each_interpolation_follows_its_curve),
        IN_THEATRE(clips_loop_at_their_speed_in_either_direction),
        IN_THEATRE(a_speed_that_fades_to_zero_holds_and_one_left_out_is_normal),
        IN_THEATRE(a_clip_played_once_holds_its_end_and_says_so_once),
        IN_THEATRE(writing_the_clip_starts_it_and_writing_the_speed_reverses_a_finished_one),
        IN_THEATRE(a_cross_fade_blends_and_can_be_interrupted_without_a_jump),
        IN_THEATRE(parts_joints_and_weights_are_drawn_between_steps),
        IN_THEATRE(picking_meets_skins_and_morphs_where_they_are_drawn),
        IN_THEATRE(a_restore_rewinds_the_pose),
        IN_THEATRE(a_socket_rides_its_bone_whichever_spawned_first),
        IN_THEATRE(a_switched_off_animator_holds_its_pose_and_a_socket_its_place),
        IN_THEATRE(bad_requests_name_the_cause_and_change_nothing),
        IN_THEATRE(a_misspelt_clip_among_many_names_the_nearest),
        IN_THEATRE(posing_allocates_nothing_once_it_has_begun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
