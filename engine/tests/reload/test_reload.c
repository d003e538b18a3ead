// Edited files in a running engine, and a world handed from one version of a game to the next.
#include "shelf.h"
#include "suite.h"

#include <sage/internal/reload.h>
#include <sage/sage.h>

typedef struct {
    float speed, jump;
    int32_t steps;
} Old;
SAGE_STRUCT(Old, speed, jump, steps);
typedef struct {
    int32_t lives, steps;
    float jump, speed;
} New;
SAGE_STRUCT(New, lives, steps, jump, speed);

static const sage_behavior old_runner = {"runner", .state = &sage_type_of_Old, .defaults = &(Old){6, 8, 0}};
static const sage_behavior new_runner = {"runner", .state = &sage_type_of_New,
                                         .defaults = &(New){3, 0, 12, 7}};
static const sage_class old_hero = {"Hero", SAGE_BEHAVIORS(&sage_node, &old_runner)};
static const sage_class new_hero = {"Hero", SAGE_BEHAVIORS(&sage_node, &new_runner)};
static SAGE_CLASS(Spark, SAGE_BEHAVIORS(&sage_node));
SAGE_ACTION(jump, "jump", .label = "Jump");
static SAGE_GAME(old_game, SAGE_CLASSES(&old_hero, &Spark), SAGE_EVENTS(&jump));
static SAGE_GAME(new_game, SAGE_CLASSES(&new_hero), SAGE_EVENTS(&jump));

// A Bearer's hook spawns a Lamp, and takes a value from the tuning. A Gambler's draws a random number too.
static void light(sage_entity self, float *reach)
{
    *reach = ((const Old *)sage_sim_data(self.sim))->speed * 10;
    SAGE_SPAWN(self.sim, "Lamp");
}
static void draw(sage_entity self, float *luck)
{
    *luck = sage_random_float(self.sim, 0, 1);
    SAGE_SPAWN(self.sim, "Lamp");
}
SAGE_BEHAVIOR(bearer, float, SAGE_ON_SPAWN(light));
SAGE_BEHAVIOR(gambler, float, SAGE_ON_SPAWN(draw));
static SAGE_CLASS(Bearer, SAGE_BEHAVIORS(&bearer));
static SAGE_CLASS(Gambler, SAGE_BEHAVIORS(&gambler));
static const sage_class old_lamp = {"Lamp", SAGE_BEHAVIORS(&old_runner)};
static const sage_class new_lamp = {"Lamp", SAGE_BEHAVIORS(&new_runner)};
static SAGE_GAME(old_lamps, SAGE_CLASSES(&Bearer, &Gambler, &old_lamp), SAGE_EVENTS(&jump));
static SAGE_GAME(new_lamps, SAGE_CLASSES(&Bearer, &Gambler, &new_lamp), SAGE_EVENTS(&jump));

#define BEARER "entities: [{class: Bearer, id: hero}]\n"
#define HERO "entities: [{class: Hero, id: hero}]\n"

typedef struct session {
    test_shelf shelf;
    test_heap heap;
    test_trace heard;
    sage_files files;
    sage_audio_service speaker;
    Old tuning;
    sage_engine *engine;
    sg_reload *reload;
} session;

// A clip or a voice is its file's text.
static void *load_clip(void *user, const void *bytes, size_t size, bool stream, sage_error *error)
{
    (void)user, (void)stream, (void)error;
    return strndup(bytes, size);
}

static void unload_clip(void *user, void *clip)
{
    (void)user;
    free(clip);
}

static void *start_voice(void *user, void *clip, const sage_voice_mix *mix)
{
    (void)mix;
    test_trace_add(user, "+%s", (char *)clip);
    return clip;
}

static bool update_voice(void *user, void *voice, const sage_voice_mix *mix)
{
    (void)user, (void)voice, (void)mix;
    return true;
}

static void stop_voice(void *user, void *voice)
{
    test_trace_add(user, "-%s", (char *)voice);
}

