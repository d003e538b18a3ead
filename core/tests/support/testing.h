// What every test program includes: cmocka, an allocator and a logger to look into, and assertions.
#ifndef SAGE_TESTING_H
#define SAGE_TESTING_H

#include <sage/base.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SAGE_BEGIN_DECLS

#include <cmocka.h>

// An allocator that counts, fails on demand and fills new memory. Start from all zero.
// A resize always moves the block, so that a stale pointer shows under the sanitizers.
typedef struct test_heap {
    uint8_t fill;      // what new bytes hold
    size_t fail_at;    // the request that fails, counted as `requests` is; zero for none
    bool keep_failing; // later requests fail too
    size_t max_bytes;  // requests that would take `bytes` past this fail; zero for no bound

    size_t requests; // allocations and resizes so far, so 1 during the first
    size_t failures;
    size_t blocks, bytes; // held now
    size_t peak_bytes;
} test_heap;

sage_allocator test_heap_allocator(test_heap *heap);
// Makes the nth request from now fail, counting from 1. Zero stops failing.
void test_heap_fail_in(test_heap *heap, size_t nth);

// A logger that keeps what it is given, at every level. Start from all zero.
typedef struct test_log {
    size_t lines, warnings, errors;
    sage_status status;           // of the latest line
    char last[SAGE_MESSAGE_SIZE]; // the latest line
    char text[8192];              // the first lines, as many as fit
} test_log;

sage_logger test_log_logger(test_log *log);
// Writes nothing.
#define TEST_QUIET ((sage_logger){.level = SAGE_LOG_NONE})

// Words joined by spaces, to compare an order of calls with one string. Start from all zero.
typedef struct test_trace {
    char text[4096];
} test_trace;

void test_trace_add(test_trace *trace, const char *format, ...) SAGE_PRINTF(2);

void test_check_status(sage_status actual, sage_status expected, const char *file, int line);
void test_check_contains(const char *text, const char *part, const char *file, int line);
void test_check_error(const sage_error *error, sage_status status, const char *part, const char *file,
                      int line);
void test_check_trace(test_trace *trace, const char *expected, const char *file, int line);

#define assert_status(actual, expected) test_check_status(actual, expected, __FILE__, __LINE__)
#define assert_ok(actual) assert_status(actual, SAGE_OK)
#define assert_contains(text, part) test_check_contains(text, part, __FILE__, __LINE__)
// The error has this status, and its message contains `part`.
#define assert_error(error, status, part) test_check_error(error, status, part, __FILE__, __LINE__)
// The trace is exactly `expected`. It is then emptied.
#define assert_trace(trace, expected) test_check_trace(trace, expected, __FILE__, __LINE__)

SAGE_END_DECLS

#endif
