// Everything that follows the simulation. Each may use those before it.
#include "audio/audio.h"
#include "debug/presentation.h"
#include "engine/engine.h"
#include "view/presentation.h"

const sg_presentation *const sg_presentations[] = {
    &sg_view_presentation,
    &sg_audio_presentation,
    &sg_debug_presentation,
    NULL,
};
