// What the parts of SAGE share with each other and not with games. Headers in this folder are not installed,
// and change freely.
#ifndef SG_INTERNAL_BASE_H
#define SG_INTERNAL_BASE_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

// Exported, so that shared libraries link to each other, but no part of the API.
#define SG_SHARED SAGE_API

// Adds to a list such as "a, b, c", as far as it fits.
SG_SHARED void sg_text_list(char *list, size_t size, const char *item);

SAGE_END_DECLS

#endif
