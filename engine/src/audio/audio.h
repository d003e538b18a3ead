// What the engine needs of audio.
#ifndef SG_AUDIO_H
#define SG_AUDIO_H

#include "state/presentation.h"

#include <sage/audio.h>

// The `sound:*` events, for the engine's table to include.
extern const sage_game sg_audio_game;
extern const sg_presentation sg_audio_presentation;

#endif
