#include <sage/net.h>

extern sage_engine *engine;
extern sage_error *error;
extern const sage_app my_app;
extern const char *token;
bool is_signed_for(const char *token, const char *room);
uint64_t account_in(const char *token);
sage_status read_stored(const char *room, sage_writer *into, sage_error *error);
void write_stored(const char *room, const void *bytes, size_t size);
