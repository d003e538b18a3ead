// What a game's own code does around a load: its hooks, listeners and events.
#include "workshop.h"

// Stands for the game's code and data, which an update changes without touching the level.
static struct {
    int32_t armor, eggs;
} rules;

typedef struct {
    int32_t armor, rank;
    uint32_t luck;
} Beast;
SAGE_STRUCT(Beast, armor, rank, luck);

static void beast_spawn(sage_entity self, Beast *state)
{
    const Loot *hero = SAGE_GET(sage_sim_find_id(self.sim, "hero"), loot);
    state->armor = rules.armor;
    state->rank = hero ? hero->gold : 0;
    state->luck = sage_random_u32(self.sim);
    for (int32_t i = 0; i < rules.eggs; i++) SAGE_SPAWN(self.sim, "Dice");
}
SAGE_BEHAVIOR(beast, Beast, SAGE_ON_SPAWN(beast_spawn));
SAGE_CLASS(Monster, SAGE_BEHAVIORS(&sage_node, &sage_named, &beast));
SAGE_GAME(wild_game, SAGE_CLASSES(&Monster), SAGE_INCLUDES(&workshop_game));

static void open_wild(workshop *w, uint64_t seed, const char *entries)
{
    open_level_as(w, (sage_app){.game = &wild_game, .seed = seed}, entries, NULL);
}

static void reopen_wild(workshop *w, uint64_t seed, const char *entries)
{
    char *text = export_text(&w->p);
    close_level(w);
    open_wild(w, seed, entries);
    load_text(w, text);
}

static uint32_t first_face(workshop *w)
{
    return SAGE_GET(sage_sim_first(w->p.f.sim, (sage_query){.class_name = "Dice"}), die)->face;
}

static void a_changed_hook_reaches_a_save_and_what_was_drawn_stays(void **state)
{
    (void)state;
#define OGRE "{class: Monster, name: Ogre}"
    workshop w;
    rules.armor = rules.eggs = 1;
    open_wild(&w, 1, OGRE);
    const uint32_t luck = SAGE_GET(named(&w, "Ogre"), beast)->luck, face = first_face(&w);
    const uint64_t hash = hash_of(&w.p);
    reopen_wild(&w, 2, OGRE);
    assert_int_equal(hash_of(&w.p), hash);
    for (int32_t round = 2; round < 5; round++) {
        rules.armor = rules.eggs = round;
        reopen_wild(&w, (uint64_t)round + 1,
                    round < 4 ? OGRE : "{class: Monster, name: Elf, scale: 2}," OGRE);
        const Beast *ogre = SAGE_GET(named(&w, "Ogre"), beast);
        assert_int_equal(ogre->armor, round);
        assert_int_equal(ogre->luck, luck);
        assert_int_equal(first_face(&w), face);
        assert_int_equal(count_of(&w, "Dice"), round < 4 ? round : 2 * round);
    }
    reopen_wild(&w, 9, "{class: Monster, name: Ogre, position: [1, 2, 3], tags: [boss]}");
    assert_at(named(&w, "Ogre"), 1, 2, 3);
    assert_int_equal(SAGE_GET(named(&w, "Ogre"), beast)->luck, luck);
    close_level(&w);
}

static void what_a_hook_spawns_follows_its_classs_new_starting_state(void **state)
{
    (void)state;
#define TURRET "{class: Turret, name: T, battery.guns: 1}"
    const sage_override rounder[] = {SAGE_WITH(sage_node, mesh, "sphere"), {0}};
    sage_class later = Thing;
    later.overrides = rounder;
    const sage_game game = {.name = "later", .classes = (const sage_class *const[]){&later, &Turret, NULL}};
    workshop w;
    open_level(&w, TURRET, NULL);
    char *text = export_text(&w.p);
    close_level(&w);
    open_level_as(&w, (sage_app){.game = &game}, TURRET, NULL);
    load_text(&w, text);
    assert_string_equal(SAGE_GET(sage_node_first_child(named(&w, "T")), sage_node)->mesh, "sphere");
    close_level(&w);
}

