#include "audio/state.h"
#include "reload/state.h"

#include <string.h>

static void stop_voice(sage_audio *audio, sg_sound *sound)
{
    if (sound->voice) audio->service.stop(audio->service.user, sound->voice);
    sound->voice = NULL;
}

static void replace_clip(sage_audio *audio, sg_clip *old, const char *path)
{
    old->path[0] = '\0'; // so that it is not found again
    sg_clip *fresh = sg_clip_get(audio, path, old->stream);
    if (fresh) fresh->pinned = old->pinned;
    old->pinned = false;
    old->unwanted = true;
    for (sg_sound *sound = audio->sounds; fresh && sound < audio->sounds + audio->count; sound++) {
        if (sound->clip != old) continue;
        stop_voice(audio, sound);
        sound->clip = fresh;
        old->users--;
        fresh->users++;
    }
}

void sg_reload_sound(sage_audio *audio, const char *path)
{
    // A new clip goes to the front of the list, which the walk has left behind.
    for (sg_clip *clip = audio->clips; clip; clip = clip->next) {
        char name[SAGE_PATH_SIZE];
        snprintf(name, sizeof name, "%s", clip->path);
        if (*name && strcmp(sage_asset_path(clip->asset), path) == 0) replace_clip(audio, clip, name);
    }
    sg_clips_update(audio);
}

void sg_reload_silence(sg_reload *reload)
{
    sage_audio *audio = sage_engine_audio(reload->engine);
    for (size_t i = 0; i < audio->count; i++) stop_voice(audio, &audio->sounds[i]);
}
