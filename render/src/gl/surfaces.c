#include "gpu.h"

static GLuint upload_morphs(sg_gpu *gpu, const sage_model *model, const sage_mesh *mesh,
                            const sg_surface *surface)
{
    const uint64_t count = (uint64_t)mesh->morph_count * surface->vertex_count * 3;
    const uint64_t rows = count / SG_DATA_WIDTH + 1;
    sage_vec4 *texels = rows <= gpu->objects.max_target_size
                            ? sage_allocate(&gpu->desc->allocator, (size_t)count, sizeof *texels)
                            : NULL;
    if (!texels) {
        sage_log(&gpu->desc->logger, SAGE_LOG_ERROR, SAGE_ERROR_LIMIT,
                 "%s: the %u morph targets of mesh '%s' do not fit in memory or a texture, and are left out",
                 model->path, mesh->morph_count, mesh->name);
        return 0;
    }
    for (size_t t = 0; t < mesh->morph_count; t++) {
        const sg_morph *morph = &surface->morphs[t];
        const sage_vec3 *parts[] = {morph->positions, morph->normals, morph->tangents};
        for (size_t part = 0; part < 3; part++)
            for (size_t v = 0; parts[part] && v < surface->vertex_count; v++)
                texels[(t * surface->vertex_count + v) * 3 + part] = sg_with_w(parts[part][v], 0);
    }
    const GLuint texture = sg_gl_texture(GL_RGBA32F, SG_DATA_WIDTH, (uint32_t)rows, GL_NEAREST);
    sg_gl_write_data(texels, (uint32_t)count);
    sage_free(&gpu->desc->allocator, texels);
    return texture;
}

// The attributes lie one after another in one buffer, in the order of mesh_vertex.glsl's locations.
static void upload_vertices(const sg_surface *surface)
{
    const struct {
        const void *values;
        GLint size;
        GLenum type;
    } attributes[SG_PLACE_ATTRIBUTE] = {
        {surface->positions, 3, GL_FLOAT},       {surface->normals, 3, GL_FLOAT},
        {surface->tangents, 4, GL_FLOAT},        {surface->uvs[0], 2, GL_FLOAT},
        {surface->uvs[1], 2, GL_FLOAT},          {surface->colors, 4, GL_FLOAT},
        {surface->joints, 4, GL_UNSIGNED_SHORT}, {surface->weights, 4, GL_FLOAT},
    };
    size_t starts[SG_PLACE_ATTRIBUTE + 1] = {0};
    for (GLuint i = 0; i < SG_PLACE_ATTRIBUTE; i++) {
        const size_t width = (size_t)attributes[i].size * (attributes[i].type == GL_FLOAT ? 4 : 2);
        starts[i + 1] = starts[i] + (attributes[i].values ? width * surface->vertex_count : 0);
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)starts[SG_PLACE_ATTRIBUTE], NULL, GL_STATIC_DRAW);
    for (GLuint i = 0; i < SG_PLACE_ATTRIBUTE; i++) {
        if (!attributes[i].values) continue;
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)starts[i], (GLsizeiptr)(starts[i + 1] - starts[i]),
                        attributes[i].values);
        glEnableVertexAttribArray(i);
        sg_gl_attribute(i, attributes[i].size, attributes[i].type, 0, starts[i]);
    }
}

sg_gpu_surface sg_gpu_surface_of(sg_gpu *gpu, const sage_model *model, const sage_mesh *mesh, uint32_t index)
{
    const uint64_t key = sg_key_add(model->hash, (uint64_t)(mesh - model->meshes) << 32 | index);
    const sg_resource *found = sg_resource_find(gpu, SG_RESOURCE_SURFACE, key);
    if (found) return found->surface;

    const sg_surface *surface = &mesh->surfaces[index];
    sg_gpu_surface made = {0};
    glGenVertexArrays(1, &made.vertex_array);
    glGenBuffers(2, made.buffers);
    glBindVertexArray(made.vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, made.buffers[0]);
    upload_vertices(surface);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, made.buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(surface->index_count * sizeof *surface->indices),
                 surface->indices, GL_STATIC_DRAW);
    glEnableVertexAttribArray(SG_PLACE_ATTRIBUTE);
    glVertexAttribDivisor(SG_PLACE_ATTRIBUTE, 1);
    if (mesh->morph_count) made.morphs = upload_morphs(gpu, model, mesh, surface);

    sg_resource resource = {.kind = SG_RESOURCE_SURFACE, .key = key, .surface = made};
    sg_resource_add(gpu, &resource);
    return resource.surface;
}
