// The game that the engine's checks play, on an engine whose files are in memory.
#ifndef SCALING_STAGE_H
#define SCALING_STAGE_H

#include "scaling.h"

#include <sage/sage.h>

// The files are "level.yaml" and, by any other name, one glTF. The classes are Prop, Bullet (pooled),
// Crate (a body that reports collisions), Listener (a body that tags itself "landed" and "overlapped"),
// Link (a body and a joint), Zone, Walker, Speaker and Dancer.
typedef struct Stage {
    sage_engine *engine;
    sage_sim *sim;
    sage_writer yaml, gltf;
    sage_files files;
    sage_platform platform;
    size_t n;
    sage_entity *members; // room for n
    uint32_t *shuffled;   // indices of members
} Stage;

// With no level yet. The YAML already has physics settings with room for 2n bodies.
Stage *stage_create(size_t n);
// With a level that has only a floor, whose top is at y = 0.
Stage *stage_create_empty(size_t n);
void stage_destroy(Stage *stage);

// Appends text, with each ' turned into ".
void stage_write(sage_writer *file, const char *format, ...) SAGE_PRINTF(2);
// Begins the glTF with mesh 0, a tetrahedron, and accessors 1 and 2, the times and positions of two keys.
void stage_begin_gltf(Stage *stage);
// Changes to "level.yaml", and waits for it.
void stage_enter(Stage *stage);
// One step, and the view that a display would be given.
void stage_frame(Stage *stage);

// On a grid three metres apart, where a one-metre cube rests on the floor.
sage_vec3 stage_place(size_t index);
// Fills `members`, each at its place.
void stage_spawn(Stage *stage, const char *class_name);
void stage_despawn_shuffled(Stage *stage);

#endif
