// The game of headless_frame and web_download: boxes and balls that never sleep, and a level with a floor.
#include <sage/physics.h>
#include <sage/sage.h>

static SAGE_CLASS(Box, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, never_sleeps, true)));
static SAGE_CLASS(Ball, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, never_sleeps, true),
                             SAGE_WITH(sage_body, shape.kind, SAGE_SHAPE_SPHERE)));
static SAGE_GAME(pile_game, SAGE_CLASSES(&Box, &Ball));

// NOLINTNEXTLINE(readability-non-const-parameter): the callback's type
static sage_status load_floor(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state, (void)progress;
    const sage_collider floor = {.shape = {.size = {400, 2, 400}, .center = {0, -1, 0}}};
    return sage_scene_add_collider(sage_level_scene(level), &floor, NULL, error);
}

static const sage_level_class floor_class = {"floor", .load = load_floor};
static const sage_level_class *const classes[] = {&floor_class, NULL};
static const sage_level_config levels[] = {{"floor", .class_name = "floor"}, {0}};

const sage_app bench_pile_app = {.game = &pile_game, .levels = levels, .level_classes = classes};
