// Levels that take several frames to read, and to make a world of.
#include "fixture.h"
#include "shelf.h"

#include <sage/internal/model.h>

enum { THINGS = 10000 };

static const sage_binding bindings[] = {{.action = &push, .control = "Space"}, {0}};

static sage_status load_crowd(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state;
    *progress = 1;
    sage_status status = SAGE_OK;
    for (int i = 0; i < THINGS && !status; i++)
        status =
            sage_scene_add_entity(sage_level_scene(level), &(sage_placement){.class_name = "Thing"}, error);
    const char *last = sage_level_get_config(level)->data;
    return status
               ? status
               : sage_scene_add_entity(sage_level_scene(level), &(sage_placement){.class_name = last}, error);
}

static sage_status rebuild_at_once(sage_level *level, void *state, sage_error *error)
{
    (void)state, (void)error;
    return sage_engine_rebuild_simulation(sage_level_engine(level), sage_level_scene(level),
                                          sage_level_meshes(level));
}

static const sage_level_class crowd_class = {"crowd", .load = load_crowd};
static const sage_level_class sudden_class = {"sudden", .load = load_crowd, .activate = rebuild_at_once};

static void begin_near_crowd(fixture *f, const sage_level_class *level_class, const char *last)
{
    begin_in_hall(f, (sage_app){.controls.bindings = bindings});
    assert_ok(sage_engine_add_level_class(f->engine, level_class));
    assert_ok(
        sage_engine_add_level(f->engine, &(sage_level_config){"crowd", NULL, level_class->name, last, NULL}));
}

static sage_entity persistent_hero(fixture *f)
{
    const sage_entity hero = sage_sim_find_id(f->sim, "hero");
    assert_ok(sage_entity_add_tag(hero, SAGE_PERSISTENT));
    return hero;
}

// Returns how many frames it took.
static int wait_for_level(fixture *f, double steps)
{
    int frames = 0;
    for (float before = 0, progress; sage_engine_is_loading(f->engine, &progress); frames++) {
        assert_true(frames == 0 || (progress >= before && progress < 1));
        before = frames ? progress : 0;
        run(f, steps);
    }
    return frames;
}

static void a_world_made_over_frames_equals_one_made_at_once(void **state)
{
    (void)state;
    uint64_t hashes[2];
    for (int sudden = 0; sudden < 2; sudden++) {
        fixture f = {0};
        begin_near_crowd(&f, sudden ? &sudden_class : &crowd_class, "Mover");
        persistent_hero(&f);
        assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
        const int frames = wait_for_level(&f, 0);
        assert_true(sudden ? frames == 1 : frames > 2);
        assert_true(sage_world_placed(f.sim, THINGS).id);
        hashes[sudden] = sage_sim_hash(f.sim);
        end(&f);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

static void the_old_level_runs_on_unless_something_is_carried(void **state)
{
    (void)state;
    fixture f = {0};
    begin_near_crowd(&f, &crowd_class, "Mover");
    assert_ok(sage_engine_load_level(f.engine, "crowd"));
    wait_for_level(&f, 0);
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 1);
    assert_string_equal(sage_engine_level(f.engine), "hall");
    assert_int_equal(sage_sim_tick(f.sim), 1);

    // A new request starts afresh.
    assert_ok(sage_engine_activate_level(f.engine, "hall"));
    run(&f, 0);
    persistent_hero(&f);
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 1);
    assert_int_equal(sage_sim_tick(f.sim), 0);
    assert_true(wait_for_level(&f, 1) > 1);
    assert_vec3(sage_node_position(sage_sim_find_id(f.sim, "hero")), 1, 0, 0);
    end(&f);
}

static void the_picture_stands_still_while_steps_are_held(void **state)
{
    (void)state;
    fixture f = {0};
    begin_near_crowd(&f, &crowd_class, "Mover");
    const sage_entity hero = persistent_hero(&f);
    run(&f, 1.5);
    assert_vec3(sage_engine_drawn_transform(f.engine, hero).position, 0.5F, 0, 0);
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 0.75);
    assert_string_equal(sage_engine_level(f.engine), "hall");
    assert_int_equal(sage_sim_tick(f.sim), 1);
    assert_vec3(sage_engine_drawn_transform(f.engine, hero).position, 0.5F, 0, 0);
    end(&f);
}

static void what_is_written_to_a_carried_entity_meanwhile_arrives(void **state)
{
    (void)state;
    fixture f = {0};
    begin_near_crowd(&f, &crowd_class, "Mover");
    const sage_entity hero = persistent_hero(&f);
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 0);
    assert_ok(SAGE_SET(hero, motion, bells, 7));
    assert_ok(sage_entity_add_tag(sage_sim_find_id(f.sim, "guard"), SAGE_PERSISTENT));
    wait_for_level(&f, 0);
    assert_int_equal(SAGE_GET(sage_sim_find_id(f.sim, "hero"), motion)->bells, 7);
    assert_true(sage_sim_find_id(f.sim, "guard").id);
    end(&f);
}

