// The engine's view and camera rig, for the folders above.
#ifndef SG_VIEW_PRESENTATION_H
#define SG_VIEW_PRESENTATION_H

#include "state/presentation.h"
#include "view/view.h"

extern const sg_presentation sg_view_presentation;

sg_rig *sg_engine_rig(const sage_engine *engine);
// Where a mount of the running level is drawn.
sg_mount_pose sg_engine_mount_pose(sage_engine *engine, const sage_mount *mount);

#endif
