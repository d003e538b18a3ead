#include "sim/sim.h"

#include <sage/declare.h>

static void relabel(sage_entity self, sage_named_state *state, const sage_named_state *before)
{
    sg_store *store = &self.sim->store;
    sg_row row;
    if (strcmp(state->name, before->name) == 0 || !sg_store_find(store, self.id, &row)) return;
    if (!sg_labels_reserve(store, sg_slot_of(self.id), 1)) {
        sage_entity_fail_with(self, SAGE_ERROR_MEMORY, "out of memory for the name \"%s\"", state->name);
        return;
    }
    const uint32_t old = sg_label_find(store, self.id, SG_NAME, NULL);
    if (old) sg_label_remove(store, self.id, old);
    if (state->name[0]) sg_label_add(store, &row, SG_NAME, state->name);
}

SAGE_BEHAVIOR_AS(sage_named, "named", sage_named_state, SAGE_LIBRARY_, SAGE_ON_WRITE(relabel));
