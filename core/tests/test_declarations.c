// What a schema accepts, and what it answers.
#include "probe.h"

static void check_refused(const sage_game *game, sage_status status, const char *part, int line)
{
    test_heap heap = {0};
    const sage_allocator allocator = test_heap_allocator(&heap);
    sage_error error = {0};
    const sage_schema *schema = sage_schema_create(game, &allocator, &error);
    test_check_error(&error, status, part, __FILE__, line);
    assert_null(schema);
    assert_int_equal(heap.blocks, 0);
}

#define GAME(...) (&(sage_game){.name = "game", __VA_ARGS__})
#define WITH_CLASS(...) \
    GAME(SAGE_CLASSES((&(sage_class){.name = "Thing", __VA_ARGS__})), SAGE_INCLUDES(&probe_game))
#define WITH_BEHAVIOR(...) WITH_CLASS(SAGE_BEHAVIORS((&(sage_behavior){.name = "part", __VA_ARGS__})))
#define WITH_EVENT(...) GAME(SAGE_EVENTS((&(sage_event_type){__VA_ARGS__})))
#define assert_refused(game, status, part) check_refused(game, status, part, __LINE__)

static uint64_t fingerprint_of(const sage_game *game)
{
    sage_error error = {0};
    sage_schema *schema = sage_schema_create(game, NULL, &error);
    assert_string_equal(error.message, "");
    const uint64_t fingerprint = sage_schema_fingerprint(schema);
    sage_schema_destroy(schema);
    return fingerprint;
}

TEST(a_name_declared_twice_is_refused)
{
    assert_refused(GAME(SAGE_CLASSES(&(sage_class){.name = "Pair"}), SAGE_INCLUDES(&probe_game)),
                   SAGE_ERROR_EXISTS, "Pair");
    assert_refused(WITH_EVENT(.name = "sim:restored"), SAGE_ERROR_EXISTS, "sim:restored");
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&probe_one, &probe_one)), SAGE_ERROR_EXISTS, "one");
    sage_operation twin = probe_add;
    const sage_behavior other = {
        .name = "other", .state = &sage_type_of_Probe, .operations = (const sage_operation *[]){&twin, NULL}};
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&probe_one, &other)), SAGE_ERROR_EXISTS, "add");
}

TEST(two_behaviors_cannot_share_a_name)
{
    const sage_behavior twin = {.name = "one"};
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&twin)), SAGE_ERROR_EXISTS,
                   "a different behavior of the class \"Thing\"");
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&probe_one, &twin)), SAGE_ERROR_EXISTS, "a different behavior");
}

TEST(names_that_later_versions_may_take_are_refused)
{
    assert_refused(WITH_EVENT(.name = "sage:news"), SAGE_ERROR_INVALID, "kept for the engine");
    assert_refused(GAME(SAGE_CLASSES(&(sage_class){.name = "sage_Thing"})), SAGE_ERROR_INVALID,
                   "kept for the engine");
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&(sage_behavior){.name = "sage_part"})), SAGE_ERROR_INVALID,
                   "kept for the engine");
    sage_operation add = probe_add;
    add.name = "sage_add";
    const sage_operation *const operations[] = {&add, NULL};
    assert_refused(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .operations = operations), SAGE_ERROR_INVALID,
                   "kept for the engine");
    fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .operations = operations, .library = true));
    fingerprint_of(GAME(SAGE_EVENTS(&(sage_event_type){.name = "sage:news"}), .library = true));
    fingerprint_of(WITH_EVENT(.name = "sagebrush:grew"));
}

static uint64_t fingerprint_with_enum(const char *name, const char *third_value)
{
    const sage_enumerator values[] = {{"one", 0}, {"two", 1}, {third_value, 2}, {0}};
    const sage_type type = {name, SAGE_KIND_ENUM, sizeof(int32_t), .enumerators = values};
    return fingerprint_of(WITH_BEHAVIOR(.state = &type));
}

TEST(the_engines_enums_and_operations_grow_without_changing_the_fingerprint)
{
    assert_int_equal(fingerprint_with_enum("sage_mood", NULL), fingerprint_with_enum("sage_mood", "three"));
    assert_int_not_equal(fingerprint_with_enum("Mood", NULL), fingerprint_with_enum("Mood", "three"));
    assert_int_equal(fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .library = true)),
                     fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .library = true,
                                                  .operations = probe_one.operations)));
}

static void rename_behind_its_back(sage_entity self, void *state)
{
    (void)state;
    assert_null(sage_entity_mutate(self, &sage_named));
    assert_int_equal(sage_sim_error(self.sim)->status, SAGE_ERROR_REFUSED);
}