static void create_engine(session *s, const sage_game *game)
{
    static const sage_binding bindings[] = {{.action = &jump, .control = "Space"}, {0}};
    static const sage_input_context contexts[] = {{.name = "menu"}, {0}};
    const sage_app app = {
        .name = "test",
        .game = game,
        .controls = {.bindings = bindings, .contexts = contexts},
        .first_level = "first.yaml",
        .data = &s->tuning,
        .allocator = test_heap_allocator(&s->heap),
        .logger = TEST_QUIET,
        SAGE_DATA_FILES({.path = "tuning.yaml", .type = &sage_type_of_Old, .value = &s->tuning})};
    s->engine = sage_engine_create(&app, &(sage_platform){.files = &s->files, .audio = &s->speaker}, NULL);
    assert_non_null(s->engine);
    s->reload = sg_reload_create(s->engine);
}

static void destroy_engine(session *s)
{
    sg_reload_destroy(s->reload);
    sage_engine_destroy(s->engine);
}

static void play(session *s)
{
    for (int i = 0; i < 8 || sage_engine_is_loading(s->engine, NULL); i++)
        assert_ok(sage_engine_frame(s->engine, 1.0 / 60));
}

static void begin_with(session *s, const sage_game *game, const char *level)
{
    *s = (session){.shelf.delay = 2};
    s->files = test_shelf_files(&s->shelf);
    s->speaker = (sage_audio_service){&s->heard,   4,           load_clip,    NULL,
                                      unload_clip, start_voice, update_voice, stop_voice};
    test_shelf_text(&s->shelf, "first.yaml", level);
    test_shelf_text(&s->shelf, "tuning.yaml", "speed: 1");
    create_engine(s, game);
    assert_ok(sage_engine_start(s->engine));
    play(s);
}

static void begin(session *s)
{
    begin_with(s, &old_game, HERO "camera: {kind: follow, target: hero, distance: 4}");
}

static void end(session *s)
{
    destroy_engine(s);
    test_shelf_free(&s->shelf);
    assert_int_equal(s->heap.blocks, 0);
}

static sg_reload_state settle(session *s)
{
    sg_reload_state state;
    while ((state = sg_reload_update(s->reload)) == SG_RELOAD_LOADING) continue;
    return state;
}

static sg_reload_state edit(session *s, const char *path, const char *text)
{
    test_shelf_text(&s->shelf, path, text);
    sg_reload_file(s->reload, path);
    return settle(s);
}

static sg_reload_state switch_to(session *s, const sage_game *game)
{
    sage_writer handover = {0};
    assert_ok(sg_reload_hand_over(s->reload, true, &handover, &(sage_error){0}));
    destroy_engine(s);
    create_engine(s, game);
    sg_reload_take_over(s->reload, handover.data, handover.size);
    sage_writer_free(&handover);
    const sg_reload_state state = settle(s);
    assert_ok(sage_engine_start(s->engine));
    return state;
}

static sage_entity hero(const session *s)
{
    return sage_sim_find_id(sage_engine_sim(s->engine), "hero");
}

static void turn_camera(session *s, float yaw)
{
    sage_rig rig = sage_engine_rig(s->engine);
    rig.yaw = yaw;
    assert_ok(sage_engine_set_rig(s->engine, &rig));
}

TEST(an_edited_level_keeps_the_world_and_the_turned_camera)
{
    session s;
    begin(&s);
    sage_node_set_position(hero(&s), (sage_vec3){1, 2, 3});
    turn_camera(&s, 2);
    const uint64_t tick = sage_sim_tick(sage_engine_sim(s.engine));
    assert_int_equal(edit(&s, "first.yaml", HERO "camera: {kind: follow, target: hero, distance: 9}"),
                     SG_RELOAD_DONE);
    assert_xyz(sage_node_position(hero(&s)), 1, 2, 3);
    assert_int_equal(sage_sim_tick(sage_engine_sim(s.engine)), tick);
    assert_true(sage_engine_rig(s.engine).yaw == 2 && sage_engine_rig(s.engine).distance == 9);
    assert_int_equal(edit(&s, "notes.txt", "nobody reads this"), SG_RELOAD_DONE); // only the data files
    play(&s);
    end(&s);
}

