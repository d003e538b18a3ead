#include <sage/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t sage_version(void)
{
    return SAGE_VERSION;
}

const char *sage_status_name(sage_status status)
{
    switch (status) {
    case SAGE_OK: return "ok";
    case SAGE_ERROR_MEMORY: return "out of memory";
    case SAGE_ERROR_LIMIT: return "limit";
    case SAGE_ERROR_INVALID: return "invalid";
    case SAGE_ERROR_NOT_FOUND: return "not found";
    case SAGE_ERROR_EXISTS: return "exists";
    case SAGE_ERROR_REFUSED: return "refused";
    case SAGE_ERROR_CALLBACK: return "callback failed";
    case SAGE_ERROR_CORRUPT: return "corrupt";
    case SAGE_ERROR_MISMATCH: return "mismatch";
    case SAGE_ERROR_DIVERGED: return "diverged";
    case SAGE_ERROR_IO: return "input or output failed";
    case SAGE_ERROR_UNSUPPORTED: return "unsupported";
    }
    return "unknown";
}

sage_status sage_error_setv(sage_error *error, sage_status status, const char *format, va_list arguments)
{
    if (!error) return status;
    char message[SAGE_MESSAGE_SIZE];
    (void)vsnprintf(message, sizeof message, format, arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
    return status;
}

sage_status sage_error_set(sage_error *error, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(error, status, format, arguments);
    va_end(arguments);
    return status;
}

void *sage_reallocate(const sage_allocator *allocator, void *block, size_t count, size_t size)
{
    if (size && count > (size_t)PTRDIFF_MAX / size) return NULL;
    const size_t bytes = count && size ? count * size : 1;
    if (allocator && allocator->reallocate) return allocator->reallocate(allocator->user, block, bytes);
    return realloc(block, bytes);
}

void *sage_allocate(const sage_allocator *allocator, size_t count, size_t size)
{
    void *block = sage_reallocate(allocator, NULL, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void sage_free(const sage_allocator *allocator, void *block)
{
    if (!block) return;
    if (allocator && allocator->reallocate)
        allocator->reallocate(allocator->user, block, 0);
    else
        free(block);
}

void sage_log(const sage_logger *logger, sage_log_level level, sage_status status, const char *format, ...)
{
    const sage_log_level least = logger && logger->level ? logger->level : SAGE_LOG_WARNING;
    if (level < least || level >= SAGE_LOG_NONE) return;
    char message[2 * SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (logger && logger->write) {
        logger->write(logger->user, level, status, message);
        return;
    }
    static const char labels[][8] = {"", "debug", "info", "warning", "error"};
    (void)fprintf(stderr, "sage: %s: %s\n", labels[level], message);
}
