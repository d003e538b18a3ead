#ifndef SG_SCENE_CAMERA_H
#define SG_SCENE_CAMERA_H

#include <sage/camera.h>

// The lens, with a default in place of each zero.
sage_lens sg_lens_complete(sage_lens lens);

#endif
