// Joints under loads far heavier than the bodies that they join.
#include "stage.h"

enum { MOST_LINKS = 60 };
#define HEIGHT 50.0F

typedef enum link_kind { HINGES, STIFF_HINGES, RODS, ROPES, BALLS, WELDS, SLIDERS, LINK_KINDS } link_kind;
static const char *const kind_names[] = {"hinges",      "limited hinges", "rods",   "ropes",
                                         "ball joints", "welds",          "sliders"};

// Links of 1 kg that reach out from (0, HEIGHT, 0), and a weight as the last of them.
typedef struct chain {
    link_kind kind;
    int count;
    float length, mass;
    float angle; // below the horizontal
    float kick;  // the weight's speed across the plane of the swing
    uint32_t step_rate;
    sage_entity links[MOST_LINKS + 1];
} chain;

static sage_vec3 point_on(sage_entity entity, float x)
{
    return sage_vec3_add(sage_node_position(entity),
                         sage_quat_rotate(sage_node_rotation(entity), V(x, 0, 0)));
}

static bool is_cord(link_kind kind)
{
    return kind == RODS || kind == ROPES;
}

// A cord has beads, tied centre to centre. Other links are bars, tied end to end.
static void hang(stage *s, chain *c)
{
    static const sage_joint_kind kinds[] = {SAGE_JOINT_HINGE,    SAGE_JOINT_HINGE,    SAGE_JOINT_DISTANCE,
                                            SAGE_JOINT_DISTANCE, SAGE_JOINT_DISTANCE, SAGE_JOINT_FIXED,
                                            SAGE_JOINT_SLIDER};
    s->no_floor = true;
    s->step_rate = c->step_rate;
    const sage_quat turn = sage_quat_from_axis_angle(V(0, 0, 1), -c->angle);
    const float l = c->length, half = is_cord(c->kind) ? 0 : l / 2, thick = l / 5;
    const bool limited =
        c->kind == STIFF_HINGES || c->kind == ROPES || c->kind == BALLS || c->kind == SLIDERS;
    const float min = c->kind == STIFF_HINGES ? -0.3F : c->kind == SLIDERS ? -l / 100 : 0;
    const float max = c->kind == ROPES ? l : -min;
    for (int i = 0; i <= c->count; i++) {
        const bool last = i == c->count;
        const sage_vec3 at = sage_quat_rotate(turn, V((float)(i + 1) * l - half, 0, 0));
        const sage_vec3 size = last ? V(l, l, l) : V(half > 0 ? l : thick, thick, thick);
        c->links[i] =
            STAGE_SPAWN(s, "Jointed", NULL, AT(at.x, HEIGHT + at.y, 0), SAGE_WITH(sage_node, rotation, turn),
                        BODY(shape.size, size), BODY(mass, last ? c->mass : 1), BODY(mask, 0),
                        BODY(velocity, {0, 0, last ? c->kick : 0}), JOINT(kind, kinds[c->kind]),
                        JOINT(other, i ? c->links[i - 1].id : 0), JOINT(anchor, {-half, 0, 0}),
                        JOINT(other_anchor, {i ? half : 0, i ? 0 : HEIGHT, 0}),
                        JOINT(axis, {c->kind == SLIDERS ? 1 : 0, 0, c->kind == SLIDERS ? 0 : 1}),
                        JOINT(limited, limited), JOINT(min, min), JOINT(max, max));
    }
}

// The gaps at all its joints, as a share of its length.
static float stretch_of(const chain *c)
{
    const float half = is_cord(c->kind) ? 0 : c->length / 2;
    float gaps = 0;
    for (int i = 0; i <= c->count; i++) {
        const float gap = sage_vec3_distance(i ? point_on(c->links[i - 1], half) : V(0, HEIGHT, 0),
                                             point_on(c->links[i], -half));
        gaps += half > 0 ? gap : sage_maxf(gap - c->length, 0);
    }
    return gaps / ((float)(c->count + 1) * c->length);
}

