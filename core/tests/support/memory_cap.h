// The system's own cap on this process, which binds every library and not only our allocator.
#ifndef SAGE_TEST_MEMORY_CAP_H
#define SAGE_TEST_MEMORY_CAP_H

#include <stddef.h>

// Lets the address space grow by this much from now on, and no more.
void test_cap_memory(size_t mebibytes);
void test_lift_memory_cap(void);

#endif
