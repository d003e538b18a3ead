// Checks systems' declarations, and lists them in a schema.
#include "schema/schema.h"
#include "types/walk.h"

static sage_status check_parts(const sage_system *system, sage_error *error)
{
    const int given = !!system->save + !!system->release + !!system->write + !!system->read;
    if (given && (given < 4 || !system->restore))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "save, restore, release, write and read go together");
    if (!system->state)
        return system->defaults ? sage_error_set(error, SAGE_ERROR_INVALID, "it has defaults, and no state")
                                : SAGE_OK;
    if (sg_type_check(system->state, error)) return error->status;
    return system->defaults ? sage_value_check(system->state, system->defaults, error) : SAGE_OK;
}

sage_status sg_system_check(const sage_system *system, sage_error *error)
{
    if (sg_name_check(system->name, "a system's name", error)) return error->status;
    if (!check_parts(system, error)) return SAGE_OK;
    return sage_error_set(error, error->status, "system \"%s\": %s", system->name, error->message);
}

const sg_system_info *sg_schema_system(const sage_schema *schema, const char *name)
{
    const uint32_t number = sg_names_find(&schema->names, SG_SYSTEM_NAME, name);
    return number ? &schema->systems.items[sg_name_at(&schema->names, number)->value] : NULL;
}

sage_status sg_schema_add_system(sage_schema *schema, const sage_system *system, bool library,
                                 sage_error *error)
{
    if (sg_system_check(system, error) || (!library && sg_name_check_unreserved(system->name, error)))
        return error->status;
    if (!library && system->save && !system->hash)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "system \"%s\": it has save and no hash, so peers could differ unnoticed",
                              system->name);
    if (schema->systems.count == SAGE_MAX_SYSTEMS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a game has at most %d systems", SAGE_MAX_SYSTEMS);
    if (!SG_RESERVE_MORE(&schema->allocator, schema->systems, 1))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a schema");
    if (sg_schema_claim_name(schema, SG_SYSTEM_NAME, system->name, schema->systems.count, error))
        return error->status;
    SG_PUSH(schema->systems) = (sg_system_info){system, sg_type_fingerprint(0, system->state), library};
    return SAGE_OK;
}
