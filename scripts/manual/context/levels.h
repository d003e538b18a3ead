extern sage_engine *engine;
extern sage_error error;
extern const sage_game game;
