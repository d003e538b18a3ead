// Making and ending a simulation's physics, and the checks that its behaviors share.
#include "physics/loading.h"
#include "physics/state.h"

#include <inttypes.h>

// Enough that spawning, despawning and a simple query allocate nothing.
#define FIRST_HITS 256

sage_status sg_physics_no_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for physics");
}

sage_status sg_check_ranges(const sg_range *ranges, size_t count, sage_error *error)
{
    for (const sg_range *range = ranges; range < ranges + count; range++)
        if (!(range->value >= range->low && range->value <= range->high))
            return sage_error_set(error, SAGE_ERROR_INVALID, "%s is %g, and must be from %g to %g",
                                  range->name, (double)range->value, (double)range->low, (double)range->high);
    return SAGE_OK;
}

sage_status sg_check_vector(const char *name, sage_vec3 value, sage_error *error)
{
    if (fabsf(value.x) <= SG_BIG && fabsf(value.y) <= SG_BIG && fabsf(value.z) <= SG_BIG) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "%s is (%g, %g, %g), and must be finite and within %g",
                          name, (double)value.x, (double)value.y, (double)value.z, (double)SG_BIG);
}

sage_status sg_check_layers(const char *name, uint32_t bits, sage_error *error)
{
    if (bits <= SAGE_ALL_LAYERS) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID,
                          "%s is 0x%" PRIX32 ", but there are 15 layers, 0x%X in all", name, bits,
                          SAGE_ALL_LAYERS);
}

bool sg_hook_check(sage_entity self, sage_status status, const sage_error *error)
{
    if (status != SAGE_OK) sage_entity_fail_with(self, status, "%s", error->message);
    return status == SAGE_OK;
}

static sage_status resolve_count(const char *name, uint32_t *count, uint32_t fallback, uint32_t most,
                                 sage_error *error)
{
    if (*count > most)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "physics: %s is %" PRIu32 ", and the limit is %" PRIu32, name, *count, most);
    if (!*count) *count = fallback;
    return SAGE_OK;
}

static sage_status resolve_settings(sage_physics_settings *settings, sage_error *error)
{
    if (sg_is_zero(settings->gravity)) settings->gravity.y = -9.81F;
    if (settings->weightless) settings->gravity = (sage_vec3){0};
    sage_status status = sg_check_vector("physics: gravity", settings->gravity, error);
    if (status == SAGE_OK)
        status = resolve_count("max_bodies", &settings->max_bodies, SAGE_DEFAULT_MAX_BODIES, SAGE_MAX_BODIES,
                               error);
    if (status == SAGE_OK)
        status = resolve_count("max_contacts", &settings->max_contacts, SAGE_DEFAULT_MAX_CONTACTS,
                               SAGE_MAX_CONTACTS, error);
    if (status == SAGE_OK)
        status = resolve_count("threads", &settings->threads, 1, SAGE_MAX_PHYSICS_THREADS, error);
    return status;
}

static bool allocate_tables(sg_physics *physics)
{
    const sage_allocator *allocator = &physics->allocator;
    const sage_physics_settings *settings = &physics->settings;
    const uint32_t proxies = settings->max_bodies;
    const uint32_t bodies = physics->level_bodies + proxies;
    // One more, for a query, or for a body between two shapes.
    const uint32_t shapes = bodies + 1;

    physics->registry.proxies.items = sage_allocate(allocator, proxies, sizeof(sg_proxy));
    physics->registry.proxies.capacity = proxies;
    physics->shapes = sage_allocate(allocator, shapes, sizeof *physics->shapes);
    physics->motions = sage_allocate(allocator, proxies, sizeof *physics->motions);
    physics->was_awake = sage_allocate(allocator, proxies, sizeof *physics->was_awake);
    physics->due = sage_allocate(allocator, proxies / 64 + 1, sizeof *physics->due);
    physics->empty.allocator = physics->jolt.allocator = *allocator;
    physics->proxy_pages.latest = physics->jolt_pages.latest = sg_physics_pages(*allocator);
    return physics->registry.proxies.items && physics->shapes && physics->motions && physics->was_awake &&
           physics->due && sg_index_pool_init(&physics->proxy_pool, allocator, proxies) &&
           sg_table_reserve(&physics->proxy_map, allocator, proxies) &&
           sg_index_pool_init(&physics->shape_pool, allocator, shapes) &&
           sg_table_reserve(&physics->shape_map, allocator, shapes) &&
           SG_PHYSICS_RESERVE(physics, hits, FIRST_HITS) &&
           SG_PHYSICS_RESERVE(physics, query_results, FIRST_HITS);
}

static sage_status open_seam(sg_physics *physics, sage_error *error)
{
    const sage_physics_settings *settings = &physics->settings;
    const sg_seam_desc desc = {.gravity = settings->gravity,
                               .max_bodies = physics->level_bodies + settings->max_bodies,
                               .max_contacts = settings->max_contacts,
                               .level_bodies = physics->level_bodies,
                               .threads = settings->threads};
    physics->seam = sg_seam_create(&desc);
    return physics->seam ? SAGE_OK : sg_physics_no_memory(error);
}

