#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

struct sage_report {
    json_t *object;
    sage_error error;
};

static void put(sage_report *report, const char *key, json_t *value)
{
    if (json_object_set_new(report->object, key, value) == 0 || report->error.status) return;
    sage_error_set(&report->error, SAGE_ERROR_INVALID, "the outcome's \"%s\" has no form in JSON",
                   key ? key : "");
}

void sage_report_bool(sage_report *report, const char *key, bool value)
{
    put(report, key, json_boolean(value));
}

void sage_report_int(sage_report *report, const char *key, int64_t value)
{
    put(report, key, json_integer(value));
}

void sage_report_number(sage_report *report, const char *key, double value)
{
    put(report, key, json_real(value));
}

void sage_report_text(sage_report *report, const char *key, const char *value)
{
    put(report, key, value ? json_string(value) : json_null());
}

void sage_report_vec3(sage_report *report, const char *key, sage_vec3 value)
{
    put(report, key, json_pack("[fff]", (double)value.x, (double)value.y, (double)value.z));
}

static void print_lines(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        printf("%s: %s", key, json_is_string(value) ? json_string_value(value) : "");
        if (!json_is_string(value)) json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        putchar('\n');
    }
}

sage_status sg_report_print(const sage_program *program, sage_engine *engine, bool json, sage_error *error)
{
    sage_report report = {.object = json_object()};
    if (!report.object) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the outcome");
    sage_sim *sim = sage_engine_sim(engine);
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, sim ? sage_sim_hash(sim) : 0);
    sage_report_int(&report, "ticks", sim ? (int64_t)sage_sim_tick(sim) : 0);
    sage_report_text(&report, "hash", hash);
    const sage_tape tape = sage_engine_tape(engine);
    if (tape.unverified) {
        sage_report_bool(&report, "unverified", true);
        sage_report_int(&report, "skipped", (int64_t)tape.skipped);
    }
    if (program->report) program->report(engine, sage_engine_user(engine), &report);

    if (!report.error.status && json) {
        json_dumpf(report.object, stdout, 0);
        putchar('\n');
    } else if (!report.error.status) {
        print_lines(report.object);
    }
    json_decref(report.object);
    if (fflush(stdout) != 0) {
        return sage_error_set(error, SAGE_ERROR_IO, "cannot print the outcome: %s", strerror(errno));
    }
    return report.error.status ? sage_error_set(error, report.error.status, "%s", report.error.message)
                               : SAGE_OK;
}
