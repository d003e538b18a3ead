#include "fixture.h"

#include <sage/internal/engine.h>
#include <sage/internal/model.h>

#include <stdio.h>

static sage_vec3 point_of(const sg_view_instance *instance, sage_vec3 point)
{
    const sage_mat4 matrix = sg_view_instance_matrix(instance);
    return sage_mat4_point(&matrix, point);
}

static const sg_view_instance *item_of(fixture *f, sage_entity entity)
{
    const sg_render_view *view = sg_engine_view(f->engine);
    for (size_t i = 0; i < view->place_count; i++) {
        if (view->items[i].entity == entity.id) return &view->instances[i];
    }
    return NULL;
}

// Checks that the view and sage_engine_drawn_transform agree, too.
static sage_vec3 drawn(fixture *f, sage_entity entity)
{
    const sage_vec3 alone = sage_engine_drawn_transform(f->engine, entity).position;
    const sg_view_instance *item = item_of(f, entity);
    assert_non_null(item);
    assert_vec3(item->position, alone.x, alone.y, alone.z);
    return alone;
}

static void nodes_are_drawn_between_the_last_two_steps(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover");
    const sage_entity rider = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, mover.id), AT(0, 1, 0));
    const sage_entity loner = SAGE_SPAWN(f.sim, "Mover");
    const double frames[] = {3.25, 0.5, 0.25, 1.5};
    float time = 0;
    for (size_t i = 0; i < SAGE_COUNT(frames); i++) {
        run(&f, frames[i]);
        time += (float)frames[i];
        assert_vec3(drawn(&f, loner), time - 1, 0, 0);
        assert_vec3(drawn(&f, rider), time - 1, 1, 0);
    }
    end(&f);
}

static void jump_away(void *user, const sage_event *event)
{
    (void)event;
    fixture *f = user;
    sage_node_teleport(sage_sim_find_id(f->sim, "jumper"), V(100, 0, 0), sage_quat_identity());
    sage_entity_despawn(sage_sim_find_id(f->sim, "old"));
    SAGE_SPAWN_AS(f->sim, "Thing", "new", AT(50, 0, 0));
    sage_node_attach(sage_sim_find_id(f->sim, "loose"), sage_sim_find_id(f->sim, "new"), SAGE_KEEP_WORLD);
}

static void teleports_spawns_and_new_parents_do_not_smear(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity jumper = SAGE_SPAWN_AS(f.sim, "Thing", "jumper");
    const sage_entity hat = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, jumper.id), AT(0, 2, 0));
    const sage_entity loose = SAGE_SPAWN_AS(f.sim, "Thing", "loose", AT(7, 0, 0));
    SAGE_SPAWN_AS(f.sim, "Thing", "old");
    run(&f, 1);
    assert_vec3(drawn(&f, jumper), 0, 0, 0);
    sage_bus_on(sage_engine_bus(f.engine), "test:bell", jump_away, &f);
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", bell));
    run(&f, 1.5);
    assert_vec3(drawn(&f, jumper), 100, 0, 0);
    assert_vec3(drawn(&f, hat), 100, 2, 0);
    assert_vec3(drawn(&f, loose), 7, 0, 0);
    assert_vec3(drawn(&f, sage_sim_find_id(f.sim, "new")), 50, 0, 0);
    end(&f);
}

static void a_restore_does_not_smear(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover");
    sage_snapshot *snapshot = sage_snapshot_create(f.sim);
    assert_ok(sage_sim_snapshot(f.sim, snapshot));
    run(&f, 6.5);
    assert_vec3(drawn(&f, mover), 5.5F, 0, 0);
    assert_ok(sage_sim_restore(f.sim, snapshot));
    assert_vec3(drawn(&f, mover), 0, 0, 0);
    run(&f, 1);
    assert_vec3(drawn(&f, mover), 0.5F, 0, 0);
    sage_snapshot_destroy(snapshot);
    end(&f);
}

