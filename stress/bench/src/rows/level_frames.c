// The longest frame from the request for a large level to its first steps, with the CPU's share of drawing.
#include "harness/bench.h"

#include <sage/internal/engine.h>
#include <sage/internal/render.h>
#include <sage/sage.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIANGLES_A_NODE = 10, SMALL_MESH_CELLS = 22, STEPS = 5, TRIES = 3 };

typedef struct Level {
    sage_writer json, bytes, glb;
    size_t meshes;
} Level;

SAGE_PRINTF(2) static void print(sage_writer *writer, const char *format, ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < length; i++) sage_write_u8(writer, text[i] == '\'' ? '"' : (uint8_t)text[i]);
}

// Hills of two triangles a square metre, as positions, normals and indices.
static void write_terrain(sage_writer *bytes, uint32_t cells, size_t seed)
{
    const uint32_t side = cells + 1;
    for (uint32_t z = 0; z < side; z++) {
        for (uint32_t x = 0; x < side; x++) {
            const sage_vec3 point = {(float)x, sage_sinf((float)(x + seed) / 9) * sage_cosf((float)z / 7),
                                     (float)z};
            sage_write_bytes(bytes, &point, sizeof point);
        }
    }
    for (uint32_t i = 0; i < side * side; i++)
        sage_write_bytes(bytes, &(sage_vec3){.y = 1}, sizeof(sage_vec3));
    for (uint32_t cell = 0; cell < cells * cells; cell++) {
        const uint32_t i = cell + cell / cells;
        const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        sage_write_bytes(bytes, corners, sizeof corners);
    }
}

static void begin_level(Level *level, size_t meshes, uint32_t cells)
{
    sage_writer *json = &level->json;
    const size_t points = (size_t)(cells + 1) * (cells + 1), corners = (size_t)6 * cells * cells;
    level->meshes = meshes;
    print(json, "{'asset':{'version':'2.0'},'accessors':[");
    for (size_t i = 0; i < meshes; i++) {
        const size_t start = level->bytes.size;
        write_terrain(&level->bytes, cells, i);
        for (size_t part = 0; part < 3; part++)
            print(json, "%s{'bufferView':0,'byteOffset':%zu,'componentType':%d,'count':%zu,'type':'%s'}",
                  i || part ? "," : "", start + part * points * sizeof(sage_vec3), part < 2 ? 5126 : 5125,
                  part < 2 ? points : corners, part < 2 ? "VEC3" : "SCALAR");
    }
    print(json, "],'buffers':[{'byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],'meshes':[",
          level->bytes.size, level->bytes.size);
    for (size_t i = 0; i < meshes; i++)
        print(json, "%s{'primitives':[{'attributes':{'POSITION':%zu,'NORMAL':%zu},'indices':%zu}]}",
              i ? "," : "", 3 * i, 3 * i + 1, 3 * i + 2);
    print(json, "],'nodes':[{'name':'Player','mesh':0,'translation':[1,2,1],'extras':{'entity':'Player'}}");
}

static void add_node(Level *level, size_t index, size_t spacing, const char *extras)
{
    print(&level->json, ",{'name':'Thing.%06zu','mesh':%zu,'translation':[%zu,0,%zu],'extras':{%s}}", index,
          index % level->meshes, index % 300 * spacing, index / 300 * spacing, extras);
}

static void end_level(Level *level)
{
    print(&level->json, "]}");
    while (level->json.size % 4) print(&level->json, " ");
    sage_writer *glb = &level->glb;
    print(glb, "glTF");
    sage_write_u32(glb, 2);
    sage_write_u32(glb, (uint32_t)(28 + level->json.size + level->bytes.size));
    sage_write_u32(glb, (uint32_t)level->json.size);
    print(glb, "JSON");
    sage_write_bytes(glb, level->json.data, level->json.size);
    sage_write_u32(glb, (uint32_t)level->bytes.size);
    sage_write_bytes(glb, "BIN", 4);
    sage_write_bytes(glb, level->bytes.data, level->bytes.size);
    if (glb->failed || level->json.failed || level->bytes.failed) bench_fail("out of memory for the level");
    sage_writer_free(&level->json);
    sage_writer_free(&level->bytes);
}

static void one_mesh(Level *level, size_t n)
{
    begin_level(level, 1, (uint32_t)ceil(sqrt((double)n * TRIANGLES_A_NODE / 2)));
    add_node(level, 0, 0, "'collider':'mesh'");
}

