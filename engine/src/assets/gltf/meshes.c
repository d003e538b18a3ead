#include "assets/gltf/loader.h"

#include <stdio.h>
#include <string.h>

// A surface is built in passes, any of which may pause.
typedef struct sg_surface_job {
    sg_gltf *loader;
    sg_surface *surfaces; // of the mesh
    bool all_skinned;     // of those built
    size_t primitive;

    const cgltf_primitive *source;
    const sage_mesh *mesh;
    sg_surface *surface;
    size_t pass, done; // the second counts within the first
    size_t from, to;   // the range to do now

    sg_morph *morphs;
    sage_vec4 *colors, *weights;
    uint16_t *joints;
    uint32_t joints_needed;
    uint32_t *corners, *indices;
    size_t corner_count;
    struct stream *streams;
    size_t stream_count;
    sage_vec3 *normals;
} surface_job;

// Or paused.
static bool failed(const surface_job *job)
{
    return job->loader->error.status != SAGE_OK || job->loader->paused;
}

static bool next_range(surface_job *job, size_t count)
{
    return !failed(job) && sg_gltf_next_range(job->loader, &job->done, count, &job->from, &job->to);
}

// Allocates once, however often its pass pauses. The pass fills it all.
#define KEEP_ONCE(job, member, count) \
    ((job)->member || ((job)->member = sg_gltf_keep_unset((job)->loader, count, sizeof *(job)->member)))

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

static bool read_attributes(surface_job *job)
{
    sg_surface *surface = job->surface;
    surface->positions = read_attribute(job, "POSITION", cgltf_type_vec3);
    surface->normals = read_attribute(job, "NORMAL", cgltf_type_vec3);
    surface->tangents = read_attribute(job, "TANGENT", cgltf_type_vec4);
    surface->uvs[0] = read_attribute(job, "TEXCOORD_0", cgltf_type_vec2);
    surface->uvs[1] = read_attribute(job, "TEXCOORD_1", cgltf_type_vec2);
    return !failed(job);
}

static bool read_colors(surface_job *job)
{
    const cgltf_accessor *accessor = attribute(job->source, "COLOR_0");
    if (!accessor || accessor->type != cgltf_type_vec3) {
        job->surface->colors = read_attribute(job, "COLOR_0", cgltf_type_vec4);
        return !failed(job);
    }
    const sage_vec3 *opaque = read_attribute(job, "COLOR_0", cgltf_type_vec3);
    if (!opaque || !KEEP_ONCE(job, colors, accessor->count)) return false;
    while (next_range(job, accessor->count))
        for (size_t i = job->from; i < job->to; i++)
            job->colors[i] = (sage_vec4){opaque[i].x, opaque[i].y, opaque[i].z, 1};
    job->surface->colors = job->colors;
    return !failed(job);
}

static void weigh_vertex(surface_job *job, size_t v, const float *joints, const float *weights)
{
    float shares[4], total = 0;
    for (size_t i = 0; i < 4; i++) {
        shares[i] = sage_clampf(weights[4 * v + i], 0, 1e30F);
        total += shares[i];
        // Exporters leave any number in a joint that has no weight.
        const uint16_t joint = (uint16_t)sage_clampf(joints[4 * v + i], 0, shares[i] > 0 ? UINT16_MAX : 0);
        job->joints[4 * v + i] = joint;
        if (joint >= job->joints_needed) job->joints_needed = joint + 1U;
    }
    job->weights[v] =
        total > 0 ? (sage_vec4){shares[0] / total, shares[1] / total, shares[2] / total, shares[3] / total}
                  : (sage_vec4){1, 0, 0, 0};
}

static bool read_skinning(surface_job *job)
{
    const float *joints = read_attribute(job, "JOINTS_0", cgltf_type_vec4);
    const float *weights = read_attribute(job, "WEIGHTS_0", cgltf_type_vec4);
    if (!joints || !weights) return !failed(job);
    const size_t count = job->surface->vertex_count;
    if (!KEEP_ONCE(job, joints, 4 * count) || !KEEP_ONCE(job, weights, count)) return false;
    while (next_range(job, count)) {
        for (size_t v = job->from; v < job->to; v++) weigh_vertex(job, v, joints, weights);
        job->loader->work += 6 * (job->to - job->from);
    }
    if (failed(job)) return false;
    job->surface->joints = job->joints;
    job->surface->weights = job->weights;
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
    if (!KEEP_ONCE(job, morphs, job->mesh->morph_count)) return false;
    job->surface->morphs = job->morphs;
    for (; job->done < job->mesh->morph_count; job->done++) {
        const cgltf_attribute *list = job->source->targets[job->done].attributes;
        const size_t count = job->source->targets[job->done].attributes_count;
        sg_morph *morph = &job->morphs[job->done];
        morph->positions =
            read_values(job, find(list, count, "POSITION"), "a morph's POSITION", cgltf_type_vec3);
        morph->normals = read_values(job, find(list, count, "NORMAL"), "a morph's NORMAL", cgltf_type_vec3);
        morph->tangents =
            read_values(job, find(list, count, "TANGENT"), "a morph's TANGENT", cgltf_type_vec3);
        if (failed(job)) return false;
    }
    return true;
}