static void check_swing(stage *s, chain c)
{
    hang(s, &c);
    const sage_entity weight = c.links[c.count];
    const float top = sage_node_position(weight).y + c.kick * c.kick / (2 * 9.81F);
    const float reach = (float)(c.count + 1) * c.length;
    float stretch = 0, gain = 0;
    for (uint32_t i = 0; i < 3 * sage_sim_step_rate(s->sim); i++) {
        stage_run(s->sim, 1);
        stretch = sage_maxf(stretch, stretch_of(&c));
        const float speed = sage_vec3_length(SAGE_GET(weight, sage_body)->velocity);
        gain = sage_maxf(gain, sage_node_position(weight).y + speed * speed / (2 * 9.81F) - top);
    }
    // A light weight may be whipped, but a heavy one has only its own energy.
    const float most_gain = c.mass < 100 ? INFINITY : reach * (0.01F + (float)c.count / c.mass);
    if (!(stretch < 0.05F && gain < most_gain))
        fail_msg("%g kg on %d %s of %g m, from %g rad at %u Hz: it stretches by %g, and gains %g m",
                 (double)c.mass, c.count, kind_names[c.kind], (double)c.length, (double)c.angle,
                 sage_sim_step_rate(s->sim), (double)stretch, (double)gain);
    stage_close(s);
}

static void every_kind_of_chain_holds_any_weight(void **state)
{
    static const float masses[] = {1, 5, 15, 40, 100, 200, 1000, 10000};
    for (link_kind kind = 0; kind < LINK_KINDS; kind++)
        for (size_t i = 0; i < SAGE_COUNT(masses); i++)
            check_swing(*state, (chain){kind, 10, 0.5F, masses[i], .angle = 0.5F * (float)(i % 3),
                                        .kick = (float)(i % 2)});
}

static void chains_of_any_length_hold(void **state)
{
    static const int counts[] = {1, 3, 10, 40};
    static const float lengths[] = {0.1F, 0.5F, 2};
    for (size_t i = 0; i < SAGE_COUNT(counts); i++)
        for (size_t j = 0; j < SAGE_COUNT(lengths); j++)
            check_swing(*state, (chain){(link_kind)((i + j) % LINK_KINDS), counts[i], lengths[j],
                                        (i + j) % 2 ? 100 : 1000, .angle = 0});
}

static void a_chain_holds_at_any_step_rate(void **state)
{
    static const uint32_t rates[] = {10, 20, 30, 50, 60, 144, 240};
    for (size_t i = 0; i < SAGE_COUNT(rates); i++)
        for (int mass = 100; mass <= 1000; mass *= 10)
            check_swing(*state, (chain){HINGES, 10, 0.5F, (float)mass, .step_rate = rates[i]});
}

// From above its hook, the weight falls on a slack chain.
static void a_chain_holds_when_it_is_jerked_taut(void **state)
{
    static const float masses[] = {1, 10, 30, 100, 1000};
    for (link_kind kind = 0; kind <= BALLS; kind++)
        for (size_t i = 0; i < SAGE_COUNT(masses); i++)
            check_swing(*state, (chain){kind, 10, 0.5F, masses[i], .angle = -1.2F});
}

static void a_heavy_chain_swings_as_one_rod_does(void **state)
{
    stage *s = *state;
    chain c = {HINGES, 10, 0.5F, 1000, .angle = 0.6F};
    hang(s, &c);
    const sage_entity weight = c.links[c.count];
    const sage_entity control =
        STAGE_SPAWN(s, "Jointed", NULL, SAGE_WITH(sage_node, position, sage_node_position(weight)),
                    BODY(mask, 0), JOINT(kind, SAGE_JOINT_DISTANCE), JOINT(other_anchor, {0, HEIGHT, 0}));
    for (int i = 0; i < 300; i++) {
        stage_run(s->sim, 1);
        assert_near(sage_vec3_distance(sage_node_position(weight), sage_node_position(control)), 0, 0.15);
    }
}

