#include "assets/gltf/loader.h"

#include <stdio.h>
#include <string.h>

typedef struct surface_job {
    sg_gltf *loader;
    const cgltf_primitive *source;
    const sage_mesh *mesh;
    sg_surface *surface;
    sg_morph *morphs;
    uint32_t *indices;
    uint32_t joints_needed;
} surface_job;

static bool failed(const surface_job *job)
{
    return job->loader->error.status != SAGE_OK;
}

static const cgltf_accessor *find(const cgltf_attribute *attributes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(attributes[i].name, name) == 0) return attributes[i].data;
    return NULL;
}

static const cgltf_accessor *attribute(const cgltf_primitive *source, const char *name)
{
    return find(source->attributes, source->attributes_count, name);
}

// NULL if there is no such accessor, or after a failure.
static const void *read_values(surface_job *job, const cgltf_accessor *accessor, const char *name,
                               cgltf_type type)
{
    if (!accessor || failed(job)) return NULL;
    char use[160];
    snprintf(use, sizeof use, "%s of mesh \"%s\"", name, job->mesh->name);
    const float *values = sg_gltf_floats(job->loader, accessor, type, use);
    if (!values || accessor->count == job->surface->vertex_count) return values;
    sg_gltf_fail(job->loader, SAGE_ERROR_CORRUPT, "%s has %zu values for %u vertices", use, accessor->count,
                 job->surface->vertex_count);
    return NULL;
}

static const void *read_attribute(surface_job *job, const char *name, cgltf_type type)
{
    return read_values(job, attribute(job->source, name), name, type);
}

static const sage_vec4 *read_colors(surface_job *job)
{
    const cgltf_accessor *accessor = attribute(job->source, "COLOR_0");
    if (!accessor || accessor->type != cgltf_type_vec3)
        return read_attribute(job, "COLOR_0", cgltf_type_vec4);
    const sage_vec3 *opaque = read_attribute(job, "COLOR_0", cgltf_type_vec3);
    sage_vec4 *colors = opaque ? sg_gltf_keep(job->loader, accessor->count, sizeof *colors) : NULL;
    for (size_t i = 0; colors && i < accessor->count; i++)
        colors[i] = (sage_vec4){opaque[i].x, opaque[i].y, opaque[i].z, 1};
    return colors;
}

static bool read_skinning(surface_job *job)
{
    const float *joints = read_attribute(job, "JOINTS_0", cgltf_type_vec4);
    const float *weights = read_attribute(job, "WEIGHTS_0", cgltf_type_vec4);
    if (!joints || !weights) return !failed(job);
    const size_t count = job->surface->vertex_count;
    uint16_t *kept_joints = sg_gltf_keep(job->loader, count, 4 * sizeof *kept_joints);
    sage_vec4 *kept_weights = sg_gltf_keep(job->loader, count, sizeof *kept_weights);
    if (!kept_joints || !kept_weights) return false;
    job->joints_needed = 1;
    for (size_t v = 0; v < count; v++) {
        float shares[4], total = 0;
        for (size_t i = 0; i < 4; i++) {
            shares[i] = sage_clampf(weights[4 * v + i], 0, 1e30F);
            total += shares[i];
            // Exporters leave any number in a joint that has no weight.
            const uint16_t joint =
                (uint16_t)sage_clampf(joints[4 * v + i], 0, shares[i] > 0 ? UINT16_MAX : 0);
            kept_joints[4 * v + i] = joint;
            if (joint >= job->joints_needed) job->joints_needed = joint + 1U;
        }
        kept_weights[v] = total > 0 ? (sage_vec4){shares[0] / total, shares[1] / total, shares[2] / total,
                                                  shares[3] / total}
                                    : (sage_vec4){1, 0, 0, 0};
    }
    job->surface->joints = kept_joints;
    job->surface->weights = kept_weights;
    return !attribute(job->source, "JOINTS_1") ||
           sg_gltf_warn(job->loader, "mesh \"%s\" has more than four bones a vertex, and only four are used",
                        job->mesh->name);
}

