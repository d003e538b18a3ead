// Builds the game's code into a library in the background, and loads it.
#ifndef SG_INTERNAL_BUILDER_H
#define SG_INTERNAL_BUILDER_H

#include <sage/base.h>

enum { SG_DEV_MESSAGE_SIZE = 1200 };

// Where things are. sage_add_game writes them into the program.
typedef struct sg_project {
    const char *cmake, *build_folder, *target, *library, *sources, *assets;
} sg_project;

// Fill in the project, and leave the rest zero.
typedef struct sg_builder {
    sg_project project;
    bool wanted;      // a source has changed since the last build began
    intptr_t process; // while it builds
    uint64_t stamp;   // of the library, when it was last kept
    unsigned versions, loads;
    char problem[SG_DEV_MESSAGE_SIZE]; // why the last build failed, or empty
} sg_builder;

// Starts or polls the build. Returns the number of a new version of the code once there is one, or else zero.
unsigned sg_builder_update(sg_builder *builder);
// Builds, and waits for that. Returns as sg_builder_update does.
unsigned sg_builder_build(sg_builder *builder);
// A function of any type.
typedef void sg_function(void);
// Loads a version, with its globals fresh each time, and finds a function in it. NULL on failure.
sg_function *sg_builder_load(sg_builder *builder, unsigned version, const char *function, sage_error *error);
// Prints the game's calls that led to the latest crash, which was in that load. `place` gets " at FILE:LINE"
// of the innermost, or nothing.
void sg_builder_trace_crash(const sg_builder *builder, unsigned load, char *place, size_t size);
// Stops a build, and removes the copies of the library.
void sg_builder_close(sg_builder *builder);

#endif
