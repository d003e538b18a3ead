#include "world/world.h"

#include "animation/animation.h"
#include "audio/audio.h"
#include "engine/probe.h"
#include "input/input.h"
#include "physics/physics.h"
#include "saves/saves.h"
#include "util/containers.h"
#include "world/carried.h"
#include "world/format_1.h"

#include <sage/internal/hosting.h>
#include <sage/internal/level_file.h>
#include <sage/sage.h>

#include <string.h>

SAGE_GAME(sage_engine_game, .library = true, .format_1 = &sg_engine_format_1,
          SAGE_EVENTS(&sage_game_started, &sage_game_stopped, &sage_game_paused, &sage_game_resumed,
                      &sage_replay_finished, &sage_replay_failed, &sage_level_loading, &sage_level_progress,
                      &sage_level_loaded, &sage_level_activated, &sage_level_unloaded, &sage_level_failed,
                      &sage_level_requested),
          SAGE_INCLUDES(&sg_assets_game, &sg_input_game, &sg_audio_game, &sg_saves_game, &sg_physics_game,
                        &sg_level_file_game, &sage_session_game, &sg_animation_game));

// What a snapshot holds of a world beyond its entities.
typedef struct saved_world {
    sage_allocator allocator;
    void *physics; // or NULL
    bool imported;
    SG_ARRAY(sage_id) placed; // empty unless the world was remapped
    sg_carried *carried;      // or NULL
} saved_world;

// The first byte of an exported world.
enum { HAS_PHYSICS = 1, HAS_PLACED = 2, HAS_CARRIED = 4 };

static sage_status step(void *user, sage_sim *sim, sage_error *error)
{
    const sg_world *world = user;
    sg_sockets_place(sim);
    if (!world->physics) return SAGE_OK;
    sg_probe_begin(world->probe, SG_PHASE_PHYSICS);
    const sage_status status = sg_physics_step(world->physics, sim, error);
    sg_probe_end(world->probe, SG_PHASE_PHYSICS);
    return status;
}

static uint64_t fold_hash(void *user, uint64_t hash)
{
    const sg_world *world = user;
    return world->physics ? sg_physics_hash(world->physics, hash) : hash;
}

static saved_world *reuse(const sg_world *world, void **saved, sage_error *error)
{
    saved_world *kept = *saved;
    if (!kept) {
        *saved = kept = sage_allocate(&world->allocator, 1, sizeof *kept);
        if (!kept) {
            sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
            return NULL;
        }
        kept->allocator = world->allocator;
    }
    if (kept->physics && !world->physics) {
        sg_physics_release(kept->physics);
        kept->physics = NULL;
    }
    return kept;
}

static sage_status save(void *user, void **saved, sage_error *error)
{
    const sg_world *world = user;
    saved_world *kept = reuse(world, saved, error);
    if (!kept) return SAGE_ERROR_MEMORY;
    kept->imported = false;
    sg_carried_assign(&kept->carried, world->carried);
    const size_t count = world->remapped ? world->start.entities.count : 0;
    if (!SG_RESERVE(&kept->allocator, kept->placed, count))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
    if (count) memcpy(kept->placed.items, world->placed, count * sizeof *world->placed);
    kept->placed.count = count;
    return world->physics ? sg_physics_save(world->physics, &kept->physics, error) : SAGE_OK;
}

static sage_status prepare_restore(void *user, const void *saved, sage_error *error)
{
    const sg_world *world = user;
    const saved_world *kept = saved;
    return world->physics ? sg_physics_prepare_restore(world->physics, kept ? kept->physics : NULL, error)
                          : SAGE_OK;
}

// A rewind may cross the loading of a save, on whose two sides the placements have different ids.
static void restore_placed(sg_world *world, const saved_world *kept)
{
    if (!world->remapped && !kept->placed.count) return;
    world->remapped = kept->placed.count > 0;
    for (size_t i = 0; i < world->start.entities.count; i++) {
        const sage_id id = i < kept->placed.count ? kept->placed.items[i] : 0;
        world->placed[i] = world->remapped ? id : world->start.entities.items[i].first_id;
    }
}

static void restore_carried(sg_world *world, sg_carried *carried)
{
    if (carried && carried != world->carried) world->awaits_meshes = carried->meshes.count > 0;
    sg_carried_assign(&world->carried, carried);
}

