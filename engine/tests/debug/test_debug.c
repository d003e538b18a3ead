#include "../world/fixture.h"
#include "draw/canvas.h"

#include <sage/internal/engine.h>

#include <jansson.h>

typedef struct {
    fixture f;
    sage_debug *debug;
    double clock;
    char text[8192];
} workshop;

// Each reading is a millisecond after the last, so times are exact counts.
static double tick_clock(void *user)
{
    return ((workshop *)user)->clock += 1e-3;
}

static void look_down(sage_entity self, sage_none *state)
{
    (void)state;
    sage_hit hit;
    sage_physics_cast_ray(self.sim, (sage_ray){V(9, 5, 0), V(0, -1, 0), 20}, (sage_filter){0}, &hit, 1);
}

SAGE_BEHAVIOR(lookout, sage_none, SAGE_ON_UPDATE(look_down));
SAGE_CLASS(Lookout, SAGE_BEHAVIORS(&lookout));
SAGE_CLASS(Zone, SAGE_BEHAVIORS(&sage_node, &sage_trigger));

typedef struct {
    uint64_t words[8000];
} Ballast;
SAGE_STRUCT(Ballast, SAGE_ARRAY(words));

static sage_reply shift(sage_entity self, Ballast *state, const sage_event *event)
{
    (void)event;
    memset(state, (int)sage_sim_tick(self.sim), sizeof *state);
    return SAGE_PASS;
}
SAGE_BEHAVIOR(ballast, Ballast, SAGE_ON_EVENT(shift, "test:bell"));
SAGE_CLASS(Barge, SAGE_BEHAVIORS(&ballast));
SAGE_GAME(debugged, SAGE_CLASSES(&Lookout, &Zone, &Barge), SAGE_INCLUDES(&solid_game));

static sage_status greet(sage_engine *engine, void *user, const char *arguments, sage_error *reply)
{
    (void)engine, (void)user;
    return *arguments ? sage_error_set(reply, SAGE_OK, "hello, %s", arguments)
                      : sage_error_set(reply, SAGE_ERROR_INVALID, "greet whom?");
}

static const sage_command commands[] = {{"greet", "NAME", greet}, {0}};

static int open_workshop(void **state)
{
    workshop *w = *state = sage_allocate(NULL, 1, sizeof *w);
    begin_in_hall(&w->f, (sage_app){.game = &debugged, .commands = commands, .max_steps = 1000});
    w->debug = sage_debug_create(w->f.engine, &(sage_debug_desc){tick_clock, w, true}, NULL);
    return !w->debug;
}

static int close_workshop(void **state)
{
    workshop *w = *state;
    sage_debug_destroy(w->debug);
    end(&w->f);
    sage_free(NULL, w);
    return 0;
}

static void say(workshop *w, const char *line)
{
    if (sage_debug_run(w->debug, line)) fail_msg("%s: %s", line, sage_debug_error(w->debug)->message);
}

static const char *panel(workshop *w, sage_panel which)
{
    size_t count, used = 0;
    const sage_debug_row *rows = sage_debug_rows(w->debug, which, &count);
    w->text[0] = '\0';
    for (size_t i = 0; i < count && used < sizeof w->text; i++)
        used +=
            (size_t)snprintf(w->text + used, sizeof w->text - used, "%s=%s\n", rows[i].label, rows[i].value);
    return w->text;
}

static sage_entity named(const workshop *w, const char *id)
{
    return sage_sim_find_id(w->f.sim, id);
}

static void the_console_spawns_sets_calls_and_despawns(void **state)
{
    workshop *w = *state;
    say(w, "spawn Crate box node.position=1,2,3 \"body.mass= 4\"");
    assert_vec3(sage_node_position(named(w, "box")), 1, 2, 3);
    say(w, "set . body.gravity_scale 0");
    say(w, "call box add_impulse 8, 0, 0");
    assert_vec3(SAGE_GET(named(w, "box"), sage_body)->velocity, 2, 0, 0);
    say(w, "set Mover motion.buddy box");
    assert_int_equal(SAGE_GET(named(w, "hero"), motion)->buddy, named(w, "box").id);
    say(w, "get mover node.mesh");
    assert_contains(panel(w, SAGE_PANEL_CONSOLE), "=\"sphere\"\n");
    say(w, "disable hero motion");
    assert_false(sage_entity_is_enabled(named(w, "hero"), &motion));
    say(w, "select hero");
    assert_contains(panel(w, SAGE_PANEL_INSPECTOR), "(enabled)=false");
    say(w, "enable hero motion");
    assert_true(sage_entity_is_enabled(named(w, "hero"), &motion));
    say(w, "  DESPAWN Crate  ");
    assert_int_equal(named(w, "box").id, 0);
}

