// The system that makes a simulation a world: it holds the scene, and knows which entity each placement
// became.
#include "world/world.h"

#include "util/json_value.h"
#include "world/carried.h"

#include <assert.h>
#include <string.h>

// A copy of `placed` that never changes, so that snapshots share it.
typedef struct sg_placed_copy {
    sage_allocator allocator;
    atomic_size_t references;
    size_t count;
    sage_id ids[];
} placed_copy;

typedef struct saved_world {
    sage_allocator allocator;
    bool imported;
    placed_copy *placed; // NULL if any new world of the level has the same
    sg_carried *carried; // or NULL
} saved_world;

static void assign_placed(placed_copy **holder, placed_copy *copy)
{
    placed_copy *old = *holder;
    if (copy) atomic_fetch_add(&copy->references, 1);
    *holder = copy;
    if (!old || atomic_fetch_sub(&old->references, 1) != 1) return;
    const sage_allocator allocator = old->allocator;
    sage_free(&allocator, old);
}

// Puts a list of zeros in `*holder`. False if out of memory.
static bool open_placed(placed_copy **holder, const sage_allocator *allocator, size_t count)
{
    placed_copy *copy = sage_allocate(allocator, sizeof *copy / sizeof(sage_id) + 1 + count, sizeof(sage_id));
    if (!copy) return false;
    copy->allocator = *allocator;
    atomic_init(&copy->references, 0);
    copy->count = count;
    assign_placed(holder, copy);
    return true;
}

void sg_world_placed_changed(sg_world *world)
{
    assign_placed(&world->placed_copy, NULL);
}

// NULL if out of memory.
static saved_world *open_saved(const sg_world *world, void **saved)
{
    saved_world *kept = *saved;
    if (!kept) {
        *saved = kept = sage_allocate(&world->allocator, 1, sizeof *kept);
        if (kept) kept->allocator = world->allocator;
    }
    return kept;
}

static sage_status no_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a snapshot");
}

static sage_status save(void *user, void **saved, sage_error *error)
{
    sg_world *world = user;
    const size_t count = world->remapped  ? world->start.entities.count
                         : world->shifted ? world->placed_count
                                          : 0;
    saved_world *kept = open_saved(world, saved);
    if (!kept) return no_memory(error);
    if (count && !world->placed_copy) {
        if (!open_placed(&world->placed_copy, &world->allocator, count)) return no_memory(error);
        memcpy(world->placed_copy->ids, world->placed, count * sizeof *world->placed);
    }
#ifdef SAGE_VALIDATE
    assert(!count || (world->placed_copy->count == count &&
                      !memcmp(world->placed_copy->ids, world->placed, count * sizeof *world->placed)));
#endif
    kept->imported = false;
    assign_placed(&kept->placed, world->placed_copy);
    sg_carried_assign(&kept->carried, world->carried);
    return SAGE_OK;
}

// The two lists are shared, and so cost a history nothing more.
static size_t saved_size(const void *saved)
{
    (void)saved;
    return sizeof(saved_world);
}

// Loading a save can change the placements' ids, and a restore may go back past it, so snapshots keep them.
static void restore_placed(sg_world *world, const placed_copy *kept)
{
    if (kept ? kept == world->placed_copy : !world->remapped) return;
    sg_world_placed_changed(world);
    world->remapped = false;
    for (size_t i = 0; i < world->start.entities.count; i++) {
        const sage_id first = world->start.entities.items[i].first_id;
        world->placed[i] = kept && i < kept->count ? kept->ids[i] : world->remapped ? 0 : first;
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
    if (kept) restore_placed(world, kept->placed);
    if (kept || world->loading) restore_carried(world, kept ? kept->carried : *world->loading);
    return !kept || kept->imported ? sg_hierarchy_check(sim, error) : SAGE_OK;
}

static void release(void *saved)
{
    saved_world *kept = saved;
    const sage_allocator allocator = kept->allocator;
    assign_placed(&kept->placed, NULL);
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
    const size_t count = kept->placed ? kept->placed->count : 0;
    sage_write_varint(writer, count);
    for (size_t i = 0; i < count; i++) sage_write_varint(writer, kept->placed->ids[i]);
    sage_write_u8(writer, kept->carried != NULL);
    if (kept->carried) write_carried(kept, writer);
    return SAGE_OK;
}

static sage_status read_saved(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    saved_world *kept = open_saved(user, saved);
    if (!kept) return no_memory(error);
    const size_t count = sage_read_count(reader);
    assign_placed(&kept->placed, NULL);
    if (count && !open_placed(&kept->placed, &kept->allocator, count)) return no_memory(error);
    kept->imported = true;
    for (size_t i = 0; i < count; i++) kept->placed->ids[i] = sage_read_varint(reader);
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
    sg_world_placed_changed(world);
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
    .size = saved_size,
};

sg_world *sg_world_of(const sage_sim *sim)
{
    return sage_sim_extension(sim, &sg_world_system);
}

const sage_placement *sg_world_placement(const sg_world *world, size_t index)
{
    size_t count;
    return sage_scene_entities(world->scene, &count) + index;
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
