// Input past a limit is refused before it costs memory: each refusal here happens under the system's cap.
#include "memory_cap.h"
#include "saves/locker.h"
#include "shelf.h"
#include "suite.h"

#include <sage/internal/model.h>

#include <unistd.h>

enum { ROOM = 32 }; // MiB

// A text with `item` written `count` times in its middle. For sage_writer_free.
static sage_writer repeated(const char *start, const char *item, size_t count, const char *finish)
{
    sage_writer text = {0};
    sage_write_bytes(&text, start, strlen(start));
    for (size_t i = 0; i < count; i++) sage_write_bytes(&text, item, strlen(item));
    sage_write_bytes(&text, finish, strlen(finish));
    return text;
}

// Takes over the bytes. The file is then stretched to `size`, unless that is zero, with a hole.
static void write_file(const char *path, sage_writer bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (bytes.size) assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
    if (size) assert_int_equal(truncate(path, (off_t)size), 0);
    sage_writer_free(&bytes);
}

static void expect_level_refused(const char *path, const char *part)
{
    fixture f = {0};
    begin_in_hall(&f, (sage_app){0});
    assert_ok(sage_engine_change_level(f.engine, path, NULL));
    test_cap_memory(ROOM);
    const sage_status status = settle(&f);
    test_lift_memory_cap();
    assert_int_equal(remove(path), 0);
    assert_error(sage_engine_error(f.engine), SAGE_ERROR_LIMIT, part);
    assert_status(status, SAGE_ERROR_LIMIT);
    assert_string_equal(sage_engine_level(f.engine), "hall");
    end(&f);
}

TEST(a_file_that_is_too_large_is_refused_unread)
{
    write_file("limits-large.yaml", (sage_writer){0}, (64 << 20) + 1);
    expect_level_refused("limits-large.yaml", "64 MiB");
    write_file("limits-large.glb", (sage_writer){0}, SAGE_MAX_FILE_SIZE + 1);
    expect_level_refused("limits-large.glb", "1024 MiB");
}

TEST(yaml_nested_too_deep_is_refused)
{
    write_file("limits-deep.yaml", repeated("entities: ", "[", 1000000, ""), 0);
    expect_level_refused("limits-deep.yaml", "limit of 64");
}

TEST(yaml_aliases_that_multiply_are_refused)
{
    sage_writer text = repeated("a: &a [", "x,", 9, "]\n");
    for (int name = 'b'; name <= 'z'; name++) {
        char start[16], item[8];
        snprintf(start, sizeof start, "%c: &%c [", name, name);
        snprintf(item, sizeof item, "*%c,", name - 1);
        sage_writer line = repeated(start, item, 9, "]\n");
        sage_write_bytes(&text, line.data, line.size);
        sage_writer_free(&line);
    }
    write_file("limits-aliases.yaml", text, 0);
    expect_level_refused("limits-aliases.yaml", "5000000 values");
}

#define GLTF "{\"asset\":{\"version\":\"2.0\"},"

TEST(a_model_with_too_long_a_list_is_refused_unparsed)
{
    write_file("limits-nodes.gltf", repeated(GLTF "\"nodes\":[", "{},", SAGE_MAX_MODEL_NODES, "{}]}"), 0);
    expect_level_refused("limits-nodes.gltf", "more nodes than the limit of 1000000");
    write_file("limits-materials.gltf",
               repeated(GLTF "\"x\":\"\\\"[\",\"materials\":[", "{},", SAGE_MAX_MODEL_NODES, "{}]}"), 0);
    expect_level_refused("limits-materials.gltf", "more materials than");
}

TEST(commas_in_a_models_texts_and_inner_lists_are_not_counted)
{
    static const char *const cases[][3] = {{GLTF "\"nodes\":[{\"name\":\"\\\"}", ",,", "\"}]}"},
                                           {GLTF "\"nodes\":[{\"unknown\":[", "0,", "0]}]}"}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        write_file("limits-commas.gltf",
                   repeated(cases[i][0], cases[i][1], SAGE_MAX_MODEL_NODES, cases[i][2]), 0);
        const sage_model *model = sg_model_load("limits-commas.gltf", NULL, NULL);
        assert_int_equal(remove("limits-commas.gltf"), 0);
        assert_non_null(model);
        assert_int_equal(model->node_count, 1);
        sage_model_release(model);
    }
}

static void write_model(const char *path, const char *members)
{
    test_shelf shelf = {0};
    test_shelf_gltf(&shelf, path, "%s", members);
    sage_writer text = {0};
    sage_write_bytes(&text, shelf.files[0].bytes, shelf.files[0].size);
    write_file(path, text, 0);
    test_shelf_free(&shelf);
}

