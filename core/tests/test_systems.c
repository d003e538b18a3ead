// The systems of a game's table. test_extension.c covers the callbacks' order and failures.
#include "probe.h"
#include "stored.h"

// ---- Weather has described state ----

typedef struct {
    float wind;
    uint32_t days[3];
} Weather;
static SAGE_STRUCT(Weather, wind, SAGE_ARRAY(days));

static test_trace *order;
static float gust; // from outside the simulation, to make it differ

static sage_status dawn(Weather *state, sage_sim *sim, sage_error *error)
{
    (void)state, (void)sim, (void)error;
    if (order) test_trace_add(order, "dawn");
    return SAGE_OK;
}

static sage_status blow(Weather *state, sage_sim *sim, sage_error *error)
{
    if (order) test_trace_add(order, "blow");
    state->wind += sage_random_float(sim, 0, 1) + gust;
    state->days[sage_sim_tick(sim) % 3]++;
    gust *= 2;
    return state->wind > 1000 ? sage_error_set(error, SAGE_ERROR_LIMIT, "a hurricane") : SAGE_OK;
}

SAGE_SYSTEM(weather, Weather, SAGE_DEFAULTS(.wind = 2), SAGE_ON_BEGIN_STEP(dawn), SAGE_ON_STEP(blow));

// ---- The diary keeps bytes that grow, through callbacks ----

static sage_status open_diary(void **user, sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    if (!strcmp(sage_sim_level(sim), "indoors")) return SAGE_OK;
    if (!strcmp(sage_sim_level(sim), "flood")) return sage_error_set(error, SAGE_ERROR_IO, "the ink ran");
    sage_writer *pages = *user = sage_allocate(&desc->allocator, 1, sizeof *pages);
    if (pages) pages->allocator = desc->allocator;
    return pages ? SAGE_OK : SAGE_ERROR_MEMORY;
}

static void close_diary(void *user)
{
    const sage_allocator allocator = ((sage_writer *)user)->allocator;
    sage_writer_free(user);
    sage_free(&allocator, user);
}

static sage_status copy(sage_writer *to, const void *bytes, size_t size)
{
    to->size = 0;
    to->failed = false;
    sage_write_bytes(to, bytes, size);
    return to->failed ? SAGE_ERROR_MEMORY : SAGE_OK;
}

static uint8_t smudge; // as `gust` is

static sage_status write_entry(void *user, sage_sim *sim, sage_error *error)
{
    (void)error;
    if (order) test_trace_add(order, "diary");
    sage_write_u8(user, (uint8_t)(sage_to_u32(SAGE_SYSTEM_GET(sim, weather)->wind) + smudge));
    smudge *= 2;
    return SAGE_OK;
}

static uint64_t hash_diary(void *user, uint64_t hash)
{
    const sage_writer *pages = user;
    return sage_hash_bytes(hash, pages->data, pages->size);
}

static sage_status keep(const sage_writer *like, void **saved, const void *bytes, size_t size)
{
    if (!*saved && (*saved = sage_allocate(&like->allocator, 1, sizeof *like)))
        ((sage_writer *)*saved)->allocator = like->allocator;
    return *saved ? copy(*saved, bytes, size) : SAGE_ERROR_MEMORY;
}

static sage_status save_diary(void *user, void **saved, sage_error *error)
{
    (void)error;
    const sage_writer *pages = user;
    return keep(pages, saved, pages->data, pages->size);
}

static sage_status restore_diary(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    (void)sim, (void)error;
    const sage_writer *pages = saved;
    return copy(user, pages ? pages->data : NULL, pages ? pages->size : 0);
}

static sage_status write_diary(const void *saved, sage_writer *writer, sage_error *error)
{
    (void)error;
    const sage_writer *pages = saved;
    sage_write_varint(writer, pages->size);
    sage_write_bytes(writer, pages->data, pages->size);
    return SAGE_OK;
}

