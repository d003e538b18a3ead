#include "testing.h"

#include <sage/internal/draw_list.h>

#include <stb_image_write.h>

extern const char sg_default_font[];
extern const size_t sg_default_font_size;

static int open_canvas(void **state)
{
    *state = sg_canvas_create(NULL);
    sg_canvas_begin(*state, 800, 600, 1);
    return 0;
}

static int close_canvas(void **state)
{
    sg_canvas_destroy(*state);
    return 0;
}

static uint32_t glyphs_in(sage_canvas *canvas, const char *text)
{
    sg_canvas_begin(canvas, 800, 600, 1);
    sage_draw_text(canvas, 0, 0, NULL, text);
    return sg_canvas_list(canvas)->quad_count;
}

static void text_is_utf8_and_a_bad_byte_is_one_replacement(void **state)
{
    sage_canvas *canvas = *state;
    assert_int_equal(glyphs_in(canvas, "\uFEFFé Ж\t€\r\n\U0001F600"), 4);
    const float replacement = sage_canvas_measure_text(canvas, NULL, "\uFFFD").x;
    const char *const bad[] = {"\x80", "\xC3", "\xE2\x82", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                               "\xFF"};
    for (size_t i = 0; i < SAGE_COUNT(bad); i++)
        assert_float_equal(sage_canvas_measure_text(canvas, NULL, bad[i]).x, replacement, 0);
    assert_int_equal(glyphs_in(canvas, "\xE2-"), 2);
}

static void a_measure_is_the_widest_line_by_all_lines_at_any_pixel_ratio(void **state)
{
    sage_canvas *canvas = *state;
    const sage_vec2 line = sage_canvas_measure_text(canvas, NULL, "second");
    assert_true(line.x > 40 && line.x < 70 && line.y >= 16 && line.y < 22);
    sg_canvas_begin(canvas, 800, 600, 1.5F);
    const sage_vec2 lines =
        sage_canvas_measure_text(canvas, &(sage_text_style){.size = 32}, "one\r\nsecond\n");
    assert_float_equal(lines.x, 2 * line.x, 0.01F);
    assert_float_equal(lines.y, 6 * line.y, 0.01F);
}

static void wrapping_breaks_at_spaces_and_inside_a_word_only_if_it_must(void **state)
{
    sage_canvas *canvas = *state;
    const sage_vec2 line = sage_canvas_measure_text(canvas, NULL, "one two");
    const sage_text_style style = {.wrap = line.x + 1};
    const sage_vec2 words = sage_canvas_measure_text(canvas, &style, "one two   one two one");
    assert_float_equal(words.x, line.x, 0.01F);
    assert_float_equal(words.y, 3 * line.y, 0.01F);
    const sage_vec2 word = sage_canvas_measure_text(canvas, &style, "onetwoonetwo");
    assert_true(word.x <= style.wrap);
    assert_float_equal(word.y, 2 * line.y, 0.01F);
    assert_float_equal(sage_canvas_measure_text(canvas, &(sage_text_style){.wrap = 1}, "abc").y, 3 * line.y,
                       0.01F);
}

static void alignment_moves_text_by_its_measure(void **state)
{
    sage_canvas *canvas = *state;
    const sage_vec2 size = sage_canvas_measure_text(canvas, NULL, "7");
    sage_draw_text(canvas, 100, 100, NULL, "7");
    sage_draw_textf(canvas, 100, 100,
                    &(sage_text_style){.align = SAGE_ALIGN_END, .vertical = SAGE_ALIGN_CENTER}, "%d", 7);
    const sg_quad *quads = sg_canvas_list(canvas)->quads;
    assert_float_equal(quads[0].center.x - quads[1].center.x, size.x, 1);
    assert_float_equal(quads[0].center.y - quads[1].center.y, size.y / 2, 1);
    assert_memory_equal(&quads[0].uv_min, &quads[1].uv_min, sizeof(sage_vec2));
}

static void text_that_keeps_changing_size_never_fills_the_atlas(void **state)
{
    sage_canvas *canvas = *state;
    for (int size = 200; size < 260; size++) {
        sg_canvas_begin(canvas, 800, 600, 1);
        sage_draw_text(canvas, 0, 0, &(sage_text_style){.size = (float)size}, "WIN");
        assert_int_equal(sg_canvas_list(canvas)->quad_count, 3);
    }
}

