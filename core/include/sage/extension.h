// A system for one simulation alone.
#ifndef SAGE_EXTENSION_H
#define SAGE_EXTENSION_H

#include <sage/system.h>

SAGE_BEGIN_DECLS

// A system given in a sage_sim_desc, with `extension_user` as its `user`. It runs ahead of the table's.
typedef sage_system sage_extension;

SAGE_END_DECLS

#endif
