// Data files: their values, their late arrival, reading them again, and what must match them.
#include "match.h"
#include "shelf.h"
#include "suite.h"

#include <sage/internal/data.h>
#include <sage/sage.h>

typedef enum { FOE_RAT, FOE_BAT } Foe;
SAGE_ENUM(Foe, FOE_RAT, FOE_BAT);
typedef struct {
    Foe foe;
    uint8_t count;
} Wave;
SAGE_STRUCT(Wave, SAGE_TYPED(foe, Foe), count);
typedef struct {
    float speed, turn;
    int32_t lives;
    bool hard;
    sage_vec3 start;
    char title[16];
    Wave waves[2];
} Tuning;
SAGE_STRUCT(Tuning, speed, turn, lives, hard, start, title, SAGE_ARRAY_OF(waves, Wave));

static void walk(sage_entity self, float *x)
{
    *x += ((const Tuning *)sage_sim_data(self.sim))->speed;
}
static void begin(sage_entity self, float *x)
{
    *x = ((const Tuning *)sage_sim_data(self.sim))->start.x;
}
SAGE_BEHAVIOR(walker, float, SAGE_ON_UPDATE(walk), SAGE_ON_SPAWN(begin));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&walker));
static SAGE_GAME(game, SAGE_CLASSES(&Walker));

typedef struct rig {
    test_shelf shelf;
    test_heap heap;
    sage_files files;
    Tuning tuning;
    Wave extra;
    sage_engine *engine;
} rig;

// With no path there is no data file, and with no text the file is missing.
static void rig_open_on(rig *r, Tuning *tuning, unsigned delay, const char *path, const char *text)
{
    *r = (rig){.shelf.delay = delay, .tuning = {.speed = 1, .lives = 3}};
    r->files = test_shelf_files(&r->shelf);
    test_shelf_text(&r->shelf, "field.yaml", "entities: [{class: Walker, id: walker}]");
    if (text) test_shelf_text(&r->shelf, path, text);
    sage_app app = {.game = &game,
                    .first_level = "field.yaml",
                    .data = tuning,
                    .allocator = test_heap_allocator(&r->heap),
                    .logger = TEST_QUIET,
                    SAGE_DATA_FILES({.path = path, .type = &sage_type_of_Tuning, .value = tuning})};
    if (!path) app.data_files = NULL;
    r->engine = sage_engine_create(&app, &(sage_platform){.files = &r->files}, NULL);
    assert_non_null(r->engine);
}

static void rig_open(rig *r, const char *path, const char *text)
{
    rig_open_on(r, &r->tuning, 0, path, text);
}

static sage_status settle(rig *r)
{
    sage_status status = sage_engine_start(r->engine);
    while (!status && sage_engine_is_loading(r->engine, NULL)) status = sage_engine_frame(r->engine, 0);
    return status;
}

static void rig_close(rig *r)
{
    sage_engine_destroy(r->engine);
    test_shelf_free(&r->shelf);
    assert_int_equal(r->heap.blocks, 0);
}

static float walked(const rig *r)
{
    return *SAGE_GET(sage_sim_find_id(sage_engine_sim(r->engine), "walker"), walker);
}

static sage_status reload(rig *r, sage_error *error)
{
    for (bool done = false;;) {
        const sage_status status = sg_data_reload(r->engine, &done, error);
        if (done) return status;
        assert_ok(status);
    }
}

TEST(yaml_and_json_give_the_same_values_in_the_forms_of_a_level)
{
    static const char *const files[][2] = {
        {"t.yaml", "speed: 2.5\nTurn: 90 deg\nhard: yes\nstart: 1, 2, 3\ntitle: Go \xF0\x9F\x98\x80\n"
                   "waves:\n  - {foe: bat, count: 4.0}\n"},
        {"t.json",
         "\xEF\xBB\xBF{\r\n\t\"speed\":25e-1,\"turn\":\"90 deg\",\"hard\":true,\"start\":[1,2,3],\r\n"
         "\t\"title\":\"Go \\ud83d\\ude00\",\"waves\":[{\"foe\":\"FOE_BAT\",\"count\":4}]}"},
        {"t.json", "{\n\t\"speed\":2.5,\"turn\":\"90 deg\",\"hard\":1,\"start\":{\"x\":1,\"y\":2,\"z\":3},\n"
                   "\t\"title\":\"Go \xF0\x9F\x98\x80\",\"waves\":[{\"foe\":\"bat\",\"count\":\"4\"}]}"}};
    const Tuning expected = {2.5F,          (float)(SAGE_PI / 2), 3, true, {1, 2, 3}, "Go \xF0\x9F\x98\x80",
                             {{FOE_BAT, 4}}};
    for (size_t i = 0; i < SAGE_COUNT(files); i++) {
        rig r;
        rig_open(&r, files[i][0], files[i][1]);
        assert_ok(settle(&r));
        assert_true(sage_value_equal(&sage_type_of_Tuning, &r.tuning, &expected));
        rig_close(&r);
    }
}

