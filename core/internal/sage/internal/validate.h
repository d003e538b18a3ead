// Validators walk a whole structure, and return the first of its invariants that does not hold, or NULL.
// A build with SAGE_VALIDATE runs them after every change: see docs/building.md.
#ifndef SG_INTERNAL_VALIDATE_H
#define SG_INTERNAL_VALIDATE_H

#include <sage/internal/base.h>
#include <sage/sim.h>

SAGE_BEGIN_DECLS

// In a validator.
#define SG_EXPECT(condition)                 \
    do {                                     \
        if (!(condition)) return #condition; \
    } while (0)
#define SG_EXPECT_VALID(call)       \
    do {                            \
        const char *flaw_ = (call); \
        if (flaw_) return flaw_;    \
    } while (0)

// The store, and each cache that the simulation derives from it. It may be called from any callback.
SG_SHARED const char *sg_sim_validate(sage_sim *sim);

// Whether it is time to validate a structure of `size` items, counting one more change to it. That is every
// time for a small one, and for a large one seldom enough to keep a test's time linear.
static inline bool sg_validation_is_due(size_t *changes, size_t size)
{
    enum { ITEMS_A_CHANGE = 64 };
    if (++*changes * ITEMS_A_CHANGE < size) return false;
    *changes = 0;
    return true;
}

// Prints a flaw and aborts, unless it is NULL.
SG_SHARED void sg_abort_on_flaw(const char *flaw);

#ifdef SAGE_VALIDATE
#define SG_VALIDATE(changes, size, call) \
    (sg_validation_is_due(changes, size) ? sg_abort_on_flaw(call) : (void)0)
#else
#define SG_VALIDATE(changes, size, call) ((void)0)
#endif

SAGE_END_DECLS

#endif
