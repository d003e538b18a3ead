// A game's systems, and disabled behaviors, across saves and updates.
#include "workshop.h"

typedef struct {
    int32_t steps;
    sage_id prize;
} Score;
SAGE_STRUCT(Score, steps, SAGE_ID(prize));

typedef struct {
    int32_t bonus, ticks;
} LaterScore;
SAGE_STRUCT(LaterScore, bonus, ticks);

static sage_status count_step(Score *state, sage_sim *sim, sage_error *error)
{
    (void)error;
    if (!state->steps++) state->prize = sage_sim_find_id(sim, "prize").id;
    return SAGE_OK;
}
SAGE_SYSTEM(score, Score, SAGE_ON_STEP(count_step));
SAGE_SYSTEM(later_score, LaterScore, SAGE_DEFAULTS(.bonus = 5));

// The odometer keeps one number through callbacks.
static sage_status make_number(void **number)
{
    if (!*number) *number = calloc(1, sizeof(uint64_t));
    return SAGE_OK;
}

static sage_status create_odometer(void **user, sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    (void)sim, (void)desc, (void)error;
    return make_number(user);
}

static sage_status step_odometer(void *user, sage_sim *sim, sage_error *error)
{
    (void)sim, (void)error;
    *(uint64_t *)user += 0x1F0;
    return SAGE_OK;
}

static uint64_t hash_odometer(void *user, uint64_t hash)
{
    return sage_hash_u64(hash, *(uint64_t *)user);
}

static sage_status save_odometer(void *user, void **saved, sage_error *error)
{
    (void)error;
    make_number(saved);
    *(uint64_t *)*saved = *(uint64_t *)user;
    return SAGE_OK;
}

static sage_status restore_odometer(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    (void)sim, (void)error;
    *(uint64_t *)user = saved ? *(const uint64_t *)saved : 0;
    return SAGE_OK;
}

static sage_status write_odometer(const void *saved, sage_writer *writer, sage_error *error)
{
    (void)error;
    sage_write_u64(writer, *(const uint64_t *)saved);
    return SAGE_OK;
}

static sage_status read_odometer(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    (void)user;
    return save_odometer(&(uint64_t){sage_read_u64(reader)}, saved, error);
}

static const sage_system odometer = {.name = "odometer",
                                     .create = create_odometer,
                                     .destroy = free,
                                     .step = step_odometer,
                                     .hash = hash_odometer,
                                     .save = save_odometer,
                                     .restore = restore_odometer,
                                     .release = free,
                                     .write = write_odometer,
                                     .read = read_odometer};

static bool starts_asleep; // stands for code that an update changes

static void doze(sage_entity self, Tally *state);
static void tick(sage_entity self, Tally *state)
{
    (void)self;
    state->total++;
}
SAGE_BEHAVIOR(ticking, Tally, SAGE_ON_SPAWN(doze), SAGE_ON_UPDATE(tick));
SAGE_BEHAVIOR(tocking, Tally, SAGE_ON_UPDATE(tick));

static void doze(sage_entity self, Tally *state)
{
    (void)state;
    sage_entity_set_enabled(self, &ticking, !starts_asleep);
}

SAGE_CLASS(Metronome, SAGE_BEHAVIORS(&sage_named, &ticking));
static const sage_class later_metronome = {.name = "Metronome", SAGE_BEHAVIORS(&tocking, &sage_named)};
SAGE_GAME(first_game, SAGE_CLASSES(&Metronome), SAGE_SYSTEMS(&score, &odometer),
          SAGE_INCLUDES(&workshop_game));
SAGE_GAME(later_game, SAGE_CLASSES(&later_metronome), SAGE_SYSTEMS(&later_score),
          SAGE_INCLUDES(&workshop_game));

#define METRONOMES "{class: Metronome, name: A}, {class: Metronome, name: B}"
#define LEVEL METRONOMES ", {class: Item, id: prize}"

static char *play_and_save(workshop *w)
{
    starts_asleep = false;
    open_level_as(w, (sage_app){.game = &first_game}, LEVEL, NULL);
    steps(w, 3);
    assert_ok(sage_entity_set_enabled(named(w, "A"), &ticking, false));
    return export_text(&w->p);
}

static void both_kinds_of_state_and_a_disabled_behavior_come_back(void **state)
{
    (void)state;
    workshop w;
    char *text = play_and_save(&w);
    const uint64_t hash = hash_of(&w.p), ticks = sage_sim_tick(w.p.f.sim);
    close_level(&w);
    open_level_as(&w, (sage_app){.game = &first_game}, LEVEL, NULL);
    load_text(&w, text);
    assert_int_equal(hash_of(&w.p), hash);
    assert_int_equal(SAGE_SYSTEM_GET(w.p.f.sim, score)->steps, ticks);
    assert_int_equal(SAGE_SYSTEM_GET(w.p.f.sim, score)->prize, sage_sim_find_id(w.p.f.sim, "prize").id);
    assert_int_equal(*(uint64_t *)sage_sim_extension(w.p.f.sim, &odometer), 0x1F0 * ticks);
    steps(&w, 2);
    assert_int_equal(SAGE_GET(named(&w, "A"), ticking)->total, ticks);
    assert_int_equal(SAGE_GET(named(&w, "B"), ticking)->total, ticks + 2);
    close_level(&w);
}

