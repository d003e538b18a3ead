// Keeps disturbing the world. Every choice comes from the simulation's generator, so a restore repeats it.
// Some calls are refused, such as pushing a static body, and must be on both sides.
#include "parity.h"

#include <string.h>

enum { MOST = 256, CROWD = 90, CYCLE = 400, BUSY = 250 };

SAGE_STRUCT(Director, rock, tray, seen, spawns, despawns, ray_hits, sweep_hits, overlaps, enters, exits,
            begins, ends, sleepers, riders, driven_hinges, driven_sliders, welds, ropes);

typedef struct {
    sage_sim *sim;
    Director *state;
    sage_vec3 at, way;
    int variant; // 0 to 11
} Roll;

static sage_entity any(sage_sim *sim, sage_query query)
{
    sage_id ids[MOST];
    const size_t count = sage_sim_find(sim, query, ids, MOST);
    return sage_sim_entity(sim, count ? ids[sage_random_u32(sim) % (count < MOST ? count : MOST)] : 0);
}

static sage_entity any_with(const Roll *roll, const sage_behavior *behavior)
{
    return any(roll->sim, (sage_query){.behavior = behavior});
}

static sage_entity any_loose(const Roll *roll)
{
    return any(roll->sim, (sage_query){.tag = "loose"});
}

static sage_shape any_shape(const Roll *roll)
{
    const sage_shape shapes[] = {
        SAGE_BOX(0.9F, 0.8F, 0.7F),
        SAGE_SPHERE(0.45F),
        SAGE_CAPSULE(0.25F, 0.9F),
        SAGE_CYLINDER(0.4F, 0.7F),
        {.kind = SAGE_SHAPE_HULL, .geometry = roll->state->rock},
        {.kind = SAGE_SHAPE_MESH, .geometry = roll->state->tray},
        {.size = {0.4F, 1, 0.5F}, .center = {0.2F, 0, 0.1F}, .rotation = {0.6F, 0, 0, 0.8F}},
    };
    return shapes[sage_random_u32(roll->sim) % SAGE_COUNT(shapes)];
}

static void see_vector(Director *state, sage_vec3 vector)
{
    uint32_t words[3];
    memcpy(words, &vector, sizeof words);
    for (size_t i = 0; i < SAGE_COUNT(words); i++) state->seen = sage_hash_u64(state->seen, words[i]);
}

static uint32_t see_hits(Director *state, const sage_hit *hits, size_t count)
{
    for (const sage_hit *hit = hits; hit < hits + count && hit < hits + MOST; hit++) {
        state->seen = sage_hash_u64(sage_hash_u64(state->seen, hit->entity), hit->collider);
        see_vector(state, V(hit->distance, 0, 0));
        see_vector(state, hit->point);
        see_vector(state, hit->normal);
    }
    return (uint32_t)count;
}

static void query(const Roll *roll)
{
    const sage_filter filter = {.mask = roll->variant < 4 ? (uint32_t)roll->variant : 0};
    const sage_ray ray = {roll->at, roll->way, 12};
    const sage_shape shape = any_shape(roll);
    Director *state = roll->state;
    sage_hit hits[MOST];
    state->ray_hits += see_hits(state, hits, sage_physics_cast_ray(roll->sim, ray, filter, hits, MOST));
    state->sweep_hits +=
        see_hits(state, hits, sage_physics_cast_shape(roll->sim, shape, ray, filter, hits, MOST));
    state->overlaps +=
        see_hits(state, hits, sage_physics_overlap(roll->sim, shape, roll->at, filter, hits, MOST));
}

static void spawn(const Roll *roll)
{
    const int variant = roll->variant;
    const sage_shape first = any_shape(roll);
    sage_shape second = any_shape(roll);
    second.center.y += 0.5F;
    sage_entity made;
    if (variant == 0)
        made = SAGE_SPAWN(roll->sim, "Walker", AT(roll->at),
                          SAGE_WITH(sage_character, report_collisions, roll->way.x > 0));
    else if (variant == 1)
        made = SAGE_SPAWN(roll->sim, "Zone", AT(roll->at), SAGE_WITH(sage_trigger, shape, first));
    else if (variant < 4)
        made = SAGE_SPAWN(roll->sim, "Compound", AT(roll->at), SAGE_WITH(sage_compound, count, 3),
                          SAGE_WITH(sage_compound, parts, {first, second, SAGE_BOX(1.2F, 0.2F, 0.2F)}));
    else
        made = SAGE_SPAWN(
            roll->sim, "Body", AT(roll->at), BODY(shape, first), BODY(report_collisions, variant & 1),
            BODY(velocity, sage_vec3_scale(roll->way, variant == 4 ? 60 : 1)),
            BODY(angular_velocity, roll->way), BODY(fixed_rotation, variant == 5),
            BODY(never_sleeps, variant == 6), BODY(restitution, variant == 7 ? 0.6F : 0),
            BODY(gravity_scale, variant == 8 ? 0.4F : 1), BODY(linear_damping, variant == 9 ? 0.8F : 0.05F));
    roll->state->spawns += made.id != 0;
}