static void the_console_emits_steps_and_changes_level(void **state)
{
    workshop *w = *state;
    say(w, "emit test:ping 3");
    say(w, "send hero test:bell");
    say(w, "step 3");
    for (int frame = 0; frame < 6; frame++) run(&w->f, 5);
    assert_int_equal(sage_sim_tick(w->f.sim), 3);
    assert_int_equal(SAGE_GET(named(w, "hero"), motion)->pings, 1);
    assert_int_equal(SAGE_GET(named(w, "hero"), motion)->bells, 1);
    say(w, "resume");
    say(w, "speed 2");
    run(&w->f, 2);
    assert_int_equal(sage_sim_tick(w->f.sim), 7);
    say(w, "level cellar");
    assert_ok(settle(&w->f));
    assert_string_equal(sage_engine_level(w->f.engine), "cellar");
    say(w, "greet the world");
    assert_contains(panel(w, SAGE_PANEL_CONSOLE), "=hello, the world\n");
}

static void a_bad_line_names_its_fault_and_changes_nothing(void **state)
{
    workshop *w = *state;
    static const char *const lines[][2] = {
        {"dance", "no command \"dance\""},
        {"spawn Dragon", "no class \"Dragon\""},
        {"spawn Mover node.position=1,2,3 motion.speed=1", "no field \"speed\""},
        {"spawn Mover hero", "\"hero\" is in use"},
        {"set hero node.position 1, 2, nan", "position"},
        {"set hero node.position [1, 2", "cannot read"},
        {"set nobody node.glow 1", "\"nobody\""},
        {"set hero motion.pings many", "many"},
        {"call hero fly", "no operation \"fly\""},
        {"disable hero wings", "no behavior \"wings\""},
        {"emit test:ping", "needs a value"},
        {"emit test:bell 3", "takes no value"},
        {"show stats wings", "\"wings\" is not one of"},
        {"scrub 3", "timeline is empty"},
        {"step -1", "from 1 to"},
        {"greet", "greet whom?"},
    };
    const uint64_t hash = sage_sim_hash(w->f.sim);
    for (size_t i = 0; i < SAGE_COUNT(lines); i++) {
        assert_int_not_equal(sage_debug_run(w->debug, lines[i][0]), SAGE_OK);
        assert_contains(sage_debug_error(w->debug)->message, lines[i][1]);
    }
    char endless[SAGE_MAX_CONSOLE_LINE + 2] = {0};
    assert_status(sage_debug_run(w->debug, memset(endless, 'x', sizeof endless - 1)), SAGE_ERROR_LIMIT);
    assert_int_equal(sage_sim_hash(w->f.sim), hash);
    assert_int_equal(sage_bus_get_stats(sage_engine_bus(w->f.engine)).waiting, 0);
}

static void the_inspector_lists_entities_and_then_one_entitys_fields(void **state)
{
    workshop *w = *state;
    assert_string_equal(panel(w, SAGE_PANEL_INSPECTOR), "hero=\nguard=\n");
    assert_ok(sage_entity_after(named(w, "hero"), 9, &bell));
    size_t count;
    say(w, sage_debug_rows(w->debug, SAGE_PANEL_INSPECTOR, &count)->command);
    run(&w->f, 2);
    assert_contains(panel(w, SAGE_PANEL_INSPECTOR), "tags=mover\ntimer=test:bell in 7 ticks\n");
    assert_contains(w->text, "node.position=(2, 0, 0)\n");
    say(w, "despawn .");
    assert_string_equal(panel(w, SAGE_PANEL_INSPECTOR), "guard=\n");
}

