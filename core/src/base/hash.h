// The inline steps of the hash, and the bits that stand for a float in hashes and exports.
#ifndef SAGE_BASE_HASH_H
#define SAGE_BASE_HASH_H

#include "base/compiler.h"

#include <string.h>

SG_INLINE uint64_t sg_mix32(uint64_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

SG_INLINE uint64_t sg_mix64(uint64_t hash, uint64_t word)
{
    // The constant keeps a run of zeros from leaving a zero hash unchanged.
    word = (word + 0x2545F4914F6CDD1DU) * 0xD6E8FEB86659FD93U;
    hash = (hash ^ word ^ word >> 32) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

SG_INLINE uint32_t sg_f32_bits(const void *value)
{
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return (bits & 0x7FFFFFFFU) > 0x7F800000U ? 0x7FC00000U : bits;
}

SG_INLINE uint64_t sg_f64_bits(const void *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    return (bits & 0x7FFFFFFFFFFFFFFFU) > 0x7FF0000000000000U ? 0x7FF8000000000000U : bits;
}

#endif
