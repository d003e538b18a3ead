// A saved world as both back ends keep it: Jolt's own bytes, which mean the same on every target.
#ifndef SG_PHYSICS_SEAM_STATE_H
#define SG_PHYSICS_SEAM_STATE_H

#include "physics/seam.h"

struct sg_seam_state {
    sage_writer bytes;
};

#endif