static void the_event_log_keeps_what_its_filter_accepts(void **state)
{
    workshop *w = *state;
    say(w, "events TEST: -bell");
    say(w, "send hero test:ping 7");
    say(w, "emit test:bell");
    say(w, "emit game:paused");
    run(&w->f, 1);
    assert_string_equal(panel(w, SAGE_PANEL_EVENTS), "1 test:ping=console to hero 7\n");
}

static void the_timeline_scrubs_and_a_new_step_replaces_the_future(void **state)
{
    workshop *w = *state;
    say(w, "show timeline");
    run(&w->f, 5);
    say(w, "send hero test:bell");
    run(&w->f, 5);
    say(w, "scrub 3");
    assert_true(sage_engine_is_paused(w->f.engine));
    assert_vec3(sage_node_position(named(w, "hero")), 3, 0, 0);
    assert_string_equal(panel(w, SAGE_PANEL_TIMELINE), "tick 3=of 0 to 10\nhero node.position.x=2 -> 3\n");
    say(w, "watch bells");
    say(w, "scrub on");
    assert_string_equal(panel(w, SAGE_PANEL_TIMELINE),
                        "tick 6=of 0 to 10, watching bells\nhero motion.bells=0 -> 1\n");
    assert_status(sage_debug_run(w->debug, "scrub back"), SAGE_ERROR_NOT_FOUND);
    say(w, "scrub -2");
    say(w, "resume");
    run(&w->f, 1);
    assert_contains(panel(w, SAGE_PANEL_TIMELINE), "tick 5=of 0 to 5");
    run(&w->f, 700);
    assert_contains(panel(w, SAGE_PANEL_TIMELINE), "tick 705=of 105 to 705");
    say(w, "level cellar");
    assert_ok(settle(&w->f));
    assert_contains(panel(w, SAGE_PANEL_TIMELINE), "tick 0=of 0 to 0");
}

static void a_timeline_keeps_fewer_ticks_while_much_changes(void **state)
{
    workshop *w = *state;
    for (int i = 0; i < 512; i++) SAGE_SPAWN(w->f.sim, "Barge"); // 31 MiB
    say(w, "show timeline");
    run(&w->f, 12);
    const size_t before = w->f.heap.bytes;
    run(&w->f, 12);
    assert_true(w->f.heap.bytes - before < 1 << 20);
    for (int i = 0; i < 10; i++) {
        say(w, "emit test:bell");
        run(&w->f, 1);
    }
    assert_in_range(w->f.heap.bytes - before, 220 << 20, 257 << 20);
    assert_status(sage_debug_run(w->debug, "scrub 26"), SAGE_ERROR_NOT_FOUND);
    assert_contains(sage_debug_error(w->debug)->message, "ticks 27 to 34");
    say(w, "scrub 27");
    assert_vec3(sage_node_position(named(w, "hero")), 27, 0, 0);
}

static json_t *parse(sage_writer *writer)
{
    json_t *json = json_loadb((const char *)writer->data, writer->size, 0, NULL);
    sage_writer_free(writer);
    assert_non_null(json);
    return json;
}

static void time_is_charged_to_phases_and_behaviors_and_traced(void **state)
{
    workshop *w = *state;
    say(w, "spawn Mover");
    say(w, "spawn Crate");
    say(w, "show stats");
    say(w, "trace start");
    run(&w->f, 3);
    assert_contains(panel(w, SAGE_PANEL_STATS),
                    "physics=3.000 ms\nrender=1.000 ms\ntick=3\nentities=4\nnodes=4\nbodies=1\n");
    assert_contains(w->text, "motion=6.000 ms\n");

    sage_writer writer = {0};
    assert_ok(sage_debug_export_trace(w->debug, &writer));
    json_t *trace = parse(&writer), *event;
    test_trace names = {0};
    size_t i;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event)
        test_trace_add(&names, "%s:%s", json_string_value(json_object_get(event, "ph")),
                       json_string_value(json_object_get(event, "name")));
    assert_trace(&names, "X:physics X:step X:physics X:step X:physics X:step X:render X:frame C:motion");
    json_decref(trace);
}

