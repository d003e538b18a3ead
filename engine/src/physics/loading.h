// Whether Jolt can be called yet. Natively it is always there; in WebAssembly the runtime downloads it.
#ifndef SG_PHYSICS_LOADING_H
#define SG_PHYSICS_LOADING_H

#include <sage/scene.h>

enum { SG_JOLT_FAILED = -1, SG_JOLT_LOADING, SG_JOLT_READY };

// Whether the game has a class that uses physics, so that a page loads Jolt before it makes an engine.
bool sg_physics_has_classes(const sage_schema *schema);

// For such a game, runs Jolt for the first time, which is slow in a browser, so that no frame has to.
void sg_physics_warm_up(const sage_schema *schema);

// Whether the scene uses physics, and has to wait for Jolt. In a browser this starts the download.
bool sg_physics_is_awaited(const sage_schema *schema, const sage_scene *scene);

// Starts the download if need be. With `needed_now` a failure is told for the last time, and the next call
// downloads again.
int sg_js_physics_load(bool needed_now);

static inline int sg_load_jolt(bool needed_now)
{
#ifdef __EMSCRIPTEN__
    return sg_js_physics_load(needed_now);
#else
    (void)needed_now;
    return SG_JOLT_READY;
#endif
}

#endif