TEST(a_bad_file_names_its_place_changes_nothing_and_starts_no_level)
{
    static const char *const files[][3] = {
        {"t.yaml", "speed: 9\nlives: many", "t.yaml:2:1: lives is \"many\", but must be a whole number"},
        {"t.yaml", "speed: 9\nwaves: [{cuont: 1}]", "t.yaml:2:10: unknown key \"waves[0].cuont\""},
        {"t.yaml", "speed: 9\nstart: #ff0000", "needs quotes"},
        {"t.yaml", "speed: 9\nspeed: 8", "t.yaml:2:1: the key \"speed\" is repeated"},
        {"t.yaml", "- 1\n- 2", "t.yaml:1:1: the file is a list of 2, but must be a mapping"},
        {"t.yaml", "# nothing\n", "t.yaml: the file is empty"},
        {"t.json", "{\"speed\": 9,\n \"hard\": 2}", "t.json:2:2: hard is \"2\", but must be true, false"},
        {"t.json", "{\"speed\": 9,\n \"hard\": true", "t.json:2:13: bad JSON"},
        {"t.json", "// fast\n{\"speed\": 9}", "JSON has no comments"},
        {"t.json", "```json\n{\"speed\": 9}\n```", "remove the ``` lines"},
        {"t.yaml", NULL, "t.yaml: "}};
    for (size_t i = 0; i < SAGE_COUNT(files); i++) {
        rig r;
        rig_open(&r, files[i][0], files[i][1]);
        assert_int_not_equal(settle(&r), SAGE_OK);
        assert_contains(sage_engine_fault(r.engine)->message, files[i][2]);
        assert_true(r.tuning.speed == 1);
        assert_false(sage_engine_is_loading(r.engine, NULL));
        assert_ok(sage_engine_change_level(r.engine, "field.yaml", NULL));
        assert_int_not_equal(settle(&r), SAGE_OK);
        assert_null(sage_engine_sim(r.engine));
        rig_close(&r);
    }
}

static sage_status note_lives(sage_engine *engine, void *user, sage_error *error)
{
    (void)engine, (void)error;
    Tuning *tuning = user;
    tuning[1].lives = tuning[0].lives;
    return SAGE_OK;
}

TEST(setup_sees_the_values_of_a_file_on_disk)
{
    FILE *file = fopen("early.yaml", "w");
    assert_non_null(file);
    fprintf(file, "#%*s\nlives: 9\n", 3 << 20, "more than one read takes");
    assert_int_equal(fclose(file), 0);
    Tuning tuning[2] = {0};
    const sage_app app = {
        .user = tuning,
        .setup = note_lives,
        SAGE_DATA_FILES({.path = "early.yaml", .type = &sage_type_of_Tuning, .value = tuning})};
    sage_engine_destroy(sage_engine_create(&app, NULL, NULL));
    remove("early.yaml");
    assert_int_equal(tuning[1].lives, 9);
}

TEST(json_keeps_the_characters_that_yaml_takes_for_line_breaks)
{
    rig r;
    rig_open(&r, "t.json", "{\"title\": \"a\xE2\x80\xA8 b \xC2\x85 c\"}");
    assert_ok(settle(&r));
    assert_string_equal(r.tuning.title, "a\xE2\x80\xA8 b \xC2\x85 c");
    rig_close(&r);
}

TEST(no_simulation_starts_before_a_late_file)
{
    rig r;
    rig_open_on(&r, &r.tuning, 30, "t.yaml", "start: [7, 0, 0]");
    assert_ok(sage_engine_start(r.engine));
    assert_ok(sage_engine_frame(r.engine, 0));
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_status(sage_engine_rebuild_simulation(r.engine, scene, NULL), SAGE_ERROR_REFUSED);
    assert_contains(sage_engine_error(r.engine)->message, "t.yaml has not arrived");
    sage_scene_release(scene);
    assert_int_equal(r.shelf.opened, 1);
    assert_ok(settle(&r));
    assert_true(walked(&r) == 7);
    rig_close(&r);
}