static bool read_corners(surface_job *job)
{
    const cgltf_accessor *accessor = job->source->indices;
    const uint32_t vertex_count = job->surface->vertex_count;
    job->corner_count = accessor ? accessor->count : vertex_count;
    if (!job->corners) {
        char use[160];
        snprintf(use, sizeof use, "indices of mesh \"%s\"", job->mesh->name);
        job->corners = accessor ? sg_gltf_integers(job->loader, accessor, use)
                                : sg_gltf_keep_unset(job->loader, vertex_count, sizeof *job->corners);
    }
    uint32_t *corners = job->corners;
    while (corners && next_range(job, job->corner_count)) {
        for (size_t i = job->from; i < job->to; i++) {
            if (!accessor) corners[i] = (uint32_t)i;
            if (corners[i] < vertex_count) continue;
            return sg_gltf_fail(job->loader, SAGE_ERROR_CORRUPT,
                                "mesh \"%s\": index %zu is %u, which is out of range: there are %u vertices",
                                job->mesh->name, i, corners[i], vertex_count);
        }
    }
    return !failed(job);
}

static bool make_triangles(surface_job *job)
{
    const size_t count = job->corner_count;
    size_t triangles = count / 3;
    if (job->source->type == cgltf_primitive_type_triangles) {
        job->indices = job->corners;
    } else {
        triangles = count < 3 ? 0 : count - 2;
        const bool fan = job->source->type == cgltf_primitive_type_triangle_fan;
        if (!KEEP_ONCE(job, indices, 3 * triangles)) return false;
        while (next_range(job, triangles)) {
            for (size_t i = job->from; i < job->to; i++) {
                const size_t flip = fan ? 0 : i % 2;
                job->indices[3 * i] = job->corners[fan ? 0 : i];
                job->indices[3 * i + 1] = job->corners[i + 1 + flip];
                job->indices[3 * i + 2] = job->corners[i + 2 - flip];
            }
        }
    }
    job->surface->index_count = (uint32_t)(3 * triangles);
    job->surface->indices = job->indices;
    return !failed(job);
}

// An attribute on its way to having one value for each corner of each triangle.
typedef struct stream {
    const uint8_t *shared;
    uint8_t *copies;
    size_t size;
} stream;

static const void *unshare(surface_job *job, const void *values, size_t size)
{
    uint8_t *copies =
        values && !failed(job) ? sg_gltf_keep_unset(job->loader, job->surface->index_count, size) : NULL;
    if (copies) job->streams[job->stream_count++] = (stream){values, copies, size};
    return copies;
}

// glTF asks for flat shading, and no tangents, where a file has no normals.
static bool plan_flat_normals(surface_job *job)
{
    enum { ATTRIBUTES = 6 };
    sg_surface *surface = job->surface;
    if (surface->normals) return true;
    job->streams = sg_gltf_scratch(job->loader, ATTRIBUTES + (size_t)job->mesh->morph_count, sizeof(stream));
    if (!job->streams) return false;
    surface->positions = unshare(job, surface->positions, sizeof(sage_vec3));
    for (size_t i = 0; i < 2; i++) surface->uvs[i] = unshare(job, surface->uvs[i], sizeof(sage_vec2));
    surface->colors = unshare(job, surface->colors, sizeof(sage_vec4));
    surface->joints = unshare(job, surface->joints, 4 * sizeof(uint16_t));
    surface->weights = unshare(job, surface->weights, sizeof(sage_vec4));
    surface->tangents = NULL;
    for (size_t i = 0; i < job->mesh->morph_count; i++)
        job->morphs[i] = (sg_morph){.positions = unshare(job, job->morphs[i].positions, sizeof(sage_vec3))};
    surface->normals = job->normals =
        sg_gltf_keep_unset(job->loader, surface->index_count, sizeof *job->normals);
    surface->vertex_count = surface->index_count;
    return !failed(job);
}

