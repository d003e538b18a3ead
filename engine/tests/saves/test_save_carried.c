// Persistent entities on their way through levels, saves and recordings.
#include "workshop.h"

#define PROP(name, mesh, x)                                                                                  \
    "{'name':'" name "','mesh':" #mesh ",'translation':[" #x ",0.5,0],'extras':{'collider':'hull','mass':1}" \
    "}"
#define QUARRY PROP("Rock", 1, 0) "," PROP("Rock", 1, 4)

// The second level has a rock of its own, whose mesh has the same key as the first one's.
static void open_both(workshop *w, const char *nodes)
{
    open_level(w, FLOOR, nodes);
    test_shelf_gltf(&w->shelf, "cave.gltf", TWO_MESHES ",'nodes':[%s]", PROP("Rock", 0, 9));
    test_shelf_text(&w->shelf, "cave.yaml", "scene: cave.gltf\nentities: [" FLOOR "]\n");
    test_shelf_text(&w->shelf, "field.yaml", "entities: [" FLOOR "]\n");
}

static sage_id pick_up(workshop *w)
{
    assert_ok(sage_entity_add_tag(named(w, "Rock"), SAGE_PERSISTENT));
    return named(w, "Rock").id;
}

static void go_to(workshop *w, const char *level)
{
    assert_ok(sage_engine_change_level(w->p.f.engine, level, NULL));
    if (settle(&w->p.f)) fail_msg("%s", w->p.f.log.last);
}

static void reopen(workshop *w, const char *nodes)
{
    char *text = export_text(&w->p);
    close_level(w);
    open_both(w, nodes);
    load_text(w, text);
    assert_ok(settle(&w->p.f));
}

static void check_rock(workshop *w, sage_id id, int mesh)
{
    steps(w, 30);
    const sage_entity rock = sage_sim_entity(w->p.f.sim, id);
    assert_int_equal(mesh_of(rock), mesh);
    assert_int_equal(SAGE_GET(rock, sage_body)->shape.kind, SAGE_SHAPE_HULL);
    assert_at(rock, 0, 0.5F, 0);
}

static void a_placed_entity_that_comes_back_is_not_placed_again(void **state)
{
    (void)state;
#define CAMP                                                                                          \
    "{class: Item, name: Key, tags: [persistent]}, {class: Item, name: Ring, node.parent: Key},"      \
    "{class: Item, name: Door, loot.target: Key}, {class: Item, position: [1, 0, 0]}, {class: Item, " \
    "position: "                                                                                      \
    "[2, 0, 0]}"
    for (int saved = 0; saved < 2; saved++) {
        workshop w;
        open_level(&w, CAMP, NULL);
        const sage_id key = named(&w, "Key").id, coin = sage_world_placed(w.p.f.sim, 4).id;
        assert_ok(sage_entity_add_tag(sage_sim_entity(w.p.f.sim, coin), SAGE_PERSISTENT));
        for (int trip = 0; trip < 2; trip++) {
            test_shelf_text(&w.shelf, "field.yaml", "entities: []\n");
            go_to(&w, "field.yaml");
            if (saved) {
                char *text = export_text(&w.p);
                close_level(&w);
                open_level(&w, "{class: Thing}," CAMP, NULL);
                test_shelf_text(&w.shelf, "field.yaml", "entities: []\n");
                load_text(&w, text);
            }
            go_to(&w, "level.yaml");
            if (saved) patch(&w, "{class: Thing, scale: 2}," CAMP, NULL);
            assert_int_equal(count_of(&w, "Item"), 5);
            assert_int_equal(SAGE_GET(named(&w, "Door"), loot)->target, key);
            assert_int_equal(sage_world_placed(w.p.f.sim, 4 + (size_t)saved).id, coin);
        }
        close_level(&w);
    }
}

typedef struct {
    sage_id pups[2];
} Litter;
SAGE_STRUCT(Litter, SAGE_ARRAY_OF(pups, sage_id));

