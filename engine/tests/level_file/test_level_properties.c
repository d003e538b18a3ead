#include "level_fixture.h"

#define FLOOR \
    "{'name':'Floor','mesh':0,'translation':[0,-0.5,0],'scale':[40,1,40],'extras':{'collider':'box'}}"

static stage *build(void **state, const char *nodes)
{
    put_nodes(*state, nodes);
    load(*state, "levels/a.gltf");
    return *state;
}

static const sage_instance *mesh_of(stage *s, sage_entity entity)
{
    return sage_mesh_source_find(s->meshes, SAGE_GET(entity, sage_node)->mesh, &s->count);
}

static void a_collider_stands_under_a_mirrored_and_scaled_parent(void **state)
{
    const char *const shapes[] = {"box", "hull", "mesh"};
    for (size_t i = 0; i < SAGE_COUNT(shapes); i++) {
        char nodes[400];
        snprintf(nodes, sizeof nodes,
                 "{'children':[1],'rotation':[1,0,0,0],'scale':[-2,-1,-3],'translation':[0,0,-6]},"
                 "{'name':'Ledge','mesh':0,'translation':[1,0.5,0],'extras':{'collider':'%s'}},"
                 "{'name':'Ball','mesh':0,'translation':[-2,2,-6],'extras':{'collider':'sphere','mass':1}}",
                 shapes[i]);
        stage *s = build(state, nodes);
        assert_height(s, -2.9F, -7.4F, 1);
        assert_height(s, -1.1F, -4.6F, 1);
        assert_height(s, -0.9F, -4.6F, -100);
        run_steps(s, 90);
        assert_float_equal(sage_node_position(placed(s, "Ball")).y, 1.5F, 0.03F);
    }
}

static void round_colliders_fit_the_bounds_and_an_empty_spans_two_metres(void **state)
{
    stage *s = build(state, "{'mesh':0,'extras':{'collider':'sphere'}},{'mesh':0,'translation':[5,0,0],'"
                            "extras':{'collider':'cylinder'}},"
                            "{'translation':[10,0,0],'extras':{'collider':'capsule'}},{'translation':[15,0,0]"
                            ",'extras':{'collider':'box'}},"
                            "{'mesh':0,'translation':[20,0,0],'extras':{'collider':'none'}}");
    assert_height(s, 0.3F, 0, 0.4F);
    assert_height(s, 5.3F, 0, 0.5F);
    assert_height(s, 5.45F, 0.45F, -100);
    assert_height(s, 10.6F, 0, 0.8F);
    assert_height(s, 15.9F, 0.9F, 1);
    assert_height(s, 20, 0, -100);
}

static void a_sheared_body_is_drawn_and_collides_where_it_was_modelled(void **state)
{
    stage *s = build(state, "{'children':[1],'scale':[4,1,1]},"
                            "{'name':'Slab','mesh':0,'rotation':[0,0,0.3826834,0.9238795],'extras':{'"
                            "collider':'box','kinematic':true}}");
    assert_height(s, 2, 0, 0.2071F);
    assert_height(s, -2, 0, 0.2071F);
    const sage_transform pose = sage_node_transform(placed(s, "Slab"));
    const sage_vec3 corner =
        sage_mat4_point(&mesh_of(s, placed(s, "Slab"))->matrix, (sage_vec3){0.5F, 0.5F, 0});
    assert_xyz(sage_transform_point(&pose, corner), 0, 0.70711F, 0);
}

static void names_and_keywords_ignore_case_and_spaces_and_numbers_may_be_text(void **state)
{
    stage *s =
        build(state, "{'name':'A','mesh':0,'extras':{' Collider ':' BOX ','MASS':' "
                     "2.5','Friction':'0','restitution':0.25}},"
                     "{'name':'B','mesh':0,'extras':{'collider':'box','Kinematic':'True'}},"
                     "{'name':'C','mesh':0,'extras':{'collider':'box','kinematic':0,'mass':0,'friction':0}},"
                     "{'translation':[1,2,3],'extras':{'Spawn':' player '}},{'extras':{'spawn':2.0}}");
    const sage_body_state *body = SAGE_GET(placed(s, "A"), sage_body);
    assert_true(body->motion == SAGE_MOTION_DYNAMIC && body->mass == 2.5F && body->friction == 0 &&
                body->restitution == 0.25F);
    assert_string_equal(SAGE_GET(placed(s, "A"), sage_named)->name, "A");
    assert_int_equal(SAGE_GET(placed(s, "B"), sage_body)->motion, SAGE_MOTION_KINEMATIC);
    assert_true(COUNT(s, colliders) == 1 && LIST(s, colliders)->frictionless);
    assert_xyz(sage_scene_find_spawn_point(s->scene, "player")->transform.position, 1, 2, 3);
    assert_non_null(sage_scene_find_spawn_point(s->scene, "2"));
    assert_int_equal(COUNT(s, warnings), 0);
}

