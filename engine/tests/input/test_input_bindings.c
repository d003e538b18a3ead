#include "rig.h"

static bool azerty(void *user, const char *control, sage_label *label)
{
    (void)user;
    const char *text = strcmp(control, "KeyW") == 0 ? "Z" : strcmp(control, "KeyA") == 0 ? "Q" : NULL;
    if (text) snprintf(label->text, sizeof label->text, "%s", text);
    return text != NULL;
}

static void prompts_follow_the_layout_and_the_device(void **state)
{
    (void)state;
    rig r;
    rig_open_with(
        &r,
        (sage_controls){BINDINGS(WASD(NULL), BIND(move, "PadLeftStick"), BIND(jump, "PadSouth"),
                                 BIND(jump, "Space"), BIND(jump, "Enter", .player = 1), BIND(gas, "ArrowUp"),
                                 BIND(gas, "ArrowDown", .direction = SAGE_DIRECTION_LEFT))},
        &(sage_input_service){.label_key = azerty});
    press(&r, "KeyW");
    assert_frame(&r, "move(0,1)");
    assert_string_equal(sage_input_label(r.input, "KeyW").text, "Z");
    assert_string_equal(sage_input_prompt(r.input, 0, &move).text, "ZQSD");
    assert_string_equal(sage_input_prompt(r.input, 0, &jump).text, "Space");
    assert_string_equal(sage_input_prompt(r.input, 1, &jump).text, "Enter");
    assert_string_equal(sage_input_prompt(r.input, 0, &back).text, "");
    plug(&r, 0);
    press(&r, "PadEast");
    rig_frame(&r, 1);
    assert_string_equal(sage_input_prompt(r.input, 0, &move).text, "Left Stick");
    assert_string_equal(sage_input_prompt(r.input, 0, &jump).text, "A");
    assert_string_equal(sage_input_prompt(r.input, 0, &gas).text, "Down/Up");
    rig_close(&r);
}

static void a_gamepads_buttons_are_labelled_as_its_maker_marks_them(void **state)
{
    (void)state;
    static const struct {
        const char *name, *south, *trigger;
    } pads[] = {
        {"PS5 Controller", "Cross", "R2"},
        {"Xbox Wireless Controller (STANDARD GAMEPAD Vendor: 045e Product", "A", "RT"},
        {"Nintendo Switch Pro Controller", "B", "ZR"},
        {"Wireless Controller (STANDARD GAMEPAD Vendor: 054c Product: 09c", "Cross", "R2"},
        {"057e-2009-Pro Controller", "B", "ZR"},
        {"Logitech F310", "A", "RT"},
    };
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "PadSouth")));
    for (int32_t i = 0; i < (int32_t)SAGE_COUNT(pads); i++) {
        sage_device_event added = {.kind = SAGE_INPUT_GAMEPAD_ADDED, .id = i};
        snprintf(added.text, sizeof added.text, "%s", pads[i].name);
        assert_ok(sage_input_feed(r.input, &added));
        feed(&r, .control = "PadNorth", .id = i, .x = 1);
        rig_frame(&r, 1);
        assert_string_equal(sage_input_prompt(r.input, 0, &jump).text, pads[i].south);
        assert_string_equal(sage_input_prompt(r.input, 1, &jump).text, "A");
        assert_string_equal(sage_input_label(r.input, "PadRightTrigger").text, pads[i].trigger);
        char news[32];
        snprintf(news, sizeof news, "+pad%d@0 gamepad@0", i);
        assert_trace(&r.news, news);
    }
    rig_close(&r);
}

