// Saves of one version of a level, loaded in the next.
#include "workshop.h"

static void an_entity_added_at_the_start_leaves_the_others_their_meshes(void **state)
{
    (void)state;
#define LONG_NAME "A name that is much too long for a key"
#define PROPS                                                          \
    "{'name':'Urn','mesh':1,'extras':{'entity':'Thing'}},"             \
    "{'name':'" LONG_NAME " 1','mesh':0,'extras':{'entity':'Thing'}}," \
    "{'name':'" LONG_NAME " 2','mesh':1,'extras':{'entity':'Thing'}}," \
    "{'name':'Urn','mesh':0,'translation':[3,0,0],'extras':{'entity':'Thing'}}"
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        workshop w;
        open_level(&w, NULL, PROPS);
        sage_id ids[5];
        for (size_t i = 0; i < 4; i++) ids[i] = sage_world_placed(w.p.f.sim, i).id;
        const sage_entity copy = SAGE_SPAWN(w.p.f.sim, "Thing");
        assert_ok(sage_node_set_mesh(copy, SAGE_GET(sage_world_placed(w.p.f.sim, 2), sage_node)->mesh));
        ids[4] = copy.id;
        patch_as(&w, format, NULL, "{'name':'Barrel','mesh':0,'extras':{'mass':1,'collider':'box'}}," PROPS);
        static const int meshes[] = {1, 0, 1, 0, 1};
        for (size_t i = 0; i < 5; i++)
            assert_int_equal(mesh_of(sage_sim_entity(w.p.f.sim, ids[i])), meshes[i]);
        for (size_t i = 0; i < 4; i++) assert_int_equal(sage_world_placed(w.p.f.sim, i + 1).id, ids[i]);
        assert_int_equal(mesh_of(named(&w, "Barrel")), 0);
        close_level(&w);
    }
}

static void a_key_appears_and_the_exit_moves_while_what_play_changed_stays(void **state)
{
    (void)state;
#define YARD                                                                           \
    FLOOR "{class: Walker, id: hero}, {class: Item, name: Coin, position: [1, 0, 0]}," \
          "{class: Item, name: Gem, position: [2, 0, 0]},"
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        workshop w;
        open_level(&w, YARD "{class: Item, name: Door}, {name: Exit, trigger: exit, position: [0, 1, -9]}",
                   NULL);
        assert_ok(sage_node_teleport(called(&w.p, "hero"), V(5, 0, 5), sage_quat_identity()));
        assert_ok(sage_entity_despawn(named(&w, "Coin")));
        assert_ok(SAGE_SET(named(&w, "Gem"), loot, gold, 7));
        steps(&w, 5);
        patch_as(
            &w, format,
            YARD
            "{class: Item, name: Door, loot.target: Key}, {name: Exit, trigger: exit, position: [5, 1, 5]},"
            "{class: Item, name: Key, position: [3, 0, 0]}",
            NULL);
        assert_int_equal(w.p.news.warnings, format == 1);
        assert_at(called(&w.p, "hero"), 5, 0, 5);
        assert_at(named(&w, "Exit"), 5, 1, 5);
        assert_int_equal(named(&w, "Coin").id, 0);
        const Loot *gem = SAGE_GET(named(&w, "Gem"), loot), *key = SAGE_GET(named(&w, "Key"), loot);
        assert_true(gem->gold == 7 && gem->spawns == 1 && gem->born == 0);
        assert_true(key && key->spawns == 1 && key->born == 5 && key->home.x == 3);
        assert_int_equal(SAGE_GET(named(&w, "Door"), loot)->target, named(&w, "Key").id);
        listen_to(&w.p.f, "trigger:enter");
        steps(&w, 1);
        assert_contains(w.p.f.trace.text, "trigger:enter");
        close_level(&w);
    }
}

static void each_field_and_tag_goes_to_the_side_that_changed_it(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{class: Item, name: A, tags: [old, kept, taken], loot.worth: 1, loot.gold: 1}", NULL);
    assert_ok(SAGE_SET(named(&w, "A"), loot, gold, 2));
    assert_ok(sage_entity_add_tag(named(&w, "A"), "won"));
    assert_ok(sage_entity_remove_tag(named(&w, "A"), "taken"));
    patch(&w,
          "{class: Item, name: A, id: a, position: [4, 0, 0], tags: [new, kept, taken], loot.worth: 3, "
          "loot.gold: 3}",
          NULL);
    const sage_entity item = called(&w.p, "a");
    const Loot *now = SAGE_GET(item, loot);
    assert_true(now->worth == 3 && now->gold == 2 && now->home.x == 4 && now->spawns == 1);
    assert_true(sage_entity_has_tag(item, "new") && sage_entity_has_tag(item, "kept") &&
                sage_entity_has_tag(item, "won"));
    assert_false(sage_entity_has_tag(item, "old") || sage_entity_has_tag(item, "taken"));
    close_level(&w);
}

