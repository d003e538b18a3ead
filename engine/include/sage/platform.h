// What a host gives an engine. Every service is optional, and none may block.
#ifndef SAGE_PLATFORM_H
#define SAGE_PLATFORM_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

struct sage_view;

typedef struct sage_display_size {
    float width, height; // logical pixels
    float pixel_ratio;   // device pixels in each
} sage_display_size;

typedef struct sage_display {
    void *user;
    sage_display_size (*size)(void *user);
    // Last in each frame. Without it the engine prepares a view only when sage_engine_view asks.
    sage_status (*draw)(void *user, const struct sage_view *view, sage_error *error);
    // Made by the latest draw, for the debug tools.
    uint32_t (*draw_calls)(void *user);
} sage_display;

// The tables are borrowed, and must outlast the engine.
typedef struct sage_platform {
    const struct sage_files *files; // NULL reads the machine's own files
    const struct sage_input_service *input;
    const sage_display *display;
    const struct sage_audio_service *audio;
    const struct sage_storage *storage;
} sage_platform;

SAGE_END_DECLS

#endif
