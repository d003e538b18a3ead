// Reading a command line, and printing a report.
#include "tool.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TICKS = 100000000 };

int tool_wrong_call(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "sage %s: ", command);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry \"sage %s --help\".\n", command);
    va_end(arguments);
    return SAGE_EXIT_USAGE;
}

int tool_fail(const char *command, const sage_error *error)
{
    fprintf(stderr, "sage %s: %s\n", command, error->message);
    return SAGE_EXIT_FAILED;
}

static int read_count(const char *command, const char *option, long least, long most, uint32_t *count)
{
    char *end = NULL;
    const long value = strtol(optarg, &end, 10);
    if (end == optarg || *end || value < least || value > most)
        return tool_wrong_call(command, "%s takes a whole number from %ld to %ld, not \"%s\"", option, least,
                               most, optarg);
    *count = (uint32_t)value;
    return SAGE_EXIT_OK;
}

// Inside a run of letters, as in "-json", getopt has not yet moved past the word.
int tool_refuse_option(const char *command, const char *previous_word)
{
    if (optopt && strncmp(previous_word, "--", 2) != 0)
        return tool_wrong_call(command, "unknown option \"-%c\"; options start with two dashes", optopt);
    return tool_wrong_call(command, "unknown option \"%s\"", previous_word);
}

bool tool_parse(int argc, char **argv, const char *help, bool simulating, tool_call *call, int *exit_code)
{
    static const struct option simulate[] = {{"ticks", required_argument, NULL, 'n'},
                                             {"threads", required_argument, NULL, 't'},
                                             {"check-determinism", no_argument, NULL, 'd'},
                                             {"json", no_argument, NULL, 'j'},
                                             {"help", no_argument, NULL, 'h'},
                                             {0}};
    static const struct option check[] = {{"game", required_argument, NULL, 'g'},
                                          {"no-game", no_argument, NULL, 'G'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    const char *command = argv[0];
    *call = (tool_call){.ticks = UINT32_MAX};
    *exit_code = SAGE_EXIT_OK;
    int option;
    while (!*exit_code &&
           (option = getopt_long(argc, argv, ":h", simulating ? simulate : check, NULL)) != -1) {
        switch (option) {
        case 'n': *exit_code = read_count(command, "--ticks", 0, MOST_TICKS, &call->ticks); break;
        case 't':
            *exit_code = read_count(command, "--threads", 0, SAGE_MAX_PHYSICS_THREADS, &call->threads);
            break;
        case 'd': call->check_determinism = true; break;
        case 'g': call->game = optarg; break;
        case 'G': call->no_game = true; break;
        case 'j': call->json = true; break;
        case 'h': fputs(help, stdout); return false;
        case ':': *exit_code = tool_wrong_call(command, "%s needs a value", argv[optind - 1]); break;
        default: *exit_code = tool_refuse_option(command, argv[optind - 1]); break;
        }
    }
    if (*exit_code) return false;
    call->level = argv[optind];
    if (optind != argc - 1)
        *exit_code = tool_wrong_call(command, "give one LEVEL: a .yaml, .glb or .gltf file");
    else if (call->game && call->no_game)
        *exit_code = tool_wrong_call(command, "--game and --no-game cannot go together");
    else if (simulating && call->ticks == UINT32_MAX)
        *exit_code = tool_wrong_call(command, "say how long to run with --ticks N, at %d a second",
                                     SAGE_DEFAULT_STEP_RATE);
    return !*exit_code;
}

json_t *tool_text(const char *text)
{
    json_t *json = json_string(text);
    if (json) return json;
    char plain[SAGE_PATH_SIZE];
    snprintf(plain, sizeof plain, "%s", text);
    for (char *letter = plain; *letter; letter++)
        if ((unsigned char)*letter >= 0x80) *letter = '?';
    return json_string(plain);
}

json_t *tool_vec3(sage_vec3 value)
{
    // Adding zero turns -0 into 0.
    return json_pack("[fff]", (double)value.x + 0.0, (double)value.y + 0.0, (double)value.z + 0.0);
}

void tool_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0) return;
    fputs("sage: out of memory for the report, or a number in it is not finite\n", stderr);
    exit(SAGE_EXIT_FAILED);
}

int tool_print(const char *command, const tool_call *call, json_t *report,
               void (*for_people)(const tool_call *call, const json_t *report))
{
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory for the report"};
    if (!report) return tool_fail(command, &error);
    if (call->json) {
        json_dumpf(report, stdout, JSON_REAL_PRECISION(9));
        putchar('\n');
    } else {
        for_people(call, report);
    }
    json_decref(report);
    if (fflush(stdout) == 0 && !ferror(stdout)) return SAGE_EXIT_OK;
    sage_error_set(&error, SAGE_ERROR_IO, "cannot write the report: %s", strerror(errno));
    return tool_fail(command, &error);
}

tool_point tool_point_at(const json_t *object, const char *key)
{
    double numbers[3];
    for (size_t i = 0; i < 3; i++)
        numbers[i] =
            round(json_number_value(json_array_get(json_object_get(object, key), i)) * 1000) / 1000 + 0.0;
    tool_point point;
    snprintf(point.text, sizeof point.text, "(%.10g, %.10g, %.10g)", numbers[0], numbers[1], numbers[2]);
    return point;
}

const char *tool_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
