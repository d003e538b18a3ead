// The audio logic, against a device that only keeps a trace. The desktop platform's tests measure a real mix.
#include "testing.h"

#include <sage/sage.h>

// A game whose entities do what the test's script says, which stands for a player's input.
typedef struct script {
    uint64_t shot_at, other_at, hum_until;
    float hum_volume;
} script;

static void act(sage_entity self, sage_none *state)
{
    (void)state;
    const script *s = sage_sim_data(self.sim);
    const uint64_t tick = sage_sim_tick(self.sim);
    if (tick == s->shot_at) assert_ok(sage_entity_play(self, &(sage_sound_desc){.path = "shot"}));
    if (tick == s->other_at) assert_ok(sage_entity_play(self, &(sage_sound_desc){.path = "other"}));
    if (tick < s->hum_until)
        assert_ok(sage_entity_sustain(self, &(sage_sound_desc){.path = "hum", .volume = s->hum_volume}));
}
SAGE_BEHAVIOR(actor, sage_none, SAGE_ON_UPDATE(act));
static SAGE_CLASS(Actor, SAGE_BEHAVIORS(&sage_node, &actor));
static SAGE_CLASS(Radio, SAGE_BEHAVIORS(&sage_node, &sage_sound),
                  SAGE_START(SAGE_WITH(sage_sound, path, "radio")));
static SAGE_GAME(game, SAGE_CLASSES(&Actor, &Radio));

typedef struct rig {
    test_heap heap;
    test_log log;
    test_trace heard; // "+path" as a voice starts and "-path" as it stops
    script script;
    sage_voice_mix mix; // the latest
    bool decoding, finished;
    int clips;
    sage_files files;
    sage_audio_service device;
    sage_engine *engine;
    sage_audio *audio;
    sage_sim *sim;
    sage_entity actor;
} rig;

// A file holds its own path, and a clip or voice is those bytes.
static void *open_file(void *user, const char *path)
{
    (void)user;
    return strdup(path);
}

static sage_status poll_file(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user;
    if (strcmp(request, "missing") == 0) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such file");
    *read = (sage_file_read){.done = true, .bytes = request, .size = strlen(request) + 1};
    return SAGE_OK;
}

static void close_file(void *user, void *request)
{
    (void)user;
    free(request);
}

static void *load(void *user, const void *bytes, size_t size, bool stream, sage_error *error)
{
    (void)size, (void)stream, (void)error;
    ((rig *)user)->clips++;
    return (void *)bytes;
}

static sage_status poll_clip(void *user, void *clip, bool *ready, sage_error *error)
{
    (void)clip, (void)error;
    *ready = !((rig *)user)->decoding;
    return SAGE_OK;
}

static void unload(void *user, void *clip)
{
    (void)clip;
    ((rig *)user)->clips--;
}

static void *start(void *user, void *clip, const sage_voice_mix *mix)
{
    rig *r = user;
    r->mix = *mix;
    test_trace_add(&r->heard, "+%s", (char *)clip);
    return clip;
}

static bool update(void *user, void *voice, const sage_voice_mix *mix)
{
    (void)voice;
    rig *r = user;
    r->mix = *mix;
    return mix->loop || !r->finished;
}

static void stop(void *user, void *voice)
{
    test_trace_add(&((rig *)user)->heard, "-%s", (char *)voice);
}

static void frames(rig *r, int count)
{
    for (int i = 0; i < count; i++) assert_ok(sage_engine_frame(r->engine, 1.0 / 60));
}

static void build(rig *r, const sage_scene_sound *sound)
{
    sage_scene *scene = sage_scene_create(NULL, NULL);
    if (sound) assert_ok(sage_scene_add_sound(scene, sound, NULL));
    assert_ok(sage_engine_rebuild_simulation(r->engine, scene, NULL));
    sage_scene_release(scene);
    r->sim = sage_engine_sim(r->engine);
    r->actor = SAGE_SPAWN(r->sim, "Actor");
}

