#include "grid.h"

enum { REGROWTH_TICKS = 240 };

// State: a later step depends on it. Being described, it is hashed, rolled back, sent and saved.
typedef struct {
    uint16_t regrowth[GRID_CELLS]; // ticks until the grass is back
} Grass;
static SAGE_STRUCT(Grass, SAGE_ARRAY(regrowth));

// A cache: each step builds it anew before anything reads it, so no snapshot needs it.
typedef struct {
    sage_id id;
    sage_vec3 position;
    size_t next; // in its cell: an index plus one
} Occupant;

typedef struct {
    sage_allocator allocator;
    size_t first[GRID_CELLS];
    Occupant *occupants;
    size_t capacity;
} Cells;

static int coordinate(float metres)
{
    return (int)sage_clampf(metres / GRID_CELL_SIZE + GRID_SIDE / 2.0F, 0, GRID_SIDE - 1);
}

static int cell_at(sage_vec3 position)
{
    return coordinate(position.z) * GRID_SIDE + coordinate(position.x);
}

static sage_status create(void **user, sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    (void)sim;
    Cells *cells = *user = sage_allocate(&desc->allocator, 1, sizeof *cells);
    if (!cells) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the grid");
    cells->allocator = desc->allocator;
    return SAGE_OK;
}

static void destroy(void *user)
{
    Cells *cells = user;
    const sage_allocator allocator = cells->allocator;
    sage_free(&allocator, cells->occupants);
    sage_free(&allocator, cells);
}

static sage_status fill_cells(void *user, sage_sim *sim, sage_error *error)
{
    Cells *cells = user;
    for (size_t i = 0; i < GRID_CELLS; i++) cells->first[i] = 0;
    const size_t count = sage_sim_find(sim, (sage_query){.behavior = &sage_node}, NULL, 0);
    if (count > cells->capacity) {
        Occupant *more = sage_reallocate(&cells->allocator, cells->occupants, 2 * count, sizeof *more);
        if (!more) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for %zu nodes", count);
        cells->occupants = more;
        cells->capacity = 2 * count;
    }
    size_t used = 0;
    SAGE_EACH (entity, sim, .behavior = &sage_node) {
        const sage_vec3 position = sage_node_position(entity);
        size_t *first = &cells->first[cell_at(position)];
        cells->occupants[used] = (Occupant){entity.id, position, *first};
        *first = ++used;
    }
    return SAGE_OK;
}

static sage_status grow_grass(void *user, sage_sim *sim, sage_error *error)
{
    (void)user, (void)error;
    Grass *grass = sage_system_mutate(sim, &grid);
    for (size_t i = 0; i < GRID_CELLS; i++)
        if (grass->regrowth[i]) grass->regrowth[i]--;
    return SAGE_OK;
}

const sage_system grid = {
    .name = "grid",
    .state = &sage_type_of_Grass,
    .create = create,
    .destroy = destroy,
    .begin_step = fill_cells,
    .step = grow_grass,
};

sage_entity grid_nearest(sage_entity self, const char *tag)
{
    const Cells *cells = sage_sim_extension(self.sim, &grid);
    const sage_vec3 here = sage_node_position(self);
    sage_entity nearest = sage_sim_entity(self.sim, 0);
    float least = GRID_CELL_SIZE;
    for (int z = coordinate(here.z - GRID_CELL_SIZE); z <= coordinate(here.z + GRID_CELL_SIZE); z++) {
        for (int x = coordinate(here.x - GRID_CELL_SIZE); x <= coordinate(here.x + GRID_CELL_SIZE); x++) {
            for (size_t at = cells->first[z * GRID_SIDE + x]; at; at = cells->occupants[at - 1].next) {
                const Occupant *other = &cells->occupants[at - 1];
                const sage_entity entity = sage_sim_entity(self.sim, other->id);
                const float distance = sage_vec3_distance(here, other->position);
                if (distance >= least || other->id == self.id || !sage_entity_has_tag(entity, tag)) continue;
                least = distance;
                nearest = entity;
            }
        }
    }
    return nearest;
}

bool grid_graze(sage_entity self)
{
    Grass *grass = sage_system_mutate(self.sim, &grid);
    uint16_t *regrowth = &grass->regrowth[cell_at(sage_node_position(self))];
    if (*regrowth) return false;
    *regrowth = REGROWTH_TICKS;
    return true;
}

size_t grid_bare_cells(const sage_sim *sim)
{
    const Grass *grass = sage_system_get(sim, &grid);
    size_t bare = 0;
    for (size_t i = 0; i < GRID_CELLS; i++) bare += grass->regrowth[i] > 0;
    return bare;
}
