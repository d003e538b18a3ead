#include "speaker.h"
#include "decoder.h"

#include <sage/bytes.h>

#include <AL/al.h>
#include <AL/alext.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define VOICES 64
// A stream is decoded this far ahead: over a second, to ride out a slow frame.
#define STREAM_BUFFERS 8
#define BLOCK_FRAMES 8192
// About eleven minutes of stereo.
#define MAX_DECODED_BYTES ((size_t)256 * 1024 * 1024)

typedef struct clip {
    ALuint buffer; // zero for a stream, whose voices each decode the bytes
    const void *bytes;
    size_t size;
} clip;

typedef struct voice {
    ALuint source; // zero while unused
    bool drained;
    sg_decoder decoder; // the rest is for streams
    ALuint buffers[STREAM_BUFFERS];
} voice;

struct sg_speaker {
    sage_audio_service service;
    sage_allocator allocator;
    ALCdevice *device;
    ALCcontext *context;
    voice voices[VOICES];
    float block[2 * BLOCK_FRAMES];
};

static void fill_buffer(ALuint buffer, const SF_INFO *info, const void *samples, size_t size)
{
    const ALenum format = info->channels == 1 ? AL_FORMAT_MONO_FLOAT32 : AL_FORMAT_STEREO_FLOAT32;
    alBufferData(buffer, format, samples, (ALsizei)size, info->samplerate);
}

static size_t frame_size(const sg_decoder *decoder)
{
    return (size_t)decoder->info.channels * sizeof(float);
}

// An MP3's stated length is a guess, and a stream that was written to a pipe states none.
static bool claims_too_much(const sg_decoder *decoder)
{
    const SF_INFO *info = &decoder->info;
    return (info->format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG && info->frames != SF_COUNT_MAX &&
           info->frames > (sf_count_t)(MAX_DECODED_BYTES / frame_size(decoder));
}

static sage_status decode_whole(sg_speaker *speaker, sg_decoder *decoder, ALuint *buffer, sage_error *error)
{
    sage_writer samples = {.allocator = speaker->allocator};
    bool too_long = claims_too_much(decoder);
    for (size_t size = 1; size && !samples.failed && !too_long;) {
        size = sg_decoder_read(decoder, speaker->block, BLOCK_FRAMES, false) * frame_size(decoder);
        too_long = samples.size + size > MAX_DECODED_BYTES;
        if (!too_long) sage_write_bytes(&samples, speaker->block, size);
    }
    sage_status status = SAGE_OK;
    if (samples.failed) {
        status = sage_error_set(error, SAGE_ERROR_MEMORY, "no memory to decode it");
    } else if (too_long) {
        status = sage_error_set(error, SAGE_ERROR_LIMIT, "it decodes to more than %zu MiB: stream it",
                                MAX_DECODED_BYTES >> 20);
    } else if (!samples.size) {
        status = sage_error_set(error, SAGE_ERROR_CORRUPT, "it holds no sound");
    } else {
        alGetError();
        alGenBuffers(1, buffer);
        fill_buffer(*buffer, &decoder->info, samples.data, samples.size);
        const ALenum failure = alGetError();
        if (failure)
            status = sage_error_set(error, SAGE_ERROR_IO, "OpenAL refused it: %s", alGetString(failure));
    }
    sage_writer_free(&samples);
    return status;
}

static void unload(void *user, void *handle)
{
    clip *c = handle;
    if (c->buffer) alDeleteBuffers(1, &c->buffer);
    sage_free(&((sg_speaker *)user)->allocator, c);
}

static void *load(void *user, const void *bytes, size_t size, bool stream, sage_error *error)
{
    sg_speaker *speaker = user;
    clip *c = sage_allocate(&speaker->allocator, 1, sizeof *c);
    if (!c) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory to decode it");
        return NULL;
    }
    *c = (clip){.bytes = bytes, .size = size};
    sg_decoder decoder;
    sage_status status = sg_decoder_open(&decoder, bytes, size, error);
    if (!status && !stream) status = decode_whole(speaker, &decoder, &c->buffer, error);
    sg_decoder_close(&decoder);
    if (!status) return c;
    unload(speaker, c);
    return NULL;
}

static void queue_block(sg_speaker *speaker, voice *v, ALuint buffer, bool loop)
{
    const size_t got = v->drained ? 0 : sg_decoder_read(&v->decoder, speaker->block, BLOCK_FRAMES, loop);
    v->drained = got < BLOCK_FRAMES;
    if (!got) return;
    fill_buffer(buffer, &v->decoder.info, speaker->block, got * frame_size(&v->decoder));
    alSourceQueueBuffers(v->source, 1, &buffer);
}

static ALint source_int(const voice *v, ALenum name)
{
    ALint value = 0;
    alGetSourcei(v->source, name, &value);
    return value;
}