static bool read_morphs(surface_job *job)
{
    if (job->source->targets_count != job->mesh->morph_count)
        return sg_gltf_fail(job->loader, SAGE_ERROR_CORRUPT,
                            "the primitives of mesh \"%s\" have different numbers of morph targets",
                            job->mesh->name);
    if (!job->mesh->morph_count) return true;
    job->surface->morphs = job->morphs =
        sg_gltf_keep(job->loader, job->mesh->morph_count, sizeof *job->morphs);
    for (size_t i = 0; job->morphs && i < job->mesh->morph_count; i++) {
        const cgltf_attribute *list = job->source->targets[i].attributes;
        const size_t count = job->source->targets[i].attributes_count;
        sg_morph *morph = &job->morphs[i];
        morph->positions =
            read_values(job, find(list, count, "POSITION"), "a morph's POSITION", cgltf_type_vec3);
        morph->normals = read_values(job, find(list, count, "NORMAL"), "a morph's NORMAL", cgltf_type_vec3);
        morph->tangents =
            read_values(job, find(list, count, "TANGENT"), "a morph's TANGENT", cgltf_type_vec3);
    }
    return !failed(job);
}

static uint32_t *read_corners(surface_job *job, size_t *count)
{
    const cgltf_accessor *accessor = job->source->indices;
    const uint32_t vertex_count = job->surface->vertex_count;
    *count = accessor ? accessor->count : vertex_count;
    char use[160];
    snprintf(use, sizeof use, "indices of mesh \"%s\"", job->mesh->name);
    uint32_t *corners = accessor ? sg_gltf_integers(job->loader, accessor, use)
                                 : sg_gltf_keep(job->loader, vertex_count, sizeof *corners);
    for (uint32_t i = 0; corners && i < *count; i++) {
        if (!accessor) corners[i] = i;
        if (corners[i] < vertex_count) continue;
        sg_gltf_fail(job->loader, SAGE_ERROR_CORRUPT,
                     "mesh \"%s\": index %u is %u, which is out of range: there are %u vertices",
                     job->mesh->name, i, corners[i], vertex_count);
        return NULL;
    }
    return corners;
}

static bool read_triangles(surface_job *job)
{
    size_t count = 0;
    uint32_t *corners = read_corners(job, &count);
    if (!corners) return false;
    job->indices = corners;
    job->surface->index_count = (uint32_t)(count - count % 3);
    if (job->source->type != cgltf_primitive_type_triangles) {
        const size_t triangles = count < 3 ? 0 : count - 2;
        const bool fan = job->source->type == cgltf_primitive_type_triangle_fan;
        job->indices = sg_gltf_keep(job->loader, triangles, 3 * sizeof *corners);
        if (!job->indices) return false;
        for (size_t i = 0; i < triangles; i++) {
            const size_t flip = fan ? 0 : i % 2;
            job->indices[3 * i] = corners[fan ? 0 : i];
            job->indices[3 * i + 1] = corners[i + 1 + flip];
            job->indices[3 * i + 2] = corners[i + 2 - flip];
        }
        job->surface->index_count = (uint32_t)(3 * triangles);
    }
    job->surface->indices = job->indices;
    return true;
}

// One value for each corner of each triangle.
static const void *unshare(surface_job *job, const void *values, size_t size)
{
    const size_t count = job->surface->index_count;
    uint8_t *copies = values && !failed(job) ? sg_gltf_keep(job->loader, count, size) : NULL;
    for (size_t i = 0; copies && i < count; i++)
        memcpy(copies + i * size, (const uint8_t *)values + job->indices[i] * size, size);
    return copies;
}

// glTF asks for flat shading, and no tangents, where a file has no normals.
static bool make_flat_normals(surface_job *job)
{
    sg_surface *surface = job->surface;
    const sage_vec3 *positions = surface->positions = unshare(job, surface->positions, sizeof(sage_vec3));
    for (size_t i = 0; i < 2; i++) surface->uvs[i] = unshare(job, surface->uvs[i], sizeof(sage_vec2));
    surface->colors = unshare(job, surface->colors, sizeof(sage_vec4));
    surface->joints = unshare(job, surface->joints, 4 * sizeof(uint16_t));
    surface->weights = unshare(job, surface->weights, sizeof(sage_vec4));
    surface->tangents = NULL;
    for (size_t i = 0; i < job->mesh->morph_count; i++)
        job->morphs[i] = (sg_morph){.positions = unshare(job, job->morphs[i].positions, sizeof(sage_vec3))};
    sage_vec3 *normals = sg_gltf_keep(job->loader, surface->index_count, sizeof *normals);
    if (failed(job) || !positions || !normals) return false;
    for (uint32_t i = 0; i < surface->index_count; i += 3) {
        const sage_vec3 normal = sage_vec3_normalize(sage_vec3_cross(
            sage_vec3_sub(positions[i + 1], positions[i]), sage_vec3_sub(positions[i + 2], positions[i])));
        for (uint32_t corner = i; corner < i + 3; corner++) {
            normals[corner] = sage_vec3_length(normal) > 0.5F ? normal : (sage_vec3){0, 1, 0};
            job->indices[corner] = corner;
        }
    }
    surface->normals = normals;
    surface->vertex_count = surface->index_count;
    return true;
}

