// A set of small numbers that is walked in order. An empty stretch costs a byte for every 4,096 numbers.
#ifndef SG_BIT_SET_H
#define SG_BIT_SET_H

#include <sage/internal/array.h>

enum { SG_WORD_BITS = 64, SG_GROUP_WORDS = 64, SG_GROUP_BITS = SG_WORD_BITS * SG_GROUP_WORDS };
#define SG_NO_BIT SIZE_MAX
#define SG_NO_WORD (SG_NO_BIT / SG_WORD_BITS)

// Start from all zero, and free `words`.
typedef struct sg_bit_set {
    uint64_t *words;
    bool *used; // for each group of words; one that is not used is all zero
    size_t groups;
} sg_bit_set;

// Makes room for the numbers below `count`. False if out of memory.
static inline bool sg_bit_set_reserve(sg_bit_set *set, const sage_allocator *allocator, size_t count)
{
    if (count <= set->groups * SG_GROUP_BITS) return true;
    const size_t groups = count / SG_GROUP_BITS + 1 + set->groups;
    uint64_t *words = sage_allocate(allocator, groups, SG_GROUP_WORDS * sizeof *words + sizeof *set->used);
    if (!words) return false;
    bool *used = (bool *)(words + groups * SG_GROUP_WORDS);
    sg_copy(words, set->words, set->groups * SG_GROUP_WORDS * sizeof *words);
    sg_copy(used, set->used, set->groups * sizeof *used);
    sage_free(allocator, set->words);
    *set = (sg_bit_set){words, used, groups};
    return true;
}

// Adds the numbers from `word` * 64 on that have a bit in `bits`.
static inline void sg_bit_set_add_word(sg_bit_set *set, size_t word, uint64_t bits)
{
    set->words[word] |= bits;
    set->used[word / SG_GROUP_WORDS] = true;
}

static inline void sg_bit_set_add(sg_bit_set *set, size_t number)
{
    sg_bit_set_add_word(set, number / SG_WORD_BITS, (uint64_t)1 << number % SG_WORD_BITS);
}

static inline void sg_bit_set_remove(sg_bit_set *set, size_t number)
{
    set->words[number / SG_WORD_BITS] &= ~((uint64_t)1 << number % SG_WORD_BITS);
}

static inline bool sg_bit_set_has(const sg_bit_set *set, size_t number)
{
    return set->words[number / SG_WORD_BITS] >> number % SG_WORD_BITS & 1;
}

// The least member that is at least `from`, or SG_NO_BIT.
static inline size_t sg_bit_set_next(const sg_bit_set *set, size_t from)
{
    uint64_t wanted = UINT64_MAX << from % SG_WORD_BITS;
    size_t word = from / SG_WORD_BITS;
    for (size_t group = word / SG_GROUP_WORDS; group < set->groups; word = ++group * SG_GROUP_WORDS) {
        for (; set->used[group] && word < (group + 1) * SG_GROUP_WORDS; word++, wanted = UINT64_MAX) {
            const uint64_t bits = set->words[word] & wanted;
            if (bits) return word * SG_WORD_BITS + (size_t)__builtin_ctzll(bits);
        }
        wanted = UINT64_MAX;
    }
    return SG_NO_BIT;
}

// The first word from `word` on that has a member, or SG_NO_WORD.
static inline size_t sg_bit_set_next_word(const sg_bit_set *set, size_t word)
{
    return sg_bit_set_next(set, word * SG_WORD_BITS) / SG_WORD_BITS;
}

// The set may change meanwhile. A member that is added ahead is visited.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define SG_EACH_BIT(name, set) \
    for (size_t name = sg_bit_set_next(set, 0); name != SG_NO_BIT; name = sg_bit_set_next(set, name + 1))
#define SG_EACH_WORD(name, set)                                          \
    for (size_t name = sg_bit_set_next_word(set, 0); name != SG_NO_WORD; \
         name = sg_bit_set_next_word(set, name + 1))
// NOLINTEND(bugprone-macro-parentheses)

// Takes the lowest bit out of a word that has one, and gives the number that it stands for.
static inline size_t sg_take_bit(size_t word, uint64_t *bits)
{
    const size_t number = word * SG_WORD_BITS + (size_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return number;
}

// `to` must have the room.
static inline void sg_bit_set_add_all(sg_bit_set *to, const sg_bit_set *from)
{
    SG_EACH_WORD (word, from) sg_bit_set_add_word(to, word, from->words[word]);
}

static inline void sg_bit_set_clear(sg_bit_set *set)
{
    for (size_t group = 0; group < set->groups; group++) {
        if (set->used[group])
            memset(set->words + group * SG_GROUP_WORDS, 0, SG_GROUP_WORDS * sizeof *set->words);
        set->used[group] = false;
    }
}

// After removals, lets walks skip the groups that they emptied.
static inline void sg_bit_set_tidy(sg_bit_set *set)
{
    for (size_t group = 0; group < set->groups; group++) {
        if (!set->used[group]) continue;
        uint64_t any = 0;
        for (size_t i = 0; !any && i < SG_GROUP_WORDS; i++) any = set->words[group * SG_GROUP_WORDS + i];
        set->used[group] = any != 0;
    }
}

#endif
