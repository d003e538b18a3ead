// Draws batches: one instanced call for each surface of each mesh.
#include "passes.h"

#include <stddef.h>
#include <string.h>

#define MAP_FEATURES ((1U << SG_MAP_COUNT) - 1)
#define LIGHT_FEATURES (SG_WITH(SHADOWS) | SG_WITH(SOFT_SHADOWS) | SG_WITH(LIGHTS))
#define SHAPE_PASSES (SG_WITH(SHADOW_PASS) | SG_WITH(OUTLINE_PASS))

typedef struct mesh_pass {
    const sg_draw_context *drawing;
    uint32_t features; // those that every surface gets
    const sage_mat4 *matrix;
    // What GL already has, so that neighbouring draws do not set it again.
    GLuint program;
    const sg_material *material;
    GLenum front, culled;
    uint32_t samplers; // a bit for each unit that has been given one
} mesh_pass;

// Places in the GL buffer.
typedef struct span {
    uint32_t first, count;
} span;

static mesh_pass begin_pass(const sg_draw_context *drawing, uint32_t features, uint32_t index)
{
    const sg_frame *frame = drawing->frame;
    if (!(features & SHAPE_PASSES))
        features |= SG_WITH_IF(frame->cascade_count, SHADOWS) |
                    SG_WITH_IF(frame->cascade_count && frame->budget.soft_shadows, SOFT_SHADOWS) |
                    SG_WITH_IF(frame->light_count, LIGHTS) | SG_WITH_IF(frame->block.fog.x > 0, FOG) |
                    SG_WITH_IF(drawing->gpu->objects.light_format != GL_RGBA16F, EIGHT_BITS);
    if (!(features & SG_WITH(OUTLINE_PASS))) glEnable(GL_DEPTH_TEST);
    return (mesh_pass){drawing, features, &frame->pass_matrices[index], .front = GL_CCW, .culled = GL_NONE};
}

static uint32_t find_features(const mesh_pass *pass, const sg_batch *batch, const sg_surface *surface,
                              GLuint textures[SG_MAP_COUNT])
{
    const sg_material *material = surface->material;
    const bool masked = material->alpha_mode == SG_ALPHA_MASK, shape_only = pass->features & SHAPE_PASSES;
    uint32_t features = pass->features | SG_WITH_IF(masked, MASKED) | SG_WITH_IF(batch->skinned, SKINNED);
    features |= SG_WITH_IF(batch->has_faded && pass->features & SG_WITH(SHADOW_PASS), FADED);
    uint32_t wanted = shape_only ? SG_WITH_IF(masked, BASE_COLOR_MAP) : MAP_FEATURES;
    if (material->unlit && !shape_only) {
        features = (features & ~LIGHT_FEATURES) | SG_WITH(UNLIT);
        wanted = SG_WITH(BASE_COLOR_MAP);
    }
    for (sg_map map = 0; map < SG_MAP_COUNT; map++) {
        const bool used = wanted >> map & 1 && material->maps[map].image;
        textures[map] = used ? sg_gpu_texture(pass->drawing->gpu, batch->model, material, map) : 0;
        if (textures[map]) features |= 1U << map;
    }
    const bool colored = !(features & SG_WITH(OUTLINE_PASS));
    return features | SG_WITH_IF(surface->colors && colored, VERTEX_COLORS) |
           SG_WITH_IF(surface->tangents && textures[SG_MAP_NORMAL], TANGENTS);
}

// The material's program, and the game's shader in it if there is one that works.
static sg_program find_program(const sg_draw_context *drawing, const sg_material *material, uint32_t features,
                               const sage_shader **game)
{
    const sg_draw_list *list = drawing->frame->list;
    for (uint32_t i = list ? list->material_count : 0; i-- > 0;) {
        if (strcmp(list->materials[i].material, material->name) != 0) continue;
        *game = &list->materials[i].shader;
        const sg_program program =
            sg_gpu_program(drawing->gpu, SG_SHADER_MESH, features, *game, drawing->shader_hashes[i]);
        if (program.name) return program;
    }
    *game = NULL;
    return sg_gpu_program(drawing->gpu, SG_SHADER_MESH, features, NULL, 0);
}

