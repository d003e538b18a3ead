// The desktop platform: an SDL2 window with OpenGL ES 3, keyboard, mouse, gamepads and sound.
//
//     int main(int argc, char **argv)
//     {
//         return sage_desktop_main(&(sage_program){.app = &my_app}, argc, argv);
//     }
#ifndef SAGE_DESKTOP_H
#define SAGE_DESKTOP_H

#include <sage/host.h>

SAGE_BEGIN_DECLS

// The whole of main: reads the standard flags, runs the game until it ends, and returns the exit code.
// Call it on the main thread.
SAGE_API int sage_desktop_main(const sage_program *program, int argc, char **argv);

// The screen that sage_desktop_main uses, for a program with a loop of its own. One can be open at a time.
SAGE_API extern const sage_screen_driver sage_desktop_screen;

SAGE_END_DECLS

#endif
