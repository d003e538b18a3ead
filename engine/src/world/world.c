// The system that makes a simulation a world: it holds the scene, and knows which entity each placement
// became.
#include "world/world.h"

#include "util/json_value.h"
#include "world/carried.h"

#include <string.h>

typedef struct saved_world {
    sage_allocator allocator;
    bool imported;
    SG_ARRAY(sage_id) placed; // empty if any new world of the level has the same
    sg_carried *carried;      // or NULL
} saved_world;

// NULL if out of memory.
static saved_world *open_saved(const sg_world *world, void **saved, size_t count)
{
    saved_world *kept = *saved;
    if (!kept) {
        *saved = kept = sage_allocate(&world->allocator, 1, sizeof *kept);
        if (!kept) return NULL;
        kept->allocator = world->allocator;
    }
    if (!SG_RESERVE(&kept->allocator, kept->placed, count)) return NULL;
    kept->placed.count = count;
    return kept;
}

static sage_status save(void *user, void **saved, sage_error *error)
{
    const sg_world *world = user;
    const size_t count = world->remapped  ? world->start.entities.count
                         : world->shifted ? world->placed_count
                                          : 0;
    saved_world *kept = open_saved(world, saved, count);
    if (!kept) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
    kept->imported = false;
    sg_carried_assign(&kept->carried, world->carried);
    sg_copy(kept->placed.items, world->placed, kept->placed.count * sizeof *world->placed);
    return SAGE_OK;
}

// Loading a save can change the placements' ids, and a restore may go back past it, so snapshots keep them.
static void restore_placed(sg_world *world, const saved_world *kept)
{
    if (!world->remapped && !kept->placed.count) return;
    world->remapped = false;
    for (size_t i = 0; i < world->start.entities.count; i++) {
        const sage_id first = world->start.entities.items[i].first_id;
        world->placed[i] = i < kept->placed.count ? kept->placed.items[i] : world->remapped ? 0 : first;
        world->remapped |= world->placed[i] != first;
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
    return !kept || kept->imported ? sg_hierarchy_check(sim, error) : SAGE_OK;
}

static void release(void *saved)
{
    saved_world *kept = saved;
    const sage_allocator allocator = kept->allocator;
    SG_FREE(&allocator, kept->placed);
    sg_carried_assign(&kept->carried, NULL);
    sage_free(&allocator, kept);
}

static void write_carried(const saved_world *kept, sage_writer *writer)
{
    sage_writer text = {.allocator = kept->allocator};
    sg_json_append(&text, sg_carried_to_json(kept->carried));
    sage_write_varint(writer, text.size);
    if (text.size) sage_write_bytes(writer, text.data, text.size);
    writer->failed |= text.failed;
    sage_writer_free(&text);
}

static sage_status read_carried(saved_world *kept, sage_reader *reader, sage_error *error)
{
    const size_t size = sage_read_count(reader);
    const void *text = sage_read_bytes(reader, size);
    json_t *json = sg_json_parse(text, reader->failed ? 0 : size, 0, error);
    const sage_status status =
        json ? sg_carried_from_json(json, &kept->allocator, &kept->carried, error) : error->status;
    json_decref(json);
    return status;
}

static sage_status write_saved(const void *saved, sage_writer *writer, sage_error *error)
{
    (void)error;
    const saved_world *kept = saved;
    sage_write_varint(writer, kept->placed.count);
    for (size_t i = 0; i < kept->placed.count; i++) sage_write_varint(writer, kept->placed.items[i]);
    sage_write_u8(writer, kept->carried != NULL);
    if (kept->carried) write_carried(kept, writer);
    return SAGE_OK;
}

static sage_status read_saved(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    saved_world *kept = open_saved(user, saved, sage_read_count(reader));
    if (!kept) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
    kept->imported = true;
    for (size_t i = 0; i < kept->placed.count; i++) kept->placed.items[i] = sage_read_varint(reader);
    sg_carried_assign(&kept->carried, NULL);
    return sage_read_u8(reader) ? read_carried(kept, reader, error) : SAGE_OK;
}

static void destroy(void *user)
{
    sg_world *world = user;
    const sage_allocator allocator = world->allocator;
    sage_scene_release(world->scene);
    sage_mesh_source_release(world->meshes);
    sage_free(&allocator, world->placed);
    SG_FREE(&allocator, world->node_watchers);
    sg_start_free(&world->start, &allocator);
    sg_carried_assign(&world->carried, NULL);
    sage_free(&allocator, world);
}

static sage_status create(void **user, sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    const sage_world_desc *wanted = desc->host;
    if (!wanted) return SAGE_OK;
    sg_world *world = sage_allocate(&desc->allocator, 1, sizeof *world);
    if (world) {
        *world = (sg_world){.allocator = desc->allocator,
                            .logger = desc->logger,
                            .sim = sim,
                            .scene = sage_scene_retain(wanted->scene),
                            .meshes = sage_mesh_source_retain(wanted->meshes)};
        sage_scene_entities(world->scene, &world->placed_count);
        world->placed = sage_allocate(&desc->allocator, world->placed_count, sizeof *world->placed);
        if (world->placed) {
            *user = world;
            return SAGE_OK;
        }
        destroy(world);
    }
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a world");
}

const sage_system sg_world_system = {
    .name = "sage_world",
    .create = create,
    .destroy = destroy,
    .save = save,
    .restore = restore,
    .release = release,
    .write = write_saved,
    .read = read_saved,
};

sg_world *sg_world_of(const sage_sim *sim)
{
    return sage_sim_extension(sim, &sg_world_system);
}

const sage_geometry *sg_world_find_geometry(const sg_world *world, uint64_t key)
{
    return sg_find_geometry(world->scene, world->carried, key);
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
