// C, because the C++ beside it is compiled for AVX2 and could not run to ask.
#include "physics/seam.h"

sage_status sg_seam_check_support(sage_error *error)
{
#if defined(__x86_64__) || defined(__i386__)
    if (!__builtin_cpu_supports("avx2"))
        return sage_error_set(
            error, SAGE_ERROR_UNSUPPORTED,
            "physics needs a processor with AVX2 (Intel since 2013, AMD since 2015), and this "
            "one lacks it; in a virtual machine, pass the host's processor through");
#else
    (void)error;
#endif
    return SAGE_OK;
}