TEST(a_small_model_that_unpacks_to_gigabytes_is_refused)
{
    write_model("limits-sparse.gltf", "'accessors':[{'componentType':5126,'count':200000000,'type':'VEC3'}],"
                                      "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
    expect_level_refused("limits-sparse.gltf", "2 GiB");
}

// Two pixels, under a header that gives this side. For sage_writer_free.
static sage_writer boastful_png(uint32_t side)
{
    test_shelf shelf = {0};
    test_shelf_png(&shelf, "png");
    sage_writer png = {0};
    sage_write_bytes(&png, shelf.files[0].bytes, shelf.files[0].size);
    test_shelf_free(&shelf);
    for (size_t i = 0; i < 8; i++) png.data[16 + i] = (uint8_t)(side >> 8 * (3 - i % 4));
    return png;
}

TEST(a_small_image_that_claims_to_be_huge_is_refused_undecoded)
{
    static const uint32_t sides[] = {SAGE_MAX_IMAGE_SIZE + 1, 100000, UINT32_MAX};
    for (size_t i = 0; i < SAGE_COUNT(sides); i++) {
        sage_writer png = boastful_png(sides[i]);
        sage_error error = {0};
        test_cap_memory(ROOM);
        const sage_picture *picture = sage_picture_create_decoded(png.data, png.size, NULL, &error);
        test_lift_memory_cap();
        assert_null(picture);
        assert_error(&error, SAGE_ERROR_LIMIT, "16384 a side");

        write_file("limits-huge.png", png, 0);
        write_model("limits-textured.gltf", "'images':[{'uri':'limits-huge.png'}],'textures':[{'source':0}],"
                                            "'materials':[{'emissiveTexture':{'index':0}}]");
        expect_level_refused("limits-textured.gltf", "16384 a side");
        assert_int_equal(remove("limits-huge.png"), 0);
    }
}

TEST(a_picture_in_another_format_is_refused_as_it_is_in_a_browser)
{
    static const char pgm[] = "P5 1 1 255 x";
    sage_error error = {0};
    assert_null(sage_picture_create_decoded(pgm, strlen(pgm), NULL, &error));
    assert_error(&error, SAGE_ERROR_UNSUPPORTED, "not a PNG or JPEG");
}

TEST(a_save_and_a_bindings_file_that_are_too_large_are_refused_uncopied)
{
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    char *bytes = calloc(SAGE_MAX_SAVE_SIZE + 1, 1);
    test_cap_memory(ROOM);
    const sage_status bindings =
        sage_input_import_bindings(sage_engine_input(p.f.engine), bytes, (4 << 20) + 1);
    sage_engine_import_save(p.f.engine, bytes, SAGE_MAX_SAVE_SIZE + 1);
    test_lift_memory_cap();
    free(bytes);
    assert_status(bindings, SAGE_ERROR_LIMIT);
    assert_error(sage_engine_error(p.f.engine), SAGE_ERROR_LIMIT, "256 MiB");
    end(&p.f);
}

TEST(a_setting_holds_its_limit_and_no_more)
{
    locker s = {0};
    player p = {0}, later = {0};
    open_game(&p, &s, (sage_app){0});
    sage_writer text = repeated("", "x", SAGE_MAX_SETTING_SIZE + 1, "");
    sage_write_u8(&text, 0);
    assert_ok(sage_engine_set_setting(p.f.engine, "notes", (const char *)text.data + 1));
    assert_status(sage_engine_set_setting(p.f.engine, "notes", (const char *)text.data), SAGE_ERROR_LIMIT);
    assert_int_equal(strlen(sage_engine_setting(p.f.engine, "notes")), SAGE_MAX_SETTING_SIZE);
    sage_writer_free(&text);
    end(&p.f);

    // Something else has made the stored one far larger.
    const size_t size = (size_t)2 * ROOM << 20;
    sage_writer_free(&s.items[0].bytes);
    s.items[0].bytes = (sage_writer){.data = calloc(size, 1), .size = size, .capacity = size};
    open_game(&later, &s, (sage_app){0});
    test_cap_memory(ROOM);
    const char *found = sage_engine_setting(later.f.engine, "notes");
    test_lift_memory_cap();
    assert_null(found);
    assert_status(later.f.log.status, SAGE_ERROR_LIMIT);
    end(&later.f);
    locker_free(&s);
}

TEST(bindings_channels_and_waiting_saves_stop_at_their_limits)
{
    locker s = {0};
    player p = {0};
    open_game(&p, &s, (sage_app){0});
    for (int i = 0; i <= SAGE_MAX_BINDINGS; i++)
        assert_status(sage_input_bind(sage_engine_input(p.f.engine),
                                      &(sage_binding){.action = &push, .control = "Space"}),
                      i < SAGE_MAX_BINDINGS ? SAGE_OK : SAGE_ERROR_LIMIT);
    for (int i = 1; i <= SAGE_MAX_CHANNELS; i++) { // the master is one
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_status(sage_audio_set_volume(sage_engine_audio(p.f.engine), name, 0.5F),
                      i < SAGE_MAX_CHANNELS ? SAGE_OK : SAGE_ERROR_LIMIT);
    }
    for (int i = 0; i <= 1024; i++)
        assert_status(sage_engine_delete_save(p.f.engine, "slot"), i < 1024 ? SAGE_OK : SAGE_ERROR_LIMIT);
    end(&p.f);
    locker_free(&s);
}

int main(void)
{
    return suite_run();
}
