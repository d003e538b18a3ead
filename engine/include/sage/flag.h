// The command line of a game or a server.
#ifndef SAGE_FLAG_H
#define SAGE_FLAG_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

// What every program's main returns.
typedef enum sage_exit_code {
    SAGE_EXIT_OK,
    SAGE_EXIT_FAILED, // with the cause on standard error
    SAGE_EXIT_USAGE,  // a wrong call
} sage_exit_code;

// A flag of the game's own. It takes a value, as `--name value` or `--name=value`, if it has `value` or
// `number`. What a flag points to is left alone unless the flag is given.
typedef struct sage_flag {
    const char *name; // "level", for --level
    const char *help;
    bool *given;
    const char **value;
    const char *value_name; // for --help, such as "FILE"; in square brackets the value may be left out
    uint32_t *number;       // a whole number from `min` to `max`
    uint32_t min, max;
} sage_flag;

SAGE_END_DECLS

#endif
