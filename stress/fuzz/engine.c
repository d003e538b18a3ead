// Targets that need an engine. It runs Vault, and sees only files in memory.
#include "arena_runs.h"
#include "fuzz.h"
#include "vault.h"

#include <sage/internal/assets.h>
#include <sage/internal/engine.h>
#include <stb_image_write.h>

#define SEEDS "stress/fuzz/seeds/"
#define VAULT "examples/vault/assets/"
#define ROOM SEEDS "room.gltf"
#define SMALL_PHYSICS "physics: {max_bodies: 64, max_contacts: 256}\n"

static void shelve(test_shelf *shelf, const char *name, const char *path)
{
    sage_writer bytes = fuzz_read(path);
    test_shelf_put(shelf, name, bytes.data, bytes.size);
    sage_writer_free(&bytes);
}

static test_shelf *files(void)
{
    static test_shelf shelf;
    static const char *const vault_files[] = {VAULT "courtyard.yaml", VAULT "courtyard.glb",
                                              VAULT "spire.yaml",     VAULT "spire.glb",
                                              VAULT "hero.glb",       VAULT "sounds/hum.wav"};
    if (shelf.count) return &shelf;
    for (size_t i = 0; i < SAGE_COUNT(vault_files); i++)
        shelve(&shelf, vault_files[i] + strlen(VAULT), vault_files[i]);
    shelve(&shelf, "stage.yaml", SEEDS "stage.yaml");
    shelve(&shelf, "room.gltf", ROOM);
    test_shelf_cube(&shelf, "cube.bin");
    test_shelf_text(&shelf, "extras.yaml", SMALL_PHYSICS "scene: input.gltf\nspawns: {player: Player}");
    test_shelf_text(&shelf, "model.yaml",
                    SMALL_PHYSICS "scene: input.glb\n"
                                  "entities: [{class: Player, mesh: input.glb, position: [0, 2, 6]}]");
    return &shelf;
}

// Frames may fail: only a crash, a hang or a leak counts.
static void run_frames(sage_engine *engine, int count)
{
    while (count--) {
        sage_engine_frame(engine, FUZZ_STEP);
        while (sage_engine_is_loading(engine, NULL) && sage_engine_is_running(engine))
            sage_engine_frame(engine, 0);
    }
    sage_pick pick;
    sage_engine_pick(engine, (sage_vec2){640, 400}, &pick);
    sg_engine_view(engine);
}

// `level` may be NULL.
static sage_engine *open_engine(const char *level)
{
    static sage_files service;
    service = test_shelf_files(files());
    sage_app app = vault_app;
    app.first_level = level;
    app.allocator = fuzz_allocator();
    app.logger = TEST_QUIET;
    app.rewind_seconds = 0.1F;
    sage_engine *engine = sage_engine_create(&app, &(sage_platform){.files = &service}, NULL);
    assert_non_null(engine);
    assert_ok(sage_engine_start(engine));
    if (level) run_frames(engine, 1);
    return engine;
}

static sage_engine *open_stage(void)
{
    sage_engine *engine = open_engine("stage.yaml");
    if (sage_engine_fault(engine)) fail_msg("%s", sage_engine_fault(engine)->message);
    return engine;
}

static void finish(sage_engine *engine)
{
    run_frames(engine, 3);
    if (sage_engine_fault(engine)) fuzz_refused(sage_engine_fault(engine));
    sage_engine_destroy(engine);
    assert_int_equal(files()->open, 0);
}

static void seed_file(const char *path)
{
    sage_writer bytes = fuzz_read(path);
    fuzz_seed(&bytes);
}

// ---- Stored state ----

static void seed_world_snapshots(void)
{
    sage_engine *engine = open_stage();
    for (int i = 0; i < 3; i++) {
        sage_writer bytes = exported_state(sage_engine_sim(engine));
        fuzz_seed(&bytes);
        run_frames(engine, 30);
    }
    finish(engine);
}

static void run_world_snapshot(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_stage();
    fuzz_snapshot(sage_engine_sim(engine), bytes, size);
    finish(engine);
}