static uint64_t play(bool watched)
{
    fixture f = {0};
    create_on(&f, (sage_app){.game = &solid_game}, NULL);
    rebuild(&f, scene_with_box(V(0, -2, 0), V(20, 1, 20)));
    assert_ok(sage_engine_start(f.engine));
    for (int i = 0; i < 4; i++) SAGE_SPAWN(f.sim, "Crate", AT((float)i * 0.3F, (float)i * 1.1F, 0));
    assert_ok(sage_engine_set_rig(f.engine,
                                  &(sage_rig){.kind = SAGE_RIG_FOLLOW, .target = "Crate", .pitch = 0.5F}));
    for (int i = 0; i < 128; i++) {
        run(&f, 0.5);
        sage_pick pick;
        if (watched) sage_engine_pick(f.engine, (sage_vec2){640, 360}, &pick);
    }
    const uint64_t hash = sage_sim_hash(f.sim);
    end(&f);
    return hash;
}

static void drawing_never_changes_the_hash(void **state)
{
    (void)state;
    assert_int_equal(play(true), play(false));
}

static void unmoved_nodes_cost_no_transform_work_and_a_frame_allocates_nothing(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    sage_id parent = 0;
    for (int i = 0; i < 300; i++) {
        parent =
            SAGE_SPAWN(f.sim, "Thing", AT(1, 0, 0), SAGE_WITH(sage_node, parent, i % 5 < 3 ? 0 : parent)).id;
    }
    SAGE_SPAWN(f.sim, "Mover");
    run(&f, 1);
    assert_int_equal(sg_engine_view(f.engine)->moved_count, 301);
    const size_t requests = f.heap.requests;
    for (int i = 0; i < 5; i++) {
        run(&f, 0.75);
        assert_int_equal(sg_engine_view(f.engine)->moved_count, 1);
    }
    assert_int_equal(f.heap.requests, requests);
    end(&f);
}

static bool is_shown(sage_entity entity)
{
    for (; entity.id; entity = sage_node_parent(entity)) {
        if (SAGE_GET(entity, sage_node)->hidden) return false;
    }
    return true;
}

enum { MOST_NODES = 96, MOST_PARTS = 3 };

// "cart" has three parts, each a metre above the last. The others are primitives.
static void rebuild_with_cart(fixture *f)
{
    const sage_model *model = sg_model_create_primitive("cone", NULL, NULL);
    sage_instance parts[MOST_PARTS];
    for (size_t i = 0; i < MOST_PARTS; i++) {
        parts[i] = (sage_instance){.model = model, .matrix = sage_mat4_identity()};
        parts[i].matrix.m[13] = (float)i;
    }
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    assert_ok(sage_mesh_source_add(meshes, "cart", parts, MOST_PARTS, NULL));
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_ok(sage_engine_rebuild_simulation(f->engine, scene, meshes));
    sage_scene_release(scene);
    sage_mesh_source_release(meshes);
    sage_model_release(model);
    f->sim = sage_engine_sim(f->engine);
}

static void aim_camera(fixture *f, sage_entity target, sage_entity held, float yaw)
{
    sage_rig rig = {.kind = yaw > 1 ? SAGE_RIG_FIRST_PERSON : SAGE_RIG_FIXED, .yaw = yaw};
    snprintf(rig.target, sizeof rig.target, "%s", sage_entity_chosen_id(target));
    if (held.id) snprintf(rig.held, sizeof rig.held, "%s", sage_entity_chosen_id(held));
    assert_ok(sage_engine_set_rig(f->engine, &rig));
}

static void change_at_random(fixture *f, size_t count, uint64_t *seed)
{
    static const char *const meshes[] = {NULL, "box", "box", "cone", "cart"};
    *seed = sage_hash_u64(*seed, 1);
    char name[8];
    snprintf(name, sizeof name, "n%u", (unsigned)((*seed >> 16) % count));
    const sage_entity other = sage_sim_find_id(f->sim, name);
    snprintf(name, sizeof name, "n%u", (unsigned)((*seed >> 8) % count));
    sage_entity node = sage_sim_find_id(f->sim, name);
    const size_t pick = (*seed >> 24) % 5;
    const float amount = (float)pick;
    if (!node.id) node = SAGE_SPAWN_AS(f->sim, *seed >> 63 ? "Thing" : "Mover", name, AT(amount, 0, 0));
    switch (*seed % 18) {
    case 0: sage_entity_despawn(node); break;
    case 1: sage_node_attach(node, other, SAGE_KEEP_LOCAL); break;
    case 2: sage_node_detach(node); break;
    case 3: sage_node_set_visible(node, amount > 0); break;
    case 4: sage_node_set_tint(node, (uint32_t)(*seed >> 32)); break;
    case 5: sage_node_set_mesh(node, meshes[pick]); break;
    case 6: sage_node_set_position(node, V(0, amount, 0)); break;
    case 7: sage_node_set_rotation(node, sage_quat_from_euler(amount, 0.5F, 1)); break;
    case 8: sage_node_teleport(node, V(amount, 0, 1), sage_quat_identity()); break;
    case 9: sage_node_set_scale(node, amount > 2 ? V(1.1F, 1.1F, 1.1F) : V(-0.93F, -0.93F, -0.93F)); break;
    case 10: SAGE_SET(node, sage_node, no_shadow, amount > 2); break;
    case 11: SAGE_SET(node, sage_node, outline, (uint32_t)pick / 3 * 0xFF0000FF); break;
    case 12: SAGE_SET(node, sage_node, glow, amount); break;
    case 13: aim_camera(f, node, other, amount); break;
    case 14:
        SAGE_EACH (each, f->sim, .behavior = &sage_node)
            SAGE_SET(each, sage_node, rotation, sage_quat_from_euler(amount, (float)(each.id % 7), 0));
        break;
    default: run(f, amount / 2); break;
    }
}

