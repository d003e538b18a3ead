// Calls each of the C library's functions that sage_add_game replaces.
#include "parity.h"

#define BOTH(name, ...) name(__VA_ARGS__), (double)name##f(__VA_ARGS__)

uint64_t hash_libm(uint64_t hash, float angle)
{
    const float unit = sinf(angle), some = 9 * unit, more = 1 + fabsf(some);
    // NOLINTBEGIN(performance-type-promotion-in-math-fn)
    const double results[] = {
        BOTH(sin, angle),
        BOTH(cos, angle),
        BOTH(tan, angle),
        BOTH(asin, unit),
        BOTH(acos, unit),
        BOTH(atan, some),
        BOTH(sinh, some),
        BOTH(cosh, some),
        BOTH(tanh, some),
        BOTH(asinh, some),
        BOTH(acosh, more),
        BOTH(atanh, unit),
        BOTH(exp, some),
        BOTH(exp2, some),
        BOTH(expm1, some),
        BOTH(log, more),
        BOTH(log2, more),
        BOTH(log10, more),
        BOTH(log1p, more),
        BOTH(cbrt, some),
        BOTH(erf, some),
        BOTH(erfc, some),
        BOTH(lgamma, more),
        BOTH(tgamma, more),
        BOTH(pow, more, some),
        BOTH(atan2, unit, more),
        BOTH(hypot, unit, more),
        BOTH(fmin, unit * 0, some * -0.0F),
        BOTH(fmax, unit * 0, some * -0.0F),
    };
    // NOLINTEND(performance-type-promotion-in-math-fn)
    for (size_t i = 0; i < SAGE_COUNT(results); i++)
        hash = sage_hash_value(hash, &sage_type_of_double, &results[i]);
    return hash;
}
