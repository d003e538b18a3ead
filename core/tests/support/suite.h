// Tests that list themselves: write TEST(name) { ... }, and return suite_run() from main.
#ifndef SAGE_TEST_SUITE_H
#define SAGE_TEST_SUITE_H

#include "testing.h"

void suite_add(const char *name, CMUnitTestFunction function);
int suite_run(void);

#define TEST(name)                                            \
    static void name(void);                                   \
    static void name##_entry(void **unused)                   \
    {                                                         \
        (void)unused;                                         \
        name();                                               \
    }                                                         \
    __attribute__((constructor)) static void name##_add(void) \
    {                                                         \
        suite_add(#name, name##_entry);                       \
    }                                                         \
    static void name(void)

#endif
