// Hints for the hot paths. None changes a result.
#ifndef SAGE_BASE_COMPILER_H
#define SAGE_BASE_COMPILER_H

#include <stdint.h>

#define SG_CACHE_LINE 64

#if defined(__GNUC__)
#define SG_INLINE static inline __attribute__((always_inline))
#define SG_NOINLINE __attribute__((noinline))
#define SG_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SG_PREFETCH(address) __builtin_prefetch(address)
#define SG_PRAGMA(text) _Pragma(#text)
#define SG_UNROLL(times) SG_PRAGMA(GCC unroll times)
#else
#define SG_INLINE static inline
#define SG_NOINLINE
#define SG_UNLIKELY(condition) (condition)
#define SG_PREFETCH(address) ((void)(address))
#define SG_UNROLL(times)
#endif

// For a walk through more memory than the nearest caches hold: a processor's own prefetching stops at
// each page.
SG_INLINE void sg_prefetch_stream(const void *at)
{
    SG_PREFETCH((const char *)at + 1024);
}

// The index of the lowest set bit of a mask that is not zero.
SG_INLINE uint32_t sg_lowest_bit(uint64_t mask)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(mask);
#else
    uint32_t index = 0;
    while (!(mask >> index & 1)) index++;
    return index;
#endif
}

#endif