static void a_bad_binding_is_named_and_changes_nothing(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space")));
    const sage_event_type fly = {.name = "action:fly"};
    const struct {
        sage_binding binding;
        sage_status status;
        const char *message;
    } cases[] = {
        {BIND(jump, "W"), SAGE_ERROR_NOT_FOUND, "action:jump is bound to \"W\""},
        {BIND(fly, "KeyF"), SAGE_ERROR_NOT_FOUND, "action:fly"},
        {BIND(jump, "KeyF", .context = "shop"), SAGE_ERROR_NOT_FOUND, "shop"},
        {BIND(gas, "PadLeftStick"), SAGE_ERROR_INVALID, "one axis"},
        {BIND(move, "PadLeftStick", .dead_zone = 1), SAGE_ERROR_INVALID, "dead_zone"},
        {BIND(move, "PadLeftStick", .scale = NAN), SAGE_ERROR_INVALID, "number"},
        {BIND(move, "PadLeftStick", .min = 1), SAGE_ERROR_INVALID, "min"},
        {BIND(move, "KeyW", .edge = SAGE_EDGE_PRESS), SAGE_ERROR_INVALID, "edge"},
        {BIND(jump, "KeyW", .threshold = 2), SAGE_ERROR_INVALID, "threshold"},
        {BIND(jump, "KeyW", .player = SAGE_MAX_PLAYERS), SAGE_ERROR_INVALID, "player"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_status(sage_input_bind(r.input, &cases[i].binding), cases[i].status);
        assert_contains(sage_input_error(r.input)->message, cases[i].message);
    }
    assert_status(sage_input_rebind(r.input, 0, "Spacebar"), SAGE_ERROR_NOT_FOUND);
    assert_status(sage_input_unbind(r.input, 1), SAGE_ERROR_NOT_FOUND);
    assert_string_equal(sage_input_binding_at(r.input, 0)->control, "Space");
    assert_null(sage_input_binding_at(r.input, 1));
    rig_close(&r);
}

static void a_capture_swallows_input_and_reports_conflicts(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), BIND(back, "KeyB"), BIND(jump, "PadSouth")));
    plug(&r, 0);
    assert_ok(sage_input_capture(r.input, 0));
    press(&r, "PadSouth");
    feed(&r, .kind = SAGE_INPUT_MOTION, .x = 100);
    assert_frame(&r, "");
    assert_true(sage_input_is_capturing(r.input));
    press(&r, "KeyB");
    assert_frame(&r, "");
    assert_trace(&r.news, "+pad0@0 gamepad@0 keyboard@0 0=KeyB!1");
    size_t other = 0;
    assert_int_equal(sage_input_conflicts(r.input, 0, "KeyB", &other, 1), 1);
    assert_int_equal(other, 1);
    assert_ok(sage_input_rebind(r.input, 0, "KeyB"));
    assert_ok(sage_input_rebind(r.input, other, "Space"));
    assert_frame(&r, "");
    release(&r, "KeyB");
    press(&r, "KeyB");
    press(&r, "Space");
    assert_frame(&r, "+jump +back");
    rig_close(&r);
}

static void a_finger_cancels_the_capture_of_a_key_and_is_no_tap(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), BIND(jump, "TouchTap")));
    assert_ok(sage_input_capture(r.input, 0));
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 1, .x = 0.9F);
    assert_frame(&r, "");
    assert_false(sage_input_is_capturing(r.input));
    feed(&r, .kind = SAGE_INPUT_TOUCH_END, .id = 1);
    assert_frame(&r, "");
    assert_trace(&r.news, "touch@0 0=!0");

    assert_ok(sage_input_capture(r.input, 1));
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 1, .x = 0.9F);
    assert_frame(&r, "");
    assert_trace(&r.news, "1=Touch!0");
    rig_close(&r);
}

