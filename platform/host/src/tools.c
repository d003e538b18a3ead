#include "tools.h"

#include <stdio.h>
#include <string.h>

#if SAGE_DEBUG_TOOLS

static sage_status outcome(const sg_tools *tools, sage_status status, sage_error *error)
{
    if (status) *error = *sage_debug_error(tools->debug);
    return status;
}

sage_status sg_tools_open(sg_tools *tools, sage_engine *engine, const sage_debug_desc *desc,
                          const sg_options *options, sage_error *error)
{
    *tools = (sg_tools){sage_debug_create(engine, desc, error), options->console};
    if (!tools->debug) return error->status;
    return options->trace_file ? outcome(tools, sage_debug_run(tools->debug, "trace start"), error) : SAGE_OK;
}

void sg_tools_close(sg_tools *tools)
{
    sage_debug_destroy(tools->debug);
}

// Up to the first semicolon that is not in double quotes.
static size_t command_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ';'); length++)
        quoted ^= text[length] == '"';
    return length;
}

sage_status sg_tools_after_frame(sg_tools *tools, const sage_engine *engine, sage_error *error)
{
    if (!tools->commands || !sage_engine_sim(engine)) return SAGE_OK;
    for (const char *rest = tools->commands; *rest; rest += *rest == ';') {
        char line[SAGE_MAX_CONSOLE_LINE + 2]; // one byte over, for the console to refuse
        const size_t length = command_length(rest);
        snprintf(line, sizeof line, "%.*s", (int)length, rest);
        rest += length;
        if (outcome(tools, sage_debug_run(tools->debug, line), error))
            return sage_error_set(error, error->status, "--console \"%.80s\": %s", line, error->message);
    }
    tools->commands = NULL;
    size_t count;
    const sage_debug_row *rows = sage_debug_rows(tools->debug, SAGE_PANEL_CONSOLE, &count);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%s%s%s\n", rows[i].label, *rows[i].label ? " " : "", rows[i].value);
    return SAGE_OK;
}

sage_status sg_tools_export_trace(sg_tools *tools, sage_writer *writer, sage_error *error)
{
    return outcome(tools, sage_debug_export_trace(tools->debug, writer), error);
}

#else

static sage_status left_out(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_UNSUPPORTED,
                          "--console and --trace need a build with the debug tools");
}

sage_status sg_tools_open(sg_tools *tools, sage_engine *engine, const sage_debug_desc *desc,
                          const sg_options *options, sage_error *error)
{
    (void)tools, (void)engine, (void)desc;
    return options->console || options->trace_file ? left_out(error) : SAGE_OK;
}

void sg_tools_close(sg_tools *tools)
{
    (void)tools;
}

sage_status sg_tools_after_frame(sg_tools *tools, const sage_engine *engine, sage_error *error)
{
    (void)tools, (void)engine, (void)error;
    return SAGE_OK;
}

sage_status sg_tools_export_trace(sg_tools *tools, sage_writer *writer, sage_error *error)
{
    (void)tools, (void)writer;
    return left_out(error);
}

#endif
