// The engine as the client of a session.
#include "engine/engine.h"

#include "data/data.h"
#include "input/input.h"

#include <sage/internal/client.h>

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

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    const sage_client_desc *desc = &((sage_engine *)user)->match.desc.client;
    return desc->dial(desc->user, transport, error);
}

// Animation reads meshes, so the server's hashes need those that were carried from other levels.
static bool awaits_meshes(void *user)
{
    return sg_levels_await_meshes(user);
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

static sage_status prepare(sage_engine *engine, const sage_connect_desc *desc, sage_client_desc *own,
                           sage_error *error)
{
    if (check_connect(engine, desc, error)) return error->status;
    if (sg_data_hash_again(engine)) return (*error = engine->error).status;
    engine->match.desc = *desc;
    own->bus = engine->bus;
    own->on_phase = follow_phase;
    own->on_confirmed = follow_confirmed;
    own->dial = own->dial ? dial : NULL;
    own->user = engine;
    if (own->identity || !own->dial) return SAGE_OK;
    if (!desc->server) return sg_new_identity(&own->identity, error);
    own->shared_identity = true;
    return sg_remembered_identity(engine, desc->server, own->room, &own->identity, error);
}

sage_status sage_engine_connect(sage_engine *engine, const sage_connect_desc *desc)
{
    sage_error error;
    sage_client_desc own = desc->client;
    sage_client *client = NULL;
    if (!prepare(engine, desc, &own, &error))
        client = sage_client_create(&own, &error);
    else if (own.transport.close)
        own.transport.close(own.transport.user);
    if (!client) return sg_engine_raise(engine, error.status, "%s", error.message);

    sg_match *match = &engine->match;
    match->client = client;
    sg_client_hold_steps_while(client, awaits_meshes);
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

void sg_match_destroy(sage_engine *engine)
{
    sg_match *match = &engine->match;
    // The program may only be restarting, so the seat is not given up.
    const bool can_return = match->desc.client.dial && (match->desc.client.identity || match->desc.server);
    if (match->client && can_return) sage_client_close(match->client, SAGE_DROP_CLOSED, NULL);
    sage_client_destroy(match->client);
    match->client = NULL;
}

sage_client *sage_engine_client(const sage_engine *engine)
{
    return engine->match.client;
}

static void fetch_level(sage_engine *engine)
{
    sg_match *match = &engine->match;
    const sage_client_state state = sage_client_get_stats(match->client).state;
    match->has_played |= state == SAGE_CLIENT_PLAYING;
    if (state != SAGE_CLIENT_LOADING) return;
    const char *name = sage_client_level(match->client);
    const bool named = sg_levels_app_names(engine, name);
    const uint32_t serial = sg_client_level_serial(match->client);
    if (named && match->level_serial != serial) {
        match->level_serial = serial;
        // The server's state replaces what is carried, but its meshes then need no second load.
        if (!sg_levels_request(engine, name, (sg_activation){.carry = match->has_played, .unload_old = true}))
            return;
    } else if (engine->levels->next.level) {
        return;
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