static void a_prop_with_a_hull_can_be_removed_or_remodelled(void **state)
{
    (void)state;
#define ROCK(mesh) "{'name':'Rock','mesh':" #mesh ",'extras':{'collider':'hull','mass':1}}"
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        for (int removed = 0; removed < 2; removed++) {
            workshop w;
            open_level(&w, FLOOR, ROCK(0));
            const sage_shape hull = SAGE_GET(named(&w, "Rock"), sage_body)->shape;
            const sage_override shape[] = {{&hull, sizeof hull, .path = "body.shape"}, AT(9, 0.5F, 0), {0}};
            assert_true(sage_sim_spawn(w.p.f.sim, "Crate", "copy", shape).id);
            assert_ok(sage_node_teleport(named(&w, "Rock"), V(4, 0.5F, 0), sage_quat_identity()));
            patch_as(&w, format, FLOOR, removed ? "{'name':'Nothing'}" : ROCK(1));
            assert_int_equal(w.p.news.warnings, (format == 1) + removed);
            steps(&w, 30);
            assert_at(called(&w.p, "copy"), 9, 0.5F, 0);
            assert_int_equal(count_of(&w, "LevelBody"), !removed);
            if (!removed) {
                const uint64_t geometry = SAGE_GET(named(&w, "Rock"), sage_body)->shape.geometry;
                assert_true(geometry != hull.geometry);
                assert_true(SAGE_GET(called(&w.p, "copy"), sage_body)->shape.geometry == geometry);
                assert_at(named(&w, "Rock"), 4, 0.5F, 0);
            }
            close_level(&w);
        }
    }
}

static void a_static_colliders_geometry_is_found_by_its_name(void **state)
{
    (void)state;
    workshop w;
    size_t count;
    open_level(&w, NULL, "{'name':'Cliff','mesh':0,'extras':{'collider':'hull'}}");
    const sage_shape hull = sage_scene_colliders(sage_world_scene(w.p.f.sim), &count)->shape;
    sage_sim_spawn(w.p.f.sim, "Crate", "copy",
                   (sage_override[]){{&hull, sizeof hull, .path = "body.shape"}, {0}});
    patch(&w, NULL, "{'name':'Cliff','mesh':1,'extras':{'collider':'hull'}}");
    assert_true(SAGE_GET(called(&w.p, "copy"), sage_body)->shape.geometry ==
                sage_scene_colliders(sage_world_scene(w.p.f.sim), &count)->shape.geometry);
    close_level(&w);
}

static void the_player_stands_on_a_bridge_that_changes_its_motion(void **state)
{
    (void)state;
#define BRIDGE(motion) \
    "{class: Walker, id: hero}, {name: Bridge, mesh: box, collider: box, position: [0, -0.5, 0], " motion "}"
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        workshop w;
        open_level(&w, BRIDGE("kinematic: no"), NULL);
        for (int round = 0; round < 2; round++) {
            steps(&w, 10);
            patch_as(&w, format, round ? BRIDGE("kinematic: no") : BRIDGE("kinematic: yes"), NULL);
            steps(&w, 60);
            const sage_character_state *hero = SAGE_GET(called(&w.p, "hero"), sage_character);
            assert_true(hero->grounded);
            assert_int_equal(hero->ground, named(&w, "Bridge").id);
            assert_int_equal(count_of(&w, "LevelBody"), !round);
            assert_at(called(&w.p, "hero"), 0, 0, 0);
        }
        close_level(&w);
    }
}

