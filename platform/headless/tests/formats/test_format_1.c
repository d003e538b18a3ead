// Opens a file of each stored format as version 1.0 wrote it, through the public API alone.
#include "heirloom.h"
#include "suite.h"

#include <sage/file_storage.h>

static const char *fixture_path(const char *name)
{
    static char path[SAGE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/platform/headless/tests/formats/format_1/%s", getenv("SAGE_SOURCE"),
             name);
    return path;
}

// Terminated, and good until the next call.
static uint8_t *read_fixture(const char *name, size_t *size)
{
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(fixture_path(name), "rb");
    assert_non_null(file);
    *size = fread(bytes, 1, sizeof bytes - 1, file);
    assert_true(feof(file));
    fclose(file);
    bytes[*size] = '\0';
    return bytes;
}

// The same file from a later engine: the version follows eight bytes of magic, and a checksum ends it.
static uint8_t *read_as_format_2(const char *name, size_t *size)
{
    uint8_t *bytes = read_fixture(name, size);
    bytes[8] = 2;
    const uint64_t checksum = sage_hash_bytes(0, bytes, *size - 8);
    for (size_t i = 0; i < 8; i++) bytes[*size - 8 + i] = (uint8_t)(checksum >> 8 * i);
    return bytes;
}

static sage_engine *open_yard(const sage_storage *storage)
{
    static char root[SAGE_PATH_SIZE];
    snprintf(root, sizeof root, "%s", fixture_path("."));
    sage_app app = heirloom_app;
    app.root = root;
    app.logger = TEST_QUIET;
    sage_engine *engine = sage_engine_create(&app, &(sage_platform){.storage = storage}, NULL);
    assert_non_null(engine);
    assert_ok(sage_engine_start(engine));
    while (!sage_engine_sim(engine)) assert_ok(sage_engine_frame(engine, 0));
    return engine;
}

static sage_sim *open_core(void)
{
    return sage_sim_create(&(sage_sim_desc){.game = &heirloom_core, .logger = TEST_QUIET}, NULL);
}

static void restore(sage_sim *sim, const char *name)
{
    size_t size = 0;
    const uint8_t *bytes = read_fixture(name, &size);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(snapshot, sim, bytes, size));
    assert_ok(sage_sim_restore(sim, snapshot));
    sage_snapshot_destroy(snapshot);
}

static sage_entity named(sage_sim *sim, const char *name)
{
    const sage_entity entity = sage_sim_first(sim, (sage_query){.name = name});
    assert_true(entity.id);
    return entity;
}

static bool is_at(sage_vec3 place, float x, float y, float z)
{
    return sage_vec3_distance(place, (sage_vec3){x, y, z}) < 0.05F;
}

TEST(a_glb_keeps_the_meaning_of_its_custom_properties)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    const sage_scene *scene = sage_world_scene(sim);
    size_t count = 0;
    sage_scene_warnings(scene, &count);
    assert_int_equal(count, 0);

    const sage_collider *colliders = sage_scene_colliders(scene, &count);
    assert_int_equal(count, 3);
    assert_string_equal(sage_scene_collider_name(scene, 0), "Floor");
    assert_true(colliders[0].shape.kind == SAGE_SHAPE_BOX && colliders[0].friction == 0.75F &&
                colliders[0].restitution == 0.25F);
    assert_true(colliders[1].shape.kind == SAGE_SHAPE_HULL && colliders[2].shape.kind == SAGE_SHAPE_MESH);

    assert_true(is_at(sage_node_position(named(sim, "Crate")), 0, 2, 6));
    assert_true(SAGE_GET(named(sim, "Crate"), sage_body)->mass == 4);
    const sage_body_state *raft = SAGE_GET(named(sim, "Raft"), sage_body);
    assert_true(raft->motion == SAGE_MOTION_KINEMATIC && raft->shape.kind == SAGE_SHAPE_CYLINDER);
    assert_string_equal(SAGE_GET(named(sim, "Gate"), sage_trigger)->name, "gate");
    const Tally *clock = SAGE_GET(sage_sim_first(sim, (sage_query){.class_name = "Clock"}), tally);
    assert_true(clock->count == 7 && clock->mood == BRIGHT);

    // The floor, the ramp and two levels of the tree. The rock is hidden.
    const sage_instance *instances = sage_scene_instances(scene, &count);
    assert_int_equal(count, 4);
    assert_true(instances[2].lod_far == 10 && instances[3].lod_near == 10 && instances[3].lod_far == 30);
    const sage_scene_sound *brook = sage_scene_sounds(scene, &count) + 1; // after the YAML's
    assert_string_equal(brook->channel, "nature");
    assert_true(brook->volume == 0.5F && brook->loop && brook->positional &&
                is_at(brook->position, 0, 0, -12));
    assert_true(is_at(sage_scene_lights(scene, &count)[1].position, 0, 5, 0));
    assert_true(is_at(sage_scene_cameras(scene, &count)->camera.position, 0, 4, 15));
    sage_engine_destroy(engine);
}

