#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FPS 10000
#define MAX_SIZE 16384

typedef enum flag_id {
    HELP,
    HEADLESS,
    RECORD,
    REPLAY,
    FPS,
    FRAMES,
    CHECK_DETERMINISM,
    JSON,
    LOG,
    DATA,
    CONSOLE,
    TRACE,
    SCREENSHOT, // from here on they need a screen
    FALLBACK_SCREENSHOT,
    SIZE,
    FULLSCREEN,
    QUALITY,
    SCALE,
    MUTE,
    FLAG_COUNT,
} flag_id;

static const sage_flag standard[FLAG_COUNT] = {
    [HELP] = {"help", "print this and exit"},
    [HEADLESS] = {"headless", "run with no window, devices or sound"},
    [RECORD] = {"record", "write a recording of the run", .value_name = "FILE"},
    [REPLAY] = {"replay", "play a recording, or the bundled one, and check every tick",
                .value_name = "[FILE]"},
    [FPS] = {"fps", "frames a second: the most in a window, and exactly without one", .value_name = "N"},
    [FRAMES] = {"frames", "stop after this many frames", .value_name = "N"},
    [CHECK_DETERMINISM] = {"check-determinism", "run each step twice, and fail if they differ"},
    [JSON] = {"json", "print the outcome as one JSON object"},
    [LOG] = {"log", "debug, info, warning, error or none", .value_name = "LEVEL"},
    [DATA] = {"data", "keep saves and settings in this folder", .value_name = "DIR"},
    [CONSOLE] = {"console", "run debug commands, split by ;, once a level is up", .value_name = "TEXT"},
    [TRACE] = {"trace", "write a Chrome-format trace of the run", .value_name = "FILE"},
    [SCREENSHOT] = {"screenshot", "write the last frame; needs no display", .value_name = "PNG"},
    [FALLBACK_SCREENSHOT] = {"fallback-screenshot", "with no display, replay and write the last frame",
                             .value_name = "PNG"},
    [SIZE] = {"size", "of the picture, such as 1920x1080", .value_name = "WxH"},
    [FULLSCREEN] = {"fullscreen", "fill the display"},
    [QUALITY] = {"quality", "auto, low, medium or high", .value_name = "NAME"},
    [SCALE] = {"scale", "draw the scene smaller, from 0.25 to 1", .value_name = "N"},
    [MUTE] = {"mute", "play no sound"},
};

static void print_flag(const sage_flag *flag)
{
    char call[2 * SAGE_NAME_SIZE];
    snprintf(call, sizeof call, "--%s %s", flag->name, flag->value_name ? flag->value_name : "");
    printf("  %-27s %s\n", call, flag->help ? flag->help : "");
}

void sg_options_print_help(const sage_program *program, const char *name, bool has_screen)
{
    printf("usage: %s [options]\n\n", name);
    if (program->summary) printf("%s\n\n", program->summary);
    for (const sage_flag *flag = program->flags; flag && flag->name; flag++) print_flag(flag);
    for (int id = 0; id < (has_screen ? FLAG_COUNT : SCREENSHOT); id++) print_flag(&standard[id]);
}

static sage_status read_number(flag_id id, const char *text, double low, double high, double *number,
                               sage_error *error)
{
    char *end = NULL;
    *number = strtod(text, &end);
    const bool whole = id == FRAMES;
    if (end != text && !*end && *number >= low && *number <= high && (!whole || *number == floor(*number))) {
        return SAGE_OK;
    }
    *number = 0;
    return sage_error_set(error, SAGE_ERROR_INVALID, "--%s takes a %snumber from %g to %g, not \"%s\"",
                          standard[id].name, whole ? "whole " : "", low, high, text);
}

static sage_status read_word(flag_id id, const char *text, const char *const *words, uint32_t *index,
                             sage_error *error)
{
    for (*index = 0; words[*index]; ++*index) {
        if (strcmp(words[*index], text) == 0) return SAGE_OK;
    }
    return sage_error_set(error, SAGE_ERROR_INVALID, "--%s takes %s, not \"%s\"", standard[id].name,
                          standard[id].help, text);
}

