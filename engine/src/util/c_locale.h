// Keeps the program's locale out of the numbers that the C library reads and writes. It is not in the core,
// because ISO C has no locale for one thread.
#ifndef SG_C_LOCALE_H
#define SG_C_LOCALE_H

#include <locale.h>

// Returns the thread's locale, to give back. glibc and musl allocate nothing for "C", so it cannot fail.
static inline locale_t sg_enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void sg_leave_c_locale(locale_t before)
{
    const locale_t ours = uselocale(before);
    if (ours != before) freelocale(ours);
}

#endif
