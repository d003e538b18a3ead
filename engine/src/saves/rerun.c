#include "saves/rerun.h"

#include "saves/saves.h"
#include "world/identity.h"

static void swap(sg_rerun *rerun, sg_world *world)
{
    const sg_rerun other = *rerun;
    *rerun = (sg_rerun){world->start, world->placed, world->remapped};
    world->start = other.start;
    world->placed = other.placed;
    world->remapped = other.remapped;
    sg_world_placed_changed(world);
}

// Says which of the world's entities each of the scratch world's start stands for.
static bool map_ids(const sg_world *world, sg_world *scratch)
{
    sg_arena arena = {0};
    sg_identities before, after;
    bool good = sg_identities_of(world, &before, &arena) && sg_identities_of(scratch, &after, &arena);
    for (size_t i = 0; good && i < world->placed_count; i++) sg_identities_pair(&before, i, &after, i);
    good = good && sg_identities_pair_all(&before, &after, &world->allocator);
    for (size_t i = 0; good && i < after.count; i++) {
        const size_t partner = after.partners[i];
        scratch->placed[i] = partner ? world->placed[partner - 1] : 0;
        scratch->start.entities.items[i].first_id =
            partner ? world->start.entities.items[partner - 1].first_id : 0;
    }
    scratch->remapped = world->remapped;
    sg_arena_free(&arena, &world->allocator);
    return good;
}

static bool replace_start(sg_rerun *rerun, sage_engine *engine, const uint64_t *generators)
{
    sg_world *world = sg_world_of(engine->sim);
    sage_error error;
    sage_sim *sim = sg_engine_create_world(engine, sage_sim_level(engine->sim), world->scene, world->meshes,
                                           (sg_arrival){.generators = generators}, &error);
    if (!sim) {
        if (error.status != SAGE_ERROR_MEMORY) world->start.had_arrivals = false;
        return error.status != SAGE_ERROR_MEMORY;
    }
    sg_world *scratch = sg_world_of(sim);
    const bool good = map_ids(world, scratch);
    if (good) {
        swap(rerun, scratch);
        swap(rerun, world);
    }
    sage_sim_destroy(sim);
    return good;
}

bool sg_rerun_begin(sg_rerun *rerun, sage_engine *engine, const uint64_t *generators)
{
    const sg_world *world = sg_world_of(engine->sim);
    if (!world->placed_count) return true;
    uint64_t *states = sage_allocate(&world->allocator, world->placed_count, sizeof *states);
    if (!states) return false;
    bool differs = world->start.had_arrivals;
    for (size_t i = 0; i < world->placed_count; i++) {
        const uint64_t own = world->start.entities.items[i].generator;
        states[i] = generators && generators[i] ? generators[i] : own;
        differs |= states[i] != own;
    }
    const bool good = !differs || replace_start(rerun, engine, states);
    sage_free(&world->allocator, states);
    return good;
}

void sg_rerun_end(sg_rerun *rerun, sg_world *world, bool keep)
{
    if (rerun->placed && !keep) swap(rerun, world);
    sg_start_free(&rerun->start, &world->allocator);
    sage_free(&world->allocator, rerun->placed);
}

bool sg_rerun_without_arrivals(sage_engine *engine)
{
    sg_rerun rerun = {0};
    const bool good = sg_rerun_begin(&rerun, engine, NULL);
    sg_rerun_end(&rerun, sg_world_of(engine->sim), true);
    return good;
}
