// The built-in meshes. Their vertices are the same on every target, so colliders can be fitted to them.
#include "assets/model.h"

#include <sage/bytes.h>

#include <string.h>

enum { SEGMENTS = 32, ARC_STEPS = 8, MOST_RINGS = 2 * (ARC_STEPS + 1) };

typedef struct geometry {
    sage_vec3 positions[MOST_RINGS * (SEGMENTS + 1)];
    sage_vec3 normals[MOST_RINGS * (SEGMENTS + 1)];
    sage_vec2 uvs[MOST_RINGS * (SEGMENTS + 1)];
    uint32_t indices[MOST_RINGS * SEGMENTS * 6];
    uint32_t vertex_count, index_count;
} geometry;

static void add_vertex(geometry *mesh, sage_vec3 position, sage_vec3 normal, sage_vec2 uv)
{
    mesh->positions[mesh->vertex_count] = position;
    mesh->normals[mesh->vertex_count] = normal;
    mesh->uvs[mesh->vertex_count++] = uv;
}

static void add_triangle(geometry *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->indices[mesh->index_count++] = a;
    mesh->indices[mesh->index_count++] = b;
    mesh->indices[mesh->index_count++] = c;
}

static void add_square(geometry *mesh, sage_vec3 normal, sage_vec3 up, float distance)
{
    const sage_vec3 right = sage_vec3_cross(up, normal), centre = sage_vec3_scale(normal, distance);
    const sage_vec2 corners[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const uint32_t first = mesh->vertex_count;
    for (size_t i = 0; i < SAGE_COUNT(corners); i++) {
        const sage_vec3 across = sage_vec3_add(sage_vec3_scale(right, corners[i].x - 0.5F),
                                               sage_vec3_scale(up, 0.5F - corners[i].y));
        add_vertex(mesh, sage_vec3_add(centre, across), normal, corners[i]);
    }
    add_triangle(mesh, first, first + 1, first + 2);
    add_triangle(mesh, first, first + 2, first + 3);
}

static void make_box(geometry *mesh)
{
    const sage_vec3 normals[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}, {0, -1, 0}};
    for (size_t i = 0; i < SAGE_COUNT(normals); i++)
        add_square(mesh, normals[i], i < 4 ? (sage_vec3){0, 1, 0} : (sage_vec3){0, 0, -1}, 0.5F);
}

static void make_plane(geometry *mesh)
{
    add_square(mesh, (sage_vec3){0, 1, 0}, (sage_vec3){0, 0, -1}, 0);
}

// A point of an outline that is turned about Y: x is its distance from the axis.
typedef struct ring {
    sage_vec2 point, normal;
} ring;

// Rings go from top to bottom.
static void revolve(geometry *mesh, const ring *rings, uint32_t count)
{
    const uint32_t first = mesh->vertex_count;
    for (uint32_t r = 0; r < count; r++) {
        const sage_vec2 point = rings[r].point, normal = rings[r].normal;
        for (uint32_t s = 0; s <= SEGMENTS; s++) {
            const double angle = 2 * SAGE_PI * (s % SEGMENTS) / SEGMENTS;
            const float x = (float)sage_sin(angle), z = (float)sage_cos(angle);
            add_vertex(mesh, (sage_vec3){x * point.x, point.y, z * point.x},
                       (sage_vec3){x * normal.x, normal.y, z * normal.x},
                       (sage_vec2){(float)s / SEGMENTS, (float)r / (float)(count - 1)});
            if (r == 0 || s == 0) continue;
            const uint32_t below = first + r * (SEGMENTS + 1) + s, above = below - (SEGMENTS + 1);
            if (point.x > 0) add_triangle(mesh, above - 1, below - 1, below);
            if (rings[r - 1].point.x > 0) add_triangle(mesh, above - 1, below, above);
        }
    }
}

// Two half spheres, with their centres `reach` above and below the origin.
static void make_round(geometry *mesh, float reach)
{
    ring rings[MOST_RINGS];
    const uint32_t count = reach > 0 ? MOST_RINGS : MOST_RINGS - 1; // a sphere has one equator
    for (uint32_t i = 0; i <= ARC_STEPS; i++) {
        const double angle = SAGE_PI / 2 * i / ARC_STEPS;
        const float out = (float)sage_sin(angle), up = i == ARC_STEPS ? 0 : (float)sage_cos(angle);
        rings[i] = (ring){{out / 2, reach + up / 2}, {out, up}};
        rings[count - 1 - i] = (ring){{out / 2, -reach - up / 2}, {out, -up}};
    }
    revolve(mesh, rings, count);
}

