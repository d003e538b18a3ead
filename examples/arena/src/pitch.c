// The level, built from primitives so that the game needs no files.
#include "arena.h"

#define CORNER 3.0F
#define GOAL_DEPTH 2.6F
#define MAX_PARTS 16

// Keeps the first failure, so that the code below can read as a list.
typedef struct {
    sage_scene *scene;
    sage_mesh_source *meshes;
    sage_error *error;
    sage_status status;
} Builder;

typedef struct {
    const char *mesh;
    sage_vec3 at, size;
    uint32_t color;
    float yaw;
} Part;

static sage_mat4 matrix_of(Part part)
{
    return sage_transform_matrix(&(sage_transform){part.at, sage_quat_from_euler(part.yaw, 0, 0), part.size});
}

static sage_instance instance_of(const Builder *b, Part part)
{
    sage_instance instance = *sage_mesh_source_find(b->meshes, part.mesh, &(size_t){0});
    instance.matrix = matrix_of(part);
    instance.tint = part.color << 8 | 0xFF;
    return instance;
}

static void show(Builder *b, const char *mesh, sage_vec3 at, sage_vec3 size, uint32_t color, float yaw)
{
    const sage_instance instance = instance_of(b, (Part){mesh, at, size, color, yaw});
    if (!b->status) b->status = sage_scene_add_instance(b->scene, &instance, b->error);
}

static void block(Builder *b, sage_vec3 at, sage_vec3 size, float yaw)
{
    const sage_collider collider = {
        .shape = {.size = size, .center = at, .rotation = sage_quat_from_euler(yaw, 0, 0)}};
    if (!b->status) b->status = sage_scene_add_collider(b->scene, &collider, NULL, b->error);
}

// Low to see over, and solid up to the ceiling.
static void wall(Builder *b, float x, float z, float length, float yaw, uint32_t color)
{
    block(b, (sage_vec3){x, 5, z}, (sage_vec3){length, 10, 0.8F}, yaw);
    show(b, "box", (sage_vec3){x, 0.4F, z}, (sage_vec3){length, 0.8F, 0.8F}, 0x27304A, yaw);
    show(b, "box", (sage_vec3){x, 0.86F, z}, (sage_vec3){length, 0.14F, 0.5F}, color, yaw);
}

static void paint(Builder *b, float x, float z, float length, float width, float yaw)
{
    show(b, "plane", (sage_vec3){x, 0.02F, z}, (sage_vec3){length, 1, width}, 0xE6F5EA, yaw);
}

static void place(Builder *b, const char *class_name, const char *id, const sage_override *overrides)
{
    const sage_placement placement = {.class_name = class_name, .id = id, .overrides = overrides};
    if (!b->status) b->status = sage_scene_add_entity(b->scene, &placement, b->error);
}

static void put(Builder *b, const char *class_name, const char *id, sage_vec3 at)
{
    place(b, class_name, id, (const sage_override[])SAGE_LIST(SAGE_WITH(sage_node, position, at)));
}

static void name_mesh(Builder *b, const char *name, const Part *parts, size_t count)
{
    sage_instance instances[MAX_PARTS];
    for (size_t i = 0; i < count; i++) instances[i] = instance_of(b, parts[i]);
    if (!b->status) b->status = sage_mesh_source_add(b->meshes, name, instances, count, b->error);
}

static void make_meshes(Builder *b)
{
    static const Part player[] = {
        {"sphere", {0, 0.05F, 0}, {1.25F, 1.3F, 1.25F}, 0xFFFFFF, 0},
        {"cylinder", {0, -0.3F, 0}, {1.45F, 0.3F, 1.45F}, 0x606060, 0},
        {"sphere", {0, 0.3F, -0.3F}, {0.85F, 0.5F, 0.65F}, 0x141414, 0},
        {"cone", {0, 0.8F, 0.15F}, {0.3F, 0.5F, 0.3F}, 0xFFFFFF, 0},
    };
    static const Part crate[] = {
        {"box", {0, 0, 0}, {1.16F, 1.16F, 1.16F}, 0xD9A05B, 0},
        {"box", {0, 0, 0}, {1.2F, 1.2F, 0.22F}, 0x7A4A26, 0},
        {"box", {0, 0, 0}, {0.22F, 1.21F, 1.21F}, 0x7A4A26, 0},
    };
    // A dark patch shows at each corner of an icosahedron.
    Part ball[13] = {{"sphere", {0, 0, 0}, {1.6F, 1.6F, 1.6F}, 0xFFFFFF, 0}};
    for (int i = 0; i < 12; i++) {
        const float corner[] = {0, i & 1 ? 0.15F : -0.15F, i & 2 ? 0.243F : -0.243F};
        const sage_vec3 at = {corner[i / 4], corner[(i / 4 + 1) % 3], corner[(i / 4 + 2) % 3]};
        ball[i + 1] = (Part){"sphere", at, {1.09F, 1.09F, 1.09F}, 0x1B2033, 0};
    }
    name_mesh(b, "player", player, SAGE_COUNT(player));
    name_mesh(b, "crate", crate, SAGE_COUNT(crate));
    name_mesh(b, "ball", ball, SAGE_COUNT(ball));
}