TEST(a_bad_file_changes_nothing_until_it_is_mended)
{
    session s;
    begin(&s);
    const sage_sim *sim = sage_engine_sim(s.engine);
    assert_int_equal(edit(&s, "first.yaml", "entities: [{class: Herro}]"), SG_RELOAD_FAILED);
    assert_non_null(strstr(sg_reload_problem(s.reload), "first.yaml:1"));
    assert_ptr_equal(sage_engine_sim(s.engine), sim);
    play(&s);
    assert_int_equal(edit(&s, "first.yaml", HERO), SG_RELOAD_DONE);
    assert_string_equal(sg_reload_problem(s.reload), "");

    assert_int_equal(edit(&s, "tuning.yaml", "speed: fast"), SG_RELOAD_FAILED);
    assert_non_null(strstr(sg_reload_problem(s.reload), "tuning.yaml:1"));
    assert_true(s.tuning.speed == 1);
    assert_int_equal(edit(&s, "first.yaml", "entities: [{class: Herro}]"), SG_RELOAD_FAILED);
    assert_non_null(strstr(sg_reload_problem(s.reload), "tuning.yaml:1"));
    assert_non_null(strstr(sg_reload_problem(s.reload), "first.yaml:1"));
    edit(&s, "first.yaml", HERO);
    assert_int_equal(edit(&s, "tuning.yaml", "speed: 2"), SG_RELOAD_DONE);
    assert_true(s.tuning.speed == 2);
    assert_string_equal(sg_reload_problem(s.reload), "");
    end(&s);
}

static uint64_t scene_model_hash(const session *s)
{
    size_t count;
    const sage_instance *instances =
        sage_scene_instances(sage_world_scene(sage_engine_sim(s->engine)), &count);
    assert_int_equal(count, 1);
    return instances->model->hash;
}

TEST(a_model_is_read_again_when_a_file_that_it_names_changes)
{
    session s;
    begin(&s);
    test_shelf_cube(&s.shelf, "cube.bin");
    test_shelf_gltf(&s.shelf, "room.gltf", TEST_CUBE ",'nodes':[{'mesh':0}],'scenes':[{'nodes':[0]}]");
    assert_int_equal(edit(&s, "first.yaml", HERO "scene: room.gltf"), SG_RELOAD_DONE);
    const uint64_t before = scene_model_hash(&s);
    memcpy(test_shelf_find(&s.shelf, "cube.bin")->bytes, &(float){-4}, sizeof(float));
    sg_reload_file(s.reload, "cube.bin");
    assert_int_equal(settle(&s), SG_RELOAD_DONE);
    assert_int_not_equal(scene_model_hash(&s), before);
    end(&s);
}

TEST(a_playing_sound_becomes_the_new_one)
{
    session s;
    begin(&s);
    test_shelf_text(&s.shelf, "hum.wav", "low");
    sage_audio_play(sage_engine_audio(s.engine), &(sage_sound_desc){.path = "hum.wav", .loop = true});
    play(&s);
    assert_int_equal(edit(&s, "hum.wav", "high"), SG_RELOAD_DONE);
    play(&s);
    assert_string_equal(s.heard.text, "+low -low +high");
    end(&s);
}

TEST(a_file_that_the_game_read_itself_needs_a_new_engine)
{
    static const char *const paths[] = {"lava.glsl", "held.json"};
    for (size_t held = 0; held < 2; held++) {
        session s;
        begin(&s);
        test_shelf_text(&s.shelf, paths[held], "old");
        sage_asset *asset =
            sage_assets_acquire(sage_engine_assets(s.engine), paths[held], SAGE_ASSET_BYTES, NULL);
        play(&s);
        if (!held) sage_asset_release(asset);
        assert_int_equal(edit(&s, paths[held], "new"), SG_RELOAD_RESTART);
        if (held) assert_int_equal(sage_asset_get_state(asset), SAGE_ASSET_READY);
        end(&s);
    }
}