static sage_status read_diary(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    (void)error;
    const size_t size = sage_read_count(reader);
    return keep(user, saved, sage_read_bytes(reader, size), size);
}

static const sage_system diary = {.name = "diary",
                                  .create = open_diary,
                                  .destroy = close_diary,
                                  .step = write_entry,
                                  .hash = hash_diary,
                                  .save = save_diary,
                                  .restore = restore_diary,
                                  .release = close_diary,
                                  .write = write_diary,
                                  .read = read_diary};

static SAGE_GAME(almanac, SAGE_SYSTEMS(&weather, &diary), SAGE_INCLUDES(&probe_game));

static void open_almanac(probe *p, int steps)
{
    order = NULL;
    gust = smudge = 0;
    probe_remake(p, (sage_sim_desc){.game = &almanac});
    sage_snapshot_destroy(p->snapshot);
    p->snapshot = sage_snapshot_create(p->sim);
    while (steps--) assert_ok(sage_sim_step(p->sim));
}

static sage_status step_host(void *trace, sage_sim *sim, sage_error *error)
{
    (void)sim, (void)error;
    test_trace_add(trace, "host");
    return SAGE_OK;
}

PROBE_TEST(systems_run_in_table_order_after_the_extension_and_before_the_drain)
{
    static const sage_extension host = {.name = "host", .step = step_host};
    probe_remake(p, (sage_sim_desc){.game = &almanac, .extension = &host, .extension_user = &p->trace});
    probe_spawn(p, "Single", "A");
    probe_post(sage_sim_bus(p->sim), NULL, 1);
    p->traced = PROBE_UPDATE | PROBE_EVENT;
    order = &p->trace;
    assert_true(SAGE_SYSTEM_GET(p->sim, weather)->wind == 2);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "dawn A.update host blow diary A.ping1");
}

PROBE_TEST(their_state_rolls_back_and_travels_in_bytes)
{
    open_almanac(p, 5);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    sage_writer bytes = exported_state(p->sim);
    const uint64_t at_five = sage_sim_hash(p->sim);
    for (int i = 0; i < 5; i++) assert_ok(sage_sim_step(p->sim));
    const uint64_t at_ten = sage_sim_hash(p->sim);
    const float wind = SAGE_SYSTEM_GET(p->sim, weather)->wind;

    sage_sim *sims[] = {p->sim, probe_make_sim(p, (sage_sim_desc){.game = &almanac}),
                        probe_make_sim(p, (sage_sim_desc){.game = &almanac})};
    for (size_t s = 0; s < SAGE_COUNT(sims); s++) {
        assert_ok(s < 2 ? sage_sim_restore(sims[s], p->snapshot) : open_snapshot(sims[s], &bytes).status);
        assert_int_equal(sage_sim_hash(sims[s]), at_five);
        assert_int_equal(((sage_writer *)sage_sim_extension(sims[s], &diary))->size, 5);
        for (int i = 0; i < 5; i++) assert_ok(sage_sim_step(sims[s]));
        assert_true(sage_sim_hash(sims[s]) == at_ten && SAGE_SYSTEM_GET(sims[s], weather)->wind == wind);
        if (s) sage_sim_destroy(sims[s]);
    }
    sage_writer_free(&bytes);
}

PROBE_REACTION(calm)
{
    SAGE_SYSTEM_MUT(p->sim, weather)->days[2] = 77;
    return SAGE_PASS;
}

PROBE_TEST(a_behavior_can_write_described_state_and_outside_code_cannot)
{
    open_almanac(p, 0);
    assert_null(SAGE_SYSTEM_MUT(p->sim, weather));
    assert_error(sage_sim_error(p->sim), SAGE_ERROR_REFUSED, "outside a behavior");
    probe_spawn(p, "Single", "A");
    const uint64_t before = sage_sim_hash(p->sim);
    probe_when(p, "A.ping", calm);
    probe_post(sage_sim_bus(p->sim), NULL, 1);
    assert_ok(sage_bus_drain(sage_sim_bus(p->sim)));
    assert_int_equal(SAGE_SYSTEM_GET(p->sim, weather)->days[2], 77);
    assert_int_not_equal(sage_sim_hash(p->sim), before);
    assert_null(sage_system_get(p->sim, &diary));
    assert_null(sage_system_get(NULL, &weather));
}