static void despawn(const Roll *roll, sage_entity entity)
{
    roll->state->despawns += sage_entity_is_alive(entity);
    sage_entity_despawn(entity);
}

static void tie(const Roll *roll)
{
    const int variant = roll->variant;
    const sage_entity body = any_with(roll, &sage_body);
    const sage_entity other = any_with(roll, &sage_body);
    const sage_joint_kind kind = (sage_joint_kind)(variant % 4);
    const bool rope = kind == SAGE_JOINT_DISTANCE;
    if (!sage_entity_has_tag(body, "loose") || body.id == other.id) return;
    SAGE_SPAWN(roll->sim, "Joint", JOINT(kind, kind), JOINT(body, body.id),
               JOINT(other, variant < 8 ? other.id : 0), JOINT(axis, roll->way),
               JOINT(anchor, {0.1F, 0.2F, 0}), JOINT(collide, roll->way.y > 0),
               JOINT(limited, roll->way.x > 0), JOINT(min, rope ? 0.5F : -0.7F), JOINT(max, rope ? 6 : 0.9F),
               JOINT(friction, roll->way.z > 0 ? 2 : 0), JOINT(strength, variant < 4 ? 0 : 80));
}

static void push(const Roll *roll)
{
    const sage_entity body = any_with(roll, &sage_body);
    const sage_vec3 way = roll->way, point = sage_vec3_add(sage_node_position(body), V(0.1F, 0.2F, 0));
    switch (roll->variant) {
    case 0: sage_body_add_impulse(body, sage_vec3_scale(way, 3)); break;
    case 1: sage_body_add_impulse_at(body, sage_vec3_scale(way, 3), point); break;
    case 2: sage_body_add_angular_impulse(body, way); break;
    case 3: sage_body_add_force_at(body, sage_vec3_scale(way, 200), point); break;
    case 4: sage_body_add_torque(body, sage_vec3_scale(way, 20)); break;
    case 5: sage_body_set_velocity(body, sage_vec3_scale(way, 4)); break;
    case 6: sage_body_set_angular_velocity(body, sage_vec3_scale(way, 4)); break;
    case 7: sage_body_wake(body); break;
    default: SAGE_SET(body, sage_body, asleep, way.x > 0); break;
    }
}

static void change(const Roll *roll)
{
    const sage_entity thing = any_loose(roll);
    const uint32_t bits = sage_random_u32(roll->sim) % 8;
    switch (roll->variant) {
    case 0: SAGE_SET(thing, sage_body, mass, 1 + (float)bits); break;
    case 1: SAGE_SET(thing, sage_body, friction, 0.2F * (float)bits); break;
    case 2:
    case 3: SAGE_SET(thing, sage_body, motion, (sage_motion)(bits % 3)); break;
    case 4: SAGE_SET(thing, sage_body, layers, bits); break;
    case 5: SAGE_SET(thing, sage_body, mask, bits); break;
    case 6: SAGE_SET(any_with(roll, &sage_character), sage_character, mask, bits | 1); break;
    case 7: sage_node_teleport(thing, roll->at, sage_quat_from_axis_angle(roll->way, 1)); break;
    case 8:
        sage_node_set_position(thing,
                               sage_vec3_add(sage_node_position(thing), sage_vec3_scale(roll->way, 0.1F)));
        break;
    case 9: sage_node_set_scale(thing, V(1, 0.7F + 0.1F * (float)bits, 1)); break;
    case 10: sage_node_attach(thing, any_loose(roll), SAGE_KEEP_WORLD); break;
    default: sage_node_detach(thing); break;
    }
}

static void steer(const Roll *roll)
{
    const sage_entity walker = any_with(roll, &sage_character);
    if (roll->variant < 3)
        sage_character_jump(walker, 4);
    else
        sage_character_walk(walker,
                            sage_vec3_scale(sage_vec3_sub(roll->at, sage_node_position(walker)), 0.6F));
}

static void disturb(const Roll *roll)
{
    const bool crowded = sage_sim_find(roll->sim, (sage_query){.tag = "loose"}, NULL, 0) > CROWD;
    const bool tangled = sage_sim_find(roll->sim, (sage_query){.behavior = &sage_joint}, NULL, 0) > CROWD / 6;
    switch (sage_random_int(roll->sim, 0, 11)) {
    case 0:
    case 1: crowded ? despawn(roll, any_loose(roll)) : spawn(roll); break;
    case 2: tangled ? despawn(roll, any_with(roll, &sage_joint)) : tie(roll); break;
    case 3:
        sage_joint_drive(any_with(roll, &sage_joint), (sage_motor)(roll->variant % 3), roll->way.x);
        break;
    case 4:
    case 5: push(roll); break;
    case 6: change(roll); break;
    case 7: steer(roll); break;
    default: break;
    }
}

