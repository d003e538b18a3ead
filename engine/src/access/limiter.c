// How many connections a server and each address have, and how often an address makes one.
#include <sage/internal/access.h>

#include <math.h>

// An address may connect max_per_address times at once, and as often again in this many seconds.
#define BURST_SECONDS 4.0
// A low max_per_address does not slow an address down.
#define LEAST_BURST 64.0

// A leaky bucket. Each use delays `drained_at`, and the address is refused while that is too far ahead.
typedef struct bucket {
    uint64_t address;
    double drained_at;
} bucket;

struct sg_limiter {
    sage_allocator allocator;
    uint32_t max_connections, max_per_address;
    bucket connects[SG_RATE_LIMITED_ADDRESSES], handshakes[SG_RATE_LIMITED_ADDRESSES];
    uint32_t count;
    uint64_t addresses[];
};

sg_limiter *sg_limiter_create(const sage_allocator *allocator, uint32_t max_connections,
                              uint32_t max_per_address)
{
    sg_limiter *limiter = sage_allocate(allocator, 1, sizeof *limiter + max_connections * sizeof(uint64_t));
    if (!limiter) return NULL;
    if (allocator) limiter->allocator = *allocator;
    limiter->max_connections = max_connections;
    limiter->max_per_address = max_per_address;
    return limiter;
}

void sg_limiter_destroy(sg_limiter *limiter)
{
    if (!limiter) return;
    const sage_allocator allocator = limiter->allocator;
    sage_free(&allocator, limiter);
}

static bool take(bucket *buckets, uint64_t address, double burst, double now)
{
    // A new address replaces the one whose bucket is emptiest.
    bucket *own = buckets;
    for (size_t i = 0; i < SG_RATE_LIMITED_ADDRESSES && own->address != address; i++)
        if (buckets[i].address == address || buckets[i].drained_at < own->drained_at) own = &buckets[i];
    const double from = own->address == address ? fmax(own->drained_at, now) : now;
    if (from - now >= BURST_SECONDS) return false;
    *own = (bucket){address, from + BURST_SECONDS / burst};
    return true;
}

static double burst_of(const sg_limiter *limiter)
{
    return fmax(limiter->max_per_address, LEAST_BURST);
}

bool sg_limiter_allow_handshake(sg_limiter *limiter, const sg_ip *peer, double now)
{
    // Twice the connections, so that a client that is somewhat too eager is told so.
    return take(limiter->handshakes, sg_ip_limit_key(peer), 2 * burst_of(limiter), now);
}

sage_drop_reason sg_limiter_add(sg_limiter *limiter, const sg_ip *client, double now, const char **message)
{
    const uint64_t address = sg_ip_limit_key(client);
    *message = "this address connects too often";
    if (!take(limiter->connects, address, burst_of(limiter), now)) return SAGE_DROP_FLOODING;
    *message = "the server is full";
    if (limiter->count == limiter->max_connections) return SAGE_DROP_FULL;
    uint32_t same_address = 0;
    for (uint32_t i = 0; i < limiter->count; i++) same_address += limiter->addresses[i] == address;
    *message = "too many connections come from this address";
    if (same_address >= limiter->max_per_address) return SAGE_DROP_FULL;
    limiter->addresses[limiter->count++] = address;
    *message = NULL;
    return SAGE_DROP_NONE;
}

void sg_limiter_remove(sg_limiter *limiter, const sg_ip *client)
{
    const uint64_t address = sg_ip_limit_key(client);
    uint32_t index = 0;
    while (limiter->addresses[index] != address) index++;
    limiter->addresses[index] = limiter->addresses[--limiter->count];
}

uint32_t sg_limiter_count(const sg_limiter *limiter)
{
    return limiter->count;
}

uint32_t sg_limiter_max_per_address(const sg_limiter *limiter)
{
    return limiter->max_per_address;
}
