// Trusted proxies, and the client behind them.
#include "access/parts.h"

typedef struct network {
    sg_ip ip;
    int bits; // of the 128
} network;

static bool read_network(sg_span item, network *found)
{
    const char *slash = memchr(item.text, '/', item.length);
    const size_t length = slash ? (size_t)(slash - item.text) : item.length;
    if (!sg_ip_parse(item.text, length, &found->ip)) return false;
    const int most = memchr(item.text, ':', length) ? 128 : 32;
    const int bits = slash ? sg_span_number((sg_span){slash + 1, item.length - length - 1}, most) : most;
    found->bits = 128 - most + bits;
    return bits >= 0;
}

static bool holds(const network *net, const sg_ip *ip)
{
    const size_t whole = (size_t)net->bits / 8;
    const int rest = net->bits % 8;
    if (sg_ip_is_v4(&net->ip) != sg_ip_is_v4(ip) || memcmp(net->ip.bytes, ip->bytes, whole) != 0)
        return false;
    return !rest || (net->ip.bytes[whole] ^ ip->bytes[whole]) >> (8 - rest) == 0;
}

sage_status sg_proxies_check(const char *proxies, sage_error *error)
{
    for (sg_span list = sg_span_of(proxies), item; sg_span_pop_item(&list, &item);) {
        if (read_network(item, &(network){0})) continue;
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "the trusted proxy \"%.*s\" is no address or network, such as 127.0.0.1, "
                              "10.0.0.0/8 or fd00::/8",
                              (int)(item.length < 100 ? item.length : 100), item.text);
    }
    return SAGE_OK;
}

bool sg_access_trusts(const sg_access *access, const sg_ip *peer)
{
    network net;
    for (sg_span list = sg_span_of(access->trusted_proxies), item; sg_span_pop_item(&list, &item);)
        if (read_network(item, &net) && holds(&net, peer)) return true;
    return false;
}

// Some proxies add the port.
static bool read_hop(sg_span item, sg_ip *ip)
{
    sg_span host;
    return sg_ip_parse(item.text, item.length, ip) ||
           (sg_span_split_port(item, &host, &(int){0}) && sg_ip_parse(host.text, host.length, ip));
}

// Each proxy appends the address that it heard from. Whatever stands before the last untrusted one is the
// client's own claim.
sg_ip sg_forwarded_client(const sg_access *access, const sg_upgrade_request *request)
{
    sg_ip client = request->peer;
    sg_span list = sg_span_of(request->forwarded_for), item;
    while (sg_access_trusts(access, &client) && sg_span_pop_item(&list, &item))
        if (!read_hop(item, &client)) break;
    return client;
}