// Changes level with a persistent hero, and calls `meddle` before each frame but the first. Returns how many
// frames it took.
static int change_while(fixture *f, void (*meddle)(fixture *f, int frame))
{
    begin_near_crowd(f, &crowd_class, "Mover");
    persistent_hero(f);
    assert_ok(sage_engine_load_level(f->engine, "crowd"));
    wait_for_level(f, 0);
    assert_ok(sage_engine_record(f->engine));
    listen_to(f, "action:push");
    sage_input_feed_control(sage_engine_input(f->engine), "Space", 1);
    run(f, 1);
    assert_ok(sage_engine_change_level(f->engine, "crowd", NULL));
    run(f, 1);
    int frames = 1;
    for (float before = 0, progress; sage_engine_is_loading(f->engine, &progress); frames++) {
        assert_true(progress >= before && progress < 1 && frames < 100);
        assert_int_equal(sage_sim_tick(f->sim), 1);
        before = progress;
        if (meddle) meddle(f, frames);
        run(f, 1);
    }
    return frames;
}

static int undisturbed_frames(void)
{
    fixture f = {0};
    const int frames = change_while(&f, NULL);
    end(&f);
    return frames;
}

static const Motion *hero_of(const fixture *f)
{
    return SAGE_GET(sage_sim_find_id(f->sim, "hero"), motion);
}

static void check_replay_and_end(fixture *f)
{
    run(f, 1);
    const uint64_t hash = sage_sim_hash(f->sim);
    sage_writer tape = {0};
    assert_ok(sage_engine_export_recording(f->engine, &tape));
    assert_ok(sage_engine_stop_tape(f->engine));
    assert_ok(sage_engine_replay(f->engine, tape.data, tape.size));
    while (sage_engine_tape(f->engine).mode == SAGE_TAPE_REPLAYING) run(f, 1);
    assert_int_equal(sage_engine_tape(f->engine).mode, SAGE_TAPE_FINISHED);
    assert_int_equal(sage_sim_hash(f->sim), hash);
    sage_writer_free(&tape);
    end(f);
}

static void let_go(fixture *f, int frame)
{
    if (frame == 1) sage_input_feed_control(sage_engine_input(f->engine), "Space", 0);
}

static void press_again(fixture *f, int frame)
{
    (void)frame;
    assert_int_equal(hero_of(f)->pushes, 1);
    assert_false(sage_input_action(sage_engine_input(f->engine), 0, &push).pressed);
    sage_input_feed_control(sage_engine_input(f->engine), "Space", 0);
    sage_input_feed_control(sage_engine_input(f->engine), "Space", 1);
}

static void input_waits_for_the_new_level(void **state)
{
    (void)state;
    const int frames = undisturbed_frames();
    fixture f = {0};
    assert_int_equal(change_while(&f, press_again), frames);
    assert_int_equal(hero_of(&f)->pushes, frames);
    assert_true(sage_sim_action(f.sim, 0, &push).down);
    check_replay_and_end(&f);

    f = (fixture){0};
    assert_int_equal(change_while(&f, let_go), frames);
    assert_int_equal(hero_of(&f)->pushes, 1);
    assert_false(sage_sim_action(f.sim, 0, &push).down);
    assert_trace(&f.trace, "action:push action:push");
    check_replay_and_end(&f);
}

static void ring(fixture *f, int frame)
{
    assert_ok(SAGE_SET(sage_sim_find_id(f->sim, "hero"), motion, bells, frame));
}

static void ring_five_times(fixture *f, int frame)
{
    if (frame <= 5) ring(f, frame);
}

static void a_world_whose_carried_entity_changes_is_begun_again_in_slices(void **state)
{
    (void)state;
    fixture f = {0};
    assert_int_equal(change_while(&f, ring_five_times), 1 + 5 + undisturbed_frames());
    assert_int_equal(hero_of(&f)->bells, 5);
    check_replay_and_end(&f);
}

static void a_level_arrives_although_a_carried_entity_never_rests(void **state)
{
    (void)state;
    fixture f = {0};
    const int frames = change_while(&f, ring);
    assert_string_equal(sage_engine_level(f.engine), "crowd");
    assert_int_equal(hero_of(&f)->bells, frames - 1);
    end(&f);
}

