// Snapshots and recordings that were written under other rules, or before a library gained fields.
#include "stored.h"

#include <sage/extension.h>

// ---- A library before and after it grew, and one game on each ----

typedef struct {
    int16_t bend;
} OldLink;
typedef struct {
    double length;
    int16_t bend;
} NewLink;
// The engine's structs are known by their prefix, also inside a game's.
static const sage_type sage_type_of_OldLink = {"sage_link", SAGE_KIND_STRUCT, sizeof(OldLink),
                                               .fields = (const sage_field[]){SAGE_FIELD_(OldLink, bend){0}}};
static const sage_type sage_type_of_NewLink = {
    "sage_link", SAGE_KIND_STRUCT, sizeof(NewLink),
    .fields = (const sage_field[]){SAGE_FIELD_(NewLink, length) SAGE_FIELD_(NewLink, bend){0}}};

typedef struct {
    int32_t pull;
    char label[4];
    OldLink links[2];
    float slack;
} OldRope;
typedef struct {
    bool frayed;
    int32_t pull;
    char label[16];
    uint8_t knots;
    NewLink links[3];
    float slack, weight;
} NewRope;
typedef struct {
    OldLink spare;
    int32_t coins;
} OldPack;
typedef struct {
    NewLink spare;
    int32_t coins;
} NewPack;
static SAGE_STRUCT(OldRope, pull, label, SAGE_ARRAY_OF(links, OldLink), slack);
static SAGE_STRUCT(NewRope, frayed, pull, label, knots, SAGE_ARRAY_OF(links, NewLink), slack, weight);
static SAGE_STRUCT(OldPack, SAGE_TYPED(spare, OldLink), coins);
static SAGE_STRUCT(NewPack, SAGE_TYPED(spare, NewLink), coins);

SAGE_EVENT(old_tugged, "rope:tugged", OldLink);
SAGE_EVENT(new_tugged, "rope:tugged", NewLink);
SAGE_EVENT(snapped, "rope:snapped", sage_none);

static void old_coil(sage_entity self, OldRope *rope, const OldLink *link, sage_none *result)
{
    (void)self, (void)result;
    rope->links[1] = *link;
}

static void new_coil(sage_entity self, NewRope *rope, const NewLink *link, sage_none *result)
{
    (void)self, (void)result;
    rope->links[1] = *link;
}

static sage_reply old_hear(sage_entity self, OldRope *rope, const sage_event *event)
{
    (void)self;
    rope->pull += SAGE_PAYLOAD(event, old_tugged)->bend;
    return SAGE_PASS;
}

static sage_reply new_hear(sage_entity self, NewRope *rope, const sage_event *event)
{
    (void)self;
    const NewLink *link = SAGE_PAYLOAD(event, new_tugged);
    rope->pull += link->bend + (int32_t)link->length;
    return SAGE_PASS;
}

SAGE_OPERATION(old_coiling, "coil", OldRope, OldLink, sage_none, old_coil);
SAGE_OPERATION(new_coiling, "coil", NewRope, NewLink, sage_none, new_coil);
SAGE_BEHAVIOR_AS(old_rope, "rope", OldRope, SAGE_LIBRARY_, SAGE_DEFAULTS(.slack = 1),
                 SAGE_ON_EVENT(old_hear, "rope:tugged"), SAGE_OPERATIONS(&old_coiling));
SAGE_BEHAVIOR_AS(new_rope, "rope", NewRope, SAGE_LIBRARY_,
                 SAGE_DEFAULTS(.frayed = true, .knots = 3, .links[2].bend = 8, .slack = 2, .weight = 5),
                 SAGE_ON_EVENT(new_hear, "rope:*"), SAGE_OPERATIONS(&new_coiling));
SAGE_BEHAVIOR_AS(old_pack, "pack", OldPack);
SAGE_BEHAVIOR_AS(new_pack, "pack", NewPack);

static const sage_class old_climber = {
    .name = "Climber", SAGE_BEHAVIORS(&old_rope, &old_pack), SAGE_START(SAGE_WITH(old_rope, pull, 10))};
static const sage_class new_climber = {
    .name = "Climber", SAGE_BEHAVIORS(&new_rope, &new_pack), SAGE_START(SAGE_WITH(new_rope, pull, 10))};
