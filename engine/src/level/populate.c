// Spawns a scene's placements.
#include "level/populate.h"

#include "physics/physics.h"

#include <sage/sage.h>

#include <string.h>

// In units of work: of each entity that a placement spawns, and more if it has a body; and of its copy in the
// start.
enum { WORK_A_SPAWN = 1, WORK_A_BODY = 4, WORK_A_COPY = 1, INDEXED_A_UNIT = 4, SCANNED_A_UNIT = 4 };

static sage_status fail_at(const sg_world *world, const sage_placement *placement, sage_status status,
                           sage_error *error)
{
    return sage_error_set(error, status, "\"%s\": %s",
                          placement->label ? placement->label : placement->class_name,
                          sage_sim_error(world->sim)->message);
}

// The placement's overrides and one for its parent, for sage_free. NULL if out of memory.
static sage_override *with_parent(const sg_world *world, const sage_placement *placement)
{
    size_t count = 0;
    while (placement->overrides[count].value) count++;
    sage_override *list = sage_allocate(&world->allocator, count + 2, sizeof *list);
    if (!list) return NULL;
    memcpy(list, placement->overrides, count * sizeof *list);
    list[count] = (sage_override){&world->placed[placement->parent - 1], sizeof(sage_id),
                                  offsetof(sage_node_state, parent), &sage_node, NULL};
    return list;
}

sage_status sg_world_place(sg_world *world, size_t index, sage_error *error)
{
    const sage_placement *placement = sg_world_placement(world, index);
    sage_override *list = NULL;
    if (placement->parent) {
        if (!sage_world_placed(world->sim, placement->parent - 1).id) return SAGE_OK;
        list = with_parent(world, placement);
        if (!list)
            return fail_at(world, placement, sg_sim_raise(world->sim, SAGE_ERROR_MEMORY, "out of memory"),
                           error);
    }
    const sage_entity entity =
        sage_sim_spawn(world->sim, placement->class_name, placement->id, list ? list : placement->overrides);
    sage_free(&world->allocator, list);
    sage_status status = entity.id ? SAGE_OK : sage_sim_error(world->sim)->status;
    for (const char *const *tag = placement->tags; !status && tag && *tag && sage_entity_is_alive(entity);
         tag++) {
        status = sage_entity_add_tag(entity, *tag);
    }
    world->placed[index] = entity.id;
    sg_world_placed_changed(world);
    return status ? fail_at(world, placement, status, error) : SAGE_OK;
}

sage_status sg_world_link(sg_world *world, const sage_scene_link *link, sage_error *error)
{
    const sage_entity from = sage_world_placed(world->sim, link->from);
    const sage_id to = sg_start_current_id(world, link->to);
    const sage_override set[] = {{&to, sizeof to, link->offset, link->behavior, NULL}, {0}};
    const sage_status status = from.id ? sage_entity_set(from, set) : SAGE_OK;
    return status ? fail_at(world, sg_world_placement(world, link->from), status, error) : SAGE_OK;
}

static bool has_arrived(const sg_world *world, size_t index, uint64_t first_serial)
{
    const sage_entity entity = sage_world_placed(world->sim, index);
    return entity.id && sage_entity_ref(entity).serial < first_serial;
}

static bool is_replaced(const sg_world *world, size_t index, sg_arrival arrival, uint64_t first_serial)
{
    const sage_placement *placement = sg_world_placement(world, index);
    if (!arrival.from) return false;
    if (world->placed[index] ||
        (placement->parent && has_arrived(world, placement->parent - 1, first_serial)))
        return true;
    const char *taken = arrival.spawn_point;
    if (taken && placement->spawn_point && strcmp(placement->spawn_point, taken) == 0) return true;
    return placement->id && sage_sim_find_id(arrival.from, placement->id).id &&
           sage_sim_find_id(world->sim, placement->id).id;
}

// ---- The stages. Each does one item, and moves the cursor on. ----

typedef struct slice {
    sg_population *population;
    sg_world *world;
    size_t *work;
    sage_error *error;
} slice;

