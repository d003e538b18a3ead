#include "stage.h"

// What a white, rough surface gives back of the light that meets it head on.
#define ALBEDO 0.97F

static void add_wall(stage *s)
{
    stage_scale(stage_add(s, stage_quad(s), 0, 0, 0), 5, 5, 1);
}

static void sunlight_falls_off_with_the_cosine(void **state)
{
    stage *s = *state;
    add_wall(s);
    stage_sun(s, sqrtf(3), 0, -1);
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(ALBEDO / 2), 3);
}

static void a_levels_directional_lights_replace_the_sun_and_add_up(void **state)
{
    stage *s = *state;
    add_wall(s);
    stage_sun(s, 0, 0, -1);
    sage_light light = {SAGE_LIGHT_DIRECTIONAL, .direction = {0, 0, -1}, .color = {1, 0, 0}, .intensity = 1};
    stage_add_light(s, light);
    light.color = (sage_vec3){0, 0, 2};
    stage_add_light(s, light);
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), srgb(ALBEDO / SAGE_PI_F), 0, srgb(2 * ALBEDO / SAGE_PI_F));
}

static void a_point_light_falls_off_with_the_square_and_ends_at_its_range(void **state)
{
    stage *s = *state;
    add_wall(s);
    stage_add_light(s, (sage_light){.position = {0, 0, 1}, .intensity = 2});
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(2 * ALBEDO / SAGE_PI_F), 3);
    assert_grey(stage_at(s, 1, 0), srgb(sqrtf(0.5F) * ALBEDO / SAGE_PI_F), 4);
    s->lights[0].range = 1.4F;
    stage_draw(s);
    assert_true(stage_at(s, 0, 0).g > 150);
    assert_grey(stage_at(s, 1.05F, 0), 0, 1);
}

static void a_spot_light_fades_between_its_two_cones(void **state)
{
    stage *s = *state;
    add_wall(s);
    sage_draw_light(s->canvas, &(sage_light){SAGE_LIGHT_SPOT, .position = {0, 0, 2}, .direction = {0, 0, -1},
                                             .intensity = 8, .inner_angle = 0.2F, .outer_angle = 0.5F});
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(2 * ALBEDO / SAGE_PI_F), 3);
    assert_in_range(stage_at(s, 0.8F, 0).g, 40, 140);
    assert_grey(stage_at(s, 1.15F, 0), 0, 1);
    assert_int_equal(stage_draw(s).lights, 0);
}

static void each_of_many_lights_reaches_its_own_patch(void **state)
{
    stage *s = *state;
    enum { SIDE = 11 };
    add_wall(s);
    s->view.camera.lens.ortho_height = 0;
    stage_add_light(s, (sage_light){.position = {50, 0, 0}, .intensity = 1, .range = 1});
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            stage_add_light(s,
                            (sage_light){.position = {(float)(x - 5) * 0.45F, (float)(y - 5) * 0.45F, 0.15F},
                                         .color = {(float)(x % 2), (float)(y % 2), 1},
                                         .intensity = 0.1F,
                                         .range = 0.3F});
    assert_int_equal(stage_draw(s).lights, SIDE * SIDE);
    for (size_t i = 1; i < s->view.light_count; i++) {
        const sage_light *light = &s->lights[i];
        assert_color(stage_at(s, light->position.x, light->position.y), (int)light->color.x * 255,
                     (int)light->color.y * 255, 255);
    }
}

static void past_the_limit_the_nearest_lights_are_kept(void **state)
{
    stage *s = *state;
    add_wall(s);
    for (int i = 0; i < SG_MAX_VISIBLE_LIGHTS + 20; i++)
        stage_add_light(s, (sage_light){.position = {0, 0, -10}, .intensity = 1, .range = 1});
    stage_add_light(s, (sage_light){.position = {0, 0, 1}, .intensity = 2});
    assert_int_equal(stage_draw(s).lights, SG_MAX_VISIBLE_LIGHTS);
    assert_grey(stage_at(s, 0, 0), srgb(2 * ALBEDO / SAGE_PI_F), 3);
}