static SAGE_GAME(old_library, SAGE_EVENTS(&old_tugged), .library = true);
static SAGE_GAME(new_library, SAGE_EVENTS(&snapped, &new_tugged), .library = true);
static SAGE_GAME(old_game, SAGE_CLASSES(&old_climber), SAGE_INCLUDES(&old_library));
static SAGE_GAME(new_game, SAGE_CLASSES(&new_climber), SAGE_INCLUDES(&new_library));

// Each kind of change that holds a struct. It leaves one event waiting.
static void climb(sage_sim *sim)
{
    const sage_entity ada = SAGE_SPAWN_AS(sim, "Climber", "ada", SAGE_WITH(old_rope, label, "red"),
                                          SAGE_WITH(old_pack, coins, 7));
    assert_ok(SAGE_SET(ada, old_pack, spare, {6}));
    assert_ok(SAGE_SET(ada, old_rope, links[0].bend, -4));
    assert_ok(SAGE_CALL(ada, NULL, old_coiling, (OldLink){5}));
    assert_ok(SAGE_POST(sage_sim_bus(sim), "wind", old_tugged, (OldLink){2}));
}

static sage_writer old_snapshot(void)
{
    sage_sim *sim = arena_create((sage_sim_desc){.game = &old_game});
    climb(sim);
    const sage_writer bytes = exported_state(sim);
    sage_sim_destroy(sim);
    return bytes;
}

static sage_writer old_recording(void)
{
    sage_sim *sim = arena_create((sage_sim_desc){.game = &old_game});
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    climb(sim);
    assert_ok(sage_sim_step(sim));
    return finish(sim, recorder);
}

static void assert_climbed(sage_sim *sim)
{
    const NewRope *rope = SAGE_GET(sage_sim_find_id(sim, "ada"), new_rope);
    const NewPack *pack = SAGE_GET(sage_sim_find_id(sim, "ada"), new_pack);
    assert_string_equal(rope->label, "red");
    assert_true(rope->pull == 12 && rope->links[0].bend == -4 && rope->links[1].bend == 5);
    assert_true(rope->slack == 1); // as stored, though its default has changed
    assert_true(rope->frayed && rope->knots == 3 && rope->links[2].bend == 8 && rope->weight == 5);
    assert_true(pack->coins == 7 && pack->spare.bend == 6 && pack->spare.length == 0);
}

typedef struct stored_kind {
    sage_writer (*write)(void);
    outcome (*open)(sage_sim *sim, const sage_writer *bytes);
} stored_kind;
static const stored_kind kinds[] = {{old_snapshot, open_snapshot}, {old_recording, play}};
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define EACH_KIND(kind) for (const stored_kind *kind = kinds; (kind) < kinds + SAGE_COUNT(kinds); (kind)++)

TEST(stored_fields_go_by_name_and_new_ones_take_their_defaults)
{
    EACH_KIND(kind)
    {
        sage_writer bytes = kind->write();
        test_log log = {0};
        sage_sim *sim = logged_sim((sage_sim_desc){.game = &new_game}, &log);
        const outcome opened = kind->open(sim, &bytes);
        assert_ok(opened.status);
        assert_true(opened.unverified && !opened.skipped);
        assert_int_equal(log.lines, 1);
        assert_contains(log.last, "is unverified: a library's fields");
        assert_ok(sage_bus_drain(sage_sim_bus(sim)));
        assert_climbed(sim);
        sage_sim_destroy(sim);
        sage_writer_free(&bytes);
    }
}

static void assert_refused(const sage_game *game, const char *part)
{
    EACH_KIND(kind)
    {
        sage_writer bytes = kind->write();
        sage_sim *sim = arena_create((sage_sim_desc){.game = game});
        assert_status(kind->open(sim, &bytes).status, SAGE_ERROR_MISMATCH);
        assert_contains(sage_sim_error(sim)->message, part);
        sage_sim_destroy(sim);
        sage_writer_free(&bytes);
    }
}

static void assert_class_refused(sage_class climber, const char *part)
{
    climber.name = "Climber";
    assert_refused(&(sage_game){.name = "g", SAGE_CLASSES(&climber), SAGE_INCLUDES(&new_library)}, part);
}

typedef struct {
    NewLink spare;
    int32_t coins, gems;
} RicherPack;
static SAGE_STRUCT(RicherPack, SAGE_TYPED(spare, NewLink), coins, gems);
SAGE_BEHAVIOR_AS(richer_pack, "pack", RicherPack);

