#include "sim/sim.h"

static sage_status set_tag(sage_entity entity, const char *tag, bool present)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    const sage_status status = sg_admit_entity(entity, "changing a tag", &row);
    if (status) return status;
    if (sg_name_check(tag, "a tag", &sim->own.error)) return sg_bus_raised(&sim->own);
    char text[SAGE_NAME_SIZE]; // `tag` may come from sage_entity_tag_at, and this change can move it
    memcpy(text, tag, strlen(tag) + 1);
    // A tag that no class declares has a number only while some entity has it.
    const bool indexed = sim->tag_index.ends.count;
    const uint32_t number = indexed ? sg_tag_number(&sim->store, text) : 0;
    if (sg_store_set_tag(&sim->store, &row, text, present, &sim->own.error)) return sg_bus_raised(&sim->own);
    if (indexed)
        sg_tag_index_note(sim, number ? number : sg_tag_number(&sim->store, text), *sg_row_key(&row),
                          present);
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->tag(journal, entity.id, text, present);
    SG_VALIDATE_SIM(sim);
    return SAGE_OK;
}

sage_status sage_entity_add_tag(sage_entity entity, const char *tag)
{
    return set_tag(entity, tag, true);
}

sage_status sage_entity_remove_tag(sage_entity entity, const char *tag)
{
    return set_tag(entity, tag, false);
}

bool sage_entity_has_tag(sage_entity entity, const char *tag)
{
    sg_row row;
    return entity.sim && tag && sg_store_find(&entity.sim->store, entity.id, &row) &&
           sg_store_has_tag(&entity.sim->store, &row, tag);
}

const char *sage_entity_tag_at(sage_entity entity, size_t index)
{
    sg_row row;
    if (!entity.sim || !sg_store_find(&entity.sim->store, entity.id, &row)) return NULL;
    return sg_store_tag_at(&entity.sim->store, &row, index);
}
