#include <sage/internal/app_root.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__

// sage_add_game defines this in each program. A relative path starts from the program's own folder.
extern const char sg_game_assets[] __attribute__((weak, visibility("default")));

static const char *game_assets(char buffer[SG_ROOT_SIZE])
{
    if (!sg_game_assets || sg_game_assets[0] == '/') return sg_game_assets;
    const ssize_t length = readlink("/proc/self/exe", buffer, SG_ROOT_SIZE / 2);
    if (length <= 0) return sg_game_assets;
    buffer[length] = '\0';
    snprintf(strrchr(buffer, '/'), SG_ROOT_SIZE / 2, "/%s", sg_game_assets);
    return buffer;
}

#else

static const char *game_assets(const char *buffer)
{
    (void)buffer;
    return NULL;
}

#endif

const char *sg_app_root(const sage_app *app, char buffer[SG_ROOT_SIZE])
{
    return app->root ? app->root : game_assets(buffer);
}
