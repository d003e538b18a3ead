#include "dev.h"

static void *open_once(const sg_screen_desc *desc, sage_platform *platform, sage_error *error)
{
    sg_dev *dev = &sg_the_dev;
    // The screen outlives this version of the game, and its allocator.
    sg_screen_desc lasting = *desc;
    lasting.allocator = (sage_allocator){0};
    if (!dev->screen) dev->screen = sg_desktop_screen.open(&lasting, &dev->platform, error);
    *platform = dev->platform;
    return dev->screen;
}

static void keep_open(void *screen)
{
    (void)screen;
}

static bool poll_devices(void *screen, sage_input *input)
{
    return sg_desktop_screen.poll(screen, input);
}

static void present(void *screen)
{
    sg_desktop_screen.present(screen);
}

static sage_status screenshot(void *screen, const char *path, sage_error *error)
{
    return sg_desktop_screen.screenshot(screen, path, error);
}

const sg_screen_driver sg_dev_screen = {open_once, keep_open, poll_devices, present, screenshot};