// Returns how many items the node has, from `first` on.
static size_t check_items(fixture *f, const sg_render_view *view, size_t first, sage_entity entity)
{
    const sage_node_state *node = SAGE_GET(entity, sage_node);
    const bool cart = strcmp(node->mesh, "cart") == 0;
    const size_t count = cart ? MOST_PARTS : 1;
    assert_true(first + count <= view->place_count);
    const sage_transform transform = sage_engine_drawn_transform(f->engine, entity);
    for (size_t part = 0; part < count; part++) {
        const sg_view_item *item = &view->items[first + part];
        const sg_view_instance *instance = &view->instances[first + part];
        const sage_vec3 at = sage_transform_point(&transform, V(1, 0.5F + (float)part, 0.25F));
        const sage_mat4 matrix = sage_transform_matrix(&transform);
        sg_view_instance afresh = {0};
        sg_view_instance_set_appearance(&afresh, item, instance->style >> SG_STYLE_FLAG_BITS, node->tint,
                                        node->glow);
        sg_view_instance_set_matrix(&afresh, item, &matrix);
        assert_int_equal(item->entity, entity.id);
        assert_vec3(point_of(instance, V(1, 0.5F, 0.25F)), at.x, at.y, at.z);
        assert_int_equal(instance->tint, node->tint);
        assert_near(instance->glow, node->glow);
        assert_int_equal(instance->style, afresh.style);
        assert_near(instance->reach, afresh.reach);
        assert_int_equal(item->outline, node->outline);
        assert_int_equal(item->no_shadow, node->no_shadow);
        assert_string_equal(item->model->path, cart ? "cone" : node->mesh);
    }
    return count;
}

static void check_view(fixture *f)
{
    const sg_render_view *view = sg_engine_view(f->engine);
    const sage_rig rig = sage_engine_rig(f->engine);
    const sage_id unseen = rig.kind == SAGE_RIG_FIRST_PERSON ? sage_sim_find_id(f->sim, rig.target).id : 0;
    size_t total = 0;
    SAGE_EACH (entity, f->sim, .behavior = &sage_node) {
        if (!is_shown(entity) || !*SAGE_GET(entity, sage_node)->mesh || entity.id == unseen) continue;
        size_t first = 0;
        while (first < view->place_count && view->items[first].entity != entity.id) first++;
        total += check_items(f, view, first, entity);
    }
    assert_int_equal(view->node_count, total);
}

static void the_kept_view_always_equals_one_worked_out_afresh(void **state)
{
    (void)state;
    const size_t counts[] = {8, MOST_NODES};
    for (size_t size = 0; size < SAGE_COUNT(counts); size++) {
        fixture f = {0};
        begin(&f, (sage_app){0});
        rebuild_with_cart(&f);
        uint64_t seed = 1;
        sage_snapshot *snapshot = sage_snapshot_create(f.sim);
        for (int round = 0; round < (size ? 1000 : 5000); round++) {
            if (round % 13 == 0) assert_ok(sage_sim_snapshot(f.sim, snapshot));
            if (round % 39 == 8) assert_ok(sage_sim_restore(f.sim, snapshot));
            for (int i = 0; i <= round % 3; i++) change_at_random(&f, counts[size], &seed);
            check_view(&f);
        }
        sage_snapshot_destroy(snapshot);
        end(&f);
    }
}