static bool build_surface(surface_job *job)
{
    const cgltf_data *data = job->loader->data;
    const cgltf_material *material = job->source->material;
    sg_surface *surface = job->surface;
    *surface = (sg_surface){
        .material =
            &job->loader->materials[material ? (size_t)(material - data->materials) : data->materials_count],
        .vertex_count = (uint32_t)attribute(job->source, "POSITION")->count,
        .bounds = sage_bounds_empty()};
    surface->positions = read_attribute(job, "POSITION", cgltf_type_vec3);
    surface->normals = read_attribute(job, "NORMAL", cgltf_type_vec3);
    surface->tangents = read_attribute(job, "TANGENT", cgltf_type_vec4);
    surface->uvs[0] = read_attribute(job, "TEXCOORD_0", cgltf_type_vec2);
    surface->uvs[1] = read_attribute(job, "TEXCOORD_1", cgltf_type_vec2);
    surface->colors = read_colors(job);
    if (failed(job) || !read_skinning(job) || !read_morphs(job) || !read_triangles(job)) return false;
    if (!surface->normals && !make_flat_normals(job)) return false;
    for (uint32_t i = 0; i < surface->index_count; i++)
        surface->bounds = sage_bounds_add_point(surface->bounds, surface->positions[surface->indices[i]]);
    return true;
}

static bool read_morph_defaults(sg_gltf *loader, const cgltf_mesh *source, sage_mesh *mesh)
{
    mesh->morph_count = source->primitives_count ? (uint32_t)source->primitives[0].targets_count : 0;
    if (!mesh->morph_count) return true;
    float *weights = sg_gltf_keep(loader, mesh->morph_count, sizeof *weights);
    const char **names = sg_gltf_keep(loader, mesh->morph_count, sizeof *names);
    if (!weights || !names) return false;
    for (size_t i = 0; i < mesh->morph_count; i++) {
        if (i < source->weights_count) weights[i] = source->weights[i];
        names[i] =
            i < source->target_names_count ? sg_gltf_name(loader, source->target_names[i], "morph", i) : "";
        if (!names[i]) return false;
    }
    mesh->morph_weights = weights;
    mesh->morph_names = names;
    return sg_gltf_all_finite(weights, mesh->morph_count) ||
           sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "mesh \"%s\" has a morph weight that is not finite",
                        mesh->name);
}

static bool has_faces(const cgltf_primitive *source)
{
    return attribute(source, "POSITION") && (source->type == cgltf_primitive_type_triangles ||
                                             source->type == cgltf_primitive_type_triangle_strip ||
                                             source->type == cgltf_primitive_type_triangle_fan);
}

bool sg_gltf_build_mesh(sg_gltf *loader, size_t index)
{
    const cgltf_mesh *source = &loader->data->meshes[index];
    sage_mesh *mesh = &loader->meshes[index];
    sg_surface *surfaces = sg_gltf_keep(loader, source->primitives_count, sizeof *surfaces);
    mesh->name = sg_gltf_name(loader, source->name, "mesh", index);
    mesh->surfaces = surfaces;
    mesh->bounds = sage_bounds_empty();
    if (!surfaces || !mesh->name || !read_morph_defaults(loader, source, mesh) ||
        !sg_gltf_read_extras(loader, source->extras, &mesh->extras))
        return false;

    bool all_skinned = true;
    for (size_t i = 0; i < source->primitives_count; i++) {
        surface_job job = {.loader = loader,
                           .source = &source->primitives[i],
                           .mesh = mesh,
                           .surface = &surfaces[mesh->surface_count]};
        if (!has_faces(job.source)) {
            if (sg_gltf_warn(loader,
                             "mesh \"%s\" has points or lines, which are left out; only faces are drawn",
                             mesh->name))
                continue;
            return false;
        }
        if (!build_surface(&job)) return false;
        if (job.surface->index_count == 0) continue;
        mesh->surface_count++;
        mesh->triangle_count += job.surface->index_count / 3;
        mesh->bounds = sage_bounds_union(mesh->bounds, job.surface->bounds);
        all_skinned = all_skinned && job.joints_needed;
        if (job.joints_needed > loader->joints_needed[index])
            loader->joints_needed[index] = job.joints_needed;
    }
    if (!all_skinned) loader->joints_needed[index] = 0;
    return true;
}