static sage_status restore(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    sg_world *world = user;
    const saved_world *kept = saved;
    if (kept) restore_placed(world, kept);
    if (kept || world->loading) restore_carried(world, kept ? kept->carried : *world->loading);
    const sage_status status = !kept || kept->imported ? sg_hierarchy_check(sim, error) : SAGE_OK;
    if (status || !world->physics) return status;
    return sg_physics_restore(world->physics, sim, kept ? kept->physics : NULL, error);
}

static void release(void *saved)
{
    saved_world *kept = saved;
    const sage_allocator allocator = kept->allocator;
    if (kept->physics) sg_physics_release(kept->physics);
    SG_FREE(&allocator, kept->placed);
    sg_carried_assign(&kept->carried, NULL);
    sage_free(&allocator, kept);
}

static void write_carried(const saved_world *kept, sage_writer *writer)
{
    sage_writer text = {.allocator = kept->allocator};
    sg_save_append_json(&text, sg_carried_to_json(kept->carried));
    sage_write_varint(writer, text.size);
    if (text.size) sage_write_bytes(writer, text.data, text.size);
    writer->failed |= text.failed;
    sage_writer_free(&text);
}

static sage_status read_carried(saved_world *kept, sage_reader *reader, sage_error *error)
{
    const size_t size = sage_read_count(reader);
    const void *text = sage_read_bytes(reader, size);
    json_t *json = sg_save_parse_json(text, reader->failed ? 0 : size, 0, error);
    const sage_status status =
        json ? sg_carried_from_json(json, &kept->allocator, &kept->carried, error) : error->status;
    json_decref(json);
    return status;
}

static sage_status write_saved(const void *saved, sage_writer *writer, sage_error *error)
{
    const saved_world *kept = saved;
    sage_write_u8(writer, (kept->physics ? HAS_PHYSICS : 0) | (kept->placed.count ? HAS_PLACED : 0) |
                              (kept->carried ? HAS_CARRIED : 0));
    if (kept->placed.count) sage_write_varint(writer, kept->placed.count);
    for (size_t i = 0; i < kept->placed.count; i++) sage_write_varint(writer, kept->placed.items[i]);
    if (kept->carried) write_carried(kept, writer);
    return kept->physics ? sg_physics_write(kept->physics, writer, error) : SAGE_OK;
}

static sage_status read_saved(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    const sg_world *world = user;
    saved_world *kept = reuse(world, saved, error);
    if (!kept) return SAGE_ERROR_MEMORY;
    kept->imported = true;
    const uint8_t parts = sage_read_u8(reader);
    const bool has_physics = parts & HAS_PHYSICS;
    const size_t count = parts & HAS_PLACED ? sage_read_count(reader) : 0;
    if (!SG_RESERVE(&kept->allocator, kept->placed, count))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
    for (kept->placed.count = 0; kept->placed.count < count;)
        SG_PUSH(kept->placed) = sage_read_varint(reader);
    if (reader->failed || parts > (HAS_PHYSICS | HAS_PLACED | HAS_CARRIED) ||
        (has_physics && !world->physics)) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's world is damaged");
    }
    sg_carried_assign(&kept->carried, NULL);
    if (parts & HAS_CARRIED && read_carried(kept, reader, error)) return error->status;
    if (has_physics) return sg_physics_read(world->physics, reader, &kept->physics, error);
    if (kept->physics) sg_physics_release(kept->physics);
    kept->physics = NULL;
    return SAGE_OK;
}

static bool diff(const void *before, const void *after, sage_difference *difference)
{
    const saved_world *a = before, *b = after;
    return a && b && a->physics && b->physics && sg_physics_diff(a->physics, b->physics, difference);
}

static void destroy(void *user)
{
    sg_world *world = user;
    const sage_allocator allocator = world->allocator;
    if (world->physics) sg_physics_destroy(world->physics);
    sage_scene_release(world->scene);
    sage_mesh_source_release(world->meshes);
    sage_free(&allocator, world->placed);
    sg_start_free(&world->start, &allocator);
    sg_carried_assign(&world->carried, NULL);
    sage_free(&allocator, world);
}

static const sage_extension extension = {
    .name = "world",
    .step = step,
    .hash = fold_hash,
    .save = save,
    .prepare_restore = prepare_restore,
    .restore = restore,
    .release = release,
    .write = write_saved,
    .read = read_saved,
    .diff = diff,
    .destroy = destroy,
};

sg_world *sg_world_of(const sage_sim *sim)
{
    return sim ? sage_sim_extension(sim, &extension) : NULL;
}

