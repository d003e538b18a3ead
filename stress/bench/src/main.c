#include "harness/bench.h"

#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const bench_suite bench_core_suite;
extern const bench_suite bench_nodes_suite;
extern const bench_suite bench_level_suite;
extern const bench_suite bench_level_frames_suite;
extern const bench_suite bench_saves_suite;
extern const bench_suite bench_render_suite;
extern const bench_suite bench_physics_suite;
extern const bench_suite bench_turning_suite;
extern const bench_suite bench_session_suite;
extern const bench_suite bench_rooms_suite;
extern const bench_suite bench_web_suite;

static const bench_suite *const suites[] = {
    &bench_nodes_suite,   &bench_core_suite,   &bench_level_suite,   &bench_level_frames_suite,
    &bench_saves_suite,   &bench_render_suite, &bench_physics_suite, &bench_turning_suite,
    &bench_session_suite, &bench_rooms_suite,  &bench_web_suite,
};

static const char usage[] =
    "usage: sage-bench [OPTION...] [ROW...]\n"
    "Measures SAGE beside its peers. ROW is a name or a pattern such as 'step_*'; the default is all.\n"
    "  --size N       only this size, from 10 to 1000000, instead of each row's own\n"
    "  --seconds S    time to spend on each three variants of a row (default 0.5)\n"
    "  --web          also the rows that run in Chromium, which `make bench` prepares\n"
    "  --variants     print every variant, not only the fastest\n"
    "  --output FILE  also write the results as JSON\n"
    "  --json         print the JSON instead of the table\n"
    "  --list         print the rows' names\n"
    "  --help\n";

typedef struct Options {
    size_t size;
    double seconds;
    const char *output;
    bool variants, json, list, web;
    char **patterns;
    int pattern_count;
} Options;

__attribute__((noreturn)) static void wrong_call(const char *problem, const char *text)
{
    fprintf(stderr, "sage-bench: %s '%s'; see --help\n", problem, text);
    exit(2);
}

static double parse_number(const char *text, double low, double high, const char *problem)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high)) wrong_call(problem, text);
    return value;
}

static Options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"size", required_argument, NULL, 'n'},
                                          {"seconds", required_argument, NULL, 's'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"variants", no_argument, NULL, 'v'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"web", no_argument, NULL, 'w'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    Options options = {.seconds = 0.5};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 'n':
            options.size = (size_t)parse_number(optarg, 10, 1e6, "--size takes 10 to 1000000, not");
            break;
        case 's': options.seconds = parse_number(optarg, 0, 3600, "--seconds takes 0 to 3600, not"); break;
        case 'o': options.output = optarg; break;
        case 'v': options.variants = true; break;
        case 'w': options.web = true; break;
        case 'j': options.json = true; break;
        case 'l': options.list = true; break;
        case 'h': fputs(usage, stdout); exit(0);
        default: exit(2);
        }
    }
    options.patterns = argv + optind;
    options.pattern_count = argc - optind;
    return options;
}

// The rows of all suites as one list: NULL past its end.
static const bench_row *row_at(size_t index)
{
    for (size_t i = 0; i < SAGE_COUNT(suites); index -= suites[i++]->count)
        if (index < suites[i]->count) return &suites[i]->rows[index];
    return NULL;
}

static size_t count_matches(const char *pattern)
{
    size_t count = 0;
    for (size_t i = 0; row_at(i); i++) count += fnmatch(pattern, row_at(i)->name, 0) == 0;
    return count;
}

static bool is_selected(const Options *options, const bench_row *row)
{
    for (int i = 0; i < options->pattern_count; i++)
        if (fnmatch(options->patterns[i], row->name, 0) == 0) return true;
    return options->pattern_count == 0 && (options->web || !row->measure_elsewhere);
}

// Returns how many results it added.
static size_t run_row(const Options *options, const bench_row *row, bench_result *results)
{
    static const size_t default_sizes[BENCH_MAX_SIZES] = {10000, 100000, 1000000};
    const size_t chosen_size[BENCH_MAX_SIZES] = {options->size};
    const size_t *sizes = options->size ? chosen_size : row->sizes[0] ? row->sizes : default_sizes;
    size_t count = 0;
    for (; count < BENCH_MAX_SIZES && sizes[count]; count++) {
        sage_error error;
        if (bench_measure(row, sizes[count], options->seconds, &results[count], &error))
            bench_fail("%s", error.message);
        results[count].first = count ? results : NULL;
        if (!options->json) bench_print_result(&results[count], options->variants);
    }
    return count;
}

static void print_tally(const bench_result *results, size_t count)
{
    size_t met = 0, missed = 0;
    for (size_t i = 0; i < count; i++) {
        met += bench_judge(&results[i]) == BENCH_MET;
        missed += bench_judge(&results[i]) == BENCH_MISSED;
    }
    printf("targets: %zu met, %zu missed\n", met, missed);
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    for (int i = 0; i < options.pattern_count; i++)
        if (!count_matches(options.patterns[i])) wrong_call("no row matches", options.patterns[i]);
    if (options.list) {
        for (size_t i = 0; row_at(i); i++)
            if (is_selected(&options, row_at(i))) puts(row_at(i)->name);
        return 0;
    }

    bench_result *results = bench_allocate(count_matches("*") * BENCH_MAX_SIZES, sizeof *results);
    size_t count = 0;
    if (!options.json) bench_print_header();
    for (size_t i = 0; row_at(i); i++)
        if (is_selected(&options, row_at(i))) count += run_row(&options, row_at(i), results + count);

    if (!options.json)
        print_tally(results, count);
    else if (!bench_write_json(results, count, NULL))
        bench_fail("cannot write to standard output");
    if (options.output && !bench_write_json(results, count, options.output))
        bench_fail("cannot write %s: %s", options.output, strerror(errno));
    free(results);
    return 0;
}
