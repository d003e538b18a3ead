// The names that a message offers in place of one that was not found.
#ifndef SG_INTERNAL_CHOICES_H
#define SG_INTERNAL_CHOICES_H

#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// Start with `typed` alone. It borrows that and every name.
typedef struct sg_choices {
    const char *typed, *nearest;
    size_t count, distance;
    bool too_many; // for `text`
    char text[256];
} sg_choices;

SG_SHARED void sg_choices_add(sg_choices *choices, const char *name);
// "a, b, c" if all of them fit, and otherwise "b (the nearest) and 75 others". With no names, "none".
SG_SHARED const char *sg_choices_text(sg_choices *choices);

SAGE_END_DECLS

#endif
