#include "stage.h"

#define RED 0xFF0000FF
#define GREEN 0x00FF00FF
#define BLUE 0x0000FFFF
#define WHITE 0xFFFFFFFF

static const uint32_t quarters[] = {RED, GREEN, BLUE, 0x808080FF};

static void unlit_colours_are_linear_and_shown_in_srgb(void **state)
{
    stage *s = *state;
    stage_sun(s, 0, 0, -1);
    stage_add(s, stage_unlit_quad(s, 0.5F, 0.2F, 0), 0, 0, 0);
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), 188, 124, 0);
    assert_true(stage_at(s, 1.5F, 0).r < 10);
}

static void a_base_colour_map_is_upright_and_srgb(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    stage_map(quad, SG_MAP_BASE_COLOR, 2, 2, quarters);
    stage_add(s, quad, 0, 0, 0);
    stage_draw(s);
    assert_color(stage_at(s, -0.5F, 0.5F), 255, 0, 0);
    assert_color(stage_at(s, 0.5F, 0.5F), 0, 255, 0);
    assert_color(stage_at(s, -0.5F, -0.5F), 0, 0, 255);
    assert_color(stage_at(s, 0.5F, -0.5F), 128, 128, 128);
}

static void vertex_colours_and_tints_multiply_the_base_colour(void **state)
{
    stage *s = *state;
    static const sage_vec4 colors[] = {{1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}};
    stage_mesh *quad = stage_unlit_quad(s, 0.25F, 1, 1);
    quad->surface.colors = colors;
    stage_add(s, quad, -1, 0, 0)->tint = 0xFFFF40FF;
    stage_add(s, quad, 1, 0, 0);
    assert_int_equal(stage_draw(s).scene_draw_calls, 1);
    assert_color(stage_at(s, -1, 0), srgb(0.25F), srgb(0.5F), 0x40);
    assert_color(stage_at(s, 1, 0), srgb(0.25F), srgb(0.5F), 255);
}

static void a_map_follows_its_uv_set_and_transform(void **state)
{
    stage *s = *state;
    static const sage_vec2 corner[] = {{0.1F, 0.9F}, {0.1F, 0.9F}, {0.1F, 0.9F}, {0.1F, 0.9F}};
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    quad->surface.uvs[1] = corner;
    sg_texture *map = stage_map(quad, SG_MAP_BASE_COLOR, 2, 2, quarters);
    stage_add(s, quad, 0, 0, 0);
    map->uv_set = 1;
    stage_draw(s);
    assert_color(stage_at(s, 0.5F, 0.5F), 0, 0, 255);

    map->uv_set = 0;
    map->uv_u = (sage_vec3){0, 1, 0.5F};
    map->uv_v = (sage_vec3){1, 0, 0};
    stage_draw(s);
    assert_color(stage_at(s, -0.5F, 0.5F), 0, 255, 0);
    assert_color(stage_at(s, 0.5F, -0.5F), 0, 0, 255);
}

static void samplers_repeat_clamp_and_mirror(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    sg_texture *map = stage_map(quad, SG_MAP_BASE_COLOR, 2, 1, quarters);
    map->uv_u.x = 2;
    stage_add(s, quad, 0, 0, 0);
    const int greens[][2] = {
        [SG_WRAP_REPEAT] = {0, 255}, [SG_WRAP_CLAMP] = {255, 255}, [SG_WRAP_MIRROR] = {255, 0}};
    for (sg_wrap wrap = 0; wrap < SAGE_COUNT(greens); wrap++) {
        map->sampler.wrap_u = wrap;
        stage_draw(s);
        assert_color(stage_at(s, 0.25F, 0), 255 - greens[wrap][0], greens[wrap][0], 0);
        assert_color(stage_at(s, 0.75F, 0), 255 - greens[wrap][1], greens[wrap][1], 0);
    }
}

static void filters_and_mipmaps_average_in_linear_light(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    sg_texture *map = stage_map(quad, SG_MAP_BASE_COLOR, 2, 1, (uint32_t[]){0xFF, WHITE});
    stage_add(s, quad, 0, 0, 0);
    map->sampler.magnify = SG_FILTER_LINEAR;
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(0.5F), 5);

    map->uv_u.x = 211;
    stage_draw(s);
    assert_int_equal(stage_count(s, 20, 235), 0);
    map->sampler.mipmap = SG_MIPMAP_LINEAR;
    stage_draw(s);
    assert_int_equal(stage_count(s, 183, 193), 64 * 64);
}

