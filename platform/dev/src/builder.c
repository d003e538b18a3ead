#include "system.h"

#include <sage/internal/builder.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PROBLEM_LINES = 8 };

typedef struct path {
    char text[SG_DEV_PATH_SIZE];
} path;

// A file of this process's own beside the library, since the game may be running twice.
static path scratch_file(const sg_builder *builder, const char *kind, unsigned number)
{
    path made;
    snprintf(made.text, sizeof made.text, "%s.%ld.%s%u", builder->project.library, sg_system_process_id(),
             kind, number);
    return made;
}

static sage_status copy_file(const char *from, const char *to, sage_error *error)
{
    FILE *in = fopen(from, "rb"), *out = in ? fopen(to, "wb") : NULL;
    bool good = out != NULL;
    char block[BUFSIZ];
    for (size_t got = sizeof block; good && got == sizeof block;) {
        got = fread(block, 1, sizeof block, in);
        good = !ferror(in) && fwrite(block, 1, got, out) == got;
    }
    if (out && fclose(out) != 0) good = false;
    if (!good) sage_error_set(error, SAGE_ERROR_IO, "cannot copy the game's code: %s", strerror(errno));
    if (in) fclose(in);
    return good ? SAGE_OK : SAGE_ERROR_IO;
}

static bool is_error(const char *line)
{
    return strstr(line, "error:") || strstr(line, "CMake Error") || strstr(line, "multiple definition");
}

// The build tool's own lines, which say nothing of the code.
static bool is_progress(const char *line)
{
    return *line == '[' || strncmp(line, "ninja: ", 7) == 0 || strncmp(line, "FAILED: ", 8) == 0;
}

// Prints what the compiler said, and after a failure keeps it from the first error on.
static void read_log(sg_builder *builder, bool failed)
{
    FILE *log = fopen(scratch_file(builder, "log", 0).text, "r");
    const size_t prefix = strlen(builder->project.sources);
    size_t length = 0;
    char line[2 * SG_DEV_PATH_SIZE];
    bool is_command = false;
    for (int kept = 0; log && fgets(line, sizeof line, log);) {
        const bool skip = is_command || (is_progress(line) && !is_error(line));
        is_command = strncmp(line, "FAILED: ", 8) == 0;
        if (skip) continue;
        fputs(line, stderr);
        if (!failed || (!kept && !is_error(line)) || kept++ >= MAX_PROBLEM_LINES) continue;
        const bool ours = strncmp(line, builder->project.sources, prefix) == 0 && line[prefix] == '/';
        snprintf(builder->problem + length, sizeof builder->problem - length, "%.300s",
                 ours ? line + prefix + 1 : line);
        length = strlen(builder->problem);
    }
    if (log) fclose(log);
    if (failed && !length)
        snprintf(builder->problem, sizeof builder->problem, "The build failed: see the terminal.");
}

static unsigned fail(sg_builder *builder, const sage_error *error)
{
    snprintf(builder->problem, sizeof builder->problem, "%s", error->message);
    fprintf(stderr, "dev: %s\n", error->message);
    return 0;
}

unsigned sg_builder_update(sg_builder *builder)
{
    const sg_project *project = &builder->project;
    sage_error error;
    if (builder->process && builder->wanted) {
        // Otherwise an object made from the file as it was would be newer than the edit, and pass for up to
        // date.
        sg_system_stop(builder->process);
        builder->process = 0;
    }
    if (!builder->process) {
        if (!builder->wanted) return 0;
        builder->wanted = false;
        const char *const command[] = {project->cmake, "--build",       project->build_folder,
                                       "--target",     project->target, NULL};
        builder->process = sg_system_spawn(command, scratch_file(builder, "log", 0).text, &error);
        return builder->process ? 0 : fail(builder, &error);
    }
    bool succeeded;
    if (!sg_system_has_ended(builder->process, &succeeded)) return 0;
    builder->process = 0;
    builder->problem[0] = '\0';
    read_log(builder, !succeeded);
    sg_file_info info;
    if (!succeeded || !sg_system_file_info(project->library, &info) || info.stamp == builder->stamp) return 0;
    if (copy_file(project->library, scratch_file(builder, "version", builder->versions + 1).text, &error))
        return fail(builder, &error);
    builder->stamp = info.stamp;
    return ++builder->versions;
}

unsigned sg_builder_build(sg_builder *builder)
{
    builder->wanted = true;
    unsigned version = sg_builder_update(builder);
    for (; builder->process; version = sg_builder_update(builder)) sg_system_sleep(0.01);
    return version;
}

sg_function *sg_builder_load(sg_builder *builder, unsigned version, const char *function, sage_error *error)
{
    // The system would hand back a library that it has loaded under this name before. The copy stays, for a
    // debugger to read.
    const path copy = scratch_file(builder, "load", ++builder->loads);
    if (copy_file(scratch_file(builder, "version", version).text, copy.text, error)) return NULL;
    return sg_system_load(copy.text, function, error);
}

void sg_builder_trace_crash(const sg_builder *builder, unsigned load, char *place, size_t size)
{
    const path trace = scratch_file(builder, "trace", 0);
    FILE *file = sg_system_describe_crash(scratch_file(builder, "load", load).text, trace.text)
                     ? fopen(trace.text, "r")
                     : NULL;
    char line[SG_DEV_PATH_SIZE];
    for (*place = '\0'; file && fgets(line, sizeof line, file);) {
        fprintf(stderr, "    in %s", line);
        const char *source = strstr(line, builder->project.sources);
        if (!source || *place) continue;
        source += strlen(builder->project.sources) + 1;
        const char *number = strrchr(source, ':');
        if (number)
            snprintf(place, size, " at %.*s", (int)(number - source) + (int)strcspn(number, " \n"), source);
    }
    if (file) fclose(file);
    remove(trace.text);
}

void sg_builder_close(sg_builder *builder)
{
    if (builder->process) sg_system_stop(builder->process);
    remove(scratch_file(builder, "log", 0).text);
    for (unsigned i = 1; i <= builder->versions; i++) remove(scratch_file(builder, "version", i).text);
    for (unsigned i = 1; i <= builder->loads; i++) remove(scratch_file(builder, "load", i).text);
}
