#include "scaling.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

extern const scaling_suite scaling_entity_suite;
extern const scaling_suite scaling_event_suite;
extern const scaling_suite scaling_snapshot_suite;
extern const scaling_suite scaling_session_suite;
extern const scaling_suite scaling_input_suite;
extern const scaling_suite scaling_node_suite;
extern const scaling_suite scaling_drawing_suite;
extern const scaling_suite scaling_physics_suite;
extern const scaling_suite scaling_level_suite;

static const scaling_suite *const suites[] = {
    &scaling_entity_suite,  &scaling_event_suite,   &scaling_snapshot_suite,
    &scaling_session_suite, &scaling_input_suite,   &scaling_node_suite,
    &scaling_drawing_suite, &scaling_physics_suite, &scaling_level_suite,
};

static const char usage[] =
    "usage: sage-scaling [--dry-run] [CHECK...]\n"
    "Times operations with n items and with ten times as many, and fails if one is quadratic.\n"
    "CHECK is a name or a pattern such as 'despawn_*'; the default is all.\n"
    "  --dry-run  run each check once at a small size, and judge no time\n";

enum { DRY_RUN_DIVISOR = 25 };

// The checks of all suites as one list: NULL past its end.
static const scaling_check *check_at(size_t index)
{
    for (size_t i = 0; i < SAGE_COUNT(suites); index -= suites[i++]->count)
        if (index < suites[i]->count) return &suites[i]->checks[index];
    return NULL;
}

static bool matches(const scaling_check *check, char *const *patterns, int count)
{
    for (int i = 0; i < count; i++)
        if (fnmatch(patterns[i], check->name, 0) == 0) return true;
    return count == 0;
}

static bool matches_any(char *pattern)
{
    for (size_t i = 0; check_at(i); i++)
        if (matches(check_at(i), &pattern, 1)) return true;
    return false;
}

// False if it is quadratic.
static bool run(const scaling_check *check, bool dry)
{
    const size_t n = check->size;
    if (dry) {
        check->run(&(scaling_watch){0}, (n + DRY_RUN_DIVISOR - 1) / DRY_RUN_DIVISOR);
        puts(check->name);
        return true;
    }
    const scaling_result result = scaling_measure(check, n);
    printf("%-32s %8zu %12.1f %12.1f %7.2f%s\n", check->name, n, result.small * 1e9, result.large * 1e9,
           result.large / result.small, result.linear ? "" : "  QUADRATIC");
    fflush(stdout);
    return result.linear;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0) return fputs(usage, stdout) < 0;
    const bool dry = argc > 1 && strcmp(argv[1], "--dry-run") == 0;
    char *const *patterns = argv + 1 + dry;
    const int count = argc - 1 - dry;
    for (int i = 0; i < count; i++) {
        if (matches_any(patterns[i])) continue;
        fprintf(stderr, "sage-scaling: no check matches '%s'; see --help\n", patterns[i]);
        return 2;
    }

    if (!dry) printf("%-32s %8s %12s %12s %7s\n", "check", "n", "ns/item", "at 10 n", "growth");
    int quadratic = 0;
    for (size_t i = 0; check_at(i); i++)
        if (matches(check_at(i), patterns, count)) quadratic += !run(check_at(i), dry);
    if (quadratic) fprintf(stderr, "sage-scaling: %d grew by more than %g\n", quadratic, SCALING_MOST_GROWTH);
    return quadratic != 0;
}
