// The rows whose variants are JavaScript. Those beside Babylon.js run in Chromium, through web/run.mjs, and
// those of TypeScript classes under Node, through script/run.mjs.
#include "physics/pile.h"

#include <sage/physics.h>
#include <sage/sage.h>

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

// The same number as in web/src/measure.ts.
enum { SETTLING_FRAMES = 120 };
static const double STEP = 1.0 / SAGE_DEFAULT_STEP_RATE;

extern const sage_app bench_pile_app;

static void measure_with(const char *script, const bench_row *row, size_t n, double *figures)
{
    // The path goes through the environment, so that the shell never reads it.
    char command[128];
    snprintf(command, sizeof command, "node \"$SAGE_BENCH_SCRIPT\" %s %zu", row->name, n);
    if (setenv("SAGE_BENCH_SCRIPT", script, 1)) bench_fail("out of memory");
    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c)
    if (!output) bench_fail("cannot start node");
    json_t *json = json_loadf(output, 0, NULL);
    if (pclose(output) != 0)
        bench_fail("%s failed; `make bench` installs and builds what it needs", row->name);

    for (size_t i = 0; i < BENCH_MAX_VARIANTS && row->variants[i].name; i++) {
        if (row->variants[i].create) continue;
        const json_t *figure = json_object_get(json, row->variants[i].name);
        if (!json_is_number(figure))
            bench_fail("%s has no figure for '%s'", row->name, row->variants[i].name);
        figures[i] = json_number_value(figure);
    }
    json_decref(json);
}

static void measure_in_chromium(const bench_row *row, size_t n, double *figures)
{
    measure_with(SAGE_PROGRAM_DIR "/web/run.mjs", row, n, figures);
}

static void measure_under_node(const bench_row *row, size_t n, double *figures)
{
    measure_with(SAGE_PROGRAM_DIR "/script/run.mjs", row, n, figures);
}

static void run_frame(void *engine)
{
    if (sage_engine_frame(engine, STEP)) bench_fail("%s", sage_engine_error(engine)->message);
}

static void *create_pile(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    sage_error error;
    sage_engine *engine = sage_engine_create(&bench_pile_app, NULL, &error);
    if (!engine) bench_fail("%s", error.message);
    // Half a step ahead, so that rounding never gives a frame no step or two.
    if (sage_engine_activate_level(engine, "floor") || sage_engine_start(engine) ||
        sage_engine_frame(engine, STEP / 2))
        bench_fail("%s", sage_engine_error(engine)->message);
    while (sage_engine_is_loading(engine, NULL)) run_frame(engine);

    sage_sim *sim = sage_engine_sim(engine);
    for (size_t i = 0; i < n; i++) {
        if (!SAGE_SPAWN(sim, pile_is_ball(i) ? "Ball" : "Box",
                        SAGE_WITH(sage_node, position, pile_position(i)))
                 .id)
            bench_fail("%s", sage_sim_error(sim)->message);
    }
    for (int i = 0; i < SETTLING_FRAMES; i++) run_frame(engine);
    return engine;
}

static void destroy_pile(void *engine)
{
    sage_engine_destroy(engine);
}

static const bench_row rows[] = {
    {
        .name = "script_step",
        .unit = "ns/entity",
        .sizes = {10000, 100000},
        .target_kind = BENCH_TIMES_PEER,
        .target = 1.5,
        .target_size = 10000,
        .variants = {{.name = "sage", .role = BENCH_SAGE},
                     {.name = "plain objects", .role = BENCH_PEER},
                     {.name = "plain objects, one list", .role = BENCH_PEER}},
        .measure_elsewhere = measure_under_node,
    },
    {
        .name = "script_rollback",
        .unit = "ns/entity",
        .sizes = {10000, 100000},
        .target_kind = BENCH_TIMES_PEER,
        .target = 0.1,
        .target_size = 10000,
        .variants = {{.name = "sage", .role = BENCH_SAGE}, {.name = "structuredClone", .role = BENCH_PEER}},
        .measure_elsewhere = measure_under_node,
    },
    {
        .name = "web_frame",
        .unit = "ns/entity",
        .sizes = {5000},
        .target_kind = BENCH_TIMES_PEER,
        .target = 0.8,
        .target_size = 5000,
        .variants = {{.name = "sage", .role = BENCH_SAGE},
                     {.name = "babylon instances", .role = BENCH_PEER},
                     {.name = "babylon thin instances", .role = BENCH_PEER}},
        .measure_elsewhere = measure_in_chromium,
    },
    {
        .name = "web_download",
        .unit = "KiB",
        .sizes = {1},
        .target_kind = BENCH_TIMES_PEER,
        .target = 0.7,
        .target_size = BENCH_EVERY_SIZE,
        .variants = {{.name = "sage", .role = BENCH_SAGE}, {.name = "babylon havok", .role = BENCH_PEER}},
        .measure_elsewhere = measure_in_chromium,
    },
    {
        .name = "headless_frame",
        .unit = "ns/entity",
        .sizes = {1000},
        .target_kind = BENCH_TIMES_PEER,
        .target = 0.5,
        .target_size = 1000,
        .variants = {{"sage native", BENCH_SAGE, .create = create_pile, .run = run_frame,
                      .destroy = destroy_pile},

                     {.name = "babylon havok nodes", .role = BENCH_PEER},
                     {.name = "babylon havok thin instances", .role = BENCH_PEER}},
        .measure_elsewhere = measure_in_chromium,
    },
    {
        .name = "headless_frame_wasm",
        .unit = "ns/entity",
        .sizes = {1000},
        .target_kind = BENCH_TIMES_PEER,
        .target = 1.7,
        .target_size = 1000,
        .variants = {{.name = "sage wasm", .role = BENCH_SAGE},
                     {.name = "babylon havok nodes", .role = BENCH_PEER},
                     {.name = "babylon havok thin instances", .role = BENCH_PEER}},
        .measure_elsewhere = measure_in_chromium,
    },
};

const bench_suite bench_web_suite = {rows, SAGE_COUNT(rows)};
