#ifndef SG_HOST_REPORT_H
#define SG_HOST_REPORT_H

#include <sage/host.h>

// Gathers the run's outcome and prints it on standard output.
sage_status sg_report_print(const sage_program *program, sage_engine *engine, bool json, sage_error *error);

#endif
