// A presentation follows the simulation and is never hashed: the view, audio, the debug tools. It reads the
// world and does not write it. engine/presentations.c lists them.
#ifndef SG_PRESENTATION_H
#define SG_PRESENTATION_H

#include <sage/engine.h>

// What the engine tells each presentation, in the order of the list.
typedef enum sg_notification {
    SG_SIM_CREATED,    // `engine->sim` is new, and may still be discarded
    SG_SIM_CHANGED,    // `engine->bound` is another simulation, or NULL
    SG_MESHES_CHANGED, // its mesh source has gained meshes
    SG_DISCONNECTED,

    // In the order of a frame.
    SG_FRAME_BEGIN,
    SG_BEFORE_ROLLBACK, // in a match, around a correction and the steps that it runs again
    SG_AFTER_ROLLBACK,
    SG_BEFORE_LAST_STEP, // ahead of SG_BEFORE_STEP, for a step that may be the frame's last
    SG_BEFORE_STEP,      // these two also surround a step back in time, or one with nothing to run
    SG_AFTER_STEP,
    SG_FRAME_UPDATE, // the steps and the game's frame callbacks have run
    SG_FRAME_DRAW,
} sg_notification;

typedef struct sg_presentation {
    // Makes the state that the other two get, or returns NULL with the cause. The engine has its bus, assets,
    // input and canvas by then. Without `create`, nothing is called until sg_presentation_set_state.
    void *(*create)(sage_engine *engine, sage_error *error);
    void (*notify)(void *state, sg_notification what);
    void (*destroy)(void *state); // once the simulation and the levels are gone; may be NULL
} sg_presentation;

typedef struct sg_presentation_entry {
    const sg_presentation *presentation;
    void *state; // NULL while it is off
} sg_presentation_entry;

// `list` ends with NULL. After a failure, destroy those that were made.
sage_status sg_presentations_create(sage_engine *engine, const sg_presentation *const *list,
                                    sage_error *error);
// In reverse order.
void sg_presentations_destroy(sage_engine *engine);
void sg_presentations_notify(sage_engine *engine, sg_notification what);

void *sg_presentation_state(const sage_engine *engine, const sg_presentation *presentation);
// Turns on one that has no `create`, or with NULL turns it off.
void sg_presentation_set_state(sage_engine *engine, const sg_presentation *presentation, void *state);

#endif
