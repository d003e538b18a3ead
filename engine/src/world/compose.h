// For node.c.
#include "math/compose.h"