static void the_metal_rough_map_has_metal_in_blue_and_roughness_in_green(void **state)
{
    stage *s = *state;
    stage_sun(s, 0, 0, -1);
    stage_mesh *quad = stage_quad(s);
    quad->material.base_color = (sage_vec4){0.5F, 0.5F, 0.5F, 1};
    quad->material.metallic = 1;
    stage_map(quad, SG_MAP_METALLIC_ROUGHNESS, 2, 2, (uint32_t[]){GREEN, 0x00FFFFFF, 0x00C0FFFF, BLUE});
    stage_add(s, quad, 0, 0, 0);
    stage_draw(s);
    // Head on, GGX reflects colour / (4 roughness^4).
    assert_grey(stage_at(s, -0.5F, 0.5F), srgb(0.5F * 0.96F + 0.01F), 2);
    assert_grey(stage_at(s, 0.5F, 0.5F), srgb(0.5F / 4), 2);
    assert_grey(stage_at(s, -0.5F, -0.5F), srgb(0.5F / (4 * powf(0xC0 / 255.0F, 4))), 2);
    assert_grey(stage_at(s, 0.5F, -0.5F), 255, 2);
}

static void a_normal_map_leans_right_and_up_with_or_without_tangents(void **state)
{
    stage *s = *state;
    static const sage_vec4 tangents[] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}};
    // Right, left, up and down.
    static const uint32_t leans[] = {0xDA80DAFF, 0x2580DAFF, 0x80DADAFF, 0x8025DAFF};
    for (int given = 0; given < 2; given++) {
        stage_mesh *quad = stage_quad(s);
        quad->surface.tangents = given ? tangents : NULL;
        stage_map(quad, SG_MAP_NORMAL, 2, 2, leans);
        s->view.node_count = 0;
        stage_item *item = stage_add(s, quad, 0, 0, 0);
        stage_sun(s, -1, -1, 0);
        stage_draw(s);
        assert_true(stage_at(s, -0.5F, 0.5F).g > 150 && stage_at(s, 0.5F, 0.5F).g < 20);
        assert_true(stage_at(s, -0.5F, -0.5F).g > 150 && stage_at(s, 0.5F, -0.5F).g < 20);

        // A mirror swaps the columns, and right with left.
        stage_scale(item, -1, 1, 1);
        stage_draw(s);
        assert_true(stage_at(s, -0.5F, 0.5F).g > 150 && stage_at(s, 0.5F, 0.5F).g < 20);
        assert_true(stage_at(s, 0.5F, -0.5F).g > 150 && stage_at(s, -0.5F, -0.5F).g < 20);
    }
}

static void an_occlusion_map_dims_sky_light_but_not_the_sun(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_quad(s);
    stage_map(quad, SG_MAP_OCCLUSION, 2, 1, (uint32_t[]){RED, 0x00FFFFFF});
    quad->material.occlusion_strength = 0.75F;
    stage_add(s, quad, 0, 0, 0);
    stage_even_sky(s, 0.8F);
    stage_draw(s);
    assert_grey(stage_at(s, -0.5F, 0), srgb(0.8F), 3);
    assert_grey(stage_at(s, 0.5F, 0), srgb(0.2F), 3);
    stage_even_sky(s, 0);
    stage_sun(s, 0, 0, -1);
    stage_draw(s);
    assert_grey(stage_at(s, 0.5F, 0), srgb(0.97F), 3);
}

static void emission_is_the_map_times_its_strength_and_glow(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_quad(s);
    quad->material.emissive = (sage_vec3){4, 1, 0};
    stage_map(quad, SG_MAP_EMISSIVE, 1, 1, (uint32_t[]){0x808080FF});
    stage_add(s, quad, -1, 0, 0);
    stage_add(s, quad, 1, 0, 0)->glow = 0.25F;
    stage_draw(s);
    assert_color(stage_at(s, -1, 0), srgb(4 * 0.216F), 128, 0);
    assert_color(stage_at(s, 1, 0), 128, srgb(0.216F / 4), 0);
}

