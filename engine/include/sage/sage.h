// Everything a game needs from the core and the engine.
#ifndef SAGE_SAGE_H
#define SAGE_SAGE_H

#include <sage/animation.h>
#include <sage/core.h>
#include <sage/effects.h>
#include <sage/level.h>
#include <sage/multiplayer.h>

#endif