static void a_hanging_weight_sleeps_and_its_joints_tell_the_load(void **state)
{
    stage *s = *state;
    for (link_kind kind = 0; kind < LINK_KINDS; kind++) {
        for (int mass = 2; mass <= 2000; mass *= 10) {
            chain c = {kind, 4, 0.5F, (float)mass, .angle = SAGE_PI_F / 2};
            hang(s, &c);
            stage_run(s->sim, 180);
            assert_true(SAGE_GET(c.links[4], sage_body)->asleep);
            assert_near(SAGE_GET(c.links[0], sage_joint)->load, (mass + 4) * 9.81, 0.2 * mass);
            assert_near(stretch_of(&c), 0, 0.015);
            stage_close(s);
        }
    }
}

// Planks of 1 kg between two banks. Returns the middle one.
static sage_entity span_bridge(stage *s, chain *c)
{
    s->no_floor = true;
    s->step_rate = c->step_rate;
    sage_vec3 end = {0, HEIGHT, 0};
    for (int i = 0; i <= c->count; i++) {
        const float slope = c->angle * (2 * (float)i / (float)c->count - 1), half = c->length / 2;
        const sage_quat turn = sage_quat_from_axis_angle(V(0, 0, 1), slope);
        const sage_vec3 at = sage_vec3_add(end, sage_quat_rotate(turn, V(half, 0, 0)));
        c->links[i] = STAGE_SPAWN(
            s, "Jointed", NULL, SAGE_WITH(sage_node, position, at), SAGE_WITH(sage_node, rotation, turn),
            BODY(shape, SAGE_BOX(c->length, 0.1F, 2)), JOINT(kind, SAGE_JOINT_HINGE),
            JOINT(other, i ? c->links[i - 1].id : 0), JOINT(anchor, {-half, 0, 0}), JOINT(axis, {0, 0, 1}));
        end = point_on(c->links[i], half);
    }
    STAGE_SPAWN(s, "Joint", NULL, JOINT(kind, SAGE_JOINT_HINGE), JOINT(body, c->links[c->count].id),
                JOINT(anchor, {c->length / 2, 0, 0}), JOINT(axis, {0, 0, 1}));
    return c->links[c->count / 2];
}

static sage_entity load_bridge(stage *s, sage_entity plank, float mass, float drop)
{
    const sage_vec3 at = sage_node_position(plank);
    return STAGE_SPAWN(s, "Body", NULL, AT(at.x, at.y + 0.6F + drop, 0.1F), BODY(mass, mass));
}

static void a_bridge_bears_what_rests_or_lands_on_it(void **state)
{
    stage *s = *state;
    static const float masses[] = {1, 10, 100, 1000, 5000};
    for (size_t i = 0; i < SAGE_COUNT(masses); i++) {
        for (int variant = 0; variant < 4; variant++) {
            chain c = {HINGES, variant % 2 ? 20 : 10, 0.5F, masses[i], .angle = variant < 2 ? 0.4F : 0};
            const sage_entity plank = span_bridge(s, &c);
            if (variant == 0) stage_run(s->sim, 200); // until it sleeps
            const sage_entity crate = load_bridge(s, plank, c.mass, variant % 3 ? 0 : 1);
            for (int step = 0; step < 150; step++) {
                stage_run(s->sim, 1);
                assert_near(stretch_of(&c), 0, 0.05);
            }
            assert_near(sage_node_position(crate).y - sage_node_position(plank).y, 0.55, 0.03);
            stage_close(s);
        }
    }
}

static void a_light_bridge_bears_a_character(void **state)
{
    stage *s = *state;
    chain c = {HINGES, 20, 0.5F, .angle = 0.3F};
    span_bridge(s, &c);
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(1, HEIGHT, 0), WALKER(walk, {2, 0, 0}));
    for (int step = 0; step < 180; step++) {
        stage_run(s->sim, 1);
        assert_near(stretch_of(&c), 0, 0.05);
        assert_near(sage_node_position(walker).y, HEIGHT - 0.6, 0.7);
    }
    assert_true(sage_node_position(walker).x > 3);
}

