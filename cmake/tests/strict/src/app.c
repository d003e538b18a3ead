#include <sage/sage.h>

extern const sage_class Crate;
static SAGE_GAME(strict, SAGE_CLASSES(&Crate));

const sage_app strict_app = {.game = &strict, .first_level = "level.yaml"};

// The changelog's way to have gcc work out a constant.
#ifndef __clang__
const double half_turn = __builtin_acos(-1);
#endif
