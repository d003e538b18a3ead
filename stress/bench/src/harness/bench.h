// The benchmark harness. A row is one piece of work, done by several variants: SAGE, its peers and a floor.
// To add rows, define a bench_suite in a file under rows/ and list it in main.c.
#ifndef BENCH_H
#define BENCH_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

#define BENCH_MAX_VARIANTS 12
#define BENCH_MAX_TURNS 200
#define BENCH_MAX_SIZES 4
#define BENCH_EVERY_SIZE SIZE_MAX

// The fastest variant of each role gives that role's figure.
typedef enum bench_role { BENCH_SAGE, BENCH_PEER, BENCH_FLOOR, BENCH_ROLE_COUNT } bench_role;

typedef struct bench_row bench_row;
typedef struct bench_variant bench_variant;

struct bench_variant {
    const char *name;
    bench_role role;
    const void *config; // for the callbacks
    // Builds what the work needs, untimed. Stops the program through bench_fail if it cannot.
    void *(*create)(const bench_row *row, const bench_variant *variant, size_t n);
    void (*prepare)(void *subject); // optional: untimed, before each run
    void (*run)(void *subject);     // the timed work
    // Instead of `run`, for a figure that is no time: called once.
    double (*measure)(void *subject);
    // Optional. Every variant runs equally often, and those with a checksum must then agree.
    uint64_t (*checksum)(void *subject);
    void (*destroy)(void *subject);
};

typedef enum bench_target_kind {
    BENCH_NO_TARGET,
    BENCH_TIMES_PEER,
    BENCH_TIMES_FLOOR,
    BENCH_AT_MOST,        // in the row's unit
    BENCH_LINEAR,         // times SAGE's own figure at the row's first size
    BENCH_SHARE_OF_FLOOR, // at least, for a figure where more is better
} bench_target_kind;

struct bench_row {
    const char *name;
    const char *unit;              // "ns/entity". A time's unit begins with ns, us or ms.
    size_t sizes[BENCH_MAX_SIZES]; // default: 10,000, 100,000 and 1,000,000
    double (*items)(size_t n);     // what one run's figure is divided by. Default: n.
    bench_target_kind target_kind;
    double target;
    size_t target_size; // the size at which the target holds, or BENCH_EVERY_SIZE. Default: 100,000.
    bool wall_clock;    // for work on several threads. Default: this thread's CPU time.
    const void *config; // for the callbacks
    bench_variant variants[BENCH_MAX_VARIANTS];
    // Optional: sets the figures of the variants that have only a name and a role, which run elsewhere.
    void (*measure_elsewhere)(const bench_row *row, size_t n, double *figures);
};

typedef struct bench_suite {
    const bench_row *rows;
    size_t count;
} bench_suite;

typedef struct bench_result {
    const bench_row *row;
    size_t n;
    size_t variant_count;
    double figures[BENCH_MAX_VARIANTS];                // by variant, in the row's unit
    const struct bench_result *first;                  // the same row at a smaller size, or NULL
    size_t turn_count;                                 // zero unless the variants were timed here
    double turns[BENCH_MAX_VARIANTS][BENCH_MAX_TURNS]; // each turn's time for an item, in ns
} bench_result;

// Times all variants of a row in turns, about `seconds` for each three. Fails if their checksums differ.
sage_status bench_measure(const bench_row *row, size_t n, double seconds, bench_result *result,
                          sage_error *error);

// The index of the role's fastest variant, or -1 if it has none.
int bench_best(const bench_result *result, bench_role role);

typedef enum bench_verdict { BENCH_UNJUDGED, BENCH_MET, BENCH_MISSED } bench_verdict;

// SAGE's figure as the target states it (a ratio, or the figure itself), and how that compares.
double bench_score(const bench_result *result);
bench_verdict bench_judge(const bench_result *result);

// The quartiles, over turns, of the row's ratio. False if it has no ratio or no turns.
bool bench_quartiles(const bench_result *result, double quartiles[3]);

void bench_print_header(void);
void bench_print_result(const bench_result *result, bool every_variant);
// Writes the results as JSON to a file, or with a NULL path to standard output.
bool bench_write_json(const bench_result *results, size_t count, const char *path);

// Prints the message and exits with 1.
__attribute__((noreturn)) void bench_fail(const char *format, ...) SAGE_PRINTF(1);
// Zeroed memory, for free(). Never NULL.
void *bench_allocate(size_t count, size_t size);
// Bytes that the process holds from malloc.
size_t bench_heap_bytes(void);

SAGE_END_DECLS

#endif
