// A game that uses all of physics, for comparing its bits natively and in WebAssembly.
#ifndef PARITY_H
#define PARITY_H

#include <sage/sage.h>

#define V(x, y, z) ((sage_vec3){x, y, z})
#define AT(...) SAGE_WITH(sage_node, position, __VA_ARGS__)
#define BODY(...) SAGE_WITH(sage_body, __VA_ARGS__)
#define JOINT(...) SAGE_WITH(sage_joint, __VA_ARGS__)

typedef struct {
    uint64_t rock, tray; // geometries
    uint64_t seen;       // a hash of every hit and event, which brings them into the state hash
    // So that a test can tell that all of it happened.
    uint32_t spawns, despawns, ray_hits, sweep_hits, overlaps, enters, exits, begins, ends;
    uint32_t sleepers, riders, driven_hinges, driven_sliders, welds, ropes;
} Director;
SAGE_DECLARE_BEHAVIOR(director, Director);

typedef struct {
    float turn;
} Tuning;

// Folds in what the functions of <math.h> give for an angle, and for numbers made from it.
uint64_t hash_libm(uint64_t hash, float angle);

extern const sage_game parity;
extern const sage_app parity_app;

#endif
