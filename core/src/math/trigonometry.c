#include "wide.h"

#include <sage/math.h>

static const Wide HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

// An angle as `quadrant` quarter turns plus a `rest` of at most an eighth of a turn either way.
typedef struct Reduced {
    Wide rest;
    unsigned quadrant;
} Reduced;

// Cody and Waite's reduction, for angles from 0 to 2^20.
static Reduced reduce_small(double angle)
{
    // Pi/2 in parts. The first three have 33 bits, so their products with `turns` are exact.
    static const double parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                   0x1.b839a252049c1p-104};
    int turns = nearest_int(angle * (2 / SAGE_PI));
    Wide rest = exact_sum(angle - turns * parts[0], -(turns * parts[1]));
    rest = wide_add(rest, (Wide){-(turns * parts[2]), -(turns * parts[3])});
    return (Reduced){rest, (unsigned)turns};
}

// The 32 bits of 2/pi that start with the one worth 2^-position. Positions go from -63 to 1152.
static uint32_t two_over_pi_bits(int position)
{
    static const uint32_t words[] = {
        0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
        0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
        0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
        0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
        0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};
    unsigned offset = (unsigned)(position + 63);
    uint64_t pair = (uint64_t)words[offset / 32] << 32 | words[offset / 32 + 1];
    return (uint32_t)(pair >> (32 - offset % 32));
}

// Payne and Hanek's reduction: multiplies by only those bits of 2/pi that matter modulo a whole turn.
static Reduced reduce_large(double angle)
{
    enum { LIMBS = 6 };
    uint64_t bits = bits_of(angle);
    int exponent = (int)(bits >> 52) - 1075;
    const uint32_t mantissa[2] = {(uint32_t)bits, (uint32_t)(bits >> 32 & 0xfffff) | 0x100000};

    // Whole turns overflow the top, which leaves a fraction of a turn. The lowest limb comes first.
    uint32_t turn[LIMBS] = {0};
    for (int i = 0; i < 2; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < LIMBS; j++) {
            uint32_t limb = two_over_pi_bits(exponent - 1 + 32 * (LIMBS - 1 - j));
            carry += (uint64_t)mantissa[i] * limb + turn[i + j];
            turn[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }

    // Past the middle of a quadrant, measure back from the next one.
    uint32_t backward = turn[LIMBS - 1] >> 29 & 1, quadrant = (turn[LIMBS - 1] >> 30) + backward;
    Wide fraction = wide(0);
    for (int i = 0; i < LIMBS; i++) {
        uint32_t limb = backward ? ~turn[i] : turn[i];
        if (i == LIMBS - 1) limb &= 0x3fffffff;
        fraction = wide_add(fraction, wide(limb * power_of_two(32 * (i - LIMBS) + 2)));
    }
    Wide rest = wide_multiply(fraction, HALF_PI);
    return (Reduced){backward ? wide_negate(rest) : rest, quadrant};
}

static Reduced reduce(double magnitude)
{
    if (magnitude <= SAGE_PI / 4) return (Reduced){wide(magnitude), 0};
    return magnitude < 0x1p20 ? reduce_small(magnitude) : reduce_large(magnitude);
}

// Taylor series. The low part of the argument enters through the derivative.
static double sine_near_zero(Wide x)
{
    static const double terms[] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    double square = x.high * x.high;
    double tail = x.high * square * polynomial(square, terms, SAGE_COUNT(terms));
    return x.high + (tail + x.low * (1 - square / 2));
}

static double cosine_near_zero(Wide x)
{
    static const double terms[] = {1.0 / 24,        -1.0 / 720,         1.0 / 40320,         -1.0 / 3628800,
                                   1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};
    double square = x.high * x.high;
    double tail = square * square * polynomial(square, terms, SAGE_COUNT(terms));
    Wide head = exact_sum(1, -square / 2);
    return head.high + (head.low + (tail - x.high * x.low));
}

static double sine_in_quadrant(Wide rest, unsigned quadrant)
{
    double value = quadrant & 1 ? cosine_near_zero(rest) : sine_near_zero(rest);
    return quadrant & 2 ? -value : value;
}

double sage_sin(double angle)
{
    if (!isfinite(angle)) return NAN;
    Reduced reduced = reduce(fabs(angle));
    double sine = sine_in_quadrant(reduced.rest, reduced.quadrant);
    return signbit(angle) ? -sine : sine;
}

double sage_cos(double angle)
{
    if (!isfinite(angle)) return NAN;
    Reduced reduced = reduce(fabs(angle));
    return sine_in_quadrant(reduced.rest, reduced.quadrant + 1);
}

// atan(small / large), for 0 <= small <= large.
static Wide arctangent(double small, double large)
{
    static const Wide of_eighths[] = {{0, 0},
                                      {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
                                      {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                      {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
                                      {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                      {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
                                      {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                      {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
                                      {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
    static const double terms[] = {-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15};
    if (small == 0) return wide(0);
    if (small == large) return of_eighths[8];
    if (small / large < 0x1p-60) return wide(small / large);

    double scale = large > 0x1p500 ? 0x1p-600 : large < 0x1p-500 ? 0x1p600 : 1;
    Wide ratio = wide_divide(wide(small * scale), wide(large * scale));

    // atan(r) = atan(c) + atan((r - c) / (1 + rc)), with c the nearest eighth.
    int eighths = nearest_int(ratio.high * 8);
    Wide nearest = wide(eighths / 8.0);
    Wide rest =
        wide_divide(wide_add(ratio, wide_negate(nearest)), wide_add(wide(1), wide_multiply(ratio, nearest)));
    double square = rest.high * rest.high;
    rest.low += rest.high * square * polynomial(square, terms, SAGE_COUNT(terms));
    return wide_add(of_eighths[eighths], rest);
}

double sage_atan2(double y, double x)
{
    if (isnan(x) || isnan(y)) return NAN;
    double rise = fabs(y), run = fabs(x);
    Wide angle = rise > run ? wide_add(HALF_PI, wide_negate(arctangent(run, rise))) : arctangent(rise, run);
    if (signbit(x)) angle = wide_add((Wide){2 * HALF_PI.high, 2 * HALF_PI.low}, wide_negate(angle));
    return signbit(y) ? -angle.high : angle.high;
}

float sage_sinf(float angle)
{
    return (float)sage_sin(angle);
}

float sage_cosf(float angle)
{
    return (float)sage_cos(angle);
}

float sage_atan2f(float y, float x)
{
    return (float)sage_atan2(y, x);
}
