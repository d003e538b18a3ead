// The arithmetic that most batches are made of. Compilers vectorize an array of structs poorly, so this
// treats the whole run as one array of floats, and keeps only the lanes that belong to the field.
#include "base/compiler.h"

#include <sage/batch.h>

#include <string.h>

static float load(const char *at)
{
    float value;
    memcpy(&value, at, sizeof value);
    return value;
}

SG_INLINE void add_one_by_one(char *states, size_t count, const sage_scaled_add *add, size_t floats,
                              bool bounded)
{
    const sage_scaled_add job = *add;
    for (; count--; states += job.stride) {
        for (size_t i = 0; i < floats; i++) {
            char *to = states + job.to + i * sizeof(float);
            float sum = load(to) + load(states + job.from + i * sizeof(float)) * job.scale;
            if (bounded) sum = sage_clampf(sum, job.low, job.high);
            memcpy(to, &sum, sizeof sum);
        }
    }
}

#if defined(__GNUC__) && defined(__x86_64__)
#define LANES 8
#define WIDE __attribute__((target("avx2")))
#define HAS_WIDE __builtin_cpu_supports("avx2")
#define SELECT(mask, yes, no) __builtin_ia32_blendvps256(no, yes, (wide_float)(mask))
#define IN_EACH_FOUR(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#define LARGER __builtin_ia32_maxps256
#define SMALLER __builtin_ia32_minps256
#elif defined(__GNUC__) && (defined(__wasm_simd128__) || defined(__aarch64__))
#define LANES 4
#define WIDE
#define HAS_WIDE true
#define SELECT(mask, yes, no) (wide_float)(((wide_mask)(yes) & (mask)) | ((wide_mask)(no) & ~(mask)))
#define IN_EACH_FOUR(a, b, c, d) a, b, c, d
#define LARGER(a, b) SELECT((a) > (b), a, b)
#define SMALLER(a, b) SELECT((a) < (b), a, b)
#endif

#ifdef LANES
typedef float wide_float __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t wide_mask __attribute__((vector_size(LANES * sizeof(float))));

typedef float loose_float __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t loose_mask __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

// Picks lanes of two vectors, where the second's are numbered from LANES.
#ifdef __clang__
#define SHUFFLE(first, second, ...) __builtin_shufflevector(first, second, IN_EACH_FOUR(__VA_ARGS__))
#else
#define SHUFFLE(first, second, ...) __builtin_shuffle(first, second, (wide_mask){IN_EACH_FOUR(__VA_ARGS__)})
#endif

SG_INLINE void prefetch_ahead(const void *block, size_t size)
{
    for (size_t line = 0; line < size; line += SG_CACHE_LINE) sg_prefetch_stream((const char *)block + line);
}

WIDE SG_INLINE wide_float splat(float value)
{
    return ((wide_float){0} + 1.0F) * value;
}

// Structs of one value and then its rate fill every lane, once the two are pulled apart.
WIDE SG_INLINE void add_pairs(char *states, size_t blocks, const sage_scaled_add *add, bool bounded)
{
    const wide_float scale = splat(add->scale), low = splat(add->low), high = splat(add->high);
    SG_UNROLL(2)
    for (loose_float *pairs = (void *)states; blocks--; pairs += 2) {
        prefetch_ahead(pairs, 2 * sizeof *pairs);
        const wide_float first = pairs[0], second = pairs[1];
        const wide_float rates = SHUFFLE(first, second, 1, 3, LANES + 1, LANES + 3);
        wide_float sum = SHUFFLE(first, second, 0, 2, LANES, LANES + 2) + rates * scale;
        if (bounded) sum = SMALLER(LARGER(sum, low), high);
        pairs[0] = SHUFFLE(sum, rates, 0, LANES, 1, LANES + 1);
        pairs[1] = SHUFFLE(sum, rates, 2, LANES + 2, 3, LANES + 3);
    }
}