sage_schema *sage_world_schema_create(const sage_game *game, const sage_allocator *allocator,
                                      sage_error *error)
{
    const sage_game *const tables[] = {&sage_engine_game, game, NULL};
    const sage_game whole = {.name = game && game->name ? game->name : "sage", .includes = tables};
    return sage_schema_create(&whole, allocator, error);
}

const sage_geometry *sg_world_find_geometry(const sg_world *world, uint64_t key)
{
    return sg_find_geometry(world->scene, world->carried, key);
}

static const sage_geometry *find_geometry(const void *world, uint64_t key)
{
    return sg_world_find_geometry(world, key);
}

static sage_status create_physics(sg_world *world, const sage_schema *schema, uint32_t threads,
                                  sage_error *error)
{
    sg_physics_desc desc = {.find_geometry = find_geometry, .user = world, .allocator = world->allocator};
    desc.colliders = sage_scene_colliders(world->scene, &desc.collider_count);
    if (!sg_physics_is_used(schema, world->scene)) return SAGE_OK;
    const sage_physics_settings *settings = sage_scene_physics(world->scene);
    if (settings) desc.settings = *settings;
    if (threads) desc.settings.threads = threads;
    world->physics = sg_physics_create(&desc, error);
    if (!world->physics) return error->status;
    if (sg_physics_fingerprint(world->physics)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the fingerprint of physics");
}

static sage_sim *create_empty(const sage_world_desc *desc, const sage_schema *schema, sage_sim_desc sim,
                              sage_error *error)
{
    sg_world *world = sage_allocate(&sim.allocator, 1, sizeof *world);
    if (!world) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a world");
        return NULL;
    }
    sg_scene_seal(desc->scene);
    sg_mesh_source_seal(desc->meshes);
    *world = (sg_world){.allocator = sim.allocator,
                        .logger = sim.logger,
                        .scene = sage_scene_retain(desc->scene),
                        .meshes = sage_mesh_source_retain(desc->meshes)};
    sage_scene_entities(desc->scene, &world->placed_count);
    world->placed = sage_allocate(&sim.allocator, world->placed_count, sizeof *world->placed);
    if (!world->placed) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a world");
    } else if (!create_physics(world, schema, desc->physics_threads, error)) {
        sim.extension = &extension;
        sim.extension_user = world;
        sim.level_hash = sage_scene_hash(desc->scene);
        sim.physics_fingerprint = sg_physics_fingerprint(world->physics);
        world->sim = sage_sim_create(&sim, error);
        if (world->sim) return world->sim;
    }
    destroy(world);
    return NULL;
}

sage_sim *sg_world_create(const sage_world_desc *desc, sg_arrival arrival, bool keep_start, sage_error *error)
{
    sage_error unread;
    if (!error) error = &unread;
    if (!desc->scene) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a world needs a scene");
        return NULL;
    }
    sage_sim_desc options = desc->sim;
    sage_schema *made = NULL;
    if (!options.schema && !options.bus) {
        options.schema = made = sage_world_schema_create(options.game, &options.allocator, error);
        options.game = NULL;
        if (!made) return NULL;
    }
    const sage_schema *schema = options.schema ? options.schema : sage_bus_schema(options.bus);
    if (sage_schema_find_event(schema, sage_game_started.name) != &sage_game_started) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a world's schema comes from sage_world_schema_create");
        sage_schema_destroy(made);
        return NULL;
    }
    sage_sim *sim = create_empty(desc, schema, options, error);
    sage_schema_destroy(made);
    if (sim && sg_world_populate(sg_world_of(sim), arrival, keep_start, error)) {
        sage_sim_destroy(sim);
        return NULL;
    }
    return sim;
}

sage_sim *sage_world_create(const sage_world_desc *desc, sage_error *error)
{
    return sg_world_create(desc, (sg_arrival){0}, false, error);
}

const sage_scene *sage_world_scene(const sage_sim *sim)
{
    const sg_world *world = sg_world_of(sim);
    return world ? world->scene : NULL;
}

const sage_mesh_source *sage_world_meshes(const sage_sim *sim)
{
    const sg_world *world = sg_world_of(sim);
    return world ? world->meshes : NULL;
}

sage_entity sage_world_placed(sage_sim *sim, size_t index)
{
    const sg_world *world = sg_world_of(sim);
    const sage_entity entity =
        sage_sim_entity(sim, world && index < world->placed_count ? world->placed[index] : 0);
    return entity.id && sage_entity_is_alive(entity) ? entity : sage_sim_entity(sim, 0);
}
