// A follow camera in a closed room, which neither it nor its near plane may leave.
#include "fixture.h"

typedef enum walls { THICK, THIN, MESH, MESH_FACING_OUT, WALL_KINDS } walls;

// The room's floor is at y = 0, and its other sides at x = +-HALF, z = +-HALF and y = `height`.
#define HALF 4.0F

static void add_mesh_room(sage_scene *scene, float height, bool facing_out)
{
    static const uint32_t quads[6][4] = {{0, 2, 6, 4}, {1, 5, 7, 3}, {0, 4, 5, 1},
                                         {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 6, 7, 5}};
    static const int corners[6] = {0, 1, 2, 0, 2, 3};
    sage_vec3 points[8];
    uint32_t indices[36];
    for (int i = 0; i < 8; i++) points[i] = V(i & 1 ? HALF : -HALF, i & 2 ? height : 0, i & 4 ? HALF : -HALF);
    for (int i = 0; i < 36; i++) indices[i] = quads[i / 6][corners[facing_out ? 5 - i % 6 : i % 6]];
    sage_collider collider = {.shape.kind = SAGE_SHAPE_MESH};
    assert_ok(sage_scene_add_geometry(scene, &(sage_geometry){points, indices, 8, 36},
                                      &collider.shape.geometry, NULL));
    assert_ok(sage_scene_add_collider(scene, &collider, NULL, NULL));
}

static void add_box_room(sage_scene *scene, float height, float thickness)
{
    for (int i = 0; i < 6; i++) {
        float size[3] = {3 * HALF, 3 * height, 3 * HALF}, center[3] = {0, height / 2, 0};
        center[i / 2] += (i % 2 ? 1.0F : -1.0F) * (size[i / 2] / (i / 2 == 1 ? 6.0F : 3.0F) + thickness / 2);
        size[i / 2] = thickness;
        const sage_collider box = {
            .shape = {.size = {size[0], size[1], size[2]}, .center = {center[0], center[1], center[2]}}};
        assert_ok(sage_scene_add_collider(scene, &box, NULL, NULL));
    }
}

static sage_entity enter_room(fixture *f, walls kind, float height)
{
    create_on(f, (sage_app){.game = &solid_game}, NULL);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    if (kind >= MESH)
        add_mesh_room(scene, height, kind == MESH_FACING_OUT);
    else
        add_box_room(scene, height, kind == THICK ? 1 : 0.02F);
    rebuild(f, scene);
    assert_ok(sage_engine_start(f->engine));
    return SAGE_SPAWN_AS(f->sim, "Thing", "hero");
}

// To the nearest side of the room. Negative outside.
static float depth_of(sage_vec3 point, float height)
{
    return sage_minf(HALF - sage_maxf(fabsf(point.x), fabsf(point.z)), sage_minf(point.y, height - point.y));
}

static void assert_inside(fixture *f, float height, float clearance)
{
    const sage_camera camera = sage_engine_camera(f->engine);
    const sage_display_size size = sage_engine_display_size(f->engine);
    const float near = camera.lens.near_plane, up = near * tanf(camera.lens.fov_y / 2);
    const float right = up * (float)size.width / (float)size.height;
    float depth = depth_of(camera.position, height) - clearance;
    for (int i = 0; i < 4; i++) {
        const sage_vec3 corner =
            sage_quat_rotate(camera.rotation, V(i & 1 ? right : -right, i & 2 ? up : -up, -near));
        depth = sage_minf(depth, depth_of(sage_vec3_add(camera.position, corner), height));
    }
    if (!(depth > 0))
        fail_msg("at yaw %g the camera is at (%g, %g, %g), %g too far out",
                 (double)sage_engine_rig(f->engine).yaw, (double)camera.position.x, (double)camera.position.y,
                 (double)camera.position.z, (double)-depth);
}

static void look_around(fixture *f, sage_rig rig, float height, float clearance)
{
    rig.kind = SAGE_RIG_FOLLOW;
    strcpy(rig.target, "hero");
    for (int i = 0; i < 72; i++) {
        rig.yaw = (float)i * SAGE_PI_F / 36;
        assert_ok(sage_engine_set_rig(f->engine, &rig));
        run(f, i % 2 ? 1 : 64);
        assert_inside(f, height, clearance);
    }
}

static void no_offset_puts_the_camera_in_a_wall_or_corner(void **state)
{
    (void)state;
    static const sage_vec3 offsets[] = {
        {0, 1.5F, 0}, {0.5F, 1.5F, 0}, {-2, 1, 0}, {0.4F, 0.6F, -1.5F}, {1, 6, 1}};
    static const sage_vec3 places[] = {{HALF - 0.35F, 0, 0}, {0.35F - HALF, -0.005F, HALF - 0.35F}};
    for (walls kind = 0; kind < WALL_KINDS; kind++) {
        fixture f = {0};
        const sage_entity hero = enter_room(&f, kind, 3);
        for (size_t i = 0; i < SAGE_COUNT(offsets) * SAGE_COUNT(places); i++) {
            assert_ok(sage_node_teleport(hero, places[i % 2], sage_quat_identity()));
            look_around(&f, (sage_rig){.offset = offsets[i / 2], .pitch = 0.4F * ((float)(i % 3) - 1)}, 3,
                        0.24F);
        }
        end(&f);
    }
}

