// The host with no screen.
#include <sage/internal/screen.h>

int sage_headless_main(const sage_program *program, int argc, char **argv)
{
    return sg_host_main(program, NULL, argc, argv);
}
