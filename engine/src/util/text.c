#include "util/text.h"

#include "util/c_locale.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool sg_text_copy(char *into, size_t size, const char *text)
{
    size_t length = strnlen(text, size);
    const bool whole = length < size;
    if (!whole)
        for (length--; length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U;) length--;
    memmove(into, text, length);
    into[length] = '\0';
    return whole;
}

// The bytes in the space that starts `text`, or zero.
static size_t space_at(const char *text)
{
    static const char *const wide[] = {"\xC2\xA0", "\xE2\x80\x8B", "\xE2\x80\xAF", "\xE3\x80\x80",
                                       "\xEF\xBB\xBF"};
    if ((unsigned char)*text < 0x80U) return *text == ' ' || (*text >= '\t' && *text <= '\r');
    for (size_t i = 0; i < SAGE_COUNT(wide); i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0) return strlen(wide[i]);
    return 0;
}

char *sg_text_trim(char *text)
{
    const char *start = text;
    while (space_at(start)) start += space_at(start);
    size_t length = 0;
    for (size_t at = 0; start[at];) {
        const size_t space = space_at(start + at);
        at += space ? space : 1;
        if (!space) length = at;
    }
    memmove(text, start, length);
    text[length] = '\0';
    return text;
}

char *sg_text_lower(char *text)
{
    for (char *letter = text; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z') *letter = (char)(*letter - 'A' + 'a');
    return text;
}

// The next letter that counts, in lower case, or zero at the end.
static int next_letter(const char **text)
{
    while (**text == '_' || **text == '-' || space_at(*text)) *text += space_at(*text) ? space_at(*text) : 1;
    const int letter = (unsigned char)**text;
    if (letter) ++*text;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool sg_word_equal(const char *a, const char *b)
{
    for (;;) {
        const int letter = next_letter(&a);
        if (letter != next_letter(&b)) return false;
        if (!letter) return true;
    }
}

bool sg_word_near(const char *typed, const char *word)
{
    for (;;) {
        const char *typed_here = typed, *word_here = word;
        const int got = next_letter(&typed), wanted = next_letter(&word);
        if (got == wanted && got) continue;
        if (sg_word_equal(typed, word) || sg_word_equal(typed_here, word) || sg_word_equal(typed, word_here))
            return true;
        return next_letter(&typed) == wanted && next_letter(&word) == got && sg_word_equal(typed, word);
    }
}

bool sg_parse_number(const char *text, double *number)
{
    const locale_t before = sg_enter_c_locale();
    char *end = NULL;
    *number = strtod(text, &end);
    sg_leave_c_locale(before);
    return end != text && *end == '\0';
}
