// The audio object: its life, its list of sounds, and channels.
#include "audio/state.h"
#include "state/engine.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_MIN_DISTANCE 3.0F
#define DEFAULT_MAX_TO_MIN 20.0F

static void *create(sage_engine *engine, sage_error *error)
{
    const sage_allocator *allocator = &engine->app.allocator;
    sage_audio *audio = sage_allocate(allocator, 1, sizeof *audio);
    if (!audio) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for audio");
        return NULL;
    }
    audio->engine = engine;
    audio->allocator = *allocator;
    audio->logger = engine->app.logger;
    audio->channels[audio->channel_count++] = (sg_channel){.name = SAGE_MASTER_CHANNEL, .volume = 1};
    // With no device it still follows the game, so that a test reports a missing file too.
    if (engine->platform.audio) audio->service = *engine->platform.audio;
    sage_bus *bus = sage_engine_bus(engine);
    const char *const subscriptions[] = {sg_sound_played.name, sg_sound_sustained.name,
                                         sage_sim_restored.name, NULL};
    audio->subscription =
        sage_bus_register(bus, &(sage_subscriber){"sage-audio", sg_audio_receive, audio, subscriptions});
    if (audio->subscription.bus) return audio;
    sage_error_set(error, sage_bus_error(bus)->status, "%s", sage_bus_error(bus)->message);
    sage_free(allocator, audio);
    return NULL;
}

static void destroy(void *state)
{
    sage_audio *audio = state;
    sage_token_teardown(audio->subscription);
    for (size_t i = 0; i < audio->count; i++) {
        if (audio->sounds[i].voice) audio->service.stop(audio->service.user, audio->sounds[i].voice);
    }
    for (sg_clip *clip = audio->clips; clip; clip = clip->next) {
        clip->users = 0;
        clip->unwanted = true;
    }
    sg_clips_update(audio);
    const sage_allocator allocator = audio->allocator;
    sage_free(&allocator, audio->sounds);
    sage_free(&allocator, audio->ranked);
    sage_free(&allocator, audio->shots.items);
    sage_free(&allocator, audio);
}

static void notify(void *state, sg_notification what)
{
    sage_audio *audio = state;
    if (what == SG_SIM_CHANGED) sg_audio_sim_changed(audio);
    if (what == SG_FRAME_UPDATE) sg_audio_update(audio, audio->engine->frame.elapsed);
}

const sg_presentation sg_audio_presentation = {create, notify, destroy};

sage_audio *sage_engine_audio(const sage_engine *engine)
{
    return sg_presentation_state(engine, &sg_audio_presentation);
}

const sage_error *sage_audio_error(const sage_audio *audio)
{
    return &audio->error;
}

sage_status sg_audio_report(sage_audio *audio)
{
    sage_log(&audio->logger, SAGE_LOG_ERROR, audio->error.status, "%s", audio->error.message);
    return audio->error.status;
}

static sage_status check(sage_audio *audio, const char *name, float value, float low, float high)
{
    return sg_sound_check_number(name, value, low, high, &audio->error) ? sg_audio_report(audio) : SAGE_OK;
}

// ---- Channels ----

// channel_count if there is none.
static size_t find_channel(const sage_audio *audio, const char *name)
{
    size_t index = 0;
    while (name && name[0] && index < audio->channel_count && strcmp(audio->channels[index].name, name) != 0)
        index++;
    return index;
}

static sg_channel *get_channel(sage_audio *audio, const char *name)
{
    const size_t index = find_channel(audio, name);
    if (index < audio->channel_count) return &audio->channels[index];
    if (!name || index == SAGE_MAX_CHANNELS || strlen(name) >= SAGE_CHANNEL_NAME_SIZE) {
        sage_error_set(&audio->error, SAGE_ERROR_LIMIT,
                       "cannot add the channel \"%s\": there can be %d, with names of up to %d bytes",
                       name ? name : "", SAGE_MAX_CHANNELS, SAGE_CHANNEL_NAME_SIZE - 1);
        return NULL;
    }
    sg_channel *channel = &audio->channels[audio->channel_count++];
    *channel = (sg_channel){.volume = 1};
    snprintf(channel->name, sizeof channel->name, "%s", name);
    return channel;
}

sage_status sage_audio_set_volume(sage_audio *audio, const char *channel, float volume)
{
    if (check(audio, "volume", volume, 0, SG_MAX_VOLUME)) return SAGE_ERROR_INVALID;
    sg_channel *found = get_channel(audio, channel);
    if (!found) return sg_audio_report(audio);
    found->volume = volume;
    return SAGE_OK;
}

