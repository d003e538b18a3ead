// The C library's functions whose last bit differs between libraries, made from the core's, whose bits do
// not. sage_add_game compiles this into each game, and the linker then has no need of the library's own.
//
// Beside the core's functions, only operations that IEEE 754 fixes exactly are used. None sets errno.
#include <sage/math.h>

// Hidden, so that shared libraries keep the C library's. Weak, so that a game may still define its own.
#define REPLACEMENT __attribute__((weak, visibility("hidden")))

// Each defines the double and the float form of a function.
#define UNARY(name, body)              \
    REPLACEMENT double name(double x)  \
    {                                  \
        return body(x);                \
    }                                  \
    REPLACEMENT float name##f(float x) \
    {                                  \
        return (float)body((double)x); \
    }
#define BINARY(name, body)                        \
    REPLACEMENT double name(double x, double y)   \
    {                                             \
        return body(x, y);                        \
    }                                             \
    REPLACEMENT float name##f(float x, float y)   \
    {                                             \
        return (float)body((double)x, (double)y); \
    }

static const double LN_2 = 0.69314718055994530942, LN_10 = 2.30258509299404568402;
static const double ROOT_PI = 1.77245385090551602730;

// ---- Powers and logarithms ----

// Whole powers of whole numbers are exact, since games cast them to integers.
static double power(double base, double exponent)
{
    if (exponent >= 1 && exponent <= 64 && exponent == floor(exponent) && base == floor(base)) {
        double product = 1;
        for (int i = (int)exponent; i > 0; i--) product *= base;
        if (fabs(product) < 0x1p53) return product;
    }
    return exponent == 2 ? base * base : sage_pow(base, exponent);
}

static double two_to(double x)
{
    return fabs(x) < 1100 && x == floor(x) ? ldexp(1, (int)x) : sage_pow(2, x);
}

static double ten_to(double x)
{
    return power(10, x);
}

// This and the next are Kahan's: the rounding of `near` cancels out.
static double exp_minus_one(double x)
{
    const double near = sage_exp(x);
    if (near == 1) return x;
    return fabs(x) < 1 ? (near - 1) * (x / sage_log_e(near)) : near - 1;
}

static double log_one_plus(double x)
{
    const double near = 1 + x;
    if (near == 1 || x == INFINITY) return x;
    return sage_log_e(near) * (x / (near - 1));
}

static double log_two(double x)
{
    if (!(x > 0) || isinf(x)) return sage_log_e(x);
    int exponent;
    const double fraction = frexp(x, &exponent);
    return fraction < 0.75 ? exponent - 1 + sage_log_e(2 * fraction) / LN_2
                           : exponent + sage_log_e(fraction) / LN_2;
}

// Exact for a power of ten, since games count digits with it.
static double log_ten(double x)
{
    const double result = sage_log_e(x) / LN_10, whole = round(result);
    if (!isfinite(result) || fabs(result - whole) > 1e-12) return result;
    return (whole < 0 ? 1 / ten_to(-whole) : ten_to(whole)) == x ? whole : result;
}

static double cube_root(double x)
{
    if (x == 0 || !isfinite(x)) return x;
    const double near = copysign(sage_pow(fabs(x), 1.0 / 3), x), whole = round(near);
    return whole * whole * whole == x ? whole : near - (near - x / (near * near)) / 3;
}

static double hypotenuse(double x, double y)
{
    if (isinf(x) || isinf(y)) return INFINITY;
    const double most = sage_max(fabs(x), fabs(y));
    const double scale = most > 0x1p500 ? 0x1p-600 : most < 0x1p-400 ? 0x1p600 : 1;
    return sqrt((x * scale) * (x * scale) + (y * scale) * (y * scale)) / scale;
}

// C leaves open which of two zeros these give.
static double lesser(double x, double y)
{
    return isnan(y) || x < y || (x == y && signbit(x)) ? x : y;
}

static double greater(double x, double y)
{
    return isnan(y) || x > y || (x == y && !signbit(x)) ? x : y;
}

// ---- Angles ----

static double tangent(double x)
{
    return sage_sin(x) / sage_cos(x);
}

static double arc_sine(double x)
{
    return sage_atan2(x, sqrt((1 - x) * (1 + x)));
}

static double arc_cosine(double x)
{
    return sage_atan2(sqrt((1 - x) * (1 + x)), x);
}

static double arc_tangent(double x)
{
    return sage_atan2(x, 1);
}

// ---- Hyperbolic functions. Past FAR, e^-x no longer shows beside e^x. ----

enum { FAR = 20 };

// In two factors, since e^x overflows before its half does.
static double half_exp(double x)
{
    const double root = sage_exp(x / 2);
    return root / 2 * root;
}

static double hyperbolic_sine(double x)
{
    if (fabs(x) > FAR) return copysign(half_exp(fabs(x)), x);
    const double rise = exp_minus_one(fabs(x));
    return copysign((rise + rise / (rise + 1)) / 2, x);
}

