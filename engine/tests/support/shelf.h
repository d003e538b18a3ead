// Files in memory, behind the platform's file service. Start from all zero.
#ifndef TEST_SHELF_H
#define TEST_SHELF_H

#include "testing.h"

#include <sage/assets.h>
#include <sage/platform.h>

typedef struct test_shelf {
    struct test_shelf_file {
        char path[128];
        char *bytes;
        size_t size;
    } files[32];
    size_t count;
    unsigned delay;      // polls that a read takes beyond its first
    size_t opened, open; // requests so far, and those not yet closed
} test_shelf;

sage_files test_shelf_files(test_shelf *shelf);
// Checks that no request is left open.
void test_shelf_free(test_shelf *shelf);

// Each replaces a file of the same path.
void test_shelf_put(test_shelf *shelf, const char *path, const void *bytes, size_t size);
void test_shelf_text(test_shelf *shelf, const char *path, const char *text);
// A glTF with these members after `asset`. Write ' for ", which spares the backslashes.
void test_shelf_gltf(test_shelf *shelf, const char *path, const char *format, ...) SAGE_PRINTF(3);
// Turns the glTF at `path` into a GLB there.
void test_shelf_pack(test_shelf *shelf, const char *path, const void *binary, size_t size);
struct test_shelf_file *test_shelf_find(test_shelf *shelf, const char *path);

// Adds "cube.bin", which TEST_CUBE names. Mesh 0 is then a one-metre cube around the origin.
void test_shelf_cube(test_shelf *shelf, const char *path);
#define TEST_CUBE                                                                                \
    "'buffers':[{'uri':'cube.bin','byteLength':132}],"                                           \
    "'bufferViews':[{'buffer':0,'byteLength':96},{'buffer':0,'byteOffset':96,'byteLength':36}]," \
    "'accessors':[{'bufferView':0,'componentType':5126,'count':8,'type':'VEC3'},"                \
    "{'bufferView':1,'componentType':5121,'count':36,'type':'SCALAR'}],"                         \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}]"

// Adds a PNG of two pixels, red and then green.
void test_shelf_png(test_shelf *shelf, const char *path);

#define assert_xyz(actual, ...) test_check_xyz(actual, (sage_vec3){__VA_ARGS__}, __FILE__, __LINE__)
void test_check_xyz(sage_vec3 actual, sage_vec3 expected, const char *file, int line);

#endif
