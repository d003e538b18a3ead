// Draws colliders, triggers and rays as lines in the world.
#include "debug/tools.h"
#include "physics/physics.h"

#include <string.h>

enum { SEGMENTS = 24, MOST_EDGES = 60000 };

// Level colliders further from the camera than this are left out, and so are edges past MOST_EDGES.
#define REACH 100.0F

typedef struct pen {
    sage_engine *engine;
    sage_mat4 matrix;
    sage_color color;
    size_t edges;
} pen;

static void line(pen *with, sage_vec3 from, sage_vec3 to)
{
    if (with->edges++ < MOST_EDGES)
        sage_draw_line_3d(with->engine->canvas, sage_mat4_point(&with->matrix, from),
                          sage_mat4_point(&with->matrix, to), with->color);
}

static void arc(pen *with, sage_vec3 center, sage_vec3 x, sage_vec3 y, int segments)
{
    sage_vec3 last = sage_vec3_add(center, x);
    for (int i = 1; i <= segments; i++) {
        const float angle = 2 * SAGE_PI_F * (float)i / SEGMENTS;
        const sage_vec3 next = sage_vec3_add(
            center, sage_vec3_add(sage_vec3_scale(x, cosf(angle)), sage_vec3_scale(y, sinf(angle))));
        line(with, last, next);
        last = next;
    }
}

static void box(pen *with, sage_vec3 half)
{
    for (unsigned corner = 0; corner < 8; corner++) {
        const sage_vec3 from = {corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y,
                                corner & 4 ? half.z : -half.z};
        if (!(corner & 1)) line(with, from, (sage_vec3){half.x, from.y, from.z});
        if (!(corner & 2)) line(with, from, (sage_vec3){from.x, half.y, from.z});
        if (!(corner & 4)) line(with, from, (sage_vec3){from.x, from.y, half.z});
    }
}

// A cylinder, with round ends if `capped`. With no length that is a sphere.
static void tube(pen *with, float radius, float half_length, bool capped)
{
    const sage_vec3 sides[] = {{radius, 0, 0}, {0, 0, radius}, {-radius, 0, 0}, {0, 0, -radius}};
    for (int end = -1; end <= 1; end += 2) {
        const sage_vec3 center = {0, (float)end * half_length, 0};
        arc(with, center, sides[0], sides[1], SEGMENTS);
        for (int i = 0; capped && i < 2; i++)
            arc(with, center, sides[i], (sage_vec3){0, (float)end * radius, 0}, SEGMENTS / 2);
    }
    for (size_t i = 0; half_length > 0 && i < SAGE_COUNT(sides); i++)
        line(with, (sage_vec3){sides[i].x, -half_length, sides[i].z},
             (sage_vec3){sides[i].x, half_length, sides[i].z});
}

// A hull given as bare points shows as a cross on each.
static void geometry(pen *with, const sage_geometry *mesh)
{
    for (uint32_t i = 0; mesh && i < mesh->index_count && with->edges < MOST_EDGES; i++)
        line(with, mesh->points[mesh->indices[i]], mesh->points[mesh->indices[i % 3 == 2 ? i - 2 : i + 1]]);
    static const sage_vec3 arms[] = {{0.05F, 0, 0}, {0, 0.05F, 0}, {0, 0, 0.05F}};
    for (uint32_t i = 0; mesh && !mesh->index_count && i < 3 * mesh->point_count && with->edges < MOST_EDGES;
         i++)
        line(with, sage_vec3_sub(mesh->points[i / 3], arms[i % 3]),
             sage_vec3_add(mesh->points[i / 3], arms[i % 3]));
}

static void shape(pen *with, const sage_mat4 *parent, const sage_shape *drawn,
                  const sage_compound_state *compound)
{
    const sage_transform local = {drawn->center, sage_quat_normalize(drawn->rotation), {1, 1, 1}};
    const sage_mat4 own = sage_transform_matrix(&local), whole = sage_mat4_mul(parent, &own);
    const sage_vec3 size = sage_vec3_length(drawn->size) > 0 ? drawn->size : (sage_vec3){1, 1, 1};
    const float radius = sage_maxf(size.x, size.z) / 2;
    with->matrix = whole;
    switch (drawn->kind) {
    case SAGE_SHAPE_BOX: box(with, sage_vec3_scale(size, 0.5F)); break;
    case SAGE_SHAPE_SPHERE: tube(with, sage_maxf(radius, size.y / 2), 0, true); break;
    case SAGE_SHAPE_CAPSULE: tube(with, radius, sage_maxf(size.y / 2 - radius, 0), true); break;
    case SAGE_SHAPE_CYLINDER: tube(with, radius, size.y / 2, false); break;
    case SAGE_SHAPE_HULL:
    case SAGE_SHAPE_MESH:
        geometry(with, sg_world_find_geometry(sg_world_of(with->engine->bound), drawn->geometry));
        break;
    case SAGE_SHAPE_COMPOUND:
        for (uint32_t i = 0; compound && i < compound->count && i < SAGE_MAX_SHAPE_PARTS; i++)
            shape(with, &whole, &compound->parts[i], NULL);
        break;
    }
}