static void the_report_carries_the_shown_panels_as_json(void **state)
{
    workshop *w = *state;
    assert_ok(SAGE_SET(SAGE_SPAWN(w->f.sim, "Plain"), sage_named, name, "<b>\"\xFF"));
    say(w, "show inspector timeline rays");
    run(&w->f, 4);
    sage_writer writer = {0};
    assert_ok(sg_debug_report(w->debug, &writer));
    json_t *report = parse(&writer);
    assert_int_equal(json_array_size(json_object_get(report, "shown")), 3);
    assert_int_equal(json_object_size(json_object_get(report, "panels")), 2);
    assert_int_equal(json_array_size(json_object_get(json_object_get(report, "panels"), "inspector")), 3);
    assert_int_equal(json_integer_value(json_object_get(json_object_get(report, "timeline"), "last")), 4);
    json_decref(report);
}

static size_t lines_drawn(workshop *w, const char *line)
{
    say(w, "hide colliders triggers rays");
    say(w, line);
    run(&w->f, 1);
    return sage_engine_canvas(w->f.engine)->list.line_end_count / 2;
}

static void shapes_and_rays_are_drawn_only_when_shown(void **state)
{
    workshop *w = *state;
    say(w, "spawn Crate");
    say(w, "spawn Crate");
    say(w, "spawn Zone");
    say(w, "spawn Lookout");
    assert_int_equal(lines_drawn(w, ""), 0);
    assert_int_equal(lines_drawn(w, "show colliders"), 24);
    assert_int_equal(lines_drawn(w, "show triggers"), 12);
    assert_int_equal(lines_drawn(w, "show rays"), 1);
}

// The far corner of the box around every line drawn.
static sage_vec3 reach_of_lines(const workshop *w)
{
    const sg_draw_list *list = &sage_engine_canvas(w->f.engine)->list;
    sage_vec3 most = {0};
    for (size_t i = 0; i < list->line_end_count; i++) {
        const sage_vec3 at = list->line_ends[i].position;
        most = V(fmaxf(most.x, at.x), fmaxf(most.y, at.y), fmaxf(most.z, at.z));
    }
    return most;
}

static void each_kind_of_shape_is_drawn_at_its_size(void **state)
{
    workshop *w = *state;
    static const sage_shape shapes[] = {SAGE_SPHERE(2), SAGE_CAPSULE(1, 5), SAGE_CYLINDER(3, 2)};
    for (size_t i = 0; i < SAGE_COUNT(shapes); i++) {
        const sage_entity zone = SAGE_SPAWN(w->f.sim, "Zone", SAGE_WITH(sage_trigger, shape, shapes[i]));
        assert_true(lines_drawn(w, "show triggers") > 48);
        assert_vec3(reach_of_lines(w), shapes[i].size.x / 2, shapes[i].size.y / 2, shapes[i].size.z / 2);
        assert_ok(sage_entity_despawn(zone));
    }
    rebuild(&w->f, scene_with_box(V(1, 0, 0), V(2, 4, 6)));
    assert_int_equal(lines_drawn(w, "show colliders"), 12);
    assert_vec3(reach_of_lines(w), 2, 2, 3);
}

static void the_console_lists_its_commands_and_the_entities_that_match(void **state)
{
    workshop *w = *state;
    say(w, "list -guard");
    assert_contains(panel(w, SAGE_PANEL_CONSOLE), " hero\n");
    assert_contains(w->text, "=1 in all");
    say(w, "help");
    assert_contains(panel(w, SAGE_PANEL_CONSOLE), "trace=start or stop\n");
    assert_contains(w->text, "greet=NAME\n");
}

static void tap(workshop *w, const char *key)
{
    assert_ok(sage_input_feed_control(sage_engine_input(w->f.engine), key, 1));
    assert_ok(sage_input_feed_control(sage_engine_input(w->f.engine), key, 0));
    run(&w->f, 0);
}

