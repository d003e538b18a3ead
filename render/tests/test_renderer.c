#include "stage.h"

#include <EGL/egl.h>
#include <GLES3/gl3.h>

// Something of everything that the renderer keeps on the GPU.
static void fill_scene(stage *s)
{
    s->look = sage_look_default();
    stage_mesh *wall = stage_quad(s);
    stage_map(wall, SG_MAP_BASE_COLOR, 2, 1, (uint32_t[]){0xFF8040FF, 0x4080FFFF});
    stage_add(s, wall, 0, 0, -1);
    const stage_mesh *box = stage_primitive(s, "box");
    stage_add(s, box, 0, 0, 0)->item.outline = 0xFFFF00FF;
    stage_add(s, box, 1, 1, 1)->tint = 0xFF000080;
    stage_add_light(s, (sage_light){.position = {0, 0, 2}, .intensity = 2});
}

static void fill_canvas(stage *s)
{
    sage_draw_text(s->canvas, 4, 4, NULL, "Hello");
    sage_draw_sphere_3d(s->canvas, (sage_vec3){0}, 1.5F, sage_rgb(0xFFFFFF));
}

static void ten_thousand_moving_items_of_four_meshes_take_four_calls_a_pass_and_no_allocation(void **state)
{
    stage *s = *state;
    enum { COUNT = 10000 };
    for (int i = 0; i < 4; i++) stage_quad(s);
    for (int i = 0; i < COUNT; i++) stage_add(s, &s->meshes[i % 4], 0, 0, 0);
    stage_item *items = s->items;
    stage_sun(s, 0.2F, 0, -1);
    s->look.environment.shadow_distance = 60;
    size_t requests = 0;
    // They start out of view and move in.
    for (int frame = 0; frame < 3; frame++) {
        for (int i = 0; i < COUNT; i++) {
            const div_t place = div(i, 100);
            stage_scale(&items[i], 0.01F, 0.01F, 1);
            items[i].matrix.m[12] =
                (float)place.rem * 0.03F - 1.5F + (frame == 0 ? 500 : 0.1F * (float)frame);
            items[i].matrix.m[13] = (float)place.quot * 0.03F - 1.5F;
        }
        // Meshes are uploaded at a level's start, but each shader is compiled when first seen.
        if (frame == 2) requests = s->heap.requests;
        const sg_render_stats stats = stage_draw(s);
        assert_int_equal(stats.instances, frame ? COUNT : 0);
        assert_int_equal(stats.triangles, frame ? 2 * COUNT : 0);
        assert_int_equal(stats.scene_draw_calls, frame ? 4 : 0);
        assert_in_range(stats.shadow_draw_calls, frame ? 4 : 0, 4 * stats.shadow_passes);
    }
    assert_int_equal(s->heap.requests, requests);
    assert_true(stage_count(s, 200, 255) > 3000);
}

// A level of detail that reaches everywhere changes nothing, but has each item culled alone, by its box.
static void a_crowd_is_culled_as_its_members_would_be_one_by_one(void **state)
{
    stage *s = *state;
    stage_primitive(s, "box");
    stage_primitive(s, "cone");
    stage_sun(s, 0.4F, -1, -0.3F);
    s->look.environment.shadow_distance = 12;
    s->view.camera.lens.far_plane = 40;
    for (int i = 0; i < 2001; i++) {
        const div_t cell = div(i, 64);
        stage_item *each = stage_add(s, &s->meshes[i % 2], 0, 0, 0);
        const sage_vec3 at = {(float)cell.rem * 0.5F - 22, (float)(i % 3) - 3, 12 - (float)cell.quot * 2};
        const sage_vec3 scale = {i % 7 ? 0.3F : -0.3F, i % 50 ? 0.3F : 6, 0.3F};
        each->matrix =
            sage_transform_matrix(&(sage_transform){at, sage_quat_from_euler((float)i, 0, 0.2F), scale});
        each->item.no_shadow = i % 5 == 0;
    }
    static uint8_t together[sizeof s->pixels];
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        s->view.camera.lens.ortho_height = orthographic ? 12 : 0;
        for (size_t i = 0; i < s->view.node_count; i++) s->items[i].item.lod_far = 0;
        const sg_render_stats crowd = stage_draw(s);
        memcpy(together, s->pixels, sizeof together);
        for (size_t i = 0; i < s->view.node_count; i++) s->items[i].item.lod_far = 1e6F;
        const sg_render_stats singly = stage_draw(s);
        // A box round a turned box is a little loose.
        assert_in_range(crowd.instances, singly.instances - 10, singly.instances);
        assert_in_range(crowd.instances, 400, 1500);
        size_t differing = 0;
        for (size_t i = 0; i < sizeof together; i++) differing += abs(together[i] - s->pixels[i]) > 2;
        assert_in_range(differing, 0, 6);
    }
}