static void the_sun_casts_filtered_shadows_without_acne_at_every_quality(void **state)
{
    stage *s = *state;
    add_wall(s);
    // It is out of view, and its shadow covers x from -1 to 1.
    stage_item *caster = stage_add(s, stage_quad(s), -30, 0, 30);
    stage_sun(s, 1, 0, -1);
    s->view.camera.lens.ortho_height = 0;
    s->look.environment.shadow_distance = 80;
    const int lit = srgb(ALBEDO * sqrtf(0.5F));
    for (sg_quality quality = SG_QUALITY_LOW; quality <= SG_QUALITY_HIGH; quality++) {
        sg_renderer_set_quality(s->renderer, quality);
        assert_int_equal(stage_draw(s).shadow_passes, quality);
        assert_grey(stage_at(s, 0.7F, 0.8F), 0, 1);
        assert_grey(stage_at(s, 1.2F, 0), lit, 4);
        assert_grey(stage_at(s, 0, -1.2F), lit, 4);
        assert_in_range(stage_count(s, 10, lit - 10), 20, 500);
    }
    caster->item.no_shadow = true;
    stage_draw(s);
    assert_int_equal(stage_count(s, 0, lit - 10), 0);
}

static void shadows_carry_on_through_every_cascade_and_end_at_their_distance(void **state)
{
    stage *s = *state;
    add_wall(s);
    stage_add(s, stage_quad(s), -3, 0, 3);
    stage_sun(s, 1, 0, -1);
    s->look.environment.shadow_distance = 60;
    const float distances[] = {5, 15, 45, 70};
    for (size_t i = 0; i < SAGE_COUNT(distances); i++) {
        s->view.camera.position.z = distances[i];
        stage_draw(s);
        assert_int_equal(stage_at(s, 0, 0).g < 3, distances[i] < 60);
        assert_true(stage_at(s, 1.5F, 0).g > 200);
    }
}

static void a_masked_surface_casts_the_shadow_of_its_solid_part(void **state)
{
    stage *s = *state;
    add_wall(s);
    stage_mesh *leaf = stage_quad(s);
    leaf->material.alpha_mode = SG_ALPHA_MASK;
    stage_map(leaf, SG_MAP_BASE_COLOR, 2, 1, (uint32_t[]){0xFFFFFF00, 0xFFFFFFFF});
    stage_add(s, leaf, -4, 0, 4);
    stage_sun(s, 1, 0, -1);
    s->look.environment.shadow_distance = 20;
    stage_draw(s);
    assert_true(stage_at(s, -0.5F, 0).g > 200 && stage_at(s, 0.5F, 0).g < 3);
}

static void a_shadow_fades_with_its_mesh(void **state)
{
    stage *s = *state;
    add_wall(s);
    uint32_t *tint = &stage_add(s, stage_quad(s), -4, 0, 4)->tint;
    stage_sun(s, 1, 0, -1);
    s->look.environment.shadow_distance = 20;
    sg_renderer_set_quality(s->renderer, SG_QUALITY_HIGH);
    static const uint32_t alphas[] = {0xFE, 0xC0, 0x80, 0x40, 0};
    for (size_t i = 0; i < SAGE_COUNT(alphas); i++) {
        *tint = 0xFFFFFF00 | alphas[i];
        stage_draw(s);
        assert_grey(stage_at(s, 0.3F, 0.2F), srgb(ALBEDO * sqrtf(0.5F) * (float)(1 - alphas[i] / 254.0)), 12);
    }
}

