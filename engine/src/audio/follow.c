// Keeps the sounds in step with the simulation, through rollbacks and changes of level.
#include "audio/state.h"
#include "util/fade.h"
#include "view/presentation.h"

#include <string.h>

// A correction often moves an event by a tick or two. It is still the same sound.
#define TICK_SLACK 3
// A tick that runs again after this long is a rewind and not a rollback, so its sounds play again.
#define MEMORY_SECONDS 1.0
#define LEVEL_FADE 0.1F
#define NEVER UINT64_MAX

// By id and not by reference, so that an entity that a rollback spawns again keeps its sounds.
static uint64_t key_of(sage_id entity, const sage_sound_desc *desc)
{
    return sage_hash_string(sage_hash_string(sage_hash_u64(desc->loop, entity), desc->path), desc->channel);
}

static void chain(sg_key_chains *chains, uint64_t key, size_t index)
{
    uint16_t *first = &chains->first[key % SAGE_MAX_SOUNDS];
    chains->next[index] = *first;
    *first = (uint16_t)(index + 1);
}

void sg_audio_chain_owned(sage_audio *audio)
{
    memset(audio->owned.first, 0, sizeof audio->owned.first);
    for (size_t i = 0; i < audio->count; i++) {
        if (sg_sound_is_owned(&audio->sounds[i])) chain(&audio->owned, audio->sounds[i].key, i);
    }
}

// Backwards, so that the oldest leads its chain.
static void chain_rolled_back(sage_audio *audio)
{
    memset(audio->rolled_back_shots.first, 0, sizeof audio->rolled_back_shots.first);
    for (size_t i = audio->shots.count; i--;) {
        if (audio->shots.items[i].rolled_back) chain(&audio->rolled_back_shots, audio->shots.items[i].key, i);
    }
}

static sg_sound *find_owned(sage_audio *audio, sg_owner owner, uint64_t key)
{
    for (size_t link = audio->owned.first[key % SAGE_MAX_SOUNDS]; link; link = audio->owned.next[link - 1]) {
        sg_sound *sound = &audio->sounds[link - 1];
        if (sound->owner == owner && sound->key == key && !sound->stopping) return sound;
    }
    return NULL;
}

static sg_sound *keep_playing(sage_audio *audio, sg_owner owner, sage_id entity, const sage_sound_desc *desc)
{
    const uint64_t key = key_of(entity, desc);
    sg_sound *sound = find_owned(audio, owner, key);
    if (!sound) {
        sound = sg_sound_add(audio, desc, owner);
        if (!sound) return NULL;
        sound->key = key;
        chain(&audio->owned, key, audio->count - 1);
    }
    sound->fade_out = sage_maxf(desc->fade_in, SG_QUICK_FADE);
    sage_sound_desc tuned = *desc;
    if (desc->volume == 0 && sound->falls >= SG_FADE_STEPS) tuned.volume = sage_volume(0);
    // A rollback runs part of a fade again, which is no rise.
    if (sg_is_fading(sound->volume.target, desc->volume))
        sound->falls++;
    else if (tuned.volume >= 0 && sound->seen != NEVER)
        sound->falls = 0;
    sg_sound_retune(sound, &tuned);
    return sound;
}

static sg_one_shot *find_rolled_back(const sage_audio *audio, uint64_t key, uint64_t tick)
{
    sg_one_shot *nearest = NULL;
    uint64_t least = TICK_SLACK + 1;
    for (size_t link = audio->rolled_back_shots.first[key % SAGE_MAX_SOUNDS]; link;
         link = audio->rolled_back_shots.next[link - 1]) {
        sg_one_shot *shot = &audio->shots.items[link - 1];
        const uint64_t gap = shot->tick > tick ? shot->tick - tick : tick - shot->tick;
        if (!shot->rolled_back || shot->key != key || gap >= least) continue;
        nearest = shot;
        least = gap;
    }
    return nearest;
}

