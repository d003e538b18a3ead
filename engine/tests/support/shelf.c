#include "shelf.h"

#include <sage/bytes.h>

#include <stb_image_write.h>

typedef struct request {
    const struct test_shelf_file *file;
    unsigned polls;
} request;

struct test_shelf_file *test_shelf_find(test_shelf *shelf, const char *path)
{
    for (size_t i = 0; i < shelf->count; i++)
        if (strcmp(shelf->files[i].path, path) == 0) return &shelf->files[i];
    return NULL;
}

static void *open_file(void *user, const char *path)
{
    test_shelf *shelf = user;
    request *made = sage_allocate(NULL, 1, sizeof *made);
    made->file = test_shelf_find(shelf, path);
    shelf->opened++;
    shelf->open++;
    return made;
}

static sage_status poll_file(void *user, void *opened, sage_file_read *read, sage_error *error)
{
    const test_shelf *shelf = user;
    request *reading = opened;
    if (!reading->file) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such file");
    const size_t size = reading->file->size;
    const bool done = reading->polls++ == shelf->delay;
    *read = (sage_file_read){done, done ? reading->file->bytes : NULL,
                             size * reading->polls / (shelf->delay + 1), size};
    return SAGE_OK;
}

static void close_file(void *user, void *opened)
{
    ((test_shelf *)user)->open--;
    sage_free(NULL, opened);
}

sage_files test_shelf_files(test_shelf *shelf)
{
    return (sage_files){open_file, poll_file, close_file, shelf};
}

void test_shelf_free(test_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++) sage_free(NULL, shelf->files[i].bytes);
    assert_int_equal(shelf->open, 0);
    *shelf = (test_shelf){0};
}

void test_shelf_put(test_shelf *shelf, const char *path, const void *bytes, size_t size)
{
    struct test_shelf_file *file = test_shelf_find(shelf, path);
    assert_true(file || shelf->count < SAGE_COUNT(shelf->files));
    if (!file) file = &shelf->files[shelf->count++];
    // With no terminator, so that reading past the end shows under the sanitizers.
    char *copy = memcpy(sage_allocate(NULL, size, 1), bytes, size);
    sage_free(NULL, file->bytes);
    *file = (struct test_shelf_file){.bytes = copy, .size = size};
    snprintf(file->path, sizeof file->path, "%s", path);
}

void test_shelf_text(test_shelf *shelf, const char *path, const char *text)
{
    test_shelf_put(shelf, path, text, strlen(text));
}

void test_shelf_gltf(test_shelf *shelf, const char *path, const char *format, ...)
{
    static const char start[] = "{'asset':{'version':'2.0'},";
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments), size = sizeof start + length;
    char *text = memcpy(sage_allocate(NULL, size, 1), start, sizeof start);
    vsnprintf(text + sizeof start - 1, length + 1, format, again);
    va_end(again);
    va_end(arguments);
    text[size - 1] = '}';
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\'') text[i] = '"';
    test_shelf_put(shelf, path, text, size);
    sage_free(NULL, text);
}

static void write_chunk(sage_writer *glb, const char *kind, const void *bytes, size_t size,
                        const char *padding)
{
    const size_t spare = (4 - size % 4) % 4;
    sage_write_u32(glb, (uint32_t)(size + spare));
    sage_write_bytes(glb, kind, 4);
    sage_write_bytes(glb, bytes, size);
    sage_write_bytes(glb, padding, spare);
}

void test_shelf_pack(test_shelf *shelf, const char *path, const void *binary, size_t size)
{
    const struct test_shelf_file *json = test_shelf_find(shelf, path);
    sage_writer glb = {0};
    sage_write_bytes(&glb, "glTF\2\0\0\0\0\0\0", 12);
    write_chunk(&glb, "JSON", json->bytes, json->size, "   ");
    write_chunk(&glb, "BIN", binary, size, "\0\0");
    memcpy(glb.data + 8, &(uint32_t){(uint32_t)glb.size}, 4);
    test_shelf_put(shelf, path, glb.data, glb.size);
    sage_writer_free(&glb);
}

void test_shelf_cube(test_shelf *shelf, const char *path)
{
    struct {
        sage_vec3 corners[8];
        uint8_t indices[36];
    } cube = {.indices = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                          2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}};
    for (unsigned i = 0; i < 8; i++)
        cube.corners[i] = (sage_vec3){i & 1 ? 0.5F : -0.5F, i & 2 ? 0.5F : -0.5F, i & 4 ? 0.5F : -0.5F};
    test_shelf_put(shelf, path, &cube, sizeof cube);
}

static void collect(void *writer, void *bytes, int size)
{
    sage_write_bytes(writer, bytes, (size_t)size);
}

void test_shelf_png(test_shelf *shelf, const char *path)
{
    sage_writer png = {0};
    assert_true(stbi_write_png_to_func(collect, &png, 2, 1, 3, (const uint8_t[]){255, 0, 0, 0, 255, 0}, 6));
    test_shelf_put(shelf, path, png.data, png.size);
    sage_writer_free(&png);
}

void test_check_xyz(sage_vec3 actual, sage_vec3 expected, const char *file, int line)
{
    if (sage_vec3_distance(actual, expected) < 1e-4F) return;
    print_error("(%g, %g, %g) is not (%g, %g, %g)\n", actual.x, actual.y, actual.z, expected.x, expected.y,
                expected.z);
    _fail(file, line);
}
