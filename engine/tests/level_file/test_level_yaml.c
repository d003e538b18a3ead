#include "level_fixture.h"

#include <sage/audio.h>

#include <sage/bytes.h>

static const char nodes[] =
    "{'name':'Floor','mesh':0,'scale':[40,1,40],'extras':{'collider':'box'}},"
    "{'name':'Start','translation':[0,1,6],'rotation':[0,1,0,0],'scale':[3,3,3],'extras':{'spawn':'Player'}},"
    "{'translation':[1,0,0],'extras':{'spawn':'pests'}},{'translation':[2,0,0],'extras':{'spawn':'pests'}}";

static const char whole[] = "version: 1\n"
                            "name: Cour d'été\n"
                            "class: arena\n"
                            "scene: a.gltf\n"
                            "physics: {gravity: [0, -4.5, 0], max_bodies: 500}\n"
                            "mesh_source:\n"
                            "  sword: ../art/props.gltf#Sword\n"
                            "spawns:\n"
                            "  player:\n"
                            "    class: Guard\n"
                            "    id: hero\n"
                            "    name: Zoë\n"
                            "    mesh: ../art/props.gltf\n"
                            "    tags: [friendly, persistent]\n"
                            "    state:\n"
                            "      health: {hp: 50}\n"
                            "      health.max: 60\n"
                            "  pests: Guard\n"
                            "entities:\n"
                            "  - {class: Rules, id: rules, health.hp: 0, health.friends: [hero]}\n"
                            "  - {name: Blade, mesh: sword, position: [0, 4, 0], rotation: {yaw: 90 deg}, "
                            "scale: 2, collider: hull, mass: 1.5}\n"
                            "camera: {kind: follow, target: hero, pitch: -0.25, lens: {fov_y: 60 deg}}\n"
                            "lights:\n"
                            "  - {kind: spot, position: [0, 3, 0], color: '#ff0000', intensity: 20}\n"
                            "environment:\n"
                            "  fog: {density: 0.02}\n"
                            "sounds:\n"
                            "  - {path: wind.ogg, channel: ambient, loop: true}\n"
                            "  - {path: wind.ogg, volume: 0, position: [0, 0, 0]}\n"
                            "post_processing: {tone_mapping: filmic, bloom: 0}\n";

static stage *furnish(void **state)
{
    stage *s = *state;
    put_nodes(s, nodes);
    test_shelf_text(&s->shelf, "levels/wind.ogg", "OggS");
    test_shelf_cube(&s->shelf, "art/cube.bin");
    test_shelf_gltf(&s->shelf, "art/props.gltf",
                    TEST_CUBE ",'nodes':[{'name':'Shield','mesh':0},"
                              "{'name':'Sword','mesh':0,'children':[2],'translation':[9,0,0],'scale':[1,3,1]}"
                              ",{'mesh':0,'translation':[0,1,0]}]");
    return s;
}

static stage *build(void **state, const char *yaml)
{
    stage *s = furnish(state);
    test_shelf_text(&s->shelf, "levels/a.yaml", yaml);
    load(s, "levels/a.yaml");
    return s;
}

static void refused(void **state, const char *yaml, const char *part)
{
    stage *s = furnish(state);
    test_shelf_text(&s->shelf, "levels/a.yaml", yaml);
    assert_int_not_equal(try_load(s, "levels/a.yaml"), SAGE_OK);
    assert_contains(s->error.message, part);
}

static void every_setting_reaches_the_scene(void **state)
{
    stage *s = build(state, whole);
    assert_string_equal(sg_level_file_name(s->file), "Cour d'été");
    assert_string_equal(sg_level_file_class(s->file), "arena");
    assert_true(sage_scene_physics(s->scene)->gravity.y == -4.5F &&
                sage_scene_physics(s->scene)->max_bodies == 500);
    const sage_rig *rig = sage_scene_rig(s->scene);
    assert_true(rig->kind == SAGE_RIG_FOLLOW && rig->pitch == -0.25F &&
                fabsf(rig->lens.fov_y - 1.0472F) < 1e-4F);
    assert_true(LIST(s, lights)->kind == SAGE_LIGHT_SPOT && LIST(s, lights)->intensity == 20);
    assert_xyz(LIST(s, lights)->color, 1, 0, 0);
    const sage_look *look = sage_scene_look(s->scene);
    assert_true(look->environment.fog.density == 0.02F &&
                look->environment.ambient == sage_look_default().environment.ambient);
    assert_true(look->post_processing.tone_mapping == SAGE_TONE_FILMIC && look->post_processing.bloom == 0);
    const sage_scene_sound *sounds = LIST(s, sounds);
    assert_string_equal(sounds[0].path, "levels/wind.ogg");
    assert_true(sounds[0].loop && !sounds[0].positional && sounds[0].volume == 1 && sounds[1].positional &&
                sounds[1].volume == sage_volume(0));
    assert_int_equal(COUNT(s, warnings), 0);
}

