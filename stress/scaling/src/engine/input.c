// Bindings, and the device events that pass through them.
#include "scaling.h"

#include <sage/sage.h>

SAGE_ACTION(fire, "fire");
static SAGE_GAME(input_game, SAGE_EVENTS(&fire));

static sage_engine *start_engine(void)
{
    sage_engine *engine = sage_engine_create(&(sage_app){.game = &input_game}, NULL, NULL);
    SCALING_REQUIRE(engine && !sage_engine_start(engine));
    return engine;
}

static void bind_space(sage_input *input)
{
    SCALING_REQUIRE(!sage_input_bind(input, &(sage_binding){.action = &fire, .control = "Space"}));
}

static void tap_space(sage_engine *engine, size_t times)
{
    sage_input *input = sage_engine_input(engine);
    for (size_t i = 0; i < times; i++)
        SCALING_REQUIRE(!sage_input_feed_control(input, "Space", 1) &&
                        !sage_input_feed_control(input, "Space", 0));
    SCALING_REQUIRE(!sage_engine_frame(engine, 0) && sage_input_action(input, 0, &fire).pressed);
}

static void bindings_added_stored_and_used(scaling_watch *watch, size_t n)
{
    sage_engine *engine = start_engine();
    sage_input *input = sage_engine_input(engine);
    sage_writer json = {0};
    scaling_start(watch);
    for (size_t i = 0; i < n; i++) bind_space(input);
    SCALING_REQUIRE(!sage_input_export_bindings(input, &json) &&
                    !sage_input_import_bindings(input, (const char *)json.data, json.size));
    tap_space(engine, 10);
    scaling_stop(watch);
    sage_writer_free(&json);
    sage_engine_destroy(engine);
}

static void device_events_in_one_frame(scaling_watch *watch, size_t n)
{
    sage_engine *engine = start_engine();
    bind_space(sage_engine_input(engine));
    scaling_start(watch);
    tap_space(engine, n);
    scaling_stop(watch);
    sage_engine_destroy(engine);
}

static const scaling_check checks[] = {
    SCALING_CHECK_AT(bindings_added_stored_and_used, SAGE_MAX_BINDINGS / SCALING_FACTOR),
    SCALING_CHECK(device_events_in_one_frame),
};

const scaling_suite scaling_input_suite = {checks, SAGE_COUNT(checks)};