TEST(a_change_to_the_game_is_still_refused_when_the_library_has_grown)
{
    assert_class_refused(
        (sage_class){SAGE_BEHAVIORS(&new_rope, &richer_pack), .overrides = new_climber.overrides},
        "\"Climber\"");
    assert_class_refused(
        (sage_class){.behaviors = new_climber.behaviors, SAGE_START(SAGE_WITH(new_rope, pull, 11))},
        "\"Climber\"");
}

TEST(a_library_field_that_is_gone_or_of_another_type_is_refused_by_name)
{
    const struct {
        sage_field replacement;
        const char *message;
    } cases[] = {
        {{"tension", &sage_type_of_int32_t, offsetof(NewRope, pull), 4, 0}, "no field \"pull\""},
        {{"pull", &sage_type_of_float, offsetof(NewRope, pull), 4, 0}, "pull: it is of another type"},
        {{"pull", &sage_type_of_int32_t, offsetof(NewRope, pull), 4, 1}, "pull has another length"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_field fields[8];
        memcpy(fields, sage_type_of_NewRope.fields, sizeof fields);
        fields[1] = cases[i].replacement;
        sage_type type = sage_type_of_NewRope;
        type.fields = fields;
        const sage_behavior rope = {.name = "rope", .state = &type, .library = true};
        assert_class_refused((sage_class){SAGE_BEHAVIORS(&rope, &new_pack)}, cases[i].message);
    }

    sage_sim *newer = arena_create((sage_sim_desc){.game = &new_game});
    sage_sim *older = arena_create((sage_sim_desc){.game = &old_game});
    sage_writer bytes = exported_state(newer);
    assert_status(open_snapshot(older, &bytes).status, SAGE_ERROR_MISMATCH);
    assert_contains(sage_sim_error(older)->message, "no field \"frayed\"");
    sage_writer_free(&bytes);
    sage_sim_destroy(newer);
    sage_sim_destroy(older);
}

// ---- Revisions and formats ----

static void relabel(sage_writer *bytes, size_t at, uint8_t value)
{
    bytes->data[at] = value;
    reseal_bytes(bytes->data, bytes->size);
}

TEST(the_same_revision_is_verified_an_earlier_one_is_not_and_a_later_one_is_refused)
{
    char earlier[96], later[96];
    const char *const wording = "revision %d of the engine's rules, and this build has revision %d";
    snprintf(earlier, sizeof earlier, wording, SAGE_REVISION - 1, SAGE_REVISION);
    snprintf(later, sizeof later, wording, SAGE_REVISION + 1, SAGE_REVISION);
    EACH_KIND(kind)
    {
        sage_writer bytes = kind->write();
        test_log log = {0};
        sage_sim *sim = logged_sim((sage_sim_desc){.game = &old_game}, &log);
        outcome opened = kind->open(sim, &bytes);
        assert_true(!opened.status && !opened.unverified && !log.lines);
        const uint64_t hash = sage_sim_hash(sim);

        relabel(&bytes, REVISION_AT, SAGE_REVISION - 1);
        opened = kind->open(sim, &bytes);
        assert_true(!opened.status && opened.unverified && sage_sim_hash(sim) == hash);
        assert_contains(log.last, earlier);

        relabel(&bytes, REVISION_AT, SAGE_REVISION + 1);
        kind->open(sim, &bytes);
        assert_error(sage_sim_error(sim), SAGE_ERROR_MISMATCH, later);
        relabel(&bytes, FORMAT_AT, 3);
        kind->open(sim, &bytes);
        assert_error(sage_sim_error(sim), SAGE_ERROR_MISMATCH,
                     "version 3, and this build reads versions 1 to 2");
        assert_int_equal(sage_sim_hash(sim), hash);
        sage_sim_destroy(sim);
        sage_writer_free(&bytes);
    }
}

TEST(a_snapshot_is_verified_again_once_it_is_taken_anew)
{
    sage_writer bytes = old_snapshot();
    sage_sim *sim = arena_create((sage_sim_desc){.game = &new_game});
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(snapshot, sim, bytes.data, bytes.size));
    assert_true(sage_snapshot_is_unverified(snapshot));
    assert_ok(sage_sim_snapshot(sim, snapshot));
    assert_false(sage_snapshot_is_unverified(snapshot));
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
    sage_writer_free(&bytes);
}

// ---- An extension's bytes. It keeps one mark, and notes whether a restore brought it ----

static char mark;
static uint64_t build;

static uint64_t build_fingerprint(void *user)
{
    (void)user;
    return build;
}

static sage_status save_mark(void *user, void **saved, sage_error *error)
{
    (void)user, (void)error;
    *saved = &mark;
    return SAGE_OK;
}

