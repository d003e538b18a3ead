#include "suite.h"

static struct CMUnitTest tests[128];
static size_t test_count;

void suite_add(const char *name, CMUnitTestFunction function)
{
    if (test_count == SAGE_COUNT(tests)) abort();
    tests[test_count++] = (struct CMUnitTest){.name = name, .test_func = function};
}

int suite_run(void)
{
    return !test_count || _cmocka_run_group_tests("tests", tests, test_count, NULL, NULL);
}