static void keys_open_the_console_and_type_into_it(void **state)
{
    workshop *w = *state;
    sage_input *input = sage_engine_input(w->f.engine);
    tap(w, "Backquote");
    assert_true(sage_input_is_typing(input));
    assert_ok(sage_input_feed(
        input, &(sage_device_event){.kind = SAGE_INPUT_TEXT, .text = "despawn guard\xC3\xA9"}));
    tap(w, "Backspace");
    tap(w, "Enter");
    assert_int_equal(named(w, "guard").id, 0);
    tap(w, "Escape");
    assert_false(sage_input_is_typing(input));

    // A text field of the game's keeps the key, and so its typing does not end with the console's.
    sage_input_set_typing(input, true);
    tap(w, "Backquote");
    tap(w, "Escape");
    assert_true(sage_input_is_typing(input));
}

static void stats_opened_in_mid_frame_count_whole_frames(void **state)
{
    workshop *w = *state;
    tap(w, "F1");
    run(&w->f, 0);
    assert_contains(panel(w, SAGE_PANEL_STATS), "render=1.000 ms");
}

static void click(workshop *w, float x, float y)
{
    assert_ok(sage_input_feed(sage_engine_input(w->f.engine),
                              &(sage_device_event){.kind = SAGE_INPUT_POINTER, .x = x, .y = y}));
    tap(w, "MouseLeft");
}

static void clicks_select_a_row_and_move_the_timeline(void **state)
{
    workshop *w = *state;
    say(w, "show inspector timeline");
    run(&w->f, 10);
    click(w, 1000, 20);
    assert_contains(panel(w, SAGE_PANEL_INSPECTOR), "node.position=");
    click(w, 958, 698);
    assert_int_equal(sage_sim_tick(w->f.sim), 5);
}

static void the_console_wraps_a_long_answer(void **state)
{
    workshop *w = *state;
    char line[200] = "greet";
    for (size_t i = 5; i + 1 < sizeof line; i++) line[i] = i % 5 ? 'W' : ' ';
    say(w, "show console");
    say(w, line);
    run(&w->f, 0);
    const sg_draw_list *list = &sage_engine_canvas(w->f.engine)->list;
    assert_true(list->quad_count > 300);
    // The console has the left half of the picture.
    for (uint32_t i = 0; i < list->quad_count; i++) assert_true(list->quads[i].center.x < 640);
}

static void note_lock(void *user, bool locked)
{
    *(bool *)user = locked;
}

SAGE_ACTION(shoot, "shoot");
SAGE_GAME(shooter, SAGE_EVENTS(&shoot));

static void the_inspector_borrows_the_mouse_and_gives_it_back(void **state)
{
    (void)state;
    workshop w = {0};
    bool locked = false;
    const sage_input_service service = {&locked, .lock_pointer = note_lock};
    const sage_platform platform = {.input = &service};
    const sage_binding bindings[] = {
        {.action = &shoot, .control = "MouseLeft"}, {.action = &shoot, .control = "Space"}, {0}};
    create_on(&w.f, (sage_app){.game = &shooter, .controls.bindings = bindings}, &platform);
    assert_ok(sage_engine_start(w.f.engine));
    w.debug = sage_debug_create(w.f.engine, &(sage_debug_desc){tick_clock, &w, true}, NULL);
    sage_input *input = sage_engine_input(w.f.engine);
    sage_input_lock_pointer(input, true);

    tap(&w, "F2");
    assert_false(locked);
    sage_input_lock_pointer(input, true);
    assert_false(locked);
    tap(&w, "MouseLeft");
    assert_false(sage_input_action(input, 0, &shoot).pressed);
    tap(&w, "Space");
    assert_true(sage_input_action(input, 0, &shoot).pressed);

    tap(&w, "F2");
    assert_true(locked);
    tap(&w, "MouseLeft");
    assert_true(sage_input_action(input, 0, &shoot).pressed);
    sage_debug_destroy(w.debug);
    end(&w.f);
}

static uint64_t play(workshop *w)
{
    say(w, "level hall");
    assert_ok(settle(&w->f));
    say(w, "spawn Crate");
    say(w, "spawn Lookout");
    for (int frame = 0; frame < 20; frame++) run(&w->f, 1.5);
    return sage_sim_hash(w->f.sim);
}

