extern const sage_game my_game;
extern sage_engine *engine;