sage_status sage_audio_set_muted(sage_audio *audio, const char *channel, bool muted)
{
    sg_channel *found = get_channel(audio, channel);
    if (!found) return sg_audio_report(audio);
    found->muted = muted;
    return SAGE_OK;
}

float sage_audio_volume(const sage_audio *audio, const char *channel)
{
    const size_t index = find_channel(audio, channel);
    return index < audio->channel_count ? audio->channels[index].volume : 1;
}

bool sage_audio_is_muted(const sage_audio *audio, const char *channel)
{
    const size_t index = find_channel(audio, channel);
    return index < audio->channel_count && audio->channels[index].muted;
}

const char *sage_audio_channel_at(const sage_audio *audio, size_t index)
{
    return index < audio->channel_count ? audio->channels[index].name : NULL;
}

// ---- Sounds ----

static void aim(sg_ramp *ramp, float target, float seconds)
{
    ramp->target = target;
    ramp->rate = seconds > 0 ? fabsf(target - ramp->value) / sage_maxf(seconds, 1e-6F) : 0;
    if (seconds <= 0) ramp->value = target;
}

static sage_status make_room(sage_audio *audio)
{
    if (audio->count == SAGE_MAX_SOUNDS) {
        return sage_error_set(&audio->error, SAGE_ERROR_LIMIT, "%d sounds are playing already",
                              SAGE_MAX_SOUNDS);
    }
    if (audio->count < audio->capacity) return SAGE_OK;
    const size_t capacity = audio->capacity ? audio->capacity * 2 : 32;
    sg_sound **ranked = sage_reallocate(&audio->allocator, audio->ranked, capacity, sizeof *ranked);
    if (ranked) audio->ranked = ranked;
    sg_sound *sounds =
        ranked ? sage_reallocate(&audio->allocator, audio->sounds, capacity, sizeof *sounds) : NULL;
    if (!sounds) return sage_error_set(&audio->error, SAGE_ERROR_MEMORY, "no memory for a sound");
    audio->sounds = sounds;
    audio->capacity = capacity;
    return SAGE_OK;
}

void sg_sound_retune(sg_sound *sound, const sage_sound_desc *desc)
{
    aim(&sound->volume, desc->volume == 0 ? 1 : sage_maxf(desc->volume, 0), 0);
    sound->pitch = desc->pitch == 0 ? 1 : desc->pitch;
    sound->min_distance = desc->min_distance > 0 ? desc->min_distance : DEFAULT_MIN_DISTANCE;
    sound->max_distance =
        desc->max_distance > 0 ? desc->max_distance : sound->min_distance * DEFAULT_MAX_TO_MIN;
    sound->priority = desc->priority;
    sound->positional = desc->place == SAGE_SOUND_AT_POSITION;
    sound->position = desc->position;
}

static sg_sound *add(sage_audio *audio, const sage_sound_desc *desc, sg_owner owner)
{
    if (sg_sound_check(desc, &audio->error) || make_room(audio)) return NULL;
    sg_sound sound = {.owner = owner, .loop = desc->loop, .while_paused = desc->while_paused};
    sound.channel = get_channel(audio, desc->channel);
    if (!sound.channel) return NULL;
    sg_clip *clip = sg_clip_get(audio, desc->path, desc->stream && audio->service.load);
    if (!clip) return NULL;
    if (audio->service.load) {
        sound.clip = clip;
        clip->users++;
    }
    sound.id = ++audio->last_id;
    sg_sound_retune(&sound, desc);
    aim(&sound.envelope, 1, desc->fade_in);
    audio->sounds[audio->count] = sound;
    return &audio->sounds[audio->count++];
}

sg_sound *sg_sound_add(sage_audio *audio, const sage_sound_desc *desc, sg_owner owner)
{
    if (audio->service.load || owner == SG_OWNER_CALLER) {
        sg_sound *sound = add(audio, desc, owner);
        if (sound) return sound;
    } else if (!sg_sound_check(desc, &audio->error) && sg_clip_get(audio, desc->path, false)) {
        return NULL; // with no device and no handle, only its file is checked
    }
    // Reported once, since the simulation repeats its request in every frame.
    if (owner == SG_OWNER_CALLER || !audio->has_reported) sg_audio_report(audio);
    if (owner != SG_OWNER_CALLER) audio->has_reported = true;
    return NULL;
}