static void whelp(sage_entity self, Litter *state)
{
    for (size_t i = 0; i < SAGE_COUNT(state->pups); i++)
        state->pups[i] = SAGE_SPAWN(self.sim, "Turret", SAGE_WITH(battery, guns, 1)).id;
}
SAGE_BEHAVIOR(litter, Litter, SAGE_ON_SPAWN(whelp));
SAGE_CLASS(Kennel, SAGE_BEHAVIORS(&sage_node, &litter));
SAGE_GAME(kennel_game, SAGE_CLASSES(&Kennel), SAGE_INCLUDES(&workshop_game));

static void open_kennels(workshop *w, const char *entries)
{
    open_level_as(w, (sage_app){.game = &kennel_game}, entries, NULL);
    test_shelf_text(&w->shelf, "field.yaml", "entities: []\n");
}

static void reopen_kennels(workshop *w, const char *entries)
{
    char *text = export_text(&w->p);
    close_level(w);
    open_kennels(w, entries);
    load_text(w, text);
}

static sage_id second_pup(workshop *w, size_t placement)
{
    return SAGE_GET(sage_world_placed(w->p.f.sim, placement), litter)->pups[1];
}

static void nor_is_one_that_a_spawn_hook_made(void **state)
{
    (void)state;
#define KENNELS "{class: Kennel}, {class: Kennel, position: [1, 0, 0]}"
    for (size_t saved = 0; saved < 2; saved++) {
        workshop w;
        open_kennels(&w, KENNELS);
        const sage_id pup = second_pup(&w, 1);
        assert_ok(sage_entity_add_tag(sage_sim_entity(w.p.f.sim, pup), SAGE_PERSISTENT));
        for (int trip = 0; trip < 3; trip++) {
            go_to(&w, "field.yaml");
            if (saved) reopen_kennels(&w, "{class: Item}," KENNELS);
            go_to(&w, "level.yaml");
            if (saved && trip == 1) reopen_kennels(&w, "{class: Item, scale: 2}," KENNELS);
            assert_int_equal(count_of(&w, "Turret"), 4);
            assert_int_equal(count_of(&w, "Thing"), 4);
            assert_int_equal(second_pup(&w, 1 + saved), pup);
            assert_int_not_equal(second_pup(&w, saved), pup);
        }
        close_level(&w);
    }
}

static void a_recording_of_its_return_replays(void **state)
{
    (void)state;
    workshop w, other;
    open_kennels(&w, KENNELS);
    const sage_id pup = second_pup(&w, 0);
    assert_ok(sage_entity_add_tag(sage_sim_entity(w.p.f.sim, pup), SAGE_PERSISTENT));
    go_to(&w, "field.yaml");
    assert_ok(sage_engine_record(w.p.f.engine));
    steps(&w, 5);
    go_to(&w, "level.yaml");
    steps(&w, 5);
    open_kennels(&other, KENNELS);
    replay_in(&other.p, &w.p);
    assert_int_equal(sage_world_placed(other.p.f.sim, 0).id, sage_world_placed(w.p.f.sim, 0).id);
    assert_int_equal(second_pup(&other, 0), pup);
    close_level(&other);
    close_level(&w);
}

static void a_carried_object_keeps_its_mesh_and_hull_from_level_to_level(void **state)
{
    (void)state;
    workshop w;
    open_both(&w, QUARRY);
    const sage_id rock = pick_up(&w);
    static const char *const levels[] = {"cave.yaml", "field.yaml", "level.yaml", "level.yaml"};
    static const size_t rocks[] = {2, 1, 2, 2};
    for (size_t i = 0; i < SAGE_COUNT(levels); i++) {
        go_to(&w, levels[i]);
        check_rock(&w, rock, 1);
        assert_int_equal(count_of(&w, "LevelBody"), rocks[i]);
        if (i == 0) assert_int_equal(mesh_of(sage_world_placed(w.p.f.sim, 0)), 0);
    }
    close_level(&w);
}

