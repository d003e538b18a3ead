#include "wide.h"

#include <sage/math.h>

// The high part has 40 bits, so its product with any exponent is exact.
static const double LN2_HIGH = 0x1.62e42fefa2p-1, LN2_LOW = 0x1.9ef35793c7673p-41;

// Beyond this, either way, e^x is infinite or zero as a double.
static const double EXPONENT_RANGE = 750;

// e^x = 2^k e^r, with r at most ln(2)/2 either way, and e^r from its Taylor series.
static double exponential(Wide x)
{
    static const double terms[] = {1.0 / 2,          1.0 / 6,        1.0 / 24,        1.0 / 120,
                                   1.0 / 720,        1.0 / 5040,     1.0 / 40320,     1.0 / 362880,
                                   1.0 / 3628800,    1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800,
                                   1.0 / 87178291200};
    if (fabs(x.high) > EXPONENT_RANGE) return x.high > 0 ? INFINITY : 0;
    int k = nearest_int(x.high * (1 / LN2_HIGH));
    Wide r = exact_sum(x.high - k * LN2_HIGH, x.low - k * LN2_LOW);
    double tail = r.high * r.high * polynomial(r.high, terms, SAGE_COUNT(terms));
    Wide head = exact_sum(1, r.high);
    double value = head.high + (head.low + (tail + r.low * head.high));
    // In two factors, since 2^k itself may be out of range.
    return value * power_of_two(k / 2) * power_of_two(k - k / 2);
}

// For finite x above zero: x = 2^k m with m near 1, and ln(m) = 2 atanh(s) with s = (m - 1) / (m + 1).
// Good to about 64 bits, because pow multiplies the error by up to 745.
static Wide logarithm(double x)
{
    static const Wide third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
    static const double terms[] = {1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15,
                                   1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    int k = 0;
    if (x < DBL_MIN) {
        x *= 0x1p54;
        k = -54;
    }
    uint64_t bits = bits_of(x);
    k += (int)(bits >> 52) - 1023;
    double m = 1 + (double)(bits & 0xfffffffffffff) * 0x1p-52;
    if (m * m > 2) {
        m /= 2;
        k++;
    }

    Wide s = wide_divide(wide(m - 1), exact_sum(m, 1));
    Wide square = wide_multiply(s, s);
    Wide series = wide_add(third, wide(square.high * polynomial(square.high, terms, SAGE_COUNT(terms))));
    Wide half = wide_add(s, wide_multiply(wide_multiply(s, square), series));
    return wide_add(exact_sum(k * LN2_HIGH, k * LN2_LOW), (Wide){2 * half.high, 2 * half.low});
}

double sage_exp(double x)
{
    return isnan(x) ? NAN : exponential(wide(x));
}

double sage_log_e(double x)
{
    if (isnan(x) || x < 0) return NAN;
    if (x == 0) return -INFINITY;
    return isinf(x) ? x : logarithm(x).high;
}

// For a base of zero or more, and an exponent that is not zero. Neither is NaN.
static double power_of_magnitude(double base, double exponent)
{
    if (base == 1) return 1;
    // At 2^64 even the bases next to 1 overflow or vanish.
    if (base == 0 || isinf(base) || fabs(exponent) > 0x1p64)
        return (base > 1) == (exponent > 0) ? INFINITY : 0;
    return exponential(wide_multiply(logarithm(base), wide(exponent)));
}

double sage_pow(double base, double exponent)
{
    if (exponent == 0 || base == 1) return 1;
    if (isnan(base) || isnan(exponent)) return NAN;
    if (!signbit(base)) return power_of_magnitude(base, exponent);

    // From 2^53 on, every double is an even integer.
    int64_t whole = fabs(exponent) < 0x1p53 ? (int64_t)exponent : 0;
    bool is_integer = fabs(exponent) >= 0x1p53 || (double)whole == exponent;
    if (!is_integer && base != 0 && !isinf(base)) return NAN;
    double magnitude = power_of_magnitude(-base, exponent);
    return is_integer && whole % 2 != 0 ? -magnitude : magnitude;
}

float sage_expf(float x)
{
    return (float)sage_exp(x);
}

float sage_log_ef(float x)
{
    return (float)sage_log_e(x);
}

float sage_powf(float base, float exponent)
{
    return (float)sage_pow(base, exponent);
}
