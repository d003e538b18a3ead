// Opens a file of each stored format as version 1.0 wrote it, through the public API alone.
#include "fixtures.h"

#include <sage/file_storage.h>

TEST(a_glb_keeps_the_meaning_of_its_custom_properties)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    const sage_scene *scene = sage_world_scene(sim);
    size_t count = 0;
    sage_scene_warnings(scene, &count);
    assert_int_equal(count, 0);
    assert_int_equal(sage_scene_hash(scene), 0xCCB07F58E8BA72D8U); // by which saves and recordings know it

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
    char *json = (char *)read_fixture("format_1/bindings.json", &size);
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
    sage_storage *storage = sage_file_storage_create(fixture_path("format_1/storage"), NULL, NULL, NULL);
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
    assert_true(restore(sim, "format_1/core.snapshot"));
    const sage_entity first = sage_sim_find_id(sim, "first"), second = named(sim, "Ada");
    assert_int_equal(sage_sim_tick(sim), 5);
    assert_int_equal(sage_sim_hash(sim), 0x6BC368DB3F564085U);
    assert_int_equal(sage_sim_find(sim, (sage_query){0}, NULL, 0), 2);
    assert_true(SAGE_GET(first, tally)->count == 11 && SAGE_GET(first, tally)->friend_id == second.id);
    assert_true(sage_entity_has_tag(first, "old") && !sage_entity_has_tag(first, "new"));
    assert_int_equal(sage_entity_ticks_left(first, &chime), 1);
    assert_true(sage_sim_action(sim, 2, &move).x == 0.5F);
    assert_ok(sage_sim_step(sim));
    assert_int_equal(SAGE_GET(first, tally)->count, 12);
    assert_int_equal(SAGE_GET(second, tally)->count, 100);
    sage_sim_destroy(sim);
}

TEST(a_snapshot_with_physics_opens_with_every_entity_and_field_and_goes_on)
{
    sage_engine *engine = open_yard(NULL);
    sage_sim *sim = sage_engine_sim(engine);
    assert_true(restore(sim, "format_1/yard.snapshot"));
    assert_int_equal(sage_sim_tick(sim), 45);
    assert_matches_listing(sim, "format_1_yard.txt");
    sage_id inside = 0;
    assert_int_equal(sage_trigger_occupants(named(sim, "Gate"), &inside, 1), 1);
    assert_int_equal(inside, sage_sim_find_id(sim, "walker").id);
    for (int i = 0; i < 45; i++) assert_ok(sage_sim_step(sim));
    assert_past_the_gate(sim);
    sage_engine_destroy(engine);
}

typedef struct {
    int32_t lives;
} Tuning;
SAGE_STRUCT(Tuning, lives);

TEST(a_recording_opens_in_a_game_that_has_since_gained_a_data_file)
{
    Tuning tuning = {0};
    sage_app app = heirloom_app;
    app.data_files = (const sage_data_file[]){{"../tuning.yaml", &sage_type_of_Tuning, &tuning, false}, {0}};
    sage_engine *engine = open_yard_with(app, NULL);
    assert_int_equal(tuning.lives, 5);
    assert_int_equal(replay(engine, "format_1/yard.rec").length, 92);
    sage_engine_destroy(engine);
}

// It holds input, each kind of change from outside, one made during a drain, and both kinds of restore.
TEST(a_recording_plays_every_change_to_its_end_and_is_unverified)
{
    sage_engine *engine = open_yard(NULL);
    const sage_tape tape = replay(engine, "format_1/yard.rec");
    assert_true(tape.unverified);
    assert_int_equal(tape.length, 92);
    assert_int_equal(tape.skipped, 0);
    assert_past_the_gate(sage_engine_sim(engine));
    assert_string_equal(SAGE_GET(sage_sim_find_id(sage_engine_sim(engine), "late"), tally)->note, "heard");
    sage_engine_destroy(engine);
}

int main(void)
{
    return suite_run();
}