// With no voices there is no device.
static void rig_open(rig *r, uint32_t voices)
{
    memset(r, 0, sizeof *r);
    r->files = (sage_files){.open = open_file, .poll = poll_file, .close = close_file};
    r->device = (sage_audio_service){r, voices, load, poll_clip, unload, start, update, stop};
    const sage_app app = {.game = &game,
                          .data = &r->script,
                          .allocator = test_heap_allocator(&r->heap),
                          .logger = test_log_logger(&r->log)};
    r->engine = sage_engine_create(
        &app, &(sage_platform){.files = &r->files, .audio = voices ? &r->device : NULL}, NULL);
    assert_non_null(r->engine);
    r->audio = sage_engine_audio(r->engine);
    assert_ok(sage_audio_set_listener(r->audio, &(sage_camera){0}));
    assert_ok(sage_engine_start(r->engine));
    build(r, NULL);
}

static void rig_close(rig *r)
{
    sage_engine_destroy(r->engine);
    assert_int_equal(r->heap.blocks, 0);
    assert_int_equal(r->clips, 0);
}

static sage_snapshot *snapshot_of(rig *r)
{
    sage_snapshot *snapshot = sage_snapshot_create(r->sim);
    assert_ok(sage_sim_snapshot(r->sim, snapshot));
    return snapshot;
}

// As a predicting client does, between two frames.
static void roll_back(rig *r, const sage_snapshot *snapshot)
{
    const uint64_t tick = sage_sim_tick(r->sim);
    assert_ok(sage_sim_restore(r->sim, snapshot));
    while (sage_sim_tick(r->sim) < tick) assert_ok(sage_sim_step(r->sim));
    frames(r, 1);
}

#define PLAY(r, ...) sage_audio_play((r)->audio, &(sage_sound_desc){.path = __VA_ARGS__})
#define assert_heard(r, count, expected) (frames(r, count), assert_trace(&(r)->heard, expected))

