#include "harness/bench.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Counts its runs in strides, and reports the stride as its figure.
typedef struct Counter {
    uint64_t stride, total;
} Counter;

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)n;
    Counter *counter = bench_allocate(1, sizeof *counter);
    counter->stride = *(const uint64_t *)variant->config;
    return counter;
}

static void count(void *counter)
{
    ((Counter *)counter)->total += ((Counter *)counter)->stride;
}
static uint64_t total(void *counter)
{
    return ((Counter *)counter)->total;
}
static double stride(void *counter)
{
    return (double)((Counter *)counter)->stride;
}

#define COUNTER(label, role, step, ...)                                                             \
    {                                                                                               \
        label, role, &(const uint64_t){step}, .create = create, .checksum = total, .destroy = free, \
                                              __VA_ARGS__                                           \
    }

static void variants_run_equally_often(void **state)
{
    (void)state;
    const bench_row row = {"equal", "ns/item",
                           .variants = {COUNTER("ours", BENCH_SAGE, 1, .run = count),
                                        COUNTER("theirs", BENCH_PEER, 1, .run = count)}};
    bench_result result;
    assert_int_equal(bench_measure(&row, 10, 0, &result, NULL), SAGE_OK);
    assert_int_equal(result.variant_count, 2);
}

static void unequal_work_fails_naming_both_variants(void **state)
{
    (void)state;
    const bench_row row = {"unequal", "ns/item",
                           .variants = {COUNTER("ours", BENCH_SAGE, 1, .run = count),
                                        COUNTER("theirs", BENCH_PEER, 2, .run = count)}};
    bench_result result;
    sage_error error;
    assert_int_equal(bench_measure(&row, 10, 0, &result, &error), SAGE_ERROR_DIVERGED);
    assert_non_null(strstr(error.message, "'ours'"));
    assert_non_null(strstr(error.message, "'theirs'"));
}

static const bench_row two_peers = {"peers",
                                    "bytes/item",
                                    .target_kind = BENCH_TIMES_PEER,
                                    .target = 1.5,
                                    .target_size = 10,
                                    .variants = {COUNTER("ours", BENCH_SAGE, 40, .measure = stride),
                                                 COUNTER("slow", BENCH_PEER, 80, .measure = stride),
                                                 COUNTER("fast", BENCH_PEER, 20, .measure = stride)}};

static void a_target_is_judged_against_the_fastest_peer_at_its_own_size(void **state)
{
    (void)state;
    bench_row row = two_peers;
    bench_result result;
    assert_int_equal(bench_measure(&row, 10, 0, &result, NULL), SAGE_OK);
    assert_int_equal(bench_judge(&result), BENCH_MISSED);
    row.target = 2;
    assert_int_equal(bench_judge(&result), BENCH_MET);
    row.target_size = 20;
    assert_int_equal(bench_judge(&result), BENCH_UNJUDGED);
}

static void a_share_of_the_floor_is_a_least_figure(void **state)
{
    (void)state;
    bench_row row = two_peers;
    row.target_kind = BENCH_SHARE_OF_FLOOR;
    row.variants[1].role = BENCH_FLOOR;
    row.variants[2].name = NULL;
    bench_result result;
    assert_int_equal(bench_measure(&row, 10, 0, &result, NULL), SAGE_OK);
    row.target = 0.4;
    assert_int_equal(bench_judge(&result), BENCH_MET);
    row.target = 0.6;
    assert_int_equal(bench_judge(&result), BENCH_MISSED);
}

static void json_holds_figures_per_item_and_null_for_a_missing_role(void **state)
{
    (void)state;
    bench_result result;
    assert_int_equal(bench_measure(&two_peers, 10, 0, &result, NULL), SAGE_OK);
    assert_true(bench_write_json(&result, 1, "harness.json"));
    json_t *written = json_load_file("harness.json", 0, NULL);
    json_t *expected = json_loads("{\"rows\": [{\"name\": \"peers\", \"n\": 10, \"unit\": \"bytes/item\","
                                  "\"sage\": 4.0, \"peer\": 2.0, \"peer_name\": \"fast\", \"floor\": null,"
                                  "\"variants\": {\"ours\": 4.0, \"slow\": 8.0, \"fast\": 2.0},"
                                  "\"target\": 1.5, \"score\": 2.0, \"met\": false}]}",
                                  0, NULL);
    assert_true(json_equal(written, expected));
    json_decref(written);
    json_decref(expected);
    remove("harness.json");
}

static void quartiles_pair_each_turn_with_the_fastest_peers(void **state)
{
    (void)state;
    const bench_row row = {"turns", "ns/item",
                           .variants = {COUNTER("ours", BENCH_SAGE, 1, .run = count),
                                        COUNTER("slow", BENCH_PEER, 1, .run = count),
                                        COUNTER("fast", BENCH_PEER, 1, .run = count)}};
    bench_result result = {&row,
                           10,
                           3,
                           {2, 9, 1},
                           .turn_count = 5,
                           .turns = {{10, 2, 8, 3, 8}, {9, 9, 9, 9, 9}, {2, 2, 4, 1, 2}}};
    assert_true(bench_write_json(&result, 1, "quartiles.json"));
    json_t *written = json_load_file("quartiles.json", 0, NULL);
    double found[3];
    assert_int_equal(
        json_unpack(written, "{s:[{s:[fff]}]}", "rows", "quartiles", found, found + 1, found + 2), 0);
    assert_memory_equal(found, ((double[]){2, 3, 4}), sizeof found);
    json_decref(written);
    remove("quartiles.json");

    assert_int_equal(bench_measure(&row, 10, 0, &result, NULL), SAGE_OK);
    assert_true(bench_quartiles(&result, found));
    assert_true(found[0] > 0 && found[0] <= found[1] && found[1] <= found[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_run_equally_often),
        cmocka_unit_test(unequal_work_fails_naming_both_variants),
        cmocka_unit_test(a_target_is_judged_against_the_fastest_peer_at_its_own_size),
        cmocka_unit_test(a_share_of_the_floor_is_a_least_figure),
        cmocka_unit_test(json_holds_figures_per_item_and_null_for_a_missing_role),
        cmocka_unit_test(quartiles_pair_each_turn_with_the_fastest_peers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
