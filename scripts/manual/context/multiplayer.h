extern sage_engine *engine;
extern sage_sim *sim;
extern sage_error error;
extern sage_transport transport;
extern uint64_t secret;
extern double elapsed;
sage_status check_token(void *user, sage_hello *hello, sage_error *error);
