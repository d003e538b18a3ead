// A crate that drops onto a floor: the least that needs assets, a parser and physics.
#include <sage/sage.h>

static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body));
static SAGE_GAME(drop, SAGE_CLASSES(&Crate));

static const sage_level_config levels[] = {{"floor", .path = "level.yaml"}, {0}};

const sage_app drop_app = {.game = &drop, .levels = levels, .first_level = "floor"};
