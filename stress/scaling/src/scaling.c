#include "scaling.h"

#include <sage/bytes.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LEAST_TRIES = 2, MOST_TRIES = 5 };

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void scaling_start(scaling_watch *watch)
{
    watch->started = cpu_seconds();
}

void scaling_stop(scaling_watch *watch)
{
    watch->seconds += cpu_seconds() - watch->started;
}

static double seconds_an_item(const scaling_check *check, size_t n)
{
    scaling_watch watch = {0};
    check->run(&watch, n);
    SCALING_REQUIRE(watch.seconds > 0);
    return watch.seconds / (double)n;
}

scaling_result scaling_measure(const scaling_check *check, size_t n)
{
    scaling_result result = {INFINITY, INFINITY, false};
    for (int tries = 0; tries < (result.linear ? LEAST_TRIES : MOST_TRIES); tries++) {
        result.small = fmin(result.small, seconds_an_item(check, n));
        result.large = fmin(result.large, seconds_an_item(check, n * SCALING_FACTOR));
        result.linear = result.large <= result.small * SCALING_MOST_GROWTH;
    }
    return result;
}

void scaling_require(bool holds, const char *condition, const char *file, int line)
{
    if (holds) return;
    fprintf(stderr, "sage-scaling: %s:%d: expected %s\n", file, line, condition);
    exit(1);
}

uint32_t *scaling_shuffled(size_t n)
{
    uint32_t *numbers = sage_allocate(NULL, n, sizeof *numbers);
    SCALING_REQUIRE(numbers);
    for (uint32_t i = 0; i < n; i++) {
        const size_t other = sage_hash_u64(0, i) % (i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    return numbers;
}
