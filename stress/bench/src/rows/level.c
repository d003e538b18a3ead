// Loading a level, from a file in memory to a world that can step.
#include "harness/bench.h"

#include <sage/bytes.h>
#include <sage/internal/level_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Of each twenty nodes, one is the parent of the rest.
enum { GROUP = 20 };

typedef struct Loading {
    sage_writer text;
    size_t n;
    sage_schema *schema;
    sage_sim *sim;
} Loading;

static void write_text(sage_writer *writer, const char *text)
{
    sage_write_bytes(writer, text, strlen(text));
}

static const char *properties_of(size_t node)
{
    switch (node % GROUP) {
    case 1: return ",\"extras\":{\"collider\":\"box\",\"mass\":2.5}";
    case 2: return ",\"extras\":{\"trigger\":\"zone\"}";
    case 3: return ",\"extras\":{\"entity\":\"LevelNode\",\"node.glow\":2}";
    case 4: return ",\"extras\":{\"collider\":\"mesh\"}";
    default: return node % GROUP > 12 ? ",\"extras\":{\"collider\":\"box\"}" : "";
    }
}

static void write_node(sage_writer *writer, size_t node, size_t n)
{
    char text[200];
    const size_t place = node % GROUP, group = node / GROUP;
    snprintf(text, sizeof text, "%s{\"name\":\"Thing.%06zu\",\"mesh\":0,\"translation\":[%zu,0.5,%zu]%s",
             node ? "," : "", node, place ? 2 * place : group % 64 * 2 * GROUP, place ? 0 : group / 64 * 4,
             properties_of(node));
    write_text(writer, text);
    if (place == 0) {
        write_text(writer, ",\"children\":[");
        for (size_t child = node + 1; child < node + GROUP && child < n; child++) {
            snprintf(text, sizeof text, "%s%zu", child > node + 1 ? "," : "", child);
            write_text(writer, text);
        }
        write_text(writer, "]");
    }
    write_text(writer, "}");
}

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    Loading *loading = bench_allocate(1, sizeof *loading);
    loading->n = n;
    loading->schema = sage_world_schema_create(&sage_engine_game, NULL, NULL);
    // The mesh is a strip of four corners, which folds into two faces of a tetrahedron.
    write_text(&loading->text,
               "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"byteLength\":48,\"uri\":\"data:;base64,"
               "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/\"}],"
               "\"bufferViews\":[{\"buffer\":0,\"byteLength\":48}],"
               "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"}],"
               "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":5}]}],\"nodes\":[");
    for (size_t node = 0; node < n; node++) write_node(&loading->text, node, n);
    write_text(&loading->text, "]}");
    if (!loading->schema || loading->text.failed) bench_fail("out of memory for the level's text");
    return loading;
}

static void *open_text(void *text, const char *path)
{
    (void)path;
    return text;
}

static sage_status poll_text(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user, (void)error;
    const sage_writer *text = request;
    *read = (sage_file_read){.done = true, .bytes = text->data, .size = text->size};
    return SAGE_OK;
}

static void close_text(void *user, void *request)
{
    (void)user, (void)request;
}

static void unload(void *subject)
{
    Loading *loading = subject;
    sage_sim_destroy(loading->sim);
    loading->sim = NULL;
}

static void load(void *subject)
{
    Loading *loading = subject;
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory"};
    const sg_level_file_desc desc = {
        .path = "level.gltf",
        .assets = sg_assets_create(
            &(sg_assets_desc){.files = {open_text, poll_text, close_text, &loading->text}}, NULL),
        .schema = loading->schema,
        .scene = sage_scene_create(NULL, NULL),
        .meshes = sage_mesh_source_create(NULL, NULL)};
    sg_level_file *file = sg_level_file_create(&desc, &error);
    if (!file || sg_level_file_finish(file, &error) ||
        sage_scene_set_physics(
            desc.scene, &(sage_physics_settings){.max_bodies = (uint32_t)(loading->n / 8 + 16)}, &error))
        bench_fail("%s", error.message);
    loading->sim = sage_world_create(
        &(sage_world_desc){.sim = {.schema = loading->schema}, .scene = desc.scene, .meshes = desc.meshes},
        &error);
    if (!loading->sim) bench_fail("%s", error.message);
    if (sg_level_file_model(file)->scene_node_count != loading->n) bench_fail("the level lost nodes");
    sg_level_file_destroy(file);
    sage_mesh_source_release(desc.meshes);
    sage_scene_release(desc.scene);
    sg_assets_destroy(desc.assets);
}

static void destroy(void *subject)
{
    Loading *loading = subject;
    unload(loading);
    sage_schema_destroy(loading->schema);
    sage_writer_free(&loading->text);
    free(loading);
}

static const bench_row rows[] = {{
    .name = "level_load",
    .unit = "us/node",
    .sizes = {10000, 100000},
    .target_kind = BENCH_LINEAR,
    .target = 1.5,
    .variants = {{.name = "sage",
                  .role = BENCH_SAGE,
                  .create = create,
                  .prepare = unload,
                  .run = load,
                  .destroy = destroy}},
}};

const bench_suite bench_level_suite = {rows, SAGE_COUNT(rows)};
