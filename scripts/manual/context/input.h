extern sage_engine *engine;
extern const sage_game game;
