#include "stage.h"

#include <sage/internal/draw_list.h>

static void shapes_are_drawn_in_order_with_their_opacity(void **state)
{
    stage *s = *state;
    sage_draw_rect(s->canvas, (sage_rect){10, 20, 40, 10}, &(sage_shape_style){.color = sage_rgb(0xC80000)});
    sage_draw_rect(s->canvas, (sage_rect){30, 20, 40, 10},
                   &(sage_shape_style){.color = sage_rgba(0xFF, 0.5F)});
    stage_draw(s);
    assert_color(stage_pixel(s, 10, 20), 200, 0, 0);
    assert_color(stage_pixel(s, 9, 20), 0, 0, 0);
    assert_color(stage_pixel(s, 10, 30), 0, 0, 0);
    assert_color(stage_pixel(s, 40, 29), 100, 0, 128);
}

static void corners_borders_circles_and_lines_have_their_shape(void **state)
{
    stage *s = *state;
    sage_draw_rect(s->canvas, (sage_rect){0, 0, 40, 40}, &(sage_shape_style){.radius = 12, .border = 3});
    sage_draw_circle(s->canvas, (sage_vec2){80, 20}, 10, sage_rgb(0xFFFFFF));
    sage_draw_line(s->canvas, (sage_vec2){10, 60}, (sage_vec2){50, 100}, 4, sage_rgb(0xFFFFFF));
    stage_draw(s);
    const int inside[][2] = {{20, 2}, {4, 4}, {88, 20}, {15, 65}, {45, 95}};
    const int outside[][2] = {{20, 3}, {1, 1}, {88, 28}, {45, 65}, {55, 105}};
    for (size_t i = 0; i < SAGE_COUNT(inside); i++) {
        assert_grey(stage_pixel(s, inside[i][0], inside[i][1]), 255, 1);
        assert_grey(stage_pixel(s, outside[i][0], outside[i][1]), 0, 1);
    }
}

static void clipping_and_the_pixel_ratio_are_in_logical_pixels(void **state)
{
    stage *s = *state;
    sg_canvas_begin(s->canvas, STAGE_SIZE / 2.0F, STAGE_SIZE / 2.0F, 2);
    sage_draw_clip(s->canvas, &(sage_rect){5, 10, 10, 20});
    sage_draw_rect(s->canvas, (sage_rect){0, 0, 64, 64}, NULL);
    sage_draw_clip(s->canvas, NULL);
    sage_draw_rect(s->canvas, (sage_rect){50, 50, 2, 2}, NULL);
    stage_draw(s);
    assert_int_equal(stage_count(s, 250, 255), 20 * 40 + 4 * 4);
    assert_grey(stage_pixel(s, 10, 20), 255, 1);
    assert_grey(stage_pixel(s, 103, 103), 255, 1);
}

static void pictures_are_upright_and_can_be_cut_and_tinted(void **state)
{
    stage *s = *state;
    const uint8_t rgba[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 128, 255, 255, 255, 255};
    sage_picture *picture = sage_picture_create(2, 2, rgba, NULL, NULL);
    sage_picture *other = sage_picture_create(1, 1, rgba + 4, NULL, NULL);
    sage_draw_picture(s->canvas, picture, NULL, (sage_rect){0, 0, 40, 40}, NULL);
    sage_draw_picture(s->canvas, picture, &(sage_rect){1, 1, 1, 1}, (sage_rect){50, 0, 40, 40},
                      &(sage_shape_style){.color = sage_rgb(0x80FFFF)});
    sage_draw_picture(s->canvas, other, NULL, (sage_rect){0, 50, 10, 10}, NULL);
    stage_draw(s);
    sage_picture_destroy(picture);
    sage_picture_destroy(other);
    assert_color(stage_pixel(s, 3, 3), 255, 0, 0);
    assert_color(stage_pixel(s, 36, 3), 0, 255, 0);
    assert_color(stage_pixel(s, 3, 36), 0, 0, 128);
    assert_color(stage_pixel(s, 80, 30), 128, 255, 255);
    assert_color(stage_pixel(s, 5, 55), 0, 255, 0);
}

static void text_fills_the_box_it_measures_and_new_glyphs_reach_later_frames(void **state)
{
    stage *s = *state;
    const sage_text_style style = {.size = 40, .align = SAGE_ALIGN_CENTER, .vertical = SAGE_ALIGN_CENTER};
    sage_draw_text(s->canvas, 64, 64, &style, "L");
    stage_draw(s);
    // An upright stroke on the left, and a foot.
    assert_true(stage_pixel(s, 59, 55).g > 240 && stage_pixel(s, 70, 77).g > 240);
    assert_true(stage_pixel(s, 70, 52).g < 3);

    const sage_vec2 size = sage_canvas_measure_text(s->canvas, &style, "\u2588\u2588");
    sage_draw_text(s->canvas, 64, 64, &style, "\u2588\u2588");
    stage_draw(s);
    assert_float_equal((float)stage_count(s, 128, 255), size.x * size.y, size.x * size.y * 0.06F);
    assert_true(stage_pixel(s, 64 - (int)size.x / 2 + 2, 64 - (int)size.y / 2 + 2).g > 240);
}

static void lines_in_the_world_are_faint_where_hidden(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 0, 0, 0), 0, 0, 1);
    const float y = 0.5F / 32;
    sage_draw_line_3d(s->canvas, (sage_vec3){-2, y, 0}, (sage_vec3){2, y, 0}, sage_rgb(0x00FF00));
    stage_draw(s);
    assert_color(stage_at(s, 1.5F, y), 0, 255, 0);
    assert_color(stage_at(s, 0, y), 0, 64, 0);
    assert_color(stage_at(s, 1.5F, 0.2F), 0, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(shapes_are_drawn_in_order_with_their_opacity),
        stage_test(corners_borders_circles_and_lines_have_their_shape),
        stage_test(clipping_and_the_pixel_ratio_are_in_logical_pixels),
        stage_test(pictures_are_upright_and_can_be_cut_and_tinted),
        stage_test(text_fills_the_box_it_measures_and_new_glyphs_reach_later_frames),
        stage_test(lines_in_the_world_are_faint_where_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