static sage_status restore_mark(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    (void)sim, (void)error;
    *(bool *)user = saved != NULL;
    return SAGE_OK;
}

static void release_mark(void *saved)
{
    assert_ptr_equal(saved, &mark);
}

static sage_status write_mark(const void *saved, sage_writer *writer, sage_error *error)
{
    (void)saved, (void)error;
    sage_write_string(writer, "mark");
    return SAGE_OK;
}

static sage_status read_mark(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    assert_string_equal(sage_read_string(reader), "mark");
    return save_mark(user, saved, error);
}

TEST(only_the_bytes_of_physics_are_left_out_of_an_unverified_snapshot)
{
    sage_extension marking = {.name = "marking",
                              .save = save_mark,
                              .restore = restore_mark,
                              .release = release_mark,
                              .write = write_mark,
                              .read = read_mark};
    const struct {
        uint64_t written, read;
        uint8_t revision;
        bool unverified, brought;
    } cases[] = {
        {5, 5, SAGE_REVISION, false, true},    {5, 6, SAGE_REVISION, true, false},
        {5, 0, SAGE_REVISION, true, false},    {5, 5, SAGE_REVISION - 1, true, false},
        {0, 0, SAGE_REVISION - 1, true, true}, // a game's own extension
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        bool brought = !cases[i].brought;
        marking.fingerprint = cases[i].written ? build_fingerprint : NULL;
        const sage_sim_desc desc = {.game = &old_game, .extension = &marking, .extension_user = &brought};
        build = cases[i].written;
        sage_sim *source = arena_create(desc);
        build = cases[i].read;
        sage_sim *sim = arena_create(desc);
        sage_writer bytes = exported_state(source);
        relabel(&bytes, REVISION_AT, cases[i].revision);
        const outcome opened = open_snapshot(sim, &bytes);
        assert_ok(opened.status);
        assert_int_equal(opened.unverified, cases[i].unverified);
        assert_int_equal(brought, cases[i].brought);
        sage_writer_free(&bytes);
        sage_sim_destroy(source);
        sage_sim_destroy(sim);
    }
}

// ---- Bad bytes, and no memory ----

TEST(tables_nested_without_end_are_refused)
{
    sage_writer bytes = old_snapshot();
    bytes.size = REVISION_AT + 1;
    // A struct whose first field, "a", is a struct.
    for (int depth = 0; depth < 100000; depth++) sage_write_bytes(&bytes, "\0a\0\0\0", 5);
    for (int depth = 0; depth < 100100; depth++) sage_write_u8(&bytes, 0);
    reseal_bytes(bytes.data, bytes.size);
    sage_sim *sim = arena_create((sage_sim_desc){.game = &old_game});
    open_snapshot(sim, &bytes);
    assert_error(sage_sim_error(sim), SAGE_ERROR_CORRUPT, "malformed list of declarations");
    sage_sim_destroy(sim);
    sage_writer_free(&bytes);
}

TEST(nonsense_in_tables_that_differ_is_refused_or_gives_valid_state)
{
    EACH_KIND(kind)
    {
        sage_writer bytes = kind->write();
        size_t accepted = 0, refused = 0;
        for (size_t i = 4 * (size_t)REVISION_AT; i < 4 * (bytes.size - 8); i++) {
            const uint8_t was = bytes.data[i / 4];
            relabel(&bytes, i / 4, (uint8_t[]){0, (uint8_t)(was + 1), (uint8_t)(was - 1), 0x7F}[i % 4]);
            test_heap heap = {0};
            sage_sim *sim =
                arena_create((sage_sim_desc){.game = &new_game, .allocator = test_heap_allocator(&heap)});
            ++*(kind->open(sim, &bytes).status ? &refused : &accepted);
            SAGE_EACH (climber, sim, 0)
                assert_ok(sage_value_check(new_rope.state, SAGE_GET(climber, new_rope), NULL));
            sage_sim_destroy(sim);
            assert_true(!heap.blocks && heap.peak_bytes < 1 << 20);
            bytes.data[i / 4] = was;
        }
        assert_true(accepted > 100 && refused > 100);
        sage_writer_free(&bytes);
    }
}

TEST(a_failed_allocation_is_an_error)
{
    EACH_KIND(kind) fail_each_allocation((sage_sim_desc){.game = &new_game}, kind->write(), kind->open);
}

int main(void)
{
    return suite_run();
}
