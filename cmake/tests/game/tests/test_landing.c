#include <sage/sage.h>

#include <assert.h>
#include <math.h>

extern const sage_app drop_app;

int main(void)
{
    sage_engine *engine = sage_engine_create(&drop_app, NULL, NULL);
    if (!engine || sage_engine_start(engine)) return 1;
    while (!sage_engine_sim(engine) || sage_sim_tick(sage_engine_sim(engine)) < 120) {
        if (sage_engine_frame(engine, 1.0 / 60)) return 1;
    }
    const sage_entity crate = sage_sim_find_id(sage_engine_sim(engine), "crate");
    assert(fabsf(sage_node_position(crate).y - 0.5F) < 0.05F);
    sage_engine_destroy(engine);
    return 0;
}