static void giving_up_or_failing_half_way_leaves_the_old_level_running(void **state)
{
    (void)state;
    fixture f = {0};
    begin_near_crowd(&f, &crowd_class, "Nobody");
    persistent_hero(&f);
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 1);
    assert_ok(sage_engine_unload_level(f.engine, "crowd"));
    run(&f, 1);
    assert_int_equal(sage_sim_tick(f.sim), 1);

    listen_to(&f, "level:loaded");
    listen_to(&f, "level:failed");
    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    assert_int_equal(settle(&f), SAGE_ERROR_NOT_FOUND);
    assert_non_null(strstr(sage_engine_error(f.engine)->message, "Nobody"));
    assert_trace(&f.trace, "level:loaded level:failed");
    run(&f, 1);
    assert_int_equal(sage_sim_tick(f.sim), 2);

    assert_ok(sage_engine_change_level(f.engine, "crowd", NULL));
    run(&f, 1);
    end(&f);
}

// A strip with no normals, so every pass over a mesh has work, and more nodes than are parsed in one run.
static void a_large_file_is_read_whole(void **state)
{
    (void)state;
    enum { POINTS = 60000, NODES = 4000, RUNG = 2 };
    static sage_vec3 points[POINTS];
    for (int i = 0; i < POINTS; i++) points[i] = V((float)(i - i % RUNG) / 100, 0, (float)(i % RUNG));
    sage_writer nodes = {0};
    for (int i = 0; i < NODES; i++) {
        char node[64];
        sage_write_bytes(&nodes, node, (size_t)snprintf(node, sizeof node, ",{\"name\":\"n%d],\\\"\"}", i));
    }
    const char *head =
        "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0,\"extras\":{\"collider\":\"mesh\"}}";
    const char *tail =
        "],\"buffers\":[{\"uri\":\"strip.bin\",\"byteLength\":720000}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":720000}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":60000,\"type\":\"VEC3\"}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":5}]}]}";
    sage_writer text = {0};
    sage_write_bytes(&text, head, strlen(head));
    sage_write_bytes(&text, nodes.data, nodes.size);
    sage_write_bytes(&text, tail, strlen(tail));
    test_shelf shelf = {0};
    test_shelf_put(&shelf, "strip.gltf", text.data, text.size);
    test_shelf_put(&shelf, "strip.bin", points, sizeof points);
    test_shelf_text(&shelf, "strip.yaml", "entities: [{name: Road, mesh: strip.gltf, collider: mesh}]");
    sage_writer_free(&nodes);
    sage_writer_free(&text);

    const sage_files files = test_shelf_files(&shelf);
    fixture f = {0};
    create_on(&f, (sage_app){0}, &(sage_platform){.files = &files});
    assert_ok(sage_engine_start(f.engine));
    const char *const levels[] = {"strip.gltf", "strip.yaml"};
    for (size_t level = 0; level < SAGE_COUNT(levels); level++) {
        assert_ok(sage_engine_change_level(f.engine, levels[level], NULL));
        assert_true(wait_for_level(&f, 0) > 10);
        size_t count;
        const sage_scene *scene = sage_world_scene(f.sim);
        const sage_model *model = sage_scene_instances(scene, &count)->model;
        assert_int_equal(sage_model_find_node(model, "n3999],\""), NODES);
        const sg_surface *surface = model->meshes->surfaces;
        assert_int_equal(surface->vertex_count, 3 * (POINTS - 2));
        for (uint32_t i = 0; i < surface->index_count; i++)
            assert_true(surface->indices[i] == i && surface->normals[i].y > 0.99F);
        assert_vec3(surface->bounds.max, points[POINTS - 1].x, 0, 1);
        const sage_geometry *welded =
            sage_scene_find_geometry(scene, sage_scene_colliders(scene, &count)->shape.geometry);
        assert_int_equal(count, 1);
        assert_int_equal(welded->point_count, POINTS);
        for (uint32_t i = 0; i < surface->index_count; i++)
            assert_memory_equal(&welded->points[welded->indices[i]], &surface->positions[i],
                                sizeof(sage_vec3));
        const sage_ray down = {{599.005F, 1, 0.3F}, {0, -1, 0}, 2};
        assert_int_equal(sage_physics_cast_ray(f.sim, down, (sage_filter){0}, NULL, 0), 1);
    }
    end(&f);
    test_shelf_free(&shelf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_made_over_frames_equals_one_made_at_once),
        cmocka_unit_test(the_old_level_runs_on_unless_something_is_carried),
        cmocka_unit_test(the_picture_stands_still_while_steps_are_held),
        cmocka_unit_test(what_is_written_to_a_carried_entity_meanwhile_arrives),
        cmocka_unit_test(input_waits_for_the_new_level),
        cmocka_unit_test(a_world_whose_carried_entity_changes_is_begun_again_in_slices),
        cmocka_unit_test(a_level_arrives_although_a_carried_entity_never_rests),
        cmocka_unit_test(giving_up_or_failing_half_way_leaves_the_old_level_running),
        cmocka_unit_test(a_large_file_is_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