static void a_save_made_elsewhere_has_them_too(void **state)
{
    (void)state;
    workshop w;
    open_both(&w, QUARRY);
    const sage_id rock = pick_up(&w);
    go_to(&w, "cave.yaml");
    const uint64_t hash = hash_of(&w.p);
    reopen(&w, QUARRY);
    assert_int_equal(hash_of(&w.p), hash);
    check_rock(&w, rock, 1);
    go_to(&w, "field.yaml");
    reopen(&w, PROP("Barrel", 1, -4) "," PROP("Rock", 0, 0));
    check_rock(&w, rock, 0);
    assert_int_equal(w.p.news.warnings, 0);
    assert_false(sage_engine_is_level_loaded(w.p.f.engine, "level.yaml"));
    go_to(&w, "level.yaml");
    check_rock(&w, rock, 0);
    assert_int_equal(count_of(&w, "LevelBody"), 2);

    // Without its source it draws nothing, but is as solid as it was.
    go_to(&w, "field.yaml");
    reopen(&w, "{'name':'Nothing'}");
    check_rock(&w, rock, -1);
    assert_contains(w.p.f.log.last, "Rock");
    close_level(&w);
}

static void so_does_a_recording_that_starts_elsewhere(void **state)
{
    (void)state;
    workshop w, other;
    open_both(&w, QUARRY);
    const sage_id rock = pick_up(&w);
    go_to(&w, "cave.yaml");
    assert_ok(sage_engine_record(w.p.f.engine));
    steps(&w, 5);
    go_to(&w, "field.yaml");
    steps(&w, 5);
    open_both(&other, QUARRY);
    replay_in(&other.p, &w.p);
    assert_int_equal(mesh_of(sage_sim_entity(other.p.f.sim, rock)), 1);
    close_level(&other);
    close_level(&w);
}

static char *save_in_the_field(void)
{
    workshop w;
    open_both(&w, QUARRY);
    pick_up(&w);
    go_to(&w, "field.yaml");
    char *text = export_text(&w.p);
    close_level(&w);
    return text;
}

static void a_damaged_list_of_what_was_carried_is_refused(void **state)
{
    (void)state;
    static const char *const edits[][2] = {{"\"carried\":{", "\"carried\":7,\"old\":{"},
                                           {"\"points\":[[", "\"points\":[[\"nan\",0,0],["},
                                           {"\"points\":[[", "\"points\":[],\"old\":[["},
                                           {"\"indices\":[", "\"indices\":[0,1,99,"},
                                           {"\"meshes\":[", "\"meshes\":[7,"}};
    char *text = save_in_the_field();
    workshop w;
    open_both(&w, QUARRY);
    go_to(&w, "field.yaml");
    steps(&w, 3);
    const uint64_t before = hash_of(&w.p);
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        assert_status(import_edited(&w.p, text, edits[i][0], edits[i][1]), SAGE_ERROR_CORRUPT);
        assert_int_equal(hash_of(&w.p), before);
    }
    free(text);
    close_level(&w);
}

static void each_failed_allocation_leaves_a_whole_world(void **state)
{
    (void)state;
    char *text = save_in_the_field();
    for (int loading = 0; loading < 2; loading++) {
        bool failed = true;
        for (size_t nth = 1; failed; nth++) {
            workshop w;
            open_both(&w, QUARRY);
            const sage_id rock = pick_up(&w);
            if (loading) go_to(&w, "field.yaml");
            assert_ok(sage_engine_load_level(w.p.f.engine, "field.yaml"));
            assert_ok(settle(&w.p.f));
            assert_ok(loading ? sage_engine_import_save(w.p.f.engine, text, strlen(text))
                              : sage_engine_change_level(w.p.f.engine, "field.yaml", NULL));
            test_heap_fail_in(&w.p.f.heap, nth);
            sage_engine_frame(w.p.f.engine, 0);
            test_heap_fail_in(&w.p.f.heap, 0);
            failed = w.p.f.heap.failures;
            settle(&w.p.f);
            check_rock(&w, rock, 1);
            close_level(&w);
        }
    }
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_placed_entity_that_comes_back_is_not_placed_again),
        cmocka_unit_test(nor_is_one_that_a_spawn_hook_made),
        cmocka_unit_test(a_recording_of_its_return_replays),
        cmocka_unit_test(a_carried_object_keeps_its_mesh_and_hull_from_level_to_level),
        cmocka_unit_test(a_save_made_elsewhere_has_them_too),
        cmocka_unit_test(so_does_a_recording_that_starts_elsewhere),
        cmocka_unit_test(a_damaged_list_of_what_was_carried_is_refused),
        cmocka_unit_test(each_failed_allocation_leaves_a_whole_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