static void what_a_hook_took_from_a_carried_entity_outlasts_an_update(void **state)
{
    (void)state;
#define LAIR "{class: Item, id: hero, tags: [persistent]}," OGRE
    workshop w;
    rules.armor = 1, rules.eggs = 0;
    open_wild(&w, 1, LAIR);
    assert_ok(SAGE_SET(called(&w.p, "hero"), loot, gold, 7));
    assert_ok(sage_engine_change_level(w.p.f.engine, "level.yaml", NULL));
    assert_ok(settle(&w.p.f));
    const uint64_t hash = hash_of(&w.p);
    reopen_wild(&w, 1, LAIR);
    assert_int_equal(hash_of(&w.p), hash);
    rules.armor = 2;
    reopen_wild(&w, 1, LAIR ", {class: Thing}");
    assert_int_equal(SAGE_GET(named(&w, "Ogre"), beast)->armor, 2);
    assert_int_equal(SAGE_GET(named(&w, "Ogre"), beast)->rank, 7);
    close_level(&w);
}

static void a_removed_placement_counts_itself_out_once(void **state)
{
    (void)state;
#define JUDGED "{class: Judge, id: judge}, {class: Item, name: A}, {class: Item, name: B}"
    for (int played = 0; played < 2; played++) {
        workshop w;
        open_level(&w, JUDGED ", {class: Item, name: C}", NULL);
        if (played) assert_ok(sage_entity_despawn(named(&w, "A")));
        patch(&w, JUDGED, NULL);
        assert_int_equal(count_of(&w, "Item"), 2 - played);
        assert_int_equal(SAGE_GET(called(&w.p, "judge"), tally)->left, 2 - played);
        close_level(&w);
    }
}

static void trace_overlap(void *user, const sage_event *event)
{
    workshop *w = user;
    const sage_id other = ((const sage_trigger_overlap *)event->payload)->other;
    test_trace_add(&w->p.f.trace, "%s:%s", event->type->name, other == called(&w->p, "a").id ? "a" : "other");
}

static void a_trigger_hears_of_what_an_edit_takes_out_of_it_or_puts_in(void **state)
{
    (void)state;
#define BODY(id, x) \
    "{id: " id ", mesh: box, collider: box, mass: 1, body.gravity_scale: 0, position: [" #x ", 0, 0]},"
#define PLATE(x) "{name: Plate, trigger: plate, position: [" #x ", 0, 0]},"
    static const char *const edits[][2] = {
        {BODY("a", 0) BODY("b", 9) PLATE(0) "{class: Thing}", "save:loaded"},
        {BODY("a", 0) BODY("b", 9) PLATE(9), "save:loaded trigger:exit:a trigger:enter:other"},
        {BODY("a", 5) BODY("b", 9) PLATE(0), "save:loaded trigger:exit:a"},
        {BODY("b", 9) PLATE(0), "trigger:exit:other save:loaded"},
    };
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        workshop w;
        open_level(&w, BODY("a", 0) BODY("b", 9) PLATE(0), NULL);
        steps(&w, 2);
        char *text = export_text(&w.p);
        close_level(&w);
        open_level(&w, edits[i][0], NULL);
        sage_bus_on(sage_engine_bus(w.p.f.engine), "trigger:*", trace_overlap, &w);
        assert_ok(sage_engine_record(w.p.f.engine));
        load_text(&w, text);
        steps(&w, 2);
        assert_trace(&w.p.f.trace, edits[i][1]);
        assert_int_equal(SAGE_GET(named(&w, "Plate"), sage_trigger)->count, i < 2);
        workshop other;
        open_level(&other, edits[i][0], NULL);
        replay_in(&other.p, &w.p);
        close_level(&other);
        close_level(&w);
    }
}

// Zero would tie it to the world, and leave the lamp hanging from nothing.
static void a_joint_to_a_removed_placement_lets_go(void **state)
{
    (void)state;
    workshop w;
    open_level(&w, "{name: Post, mesh: box, collider: box, kinematic: yes, position: [0, 2, 0]}", NULL);
    SAGE_SPAWN_AS(w.p.f.sim, "Gate", "lamp", SAGE_WITH(sage_joint, other, named(&w, "Post").id));
    steps(&w, 30);
    assert_at(called(&w.p, "lamp"), 0, 0, 0);
    patch(&w, NULL, NULL);
    for (int i = 0; i < 5; i++) SAGE_SPAWN(w.p.f.sim, "Crate", AT(9, (float)i * 2, 0));
    steps(&w, 30);
    const sage_id other = SAGE_GET(called(&w.p, "lamp"), sage_joint)->other;
    assert_false(sage_entity_is_alive(sage_sim_entity(w.p.f.sim, other)));
    assert_true(sage_node_position(called(&w.p, "lamp")).y < -0.5F);
    close_level(&w);
}