static void entity_shape(pen *with, sage_entity entity, const sage_shape *drawn, uint32_t rgb)
{
    const sage_transform transform = sage_engine_drawn_transform(with->engine, entity);
    const sage_mat4 matrix = sage_transform_matrix(&transform);
    with->color = sage_rgb(rgb);
    shape(with, &matrix, drawn, SAGE_GET(entity, sage_compound));
}

static void moving_colliders(pen *with, sage_sim *sim)
{
    SAGE_EACH (entity, sim, .behavior = &sage_body) {
        if (!sage_entity_is_enabled(entity, &sage_body)) continue;
        const sage_body_state *body = SAGE_GET(entity, sage_body);
        entity_shape(with, entity, &body->shape,
                     body->motion != SAGE_MOTION_DYNAMIC ? 0x59A5FF
                     : body->asleep                      ? 0x2E8B57
                                                         : 0x4DFF88);
    }
    SAGE_EACH (entity, sim, .behavior = &sage_character) {
        if (!sage_entity_is_enabled(entity, &sage_character)) continue;
        const sg_capsule capsule = sg_character_capsule(SAGE_GET(entity, sage_character));
        sage_transform upright = sage_transform_identity();
        upright.position = sage_engine_drawn_transform(with->engine, entity).position;
        upright.position.y += capsule.feet + capsule.height / 2;
        with->matrix = sage_transform_matrix(&upright);
        with->color = sage_rgb(0xFF7AF5);
        tube(with, capsule.radius, sage_maxf(capsule.height / 2 - capsule.radius, 0), true);
    }
}

static void level_colliders(pen *with, const sage_scene *scene)
{
    size_t count = 0;
    const sage_collider *colliders = scene ? sage_scene_colliders(scene, &count) : NULL;
    const sage_vec3 eye = sage_engine_camera(with->engine).position;
    with->color = sage_rgb(0xD0D8E0);
    for (size_t i = 0; i < count && with->edges < MOST_EDGES; i++) {
        sage_mat4 matrix = sage_mat4_identity();
        if (colliders[i].matrix.m[15] != 0) matrix = colliders[i].matrix;
        const sage_vec3 center = sage_mat4_point(&matrix, colliders[i].shape.center);
        const float size = sage_vec3_distance(
            center,
            sage_mat4_point(&matrix, sage_vec3_add(colliders[i].shape.center, colliders[i].shape.size)));
        if (sage_vec3_distance(center, eye) < REACH + size) shape(with, &matrix, &colliders[i].shape, NULL);
    }
}

void sg_shapes_draw(sage_debug *debug)
{
    sage_sim *sim = debug->engine->bound;
    if (!sim) return;
    pen with = {.engine = debug->engine};
    if (debug->shown[SG_SHOW_TRIGGERS]) {
        SAGE_EACH (entity, sim, .behavior = &sage_trigger) {
            if (!sage_entity_is_enabled(entity, &sage_trigger)) continue;
            const sage_trigger_state *trigger = SAGE_GET(entity, sage_trigger);
            entity_shape(&with, entity, &trigger->shape, trigger->count ? 0xFF8C1A : 0xFFE14D);
        }
    }
    if (debug->shown[SG_SHOW_COLLIDERS]) {
        moving_colliders(&with, sim);
        level_colliders(&with, sage_world_scene(sim));
    }
    if (debug->engine->frame.steps && debug->ray_frame != debug->engine->frame.number) debug->ray_count = 0;
    for (size_t i = 0; debug->shown[SG_SHOW_RAYS] && i < debug->ray_count; i++) {
        const sg_ray_trace *ray = &debug->rays[i];
        sage_draw_line_3d(debug->engine->canvas, ray->from, ray->to,
                          sage_rgb(ray->hit ? 0xFF4D4D : 0x4DE1FF));
        if (ray->hit) sage_draw_sphere_3d(debug->engine->canvas, ray->to, 0.06F, sage_rgb(0xFF4D4D));
    }
}
