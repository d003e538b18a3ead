// Failures of calls and of frames.
#include "state/engine.h"

#include <stdarg.h>

sage_status sg_engine_raise(sage_engine *engine, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&engine->error, status, format, arguments);
    va_end(arguments);
    sage_log(&engine->app.logger, SAGE_LOG_ERROR, status, "%s", engine->error.message);
    return status;
}

sage_status sg_engine_adopt(sage_engine *engine, const sage_error *error)
{
    engine->error = *error;
    return error->status;
}

void sg_engine_note(sage_engine *engine, const sage_error *error)
{
    if (!engine->frame_error.status) engine->frame_error = *error;
}

void sg_engine_note_fault(sage_engine *engine, const sage_error *error)
{
    sg_engine_note(engine, error);
    if (!engine->fault.status) engine->fault = *error;
}

void sg_engine_note_outcome(sage_engine *engine, sage_status status, const sage_error *cause)
{
    size_t count;
    const sage_failure *failures = sage_bus_failures(engine->bus, &count);
    for (size_t i = 0; i < count; i++) {
        const sage_failure *failure = &failures[i];
        const bool diverged = failure->status == SAGE_ERROR_DIVERGED;
        if (i && !diverged) continue;
        sage_error error;
        const char *who = diverged ? NULL : failure->subscriber;
        sage_error_set(&error, failure->status, "%s%s%s", who ? who : "", who ? ": " : "", failure->message);
        (diverged ? sg_engine_note_fault : sg_engine_note)(engine, &error);
    }
    if (status && !count) sg_engine_note(engine, cause);
}

const sage_error *sage_engine_error(const sage_engine *engine)
{
    return &engine->error;
}

const sage_error *sage_engine_fault(const sage_engine *engine)
{
    return engine->fault.status ? &engine->fault : NULL;
}