static void what_cannot_be_drawn_is_left_out_and_the_first_cause_kept(void **state)
{
    sage_canvas *canvas = *state;
    sage_draw_text(canvas, 0, 0, &(sage_text_style){.size = SAGE_MAX_TEXT_SIZE + 1}, "big");
    sage_draw_rect(canvas, (sage_rect){NAN, 0, 1, 1}, NULL);
    sage_draw_line_3d(canvas, (sage_vec3){0}, (sage_vec3){INFINITY, 0, 0}, sage_rgb(0));
    sage_draw_light(canvas, &(sage_light){.intensity = NAN});
    sage_draw_filter(canvas, &(sage_shader){0});
    sage_draw_rect(canvas, (sage_rect){0, 0, 1, 1}, NULL);
    const sg_draw_list *list = sg_canvas_list(canvas);
    assert_int_equal(list->quad_count, 1);
    assert_int_equal(list->line_end_count + list->light_count + list->filter_count, 0);
    assert_error(sage_canvas_error(canvas), SAGE_ERROR_LIMIT, "text size is 513");

    sg_canvas_begin(canvas, 800, 600, 1);
    for (int i = 0; i <= SAGE_MAX_EFFECTS; i++) sage_draw_filter(canvas, &(sage_shader){.fragment = ""});
    assert_int_equal(list->filter_count, SAGE_MAX_EFFECTS);
    assert_error(sage_canvas_error(canvas), SAGE_ERROR_LIMIT, "at most 64 filters");
}

static void black_that_has_faded_out_is_not_the_default_white(void **state)
{
    sage_draw_rect(*state, (sage_rect){0, 0, 1, 1}, &(sage_shape_style){.color = sage_rgba(0, 0)});
    assert_int_equal(sg_canvas_list(*state)->quads[0].color.a, 0);
}

static void draw_hud(sage_canvas *canvas)
{
    sg_canvas_begin(canvas, 800, 600, 1);
    sage_draw_textf(canvas, 0, 0, &(sage_text_style){.shadow = true}, "%0100d", 1);
    sage_draw_box_3d(canvas, (sage_vec3){0}, (sage_vec3){1, 1, 1}, sage_quat_identity(), sage_rgb(0));
    sage_draw_light(canvas, &(sage_light){.intensity = 1});
}

static void a_failed_allocation_is_reported_and_a_steady_frame_makes_none(void **state)
{
    (void)state;
    for (size_t nth = 1;; nth++) {
        test_heap heap = {0};
        const sage_allocator allocator = test_heap_allocator(&heap);
        sage_canvas *canvas = sg_canvas_create(&allocator);
        test_heap_fail_in(&heap, nth);
        draw_hud(canvas);
        assert_status(sage_canvas_error(canvas)->status, heap.failures ? SAGE_ERROR_MEMORY : SAGE_OK);
        test_heap_fail_in(&heap, 0);
        draw_hud(canvas);
        const size_t requests = heap.requests;
        draw_hud(canvas);
        assert_int_equal(heap.requests, requests);
        assert_int_equal(sg_canvas_list(canvas)->quad_count, 200);
        assert_int_equal(sg_canvas_list(canvas)->line_end_count, 24);
        sg_canvas_destroy(canvas);
        assert_int_equal(heap.blocks, 0);
        if (!heap.failures) break;
    }
}

static void a_whole_font_loads_and_a_cut_or_foreign_file_is_refused(void **state)
{
    sage_error error = {0};
    sage_font *font = sage_font_create(sg_default_font, sg_default_font_size, NULL, &error);
    assert_non_null(font);
    assert_float_equal(sage_canvas_measure_text(*state, &(sage_text_style){.font = font}, "Aa").x,
                       sage_canvas_measure_text(*state, NULL, "Aa").x, 0);
    sage_font_destroy(font);
    const size_t cuts[] = {20, 1000, sg_default_font_size / 2};
    for (size_t i = 0; i < SAGE_COUNT(cuts); i++) {
        assert_null(sage_font_create(sg_default_font, cuts[i], NULL, &error));
        assert_error(&error, SAGE_ERROR_CORRUPT, "cut short");
    }
    assert_null(sage_font_create("wOF2 is another format", 22, NULL, &error));
    assert_error(&error, SAGE_ERROR_CORRUPT, "not a TrueType");
}

