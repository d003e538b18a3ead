#include <sage/sage.h>

int count_one(void);

static void arrive(sage_entity self, int32_t *number)
{
    *number = count_one();
    sage_node_set_position(self, (sage_vec3){0, 1, 0});
}
SAGE_BEHAVIOR(numbered, int32_t, SAGE_ON_SPAWN(arrive));
SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &numbered));
