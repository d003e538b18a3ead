#include "testing.h"

typedef union {
    size_t size;
    max_align_t alignment;
} block_header;

static bool heap_refuses(test_heap *heap, size_t old_size, size_t size)
{
    heap->requests++;
    if (heap->fail_at && heap->requests == heap->fail_at) return true;
    if (heap->fail_at && heap->keep_failing && heap->requests > heap->fail_at) return true;
    if (size > SIZE_MAX / 2) return true;
    return heap->max_bytes && heap->bytes - old_size + size > heap->max_bytes;
}

static void *heap_reallocate(void *user, void *block, size_t size)
{
    test_heap *heap = user;
    block_header *old = block ? (block_header *)block - 1 : NULL;
    const size_t old_size = old ? old->size : 0;
    block_header *fresh = NULL;
    if (size) {
        fresh = heap_refuses(heap, old_size, size) ? NULL : malloc(sizeof *fresh + size);
        if (!fresh) {
            heap->failures++;
            return NULL;
        }
        fresh->size = size;
        memset(fresh + 1, heap->fill, size);
        if (old) memcpy(fresh + 1, block, size < old_size ? size : old_size);
        heap->blocks++;
    }
    if (old) heap->blocks--;
    free(old);
    heap->bytes = heap->bytes - old_size + size;
    if (heap->bytes > heap->peak_bytes) heap->peak_bytes = heap->bytes;
    return fresh ? fresh + 1 : NULL;
}

sage_allocator test_heap_allocator(test_heap *heap)
{
    return (sage_allocator){.reallocate = heap_reallocate, .user = heap};
}

void test_heap_fail_in(test_heap *heap, size_t nth)
{
    heap->fail_at = nth ? heap->requests + nth : 0;
}

static void log_write(void *user, sage_log_level level, sage_status status, const char *message)
{
    test_log *log = user;
    log->lines++;
    log->warnings += level == SAGE_LOG_WARNING;
    log->errors += level == SAGE_LOG_ERROR;
    log->status = status;
    snprintf(log->last, sizeof log->last, "%s", message);
    const size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%s\n", message);
}

sage_logger test_log_logger(test_log *log)
{
    return (sage_logger){.write = log_write, .user = log, .level = SAGE_LOG_DEBUG};
}

void test_trace_add(test_trace *trace, const char *format, ...)
{
    size_t used = strlen(trace->text);
    if (used && used + 1 < sizeof trace->text) trace->text[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trace->text + used, sizeof trace->text - used, format, arguments);
    va_end(arguments);
}

void test_check_status(sage_status actual, sage_status expected, const char *file, int line)
{
    _assert_string_equal(sage_status_name(actual), sage_status_name(expected), file, line);
}

void test_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

void test_check_error(const sage_error *error, sage_status status, const char *part, const char *file,
                      int line)
{
    if (error->status != status) print_error("the message is \"%s\"\n", error->message);
    test_check_status(error->status, status, file, line);
    test_check_contains(error->message, part, file, line);
}

void test_check_trace(test_trace *trace, const char *expected, const char *file, int line)
{
    const test_trace actual = *trace;
    trace->text[0] = '\0';
    _assert_string_equal(actual.text, expected, file, line);
}
