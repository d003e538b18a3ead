// SDL's keyboard, mouse, touch screen and gamepads, as device events.
#ifndef SG_DESKTOP_DEVICES_H
#define SG_DESKTOP_DEVICES_H

#include <sage/input.h>
#include <sage/platform.h>

#include <SDL.h>

typedef struct sg_devices {
    SDL_Window *window;
    sage_input_service service;
    sage_logger logger;
    SDL_GameController *gamepads[SAGE_MAX_GAMEPADS];
    bool pointer_locked; // as last fed
} sg_devices;

// Without gamepad support it warns, and the rest works.
void sg_devices_open(sg_devices *devices, SDL_Window *window, const sage_logger *logger);
void sg_devices_close(sg_devices *devices);
// Returns false once the window has been closed.
bool sg_devices_poll(sg_devices *devices, sage_input *input);

// A key's W3C code, or NULL.
const char *sg_key_name(SDL_Scancode scancode);

#endif
