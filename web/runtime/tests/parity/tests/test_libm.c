// What a game built by sage_add_game gets from <math.h>. The long double functions are still the C library's,
// and stand for the true values.
#include "suite.h"

#include <sage/math.h>

#include <float.h>

static void check(const char *name, double x, double actual, long double truth, double ulps)
{
    const double expected = (double)truth;
    if (isnan(expected) ? isnan(actual) : actual == expected && !signbit(actual) == !signbit(expected))
        return;
    if (isfinite(expected) && expected != 0 &&
        fabs(actual - expected) <= ulps * DBL_EPSILON * sage_max(fabs(expected), DBL_MIN))
        return;
    fail_msg("%s(%.17g) is %.17g, and should be %.17g", name, x, actual, expected);
}
#define CHECK(name, x, ulps) check(#name, x, name(x), name##l(x), ulps)

static void check_at(double x)
{
    CHECK(tan, x, 2), CHECK(asin, x, 2), CHECK(acos, x, 2), CHECK(atan, x, 1);
    CHECK(sinh, x, 3), CHECK(cosh, x, 3), CHECK(tanh, x, 3);
    CHECK(asinh, x, 3), CHECK(acosh, x, 3), CHECK(atanh, x, 3);
    CHECK(exp2, x, 1), CHECK(expm1, x, 2), CHECK(log2, x, 2), CHECK(log10, x, 2), CHECK(log1p, x, 2);
    CHECK(cbrt, x, 1), CHECK(erf, x, 4);
    check("hypot", x, hypot(x, 0.75 * x), hypotl(x, 0.75 * x), 2);
    if (fabs(x) > 20 && isfinite(x)) return;
    CHECK(erfc, x, 200), CHECK(tgamma, x, 100);
    // Near its zeros only the absolute error is small.
    check("lgamma", x, 64 + lgamma(x), 64 + lgammal(x), 4);
}

TEST(each_function_is_accurate_and_knows_its_special_values)
{
    const double special[] = {0, 1, 2, 1e-300, 1e-9, 709, 710.2, 1e18, 1e300, INFINITY, NAN};
    for (size_t i = 0; i < SAGE_COUNT(special); i++) check_at(special[i]), check_at(-special[i]);
    for (int i = -3000; i <= 3000; i++) check_at(i * 0.000337), check_at(i * 0.0113);
}

TEST(whole_results_are_exact)
{
    double power = 1;
    for (int n = 1; n <= 15; n++) {
        power *= 10;
        assert_true(pow(10, n) == power && log10(power) == n && log10(1 / power) == -n);
        assert_true(log2(exp2(n)) == n && log2f(exp2f((float)-n)) == (float)-n && cbrt(n * n * n) == n);
        assert_true(hypot(3 * n, 4 * n) == 5 * n && tgamma(n + 1) == n * tgamma(n));
    }
}

TEST(the_bits_are_the_cores)
{
    for (int i = 1; i < 20000; i++) {
        const double y = i * 0.0137;
        const float x = (float)y;
        assert_true(sinf(x) == sage_sinf(x) && cosf(x) == sage_cosf(x) && sin(y) == sage_sin(y));
        assert_true(atan2f(x, 3) == sage_atan2f(x, 3) && powf(x, 1.7F) == sage_powf(x, 1.7F));
        assert_true(exp(y) == sage_exp(y) && log(y) == sage_log_e(y));
    }
    assert_true(signbit(fmin(0.0, -0.0)) && signbit(fmin(-0.0, 0.0)) && fmin(NAN, 1) == 1);
    assert_true(!signbit(fmax(0.0, -0.0)) && !signbit(fmax(-0.0, 0.0)) && fmax(1, NAN) == 1);
}

int main(void)
{
    return suite_run();
}
