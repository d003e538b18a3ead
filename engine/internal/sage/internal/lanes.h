// Four numbers worked on at once, with SIMD where the target has it. For drawing, never for the simulation.
#ifndef SG_LANES_H
#define SG_LANES_H

#include <stdint.h>
#include <string.h>

typedef float sg_lanes __attribute__((vector_size(16), aligned(4)));
// A comparison gives all ones in each lane where it holds.
typedef int32_t sg_lane_bits __attribute__((vector_size(16), aligned(4)));

enum { SG_ALL_LANES = 15 };

static inline sg_lanes sg_lanes_load(const void *from)
{
    sg_lanes loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline sg_lanes sg_lanes_of(float value)
{
    return (sg_lanes){value, value, value, value};
}

static inline sg_lanes sg_lanes_abs(sg_lanes v)
{
    return (sg_lanes)((sg_lane_bits)v & INT32_MAX);
}

static inline sg_lanes sg_lanes_choose(sg_lane_bits mask, sg_lanes if_set, sg_lanes if_clear)
{
    return (sg_lanes)(((sg_lane_bits)if_set & mask) | ((sg_lane_bits)if_clear & ~mask));
}

// Both give `b` if either is NaN.
static inline sg_lanes sg_lanes_max(sg_lanes a, sg_lanes b)
{
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return sg_lanes_choose(a > b, a, b);
#endif
}

static inline sg_lanes sg_lanes_min(sg_lanes a, sg_lanes b)
{
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return sg_lanes_choose(a < b, a, b);
#endif
}

// A comparison's result, as one bit for each lane.
static inline uint32_t sg_lanes_mask(sg_lane_bits mask)
{
#if defined __SSE__
    return (uint32_t)__builtin_ia32_movmskps((sg_lanes)mask);
#elif defined __wasm_simd128__
    return (uint32_t)__builtin_wasm_bitmask_i32x4(mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

// Four rows of four numbers, or their columns.
typedef struct sg_lanes_square {
    sg_lanes x, y, z, w;
} sg_lanes_square;

static inline sg_lanes_square sg_lanes_transpose(sg_lanes a, sg_lanes b, sg_lanes c, sg_lanes d)
{
    const sg_lanes ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const sg_lanes ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const sg_lanes cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const sg_lanes cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return (sg_lanes_square){__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5),
                             __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
                             __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
                             __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7)};
}

// Loads 16 bytes from each of four addresses, and gives their columns.
static inline sg_lanes_square sg_lanes_gather(const void *a, const void *b, const void *c, const void *d)
{
    return sg_lanes_transpose(sg_lanes_load(a), sg_lanes_load(b), sg_lanes_load(c), sg_lanes_load(d));
}

// Asks for memory that a loop over a long array will soon reach, which may lie past the array's end. The
// processor's own guess stops at every page.
static inline void sg_fetch_ahead(const void *now, size_t bytes)
{
    __builtin_prefetch((const void *)((uintptr_t)now + bytes)); // NOLINT(performance-no-int-to-ptr)
}

// Compares 16 bytes, bit for bit.
static inline sg_lane_bits sg_lanes_same(const void *a, const void *b)
{
    return (sg_lane_bits)sg_lanes_load(a) == (sg_lane_bits)sg_lanes_load(b);
}

#endif