static double hyperbolic_cosine(double x)
{
    return fabs(x) > FAR ? half_exp(fabs(x)) : (sage_exp(x) + sage_exp(-x)) / 2;
}

static double hyperbolic_tangent(double x)
{
    if (fabs(x) > FAR) return copysign(1, x);
    const double rise = exp_minus_one(2 * fabs(x));
    return copysign(rise / (rise + 2), x);
}

static double area_sine(double x)
{
    const double size = fabs(x);
    return copysign(
        size > 0x1p28 ? sage_log_e(size) + LN_2 : log_one_plus(size + x * x / (1 + sqrt(1 + x * x))), x);
}

static double area_cosine(double x)
{
    if (x < 1) return NAN;
    return x > 0x1p28 ? sage_log_e(x) + LN_2 : log_one_plus(x - 1 + sqrt((x - 1) * (x + 1)));
}

static double area_tangent(double x)
{
    return fabs(x) > 1 ? NAN : copysign(log_one_plus(2 * fabs(x) / (1 - fabs(x))) / 2, x);
}

// ---- The error and gamma functions ----

// A Taylor series, for x from -1 to 1.
static double error_near_zero(double x)
{
    double sum = 1;
    for (int n = 20; n > 0; n--) sum = 1 + sum * 2 * x * x / (2 * n + 1);
    return 2 / ROOT_PI * x * sum * sage_exp(-x * x);
}

// Laplace's continued fraction for 1 - erf(x), from 1 up.
static double error_tail(double x)
{
    double fraction = x;
    for (int n = 200; n > 0; n--) fraction = x + 0.5 * n / fraction;
    return sage_exp(-x * x) / (ROOT_PI * fraction);
}

static double error_function(double x)
{
    return fabs(x) < 1 ? error_near_zero(x) : copysign(1 - error_tail(fabs(x)), x);
}

static double error_complement(double x)
{
    return x < 1 ? 1 - error_function(x) : error_tail(x);
}

// sin(pi x), without the error that a large x would multiply.
static double sine_of_half_turns(double x)
{
    const double whole = round(x), sine = sage_sin(SAGE_PI * (x - whole));
    return fmod(whole, 2) == 0 ? sine : -sine;
}

// Stirling's series, after x has been raised to where that is accurate.
static double log_gamma(double x)
{
    if (!isfinite(x)) return fabs(x);
    if (x == 1 || x == 2) return 0;
    if (x <= 0) return sage_log_e(SAGE_PI) - sage_log_e(fabs(sine_of_half_turns(x))) - log_gamma(1 - x);
    double product = 1;
    while (x < 16) product *= x++;
    const double s = 1 / (x * x);
    const double series = (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / x;
    return (x - 0.5) * sage_log_e(x) - x + sage_log_e(2 * SAGE_PI) / 2 + series - sage_log_e(product);
}

static double true_gamma(double x)
{
    if (x == 0) return copysign(INFINITY, x);
    if (x < 0) return x == floor(x) ? NAN : SAGE_PI / (sine_of_half_turns(x) * true_gamma(1 - x));
    if (x < 1) return true_gamma(x + 1) / x;
    if (x != floor(x) || x > 171) return sage_exp(log_gamma(x));
    double factorial = 1;
    for (int n = (int)x - 1; n > 1; n--) factorial *= n;
    return factorial;
}

// ---- Under the C library's names. Game.cmake reads this list. ----

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
UNARY(sin, sage_sin)
UNARY(cos, sage_cos)
UNARY(tan, tangent)
UNARY(asin, arc_sine)
UNARY(acos, arc_cosine)
UNARY(atan, arc_tangent)
UNARY(sinh, hyperbolic_sine)
UNARY(cosh, hyperbolic_cosine)
UNARY(tanh, hyperbolic_tangent)
UNARY(asinh, area_sine)
UNARY(acosh, area_cosine)
UNARY(atanh, area_tangent)
UNARY(exp, sage_exp)
UNARY(exp2, two_to)
UNARY(exp10, ten_to)
UNARY(expm1, exp_minus_one)
UNARY(log, sage_log_e)
UNARY(log2, log_two)
UNARY(log10, log_ten)
UNARY(log1p, log_one_plus)
UNARY(cbrt, cube_root)
UNARY(erf, error_function)
UNARY(erfc, error_complement)
UNARY(lgamma, log_gamma)
UNARY(tgamma, true_gamma)
BINARY(atan2, sage_atan2)
BINARY(pow, power)
BINARY(hypot, hypotenuse)
BINARY(fmin, lesser)
BINARY(fmax, greater)

// gcc joins a sine and a cosine of one angle into a call of these.
REPLACEMENT void sincos(double x, double *sine, double *cosine)
{
    *sine = sage_sin(x);
    *cosine = sage_cos(x);
}

REPLACEMENT void sincosf(float x, float *sine, float *cosine)
{
    *sine = sage_sinf(x);
    *cosine = sage_cosf(x);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