static void set_material(mesh_pass *pass, const sg_program *program, const sg_material *material,
                         const GLuint textures[SG_MAP_COUNT])
{
    const sg_draw_context *drawing = pass->drawing;
    // A negative cutoff tells the shader that the material itself is blended, and a negative emission that it
    // is self-lit.
    const float cutoff = material->alpha_mode == SG_ALPHA_BLEND ? -1 : sage_maxf(material->alpha_cutoff, 0);
    const sage_vec3 emissive = material->emissive;
    sage_vec4 values[3 + 2 * SG_MAP_COUNT] = {
        material->base_color,
        {material->self_lit ? -1 : sage_maxf(emissive.x, 0), emissive.y, emissive.z, cutoff},
        {material->metallic, material->roughness, material->normal_scale, material->occlusion_strength},
    };
    for (sg_map map = 0; map < SG_MAP_COUNT; map++) {
        if (!textures[map]) continue;
        const sg_texture *texture = &material->maps[map];
        values[3 + 2 * map] = sg_with_w(texture->uv_u, (float)texture->uv_set);
        values[4 + 2 * map] = sg_with_w(texture->uv_v, 0);
        sg_gl_bind((sg_unit)map, textures[map]);
        glBindSampler(map, sg_gpu_sampler(drawing->gpu, texture->sampler, drawing->frame->budget.anisotropy));
        pass->samplers |= 1U << map;
    }
    glUniform4fv(program->material, SAGE_COUNT(values), (const float *)values);
}

static bool bind_surface(mesh_pass *pass, const sg_batch *batch, uint32_t index)
{
    const sg_draw_context *drawing = pass->drawing;
    const sg_surface *surface = &batch->mesh->surfaces[index];
    const sg_gpu_surface uploaded = sg_gpu_surface_of(drawing->gpu, batch->model, batch->mesh, index);
    GLuint textures[SG_MAP_COUNT];
    const uint32_t features =
        find_features(pass, batch, surface, textures) | SG_WITH_IF(uploaded.morphs, MORPHED);
    const sage_shader *game = NULL;
    const sg_program program = find_program(drawing, surface->material, features, &game);
    if (!uploaded.vertex_array || !program.name) return false;

    if (program.name != pass->program) {
        glUseProgram(program.name);
        glUniformMatrix4fv(program.view_projection, 1, GL_FALSE, pass->matrix->m);
        pass->program = program.name;
        pass->material = NULL;
    }
    if (surface->material != pass->material) {
        set_material(pass, &program, surface->material, textures);
        if (game)
            glUniform4fv(program.parameters, SAGE_COUNT(game->parameters), (const float *)game->parameters);
        pass->material = surface->material;
    }
    if (uploaded.morphs) {
        sg_gl_bind(SG_UNIT_MORPHS, uploaded.morphs);
        glUniform2i(program.morph_counts, (GLint)batch->mesh->morph_count, (GLint)surface->vertex_count);
    }
    const GLenum front = batch->mirrored ? GL_CW : GL_CCW;
    if (front != pass->front) glFrontFace(front);
    pass->front = front;
    glBindVertexArray(uploaded.vertex_array);
    return true;
}

static void set_culling(mesh_pass *pass, GLenum culled)
{
    if (culled == pass->culled) return;
    pass->culled = culled;
    if (culled == GL_NONE) {
        glDisable(GL_CULL_FACE);
    } else {
        glEnable(GL_CULL_FACE);
        glCullFace(culled);
    }
}

// Undoes only what the pass changed, since each call is dear in a browser.
static void end_pass(mesh_pass *pass)
{
    set_culling(pass, GL_NONE);
    if (pass->front != GL_CCW) glFrontFace(GL_CCW);
    for (GLuint unit = 0; unit < SG_MAP_COUNT; unit++)
        if (pass->samplers >> unit & 1) glBindSampler(unit, 0);
    glDisable(GL_DEPTH_TEST);
}

// OpenGL ES 3.0 has no base instance, so the attribute moves instead.
static void point_at_instances(const sg_draw_context *drawing, uint32_t first)
{
    glBindBuffer(GL_ARRAY_BUFFER, drawing->gpu->objects.buffers[SG_BUFFER_PLACES]);
    sg_gl_integer_attribute(SG_PLACE_ATTRIBUTE, 1, 0, first * sizeof(uint32_t));
}

