// Each frame: how loud every sound is and from where, and which of them get the device's voices.
#include "audio/state.h"

#include <stdlib.h>

// Effects that have waited this long for one file would sound all at once, so only the latest is kept.
#define LOAD_WAIT_SECONDS 1.0F
// A sound that is being heard counts as this much louder, so that near equals do not keep trading places.
#define PLAYING_BIAS 1.25F
// The share of the way to `max_distance` over which a sound dies away altogether.
#define OUTER_SHARE 0.25F

static void advance(sg_ramp *ramp, float seconds)
{
    const float step = ramp->rate * seconds;
    ramp->value = sage_clampf(ramp->target, ramp->value - step, ramp->value + step);
}

static float channel_gain(const sg_channel *channel)
{
    return channel->muted ? 0 : channel->volume;
}

// Inverse with distance, as in open air.
static float distance_gain(const sg_sound *sound, float distance)
{
    if (!(distance < sound->max_distance)) return 0;
    const float edge = sage_minf((sound->max_distance - distance) / (sound->max_distance * OUTER_SHARE), 1);
    return edge * sound->min_distance / sage_maxf(distance, sound->min_distance);
}

static sage_voice_mix mix_of(const sage_audio *audio, const sg_sound *sound, const sage_camera *listener)
{
    sage_voice_mix mix = {.gain = sound->volume.value * sound->envelope.value * channel_gain(sound->channel),
                          .pitch = sound->pitch,
                          .positional = sound->positional,
                          .direction = {0, 0, -1},
                          .loop = sound->loop,
                          .paused = sage_engine_is_paused(audio->engine) && !sound->while_paused};
    if (sound->channel != audio->channels) mix.gain *= channel_gain(audio->channels);
    if (!sound->positional) return mix;
    const sage_vec3 offset = sage_vec3_sub(sound->position, listener->position);
    const float distance = sage_vec3_length(offset);
    mix.gain *= distance_gain(sound, distance);
    if (distance > 1e-3F && distance < sound->max_distance) {
        const sage_quat to_listener = sage_quat_inverse(sage_quat_normalize(listener->rotation));
        mix.direction = sage_quat_rotate(to_listener, sage_vec3_scale(offset, 1 / distance));
    }
    return mix;
}

static void silence(sage_audio *audio, sg_sound *sound)
{
    if (sound->voice) audio->service.stop(audio->service.user, sound->voice);
    sound->voice = NULL;
}

// Advances a sound's fades and mix, and returns whether it needs a voice.
static bool prepare(sage_audio *audio, sg_sound *sound, const sage_camera *listener, float seconds)
{
    const bool paused = sage_engine_is_paused(audio->engine) && !sound->while_paused;
    const sg_clip_state state = sound->clip ? sound->clip->state : SG_CLIP_READY;
    if (state == SG_CLIP_READY && !paused) {
        advance(&sound->volume, seconds);
        advance(&sound->envelope, seconds);
    }
    if (state == SG_CLIP_LOADING && !sound->loop && !sound->clip->stream) {
        sg_clip *clip = sound->clip;
        if (sound->id > clip->latest_effect && !sound->stopping) clip->latest_effect = sound->id;
        if (sound->waited > LOAD_WAIT_SECONDS && sound->id < clip->latest_effect) sound->ended = true;
        sound->waited += seconds;
    }
    if (state == SG_CLIP_FAILED || (!sound->clip && !sound->loop)) sound->ended = true;
    if (sound->stopping && (sound->envelope.value == 0 || paused || !sound->voice)) sound->ended = true;
    sound->mix = mix_of(audio, sound, listener);
    if (sound->voice && !audio->service.update(audio->service.user, sound->voice, &sound->mix))
        sound->ended = true;
    if (sound->ended) silence(audio, sound);
    return !sound->ended && sound->clip && state == SG_CLIP_READY;
}

static float loudness(const sg_sound *sound)
{
    return sound->mix.gain * (sound->voice ? PLAYING_BIAS : 1);
}

// Whatever its priority, a sound out of earshot takes no voice from one that can be heard. One that is
// fading in, or muted but under way like music, is not out of earshot.
static bool is_audible(const sg_sound *sound)
{
    return sound->mix.gain > 0 || !sound->positional || sound->envelope.value < sound->envelope.target;
}

static int by_rank(const void *left, const void *right)
{
    const sg_sound *a = *(sg_sound *const *)left;
    const sg_sound *b = *(sg_sound *const *)right;
    if (is_audible(a) != is_audible(b)) return is_audible(a) ? -1 : 1;
    if (a->priority != b->priority) return a->priority > b->priority ? -1 : 1;
    if (loudness(a) != loudness(b)) return loudness(a) > loudness(b) ? -1 : 1;
    return a->id > b->id ? -1 : 1;
}

// A loop that loses its voice waits for another. Any other sound is over.
static void share_voices(sage_audio *audio, size_t wanting)
{
    const sage_audio_service *service = &audio->service;
    if (wanting > service->voices) qsort(audio->ranked, wanting, sizeof *audio->ranked, by_rank);
    for (size_t i = service->voices; i < wanting; i++) {
        sg_sound *sound = audio->ranked[i];
        if (sound->voice || !sound->loop) audio->stolen++;
        silence(audio, sound);
        sound->ended = !sound->loop;
    }
    for (size_t i = 0; i < wanting && i < service->voices; i++) {
        sg_sound *sound = audio->ranked[i];
        if (!sound->voice) sound->voice = service->start(service->user, sound->clip->decoded, &sound->mix);
        if (!sound->voice && !sound->loop) sound->ended = true;
    }
}

static void remove_ended(sage_audio *audio)
{
    size_t kept = 0;
    for (size_t i = 0; i < audio->count; i++) {
        const sg_sound *sound = &audio->sounds[i];
        // While its owner goes on asking, an ended sound stays, so that it is not started again.
        if (!sound->ended || (sg_sound_is_owned(sound) && !sound->stopping)) {
            audio->sounds[kept++] = *sound;
        } else if (sound->clip) {
            sound->clip->users--;
        }
    }
    if (kept == audio->count) return;
    audio->count = kept;
    sg_audio_chain_owned(audio);
}

void sg_audio_update(sage_audio *audio, double elapsed_seconds)
{
    audio->frame++;
    sg_audio_follow(audio);
    audio->seconds += elapsed_seconds;
    sg_clips_update(audio);
    if (!audio->count) return;
    const sage_camera listener = audio->has_listener ? audio->listener : sage_engine_camera(audio->engine);
    const float seconds = (float)sage_min(elapsed_seconds, SG_MAX_SPAN);
    size_t wanting = 0;
    for (size_t i = 0; i < audio->count; i++) {
        if (prepare(audio, &audio->sounds[i], &listener, seconds))
            audio->ranked[wanting++] = &audio->sounds[i];
    }
    share_voices(audio, wanting);
    remove_ended(audio);
}