static void a_body_that_only_came_to_rest_follows_the_level_and_a_pushed_one_stays(void **state)
{
    (void)state;
#define BOX(name, x, y) "{name: " name ", mesh: box, collider: box, mass: 1, position: [" #x ", " #y ", 0]},"
    workshop w;
    open_level(&w, FLOOR BOX("Dropped", 0, 1) BOX("Pushed", 5, 0.5) BOX("Low", 20, 0.5) BOX("High", 20, 1.5),
               NULL);
    assert_ok(sage_body_set_velocity(named(&w, "Pushed"), V(3, 0, 0)));
    steps(&w, 200);
    assert_true(SAGE_GET(named(&w, "High"), sage_body)->asleep);
    const sage_vec3 pushed = sage_node_position(named(&w, "Pushed"));
    patch(&w, FLOOR BOX("Dropped", -4, 1) BOX("Pushed", 9, 0.5) BOX("High", 20, 1.5), NULL);
    assert_at(named(&w, "Dropped"), -4, 1, 0);
    steps(&w, 100);
    assert_at(named(&w, "Pushed"), pushed.x, 0.5F, 0);
    assert_at(named(&w, "High"), 20, 0.5F, 0);
    close_level(&w);
}

static void a_joint_is_tied_anew_where_the_level_puts_its_body(void **state)
{
    (void)state;
#define GATE(x, more)                                                             \
    "{class: Gate, name: Gate, mesh: box, collider: box, mass: 1, position: [" #x \
    ", 5, 0], joint.kind: hinge" more "},"
#define POST "{name: Post, mesh: box, collider: box, kinematic: yes, position: [7, 7, 0]}"
    workshop w;
    open_level(&w, GATE(0, ""), NULL);
    steps(&w, 20);
    patch(&w, GATE(7, ""), NULL);
    steps(&w, 20);
    assert_at(named(&w, "Gate"), 7, 5, 0);
    patch(&w, GATE(7, ", joint.other: Post") POST, NULL);
    assert_int_equal(SAGE_GET(named(&w, "Gate"), sage_joint)->other, named(&w, "Post").id);
    steps(&w, 20);
    assert_at(named(&w, "Gate"), 7, 5, 0);
    close_level(&w);
}

static void save_target(sage_engine *engine, void *user, void *value)
{
    (void)engine;
    *(sage_id *)value = *(sage_id *)user;
}

static void load_target(sage_engine *engine, void *user, const void *value)
{
    (void)engine;
    *(sage_id *)user = *(const sage_id *)value;
}

static void a_removed_entity_goes_and_leaves_what_play_hung_on_it(void **state)
{
    (void)state;
    static const sage_save_hook hooks[] = {{"target", &sage_type_of_sage_id, NULL, save_target, load_target},
                                           {0}};
    sage_id target = 0;
    const sage_app app = {.user = &target, .saves.hooks = hooks};
    workshop w;
    open_level_as(
        &w, app,
        "{class: Turret, name: Cart, position: [3, 0, 0], battery.guns: 2}, {class: Item, id: rider}", NULL);
    const sage_id cart = target = named(&w, "Cart").id;
    assert_ok(sage_node_attach(called(&w.p, "rider"), named(&w, "Cart"), SAGE_KEEP_LOCAL));
    SAGE_SPAWN_AS(w.p.f.sim, "Item", "fan", SAGE_WITH(loot, target, cart));
    char *text = export_text(&w.p);
    close_level(&w);
    open_level_as(&w, app, "{class: Item, id: rider}", NULL);
    load_text(&w, text);
    assert_int_equal(count_of(&w, NULL), 2);
    assert_int_equal(SAGE_GET(called(&w.p, "fan"), loot)->target, 0);
    assert_int_equal(target, 0);
    assert_at(called(&w.p, "rider"), 3, 0, 0);
    for (int i = 0; i < 5; i++) assert_int_not_equal(SAGE_SPAWN(w.p.f.sim, "Plain").id, cart);
    close_level(&w);
}

static void what_spawn_hooks_make_belongs_to_their_placement(void **state)
{
    (void)state;
#define TURRET(name, guns) "{class: Turret, name: " name ", battery.guns: " #guns "},"
    workshop w;
    open_level(&w, TURRET("More", 1) TURRET("Fewer", 3) TURRET("Shot", 2) TURRET("Razed", 1), NULL);
    assert_ok(sage_entity_despawn(sage_node_first_child(named(&w, "Shot"))));
    assert_ok(sage_entity_despawn(named(&w, "Razed")));
    patch(&w, TURRET("New", 2) TURRET("More", 3) TURRET("Fewer", 1) TURRET("Shot", 2) TURRET("Razed", 4),
          NULL);
    static const char *const names[] = {"New", "More", "Fewer", "Shot"};
    static const int guns[] = {2, 3, 1, 1};
    for (size_t i = 0; i < SAGE_COUNT(names); i++) {
        int count = 0;
        for (sage_entity gun = sage_node_first_child(named(&w, names[i])); gun.id;
             gun = sage_node_next_sibling(gun))
            count++;
        assert_int_equal(count, guns[i]);
    }
    assert_int_equal(count_of(&w, "Thing"), 7);
    patch(&w, TURRET("Shot", 2), NULL);
    assert_int_equal(count_of(&w, "Thing"), 1);
    close_level(&w);
}

