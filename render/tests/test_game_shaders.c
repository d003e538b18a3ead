#include "stage.h"

#include <GLES3/gl3.h>

static void a_material_shader_changes_only_its_material_and_only_that_frame(void **state)
{
    stage *s = *state;
    stage_mesh *lava = stage_quad(s);
    lava->material.name = "Lava";
    stage_add(s, lava, -1, 0, 0);
    stage_add(s, stage_quad(s), 1, 0, 0);
    s->view.seconds = 0.5;
    const sage_shader shader = {
        .fragment = "void surface(inout Surface s) { s.emissive = vec3(parameters[1].y, seconds, 0.0); }",
        .vertex = "void displace(inout Vertex v) { v.position.y += parameters[0].x; }",
        .parameters = {{.x = 1}, {.y = 0.25F}},
    };
    sage_draw_material(s->canvas, "Lava", &shader);
    stage_draw(s);
    assert_string_equal(s->log.text, "");
    assert_color(stage_at(s, -1, 1.5F), srgb(0.25F), srgb(0.5F), 0);
    assert_color(stage_at(s, -1, -0.5F), 0, 0, 0);
    assert_color(stage_at(s, 1, 0.5F), 0, 0, 0);
    stage_draw(s);
    assert_color(stage_at(s, -1, 0.5F), 0, 0, 0);
}

static void a_shader_sees_the_tints_alpha_and_has_the_last_word(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    stage_add(s, quad, 0, 0, 0)->tint = 0xFFFFFF40;
    const float fade = 0x40 / 255.0F;
    const struct {
        sg_alpha_mode mode;
        sage_shader shader;
        float light;
    } cases[] = {
        {SG_ALPHA_BLEND,
         {.fragment = "void surface(inout Surface s) { s.color *= 1.0 - s.alpha; s.alpha = 1.0; }"},
         1 - fade},
        {SG_ALPHA_BLEND, {.vertex = "void displace(inout Vertex v) { v.color.a *= 2.0; }"}, 2 * fade},
        {SG_ALPHA_OPAQUE, {.vertex = "void displace(inout Vertex v) { v.color.a *= 2.0; }"}, 2 * fade},
        {SG_ALPHA_OPAQUE, {.fragment = "void surface(inout Surface s) { if (s.alpha < 0.3) discard; }"}, 0},
        {SG_ALPHA_MASK, {.fragment = "void surface(inout Surface s) { s.alpha += 0.2; }"}, 0},
        {SG_ALPHA_MASK, {.fragment = "void surface(inout Surface s) { s.color *= 0.5; }"}, fade / 2},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        quad->material.alpha_mode = cases[i].mode;
        sage_draw_material(s->canvas, "paint", &cases[i].shader);
        stage_draw(s);
        assert_grey(stage_at(s, 0, 0), srgb(cases[i].light), 3);
    }
    assert_string_equal(s->log.text, "");
}

static void a_shader_that_discards_cuts_its_shadow_too(void **state)
{
    stage *s = *state;
    stage_scale(stage_add(s, stage_quad(s), 0, 0, 0), 5, 5, 1);
    stage_mesh *screen = stage_quad(s);
    screen->material.name = "Screen";
    stage_add(s, screen, -4, 0, 4);
    stage_sun(s, 1, 0, -1);
    s->look.environment.shadow_distance = 20;
    sage_draw_material(
        s->canvas, "Screen",
        &(sage_shader){.fragment = "void surface(inout Surface s) { if (s.uv.x < 0.5) discard; }"});
    stage_draw(s);
    assert_true(stage_at(s, -0.5F, 0).g > 200 && stage_at(s, 0.5F, 0).g < 3);
}

static void a_bad_shader_is_reported_once_and_the_picture_is_whole(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 0, 1, 0), 0, 0, 0);
    for (int frame = 0; frame < 2; frame++) {
        sage_draw_material(
            s->canvas, "paint",
            &(sage_shader){.name = "wobble",
                           .fragment = "void surface(inout Surface s)\n{ s.color = missing; }"});
        sage_draw_filter(s->canvas, &(sage_shader){.name = "haze", .fragment = "void wrong_name() {}"});
        stage_draw(s);
        assert_color(stage_at(s, 0, 0), 0, 255, 0);
    }
    assert_int_equal(s->log.errors, 2);
    assert_contains(s->log.text, "shader 'wobble' does not compile");
    assert_contains(s->log.text, "0:2(");
    assert_contains(s->log.text, "missing");
    assert_contains(s->log.text, "shader 'haze' does not compile");
}

static void filters_chain_in_order_under_the_hud_and_see_depth(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 1, 0, 0), 0, 0, 0);
    sage_draw_rect(s->canvas, (sage_rect){0, 0, 4, 4}, &(sage_shape_style){.color = sage_rgb(0xFF0000)});
    const sage_shader shift = {.fragment = "vec3 filtered(vec2 uv) { return picture(uv).brg; }"};
    sage_draw_filter(s->canvas, &shift);
    sage_draw_filter(s->canvas, &shift);
    sage_draw_filter(s->canvas, &(sage_shader){.fragment = "vec3 filtered(vec2 uv) { return picture(uv) + "
                                                           "vec3(depth(uv) * parameters[0].x, 0.0, 0.0); }",
                                               .parameters = {{.x = 0.1F}}});
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), 128, 0, 255);
    assert_color(stage_pixel(s, 1, 1), 255, 0, 0);
}

// Paints the left half, and leaves GL in a mess.
static void untidy_pass(void *user, const sage_pass_info *info)
{
    *(sage_pass_info *)user = *info;
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, (GLsizei)info->width / 2, (GLsizei)info->height);
    glClearColor(0, 0.5F, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glViewport(0, 0, 1, 1);
    glUseProgram(0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void a_games_pass_draws_at_its_stage_and_may_leave_any_state(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 1, 0, 0), 0, 0, 0)->tint = 0xFFFFFF80;
    const rgb expected[] = {
        [SAGE_STAGE_AFTER_OPAQUE] = {188, srgb(0.25F), 0},
        [SAGE_STAGE_AFTER_BLENDED] = {0, 188, 0},
        [SAGE_STAGE_BEFORE_HUD] = {0, 128, 0},
    };
    for (sage_pass_stage when = 0; when < SAGE_COUNT(expected); when++) {
        sage_pass_info info = {0};
        sage_draw_pass(s->canvas, &(sage_pass){when, untidy_pass, &info});
        sage_draw_rect(s->canvas, (sage_rect){120, 0, 4, 4}, NULL);
        stage_draw(s);
        assert_color(stage_at(s, -0.5F, 0), expected[when].r, expected[when].g, expected[when].b);
        assert_color(stage_at(s, 0.5F, 0), 188, 0, 0);
        assert_grey(stage_pixel(s, 121, 1), 255, 1);
        assert_float_equal(info.view[14], -5, 1e-5);
        assert_float_equal(info.view_projection[0], 0.5F, 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(a_material_shader_changes_only_its_material_and_only_that_frame),
        stage_test(a_shader_sees_the_tints_alpha_and_has_the_last_word),
        stage_test(a_shader_that_discards_cuts_its_shadow_too),
        stage_test(a_bad_shader_is_reported_once_and_the_picture_is_whole),
        stage_test(filters_chain_in_order_under_the_hud_and_see_depth),
        stage_test(a_games_pass_draws_at_its_stage_and_may_leave_any_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