static void take_stock(const Roll *roll)
{
    Director *state = roll->state;
    SAGE_EACH (each, roll->sim, .behavior = &sage_body) state->sleepers += SAGE_GET(each, sage_body)->asleep;
    SAGE_EACH (each, roll->sim, .behavior = &sage_character)
        state->riders += SAGE_GET(each, sage_character)->ground != 0;
    SAGE_EACH (each, roll->sim, .behavior = &sage_joint) {
        const sage_joint_state *joint = SAGE_GET(each, sage_joint);
        const bool driven = joint->motor != SAGE_MOTOR_OFF && joint->position != 0;
        state->driven_hinges += driven && joint->kind == SAGE_JOINT_HINGE;
        state->driven_sliders += driven && joint->kind == SAGE_JOINT_SLIDER;
        state->welds += joint->tied && joint->kind == SAGE_JOINT_FIXED;
        state->ropes += joint->tied && joint->kind == SAGE_JOINT_DISTANCE;
    }
    const sage_entity fallen = any_loose(roll);
    if (sage_node_position(fallen).y < -10) despawn(roll, fallen);
}

// A heavy load on a light chain, and a tall stack, which each get a solver of their own.
static void build_trials(sage_sim *sim)
{
    sage_id previous = 0;
    for (int i = 0; i < 7; i++) {
        const sage_entity link =
            SAGE_SPAWN(sim, "Body", AT(V(0.5F * (float)i, 9, -4)), BODY(shape, SAGE_BOX(0.45F, 0.1F, 0.1F)),
                       BODY(mass, i == 6 ? 300 : 1));
        SAGE_SPAWN(sim, "Joint", JOINT(kind, SAGE_JOINT_HINGE), JOINT(body, link.id), JOINT(other, previous),
                   JOINT(axis, {0, 0, 1}), JOINT(anchor, {-0.25F, 0, 0}));
        previous = link.id;
        SAGE_SPAWN(sim, "Body", AT(V(-1, 0.2F + 0.4F * (float)i, -1)),
                   BODY(shape, SAGE_BOX(0.4F, 0.4F, 0.4F)));
    }
}

static void direct(sage_entity self, Director *state)
{
    const Tuning *tuning = sage_sim_data(self.sim);
    state->seen = hash_libm(state->seen, tuning->turn * (float)sage_sim_tick(self.sim));
    const float time = (float)sage_sim_tick(self.sim) * sage_sim_dt(self.sim);
    sage_node_set_pose(any(self.sim, (sage_query){.class_name = "Lift"}),
                       V(-5, 0.8F + 0.7F * sage_sinf(time), 0),
                       sage_quat_from_axis_angle(V(0, 1, 0), time / 3));
    if (sage_sim_tick(self.sim) % CYCLE == BUSY) build_trials(self.sim);
    Roll roll = {.sim = self.sim, .state = state};
    for (int i = 0; i < 3; i++) {
        roll.at = sage_random_vec3(self.sim, V(-5, 0.3F, -5), V(5, 3, 5));
        roll.way = sage_random_direction(self.sim);
        roll.variant = sage_random_int(self.sim, 0, 11);
        // The rest of the cycle lets things fall asleep.
        if (sage_sim_tick(self.sim) % CYCLE < BUSY) disturb(&roll);
    }
    query(&roll);
    take_stock(&roll);
}

static sage_reply watch(sage_entity self, Director *state, const sage_event *event)
{
    (void)self;
    const sage_collision *begun = SAGE_PAYLOAD(event, sage_collision_begin);
    state->seen = sage_hash_u64(state->seen, event->sender);
    state->enters += event->type == &sage_trigger_enter;
    state->exits += event->type == &sage_trigger_exit;
    state->ends += event->type == &sage_collision_end;
    if (!begun) return SAGE_PASS;
    state->begins++;
    see_vector(state, begun->point);
    see_vector(state, begun->normal);
    see_vector(state, V(begun->speed, 0, 0));
    return SAGE_PASS;
}

SAGE_BEHAVIOR(director, Director, SAGE_ON_UPDATE(direct), SAGE_ON_EVENT(watch, "trigger:*", "collision:*"));

static SAGE_CLASS(Stagehand, SAGE_BEHAVIORS(&director));
static SAGE_CLASS(Body, SAGE_TAGS("loose"), SAGE_BEHAVIORS(&sage_node, &sage_body));
static SAGE_CLASS(Compound, SAGE_TAGS("loose"), SAGE_BEHAVIORS(&sage_node, &sage_compound, &sage_body),
                  SAGE_START(BODY(shape.kind, SAGE_SHAPE_COMPOUND)));
static SAGE_CLASS(Walker, SAGE_TAGS("loose"), SAGE_BEHAVIORS(&sage_node, &sage_character));
static SAGE_CLASS(Zone, SAGE_TAGS("loose"), SAGE_BEHAVIORS(&sage_node, &sage_trigger));
static SAGE_CLASS(Joint, SAGE_BEHAVIORS(&sage_joint));
static SAGE_CLASS(Lift, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(BODY(motion, SAGE_MOTION_KINEMATIC), BODY(shape, SAGE_BOX(3, 0.3F, 3))));
SAGE_GAME(parity, SAGE_CLASSES(&Stagehand, &Body, &Compound, &Walker, &Zone, &Joint, &Lift));