static void many_meshes(Level *level, size_t n)
{
    begin_level(level, n * TRIANGLES_A_NODE / ((size_t)2 * SMALL_MESH_CELLS * SMALL_MESH_CELLS) + 1,
                SMALL_MESH_CELLS);
    for (size_t i = 0; i < level->meshes; i++) add_node(level, i, SMALL_MESH_CELLS, "'collider':'mesh'");
}

static void entities(Level *level, size_t n)
{
    begin_level(level, 1, 1);
    for (size_t i = 0; i < n; i++) add_node(level, i, 2, "'entity':'LevelNode'");
}

static void scenery(Level *level, size_t n)
{
    begin_level(level, 1, 1);
    for (size_t i = 0; i < n; i++) add_node(level, i, 2, "'collider':'box'");
}

static void *open_glb(void *glb, const char *path)
{
    (void)path;
    return glb;
}

static sage_status poll_glb(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user, (void)error;
    const sage_writer *glb = request;
    *read = (sage_file_read){.done = true, .bytes = glb->data, .size = glb->size};
    return SAGE_OK;
}

static void close_glb(void *user, void *request)
{
    (void)user, (void)request;
}

static SAGE_CLASS(Player, SAGE_BEHAVIORS(&sage_node, &sage_character), SAGE_TAGS(SAGE_PERSISTENT));
static SAGE_GAME(game, SAGE_CLASSES(&Player));

static double timed_frame(sage_engine *engine)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    if (sage_engine_frame(engine, 1.0 / 60)) bench_fail("%s", sage_engine_error(engine)->message);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
}

static sage_display_size display_size(void *user)
{
    (void)user;
    return (sage_display_size){1280, 720, 1};
}

static sage_status draw(void *renderer, const sg_render_view *view, sage_error *error)
{
    return sg_renderer_draw(renderer, view, (sg_render_target){.width = 1280, .height = 720}, error);
}

// The later changes carry the player there and back, and free a level as large.
static double longest_frame(Level *level)
{
    const sage_files files = {open_glb, poll_glb, close_glb, &level->glb};
    sage_error error;
    sg_renderer *renderer = sg_renderer_create(&(sg_renderer_desc){.dry_run = true}, &error);
    const sg_display display = {.user = renderer, .size = display_size, .draw = draw};
    sage_engine *engine = sage_engine_create(&(sage_app){.game = &game},
                                             &(sage_platform){.files = &files, .display = &display}, &error);
    if (!renderer || !engine || sage_engine_start(engine)) bench_fail("the engine did not start");
    static const char *const names[] = {"first.glb", "second.glb", "first.glb"};
    double longest = 0;
    for (size_t i = 0; i < SAGE_COUNT(names); i++) {
        sage_engine_change_level(engine, names[i], NULL);
        for (int steps = 0; steps < STEPS; steps += !sage_engine_is_loading(engine, NULL))
            longest = fmax(longest, timed_frame(engine));
        if (strcmp(sage_engine_level(engine), names[i]) != 0) bench_fail("the level did not change");
    }
    sage_engine_destroy(engine);
    sg_renderer_destroy(renderer);
    return longest;
}

static void (*const builders[])(Level *level, size_t n) = {one_mesh, many_meshes, entities, scenery};

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    size_t *size = bench_allocate(1, sizeof *size);
    *size = n;
    return size;
}

static double measure(void *size)
{
    double worst = 0;
    for (size_t i = 0; i < SAGE_COUNT(builders); i++) {
        Level level = {0};
        builders[i](&level, *(const size_t *)size);
        end_level(&level);
        double best = INFINITY;
        for (int attempt = 0; attempt < TRIES; attempt++) best = fmin(best, longest_frame(&level));
        worst = fmax(worst, best);
        sage_writer_free(&level.glb);
    }
    return worst;
}

static double one_frame(size_t n)
{
    (void)n;
    return 1;
}

static const bench_row rows[] = {{
    .name = "level_longest_frame",
    .unit = "ms",
    .sizes = {100000},
    .items = one_frame,
    .target_kind = BENCH_AT_MOST,
    .target = 50,
    .variants = {{.name = "sage", .role = BENCH_SAGE, .create = create, .measure = measure, .destroy = free}},
}};

const bench_suite bench_level_frames_suite = {rows, SAGE_COUNT(rows)};