static void a_node_gets_its_mesh_from_the_source_or_is_empty(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const char *name = "props/outdoors/furniture.glb#Picnic table with two benches";
    const sage_model *model = sg_model_create_primitive("cone", NULL, NULL);
    sage_instance parts[] = {{.model = model},
                             {.model = model, .matrix = sage_mat4_identity(), .tint = 0x80FFFFFF}};
    parts[1].matrix.m[13] = 2;
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    assert_ok(sage_mesh_source_add(meshes, name, parts, 2, NULL));
    sage_model_release(model);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_ok(sage_scene_add_instance(scene, &parts[0], NULL));
    assert_ok(sage_engine_rebuild_simulation(f.engine, scene, meshes));
    assert_status(sage_mesh_source_add(meshes, "late", parts, 1, NULL), SAGE_ERROR_REFUSED);
    sage_mesh_source_release(meshes);

    sage_sim *sim = sage_engine_sim(f.engine);
    const sage_entity table = SAGE_SPAWN(sim, "Thing", AT(5, 0, 0), SAGE_WITH(sage_node, tint, 0xFF00FFFF));
    assert_ok(sage_node_set_mesh(table, name));
    for (int i = 0; i < 2; i++) SAGE_SPAWN(sim, "Thing", SAGE_WITH(sage_node, mesh, "Tabel"));
    const sg_render_view *view = sg_engine_view(f.engine);
    assert_int_equal(view->static_count, 1);
    assert_int_equal(view->node_count, 2);
    assert_vec3(view->instances[2].position, 5, 2, 0);
    assert_int_equal(view->instances[2].tint, 0x8000FFFF);
    assert_int_equal(f.log.warnings, 1);
    assert_contains(f.log.last, "Tabel");

    const uint64_t serial = view->serial;
    assert_ok(sage_engine_rebuild_simulation(f.engine, scene, NULL));
    sage_scene_release(scene);
    assert_true(SAGE_SPAWN(sage_engine_sim(f.engine), "Thing").id);
    view = sg_engine_view(f.engine);
    assert_int_equal(view->node_count, 0);
    assert_int_not_equal(view->serial, serial);
    end(&f);
}

static void a_follow_camera_stays_in_front_of_walls_and_eases_back(void **state)
{
    (void)state;
    fixture f = {0};
    create_on(&f, (sage_app){.game = &solid_game}, NULL);
    rebuild(&f, scene_with_box(V(0, 0, 3.5F), V(4, 9, 1)));
    assert_ok(sage_engine_start(f.engine));
    const sage_entity hero = SAGE_SPAWN_AS(f.sim, "Thing", "hero");
    SAGE_SPAWN(f.sim, "Crate", AT(0, 1, 1.5F));
    sage_rig rig = {.kind = SAGE_RIG_ORBIT, .target = "hero", .offset = {0, 1, 0}, .distance = 6};
    assert_ok(sage_engine_set_rig(f.engine, &rig));
    assert_vec3(sage_engine_camera(f.engine).position, 0, 1, 6);
    rig.kind = SAGE_RIG_FOLLOW;
    assert_ok(sage_engine_set_rig(f.engine, &rig));
    assert_float_equal(sage_engine_camera(f.engine).position.z, 2.75, 0.01);

    assert_ok(sage_node_set_position(hero, V(10, 0, 0)));
    run(&f, 2);
    const float eased = sage_engine_camera(f.engine).position.z;
    assert_true(eased > 2.8F && eased < 4);
    assert_near(sage_engine_camera(f.engine).position.z, eased);
    run(&f, 640);
    assert_vec3(sage_engine_camera(f.engine).position, 10, 1, 6);
    end(&f);
}

static void a_lagging_camera_jumps_with_a_teleport_and_outlasts_its_target(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover");
    assert_ok(sage_engine_set_rig(
        f.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .target = "mover", .lag = (float)(4 * STEP)}));
    assert_vec3(sage_engine_camera(f.engine).position, 0, 0, 0);
    run(&f, 4);
    assert_vec3(sage_engine_camera(f.engine).position, 3 * (1 - expf(-1)), 0, 0);
    assert_ok(sage_node_teleport(mover, V(0, 90, 0), sage_quat_identity()));
    run(&f, 0);
    assert_vec3(sage_engine_camera(f.engine).position, 0, 90, 0);
    assert_ok(sage_entity_despawn(mover));
    run(&f, 1);
    assert_vec3(sage_engine_camera(f.engine).position, 0, 90, 0);
    end(&f);
}