TEST(a_yaml_level_keeps_the_meaning_of_its_keys)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    const sage_scene *scene = sage_world_scene(sim);
    const sage_physics_settings *physics = sage_scene_physics(scene);
    assert_true(physics->gravity.y == -12 && physics->max_bodies == 64 && physics->max_contacts == 256);
    size_t count = 0;
    assert_non_null(sage_mesh_source_find(sage_world_meshes(sim), "chest", &count));

    const sage_entity walker = sage_sim_find_id(sim, "walker"), toy = sage_sim_find_id(sim, "toy");
    assert_true(sage_entity_has_tag(walker, "brave") && SAGE_GET(walker, tally)->count == 3);
    assert_string_equal(SAGE_GET(walker, tally)->note, "Zo\xC3\xAB");
    assert_string_equal(SAGE_GET(walker, sage_node)->mesh, "capsule");
    assert_true(is_at(sage_node_position(toy), 0, 4, 4) &&
                is_at(SAGE_GET(toy, sage_node)->scale, 0.5F, 0.5F, 0.5F));
    assert_true(is_at(sage_quat_rotate(sage_node_rotation(toy), (sage_vec3){1, 0, 0}), 0, 0, -1));
    assert_int_equal(SAGE_GET(toy, sage_node)->tint, 0xFF8000FF);
    assert_true(SAGE_GET(toy, sage_body)->mass == 2 && SAGE_GET(toy, sage_body)->continuous);

    const sage_rig rig = sage_engine_rig(engine);
    assert_true(rig.kind == SAGE_RIG_FOLLOW && rig.pitch == -0.25F && rig.distance == 7 &&
                rig.lens.far_plane == 200);
    const sage_light *spot = sage_scene_lights(scene, &count);
    assert_int_equal(count, 2);
    assert_true(spot->kind == SAGE_LIGHT_SPOT && spot->intensity == 20 && spot->color.y == 0.5F &&
                spot->range == 9);
    const sage_environment *air = &sage_scene_look(scene)->environment;
    assert_true(air->sun.intensity == 2 && air->sky.clouds == 0.25F && air->fog.density == 0.125F &&
                air->shadow_distance == 30);
    const sage_post_processing *post = &sage_scene_look(scene)->post_processing;
    assert_true(post->antialiasing == SAGE_ANTIALIASING_FXAA && post->tone_mapping == SAGE_TONE_FILMIC &&
                post->bloom == 0.75F);
    const sage_scene_sound *music = sage_scene_sounds(scene, &count);
    assert_int_equal(count, 2);
    assert_true(music->volume == 0.25F && music->loop && !music->positional);
    sage_engine_destroy(engine);
}

TEST(bindings_import_with_every_member)
{
    sage_engine *engine = open_yard(NULL);
    sage_input *input = sage_engine_input(engine);
    size_t size = 0;
    char *json = (char *)read_fixture("bindings.json", &size);
    assert_ok(sage_input_import_bindings(input, json, size));
    const sage_binding *key = sage_input_binding_at(input, 0), *stick = sage_input_binding_at(input, 1),
                       *tap = sage_input_binding_at(input, 2);
    assert_null(sage_input_binding_at(input, 3)); // "wave" is unbound
    assert_string_equal(key->control, "ArrowUp");
    assert_true(key->action == &move && key->direction == SAGE_DIRECTION_UP && key->player == 1);
    assert_true(stick->dead_zone == 0.25F && stick->scale == 2 && stick->invert_x && stick->invert_y &&
                stick->min == -0.5F && stick->max == 0.5F);
    assert_string_equal(tap->context, "play");
    assert_true(tap->action == &jump && tap->kind == SAGE_BIND_TRIGGER && tap->edge == SAGE_EDGE_RELEASE &&
                tap->threshold == 0.75F);

    strstr(json, "\"version\": 1")[strlen("\"version\": ")] = '2';
    assert_status(sage_input_import_bindings(input, json, size), SAGE_ERROR_MISMATCH);
    assert_contains(sage_input_error(input)->message, "version 2");
    sage_engine_destroy(engine);
}

