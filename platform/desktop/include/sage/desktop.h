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

SAGE_END_DECLS

#endif