static void timers_that_spawn_hooks_started_follow_the_level(void **state)
{
    (void)state;
#define CLOCK(name, every, after) \
    "{class: Clock, name: " name ", ringer.every: " #every ", ringer.after: " #after "},"
    workshop w;
    open_level(&w,
               CLOCK("Retimed", 8, 50) CLOCK("Stopped", 8, 50) CLOCK("Started", 0, 0) CLOCK("Played", 8, 50),
               NULL);
    steps(&w, 10);
    assert_ok(sage_entity_every(named(&w, "Played"), 20, &bell));
    assert_ok(sage_entity_after(named(&w, "Played"), 70, &leave));
    patch(&w, CLOCK("Retimed", 3, 30) CLOCK("Stopped", 0, 0) CLOCK("Started", 5, 9) CLOCK("Played", 3, 30),
          NULL);
    static const char *const names[] = {"Retimed", "Stopped", "Started", "Played"};
    static const uint32_t left[][2] = {{3, 20}, {0, 0}, {5, 9}, {20, 70}};
    for (size_t i = 0; i < SAGE_COUNT(names); i++) {
        assert_int_equal(sage_entity_ticks_left(named(&w, names[i]), &bell), left[i][0]);
        assert_int_equal(sage_entity_ticks_left(named(&w, names[i]), &leave), left[i][1]);
    }
    steps(&w, 3);
    assert_int_equal(sage_entity_ticks_left(named(&w, "Retimed"), &bell), 3);
    close_level(&w);
}

static void what_is_added_under_a_destroyed_parent_waits_until_it_has_another(void **state)
{
    (void)state;
#define SHELF "{class: Item, name: Shelf},"
#define JAR(more) \
    "{class: Item, name: Lid, node.parent: Jar}, {class: Turret, name: Jar, battery.guns: 1" more "}"
    workshop w;
    open_level(&w, SHELF, NULL);
    assert_ok(sage_entity_despawn(named(&w, "Shelf")));
    patch(&w, SHELF JAR(", node.parent: Shelf"), NULL);
    assert_int_equal(count_of(&w, NULL), 0);
    patch(&w, SHELF JAR(", node.parent: Shelf, scale: 2"), NULL);
    assert_int_equal(count_of(&w, NULL), 0);
    patch(&w, SHELF JAR(""), NULL);
    assert_int_equal(count_of(&w, NULL), 3);
    assert_int_equal(sage_node_parent(named(&w, "Lid")).id, named(&w, "Jar").id);
    close_level(&w);
}

static void a_fallen_body_that_becomes_kinematic_returns_to_its_place(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, FLOOR BOX("Lamp", 0, 3), NULL);
    steps(&w, 20);
    patch(&w, FLOOR "{name: Lamp, mesh: box, collider: box, kinematic: yes, position: [0, 3, 0]}", NULL);
    steps(&w, 20);
    assert_at(named(&w, "Lamp"), 0, 3, 0);
    close_level(&w);
}

static void a_new_class_keeps_the_behaviors_that_it_shares(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{class: Item, name: A}", NULL);
    const sage_id id = named(&w, "A").id;
    assert_ok(sage_node_set_position(named(&w, "A"), V(1, 2, 3)));
    patch(&w, TURRET("A", 2), NULL);
    assert_int_equal(sage_sim_first(w.p.f.sim, (sage_query){.class_name = "Turret"}).id, id);
    assert_at(sage_node_first_child(named(&w, "A")), 1, 3, 3);
    assert_int_equal(count_of(&w, NULL), 3);
    close_level(&w);
}

