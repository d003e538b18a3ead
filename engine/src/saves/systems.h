// The game's own systems in a save: "systems" has each one's described state, and "system_bytes" what its
// `write` callback gave, in hexadecimal. The engine's systems start again from the entities.
#ifndef SG_SAVE_SYSTEMS_H
#define SG_SAVE_SYSTEMS_H

#include "saves/document.h"

typedef struct sg_saved_system {
    const sage_system *system;
    void *state;       // NULL if it has none
    sage_reader bytes; // `data` is NULL if the save has none
} sg_saved_system;
typedef SG_ARRAY(sg_saved_system) sg_saved_systems;

// Appends both members, unless the game has no system.
sage_status sg_save_write_systems(sage_engine *engine, sage_writer *writer, sage_error *error);
// Lists each of the game's systems, with its state and bytes in the save's arena. Fails with CORRUPT or
// MEMORY.
sage_status sg_save_read_systems(sage_engine *engine, sg_save *save, sg_saved_systems *systems,
                                 sage_error *error);
// Fails as a system's `read` does, with the cause kept by the simulation.
sage_status sg_save_build_systems(const sg_saved_systems *systems, sg_builder *builder);

#endif