static void draw_faces(mesh_pass *pass, const sg_surface *surface, GLenum culled, uint32_t count)
{
    set_culling(pass, culled);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)surface->index_count, GL_UNSIGNED_INT, NULL,
                            (GLsizei)count);
    sg_render_stats *stats = pass->drawing->stats;
    stats->draw_calls++;
    if (pass->features & SG_WITH(SHADOW_PASS)) stats->shadow_draw_calls++;
    if (pass->features & SHAPE_PASSES) return;
    stats->scene_draw_calls++;
    stats->triangles += (uint64_t)(surface->index_count / 3) * count;
}

static void draw_surface(mesh_pass *pass, const sg_batch *batch, uint32_t index, span instances)
{
    const sg_surface *surface = &batch->mesh->surfaces[index];
    if (!bind_surface(pass, batch, index)) return;
    point_at_instances(pass->drawing, instances.first);
    const bool double_sided = surface->material->double_sided;
    if (double_sided && pass->features & SG_WITH(BLENDED)) {
        // The inside shows through the outside, so it goes first.
        draw_faces(pass, surface, GL_FRONT, instances.count);
        draw_faces(pass, surface, GL_BACK, instances.count);
    } else {
        // A one-sided wall stops the sun from either side.
        const bool both = double_sided || pass->features & SG_WITH(SHADOW_PASS);
        draw_faces(pass, surface, both ? GL_NONE : GL_BACK, instances.count);
    }
}

static bool is_blended(const sg_batch *batch, uint32_t index)
{
    return batch->mesh->surfaces[index].material->alpha_mode == SG_ALPHA_BLEND;
}

void sg_draw_opaque(const sg_draw_context *drawing, uint32_t pass)
{
    const sg_frame *frame = drawing->frame;
    mesh_pass state = begin_pass(drawing, SG_WITH_IF(pass, SHADOW_PASS), pass);
    const sg_ranked *order = frame->order.items;
    for (uint32_t i = 0; i < frame->order.count; i++) {
        const sg_batch *batch = frame->batches.items + order[i].index;
        const span instances = {batch->firsts[pass], batch->counts[pass]};
        for (uint32_t s = 0; instances.count && s < batch->mesh->surface_count; s++)
            if (!is_blended(batch, s)) draw_surface(&state, batch, s, instances);
    }
    end_pass(&state);
}

void sg_draw_blended(const sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    if (!frame->blended.count) return;
    mesh_pass state = begin_pass(drawing, SG_WITH(BLENDED), 0);
    glDepthMask(GL_FALSE);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA);
    const sg_unbatched *singles = frame->blended.items;
    const sg_ranked *order = frame->blend_order.items;
    for (uint32_t i = 0, count = 0; i < frame->blended.count; i += count) {
        const sg_unbatched *single = &singles[order[i].index];
        const sg_batch *batch = frame->batches.items + single->batch;
        // Neighbours can share a call only if each needs just one.
        const bool can_share =
            batch->mesh->surface_count == 1 && !batch->mesh->surfaces[0].material->double_sided;
        count = 1;
        while (can_share && i + count < frame->blended.count &&
               singles[order[i + count].index].batch == single->batch)
            count++;
        for (uint32_t s = 0; s < batch->mesh->surface_count; s++)
            if (single->faded || is_blended(batch, s))
                draw_surface(&state, batch, s, (span){drawing->first_blended + i, count});
    }
    end_pass(&state);
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
}

void sg_draw_outline_masks(const sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    mesh_pass state = begin_pass(drawing, SG_WITH(OUTLINE_PASS), 0);
    const sg_unbatched *singles = frame->outlined.items;
    for (uint32_t i = 0, count = 0; i < frame->outlined.count; i += count) {
        const sg_batch *batch = frame->batches.items + singles[i].batch;
        count = 1;
        while (i + count < frame->outlined.count && singles[i + count].batch == singles[i].batch) count++;
        for (uint32_t s = 0; s < batch->mesh->surface_count; s++)
            draw_surface(&state, batch, s, (span){drawing->first_outlined + i, count});
    }
    end_pass(&state);
}