static void a_first_person_camera_turns_with_its_target_and_hides_it(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity hero = SAGE_SPAWN_AS(f.sim, "Thing", "hero", AT(1, 0, 0));
    const sage_entity torch = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, hero.id));
    assert_ok(sage_node_look_at(hero, V(9, 0, 0)));
    const sage_rig rig = {
        .kind = SAGE_RIG_FIRST_PERSON, .target = "hero", .offset.y = 1.5F, .turn_with_target = true};
    assert_ok(sage_engine_set_rig(f.engine, &rig));
    assert_null(item_of(&f, hero));
    assert_non_null(item_of(&f, torch));
    const sage_camera camera = sg_engine_view(f.engine)->camera;
    assert_vec3(camera.position, 1, 1.5F, 0);
    assert_vec3(sage_quat_rotate(camera.rotation, V(0, 0, -1)), 1, 0, 0);
    assert_status(sage_engine_set_rig(f.engine, &(sage_rig){.yaw = NAN}), SAGE_ERROR_INVALID);
    assert_int_equal(sage_engine_rig(f.engine).kind, SAGE_RIG_FIRST_PERSON);
    end(&f);
}

static void what_the_camera_holds_turns_with_it_between_steps(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity gun = SAGE_SPAWN_AS(f.sim, "Thing", "gun", AT(0, 0, -1));
    const sage_entity sight = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, gun.id), AT(0, 1, 0));
    const sage_entity knife = SAGE_SPAWN_AS(f.sim, "Thing", "knife", AT(0, 0, -2));
    run(&f, 1);
    assert_vec3(drawn(&f, knife), 0, 0, -2);

    sage_rig rig = {.kind = SAGE_RIG_FIXED, .offset = {5, 0, 0}, .held = "gun"};
    assert_ok(sage_engine_set_rig(f.engine, &rig));
    assert_vec3(drawn(&f, gun), 5, 0, -1);
    run(&f, 0.25);
    rig.yaw = SAGE_PI_F / 2;
    assert_ok(sage_engine_set_rig(f.engine, &rig));
    assert_vec3(drawn(&f, sight), 4, 1, 0);
    assert_vec3(sage_node_position(gun), 0, 0, -1);

    // A lone node is otherwise on the view's quick path.
    strcpy(rig.held, "knife");
    for (int turn = 0; turn < 2; turn++) {
        rig.offset.y = (float)turn;
        assert_ok(sage_engine_set_rig(f.engine, &rig));
        assert_vec3(drawn(&f, knife), 3, (float)turn, 0);
        assert_vec3(drawn(&f, sight), 0, 1, -1);
    }
    assert_ok(sage_engine_set_rig(f.engine, &(sage_rig){.kind = SAGE_RIG_FIXED}));
    assert_vec3(drawn(&f, knife), 0, 0, -2);
    end(&f);
}

static void a_rig_that_names_nothing_is_warned_of_once(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    assert_ok(sage_engine_set_rig(f.engine, &(sage_rig){.kind = SAGE_RIG_ORBIT, .target = "hreo"}));
    run(&f, 64);
    assert_int_equal(f.log.warnings, 0);
    for (int i = 0; i < 6; i++) run(&f, 64);
    assert_int_equal(f.log.warnings, 1);
    assert_non_null(strstr(f.log.last, "\"hreo\""));

    // One that was there and has gone is no mistake.
    rebuild(&f, NULL);
    const sage_entity hero = SAGE_SPAWN_AS(f.sim, "Thing", "hreo");
    run(&f, 1);
    assert_ok(sage_entity_despawn(hero));
    for (int i = 0; i < 6; i++) run(&f, 64);
    assert_int_equal(f.log.warnings, 1);
    end(&f);
}

