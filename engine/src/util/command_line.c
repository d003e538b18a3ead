#include <sage/internal/command_line.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const sage_flag *find_flag(const sage_flag *const *tables, const char *argument)
{
    if (strncmp(argument, "--", 2) != 0) return NULL;
    const size_t length = strcspn(argument + 2, "=");
    for (; *tables; tables++) {
        for (const sage_flag *flag = *tables; flag->name; flag++)
            if (strlen(flag->name) == length && strncmp(flag->name, argument + 2, length) == 0) return flag;
    }
    return NULL;
}

static sage_status read_number(const sage_flag *flag, const char *text, sage_error *error)
{
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < flag->min || number > flag->max)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "--%s takes a whole number from %u to %u, not \"%s\"", flag->name, flag->min,
                              flag->max, text);
    *flag->number = (uint32_t)number;
    return SAGE_OK;
}

// Takes a flag's value from after its "=", or from the next argument.
static sage_status take(const sage_flag *flag, int argc, char **argv, int *at, sage_error *error)
{
    const char *equals = strchr(argv[*at], '=');
    if (flag->given) *flag->given = true;
    if (!flag->value && !flag->number)
        return equals ? sage_error_set(error, SAGE_ERROR_INVALID, "--%s takes no value", flag->name)
                      : SAGE_OK;
    const bool follows = !equals && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0;
    if (!equals && !follows && flag->value_name && flag->value_name[0] == '[') return SAGE_OK;
    const char *value = equals ? equals + 1 : follows ? argv[++*at] : "";
    if (!*value) return sage_error_set(error, SAGE_ERROR_INVALID, "--%s needs a value", flag->name);
    if (flag->value) *flag->value = value;
    return flag->number ? read_number(flag, value, error) : SAGE_OK;
}

sage_status sg_flags_parse(const sage_flag *const *tables, int argc, char **argv, bool *help,
                           sage_error *error)
{
    for (int at = 1; at < argc; at++) {
        *help = strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0;
        if (*help) break;
        const sage_flag *flag = find_flag(tables, argv[at]);
        if (!flag)
            return sage_error_set(error, SAGE_ERROR_INVALID, "unknown %s \"%s\"",
                                  argv[at][0] == '-' ? "option" : "argument", argv[at]);
        if (take(flag, argc, argv, &at, error)) return SAGE_ERROR_INVALID;
    }
    return SAGE_OK;
}

static void print_flag(const sage_flag *flag)
{
    const char *usual = flag->number ? "N" : flag->value ? "TEXT" : "";
    char call[2 * SAGE_NAME_SIZE];
    snprintf(call, sizeof call, "--%s %s", flag->name, flag->value_name ? flag->value_name : usual);
    printf("  %-27s %s\n", call, flag->help ? flag->help : "");
}

void sg_flags_print_help(const sage_flag *const *tables, const char *name, const char *summary)
{
    printf("usage: %s [options]\n\n", name);
    if (summary) printf("%s\n\n", summary);
    for (; *tables; tables++)
        for (const sage_flag *flag = *tables; flag->name; flag++) print_flag(flag);
    print_flag(&(sage_flag){.name = "help", .help = "print this and exit"});
}

sage_status sg_flag_read_log_level(const char *text, sage_log_level *level, sage_error *error)
{
    static const char *const words[] = {"debug", "info", "warning", "error", "none"};
    if (!text) return SAGE_OK;
    for (uint32_t i = 0; i < SAGE_COUNT(words); i++) {
        if (strcmp(text, words[i]) != 0) continue;
        *level = (sage_log_level)(SAGE_LOG_DEBUG + i);
        return SAGE_OK;
    }
    return sage_error_set(error, SAGE_ERROR_INVALID, "--log takes " SG_LOG_LEVELS ", not \"%s\"", text);
}