static void what_rests_stays_on_the_gpu_and_only_changes_are_sent(void **state)
{
    stage *s = *state;
    enum { SIDE = 64, COUNT = SIDE * SIDE, MOVED = 300 };
    const stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    for (int i = 0; i < COUNT; i++) {
        const div_t cell = div(i, SIDE);
        stage_scale(
            stage_add(s, quad, ((float)cell.rem + 0.5F) / 16 - 2, ((float)cell.quot + 0.5F) / 16 - 2, 0),
            1.0F / 32, 1.0F / 32, 1);
    }
    sg_bit_set changed = {0};
    assert_true(sg_bit_set_reserve(&changed, NULL, COUNT));
    s->view.changed = &changed;
    s->view.build = s->view.changed_since = 1;
    assert_int_equal(stage_draw(s).uploaded, COUNT);
    const size_t requests = s->heap.requests;
    for (int frame = 0; stage_draw(s).uploaded; frame++) assert_true(frame < 20);
    assert_int_equal(s->heap.requests, requests);
    assert_int_equal(stage_count(s, 255, 255), STAGE_SIZE * STAGE_SIZE);

    // Far apart, and then side by side. Every other one leaves the view.
    static uint8_t kept[sizeof s->pixels];
    const size_t strides[] = {13, 1};
    for (size_t round = 0; round < SAGE_COUNT(strides); round++) {
        for (size_t i = 0; i < MOVED; i++) {
            const size_t place = COUNT - 1 - i * strides[round];
            s->items[place].tint = (uint32_t)(0xFF0000FF - (i % 200 << 24) + (round << 15));
            if (!round && i % 2) s->items[place].matrix.m[12] += 50;
            sg_bit_set_add(&changed, place);
        }
        const sg_render_stats stats = stage_draw(s);
        sg_bit_set_clear(&changed);
        assert_in_range(stats.uploaded, MOVED / 2, MOVED);
        assert_int_equal(stats.instances, COUNT - MOVED / 2);
        assert_int_equal(stats.scene_draw_calls, 1);
        assert_color(stage_at(s, 1.97F, 1.97F), 255, 0, round ? 128 : 0);
        memcpy(kept, s->pixels, sizeof kept);
        for (int frame = 0; frame < 2; frame++) stage_draw(s);
        assert_memory_equal(kept, s->pixels, sizeof kept);
    }
    stage_replace_context(s);
    stage_draw(s);
    assert_memory_equal(kept, s->pixels, sizeof kept);
    sage_free(NULL, changed.words);
}

static void an_item_at_nan_hides_no_other(void **state)
{
    stage *s = *state;
    const stage_mesh *quad = stage_unlit_quad(s, 1, 0, 0);
    const float xs[] = {0, 0, NAN, 100};
    for (size_t i = 0; i < SAGE_COUNT(xs); i++) stage_add(s, quad, xs[i], 0, 0);
    for (int frame = 0; frame < 2; frame++) assert_int_equal(stage_draw(s).instances, 2);
}