static void a_resimulated_shot_and_a_corrected_one_are_each_heard_once(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    sage_snapshot *snapshot = snapshot_of(&r);
    r.script.shot_at = 3;
    assert_heard(&r, 6, "+shot");
    for (int i = 0; i < 3; i++) roll_back(&r, snapshot);
    r.script.shot_at = 4;
    r.script.other_at = 2;
    for (int i = 0; i < 3; i++) roll_back(&r, snapshot);
    assert_heard(&r, 10, "+other");
    assert_ok(sage_sim_restore(r.sim, snapshot));
    assert_heard(&r, 20, "");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void a_rollback_stops_what_it_takes_back(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    sage_snapshot *snapshot = snapshot_of(&r);
    r.script = (script){.shot_at = 2, .hum_until = 1000};
    SAGE_SPAWN(r.sim, "Radio");
    assert_heard(&r, 8, "+hum +radio +shot");
    r.script = (script){0};
    roll_back(&r, snapshot);
    assert_heard(&r, 3, "-hum -radio -shot");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void loops_that_outlast_a_rollback_are_not_restarted(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    r.script.hum_until = 20;
    SAGE_SPAWN(r.sim, "Radio");
    sage_snapshot *snapshot = snapshot_of(&r);
    assert_heard(&r, 5, "+hum +radio");
    roll_back(&r, snapshot);
    assert_ok(sage_engine_frame(r.engine, 0));
    assert_heard(&r, 5, "");
    assert_heard(&r, 15, "-hum");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void a_shot_taken_back_before_its_frame_ends_is_never_heard(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    assert_ok(sage_audio_preload(r.audio, "shot"));
    frames(&r, 3);
    sage_snapshot *snapshot = snapshot_of(&r);
    r.script.shot_at = sage_sim_tick(r.sim) + 1;
    assert_ok(sage_sim_step(r.sim));
    r.script.shot_at = 0;
    roll_back(&r, snapshot);
    assert_heard(&r, 5, "");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void a_tick_lived_again_after_a_long_rewind_is_heard_again(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    sage_snapshot *snapshot = snapshot_of(&r);
    r.script.shot_at = 2;
    r.finished = true;
    assert_heard(&r, 120, "+shot -shot");
    assert_ok(sage_sim_restore(r.sim, snapshot));
    assert_heard(&r, 5, "+shot -shot");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void sound_changes_no_hash_and_a_determinism_check_repeats_none(void **state)
{
    (void)state;
    rig r;
    rig silent;
    rig_open(&silent, 0);
    rig_open(&r, 8);
    r.script = (script){.shot_at = 2, .hum_until = 1000};
    sage_sim_check_determinism(r.sim, true);
    for (int i = 0; i < 6; i++) {
        frames(&silent, 1);
        frames(&r, 1);
        assert_int_equal(sage_sim_hash(r.sim), sage_sim_hash(silent.sim));
    }
    assert_trace(&r.heard, "+hum +shot");
    rig_close(&silent);
    rig_close(&r);
}

static void the_highest_priorities_get_the_voices_and_a_loop_gets_its_own_back(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 2);
    PLAY(&r, "wind", .loop = true);
    PLAY(&r, "step", .volume = 0.5F);
    assert_heard(&r, 3, "+wind +step");
    PLAY(&r, "alarm", .priority = 5, .volume = 0.1F);
    assert_heard(&r, 3, "-step +alarm");
    const sage_voice drip = PLAY(&r, "drip", .priority = -1);
    PLAY(&r, "distant", .priority = 9, .place = SAGE_SOUND_AT_POSITION, .position = {500, 0, 0});
    assert_heard(&r, 3, "");
    assert_false(sage_audio_is_playing(r.audio, drip));
    PLAY(&r, "voice", .priority = 1);
    assert_heard(&r, 3, "-wind +voice");
    r.finished = true;
    assert_heard(&r, 1, "-alarm -voice +wind");
    assert_int_equal(sage_audio_get_stats(r.audio).stolen, 4);
    rig_close(&r);
}

static void the_behavior_follows_its_node_and_its_state(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    const sage_entity radio = SAGE_SPAWN(r.sim, "Radio", SAGE_WITH(sage_node, position, {6, 0, 0}));
    assert_heard(&r, 3, "+radio");
    assert_true(r.mix.positional && r.mix.direction.x == 1 && r.mix.gain == 0.5F);
    assert_ok(sage_node_teleport(radio, (sage_vec3){-1, 0, 0}, sage_quat_identity()));
    assert_ok(SAGE_SET(radio, sage_sound, volume, 0));
    assert_status(SAGE_SET(radio, sage_sound, pitch, NAN), SAGE_ERROR_INVALID);
    assert_heard(&r, 2, "");
    assert_true(r.mix.direction.x == -1 && r.mix.gain == 0 && r.mix.pitch == 1);
    assert_ok(SAGE_SET(radio, sage_sound, playing, false));
    assert_heard(&r, 3, "-radio");

    r.finished = true;
    assert_ok(SAGE_SET(radio, sage_sound, loop, false));
    for (int i = 0; i < 2; i++) {
        assert_ok(SAGE_SET(radio, sage_sound, playing, true));
        assert_heard(&r, 10, "+radio -radio");
        assert_ok(SAGE_SET(radio, sage_sound, playing, false));
        frames(&r, 1);
    }
    rig_close(&r);
}

static void a_switched_off_sound_is_silent_until_switched_on_or_rolled_back(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    const sage_entity radio = SAGE_SPAWN(r.sim, "Radio");
    assert_heard(&r, 3, "+radio");
    sage_snapshot *playing = sage_snapshot_create(r.sim);
    assert_ok(sage_sim_snapshot(r.sim, playing));
    for (int i = 0; i < 2; i++) {
        assert_ok(sage_entity_set_enabled(radio, &sage_sound, false));
        assert_heard(&r, 3, "-radio");
        assert_true(SAGE_GET(radio, sage_sound)->playing);
        assert_ok(i ? sage_sim_restore(r.sim, playing) : sage_entity_set_enabled(radio, &sage_sound, true));
        assert_heard(&r, 3, "+radio");
    }
    sage_snapshot_destroy(playing);
    rig_close(&r);
}

static void a_scenes_sound_has_full_volume_by_default(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    build(&r, &(sage_scene_sound){"river", .loop = true});
    assert_heard(&r, 3, "+river");
    assert_true(r.mix.gain == 1);
    rig_close(&r);
}

static void a_levels_sounds_end_with_it_and_music_goes_on(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    const sage_voice music = sage_audio_play_music(r.audio, &(sage_sound_desc){.path = "theme"});
    assert_ok(sage_audio_preload(r.audio, "click"));
    build(&r, &(sage_scene_sound){"river", "ambience", 0.5F, .loop = true, .positional = true,
                                  .position = {0, 0, 2}});
    assert_heard(&r, 3, "+theme +river");
    assert_true(r.mix.gain == 0.5F && r.mix.loop && r.mix.direction.z == 1);
    assert_string_equal(sage_audio_channel_at(r.audio, 1), "ambience");
    build(&r, NULL);
    assert_int_equal(sage_audio_play_music(r.audio, &(sage_sound_desc){.path = "theme"}), music);
    assert_heard(&r, 10, "-river");
    assert_int_equal(r.clips, 2);
    sage_audio_play_music(r.audio, &(sage_sound_desc){.path = "boss", .fade_in = 0.5F});
    assert_heard(&r, 25, "+boss");
    assert_heard(&r, 10, "-theme");
    sage_audio_unload(r.audio, "click");
    frames(&r, 1);
    assert_int_equal(r.clips, 1);
    rig_close(&r);
}

static void slow_decoding_delays_each_sound_and_plays_no_backlog(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    r.decoding = true;
    PLAY(&r, "early");
    for (int i = 0; i < 5; i++) PLAY(&r, "step");
    PLAY(&r, "wind", .loop = true);
    frames(&r, 70);
    PLAY(&r, "late");
    assert_heard(&r, 5, "");
    r.decoding = false;
    assert_heard(&r, 1, "+early +step +wind +late");
    rig_close(&r);
}

static float hum_at(rig *r, float volume)
{
    r->script.hum_volume = volume;
    frames(r, 1);
    return r->mix.gain;
}

static void a_volume_that_fades_to_zero_is_silent_and_one_left_out_is_full(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    r.script.hum_until = 1000;
    assert_heard(&r, 3, "+hum");
    assert_float_equal(hum_at(&r, 0), 1, 0);
    assert_float_equal(hum_at(&r, 0.1F), 0.1F, 0);
    assert_float_equal(hum_at(&r, 0), 1, 0);
    for (int i = 10; i > 0; i--) hum_at(&r, (float)i / 10);
    sage_snapshot *snapshot = snapshot_of(&r);
    for (int i = 0; i < 5; i++) assert_float_equal(hum_at(&r, 0), 0, 0);
    assert_ok(sage_sim_restore(r.sim, snapshot));
    hum_at(&r, 0.1F);
    assert_float_equal(hum_at(&r, 0), 0, 0);
    assert_float_equal(hum_at(&r, 0.3F), 0.3F, 0);
    assert_float_equal(hum_at(&r, 0), 1, 0);
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void a_missing_file_is_logged_once(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    for (int i = 0; i < 3; i++) {
        const sage_voice voice = PLAY(&r, "missing", .loop = true);
        assert_heard(&r, 3, "");
        assert_false(sage_audio_is_playing(r.audio, voice));
    }
    assert_int_equal(r.log.errors + r.log.warnings, 1);
    assert_error(sage_audio_error(r.audio), SAGE_ERROR_NOT_FOUND, "missing");
    rig_close(&r);
}

static void with_no_device_calls_work_and_nothing_piles_up(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 0);
    r.script.hum_until = 1000;
    const sage_voice loop = PLAY(&r, "wind", .loop = true);
    assert_int_not_equal(PLAY(&r, "shot"), 0);
    frames(&r, 3);
    assert_true(sage_audio_is_playing(r.audio, loop));
    assert_ok(sage_audio_stop(r.audio, loop, 1));
    frames(&r, 1);
    assert_int_equal(sage_audio_get_stats(r.audio).playing, 0);
    assert_int_equal(r.log.errors + r.log.warnings, 0);
    rig_close(&r);
}

static void name_a_missing_sound(rig *r, int how)
{
    if (how == 0) PLAY(r, "missing");
    if (how == 1) sage_audio_play_music(r->audio, &(sage_sound_desc){.path = "missing"});
    if (how == 2) assert_ok(sage_audio_preload(r->audio, "missing"));
    if (how == 3) assert_ok(sage_entity_play(r->actor, &(sage_sound_desc){.path = "missing"}));
    if (how == 4) assert_ok(sage_entity_sustain(r->actor, &(sage_sound_desc){.path = "missing"}));
    if (how == 5) SAGE_SPAWN(r->sim, "Radio", SAGE_WITH(sage_sound, path, "missing"));
    if (how == 6) build(r, &(sage_scene_sound){.path = "missing", .volume = 1});
}

static void a_missing_file_is_reported_once_with_or_without_a_device(void **state)
{
    (void)state;
    for (int how = 0; how <= 6; how++) {
        for (uint32_t voices = 0; voices <= 1; voices++) {
            rig r;
            rig_open(&r, voices);
            name_a_missing_sound(&r, how);
            frames(&r, 5);
            assert_int_equal(r.log.errors, 1);
            assert_string_equal(r.log.last, "missing: no such file");
            rig_close(&r);
        }
    }
}

static void bad_requests_are_explained(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    assert_int_equal(PLAY(&r, ""), 0);
    assert_int_equal(PLAY(&r, "a", .pitch = -1), 0);
    assert_error(sage_audio_error(r.audio), SAGE_ERROR_INVALID, "the sound a: pitch");
    assert_int_equal(PLAY(&r, "a", .volume = NAN), 0);
    assert_int_equal(PLAY(&r, "a", .position = {INFINITY, 0, 0}), 0);
    assert_int_equal(PLAY(&r, "a", .channel = "a name that is far too long for a channel"), 0);
    assert_status(sage_audio_set_volume(r.audio, "music", -1), SAGE_ERROR_INVALID);
    assert_status(sage_entity_play(sage_sim_find_id(NULL, "hero"), &(sage_sound_desc){.path = "a"}),
                  SAGE_ERROR_NOT_FOUND);
    assert_status(sage_entity_play(r.actor, &(sage_sound_desc){.path = "a", .loop = true}),
                  SAGE_ERROR_INVALID);
    assert_contains(sage_sim_error(r.sim)->message, "sage_entity_sustain");
    for (int i = 0; i < SAGE_MAX_SOUNDS; i++) assert_int_not_equal(PLAY(&r, "a"), 0);
    assert_int_equal(PLAY(&r, "a"), 0);
    assert_error(sage_audio_error(r.audio), SAGE_ERROR_LIMIT, "4096");
    frames(&r, 3);
    assert_int_equal(sage_audio_get_stats(r.audio).playing, 8);
    rig_close(&r);
}

static void playing_fails_cleanly_at_each_allocation(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 8);
    size_t nth = 0;
    do {
        test_heap_fail_in(&r.heap, ++nth);
    } while (!PLAY(&r, "wind", .loop = true));
    test_heap_fail_in(&r.heap, 0);
    assert_true(nth > 2);
    assert_heard(&r, 3, "+wind");
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resimulated_shot_and_a_corrected_one_are_each_heard_once),
        cmocka_unit_test(a_rollback_stops_what_it_takes_back),
        cmocka_unit_test(loops_that_outlast_a_rollback_are_not_restarted),
        cmocka_unit_test(a_shot_taken_back_before_its_frame_ends_is_never_heard),
        cmocka_unit_test(a_tick_lived_again_after_a_long_rewind_is_heard_again),
        cmocka_unit_test(sound_changes_no_hash_and_a_determinism_check_repeats_none),
        cmocka_unit_test(the_highest_priorities_get_the_voices_and_a_loop_gets_its_own_back),
        cmocka_unit_test(the_behavior_follows_its_node_and_its_state),
        cmocka_unit_test(a_switched_off_sound_is_silent_until_switched_on_or_rolled_back),
        cmocka_unit_test(a_scenes_sound_has_full_volume_by_default),
        cmocka_unit_test(a_levels_sounds_end_with_it_and_music_goes_on),
        cmocka_unit_test(slow_decoding_delays_each_sound_and_plays_no_backlog),
        cmocka_unit_test(a_volume_that_fades_to_zero_is_silent_and_one_left_out_is_full),
        cmocka_unit_test(a_missing_file_is_logged_once),
        cmocka_unit_test(with_no_device_calls_work_and_nothing_piles_up),
        cmocka_unit_test(a_missing_file_is_reported_once_with_or_without_a_device),
        cmocka_unit_test(bad_requests_are_explained),
        cmocka_unit_test(playing_fails_cleanly_at_each_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
