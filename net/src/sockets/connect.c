// From an address as typed to the endpoints to try.
#include "sockets/dial.h"

#include <sage/net.h>

#include <netdb.h>
#include <string.h>

static const struct addrinfo *next_of(const struct addrinfo *from, int family, bool same)
{
    while (from && (from->ai_family == family) != same) from = from->ai_next;
    return from;
}

// IPv6 and IPv4 take turns, from the one that the system prefers, since either may be broken.
static size_t list_endpoints(const struct addrinfo *found, uint16_t port, sg_endpoint *endpoints)
{
    const struct addrinfo *next[] = {found, next_of(found, found->ai_family, false)};
    size_t count = 0;
    for (size_t turn = 0; count < SG_MAX_ATTEMPTS && (next[0] || next[1]); turn = !turn) {
        if (!next[turn]) continue;
        endpoints[count] = sg_endpoint_from(next[turn]->ai_addr);
        endpoints[count++].port = port;
        next[turn] = next_of(next[turn]->ai_next, found->ai_family, turn == 0);
    }
    return count;
}

// Nobody can stand between two programs on one machine. The name counts too, since DNS can lie.
static bool stays_on_this_machine(const char *host, const sg_endpoint *endpoints, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!sg_ip_is_loopback(&endpoints[i].ip)) return false;
    return sg_host_is_loopback(host, strlen(host));
}

sage_status sage_net_connect(const char *address, const sage_allocator *allocator, sage_transport *transport,
                             sage_error *error)
{
    sg_url url;
    if (sg_url_parse(address, &url, error)) return SAGE_ERROR_INVALID;
    struct addrinfo *found = NULL;
    const int failure = getaddrinfo(url.host, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &found);
    if (failure)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "cannot find %s: %s", url.host,
                              gai_strerror(failure));
    sg_endpoint endpoints[SG_MAX_ATTEMPTS];
    const size_t count = list_endpoints(found, url.port, endpoints);
    freeaddrinfo(found);
    if (url.scheme == SG_SCHEME_UDP && url.proof == SG_PROOF_AUTHORITY &&
        stays_on_this_machine(url.host, endpoints, count))
        url.proof = SG_PROOF_NONE;
    return sg_dial_start(&url, endpoints, count, allocator ? *allocator : (sage_allocator){0}, transport,
                         error);
}