static void an_update_reaches_what_play_left_alone(void **state)
{
    (void)state;
    workshop w;
    char *text = play_and_save(&w);
    close_level(&w);
    starts_asleep = true;
    open_level_as(&w, (sage_app){.game = &first_game}, METRONOMES, NULL);
    load_text(&w, text);
    assert_int_equal(SAGE_SYSTEM_GET(w.p.f.sim, score)->prize, 0);
    assert_false(sage_entity_is_enabled(named(&w, "A"), &ticking) ||
                 sage_entity_is_enabled(named(&w, "B"), &ticking));

    assert_ok(sage_entity_set_enabled(named(&w, "A"), &ticking, true));
    text = export_text(&w.p);
    close_level(&w);
    open_level_as(&w, (sage_app){.game = &first_game}, LEVEL, NULL);
    load_text(&w, text);
    assert_true(sage_entity_is_enabled(named(&w, "A"), &ticking) &&
                !sage_entity_is_enabled(named(&w, "B"), &ticking));
    close_level(&w);
}

static void to_version_2(sage_migration *migration, void *user)
{
    (void)user;
    sage_migration_rename(migration, SAGE_SAVE_SYSTEMS, "score", "later_score");
    sage_migration_rename(migration, SAGE_SAVE_SYSTEMS, "later_score.steps", "later_score.ticks");
    sage_migration_rename(migration, "Metronome", "ticking", "tocking");
}

static void migrations_rename_them_and_what_is_gone_is_dropped_with_a_warning(void **state)
{
    (void)state;
    workshop w;
    char *text = play_and_save(&w);
    const uint64_t ticks = sage_sim_tick(w.p.f.sim);
    close_level(&w);
    static const sage_save_migration migrations[] = SAGE_LIST({2, to_version_2});
    open_level_as(&w, (sage_app){.game = &later_game, .saves = {.version = 2, .migrations = migrations}},
                  LEVEL, NULL);
    load_text(&w, text);
    const LaterScore *later = SAGE_SYSTEM_GET(w.p.f.sim, later_score);
    assert_true(later->ticks == (int32_t)ticks && later->bonus == 5);
    assert_true(!sage_entity_is_enabled(named(&w, "A"), &tocking) &&
                sage_entity_is_enabled(named(&w, "B"), &tocking));
    assert_contains(w.p.f.log.text, "later_score.prize");
    assert_contains(w.p.f.log.text, "\"odometer\"");
    close_level(&w);
}

static void a_save_from_before_a_system_starts_it_afresh_and_a_damaged_one_changes_nothing(void **state)
{
    (void)state;
    workshop w;
    char *text = play_and_save(&w);
    json_t *root = json_loads(text, 0, NULL);
    free(text);
    steps(&w, 1);
    const char *const damage[][2] = {
        {"f00", "hexadecimal"}, {"xy", "hexadecimal"}, {"f001", "\"odometer\" could not read"}};
    for (size_t i = 0; i < SAGE_COUNT(damage); i++) {
        json_object_set_new(json_object_get(root, "system_bytes"), "odometer", json_string(damage[i][0]));
        text = json_dumps(root, JSON_COMPACT);
        const uint64_t hash = hash_of(&w.p);
        assert_status(import_text(&w.p, text), SAGE_ERROR_CORRUPT);
        assert_contains(w.p.news.message, damage[i][1]);
        assert_int_equal(hash_of(&w.p), hash);
        free(text);
    }
    json_object_del(root, "systems");
    json_object_del(root, "system_bytes");
    load_text(&w, json_dumps(root, JSON_COMPACT));
    assert_true(!SAGE_SYSTEM_GET(w.p.f.sim, score)->steps &&
                !*(uint64_t *)sage_sim_extension(w.p.f.sim, &odometer));
    json_decref(root);
    close_level(&w);
}

// Coins add themselves up in a system as they spawn.
typedef struct {
    int32_t worth, left, rate;
    sage_id last;
} Census;
SAGE_STRUCT(Census, worth, left, rate, SAGE_ID(last));

static Census census_defaults; // as `starts_asleep` is
static const sage_system census = {
    .name = "census", .state = &sage_type_of_Census, .defaults = &census_defaults};

