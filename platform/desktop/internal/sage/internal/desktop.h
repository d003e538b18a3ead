// The desktop platform without its main loop.
#ifndef SG_INTERNAL_DESKTOP_H
#define SG_INTERNAL_DESKTOP_H

#include <sage/desktop.h>
#include <sage/internal/screen.h>

SAGE_BEGIN_DECLS

// The screen that sage_desktop_main uses. One can be open at a time.
SG_SHARED extern const sg_screen_driver sg_desktop_screen;

SAGE_END_DECLS

#endif
