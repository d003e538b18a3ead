#include "world/world.h"

#include "animation/animation.h"
#include "audio/audio.h"
#include "engine/probe.h"
#include "input/input.h"
#include "physics/physics.h"
#include "saves/saves.h"
#include "util/containers.h"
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
} saved_world;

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
    return world->physics ? sg_physics_save(world->physics, &kept->physics, error) : SAGE_OK;
}

static sage_status prepare_restore(void *user, const void *saved, sage_error *error)
{
    const sg_world *world = user;
    const saved_world *kept = saved;
    return world->physics ? sg_physics_prepare_restore(world->physics, kept ? kept->physics : NULL, error)
                          : SAGE_OK;
}

static sage_status restore(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    const sg_world *world = user;
    const saved_world *kept = saved;
    const sage_status status = !kept || kept->imported ? sg_hierarchy_check(sim, error) : SAGE_OK;
    if (status || !world->physics) return status;
    return sg_physics_restore(world->physics, sim, kept ? kept->physics : NULL, error);
}

static void release(void *saved)
{
    saved_world *kept = saved;
    const sage_allocator allocator = kept->allocator;
    if (kept->physics) sg_physics_release(kept->physics);
    sage_free(&allocator, kept);
}

static sage_status write_saved(const void *saved, sage_writer *writer, sage_error *error)
{
    const saved_world *kept = saved;
    sage_write_u8(writer, kept->physics != NULL);
    return kept->physics ? sg_physics_write(kept->physics, writer, error) : SAGE_OK;
}

static sage_status read_saved(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    const sg_world *world = user;
    saved_world *kept = reuse(world, saved, error);
    if (!kept) return SAGE_ERROR_MEMORY;
    kept->imported = true;
    const uint8_t has_physics = sage_read_u8(reader);
    if (reader->failed || has_physics > (world->physics != NULL)) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's world is damaged");
    }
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

static const sage_geometry *find_geometry(const void *scene, uint64_t key)
{
    return sage_scene_find_geometry(scene, key);
}

static sage_status create_physics(sg_world *world, const sage_schema *schema, uint32_t threads,
                                  sage_error *error)
{
    sg_physics_desc desc = {
        .find_geometry = find_geometry, .user = world->scene, .allocator = world->allocator};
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

typedef SG_ARRAY(sage_override) override_list;

// Spawns one placement. `scratch` is room for its overrides with the parent added.
static sage_status place(sg_world *world, const sage_placement *placement, override_list *scratch,
                         sage_id *placed)
{
    const sage_override *overrides = placement->overrides;
    if (placement->parent) {
        size_t count = 0;
        while (overrides[count].value) count++;
        if (!SG_RESERVE_ZEROED(&world->allocator, *scratch, count + 2)) {
            return sg_sim_raise(world->sim, SAGE_ERROR_MEMORY, "out of memory");
        }
        sage_override *list = memcpy(scratch->items, overrides, count * sizeof *overrides);
        list[count] = (sage_override){&world->placed[placement->parent - 1], sizeof(sage_id),
                                      offsetof(sage_node_state, parent), &sage_node, NULL};
        list[count + 1] = (sage_override){0};
        overrides = list;
    }
    const sage_entity entity = sage_sim_spawn(world->sim, placement->class_name, placement->id, overrides);
    sage_status status = entity.id ? SAGE_OK : sage_sim_error(world->sim)->status;
    for (const char *const *tag = placement->tags; !status && tag && *tag && sage_entity_is_alive(entity);
         tag++) {
        status = sage_entity_add_tag(entity, *tag);
    }
    *placed = entity.id;
    return status;
}

// `from` is the world that entities were carried from, if any were, and `taken` their spawn point.
static bool is_replaced(const sg_world *world, const sage_placement *placement, sage_sim *from,
                        const char *taken)
{
    if (placement->parent &&
        !sage_entity_is_alive(sage_sim_entity(world->sim, world->placed[placement->parent - 1]))) {
        return true;
    }
    if (!from) return false;
    if (taken && placement->spawn_point && strcmp(placement->spawn_point, taken) == 0) return true;
    return placement->id && sage_sim_find_id(from, placement->id).id &&
           sage_sim_find_id(world->sim, placement->id).id;
}

static sage_status fail_at(const sg_world *world, const sage_placement *placement, sage_status status,
                           sage_error *error)
{
    return sage_error_set(error, status, "\"%s\": %s",
                          placement->label ? placement->label : placement->class_name,
                          sage_sim_error(world->sim)->message);
}

static sage_status link_entities(sg_world *world, const sage_placement *placements, sage_error *error)
{
    size_t count;
    const sage_scene_link *links = sage_scene_links(world->scene, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_entity from = sage_world_placed(world->sim, links[i].from);
        sage_id to = world->placed[links[i].to];
        // A carried entity stands in for the placed one that has its chosen id.
        const char *chosen = placements[links[i].to].id;
        if (!to && chosen) to = sage_sim_find_id(world->sim, chosen).id;
        const sage_override set[] = {{&to, sizeof to, links[i].offset, links[i].behavior, NULL}, {0}};
        const sage_status status = from.id ? sage_entity_set(from, set) : SAGE_OK;
        if (status) return fail_at(world, &placements[links[i].from], status, error);
    }
    return SAGE_OK;
}

static sage_status populate(sg_world *world, sg_arrival arrival, sage_error *error)
{
    const sage_spawn_point *point = sage_scene_find_spawn_point(world->scene, arrival.spawn_point);
    if (arrival.spawn_point && !point) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "there is no spawn point \"%s\"",
                              arrival.spawn_point);
    }
    if (arrival.from && !sage_sim_first(arrival.from, (sage_query){.tag = SAGE_PERSISTENT}).id)
        arrival.from = NULL;
    sage_status status = arrival.from ? sg_world_carry(world->sim, arrival.from, point, error) : SAGE_OK;

    size_t count;
    const sage_placement *placements = sage_scene_entities(world->scene, &count);
    override_list scratch = {0};
    for (size_t i = 0; !status && i < count; i++) {
        const sage_placement *placement = &placements[i];
        if (is_replaced(world, placement, arrival.from, arrival.spawn_point)) continue;
        status = place(world, placement, &scratch, &world->placed[i]);
        if (status) fail_at(world, placement, status, error);
    }
    SG_FREE(&world->allocator, scratch);
    return status ? status : link_entities(world, placements, error);
}

sage_sim *sg_world_create(const sage_world_desc *desc, sg_arrival arrival, sage_error *error)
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
    if (sim && populate(sg_world_of(sim), arrival, error)) {
        sage_sim_destroy(sim);
        return NULL;
    }
    return sim;
}

sage_sim *sage_world_create(const sage_world_desc *desc, sage_error *error)
{
    return sg_world_create(desc, (sg_arrival){0}, error);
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