// Contacts take the door to be heavier than it is, which must not slow the ball.
static void a_heavy_ball_brushes_a_light_door_aside(void **state)
{
    stage *s = *state;
    s->settings.weightless = true;
    const sage_entity door = STAGE_SPAWN(s, "Jointed", NULL, AT(0, 5, 0), BODY(shape, SAGE_BOX(0.1F, 2, 1)),
                                         JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {0, 0, 0.5F}));
    const sage_entity ball =
        STAGE_SPAWN(s, "Body", NULL, AT(-1, 5, -0.2F), BODY(shape, SAGE_SPHERE(0.25F)), BODY(mass, 1000),
                    BODY(velocity, {3, 0, 0}), BODY(linear_damping, 0));
    stage_run(s->sim, 45);
    assert_true(fabsf(SAGE_GET(door, sage_joint)->position) > 1);
    assert_near(SAGE_GET(ball, sage_body)->velocity.x, 3, 0.02);
}

static void a_loaded_chain_wraps_around_a_beam(void **state)
{
    stage *s = *state;
    stage_block(s, V(0, HEIGHT - 2, 0), V(1, 1, 4), sage_quat_from_axis_angle(V(0, 0, 1), SAGE_PI_F / 4));
    chain c = {HINGES, 10, 0.5F, 300, .angle = 0.8F};
    hang(s, &c);
    for (int i = 0; i <= c.count; i++) assert_ok(SAGE_SET(c.links[i], sage_body, mask, SAGE_ALL_LAYERS));
    for (int step = 0; step < 240; step++) {
        stage_run(s->sim, 1);
        assert_near(stretch_of(&c), 0, 0.05);
        for (int i = 0; i < c.count; i++) {
            const sage_vec3 at = sage_node_position(c.links[i]);
            assert_true(fabsf(at.x) + fabsf(at.y - (HEIGHT - 2)) > 0.7F);
        }
    }
}

static void a_chain_recovers_when_its_weight_is_teleported(void **state)
{
    stage *s = *state;
    static const sage_vec3 places[] = {{3, HEIGHT - 1, 0}, {0, HEIGHT - 9, 0}, {30, HEIGHT + 20, 10}};
    for (link_kind kind = 0; kind < LINK_KINDS; kind++) {
        for (size_t i = 0; i < SAGE_COUNT(places); i++) {
            chain c = {kind, 10, 0.5F, 500, .angle = SAGE_PI_F / 2};
            hang(s, &c);
            stage_run(s->sim, 40);
            assert_ok(sage_node_teleport(c.links[10], places[i], sage_quat_identity()));
            for (int step = 0; step < 60; step++) {
                stage_run(s->sim, 1);
                assert_near(sage_vec3_length(SAGE_GET(c.links[10], sage_body)->velocity), 0, 15);
            }
            assert_near(stretch_of(&c), 0, 0.05);
            stage_close(s);
        }
    }
}

static void a_crane_carries_a_chain_and_opens_one_that_is_nailed_down(void **state)
{
    stage *s = *state;
    chain c = {HINGES, 10, 0.5F, 1000, .angle = SAGE_PI_F / 2};
    hang(s, &c);
    const sage_entity hook =
        STAGE_SPAWN(s, "Body", NULL, AT(0, HEIGHT, 0), BODY(motion, SAGE_MOTION_KINEMATIC));
    assert_ok(SAGE_SET(c.links[0], sage_joint, other, hook.id));
    stage_run(s->sim, 60);
    for (int step = 1; step <= 120; step++) {
        assert_ok(sage_node_set_position(hook, V(0.03F * (float)step, HEIGHT + 0.05F * (float)step, 0)));
        stage_run(s->sim, 1);
        assert_near(sage_vec3_distance(sage_node_position(hook), sage_node_position(c.links[10])), 5.25, 0.1);
    }
    // Nailed down, the chain can only open.
    STAGE_SPAWN(s, "Joint", NULL, JOINT(body, c.links[10].id));
    for (int step = 0; step < 120; step++) {
        assert_ok(sage_node_set_position(hook, sage_vec3_add(sage_node_position(hook), V(0, 0.05F, 0))));
        stage_run(s->sim, 1);
        for (int i = 0; i < 10; i++)
            assert_near(sage_vec3_distance(sage_node_position(hook), sage_node_position(c.links[i])), 0, 13);
    }
}

