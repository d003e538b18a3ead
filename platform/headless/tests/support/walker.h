// A tiny game for the hosts' tests, and a way to run its main and keep what it prints.
#ifndef WALKER_H
#define WALKER_H

#include "testing.h"

#include <sage/core.h>
#include <sage/host.h>
#include <sage/internal/screen.h>

SAGE_DECLARE_ACTION(walker_move);
SAGE_DECLARE_ACTION(walker_jump);
SAGE_DECLARE_ACTION(walker_look);

// One entity that adds up `move`. Its own flags: --walk holds D, --drift breaks determinism, and
// --level NAME starts elsewhere. It reports "x".
extern const sage_app walker_app;

typedef struct walker_run {
    int code;
    char out[4096], err[4096];
} walker_run;

// Arguments are split at spaces. The bundled recording is "walker.rec" in the working folder.
walker_run walker_main(const sg_screen_driver *driver, const char *arguments);

#endif