// NULL if there is no room, and then the sound is not played: it could not be told from its re-runs.
static sg_one_shot *add_shot(sage_audio *audio)
{
    if (audio->shots.count == SAGE_MAX_SOUNDS || !SG_RESERVE_MORE(&audio->allocator, audio->shots, 1))
        return NULL;
    return &SG_PUSH(audio->shots);
}

static sg_sound *play_once(sage_audio *audio, sage_id entity, const sage_sound_desc *desc, uint64_t tick)
{
    const uint64_t key = key_of(entity, desc);
    sg_one_shot *shot = find_rolled_back(audio, key, tick);
    sg_sound *sound = shot ? sg_sound_find(audio, shot->voice) : NULL;
    if (!shot) {
        shot = add_shot(audio);
        if (!shot) return NULL;
        sound = sg_sound_add(audio, desc, SG_OWNER_STEP);
    }
    *shot =
        (sg_one_shot){.key = key, .tick = tick, .voice = sound ? sound->id : 0, .asked_at = audio->seconds};
    return sound;
}

static void on_request(sage_audio *audio, const sage_event *event)
{
    const sage_sound_request *request = event->payload;
    const sage_sound_desc desc = {.path = request->path,
                                  .channel = request->channel,
                                  .volume = request->volume,
                                  .pitch = request->pitch,
                                  .fade_in = request->fade_in,
                                  .priority = request->priority,
                                  .place =
                                      request->positional ? SAGE_SOUND_AT_POSITION : SAGE_SOUND_EVERYWHERE,
                                  .position = request->position,
                                  .min_distance = request->min_distance,
                                  .max_distance = request->max_distance,
                                  .stream = request->stream,
                                  .loop = event->type == &sg_sound_sustained};
    // Anyone can emit these events, not only sage_entity_play.
    if (sg_sound_check(&desc, &audio->error)) {
        sg_audio_report(audio);
        return;
    }
    sg_sound *sound = desc.loop ? keep_playing(audio, SG_OWNER_SUSTAINED, event->sender, &desc)
                                : play_once(audio, event->sender, &desc, request->tick);
    if (!sound) return;
    sound->seen = request->tick;
    sage_sim *sim = sage_engine_sim(audio->engine);
    sound->follows =
        sim && request->follows ? sage_entity_ref(sage_sim_entity(sim, event->sender)) : (sage_ref){0};
}

static void on_restore(sage_audio *audio, uint64_t tick)
{
    for (size_t i = 0; i < audio->shots.count; i++) {
        if (audio->shots.items[i].tick > tick) audio->shots.items[i].rolled_back = true;
    }
    chain_rolled_back(audio);
    for (size_t i = 0; i < audio->count; i++) {
        if (audio->sounds[i].owner == SG_OWNER_SUSTAINED) audio->sounds[i].seen = NEVER;
    }
}

sage_reply sg_audio_receive(void *user, const sage_event *event)
{
    if (event->type == &sage_sim_restored) {
        on_restore(user, *(const sage_sim_restored_payload *)event->payload);
    } else if (event->type == &sg_sound_played || event->type == &sg_sound_sustained) {
        on_request(user, event);
    }
    return SAGE_PASS;
}

// Stops the one-shot sounds that a correction has cancelled, and forgets old ones.
static void settle_shots(sage_audio *audio, uint64_t tick)
{
    size_t kept = 0;
    for (size_t i = 0; i < audio->shots.count; i++) {
        const sg_one_shot *shot = &audio->shots.items[i];
        sg_sound *sound = shot->rolled_back ? sg_sound_find(audio, shot->voice) : NULL;
        const bool unheard = sound && !sound->voice;
        if (shot->rolled_back && (unheard || tick >= shot->tick + TICK_SLACK)) {
            sg_sound_stop(sound, SG_QUICK_FADE);
        } else if (audio->seconds - shot->asked_at < MEMORY_SECONDS) {
            audio->shots.items[kept++] = *shot;
        }
    }
    if (kept == audio->shots.count) return;
    audio->shots.count = kept;
    chain_rolled_back(audio);
}

