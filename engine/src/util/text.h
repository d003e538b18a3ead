// Words and numbers as people type them.
#ifndef SG_TEXT_H
#define SG_TEXT_H

#include <sage/internal/base.h>

// Copies what fits, cutting between characters. False if it was cut.
bool sg_text_copy(char *into, size_t size, const char *text);
// Drops outer spaces in place, the no-break and zero-width ones that pasted text brings among them.
char *sg_text_trim(char *text);
// ASCII letters only, in place.
char *sg_text_lower(char *text);

// Ignores ASCII case, spaces, "_" and "-", so that post_processing, post-processing and postProcessing agree.
bool sg_word_equal(const char *a, const char *b);
// Whether `typed` is `word` with one slip of the finger.
bool sg_word_near(const char *typed, const char *word);

// The whole of `text` as a number, with a point for decimals in any locale. It may be infinite or NaN.
bool sg_parse_number(const char *text, double *number);

#endif