static sage_status no_memory(const slice *now)
{
    return sage_error_set(now->error, SAGE_ERROR_MEMORY, "out of memory for a world");
}

// Of what is done in one go, and looks at each placement or collider.
static size_t work_of_scan(const sg_world *world)
{
    size_t colliders;
    sage_scene_colliders(world->scene, &colliders);
    return (world->placed_count + colliders) / SCANNED_A_UNIT;
}

static sage_status add_colliders(const slice *now)
{
    return sg_physics_add_colliders(sg_physics_of(now->world->sim), now->world->scene,
                                    &now->population->cursor, now->work, now->error);
}

static sage_status arrive(const slice *now)
{
    sg_population *population = now->population;
    sg_arrival *arrival = &population->arrival;
    sg_world *world = now->world;
    population->cursor++;
    const sage_spawn_point *point = sage_scene_find_spawn_point(world->scene, arrival->spawn_point);
    if (arrival->spawn_point && !point) {
        return sage_error_set(now->error, SAGE_ERROR_NOT_FOUND, "there is no spawn point \"%s\"",
                              arrival->spawn_point);
    }
    population->carried = true;
    if (arrival->from && !sage_sim_first(arrival->from, (sage_query){.tag = SAGE_PERSISTENT}).id)
        arrival->from = NULL;
    if (arrival->from && sg_world_carry(world->sim, arrival->from, point, now->error))
        return now->error->status;
    if (arrival->from) *now->work += work_of_scan(world) + work_of_scan(sg_world_of(arrival->from));
    world->shifted = world->start.had_arrivals = arrival->from != NULL;
    population->first_serial = sg_sim_next_serial(world->sim);
    return !population->keep_start ||
                   SG_RESERVE(&world->allocator, world->start.entities, world->placed_count)
               ? SAGE_OK
               : no_memory(now);
}

static sage_status place(const slice *now)
{
    const sg_arrival arrival = now->population->arrival;
    sg_world *world = now->world;
    const size_t i = now->population->cursor++;
    if (arrival.generators) sg_sim_set_random_state(world->sim, arrival.generators[i]);
    const uint64_t generator = sg_sim_random_state(world->sim), serial = sg_sim_next_serial(world->sim);
    if (!is_replaced(world, i, arrival, now->population->first_serial) &&
        sg_world_place(world, i, now->error))
        return now->error->status;
    const uint64_t serial_end = sg_sim_next_serial(world->sim);
    *now->work += (size_t)(serial_end - serial) * WORK_A_SPAWN;
    if (sg_physics_has(sage_sim_entity(world->sim, world->placed[i]))) *now->work += WORK_A_BODY;
    if (now->population->keep_start)
        SG_PUSH(world->start.entities) =
            (sg_start_entity){.record.id = world->placed[i],
                              .generator = generator,
                              .drew = generator != sg_sim_random_state(world->sim),
                              .serial_end = serial_end};
    return SAGE_OK;
}

static sage_status link_field(const slice *now)
{
    size_t count;
    const sage_scene_link *next = sage_scene_links(now->world->scene, &count) + now->population->cursor++;
    *now->work += WORK_A_SPAWN;
    return has_arrived(now->world, next->from, now->population->first_serial)
               ? SAGE_OK
               : sg_world_link(now->world, next, now->error);
}

static sage_status capture_systems(const slice *now)
{
    now->population->cursor++;
    return sg_start_capture_systems(now->world) ? SAGE_OK : no_memory(now);
}

static sage_status capture(const slice *now)
{
    sg_population *population = now->population;
    if (!population->cursor++) sage_cursor_start(&population->entities, now->world->sim, (sage_query){0});
    const sage_entity entity = sage_cursor_next(&population->entities);
    *now->work += WORK_A_COPY;
    if (!entity.id || sage_entity_ref(entity).serial < population->first_serial) return SAGE_OK;
    return sg_start_capture(now->world, entity, &population->owner) ? SAGE_OK : no_memory(now);
}

