#include <sage/core.h>

#include <stdio.h>

typedef struct {
    int32_t hp;
} Health;
SAGE_STRUCT(Health, hp);
SAGE_EVENT(damage, "combat:damage", int32_t);

static sage_reply take_damage(sage_entity self, Health *state, const sage_event *event)
{
    state->hp -= *SAGE_PAYLOAD(event, damage);
    if (state->hp <= 0) sage_entity_despawn(self);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(health, Health, SAGE_DEFAULTS(.hp = 100), SAGE_ON_EVENT(take_damage, "combat:damage"));
SAGE_CLASS(Knight, SAGE_BEHAVIORS(&health));
SAGE_GAME(hello, SAGE_CLASSES(&Knight), SAGE_EVENTS(&damage));

int main(void)
{
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &hello}, NULL);
    if (!sim) return 1;
    sage_entity knight = SAGE_SPAWN(sim, "Knight", SAGE_WITH(health, hp, 50));

    sage_snapshot *before = sage_snapshot_create(sim);
    sage_sim_snapshot(sim, before);

    SAGE_POST_TO(sage_sim_bus(sim), "dragon", knight.id, damage, 80);
    sage_sim_step(sim);
    printf("after the dragon: %s\n", sage_entity_is_alive(knight) ? "alive" : "gone");

    sage_sim_restore(sim, before);
    printf("rolled back: %d hp\n", SAGE_GET(knight, health)->hp);

    sage_snapshot_destroy(before);
    sage_sim_destroy(sim);
    return 0;
}