TEST(new_code_gets_the_world_by_field_name_with_its_own_defaults)
{
    session s;
    begin(&s);
    test_shelf_text(&s.shelf, "second.yaml", HERO);
    assert_ok(sage_engine_change_level(s.engine, "second.yaml", NULL));
    play(&s);
    const sage_override played[] = {{.path = "runner.steps", .value = &(int32_t){40}, .size = 4},
                                    {.path = "runner.speed", .value = &(float){2}, .size = 4},
                                    {0}};
    assert_ok(sage_entity_set(hero(&s), played));
    sage_node_attach(SAGE_SPAWN(sage_engine_sim(s.engine), "Spark"), hero(&s), SAGE_KEEP_LOCAL);
    const sage_entity twin = SAGE_SPAWN(sage_engine_sim(s.engine), "Hero");
    assert_ok(sage_entity_set(twin, played));

    assert_int_equal(switch_to(&s, &new_game), SG_RELOAD_DONE);
    assert_string_equal(sg_reload_problem(s.reload), "");
    play(&s);
    assert_string_equal(sage_engine_level(s.engine), "second.yaml");
    const New *now = sage_entity_get(hero(&s), &new_runner);
    assert_true(now->lives == 3 && now->steps == 40 && now->jump == 12 && now->speed == 2);
    assert_int_equal(sage_sim_find(sage_engine_sim(s.engine), (sage_query){0}, NULL, 0), 2);
    assert_memory_equal(sage_entity_get(sage_sim_entity(sage_engine_sim(s.engine), twin.id), &new_runner),
                        now, sizeof *now);
    end(&s);
}

static sage_status count_steps(void *state, sage_sim *sim, sage_error *error)
{
    (void)sim, (void)error;
    ((Old *)state)->steps++;
    return SAGE_OK;
}

TEST(a_system_keeps_what_play_changed_and_gets_new_defaults)
{
    const sage_system before = {"pace", .step = count_steps, .state = &sage_type_of_Old,
                                .defaults = &(Old){6, 8, 0}};
    const sage_system after = {"pace", .state = &sage_type_of_New, .defaults = &(New){3, -1, 12, 6}};
    const sage_game games[] = {{"before", SAGE_SYSTEMS(&before), SAGE_INCLUDES(&old_game)},
                               {"after", SAGE_SYSTEMS(&after), SAGE_INCLUDES(&old_game)}};
    session s;
    begin_with(&s, &games[0], HERO);
    const int32_t steps = ((const Old *)sage_system_get(sage_engine_sim(s.engine), &before))->steps;
    assert_true(steps > 0);
    assert_int_equal(switch_to(&s, &games[1]), SG_RELOAD_DONE);
    const New *now = sage_system_get(sage_engine_sim(s.engine), &after);
    assert_true(now->lives == 3 && now->steps == steps && now->jump == 12 && now->speed == 6);
    end(&s);
}

TEST(new_code_gets_the_camera_the_pause_and_the_held_keys)
{
    session s;
    begin(&s);
    turn_camera(&s, 2);
    assert_ok(sage_input_feed_control(sage_engine_input(s.engine), "Space", 1));
    assert_ok(sage_input_switch_context(sage_engine_input(s.engine), "menu", true));
    assert_ok(sage_engine_pause(s.engine));
    play(&s);
    assert_int_equal(switch_to(&s, &new_game), SG_RELOAD_DONE);
    play(&s);
    assert_true(sage_engine_is_paused(s.engine));
    assert_true(sage_engine_rig(s.engine).yaw == 2 && sage_engine_rig(s.engine).distance == 4);
    assert_true(sage_input_action(sage_engine_input(s.engine), 0, &jump).down);
    assert_true(sage_input_is_context_on(sage_engine_input(s.engine), "menu"));
    end(&s);
}

