// The levels that rooms share. Each is loaded once, when a room first needs it.
#include "rooms/rooms.h"

#include "util/text.h"

static void free_level(sg_match_server *server, size_t index)
{
    sg_shared_level *shared = server->levels.items[index];
    sage_level *level = shared->level;
    if (shared->scene && level->level_class->deactivate) level->level_class->deactivate(level, level->state);
    sg_level_destroy(level);
    sage_scene_release(shared->scene);
    sage_mesh_source_release(shared->meshes);
    sage_writer_free(&shared->start);
    sage_free(&server->desc.allocator, shared);
    SG_REMOVE(server->levels, index);
}

void sg_shared_levels_destroy(sg_match_server *server)
{
    while (server->levels.count) free_level(server, server->levels.count - 1);
    SG_FREE(&server->desc.allocator, server->levels);
}

static bool add_level(sg_match_server *server, const char *name)
{
    const sage_allocator *allocator = &server->desc.allocator;
    sg_shared_level *shared = sage_allocate(allocator, 1, sizeof *shared);
    sage_level *level = sg_level_create(server->loader, name);
    if (shared && level && SG_APPEND(allocator, server->levels, shared)) {
        *shared = (sg_shared_level){.level = level, .start.allocator = *allocator};
        level->staged = true;
        if (!*name) level->config.path = NULL; // the empty world of a game with no level
        return true;
    }
    sage_free(allocator, shared);
    if (level) sg_level_destroy(level);
    return false;
}

// Entities hear of it as they do offline.
static sage_status announce_activation(sage_sim *sim)
{
    sage_level_news news = {.progress = 1};
    sg_text_copy(news.name, sizeof news.name, sage_sim_level(sim));
    return SAGE_POST(sage_sim_bus(sim), "level", sage_level_activated, news);
}

static sage_status capture_start(sg_shared_level *shared, sage_error *error)
{
    sage_sim *sim = sg_level_build(shared->level, NULL, (sg_arrival){0}, error);
    if (!sim) return error->status;
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sage_status status = SAGE_OK;
    if (!snapshot || announce_activation(sim) || sage_bus_drain(sage_sim_bus(sim)) ||
        sage_sim_snapshot(sim, snapshot))
        status = (*error = *sage_sim_error(sim)).status;
    if (!status) status = sage_snapshot_export(snapshot, &shared->start, error);
    if (!status) {
        // Both are sealed, so a world only counts its references to them.
        shared->scene = sage_scene_retain((sage_scene *)sage_world_scene(sim));
        shared->meshes = sage_mesh_source_retain((sage_mesh_source *)sage_world_meshes(sim));
    }
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
    return status;
}

static sage_status advance(sg_match_server *server, sg_shared_level *shared, sage_error *error)
{
    // For files and data. A failure of either fails the level too.
    (void)sage_engine_frame(server->loader, 0);
    *error = (sage_error){0};
    sage_status status = sg_level_advance(shared->level, error);
    if (!status && shared->level->phase == SG_LEVEL_LOADED) status = capture_start(shared, error);
    return status ? sg_level_explain(shared->level, status, error) : SAGE_OK;
}

sage_status sg_shared_level_poll(sg_match_server *server, const char *name, const sg_shared_level **level,
                                 sage_error *error)
{
    *level = NULL;
    sg_match_server_lock(server, true);
    size_t index = 0;
    while (index < server->levels.count && strcmp(server->levels.items[index]->level->name, name) != 0)
        index++;
    sage_status status = SAGE_OK;
    if (index == server->levels.count && !add_level(server, name)) {
        status = sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for level \"%s\"", name);
    } else {
        sg_shared_level *shared = server->levels.items[index];
        if (!shared->scene) status = advance(server, shared, error);
        if (shared->scene) *level = shared;
        if (status) free_level(server, index); // the next room to ask tries again
    }
    sg_match_server_lock(server, false);
    return status;
}

sage_sim *sg_shared_level_start(const sg_match_server *server, const sg_shared_level *level, sage_bus *bus,
                                sage_error *error)
{
    const sage_world_desc desc =
        sg_app_world_desc(&server->loader->app, bus, level->level->name, level->scene, level->meshes);
    sage_sim *sim = sg_world_create(&desc, (sg_arrival){0}, true, error);
    if (!sim) return NULL;
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    const bool restored = snapshot &&
                          !sage_snapshot_import(snapshot, sim, level->start.data, level->start.size) &&
                          !sage_sim_restore(sim, snapshot);
    sage_snapshot_destroy(snapshot);
    if (restored) return sim;
    *error = *sage_sim_error(sim);
    sage_sim_destroy(sim);
    return NULL;
}

sage_sim *sg_shared_level_arrive(sg_match_server *server, const sg_shared_level *level, sage_bus *bus,
                                 sg_arrival arrival, sage_error *error)
{
    sage_sim *sim;
    if (level->level->level_class->activate) {
        sg_match_server_lock(server, true);
        sim = sg_level_build(level->level, bus, arrival, error);
        sg_match_server_lock(server, false);
    } else {
        const sage_world_desc desc =
            sg_app_world_desc(&server->loader->app, bus, level->level->name, level->scene, level->meshes);
        sim = sg_world_create(&desc, arrival, true, error);
    }
    if (sim && !announce_activation(sim)) return sim;
    if (sim) *error = *sage_sim_error(sim);
    sage_sim_destroy(sim);
    sg_level_explain(level->level, error->status, error);
    return NULL;
}