static void seed_world_recordings(void)
{
    sage_engine *engine = open_stage();
    assert_ok(sage_engine_record(engine));
    assert_ok(sage_input_feed_control(sage_engine_input(engine), "KeyW", 1));
    run_frames(engine, 2);
    const sage_entity crate = SAGE_SPAWN(sage_engine_sim(engine), "Crate");
    assert_ok(sage_body_set_velocity(crate, (sage_vec3){1, 2, 3}));
    assert_ok(sage_node_teleport(crate, (sage_vec3){4, 4, 4}, sage_quat_identity()));
    assert_ok(sage_engine_change_level(engine, "stage.yaml", "player"));
    run_frames(engine, 2);
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_recording(engine, &bytes));
    fuzz_seed(&bytes);
    seed_file(VAULT "win.rec");
    finish(engine);
}

static void run_world_recording(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_engine(NULL);
    uint8_t *sealed = fuzz_resealed(bytes, size);
    if (sage_engine_replay(engine, sealed, size))
        fuzz_refused(sage_engine_error(engine));
    else
        run_frames(engine, 8);
    free(sealed);
    finish(engine);
}

static void seed_saves(void)
{
    sage_engine *engine = open_stage();
    assert_ok(SAGE_POST(sage_engine_bus(engine), "fuzz", damage, 5));
    run_frames(engine, 30);
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_save(engine, &(sage_save_desc){"Title", "Summary"}, &bytes));
    fuzz_seed(&bytes);

    finish(engine);
}

static void run_save(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_engine(NULL);
    if (sage_engine_import_save(engine, bytes, size)) fuzz_refused(sage_engine_error(engine));
    run_frames(engine, 2);
    finish(engine);
}

// ---- Levels ----

static void seed_yaml(void)
{
    seed_file(SEEDS "stage.yaml");
    seed_file(SEEDS "field.yaml");
    seed_file(VAULT "courtyard.yaml");
}

static void run_yaml(const uint8_t *bytes, size_t size)
{
    test_shelf_put(files(), "input.yaml", bytes, size);
    finish(open_engine("input.yaml"));
}

static void seed_extras(void)
{
    seed_file(SEEDS "extras.json");
}

// The input is the list of nodes in a file that is otherwise valid.
static void run_extras(const uint8_t *bytes, size_t size)
{
    test_shelf_gltf(files(), "input.gltf", TEST_CUBE ",'nodes':[%.*s]",
                    (int)strnlen((const char *)bytes, size), (const char *)bytes);
    finish(open_engine("extras.yaml"));
}

static void collect(void *writer, void *bytes, int size)
{
    sage_write_bytes(writer, bytes, (size_t)size);
}

// A GLB that is little more than its texture.
static void seed_texture(bool jpeg, int channels)
{
    enum { SIDE = 12 };
    uint8_t pixels[SIDE * SIDE * 4];
    for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)(i * i / 16);
    sage_writer image = {0}, glb = {0};
    assert_true(jpeg ? stbi_write_jpg_to_func(collect, &image, SIDE, SIDE, channels, pixels, 50)
                     : stbi_write_png_to_func(collect, &image, SIDE, SIDE, channels, pixels, 0));
    test_shelf_gltf(files(), "input.glb",
                    "'buffers':[{'byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],"
                    "'images':[{'bufferView':0}],'textures':[{'source':0}],"
                    "'materials':[{'emissiveTexture':{'index':0}}],'nodes':[{}]",
                    image.size, image.size);
    test_shelf_pack(files(), "input.glb", image.data, image.size);
    const struct test_shelf_file *packed = test_shelf_find(files(), "input.glb");
    sage_write_bytes(&glb, packed->bytes, packed->size);
    sage_writer_free(&image);
    fuzz_seed(&glb);
}

