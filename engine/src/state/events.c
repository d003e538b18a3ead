// The events that the engine itself sends.
#include "state/engine.h"

SAGE_EVENT(sage_game_started, "game:started", sage_none);
SAGE_EVENT(sage_game_stopped, "game:stopped", sage_none);
SAGE_EVENT(sage_game_paused, "game:paused", sage_none);
SAGE_EVENT(sage_game_resumed, "game:resumed", sage_none);

SAGE_STRUCT(sage_replay_failure, message);
SAGE_EVENT(sage_replay_finished, "replay:finished", sage_none);
SAGE_EVENT(sage_replay_failed, "replay:failed", sage_replay_failure);

SAGE_STRUCT(sage_level_news, name, progress);
SAGE_STRUCT(sage_level_failure, name, message);
SAGE_STRUCT(sage_level_request, name, spawn_point);
SAGE_EVENT(sage_level_loading, "level:loading", sage_level_news);
SAGE_EVENT(sage_level_progress, "level:progress", sage_level_news);
SAGE_EVENT(sage_level_loaded, "level:loaded", sage_level_news);
SAGE_EVENT(sage_level_activated, "level:activated", sage_level_news);
SAGE_EVENT(sage_level_unloaded, "level:unloaded", sage_level_news);
SAGE_EVENT(sage_level_failed, "level:failed", sage_level_failure);
SAGE_EVENT(sage_level_requested, "level:requested", sage_level_request);

sage_status sg_engine_post(sage_engine *engine, const char *sender, const sage_event_type *type,
                           const void *payload)
{
    const sage_event event = {.type = type, .payload = payload, .sender_name = sender};
    return sage_bus_emit(engine->bus, &event) ? sg_engine_adopt(engine, sage_bus_error(engine->bus))
                                              : SAGE_OK;
}

void sg_engine_drain(sage_engine *engine)
{
    const sage_status status = sage_bus_drain(engine->bus);
    if (status) sg_engine_note_outcome(engine, status, sage_bus_error(engine->bus));
}

const sage_event_type *const sg_engine_events[] = {&sage_game_started,    &sage_game_stopped,
                                                   &sage_game_paused,     &sage_game_resumed,
                                                   &sage_replay_finished, &sage_replay_failed,
                                                   &sage_level_loading,   &sage_level_progress,
                                                   &sage_level_loaded,    &sage_level_activated,
                                                   &sage_level_unloaded,  &sage_level_failed,
                                                   &sage_level_requested, NULL};
