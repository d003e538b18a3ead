#include <sage/sage.h>

extern const sage_class Crate;
static SAGE_GAME(strict, SAGE_CLASSES(&Crate));

const sage_app strict_app = {.game = &strict, .first_level = "level.yaml"};
