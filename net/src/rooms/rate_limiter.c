#include "rooms/rate_limiter.h"

#include <math.h>

#define BURST_SECONDS 4.0

bool sg_rate_limiter_take(sg_rate_limiter *limiter, uint64_t address, double burst, double now)
{
    // A new address replaces the one whose bucket is emptiest.
    struct sg_rate_bucket *bucket = limiter->buckets;
    for (size_t i = 0; i < SG_RATE_LIMITED_ADDRESSES && bucket->address != address; i++)
        if (limiter->buckets[i].address == address || limiter->buckets[i].drained_at < bucket->drained_at)
            bucket = &limiter->buckets[i];
    const double from = bucket->address == address ? fmax(bucket->drained_at, now) : now;
    if (from - now >= BURST_SECONDS) return false;
    *bucket = (struct sg_rate_bucket){address, from + BURST_SECONDS / burst};
    return true;
}
