// Lights that move. They only read the simulation, so they follow a rewind with no extra work.
#include "vault.h"

static void shine_from(sage_engine *engine, const char *class_name, sage_vec3 color, float intensity)
{
    SAGE_EACH (each, sage_engine_sim(engine), .class_name = class_name) {
        const sage_light light = {
            .position = sage_engine_drawn_transform(engine, each).position,
            .color = color,
            .intensity = intensity * SAGE_GET(each, sage_node)->glow,
            .range = 4,
        };
        sage_draw_light(sage_engine_canvas(engine), &light);
    }
}

void draw_glow(sage_engine *engine)
{
    shine_from(engine, "Crystal", (sage_vec3){0.1F, 0.9F, 0.85F}, 2.5F);
    shine_from(engine, "Drone", (sage_vec3){1, 0.05F, 0.08F}, 8);
}
