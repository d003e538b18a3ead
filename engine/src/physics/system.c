// Physics as a system: which worlds have it, and its callbacks.
#include "physics/loading.h"
#include "physics/state.h"
#include "world/probe.h"

const sage_game sg_physics_game = {
    .name = "sage_physics",
    .library = true,
    SAGE_EVENTS(&sage_trigger_enter, &sage_trigger_exit, &sage_collision_begin, &sage_collision_end,
                &sage_overlap_begin, &sage_overlap_end, &sage_contact_begin, &sage_contact_end),
};

const sage_class sg_level_body_class = {.name = "LevelBody",
                                        SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_body)};
const sage_class sg_level_compound_class = {
    .name = "LevelCompound", SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_compound, &sage_body)};
const sage_class sg_level_trigger_class = {.name = "LevelTrigger",
                                           SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_trigger)};

sg_physics *sg_physics_of(const sage_sim *sim)
{
    return sage_sim_extension(sim, &sg_physics_system);
}

static bool uses_physics(const sage_class *entity_class)
{
    return entity_class &&
           (sage_class_has(entity_class, &sage_body) || sage_class_has(entity_class, &sage_character) ||
            sage_class_has(entity_class, &sage_trigger));
}

static bool is_for_levels(const sage_class *entity_class)
{
    return entity_class == &sg_level_body_class || entity_class == &sg_level_compound_class ||
           entity_class == &sg_level_trigger_class;
}

bool sg_physics_has_classes(const sage_schema *schema)
{
    const sage_class *entity_class = NULL;
    for (size_t i = 0; (entity_class = sage_schema_class_at(schema, i)); i++)
        if (uses_physics(entity_class) && !is_for_levels(entity_class)) return true;
    return false;
}

static bool is_used(const sage_schema *schema, const sage_scene *scene)
{
    size_t count = 0;
    sage_scene_colliders(scene, &count);
    if (count || sage_scene_physics(scene) || sg_physics_has_classes(schema)) return true;
    const sage_placement *placements = sage_scene_entities(scene, &count);
    for (size_t i = 0; i < count; i++)
        if (uses_physics(sage_schema_find_class(schema, placements[i].class_name))) return true;
    return false;
}

bool sg_physics_is_awaited(const sage_schema *schema, const sage_scene *scene)
{
    return is_used(schema, scene) && sg_load_jolt(false) == SG_JOLT_LOADING;
}

static const sage_geometry *find_geometry(const void *world, uint64_t key)
{
    return sg_world_find_geometry(world, key);
}

bool sg_physics_has(sage_entity entity)
{
    return SAGE_GET(entity, sage_body) || SAGE_GET(entity, sage_character) || SAGE_GET(entity, sage_trigger);
}

static sage_status create(void **user, sage_sim *sim, const sage_sim_desc *sim_desc, sage_error *error)
{
    sg_world *world = sg_world_of(sim);
    if (!world || !is_used(sage_sim_schema(sim), world->scene)) return SAGE_OK;
    sg_physics_desc desc = {.find_geometry = find_geometry, .user = world, .allocator = world->allocator};
    sage_scene_colliders(world->scene, &desc.collider_count);
    const sage_physics_settings *settings = sage_scene_physics(world->scene);
    if (settings) desc.settings = *settings;
    const uint32_t threads = ((const sage_world_desc *)sim_desc->host)->physics_threads;
    if (threads) desc.settings.threads = threads;
    sg_physics *physics = sg_physics_create(&desc, error);
    if (!physics) return error->status;
    const sg_node_watcher watcher = {sg_physics_has, sg_physics_node_changed, physics};
    if (!sg_physics_fingerprint(physics) || !SG_APPEND(&world->allocator, world->node_watchers, watcher)) {
        sg_physics_destroy(physics);
        return sg_physics_no_memory(error);
    }
    *user = physics;
    return SAGE_OK;
}

static void destroy(void *physics)
{
    sg_physics_destroy(physics);
}

static uint64_t fingerprint(void *physics)
{
    return sg_physics_fingerprint(physics);
}

static sage_status step(void *physics, sage_sim *sim, sage_error *error)
{
    sg_probe *probe = sg_world_of(sim)->probe;
    sg_probe_begin(probe, SG_PHASE_PHYSICS);
    const sage_status status = sg_physics_step(physics, sim, error);
    sg_probe_end(probe, SG_PHASE_PHYSICS);
    return status;
}

const sage_system sg_physics_system = {
    .name = "sage_physics",
    .create = create,
    .destroy = destroy,
    .fingerprint = fingerprint,
    .step = step,
    .hash = sg_physics_hash,
    .save = sg_physics_save,
    .prepare_restore = sg_physics_prepare_restore,
    .restore = sg_physics_restore,
    .release = sg_physics_release,
    .write = sg_physics_write,
    .read = sg_physics_read,
    .diff = sg_physics_diff,
    .size = sg_physics_size,
};
