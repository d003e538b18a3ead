#include "state/engine.h"

#include <sage/internal/engine.h>

const char *sg_app_name(const sage_app *app)
{
    if (app->name && *app->name) return app->name;
    return app->game && app->game->name ? app->game->name : "sage";
}

void *sage_engine_user(const sage_engine *engine)
{
    return engine->user;
}

sage_bus *sage_engine_bus(const sage_engine *engine)
{
    return engine->bus;
}

sage_assets *sage_engine_assets(const sage_engine *engine)
{
    return engine->assets;
}

sage_input *sage_engine_input(const sage_engine *engine)
{
    return engine->input;
}

sage_sim *sage_engine_sim(const sage_engine *engine)
{
    return engine->sim;
}

sage_canvas *sage_engine_canvas(const sage_engine *engine)
{
    return engine->canvas;
}

sage_display_size sage_engine_display_size(const sage_engine *engine)
{
    const sg_display *display = engine->platform.display;
    return display && display->size ? display->size(display->user) : (sage_display_size){1280, 720, 1};
}
