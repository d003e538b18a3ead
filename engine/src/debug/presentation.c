// Every game links this file. It calls the tools through a pointer, so that only a game that makes them links
// the rest of the folder.
#include "debug/tools.h"

static void notify(void *state, sg_notification what)
{
    sage_debug *debug = state;
    debug->notify(debug, what);
}

const sg_presentation sg_debug_presentation = {.notify = notify};
