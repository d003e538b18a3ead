#include "playing.h"

#include <glob.h>

// Stands where a sound card would, and notes which files were played.
typedef struct {
    uint64_t files[32];
    size_t count;
} Heard;

static void *load(void *user, const void *bytes, size_t size, bool stream, sage_error *error)
{
    (void)stream;
    (void)error;
    assert_true(size > 44);
    assert_memory_equal(bytes, "RIFF", 4);
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const uint8_t *)bytes)[i];
    Heard *heard = user;
    size_t at = 0;
    while (at < heard->count && heard->files[at] != sum) at++;
    assert_true(at < SAGE_COUNT(heard->files));
    heard->files[at] = sum;
    heard->count += at == heard->count;
    return heard;
}

static void *start(void *user, void *clip, const sage_voice_mix *mix)
{
    (void)user;
    (void)mix;
    return clip;
}

static bool update(void *user, void *voice, const sage_voice_mix *mix)
{
    (void)user;
    (void)voice;
    return mix->loop;
}

static void release(void *user, void *handle)
{
    (void)user;
    (void)handle;
}

static void a_whole_game_plays_every_sound_file_and_misses_none(void **state)
{
    (void)state;
    Heard heard = {0};
    const sage_audio_service audio = {&heard, 32, load, NULL, release, start, update, release};
    test_log log = {0};
    sage_app app = vault_app;
    app.logger = test_log_logger(&log);
    Pilot pilot;
    pilot_start(&pilot, &app, KEYBOARD, (sage_platform){.audio = &audio});
    pilot_win(&pilot);
    assert_untroubled(&pilot);
    sage_engine_destroy(pilot.engine);

    glob_t files;
    assert_int_equal(glob(SAGE_PROGRAM_DIR "/assets/sounds/*", 0, NULL, &files), 0);
    assert_int_equal(heard.count, files.gl_pathc);
    globfree(&files);
    assert_int_equal(log.warnings + log.errors, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_whole_game_plays_every_sound_file_and_misses_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
