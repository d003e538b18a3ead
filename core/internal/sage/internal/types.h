// Checks of field tables, for those that a host is given outside a game's table.
#ifndef SG_INTERNAL_TYPES_H
#define SG_INTERNAL_TYPES_H

#include <sage/internal/base.h>
#include <sage/types.h>

SAGE_BEGIN_DECLS

// Refuses a table that does not describe its whole struct. Fails with INVALID or LIMIT.
SG_SHARED sage_status sg_type_check(const sage_type *type, sage_error *error);

SAGE_END_DECLS

#endif
