#include "stage.h"

static void add_tilted_square(stage *s)
{
    stage_item *item = stage_add(s, stage_unlit_quad(s, 1, 1, 1), 0, 0, 0);
    item->matrix = sage_transform_matrix(&(sage_transform){{0}, sage_quat_from_euler(0, 0, 0.3F), {1, 1, 1}});
}

static void both_kinds_of_antialiasing_soften_edges(void **state)
{
    stage *s = *state;
    add_tilted_square(s);
    stage_draw(s);
    assert_int_equal(stage_count(s, 20, 240), 0);
    for (sage_antialiasing kind = SAGE_ANTIALIASING_MSAA; kind <= SAGE_ANTIALIASING_FXAA; kind++) {
        s->look.post_processing.antialiasing = kind;
        stage_draw(s);
        assert_in_range(stage_count(s, 20, 240), 150, 600);
        assert_grey(stage_at(s, 0, 0), 255, 1);
    }
}

static void tone_mapping_keeps_bright_things_apart_with_or_without_float_buffers(void **state)
{
    stage *s = *state;
    const float brightness[] = {0.18F, 1.2F, 4};
    for (int i = 0; i < 3; i++) {
        const float b = brightness[i];
        stage_scale(stage_add(s, stage_unlit_quad(s, b, b, b), (float)i - 1, 0, 0), 0.5F, 1, 1);
    }
    for (int eight_bits = 0; eight_bits < 2; eight_bits++) {
        stage_remake_renderer(s, (sg_renderer_desc){.no_float_buffers = eight_bits});
        for (sage_tone_mapping kind = SAGE_TONE_NEUTRAL; kind <= SAGE_TONE_NONE; kind++) {
            s->look.post_processing.tone_mapping = kind;
            stage_draw(s);
            assert_grey(stage_at(s, -1, 0), srgb(0.18F), kind == SAGE_TONE_FILMIC ? 8 : 2);
            assert_int_equal(stage_at(s, 1, 0).g > stage_at(s, 0, 0).g + 3, kind != SAGE_TONE_NONE);
        }
    }
}

static void exposure_saturation_and_vignette_grade_the_picture(void **state)
{
    stage *s = *state;
    stage_scale(stage_add(s, stage_unlit_quad(s, 0, 0.25F, 0), 0, 0, 0), 3, 3, 1);
    s->look.post_processing.exposure = 2;
    s->look.post_processing.saturation = 0;
    s->look.post_processing.vignette = 0.5F;
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(0.5F * 0.7152F), 2);
    assert_grey(stage_pixel(s, 0, 0), srgb(0.25F * 0.7152F), 3);
}

static void bloom_spreads_only_light_above_its_threshold(void **state)
{
    stage *s = *state;
    stage_mesh *lamp = stage_unlit_quad(s, 0, 0.9F, 0);
    stage_scale(stage_add(s, lamp, 0, 0, 0), 0.3F, 0.3F, 1);
    s->look.post_processing.bloom = s->look.post_processing.bloom_threshold = 1;
    stage_draw(s);
    assert_grey(stage_at(s, 0.45F, 0), 0, 1);
    lamp->material.base_color.y = 6;
    stage_draw(s);
    const rgb near = stage_at(s, 0.45F, 0), far = stage_at(s, 1.2F, 0);
    assert_true(near.g > 100 && near.r < 2 && far.g > 10 && far.g < near.g - 50);
    sg_renderer_set_quality(s->renderer, SG_QUALITY_LOW);
    stage_draw(s);
    assert_grey(stage_at(s, 0.45F, 0), 0, 1);
}