typedef struct png {
    uint8_t bytes[256];
    size_t size;
} png;

static void keep_png(void *user, void *bytes, int size)
{
    png *file = user;
    file->size = (size_t)size;
    memcpy(file->bytes, bytes, file->size);
}

static void a_picture_decodes_from_png_and_a_damaged_or_huge_one_is_refused(void **state)
{
    (void)state;
    const uint8_t rgba[] = {1, 2, 3, 4, 5, 6, 7, 8};
    png file = {0};
    stbi_write_png_to_func(keep_png, &file, 2, 1, 4, rgba, 0);
    sage_error error = {0};
    sage_picture *picture = sage_picture_create_decoded(file.bytes, file.size, NULL, &error);
    assert_float_equal(sage_picture_size(picture).x, 2, 0);
    assert_memory_equal(picture->rgba, rgba, sizeof rgba);
    sage_picture_destroy(picture);
    assert_null(sage_picture_create_decoded(file.bytes, 45, NULL, &error));
    assert_status(error.status, SAGE_ERROR_CORRUPT);
    assert_null(sage_picture_create(SAGE_MAX_PICTURE_SIZE + 1, 1, rgba, NULL, &error));
    assert_error(&error, SAGE_ERROR_LIMIT, "16385 x 1");
}

static void a_looks_check_names_the_bad_field_and_allows_negative_places(void **state)
{
    (void)state;
    sage_look look = sage_look_default();
    look.environment.fog.height = -5;
    assert_ok(sage_look_check(&look, NULL));
    sage_error error = {0};
    look.post_processing.exposure = -1;
    sage_look_check(&look, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "post_processing.exposure is -1");
    look.environment.sun.direction.y = NAN;
    sage_look_check(&look, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "environment.sun.direction.y");
}

#define canvas_test(function) cmocka_unit_test_setup_teardown(function, open_canvas, close_canvas)

static void a_sphere_is_three_closed_circles_at_its_radius(void **state)
{
    const sage_vec3 center = {1, 2, 3};
    sage_draw_sphere_3d(*state, center, 2, sage_rgb(0xFF0000));
    const sg_draw_list *list = sg_canvas_list(*state);
    const size_t each = list->line_end_count / 3;
    assert_true(each >= 32);
    for (size_t circle = 0; circle < 3; circle++) {
        const sg_line_end *ends = list->line_ends + circle * each;
        const sage_vec3 axis = {(float)(circle == 0), (float)(circle == 1), (float)(circle == 2)};
        assert_float_equal(sage_vec3_distance(ends[0].position, ends[each - 1].position), 0, 1e-3F);
        for (size_t i = 0; i < each; i++) {
            assert_float_equal(sage_vec3_distance(ends[i].position, center), 2, 1e-3F);
            assert_float_equal(sage_vec3_dot(sage_vec3_sub(ends[i].position, center), axis), 0, 1e-3F);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        canvas_test(text_is_utf8_and_a_bad_byte_is_one_replacement),
        canvas_test(a_measure_is_the_widest_line_by_all_lines_at_any_pixel_ratio),
        canvas_test(wrapping_breaks_at_spaces_and_inside_a_word_only_if_it_must),
        canvas_test(alignment_moves_text_by_its_measure),
        canvas_test(text_that_keeps_changing_size_never_fills_the_atlas),
        canvas_test(what_cannot_be_drawn_is_left_out_and_the_first_cause_kept),
        canvas_test(black_that_has_faded_out_is_not_the_default_white),
        cmocka_unit_test(a_failed_allocation_is_reported_and_a_steady_frame_makes_none),
        canvas_test(a_whole_font_loads_and_a_cut_or_foreign_file_is_refused),
        cmocka_unit_test(a_picture_decodes_from_png_and_a_damaged_or_huge_one_is_refused),
        cmocka_unit_test(a_looks_check_names_the_bad_field_and_allows_negative_places),
        canvas_test(a_sphere_is_three_closed_circles_at_its_radius),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