static void a_self_lit_material_shines_in_its_tint_with_a_glow_above_one(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_quad(s);
    quad->material.self_lit = true;
    quad->material.base_color = (sage_vec4){1, 1, 1, 1};
    stage_add(s, quad, -1, 0, 0)->tint = 0xFF0000FF;
    stage_item *lit = stage_add(s, quad, 1, 0, 0);
    lit->tint = 0xFF0000FF;
    lit->glow = 1.5F;
    stage_draw(s);
    assert_color(stage_at(s, -1, 0), 0, 0, 0);
    assert_color(stage_at(s, 1, 0), srgb(0.5F), 0, 0);
}

static void alpha_is_ignored_when_opaque_and_cuts_when_masked(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    stage_map(quad, SG_MAP_BASE_COLOR, 2, 1, (uint32_t[]){0xFFFFFF70, 0xFFFFFF90});
    stage_add(s, quad, 0, 0, 0);
    stage_draw(s);
    assert_grey(stage_at(s, -0.5F, 0), 255, 2);
    quad->material.alpha_mode = SG_ALPHA_MASK;
    stage_draw(s);
    assert_grey(stage_at(s, -0.5F, 0), 0, 2);
    assert_grey(stage_at(s, 0.5F, 0), 255, 2);
}

static void blended_surfaces_go_back_to_front_whatever_their_order(void **state)
{
    stage *s = *state;
    stage_mesh *red = stage_unlit_quad(s, 1, 0, 0), *green = stage_unlit_quad(s, 0, 1, 0);
    red->material.alpha_mode = green->material.alpha_mode = SG_ALPHA_BLEND;
    red->material.base_color.w = green->material.base_color.w = 0.5F;
    stage_add(s, red, 0, 0, 2);
    stage_add(s, red, 0, 0, 0);
    stage_add(s, green, 0, 0, 1);
    stage_add(s, stage_unlit_quad(s, 0, 0, 1), 0, 0, -1);
    stage_add(s, green, 0, 0, -2);
    stage_draw(s);
    assert_color(stage_at(s, 0, 0), srgb(0.625F), srgb(0.25F), srgb(0.125F));
}

static void a_tint_fades_an_opaque_mesh(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    quad->material.base_color.w = 0;
    stage_add(s, quad, 0, 0, 0)->tint = 0xFFFFFF40;
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(0x40 / 255.0F), 3);
}

static void a_tint_fades_a_masked_mesh_and_keeps_its_shape(void **state)
{
    stage *s = *state;
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    stage_map(quad, SG_MAP_BASE_COLOR, 2, 1, (uint32_t[]){0xFFFFFF70, 0xFFFFFF90});
    quad->material.alpha_mode = SG_ALPHA_MASK;
    uint32_t *tint = &stage_add(s, quad, 0, 0, 0)->tint;
    for (uint32_t alpha = 0x20; alpha < 0x100; alpha += 0x40) {
        *tint = 0xFFFFFF00 | alpha;
        stage_draw(s);
        assert_grey(stage_at(s, -0.5F, 0), 0, 2);
        assert_grey(stage_at(s, 0.5F, 0), srgb((float)alpha / 255), 3);
    }
    quad->material.alpha_mode = SG_ALPHA_BLEND;
    stage_draw(s);
    assert_grey(stage_at(s, 0.5F, 0), srgb(0xE0 / 255.0F * 0x90 / 255), 3);
}

static void a_back_face_shows_and_is_lit_only_when_double_sided(void **state)
{
    stage *s = *state;
    stage_sun(s, 0, 0, -1);
    stage_mesh *quad = stage_quad(s);
    stage_scale(stage_add(s, quad, 0, 0, 0), -1, 1, -1);
    stage_draw(s);
    assert_true(stage_at(s, 0, 0).g < 10);
    quad->material.double_sided = true;
    stage_draw(s);
    assert_grey(stage_at(s, 0, 0), srgb(0.97F), 3);
}

static void mirrored_and_stretched_meshes_keep_their_faces_and_normals(void **state)
{
    stage *s = *state;
    stage_sun(s, -1, 0, -1);
    const stage_mesh *sphere = stage_primitive(s, "sphere");
    stage_scale(stage_add(s, sphere, 0, 1, 0), 3, 1, 1);
    stage_scale(stage_add(s, sphere, 0, -1, 0), -3, 1, 1);
    stage_draw(s);
    // At x = -0.9 the ellipsoid's normal is along (-0.4, 0, 1.6).
    const int expected = srgb(0.97F * 1.2F / (sqrtf(2) * hypotf(0.4F, 1.6F)));
    assert_grey(stage_at(s, -0.9F, 1), expected, 5);
    assert_grey(stage_at(s, -0.9F, -1), expected, 5);
}