static void only_what_the_camera_can_see_is_drawn(void **state)
{
    stage *s = *state;
    s->view.camera.lens.ortho_height = 0;
    const stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    // The view is 2.73 to either side at z = 0.
    const sage_vec3 hidden[] = {{-3.8F, 0, 0}, {3.8F, 0, 0}, {0, -3.8F, 0}, {0, 3.8F, 0},
                                {0, 0, 6},     {0, 0, -96},  {NAN, 0, 0}};
    for (size_t i = 0; i < SAGE_COUNT(hidden); i++) stage_add(s, quad, hidden[i].x, hidden[i].y, hidden[i].z);
    stage_add(s, quad, 3.6F, 0, 0);
    stage_scale(stage_add(s, quad, 0, 12, 0), 1, 10, 1);
    const sg_render_stats stats = stage_draw(s);
    assert_int_equal(stats.instances, 2);
    assert_int_equal(stats.culled, SAGE_COUNT(hidden));
    assert_grey(stage_at(s, 2.68F, 0), 255, 1);
    assert_grey(stage_at(s, 0, 2.2F), 255, 1);
}

static void exactly_one_level_of_detail_shows_at_each_distance(void **state)
{
    stage *s = *state;
    stage_add(s, stage_unlit_quad(s, 1, 0, 0), 0, 0, 0)->item.lod_far = 10;
    stage_add(s, stage_unlit_quad(s, 0, 1, 0), 0, 0, 0)->item.lod_near = 10;
    const float distances[] = {9.9F, 10, 50};
    for (size_t i = 0; i < SAGE_COUNT(distances); i++) {
        s->view.camera.position.z = distances[i];
        assert_int_equal(stage_draw(s).instances, 1);
        assert_color(stage_at(s, 0, 0), i ? 0 : 255, i ? 255 : 0, 0);
    }
}

static void the_same_picture_comes_back_after_a_lost_context(void **state)
{
    stage *s = *state;
    static uint8_t before[sizeof s->pixels];
    fill_scene(s);
    fill_canvas(s);
    stage_draw(s);
    memcpy(before, s->pixels, sizeof before);
    stage_replace_context(s);
    fill_canvas(s);
    stage_draw(s);
    assert_memory_equal(before, s->pixels, sizeof before);
}

static int count_gl_objects(void)
{
    int count = 0;
    for (GLuint name = 1; name < 500; name++)
        count += glIsTexture(name) + glIsBuffer(name) + glIsVertexArray(name) + glIsFramebuffer(name) +
                 glIsRenderbuffer(name) + glIsSampler(name) + glIsProgram(name);
    return count;
}

static void gl_objects_go_with_their_level_and_their_renderer(void **state)
{
    stage *s = *state;
    fill_scene(s);
    fill_canvas(s);
    stage_draw(s);
    const int with_level = count_gl_objects();
    s->items[0] = s->items[1];
    s->view.serial++;
    stage_draw(s);
    // The wall's vertex array, two buffers and texture.
    assert_int_equal(count_gl_objects(), with_level - 4);
    sg_renderer_destroy(s->renderer);
    s->renderer = NULL;
    glUseProgram(0);
    assert_int_equal(count_gl_objects(), 0);
}

static void every_failed_allocation_is_an_error_that_the_next_frame_recovers_from(void **state)
{
    stage *s = *state;
    static uint8_t whole[sizeof s->pixels];
    fill_scene(s);
    s->look.environment.shadow_distance = 0;
    const sg_renderer_desc desc = {.quality = SG_QUALITY_LOW};
    stage_remake_renderer(s, desc);
    const size_t before = s->heap.requests;
    stage_draw(s);
    const size_t requests = s->heap.requests - before;
    memcpy(whole, s->pixels, sizeof whole);
    assert_true(requests > 8);
    for (size_t nth = 1; nth <= requests; nth++) {
        stage_remake_renderer(s, desc);
        test_heap_fail_in(&s->heap, nth);
        assert_status(sg_renderer_draw(s->renderer, &s->view, s->target, NULL), SAGE_ERROR_MEMORY);
        stage_draw(s);
        assert_memory_equal(whole, s->pixels, sizeof whole);
    }
}

