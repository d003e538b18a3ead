extern sage_engine *engine;
extern const sage_game game;
SAGE_DECLARE_TYPE(Journal);
void save_journal(sage_engine *engine, void *user, void *value);
void load_journal(sage_engine *engine, void *user, const void *value);
