// A simulation's life, and what can be asked of it.
#include "sim/emit.h"

static sage_status check_desc(const sage_sim_desc *desc, sage_error *error)
{
    if (!desc || (!desc->game && !desc->schema && !desc->bus))
        return sage_error_set(error, SAGE_ERROR_INVALID, "a simulation needs a game, a schema or a bus");
    if (desc->bus && desc->bus->is_own)
        return sage_error_set(error, SAGE_ERROR_INVALID, "a simulation's own bus cannot be shared");
    if ((desc->game && (desc->schema || desc->bus)) ||
        (desc->schema && desc->bus && desc->schema != desc->bus->schema))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a simulation takes only one of a game, a schema and a bus");
    if (desc->name && strlen(desc->name) >= sizeof((sage_sim *)0)->name)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a simulation's name has at most %zu bytes",
                              sizeof((sage_sim *)0)->name - 1);
    if (desc->level && strlen(desc->level) > SAGE_MAX_LEVEL_NAME)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a level's name has at most %d bytes",
                              SAGE_MAX_LEVEL_NAME);
    if (desc->step_rate > SAGE_MAX_STEP_RATE)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a simulation runs at most %d steps a second",
                              SAGE_MAX_STEP_RATE);
    if (desc->max_entities > SAGE_MAX_ENTITIES)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a simulation has at most %d entities",
                              SAGE_MAX_ENTITIES);
    if (desc->workers.count > SAGE_MAX_WORKERS || (desc->workers.count > 1 && !desc->workers.run))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "workers need a run function, and there are at most %d", SAGE_MAX_WORKERS);
    if (desc->extension && desc->extension->create)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a system with a create callback goes in the game's table");
    return desc->extension ? sg_system_check(desc->extension, error) : SAGE_OK;
}

static bool prewarm_pools(sg_store *store)
{
    size_t slots = store->slots.count;
    for (size_t c = 0; c < store->schema->classes.count; c++) {
        const uint32_t prewarm = store->classes[c].declared->pool.prewarm;
        if (!sg_rows_prewarm(store, &store->classes[c], prewarm)) return false;
        slots += prewarm;
    }
    return sg_slots_reserve(store, slots);
}

static const sage_behavior *before_failure(sage_sim *sim)
{
    sg_flush_batches(sim);
    return sg_running_behavior(sim);
}

static bool init(sage_sim *sim, const sage_sim_desc *desc, sage_schema *schema)
{
    const char *name = desc->name && *desc->name ? desc->name : "sim";
    memcpy(sim->name, name, strlen(name));
    if (desc->level) memcpy(sim->level, desc->level, strlen(desc->level));
    sim->level_hash = desc->level_hash;
    sim->bus = &sim->own;
    sim->shared = desc->bus;
    sim->own.sim = sim;
    sim->own.is_own = true;
    sim->own.entities = (sg_bus_entities){&sim->store, sim->name, before_failure};
    sim->batches.next_key = SG_NOTHING_LAGS;
    sim->head.updating = &sg_nobody;
    sim->clock = (sg_clock){desc->step_rate ? desc->step_rate : SAGE_DEFAULT_STEP_RATE, desc->max_steps, 0};
    sim->dt = 1.0F / (float)sim->clock.step_rate;
    sim->max_entities = desc->max_entities ? desc->max_entities : SAGE_MAX_ENTITIES;
    sim->data = desc->data;

    const sage_allocator *allocator = &desc->allocator;
    const sage_bus_desc bus = {schema, desc->pass_limit, desc->max_events, desc->allocator, desc->logger};
    if (!sg_bus_init(&sim->own, &bus) || !sg_store_init(&sim->store, schema, allocator)) return false;
    sg_store_track(&sim->store, &sim->writes);
    sg_outlet_connect(sim);
    sim->store.random = sg_random_seed(desc->seed);
    sim->orders = sage_allocate(allocator, schema->groups.count, sizeof *sim->orders);
    sim->heap = sage_allocate(allocator, schema->classes.count, sizeof *sim->heap);
    sim->batches.positions = sage_allocate(allocator, schema->classes.count, sizeof *sim->batches.positions);
    sim->found_columns = sage_allocate(allocator, schema->classes.count, sizeof *sim->found_columns);
    return sim->orders && sim->heap && sim->found_columns && sim->batches.positions &&
           prewarm_pools(&sim->store) && sg_update_list_prewarm(sim) &&
           sg_worker_pool_init(sim, &desc->workers);
}

sage_sim *sage_sim_create(const sage_sim_desc *desc, sage_error *error)
{
    sage_error cause;
    sage_schema *schema = NULL;
    if (!check_desc(desc, &cause))
        schema = desc->game ? sage_schema_create(desc->game, &desc->allocator, &cause)
                            : sg_schema_retain(desc->bus ? desc->bus->schema : desc->schema);
    sage_sim *sim = schema ? sage_allocate(&desc->allocator, 1, sizeof *sim) : NULL;
    const bool made = sim && init(sim, desc, schema);
    if (schema && !made) sage_error_set(&cause, SAGE_ERROR_MEMORY, "out of memory while making a simulation");
    if (!made || sg_systems_create(sim, desc, &cause)) {
        sage_sim_destroy(sim);
        sim = NULL;
        // With nobody to hand the cause to, the log is the only place it can be seen.
        if (error)
            *error = cause;
        else
            sage_log(desc ? &desc->logger : NULL, SAGE_LOG_ERROR, cause.status, "%s", cause.message);
    }
    sage_schema_destroy(schema);
    return sim;
}

