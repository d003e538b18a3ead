#ifndef SG_DEBUG_PRESENTATION_H
#define SG_DEBUG_PRESENTATION_H

#include "state/presentation.h"

// Off until sage_debug_create.
extern const sg_presentation sg_debug_presentation;

#endif
