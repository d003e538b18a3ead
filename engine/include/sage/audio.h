// Audio: WAV, Ogg, FLAC and MP3 files, mixed in channels and placed around a listener.
//
// Behaviors ask for sounds with sage_entity_play, sage_entity_sustain or the "sound" behavior, and the
// engine keeps what is heard true to the simulation through rollbacks. Nothing flows back, so a run is the
// same with sound and without. Menus and music use sage_audio_*, whose failures sage_audio_error keeps.
#ifndef SAGE_AUDIO_H
#define SAGE_AUDIO_H

#include <sage/camera.h>
#include <sage/entity.h>

SAGE_BEGIN_DECLS

// Sounds playing at once, heard or not. A device has voices for fewer.
#define SAGE_MAX_SOUNDS 4096
#define SAGE_MAX_CHANNELS 64
// Bytes in a channel's name, and in the path of an entity's sound, with the terminator.
#define SAGE_CHANNEL_NAME_SIZE 32
#define SAGE_SOUND_PATH_SIZE 256
// The channel that all others pass through.
#define SAGE_MASTER_CHANNEL "master"

// The engine owns one: see sage_engine_audio.
typedef struct sage_audio sage_audio;

// Where a sound is heard from.
typedef enum sage_sound_place {
    SAGE_SOUND_AT_ENTITY,   // follows the entity that asked, if it has a node; otherwise everywhere
    SAGE_SOUND_AT_POSITION, // `position`, in the world
    SAGE_SOUND_EVERYWHERE,
} sage_sound_place;

// How to play a sound. Only `path` is needed.
typedef struct sage_sound_desc {
    const char *path;
    const char *channel; // any name, made when first used; NULL for the master itself
    float volume;        // 1 by default, and at most 16; pass a computed one through sage_volume
    float pitch;         // a speed from 0.1 to 10; 1 by default
    float fade_in;       // seconds
    int32_t priority;    // when voices run short the highest are heard, and of those the loudest
    sage_sound_place place;
    sage_vec3 position;
    // In metres. Full volume within the first, 3 by default; silent at the second, 20 times that.
    float min_distance, max_distance;
    bool stream; // decodes as it plays, for long files

    // For sage_audio_play only.
    bool loop;
    bool while_paused; // plays on while the game is paused
} sage_sound_desc;

// A descriptor's volume, in which zero stays silent.
static inline float sage_volume(float volume)
{
    return volume == 0 ? -1.0F : volume;
}

// ---- From behaviors ----

// Plays a sound once, however often this tick is simulated, and cuts it short if a rollback takes it back.
// Fails with INVALID or LIMIT for the descriptor, or as sage_entity_emit does.
SAGE_API sage_status sage_entity_play(sage_entity self, const sage_sound_desc *sound);
// Loops a sound for as long as every step asks for it, with the latest volume, pitch and position. Fails as
// sage_entity_play does.
SAGE_API sage_status sage_entity_sustain(sage_entity self, const sage_sound_desc *sound);

// The "sound" behavior: an entity that sounds while `playing`, at its node if it has one. Set it with
// SAGE_WITH or SAGE_SET, which fail with INVALID for a number out of range.
typedef struct sage_sound_state {
    char path[SAGE_SOUND_PATH_SIZE];
    char channel[SAGE_CHANNEL_NAME_SIZE];
    float volume, pitch;              // both start at 1
    float min_distance, max_distance; // as in sage_sound_desc
    float fade;                       // seconds to start and stop in
    int32_t priority;
    bool playing, loop; // both start true; without `loop` it plays once each time `playing` turns true
    bool stream;
} sage_sound_state;
SAGE_API extern const sage_behavior sage_sound;

// ---- From outside the simulation ----

// One playing of a sound. Zero is none, and the calls below ignore one that has ended.
typedef uint64_t sage_voice;

// The cause of the latest failed call.
SAGE_API const sage_error *sage_audio_error(const sage_audio *audio);

// Starts at the end of the frame, or once its file is ready. Gives zero on failure: INVALID, LIMIT or
// MEMORY. A file that is missing or damaged is logged once, and its sounds end unheard.
SAGE_API sage_voice sage_audio_play(sage_audio *audio, const sage_sound_desc *sound);
// Streams and loops a track above every other sound's priority, fading from the last one over its
// `fade_in`. The same path again carries on. Fails as sage_audio_play does, and the last one plays on.
SAGE_API sage_voice sage_audio_play_music(sage_audio *audio, const sage_sound_desc *music);
// True until the sound has ended, heard or not.
SAGE_API bool sage_audio_is_playing(const sage_audio *audio, sage_voice voice);
// These change a playing sound, and fail with INVALID for a number out of range.
SAGE_API sage_status sage_audio_stop(sage_audio *audio, sage_voice voice, float fade_seconds);
SAGE_API sage_status sage_audio_fade(sage_audio *audio, sage_voice voice, float volume, float seconds);
SAGE_API sage_status sage_audio_set_pitch(sage_audio *audio, sage_voice voice, float pitch);
SAGE_API sage_status sage_audio_set_position(sage_audio *audio, sage_voice voice, sage_vec3 position);

// These set a channel, or with NULL the master. They fail with INVALID or LIMIT.
SAGE_API sage_status sage_audio_set_volume(sage_audio *audio, const char *channel, float volume);
SAGE_API sage_status sage_audio_set_muted(sage_audio *audio, const char *channel, bool muted);
// These read a channel. One that was never set has volume 1, and is not muted.
SAGE_API float sage_audio_volume(const sage_audio *audio, const char *channel);
SAGE_API bool sage_audio_is_muted(const sage_audio *audio, const char *channel);
// The channels used so far, the master first; NULL past the end.
SAGE_API const char *sage_audio_channel_at(const sage_audio *audio, size_t index);

// Puts the listener somewhere of your own, or with NULL back on the camera. Fails with INVALID.
SAGE_API sage_status sage_audio_set_listener(sage_audio *audio, const sage_camera *listener);

// Loads a sound ahead of time, and keeps it until sage_audio_unload. Any other is kept until the level
// changes. Fails as sage_assets_acquire does.
SAGE_API sage_status sage_audio_preload(sage_audio *audio, const char *path);
// Lets go of what sage_audio_preload kept.
SAGE_API void sage_audio_unload(sage_audio *audio, const char *path);

// What is playing.
typedef struct sage_audio_stats {
    uint32_t playing; // heard or not
    uint32_t voices;  // of those, the ones that the device is mixing
    uint32_t clips;   // files held
    uint64_t stolen;  // times a sound has lost its voice to another, or ended for lack of one
} sage_audio_stats;
// The counts now.
SAGE_API sage_audio_stats sage_audio_get_stats(const sage_audio *audio);

SAGE_END_DECLS

#endif