TEST(a_data_folder_keeps_its_settings_and_slots)
{
    sage_storage *storage = sage_file_storage_create(fixture_path("storage"), NULL, NULL, NULL);
    sage_engine *engine = open_yard(storage);
    assert_string_equal(sage_engine_setting(engine, "player name"), "Zo\xC3\xAB");
    assert_true(sage_engine_setting_number(engine, "music", 1) == 0.25);
    sage_save_info info;
    size_t count = 0;
    assert_ok(sage_engine_list_saves(engine, &info, 1, &count));
    assert_true(count == 1 && info.has_previous && info.tick == 90);
    assert_string_equal(info.slot, "slot 1");
    assert_string_equal(info.title, "Past the gate");

    assert_ok(sage_engine_load_previous_save(engine, "slot 1"));
    while (sage_engine_is_storage_busy(engine)) assert_ok(sage_engine_frame(engine, 0));
    assert_int_equal(sage_sim_tick(sage_engine_sim(engine)), 45);
    assert_int_equal(SAGE_GET(named(sage_engine_sim(engine), "Gate"), sage_trigger)->count, 1);
    sage_engine_destroy(engine);
    sage_file_storage_destroy(storage);
}

TEST(a_core_snapshot_restores_state_tags_timers_actions_and_waiting_events)
{
    sage_sim *sim = open_core();
    restore(sim, "core.snapshot");
    const sage_entity first = sage_sim_find_id(sim, "first"), second = named(sim, "Ada");
    assert_int_equal(sage_sim_tick(sim), 5);
    assert_int_equal(sage_sim_hash(sim), 0x5D7C22C6D571F8F2U);
    assert_int_equal(sage_sim_find(sim, (sage_query){0}, NULL, 0), 2);
    assert_true(SAGE_GET(first, tally)->count == 11 && SAGE_GET(first, tally)->friend_id == second.id);
    assert_true(sage_entity_has_tag(first, "old") && !sage_entity_has_tag(first, "new"));
    assert_int_equal(sage_entity_ticks_left(first, &chime), 1);
    assert_true(sage_sim_action(sim, 2, &move).x == 0.5F);
    assert_ok(sage_sim_step(sim));
    assert_int_equal(SAGE_GET(first, tally)->count, 12);
    assert_int_equal(SAGE_GET(second, tally)->count, 100);
    assert_int_equal(sage_sim_hash(sim), 0xF2208E9B336F04D4U);
    sage_sim_destroy(sim);
}

// Where the recording ends, and where the snapshot from its middle leads.
static void assert_past_the_gate(sage_sim *sim)
{
    assert_int_equal(sage_sim_tick(sim), 90);
    assert_true(is_at(sage_node_position(sage_sim_find_id(sim, "walker")), 6, 0, 0));
    assert_true(SAGE_GET(sage_sim_find_id(sim, "pendulum"), sage_joint)->tied);
    assert_int_equal(sage_sim_hash(sim), 0x9021CA12C9222020U);
}

TEST(a_snapshot_with_physics_goes_on_exactly)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    restore(sim, "yard.snapshot");
    assert_int_equal(sage_sim_tick(sim), 45);
    sage_id inside = 0;
    assert_int_equal(sage_trigger_occupants(named(sim, "Gate"), &inside, 1), 1);
    assert_int_equal(inside, sage_sim_find_id(sim, "walker").id);
    for (int i = 0; i < 45; i++) assert_ok(sage_sim_step(sim));
    assert_past_the_gate(sim);
    sage_engine_destroy(engine);
}

// It holds input, each kind of change from outside, one made during a drain, and both kinds of restore.
TEST(a_recording_replays_with_the_hash_of_every_step)
{
    sage_engine *engine = open_yard(NULL);
    size_t size = 0;
    const uint8_t *bytes = read_fixture("yard.rec", &size);
    assert_ok(sage_engine_replay(engine, bytes, size));
    while (sage_engine_tape(engine).mode == SAGE_TAPE_REPLAYING) assert_ok(sage_engine_frame(engine, 0.1));
    assert_int_equal(sage_engine_tape(engine).mode, SAGE_TAPE_FINISHED);
    assert_int_equal(sage_engine_tape(engine).length, 92);
    assert_past_the_gate(sage_engine_sim(engine));
    assert_string_equal(SAGE_GET(sage_sim_find_id(sage_engine_sim(engine), "late"), tally)->note, "heard");
    sage_engine_destroy(engine);
}

TEST(a_snapshot_or_recording_of_a_later_format_is_refused_by_name)
{
    sage_sim *sim = open_core();
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    size_t size = 0;
    const uint8_t *bytes = read_as_format_2("core.snapshot", &size);
    assert_status(sage_snapshot_import(snapshot, sim, bytes, size), SAGE_ERROR_MISMATCH);
    assert_contains(sage_sim_error(sim)->message, "the snapshot has format version 2");
    bytes = read_as_format_2("yard.rec", &size);
    assert_null(sage_replay_create(sage_sim_bus(sim), bytes, size));
    assert_error(sage_sim_error(sim), SAGE_ERROR_MISMATCH, "the recording has format version 2");
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
}

int main(void)
{
    return suite_run();
}