TEST(a_world_that_does_not_fit_starts_again_and_says_so)
{
    typedef struct {
        uint8_t steps;
    } Narrow;
    static const sage_field fields[] = {{"steps", &sage_type_of_uint8_t, 0, 1, 0}, {0}};
    static const sage_type type = {"Narrow", SAGE_KIND_STRUCT, sizeof(Narrow), .fields = fields};
    static const sage_behavior runner = {"runner", .state = &type};
    const sage_class narrow_hero = {"Hero", SAGE_BEHAVIORS(&sage_node, &runner)};
    const sage_game game = {"narrow", SAGE_CLASSES(&narrow_hero), SAGE_EVENTS(&jump)};
    session s;
    begin(&s);
    const sage_override played[] = {{.path = "runner.steps", .value = &(int32_t){4000}, .size = 4}, {0}};
    assert_ok(sage_entity_set(hero(&s), played));
    assert_int_equal(switch_to(&s, &game), SG_RELOAD_DONE);
    assert_non_null(strstr(sg_reload_problem(s.reload), "started again"));
    assert_int_equal(((const Narrow *)sage_entity_get(hero(&s), &runner))->steps, 0);
    end(&s);
}

TEST(a_placement_moves_with_its_level_and_outlives_its_class)
{
    session s;
    begin(&s);
    assert_int_equal(edit(&s, "first.yaml", "entities: [{class: Spark, id: hero, position: [4, 5, 6]}]"),
                     SG_RELOAD_DONE);
    assert_xyz(sage_node_position(hero(&s)), 4, 5, 6);
    sage_node_set_position(hero(&s), (sage_vec3){1, 2, 3});
    test_shelf_text(&s.shelf, "first.yaml", HERO);
    assert_int_equal(switch_to(&s, &new_game), SG_RELOAD_DONE);
    assert_xyz(sage_node_position(hero(&s)), 1, 2, 3);
    end(&s);
}

TEST(new_code_that_cannot_load_the_level_fails)
{
    session s;
    begin(&s);
    assert_int_equal(edit(&s, "first.yaml", "entities: [{class: Spark}]"), SG_RELOAD_DONE);
    assert_int_equal(switch_to(&s, &new_game), SG_RELOAD_FAILED);
    assert_non_null(strstr(sg_reload_problem(s.reload), "Spark"));
    end(&s);
}

TEST(what_hooks_spawned_gets_new_defaults_unless_the_level_set_the_field)
{
    static const char *const levels[] = {BEARER, "entities: [{class: Gambler}]",
                                         "entities: [{class: Lamp, runner.speed: 6}]"};
    for (size_t i = 0; i < SAGE_COUNT(levels); i++) {
        session s;
        begin_with(&s, &old_lamps, levels[i]);
        assert_int_equal(switch_to(&s, &new_lamps), SG_RELOAD_DONE);
        sage_id lamp;
        assert_int_equal(
            sage_sim_find(sage_engine_sim(s.engine), (sage_query){.class_name = "Lamp"}, &lamp, 1), 1);
        const New *now = sage_entity_get(sage_sim_entity(sage_engine_sim(s.engine), lamp), &new_runner);
        assert_true(now->jump == 12 && now->speed == (i == 2 ? 6 : 7));
        end(&s);
    }
}

