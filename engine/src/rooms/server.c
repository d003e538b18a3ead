// What all of a server's rooms share.
#include "rooms/rooms.h"

#include <jansson.h>

void sg_match_server_lock(const sg_match_server *server, bool locked)
{
    if (server->desc.lock) server->desc.lock(server->desc.mutex, locked);
}

static sage_engine *create_loader(const sg_match_server_desc *desc, sage_error *error)
{
    sage_app app = *desc->app;
    app.first_level = NULL;
    app.setup = NULL;
    app.frame = NULL;
    app.teardown = NULL;
    app.saves.hooks = NULL; // what they keep belongs to a player's program, and `setup` has not made it
    app.rewind_seconds = 0;
    app.check_determinism = false;
    app.physics_threads = 1;
    app.workers = (sage_workers){0};
    app.allocator = desc->allocator;
    app.logger = desc->logger;
    sage_engine *engine = sage_engine_create(&app, &(sage_platform){.files = desc->files}, error);
    if (!engine) return NULL;
    const sage_status status = sage_engine_start(engine);
    engine->app.first_level = desc->app->first_level; // only now, so that it is named but not activated
    if (!status) return engine;
    *error = engine->error;
    sage_engine_destroy(engine);
    return NULL;
}

sg_match_server *sg_match_server_create(const sg_match_server_desc *desc, sage_error *error)
{
    if (desc->app ? !desc->app->first_level : !desc->open) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a server needs an app with a first level, or `open`");
        return NULL;
    }
    sg_match_server *server = sage_allocate(&desc->allocator, 1, sizeof *server);
    if (!server) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
        return NULL;
    }
    sg_match_server_desc *own = &server->desc;
    *own = *desc;
    if (!own->tick_rate && own->app) own->tick_rate = own->app->step_rate;
    if (!own->tick_rate) own->tick_rate = SAGE_DEFAULT_STEP_RATE;
    if (own->timeout_seconds == 0) own->timeout_seconds = SAGE_DEFAULT_TIMEOUT_SECONDS;
    if (own->app) server->loader = create_loader(own, error);
    if (!own->app || server->loader) return server;
    sage_free(&desc->allocator, server);
    return NULL;
}

void sg_match_server_destroy(sg_match_server *server)
{
    if (!server) return;
    const sage_allocator allocator = server->desc.allocator;
    sg_shared_levels_destroy(server);
    sage_engine_destroy(server->loader);
    sage_free(&allocator, server);
}

sage_status sg_match_server_prepare(sg_match_server *server, bool *ready, sage_error *error)
{
    const sage_app *app = server->desc.app;
    const sg_shared_level *level = NULL;
    const sage_status status = app ? sg_shared_level_poll(server, app->first_level, &level, error) : SAGE_OK;
    *ready = !app || level;
    return status;
}

uint32_t sg_match_server_tick_rate(const sg_match_server *server)
{
    return server->desc.tick_rate;
}

sage_engine *sg_match_server_loader(const sg_match_server *server)
{
    return server->loader;
}

sage_drop_reason sg_match_server_screen(const sg_match_server *server, const sage_hello *hello,
                                        sage_error *error)
{
    // A room's name is a label in the metrics, and Prometheus drops a whole page for one that is not UTF-8.
    json_t *utf8 = json_string(hello->room);
    json_decref(utf8);
    if (!utf8) {
        sage_error_set(error, SAGE_ERROR_CORRUPT, "a room's name must be UTF-8");
        return SAGE_DROP_MALFORMED;
    }
    // The session would refuse it too, but only once a world had been built for it.
    if (server->loader && hello->fingerprint != sage_schema_fingerprint(server->loader->schema)) {
        sage_error_set(error, SAGE_ERROR_MISMATCH, "the server runs another version of the game");
        return SAGE_DROP_VERSION;
    }
    return SAGE_DROP_NONE;
}
