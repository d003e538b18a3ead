// What the fuzz targets share. A target fails by a sanitizer's report, or by one of the tests' assertions.
#ifndef SAGE_FUZZ_H
#define SAGE_FUZZ_H

#include "shelf.h"

#include <sage/bytes.h>
#include <sage/engine.h>

#define FUZZ_STEP (1.0 / 60)

typedef struct fuzz_target {
    const char *name;
    void (*seed)(void); // calls fuzz_seed for each input to start from
    void (*run)(const uint8_t *bytes, size_t size);
} fuzz_target;

// Each is ended by an all-zero item.
extern const fuzz_target fuzz_core_targets[], fuzz_engine_targets[], fuzz_format_targets[],
    fuzz_network_targets[], fuzz_socket_targets[];

// Takes the writer's bytes.
void fuzz_seed(sage_writer *bytes);
// Says that the input was refused. That fails a seed, whose mutations would then reach little.
void fuzz_refused(const sage_error *cause);
// The path starts at the root of the project.
sage_writer fuzz_read(const char *path);

// It has a cap, and must be empty again after each input.
sage_allocator fuzz_allocator(void);

// A copy with the length and checksum made right, so that what is inside gets read. End it with free.
uint8_t *fuzz_resealed(const uint8_t *bytes, size_t size);
// Imports, restores and steps. What the simulation accepts, it must export and accept again.
void fuzz_snapshot(sage_sim *sim, const uint8_t *bytes, size_t size);
// Replays the first steps.
void fuzz_recording(sage_bus *bus, const uint8_t *bytes, size_t size);

#endif