void sage_sim_destroy(sage_sim *sim)
{
    if (!sim || sg_bus_require_idle(&sim->own, "destroying a simulation")) return;
    if (sim->own.journal || sim->own.driver) {
        sg_sim_raise(sim, SAGE_ERROR_REFUSED,
                     "destroy the recorder, replay or session on a simulation's own bus first");
        return;
    }
    sg_sim_abandon_bus(sim);
    const sage_allocator allocator = sim->own.allocator;
    sg_system *systems = sim->systems.items;
    const size_t system_count = sim->systems.count;
    if (sim->check.data) sim->check.release(sim);
    for (size_t i = 0; sim->orders && i < sim->store.schema->groups.count; i++)
        sage_free(&allocator, sim->orders[i].keys.items);
    sage_free(&allocator, sim->orders);
    sg_update_list_free(sim);
    sage_free(&allocator, sim->tag_index.tree.nodes.items);
    sage_free(&allocator, sim->tag_index.blocks.items);
    sage_free(&allocator, sim->tag_index.ends.items);
    sage_free(&allocator, sim->found_columns);
    sg_worker_pool_free(sim);
    sage_free(&allocator, sim->heap);
    sage_free(&allocator, sim->batches.positions);
    sage_free(&allocator, sim->despawn_requests.items);
    sage_free(&allocator, sim->dying.items);
    sage_free(&allocator, sim->ordering.items);
    sage_free(&allocator, sim->reordered.items);
    sg_store_free(&sim->store);
    sg_bus_free(&sim->own);
    sage_free(&allocator, sim);
    sg_systems_destroy(systems, system_count, &allocator);
}

sage_status sg_sim_raise(sage_sim *sim, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&sim->own.error, status, format, arguments);
    va_end(arguments);
    return sg_bus_raised(&sim->own);
}

sage_status sg_refuse(sage_sim *sim, const char *what)
{
    const bool replay = sim->bus->driver && sim->bus->driver->replays;
    const char *where = replay ? "from outside during a replay" : "from outside during a session";
    return sg_sim_raise(sim, SAGE_ERROR_REFUSED, "%s is refused %s", what,
                        sim->head.frozen ? "in a batch or restore hook" : where);
}

void sg_sim_reset_caches(sage_sim *sim)
{
    sg_tag_index_reset(sim);
    sim->updates.end = sim->updates.owners.count = sim->updates.calls.count = 0;
    for (size_t i = 0; i < sim->store.schema->groups.count; i++)
        sim->orders[i].end = sim->orders[i].keys.count = 0;
}

// A callback may hold a pointer that it has yet to write through, so its epoch must stay open.
uint64_t sg_sim_next_epoch(sage_sim *sim)
{
    return sg_bus_is_busy(sim->bus) || sim->inside ? sim->store.epoch : ++sim->store.epoch;
}

uint64_t sage_sim_hash(sage_sim *sim)
{
    sg_store *store = sg_sim_store(sim);
    if (sg_store_stamp(store) != sim->hashed_stamp) {
        sim->hashed_stamp = store->stamp;
        sim->structure_hash = sg_store_hash_structure(store, sim->heap);
    }
    const uint64_t hash = sg_store_hash_values(store, sim->structure_hash, sg_sim_next_epoch(sim));
    SG_VALIDATE(&sim->unvalidated_hashes, store->slots.count, sg_sim_validate_hash(sim, hash));
    return sg_systems_hash(sim, hash);
}

const sage_error *sage_sim_error(const sage_sim *sim)
{
    static const sage_error none_yet = {SAGE_ERROR_NOT_FOUND, "there is no simulation yet"};
    return sim ? &sim->own.error : &none_yet;
}

sage_schema *sage_sim_schema(const sage_sim *sim)
{
    return sim->store.schema;
}

const char *sage_sim_name(const sage_sim *sim)
{
    return sim->name;
}

const char *sage_sim_level(const sage_sim *sim)
{
    return sim->level;
}

const void *sage_sim_data(const sage_sim *sim)
{
    return sim->data;
}

uint64_t sage_sim_tick(const sage_sim *sim)
{
    return sim->store.tick;
}

uint32_t sage_sim_step_rate(const sage_sim *sim)
{
    return sim->clock.step_rate;
}

float sage_sim_dt(const sage_sim *sim)
{
    return sim->dt;
}

sage_bus *sage_sim_bus(sage_sim *sim)
{
    return &sim->own;
}

sage_bus *sg_sim_shared_bus(const sage_sim *sim)
{
    return sim->shared;
}

bool sg_sim_is_inside(const sage_sim *sim)
{
    return sim->inside;
}
