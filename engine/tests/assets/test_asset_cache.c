#include "shelf.h"

#include <sage/internal/assets.h>
#include <sage/internal/model.h>
#include <sage/typed.h>

#include <unistd.h>

typedef struct bench {
    test_shelf shelf;
    test_heap heap;
    test_log log;
    test_trace trace;
    sage_bus *bus;
    sage_assets *assets;
} bench;

static void hear(void *user, const sage_event *event)
{
    const sage_asset_report *report = event->payload;
    test_trace_add(user, "%s(%s,%.2f%s)", event->type->name, report->path, report->progress, report->message);
}

static int set_up(void **state)
{
    bench *b = *state = sage_allocate(NULL, 1, sizeof *b);
    sage_schema *schema = sage_schema_create(&sg_assets_game, NULL, NULL);
    b->bus = sage_bus_create(&(sage_bus_desc){.schema = schema}, NULL);
    sage_schema_destroy(schema);
    sage_bus_on(b->bus, "asset:*", hear, &b->trace);
    b->assets = sg_assets_create(&(sg_assets_desc){.root = "game",
                                                   .files = test_shelf_files(&b->shelf),
                                                   .bus = b->bus,
                                                   .allocator = test_heap_allocator(&b->heap),
                                                   .logger = test_log_logger(&b->log)},
                                 NULL);
    test_shelf_text(&b->shelf, "game/a.txt", "12345678");
    return 0;
}

static int tear_down(void **state)
{
    bench *b = *state;
    sg_assets_destroy(b->assets);
    sage_bus_destroy(b->bus);
    assert_int_equal(b->heap.blocks, 0);
    test_shelf_free(&b->shelf);
    sage_free(NULL, b);
    return 0;
}

static sage_asset *acquire(bench *b, const char *path)
{
    return sage_assets_acquire(b->assets, path, SAGE_ASSET_AUTO, NULL);
}

static void settle(bench *b)
{
    while (sg_assets_update(b->assets)) {
    }
    assert_ok(sage_bus_drain(b->bus));
}

static void one_file_is_read_once_and_freed_by_its_last_release(void **state)
{
    bench *b = *state;
    sage_asset *first = acquire(b, "a.txt"), *second = acquire(b, "./sub\\..//a.txt");
    assert_ptr_equal(first, second);
    assert_null(sage_asset_bytes(first, NULL));
    settle(b);
    assert_int_equal(b->shelf.opened, 1);
    sage_asset_release(first);
    size_t size = 0;
    assert_memory_equal(sage_asset_bytes(second, &size), "12345678", 8);
    assert_int_equal(size, 8);
    sage_asset_release(second);
    assert_true(sage_assets_count(b->assets) == 0 && b->shelf.open == 0);
}

static void a_slow_file_reports_progress_and_then_completion(void **state)
{
    bench *b = *state;
    b->shelf.delay = 3;
    acquire(b, "a.txt");
    settle(b);
    assert_trace(&b->trace, "asset:progress(a.txt,0.25) asset:progress(a.txt,0.50) "
                            "asset:progress(a.txt,0.75) asset:completed(a.txt,1.00)");
}

static void a_failure_is_reported_and_the_next_acquire_tries_again(void **state)
{
    bench *b = *state;
    const sage_asset *asset = acquire(b, "late.png");
    settle(b);
    assert_trace(&b->trace, "asset:failed(late.png,0.00late.png: no such file)");
    assert_int_equal(sage_asset_get_state(asset), SAGE_ASSET_FAILED);
    assert_error(sage_asset_error(asset), SAGE_ERROR_NOT_FOUND, "late.png");
    test_shelf_png(&b->shelf, "game/late.png");
    acquire(b, "late.png");
    settle(b);
    assert_int_equal(sage_asset_image(asset)->width, 2);
}

static void a_preload_holds_one_reference_until_it_is_unloaded(void **state)
{
    bench *b = *state;
    assert_ok(sage_assets_preload(b->assets, "a.txt", NULL));
    assert_ok(sage_assets_preload(b->assets, "a.txt", NULL));
    settle(b);
    sage_asset *asset = acquire(b, "a.txt");
    assert_int_equal(sage_asset_get_state(asset), SAGE_ASSET_READY);
    sage_assets_unload(b->assets, "a.txt");
    sage_assets_unload(b->assets, "a.txt");
    assert_int_equal(sage_assets_count(b->assets), 1);
    sage_asset_release(asset);
    assert_int_equal(sage_assets_count(b->assets), 0);

    assert_ok(sage_assets_preload(b->assets, "gone.ogg", NULL));
    settle(b);
    assert_contains(b->log.last, "gone.ogg: no such file");
}