// A sound on an entity is asked for in each frame, as a behavior's is, so that it comes back with the entity.
static void follow_level(sage_audio *audio, const sage_scene *scene)
{
    size_t count = 0;
    const sage_scene_sound *sounds = scene ? sage_scene_sounds(scene, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const sage_scene_sound *placed = &sounds[i];
        if (audio->level_started && !placed->mount.placement) continue;
        const sg_mount_pose pose = sg_engine_mount_pose(audio->engine, &placed->mount);
        const sage_sound_desc desc = {.path = placed->path,
                                      .channel = placed->channel,
                                      .volume = placed->volume,
                                      .place =
                                          placed->positional ? SAGE_SOUND_AT_POSITION : SAGE_SOUND_EVERYWHERE,
                                      .position = pose.attached ? pose.transform.position : placed->position,
                                      .stream = !placed->positional,
                                      .loop = placed->loop};
        if (!placed->mount.placement) {
            sg_sound_add(audio, &desc, SG_OWNER_STEP);
        } else if (!pose.gone) {
            // The complement of its index is no entity's id.
            sg_sound *sound = keep_playing(audio, SG_OWNER_BEHAVIOR, ~(sage_id)i, &desc);
            if (sound) sound->seen = audio->frame;
        }
    }
    audio->level_started = true;
}

static void follow_behaviors(sage_audio *audio, sage_sim *sim)
{
    sage_cursor cursor;
    sage_cursor_start(&cursor, sim, (sage_query){.behavior = &sage_sound});
    for (sage_entity entity; (entity = sage_cursor_next(&cursor)).id;) {
        const sage_sound_state *state = sage_entity_get(entity, &sage_sound);
        if (!state->playing || !state->path[0] || !sage_entity_is_enabled(entity, &sage_sound)) continue;
        sage_sound_desc desc = sg_sound_of_behavior(state);
        // A loaded save has not been through the behavior's hooks.
        sage_error error;
        if (sg_sound_check(&desc, &error)) continue;
        if (sage_entity_get(entity, &sage_node)) desc.place = SAGE_SOUND_AT_POSITION;
        sg_sound *sound = keep_playing(audio, SG_OWNER_BEHAVIOR, entity.id, &desc);
        if (!sound) continue;
        sound->seen = audio->frame;
        sound->follows = sage_entity_ref(entity);
    }
}

void sg_audio_follow(sage_audio *audio)
{
    sage_sim *sim = sage_engine_sim(audio->engine);
    if (!sim) return;
    const uint64_t tick = sage_sim_tick(sim);
    follow_level(audio, sage_world_scene(sim));
    settle_shots(audio, tick);
    follow_behaviors(audio, sim);
    for (size_t i = 0; i < audio->count; i++) {
        sg_sound *sound = &audio->sounds[i];
        const bool dropped = (sound->owner == SG_OWNER_SUSTAINED && sound->seen != tick) ||
                             (sound->owner == SG_OWNER_BEHAVIOR && sound->seen != audio->frame);
        if (dropped && !sound->stopping) sg_sound_stop(sound, sound->fade_out);
        const sage_entity entity = sage_sim_resolve(sim, sound->follows);
        if (entity.id && sound->positional)
            sound->position = sage_engine_drawn_transform(audio->engine, entity).position;
    }
}

void sg_audio_sim_changed(sage_audio *audio)
{
    for (size_t i = 0; i < audio->count; i++) {
        if (audio->sounds[i].owner != SG_OWNER_CALLER) sg_sound_stop(&audio->sounds[i], LEVEL_FADE);
    }
    for (sg_clip *clip = audio->clips; clip; clip = clip->next) clip->unwanted = !clip->pinned;
    audio->shots.count = 0;
    chain_rolled_back(audio);
    audio->level_started = audio->has_reported = false;
}