// LANES structs of `period` floats make exactly `period` vectors, and each has its own mask.
WIDE SG_INLINE void add_blocks(char *states, size_t blocks, const sage_scaled_add *add, int32_t period,
                               bool bounded, bool only_floats)
{
    const int32_t first = (int32_t)(add->to / sizeof(float));
    const int32_t end = first + (int32_t)(add->size / sizeof(float));
    const wide_float scale = splat(add->scale), low = splat(add->low), high = splat(add->high);
    wide_mask masks[LANES];
    wide_float scales[LANES];
    SG_UNROLL(8)
    for (int32_t i = 0; i < period; i++) {
        wide_mask members;
        SG_UNROLL(8)
        for (int32_t lane = 0; lane < LANES; lane++) members[lane] = (i * LANES + lane) % period;
        masks[i] = (members >= first) & (members < end);
        // Adding -0 leaves a float as it is, so a struct of floats needs no selecting afterwards.
        scales[i] = only_floats ? SELECT(masks[i], scale, splat(-0.0F)) : scale;
    }
    loose_float *targets = (void *)states;
    const loose_mask *sources = (const void *)(states + add->from - add->to);
    for (; blocks--; targets += period, sources += period) {
        // Loads come before stores, since a load that overlaps a recent store has to wait for it. Other
        // members are masked out: read as floats, small integers are denormal and slow to multiply.
        wide_float gains[LANES];
        prefetch_ahead(targets, (size_t)period * sizeof *targets);
        SG_UNROLL(8)
        for (int32_t i = 0; i < period; i++) gains[i] = (wide_float)(sources[i] & masks[i]) * scales[i];
        SG_UNROLL(8)
        for (int32_t i = 0; i < period; i++) {
            const wide_float old = targets[i];
            wide_float sum = old + gains[i];
            if (bounded) sum = LARGER(sum, low);
            if (bounded) sum = SMALLER(sum, high);
            targets[i] = only_floats ? sum : SELECT(masks[i], sum, old);
        }
    }
}

#define ADD_BLOCKS_OF(period)                                       \
    case period:                                                    \
        if (add->bounded)                                           \
            add_blocks(states, blocks, add, period, true, false);   \
        else if ((period) % 2 == 0 && add->stride == 2 * add->size) \
            add_blocks(states, blocks, add, period, false, true);   \
        else                                                        \
            add_blocks(states, blocks, add, period, false, false);  \
        break

// Returns how many structs it did. A constant period keeps the masks in registers.
WIDE static size_t add_widely(char *states, size_t count, const sage_scaled_add *add)
{
    const size_t blocks = count / LANES;
    if (add->stride == 2 * sizeof(float) && add->to == 0) {
        if (add->bounded)
            add_pairs(states, blocks, add, true);
        else
            add_pairs(states, blocks, add, false);
        return blocks * LANES;
    }
    switch (add->stride / sizeof(float)) {
        ADD_BLOCKS_OF(2);
        ADD_BLOCKS_OF(3);
        ADD_BLOCKS_OF(4);
#if LANES == 8
        ADD_BLOCKS_OF(5);
        ADD_BLOCKS_OF(6);
        ADD_BLOCKS_OF(7);
        ADD_BLOCKS_OF(8);
#endif
    default: return 0; // in a larger struct most lanes would be wasted
    }
    return blocks * LANES;
}
#endif

static void add_narrowly(char *states, size_t count, const sage_scaled_add *add)
{
    if (add->bounded)
        add_one_by_one(states, count, add, add->size / sizeof(float), true);
    else if (add->size == sizeof(sage_vec3))
        add_one_by_one(states, count, add, 3, false);
    else
        add_one_by_one(states, count, add, add->size / sizeof(float), false);
}

void sage_add_scaled(void *states, size_t count, const sage_scaled_add *add)
{
    char *next = states;
#ifdef LANES
    const bool apart = add->to + add->size <= add->from || add->from + add->size <= add->to;
    if (count > (size_t)4 * LANES && apart && HAS_WIDE) {
        // Shifted loads reach into a neighbour, so the struct at that end is left out of the vectors.
        const size_t before = add->from < add->to;
        add_narrowly(next, before, add);
        const size_t done = before + add_widely(next + before * add->stride, count - 1, add);
        next += done * add->stride;
        count -= done;
    }
#endif
    add_narrowly(next, count, add);
}