static void rename_in_a_batch(sage_batch *batch, void *states, size_t count)
{
    (void)states, (void)count;
    assert_null(sage_batch_states(batch, &sage_named));
}

TEST(a_library_behaviors_state_is_not_lent_for_writing)
{
    const sage_behavior one = {
        .name = "sly", .on_spawn = rename_behind_its_back, .update_batch = rename_in_a_batch};
    const sage_game *game = WITH_CLASS(SAGE_BEHAVIORS(&sage_named, &one));
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = game, .logger = TEST_QUIET}, NULL);
    assert_true(SAGE_SPAWN(sim, "Thing").id);
    assert_contains(sage_sim_error(sim)->message, "change \"named\" with sage_entity_set");
    assert_int_equal(sage_sim_step(sim), SAGE_ERROR_CALLBACK);
    assert_contains(sage_sim_error(sim)->message, "a batch cannot write \"named\"");
    sage_sim_destroy(sim);
}

TEST(a_table_included_twice_or_in_a_circle_counts_once)
{
    sage_game game = {.name = "game"};
    game.includes = (const sage_game *[]){&probe_game, &game, &probe_game, NULL};
    assert_int_equal(fingerprint_of(&game), fingerprint_of(&probe_game));
}

TEST(a_malformed_event_or_action_is_refused)
{
    const char *const names[] = {"", "ship:", ":ship", "ship::hull", "ship:*", "ship docked"};
    for (size_t i = 0; i < SAGE_COUNT(names); i++)
        assert_refused(WITH_EVENT(.name = names[i]), SAGE_ERROR_INVALID, names[i]);
    assert_refused(WITH_EVENT(.name = "action:lean", &sage_type_of_sage_action_value,
                              &(sage_action){.name = "lean", .min = 1, .max = -1}),
                   SAGE_ERROR_INVALID, "lean");
    assert_refused(WITH_EVENT(.name = "action:lean", NULL, &(sage_action){.name = "lean"}),
                   SAGE_ERROR_INVALID, "lean");
    assert_refused(NULL, SAGE_ERROR_INVALID, "game");
}

TEST(a_behavior_that_makes_no_sense_is_refused_by_name)
{
    const char *const gong[] = {"test:gong", NULL}, *const ping[] = {"test:ping", NULL};
    assert_refused(WITH_BEHAVIOR(.on_event = probe_one.on_event, .subscriptions = gong), SAGE_ERROR_NOT_FOUND,
                   "test:gong");
    assert_refused(WITH_BEHAVIOR(.on_event = probe_one.on_event), SAGE_ERROR_INVALID, "part");
    assert_refused(WITH_BEHAVIOR(.subscriptions = ping), SAGE_ERROR_INVALID, "part");
    assert_refused(WITH_BEHAVIOR(.needs = (const sage_behavior *[]){&probe_two, NULL}), SAGE_ERROR_INVALID,
                   "two");
    assert_refused(WITH_BEHAVIOR(.operations = probe_one.operations), SAGE_ERROR_INVALID, "add");
    assert_refused(WITH_BEHAVIOR(.state = &sage_type_of_Probe,
                                 .defaults = &(Probe){.label = {'1', '2', '3', '4', '5', '6', '7', '8'}}),
                   SAGE_ERROR_INVALID, "label");
}

TEST(a_class_that_makes_no_sense_is_refused_by_name)
{
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&probe_one), SAGE_START(SAGE_WITH(probe_two, value, 1))),
                   SAGE_ERROR_NOT_FOUND, "Thing");
    assert_refused(WITH_CLASS(SAGE_TAGS("")), SAGE_ERROR_INVALID, "Thing");
    assert_refused(WITH_CLASS(.pool = {.recycle = true}), SAGE_ERROR_INVALID, "needs a cap");
    assert_int_not_equal(fingerprint_of(WITH_CLASS(.pool = {.cap = 4, .recycle = true})),
                         fingerprint_of(WITH_CLASS(.pool = {.cap = 4})));
    assert_refused(WITH_CLASS(.pool = {.prewarm = 5, .cap = 4}), SAGE_ERROR_INVALID, "Thing");
    assert_refused(GAME(SAGE_CLASSES(&(sage_class){0})), SAGE_ERROR_INVALID, "name");
}