static void the_sky_is_the_background_the_ambient_light_and_the_reflection(void **state)
{
    stage *s = *state;
    s->look.environment.sky = (sage_sky){{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, .intensity = 1};
    stage_mesh *ball = stage_primitive(s, "sphere");
    stage_scale(stage_add(s, ball, 0, 0, 0), 2, 2, 2);
    stage_draw(s);
    assert_true(stage_at(s, 1.9F, 0.01F).g > 245);
    assert_true(stage_at(s, 0, 1.95F).b > 230 && stage_at(s, 0, -1.95F).r > 245);
    const rgb top = stage_at(s, 0, 0.9F), bottom = stage_at(s, 0, -0.9F), middle = stage_at(s, 0, 0);
    assert_true(top.b > 220 && top.r < 100 && bottom.r > 220 && bottom.b < 100);
    assert_true(middle.g < 150);

    ball->material.metallic = 1;
    ball->material.roughness = 0;
    stage_draw(s);
    assert_true(stage_at(s, 0, 0.01F).g > 220);
    assert_true(stage_at(s, 0, 0.7F).b > 245 && stage_at(s, 0, -0.7F).r > 245);
}

static void a_white_ball_under_an_even_sky_vanishes(void **state)
{
    stage *s = *state;
    stage_even_sky(s, 0.5F);
    stage_scale(stage_add(s, stage_primitive(s, "sphere"), 0, 0, 0), 3, 3, 3);
    stage_draw(s);
    assert_int_equal(stage_count(s, 185, 191), STAGE_SIZE * STAGE_SIZE);
}

static void the_sky_shows_the_sun_clouds_and_stars(void **state)
{
    stage *s = *state;
    s->view.camera.lens = (sage_lens){.fov_y = 0.6F, .near_plane = 0.1F, .far_plane = 100};
    s->view.camera.rotation = sage_quat_look((sage_vec3){0, 1, -1});
    stage_sun(s, 0, -1, 1);
    stage_draw(s);
    assert_grey(stage_pixel(s, 64, 64), 255, 1);
    assert_true(stage_pixel(s, 5, 5).g < 80);

    stage_sun(s, 0, 1, -1);
    stage_draw(s);
    const int bare = stage_count(s, 60, 255);
    s->look.environment.sky.stars = 1;
    stage_draw(s);
    assert_in_range(stage_count(s, 60, 255) - bare, 20, 1000);
    s->look.environment.sky = (sage_sky){.clouds = 0.9F};
    stage_draw(s);
    assert_true(stage_count(s, 60, 255) > STAGE_SIZE * STAGE_SIZE / 2);
}

static void fog_thickens_with_distance_and_thins_with_height(void **state)
{
    stage *s = *state;
    stage_scale(stage_add(s, stage_unlit_quad(s, 1, 0, 0), 0, 0, 0), 5, 5, 1);
    s->view.camera.lens.ortho_height = 0;
    s->look.environment.fog = (sage_fog){.density = 0.25F, .start = 1, .color = {0, 0, 1}};
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), srgb(expf(-1)), 0, srgb(1 - expf(-1)));
    s->look.environment.fog.height_falloff = 1;
    stage_draw(s);
    assert_true(stage_at(s, 0, 2).b < stage_at(s, 0, 0).b - 20);
    assert_true(stage_at(s, 0, -2).b > stage_at(s, 0, 0).b + 20);
}

static void a_view_with_no_look_has_a_blue_sky_and_a_sunlit_side(void **state)
{
    stage *s = *state;
    s->view.look = NULL;
    stage_scale(stage_add(s, stage_primitive(s, "sphere"), 0, 0, 0), 2, 2, 2);
    stage_draw(s);
    const rgb sky = stage_at(s, -1.8F, 1.8F), sunny = stage_at(s, 0.5F, 0.6F),
              shaded = stage_at(s, -0.5F, -0.6F);
    assert_true(sky.b > sky.r && sky.b > 150);
    assert_true(sunny.g > 220 && shaded.g > 80 && shaded.g < 170);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(sunlight_falls_off_with_the_cosine),
        stage_test(a_levels_directional_lights_replace_the_sun_and_add_up),
        stage_test(a_point_light_falls_off_with_the_square_and_ends_at_its_range),
        stage_test(a_spot_light_fades_between_its_two_cones),
        stage_test(each_of_many_lights_reaches_its_own_patch),
        stage_test(past_the_limit_the_nearest_lights_are_kept),
        stage_test(the_sun_casts_filtered_shadows_without_acne_at_every_quality),
        stage_test(shadows_carry_on_through_every_cascade_and_end_at_their_distance),
        stage_test(a_masked_surface_casts_the_shadow_of_its_solid_part),
        stage_test(a_shadow_fades_with_its_mesh),
        stage_test(the_sky_is_the_background_the_ambient_light_and_the_reflection),
        stage_test(a_white_ball_under_an_even_sky_vanishes),
        stage_test(the_sky_shows_the_sun_clouds_and_stars),
        stage_test(fog_thickens_with_distance_and_thins_with_height),
        stage_test(a_view_with_no_look_has_a_blue_sky_and_a_sunlit_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
