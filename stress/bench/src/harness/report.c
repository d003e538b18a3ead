#include "harness/bench.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { DEFAULT_TARGET_SIZE = 100000 };

int bench_best(const bench_result *result, bench_role role)
{
    int best = -1;
    for (int i = 0; i < (int)result->variant_count; i++) {
        if (result->row->variants[i].role != role) continue;
        if (best < 0 || result->figures[i] < result->figures[best]) best = i;
    }
    return best;
}

// NaN if the role has no variant.
static double figure(const bench_result *result, bench_role role)
{
    int best = bench_best(result, role);
    return best < 0 ? NAN : result->figures[best];
}

static bench_role compared_with(const bench_result *result)
{
    bool floor = result->row->target_kind == BENCH_TIMES_FLOOR || bench_best(result, BENCH_PEER) < 0;
    return floor ? BENCH_FLOOR : BENCH_PEER;
}

double bench_score(const bench_result *result)
{
    double sage = figure(result, BENCH_SAGE);
    if (result->row->target_kind == BENCH_LINEAR) return sage / figure(result->first, BENCH_SAGE);
    return result->row->target_kind == BENCH_AT_MOST ? sage : sage / figure(result, compared_with(result));
}

bench_verdict bench_judge(const bench_result *result)
{
    const bench_row *row = result->row;
    size_t size = row->target_size ? row->target_size : DEFAULT_TARGET_SIZE;
    if (size == BENCH_EVERY_SIZE) size = result->n;
    if (row->target_kind == BENCH_NO_TARGET || result->n != size) return BENCH_UNJUDGED;
    if (row->target_kind == BENCH_LINEAR && !result->first) return BENCH_UNJUDGED;
    return bench_score(result) <= row->target ? BENCH_MET : BENCH_MISSED;
}

void bench_print_header(void)
{
    printf("%-20s %8s %-13s %9s %9s %9s  %-13s %-13s %s\n", "row", "n", "unit", "sage", "peer", "floor",
           "ratio", "target", "fastest peer");
}

void bench_print_result(const bench_result *result, bool every_variant)
{
    const bench_row *row = result->row;
    printf("%-20s %8zu %-13s", row->name, result->n, row->unit);
    for (bench_role role = 0; role < BENCH_ROLE_COUNT; role++) {
        if (bench_best(result, role) < 0)
            printf(" %9s", "-");
        else
            printf(" %9.3f", figure(result, role));
    }

    char ratio[32] = "", target[32] = "";
    bench_role other = compared_with(result);
    if (bench_best(result, other) >= 0)
        snprintf(ratio, sizeof ratio, "%.2f x %s", figure(result, BENCH_SAGE) / figure(result, other),
                 other == BENCH_PEER ? "peer" : "floor");
    if (row->target_kind == BENCH_LINEAR && result->first)
        snprintf(ratio, sizeof ratio, "%.2f x first", bench_score(result));
    bench_verdict verdict = bench_judge(result);
    if (verdict != BENCH_UNJUDGED)
        snprintf(target, sizeof target, "%g %s", row->target, verdict == BENCH_MET ? "met" : "MISSED");
    int peer = bench_best(result, BENCH_PEER);
    printf("  %-13s %-13s %s\n", ratio, target, peer < 0 ? "" : row->variants[peer].name);

    for (size_t i = 0; every_variant && i < result->variant_count; i++)
        printf("    %-39s %9.3f\n", row->variants[i].name, result->figures[i]);
    fflush(stdout);
}

static json_t *result_json(const bench_result *result)
{
    const bench_row *row = result->row;
    json_t *variants = json_object();
    for (size_t i = 0; i < result->variant_count; i++)
        json_object_set_new(variants, row->variants[i].name, json_real(result->figures[i]));

    // json_real gives NULL for NaN, which "o?" writes as null.
    int peer = bench_best(result, BENCH_PEER);
    json_t *json = json_pack(
        "{s:s, s:I, s:s, s:o?, s:o?, s:s?, s:o?, s:o}", "name", row->name, "n", (json_int_t)result->n, "unit",
        row->unit, "sage", json_real(figure(result, BENCH_SAGE)), "peer",
        json_real(figure(result, BENCH_PEER)), "peer_name", peer < 0 ? NULL : row->variants[peer].name,
        "floor", json_real(figure(result, BENCH_FLOOR)), "variants", variants);
    bench_verdict verdict = bench_judge(result);
    if (verdict != BENCH_UNJUDGED) {
        json_object_set_new(json, "target", json_real(row->target));
        json_object_set_new(json, "score", json_real(bench_score(result)));
        json_object_set_new(json, "met", json_boolean(verdict == BENCH_MET));
    }
    return json;
}

bool bench_write_json(const bench_result *results, size_t count, const char *path)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(rows, result_json(&results[i]));
    json_t *json = json_pack("{s:o}", "rows", rows);
    size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(5);
    int failed = path ? json_dump_file(json, path, flags) : json_dumpf(json, stdout, flags);
    if (!path) putchar('\n');
    json_decref(json);
    return !failed;
}