static void morph_targets_move_vertices_by_default_or_given_weights(void **state)
{
    stage *s = *state;
    static const sage_vec3 right[] = {{10, 0, 0}, {10, 0, 0}, {10, 0, 0}, {10, 0, 0}};
    static const sage_vec3 taller[] = {{0, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 1, 0}};
    static const sg_morph morphs[] = {{.positions = right}, {.positions = taller}};
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    quad->surface.morphs = morphs;
    quad->mesh.morph_count = 2;
    quad->mesh.morph_weights = (const float[]){0, 0.5F};
    stage_add(s, quad, -1, 0, 0);
    // Out of view until it is morphed.
    stage_add(s, quad, -9, 0, 0)->item.weights = (const float[]){1, -1};
    assert_int_equal(stage_draw(s).scene_draw_calls, 1);
    assert_grey(stage_at(s, -1, 1.4F), 255, 2);
    assert_grey(stage_at(s, -1, 1.6F), 0, 2);
    assert_grey(stage_at(s, 1, -0.1F), 255, 2);
    assert_grey(stage_at(s, 1, 0.1F), 0, 2);
}

static void a_skin_is_drawn_in_its_rest_pose_or_the_one_given(void **state)
{
    stage *s = *state;
    static const uint16_t joints[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0};
    static const sage_vec4 weights[] = {{1, 0, 0, 0}, {1, 0, 0, 0}, {0.5F, 0.5F, 0, 0}, {0.5F, 0.5F, 0, 0}};
    const sage_mat4 identity = sage_mat4_identity();
    sage_mat4 raised = identity, far_right = identity;
    raised.m[13] = 1;
    far_right.m[12] = 10;
    const sg_skin skin = {"rig", 2, (const uint32_t[]){1, 2}, (const sage_mat4[]){identity, identity}};
    const sage_model_node nodes[] = {
        {.world = identity, .skin = &skin}, {.world = identity}, {.world = raised}};
    stage_mesh *quad = stage_unlit_quad(s, 1, 1, 1);
    quad->surface.joints = joints;
    quad->surface.weights = weights;
    quad->model.nodes = nodes;
    quad->model.skin_count = 1;
    stage_add(s, quad, -1, 0, 0)->item.node = 1;
    stage_item *posed = stage_add(s, quad, -9, 0, 0);
    posed->item.node = 1;
    posed->item.joints = (const sage_mat4[]){far_right, far_right};
    assert_int_equal(stage_draw(s).scene_draw_calls, 1);
    assert_grey(stage_at(s, -1, 1.4F), 255, 2);
    assert_grey(stage_at(s, -1, 1.6F), 0, 2);
    assert_grey(stage_at(s, 1, 0.9F), 255, 2);
    assert_grey(stage_at(s, 1, 1.1F), 0, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(unlit_colours_are_linear_and_shown_in_srgb),
        stage_test(a_base_colour_map_is_upright_and_srgb),
        stage_test(vertex_colours_and_tints_multiply_the_base_colour),
        stage_test(a_map_follows_its_uv_set_and_transform),
        stage_test(samplers_repeat_clamp_and_mirror),
        stage_test(filters_and_mipmaps_average_in_linear_light),
        stage_test(the_metal_rough_map_has_metal_in_blue_and_roughness_in_green),
        stage_test(a_normal_map_leans_right_and_up_with_or_without_tangents),
        stage_test(an_occlusion_map_dims_sky_light_but_not_the_sun),
        stage_test(emission_is_the_map_times_its_strength_and_glow),
        stage_test(a_self_lit_material_shines_in_its_tint_with_a_glow_above_one),
        stage_test(alpha_is_ignored_when_opaque_and_cuts_when_masked),
        stage_test(blended_surfaces_go_back_to_front_whatever_their_order),
        stage_test(a_tint_fades_an_opaque_mesh),
        stage_test(a_tint_fades_a_masked_mesh_and_keeps_its_shape),
        stage_test(a_back_face_shows_and_is_lit_only_when_double_sided),
        stage_test(mirrored_and_stretched_meshes_keep_their_faces_and_normals),
        stage_test(morph_targets_move_vertices_by_default_or_given_weights),
        stage_test(a_skin_is_drawn_in_its_rest_pose_or_the_one_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