static void a_new_placement_counts_itself_once(void **state)
{
    (void)state;
#define JUDGED "{class: Judge, id: judge}, {class: Item, name: A}, {class: Item, name: B}"
    workshop w;
    open_level(&w, JUDGED, NULL);
    assert_ok(SAGE_SET(called(&w.p, "judge"), tally, left, 1));
    patch(&w, JUDGED ", {class: Item, name: C, position: [1, 0, 0]}", NULL);
    assert_int_equal(SAGE_GET(called(&w.p, "judge"), tally)->total, 3);
    assert_int_equal(SAGE_GET(called(&w.p, "judge"), tally)->left, 2);
    close_level(&w);
}

static void an_edit_elsewhere_does_not_roll_the_dice_again(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{class: Dice, name: A}", NULL);
    const uint32_t face = SAGE_GET(named(&w, "A"), die)->face;
    patch(&w, "{class: Dice, name: B, position: [1, 0, 0]}, {class: Dice, name: A, scale: 2}", NULL);
    assert_int_equal(SAGE_GET(named(&w, "A"), die)->face, face);
    assert_vec3(SAGE_GET(named(&w, "A"), sage_node)->scale, 2, 2, 2);
    close_level(&w);
}

static void copies_with_no_name_are_told_apart_by_place(void **state)
{
    (void)state;
#define COIN(x) "{class: Item, position: [" #x ", 0, 0]},"
    workshop w;
    open_level(&w, COIN(1) COIN(2) COIN(3) COIN(4), NULL);
    assert_ok(sage_entity_despawn(sage_world_placed(w.p.f.sim, 1)));
    assert_ok(SAGE_SET(sage_world_placed(w.p.f.sim, 2), loot, gold, 3));
    patch(&w, COIN(9) COIN(4) COIN(3) COIN(2) COIN(1), NULL);
    patch(&w, COIN(9) COIN(4) COIN(7) COIN(2) COIN(1), NULL);
    assert_int_equal(count_of(&w, "Item"), 4);
    assert_int_equal(sage_world_placed(w.p.f.sim, 3).id, 0);
    assert_int_equal(SAGE_GET(sage_world_placed(w.p.f.sim, 2), loot)->gold, 3);
    assert_at(sage_world_placed(w.p.f.sim, 2), 7, 0, 0);
    close_level(&w);
}

static void a_taken_coin_stays_gone_when_it_moves_and_all_its_like_are_edited(void **state)
{
    (void)state;
#define GEM(x) "{class: Item, position: [" #x ", 0, 0], loot.worth: 5},"
    workshop w;
    open_level(&w, COIN(1) COIN(2) COIN(3), NULL);
    assert_ok(sage_entity_despawn(sage_world_placed(w.p.f.sim, 1)));
    patch(&w, GEM(1) GEM(7) GEM(3), NULL);
    assert_int_equal(count_of(&w, "Item"), 2);
    // Where only some change, one that is like those is new.
    patch(&w, COIN(1) COIN(8) GEM(3), NULL);
    assert_int_equal(count_of(&w, "Item"), 3);
    close_level(&w);
}

static void a_level_and_play_that_disagree_on_who_is_the_parent_make_no_cycle(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{class: Item, id: a}, {class: Item, id: b, position: [1, 0, 0]}", NULL);
    assert_ok(sage_node_attach(called(&w.p, "a"), called(&w.p, "b"), SAGE_KEEP_WORLD));
    patch(&w, "{class: Item, id: a}, {class: Item, id: b, position: [1, 0, 0], node.parent: a}", NULL);
    assert_int_equal(sage_node_parent(called(&w.p, "a")).id, called(&w.p, "b").id);
    assert_at(called(&w.p, "b"), 1, 0, 0);
    close_level(&w);
}

static void a_player_that_arrived_from_another_level_is_not_placed_again(void **state)
{
    (void)state;
#define HERO "{class: Turret, id: hero, tags: [" SAGE_PERSISTENT "], battery.guns: 1},"
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        workshop w;
        open_level(&w, HERO "{class: Item, name: Fan}", NULL);
        assert_ok(sage_engine_change_level(w.p.f.engine, "level.yaml", NULL));
        assert_ok(settle(&w.p.f));
        assert_int_equal(sage_world_placed(w.p.f.sim, 0).id, 0);
        patch_as(&w, format,
                 HERO
                 "{class: Item, name: Fan}, {class: Item, name: New, loot.target: hero, position: [1, 0, 0]}",
                 NULL);
        assert_int_equal(count_of(&w, NULL), 4);
        assert_int_equal(SAGE_GET(named(&w, "New"), loot)->target, called(&w.p, "hero").id);
        close_level(&w);
    }
}

