// Damage. A shield consumes the event, so health hears only of what the shield cannot take.
#include "vault.h"

SAGE_EVENT(damage, "combat:damage", int32_t);
SAGE_EVENT(shield_recharge, "shield:recharge", sage_none);

SAGE_STRUCT(Health, hp, max);

static sage_reply bleed(sage_entity self, Health *state, const sage_event *event)
{
    (void)self;
    const int32_t amount = *SAGE_PAYLOAD(event, damage);
    state->hp = amount < state->hp ? state->hp - amount : 0;
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(health, Health, SAGE_DEFAULTS(.hp = 100, .max = 100), SAGE_ON_EVENT(bleed, "combat:damage"));

SAGE_STRUCT(Shield, charge, max);

static sage_reply absorb(sage_entity self, Shield *state, int32_t amount)
{
    // Each hit starts the wait again.
    sage_entity_start_timer(self,
                            (sage_timer){&shield_recharge, .ticks = 4 * TICKS_PER_SECOND, .interval = 6});
    if (state->charge == 0) return SAGE_PASS;

    const int32_t taken = amount < state->charge ? amount : state->charge;
    state->charge -= taken;
    if (taken < amount) SAGE_SEND(self, self.id, damage, amount - taken);
    return SAGE_CONSUMED;
}

static sage_reply shield_hears(sage_entity self, Shield *state, const sage_event *event)
{
    if (event->type == &damage) return absorb(self, state, *SAGE_PAYLOAD(event, damage));
    if (state->charge < state->max) {
        state->charge++;
    } else {
        sage_entity_stop_timer(self, &shield_recharge);
    }
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(shield, Shield, SAGE_DEFAULTS(.charge = 40, .max = 40),
              SAGE_ON_EVENT(shield_hears, "combat:damage", "shield:recharge"));
