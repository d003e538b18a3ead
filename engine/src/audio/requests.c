// The simulation's side of sound: it only ever asks, by an event or by its state.
#include "audio/state.h"

#include <sage/declare.h>
#include <sage/internal/hosting.h>
#include <sage/node.h>

#include <stdio.h>
#include <string.h>

static SAGE_STRUCT(sage_sound_request, path, channel, volume, pitch, fade_in, min_distance, max_distance,
                   priority, position, positional, follows, stream, tick);
SAGE_EVENT(sg_sound_played, "sound:play", sage_sound_request);
SAGE_EVENT(sg_sound_sustained, "sound:sustain", sage_sound_request);
SAGE_GAME(sg_audio_game, .library = true, SAGE_EVENTS(&sg_sound_played, &sg_sound_sustained));

sage_status sg_sound_check_number(const char *name, float value, float low, float high, sage_error *error)
{
    if (value >= low && value <= high) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "%s must be from %g to %g, not %g", name, (double)low,
                          (double)high, (double)value);
}

static sage_status check_settings(const sage_sound_desc *desc, sage_error *error)
{
    if (desc->channel && strlen(desc->channel) >= SAGE_CHANNEL_NAME_SIZE) {
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a channel's name can have %d bytes",
                              SAGE_CHANNEL_NAME_SIZE - 1);
    }
    if (sg_sound_check_number("volume", desc->volume < 0 ? 0 : desc->volume, 0, SG_MAX_VOLUME, error) ||
        sg_sound_check_number("pitch", desc->pitch == 0 ? 1 : desc->pitch, SG_MIN_PITCH, SG_MAX_PITCH,
                              error) ||
        sg_sound_check_number("a fade", desc->fade_in, 0, SG_MAX_SPAN, error) ||
        sg_sound_check_number("min_distance", desc->min_distance, 0, SG_MAX_SPAN, error) ||
        sg_sound_check_number("max_distance", desc->max_distance, 0, SG_MAX_SPAN, error)) {
        return SAGE_ERROR_INVALID;
    }
    if ((unsigned)desc->place > SAGE_SOUND_EVERYWHERE || !sage_vec3_is_finite(desc->position)) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "its place is unknown or its position not finite");
    }
    return SAGE_OK;
}

sage_status sg_sound_check(const sage_sound_desc *desc, sage_error *error)
{
    if (!desc || !desc->path || !desc->path[0])
        return sage_error_set(error, SAGE_ERROR_INVALID, "a sound needs a path");
    const sage_status status = check_settings(desc, error);
    return status ? sage_error_set(error, status, "the sound %s: %s", desc->path, error->message) : SAGE_OK;
}

static sage_status request(sage_entity self, const sage_event_type *type, const sage_sound_desc *desc)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    sage_error error;
    if (sg_sound_check(desc, &error)) return sg_sim_raise(self.sim, error.status, "%s", error.message);
    if (strlen(desc->path) >= SAGE_SOUND_PATH_SIZE) {
        return sg_sim_raise(self.sim, SAGE_ERROR_LIMIT, "an entity's sound can have a path of %d bytes: %s",
                            SAGE_SOUND_PATH_SIZE - 1, desc->path);
    }
    if (desc->while_paused || (desc->loop && type == &sg_sound_played)) {
        return sg_sim_raise(self.sim, SAGE_ERROR_INVALID,
                            "the sound %s: an entity's sounds pause with the game, and loop through "
                            "sage_entity_sustain or the sound behavior",
                            desc->path);
    }
    const bool follows = desc->place == SAGE_SOUND_AT_ENTITY && sage_entity_get(self, &sage_node);
    sage_sound_request payload = {.volume = desc->volume,
                                  .pitch = desc->pitch,
                                  .fade_in = desc->fade_in,
                                  .min_distance = desc->min_distance,
                                  .max_distance = desc->max_distance,
                                  .priority = desc->priority,
                                  .position = follows ? sage_node_position(self) : desc->position,
                                  .positional = follows || desc->place == SAGE_SOUND_AT_POSITION,
                                  .follows = follows,
                                  .stream = desc->stream,
                                  .tick = sage_sim_tick(self.sim)};
    snprintf(payload.path, sizeof payload.path, "%s", desc->path);
    snprintf(payload.channel, sizeof payload.channel, "%s", desc->channel ? desc->channel : "");
    return sage_entity_emit(self, type, &payload);
}

sage_status sage_entity_play(sage_entity self, const sage_sound_desc *sound)
{
    return request(self, &sg_sound_played, sound);
}

sage_status sage_entity_sustain(sage_entity self, const sage_sound_desc *sound)
{
    return request(self, &sg_sound_sustained, sound);
}

sage_sound_desc sg_sound_of_behavior(const sage_sound_state *state)
{
    return (sage_sound_desc){.path = state->path,
                             .channel = state->channel,
                             .volume = sage_volume(state->volume),
                             .pitch = state->pitch,
                             .fade_in = state->fade,
                             .priority = state->priority,
                             .min_distance = state->min_distance,
                             .max_distance = state->max_distance,
                             .stream = state->stream,
                             .loop = state->loop};
}

static void check_spawn(sage_entity self, sage_sound_state *state)
{
    const sage_sound_desc desc = sg_sound_of_behavior(state);
    sage_error error;
    if (check_settings(&desc, &error))
        sage_entity_fail_with(self, SAGE_ERROR_INVALID, "sound: %s", error.message);
}

static void check_write(sage_entity self, sage_sound_state *state, const sage_sound_state *before)
{
    (void)before;
    check_spawn(self, state);
}

// Having this hook allows the switch. The audio reads it in each frame, so that it follows a rollback too.
static void allow_switch(sage_entity self, sage_sound_state *state, bool enabled)
{
    (void)self, (void)state, (void)enabled;
}

static SAGE_STRUCT(sage_sound_state, path, channel, volume, pitch, min_distance, max_distance, fade, priority,
                   playing, loop, stream);
SAGE_BEHAVIOR_AS(sage_sound, "sound", sage_sound_state, SAGE_LIBRARY_,
                 SAGE_DEFAULTS(.volume = 1, .pitch = 1, .playing = true, .loop = true),
                 SAGE_ON_SPAWN(check_spawn), SAGE_ON_WRITE(check_write), SAGE_ON_SWITCH(allow_switch));
