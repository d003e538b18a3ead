// What the files of this folder share.
#ifndef SG_AUDIO_STATE_H
#define SG_AUDIO_STATE_H

#include "audio/audio.h"
#include "util/containers.h"

// Short enough to pass for a stop, and long enough not to click.
#define SG_QUICK_FADE 0.03F
#define SG_MAX_VOLUME 16.0F
#define SG_MIN_PITCH 0.1F
#define SG_MAX_PITCH 10.0F
// Of a distance in metres or a fade in seconds.
#define SG_MAX_SPAN 1e6F

typedef struct sg_channel {
    char name[SAGE_CHANNEL_NAME_SIZE];
    float volume;
    bool muted;
} sg_channel;

typedef enum sg_clip_state { SG_CLIP_LOADING, SG_CLIP_READY, SG_CLIP_FAILED } sg_clip_state;

typedef struct sg_clip {
    struct sg_clip *next;
    sg_clip_state state;
    sage_asset *asset;
    void *decoded;            // the device's
    uint32_t users;           // sounds
    sage_voice latest_effect; // of those that have waited for it
    bool stream;
    bool pinned;   // by sage_audio_preload
    bool unwanted; // to be freed when its last sound ends
    char path[];
} sg_clip;

// A value on its way to a target.
typedef struct sg_ramp {
    float value, target, rate;
} sg_ramp;

typedef enum sg_owner {
    SG_OWNER_CALLER,    // sage_audio_play
    SG_OWNER_STEP,      // sage_entity_play, and the level
    SG_OWNER_SUSTAINED, // sage_entity_sustain
    SG_OWNER_BEHAVIOR,
} sg_owner;

// Finds the items of a list by their key's low bits. A link is an item's index plus one, and zero ends a
// chain.
typedef struct sg_key_chains {
    uint16_t first[SAGE_MAX_SOUNDS], next[SAGE_MAX_SOUNDS];
} sg_key_chains;

typedef struct sg_sound {
    sage_voice id;
    sg_owner owner;
    sg_clip *clip; // NULL with no device
    const sg_channel *channel;
    sg_ramp volume, envelope;
    float pitch, min_distance, max_distance;
    int32_t priority;
    sage_vec3 position;
    sage_ref follows;
    bool positional, loop, while_paused;

    uint64_t key;  // a hash of its entity, path and channel
    uint64_t seen; // the tick or frame in which its owner last asked for it
    float fade_out;
    uint32_t falls; // requests running in which a sustained sound's volume has faded
    float waited;   // seconds, for its file
    bool stopping, ended;
    void *voice; // the device's, while it is heard
    sage_voice_mix mix;
} sg_sound;

// Whether it plays only for as long as something goes on asking for it.
static inline bool sg_sound_is_owned(const sg_sound *sound)
{
    return sound->owner == SG_OWNER_BEHAVIOR || sound->owner == SG_OWNER_SUSTAINED;
}

// A one-shot sound that a recent step requested. A rollback that runs the step again must not play it twice.
typedef struct sg_one_shot {
    uint64_t key, tick;
    sage_voice voice;
    double asked_at;
    bool rolled_back; // its tick was rolled back, and it has not been asked for since
} sg_one_shot;

// The payload of sound:play and sound:sustain.
typedef struct sage_sound_request {
    char path[SAGE_SOUND_PATH_SIZE];
    char channel[SAGE_CHANNEL_NAME_SIZE];
    float volume, pitch, fade_in, min_distance, max_distance;
    int32_t priority;
    sage_vec3 position;
    bool positional, follows, stream;
    uint64_t tick;
} sage_sound_request;
extern const sage_event_type sg_sound_played, sg_sound_sustained;

struct sage_audio {
    sage_engine *engine;
    sage_audio_service service;
    sage_allocator allocator;
    sage_logger logger;
    sage_error error;
    sage_token subscription;
    uint64_t frame;
    double seconds;

    sg_channel channels[SAGE_MAX_CHANNELS];
    size_t channel_count;
    sage_camera listener;
    bool has_listener;
    sg_clip *clips;

    sg_sound *sounds;  // oldest first
    sg_sound **ranked; // as many, for choosing who is heard
    size_t count, capacity;
    sg_key_chains owned; // the sounds that are asked for again and again
    sage_voice last_id, music;
    uint64_t stolen;
    bool has_reported; // of a sound that this simulation asked for

    SG_ARRAY(sg_one_shot) shots;
    sg_key_chains rolled_back_shots;
    bool level_started;
};

// requests.c
// Fails with INVALID or LIMIT, naming the setting.
sage_status sg_sound_check(const sage_sound_desc *desc, sage_error *error);
sage_status sg_sound_check_number(const char *name, float value, float low, float high, sage_error *error);
sage_sound_desc sg_sound_of_behavior(const sage_sound_state *state);

// audio.c
sage_status sg_audio_report(sage_audio *audio);
// NULL, logged, on failure; and for a simulation's sound with no device. The pointer lasts until the next one
// is added.
sg_sound *sg_sound_add(sage_audio *audio, const sage_sound_desc *desc, sg_owner owner);
// Takes the settings that may change while it plays.
void sg_sound_retune(sg_sound *sound, const sage_sound_desc *desc);
sg_sound *sg_sound_find(const sage_audio *audio, sage_voice id);
void sg_sound_stop(sg_sound *sound, float seconds);

// clips.c
// NULL on failure, with the cause in audio->error.
sg_clip *sg_clip_get(sage_audio *audio, const char *path, bool stream);
// Moves loads on, and frees what is no longer wanted.
void sg_clips_update(sage_audio *audio);

// mix.c
// Once a frame, after its callbacks.
void sg_audio_update(sage_audio *audio, double elapsed_seconds);

// follow.c
// Another simulation was bound, or none is.
void sg_audio_sim_changed(sage_audio *audio);
sage_reply sg_audio_receive(void *user, const sage_event *event);
// Starts and stops sounds to match the simulation.
void sg_audio_follow(sage_audio *audio);
// After sounds have moved in their list.
void sg_audio_chain_owned(sage_audio *audio);

#endif
