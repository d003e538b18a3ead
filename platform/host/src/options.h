// The standard flags.
#ifndef SG_HOST_OPTIONS_H
#define SG_HOST_OPTIONS_H

#include <sage/host.h>
#include <sage/internal/screen.h>

typedef struct sg_options {
    bool help, headless, json, check_determinism, replay;
    const char *replay_file, *record_file, *screenshot, *fallback_screenshot, *data_folder;
    const char *console, *trace_file;
    double fps;      // zero if not given
    uint32_t frames; // zero if not given
    sage_log_level log_level;
    sg_screen_desc screen;
} sg_options;

// Also fills in the game's own flags, and prints the help if it is asked for. Fails with INVALID for a wrong
// call.
sage_status sg_options_parse(sg_options *options, const sage_program *program, const char *name,
                             bool has_screen, int argc, char **argv, sage_error *error);

#endif