static void releasing_cancels_a_load_and_leaves_the_others(void **state)
{
    bench *b = *state;
    b->shelf.delay = 2;
    test_shelf_cube(&b->shelf, "game/cube.bin");
    test_shelf_gltf(&b->shelf, "game/m.gltf", TEST_CUBE);
    sage_asset *model = acquire(b, "m.gltf");
    while (b->shelf.opened < 2) sg_assets_update(b->assets);
    const sage_asset *text = acquire(b, "a.txt");
    sage_asset_release(acquire(b, "never.txt"));
    sage_asset_release(model);
    assert_int_equal(b->shelf.open, 0);
    settle(b);
    assert_int_equal(sage_asset_get_state(text), SAGE_ASSET_READY);
    assert_int_equal(b->shelf.opened, 3);
}

static void many_loads_take_turns(void **state)
{
    bench *b = *state;
    for (int i = 0; i < 3000; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.ogg", i);
        acquire(b, path);
    }
    assert_in_range(sg_assets_update(b->assets), 2900, 2999);
    while (sg_assets_update(b->assets)) {
    }
    assert_int_equal(b->shelf.opened, 3000);
}

static void a_path_is_relative_to_the_file_that_names_it(void **state)
{
    (void)state;
    const char *const cases[][3] = {{"a/b/level.yaml", "c.glb", "a/b/c.glb"},
                                    {"a/b/level.yaml", "..\\art\\.\\c.glb", "a/art/c.glb"},
                                    {"level.yaml", "../../c.glb", "../../c.glb"},
                                    {"../x/level.yaml", "../../c", "../../c"},
                                    {"a/level.yaml", "/c.glb", "/c.glb"},
                                    {"/a/level.yaml", "../../c.glb", "/c.glb"},
                                    {NULL, "a/..", "."}};
    char path[SAGE_PATH_SIZE], long_path[SAGE_PATH_SIZE] = {0};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_ok(sg_path_resolve(cases[i][0], cases[i][1], path, NULL));
        assert_string_equal(path, cases[i][2]);
    }
    memset(long_path, 'x', sizeof long_path - 1);
    assert_ok(sg_path_resolve(NULL, long_path, path, NULL));
    assert_status(sg_path_resolve("a/b", long_path, path, NULL), SAGE_ERROR_LIMIT);
    assert_status(sg_path_resolve("a/b", "", path, NULL), SAGE_ERROR_INVALID);
}

static void the_disk_is_read_in_pieces_and_a_huge_file_is_refused_unread(void **state)
{
    (void)state;
    char path[] = P_tmpdir "/sage-asset-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(pwrite(file, "end", 3, 9 << 20), 3);
    sage_assets *assets = sg_assets_create(&(sg_assets_desc){.root = "not used for a whole path"}, NULL);
    const sage_asset *asset = sage_assets_acquire(assets, path, SAGE_ASSET_BYTES, NULL);
    size_t updates = 1, size = 0;
    while (sg_assets_update(assets)) updates++;
    assert_true(updates > 1);
    assert_memory_equal((const char *)sage_asset_bytes(asset, &size) + (9 << 20), "end", 3);
    sg_assets_destroy(assets);

    sage_error error;
    assert_int_equal(ftruncate(file, SAGE_MAX_FILE_SIZE + 1L), 0);
    assert_null(sg_model_load(path, NULL, &error));
    close(file);
    remove(path);
    assert_error(&error, SAGE_ERROR_LIMIT, "1024 MiB");
    assert_null(sg_model_load(path, NULL, &error));
    assert_error(&error, SAGE_ERROR_NOT_FOUND, "no such file");
    assert_null(sg_model_load(P_tmpdir, NULL, &error));
    assert_error(&error, SAGE_ERROR_IO, "a folder");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(one_file_is_read_once_and_freed_by_its_last_release),
        TEST(a_slow_file_reports_progress_and_then_completion),
        TEST(a_failure_is_reported_and_the_next_acquire_tries_again),
        TEST(a_preload_holds_one_reference_until_it_is_unloaded),
        TEST(releasing_cancels_a_load_and_leaves_the_others),
        TEST(many_loads_take_turns),
        TEST(a_path_is_relative_to_the_file_that_names_it),
        TEST(the_disk_is_read_in_pieces_and_a_huge_file_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