static void spawns_appear_at_each_point_of_their_name(void **state)
{
    stage *s = build(state, whole);
    const sage_entity hero = sage_sim_find_id(s->sim, "hero");
    const sage_transform pose = sage_node_transform(hero);
    assert_xyz(pose.position, 0, 1, 6);
    assert_xyz(pose.scale, 1, 1, 1);
    assert_xyz(sage_quat_rotate(pose.rotation, (sage_vec3){0, 0, -1}), 0, 0, 1);
    assert_true(SAGE_GET(hero, health)->hp == 50 && SAGE_GET(hero, health)->max == 60 &&
                sage_entity_has_tag(hero, "persistent"));
    assert_true(SAGE_GET(sage_sim_find_id(s->sim, "rules"), health)->friends[0] == hero.id);
    assert_string_equal(SAGE_GET(hero, sage_named)->name, "Zoë");
    assert_int_equal(sage_sim_find(s->sim, (sage_query){.class_name = "Guard"}, NULL, 0), 3);
    assert_string_equal(LIST(s, entities)[2].spawn_point, "Player");
}

static void a_mesh_is_a_file_a_named_part_or_a_primitive(void **state)
{
    stage *s = build(state, whole);
    sage_mesh_source_find(s->meshes, SAGE_GET(sage_sim_find_id(s->sim, "hero"), sage_node)->mesh, &s->count);
    assert_int_equal(s->count, 3);
    const sage_instance *sword = sage_mesh_source_find(s->meshes, "sword", &s->count);
    assert_true(s->count == 2 && sword[1].matrix.m[12] == 0 && sword[1].matrix.m[13] == 3);
    assert_height(s, 0, 0, 13);
    assert_int_equal(SAGE_GET(sage_sim_find_id(s->sim, "rules"), health)->hp, 0);

    s = build(state, "scene: a.gltf\nmesh_source: ../art/props.gltf\nentities:\n"
                     "- {mesh: Shield}\n- {mesh: Floor}\n- {mesh: sphere, collider: sphere, position: [0, 5, "
                     "0]}\n- {id: marker}");
    assert_non_null(sage_mesh_source_find(s->meshes, "Sword", NULL));
    assert_true(COUNT(s, instances) == 4 && COUNT(s, entities) == 1);
    assert_height(s, 0, 0, 5.5F);
}

static void a_tint_colours_scenery_and_entities(void **state)
{
    stage *s = build(state, "entities:\n"
                            "  - {mesh: box, tint: '#102030'}\n"
                            "  - {name: Ghost, class: Guard, mesh: box, tint: '#40506080'}\n"
                            "  - {name: Plain, class: Guard, mesh: box}\n");
    assert_int_equal(COUNT(s, instances), 1);
    assert_int_equal(LIST(s, instances)[0].tint, 0x102030FF);
    assert_int_equal(SAGE_GET(placed(s, "Ghost"), sage_node)->tint, 0x40506080);
    assert_int_equal(SAGE_GET(placed(s, "Plain"), sage_node)->tint, 0xFFFFFFFF);
    refused(state, "entities:\n  - tint: #102030\n", "in quotes");
    refused(state, "entities:\n  - tint: red\n", "tint");
}

static void physics_can_be_off_weightless_or_left_alone(void **state)
{
    stage *s =
        build(state,
              "scene: a.gltf\nphysics: false\nentities: [{mesh: box, collider: box, mass: 1}, {trigger: t}]");
    assert_true(COUNT(s, colliders) == 0 && COUNT(s, entities) == 0 && COUNT(s, instances) == 2);
    assert_true(sage_scene_physics(build(state, "physics: {gravity: [0, 0, 0]}")->scene)->weightless);
    assert_false(sage_scene_physics(build(state, "physics: {threads: 2}")->scene)->weightless);
    assert_null(sage_scene_physics(build(state, "physics: true\nlights:\nspawns: ~")->scene));
}

static void replace_all(sage_writer *text, const char *from, const char *to)
{
    sage_writer made = {0};
    const char *rest = (const char *)text->data;
    assert_non_null(strstr(rest, from));
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from)) {
        sage_write_bytes(&made, rest, (size_t)(found - rest));
        sage_write_bytes(&made, to, strlen(to));
    }
    sage_write_string(&made, rest);
    sage_writer_free(text);
    *text = made;
}