TEST(what_a_hook_takes_from_tuning_follows_it_until_play_changes_it)
{
    session s;
    begin_with(&s, &old_lamps, BEARER);
    assert_int_equal(edit(&s, "tuning.yaml", "speed: 2"), SG_RELOAD_DONE);
    assert_true(*SAGE_GET(hero(&s), bearer) == 20);
    test_shelf_text(&s.shelf, "tuning.yaml", "speed: 3");
    assert_int_equal(switch_to(&s, &old_lamps), SG_RELOAD_DONE);
    assert_true(*SAGE_GET(hero(&s), bearer) == 30);
    const sage_override played[] = {{.behavior = &bearer, .value = &(float){5}, .size = 4}, {0}};
    assert_ok(sage_entity_set(hero(&s), played));
    assert_int_equal(edit(&s, "tuning.yaml", "speed: 4"), SG_RELOAD_DONE);
    assert_true(*SAGE_GET(hero(&s), bearer) == 5);
    end(&s);
}

TEST(it_does_so_in_a_level_that_something_was_carried_into)
{
    session s;
    begin_with(&s, &old_lamps, BEARER);
    assert_ok(sage_entity_add_tag(SAGE_SPAWN(sage_engine_sim(s.engine), "Lamp"), SAGE_PERSISTENT));
    assert_ok(sage_engine_change_level(s.engine, "first.yaml", NULL));
    play(&s);
    assert_int_equal(edit(&s, "tuning.yaml", "speed: 2"), SG_RELOAD_DONE);
    assert_true(*SAGE_GET(hero(&s), bearer) == 20);
    end(&s);
}

static void spawn_spark(void *engine, const sage_event *event)
{
    (void)event;
    SAGE_SPAWN(sage_engine_sim(engine), "Spark");
}

TEST(new_code_does_not_spawn_again_what_a_listener_spawned_on_activation)
{
    session s;
    begin(&s);
    for (int i = 0; i < 2; i++) {
        if (i) assert_int_equal(switch_to(&s, &old_game), SG_RELOAD_DONE);
        sage_bus_on(sage_engine_bus(s.engine), "level:activated", spawn_spark, s.engine);
        if (!i) assert_ok(sage_engine_activate_level(s.engine, "first.yaml"));
        play(&s);
        assert_int_equal(
            sage_sim_find(sage_engine_sim(s.engine), (sage_query){.class_name = "Spark"}, NULL, 0), 1);
    }
    end(&s);
}

TEST(a_recording_made_across_an_edit_replays_with_the_edited_files)
{
    static const struct {
        const char *path, *text;
        uint64_t steps;
    } edits[] = {{"tuning.yaml", "speed: 2", 8},
                 {"first.yaml", "entities: [{class: Lamp}, {class: Bearer, id: hero}]", 8},
                 {"tuning.yaml", "speed: 1 # as it was", 16},
                 {"hum.wav", "high", 16}};
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        session s;
        begin_with(&s, &old_lamps, BEARER);
        test_shelf_text(&s.shelf, "hum.wav", "low");
        sage_audio_play(sage_engine_audio(s.engine), &(sage_sound_desc){.path = "hum.wav", .loop = true});
        assert_ok(sage_engine_record(s.engine));
        play(&s);
        assert_int_equal(edit(&s, edits[i].path, edits[i].text), SG_RELOAD_DONE);
        play(&s);
        const uint64_t hash = sage_sim_hash(sage_engine_sim(s.engine));
        const uint64_t tick = sage_sim_tick(sage_engine_sim(s.engine));
        sage_writer bytes = {0};
        assert_ok(sage_engine_export_recording(s.engine, &bytes));
        destroy_engine(&s);

        create_engine(&s, &old_lamps);
        assert_ok(sage_engine_replay(s.engine, bytes.data, bytes.size));
        assert_ok(sage_engine_start(s.engine));
        while (sage_engine_tape(s.engine).mode == SAGE_TAPE_REPLAYING)
            assert_ok(sage_engine_frame(s.engine, 1.0 / 60));
        assert_int_equal(sage_engine_tape(s.engine).length, edits[i].steps);
        assert_int_equal(sage_sim_tick(sage_engine_sim(s.engine)), tick);
        assert_int_equal(sage_sim_hash(sage_engine_sim(s.engine)), hash);
        sage_writer_free(&bytes);
        end(&s);
    }
}

int main(void)
{
    return suite_run();
}