static void a_capture_takes_like_for_like_and_escape_cancels(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "PadSouth"), BIND(move, "PadLeftStick"), BIND(gas, "PadLeftStickX"),
                          BIND(back, "Escape")));
    plug(&r, 0);
    press(&r, "PadNorth");
    rig_frame(&r, 1);
    assert_trace(&r.news, "+pad0@0 gamepad@0");
    for (size_t i = 0; i < 3; i++) {
        assert_ok(sage_input_capture(r.input, i));
        if (i) press(&r, "PadWest");
        feed(&r, .control = "PadLeftStickX", .x = 0.3F);
        feed(&r, .control = "PadRightStickY", .x = -1);
        release(&r, "PadRightStick");
        release(&r, "PadLeftStick");
        release(&r, "PadWest");
        rig_frame(&r, 1);
    }
    assert_trace(&r.news, "0=PadRightStickDown!0 1=PadRightStick!0 2=PadRightStickY!0");
    r.actions = (test_trace){0};
    assert_ok(sage_input_capture(r.input, 0));
    press(&r, "Escape");
    assert_frame(&r, "");
    assert_trace(&r.news, "keyboard@0 0=!0");
    rig_close(&r);
}

static void conflicts_are_bindings_that_would_fire_together(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, CONTEXTS({.name = "play"}, {.name = "menu"}),
             BINDINGS(BIND(jump, "Space", .context = "play"), BIND(back, "KeyB", .context = "menu"),
                      BIND(back, "Escape"), BIND(gas, "PadLeftStickX", .context = "play")));
    assert_int_equal(sage_input_conflicts(r.input, 0, "Space", NULL, 0), 0);
    assert_int_equal(sage_input_conflicts(r.input, 0, "KeyB", NULL, 0), 0);
    assert_int_equal(sage_input_conflicts(r.input, 0, "Escape", NULL, 0), 1);
    assert_int_equal(sage_input_conflicts(r.input, 0, "PadLeftStickLeft", NULL, 0), 1);
    assert_int_equal(sage_input_conflicts(r.input, 0, "PadLeftStickUp", NULL, 0), 0);
    rig_close(&r);
}

static sage_status import(rig *r, const char *text)
{
    return sage_input_import_bindings(r->input, text, strlen(text));
}

#define FILE_OF(bindings) "{\"format\": \"sage-bindings\", \"version\": 1, \"bindings\": [" bindings "]}"

static void exported_bindings_come_back_whole(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, CONTEXTS({.name = "play"}), BINDINGS(BIND(jump, "Space"), BIND(back, "KeyB")));
    const sage_binding full =
        BIND(move, "PadLeftTrigger", .context = "play", .direction = SAGE_DIRECTION_DOWN,
             .kind = SAGE_BIND_TRIGGER, .edge = SAGE_EDGE_RELEASE, .threshold = 0.2F, .dead_zone = 1 / 3.0F,
             .scale = -2, .invert_x = true, .invert_y = true, .min = -0.5F, .max = 0.25F, .player = 2);
    assert_ok(sage_input_unbind(r.input, 0));
    assert_ok(sage_input_bind(r.input, &full));
    sage_writer text = {0};
    assert_ok(sage_input_export_bindings(r.input, &text));
    assert_ok(sage_input_reset_bindings(r.input));
    assert_ptr_equal(sage_input_binding_at(r.input, 0)->action, &jump);

    assert_ok(sage_input_import_bindings(r.input, (const char *)text.data, text.size));
    assert_ptr_equal(sage_input_binding_at(r.input, 0)->action, &back);
    assert_null(sage_input_binding_at(r.input, 2));
    const sage_binding *got = sage_input_binding_at(r.input, 1);
    assert_string_equal(got->context, "play");
    assert_true(got->direction == full.direction && got->kind == full.kind && got->edge == full.edge);
    assert_true(got->threshold == full.threshold && got->dead_zone == full.dead_zone && got->scale == -2);
    assert_true(got->invert_x && got->invert_y && got->min == full.min && got->max == full.max &&
                got->player == 2);
    sage_write_u8(&text, 0);
    assert_contains((const char *)text.data, "\"threshold\": 0.2,");
    sage_writer_free(&text);
    rig_close(&r);
}

