// A simulation's list of systems: making, running, hashing and finding them.
#include "sim/sim.h"

void sg_system_set_defaults(const sage_system *declared, void *state)
{
    if (declared->defaults)
        memcpy(state, declared->defaults, declared->state->size);
    else
        memset(state, 0, declared->state->size);
}

static sage_status out_of_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a simulation");
}

static bool make_state(const sage_sim *sim, sg_system *system)
{
    if (!system->declared->state) return true;
    system->state = sage_allocate(&sim->own.allocator, 1, system->declared->state->size);
    if (system->state) sg_system_set_defaults(system->declared, system->state);
    return system->state;
}

static sage_status add(sage_sim *sim, const sg_system_info *info, const sage_sim_desc *desc,
                       sage_error *error)
{
    const sage_system *declared = info->declared;
    sg_system system = {.declared = declared, .library = info->library};
    if (!make_state(sim, &system)) return out_of_memory(error);
    sage_status status = SAGE_OK;
    if (declared->create) {
        sage_error_set(error, SAGE_OK, "the system \"%s\" could not be made", declared->name);
        sim->head.frozen = true;
        status = error->status = declared->create(&system.user, sim, desc, error);
        sim->head.frozen = false;
    } else {
        system.user = system.state;
    }
    if (status || (declared->create && !system.user))
        sage_free(&sim->own.allocator, system.state);
    else
        SG_PUSH(sim->systems) = system;
    return status;
}

// The caller still owns an extension if the simulation cannot be made, so it joins the list last of all.
static sage_status add_extension(sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    sg_system system = {.declared = desc->extension, .user = desc->extension_user};
    if (!make_state(sim, &system)) return out_of_memory(error);
    if (!system.user) system.user = system.state;
    memmove(sim->systems.items + 1, sim->systems.items, sim->systems.count++ * sizeof system);
    sim->systems.items[0] = system;
    sim->extension = desc->extension;
    return SAGE_OK;
}

sage_status sg_systems_create(sage_sim *sim, const sage_sim_desc *desc, sage_error *error)
{
    const sage_schema *schema = sim->store.schema;
    if (!SG_RESERVE(&sim->own.allocator, sim->systems, schema->systems.count + !!desc->extension))
        return out_of_memory(error);
    if (desc->extension && sg_schema_system(schema, desc->extension->name))
        return sage_error_set(error, SAGE_ERROR_EXISTS,
                              "the extension \"%s\" has the name of one of the table's systems",
                              desc->extension->name);
    for (size_t i = 0; i < schema->systems.count; i++)
        if (add(sim, &schema->systems.items[i], desc, error)) return error->status;
    if (desc->extension && add_extension(sim, desc, error)) return error->status;
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        const uint64_t own = system->declared->fingerprint ? system->declared->fingerprint(system->user) : 0;
        if (own) sim->fingerprint = sim->fingerprint ? sage_hash_u64(sim->fingerprint, own) : own;
    }
    return SAGE_OK;
}

void sg_systems_destroy(sg_system *systems, size_t count, const sage_allocator *allocator)
{
    while (count--) {
        if (systems[count].declared->destroy) systems[count].declared->destroy(systems[count].user);
        sage_free(allocator, systems[count].state);
    }
    sage_free(allocator, systems);
}

void sg_systems_run(sage_sim *sim, bool after_updates)
{
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        sage_status (*const callback)(void *, sage_sim *, sage_error *) =
            after_updates ? system->declared->step : system->declared->begin_step;
        if (!callback) continue;
        sage_error cause;
        cause.message[0] = '\0';
        sim->behavior = NULL;
        cause.status = callback(system->user, sim, &cause);
        if (!cause.status) continue;
        // It may have passed on what one of our calls returned.
        const bool ours = !*cause.message && sim->own.error.status == cause.status;
        if (!*cause.message)
            sage_error_set(&cause, cause.status, "%s",
                           ours ? sim->own.error.message : sage_status_name(cause.status));
        if (!system->library)
            sage_error_set(&cause, cause.status, "%s: %s", system->declared->name, cause.message);
        sg_bus_report(&sim->own, cause, 0, NULL);
    }
}

uint64_t sg_systems_hash(const sage_sim *sim, uint64_t hash)
{
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        if (system->state) hash = sage_hash_value(hash, system->declared->state, system->state);
        if (system->declared->hash) hash = system->declared->hash(system->user, hash);
    }
    return hash;
}

const sg_system *sg_system_find(const sage_sim *sim, const sage_system *declared)
{
    for (size_t i = 0; sim && i < sim->systems.count; i++)
        if (sim->systems.items[i].declared == declared) return &sim->systems.items[i];
    return NULL;
}

void *sage_sim_extension(const sage_sim *sim, const sage_system *system)
{
    const sg_system *found = sg_system_find(sim, system);
    return found ? found->user : NULL;
}

const void *sage_system_get(const sage_sim *sim, const sage_system *system)
{
    const sg_system *found = sg_system_find(sim, system);
    return found ? found->state : NULL;
}

void *sage_system_mutate(sage_sim *sim, const sage_system *system)
{
    if (!sim || sg_admit_pointer(sim, "change a system's state from an operation")) return NULL;
    const sg_system *found = sg_system_find(sim, system);
    if (found && found->state) return found->state;
    sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND,
                 found ? "the system \"%s\" has no described state"
                       : "the simulation does not run the system \"%s\": is it in SAGE_SYSTEMS?",
                 system && system->name ? system->name : "");
    return NULL;
}

const sage_system *sg_sim_game_system_at(const sage_sim *sim, size_t index)
{
    for (size_t i = 0; i < sim->systems.count; i++)
        if (!sim->systems.items[i].library && !index--) return sim->systems.items[i].declared;
    return NULL;
}
