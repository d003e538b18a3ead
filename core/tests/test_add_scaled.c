#include "testing.h"

#include <sage/core.h>

#include <string.h>

enum { MOST_STRUCTS = 83, MOST_FLOATS = 10 };

static void add_plainly(float *floats, size_t count, const sage_scaled_add *add)
{
    for (size_t s = 0; s < count; s++) {
        float *state = floats + s * add->stride / sizeof(float);
        for (size_t i = 0; i < add->size / sizeof(float); i++) {
            float *to = &state[add->to / sizeof(float) + i];
            *to += state[add->from / sizeof(float) + i] * add->scale;
            if (add->bounded) *to = sage_clampf(*to, add->low, add->high);
        }
    }
}

// Every kind of bit pattern turns up: integers, denormals, infinities and -0.
static float next_value(uint32_t *seed)
{
    *seed = *seed * 1664525U + 1013904223U;
    const float specials[] = {-0.0F, 0.0F, INFINITY, 1e-42F};
    return *seed >> 29 ? (float)(*seed >> 20 & 255) / 7 - 18 : specials[*seed >> 27];
}

static void compare_with_the_plain_loop(size_t count, const sage_scaled_add *add)
{
    // An exact allocation, so that the sanitizer sees any load past either end.
    const size_t floats = count * add->stride / sizeof(float);
    float *actual = sage_allocate(NULL, floats, sizeof(float));
    float expected[MOST_STRUCTS * MOST_FLOATS];
    uint32_t seed = (uint32_t)(count + add->stride);
    for (size_t i = 0; i < floats; i++) actual[i] = expected[i] = next_value(&seed);
    add_plainly(expected, count, add);
    sage_add_scaled(actual, count, add);
    assert_int_equal(memcmp(actual, expected, floats * sizeof(float)), 0);
    sage_free(NULL, actual);
}

static void every_layout_gives_the_bits_of_the_plain_loop(void **unused)
{
    (void)unused;
    const size_t counts[] = {0, 1, 17, 33, 40, 41, MOST_STRUCTS};
    for (size_t stride = 4; stride <= MOST_FLOATS * sizeof(float); stride += 4)
        for (size_t size = 4; size <= 16; size += 4)
            for (size_t to = 0; to + size <= stride; to += 4)
                for (size_t from = 0; from + size <= stride; from += 4)
                    for (size_t i = 0; i < 2 * SAGE_COUNT(counts); i++)
                        compare_with_the_plain_loop(
                            counts[i / 2], &(sage_scaled_add){stride, to, from, size, 0.3F, i % 2, -5, 9});
}

static void the_macros_touch_only_the_named_field(void **unused)
{
    (void)unused;
    typedef struct {
        sage_vec2 position, velocity;
        int32_t count;
        float heat, cooling;
    } Ember;
    Ember embers[50];
    for (int i = 0; i < 50; i++) embers[i] = (Ember){{1, 2}, {4, -4}, i, (float)i, -20};
    SAGE_ADD_SCALED(embers, 50, Ember, position, velocity, 0.5F);
    SAGE_ADD_SCALED_WITHIN(embers, 50, Ember, heat, cooling, 0.5F, 0, 30);
    for (int i = 0; i < 50; i++) {
        const Ember expected = {{3, 0}, {4, -4}, i, sage_clampf((float)i - 10, 0, 30), -20};
        assert_memory_equal(&embers[i], &expected, sizeof expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_bits_of_the_plain_loop),
        cmocka_unit_test(the_macros_touch_only_the_named_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
