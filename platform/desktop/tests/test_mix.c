// The real mix, measured through OpenAL's loopback device.
#define AL_ALEXT_PROTOTYPES
#include "memory_cap.h"
#include "speaker.h"
#include "testing.h"

#include <sage/sage.h>
#include <sage/typed.h>

#include <AL/alext.h>
#include <sndfile.h>
#include <unistd.h>

enum { RATE = 48000, FRAME = RATE / 60 };

typedef struct rig {
    test_log log;
    ALCdevice *device;
    sg_speaker *speaker;
    sage_engine *engine;
    sage_audio *audio;
} rig;

// What came out: each ear's RMS, and the pitch of the left.
typedef struct sound {
    float left, right, hertz;
} sound;

// A 600 Hz tone, which fits a frame and every length here a whole number of times.
static void write_tone(const char *path, int format, int channels, double seconds)
{
    SF_INFO info = {.samplerate = RATE, .channels = channels, .format = format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    assert_non_null(file);
    for (int i = 0; i < (int)(seconds * RATE); i++) {
        const float v = 0.25F * (float)sin(2 * SAGE_PI * 600 * (i + 0.5) / RATE);
        sf_writef_float(file, (const float[]){v, v, v, v}, 1);
    }
    sf_close(file);
}

static void rig_open(rig *r)
{
    memset(r, 0, sizeof *r);
    write_tone("tone.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 1, 0.5);
    const ALCint format[] = {ALC_FREQUENCY,
                             RATE,
                             ALC_FORMAT_CHANNELS_SOFT,
                             ALC_STEREO_SOFT,
                             ALC_FORMAT_TYPE_SOFT,
                             ALC_FLOAT_SOFT,
                             ALC_HRTF_SOFT,
                             ALC_FALSE,
                             0};
    r->device = alcLoopbackOpenDeviceSOFT(NULL);
    r->speaker = sg_speaker_open_on(r->device, format, &(sage_allocator){0});
    assert_non_null(r->speaker);
    r->engine = sage_engine_create(&(sage_app){.logger = test_log_logger(&r->log)},
                                   &(sage_platform){.audio = sg_speaker_service(r->speaker)}, NULL);
    assert_non_null(r->engine);
    r->audio = sage_engine_audio(r->engine);
    assert_ok(sage_engine_set_rig(r->engine, &(sage_rig){.kind = SAGE_RIG_FIXED}));
    assert_ok(sage_engine_start(r->engine));
}

static void rig_close(rig *r)
{
    sage_engine_destroy(r->engine);
    assert_int_equal(alGetError(), AL_NO_ERROR);
    sg_speaker_close(r->speaker);
}

// Runs frames, and measures the last.
static sound listen(rig *r, int frames)
{
    float samples[FRAME][2] = {{0}};
    for (int i = 0; i < frames; i++) {
        assert_ok(sage_engine_frame(r->engine, 1.0 / 60));
        alcRenderSamplesSOFT(r->device, samples, FRAME);
    }
    sound heard = {0};
    for (int i = 0; i < FRAME; i++) {
        heard.left += samples[i][0] * samples[i][0] / FRAME;
        heard.right += samples[i][1] * samples[i][1] / FRAME;
        if (samples[i][0] > 0 && samples[(i + FRAME - 1) % FRAME][0] <= 0) heard.hertz += 60;
    }
    return (sound){sqrtf(heard.left), sqrtf(heard.right), heard.hertz};
}

#define PLAY(r, ...) sage_audio_play((r)->audio, &(sage_sound_desc){.path = __VA_ARGS__})
#define assert_share(r, frames, full, share) assert_float_equal(listen(r, frames).left / (full), share, 0.03F)
#define assert_silent(r, frames) assert_true(listen(r, frames).left < 1e-5F)

static void gains_multiply_through_sound_channel_and_master_and_mute_silences(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_voice voice = PLAY(&r, "tone.wav", .channel = "effects", .loop = true);
    const float full = listen(&r, 5).left;
    assert_true(full > 0.05F);
    assert_ok(sage_audio_set_volume(r.audio, "music", 0));
    assert_ok(sage_audio_set_volume(r.audio, "effects", 0.5F));
    assert_share(&r, 3, full, 0.5F);
    assert_ok(sage_audio_set_volume(r.audio, SAGE_MASTER_CHANNEL, 0.5F));
    assert_share(&r, 3, full, 0.25F);
    assert_ok(sage_audio_fade(r.audio, voice, 6, 0));
    assert_share(&r, 3, full, 1.5F);
    const char *const channels[] = {"effects", SAGE_MASTER_CHANNEL};
    for (size_t i = 0; i < SAGE_COUNT(channels); i++) {
        assert_ok(sage_audio_set_muted(r.audio, channels[i], true));
        assert_silent(&r, 3);
        assert_ok(sage_audio_set_muted(r.audio, channels[i], false));
        assert_share(&r, 3, full, 1.5F);
    }
    rig_close(&r);
}

static void sound_pans_around_a_listener_on_the_camera(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    write_tone("stereo.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_24, 2, 0.5);
    const char *const paths[] = {"tone.wav", "stereo.wav"};
    for (size_t i = 0; i < SAGE_COUNT(paths); i++) {
        const sage_voice voice =
            PLAY(&r, paths[i], .loop = true, .place = SAGE_SOUND_AT_POSITION, .position = {2, 0, 0});
        assert_ok(sage_engine_set_rig(r.engine, &(sage_rig){.kind = SAGE_RIG_FIXED}));
        sound heard = listen(&r, 5);
        assert_true(heard.right > 0.05F && heard.right > 4 * heard.left);
        assert_ok(sage_engine_set_rig(r.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .yaw = SAGE_PI_F}));
        heard = listen(&r, 3);
        assert_true(heard.left > 4 * heard.right);
        assert_ok(sage_engine_set_rig(r.engine, &(sage_rig){.kind = SAGE_RIG_FIXED, .offset = {2, 0, 2}}));
        heard = listen(&r, 3);
        assert_float_equal(heard.left / heard.right, 1, 0.02F);
        assert_ok(sage_audio_stop(r.audio, voice, 0));
    }
    rig_close(&r);
}

static void loudness_halves_as_distance_doubles_and_ends_at_far(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_voice voice = PLAY(&r, "tone.wav", .loop = true, .place = SAGE_SOUND_AT_POSITION,
                                  .min_distance = 2, .max_distance = 40);
    const float full = listen(&r, 5).left;
    const float metres[] = {2, 4, 8};
    for (size_t i = 0; i < SAGE_COUNT(metres); i++) {
        assert_ok(sage_audio_set_position(r.audio, voice, (sage_vec3){0, 0, -metres[i]}));
        assert_share(&r, 3, full, 2 / metres[i]);
    }
    assert_ok(sage_audio_set_position(r.audio, voice, (sage_vec3){0, 0, -40}));
    assert_silent(&r, 3);
    rig_close(&r);
}

static void fades_take_their_time_and_pitch_changes_the_note(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_voice voice = PLAY(&r, "tone.wav", .loop = true, .fade_in = 1);
    const float half = listen(&r, 31).left;
    const sound full = listen(&r, 40);
    assert_float_equal(half / full.left, 0.5F, 0.03F);
    assert_float_equal(full.hertz, 600, 1);
    assert_ok(sage_audio_set_pitch(r.audio, voice, 2));
    assert_float_equal(listen(&r, 3).hertz, 1200, 1);
    assert_ok(sage_audio_stop(r.audio, voice, 1));
    assert_share(&r, 45, full.left, 0.25F);
    assert_silent(&r, 18);
    assert_false(sage_audio_is_playing(r.audio, voice));
    rig_close(&r);
}

static void pausing_holds_the_games_sounds_and_not_the_menus(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_voice effect = PLAY(&r, "tone.wav");
    const sage_voice streamed = PLAY(&r, "tone.wav", .stream = true);
    listen(&r, 10);
    assert_ok(sage_engine_pause(r.engine));
    assert_silent(&r, 3);
    PLAY(&r, "tone.wav", .while_paused = true, .pitch = 2);
    assert_float_equal(listen(&r, 5).hertz, 1200, 1);
    assert_silent(&r, 60);
    assert_ok(sage_engine_resume(r.engine));
    assert_float_equal(listen(&r, 15).hertz, 600, 1);
    assert_true(sage_audio_is_playing(r.audio, effect) && sage_audio_is_playing(r.audio, streamed));
    assert_silent(&r, 12);
    assert_int_equal(sage_audio_get_stats(r.audio).playing, 0);
    rig_close(&r);
}

static void every_format_plays_whole_and_streamed(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const struct {
        const char *path;
        int format;
    } files[] = {{"a.wav", SF_FORMAT_WAV | SF_FORMAT_FLOAT},
                 {"a.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
                 {"a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16},
                 {"a.mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}};
    for (size_t i = 0; i < SAGE_COUNT(files); i++) {
        write_tone(files[i].path, files[i].format, 2, 0.5);
        for (int stream = 0; stream < 2; stream++) {
            PLAY(&r, files[i].path, .stream = stream);
            const sound heard = listen(&r, 15);
            assert_float_equal(heard.hertz, 600, 1);
            assert_true(heard.left > 0.1F);
            assert_silent(&r, 25);
        }
        const sage_voice music = sage_audio_play_music(r.audio, &(sage_sound_desc){.path = files[i].path});
        assert_true(listen(&r, 195).left > 0.1F);
        assert_ok(sage_audio_stop(r.audio, music, 0));
    }
    assert_int_equal(r.log.errors, 0);
    rig_close(&r);
}

static void music_loops_with_no_gap_and_outlives_a_stall(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    sage_audio_play_music(r.audio, &(sage_sound_desc){.path = "tone.wav"});
    const float full = listen(&r, 5).left;
    for (int i = 0; i < 200; i++) assert_float_equal(listen(&r, 1).left / full, 1, 0.001F);
    float samples[FRAME][2];
    for (int i = 0; i < 200; i++) alcRenderSamplesSOFT(r.device, samples, FRAME);
    assert_share(&r, 3, full, 1);
    rig_close(&r);
}

static void a_file_that_is_no_sound_is_named(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    write_tone("quad.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 4, 0.1);
    write_tone("empty.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 1, 0);
    write_tone("cut.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 1, 0.1);
    assert_int_equal(truncate("cut.ogg", 100), 0);
    const char *const cases[][2] = {{"quad.wav", "quad.wav: it has 4 channels"},
                                    {"empty.wav", "no sound"},
                                    {"cut.ogg", "cut.ogg: cannot be read"}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        PLAY(&r, cases[i][0]);
        assert_silent(&r, 3);
        assert_contains(r.log.last, cases[i][1]);
    }
    assert_int_equal(r.log.errors, SAGE_COUNT(cases));
    rig_close(&r);
}

static void a_sound_too_long_to_hold_is_refused_undecoded_and_can_be_streamed(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    // Eight-bit mono, one sample past the limit.
    const uint32_t samples = (64 << 20) + 1;
    const uint32_t header[] = {0x46464952, samples + 36, 0x45564157, 0x20746D66, 16,     0x10001,
                               RATE,       RATE,         0x80001,    0x61746164, samples};
    const size_t size = sizeof header + samples;
    void *wav = calloc(size, 1);
    assert_non_null(wav);
    memcpy(wav, header, sizeof header);
    const sage_audio_service *service = sg_speaker_service(r.speaker);
    sage_error error = {0};
    test_cap_memory(32);
    void *whole = service->load(service->user, wav, size, false, &error);
    void *streamed = service->load(service->user, wav, size, true, NULL);
    test_lift_memory_cap();
    assert_null(whole);
    assert_error(&error, SAGE_ERROR_LIMIT, "256 MiB: stream it");
    assert_non_null(streamed);
    service->unload(service->user, streamed);
    free(wav);
    rig_close(&r);
}

static void no_device_is_one_log_line(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_logger logger = test_log_logger(&r.log);
    const size_t lines = r.log.lines;
    assert_null(sg_speaker_open(&(sage_allocator){0}, &logger));
    assert_int_equal(r.log.lines, lines + 1);
    assert_contains(r.log.last, "no audio device");
    rig_close(&r);
}

// Changes to a level of these glTF nodes, written with ' for ".
static void enter_level(rig *r, const char *path, const char *nodes)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("{\"asset\":{\"version\":\"2.0\"},\"nodes\":[", file);
    for (; *nodes; nodes++) fputc(*nodes == '\'' ? '"' : *nodes, file);
    fputs("]}", file);
    fclose(file);
    assert_ok(sage_engine_change_level(r->engine, path, NULL));
    while (sage_engine_is_loading(r->engine, NULL)) listen(r, 1);
}

static void a_levels_sound_properties_reach_the_mix(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    const sage_voice voice =
        PLAY(&r, "tone.wav", .loop = true, .place = SAGE_SOUND_AT_POSITION, .position = {-3, 0, 0});
    const float full = listen(&r, 5).left;
    assert_ok(sage_audio_stop(r.audio, voice, 0));
    enter_level(&r, "brook.gltf",
                "{'translation':[-3,0,0],'extras':{'sound':'//tone.wav','sound_loop':1,"
                "'sound_volume':'0.5','sound_channel':'ambience'}}");
    assert_share(&r, 45, full, 0.5F);
    assert_ok(sage_audio_set_muted(r.audio, "ambience", true));
    assert_silent(&r, 3);
    rig_close(&r);
}

static void a_sound_under_an_entity_moves_ends_and_returns_with_it(void **state)
{
    (void)state;
    rig r;
    rig_open(&r);
    enter_level(&r, "radio.gltf",
                "{'name':'Radio','children':[1],'extras':{'entity':'LevelNode'}},"
                "{'translation':[-2,0,0],'extras':{'sound':'tone.wav','sound_loop':true}}");
    sound heard = listen(&r, 10);
    assert_true(heard.left > 0.05F && heard.left > 4 * heard.right);
    sage_sim *sim = sage_engine_sim(r.engine);
    const sage_entity radio = sage_sim_first(sim, (sage_query){.name = "Radio"});
    assert_ok(SAGE_SET(radio, sage_node, position, {4, 0, 0}));
    heard = listen(&r, 5);
    assert_true(heard.right > 0.05F && heard.right > 4 * heard.left);

    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_sim_snapshot(sim, snapshot));
    assert_ok(sage_entity_despawn(radio));
    assert_true(listen(&r, 15).right < 1e-5F);
    assert_ok(sage_sim_restore(sim, snapshot));
    assert_true(listen(&r, 5).right > 0.05F);
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

// libsndfile keeps this block when it refuses a damaged Ogg file.
SAGE_API const char *__lsan_default_suppressions(void)
{
    return "leak:vorbis_info_init";
}

int main(void)
{
    // The file writer, given no file, is a machine with no sound card.
    setenv("ALSOFT_DRIVERS", "wave", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gains_multiply_through_sound_channel_and_master_and_mute_silences),
        cmocka_unit_test(sound_pans_around_a_listener_on_the_camera),
        cmocka_unit_test(loudness_halves_as_distance_doubles_and_ends_at_far),
        cmocka_unit_test(fades_take_their_time_and_pitch_changes_the_note),
        cmocka_unit_test(pausing_holds_the_games_sounds_and_not_the_menus),
        cmocka_unit_test(every_format_plays_whole_and_streamed),
        cmocka_unit_test(music_loops_with_no_gap_and_outlives_a_stall),
        cmocka_unit_test(a_levels_sound_properties_reach_the_mix),
        cmocka_unit_test(a_sound_under_an_entity_moves_ends_and_returns_with_it),
        cmocka_unit_test(a_file_that_is_no_sound_is_named),
        cmocka_unit_test(a_sound_too_long_to_hold_is_refused_undecoded_and_can_be_streamed),
        cmocka_unit_test(no_device_is_one_log_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
