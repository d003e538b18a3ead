// In a descriptor a zero volume or speed means 1, except where a fade arrives at it.
#ifndef SG_FADE_H
#define SG_FADE_H

#include <math.h>
#include <stdbool.h>

// A fade is a value that has fallen in this many steps running. A switch between two values never has.
#define SG_FADE_STEPS 2

// Whether a given value has fallen, and is nearer to 0 than to 1.
static inline bool sg_is_fading(float before, float now)
{
    return now != 0 && fabsf(now) < fabsf(before) && fabsf(now) < 0.5F;
}

#endif
