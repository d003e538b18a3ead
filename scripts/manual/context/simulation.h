extern sage_bus *bus;
extern sage_error error;
extern const sage_game my_game;
extern double elapsed_seconds;
