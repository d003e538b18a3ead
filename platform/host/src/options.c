#include "options.h"

#include <sage/internal/command_line.h>

#include <stdlib.h>
#include <string.h>

#define MAX_FPS 10000
#define MAX_SIZE 16384
#define QUALITIES "auto, low, medium or high"

// Each of these leaves its result alone if `text` is NULL.

static sage_status read_number(const char *flag, const char *text, double low, double high, double *number,
                               sage_error *error)
{
    if (!text) return SAGE_OK;
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high))
        return sage_error_set(error, SAGE_ERROR_INVALID, "--%s takes a number from %g to %g, not \"%s\"",
                              flag, low, high, text);
    *number = value;
    return SAGE_OK;
}

static sage_status read_quality(const char *text, uint32_t *quality, sage_error *error)
{
    static const char *const words[] = {"auto", "low", "medium", "high"};
    if (!text) return SAGE_OK;
    for (*quality = 0; *quality < SAGE_COUNT(words); ++*quality)
        if (strcmp(words[*quality], text) == 0) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "--quality takes " QUALITIES ", not \"%s\"", text);
}

static sage_status read_size(const char *text, sg_screen_desc *screen, sage_error *error)
{
    if (!text) return SAGE_OK;
    char *end = NULL;
    const long width = strtol(text, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || width > MAX_SIZE || height < 1 || height > MAX_SIZE) {
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "--size takes WIDTHxHEIGHT, each from 1 to %d, not \"%s\"", MAX_SIZE, text);
    }
    screen->width = (uint32_t)width;
    screen->height = (uint32_t)height;
    return SAGE_OK;
}

static sage_status check_replay(const sg_options *options, const sage_program *program, sage_error *error)
{
    if (options->replay && options->record_file)
        return sage_error_set(error, SAGE_ERROR_INVALID, "--record and --replay cannot go together");
    if (options->replay && !options->replay_file && !program->recording)
        return sage_error_set(error, SAGE_ERROR_INVALID, "--replay needs a file: no recording is bundled");
    return SAGE_OK;
}

sage_status sg_options_parse(sg_options *options, const sage_program *program, const char *name,
                             bool has_screen, int argc, char **argv, sage_error *error)
{
    *options = (sg_options){.headless = !has_screen,
                            .screen = {.width = program->width ? program->width : 1280,
                                       .height = program->height ? program->height : 720}};
    const char *fps = NULL, *log = NULL, *size = NULL, *quality = NULL, *scale = NULL;
    const sage_flag standard[] = {
        {"headless", "run with no window, devices or sound", .given = &options->headless},
        {"record", "write a recording of the run", .value = &options->record_file, "FILE"},
        {"replay", "play a recording, or the bundled one, and check every tick", &options->replay,
         &options->replay_file, .value_name = "[FILE]"},
        {"fps", "frames a second: the most in a window, and exactly without one", .value = &fps, "N"},
        {"frames", "stop after this many frames", .number = &options->frames, 1, UINT32_MAX},
        {"check-determinism", "run each step twice, and fail if they differ",
         .given = &options->check_determinism},
        {"json", "print the outcome as one JSON object", .given = &options->json},
        {"log", SG_LOG_LEVELS, .value = &log, "LEVEL"},
        {"data", "keep saves and settings in this folder", .value = &options->data_folder, "DIR"},
        {"console", "run debug commands, split by ;, once a level is up", .value = &options->console},
        {"trace", "write a Chrome-format trace of the run", .value = &options->trace_file, "FILE"},
        {0},
    };
    const sage_flag for_a_screen[] = {
        {"screenshot", "write the last frame; needs no display", .value = &options->screenshot, "PNG"},
        {"fallback-screenshot", "with no display, replay and write the last frame",
         .value = &options->fallback_screenshot, "PNG"},
        {"size", "of the picture, such as 1920x1080", .value = &size, "WxH"},
        {"fullscreen", "fill the display", .given = &options->screen.fullscreen},
        {"quality", QUALITIES, .value = &quality, "NAME"},
        {"scale", "draw the scene smaller, from 0.25 to 1", .value = &scale, "N"},
        {"mute", "play no sound", .given = &options->screen.silent},
        {0},
    };
    const sage_flag *const all[] = {program->flags, standard, has_screen ? for_a_screen : NULL, NULL};
    const sage_flag *const *tables = all + !program->flags;
    if (sg_flags_parse(tables, argc, argv, &options->help, error)) return SAGE_ERROR_INVALID;
    if (options->help) {
        sg_flags_print_help(tables, name, program->summary);
        return SAGE_OK;
    }
    double smaller = 0;
    if (read_number("fps", fps, 1, MAX_FPS, &options->fps, error) ||
        read_number("scale", scale, 0.25, 1, &smaller, error) ||
        sg_flag_read_log_level(log, &options->log_level, error) || read_size(size, &options->screen, error) ||
        read_quality(quality, &options->screen.quality, error))
        return SAGE_ERROR_INVALID;
    options->screen.scale = (float)smaller;
    return check_replay(options, program, error);
}