// A net has loops, and more joints than it has freedom.
static void a_net_holds_a_weight(void **state)
{
    enum { SIDE = 7 };
    stage *s = *state;
    sage_entity knots[SIDE * SIDE], ropes[2 * SIDE * SIDE];
    size_t count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, z = i / SIDE;
        const bool post = x % (SIDE - 1) == 0 && z % (SIDE - 1) == 0;
        knots[i] = STAGE_SPAWN(s, "Body", NULL, AT((float)x, HEIGHT, (float)z),
                               BODY(shape, SAGE_SPHERE(0.1F)), BODY(mass, i == SIDE * SIDE / 2 ? 1000 : 1),
                               BODY(motion, post ? SAGE_MOTION_STATIC : SAGE_MOTION_DYNAMIC));
        for (int way = 0; way < 2; way++)
            if (way ? z : x)
                ropes[count++] = STAGE_SPAWN(
                    s, "Joint", NULL, JOINT(kind, SAGE_JOINT_DISTANCE), JOINT(body, knots[i].id),
                    JOINT(other, knots[i - (way ? SIDE : 1)].id), JOINT(limited, true), JOINT(max, 1.1F));
    }
    for (int step = 0; step < 120; step++) {
        stage_run(s->sim, 1);
        for (size_t i = 0; i < count; i++)
            assert_near(SAGE_GET(ropes[i], sage_joint)->position, 0, 1.1 * 1.05);
    }
}

static void heavy_chains_and_bridges_roll_back(void **state)
{
    stage *s = *state;
    chain bridge = {HINGES, 10, 0.5F, .angle = 0.4F};
    const sage_entity plank = span_bridge(s, &bridge);
    load_bridge(s, plank, 200, 0.5F);
    // Enough contacts that Jolt shares the island between threads.
    for (int i = 0; i < 130; i++) {
        const sage_vec3 at = point_on(bridge.links[i % 11], 0);
        const int row = i / 11;
        STAGE_SPAWN(s, "Body", NULL, AT(at.x, at.y + 0.15F, 0.16F * (float)row - 0.9F),
                    BODY(shape, SAGE_BOX(0.15F, 0.15F, 0.15F)), BODY(mass, 0.2F));
    }
    for (link_kind kind = 0; kind < LINK_KINDS; kind++)
        hang(s, &(chain){kind, 5, 0.5F, kind % 2 ? 8 : 500, .angle = -0.5F});
    stage_check_rollback(s, 75);
}

// A crowd makes the world build Jolt's system again, with more room for contacts.
static void a_chain_swings_the_same_while_the_world_grows(void **state)
{
    stage *s = *state;
    sage_vec3 ends[2];
    for (int crowded = 0; crowded < 2; crowded++) {
        chain c = {HINGES, 10, 0.5F, 500, .angle = 0};
        hang(s, &c);
        stage_run(s->sim, 30);
        for (int i = 0; i < 500 * crowded; i++) STAGE_SPAWN(s, "Body", NULL, AT(100 + 2 * (float)i, 0, 0));
        stage_run(s->sim, 30);
        ends[crowded] = sage_node_position(c.links[10]);
        stage_close(s);
    }
    assert_memory_equal(&ends[0], &ends[1], sizeof *ends);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(every_kind_of_chain_holds_any_weight),
        STAGE_TEST(chains_of_any_length_hold),
        STAGE_TEST(a_chain_holds_at_any_step_rate),
        STAGE_TEST(a_chain_holds_when_it_is_jerked_taut),
        STAGE_TEST(a_heavy_chain_swings_as_one_rod_does),
        STAGE_TEST(a_hanging_weight_sleeps_and_its_joints_tell_the_load),
        STAGE_TEST(a_bridge_bears_what_rests_or_lands_on_it),
        STAGE_TEST(a_light_bridge_bears_a_character),
        STAGE_TEST(a_heavy_ball_brushes_a_light_door_aside),
        STAGE_TEST(a_loaded_chain_wraps_around_a_beam),
        STAGE_TEST(a_chain_recovers_when_its_weight_is_teleported),
        STAGE_TEST(a_crane_carries_a_chain_and_opens_one_that_is_nailed_down),
        STAGE_TEST(a_net_holds_a_weight),
        STAGE_TEST(a_chain_swings_the_same_while_the_world_grows),
        STAGE_TEST(heavy_chains_and_bridges_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
