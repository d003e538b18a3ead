// Announces a player who has no server, so that a game seats players in one way.
#include "engine/engine.h"

#include "util/text.h"

static void announce(void *user, const sage_event *event)
{
    (void)event;
    sage_engine *engine = user;
    if (engine->match.client || !engine->sim || engine->announced) return;
    engine->announced = true;
    sage_session_join join = {0};
    SAGE_EACH (entity, engine->sim, .behavior = &sage_player)
        join.returning |= SAGE_GET(entity, sage_player)->index == 0;
    memcpy(join.name, engine->player_name, sizeof join.name);
    sg_engine_post(engine, "session", &sage_session_joined, &join);
}

sage_status sage_engine_play_alone(sage_engine *engine, const char *name)
{
    if (name && strlen(name) >= sizeof engine->player_name)
        return sg_engine_raise(engine, SAGE_ERROR_LIMIT, "a player's name has at most %zu bytes",
                               sizeof engine->player_name - 1);
    sg_text_copy(engine->player_name, sizeof engine->player_name, name ? name : "");
    if (engine->plays_alone) return SAGE_OK;
    if (!sage_bus_on(engine->bus, sage_level_activated.name, announce, engine).bus)
        return sg_engine_adopt(engine, sage_bus_error(engine->bus));
    engine->plays_alone = true;
    announce(engine, NULL);
    return SAGE_OK;
}