static void an_arrival_that_a_spawn_hook_found_stays_found(void **state)
{
    (void)state;
#define FANS(link) \
    "{class: Item, name: Fan, id: admirer}, {class: Item, name: Linked, loot.target: " link "}," HERO
    workshop w;
    open_level(&w, FANS("hero"), NULL);
    assert_int_equal(SAGE_GET(named(&w, "Fan"), loot)->target, 0);
    assert_ok(sage_engine_change_level(w.p.f.engine, "level.yaml", NULL));
    assert_ok(settle(&w.p.f));
    patch(&w, FANS("Fan"), NULL);
    assert_int_equal(SAGE_GET(named(&w, "Fan"), loot)->target, called(&w.p, "hero").id);
    assert_int_equal(SAGE_GET(named(&w, "Linked"), loot)->target, named(&w, "Fan").id);
    close_level(&w);
}

static void to_2(sage_migration *migration, void *user)
{
    (void)user;
    sage_migration_rename(migration, "Item", "loot.gold", "loot.worth");
    while (sage_migration_next(migration, "Item"))
        sage_migration_set(migration, "loot.spawns", &sage_type_of_int32_t, &(int32_t){8});
}

static void what_a_migration_moves_or_writes_outlasts_the_merge(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{class: Item, name: A}", NULL);
    assert_ok(SAGE_SET(named(&w, "A"), loot, gold, 5));
    char *text = export_text(&w.p);
    close_level(&w);
    open_level_as(&w, (sage_app){.saves = {2, (const sage_save_migration[]){{2, to_2}, {0}}}},
                  "{class: Item, name: A, loot.worth: 1, loot.gold: 2}", NULL);
    load_text(&w, text);
    const Loot *now = SAGE_GET(named(&w, "A"), loot);
    assert_true(now->worth == 5 && now->gold == 2 && now->spawns == 8);
    close_level(&w);
}

static void a_placed_entity_follows_its_classs_new_starting_state(void **state)
{
    (void)state;
    const sage_override richer[] = {SAGE_WITH(loot, worth, 9), SAGE_WITH(loot, gold, 9), {0}};
    sage_class later = Item;
    later.overrides = richer;
    const sage_game game = {.name = "later", .classes = (const sage_class *const[]){&later, NULL}};
    workshop w;
    open_level(&w, "{class: Item, name: A}, {class: Dice, name: B}", NULL);
    assert_ok(SAGE_SET(named(&w, "A"), loot, gold, 5));
    // The class of B leaves the game along with its placement.
    for (int round = 0; round < 2; round++) {
        char *text = export_text(&w.p);
        close_level(&w);
        open_level_as(&w, (sage_app){.game = round ? &workshop_game : &game}, "{class: Item, name: A}", NULL);
        load_text(&w, text);
        assert_int_equal(SAGE_GET(named(&w, "A"), loot)->worth, round ? 0 : 9);
        assert_int_equal(SAGE_GET(named(&w, "A"), loot)->gold, 5);
    }
    close_level(&w);
}

#define BEFORE \
    FLOOR TURRET("T", 1) BOX("Box", 3, 0.5) "{class: Item, name: A, tags: [x]}, {class: Item, name: Gone}"
#define AFTER(worth)                                                                       \
    FLOOR "{class: Item, name: New, loot.worth: " #worth ", position: [1, 0, 0]}," TURRET( \
        "T", 2) "{class: Item, name: A, node.parent: New, loot.target: New}," BOX("Box", 3, 0.5)

static char *played_save(void)
{
    workshop w;
    open_level(&w, BEFORE, NULL);
    steps(&w, 3);
    char *text = export_text(&w.p);
    close_level(&w);
    return text;
}

static void a_spawn_hook_that_fails_leaves_the_world_as_it_was(void **state)
{
    (void)state;
    char *text = played_save();
    workshop w;
    open_level(&w, AFTER(-1), NULL);
    steps(&w, 9);
    char *before = export_text(&w.p);
    const sage_ref box = sage_entity_ref(named(&w, "Box"));
    assert_status(import_text(&w.p, text), SAGE_ERROR_CALLBACK);
    assert_contains(w.p.news.message, "it is cursed");
    char *after = export_text(&w.p);
    assert_string_equal(after, before);
    assert_int_equal(sage_sim_resolve(w.p.f.sim, box).id, box.id);
    free(text), free(before), free(after);
    close_level(&w);
}