static bool make_flat_normals(surface_job *job)
{
    const sage_vec3 *positions = job->surface->positions;
    while (job->streams && next_range(job, job->surface->index_count)) {
        for (const stream *at = job->streams; at < job->streams + job->stream_count; at++)
            for (size_t i = job->from; i < job->to; i++)
                memcpy(at->copies + i * at->size, at->shared + job->indices[i] * at->size, at->size);
        for (size_t i = job->from; i < job->to; i += 3) {
            const sage_vec3 normal =
                sage_vec3_normalize(sage_vec3_cross(sage_vec3_sub(positions[i + 1], positions[i]),
                                                    sage_vec3_sub(positions[i + 2], positions[i])));
            for (size_t corner = i; corner < i + 3; corner++) {
                job->normals[corner] = sage_vec3_length(normal) > 0.5F ? normal : (sage_vec3){0, 1, 0};
                job->indices[corner] = (uint32_t)corner;
            }
        }
        job->loader->work += 3 * (job->stream_count + 1) * (job->to - job->from);
    }
    return !failed(job);
}

static bool measure_surface(surface_job *job)
{
    sg_surface *surface = job->surface;
    while (next_range(job, surface->index_count))
        for (size_t i = job->from; i < job->to; i++)
            surface->bounds = sage_bounds_add_point(surface->bounds, surface->positions[surface->indices[i]]);
    return !failed(job);
}

static void begin_surface(surface_job *job)
{
    const cgltf_data *data = job->loader->data;
    const cgltf_material *material = job->source->material;
    *job->surface = (sg_surface){
        .material =
            &job->loader->materials[material ? (size_t)(material - data->materials) : data->materials_count],
        .vertex_count = (uint32_t)attribute(job->source, "POSITION")->count,
        .bounds = sage_bounds_empty()};
}

static bool (*const passes[])(surface_job *job) = {
    read_attributes, read_colors,       read_skinning,     read_morphs,     read_corners,
    make_triangles,  plan_flat_normals, make_flat_normals, measure_surface,
};

static bool build_surface(surface_job *job)
{
    for (; job->pass < SAGE_COUNT(passes); job->pass++, job->done = 0)
        if (!passes[job->pass](job)) return false;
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

static bool begin_mesh(sg_gltf *loader, const cgltf_mesh *source, sage_mesh *mesh, size_t index)
{
    sg_surface *surfaces = sg_gltf_keep(loader, source->primitives_count, sizeof *surfaces);
    mesh->name = sg_gltf_name(loader, source->name, "mesh", index);
    mesh->surfaces = surfaces;
    mesh->bounds = sage_bounds_empty();
    if (!surfaces || !mesh->name || !read_morph_defaults(loader, source, mesh) ||
        !sg_gltf_read_extras(loader, source->extras, &mesh->extras) ||
        !(loader->job = sg_gltf_scratch(loader, 1, sizeof *loader->job)))
        return false;
    *loader->job = (surface_job){.surfaces = surfaces, .all_skinned = true};
    return true;
}

static bool build_primitive(sg_gltf *loader, const cgltf_primitive *source, size_t index)
{
    sage_mesh *mesh = &loader->meshes[index];
    surface_job *job = loader->job;
    if (!has_faces(source))
        return sg_gltf_warn(
            loader, "mesh \"%s\" has points or lines, which are left out; only faces are drawn", mesh->name);
    if (job->source != source) {
        *job = (surface_job){.loader = loader,
                             .surfaces = job->surfaces,
                             .all_skinned = job->all_skinned,
                             .primitive = job->primitive,
                             .source = source,
                             .mesh = mesh,
                             .surface = &job->surfaces[mesh->surface_count]};
        begin_surface(job);
    }
    if (!build_surface(job)) return false;
    if (job->surface->index_count == 0) return true;
    mesh->surface_count++;
    mesh->triangle_count += job->surface->index_count / 3;
    mesh->bounds = sage_bounds_union(mesh->bounds, job->surface->bounds);
    job->all_skinned = job->all_skinned && job->joints_needed;
    if (job->joints_needed > loader->joints_needed[index]) loader->joints_needed[index] = job->joints_needed;
    return true;
}

bool sg_gltf_build_mesh(sg_gltf *loader, size_t index)
{
    const cgltf_mesh *source = &loader->data->meshes[index];
    if (!loader->job && !begin_mesh(loader, source, &loader->meshes[index], index)) return false;
    surface_job *job = loader->job;
    for (; job->primitive < source->primitives_count; job->primitive++) {
        if (build_primitive(loader, &source->primitives[job->primitive], index)) continue;
        const size_t pass_count = SAGE_COUNT(passes);
        const float passed = ((float)job->pass + loader->part) / (float)pass_count;
        loader->part = ((float)job->primitive + passed) / (float)source->primitives_count;
        return false;
    }
    if (!job->all_skinned) loader->joints_needed[index] = 0;
    loader->job = NULL;
    return true;
}