static sage_status read_size(const char *text, sage_screen_desc *screen, sage_error *error)
{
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

// `value` is empty for a flag that was given none.
static sage_status apply(sg_options *options, flag_id id, const char *value, sage_error *error)
{
    static const char *const qualities[] = {"auto", "low", "medium", "high", NULL};
    static const char *const levels[] = {"debug", "info", "warning", "error", "none", NULL};
    sage_status status = SAGE_OK;
    double number = 0;
    uint32_t index = 0;
    switch (id) {
    case HELP: options->help = true; break;
    case HEADLESS: options->headless = true; break;
    case RECORD: options->record_file = value; break;
    case REPLAY:
        options->replay = true;
        options->replay_file = *value ? value : NULL;
        break;
    case FPS: return read_number(id, value, 1, MAX_FPS, &options->fps, error);
    case FRAMES:
        status = read_number(id, value, 1, 1e12, &number, error);
        options->frames = (uint64_t)number;
        break;
    case CHECK_DETERMINISM: options->check_determinism = true; break;
    case JSON: options->json = true; break;
    case LOG:
        status = read_word(id, value, levels, &index, error);
        options->log_level = (sage_log_level)(SAGE_LOG_DEBUG + index);
        break;
    case DATA: options->data_folder = value; break;
    case CONSOLE: options->console = value; break;
    case TRACE: options->trace_file = value; break;
    case SCREENSHOT: options->screenshot = value; break;
    case FALLBACK_SCREENSHOT: options->fallback_screenshot = value; break;
    case SIZE: return read_size(value, &options->screen, error);
    case FULLSCREEN: options->screen.fullscreen = true; break;
    case QUALITY: return read_word(id, value, qualities, &options->screen.quality, error);
    case SCALE:
        status = read_number(id, value, 0.25, 1, &number, error);
        options->screen.scale = (float)number;
        break;
    case MUTE: options->screen.silent = true; break;
    case FLAG_COUNT: break;
    }
    return status;
}

static bool is_named(const sage_flag *flag, const char *argument)
{
    const size_t length = strcspn(argument, "=");
    return strncmp(argument, "--", 2) == 0 && strlen(flag->name) == length - 2 &&
           strncmp(flag->name, argument + 2, length - 2) == 0;
}

// Takes a flag's value from after its "=", or from the next argument.
static sage_status take_value(const sage_flag *flag, int argc, char **argv, int *at, const char **value,
                              sage_error *error)
{
    const char *equals = strchr(argv[*at], '=');
    *value = equals ? equals + 1 : "";
    if (!flag->value_name && !flag->value) {
        return equals ? sage_error_set(error, SAGE_ERROR_INVALID, "--%s takes no value", flag->name)
                      : SAGE_OK;
    }
    const bool follows = !equals && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0;
    if (follows) *value = argv[++*at];
    if (**value || (flag == &standard[REPLAY] && !equals && !follows)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "--%s needs a value", flag->name);
}

static sage_status parse_one(sg_options *options, const sage_program *program, bool has_screen, int argc,
                             char **argv, int *at, sage_error *error)
{
    const char *value = NULL;
    if (strcmp(argv[*at], "-h") == 0) return apply(options, HELP, "", error);
    for (const sage_flag *flag = program->flags; flag && flag->name; flag++) {
        if (!is_named(flag, argv[*at])) continue;
        if (take_value(flag, argc, argv, at, &value, error)) return SAGE_ERROR_INVALID;
        if (flag->given) *flag->given = true;
        if (flag->value) *flag->value = value;
        return SAGE_OK;
    }
    for (flag_id id = HELP; id < (has_screen ? FLAG_COUNT : SCREENSHOT); id++) {
        if (!is_named(&standard[id], argv[*at])) continue;
        if (take_value(&standard[id], argc, argv, at, &value, error)) return SAGE_ERROR_INVALID;
        return apply(options, id, value, error);
    }
    return sage_error_set(error, SAGE_ERROR_INVALID, "unknown %s \"%s\"",
                          argv[*at][0] == '-' ? "option" : "argument", argv[*at]);
}

sage_status sg_options_parse(sg_options *options, const sage_program *program, bool has_screen, int argc,
                             char **argv, sage_error *error)
{
    *options = (sg_options){.headless = !has_screen,
                            .screen = {.width = program->width ? program->width : 1280,
                                       .height = program->height ? program->height : 720}};
    for (int at = 1; at < argc && !options->help; at++) {
        if (parse_one(options, program, has_screen, argc, argv, &at, error)) return SAGE_ERROR_INVALID;
    }
    if (options->help) return SAGE_OK;
    if (options->replay && options->record_file) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "--record and --replay cannot go together");
    }
    if (options->replay && !options->replay_file && !program->recording) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "--replay needs a file: no recording is bundled");
    }
    return SAGE_OK;
}