static void the_camera_stays_inside_with_a_small_target_under_a_low_ceiling(void **state)
{
    (void)state;
    for (walls kind = 0; kind < WALL_KINDS; kind++) {
        fixture f = {0};
        const sage_entity hero = enter_room(&f, kind, 0.4F);
        assert_ok(sage_node_teleport(hero, V(HALF - 0.05F, 0, HALF - 0.08F), sage_quat_identity()));
        look_around(&f, (sage_rig){.offset = {0.5F, 1.5F, 0}, .pitch = -0.2F}, 0.4F, 0.02F);
        end(&f);
    }
}

static void a_wide_lens_does_not_see_through_walls(void **state)
{
    (void)state;
    static const sage_lens lenses[] = {{.fov_y = 2.2F}, {.fov_y = 2.8F}, {.fov_y = 1.2F, .near_plane = 0.5F}};
    for (size_t i = 0; i < SAGE_COUNT(lenses); i++) {
        fixture f = {0};
        const sage_entity hero = enter_room(&f, i % 2 ? MESH : THIN, 5);
        assert_ok(sage_node_teleport(hero, V(HALF - 0.35F, 0, 0), sage_quat_identity()));
        look_around(&f, (sage_rig){.offset = {0.5F, 1.5F, 0}, .lens = lenses[i]}, 5, 0.24F);
        end(&f);
    }
}

static void in_the_open_the_camera_is_where_it_was_asked_to_be(void **state)
{
    (void)state;
    fixture f = {0};
    const sage_entity hero = enter_room(&f, MESH, 5);
    SAGE_SPAWN(f.sim, "Crate", AT(0, 1, 0), SAGE_WITH(sage_node, parent, hero.id),
               SAGE_WITH(sage_body, motion, SAGE_MOTION_KINEMATIC));
    assert_ok(
        sage_engine_set_rig(f.engine, &(sage_rig){SAGE_RIG_FOLLOW, "hero", {0.5F, 1.5F, 0}, .distance = 2}));
    assert_vec3(sage_engine_camera(f.engine).position, 0.5F, 1.5F, 2);
    assert_near(sage_engine_camera(f.engine).lens.near_plane, 0.1);

    // Held in by a wall, and then let go, it eases back.
    assert_ok(sage_node_set_position(hero, V(HALF - 0.35F, 0, 0)));
    run(&f, 2);
    assert_inside(&f, 5, 0.24F);
    assert_ok(sage_node_set_position(hero, V(0, 0, 0)));
    run(&f, 2);
    const float eased = sage_engine_camera(f.engine).position.x;
    assert_true(eased > 0.05F && eased < 0.3F);
    run(&f, 640);
    assert_vec3(sage_engine_camera(f.engine).position, 0.5F, 1.5F, 2);
    end(&f);
}

static void a_lagging_camera_does_not_cut_through_a_pillar(void **state)
{
    (void)state;
    fixture f = {0};
    create_on(&f, (sage_app){.game = &solid_game}, NULL);
    rebuild(&f, scene_with_box(V(0, 0, 0), V(2, 20, 2)));
    assert_ok(sage_engine_start(f.engine));
    const sage_entity hero = SAGE_SPAWN_AS(f.sim, "Thing", "hero", AT(1.9F, 0, 0));
    assert_ok(sage_engine_set_rig(
        f.engine, &(sage_rig){SAGE_RIG_FOLLOW, "hero", {0, 1.5F, 0}, .distance = 0.5F, .lag = 1}));
    for (int i = 0; i < 400; i++) {
        const float angle = (float)i * 0.05F;
        assert_ok(sage_node_set_position(hero, V(1.9F * cosf(angle), 0, 1.9F * sinf(angle))));
        run(&f, 1);
        const sage_vec3 at = sage_engine_camera(f.engine).position;
        assert_true(hypotf(sage_maxf(fabsf(at.x) - 1, 0), sage_maxf(fabsf(at.z) - 1, 0)) > 0.24F);
    }
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_offset_puts_the_camera_in_a_wall_or_corner),
        cmocka_unit_test(the_camera_stays_inside_with_a_small_target_under_a_low_ceiling),
        cmocka_unit_test(a_wide_lens_does_not_see_through_walls),
        cmocka_unit_test(in_the_open_the_camera_is_where_it_was_asked_to_be),
        cmocka_unit_test(a_lagging_camera_does_not_cut_through_a_pillar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