static void ambient_occlusion_darkens_corners_but_not_open_or_glowing_surfaces(void **state)
{
    stage *s = *state;
    s->view.camera = (sage_camera){{3, 0, 4}, sage_quat_look((sage_vec3){-3, 0, -4}), {1, 0, 0.1F, 100}};
    stage_even_sky(s, 0.5F);
    stage_mesh *wall = stage_quad(s);
    stage_scale(stage_add(s, wall, 0, 0, 0), 9, 9, 1);
    stage_scale(stage_add(s, stage_primitive(s, "box"), -0.5F, 0, 0.5F), 1, 2, 1);
    s->look.post_processing.ambient_occlusion = 1;
    s->look.post_processing.occlusion_radius = 0.6F;
    stage_draw(s);
    assert_in_range(stage_at(s, 0.12F, 0).g, 60, srgb(0.5F) - 20);
    assert_grey(stage_at(s, 1.6F, 0), srgb(0.5F), 3);
    wall->material.unlit = true;
    stage_draw(s);
    assert_grey(stage_at(s, 0.12F, 0), 255, 2);
}

static void an_outline_surrounds_the_visible_part_of_its_own_item(void **state)
{
    stage *s = *state;
    const stage_mesh *quad = stage_unlit_quad(s, 0, 0, 1);
    stage_item *chosen = stage_add(s, quad, -1, 0, 0);
    stage_scale(chosen, 0.5F, 1, 1);
    chosen->item.outline = 0xFF8000FF;
    stage_scale(stage_add(s, quad, 1, 0, 0), 0.5F, 1, 1);
    stage_scale(stage_add(s, quad, 0, -1, 1), 2, 0.5F, 1);
    s->look.post_processing.outline_width = 3;
    stage_draw(s);
    assert_color(stage_at(s, -1.55F, 0), 255, 128, 0);
    assert_color(stage_at(s, -1, 1.05F), 255, 128, 0);
    assert_color(stage_at(s, -1.65F, 0), 0, 0, 0);
    assert_color(stage_at(s, -1.45F, 0), 0, 0, 255);
    assert_color(stage_at(s, 1.55F, 0), 0, 0, 0);
    assert_color(stage_at(s, -1.55F, -0.9F), 0, 0, 255);
}

static void a_smaller_resolution_blurs_the_scene_but_not_the_hud(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 1, 1, 1), 0, 0, 0);
    sg_renderer_set_resolution_scale(s->renderer, 0.25F);
    sage_draw_rect(s->canvas, (sage_rect){1, 1, 1, 1}, NULL);
    stage_draw(s);
    assert_grey(stage_at(s, 0.9F, 0.9F), 255, 1);
    assert_true(stage_count(s, 20, 240) > 500);
    assert_grey(stage_pixel(s, 1, 1), 255, 1);
    assert_grey(stage_pixel(s, 2, 1), 0, 1);
}

static void keep_size(void *user, const sage_pass_info *info)
{
    *(uint32_t *)user = info->width;
}

static void automatic_quality_draws_a_smaller_scene_only_on_a_software_rasterizer(void **state)
{
    stage *s = *state;
    const sg_render_target large = {.width = 1280, .height = 720};
    uint32_t width = 0;
    sage_draw_pass(s->canvas, &(sage_pass){SAGE_STAGE_AFTER_OPAQUE, keep_size, &width});
    sg_renderer_set_quality(s->renderer, SG_QUALITY_AUTO);
    assert_ok(sg_renderer_draw(s->renderer, &s->view, large, NULL));
    assert_int_equal(width, sg_renderer_quality(s->renderer) == SG_QUALITY_LOW ? 640 : 1280);
    sg_renderer_set_resolution_scale(s->renderer, 0.75F);
    assert_ok(sg_renderer_draw(s->renderer, &s->view, large, NULL));
    assert_int_equal(width, 960);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(both_kinds_of_antialiasing_soften_edges),
        stage_test(tone_mapping_keeps_bright_things_apart_with_or_without_float_buffers),
        stage_test(exposure_saturation_and_vignette_grade_the_picture),
        stage_test(bloom_spreads_only_light_above_its_threshold),
        stage_test(ambient_occlusion_darkens_corners_but_not_open_or_glowing_surfaces),
        stage_test(an_outline_surrounds_the_visible_part_of_its_own_item),
        stage_test(a_smaller_resolution_blurs_the_scene_but_not_the_hud),
        stage_test(automatic_quality_draws_a_smaller_scene_only_on_a_software_rasterizer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