static void an_old_file_meets_a_game_with_other_actions(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), BIND(back, "KeyB")));
    assert_ok(import(
        &r, "\xEF\xBB\xBF" FILE_OF("{\"action\": \"fly\", \"control\": \"KeyF\"},\r\n"
                                   "{\"action\": \" Jump\", \"control\": \"keyj \", \"kind\": \"Toggle\"}")));
    assert_int_equal(r.log.warnings, 1);
    assert_contains(r.log.last, "\"fly\"");
    press(&r, "Space");
    press(&r, "KeyB");
    press(&r, "KeyJ");
    release(&r, "KeyJ");
    assert_frame(&r, "+back +jump");
    rig_close(&r);
}

static void a_bad_file_is_explained_and_changes_nothing(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space")));
#define JUMP_WITH(more) \
    FILE_OF("{\"action\": \"jump\", \"control\": \"KeyJ\"}, {\"action\": \"jump\"" more "}")
    const struct {
        const char *text;
        sage_status status;
        const char *message;
    } cases[] = {
        {"", SAGE_ERROR_CORRUPT, "line 1"},
        {"[]", SAGE_ERROR_CORRUPT, "\"format\""},
        {"{\"format\": \"sage-bindings\", \"version\": 2}", SAGE_ERROR_MISMATCH, "version 2"},
        {"{\"format\": \"sage-bindings\", \"version\": 1}", SAGE_ERROR_CORRUPT, "\"bindings\""},
        {JUMP_WITH(""), SAGE_ERROR_CORRUPT, "binding 2: it needs"},
        {JUMP_WITH(", \"control\": \"J\""), SAGE_ERROR_NOT_FOUND, "\"J\""},
        {JUMP_WITH(", \"control\": 5"), SAGE_ERROR_CORRUPT, "\"control\" must be a string"},
        {JUMP_WITH(", \"treshold\": 1"), SAGE_ERROR_CORRUPT, "\"treshold\""},
        {JUMP_WITH(", \"edge\": \"up\""), SAGE_ERROR_CORRUPT, "both, press or release"},
        {JUMP_WITH(", \"player\": 300"), SAGE_ERROR_CORRUPT, "\"player\""},
        {JUMP_WITH(", \"control\": \"KeyK\", \"scale\": 1e300"), SAGE_ERROR_INVALID, "number"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_status(import(&r, cases[i].text), cases[i].status);
        assert_contains(sage_input_error(r.input)->message, cases[i].message);
    }
    test_heap_fail_in(&r.heap, 1);
    assert_status(import(&r, FILE_OF("")), SAGE_ERROR_MEMORY);
    press(&r, "Space");
    assert_frame(&r, "+jump");
    rig_close(&r);
}

static void creation_fails_cleanly_at_each_allocation(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 0);
    sage_input *input = NULL;
    test_heap heap = {0};
    const sg_input_desc desc = {.bus = sage_sim_bus(r.sim),
                                .controls = {BINDINGS(WASD(NULL))},
                                .allocator = test_heap_allocator(&heap)};
    for (size_t nth = 1; !input; nth++) {
        sage_error error;
        assert_int_equal(heap.blocks, 0);
        test_heap_fail_in(&heap, nth);
        input = sg_input_create(&desc, &error);
        if (!input) assert_status(error.status, SAGE_ERROR_MEMORY);
    }
    assert_true(heap.failures >= 3);
    sg_input_destroy(input);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prompts_follow_the_layout_and_the_device),
        cmocka_unit_test(a_gamepads_buttons_are_labelled_as_its_maker_marks_them),
        cmocka_unit_test(a_bad_binding_is_named_and_changes_nothing),
        cmocka_unit_test(a_capture_swallows_input_and_reports_conflicts),
        cmocka_unit_test(a_finger_cancels_the_capture_of_a_key_and_is_no_tap),
        cmocka_unit_test(a_capture_takes_like_for_like_and_escape_cancels),
        cmocka_unit_test(conflicts_are_bindings_that_would_fire_together),
        cmocka_unit_test(exported_bindings_come_back_whole),
        cmocka_unit_test(an_old_file_meets_a_game_with_other_actions),
        cmocka_unit_test(a_bad_file_is_explained_and_changes_nothing),
        cmocka_unit_test(creation_fails_cleanly_at_each_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
