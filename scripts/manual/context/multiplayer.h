#include <stdio.h>

extern sage_engine *engine;
extern sage_sim *sim;
extern sage_error error;
extern sage_transport transport;
extern double elapsed;
sage_status check_token(void *user, sage_hello *hello, sage_error *error);
sage_status dial(void *user, sage_transport *transport, sage_error *error);