typedef struct {
    int32_t a, b, c;
} Gappy;
// By hand, since a SAGE_STRUCT like it does not compile.
static const sage_type sage_type_of_Gappy = {
    "Gappy", SAGE_KIND_STRUCT, sizeof(Gappy),
    (const sage_field[]){{"a", &sage_type_of_int32_t, offsetof(Gappy, a), sizeof(int32_t), 0},
                         {"c", &sage_type_of_int32_t, offsetof(Gappy, c), sizeof(int32_t), 0},
                         {0}},
    NULL};

TEST(a_field_table_that_leaves_out_a_member_is_refused)
{
    assert_refused(WITH_BEHAVIOR(.state = &sage_type_of_Gappy), SAGE_ERROR_INVALID, "Gappy");
}

#define BYTES(count)                                \
    (&(sage_type){"Bytes", SAGE_KIND_STRUCT, count, \
                  (sage_field[]){{"bytes", &sage_type_of_uint8_t, 0, 1, count}, {0}}, NULL})

TEST(sizes_and_nesting_are_accepted_up_to_their_limits_and_no_further)
{
    fingerprint_of(WITH_EVENT(.name = "a:big", .payload = BYTES(SAGE_MAX_PAYLOAD_SIZE)));
    assert_refused(WITH_EVENT(.name = "a:big", .payload = BYTES(SAGE_MAX_PAYLOAD_SIZE + 1)), SAGE_ERROR_LIMIT,
                   "1024");
    fingerprint_of(WITH_BEHAVIOR(.state = BYTES(SAGE_MAX_STATE_SIZE)));
    assert_refused(WITH_BEHAVIOR(.state = BYTES(SAGE_MAX_STATE_SIZE + 1)), SAGE_ERROR_LIMIT, "65536");

    sage_type types[SAGE_MAX_TYPE_DEPTH + 1];
    sage_field fields[SAGE_MAX_TYPE_DEPTH + 1][2] = {0};
    for (size_t i = 0; i <= SAGE_MAX_TYPE_DEPTH; i++) {
        fields[i][0] = (sage_field){"inner", i ? &types[i - 1] : &sage_type_of_int32_t, 0, 4, 0};
        types[i] = (sage_type){"Layer", SAGE_KIND_STRUCT, 4, fields[i], NULL};
    }
    fingerprint_of(WITH_BEHAVIOR(.state = &types[SAGE_MAX_TYPE_DEPTH - 1]));
    assert_refused(WITH_BEHAVIOR(.state = &types[SAGE_MAX_TYPE_DEPTH]), SAGE_ERROR_LIMIT, "16");
}

static void count_update(sage_entity self, void *state)
{
    (void)self;
    ++*(int32_t *)state;
}

TEST(a_game_at_every_limit_runs_and_one_more_of_anything_is_refused)
{
    static char names[SAGE_MAX_EVENT_TYPES][8];
    static sage_event_type events[SAGE_MAX_EVENT_TYPES];
    static sage_class classes[SAGE_MAX_CLASSES + 1];
    static sage_behavior behaviors[SAGE_MAX_BEHAVIORS + 1];
    static const sage_event_type *event_list[SAGE_MAX_EVENT_TYPES + 1];
    static const sage_class *class_list[SAGE_MAX_CLASSES + 2];
    static const sage_behavior *behavior_list[SAGE_MAX_BEHAVIORS + 2];
    const size_t own_events = SAGE_MAX_EVENT_TYPES - 2; // the core declares two
    for (unsigned i = 0; i < SAGE_MAX_EVENT_TYPES; i++) {
        snprintf(names[i], sizeof names[i], "n:%u", i);
        events[i].name = names[i];
        if (i <= SAGE_MAX_CLASSES) classes[i].name = names[i];
        if (i <= SAGE_MAX_BEHAVIORS)
            behaviors[i] =
                (sage_behavior){.name = names[i], .state = &sage_type_of_int32_t, .update = count_update};
        if (i < own_events) event_list[i] = &events[i];
        if (i < SAGE_MAX_CLASSES) class_list[i] = &classes[i];
        if (i < SAGE_MAX_BEHAVIORS) behavior_list[i] = &behaviors[i];
    }
    classes[SAGE_MAX_CLASSES - 1].behaviors = behavior_list;
    const sage_game game = {.name = "huge", .classes = class_list, .events = event_list};
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &game}, NULL);
    const sage_entity last = sage_sim_spawn(sim, names[SAGE_MAX_CLASSES - 1], NULL, NULL);
    assert_ok(sage_entity_after(last, 1, &events[own_events - 1]));
    assert_ok(sage_sim_step(sim));
    assert_int_equal(*(const int32_t *)sage_entity_get(last, &behaviors[SAGE_MAX_BEHAVIORS - 1]), 1);
    assert_int_equal(sage_bus_get_stats(sage_sim_bus(sim)).delivered, 1);
    sage_sim_destroy(sim);

    class_list[SAGE_MAX_CLASSES] = &classes[SAGE_MAX_CLASSES];
    assert_refused(&game, SAGE_ERROR_LIMIT, "1000");
    class_list[SAGE_MAX_CLASSES] = NULL;
    behavior_list[SAGE_MAX_BEHAVIORS] = &behaviors[SAGE_MAX_BEHAVIORS];
    assert_refused(&game, SAGE_ERROR_LIMIT, "64");
    behavior_list[SAGE_MAX_BEHAVIORS] = NULL;
    event_list[own_events] = &events[own_events];
    assert_refused(&game, SAGE_ERROR_LIMIT, "8192");
}

