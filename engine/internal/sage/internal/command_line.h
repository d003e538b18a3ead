// What the main of a game and of a server have in common.
#ifndef SG_INTERNAL_COMMAND_LINE_H
#define SG_INTERNAL_COMMAND_LINE_H

#include <sage/flag.h>
#include <sage/internal/base.h>

#include <time.h>

SAGE_BEGIN_DECLS

// Reads the arguments into the flags of `tables`, a list ended by NULL in which earlier tables win. It stops
// at
// --help or -h, and sets `*help`. Fails with INVALID for a wrong call.
SG_SHARED sage_status sg_flags_parse(const sage_flag *const *tables, int argc, char **argv, bool *help,
                                     sage_error *error);
SG_SHARED void sg_flags_print_help(const sage_flag *const *tables, const char *name, const char *summary);

#define SG_LOG_LEVELS "debug, info, warning, error or none"
// Leaves `*level` alone if `text` is NULL. Fails with INVALID.
SG_SHARED sage_status sg_flag_read_log_level(const char *text, sage_log_level *level, sage_error *error);

// Seconds on a clock that never goes back. It is inline because the engine itself reads no clock.
static inline double sg_steady_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

SAGE_END_DECLS

#endif