static void a_placement_with_no_like_can_be_renamed_and_moved_at_once(void **state)
{
    (void)state;
    workshop w;
    open_level(&w,
               "{class: Item, name: Chest, loot.worth: 5}, {class: Item, name: A}, {class: Item, name: B}",
               NULL);
    assert_ok(SAGE_SET(named(&w, "Chest"), loot, gold, 3));
    assert_ok(sage_entity_despawn(named(&w, "B")));
    patch(&w,
          "{class: Item, name: A}, {class: Item, name: C, position: [1, 0, 0]},"
          "{class: Item, name: Coffer, loot.worth: 5, position: [4, 0, 0]}",
          NULL);
    assert_int_equal(SAGE_GET(named(&w, "Coffer"), loot)->gold, 3);
    assert_at(named(&w, "Coffer"), 4, 0, 0);
    assert_at(named(&w, "C"), 1, 0, 0);
    close_level(&w);
}

static void a_format_1_save_follows_the_moves_that_play_cannot_account_for(void **state)
{
    (void)state;
#define YARD(x)                                                                                             \
    "{class: Turret, name: Exit, position: [" #x ", 0, 0]}, {class: Item, name: Gem, position: [" #x        \
    ", 1, 0]},"                                                                                             \
    "{class: Dice, name: Walked}, {class: Thing}, {class: Thing, position: [0, 5, 0]}, {class: Mover, id: " \
    "hero}"
    workshop w;
    open_level(&w, YARD(1.5), NULL);
    const sage_id pawn = sage_world_placed(w.p.f.sim, 3).id;
    assert_ok(sage_node_set_position(named(&w, "Gem"), V(1.5F, 1.07F, 0)));
    assert_ok(sage_node_set_position(named(&w, "Walked"), V(1.0F / 3, 0, 0)));
    assert_ok(sage_node_set_position(sage_sim_entity(w.p.f.sim, pawn), V(0, 0, 2)));
    steps(&w, 3);
    patch_as(&w, 1, YARD(8), NULL);
    assert_at(named(&w, "Exit"), 8, 0, 0);
    assert_at(named(&w, "Gem"), 8, 1, 0);
    assert_vec3(SAGE_GET(named(&w, "Gem"), loot)->home, 8, 1, 0);
    assert_at(named(&w, "Walked"), 1.0F / 3, 0, 0);
    assert_at(sage_sim_entity(w.p.f.sim, pawn), 0, 0, 2);
    assert_at(called(&w.p, "hero"), 3, 0, 0);

    // The one's home shows that it started where the level has it, and the other's state that it was used.
    assert_ok(sage_node_set_position(named(&w, "Gem"), V(3, 1, 0)));
    assert_ok(sage_node_set_position(named(&w, "Exit"), V(8, 4, 0)));
    assert_ok(sage_node_set_tint(named(&w, "Exit"), 0xFF0000FF));
    patch_as(&w, 1, YARD(8) ", {class: Plain}", NULL);
    assert_at(named(&w, "Gem"), 3, 1, 0);
    assert_at(named(&w, "Exit"), 8, 4, 0);
    close_level(&w);
}

static void rename_ping(sage_migration *migration, void *user)
{
    (void)user;
    sage_migration_rename_event(migration, "test:pong", "test:ping");
}

static void events_that_wait_are_heard_once_after_the_load(void **state)
{
    (void)state;
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    sage_bus *bus = sage_engine_bus(p.f.engine);
    assert_ok(SAGE_POST(bus, "hud", ping, 1));
    assert_ok(SAGE_POST_TO(bus, "hud", called(&p, "hero").id, ping, 2));
    assert_ok(SAGE_POST_TO(bus, "hud", called(&p, "guard").id, ping, 3));
    assert_ok(sage_bus_emit(bus, &(sage_event){.type = &bell, .target_name = "hero"}));
    char *text = export_text(&p);
    end(&p.f);

    p = (player){0};
    open_game(&p, NULL, (sage_app){.saves = {2, (const sage_save_migration[]){{2, rename_ping}, {0}}}});
    for (int elsewhere = 0; elsewhere < 2; elsewhere++) {
        if (elsewhere) assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
        assert_ok(import_edited(&p, text, "test:ping", "test:pong"));
        assert_int_equal(SAGE_GET(called(&p, "hero"), motion)->pings, 2);
        assert_int_equal(SAGE_GET(called(&p, "hero"), motion)->bells, 1);
    }
    assert_ok(import_edited(&p, text, "test:bell", "test:gone"));
    assert_int_equal(p.news.warnings, 1);
    const uint64_t before = hash_of(&p);
    assert_status(import_edited(&p, text, "\"payload\":2", "\"payload\":[]"), SAGE_ERROR_CORRUPT);
    assert_contains(p.news.message, "events[1]");
    assert_int_equal(hash_of(&p), before);
    free(text);
    end(&p.f);
}

