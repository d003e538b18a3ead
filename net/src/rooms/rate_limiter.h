// How often one address may do something.
#ifndef SG_NET_RATE_LIMITER_H
#define SG_NET_RATE_LIMITER_H

#include <sage/base.h>

// How many addresses are remembered at once.
#define SG_RATE_LIMITED_ADDRESSES 1024

// A leaky bucket for each address. Each use delays `drained_at`, and the address is refused while that is too
// far ahead. It starts from all zero.
typedef struct sg_rate_limiter {
    struct sg_rate_bucket {
        uint64_t address;
        double drained_at;
    } buckets[SG_RATE_LIMITED_ADDRESSES];
} sg_rate_limiter;

// An address gets `burst` uses at once, and as many again every four seconds. False past that.
bool sg_rate_limiter_take(sg_rate_limiter *limiter, uint64_t address, double burst, double now);

#endif