static void make_sphere(geometry *mesh)
{
    make_round(mesh, 0);
}

static void make_capsule(geometry *mesh)
{
    make_round(mesh, 0.5F);
}

static void add_base(geometry *mesh)
{
    revolve(mesh, (const ring[]){{{0.5F, -0.5F}, {0, -1}}, {{0, -0.5F}, {0, -1}}}, 2);
}

static void make_cylinder(geometry *mesh)
{
    revolve(mesh, (const ring[]){{{0, 0.5F}, {0, 1}}, {{0.5F, 0.5F}, {0, 1}}}, 2);
    revolve(mesh, (const ring[]){{{0.5F, 0.5F}, {1, 0}}, {{0.5F, -0.5F}, {1, 0}}}, 2);
    add_base(mesh);
}

static void make_cone(geometry *mesh)
{
    const sage_vec2 slope = {2 / sqrtf(5), 1 / sqrtf(5)};
    revolve(mesh, (const ring[]){{{0, 0.5F}, slope}, {{0.5F, -0.5F}, slope}}, 2);
    add_base(mesh);
}

typedef struct primitive {
    const char *name;
    void (*make)(geometry *mesh);
} primitive;

static const primitive primitives[] = {{"box", make_box},         {"sphere", make_sphere},
                                       {"capsule", make_capsule}, {"cylinder", make_cylinder},
                                       {"cone", make_cone},       {"plane", make_plane}};

static const primitive *find_primitive(const char *name)
{
    for (size_t i = 0; name && i < SAGE_COUNT(primitives); i++)
        if (strcmp(primitives[i].name, name) == 0) return &primitives[i];
    return NULL;
}

bool sg_model_is_primitive(const char *name)
{
    return find_primitive(name) != NULL;
}

typedef struct parts {
    geometry geometry;
    sg_material material;
    sg_surface surface;
    sage_mesh mesh;
    sage_model_node node;
} parts;

static void assemble(sage_model *model, parts *made)
{
    const geometry *shape = &made->geometry;
    sage_bounds bounds = sage_bounds_empty();
    for (uint32_t i = 0; i < shape->vertex_count; i++)
        bounds = sage_bounds_add_point(bounds, shape->positions[i]);
    made->material = sg_material_default();
    made->material.base_color = (sage_vec4){1, 1, 1, 1};
    made->material.self_lit = true;
    made->surface = (sg_surface){.material = &made->material,
                                 .vertex_count = shape->vertex_count,
                                 .index_count = shape->index_count,
                                 .indices = shape->indices,
                                 .positions = shape->positions,
                                 .normals = shape->normals,
                                 .uvs = {shape->uvs},
                                 .bounds = bounds};
    made->mesh = (sage_mesh){.name = model->path,
                             .surfaces = &made->surface,
                             .surface_count = 1,
                             .triangle_count = shape->index_count / 3,
                             .bounds = bounds};
    made->node = (sage_model_node){.name = model->path,
                                   .parent = SAGE_NO_INDEX,
                                   .local = sage_transform_identity(),
                                   .world = sage_mat4_identity(),
                                   .mesh = &made->mesh};
    model->hash = sage_hash_string(0, model->path);
    model->nodes = &made->node;
    model->meshes = &made->mesh;
    model->materials = &made->material;
    model->node_count = model->scene_node_count = model->mesh_count = model->material_count = 1;
}

const sage_model *sg_model_create_primitive(const char *name, const sage_allocator *allocator,
                                            sage_error *error)
{
    const primitive *kind = find_primitive(name);
    if (!kind) {
        sage_error_set(
            error, SAGE_ERROR_NOT_FOUND,
            "there is no primitive \"%s\"; there are box, sphere, capsule, cylinder, cone and plane",
            name ? name : "");
        return NULL;
    }
    sg_model *model = sg_model_create(name, allocator);
    parts *made = model ? sg_arena_allocate(&model->arena, &model->allocator, 1, sizeof *made) : NULL;
    if (made) {
        kind->make(&made->geometry);
        assemble(&model->view, made);
        if (sg_model_finish(model)) return &model->view;
    }
    if (model) sage_model_release(&model->view);
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the primitive \"%s\"", name);
    return NULL;
}