static void the_scene_gives_the_camera_or_else_all_of_it_is_in_view(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity far_apart[] = {SAGE_SPAWN(f.sim, "Thing", AT(-40, 0, 9)),
                                     SAGE_SPAWN(f.sim, "Thing", AT(70, 30, 0))};
    const sage_camera camera = sage_engine_camera(f.engine);
    for (size_t i = 0; i < 2; i++) {
        sage_vec2 point;
        assert_true(
            sage_camera_project(&camera, (sage_vec2){100, 100}, sage_node_position(far_apart[i]), &point));
        assert_true(point.x > 0 && point.x < 100 && point.y > 0 && point.y < 100);
    }

    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_ok(
        sage_scene_add_camera(scene, &(sage_scene_camera){"Front", .camera = {.position = {0, 0, 8}}}, NULL));
    assert_ok(
        sage_scene_add_camera(scene, &(sage_scene_camera){"Top", .camera = {.position = {0, 8, 0}}}, NULL));
    assert_ok(sage_scene_set_rig(scene, &(sage_rig){.target = "Top"}, NULL));
    rebuild(&f, scene);
    assert_vec3(sage_engine_camera(f.engine).position, 0, 8, 0);
    assert_ok(sage_engine_set_rig(f.engine, &(sage_rig){0}));
    assert_vec3(sage_engine_camera(f.engine).position, 0, 0, 8);
    end(&f);
}

static void picking_finds_the_nearest_triangle_under_a_point(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity wall =
        SAGE_SPAWN(f.sim, "Thing", AT(0, 0, -20), SAGE_WITH(sage_node, scale, {-8, 8, 2}));
    const sage_entity ball = SAGE_SPAWN(f.sim, "Mover", AT(1, 1, -10));
    const sage_vec2 size = {1280, 720};
    for (int ortho = 0; ortho < 2; ortho++) {
        assert_ok(sage_engine_set_rig(
            f.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .lens.ortho_height = (float)ortho * 20}));
        const sage_camera camera = sage_engine_camera(f.engine);
        sage_vec2 point;
        sage_pick pick;
        assert_true(sage_camera_project(&camera, size, V(1, 1, -10), &point));
        assert_true(point.x > 640 && point.y < 360);
        assert_true(sage_engine_pick(f.engine, point, &pick));
        assert_int_equal(pick.entity, ball.id);
        // Inside the ball's bounds, and outside the ball.
        assert_true(sage_camera_project(&camera, size, V(1.45F, 1.45F, -10), &point));
        assert_true(sage_engine_pick(f.engine, point, &pick));
        assert_int_equal(pick.entity, wall.id);
        assert_near(pick.point.z, -19);
        assert_vec3(pick.normal, 0, 0, 1);
        assert_false(sage_engine_pick(f.engine, (sage_vec2){0, 0}, &pick));
        assert_false(sage_camera_project(&camera, size, V(0, 0, 1), &point));
    }
    end(&f);
}

static void a_mesh_that_is_defined_again_is_drawn_as_the_later_one(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_instance cone = {.model = sg_model_create_primitive("cone", NULL, NULL)};
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    assert_ok(sage_mesh_source_add(meshes, "box", &cone, 1, NULL));
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_ok(sage_engine_rebuild_simulation(f.engine, scene, meshes));
    SAGE_SPAWN(sage_engine_sim(f.engine), "Thing");
    assert_ptr_equal(sg_engine_view(f.engine)->items[0].model, cone.model);
    sage_model_release(cone.model);
    sage_mesh_source_release(meshes);
    sage_scene_release(scene);
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_are_drawn_between_the_last_two_steps),
        cmocka_unit_test(teleports_spawns_and_new_parents_do_not_smear),
        cmocka_unit_test(a_restore_does_not_smear),
        cmocka_unit_test(drawing_never_changes_the_hash),
        cmocka_unit_test(unmoved_nodes_cost_no_transform_work_and_a_frame_allocates_nothing),
        cmocka_unit_test(the_kept_view_always_equals_one_worked_out_afresh),
        cmocka_unit_test(a_node_gets_its_mesh_from_the_source_or_is_empty),
        cmocka_unit_test(a_follow_camera_stays_in_front_of_walls_and_eases_back),
        cmocka_unit_test(a_lagging_camera_jumps_with_a_teleport_and_outlasts_its_target),
        cmocka_unit_test(a_first_person_camera_turns_with_its_target_and_hides_it),
        cmocka_unit_test(what_the_camera_holds_turns_with_it_between_steps),
        cmocka_unit_test(a_rig_that_names_nothing_is_warned_of_once),
        cmocka_unit_test(the_scene_gives_the_camera_or_else_all_of_it_is_in_view),
        cmocka_unit_test(a_mesh_that_is_defined_again_is_drawn_as_the_later_one),
        cmocka_unit_test(picking_finds_the_nearest_triangle_under_a_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