typedef enum { OFF, ON } Switch;
SAGE_ENUM(Switch, OFF, ON);
SAGE_MACHINE(lost, Switch, SAGE_TRANSITIONS({.from = OFF, .to = 7}));
SAGE_MACHINE(deaf, Switch, SAGE_TRANSITIONS({OFF, ON, .on = &(const sage_event_type){.name = "test:gong"}}));

TEST(a_machine_with_an_unknown_state_or_event_is_refused)
{
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&lost)), SAGE_ERROR_INVALID, "lost");
    assert_refused(WITH_CLASS(SAGE_BEHAVIORS(&deaf)), SAGE_ERROR_NOT_FOUND, "test:gong");
}

TEST(the_fingerprint_follows_fields_starting_state_tags_subscriptions_and_operations)
{
    const char *const ping[] = {"test:ping", NULL}, *const pong[] = {"test:pong", NULL};
    const uint64_t prints[] = {
        fingerprint_of(WITH_CLASS(.tags = NULL)),
        fingerprint_of(WITH_CLASS(SAGE_TAGS("red"))),
        fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_int32_t)),
        fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_uint32_t)),
        fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe)),
        fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .defaults = &(Probe){.value = 1})),
        fingerprint_of(WITH_BEHAVIOR(.state = &sage_type_of_Probe, .operations = probe_one.operations)),
        fingerprint_of(WITH_BEHAVIOR(.on_event = probe_one.on_event, .subscriptions = ping)),
        fingerprint_of(WITH_BEHAVIOR(.on_event = probe_one.on_event, .subscriptions = pong)),
    };
    for (size_t i = 0; i < SAGE_COUNT(prints); i++)
        for (size_t j = 0; j < i; j++) assert_int_not_equal(prints[i], prints[j]);
    assert_int_equal(fingerprint_of(WITH_CLASS(SAGE_TAGS("red"))), prints[1]);
}

PROBE_TEST(a_schema_lists_and_finds_its_declarations)
{
    const sage_schema *schema = sage_sim_schema(p->sim);
    const sage_class *pair = sage_schema_find_class(schema, "Pair");
    assert_ptr_equal(sage_schema_class_at(schema, 1), pair);
    assert_null(sage_schema_class_at(schema, 7));
    assert_null(sage_schema_find_class(schema, "test:ping"));
    assert_ptr_equal(sage_schema_event_at(schema, 1), &probe_pong);
    assert_ptr_equal(sage_schema_find_event(schema, "action:jump"), &probe_jump);
    assert_ptr_equal(sage_schema_find_event(schema, "sim:restored"), &sage_sim_restored);
    assert_string_equal(sage_schema_action_at(schema, 0)->action->label, "Jump");
    assert_int_equal(sage_schema_action_at(schema, 1)->action->kind, SAGE_ACTION_TWO_AXIS);
    assert_null(sage_schema_action_at(schema, 2));
    assert_int_equal(((const Probe *)sage_schema_starting_state(schema, pair, &probe_two))->value, 21);
    assert_null(sage_schema_starting_state(schema, pair, &probe_wide));
    assert_true(sage_class_has(pair, &probe_two) && !sage_class_has(pair, &probe_wide));

    const sage_behavior *behavior = NULL;
    sage_field field;
    sage_error error;
    assert_ok(sage_class_find_field(pair, "two.value", &behavior, &field, &error));
    assert_true(behavior == &probe_two && field.offset == offsetof(Probe, value));
    sage_class_find_field(pair, "three.value", &behavior, &field, &error);
    assert_error(&error, SAGE_ERROR_NOT_FOUND, "two");
}

int main(void)
{
    return suite_run();
}
