#ifndef SAGE_BASE_COPY_H
#define SAGE_BASE_COPY_H

#include "base/compiler.h"

#include <string.h>

// memcpy for sizes that are only known at run time and are usually tiny, where the call would cost more
// than the copy.
SG_INLINE void sg_copy_small(void *to, const void *from, size_t size)
{
    char *target = to;
    const char *source = from;
    if (size > 32) {
        memcpy(target, source, size);
    } else if (size >= 16) {
        memcpy(target, source, 16);
        memcpy(target + size - 16, source + size - 16, 16);
    } else if (size >= 8) {
        memcpy(target, source, 8);
        memcpy(target + size - 8, source + size - 8, 8);
    } else if (size >= 4) {
        memcpy(target, source, 4);
        memcpy(target + size - 4, source + size - 4, 4);
    } else if (size) {
        target[0] = source[0];
        target[size / 2] = source[size / 2];
        target[size - 1] = source[size - 1];
    }
}

// The same for a value that its caller has probably just built, member by member. A load that spans
// several recent stores has to wait for them all, so this one reads a word at a time.
SG_INLINE void sg_copy_fresh(void *to, const void *from, size_t size)
{
    enum { WORD = 4, MOST_WORDS = 8 };
    if (size % WORD || size > MOST_WORDS * WORD) {
        sg_copy_small(to, from, size);
        return;
    }
    SG_UNROLL(8)
    for (size_t at = 0; at < MOST_WORDS * WORD; at += WORD) {
        if (at == size) return;
        memcpy((char *)to + at, (const char *)from + at, WORD);
    }
}

#endif
