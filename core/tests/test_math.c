#include <sage/math.h>

#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { SAMPLES = 40000 };

static uint64_t next_bits(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}

static double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)(next_bits(seed) >> 11) * 0x1p-53;
}

// Any finite double, with all exponents equally likely.
static double any_double(uint64_t *seed)
{
    uint64_t bits = next_bits(seed);
    double value;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 1;
}

// Within one unit in the last place of a long double reference. Zeros, infinities and NaN match exactly.
static void expect_close(const char *function, double a, double b, double got, long double exact)
{
    double rounded = (double)exact;
    double unit =
        fabs(rounded) < DBL_MIN ? DBL_TRUE_MIN : ldexp(1, ilogb(isfinite(rounded) ? rounded : 1) - 52);
    bool close = isnan(rounded) ? isnan(got)
                 : exact == 0 || isinf(rounded)
                     ? memcmp(&got, &rounded, sizeof got) == 0
                     : fabsl(got - exact) < unit && !signbit(got) == !signbit(rounded);
    if (!close) fail_msg("%s(%a, %a) is %a, not %La", function, a, b, got, exact);
}

static void check_angle(double x)
{
    expect_close("sin", x, 0, sage_sin(x), sinl(x));
    expect_close("cos", x, 0, sage_cos(x), cosl(x));
}

static void check_exp(double x)
{
    expect_close("exp", x, 0, sage_exp(x), expl(x));
}
static void check_log(double x)
{
    expect_close("log", x, 0, sage_log_e(x), logl(x));
}
static void check_atan2(double y, double x)
{
    expect_close("atan2", y, x, sage_atan2(y, x), atan2l(y, x));
}
static void check_pow(double x, double y)
{
    expect_close("pow", x, y, sage_pow(x, y), powl(x, y));
}

static void sine_and_cosine_are_accurate_at_any_size(void **state)
{
    (void)state;
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (int i = 0; i < SAMPLES; i++) {
        check_angle(between(&seed, -7, 7));
        check_angle(between(&seed, -0x1p21, 0x1p21));
        check_angle(any_double(&seed));
    }
}

static void sine_and_cosine_are_accurate_beside_their_zeros(void **state)
{
    (void)state;
    for (int turns = 1; turns < 1000000; turns += 29) check_angle((double)(turns * acosl(0)));
    check_angle(ldexp(6381956970095103, 797)); // the double nearest to a multiple of pi/2
}

static void atan2_is_accurate_in_every_quadrant(void **state)
{
    (void)state;
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (int i = 0; i < SAMPLES; i++) {
        double y = between(&seed, -1, 1), x = between(&seed, -1, 1), scale = any_double(&seed);
        check_atan2(y, x);
        check_atan2(y * scale, x * scale);
        check_atan2(any_double(&seed), scale);
    }
}

static void exp_and_log_are_accurate_over_their_whole_range(void **state)
{
    (void)state;
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (int i = 0; i < SAMPLES; i++) {
        check_exp(between(&seed, -760, 760));
        check_exp(between(&seed, -2, 2));
        check_log(any_double(&seed));
        check_log(between(&seed, 0.5, 2));
        check_log(between(&seed, 1 - 1e-9, 1 + 1e-9));
    }
}

static void pow_is_accurate_up_to_overflow(void **state)
{
    (void)state;
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (int i = 0; i < SAMPLES; i++) {
        double near_one = between(&seed, 0.5, 2), any = fabs(any_double(&seed));
        check_pow(near_one, between(&seed, -750, 750) / log(near_one));
        check_pow(any, between(&seed, -750, 750) / log(any));
        check_pow(-10 * near_one, floor(between(&seed, -50, 50)));
    }
}

static void pow_is_exact_when_the_answer_is_a_double(void **state)
{
    (void)state;
    for (int base = 2; base <= 100; base++) {
        int64_t power = base;
        for (int exponent = 1; power < INT64_C(1) << 53; exponent++, power *= base)
            assert_true(sage_pow(base, exponent) == (double)power);
        assert_true(sage_pow(base * base, 0.5) == base);
    }
    for (int exponent = -1074; exponent <= 1023; exponent++)
        assert_true(sage_pow(2, exponent) == ldexp(1, exponent));
}

static void special_values_follow_the_c_standard(void **state)
{
    (void)state;
    const double magnitudes[] = {0,      DBL_TRUE_MIN, DBL_MIN, 0.5,     1 - 0x1p-53, 1,     1 + 0x1p-52,
                                 2,      2.5,          3,       709.78,  709.79,      745.1, 0x1p53 - 1,
                                 0x1p53, 0x1p64,       1e300,   DBL_MAX, INFINITY,    NAN};
    for (size_t i = 0; i < 2 * SAGE_COUNT(magnitudes); i++) {
        double a = i % 2 ? -magnitudes[i / 2] : magnitudes[i / 2];
        check_angle(a);
        check_exp(a);
        check_log(a);
        for (size_t j = 0; j < 2 * SAGE_COUNT(magnitudes); j++) {
            double b = j % 2 ? -magnitudes[j / 2] : magnitudes[j / 2];
            check_atan2(a, b);
            check_pow(a, b);
        }
    }
}

