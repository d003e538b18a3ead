// C, because the C++ beside it is compiled for AVX2 and could not run to ask.
#include "physics/seam.h"

bool sg_seam_is_loading(void)
{
    return false;
}

#if defined(__x86_64__) && defined(__GLIBC__)

#include <stdio.h>
#include <sys/platform/x86.h>
#include <unistd.h>

sage_status sg_seam_check_support(sage_error *error)
{
    if (CPU_FEATURE_ACTIVE(AVX2)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_UNSUPPORTED,
                          "Jolt Physics needs a processor with AVX2, and this one lacks it; "
                          "in a virtual machine, pass the host's processor through");
}

// libJolt's initializers use AVX2 too, and would kill the program before main with no word of why.
static void check_before_libraries_start(int argc, char **argv, char **environment)
{
    (void)environment;
    sage_error error;
    if (sg_seam_check_support(&error) == SAGE_OK) return;
    dprintf(STDERR_FILENO, "%s: %s\n", argc ? argv[0] : "sage", error.message);
    _exit(1);
}

// Only a program can have the list that runs before them. The shared library is linked to start first.
#if defined(__PIE__) || !defined(__PIC__)
#define EARLY_LIST ".preinit_array"
#else
#define EARLY_LIST ".init_array"
#endif
__attribute__((used,
               section(EARLY_LIST))) static void (*const early_check)(int, char **,
                                                                      char **) = check_before_libraries_start;

#else

sage_status sg_seam_check_support(sage_error *error)
{
    (void)error;
    return SAGE_OK;
}

#endif