static void a_bad_value_names_file_node_property_and_what_is_allowed(void **state)
{
    stage *s = *state;
    const char *const cases[][2] = {
        {"'collider':'cube'",
         "collider is \"cube\", but must be one of box, sphere, capsule, cylinder, hull, mesh, none"},
        {"'mass':'heavy'", "mass is \"heavy\", but must be a number"},
        {"'mass':-1", "mass is -1, but must be a number from 0"},
        {"'restitution':2", "restitution is 2, but must be a number from 0 to 1"},
        {"'visible':'maybe'", "visible is \"maybe\", but must be true, false, 1 or 0"},
        {"'trigger':' '", "trigger is empty"},
        {"'collider':'hull'", "needs a mesh"},
        {"'mass':1,'Mass':2", "mass is given twice"},
        {"'entity':'Gaurd'", "entity is \"Gaurd\", but must be one of the game's classes: Guard, Crate"},
        {"'entity':'Guard','health.mana':1", "health.mana: "},
        {"'entity':'Guard','health.hp':1.5", "health.hp is 1.5, but must be a whole number"},
        {"'entity':'Guard','mass':1", "the class Guard has no body"},
        {"'lod_distances':[10,20]", "2 numbers for 0 children"},
        {"'sound':'gone.ogg'", "levels/gone.ogg: no such file"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        char nodes[200];
        snprintf(nodes, sizeof nodes, "{},{'name':'Odd','extras':{%s}}", cases[i][0]);
        put_nodes(s, nodes);
        assert_int_not_equal(try_load(s, "levels/a.gltf"), SAGE_OK);
        assert_contains(s->error.message, "levels/a.gltf: node \"Odd\": ");
        assert_contains(s->error.message, cases[i][1]);
    }
    put_nodes(s, "{'name':'Flat','mesh':0,'scale':[1,0,1],'extras':{'collider':'box'}}");
    assert_status(try_load(s, "levels/a.gltf"), SAGE_ERROR_INVALID);
    assert_contains(s->error.message, "scale of zero");
}

static void likely_mistakes_are_warnings_and_other_properties_are_ignored(void **state)
{
    stage *s = build(state, "{'name':'A','mesh':0,'extras':{'colider':'box','cycles':{'samples':4}}},{'name':"
                            "'B','mesh':0,'extras':{'mass':1}},"
                            "{'name':'C','extras':{'health.hp':1}},{'name':'D','extras':{'sound_loop':1}}");
    assert_int_equal(COUNT(s, warnings), 4);
    assert_contains(LIST(s, warnings)[0],
                    "node \"A\": the property \"colider\" means nothing; did you mean \"collider\"?");
    assert_contains(LIST(s, warnings)[1], "node \"D\": it has sound settings but no `sound`");
    assert_contains(LIST(s, warnings)[2], "node \"B\": `mass` and `kinematic` do nothing without a collider");
    assert_contains(LIST(s, warnings)[3], "node \"C\": it sets `behavior.field` values but is no entity");
    assert_int_equal(COUNT(s, instances), 2);
}

static void a_property_set_on_the_mesh_and_not_the_object_is_a_warning(void **state)
{
    stage *s = *state;
    test_shelf_gltf(&s->shelf, "levels/a.gltf",
                    "'nodes':[{'name':'Floor','mesh':0},{'mesh':1}],"
                    "'meshes':[{'primitives':[],'extras':{'a':1,'Collider':'box'}},"
                    "{'primitives':[],'extras':{'targetNames':[]}}]");
    assert_ok(try_load(s, "levels/a.gltf"));
    assert_int_equal(COUNT(s, warnings), 1);
    assert_contains(LIST(s, warnings)[0], "node \"Floor\": \"Collider\" is a property of its mesh");
}

static void an_invisible_node_collides_and_is_not_drawn(void **state)
{
    stage *s = build(
        state, "{'mesh':0,'children':[1],'extras':{'collider':'box','visible':0}},{'name':'Shown','mesh':0},"
               "{'name':'Ghost','mesh':0,'extras':{'entity':'Guard','visible':false}}");
    assert_height(s, 0, 0, 0.5F);
    assert_int_equal(COUNT(s, instances), 1);
    assert_string_equal(LIST(s, instances)->name, "Shown");
    assert_true(SAGE_GET(placed(s, "Ghost"), sage_node)->hidden && mesh_of(s, placed(s, "Ghost")));
}

static void note_trigger(void *user, const sage_event *event)
{
    test_trace_add(user, "%s(%s)", event->type->name, ((const sage_trigger_overlap *)event->payload)->name);
}

static void a_trigger_is_not_drawn_stops_nothing_and_reports_a_body(void **state)
{
    stage *s = build(
        state, FLOOR
        ",{'name':'Ball','mesh':0,'translation':[0,6,0],'extras':{'collider':'sphere','mass':1}},"
        "{'name':'Hoop','mesh':0,'translation':[0,3,0],'extras':{'trigger':'hoop','collider':'cylinder'}}");
    sage_bus_on(sage_sim_bus(s->sim), "trigger:*", note_trigger, &s->trace);
    run_steps(s, 120);
    assert_trace(&s->trace, "trigger:enter(hoop) trigger:exit(hoop)");
    assert_int_equal(SAGE_GET(placed(s, "Hoop"), sage_trigger)->shape.kind, SAGE_SHAPE_CYLINDER);
    assert_string_equal(SAGE_GET(placed(s, "Hoop"), sage_node)->mesh, "");
    assert_true(COUNT(s, instances) == 1 && COUNT(s, colliders) == 1);
}

static void an_entity_gets_its_nodes_name_place_meshes_and_overrides(void **state)
{
    stage *s = build(state, "{'children':[1],'translation':[0,0,5]},{'name':'box','mesh':0,'children':[2,3],'"
                            "translation':[1,0,0],'scale':[2,2,2],"
                            "'extras':{'entity':' guard','health.hp':'0',' Health.Home "
                            "':[1,2,3],'health.home.y':7,'node.tint':'#102030'}},"
                            "{'name':'Hat','mesh':0,'translation':[0,1,0]},{'name':'Pet','translation':[0,0,"
                            "1],'extras':{'entity':'Guard'}}");
    const sage_entity guard = placed(s, "box");
    assert_string_equal(SAGE_GET(guard, sage_named)->name, "box");
    assert_true(SAGE_GET(guard, health)->hp == 0 && SAGE_GET(guard, health)->max == 10);
    assert_xyz(SAGE_GET(guard, health)->home, 1, 7, 3);
    assert_int_equal(SAGE_GET(guard, sage_node)->tint, 0x102030FF);
    assert_xyz(sage_node_position(guard), 1, 0, 5);
    const sage_instance *parts = mesh_of(s, guard);
    assert_true(s->count == 2 && parts[1].matrix.m[13] == 1);
    assert_string_equal(sage_mesh_source_find(s->meshes, "box", NULL)->model->path, "box");
    assert_true(sage_node_parent(placed(s, "Pet")).id == guard.id);
    assert_xyz(sage_node_position(placed(s, "Pet")), 1, 0, 7);
    assert_int_equal(COUNT(s, instances), 0);
}

static void an_entity_id_field_takes_another_nodes_name(void **state)
{
    stage *s = build(state, "{'name':'A','extras':{'entity':'Guard','health.friends':['B ','Keg']}},"
                            "{'name':'B','extras':{'entity':'Guard','trigger':'t','health.friends[1]':'A'}},"
                            "{'name':'Keg','extras':{'collider':'box','mass':1}}");
    const sage_id *a = SAGE_GET(placed(s, "A"), health)->friends,
                  *b = SAGE_GET(placed(s, "B"), health)->friends;
    assert_true(a[0] == placed(s, "B").id && a[1] == placed(s, "Keg").id && b[0] == 0 &&
                b[1] == placed(s, "A").id);

    put_nodes(s, "{'name':'A','extras':{'entity':'Guard','health.friends':'Vase'}},{'name':'Vase'}");
    try_load(s, "levels/a.gltf");
    assert_error(&s->error, SAGE_ERROR_NOT_FOUND,
                 "node \"A\": a field of health names \"Vase\", which is no entity");
    put_nodes(s, "{'name':'A','extras':{'entity':'Guard','health.friends':'A'}},{'name':'A','extras':{'"
                 "entity':'Guard'}}");
    try_load(s, "levels/a.gltf");
    assert_error(&s->error, SAGE_ERROR_INVALID, "more than one entity has that name");
}

static void properties_set_a_classs_own_body_or_trigger(void **state)
{
    stage *s =
        build(state, "{'name':'Plain','mesh':0,'extras':{'entity':'Crate','collider':'sphere'}},"
                     "{'name':'Fixed','mesh':0,'extras':{'entity':'Crate','mass':0,'body.shape':{'size':[3,3,"
                     "3]},'collider':'capsule'}},"
                     "{'name':'Pad','mesh':0,'extras':{'entity':'Plate','trigger':'pad','visible':1}}");
    const sage_body_state *plain = SAGE_GET(placed(s, "Plain"), sage_body),
                          *fixed = SAGE_GET(placed(s, "Fixed"), sage_body);
    assert_true(plain->motion == SAGE_MOTION_DYNAMIC && plain->mass == 20 &&
                plain->shape.kind == SAGE_SHAPE_SPHERE);
    assert_true(fixed->motion == SAGE_MOTION_STATIC && fixed->shape.kind == SAGE_SHAPE_CAPSULE &&
                fixed->shape.size.x == 3);
    assert_string_equal(SAGE_GET(placed(s, "Pad"), sage_trigger)->name, "pad");
    assert_non_null(mesh_of(s, placed(s, "Pad")));
    assert_int_equal(COUNT(s, entities), 3);
}

static void a_collider_or_trigger_that_the_class_lacks_rides_on_the_entity(void **state)
{
    stage *s =
        build(state, "{'name':'Guard','mesh':0,'children':[1],'extras':{'entity':'Guard','collider':'box'}},"
                     "{'name':'Sight','translation':[0,0,-3],'extras':{'trigger':'sight'}},"
                     "{'name':'Desk','mesh':0,'translation':[-9,0,0],'extras':{'entity':'Rules','collider':'"
                     "box','health.hp':3}}");
    assert_ok(sage_node_set_position(placed(s, "Guard"), (sage_vec3){5, 1, 0}));
    run_steps(s, 2);
    assert_height(s, 0, 0, -100);
    assert_height(s, 5, 0, 1.5F);
    assert_xyz(sage_node_position(placed(s, "Sight")), 5, 1, -3);
    // A class with no node leaves its mesh and collider in the level.
    assert_true(SAGE_GET(placed(s, "Desk"), health)->hp == 3 && COUNT(s, instances) == 1 &&
                COUNT(s, colliders) == 1);
}

static void the_colliders_of_a_bodys_children_form_a_compound(void **state)
{
#define LEGS                                                                                                \
    "{'mesh':0,'translation':[-2,0,0],'extras':{'collider':'box'}},{'children':[3],'translation':[1,0,0]}," \
    "{'mesh':0,'translation':[1,0,0],'scale':[1,3,1],'extras':{'collider':'hull'}}"
    stage *s =
        build(state, "{'name':'Bench','children':[1,2],'translation':[0,5,0],'extras':{'mass':4}}," LEGS);
    assert_int_equal(SAGE_GET(placed(s, "Bench"), sage_compound)->count, 2);
    assert_true(COUNT(s, entities) == 1 && COUNT(s, colliders) == 0 && COUNT(s, warnings) == 0);
    assert_height(s, -2, 0, 5.5F);
    assert_height(s, 0, 0, -100);
    assert_height(s, 2, 0, 6.5F);
    put_nodes(s, "{'children':[1,2],'extras':{'entity':'Crate'}}," LEGS);
    assert_status(try_load(s, "levels/a.gltf"), SAGE_ERROR_INVALID);
    assert_contains(s->error.message, "the class Crate needs the compound behavior");
}

static void a_dynamic_child_is_free_of_its_moving_parent(void **state)
{
    stage *s =
        build(state, "{'name':'Lift','mesh':0,'children':[1],'translation':[0,2,0],'extras':{'collider':'box'"
                     ",'kinematic':1}},"
                     "{'name':'Cargo','mesh':0,'translation':[0,1,0],'extras':{'collider':'box','mass':1}}");
    assert_int_equal(sage_node_parent(placed(s, "Cargo")).id, 0);
    assert_xyz(sage_node_position(placed(s, "Cargo")), 0, 3, 0);
}

static void with_no_game_an_unknown_class_warns_once_and_keeps_mesh_and_collider(void **state)
{
    ((stage *)*state)->without_game = true;
    stage *s = build(state, "{'mesh':0,'extras':{'entity':'Door','collider':'box','door.open':1}},"
                            "{'name':'Keg','mesh':0,'translation':[5,0,0],'extras':{'entity':'Door','"
                            "collider':'box','mass':3,'keg.full':1}}");
    assert_int_equal(COUNT(s, warnings), 1);
    assert_contains(LIST(s, warnings)[0], "\"Door\"");
    assert_true(COUNT(s, instances) == 1 && COUNT(s, colliders) == 1);
    assert_true(SAGE_GET(placed(s, "Keg"), sage_body)->mass == 3 && mesh_of(s, placed(s, "Keg")));
}

static void children_are_levels_of_detail_nearest_first(void **state)
{
    stage *s = build(state, "{'children':[1,2,4],'extras':{'lod_distances':'10, "
                            "30'}},{'mesh':0},{'children':[3]},{'mesh':0},{'mesh':0},"
                            "{'children':[6],'extras':{'lod_distances':50}},{'mesh':0}");
    const float ranges[][2] = {{0, 10}, {10, 30}, {30, 0}, {0, 50}};
    assert_int_equal(COUNT(s, instances), 4);
    for (size_t i = 0; i < 4; i++)
        assert_true(LIST(s, instances)[i].lod_near == ranges[i][0] &&
                    LIST(s, instances)[i].lod_far == ranges[i][1]);
    put_nodes(s, "{'children':[1,2],'extras':{'lod_distances':[30,10]}},{},{}");
    assert_status(try_load(s, "levels/a.gltf"), SAGE_ERROR_INVALID);
    assert_contains(s->error.message, "rising");
}

static void sounds_lights_and_cameras_are_placed_in_the_world(void **state)
{
    stage *s = *state;
    test_shelf_text(&s->shelf, "audio/hum.ogg", "OggS");
    test_shelf_gltf(
        &s->shelf, "levels/a.gltf",
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':1366}]}},"
        "'cameras':[{'type':'orthographic','orthographic':{'xmag':4,'ymag':3,'znear':1,'zfar':9}}],'nodes':["
        "{'children':[1],'translation':[1,0,0],'rotation':[-0.7071068,0,0,0.7071068]},{'name':'Top','"
        "translation':[0,0,2],'camera':0,"
        "'extensions':{'KHR_lights_punctual':{'light':0}},"
        "'extras':{'sound':'//../audio/"
        "hum.ogg','sound_channel':'ambient','sound_volume':'0.5','sound_loop':1}}]");
    load(s, "levels/a.gltf");
    const sage_scene_sound *sound = LIST(s, sounds);
    assert_string_equal(sound->path, "audio/hum.ogg");
    assert_string_equal(sound->channel, "ambient");
    assert_true(sound->volume == 0.5F && sound->loop && sound->positional);
    assert_xyz(sound->position, 1, 2, 0);
    assert_xyz(LIST(s, lights)->direction, 0, -1, 0);
    assert_true(LIST(s, lights)->intensity == 2 && LIST(s, cameras)->camera.lens.ortho_height == 6);
    assert_xyz(LIST(s, cameras)->camera.position, 1, 2, 0);
}

static sage_status on_loot(void *user, const sage_property *property, sage_error *error)
{
    test_trace_add(&((stage *)user)->trace, "%s=%s@%s/%u", property->name, (const char *)property->value,
                   property->node->name, property->placement);
    return strcmp(property->value, "cursed") == 0 ? sage_error_set(error, SAGE_ERROR_INVALID, "no such item")
                                                  : SAGE_OK;
}

static sage_status on_glow(void *user, const sage_property *property, sage_error *error)
{
    (void)user;
    return sage_scene_add_light(property->scene, &(sage_light){.intensity = *(const float *)property->value},
                                error);
}

static void a_games_handlers_get_typed_values_and_can_fail_the_level(void **state)
{
    static const sage_property_handler handlers[] = {
        {"loot", NULL, on_loot}, {"fx.glow", &sage_type_of_float, on_glow}, {0}};
    ((stage *)*state)->properties = handlers;
    stage *s = build(state, "{'name':'A','extras':{' LOOT':'gem "
                            "'}},{'name':'B','extras':{'loot':'key','entity':'Guard','fx.glow':'4'}}");
    assert_trace(&s->trace, "loot=gem@A/0 loot=key@B/1");
    assert_true(LIST(s, lights)->intensity == 4 && COUNT(s, warnings) == 0);
    put_nodes(s, "{'name':'A','extras':{'loot':'cursed'}}");
    try_load(s, "levels/a.gltf");
    assert_error(&s->error, SAGE_ERROR_INVALID, "levels/a.gltf: node \"A\": loot: no such item");
    put_nodes(s, "{'name':'A','extras':{'fx.glow':'lots'}}");
    try_load(s, "levels/a.gltf");
    assert_error(&s->error, SAGE_ERROR_INVALID, "fx.glow is \"lots\", but must be a number");
}

static void adding_scenery_keeps_the_hash_and_moving_a_collider_changes_it(void **state)
{
#define GUARD "{'name':'Guard','mesh':0,'extras':{'entity':'Guard'}}"
    const uint64_t hash = sage_scene_hash(build(state, FLOOR "," GUARD)->scene);
    assert_true(sage_scene_hash(build(state, "{'name':'Vase','mesh':0}," FLOOR "," GUARD)->scene) == hash);
    assert_true(sage_scene_hash(build(state, "{'mesh':0,'extras':{'collider':'box'}}," GUARD)->scene) !=
                hash);
}

static void a_large_level_is_built_over_many_polls_and_shares_its_geometry(void **state)
{
    enum { NODES = 20000 };
    static const char node[] = "{'mesh':0,'extras':{'collider':'mesh'}},";
    char *nodes = sage_allocate(NULL, NODES, sizeof node);
    for (size_t i = 0; i < NODES; i++)
        memcpy(nodes + i * (sizeof node - 1), node, sizeof node - (i == NODES - 1 ? 2 : 1));
    stage *s = *state;
    put_nodes(s, nodes);
    sage_free(NULL, nodes);
    assert_ok(try_load(s, "levels/a.gltf"));
    assert_true(s->polls >= 8);
    assert_int_equal(COUNT(s, colliders), NODES);
    const sage_geometry *geometry =
        sage_scene_find_geometry(s->scene, LIST(s, colliders)[NODES - 1].shape.geometry);
    assert_true(geometry->point_count == 8 && geometry->index_count == 36);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_collider_stands_under_a_mirrored_and_scaled_parent),
        TEST(round_colliders_fit_the_bounds_and_an_empty_spans_two_metres),
        TEST(a_sheared_body_is_drawn_and_collides_where_it_was_modelled),
        TEST(names_and_keywords_ignore_case_and_spaces_and_numbers_may_be_text),
        TEST(a_bad_value_names_file_node_property_and_what_is_allowed),
        TEST(likely_mistakes_are_warnings_and_other_properties_are_ignored),
        TEST(a_property_set_on_the_mesh_and_not_the_object_is_a_warning),
        TEST(an_invisible_node_collides_and_is_not_drawn),
        TEST(a_trigger_is_not_drawn_stops_nothing_and_reports_a_body),
        TEST(an_entity_gets_its_nodes_name_place_meshes_and_overrides),
        TEST(an_entity_id_field_takes_another_nodes_name),
        TEST(properties_set_a_classs_own_body_or_trigger),
        TEST(a_collider_or_trigger_that_the_class_lacks_rides_on_the_entity),
        TEST(the_colliders_of_a_bodys_children_form_a_compound),
        TEST(a_dynamic_child_is_free_of_its_moving_parent),
        TEST(with_no_game_an_unknown_class_warns_once_and_keeps_mesh_and_collider),
        TEST(children_are_levels_of_detail_nearest_first),
        TEST(sounds_lights_and_cameras_are_placed_in_the_world),
        TEST(a_games_handlers_get_typed_values_and_can_fail_the_level),
        TEST(adding_scenery_keeps_the_hash_and_moving_a_collider_changes_it),
        TEST(a_large_level_is_built_over_many_polls_and_shares_its_geometry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