sg_sound *sg_sound_find(const sage_audio *audio, sage_voice id)
{
    size_t low = 0;
    for (size_t high = audio->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (audio->sounds[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < audio->count && audio->sounds[low].id == id ? &audio->sounds[low] : NULL;
}

void sg_sound_stop(sg_sound *sound, float seconds)
{
    if (!sound) return;
    const sg_ramp before = sound->envelope;
    aim(&sound->envelope, 0, sound->voice ? seconds : 0);
    if (sound->stopping) sound->envelope.rate = sage_maxf(sound->envelope.rate, before.rate);
    sound->stopping = true;
}

sage_voice sage_audio_play(sage_audio *audio, const sage_sound_desc *sound)
{
    const sg_sound *added = sg_sound_add(audio, sound, SG_OWNER_CALLER);
    return added ? added->id : 0;
}

sage_voice sage_audio_play_music(sage_audio *audio, const sage_sound_desc *music)
{
    if (sg_sound_check(music, &audio->error)) {
        sg_audio_report(audio);
        return 0;
    }
    const uint64_t key = sage_hash_string(0, music->path);
    const sg_sound *last = sg_sound_find(audio, audio->music);
    if (last && last->key == key && !last->stopping) return last->id;
    sage_sound_desc desc = *music;
    desc.stream = desc.loop = true;
    desc.priority = INT32_MAX;
    sg_sound *added = sg_sound_add(audio, &desc, SG_OWNER_CALLER);
    if (!added) return 0;
    added->key = key;
    sg_sound_stop(sg_sound_find(audio, audio->music), desc.fade_in);
    audio->music = added->id;
    return added->id;
}

bool sage_audio_is_playing(const sage_audio *audio, sage_voice voice)
{
    const sg_sound *sound = sg_sound_find(audio, voice);
    return sound && !sound->ended && !(sound->stopping && sound->envelope.value == 0);
}

sage_status sage_audio_stop(sage_audio *audio, sage_voice voice, float fade_seconds)
{
    if (check(audio, "a fade", fade_seconds, 0, SG_MAX_SPAN)) return SAGE_ERROR_INVALID;
    sg_sound_stop(sg_sound_find(audio, voice), fade_seconds);
    return SAGE_OK;
}

sage_status sage_audio_fade(sage_audio *audio, sage_voice voice, float volume, float seconds)
{
    if (check(audio, "volume", volume, 0, SG_MAX_VOLUME) || check(audio, "a fade", seconds, 0, SG_MAX_SPAN)) {
        return SAGE_ERROR_INVALID;
    }
    sg_sound *sound = sg_sound_find(audio, voice);
    if (sound) aim(&sound->volume, volume, seconds);
    return SAGE_OK;
}

sage_status sage_audio_set_pitch(sage_audio *audio, sage_voice voice, float pitch)
{
    if (check(audio, "pitch", pitch, SG_MIN_PITCH, SG_MAX_PITCH)) return SAGE_ERROR_INVALID;
    sg_sound *sound = sg_sound_find(audio, voice);
    if (sound) sound->pitch = pitch;
    return SAGE_OK;
}

sage_status sage_audio_set_position(sage_audio *audio, sage_voice voice, sage_vec3 position)
{
    if (!sage_vec3_is_finite(position)) {
        sage_error_set(&audio->error, SAGE_ERROR_INVALID, "a sound's position must be finite");
        return sg_audio_report(audio);
    }
    sg_sound *sound = sg_sound_find(audio, voice);
    if (!sound) return SAGE_OK;
    sound->position = position;
    sound->positional = true;
    return SAGE_OK;
}

sage_status sage_audio_set_listener(sage_audio *audio, const sage_camera *listener)
{
    if (listener && !(sage_vec3_is_finite(listener->position) && sage_quat_is_finite(listener->rotation))) {
        sage_error_set(&audio->error, SAGE_ERROR_INVALID,
                       "the listener's position and rotation must be finite");
        return sg_audio_report(audio);
    }
    audio->has_listener = listener != NULL;
    if (listener) audio->listener = *listener;
    return SAGE_OK;
}

sage_audio_stats sage_audio_get_stats(const sage_audio *audio)
{
    sage_audio_stats stats = {.stolen = audio->stolen};
    for (size_t i = 0; i < audio->count; i++) {
        stats.playing += !audio->sounds[i].ended;
        stats.voices += audio->sounds[i].voice != NULL;
    }
    for (const sg_clip *clip = audio->clips; clip; clip = clip->next) stats.clips++;
    return stats;
}