TEST(wrong_requests_are_refused)
{
    rig r;
    rig_open(&r, "t.yaml", "{}");
    const sage_type *wave = &sage_type_of_Wave;
    const struct {
        sage_data_file file;
        sage_status status;
    } cases[] = {{{"", wave, &r.extra, false}, SAGE_ERROR_INVALID},
                 {{"w.yaml", NULL, &r.extra, false}, SAGE_ERROR_INVALID},
                 {{"w.yaml", wave, NULL, false}, SAGE_ERROR_INVALID},
                 {{"./t.yaml", wave, &r.extra, false}, SAGE_ERROR_EXISTS},
                 {{"w.yaml", &sage_type_of_Tuning, &r.tuning, false}, SAGE_ERROR_EXISTS}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++)
        assert_status(sage_engine_load_data(r.engine, &cases[i].file), cases[i].status);
    assert_ok(settle(&r));
    assert_status(sage_engine_load_data(r.engine, &(sage_data_file){"w.yaml", wave, &r.extra, false}),
                  SAGE_ERROR_REFUSED);
    rig_close(&r);
}

TEST(a_later_engine_starts_from_the_defaults)
{
    Tuning shared = {.lives = 3};
    rig r;
    rig_open_on(&r, &shared, 0, "t.yaml", "lives: 9");
    assert_ok(settle(&r));
    rig_close(&r);
    rig_open_on(&r, &shared, 0, "t.yaml", "speed: 2");
    assert_ok(settle(&r));
    assert_true(shared.lives == 3 && shared.speed == 2);
    rig_close(&r);
}

TEST(engines_share_a_struct_only_with_the_same_values)
{
    Tuning shared = {.lives = 3};
    rig first, same, other;
    rig_open_on(&first, &shared, 0, "t.yaml", "lives: 9");
    assert_ok(settle(&first));
    rig_open_on(&same, &shared, 0, "t.yaml", "{\"lives\": 9}");
    assert_ok(settle(&same));
    rig_close(&first);
    rig_open_on(&other, &shared, 0, "t.yaml", "{}");
    assert_status(settle(&other), SAGE_ERROR_EXISTS);
    assert_contains(sage_engine_fault(other.engine)->message, "t.yaml: another engine");
    assert_int_equal(shared.lives, 9);
    rig_close(&same);
    assert_ok(sage_engine_load_data(other.engine,
                                    &(sage_data_file){"t.yaml", &sage_type_of_Tuning, &shared, false}));
    assert_ok(sage_engine_frame(other.engine, 0));
    assert_int_equal(shared.lives, 3);
    rig_close(&other);
}

static sage_status load_cosmetic(rig *r, const char *path, const char *text)
{
    test_shelf_text(&r->shelf, path, text);
    assert_ok(sage_engine_load_data(r->engine, &(sage_data_file){path, &sage_type_of_Wave, &r->extra, true}));
    return settle(r);
}

TEST(a_cosmetic_file_comes_at_any_time_and_replaces_the_last)
{
    rig r;
    rig_open(&r, NULL, NULL);
    assert_ok(settle(&r));
    assert_ok(load_cosmetic(&r, "a.yaml", "foe: bat"));
    assert_status(load_cosmetic(&r, "b.yaml", "count: -1"), SAGE_ERROR_INVALID);
    assert_null(sage_engine_fault(r.engine));
    assert_int_equal(r.extra.foe, FOE_BAT);
    assert_ok(load_cosmetic(&r, "c.yaml", "count: 2"));
    assert_true(r.extra.foe == FOE_RAT && r.extra.count == 2);
    rig_close(&r);
}

TEST(reading_again_changes_every_file_or_none)
{
    rig r;
    rig_open(&r, "t.yaml", "speed: 2\nlives: 9");
    assert_ok(load_cosmetic(&r, "w.yaml", "count: 1"));
    r.shelf.delay = 3;
    test_shelf_text(&r.shelf, "t.yaml", "speed: 5");
    test_shelf_text(&r.shelf, "w.yaml", "count: 300");
    sage_error error;
    assert_status(reload(&r, &error), SAGE_ERROR_INVALID);
    assert_contains(error.message, "w.yaml:1:1: count");
    assert_true(r.tuning.speed == 2 && r.tuning.lives == 9 && r.extra.count == 1);

    test_shelf_text(&r.shelf, "w.yaml", "count: 30");
    for (size_t nth = 1;; nth++) {
        test_heap_fail_in(&r.heap, nth);
        if (!reload(&r, &error)) break;
        assert_status(error.status, SAGE_ERROR_MEMORY);
        assert_true(r.tuning.speed == 2 && r.extra.count == 1);
    }
    test_heap_fail_in(&r.heap, 0);
    assert_true(r.tuning.lives == 3 && r.extra.count == 30);
    assert_ok(sage_engine_frame(r.engine, MATCH_STEP));
    assert_true(walked(&r) == 5);
    rig_close(&r);
}

