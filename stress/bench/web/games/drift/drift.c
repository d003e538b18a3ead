// The game of web_frame: boxes that drift and spin, lit by a sun, with no shadows or post-processing.
#include <sage/sage.h>

typedef struct {
    sage_vec3 velocity;
    sage_quat spin; // in one step
} Drift;
SAGE_STRUCT(Drift, velocity, spin);

static void move(sage_batch *batch, Drift *states, size_t count)
{
    const sage_nodes nodes = sage_batch_nodes(batch);
    const float dt = sage_batch_dt(batch);
    for (size_t i = 0; i < count; i++) {
        const sage_node_state *node = &nodes.states[i];
        sage_nodes_set_position(nodes, i,
                                sage_vec3_add(node->position, sage_vec3_scale(states[i].velocity, dt)));
        sage_nodes_set_rotation(nodes, i, sage_quat_mul(node->rotation, states[i].spin));
    }
}

SAGE_BEHAVIOR(drift, Drift, SAGE_ON_UPDATE_BATCH(move));
static SAGE_CLASS(Drifter, SAGE_BEHAVIORS(&sage_node, &drift));
static SAGE_GAME(drift_game, SAGE_CLASSES(&Drifter));

// NOLINTNEXTLINE(readability-non-const-parameter): the callback's type
static sage_status load_field(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state, (void)progress;
    sage_look look = sage_look_default();
    look.environment.shadow_distance = 0;
    look.post_processing.antialiasing = SAGE_ANTIALIASING_NONE;
    look.post_processing.bloom = 0;
    look.post_processing.ambient_occlusion = 0;
    const sage_rig rig = {.kind = SAGE_RIG_FIXED, .offset = {0, 0, 200}};
    const sage_status status = sage_scene_set_look(sage_level_scene(level), &look, error);
    return status ? status : sage_scene_set_rig(sage_level_scene(level), &rig, error);
}

static const sage_level_class field = {"field", .load = load_field};
static const sage_level_class *const classes[] = {&field, NULL};
static const sage_level_config levels[] = {{"field", .class_name = "field"}, {0}};

const sage_app bench_drift_app = {.game = &drift_game, .levels = levels, .level_classes = classes};
