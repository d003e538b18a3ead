// The behaviors that are switched off for an entity. Most entities have none, and pay nothing.
#include "store/store.h"

void sg_store_set_disabled(sg_store *store, const sg_row *row, uint64_t mask)
{
    sg_extras *extras = sg_store_edit_extras(store, row->id);
    const uint32_t change = (uint32_t)(!!mask - !!extras->disabled);
    sg_store_edit_rows(store, row->type)->disabled += change;
    store->disabled += change;
    store->extras_hash += sg_disabled_hash(row->id, mask) - sg_disabled_hash(row->id, extras->disabled);
    extras->disabled = mask;
}

sage_status sg_store_set_enabled(sg_store *store, const sg_row *row, uint32_t column, bool enabled,
                                 sage_error *error)
{
    const uint64_t bit = (uint64_t)1 << column;
    const uint64_t before = sg_store_disabled(store, row->id);
    const uint64_t after = enabled ? before & ~bit : before | bit;
    if (after == before) return SAGE_OK;
    const sage_behavior *behavior = row->type->columns[column].behavior;
    if (behavior->library && !behavior->update && !behavior->on_switch)
        return sage_error_set(error, SAGE_ERROR_INVALID, "\"%s\" cannot be disabled: it is only data",
                              behavior->name);
    if (!sg_extras_reserve(store, sg_slot_of(row->id)))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while disabling \"%s\"",
                              behavior->name);
    sg_store_set_disabled(store, row, after);
    return SAGE_OK;
}