static void yaml_as_people_save_it_reads_like_clean_yaml(void **state)
{
    const uint64_t hash = sage_scene_hash(build(state, whole)->scene);
    const char *const changes[][2] = {{"\n", "\r\n"},
                                      {"\n", "\r"},
                                      {"\n", "  # née: [1, 2]\n\n"},
                                      {"version", "\xEF\xBB\xBFversion"},
                                      {"version", "%YAML 1.1\n---\nversion"},
                                      {"bloom: 0}\n", "bloom: 0}\n---\n# end"},
                                      {"hp: 50", "hp: \"50\""},
                                      {"1.5", "' 1.50'"},
                                      {"60\n", "6e1\n"},
                                      {"true", "Yes"},
                                      {"post_processing", "postProcessing"},
                                      {"mesh_source", "Mesh Source"},
                                      {"scene: a.gltf", "scene: .\\a.gltf"},
                                      {"max_bodies", "max-bodies"},
                                      {"[0, 4, 0]", "{y: 4}"},
                                      {"[0, 4, 0]", "'0, 4, 0'"},
                                      {"[friendly, persistent]", "friendly, persistent"},
                                      {"hull", "\xC2\xA0Hull"}};
    for (size_t i = 0; i < SAGE_COUNT(changes); i++) {
        sage_writer text = {0};
        sage_write_string(&text, whole);
        replace_all(&text, changes[i][0], changes[i][1]);
        stage *s = build(state, (const char *)text.data);
        sage_writer_free(&text);
        assert_true(sage_scene_hash(s->scene) == hash && LIST(s, sounds)->loop);
    }
    stage *s = *state;
    test_shelf_put(&s->shelf, "levels/a.YML", "\xFF\xFEn\0a\0m\0e\0:\0 \0\xE9\0", 16);
    load(s, "levels/a.YML");
    assert_string_equal(sg_level_file_name(s->file), "é");
}

static void anchors_and_merges_share_settings(void **state)
{
    stage *s = build(
        state, "entities:\n- &keg {name: A, mesh: box, collider: box, mass: 3, position: &spot [1, 2, 3]}\n"
               "- {mass: 5, <<: *keg, name: B, scale: *spot}");
    assert_true(SAGE_GET(placed(s, "A"), sage_body)->mass == 3 &&
                SAGE_GET(placed(s, "B"), sage_body)->mass == 5);
    assert_xyz(SAGE_GET(placed(s, "B"), sage_node)->scale, 1, 2, 3);
}

static void a_mistake_gets_its_file_line_and_cause(void **state)
{
    const char *const cases[][2] = {
        {"", "a.yaml: the file is empty"},
        {"- scene", "a.yaml:1:1: the level is a list of 1, but must be a mapping"},
        {"name: a\nsceen: a.gltf", "a.yaml:2:1: unknown key \"sceen\"; did you mean \"scene\"?"},
        {"weather: wet", "unknown key \"weather\"; the keys here are version, name"},
        {"environment:\n  fog:\n    thickness: 1",
         "a.yaml:3:5: unknown key \"environment.fog.thickness\"; the keys there are density"},
        {"name: a\n\nname: b", "a.yaml:3:1: the key \"name\" is repeated; it is also on line 1"},
        {"camera:\n  yaw: 1\n  Yaw: 2", "a.yaml:3:3: camera.Yaw is given twice"},
        {"entities:\n  - { mesh: box, tint: #ff0000 }\n  - { mesh: cone }", "in quotes"},
        {"camera:\n\tkind: follow", "indent with spaces"},
        {"name:\xC2\xA0yard\nscene: a.gltf", "no-break space"},
        {"name:\xC2\xA0yard\r\n\r\n\r\nscene: a.gltf", "no-break space"},
        {"```yaml\nname: a\n```", "remove the ```"},
        {"name: a\nlights: [1, 2", "a flow sequence that starts on line 2"},
        {"name: a\nclass: caf\xE9\n", "a.yaml:2:"},
        {"name: a\n---\nname: b", "a.yaml:3:1: a second document"},
        {"name: \"a\\0b\"", "zero byte"},
        {"camera: &a [*a]", "the alias *a"},
        {"version: 2\nportals: []", "version is 2, and this engine reads 1"},
        {"lights:\n- color: #ff0000", "a.yaml:2:3: light.color is empty, but must be a list of 3 numbers (a "
                                      "value that starts with # needs quotes)"},
        {"lights:\n- outer_angle: 30", "\"30 deg\""},
        {"post_processing:\n  exposure: -1", "exposure"},
        {"physics: {max_bodies: 2000000}", "at most 1000000 bodies"},
        {"entities:\n  crate: {}", "entities is a mapping, but must be a list"},
        {"entities:\n- mesh: box\n  mass: 1,5",
         "a.yaml:3:3: mass is \"1,5\", but must be a number with no comma"},
        {"entities:\n- {collider: box, scale: 1e12}", "a.yaml:2:3: its position or scale is past the limit"},
        {"entities:\n- postion: [1, 2, 3]", "did you mean \"position\"?"},
        {"entities:\n- {class: Guard, state: {mana: {left: 1}}}", "a.yaml:2:26: mana: "},
        {"entities:\n- {id: a}\n- {id: a}", "a.yaml:3:4: the id \"a\" would belong to two entities"},
        {"entities:\n- mesh: teapot", "there is no mesh \"teapot\""},
        {"entities:\n- mesh: a.gltf#Roof", "levels/a.gltf has no part \"Roof\"; its nodes include Floor"},
        {"name: a\nscene: b.glb", "levels/a.yaml:2:1: levels/b.glb: no such file"},
        {"sounds: [{path: rain.ogg}]", "levels/rain.ogg: no such file"},
        {"scene: a.gltf\nspawns:\n  boss: Guard",
         "a.yaml:3:3: there is no spawn point \"boss\"; the level has Player, pests"},
        {"scene: a.gltf\nspawns:\n  player: Hero", "class is \"Hero\", but must be one of"},
        {"scene: a.gltf\nspawns:\n  pests: {class: Guard, id: rat}", "more than one spawn point"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) refused(state, cases[i][0], cases[i][1]);
    stage *s = *state;
    assert_status(try_load(s, "lobby"), SAGE_ERROR_NOT_FOUND);
    assert_contains(s->error.message, "lobby: no such level");
}

static void an_alias_bomb_and_deep_nesting_are_refused_before_they_grow(void **state)
{
    char text[2048] = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; i++) {
        const size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "a%d: &a%d [*a%d, *a%d, *a%d, *a%d, *a%d, *a%d]\n", i,
                 i, i - 1, i - 1, i - 1, i - 1, i - 1, i - 1);
    }
    refused(state, text, "a.yaml:9:10: with its aliases written out, the file passes the limit");
    assert_true(((stage *)*state)->heap.peak_bytes < 1000000);
    memset(text, '[', sizeof text - 1);
    refused(state, text, "a.yaml:1:65: lists and mappings are nested deeper than the limit of 64");
}

