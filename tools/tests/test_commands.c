// The `sage` program, run as a user runs it.
#include "testing.h"

#include <jansson.h>
#include <math.h>
#include <stb_image.h>
#include <sys/wait.h>
#include <unistd.h>

static const char yard[] =
    "scene: yard.gltf\n"
    "spawns: {player: {class: Player, mesh: capsule, state: {health: {hp: 3}}}}\n"
    "entities:\n"
    "- {name: Floor, mesh: box, collider: box, position: [0, -0.5, 0], scale: [40, 1, 40]}\n"
    "- {name: Ball, mesh: sphere, collider: sphere, mass: '2.5', position: [-6, 6, 0]}\n"
    "- {name: 'Log \"é\"', mesh: cylinder, collider: cylinder, rotation: {roll: 90 deg}, scale: [1, 4, 1]}\n";

static const char yard_scene[] =
    "{\"asset\":{\"version\":\"2.0\"},\"nodes\":["
    "{\"name\":\"Start\",\"translation\":[0,1,6],\"extras\":{\"spawn\":\"player\"}},"
    "{\"name\":\"Hoop\",\"translation\":[-6,3,0],\"scale\":[1,0.5,1],\"extras\":{\"trigger\":\"hoop\"}}]}";

typedef struct desk {
    char folder[64];
    char out[1 << 17], err[4096];
    json_t *report;
} desk;

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void read_file(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static int set_up(void **state)
{
    desk *d = *state = sage_allocate(NULL, 1, sizeof *d);
    snprintf(d->folder, sizeof d->folder, "%s/sage-tool-XXXXXX", P_tmpdir);
    if (!getenv("SAGE_BIN") || !mkdtemp(d->folder) || chdir(d->folder) != 0) return 1;
    write_file("yard.yaml", yard);
    write_file("yard.gltf", yard_scene);
    return unsetenv("DISPLAY") | unsetenv("WAYLAND_DISPLAY");
}

static int tear_down(void **state)
{
    desk *d = *state;
    const char *const files[] = {"yard.yaml",  "yard.gltf",  "other.yaml", "shot.png", "puppet.gltf",
                                 "puppet.bin", "trace.json", "out",        "err"};
    for (size_t i = 0; i < SAGE_COUNT(files); i++) remove(files[i]);
    const int status = rmdir(d->folder);
    json_decref(d->report);
    sage_free(NULL, d);
    return status;
}

// Returns the exit code.
#define SAGE(d, ...) run(d, (const char *const[]){"sage", __VA_ARGS__, NULL})
static int run(desk *d, const char *const *arguments)
{
    char program[1024];
    snprintf(program, sizeof program, "%s/sage", getenv("SAGE_BIN"));
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (freopen("out", "w", stdout) && freopen("err", "w", stderr))
            execv(program, (char *const *)arguments);
        _exit(127);
    }
    int status = 0;
    waitpid(child, &status, 0);
    read_file("out", d->out, sizeof d->out);
    read_file("err", d->err, sizeof d->err);
    json_decref(d->report);
    d->report = json_loads(d->out, 0, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static json_t *item(const desk *d, const char *list, size_t index, const char *key)
{
    json_t *found = json_array_get(json_object_get(d->report, list), index);
    return key ? json_object_get(found, key) : found;
}

static bool is_near(const json_t *point, double x, double y, double z, double tolerance)
{
    double got[3];
    return json_unpack((json_t *)point, "[FFF!]", &got[0], &got[1], &got[2]) == 0 &&
           fabs(got[0] - x) <= tolerance && fabs(got[1] - y) <= tolerance && fabs(got[2] - z) <= tolerance;
}

static void check_lists_spawns_colliders_triggers_and_warnings(void **state)
{
    desk *d = *state;
    assert_int_equal(SAGE(d, "check", "yard.yaml", "--json"), 0);
    assert_int_equal(json_integer_value(json_object_get(d->report, "nodes")), 2);
    assert_true(json_is_integer(json_object_get(d->report, "triangles")));
    assert_string_equal(json_string_value(item(d, "spawns", 0, "name")), "player");
    assert_true(is_near(item(d, "spawns", 0, "position"), 0, 1, 6, 0));
    assert_string_equal(json_string_value(item(d, "colliders", 1, "node")), "Log \"é\"");
    assert_true(is_near(item(d, "colliders", 1, "min"), -2, -0.5, -0.5, 1e-5) &&
                is_near(item(d, "colliders", 1, "max"), 2, 0.5, 0.5, 1e-5));
    assert_true(json_real_value(item(d, "colliders", 1, "mass")) == 0 &&
                json_real_value(item(d, "colliders", 2, "mass")) == 2.5);
    assert_string_equal(json_string_value(item(d, "colliders", 2, "shape")), "sphere");
    assert_null(item(d, "colliders", 3, NULL));
    assert_string_equal(json_string_value(item(d, "triggers", 0, "node")), "Hoop");
    assert_string_equal(json_string_value(item(d, "triggers", 0, "name")), "hoop");
    assert_contains(json_string_value(item(d, "warnings", 0, NULL)), "the class \"Player\" is unknown");
    assert_null(item(d, "advice", 0, NULL));
}

static void check_tells_an_artist_what_looks_wrong_and_how_to_fix_it(void **state)
{
    desk *d = *state;
    write_file("other.yaml", "entities:\n- {name: Keg, collider: box, mass: 1, position: [9, 0, 0]}\n"
                             "- {collider: box}\n- {spawn: buried}\n- {spawn: aloft, position: [0, 5, 9]}\n- "
                             "{spawn: fine, position: [0, 1, 0]}");
    assert_int_equal(SAGE(d, "check", "other.yaml"), 0);
    assert_contains(d->out, "Worth a look (3)");
    assert_contains(
        d->out, "\"Keg\" has nothing solid under it, and will fall for ever; give the ground a `collider`");
    assert_contains(d->out, "\"buried\" is inside a collider");
    assert_contains(d->out, "\"aloft\" has nothing solid under it");
    assert_contains(d->out, "from (8, -1, -1) to (10, 1, 1)");
}

static void simulate_reports_bodies_and_trigger_events(void **state)
{
    desk *d = *state;
    assert_int_equal(SAGE(d, "simulate", "--json", "yard.yaml", "--ticks=200"), 0);
    assert_int_equal(json_integer_value(json_object_get(d->report, "ticks")), 200);
    assert_string_equal(json_string_value(item(d, "bodies", 0, "node")), "Ball");
    assert_true(is_near(item(d, "bodies", 0, "position"), -6, 0.5, 0, 0.03) && !item(d, "bodies", 1, NULL));
    assert_string_equal(json_string_value(item(d, "events", 0, "type")), "trigger:enter");
    assert_string_equal(json_string_value(item(d, "events", 1, "type")), "trigger:exit");
    assert_string_equal(json_string_value(item(d, "events", 1, "trigger")), "hoop");
    assert_string_equal(json_string_value(item(d, "events", 1, "node")), "Ball");
    assert_in_range(json_integer_value(item(d, "events", 0, "tick")), 35, 42);
    assert_null(item(d, "events", 2, NULL));
}

static void a_collapsing_pile_has_one_hash_for_any_threads_and_passes_the_determinism_check(void **state)
{
    desk *d = *state;
    const char *const shapes[][2] = {{"box", "box"},
                                     {"sphere", "sphere"},
                                     {"cylinder", "cylinder"},
                                     {"cone", "hull"},
                                     {"capsule", "capsule"}};
    FILE *file = fopen("other.yaml", "w");
    assert_non_null(file);
    fputs("entities:\n- {collider: box, position: [0, -1, 0], scale: [50, 1, 50]}\n", file);
    for (int i = 0; i < 1000; i++)
        fprintf(file, "- {mesh: %s, collider: %s, mass: 1, scale: 0.5, position: [%g, %d.5, %g]}\n",
                shapes[i % 7 % 5][0], shapes[i % 7 % 5][1], i % 10 * 0.6 + i * 0.001, i / 100,
                i / 10 % 10 * 0.6);
    fclose(file);
    char hash[32];
    assert_int_equal(SAGE(d, "simulate", "other.yaml", "--ticks", "40", "--json"), 0);
    assert_non_null(item(d, "bodies", 999, NULL));
    snprintf(hash, sizeof hash, "%s", json_string_value(json_object_get(d->report, "hash")));
    assert_int_equal(strspn(hash, "0123456789abcdef"), 16);
    assert_int_equal(
        SAGE(d, "simulate", "other.yaml", "--ticks", "40", "--threads", "3", "--check-determinism"), 0);
    assert_contains(d->out, hash);
    assert_int_equal(SAGE(d, "simulate", "other.yaml", "--ticks", "39"), 0);
    assert_null(strstr(d->out, hash));
}

static void view_writes_a_screenshot_with_no_display(void **state)
{
    desk *d = *state;
    write_file("other.yaml", "entities: [{mesh: box, node.tint: '#ff0000'}]");
    assert_int_equal(
        SAGE(d, "view", "other.yaml", "--screenshot", "shot.png", "--size", "64x48", "--quality", "low"), 0);
    int width = 0, height = 0;
    uint8_t *pixels = stbi_load("shot.png", &width, &height, NULL, 3);
    assert_true(pixels && width == 64 && height == 48);
    const uint8_t *middle = pixels + 3 * (24 * 64 + 32);
    assert_true(middle[0] > 2 * middle[2] && pixels[0] <= pixels[2] + 20);
    stbi_image_free(pixels);
}

// A red triangle on one bone. Over a second, "slide" moves the bone a metre and "grow" doubles the triangle.
static void write_puppet(void)
{
    static const float numbers[32] = {-1, -1, 0, 1, -1, 0, 0, 1, 0, 0, 1, 0, 0,
                                      0,  1,  0, 0, 1,  0, 0, 0, 1, 0, 0, 0, 1};
    FILE *file = fopen("puppet.bin", "wb");
    assert_int_equal(fwrite(numbers, sizeof numbers, 1, file), 1);
    fclose(file);
    char text[] =
        "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_materials_unlit'],'buffers':[{'uri':'puppet.bin',"
        "'byteLength':128}],'bufferViews':[{'buffer':0,'byteLength':128}],'accessors':[{'bufferView':0,"
        "'byteOffset':0,'componentType':5126,'count':3,'type':'VEC3'},{'bufferView':0,'byteOffset':36,"
        "'componentType':5126,'count':2,'type':'SCALAR'},{'bufferView':0,'byteOffset':44,"
        "'componentType':5126,'count':2,'type':'VEC3'},{'bufferView':0,'byteOffset':68,'componentType':5126,"
        "'count':3,'type':'VEC4'},{'bufferView':0,'byteOffset':116,'componentType':5121,'count':3,"
        "'type':'VEC4'}],'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,1]},"
        "'extensions':{'KHR_materials_unlit':{}}}],'meshes':[{'primitives':[{'material':0,"
        "'attributes':{'POSITION':0,'WEIGHTS_0':3,'JOINTS_0':4},'targets':[{'POSITION':0}]}]}],"
        "'skins':[{'joints':[1]}],'nodes':[{'mesh':0,'skin':0},{}],'animations':[{'name':'slide',"
        "'samplers':[{'input':1,'output':2}],'channels':[{'sampler':0,'target':{'node':1,"
        "'path':'translation'}}]},{'name':'grow','samplers':[{'input':1,'output':1}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'weights'}}]}]}";
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    write_file("puppet.gltf", text);
}

typedef struct blot {
    double area, x;
} blot;

// The red pixels of the puppet in a pose.
static blot draw_puppet(desk *d, const char *clip, const char *time)
{
    assert_int_equal(SAGE(d, "view", "puppet.gltf", "--clip", clip, "--time", time, "--screenshot",
                          "shot.png", "--size", "96x64", "--quality", "low", "--frames", "1"),
                     0);
    int width = 0, height = 0;
    uint8_t *pixels = stbi_load("shot.png", &width, &height, NULL, 3);
    assert_non_null(pixels);
    blot red = {0};
    for (size_t i = 0; i < (size_t)width * (size_t)height; i++) {
        if (pixels[3 * i] <= 2 * pixels[3 * i + 2]) continue;
        red.area++;
        red.x += (double)(i % (size_t)width);
    }
    stbi_image_free(pixels);
    assert_true(red.area > 100);
    red.x /= red.area;
    return red;
}

static void view_draws_skin_and_morph_clips_at_a_time(void **state)
{
    desk *d = *state;
    write_puppet();
    const blot rest = draw_puppet(d, "slide", "0");
    assert_true(draw_puppet(d, "slide", "0.5").x > rest.x + 5);
    assert_true(fabs(draw_puppet(d, "grow", "0.25").area / rest.area - 1.25 * 1.25) < 0.15);
    assert_int_equal(SAGE(d, "view", "puppet.gltf", "--headless", "--clip", "Slide"), 1);
    assert_contains(d->err, "it has slide, grow");
    assert_int_equal(SAGE(d, "view", "puppet.gltf", "--headless", "--clip", "grow", "--time", "0,5"), 1);
    assert_contains(d->err, "--time takes seconds");
}

static void view_can_start_on_foot_at_the_spawn_point(void **state)
{
    desk *d = *state;
    assert_int_equal(SAGE(d, "view", "--walk", "--headless", "--frames", "90", "--json", "yard.yaml"), 0);
    assert_true(json_is_true(json_object_get(d->report, "walking")));
    assert_true(is_near(json_object_get(d->report, "camera"), 0, 1.65, 6, 0.05));
}

static void the_console_and_trace_flags_work_unless_the_build_leaves_them_out(void **state)
{
    desk *d = *state;
    const int code = SAGE(d, "view", "yard.yaml", "--headless", "--frames", "5", "--trace", "trace.json",
                          "--console", "set Ball body.mass 7; get Ball body.mass");
    assert_int_equal(code, SAGE_DEBUG_TOOLS ? 0 : 1);
    assert_contains(d->err, SAGE_DEBUG_TOOLS ? "body.mass\n7\n" : "need a build with the debug tools");
    json_t *trace = json_load_file("trace.json", 0, NULL);
    assert_int_equal(json_array_size(json_object_get(trace, "traceEvents")) >= 5, SAGE_DEBUG_TOOLS);
    json_decref(trace);
}

static void a_bad_level_exits_with_1_and_one_message_on_standard_error(void **state)
{
    desk *d = *state;
    write_file("other.yaml", "name: a\nscene: gone.glb");
    const char *const calls[][6] = {{"sage", "check", "other.yaml", "--json"},
                                    {"sage", "simulate", "other.yaml", "--ticks=1", "--json"},
                                    {"sage", "view", "other.yaml", "--headless", "--json"}};
    for (size_t i = 0; i < SAGE_COUNT(calls); i++) {
        char expected[100];
        snprintf(expected, sizeof expected, "sage %s: other.yaml:2:1: gone.glb: no such file\n", calls[i][1]);
        assert_int_equal(run(d, calls[i]), 1);
        assert_string_equal(d->err, expected);
        assert_string_equal(d->out, "");
    }
}

static void a_wrong_call_exits_with_2_and_help_with_0(void **state)
{
    desk *d = *state;
    const char *const calls[][6] = {{"sage"},
                                    {"sage", "paint"},
                                    {"sage", "check"},
                                    {"sage", "view"},
                                    {"sage", "check", "a.glb", "b.glb"},
                                    {"sage", "check", "yard.yaml", "--ticks", "1"},
                                    {"sage", "simulate", "yard.yaml"},
                                    {"sage", "simulate", "yard.yaml", "--ticks"},
                                    {"sage", "simulate", "yard.yaml", "--ticks", "-1"},
                                    {"sage", "simulate", "yard.yaml", "--ticks", "1x"},
                                    {"sage", "simulate", "yard.yaml", "--ticks=1", "--threads=999"},
                                    {"sage", "view", "yard.yaml", "--screenshot"}};
    for (size_t i = 0; i < SAGE_COUNT(calls); i++) {
        assert_int_equal(run(d, calls[i]), 2);
        assert_true(d->err[0] && !d->out[0]);
    }
    assert_int_equal(SAGE(d, "check", "-json", "yard.yaml"), 2);
    assert_contains(d->err, "unknown option \"-j\"; options start with two dashes");
    const char *const commands[] = {"--help", "check", "simulate", "view"};
    for (size_t i = 0; i < SAGE_COUNT(commands); i++) {
        assert_int_equal(SAGE(d, commands[i], "--help"), 0);
        assert_contains(d->out, "LEVEL");
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(check_lists_spawns_colliders_triggers_and_warnings),
        TEST(check_tells_an_artist_what_looks_wrong_and_how_to_fix_it),
        TEST(simulate_reports_bodies_and_trigger_events),
        TEST(a_collapsing_pile_has_one_hash_for_any_threads_and_passes_the_determinism_check),
        TEST(view_writes_a_screenshot_with_no_display),
        TEST(view_draws_skin_and_morph_clips_at_a_time),
        TEST(view_can_start_on_foot_at_the_spawn_point),
        TEST(the_console_and_trace_flags_work_unless_the_build_leaves_them_out),
        TEST(a_bad_level_exits_with_1_and_one_message_on_standard_error),
        TEST(a_wrong_call_exits_with_2_and_help_with_0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