// As a renderer would. Large images are within the limits, and only slow.
static void decode_textures(sage_engine *engine)
{
    sage_asset *asset = sage_assets_acquire(sage_engine_assets(engine), "input.glb", SAGE_ASSET_MODEL, NULL);
    if (!asset) return;
    while (sage_asset_get_state(asset) == SAGE_ASSET_LOADING) sg_assets_update(sage_engine_assets(engine));
    const sage_model *model = sage_asset_model(asset);
    for (uint32_t i = 0; model && i < model->image_count; i++) {
        const sage_image *image = &model->images[i];
        if (image->width * image->height <= 1U << 20) sage_free(NULL, sg_image_decode(image, NULL, NULL));
    }
    sage_asset_release(asset);
}

static void seed_models(void)
{
    seed_texture(false, 1);
    seed_texture(false, 4);
    seed_texture(true, 3);
    seed_file(ROOM);
    seed_file(VAULT "hero.glb");
}

// The model is both the level's scene and an animated character.
static void run_model(const uint8_t *bytes, size_t size)
{
    enum { LENGTH_AT = 8 };
    test_shelf_put(files(), "input.glb", bytes, size);
    if (size >= LENGTH_AT + sizeof(uint32_t) && memcmp(bytes, "glTF", 4) == 0)
        memcpy(test_shelf_find(files(), "input.glb")->bytes + LENGTH_AT, &(uint32_t){(uint32_t)size},
               sizeof(uint32_t));
    sage_engine *engine = open_engine("model.yaml");
    decode_textures(engine);
    finish(engine);
}

// ---- What players type ----

static void seed_bindings(void)
{
    sage_engine *engine = open_engine(NULL);
    sage_writer bytes = {0};
    assert_ok(sage_input_export_bindings(sage_engine_input(engine), &bytes));
    fuzz_seed(&bytes);
    finish(engine);
}

static void run_bindings(const uint8_t *bytes, size_t size)
{
    static const char *const controls[] = {"KeyW", "KeyA", "Space", "ArrowLeft", "Escape"};
    sage_engine *engine = open_engine(NULL);
    sage_input *input = sage_engine_input(engine);
    if (sage_input_import_bindings(input, (const char *)bytes, size) == SAGE_OK) {
        sage_writer again = {0};
        assert_ok(sage_input_export_bindings(input, &again));
        assert_ok(sage_input_import_bindings(input, (const char *)again.data, again.size));
        sage_writer_free(&again);
    } else {
        fuzz_refused(sage_input_error(input));
    }
    for (size_t i = 0; i < SAGE_COUNT(controls); i++)
        assert_ok(sage_input_feed_control(input, controls[i], 1));
    finish(engine);
}

static void seed_console(void)
{
    sage_writer all = fuzz_read(SEEDS "console.txt");
    for (size_t start = 0, end = 0; end < all.size; end++) {
        if (all.data[end] != '\n') continue;
        sage_writer line = {0};
        sage_write_bytes(&line, all.data + start, end - start);
        fuzz_seed(&line);
        start = end + 1;
    }
    fuzz_seed(&all);
}

static double stopped_clock(void *user)
{
    (void)user;
    return 0;
}

static void run_console(const uint8_t *bytes, size_t size)
{
    sage_engine *engine = open_stage();
    sage_debug *debug = sage_debug_create(engine, &(sage_debug_desc){.now = stopped_clock}, NULL);
    assert_non_null(debug);
    char *text = strndup((const char *)bytes, size), *rest = text;
    for (int lines = 0; rest && lines < 32; lines++) {
        sage_debug_run(debug, strsep(&rest, "\n"));
        sage_engine_frame(engine, FUZZ_STEP);
    }
    free(text);
    sage_writer report = {0};
    assert_ok(sg_debug_report(debug, &report));
    assert_ok(sage_debug_export_trace(debug, &report));
    sage_writer_free(&report);
    sage_debug_destroy(debug);
    finish(engine);
}

const fuzz_target fuzz_engine_targets[] = {
    {"world_snapshot", seed_world_snapshots, run_world_snapshot},
    {"world_recording", seed_world_recordings, run_world_recording},
    {"save", seed_saves, run_save},
    {"yaml", seed_yaml, run_yaml},
    {"extras", seed_extras, run_extras},
    {"gltf", seed_models, run_model},
    {"bindings", seed_bindings, run_bindings},
    {"console", seed_console, run_console},
    {0},
};
