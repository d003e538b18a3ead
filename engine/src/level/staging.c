// Makes the next level's world over several frames, while the current one is still there.
#include "data/data.h"
#include "level/manager.h"

#include <string.h>

// How long a game may go on changing carried entities, and still have its world made in slices.
enum { MOST_UNSETTLED_FRAMES = 60 };

void sg_levels_drop_staging(sg_levels *levels)
{
    sage_sim_destroy(levels->staging.population.sim);
    levels->staging = (sg_staging){0};
}

static bool is_for(const sg_staging *staging, const sg_activation *activation)
{
    const sg_activation *own = &staging->activation;
    return own->level == activation->level && own->carry == activation->carry &&
           strcmp(own->spawn_point, activation->spawn_point) == 0;
}

void sg_levels_check_staging(sg_levels *levels)
{
    if (levels->staging.activation.level && !is_for(&levels->staging, &levels->next))
        sg_levels_drop_staging(levels);
}

sg_arrival sg_arrival_of(const sage_engine *engine, const sg_activation *activation)
{
    return (sg_arrival){.from = activation->carry ? engine->bound : NULL,
                        .spawn_point = *activation->spawn_point ? activation->spawn_point : NULL};
}

static bool has_copies(const sage_engine *engine)
{
    const sg_staging *staging = &engine->levels->staging;
    return staging->activation.carry && engine->bound && staging->population.carried;
}

// The old world stands still, but a game may write to it from outside. The new one is then dropped, and begun
// again after a frame with no change.
static bool drop_if_changed(sage_engine *engine)
{
    sg_staging *staging = &engine->levels->staging;
    const bool dropped = staging->unsettled_frames && !staging->population.sim;
    if (staging->unsettled_frames) staging->unsettled_frames++;
    if (!dropped && !has_copies(engine)) return false;
    const uint64_t hash = sg_carried_entities_hash(engine->bound);
    if (hash == staging->carried_hash) return false;
    staging->carried_hash = hash;
    sage_sim_destroy(staging->population.sim);
    staging->population = (sg_population){0};
    if (!staging->unsettled_frames) staging->unsettled_frames = 1;
    staging->outdated = staging->unsettled_frames > MOST_UNSETTLED_FRAMES;
    return true;
}

float sg_levels_stage(sage_engine *engine, size_t *work)
{
    sg_levels *levels = engine->levels;
    sg_staging *staging = &levels->staging;
    sg_population *population = &staging->population;
    const sage_level *level = levels->next.level;
    // Such a class may change the scene, or what spawn hooks read, before it rebuilds.
    if (level->level_class->activate) return 1;
    sg_levels_check_staging(levels);
    if (population->done || staging->error.status || staging->outdated) return 1;
    if (drop_if_changed(engine)) return staging->outdated ? 1 : staging->progress;

    engine->sim = NULL; // so that a hook cannot change the old one by mistake
    if (!population->sim) {
        staging->activation = levels->next;
        const sage_world_desc desc =
            sg_app_world_desc(&engine->app, engine->bus, level->config.name, level->scene, level->meshes);
        if (!sg_data_require(engine, &staging->error))
            sg_population_begin(population, &desc, sg_arrival_of(engine, &staging->activation), true,
                                &staging->error);
    }
    const bool had_carried = population->carried;
    if (population->sim) sg_population_advance(population, work, SG_WORK_A_FRAME, &staging->error);
    engine->sim = engine->bound;

    const bool finished = population->done || staging->error.status;
    if (!had_carried && !finished && has_copies(engine))
        staging->carried_hash = sg_carried_entities_hash(engine->bound);
    staging->progress =
        finished ? 1 : sage_clampf(sg_population_progress(population), staging->progress, 0.999F);
    return staging->progress;
}

bool sg_levels_are_carrying(const sg_levels *levels)
{
    const sg_staging *staging = &levels->staging;
    const bool copied = staging->population.carried && staging->population.arrival.from;
    return (copied || staging->unsettled_frames) && is_for(staging, &levels->next);
}

bool sg_levels_hold_steps(const sage_engine *engine)
{
    return sg_levels_await_meshes(engine) || engine->levels->parsing_save ||
           sg_levels_are_carrying(engine->levels);
}

sage_status sg_levels_take_staged(sage_engine *engine, const sg_activation *activation, sage_error *error)
{
    sg_staging *staging = &engine->levels->staging;
    sage_status status = SAGE_OK;
    if (!is_for(staging, activation) || staging->outdated) {
        sg_levels_drop_staging(engine->levels);
        return sage_engine_rebuild_simulation(engine, activation->level->scene, activation->level->meshes);
    }
    if (staging->error.status) {
        *error = staging->error;
        status = sg_engine_adopt(engine, error);
    } else {
        sg_engine_use(engine, staging->population.sim);
        staging->population.sim = NULL;
    }
    sg_levels_drop_staging(engine->levels);
    return status;
}