static void an_oversized_texture_is_reduced_with_one_warning(void **state)
{
    stage *s = *state;
    stage_remake_renderer(s, (sg_renderer_desc){.max_texture_size = 2});
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    const uint32_t red = 0xFF0000FF, blue = 0xFFFF;
    stage_map(quad, SG_MAP_BASE_COLOR, 7, 1, (uint32_t[]){red, red, red, red, blue, blue, blue});
    stage_add(s, quad, 0, 0, 0);
    stage_draw(s);
    stage_draw(s);
    assert_color(stage_at(s, -0.5F, 0), 255, 0, 0);
    assert_color(stage_at(s, 0.5F, 0), 0, 0, 255);
    assert_int_equal(s->log.lines, 1);
    assert_contains(s->log.last, "stage.glb: image 'map.png' is 7 x 1, over the limit of 2");
}

static void a_damaged_texture_is_left_out_with_one_message(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 0, 1, 0);
    stage_map(quad, SG_MAP_BASE_COLOR, 1, 1, (uint32_t[]){0xFF});
    quad->images[SG_MAP_BASE_COLOR].size = 40;
    stage_add(s, quad, 0, 0, 0);
    stage_draw(s);
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), 0, 255, 0);
    assert_int_equal(s->log.errors, 1);
    assert_contains(s->log.last, "stage.glb: material 'paint' is drawn without a map");
}

static void a_senseless_camera_look_or_size_is_refused(void **state)
{
    stage *s = *state;
    sage_error error = {0};
    assert_ok(sg_renderer_draw(s->renderer, &s->view, (sg_render_target){0}, &error));
    sg_renderer_draw(s->renderer, &s->view, (sg_render_target){.width = 1 << 20, .height = 1}, &error);
    assert_error(&error, SAGE_ERROR_LIMIT, "pixels a side");
    s->look.environment.fog.density = -1;
    sg_renderer_draw(s->renderer, &s->view, s->target, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "environment.fog.density");
    s->view.camera.position.x = NAN;
    sg_renderer_draw(s->renderer, &s->view, s->target, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "camera");
}

static void with_no_context_only_a_dry_run_works(void **state)
{
    stage *s = *state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    EGLSurface surface = eglGetCurrentSurface(EGL_DRAW);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    sage_error error = {0};
    assert_null(sg_renderer_create(NULL, &error));
    assert_error(&error, SAGE_ERROR_UNSUPPORTED, "OpenGL ES 3.0 or WebGL2");

    fill_scene(s);
    stage_place_items(s);
    sg_renderer *dry = sg_renderer_create(&(sg_renderer_desc){.dry_run = true}, NULL);
    assert_ok(sg_renderer_draw(dry, &s->view, s->target, NULL));
    assert_int_equal(sg_renderer_stats(dry).instances, 3);
    sg_renderer_destroy(dry);
    eglMakeCurrent(display, surface, surface, context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(ten_thousand_moving_items_of_four_meshes_take_four_calls_a_pass_and_no_allocation),
        stage_test(a_crowd_is_culled_as_its_members_would_be_one_by_one),
        stage_test(what_rests_stays_on_the_gpu_and_only_changes_are_sent),
        stage_test(an_item_at_nan_hides_no_other),
        stage_test(only_what_the_camera_can_see_is_drawn),
        stage_test(exactly_one_level_of_detail_shows_at_each_distance),
        stage_test(the_same_picture_comes_back_after_a_lost_context),
        stage_test(gl_objects_go_with_their_level_and_their_renderer),
        stage_test(every_failed_allocation_is_an_error_that_the_next_frame_recovers_from),
        stage_test(an_oversized_texture_is_reduced_with_one_warning),
        stage_test(a_damaged_texture_is_left_out_with_one_message),
        stage_test(a_senseless_camera_look_or_size_is_refused),
        stage_test(with_no_context_only_a_dry_run_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