static void looking_never_changes_the_hash(void **state)
{
    workshop *w = *state;
    const uint64_t unobserved = play(w);
    say(w, "show stats inspector events timeline console colliders triggers rays");
    assert_int_equal(play(w), unobserved);
}

// False once the work was done with no allocation left to fail.
static bool debug_until_memory_fails(size_t nth, uint64_t expected_hash)
{
    workshop w = {0};
    begin_in_hall(&w.f, (sage_app){.game = &small_game});
    run(&w.f, 2); // from here on the game itself allocates nothing
    test_heap_fail_in(&w.f.heap, nth);
    sage_error error = {0};
    w.debug = sage_debug_create(w.f.engine, &(sage_debug_desc){tick_clock, &w, false}, &error);
    if (!w.debug) assert_status(error.status, SAGE_ERROR_MEMORY);
    static const char *const lines[] = {"show stats inspector events timeline console", "trace start",
                                        "select hero", "changes", "trace stop"};
    for (size_t i = 0; i < SAGE_COUNT(lines); i++) {
        const sage_status status = w.debug ? sage_debug_run(w.debug, lines[i]) : SAGE_OK;
        // A timeline that could not start is empty.
        if (status && status != SAGE_ERROR_NOT_FOUND) assert_status(status, SAGE_ERROR_MEMORY);
        assert_true(!status || w.f.heap.failures);
        sage_engine_frame(w.f.engine, STEP);
    }
    for (int trace = 0; w.debug && trace < 2; trace++) {
        sage_writer text = {.allocator = test_heap_allocator(&w.f.heap)};
        const sage_status status = (trace ? sage_debug_export_trace : sg_debug_report)(w.debug, &text);
        if (status) assert_status(status, SAGE_ERROR_MEMORY);
        if (!status) json_decref(parse(&text));
        sage_writer_free(&text);
    }
    assert_int_equal(sage_sim_hash(w.f.sim), expected_hash);
    sage_debug_destroy(w.debug);
    end(&w.f);
    return w.f.heap.failures != 0;
}

static void each_failed_allocation_of_the_tools_leaks_nothing_and_leaves_the_game_alone(void **state)
{
    (void)state;
    fixture alone = {0};
    begin_in_hall(&alone, (sage_app){.game = &small_game});
    run(&alone, 7);
    size_t nth = 1;
    while (debug_until_memory_fails(nth, sage_sim_hash(alone.sim))) nth++;
    assert_true(nth > 20);
    end(&alone);
}

#define IN_WORKSHOP(test) cmocka_unit_test_setup_teardown(test, open_workshop, close_workshop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORKSHOP(the_console_spawns_sets_calls_and_despawns),
        IN_WORKSHOP(the_console_emits_steps_and_changes_level),
        IN_WORKSHOP(a_bad_line_names_its_fault_and_changes_nothing),
        IN_WORKSHOP(the_inspector_lists_entities_and_then_one_entitys_fields),
        IN_WORKSHOP(the_event_log_keeps_what_its_filter_accepts),
        IN_WORKSHOP(the_timeline_scrubs_and_a_new_step_replaces_the_future),
        IN_WORKSHOP(a_timeline_keeps_fewer_ticks_while_much_changes),
        cmocka_unit_test(each_failed_allocation_of_the_tools_leaks_nothing_and_leaves_the_game_alone),
        IN_WORKSHOP(time_is_charged_to_phases_and_behaviors_and_traced),
        IN_WORKSHOP(the_report_carries_the_shown_panels_as_json),
        IN_WORKSHOP(shapes_and_rays_are_drawn_only_when_shown),
        IN_WORKSHOP(each_kind_of_shape_is_drawn_at_its_size),
        IN_WORKSHOP(the_console_lists_its_commands_and_the_entities_that_match),
        IN_WORKSHOP(keys_open_the_console_and_type_into_it),
        cmocka_unit_test(the_inspector_borrows_the_mouse_and_gives_it_back),
        IN_WORKSHOP(stats_opened_in_mid_frame_count_whole_frames),
        IN_WORKSHOP(clicks_select_a_row_and_move_the_timeline),
        IN_WORKSHOP(the_console_wraps_a_long_answer),
        IN_WORKSHOP(looking_never_changes_the_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
