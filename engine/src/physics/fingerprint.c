// Tells builds of Jolt apart by what they compute. Version numbers cannot, since compiler flags matter too.
#include "physics/loading.h"
#include "physics/physics.h"
#include "physics/seam.h"

#include <stdatomic.h>

#define DT (1.0F / 60)
enum { STEPS = 48, MAX_CONTACTS = 64 };
// Each has the shape of its own number.
enum { FLOOR, CRATE, BALL, PEG, ROCK, DOOR, PADDLE, CHARACTER, BODIES };

static const sage_vec3 points[] = {
    // A floor that is bent along its diagonal.
    {-8, 0, -8},
    {-8, 0.3F, 8},
    {8, 0, 8},
    {8, 0.2F, -8},
    // A rock.
    {-0.4F, -0.3F, -0.2F},
    {0.5F, -0.2F, -0.3F},
    {0, -0.3F, 0.5F},
    {0.1F, 0.4F, 0},
    {-0.3F, 0.2F, 0.3F},
};
static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};

static const sg_seam_part shapes[BODIES] = {
    [FLOOR] = {.kind = SG_SEAM_MESH, .point_count = 4, .index_count = 6},
    [CRATE] = {.kind = SG_SEAM_BOX, .half = {0.5F, 0.3F, 0.4F}, .convex_radius = 0.05F},
    [BALL] = {.kind = SG_SEAM_SPHERE, .half = {.x = 0.3F}},
    [PEG] = {.kind = SG_SEAM_CYLINDER, .half = {0.25F, 0.3F, 0}, .convex_radius = 0.05F},
    [ROCK] = {.kind = SG_SEAM_HULL, .convex_radius = 0.05F, .first_point = 4, .point_count = 5},
    [DOOR] = {.kind = SG_SEAM_BOX, .half = {0.6F, 0.05F, 0.4F}, .convex_radius = 0.02F},
    [PADDLE] = {.kind = SG_SEAM_BOX, .half = {0.8F, 0.2F, 0.1F}},
    [CHARACTER] = {.kind = SG_SEAM_CAPSULE, .half = {0.3F, 0.5F, 0}, .position = {.y = 0.8F}},
};
// A pile that topples, a door that swings down on it, and a paddle and a character that push into it.
static const sage_vec3 places[BODIES] = {
    [CRATE] = {0, 0.6F, 0},         [BALL] = {0.2F, 1.4F, 0.1F}, [PEG] = {-0.7F, 1.3F, 0.2F},
    [ROCK] = {0.1F, 2.2F, -0.2F},   [DOOR] = {1.9F, 1.2F, 0},    [PADDLE] = {0, 0.5F, 0.9F},
    [CHARACTER] = {0, 0.2F, -1.6F},
};

