// For a call that runs several steps and drains, and lists the failures of them all.
#ifndef SG_INTERNAL_FAILURES_H
#define SG_INTERNAL_FAILURES_H

#include <sage/bus.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

typedef struct sg_gathering {
    sage_bus *bus;
    size_t first;
} sg_gathering;

// Between these two, sage_bus_failures lists the latest step's or drain's as usual. After them it lists all
// since the first. They may be nested.
SG_SHARED sg_gathering sg_failures_begin_gathering(sage_bus *bus);
SG_SHARED void sg_failures_end_gathering(sg_gathering gathering);

SAGE_END_DECLS

#endif
