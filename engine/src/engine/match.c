// The engine as the client of a session.
#include "engine/engine.h"

#include "input/input.h"

#include <string.h>

static void follow_phase(void *user, sage_client_phase phase)
{
    sage_engine *engine = user;
    const sage_connect_desc *desc = &engine->match.desc;
    switch (phase) {
    case SAGE_CLIENT_BEFORE_ROLLBACK: sg_presentations_notify(engine, SG_BEFORE_ROLLBACK); break;
    case SAGE_CLIENT_AFTER_ROLLBACK: sg_presentations_notify(engine, SG_AFTER_ROLLBACK); break;
    case SAGE_CLIENT_BEFORE_STEP:
        sg_input_before_step(engine->input, 1, engine->match.client);
        sg_engine_begin_step(engine, true);
        break;
    case SAGE_CLIENT_AFTER_STEP:
        sg_engine_end_step(engine);
        engine->frame.steps++;
        sg_engine_run_step_callbacks(engine);
        break;
    }
    if (desc->client.on_phase) desc->client.on_phase(desc->client.user, phase);
}

static void follow_confirmed(void *user, uint64_t tick, uint64_t hash)
{
    const sage_client_desc *desc = &((sage_engine *)user)->match.desc.client;
    if (desc->on_confirmed) desc->on_confirmed(desc->user, tick, hash);
}

static sage_status check_connect(const sage_engine *engine, const sage_connect_desc *desc, sage_error *error)
{
    if (engine->match.client)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "the engine is connected already: disconnect first");
    if (!isfinite(desc->smoothing_seconds) || !(desc->snap_distance >= 0))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "smoothing_seconds must be finite, and snap_distance not negative");
    return SAGE_OK;
}

// Input sends the client only changes, so it must be told once which actions are already held.
static void pass_held_actions(sage_engine *engine)
{
    const sage_event_type *action;
    for (size_t i = 0; (action = sage_schema_action_at(engine->schema, i)); i++) {
        const sage_action_state held = sage_input_action(engine->input, 0, action);
        sage_client_set_action(engine->match.client, action,
                               (sage_action_value){.x = held.x, .y = held.y, .down = held.down});
    }
}

sage_status sage_engine_connect(sage_engine *engine, const sage_connect_desc *desc)
{
    sage_error error;
    sage_client_desc own = desc->client;
    own.bus = engine->bus;
    own.on_phase = follow_phase;
    own.on_confirmed = follow_confirmed;
    own.user = engine;
    sage_client *client = NULL;
    if (!check_connect(engine, desc, &error))
        client = sage_client_create(&own, &error);
    else if (own.transport.close)
        own.transport.close(own.transport.user);
    if (!client) return sg_engine_raise(engine, error.status, "%s", error.message);

    sg_match *match = &engine->match;
    *match = (sg_match){.client = client, .desc = *desc};
    if (desc->smoothing_seconds == 0) match->desc.smoothing_seconds = SAGE_DEFAULT_SMOOTHING_SECONDS;
    if (desc->snap_distance == 0) match->desc.snap_distance = SAGE_DEFAULT_SNAP_DISTANCE;
    engine->rewind.wanted = false;
    sg_rewind_clear(&engine->rewind);
    pass_held_actions(engine);
    return SAGE_OK;
}

sage_status sage_engine_disconnect(sage_engine *engine)
{
    if (engine->match.advancing || sg_bus_is_busy(engine->bus))
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED,
                               "disconnecting is refused inside an event or step callback");
    sage_client_destroy(engine->match.client);
    engine->match = (sg_match){0};
    sg_presentations_notify(engine, SG_DISCONNECTED);
    return SAGE_OK;
}

sage_client *sage_engine_client(const sage_engine *engine)
{
    return engine->match.client;
}

// A name with no config is a path, and a server must not choose which of a player's files are opened.
static void fetch_level(sage_engine *engine)
{
    sg_match *match = &engine->match;
    if (sage_client_get_stats(match->client).state != SAGE_CLIENT_LOADING) {
        match->level_requested = false;
        return;
    }
    if (engine->levels->next.level) return;
    const char *name = sage_client_level(match->client);
    const char *first = engine->app.first_level;
    const bool named = sg_levels_has_config(engine->levels, name) || (first && strcmp(first, name) == 0);
    if (named && !match->level_requested) {
        match->level_requested = true;
        if (!sg_levels_request(engine, name, (sg_activation){.unload_old = true})) return;
    }
    sage_error error;
    sage_error_set(&error, SAGE_ERROR_MISMATCH, "the server's level \"%.200s\" %s", name,
                   named ? "could not be loaded" : "is not one of this game's");
    sage_client_close(match->client, named ? SAGE_DROP_FAILED : SAGE_DROP_VERSION, error.message);
}

void sg_match_frame(sage_engine *engine, double elapsed)
{
    sg_match *match = &engine->match;
    sage_advance advance;
    match->advancing = true;
    if (sage_client_advance(match->client, elapsed, &advance))
        sg_engine_note(engine, sage_client_error(match->client));
    match->advancing = false;
    if (sage_client_get_stats(match->client).state != SAGE_CLIENT_PLAYING)
        sg_input_drop_motion(engine->input);
    engine->frame.fraction = advance.fraction;
    engine->clock.fraction = advance.fraction;
    fetch_level(engine);
}
