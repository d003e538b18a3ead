// Where the engine tells the debug tools what it is doing. With none attached each costs one test.
#ifndef SG_PROBE_H
#define SG_PROBE_H

#include <sage/physics.h>

typedef enum sg_phase {
    SG_PHASE_FRAME,
    SG_PHASE_STEP,
    SG_PHASE_PHYSICS,
    SG_PHASE_RENDER, // begins once the frame's callbacks have run, with or without a display
    SG_PHASE_COUNT,
} sg_phase;

typedef struct sg_probe {
    void (*begin)(struct sg_probe *probe, sg_phase phase);
    void (*end)(struct sg_probe *probe, sg_phase phase);
    // `nearest` is NULL for a miss.
    void (*cast)(struct sg_probe *probe, sage_ray ray, const sage_hit *nearest);
} sg_probe;

static inline void sg_probe_begin(sg_probe *probe, sg_phase phase)
{
    if (probe) probe->begin(probe, phase);
}

static inline void sg_probe_end(sg_probe *probe, sg_phase phase)
{
    if (probe) probe->end(probe, phase);
}

#endif
