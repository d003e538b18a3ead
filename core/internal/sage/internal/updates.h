// For a host whose updates are in another language. Crossing over costs more than a short update does, so it
// makes many calls for each crossing.
#ifndef SG_INTERNAL_UPDATES_H
#define SG_INTERNAL_UPDATES_H

#include <sage/inline.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// One ordinary update, ready to call. What is not needed for the call is apart, to keep the list dense.
typedef struct sg_update_call {
    void *state;
    uint64_t id_and_function; // an index in the list's `functions`, in the low bits
} sg_update_call;
#define SG_UPDATE_FUNCTION_BITS 16
typedef void sg_update_function(sage_entity self, void *state);

// A step's ordinary updates, in order. Any of them may turn a later call into function zero, a no-op.
typedef struct sg_update_calls {
    const sg_update_call *calls;
    const sg_update_owner *owners; // for each call
    sg_update_function *const *functions;
    const sg_update_owner **updating; // must point to a call's owner while it is made
    size_t count;
    uint32_t version; // while it stays the same, each place in the list is the same spawn's and behavior's
} sg_update_calls;

// Makes any number of the calls from `first` on, and returns the index after them.
typedef size_t sg_update_runner(sage_sim *sim, const sg_update_calls *list, size_t first);
// From the next step on, the runner is offered each call first.
SG_SHARED void sg_sim_set_update_runner(sage_sim *sim, sg_update_runner *runner);

SAGE_END_DECLS

#endif
