// The host's use of the debug tools. With SAGE_DEBUG_TOOLS off nothing refers to them, so the linker
// leaves them out. These are exported, so that a program's own copy replaces a shared library's.
#ifndef SG_HOST_TOOLS_H
#define SG_HOST_TOOLS_H

#include "options.h"

#include <sage/internal/base.h>

typedef struct sg_tools {
    sage_debug *debug;
    const char *commands; // from --console, until they have run
} sg_tools;

SG_SHARED sage_status sg_tools_open(sg_tools *tools, sage_engine *engine, const sage_debug_desc *desc,
                                    const sg_options *options, sage_error *error);
SG_SHARED void sg_tools_close(sg_tools *tools);
// Runs the commands once there is a level, and prints their answers on standard error.
SG_SHARED sage_status sg_tools_after_frame(sg_tools *tools, const sage_engine *engine, sage_error *error);
SG_SHARED sage_status sg_tools_export_trace(sg_tools *tools, sage_writer *writer, sage_error *error);

#endif