static sage_status index_start(const slice *now)
{
    const size_t index = now->population->cursor++;
    *now->work += index % INDEXED_A_UNIT == 0;
    return sg_start_index(now->world, index) ? SAGE_OK : no_memory(now);
}

static sage_status replace_offspring(const slice *now)
{
    now->population->cursor++;
    *now->work += work_of_scan(now->world);
    return sg_world_replace_offspring(now->world, now->error);
}

typedef struct stage {
    sage_status (*run)(const slice *now);
    size_t count;
    float work; // about, for progress
} stage;

enum { STAGES = 8 };

static void list_stages(const sg_population *population, stage *stages)
{
    const sg_world *world = sg_world_of(population->sim);
    size_t colliders, links;
    sage_scene_colliders(world->scene, &colliders);
    sage_scene_links(world->scene, &links);
    const size_t kept = world->start.entities.count;
    const float placed = (float)world->placed_count;
    const stage list[STAGES] = {
        {add_colliders, colliders, 2 * (float)colliders},
        {arrive, 1, 1},
        {place, world->placed_count, placed * WORK_A_SPAWN},
        {link_field, links, (float)links * WORK_A_SPAWN},
        {capture_systems, 1, 1},
        {capture, kept ? (size_t)sg_sim_next_serial(world->sim) : 0, placed * WORK_A_COPY},
        {index_start, kept, placed / INDEXED_A_UNIT},
        {replace_offspring, 1, 1},
    };
    memcpy(stages, list, sizeof list);
}

sage_status sg_population_advance(sg_population *population, size_t *work, size_t limit, sage_error *error)
{
    const slice now = {population, sg_world_of(population->sim), work, error};
    // For making the simulation, which is slow the first time.
    if (!population->begun) *work += work_of_scan(now.world);
    population->begun = true;
    for (; population->stage < STAGES; population->stage++, population->cursor = 0) {
        stage stages[STAGES];
        list_stages(population, stages);
        const stage *current = &stages[population->stage];
        while (population->cursor < current->count) {
            if (*work >= limit) return SAGE_OK;
            const sage_status status = current->run(&now);
            if (status) return status;
        }
    }
    // Activating a large world takes a frame of its own.
    population->done = *work < limit;
    return SAGE_OK;
}

float sg_population_progress(const sg_population *population)
{
    stage stages[STAGES];
    list_stages(population, stages);
    float done = 0, total = 0;
    for (size_t i = 0; i < STAGES; i++) {
        total += stages[i].work;
        if (i < population->stage) done += stages[i].work;
        if (i == population->stage)
            done += stages[i].work * (float)population->cursor / (float)stages[i].count;
    }
    return done / total;
}

sage_status sg_population_begin(sg_population *population, const sage_world_desc *desc, sg_arrival arrival,
                                bool keep_start, sage_error *error)
{
    *population = (sg_population){.arrival = arrival, .keep_start = keep_start};
    if (!desc->scene) return sage_error_set(error, SAGE_ERROR_INVALID, "a world needs a scene");
    sage_sim_desc options = desc->sim;
    const sage_schema *schema = options.schema ? options.schema : sage_bus_schema(options.bus);
    if (sage_schema_find_event(schema, sage_game_started.name) != &sage_game_started)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a world's schema comes from sage_world_schema_create");
    sg_scene_seal(desc->scene);
    sg_mesh_source_seal(desc->meshes);
    options.level_hash = sage_scene_hash(desc->scene);
    options.host = desc;
    population->sim = sage_sim_create(&options, error);
    return population->sim ? SAGE_OK : error->status;
}

sage_sim *sg_world_create(const sage_world_desc *desc, sg_arrival arrival, bool keep_start, sage_error *error)
{
    sg_population population;
    if (sg_population_begin(&population, desc, arrival, keep_start, error)) return NULL;
    if (!sg_population_advance(&population, &(size_t){0}, SIZE_MAX, error)) return population.sim;
    sage_sim_destroy(population.sim);
    return NULL;
}
