#ifndef SG_WORLD_FORMAT_1_H
#define SG_WORLD_FORMAT_1_H

#include <sage/internal/mapping.h>

// The engine's structs as release 1.0 had them.
extern const sg_format_1 sg_engine_format_1;

#endif