static bool build(sg_seam *seam)
{
    sg_seam_body bodies[BODIES];
    for (uint32_t i = 0; i < BODIES; i++) {
        sg_seam_part part = shapes[i];
        part.rotation = sage_quat_identity();
        sg_seam_shape *shape;
        if (sg_seam_build_shape(&part, 1, points, indices, &shape)) return false;
        sg_seam_set_shape(seam, i, shape, &(sage_vec3){0});
        sg_seam_release_shape(shape);
        const bool tumbles = i >= CRATE && i <= ROCK;
        bodies[i] = (sg_seam_body){.id = i,
                                   .shape = i,
                                   .motion = SG_SEAM_DYNAMIC,
                                   .layers = 1,
                                   .mask = 1,
                                   .position = places[i],
                                   .rotation = sage_quat_identity(),
                                   .angular_velocity = {tumbles ? 1.5F : 0, 0, tumbles ? (float)i : 0},
                                   .mass = (float)(1 + i),
                                   .friction = 0.5F,
                                   .restitution = 0.2F,
                                   .linear_damping = 0.05F,
                                   .angular_damping = 0.05F,
                                   .gravity_scale = 1,
                                   .strength = 100,
                                   .max_slope = 0.8F,
                                   .support_height = 0.3F};
    }
    bodies[FLOOR].motion = SG_SEAM_STATIC;
    bodies[PADDLE].motion = SG_SEAM_KINEMATIC;
    bodies[CHARACTER].motion = SG_SEAM_CHARACTER;
    bodies[BALL].velocity.y = -30;
    sg_seam_add_bodies(seam, bodies, BODIES);
    const sg_seam_joint hinge = {.keep = SG_SEAM_NONE,
                                 .kind = SG_SEAM_HINGE,
                                 .first = {SG_SEAM_NONE, {1.3F, 1.2F, 0}, {0, 0, 1}, {0, 1, 0}},
                                 .second = {DOOR, {-0.6F, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                 .min = -3,
                                 .max = 3,
                                 .strength = 1};
    sg_seam_set_joints(seam, &hinge, 1);
    return true;
}

static uint64_t fold_vector(uint64_t hash, sage_vec3 vector)
{
    return sage_hash_value(hash, &sage_type_of_sage_vec3, &vector);
}

// Builds of Jolt are known to differ in the spin that they work out for a slow turn.
static void move_paddle(sg_seam *seam, int step)
{
    const float time = (float)(step + 1) * DT;
    const sg_seam_command move = {.kind = SG_SEAM_MOVE_KINEMATIC,
                                  .body = PADDLE,
                                  .vector = sage_vec3_add(places[PADDLE], (sage_vec3){0, 0, -time}),
                                  .second = {.x = DT},
                                  .rotation = sage_quat_normalize((sage_quat){0, time / 6, 0, 1})};
    sg_seam_run(seam, &move, 1);
}

// Hits come in any order, so their hashes are summed.
static uint64_t fold_casts(sg_seam *seam, uint64_t hash)
{
    sg_seam_query cast = {.shape = BALL,
                          .mask = 1,
                          .position = {0.1F, 5, 0.05F},
                          .rotation = sage_quat_identity(),
                          .travel = {0.2F, -6, -0.3F}};
    for (cast.kind = SG_SEAM_RAY; cast.kind <= SG_SEAM_SHAPE_CAST; cast.kind++) {
        sg_seam_hit hits[MAX_CONTACTS];
        const uint32_t count = sg_seam_find(seam, &cast, 1, hits, MAX_CONTACTS);
        for (uint32_t i = 0; i < count && i < MAX_CONTACTS; i++)
            hash += fold_vector(cast.kind, hits[i].point);
    }
    return hash;
}

static uint64_t run(sg_seam *seam)
{
    sg_seam_motion motions[BODIES];
    sg_seam_slide slide = {.character = CHARACTER,
                           .flags = SG_SEAM_PUSHES,
                           .position = places[CHARACTER],
                           .velocity = {0.2F, -1, 2},
                           .seconds = DT};
    uint64_t hash = 0;
    for (int step = 0; step < STEPS; step++) {
        sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
        sg_seam_slide_character(seam, &slide, touches);
        sg_seam_report report;
        move_paddle(seam, step);
        sg_seam_step(seam, DT, motions, &report);
        hash = fold_vector(hash, slide.position);
    }
    for (uint32_t body = CRATE; body < CHARACTER; body++) {
        sg_seam_motion motion = {.body = body};
        sg_seam_read_bodies(seam, &motion, 1);
        hash = sage_hash_value(fold_vector(hash, motion.position), &sage_type_of_sage_quat, &motion.rotation);
        hash = fold_vector(fold_vector(hash, motion.velocity), motion.angular_velocity);
    }
    hash = fold_casts(seam, hash);
    return hash ? hash : 1;
}

static uint64_t find_fingerprint(void)
{
    // Threads that race here store the same number.
    static _Atomic uint64_t known;
    uint64_t fingerprint = atomic_load(&known);
    if (fingerprint) return fingerprint;
    const sg_seam_desc desc = {.gravity = {.y = -10},
                               .max_bodies = BODIES,
                               .max_contacts = MAX_CONTACTS,
                               .level_bodies = 1,
                               .threads = 1};
    sg_seam *seam = sg_seam_create(&desc);
    if (!seam) return 0;
    if (build(seam)) atomic_store(&known, fingerprint = run(seam));
    sg_seam_destroy(seam);
    return fingerprint;
}

uint64_t sg_physics_fingerprint(const sg_physics *physics)
{
    return physics ? find_fingerprint() : 0;
}

void sg_physics_warm_up(const sage_schema *schema)
{
    if (sg_physics_has_classes(schema) && sg_load_jolt(false) == SG_JOLT_READY) find_fingerprint();
}
