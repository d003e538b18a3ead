#include "playing.h"

int main(void)
{
    sage_engine *engine = start_game();

    // Running ahead collects the first coin.
    hold(engine, "KeyW", 40);
    CHECK(SAGE_GET(player_of(engine), score)->coins == 1);
    CHECK(!SAGE_GET(player_of(engine), score)->won);

    // Visiting all the others wins.
    SAGE_EACH (coin, sage_engine_sim(engine), .class_name = "Coin") {
        sage_node_teleport(player_of(engine), sage_node_position(coin), sage_quat_identity());
        play(engine, 2);
    }
    CHECK(SAGE_GET(player_of(engine), score)->won);

    // Enter starts again.
    hold(engine, "Enter", 5);
    CHECK(SAGE_GET(player_of(engine), score)->coins == 0);

    sage_engine_destroy(engine);
    return 0;
}
