// A window, or an offscreen surface, with the renderer drawing into it.
#include "devices.h"
#include "speaker.h"

#include <sage/desktop.h>
#include <sage/internal/desktop.h>
#include <sage/internal/render.h>

#include <errno.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <string.h>

// Mesa and D-Bus keep a few blocks in globals, which look leaked once SDL has unloaded them. The renderer's
// own memory is counted by its tests.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define ENTER_DRIVER() __lsan_disable()
#define LEAVE_DRIVER() __lsan_enable()
#else
#define ENTER_DRIVER() (void)0
#define LEAVE_DRIVER() (void)0
#endif

// A hidden window is not held back by its display.
#define HIDDEN_FRAME_MS 16

typedef struct screen {
    sage_allocator allocator;
    SDL_Window *window;
    SDL_GLContext context;
    sg_renderer *renderer;
    sg_render_target drawn; // where the last frame went
    sg_display display;
    sg_devices devices;
    sg_speaker *speaker; // or NULL
} screen;

static sage_display_size screen_size(void *user)
{
    const screen *s = user;
    int width = 1;
    int height = 1;
    int pixels = 1;
    SDL_GetWindowSize(s->window, &width, &height);
    SDL_GL_GetDrawableSize(s->window, &pixels, NULL);
    return (sage_display_size){(float)width, (float)height, (float)pixels / (float)width};
}

static uint32_t screen_draw_calls(void *user)
{
    return sg_renderer_stats(((const screen *)user)->renderer).draw_calls;
}

static sage_status screen_draw(void *user, const sg_render_view *view, sage_error *error)
{
    screen *s = user;
    int width = 1;
    int height = 1;
    SDL_GL_GetDrawableSize(s->window, &width, &height);
    s->drawn =
        (sg_render_target){.width = (uint32_t)SDL_max(width, 1), .height = (uint32_t)SDL_max(height, 1)};
    ENTER_DRIVER();
    const sage_status status = sg_renderer_draw(s->renderer, view, s->drawn, error);
    LEAVE_DRIVER();
    return status;
}

static void screen_close(void *user)
{
    screen *s = user;
    sg_speaker_close(s->speaker);
    sg_devices_close(&s->devices);
    sg_renderer_destroy(s->renderer);
    if (s->context) SDL_GL_DeleteContext(s->context);
    if (s->window) SDL_DestroyWindow(s->window);
    SDL_Quit();
    const sage_allocator allocator = s->allocator;
    sage_free(&allocator, s);
}

static sage_status start_video(bool offscreen, sage_error *error)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
#ifdef __linux__
    // Asked for a Wayland display without these, libwayland prints an error of its own.
    if (!SDL_getenv("XDG_RUNTIME_DIR") && !SDL_getenv("WAYLAND_DISPLAY")) {
        SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,kmsdrm,offscreen");
    }
#endif
    if (offscreen) {
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
        // There is no focus to have.
        SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    }
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        return sage_error_set(error, offscreen ? SAGE_ERROR_UNSUPPORTED : SAGE_ERROR_NOT_FOUND, "%s (%s)",
                              offscreen ? "cannot draw offscreen" : "there is no display", SDL_GetError());
    }
    // With no display SDL settles for a driver that shows nothing.
    const char *driver = SDL_GetCurrentVideoDriver();
    if (!offscreen && (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0)) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "there is no display");
    }
    return SAGE_OK;
}

static sage_status make_window(screen *s, const sg_screen_desc *desc, sage_error *error)
{
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    uint32_t flags = SDL_WINDOW_OPENGL;
    if (!desc->offscreen) flags |= SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI;
    if (!desc->offscreen && desc->fullscreen) flags |= SDL_WINDOW_FULLSCREEN_DESKTOP;
    s->window = SDL_CreateWindow(desc->title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                 (int)desc->width, (int)desc->height, flags);
    if (s->window) s->context = SDL_GL_CreateContext(s->window);
    if (!s->context) {
        return sage_error_set(error, SAGE_ERROR_UNSUPPORTED, "cannot draw with OpenGL ES 3.0: %s",
                              SDL_GetError());
    }
    if (!desc->offscreen) SDL_GL_SetSwapInterval(1);
    return SAGE_OK;
}

static void *screen_open(const sg_screen_desc *desc, sage_platform *platform, sage_error *error)
{
    screen *s = sage_allocate(&desc->allocator, 1, sizeof *s);
    if (!s) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a screen");
        return NULL;
    }
    s->allocator = desc->allocator;
    ENTER_DRIVER();
    const bool has_context = !start_video(desc->offscreen, error) && !make_window(s, desc, error);
    LEAVE_DRIVER();
    if (has_context) {
        // One picture can afford the best, however slow the machine.
        const bool best = desc->offscreen && desc->quality == SG_QUALITY_AUTO;
        s->renderer = sg_renderer_create(
            &(sg_renderer_desc){.allocator = desc->allocator,
                                .logger = desc->logger,
                                .quality = best ? SG_QUALITY_HIGH : (sg_quality)desc->quality,
                                .resolution_scale = desc->scale},
            error);
    }
    if (!s->renderer) {
        screen_close(s);
        return NULL;
    }
    sg_devices_open(&s->devices, s->window, &desc->logger);
    s->display =
        (sg_display){.user = s, .size = screen_size, .draw = screen_draw, .draw_calls = screen_draw_calls};
    platform->display = &s->display;
    platform->input = &s->devices.service;
    if (!desc->offscreen && !desc->silent) s->speaker = sg_speaker_open(&desc->allocator, &desc->logger);
    if (s->speaker) platform->audio = sg_speaker_service(s->speaker);
    return s;
}

static bool screen_poll(void *user, sage_input *input)
{
    return sg_devices_poll(&((screen *)user)->devices, input);
}

static void screen_present(void *user)
{
    const screen *s = user;
    SDL_GL_SwapWindow(s->window);
    if (SDL_GetWindowFlags(s->window) & SDL_WINDOW_MINIMIZED) SDL_Delay(HIDDEN_FRAME_MS);
}

static void write_to_file(void *file, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, file);
}

// stb's own file writer reports no full disk.
static bool write_png(const char *path, int width, int height, const uint8_t *rgba)
{
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    const bool written =
        stbi_write_png_to_func(write_to_file, file, width, height, 4, rgba, 0) && !ferror(file);
    return fclose(file) == 0 && written;
}

static sage_status screen_screenshot(void *user, const char *path, sage_error *error)
{
    screen *s = user;
    const size_t pixels = (size_t)s->drawn.width * s->drawn.height;
    if (!pixels) return sage_error_set(error, SAGE_ERROR_INVALID, "no frame has been drawn for %s", path);
    uint8_t *rgba = sage_allocate(&s->allocator, pixels, 4);
    if (!rgba) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for %s", path);
    sage_status status = sg_renderer_read(s->renderer, s->drawn, rgba, error);
    for (size_t i = 0; i < pixels; i++) rgba[i * 4 + 3] = UINT8_MAX;
    if (!status && !write_png(path, (int)s->drawn.width, (int)s->drawn.height, rgba)) {
        status = sage_error_set(error, SAGE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    }
    sage_free(&s->allocator, rgba);
    return status;
}

const sg_screen_driver sg_desktop_screen = {
    .open = screen_open,
    .close = screen_close,
    .poll = screen_poll,
    .present = screen_present,
    .screenshot = screen_screenshot,
};

int sage_desktop_main(const sage_program *program, int argc, char **argv)
{
    return sg_host_main(program, &sg_desktop_screen, argc, argv);
}