static void build_stand(Builder *b, float end, uint32_t color)
{
    for (int row = 0; row < 4; row++) {
        const float y = 0.5F + 0.6F * (float)row;
        const float z = -HALF_WIDTH - 2.4F - 1.2F * (float)row;
        show(b, "box", (sage_vec3){end * 8.4F, y / 2, z}, (sage_vec3){15.4F, y, 1.2F}, 0x323C5C, 0);
        for (int seat = 0; seat < 18; seat++) {
            const uint64_t luck = sage_hash_u64(color, (uint64_t)row * 18 + (uint64_t)seat) % 8;
            const sage_vec3 at = {end * (1.3F + 0.84F * (float)seat), y + 0.4F, z};
            if (luck > 1)
                show(b, "capsule", at, (sage_vec3){0.55F, 0.45F, 0.55F}, luck > 3 ? color : 0xF4E9D0, 0);
        }
    }
}

// `end` is the sign of X.
static void build_half(Builder *b, float end, Team team)
{
    const uint32_t color = color_of(team);
    const float across = SAGE_PI_F / 2;
    const float line = end * HALF_LENGTH;
    for (int i = 0; i < 2; i++) {
        const float side = i ? 1.0F : -1.0F;
        const float beside_goal = HALF_WIDTH - HALF_GOAL;
        wall(b, line / 2, side * (HALF_WIDTH + 0.4F), HALF_LENGTH, 0, color);
        wall(b, line + end * 0.4F, side * (HALF_GOAL + 0.4F + beside_goal / 2), beside_goal + 0.8F, across,
             color);
        wall(b, line - end * (CORNER / 2 - 0.3F), side * (HALF_WIDTH - CORNER / 2 + 0.3F), CORNER * 1.5F,
             end * side * across / 2, color);
        wall(b, line + end * (GOAL_DEPTH / 2 + 0.8F), side * (HALF_GOAL + 0.4F), GOAL_DEPTH, 0, color);
        show(b, "cylinder", (sage_vec3){line, 1.4F, side * (HALF_GOAL + 0.2F)}, (sage_vec3){0.3F, 2.8F, 0.3F},
             0xFFFFFF, 0);
        paint(b, line - end * 2, side * 4.5F, 4, 0.14F, 0);
    }
    wall(b, line + end * (GOAL_DEPTH + 0.4F), 0, 2 * HALF_GOAL, across, color);
    show(b, "box", (sage_vec3){line, 2.8F, 0}, (sage_vec3){0.3F, 0.3F, 2 * HALF_GOAL + 0.7F}, 0xFFFFFF, 0);
    show(b, "plane", (sage_vec3){line + end * GOAL_DEPTH / 2, 0.01F, 0},
         (sage_vec3){GOAL_DEPTH, 1, 2 * HALF_GOAL}, color, 0);
    paint(b, line - end * 4, 0, 0.14F, 9.14F, 0);
    for (int i = 0; i < 5; i++) {
        const sage_vec3 at = {line * (0.1F + 0.2F * (float)i), 0, 0};
        const sage_vec3 size = {HALF_LENGTH / 5, 1, 2 * HALF_WIDTH};
        show(b, "plane", at, size, (i % 2 == 0) == (team == RED) ? 0x2F8F57 : 0x28804D, 0);
    }
    build_stand(b, end, color);

    static const sage_vec3 crates[] = {
        {0.65F, 0.6F, 6}, {-0.65F, 0.6F, 6}, {0, 1.8F, 6}, {6.5F, 0.6F, 6.5F}, {6.5F, 0.6F, -6.5F}};
    for (size_t i = 0; i < SAGE_COUNT(crates); i++)
        put(b, "Crate", NULL, (sage_vec3){end * crates[i].x, crates[i].y, end * crates[i].z});
    const sage_light lamp = {.position = {line + end, 2.2F, 0},
                             .color = team == RED ? (sage_vec3){1, 0.15F, 0.1F} : (sage_vec3){0.1F, 0.4F, 1},
                             .intensity = 45,
                             .range = 11};
    if (!b->status) b->status = sage_scene_add_light(b->scene, &lamp, b->error);
}

static sage_look evening(void)
{
    sage_look look = sage_look_default();
    look.environment.sun = (sage_sun){{-0.5F, -0.8F, -0.35F}, {1, 0.93F, 0.82F}, 2.6F};
    look.environment.ambient = 0.7F;
    look.environment.shadow_distance = 70;
    look.post_processing.vignette = 0.35F;
    return look;
}

static sage_status build(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state;
    (void)progress;
    Builder *b = &(Builder){sage_level_scene(level), sage_level_meshes(level), error, SAGE_OK};
    const sage_look look = evening();
    // Tight limits keep a room small.
    const sage_physics_settings physics = {.max_bodies = 64};
    if (sage_scene_set_look(b->scene, &look, error) || sage_scene_set_physics(b->scene, &physics, error))
        return error->status;

    make_meshes(b);
    place(b, "Match", "match", NULL);
    put(b, "Ball", "ball", (sage_vec3){0, 3, 0});
    block(b, (sage_vec3){0, -1, 0}, (sage_vec3){60, 2, 40}, 0);
    block(b, (sage_vec3){0, 10, 0}, (sage_vec3){60, 2, 40}, 0);
    show(b, "plane", (sage_vec3){0, -0.02F, 0}, (sage_vec3){400, 1, 400}, 0x161C30, 0);
    paint(b, 0, 0, 0.14F, 2 * HALF_WIDTH, 0);
    for (int i = 0; i < 40; i++) {
        const float angle = (float)i * SAGE_PI_F / 20;
        paint(b, 3 * sage_sinf(angle), 3 * sage_cosf(angle), 0.49F, 0.14F, angle);
    }
    build_half(b, -1, RED);
    build_half(b, 1, BLUE);
    return b->status;
}

const sage_level_class pitch = {.name = "pitch", .load = build};