static void slow_files_give_the_same_level_and_a_load_can_be_dropped_midway(void **state)
{
    stage *s = build(state, whole);
    const uint64_t hash = sage_scene_hash(s->scene);
    s->shelf.delay = 4;
    load(s, "levels/a.yaml");
    assert_true(sage_scene_hash(s->scene) == hash && s->polls > 12);

    const size_t polls = s->polls;
    for (size_t stop = 0; stop < polls; stop++) {
        assert_status(try_load(s, "nothing"), SAGE_ERROR_NOT_FOUND);
        sg_level_file *file =
            sg_level_file_create(&(sg_level_file_desc){.path = "levels/a.yaml",
                                                       .assets = s->assets,
                                                       .schema = s->schema,
                                                       .scene = s->scene,
                                                       .meshes = s->meshes,
                                                       .allocator = test_heap_allocator(&s->heap)},
                                 NULL);
        for (size_t i = 0; i < stop; i++) {
            sg_assets_update(s->assets);
            assert_ok(sg_level_file_poll(file, &(float){0}, NULL));
        }
        sg_level_file_destroy(file);
        assert_int_equal(s->shelf.open, 0);
    }
}

static void each_failed_allocation_is_an_error_with_nothing_leaked(void **state)
{
    stage *s = build(state, whole);
    const uint64_t hash = sage_scene_hash(s->scene);
    size_t nth = 1;
    for (;; nth++) {
        test_heap_fail_in(&s->heap, nth);
        if (try_load(s, "levels/a.yaml") == SAGE_OK) break;
        assert_error(&s->error, SAGE_ERROR_MEMORY, "memory");
    }
    assert_int_equal(s->heap.failures, nth - 1);
    assert_true(sage_scene_hash(s->scene) == hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_setting_reaches_the_scene),
        TEST(spawns_appear_at_each_point_of_their_name),
        TEST(a_mesh_is_a_file_a_named_part_or_a_primitive),
        TEST(a_tint_colours_scenery_and_entities),
        TEST(physics_can_be_off_weightless_or_left_alone),
        TEST(yaml_as_people_save_it_reads_like_clean_yaml),
        TEST(anchors_and_merges_share_settings),
        TEST(a_mistake_gets_its_file_line_and_cause),
        TEST(an_alias_bomb_and_deep_nesting_are_refused_before_they_grow),
        TEST(slow_files_give_the_same_level_and_a_load_can_be_dropped_midway),
        TEST(each_failed_allocation_is_an_error_with_nothing_leaked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