static void each_failed_allocation_of_a_merge_is_an_error_that_changes_nothing(void **state)
{
    (void)state;
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        char *text = format == 1 ? as_format_1(played_save()) : played_save();
        uint64_t merged = 0;
        size_t nth = 0; // the first load is not failed
        for (bool failed = true; failed; nth++) {
            workshop w;
            open_level(&w, AFTER(1), NULL);
            const uint64_t before = hash_of(&w.p);
            test_heap_fail_in(&w.p.f.heap, nth);
            sage_status status = sage_engine_import_save(w.p.f.engine, text, strlen(text));
            if (!status) status = await(&w.p);
            test_heap_fail_in(&w.p.f.heap, 0);
            failed = !nth || w.p.f.heap.failures;
            if (!nth) merged = hash_of(&w.p);
            if (status) assert_status(status, w.p.f.heap.failures ? SAGE_ERROR_MEMORY : SAGE_OK);
            assert_int_equal(hash_of(&w.p), status ? before : merged);
            close_level(&w);
        }
        assert_true(nth > 20);
        free(text);
    }
}

static void snapshots_and_recordings_know_which_entity_each_placement_is(void **state)
{
    (void)state;
    workshop w, other;
    open_level(&w, AFTER(1), NULL);
    sage_snapshot *snapshot = sage_snapshot_create(w.p.f.sim);
    assert_ok(sage_sim_snapshot(w.p.f.sim, snapshot));
    assert_ok(sage_engine_record(w.p.f.engine));
    load_text(&w, played_save());
    steps(&w, 5);

    open_level(&other, AFTER(1), NULL);
    replay_in(&other.p, &w.p);
    assert_int_equal(sage_world_placed(other.p.f.sim, 0).id, named(&other, "New").id);

    assert_ok(sage_sim_restore(w.p.f.sim, snapshot));
    assert_int_equal(sage_world_placed(w.p.f.sim, 0).id, named(&w, "New").id);
    sage_snapshot_destroy(snapshot);
    close_level(&other);
    close_level(&w);
}

static json_t *with_points(json_t *json)
{
    if (json_is_integer(json)) return json_real((double)json_integer_value(json));
    const char *key;
    size_t index;
    json_t *item;
    json_object_foreach (json, key, item) json_object_set_new(json, key, with_points(item));
    json_array_foreach (json, index, item) json_array_set_new(json, index, with_points(item));
    return json_incref(json);
}

static void despawn_a_gun(sage_migration *migration, void *user)
{
    (void)user;
    if (sage_migration_next(migration, "Thing")) sage_migration_despawn(migration);
}

static void whole_numbers_written_with_a_point_load_the_same(void **state)
{
    (void)state;
    const sage_app app = {.saves = {2, (const sage_save_migration[]){{2, despawn_a_gun}, {0}}}};
    for (int format = 1; format <= SAGE_SAVE_FORMAT; format++) {
        for (int edited = 0; edited < 2; edited++) {
            char *texts[2] = {format == 1 ? as_format_1(played_save()) : played_save()};
            json_t *root = json_loads(texts[0], 0, NULL);
            json_decref(with_points(root));
            texts[1] = json_dumps(root, JSON_INDENT(2) | JSON_SORT_KEYS);
            json_decref(root);
            assert_contains(texts[1], "\"id\": 1.0");
            for (int i = 0; i < 2; i++) {
                workshop w;
                open_level_as(&w, app, edited ? AFTER(1) : BEFORE, NULL);
                load_text(&w, texts[i]);
                assert_int_equal(sage_world_placed(w.p.f.sim, 1).id, named(&w, edited ? "T" : "Box").id);
                texts[i] = export_text(&w.p);
                close_level(&w);
            }
            assert_string_equal(texts[1], texts[0]);
            free(texts[0]), free(texts[1]);
        }
    }
}