static void apply(const voice *v, const sage_voice_mix *mix)
{
    alSourcef(v->source, AL_GAIN, mix->gain);
    alSourcef(v->source, AL_PITCH, mix->pitch);
    alSource3f(v->source, AL_POSITION, mix->direction.x, mix->direction.y, mix->direction.z);
    // Left to itself OpenAL places only mono sounds.
    alSourcei(v->source, AL_SOURCE_SPATIALIZE_SOFT, mix->positional ? AL_TRUE : AL_FALSE);
}

static void stop(void *user, void *handle)
{
    (void)user;
    voice *v = handle;
    alDeleteSources(1, &v->source);
    if (v->buffers[0]) alDeleteBuffers(STREAM_BUFFERS, v->buffers);
    sg_decoder_close(&v->decoder);
    *v = (voice){0};
}

static void *start(void *user, void *handle, const sage_voice_mix *mix)
{
    sg_speaker *speaker = user;
    const clip *c = handle;
    voice *v = speaker->voices;
    while (v < speaker->voices + VOICES && v->source) v++;
    if (v == speaker->voices + VOICES) return NULL;
    alGenSources(1, &v->source);
    if (!v->source) return NULL;
    alSourcef(v->source, AL_MAX_GAIN, 16);
    if (c->buffer) {
        alSourcei(v->source, AL_BUFFER, (ALint)c->buffer);
        alSourcei(v->source, AL_LOOPING, mix->loop);
    } else if (sg_decoder_open(&v->decoder, c->bytes, c->size, NULL) == SAGE_OK) {
        alGenBuffers(STREAM_BUFFERS, v->buffers);
        for (size_t i = 0; i < STREAM_BUFFERS; i++) queue_block(speaker, v, v->buffers[i], mix->loop);
    } else {
        stop(speaker, v);
        return NULL;
    }
    apply(v, mix);
    if (!mix->paused) alSourcePlay(v->source);
    return v;
}

// Returns whether anything is left to play.
static bool refill(sg_speaker *speaker, voice *v, bool loop)
{
    for (ALint spent = source_int(v, AL_BUFFERS_PROCESSED); spent > 0; spent--) {
        ALuint buffer = 0;
        alSourceUnqueueBuffers(v->source, 1, &buffer);
        queue_block(speaker, v, buffer, loop);
    }
    return source_int(v, AL_BUFFERS_QUEUED) > 0;
}

static bool update(void *user, void *handle, const sage_voice_mix *mix)
{
    voice *v = handle;
    const ALint state = source_int(v, AL_SOURCE_STATE);
    if (v->decoder.file ? !refill(user, v, mix->loop) : state == AL_STOPPED) return false;
    apply(v, mix);
    // This also restarts a stream that ran dry.
    if (!mix->paused && state != AL_PLAYING) alSourcePlay(v->source);
    if (mix->paused && state == AL_PLAYING) alSourcePause(v->source);
    return true;
}

sg_speaker *sg_speaker_open_on(ALCdevice *device, const ALCint *attributes, const sage_allocator *allocator)
{
    sg_speaker *speaker = sage_allocate(allocator, 1, sizeof *speaker);
    if (speaker) speaker->context = alcCreateContext(device, attributes);
    if (!speaker || !speaker->context) {
        sage_free(allocator, speaker);
        alcCloseDevice(device);
        return NULL;
    }
    speaker->device = device;
    speaker->allocator = *allocator;
    speaker->service = (sage_audio_service){speaker,        VOICES,           .load = load, .unload = unload,
                                            .start = start, .update = update, .stop = stop};
    alcMakeContextCurrent(speaker->context);
    alDistanceModel(AL_NONE);
    return speaker;
}

// With no sound card, ALSA and JACK print a screenful on standard error, and OpenAL has no switch for it.
static ALCdevice *open_quietly(void)
{
    const int original = getenv("ALSOFT_LOGLEVEL") ? -1 : dup(STDERR_FILENO);
    const int nowhere = original >= 0 ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    if (nowhere >= 0) dup2(nowhere, STDERR_FILENO);
    ALCdevice *device = alcOpenDevice(NULL);
    if (nowhere >= 0) {
        dup2(original, STDERR_FILENO);
        close(nowhere);
    }
    if (original >= 0) close(original);
    return device;
}

sg_speaker *sg_speaker_open(const sage_allocator *allocator, const sage_logger *logger)
{
    ALCdevice *device = open_quietly();
    sg_speaker *speaker = device ? sg_speaker_open_on(device, NULL, allocator) : NULL;
    if (!speaker)
        sage_log(logger, SAGE_LOG_WARNING, SAGE_ERROR_IO, "no audio device opens, so there is no sound");
    return speaker;
}

void sg_speaker_close(sg_speaker *speaker)
{
    if (!speaker) return;
    alcMakeContextCurrent(NULL);
    alcDestroyContext(speaker->context);
    alcCloseDevice(speaker->device);
    const sage_allocator allocator = speaker->allocator;
    sage_free(&allocator, speaker);
}

const sage_audio_service *sg_speaker_service(const sg_speaker *speaker)
{
    return &speaker->service;
}