sg_physics *sg_physics_create(const sg_physics_desc *desc, sage_error *error)
{
    sage_physics_settings settings = desc->settings;
    if (sg_load_jolt(true) != SG_JOLT_READY) {
        sage_error_set(error, SAGE_ERROR_UNSUPPORTED,
                       "Jolt Physics is not loaded: its download failed, or has not finished");
        return NULL;
    }
    if (resolve_settings(&settings, error) != SAGE_OK) return NULL;
    if (desc->collider_count > SAGE_MAX_COLLIDERS) {
        sage_error_set(error, SAGE_ERROR_LIMIT, "the level has %zu colliders, and the limit is %d",
                       desc->collider_count, SAGE_MAX_COLLIDERS);
        return NULL;
    }
    sg_physics *physics = sage_allocate(&desc->allocator, 1, sizeof *physics);
    if (!physics) {
        sg_physics_no_memory(error);
        return NULL;
    }
    physics->allocator = desc->allocator;
    physics->settings = settings;
    physics->maker = (sg_shape_maker){
        .allocator = desc->allocator, .find_geometry = desc->find_geometry, .user = desc->user};
    physics->level_bodies = (uint32_t)desc->collider_count;
    sage_status status = open_seam(physics, error);
    if (status == SAGE_OK && !(allocate_tables(physics) && sg_seam_save(physics->seam, &physics->empty)))
        status = sg_physics_no_memory(error);
    if (status == SAGE_OK) return physics;
    sg_physics_destroy(physics);
    return NULL;
}

void sg_registry_free(sg_registry *registry, const sage_allocator *allocator)
{
    sage_free(allocator, registry->proxies.items);
    sage_free(allocator, registry->constraints.items);
    sage_free(allocator, registry->overlaps.items);
    sage_free(allocator, registry->touches.items);
}

void sg_physics_flush_removals(sg_physics *physics)
{
    sg_id_pairs *overlaps = &physics->registry.overlaps, *touches = &physics->registry.touches;
    overlaps->count =
        sg_compact_removed(&physics->overlap_removals, overlaps->items, overlaps->count, sizeof(sg_id_pair));
    touches->count =
        sg_compact_removed(&physics->touch_removals, touches->items, touches->count, sizeof(sg_id_pair));
    sg_joints_flush_removals(physics);
}

bool sg_overlaps_reserve(sg_physics *physics, size_t count)
{
    return SG_PHYSICS_RESERVE(physics, registry.overlaps, count) &&
           SG_PHYSICS_RESERVE(physics, overlap_removals, count);
}

bool sg_touches_reserve(sg_physics *physics, size_t count)
{
    return SG_PHYSICS_RESERVE(physics, registry.touches, count) &&
           SG_PHYSICS_RESERVE(physics, touch_removals, count);
}

void sg_overlaps_assign(sg_physics *physics, const sg_id_pairs *pairs)
{
    assert(!physics->overlap_removals.count && physics->overlap_removals.capacity >= pairs->count);
    SG_ASSIGN(physics->registry.overlaps, *pairs);
}

void sg_touches_assign(sg_physics *physics, const sg_id_pairs *pairs)
{
    assert(!physics->touch_removals.count && physics->touch_removals.capacity >= pairs->count);
    SG_ASSIGN(physics->registry.touches, *pairs);
}

void sg_physics_destroy(sg_physics *physics)
{
    if (!physics) return;
    const sage_allocator allocator = physics->allocator;
    if (physics->seam) sg_seam_destroy(physics->seam);
    sage_writer_free(&physics->empty);
    sage_writer_free(&physics->jolt);
    sg_tracker_free(&physics->proxy_pages);
    sg_tracker_free(&physics->jolt_pages);
    sg_shape_maker_free(&physics->maker);
    sg_registry_free(&physics->registry, &allocator);
    void *const blocks[] = {
        physics->proxy_pool.taken,
        physics->proxy_map.cells,
        physics->shapes,
        physics->shape_pool.taken,
        physics->shape_map.cells,
        physics->motions,
        physics->was_awake,
        physics->due,
        physics->constraint_removals.items,
        physics->overlap_removals.items,
        physics->touch_removals.items,
        physics->commands.items,
        physics->controllers.items,
        physics->pushers.items,
        physics->riders.items,
        physics->queries.items,
        physics->query_triggers.items,
        physics->nested.items,
        physics->lineages.items,
        physics->lineage_map.cells,
        physics->teleported.cells,
        physics->hits.items,
        physics->query_results.items,
        physics->found_touches.items,
        physics->found_pairs.items,
        physics->found_constraints.items,
        physics->joints.items,
        physics->joint_readings.items,
        physics,
    };
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++) sage_free(&allocator, blocks[i]);
}