static void float_functions_round_to_the_nearest_float(void **state)
{
    (void)state;
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (int i = 0; i < SAMPLES; i++) {
        float a = (float)between(&seed, -110, 110), b = (float)between(&seed, 0, 4);
        assert_true(sage_sinf(a) == (float)sinl(a));
        assert_true(sage_cosf(a) == (float)cosl(a));
        assert_true(sage_atan2f(a, b) == (float)atan2l(a, b));
        assert_true(sage_expf(a) == (float)expl(a));
        assert_true(sage_log_ef(b) == (float)logl(b));
        assert_true(sage_powf(b, a) == (float)powl(b, a));
    }
}

static void conversions_truncate_saturate_and_zero_nan(void **state)
{
    (void)state;
    const struct {
        double value;
        int32_t i32;
        uint32_t u32;
        int64_t i64;
    } cases[] = {
        {1.9, 1, 1, 1},
        {-1.9, -1, 0, -1},
        {NAN, 0, 0, 0},
        {0x1p31, INT32_MAX, 0x80000000, 0x80000000},
        {-0x1p31 - 1, INT32_MIN, 0, -2147483649},
        {0x1p32, INT32_MAX, UINT32_MAX, 0x100000000},
        {0x1p63 - 1024, INT32_MAX, UINT32_MAX, INT64_MAX - 1023},
        {0x1p63, INT32_MAX, UINT32_MAX, INT64_MAX},
        {INFINITY, INT32_MAX, UINT32_MAX, INT64_MAX},
        {-INFINITY, INT32_MIN, 0, INT64_MIN},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_int_equal(sage_to_i32(cases[i].value), cases[i].i32);
        assert_int_equal(sage_to_u32(cases[i].value), cases[i].u32);
        assert_int_equal(sage_to_i64(cases[i].value), cases[i].i64);
    }
}

static void min_and_max_answer_the_second_on_a_tie_or_nan(void **state)
{
    (void)state;
    assert_true(sage_minf(1, 2) == 1 && sage_maxf(2, 1) == 2 && sage_min(1, 2) == 1 && sage_max(2, 1) == 2);
    assert_true(sage_minf(NAN, 2) == 2 && sage_maxf(NAN, 2) == 2 && isnan(sage_min(2, NAN)));
    assert_true(signbit(sage_min(0.0, -0.0)) && signbit(sage_max(0.0, -0.0)));
}

static void expect_vector(sage_vec3 got, float x, float y, float z)
{
    if (!(sage_vec3_distance(got, sage_vec3_make(x, y, z)) < 2e-6F))
        fail_msg("(%g, %g, %g) is not (%g, %g, %g)", got.x, got.y, got.z, x, y, z);
}

static const sage_vec3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1}, ZERO = {0, 0, 0};
static const float QUARTER = SAGE_PI_F / 2;

static void normalize_handles_zero_tiny_and_huge_vectors(void **state)
{
    (void)state;
    expect_vector(sage_vec3_normalize(ZERO), 0, 0, 0);
    expect_vector(sage_vec3_normalize(sage_vec3_make(3e-30F, 0, -4e-30F)), 0.6F, 0, -0.8F);
    expect_vector(sage_vec3_normalize(sage_vec3_make(0, 3e30F, 4e30F)), 0, 0.6F, 0.8F);
    assert_true(sage_quat_normalize((sage_quat){0}).w == 1);
    sage_quat q = sage_quat_normalize((sage_quat){1, -2, 2, 4});
    assert_true(q.x == 0.2F && q.y == -0.4F && q.z == 0.4F && q.w == 0.8F);
}

static void move_toward_stops_exactly_on_the_target(void **state)
{
    (void)state;
    const sage_vec3 to = {4, 4.1F, 0};
    expect_vector(sage_vec3_move_toward(X, sage_vec3_make(4, 4, 0), 2.5F), 2.5F, 2, 0);
    sage_vec3 arrived = sage_vec3_move_toward(X, to, 6), stayed = sage_vec3_move_toward(to, to, 0);
    assert_memory_equal(&arrived, &to, sizeof to);
    assert_memory_equal(&stayed, &to, sizeof to);
}

