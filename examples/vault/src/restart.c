// Starting a level again, with the crystals that were carried into it.
#include "vault.h"

static int32_t count_crystals(sage_sim *sim)
{
    return (int32_t)sage_sim_find(sim, (sage_query){.class_name = "Crystal"}, NULL, 0);
}

void restart(sage_engine *engine)
{
    sage_sim *sim = sage_engine_sim(engine);
    const sage_entity player = find_player(sim);
    if (!player.id) return;
    const bool won = SAGE_GET(player, fate)->state == WON;
    if (sage_engine_activate_level(engine, won ? vault_app.first_level : sage_engine_level(engine))) return;
    Restart *asked = sage_engine_user(engine);
    asked->crystals = won ? 0 : SAGE_GET(player, satchel)->crystals + count_crystals(sim);
    sage_engine_resume(engine);
}

// Those that the level does not put back came from earlier ones. Counting also works after loading a save,
// and doing it before the first step keeps a rewind from undoing it.
static sage_status activate(sage_level *level, void *state, sage_error *error)
{
    (void)state;
    (void)error;
    sage_engine *engine = sage_level_engine(level);
    Restart *asked = sage_engine_user(engine);
    const int32_t before = asked->crystals;
    asked->crystals = 0;
    const sage_status status =
        sage_engine_rebuild_simulation(engine, sage_level_scene(level), sage_level_meshes(level));
    if (status) return status;

    const sage_entity player = find_player(sage_engine_sim(engine));
    const int32_t carried_in = before - count_crystals(sage_engine_sim(engine));
    if (player.id && carried_in > SAGE_GET(player, satchel)->crystals)
        SAGE_SET(player, satchel, crystals, carried_in);
    return SAGE_OK;
}

const sage_level_class vault_level = {.name = "vault", .activate = activate};

static sage_reply hear_request(void *engine, const sage_event *event)
{
    if (event->type == &restart_action) restart(engine);
    return SAGE_PASS;
}

sage_status listen_for_restart(sage_engine *engine)
{
    sage_bus *bus = sage_engine_bus(engine);
    const sage_subscriber listener = {.id = "restart", .receive = hear_request, .user = engine};
    return sage_bus_register(bus, &listener).bus ? SAGE_OK : sage_bus_error(bus)->status;
}
