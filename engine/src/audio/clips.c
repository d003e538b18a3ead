// Sound files, on their way from the asset cache to the device.
#include "audio/state.h"

#include <string.h>

static sg_clip *find(const sage_audio *audio, const char *path, bool stream)
{
    sg_clip *clip = audio->clips;
    while (clip && (clip->stream != stream || strcmp(clip->path, path) != 0)) clip = clip->next;
    return clip;
}

sg_clip *sg_clip_get(sage_audio *audio, const char *path, bool stream)
{
    sg_clip *clip = find(audio, path, stream);
    if (clip) {
        clip->unwanted = false;
        return clip;
    }
    const size_t size = strlen(path) + 1;
    clip = sage_allocate(&audio->allocator, 1, sizeof *clip + size);
    if (!clip) {
        sage_error_set(&audio->error, SAGE_ERROR_MEMORY, "no memory for the sound %s", path);
        return NULL;
    }
    clip->asset =
        sage_assets_acquire(sage_engine_assets(audio->engine), path, SAGE_ASSET_BYTES, &audio->error);
    if (!clip->asset) {
        sage_free(&audio->allocator, clip);
        return NULL;
    }
    memcpy(clip->path, path, size);
    clip->stream = stream;
    clip->next = audio->clips;
    audio->clips = clip;
    return clip;
}

static sage_status decode(sage_audio *audio, sg_clip *clip, sage_error *error)
{
    const sage_audio_service *service = &audio->service;
    if (!service->load) {
        // With no device, all that was wanted is to know that the file can be read.
        sage_asset_release(clip->asset);
        clip->asset = NULL;
        clip->state = SG_CLIP_READY;
        return SAGE_OK;
    }
    if (!clip->decoded) {
        size_t size = 0;
        const void *bytes = sage_asset_bytes(clip->asset, &size);
        clip->decoded = service->load(service->user, bytes, size, clip->stream, error);
        if (!clip->decoded) return error->status;
    }
    bool ready = true;
    const sage_status status =
        service->poll ? service->poll(service->user, clip->decoded, &ready, error) : SAGE_OK;
    if (!status && ready) clip->state = SG_CLIP_READY;
    return status;
}

static void advance(sage_audio *audio, sg_clip *clip)
{
    sage_error error = {SAGE_ERROR_IO, "the device gave no cause"};
    const sage_asset_state state = sage_asset_get_state(clip->asset);
    if (state == SAGE_ASSET_FAILED) {
        audio->error = *sage_asset_error(clip->asset);
        sg_audio_report(audio);
        clip->state = SG_CLIP_FAILED;
    } else if (state == SAGE_ASSET_READY && decode(audio, clip, &error)) {
        sage_error_set(&audio->error, error.status, "%s: %s", clip->path, error.message);
        sg_audio_report(audio);
        clip->state = SG_CLIP_FAILED;
    }
}

void sg_clips_update(sage_audio *audio)
{
    for (sg_clip **link = &audio->clips; *link;) {
        sg_clip *clip = *link;
        const bool spent = clip->unwanted || (clip->stream && clip->state != SG_CLIP_FAILED);
        if (clip->users || !spent) {
            if (clip->state == SG_CLIP_LOADING) advance(audio, clip);
            link = &clip->next;
            continue;
        }
        *link = clip->next;
        if (clip->decoded) audio->service.unload(audio->service.user, clip->decoded);
        sage_asset_release(clip->asset);
        sage_free(&audio->allocator, clip);
    }
}

sage_status sage_audio_preload(sage_audio *audio, const char *path)
{
    if (sg_sound_check(&(sage_sound_desc){.path = path}, &audio->error)) return sg_audio_report(audio);
    sg_clip *clip = sg_clip_get(audio, path, false);
    if (!clip) return sg_audio_report(audio);
    clip->pinned = true;
    return SAGE_OK;
}

void sage_audio_unload(sage_audio *audio, const char *path)
{
    sg_clip *clip = path ? find(audio, path, false) : NULL;
    if (!clip) return;
    clip->pinned = false;
    clip->unwanted = true;
}
