#include "assets/gltf/loader.h"

// OpenGL's numbers, which glTF borrows.
enum {
    NEAREST = 9728,
    LINEAR = 9729,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST = 9985,
    NEAREST_MIPMAP_LINEAR = 9986,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
};

static sg_wrap read_wrap(int wrap)
{
    if (wrap == CLAMP_TO_EDGE) return SG_WRAP_CLAMP;
    return wrap == MIRRORED_REPEAT ? SG_WRAP_MIRROR : SG_WRAP_REPEAT;
}

static sg_sampler read_sampler(const cgltf_sampler *source)
{
    sg_sampler sampler = {0};
    if (!source) return sampler;
    const int minify = source->min_filter;
    sampler.wrap_u = read_wrap(source->wrap_s);
    sampler.wrap_v = read_wrap(source->wrap_t);
    if (source->mag_filter == NEAREST) sampler.magnify = SG_FILTER_NEAREST;
    if (minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST || minify == NEAREST_MIPMAP_LINEAR)
        sampler.minify = SG_FILTER_NEAREST;
    if (minify == NEAREST || minify == LINEAR) sampler.mipmap = SG_MIPMAP_NONE;
    if (minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST)
        sampler.mipmap = SG_MIPMAP_NEAREST;
    return sampler;
}

static bool read_map(sg_gltf *loader, sg_material *material, sg_map map, const cgltf_texture_view *view)
{
    if (!view->texture || !view->texture->image) return true;
    sg_texture *texture = &material->maps[map];
    texture->image = loader->image_of[view->texture->image - loader->data->images];
    texture->sampler = read_sampler(view->texture->sampler);
    int uv_set = view->texcoord;
    if (view->has_transform) {
        const cgltf_texture_transform *moved = &view->transform;
        const float sine = sage_sinf(moved->rotation), cosine = sage_cosf(moved->rotation);
        texture->uv_u = (sage_vec3){cosine * moved->scale[0], sine * moved->scale[1], moved->offset[0]};
        texture->uv_v = (sage_vec3){-sine * moved->scale[0], cosine * moved->scale[1], moved->offset[1]};
        if (moved->has_texcoord) uv_set = moved->texcoord;
    }
    texture->uv_set = uv_set == 1;
    return uv_set == 0 || uv_set == 1 ||
           sg_gltf_warn(loader, "material \"%s\" uses UV map %d, but only the first two are read",
                        material->name, uv_set);
}

static float brightness(const float *color)
{
    return sqrtf(0.299F * color[0] * color[0] + 0.587F * color[1] * color[1] + 0.114F * color[2] * color[2]);
}

// Finds the metal and base colour that reflect as much, diffusely and specularly. With F as a non-metal's
// reflectance: diffuse = base (1 - F) (1 - metal), and specular = F (1 - metal) + base metal.
static bool read_specular_glossiness(sg_gltf *loader, sg_material *material,
                                     const cgltf_pbr_specular_glossiness *source)
{
    const float f = 0.04F, *shine = source->specular_factor;
    const float absorbed = 1 - sage_maxf(shine[0], sage_maxf(shine[1], shine[2]));
    // With a map the factors only scale what is in it, which is taken to be no metal.
    const bool mapped = source->specular_glossiness_texture.texture != NULL;
    const float specular = mapped ? 0 : brightness(shine);
    const float b = brightness(source->diffuse_factor) * absorbed / (1 - f) + specular - 2 * f;
    const float metal =
        specular > f ? sage_clampf((sqrtf(b * b + 4 * f * (specular - f)) - b) / (2 * f), 0, 1) : 0;
    float base[3];
    for (size_t i = 0; i < 3; i++) base[i] = sage_lerpf(source->diffuse_factor[i], shine[i], metal * metal);
    material->base_color = (sage_vec4){base[0], base[1], base[2], source->diffuse_factor[3]};
    material->metallic = metal;
    material->roughness = 1 - source->glossiness_factor * (mapped ? 0.5F : 1);
    return read_map(loader, material, SG_MAP_BASE_COLOR, &source->diffuse_texture) &&
           (!mapped ||
            sg_gltf_warn(
                loader,
                "material \"%s\" has a specular-glossiness map, which is left out; use metallic-roughness",
                material->name));
}

static bool is_finite(const sg_material *material)
{
    const sage_vec4 color = material->base_color;
    const float numbers[] = {color.x,
                             color.y,
                             color.z,
                             color.w,
                             material->metallic,
                             material->roughness,
                             material->normal_scale,
                             material->occlusion_strength,
                             material->alpha_cutoff};
    for (size_t i = 0; i < SG_MAP_COUNT; i++)
        if (!sage_vec3_is_finite(material->maps[i].uv_u) || !sage_vec3_is_finite(material->maps[i].uv_v))
            return false;
    return sg_gltf_all_finite(numbers, SAGE_COUNT(numbers)) && sage_vec3_is_finite(material->emissive);
}

bool sg_gltf_build_material(sg_gltf *loader, size_t index)
{
    const cgltf_material *source = &loader->data->materials[index];
    const cgltf_pbr_metallic_roughness *pbr = &source->pbr_metallic_roughness;
    sg_material *material = &loader->materials[index];
    *material = sg_material_default();
    material->name = sg_gltf_name(loader, source->name, "material", index);
    if (!material->name) return false;

    const float *color = pbr->base_color_factor, *emissive = source->emissive_factor;
    material->base_color = (sage_vec4){color[0], color[1], color[2], color[3]};
    material->emissive =
        sage_vec3_scale((sage_vec3){emissive[0], emissive[1], emissive[2]},
                        source->has_emissive_strength ? source->emissive_strength.emissive_strength : 1);
    material->metallic = pbr->metallic_factor;
    material->roughness = pbr->roughness_factor;
    if (source->normal_texture.texture) material->normal_scale = source->normal_texture.scale;
    if (source->occlusion_texture.texture) material->occlusion_strength = source->occlusion_texture.scale;
    if (source->alpha_mode == cgltf_alpha_mode_mask) material->alpha_mode = SG_ALPHA_MASK;
    if (source->alpha_mode == cgltf_alpha_mode_blend) material->alpha_mode = SG_ALPHA_BLEND;
    material->alpha_cutoff = source->alpha_cutoff;
    material->double_sided = source->double_sided;
    material->unlit = source->unlit;

    if (source->has_pbr_specular_glossiness && !source->has_pbr_metallic_roughness &&
        !read_specular_glossiness(loader, material, &source->pbr_specular_glossiness))
        return false;
    return read_map(loader, material, SG_MAP_BASE_COLOR, &pbr->base_color_texture) &&
           read_map(loader, material, SG_MAP_METALLIC_ROUGHNESS, &pbr->metallic_roughness_texture) &&
           read_map(loader, material, SG_MAP_NORMAL, &source->normal_texture) &&
           read_map(loader, material, SG_MAP_OCCLUSION, &source->occlusion_texture) &&
           read_map(loader, material, SG_MAP_EMISSIVE, &source->emissive_texture) &&
           (is_finite(material) ||
            sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "material \"%s\" has a number that is not finite",
                         material->name));
}
