#include "stage.h"

#include <sage/internal/draw_list.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stb_image_write.h>

static EGLDisplay display(void)
{
    return eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
}

static void open_context(void)
{
    // clang-format off
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                             EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_NONE};
    // clang-format on
    // Mesa then refuses whatever OpenGL ES 3.0 lacks.
    setenv("MESA_GLES_VERSION_OVERRIDE", "3.0", 1);
    EGLConfig config = NULL;
    EGLint count = 0;
    assert_true(eglInitialize(display(), NULL, NULL));
    assert_true(eglChooseConfig(display(), wanted, &config, 1, &count) && count == 1);
    EGLSurface surface = eglCreatePbufferSurface(
        display(), config, (EGLint[]){EGL_WIDTH, STAGE_SIZE, EGL_HEIGHT, STAGE_SIZE, EGL_NONE});
    EGLContext context = eglCreateContext(display(), config, EGL_NO_CONTEXT,
                                          (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    assert_true(eglMakeCurrent(display(), surface, surface, context));
}

static void close_context(void)
{
    EGLContext context = eglGetCurrentContext();
    EGLSurface surface = eglGetCurrentSurface(EGL_DRAW);
    eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroySurface(display(), surface);
    eglDestroyContext(display(), context);
}

void stage_replace_context(stage *s)
{
    close_context();
    sg_renderer_context_lost(s->renderer);
    open_context();
}

void stage_remake_renderer(stage *s, sg_renderer_desc desc)
{
    sg_renderer_destroy(s->renderer);
    desc.allocator = test_heap_allocator(&s->heap);
    desc.logger = test_log_logger(&s->log);
    sage_error error = {0};
    s->renderer = sg_renderer_create(&desc, &error);
    assert_string_equal(error.message, "");
}

int stage_open(void **state)
{
    stage *s = calloc(1, sizeof *s);
    *state = s;
    if (!s) return -1;
    open_context();
    stage_remake_renderer(s, (sg_renderer_desc){.quality = SG_QUALITY_HIGH});
    const sage_allocator allocator = test_heap_allocator(&s->heap);
    s->target = (sg_render_target){.width = STAGE_SIZE, .height = STAGE_SIZE};
    s->canvas = sg_canvas_create(&allocator);
    sg_canvas_begin(s->canvas, STAGE_SIZE, STAGE_SIZE, 1);
    s->look = (sage_look){.environment = {.ambient = 1},
                          .post_processing = {.antialiasing = SAGE_ANTIALIASING_NONE,
                                              .tone_mapping = SAGE_TONE_NONE,
                                              .exposure = 1,
                                              .saturation = 1}};
    s->view = (sg_render_view){
        .camera = {{0, 0, 5},
                   sage_quat_identity(),
                   {.fov_y = 1, .ortho_height = 4, .near_plane = 0.1F, .far_plane = 100}},
        .look = &s->look,
        .lights = s->lights,
        .items = s->view_items,
        .instances = s->instances,
        .canvas = s->canvas,
    };
    return 0;
}

int stage_close(void **state)
{
    stage *s = *state;
    sg_renderer_destroy(s->renderer);
    sg_canvas_destroy(s->canvas);
    close_context();
    for (size_t i = 0; i < s->mesh_count; i++) {
        sage_model_release(s->meshes[i].primitive);
        for (int map = 0; map < SG_MAP_COUNT; map++) free((void *)s->meshes[i].images[map].bytes);
    }
    const size_t leaked = s->heap.blocks;
    free(s);
    assert_int_equal(leaked, 0);
    return 0;
}

static stage_mesh *new_mesh(stage *s, sg_surface surface)
{
    assert_true(s->mesh_count < SAGE_COUNT(s->meshes));
    stage_mesh *m = &s->meshes[s->mesh_count++];
    m->material = (sg_material){.name = "paint",
                                .base_color = {1, 1, 1, 1},
                                .roughness = 1,
                                .normal_scale = 1,
                                .occlusion_strength = 1,
                                .alpha_cutoff = 0.5F};
    m->surface = surface;
    m->surface.material = &m->material;
    m->mesh =
        (sage_mesh){.name = "mesh", .surfaces = &m->surface, .surface_count = 1, .bounds = surface.bounds};
    m->model =
        (sage_model){.path = "stage.glb", .hash = s->mesh_count, .meshes = &m->mesh, .images = m->images};
    return m;
}

stage_mesh *stage_quad(stage *s)
{
    static const sage_vec3 positions[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    static const sage_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const sage_vec2 uvs[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return new_mesh(s, (sg_surface){.vertex_count = 4,
                                    .index_count = 6,
                                    .indices = indices,
                                    .positions = positions,
                                    .normals = normals,
                                    .uvs = {uvs},
                                    .bounds = {positions[0], positions[2]}});
}

stage_mesh *stage_unlit_quad(stage *s, float r, float g, float b)
{
    stage_mesh *mesh = stage_quad(s);
    mesh->material.unlit = true;
    mesh->material.base_color = (sage_vec4){r, g, b, 1};
    return mesh;
}

stage_mesh *stage_primitive(stage *s, const char *name)
{
    const sage_model *primitive = sg_model_create_primitive(name, NULL, NULL);
    assert_non_null(primitive);
    stage_mesh *mesh = new_mesh(s, primitive->meshes[0].surfaces[0]);
    mesh->primitive = primitive;
    return mesh;
}

static void keep_png(void *user, void *bytes, int size)
{
    sage_image *image = user;
    void *copy = malloc((size_t)size);
    image->bytes = copy ? memcpy(copy, bytes, (size_t)size) : NULL;
    image->size = (size_t)size;
}

sg_texture *stage_map(stage_mesh *mesh, sg_map map, int width, int height, const uint32_t *pixels)
{
    const size_t size = (size_t)width * (size_t)height * 4;
    uint8_t *bytes = malloc(size);
    for (size_t i = 0; bytes && i < size; i++) bytes[i] = (uint8_t)(pixels[i / 4] >> (24 - i % 4 * 8));
    sage_image *image = &mesh->images[map];
    *image = (sage_image){.name = "map.png", .width = (uint32_t)width, .height = (uint32_t)height};
    stbi_write_png_to_func(keep_png, image, width, height, 4, bytes, 0);
    free(bytes);
    mesh->material.maps[map] = (sg_texture){
        .image = image,
        .sampler = {.magnify = SG_FILTER_NEAREST, .minify = SG_FILTER_NEAREST, .mipmap = SG_MIPMAP_NONE},
        .uv_u = {1, 0, 0},
        .uv_v = {0, 1, 0},
    };
    return &mesh->material.maps[map];
}

stage_item *stage_add(stage *s, const stage_mesh *mesh, float x, float y, float z)
{
    assert_true(s->view.node_count < SAGE_COUNT(s->items));
    stage_item *item = &s->items[s->view.node_count++];
    *item = (stage_item){.matrix = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1}},
                         .item.model = &mesh->model,
                         .tint = 0xFFFFFFFF,
                         .glow = 1};
    return item;
}

void stage_scale(stage_item *item, float x, float y, float z)
{
    item->matrix.m[0] = x;
    item->matrix.m[5] = y;
    item->matrix.m[10] = z;
}

void stage_sun(stage *s, float x, float y, float z)
{
    s->look.environment.sun = (sage_sun){{x, y, z}, {1, 1, 1}, SAGE_PI_F};
}

void stage_even_sky(stage *s, float brightness)
{
    s->look.environment.sky = (sage_sky){{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, .intensity = brightness};
}

void stage_add_light(stage *s, sage_light light)
{
    assert_true(s->view.light_count < SAGE_COUNT(s->lights));
    s->lights[s->view.light_count++] = light;
}

void stage_place_items(stage *s)
{
    for (size_t i = s->view.node_count; i < s->view.place_count; i++) {
        s->view_items[i] = (sg_view_item){0};
        s->instances[i] = (sg_view_instance){.style = SG_STYLE_SPECIAL};
    }
    if (s->view.place_count < s->view.node_count) s->view.place_count = s->view.node_count;
    for (size_t i = 0; i < s->view.node_count; i++) {
        const stage_item *each = &s->items[i];
        const uint32_t number = (uint32_t)((const stage_mesh *)each->item.model - s->meshes);
        s->view_items[i] = each->item;
        sg_view_instance_set_appearance(&s->instances[i], &each->item, number, each->tint, each->glow);
        sg_view_instance_set_matrix(&s->instances[i], &each->item, &each->matrix);
    }
}

sg_render_stats stage_draw(stage *s)
{
    stage_place_items(s);
    sage_error error = {0};
    if (sg_renderer_draw(s->renderer, &s->view, s->target, &error) != SAGE_OK ||
        sg_renderer_read(s->renderer, s->target, s->pixels, &error) != SAGE_OK)
        fail_msg("%s", error.message);
    sg_canvas_begin(s->canvas, STAGE_SIZE, STAGE_SIZE, 1);

    const char *folder = getenv("SAGE_TEST_PICTURES");
    if (folder) {
        static int number;
        char path[1024];
        snprintf(path, sizeof path, "%s/%03d.png", folder, number++);
        stbi_write_png(path, STAGE_SIZE, STAGE_SIZE, 4, s->pixels, 0);
    }
    return sg_renderer_stats(s->renderer);
}

rgb stage_pixel(const stage *s, int x, int y)
{
    assert_true(x >= 0 && x < STAGE_SIZE && y >= 0 && y < STAGE_SIZE);
    const uint8_t *pixel = &s->pixels[(size_t)(y * STAGE_SIZE + x) * 4];
    assert_int_equal(pixel[3], 255);
    return (rgb){pixel[0], pixel[1], pixel[2]};
}

rgb stage_at(const stage *s, float x, float y)
{
    sage_vec2 point = {0};
    assert_true(sage_camera_project(&s->view.camera, (sage_vec2){STAGE_SIZE, STAGE_SIZE},
                                    (sage_vec3){x, y, 0}, &point));
    return stage_pixel(s, (int)point.x, (int)point.y);
}

int stage_count(const stage *s, int low, int high)
{
    int count = 0;
    for (size_t i = 1; i < sizeof s->pixels; i += 4) count += s->pixels[i] >= low && s->pixels[i] <= high;
    return count;
}

int srgb(float linear)
{
    return (int)lroundf(255 *
                        (linear < 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F));
}

void stage_check_color(rgb actual, rgb expected, int tolerance, const char *file, int line)
{
    if (abs(actual.r - expected.r) <= tolerance && abs(actual.g - expected.g) <= tolerance &&
        abs(actual.b - expected.b) <= tolerance)
        return;
    print_error("the pixel is (%d, %d, %d), not (%d, %d, %d)\n", actual.r, actual.g, actual.b, expected.r,
                expected.g, expected.b);
    _fail(file, line);
}