static void count_in(sage_entity self, Tally *state)
{
    Census *all = sage_system_mutate(self.sim, &census);
    all->worth += state->total;
    all->left++;
    all->last = self.id;
}

static void count_out(sage_entity self, Tally *state)
{
    (void)state;
    ((Census *)sage_system_mutate(self.sim, &census))->left--;
}
SAGE_BEHAVIOR(coin, Tally, SAGE_ON_SPAWN(count_in), SAGE_ON_DESPAWN(count_out));
SAGE_CLASS(Coin, SAGE_BEHAVIORS(&sage_named, &coin));
SAGE_GAME(coin_game, SAGE_CLASSES(&Coin), SAGE_SYSTEMS(&census));

#define COIN(name, worth) "{class: Coin, name: " #name ", coin.total: " #worth "},"

static void the_fields_of_a_system_that_play_left_alone_follow_an_update(void **state)
{
    (void)state;
    static const struct {
        const char *level, *last;
        int32_t rate, worth, left;
    } updates[] = {
        {COIN(A, 1) COIN(B, 10) COIN(C, 100), "C", 1, 111, 2},
        {COIN(A, 1) COIN(B, 10) COIN(C, 100), "C", 9, 111, 2},
        {COIN(A, 1) COIN(B, 20) COIN(C, 100), "C", 1, 121, 2},
        {COIN(A, 1) COIN(B, 10), "B", 1, 11, 1},
        {COIN(D, 1000) COIN(A, 1) COIN(C, 100) COIN(B, 10), "B", 1, 1111, 3},
    };
    for (size_t i = 0; i < SAGE_COUNT(updates); i++) {
        workshop w;
        census_defaults.rate = 1;
        open_level_as(&w, (sage_app){.game = &coin_game}, updates[0].level, NULL);
        assert_ok(sage_entity_despawn(named(&w, "A")));
        char *text = export_text(&w.p);
        close_level(&w);
        census_defaults.rate = updates[i].rate;
        open_level_as(&w, (sage_app){.game = &coin_game}, updates[i].level, NULL);
        load_text(&w, text);
        const Census *all = sage_system_get(w.p.f.sim, &census);
        assert_int_equal(all->rate, updates[i].rate);
        assert_int_equal(all->worth, updates[i].worth);
        assert_int_equal(all->left, updates[i].left);
        assert_int_equal(all->last, named(&w, updates[i].last).id);
        close_level(&w);
    }
}

static void to_census(sage_migration *migration, void *user)
{
    (void)user;
    while (sage_migration_next(migration, SAGE_SAVE_SYSTEMS))
        sage_migration_set(migration, "census.rate", &sage_type_of_int32_t, &(int32_t){7});
}

static void what_a_migration_writes_to_a_system_outlasts_a_merge(void **state)
{
    (void)state;
    static const sage_save_migration migrations[] = SAGE_LIST({2, to_census});
    const sage_game without = {.name = "without"}, *const earlier[] = {&without, &coin_game};
    for (size_t i = 0; i < SAGE_COUNT(earlier); i++) {
        workshop w;
        open_level_as(&w, (sage_app){.game = earlier[i]}, NULL, NULL);
        char *text = export_text(&w.p);
        close_level(&w);
        open_level_as(&w, (sage_app){.game = &coin_game, .saves = {.version = 2, .migrations = migrations}},
                      COIN(A, 5), NULL);
        load_text(&w, text);
        const Census *all = sage_system_get(w.p.f.sim, &census);
        assert_true(all->rate == 7 && all->worth == 5);
        close_level(&w);
    }
}

static sage_status save_nothing(void *user, void **saved, sage_error *error)
{
    (void)user, (void)saved, (void)error;
    return SAGE_OK;
}

static void a_save_loads_although_a_system_kept_nothing(void **state)
{
    (void)state;
    sage_system idle = odometer;
    idle.save = save_nothing;
    const sage_game game = {"idle", SAGE_SYSTEMS(&idle)};
    workshop w;
    open_level_as(&w, (sage_app){.game = &game}, NULL, NULL);
    steps(&w, 2);
    load_text(&w, export_text(&w.p));
    assert_int_equal(*(uint64_t *)sage_sim_extension(w.p.f.sim, &idle), 0);
    close_level(&w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_of_state_and_a_disabled_behavior_come_back),
        cmocka_unit_test(an_update_reaches_what_play_left_alone),
        cmocka_unit_test(migrations_rename_them_and_what_is_gone_is_dropped_with_a_warning),
        cmocka_unit_test(a_save_from_before_a_system_starts_it_afresh_and_a_damaged_one_changes_nothing),
        cmocka_unit_test(the_fields_of_a_system_that_play_left_alone_follow_an_update),
        cmocka_unit_test(what_a_migration_writes_to_a_system_outlasts_a_merge),
        cmocka_unit_test(a_save_loads_although_a_system_kept_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
