// The walker game on a real screen, driven frame by frame.
#ifndef DESK_H
#define DESK_H

#include "walker.h"

#include <sage/desktop.h>
#include <sage/internal/desktop.h>

#include <SDL.h>

typedef struct desk {
    sage_platform platform;
    void *screen;
    sage_engine *engine;
    sage_input *input;
} desk;

static inline void desk_open(desk *d, bool offscreen)
{
    sage_error error = {0};
    *d = (desk){0};
    d->screen = sg_desktop_screen.open(&(sg_screen_desc){.title = "walker",
                                                         .width = 160,
                                                         .height = 120,
                                                         .offscreen = offscreen,
                                                         .silent = true,
                                                         .quality = 1},
                                       &d->platform, &error);
    assert_string_equal(error.message, "");
    d->platform.display = NULL;
    d->engine = sage_engine_create(&walker_app, &d->platform, &error);
    assert_string_equal(error.message, "");
    d->input = sage_engine_input(d->engine);
    assert_ok(sage_engine_start(d->engine));
}

static inline void desk_close(desk *d)
{
    sage_engine_destroy(d->engine);
    sg_desktop_screen.close(d->screen);
}

static inline void desk_frame(desk *d)
{
    assert_true(sg_desktop_screen.poll(d->screen, d->input));
    assert_ok(sage_engine_frame(d->engine, 1.0 / 60));
}

// Runs frames until the condition holds, which must be soon.
#define desk_await(d, condition)                                   \
    for (int tries = 0; desk_frame(d), !(condition); SDL_Delay(5)) \
        if (++tries == 4000) fail_msg("never true: %s", #condition)

#define desk_action(d, player, action) sage_input_action((d)->input, player, &walker_##action)

#endif