static void any_nan_or_infinite_component_is_not_finite(void **state)
{
    (void)state;
    assert_true(sage_vec3_is_finite(sage_vec3_make(FLT_MAX, FLT_MAX, 0)));
    assert_true(sage_quat_is_finite(sage_quat_identity()));
    for (int i = 0; i < 8; i++) {
        float c[4] = {0};
        c[i % 4] = i < 4 ? NAN : -INFINITY;
        assert_false(sage_quat_is_finite((sage_quat){c[0], c[1], c[2], c[3]}));
        assert_int_equal(sage_vec3_is_finite(sage_vec3_make(c[0], c[1], c[2])), i % 4 == 3);
    }
}

static void rotations_are_right_handed(void **state)
{
    (void)state;
    expect_vector(sage_quat_rotate(sage_quat_from_axis_angle(sage_vec3_scale(Z, 5), QUARTER), X), 0, 1, 0);
    expect_vector(sage_quat_rotate(sage_quat_from_axis_angle(X, QUARTER), Y), 0, 0, 1);
    expect_vector(sage_vec3_add_scaled(Y, sage_quat_forward(sage_quat_from_axis_angle(Y, QUARTER)), 3), -3, 1,
                  0);
    expect_vector(sage_quat_rotate(sage_quat_from_axis_angle(Y, QUARTER), Z), 1, 0, 0);
    assert_true(sage_quat_from_axis_angle(ZERO, 1).w == 1);
}

static void products_rotate_by_the_second_factor_first(void **state)
{
    (void)state;
    const sage_vec3 v = {0.3F, -0.5F, 0.7F};
    sage_quat a = sage_quat_from_axis_angle(sage_vec3_make(1, 2, 3), 0.7F);
    sage_quat b = sage_quat_from_axis_angle(sage_vec3_make(-3, 1, 2), 2.1F);
    sage_vec3 both = sage_quat_rotate(a, sage_quat_rotate(b, v));
    expect_vector(sage_quat_rotate(sage_quat_mul(a, b), v), both.x, both.y, both.z);
    expect_vector(sage_quat_rotate(sage_quat_inverse(a), sage_quat_rotate(a, v)), v.x, v.y, v.z);
}

static void euler_angles_roll_then_pitch_then_yaw(void **state)
{
    (void)state;
    sage_vec3 v = sage_quat_rotate(sage_quat_from_axis_angle(Z, 0.3F), X);
    v = sage_quat_rotate(sage_quat_from_axis_angle(X, 0.8F), v);
    v = sage_quat_rotate(sage_quat_from_axis_angle(Y, 1.9F), v);
    expect_vector(sage_quat_rotate(sage_quat_from_euler(1.9F, 0.8F, 0.3F), X), v.x, v.y, v.z);
}

static void slerp_turns_the_short_way_at_constant_speed(void **state)
{
    (void)state;
    sage_quat from = sage_quat_from_axis_angle(Z, 0.5F), to = sage_quat_from_axis_angle(Z, 4.5F);
    for (int i = 0; i <= 10; i++) {
        float t = (float)i / 10, angle = 0.5F + t * (4 - 2 * SAGE_PI_F);
        expect_vector(sage_quat_rotate(sage_quat_slerp(from, to, t), X), cosf(angle), sinf(angle), 0);
    }
    expect_vector(sage_quat_rotate(sage_quat_slerp(from, from, 0.3F), X), cosf(0.5F), sinf(0.5F), 0);
    sage_quat slight = sage_quat_slerp(sage_quat_identity(), sage_quat_from_axis_angle(Z, 1e-4F), 0.5F);
    expect_vector(sage_quat_rotate(slight, X), 1, 5e-5F, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sine_and_cosine_are_accurate_at_any_size),
        cmocka_unit_test(sine_and_cosine_are_accurate_beside_their_zeros),
        cmocka_unit_test(atan2_is_accurate_in_every_quadrant),
        cmocka_unit_test(exp_and_log_are_accurate_over_their_whole_range),
        cmocka_unit_test(pow_is_accurate_up_to_overflow),
        cmocka_unit_test(pow_is_exact_when_the_answer_is_a_double),
        cmocka_unit_test(special_values_follow_the_c_standard),
        cmocka_unit_test(float_functions_round_to_the_nearest_float),
        cmocka_unit_test(conversions_truncate_saturate_and_zero_nan),
        cmocka_unit_test(min_and_max_answer_the_second_on_a_tie_or_nan),
        cmocka_unit_test(normalize_handles_zero_tiny_and_huge_vectors),
        cmocka_unit_test(move_toward_stops_exactly_on_the_target),
        cmocka_unit_test(any_nan_or_infinite_component_is_not_finite),
        cmocka_unit_test(rotations_are_right_handed),
        cmocka_unit_test(products_rotate_by_the_second_factor_first),
        cmocka_unit_test(euler_angles_roll_then_pitch_then_yaw),
        cmocka_unit_test(slerp_turns_the_short_way_at_constant_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
