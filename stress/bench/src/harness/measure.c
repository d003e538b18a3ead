#include "harness/bench.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MIN_TURNS = 3 };

// A sample is long enough to hide the clock's cost, and short enough to fit between interruptions.
static const double SHORTEST_SAMPLE_NS = 1e6, LONGEST_SAMPLE_NS = 20e6;

typedef struct Trial {
    const bench_row *row;
    size_t count;
    clockid_t clock;
    void *subjects[BENCH_MAX_VARIANTS];
} Trial;

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("sage-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *bench_allocate(size_t count, size_t size)
{
    void *block = sage_allocate(NULL, count, size);
    if (!block) bench_fail("no memory for %zu items of %zu bytes", count, size);
    return block;
}

size_t bench_heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static double now_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// The mean time of `runs` runs.
static double sample_ns(const Trial *trial, size_t index, size_t runs)
{
    const bench_variant *variant = &trial->row->variants[index];
    void *subject = trial->subjects[index];
    double total = 0, start = now_ns(trial->clock);
    for (size_t i = 0; i < runs; i++) {
        if (variant->prepare) {
            if (i > 0) total += now_ns(trial->clock) - start;
            variant->prepare(subject);
            start = now_ns(trial->clock);
        }
        variant->run(subject);
    }
    return (total + now_ns(trial->clock) - start) / (double)runs;
}

static void time_variants(const Trial *trial, double seconds, double items, bench_result *result)
{
    double fastest = INFINITY, slowest = 1;
    for (size_t i = 0; i < trial->count; i++) {
        result->figures[i] = INFINITY;
        if (!trial->row->variants[i].run) continue;
        sample_ns(trial, i, 1); // the first run grows the buffers
        const double start = now_ns(trial->clock);
        fastest = fmin(fastest, fmax(sample_ns(trial, i, 1), 1));
        slowest = fmax(slowest, now_ns(trial->clock) - start); // with what prepares it
    }
    if (isinf(fastest)) return;
    size_t runs = (size_t)ceil(fmin(SHORTEST_SAMPLE_NS / fastest, LONGEST_SAMPLE_NS / slowest));

    // A row of many variants needs as many turns as any other for its quartiles.
    double deadline = now_ns(trial->clock) + seconds * 1e9 * fmax(1, (double)trial->count / 3);
    size_t turn = 0;
    for (; turn < MIN_TURNS || (turn < BENCH_MAX_TURNS && now_ns(trial->clock) < deadline); turn++) {
        for (size_t i = 0; i < trial->count; i++) {
            if (!trial->row->variants[i].run) continue;
            // Two samples in a row, since the first refills the caches that the other variants took.
            const double first = sample_ns(trial, i, runs), time = fmin(first, sample_ns(trial, i, runs));
            result->turns[i][turn] = time / items;
            result->figures[i] = fmin(result->figures[i], time);
        }
    }
    result->turn_count = turn;
}

static sage_status compare_checksums(const Trial *trial, size_t n, sage_error *error)
{
    const bench_variant *first = NULL;
    uint64_t expected = 0;
    for (size_t i = 0; i < trial->count; i++) {
        const bench_variant *variant = &trial->row->variants[i];
        if (!variant->checksum) continue;
        uint64_t checksum = variant->checksum(trial->subjects[i]);
        if (!first) {
            first = variant;
            expected = checksum;
        } else if (checksum != expected) {
            return sage_error_set(error, SAGE_ERROR_DIVERGED,
                                  "%s at %zu: the checksum of '%s' is %016" PRIx64
                                  " but that of '%s' is %016" PRIx64,
                                  trial->row->name, n, variant->name, checksum, first->name, expected);
        }
    }
    return SAGE_OK;
}

static double ns_per_unit(const char *unit)
{
    return unit[0] == 'm' ? 1e6 : unit[0] == 'u' ? 1e3 : 1;
}

sage_status bench_measure(const bench_row *row, size_t n, double seconds, bench_result *result,
                          sage_error *error)
{
    Trial trial = {.row = row, .clock = row->wall_clock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID};
    for (; trial.count < BENCH_MAX_VARIANTS && row->variants[trial.count].name; trial.count++) {
        const bench_variant *variant = &row->variants[trial.count];
        if (variant->create) trial.subjects[trial.count] = variant->create(row, variant, n);
    }

    *result = (bench_result){.row = row, .n = n, .variant_count = trial.count};
    const double items = row->items ? row->items(n) : (double)n;
    time_variants(&trial, seconds, items, result);
    for (size_t i = 0; i < trial.count; i++) {
        const bench_variant *variant = &row->variants[i];
        double total = variant->measure ? variant->measure(trial.subjects[i])
                                        : result->figures[i] / ns_per_unit(row->unit);
        result->figures[i] = total / items;
    }

    if (row->measure_elsewhere) row->measure_elsewhere(row, n, result->figures);

    sage_status status = compare_checksums(&trial, n, error);
    for (size_t i = 0; i < trial.count; i++)
        if (row->variants[i].destroy) row->variants[i].destroy(trial.subjects[i]);
    return status;
}