PROBE_TEST(the_determinism_check_names_the_system_that_differs)
{
    open_almanac(p, 1);
    sage_sim_check_determinism(p->sim, true);
    assert_ok(sage_sim_step(p->sim));
    smudge = 1;
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "hash of the system diary");
    smudge = 0, gust = 1;
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "weather.wind was");
    gust = NAN;
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "weather.wind became NaN");
}

static sage_status write_nothing(const void *saved, sage_writer *writer, sage_error *error)
{
    (void)saved, (void)error;
    sage_write_varint(writer, 0);
    return SAGE_OK;
}

static sage_status save_nothing(void *user, void **saved, sage_error *error)
{
    (void)error;
    return keep(user, saved, NULL, 0);
}

static sage_system lossy;
static SAGE_GAME(lossy_game, SAGE_SYSTEMS(&weather, &lossy), SAGE_INCLUDES(&probe_game));

PROBE_TEST(the_determinism_check_finds_hashed_state_that_a_snapshot_or_its_bytes_lose)
{
    for (int fault = 0; fault < 3; fault++) {
        open_almanac(p, 0);
        lossy = diary;
        if (fault == 0) lossy.save = save_nothing;
        if (fault == 1) lossy.write = write_nothing;
        if (fault == 2)
            lossy = (sage_system){"diary", .create = open_diary, .destroy = close_diary, .step = write_entry,
                                  .hash = hash_diary};
        probe_remake(p, (sage_sim_desc){.game = &lossy_game});
        assert_ok(sage_sim_step(p->sim));
        sage_sim_check_determinism(p->sim, true);
        assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "system diary is not restored");
    }
}

static sage_status spawn_on_restore(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    (void)user, (void)saved, (void)error;
    assert_false(SAGE_SPAWN(sim, "Single").id);
    return SAGE_OK;
}

static sage_status write_weather(void *user, sage_sim *sim, sage_error *error)
{
    (void)user, (void)error;
    return SAGE_SYSTEM_MUT(sim, weather) ? SAGE_OK : SAGE_ERROR_NOT_FOUND;
}

static const sage_system meddler = {"meddler", .step = write_weather, .restore = spawn_on_restore};
static SAGE_GAME(meddling_game, SAGE_SYSTEMS(&meddler), SAGE_INCLUDES(&probe_game));

PROBE_TEST(a_system_cannot_change_the_world_in_a_restore_or_write_one_that_is_not_listed)
{
    probe_remake(p, (sage_sim_desc){.game = &meddling_game});
    const uint64_t hash = sage_sim_hash(p->sim);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_NOT_FOUND, "does not run the system \"weather\"");
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_hash(p->sim), hash);
}

PROBE_TEST(a_failure_names_its_system_and_the_next_still_runs)
{
    open_almanac(p, 0);
    gust = 2000;
    order = &p->trace;
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_LIMIT, "weather: a hurricane");
    assert_trace(&p->trace, "dawn blow diary");
}

PROBE_TEST(create_can_leave_a_system_out_or_refuse_the_simulation)
{
    open_almanac(p, 0);
    probe_remake(p, (sage_sim_desc){.game = &almanac, .level = "indoors"});
    assert_null(sage_sim_extension(p->sim, &diary));
    order = &p->trace;
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "dawn blow");
    sage_error error;
    const sage_sim_desc flood = {
        .game = &almanac, .level = "flood", .allocator = test_heap_allocator(&p->heap)};
    assert_null(sage_sim_create(&flood, &error));
    assert_error(&error, SAGE_ERROR_IO, "the ink ran");
}

