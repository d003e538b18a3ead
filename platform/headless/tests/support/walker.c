#include "walker.h"

#include <sage/level.h>

#include <unistd.h>

SAGE_ACTION(walker_move, "move", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(walker_jump, "jump");
SAGE_ACTION(walker_look, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -1000, .max = 1000);

static struct {
    bool walk, drift;
    const char *level;
    int updates;
} flags;

typedef struct Legs {
    float x;
} Legs;
static SAGE_STRUCT(Legs, x);

static void walk(sage_entity self, Legs *state)
{
    state->x += sage_entity_action(self, &walker_move).x + (float)(flags.drift ? flags.updates++ : 0);
}
SAGE_BEHAVIOR(walker_legs, Legs, SAGE_ON_UPDATE(walk));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&walker_legs));
static SAGE_GAME(walker_game, SAGE_CLASSES(&Walker), SAGE_EVENTS(&walker_move, &walker_jump, &walker_look));

static sage_status fill(sage_level *level, void *state, float *progress, sage_error *error)
{
    int *calls = state;
    *progress = (float)++*calls / 3;
    if (*calls > 1) return SAGE_OK;
    return sage_scene_add_entity(sage_level_scene(level), &(sage_placement){.class_name = "Walker"}, error);
}

static sage_status setup(sage_engine *engine, void *user, sage_error *error)
{
    (void)user;
    (void)error;
    if (flags.level) assert_ok(sage_engine_change_level(engine, flags.level, NULL));
    return flags.walk ? sage_input_feed_control(sage_engine_input(engine), "KeyD", 1) : SAGE_OK;
}

const sage_app walker_app = {
    .name = "walker",
    .game = &walker_game,
    .controls.bindings =
        (const sage_binding[]){{.action = &walker_move, .control = "KeyD"},
                               {.action = &walker_move, .control = "KeyW", .direction = SAGE_DIRECTION_UP},
                               {.action = &walker_move, .control = "PadLeftStick"},
                               {.action = &walker_jump, .control = "Space"},
                               {.action = &walker_jump, .control = "MouseRight"},
                               {.action = &walker_jump, .control = "PadSouth"},
                               {.action = &walker_look, .control = "MouseMove"},
                               {0}},
    .levels = (const sage_level_config[]){{.name = "field", .class_name = "Field"}, {0}},
    .level_classes =
        (const sage_level_class *const[]){
            &(const sage_level_class){.name = "Field", .state_size = sizeof(int), .load = fill}, NULL},
    .first_level = "field",
    .setup = setup,
};

static void report(sage_engine *engine, void *user, sage_report *outcome)
{
    (void)user;
    const sage_entity walker = sage_sim_first(sage_engine_sim(engine), (sage_query){0});
    sage_report_number(outcome, "x", SAGE_GET(walker, walker_legs)->x);
}

typedef struct diversion {
    FILE *stream, *file;
    int original;
} diversion;

static diversion divert(FILE *stream)
{
    fflush(stream);
    const diversion d = {stream, tmpfile(), dup(fileno(stream))};
    assert_non_null(d.file);
    dup2(fileno(d.file), fileno(stream));
    return d;
}

static void collect(diversion d, char *text, size_t size)
{
    fflush(d.stream);
    dup2(d.original, fileno(d.stream));
    close(d.original);
    rewind(d.file);
    text[fread(text, 1, size - 1, d.file)] = '\0';
    fclose(d.file);
}

walker_run walker_main(const sg_screen_driver *driver, const char *arguments)
{
    char line[512];
    snprintf(line, sizeof line, "bin/walker %s", arguments);
    char *argv[32];
    int argc = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) argv[argc++] = word;
    memset(&flags, 0, sizeof flags);
    const sage_program program = {
        .app = &walker_app,
        .recording = "walker.rec",
        .flags = (const sage_flag[]){{"walk", "hold D", .given = &flags.walk},
                                     {"drift", "keep state outside", .given = &flags.drift},
                                     {"level", "start here", .value = &flags.level, .value_name = "NAME"},
                                     {0}},
        .report = report,
    };
    walker_run run;
    const diversion out = divert(stdout);
    const diversion err = divert(stderr);
    run.code = sg_host_main(&program, driver, argc, argv);
    collect(out, run.out, sizeof run.out);
    collect(err, run.err, sizeof run.err);
    return run;
}
