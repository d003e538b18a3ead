// Brings edits into a running game. Only the hosts of `make dev` call this, so a shipped game links none of
// it.
//
// A changed file is read again in the same engine. Changed code needs a new engine, to which the old one
// hands over its world. Call these between frames or from a frame callback.
#ifndef SG_INTERNAL_RELOAD_H
#define SG_INTERNAL_RELOAD_H

#include <sage/engine.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

typedef struct sg_reload sg_reload;

typedef enum sg_reload_state {
    SG_RELOAD_IDLE,
    SG_RELOAD_LOADING,
    SG_RELOAD_DONE,
    SG_RELOAD_FAILED,  // the world is as it was; sg_reload_problem has the cause
    SG_RELOAD_RESTART, // the game's own code read a changed file, so hand over to a new engine
} sg_reload_state;

// NULL if out of memory. Destroy it before the engine.
SG_SHARED sg_reload *sg_reload_create(sage_engine *engine);
SG_SHARED void sg_reload_destroy(sg_reload *reload);

// A file under the app's root was written, added or removed.
SG_SHARED void sg_reload_file(sg_reload *reload, const char *path);
// Does a few milliseconds of what waits. DONE, FAILED and RESTART are each returned once.
SG_SHARED sg_reload_state sg_reload_update(sg_reload *reload);
// What kept the latest edit from showing, or what it cost. Empty if nothing did.
SG_SHARED const char *sg_reload_problem(sg_reload *reload);

// Appends a handover: the save, the classes' starting states, the camera, pause and the input contexts, and
// with `devices` the gamepads and held controls. Fails as a save does, with the cause in `error`.
SG_SHARED sage_status sg_reload_hand_over(sg_reload *reload, bool devices, sage_writer *writer,
                                          sage_error *error);
// Starts to take one over, in an engine that has not been started. Update until it is no longer loading. If
// the world does not fit the new code its level starts afresh, and sg_reload_problem says why.
SG_SHARED void sg_reload_take_over(sg_reload *reload, const void *bytes, size_t size);

// Stops the sounds of an engine that has crashed, and so cannot be destroyed.
SG_SHARED void sg_reload_silence(sg_reload *reload);

SAGE_END_DECLS

#endif