PROBE_TEST(a_game_with_other_systems_refuses_a_snapshot_by_name)
{
    open_almanac(p, 2);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    sage_writer bytes = exported_state(p->sim);
    const sage_system refielded = {.name = "weather", .state = &sage_type_of_sage_vec4},
                      added = {.name = "tides"};
    const struct {
        const sage_system *systems[4];
        const char *message;
    } cases[] = {
        {{&weather}, "\"diary\" is not in this game"},
        {{&weather, &diary, &added}, "\"tides\" is new"},
        {{&diary, &weather}, "moved in the table"},
        {{&refielded, &diary}, "\"weather\" has other fields"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        const sage_game game = {.systems = cases[i].systems, SAGE_INCLUDES(&probe_game)};
        sage_sim *sim = probe_make_sim(p, (sage_sim_desc){.game = &game});
        assert_int_not_equal(sage_schema_fingerprint(sage_sim_schema(sim)),
                             sage_schema_fingerprint(sage_sim_schema(p->sim)));
        assert_fails(sim, sage_sim_restore(sim, p->snapshot), SAGE_ERROR_MISMATCH, cases[i].message);
        assert_fails(sim, open_snapshot(sim, &bytes).status, SAGE_ERROR_MISMATCH, cases[i].message);
        assert_int_equal(sage_sim_tick(sim), 0);
        sage_sim_destroy(sim);
    }
    sage_writer_free(&bytes);
}

TEST(a_declaration_that_could_lose_state_is_refused)
{
    sage_system unhashed = diary, unwritten = diary;
    unhashed.hash = NULL;
    unwritten.write = NULL;
    const struct {
        const sage_system *systems[3];
        const char *message;
    } cases[] = {
        {{&unhashed}, "system \"diary\": it has save and no hash"},
        {{&unwritten}, "go together"},
        {{&diary, &diary}, "the system \"diary\" is declared twice"},
        {{&(const sage_system){0}}, "a system's name"},
        {{&(const sage_system){.name = "sage_tides"}}, "sage_"},
        {{&(const sage_system){.name = "tides", .defaults = &gust}}, "defaults, and no state"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_error error;
        assert_null(sage_schema_create(&(const sage_game){.systems = cases[i].systems}, NULL, &error));
        assert_contains(error.message, cases[i].message);
    }
}

PROBE_TEST(damaged_bytes_are_refused_or_restore_and_nothing_leaks)
{
    open_almanac(p, 3);
    sage_writer bytes = exported_state(p->sim);
    size_t refused = 0;
    for (size_t i = 3 * (bytes.size - 100); i < 3 * (bytes.size - 8); i++) {
        const uint8_t was = bytes.data[i / 3];
        bytes.data[i / 3] = (uint8_t[]){0, (uint8_t)(was + 1), 0xFF}[i % 3];
        reseal_bytes(bytes.data, bytes.size);
        const uint64_t hash = sage_sim_hash(p->sim);
        if (open_snapshot(p->sim, &bytes).status && ++refused) assert_int_equal(sage_sim_hash(p->sim), hash);
        bytes.data[i / 3] = was;
    }
    assert_true(refused > 100);
    sage_writer_free(&bytes);
}

PROBE_TEST(each_allocation_may_fail)
{
    open_almanac(p, 3);
    sage_writer bytes = exported_state(p->sim);
    for (size_t nth = 1, failures = 1; failures; nth++) {
        test_heap heap = {.fail_at = nth};
        sage_error error = {0};
        const sage_sim_desc desc = {
            .game = &almanac, .allocator = test_heap_allocator(&heap), .logger = TEST_QUIET};
        sage_sim *sim = sage_sim_create(&desc, &error);
        const sage_status status = sim ? open_snapshot(sim, &bytes).status : error.status;
        failures = heap.failures;
        assert_true(!status || (status == SAGE_ERROR_MEMORY && failures));
        if (sim) assert_int_equal(sage_sim_tick(sim), status ? 0 : 3);
        sage_sim_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
    sage_writer_free(&bytes);
}

int main(void)
{
    return suite_run();
}
