// Checks that no operation is quadratic, by timing each with n items and with ten times as many.
// To add checks, define a scaling_suite in a file of its own and list it in main.c.
#ifndef SCALING_H
#define SCALING_H

#include <sage/base.h>

#define SCALING_FACTOR 10
// How much dearer an item may get at the larger size. Quadratic work gives 10; caches and trees up to 4.
#define SCALING_MOST_GROWTH 5.0

// The thread's CPU time between starts and stops, added up.
typedef struct scaling_watch {
    double started, seconds;
} scaling_watch;

void scaling_start(scaling_watch *watch);
void scaling_stop(scaling_watch *watch);

typedef struct scaling_check {
    const char *name;
    // Builds what it needs, does work that should be linear in n with the watch running, and cleans up.
    void (*run)(scaling_watch *watch, size_t n);
    size_t size; // the smaller n
} scaling_check;

// A table's entry, named after its function.
// clang-format off
#define SCALING_CHECK_AT(function, size) {#function, function, size}
// clang-format on
#define SCALING_CHECK(function) SCALING_CHECK_AT(function, 3000)

typedef struct scaling_suite {
    const scaling_check *checks;
    size_t count;
} scaling_suite;

typedef struct scaling_result {
    double small, large; // seconds an item, at each size
    bool linear;
} scaling_result;

// Keeps the best time at each size. A check that looks quadratic gets more tries, in case that was noise.
scaling_result scaling_measure(const scaling_check *check, size_t n);

// Exits with 1, naming the condition, unless it holds. Work that fails would be timed as quick.
#define SCALING_REQUIRE(condition) scaling_require(condition, #condition, __FILE__, __LINE__)
void scaling_require(bool holds, const char *condition, const char *file, int line);

// The numbers below n in a seeded random order, for free().
uint32_t *scaling_shuffled(size_t n);

#endif