// The recording is made after an edit, so it has the values that were read again.
static sage_writer record(const char *path, const char *text)
{
    rig r;
    rig_open(&r, path, path ? "speed: 99" : NULL);
    assert_ok(load_cosmetic(&r, "w.yaml", "count: 1"));
    if (path) test_shelf_text(&r.shelf, path, text);
    assert_ok(reload(&r, NULL));
    assert_ok(sage_engine_record(r.engine));
    for (int i = 0; i < 5; i++) assert_ok(sage_engine_frame(r.engine, MATCH_STEP));
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_recording(r.engine, &bytes));
    rig_close(&r);
    return bytes;
}

// `refusal` is NULL if it should play.
static void replay(const sage_writer *bytes, const char *path, const char *text, const char *refusal)
{
    rig r;
    rig_open_on(&r, &r.tuning, 60, path, text);
    assert_ok(sage_engine_replay(r.engine, bytes->data, bytes->size));
    if (path) assert_status(reload(&r, NULL), SAGE_ERROR_REFUSED);
    assert_ok(sage_engine_start(r.engine));
    while (sage_engine_tape(r.engine).mode == SAGE_TAPE_REPLAYING) sage_engine_frame(r.engine, MATCH_STEP);
    if (refusal) assert_error(sage_engine_fault(r.engine), SAGE_ERROR_MISMATCH, refusal);
    assert_int_equal(sage_engine_tape(r.engine).position, refusal ? 0 : 5);
    rig_close(&r);
}

TEST(a_recording_is_refused_by_the_name_of_the_file_that_differs)
{
    sage_writer with = record("t.yaml", "speed: 2"), without = record(NULL, NULL);
    replay(&with, "t.yaml", "# the same\nlives: 3\nSpeed: 2.0", NULL);
    replay(&with, "t.yaml", "speed: 2\nwaves: [{}, {count: 1}]", "\"t.yaml\" had other values");
    replay(&with, NULL, NULL, "\"t.yaml\" was loaded");
    replay(&without, "t.yaml", "{}", "\"t.yaml\" is loaded here");
    sage_writer_free(&with);
    sage_writer_free(&without);
}

// As a server's rooms are made: on the schema and scene that an engine loaded.
static sage_sim *make_room(match *m, const match_quirk *quirk)
{
    (void)quirk;
    rig *host = m->user;
    const sage_sim *model = sage_engine_sim(host->engine);
    const sage_sim_desc sim = {
        .schema = sage_sim_schema(model), .level = "field.yaml", .data = &host->tuning};
    return sage_world_create(&(sage_world_desc){.sim = sim, .scene = (sage_scene *)sage_world_scene(model)},
                             NULL);
}

static void join(match *m, const char *text, const char *refusal)
{
    rig r;
    rig_open_on(&r, &r.tuning, 15, "t.yaml", text);
    const sage_connect_desc desc = {.client.transport = sage_link_client_end(match_link(m))};
    assert_ok(sage_engine_connect(r.engine, &desc));
    assert_ok(sage_engine_start(r.engine));
    for (int i = 0; i < 100; i++) {
        match_run(m, 1);
        sage_engine_frame(r.engine, MATCH_STEP);
    }
    const sage_client *client = sage_engine_client(r.engine);
    assert_int_equal(sage_client_get_stats(client).state, refusal ? SAGE_CLIENT_CLOSED : SAGE_CLIENT_PLAYING);
    if (refusal) {
        assert_int_equal(sage_client_get_stats(client).reason, SAGE_DROP_VERSION);
        assert_contains(sage_client_error(client)->message, refusal);
    }
    rig_close(&r);
}

TEST(a_client_with_other_tuning_is_refused_by_name)
{
    rig host;
    rig_open(&host, "t.yaml", "speed: 2");
    assert_ok(settle(&host));
    void *state;
    match_setup(&state);
    match *m = state;
    m->user = &host;
    m->make_sim = make_room;
    match_open(m);
    join(m, "speed: 3", "the data file \"t.yaml\"");
    join(m, "{\"speed\": 2}", NULL);
    match_teardown(&state);
    rig_close(&host);
}

int main(void)
{
    return suite_run();
}
