// Snapshots and recordings that start from the fixtures of each format, and so reach what reads old files.
#include "fuzz.h"
#include "heirloom.h"

#define FIXTURES "platform/headless/tests/formats/"

static void seed_both_formats(const char *name)
{
    for (int format = 1; format <= 2; format++) {
        char path[SAGE_PATH_SIZE];
        snprintf(path, sizeof path, FIXTURES "format_%d/%s", format, name);
        sage_writer bytes = fuzz_read(path);
        fuzz_seed(&bytes);
    }
}

static sage_engine *open_yard(void)
{
    sage_app app = heirloom_app;
    app.root = SAGE_SOURCE_DIR "/" FIXTURES "format_1";
    app.allocator = fuzz_allocator();
    app.logger = TEST_QUIET;
    sage_engine *engine = sage_engine_create(&app, NULL, NULL);
    assert_non_null(engine);
    assert_ok(sage_engine_start(engine));
    while (!sage_engine_sim(engine)) assert_ok(sage_engine_frame(engine, 0));
    return engine;
}

static void seed_snapshots(void)
{
    seed_both_formats("yard.snapshot");
}

static void run_snapshot(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_yard();
    fuzz_snapshot(sage_engine_sim(engine), bytes, size);
    sage_engine_destroy(engine);
}

static void seed_recordings(void)
{
    seed_both_formats("yard.rec");
}

// Below the engine, which would load any level that the bytes name.
static void run_recording(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_yard();
    fuzz_recording(sage_engine_bus(engine), bytes, size);
    sage_engine_destroy(engine);
}

const fuzz_target fuzz_format_targets[] = {
    {"old_snapshot", seed_snapshots, run_snapshot},
    {"old_recording", seed_recordings, run_recording},
    {0},
};