static void greet(void *user, const sage_event *event)
{
    (void)event;
    player *p = user;
    sage_sim *sim = sage_engine_sim(p->f.engine);
    SAGE_SPAWN(sim, "Plain");
    SAGE_SET(sage_sim_find_id(sim, "hero"), motion, pushes, 3);
    test_trace_add(&p->f.trace, "greeted");
}

static void what_a_listener_does_to_a_new_level_is_not_done_again_to_a_save(void **state)
{
    (void)state;
    player p = {0};
    open_game(&p, NULL, (sage_app){0});
    sage_bus_on(sage_engine_bus(p.f.engine), "level:activated", greet, &p);
    assert_ok(sage_engine_change_level(p.f.engine, "cellar", NULL));
    assert_ok(settle(&p.f));
    assert_ok(SAGE_SET(called(&p, "hero"), motion, pushes, 1));
    const uint64_t saved = hash_of(&p);
    char *text = export_text(&p);
    assert_ok(sage_engine_record(p.f.engine));
    assert_ok(sage_engine_change_level(p.f.engine, "hall", NULL));
    assert_ok(import_text(&p, text));
    assert_trace(&p.f.trace, "greeted greeted greeted save:loaded");
    assert_int_equal(sage_sim_find(p.f.sim, (sage_query){.class_name = "Plain"}, NULL, 0), 1);
    assert_int_equal(hash_of(&p), saved);

    player viewer = {0};
    open_game(&viewer, NULL, (sage_app){0});
    run(&p.f, 3);
    replay_in(&viewer, &p);
    end(&viewer.f);
    free(text);
    end(&p.f);
}

static sage_status place_eggs(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state, (void)progress;
    sage_status status = SAGE_OK;
    for (int32_t i = 0; !status && i < rules.eggs; i++)
        status =
            sage_scene_add_entity(sage_level_scene(level), &(sage_placement){.class_name = "Thing"}, error);
    return status;
}

// Reads what the player chose in a menu, which is no update.
static sage_status spawn_rivals(sage_level *level, void *state, sage_error *error)
{
    (void)state, (void)error;
    sage_engine *engine = sage_level_engine(level);
    const sage_status status = sage_engine_rebuild_simulation(engine, sage_level_scene(level), NULL);
    for (int i = 0; !status && i < *(int *)sage_engine_user(engine); i++)
        SAGE_SPAWN(sage_engine_sim(engine), "Plain");
    return status;
}

static void a_level_class_is_merged_in_what_it_places_and_replaced_in_what_it_spawns(void **state)
{
    (void)state;
    static const sage_level_class nest = {.name = "room", .load = place_eggs, .activate = spawn_rivals};
    int rivals = 3;
    const sage_app app = {.user = &rivals, .level_classes = (const sage_level_class *const[]){&nest, NULL}};
    player p = {0}, later = {0};
    rules.eggs = 1;
    open_game(&p, NULL, app);
    char *text = export_text(&p);
    rules.eggs = 2, rivals = 1;
    open_game(&later, NULL, app);
    assert_ok(import_text(&later, text));
    assert_int_equal(sage_sim_find(later.f.sim, (sage_query){.class_name = "Thing"}, NULL, 0), 2);
    assert_int_equal(sage_sim_find(later.f.sim, (sage_query){.class_name = "Plain"}, NULL, 0), 3);
    free(text);
    end(&p.f);
    end(&later.f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_hook_reaches_a_save_and_what_was_drawn_stays),
        cmocka_unit_test(what_a_hook_spawns_follows_its_classs_new_starting_state),
        cmocka_unit_test(what_a_hook_took_from_a_carried_entity_outlasts_an_update),
        cmocka_unit_test(a_removed_placement_counts_itself_out_once),
        cmocka_unit_test(a_trigger_hears_of_what_an_edit_takes_out_of_it_or_puts_in),
        cmocka_unit_test(a_joint_to_a_removed_placement_lets_go),
        cmocka_unit_test(a_placement_with_no_like_can_be_renamed_and_moved_at_once),
        cmocka_unit_test(a_format_1_save_follows_the_moves_that_play_cannot_account_for),
        cmocka_unit_test(events_that_wait_are_heard_once_after_the_load),
        cmocka_unit_test(what_a_listener_does_to_a_new_level_is_not_done_again_to_a_save),
        cmocka_unit_test(a_level_class_is_merged_in_what_it_places_and_replaced_in_what_it_spawns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
