#include "harness/bench.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (row->target_kind == BENCH_SHARE_OF_FLOOR)
        return bench_score(result) >= row->target ? BENCH_MET : BENCH_MISSED;
    return bench_score(result) <= row->target ? BENCH_MET : BENCH_MISSED;
}

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// Sorts the values, and interpolates between the two nearest.
static double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place, above = (size_t)ceil(place);
    return values[below] + (values[above] - values[below]) * (place - (double)below);
}

// The turns of the role's fastest variant, or NULL if it has none.
static const double *turns_of(const bench_result *result, bench_role role)
{
    const int best = bench_best(result, role);
    return best >= 0 && result->turn_count && result->row->variants[best].run ? result->turns[best] : NULL;
}

bool bench_quartiles(const bench_result *result, double quartiles[3])
{
    const bool linear = result->row->target_kind == BENCH_LINEAR && result->first;
    const double *ours = turns_of(result, BENCH_SAGE);
    const double *theirs =
        linear ? turns_of(result->first, BENCH_SAGE) : turns_of(result, compared_with(result));
    if (!ours || !theirs) return false;
    double values[BENCH_MAX_TURNS], median = 0;
    if (linear) { // the two sizes do not take turns with each other
        memcpy(values, theirs, sizeof values);
        median = quantile(values, result->first->turn_count, 0.5);
    }
    for (size_t i = 0; i < result->turn_count; i++) values[i] = ours[i] / (linear ? median : theirs[i]);
    for (int i = 0; i < 3; i++) quartiles[i] = quantile(values, result->turn_count, (i + 1) / 4.0);
    return true;
}

void bench_print_header(void)
{
    printf("%-20s %8s %-13s %9s %9s %9s  %-13s %-11s %-13s %s\n", "row", "n", "unit", "sage", "peer", "floor",
           "ratio", "quartiles", "target", "fastest peer");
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

    char ratio[32] = "", spread[32] = "", target[32] = "";
    bench_role other = compared_with(result);
    if (bench_best(result, other) >= 0)
        snprintf(ratio, sizeof ratio, "%.2f x %s", figure(result, BENCH_SAGE) / figure(result, other),
                 other == BENCH_PEER ? "peer" : "floor");
    if (row->target_kind == BENCH_LINEAR && result->first)
        snprintf(ratio, sizeof ratio, "%.2f x first", bench_score(result));
    double quartiles[3];
    if (bench_quartiles(result, quartiles))
        snprintf(spread, sizeof spread, "%.2f-%.2f", quartiles[0], quartiles[2]);
    bench_verdict verdict = bench_judge(result);
    if (verdict != BENCH_UNJUDGED)
        snprintf(target, sizeof target, "%g %s", row->target, verdict == BENCH_MET ? "met" : "MISSED");
    int peer = bench_best(result, BENCH_PEER);
    printf("  %-13s %-11s %-13s %s\n", ratio, spread, target, peer < 0 ? "" : row->variants[peer].name);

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
    double quartiles[3];
    if (bench_quartiles(result, quartiles))
        json_object_set_new(json, "quartiles", json_pack("[fff]", quartiles[0], quartiles[1], quartiles[2]));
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
