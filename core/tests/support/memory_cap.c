#include "memory_cap.h"

#include "testing.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void set_cap(rlim_t bytes)
{
    struct rlimit cap;
    assert_int_equal(getrlimit(RLIMIT_AS, &cap), 0);
    cap.rlim_cur = bytes < cap.rlim_max ? bytes : cap.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_AS, &cap), 0);
}

void test_cap_memory(size_t mebibytes)
{
    char pages[64];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(pages, sizeof pages, file));
    fclose(file);
    const size_t room = mebibytes << 20;
    set_cap(strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) + room);
    // A system that ignored the cap would pass every test.
    assert_ptr_equal(mmap(NULL, 2 * room, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), MAP_FAILED);
}

void test_lift_memory_cap(void)
{
    set_cap(RLIM_INFINITY);
}
