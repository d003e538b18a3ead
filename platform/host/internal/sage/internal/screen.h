// How a platform adds a screen to the host.
#ifndef SG_INTERNAL_SCREEN_H
#define SG_INTERNAL_SCREEN_H

#include <sage/host.h>
#include <sage/internal/engine.h>

SAGE_BEGIN_DECLS

// What the flags ask of a screen.
typedef struct sg_screen_desc {
    const char *title;
    uint32_t width, height;
    bool offscreen, fullscreen;
    bool silent;      // opens no audio device; nor does an offscreen one
    uint32_t quality; // a sg_quality
    float scale;      // zero for the default
    sage_allocator allocator;
    sage_logger logger;
} sg_screen_desc;

typedef struct sg_screen_driver {
    // Makes a screen and adds its services to `platform`. Fails with NOT_FOUND if a window is wanted and
    // there is no display.
    void *(*open)(const sg_screen_desc *desc, sage_platform *platform, sage_error *error);
    void (*close)(void *screen);
    // Feeds the devices' events. Returns false once the player has closed the window.
    bool (*poll)(void *screen, sage_input *input);
    // Shows the frame just drawn.
    void (*present)(void *screen);
    // Writes the frame just drawn as a PNG, before it is shown.
    sage_status (*screenshot)(void *screen, const char *path, sage_error *error);
} sg_screen_driver;

// The whole of main, with a screen unless `driver` is NULL or --headless is given.
SG_SHARED int sg_host_main(const sage_program *program, const sg_screen_driver *driver, int argc,
                           char **argv);

// Reads the flags and makes the engine as that does, with no screen, and destroys it before any frame.
SG_SHARED sage_status sg_host_try(const sage_program *program, int argc, char **argv, sage_error *error);

SAGE_END_DECLS

#endif
