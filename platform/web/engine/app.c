// The app of the engine that @sage-c/runtime carries. TypeScript fills in the rest.
#include <sage/engine.h>

extern const sage_app sg_empty_app;
const sage_app sg_empty_app = {.name = "game"};
