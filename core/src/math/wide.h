// Numbers of about 106 bits, held as the sum of two doubles, which let the elementary functions stay
// within one unit in the last place. Only + - * / are used: IEEE 754 fixes every bit of their results.
#ifndef SG_MATH_WIDE_H
#define SG_MATH_WIDE_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __FAST_MATH__
#error "-ffast-math changes results, so simulations would not replay"
#endif
// 16 differs from 0 only for _Float16.
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "this target keeps excess precision; on 32-bit x86 build with -msse2 -mfpmath=sse"
#endif

typedef struct Wide {
    double high, low;
} Wide;

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// For exponents from -1022 to 1023.
static inline double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// For magnitudes under 2^31.
static inline int nearest_int(double value)
{
    return (int)(value < 0 ? value - 0.5 : value + 0.5);
}

// Coefficients go from the constant term up.
static inline double polynomial(double x, const double *coefficients, size_t count)
{
    double sum = coefficients[--count];
    while (count > 0) sum = sum * x + coefficients[--count];
    return sum;
}

static inline Wide wide(double value)
{
    return (Wide){value, 0};
}

static inline Wide wide_negate(Wide a)
{
    return (Wide){-a.high, -a.low};
}

// Knuth's two-sum.
static inline Wide exact_sum(double a, double b)
{
    double sum = a + b, from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

// Two halves of 26 bits, whose products are exact. For magnitudes under 2^995.
static inline Wide halves(double value)
{
    double spread = value * (0x1p27 + 1), high = spread - (spread - value);
    return (Wide){high, value - high};
}

// Dekker's product.
static inline Wide exact_product(double a, double b)
{
    Wide x = halves(a), y = halves(b);
    double product = a * b;
    return (Wide){product, x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

static inline Wide wide_add(Wide a, Wide b)
{
    Wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static inline Wide wide_multiply(Wide a, Wide b)
{
    Wide product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline Wide wide_divide(Wide a, Wide b)
{
    double quotient = a.high / b.high;
    Wide back = exact_product(quotient, b.high);
    double rest = a.high - back.high - back.low + a.low - quotient * b.low;
    return exact_sum(quotient, rest / b.high);
}

#endif
