// The checks here report made-up times, so that nothing depends on the clock.
#include "scaling.h"
#include "testing.h"

#include <math.h>

static void linearithmic(scaling_watch *watch, size_t n)
{
    watch->seconds = (double)n * log((double)n);
}

static void quadratic(scaling_watch *watch, size_t n)
{
    watch->seconds = (double)n * (double)n;
}

static void sorting_time_passes_and_quadratic_time_fails(void **state)
{
    (void)state;
    assert_true(scaling_measure(&(scaling_check)SCALING_CHECK(linearithmic), 100).linear);
    const scaling_result result = scaling_measure(&(scaling_check)SCALING_CHECK(quadratic), 100);
    assert_false(result.linear);
    assert_true(result.small == 100 && result.large == 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorting_time_passes_and_quadratic_time_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