static void a_damaged_list_of_placements_is_refused(void **state)
{
    (void)state;
    static const char *const edits[][2] = {
        {"\"placed\":[\n{\"id\":1", "\"placed\":[\n{\"id\":1.5"},
        {"\"placed\":[\n{\"id\":1", "\"placed\":[\n{\"id\":2"},
        {"\"placed\":[", "\"placed\":[7,"},
        {"\"owner\":1", "\"owner\":99"},
        {"\"start\":{}", "\"start\":[]"},
    };
    char *text = played_save();
    workshop w;
    open_level(&w, AFTER(1), NULL);
    const uint64_t before = hash_of(&w.p);
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        assert_status(import_edited(&w.p, text, edits[i][0], edits[i][1]), SAGE_ERROR_CORRUPT);
        assert_int_equal(hash_of(&w.p), before);
    }
    free(text);
    close_level(&w);
}

// Players have saves like this one, so the file must never be written anew. It was made with three coins, of
// which the second was then taken, a rock with a copy of its hull, and a turret.
static void the_format_2_save_always_merges(void **state)
{
    (void)state;
    workshop w;
    char *text = read_fixture("format_2.save.json");
    open_level(&w, TURRET("T", 2) COIN(8) COIN(2) COIN(3) COIN(1),
               "{'name':'Urn','extras':{'entity':'Thing'}}," ROCK(1));
    load_text(&w, text);
    assert_int_equal(w.p.news.warnings, 0);
    assert_int_equal(count_of(&w, "Thing"), 3);
    assert_int_equal(count_of(&w, "Item"), 3);
    assert_int_equal(sage_world_placed(w.p.f.sim, 4).id, 0);
    assert_int_equal(SAGE_GET(sage_world_placed(w.p.f.sim, 5), loot)->gold, 3);
    assert_int_equal(mesh_of(named(&w, "Rock")), 1);
    assert_true(SAGE_GET(called(&w.p, "copy"), sage_body)->shape.geometry ==
                SAGE_GET(named(&w, "Rock"), sage_body)->shape.geometry);
    close_level(&w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entity_added_at_the_start_leaves_the_others_their_meshes),
        cmocka_unit_test(a_key_appears_and_the_exit_moves_while_what_play_changed_stays),
        cmocka_unit_test(each_field_and_tag_goes_to_the_side_that_changed_it),
        cmocka_unit_test(a_prop_with_a_hull_can_be_removed_or_remodelled),
        cmocka_unit_test(a_static_colliders_geometry_is_found_by_its_name),
        cmocka_unit_test(the_player_stands_on_a_bridge_that_changes_its_motion),
        cmocka_unit_test(a_body_that_only_came_to_rest_follows_the_level_and_a_pushed_one_stays),
        cmocka_unit_test(a_joint_is_tied_anew_where_the_level_puts_its_body),
        cmocka_unit_test(a_removed_entity_goes_and_leaves_what_play_hung_on_it),
        cmocka_unit_test(what_spawn_hooks_make_belongs_to_their_placement),
        cmocka_unit_test(timers_that_spawn_hooks_started_follow_the_level),
        cmocka_unit_test(what_is_added_under_a_destroyed_parent_waits_until_it_has_another),
        cmocka_unit_test(a_fallen_body_that_becomes_kinematic_returns_to_its_place),
        cmocka_unit_test(a_new_class_keeps_the_behaviors_that_it_shares),
        cmocka_unit_test(a_new_placement_counts_itself_once),
        cmocka_unit_test(an_edit_elsewhere_does_not_roll_the_dice_again),
        cmocka_unit_test(copies_with_no_name_are_told_apart_by_place),
        cmocka_unit_test(a_taken_coin_stays_gone_when_it_moves_and_all_its_like_are_edited),
        cmocka_unit_test(a_level_and_play_that_disagree_on_who_is_the_parent_make_no_cycle),
        cmocka_unit_test(a_player_that_arrived_from_another_level_is_not_placed_again),
        cmocka_unit_test(an_arrival_that_a_spawn_hook_found_stays_found),
        cmocka_unit_test(what_a_migration_moves_or_writes_outlasts_the_merge),
        cmocka_unit_test(a_placed_entity_follows_its_classs_new_starting_state),
        cmocka_unit_test(a_spawn_hook_that_fails_leaves_the_world_as_it_was),
        cmocka_unit_test(each_failed_allocation_of_a_merge_is_an_error_that_changes_nothing),
        cmocka_unit_test(snapshots_and_recordings_know_which_entity_each_placement_is),
        cmocka_unit_test(whole_numbers_written_with_a_point_load_the_same),
        cmocka_unit_test(a_damaged_list_of_placements_is_refused),
        cmocka_unit_test(the_format_2_save_always_merges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
