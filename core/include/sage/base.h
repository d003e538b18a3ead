// Errors, memory and logging: what every other header builds on.
//
// Names. A function is sage_SUBJECT_VERB, and takes its subject first. One that only reads is named for what
// it gives, with get_ only where that is also a type's name, and is_ or has_ for a question. The verb leads
// in the families that do one thing to many kinds of value: draw, hash, random, read and write.
//
// Errors. A call that can fail returns a sage_status, or NULL or a zero id, and changes nothing when it
// does. An object that has a *_error function keeps the cause and logs it. Any other such call takes a last
// `sage_error *`, which may be NULL. Comments name a status by its last words, such as NOT_FOUND.
//
// Ownership. What *_create returns is yours until *_destroy, which accepts NULL. What can be shared is
// counted instead: *_create, *_acquire and *_retain each take one *_release. Any other pointer that a call
// returns is borrowed from its subject. Descriptors and strings are copied. Declarations (types, events,
// behaviors, classes, and what a sage_app points to) are borrowed, so give them static storage.
//
// Threads. One thread at a time uses an object. Separate objects share nothing that changes.
//
// Versions. Source written for 1.x builds and works with every later 1.x. Structs and enums grow at the end,
// so initialize structs, where zero means the default, and give a switch a default. Compiled code keeps
// working only from 1.x.y to a later 1.x.z. Names that the reference does not list are private.
#ifndef SAGE_BASE_H
#define SAGE_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SAGE_BEGIN_DECLS extern "C" {
#define SAGE_END_DECLS }
#else
#define SAGE_BEGIN_DECLS
#define SAGE_END_DECLS
#endif

#if defined(__GNUC__)
#define SAGE_API __attribute__((visibility("default")))
#define SAGE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define SAGE_API
#define SAGE_PRINTF(format_index)
#endif

// The number of items in an array.
#define SAGE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

SAGE_BEGIN_DECLS

// The version of these headers.
#define SAGE_VERSION_MAJOR 1
#define SAGE_VERSION_MINOR 1
#define SAGE_VERSION_PATCH 0
// A version as one number that compares in order, as in `#if SAGE_VERSION >= SAGE_MAKE_VERSION(1, 2, 0)`.
#define SAGE_MAKE_VERSION(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))
#define SAGE_VERSION SAGE_MAKE_VERSION(SAGE_VERSION_MAJOR, SAGE_VERSION_MINOR, SAGE_VERSION_PATCH)

// The revision of the engine's rules. It goes up when a step computes something else, or when one of the
// engine's behaviors or events gains a field. Snapshots and recordings of an earlier one open unverified, and
// peers must have the same one.
#define SAGE_REVISION 2

// The SAGE_VERSION of the library that is running.
SAGE_API uint32_t sage_version(void);

// Bytes in any name (class, behavior, field, event, tag, id), with its terminator. A longer one fails
// with LIMIT.
#define SAGE_NAME_SIZE 64
// Bytes in an error's message, with its terminator. Longer ones are cut.
#define SAGE_MESSAGE_SIZE 512

// The kind of a failure. Values are stable, and new ones are added at the end.
typedef enum sage_status {
    SAGE_OK,
    SAGE_ERROR_MEMORY,      // the allocator returned NULL
    SAGE_ERROR_LIMIT,       // a stated limit would be passed
    SAGE_ERROR_INVALID,     // an argument or declaration makes no sense
    SAGE_ERROR_NOT_FOUND,   // no such entity, class, field, event, file...
    SAGE_ERROR_EXISTS,      // the name or id is in use
    SAGE_ERROR_REFUSED,     // not allowed now: inside a callback, or during a replay
    SAGE_ERROR_CALLBACK,    // an update, handler, hook or operation failed
    SAGE_ERROR_CORRUPT,     // bytes or a file are truncated, damaged or malformed
    SAGE_ERROR_MISMATCH,    // data belongs to another schema, level or version
    SAGE_ERROR_DIVERGED,    // a replay or determinism check got another result
    SAGE_ERROR_IO,          // a file, device or socket failed
    SAGE_ERROR_UNSUPPORTED, // a feature that this build or machine lacks
} sage_status;

// A failure's kind, and a sentence naming its cause.
typedef struct sage_error {
    sage_status status;
    char message[SAGE_MESSAGE_SIZE];
} sage_error;

// A short lower-case name, such as "not found".
SAGE_API const char *sage_status_name(sage_status status);

// Fills `error`, unless it is NULL, with a failure, and returns `status`. An argument may be error->message
// itself.
SAGE_API sage_status sage_error_set(sage_error *error, sage_status status, const char *format, ...)
    SAGE_PRINTF(3);
// The same, for a function that fails with a format of its own.
SAGE_API sage_status sage_error_setv(sage_error *error, sage_status status, const char *format,
                                     va_list arguments);

// Where memory comes from. All zero means the C library.
typedef struct sage_allocator {
    // Behaves as realloc, and as free when `size` is zero. Blocks are aligned as malloc's are.
    void *(*reallocate)(void *user, void *block, size_t size);
    void *user;
} sage_allocator;

// Zeroed memory for `count` items, or NULL if there is none or the size overflows. A count of zero gives
// a valid block. In these three calls `allocator` may be NULL.
SAGE_API void *sage_allocate(const sage_allocator *allocator, size_t count, size_t size);
// Resizes a block, or makes one from NULL, without zeroing. On failure returns NULL and keeps the block.
SAGE_API void *sage_reallocate(const sage_allocator *allocator, void *block, size_t count, size_t size);
// Frees a block. Accepts NULL.
SAGE_API void sage_free(const sage_allocator *allocator, void *block);

// How severe a log line is.
typedef enum sage_log_level {
    SAGE_LOG_DEFAULT, // as a threshold, the same as SAGE_LOG_WARNING
    SAGE_LOG_DEBUG,
    SAGE_LOG_INFO,
    SAGE_LOG_WARNING,
    SAGE_LOG_ERROR,
    SAGE_LOG_NONE,
} sage_log_level;

// Where log lines go. All zero prints warnings and errors on standard error.
typedef struct sage_logger {
    void (*write)(void *user, sage_log_level level, sage_status status, const char *message);
    void *user;
    sage_log_level level; // the least severe level that is written
} sage_logger;

// Writes one line. `status` is SAGE_OK when the line reports no failure. `logger` may be NULL.
SAGE_API void sage_log(const sage_logger *logger, sage_log_level level, sage_status status,
                       const char *format, ...) SAGE_PRINTF(4);

SAGE_END_DECLS

#endif
