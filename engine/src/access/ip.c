// IP addresses of both versions, as one type.
#include "access/parts.h"

#include <arpa/inet.h>

enum { V4_START = 12 };

static const sg_ip v4_prefix = {{[10] = 0xFF, 0xFF}};

bool sg_ip_parse(const char *text, size_t length, sg_ip *ip)
{
    const size_t brackets = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    char copy[SG_IP_TEXT_SIZE] = "";
    if (length - 2 * brackets >= sizeof copy) return false;
    memcpy(copy, text + brackets, length - 2 * brackets);
    sg_ip found = v4_prefix;
    const bool v6 = brackets || strchr(copy, ':');
    if (inet_pton(v6 ? AF_INET6 : AF_INET, copy, found.bytes + (v6 ? 0 : V4_START)) != 1) return false;
    *ip = found;
    return true;
}

bool sg_ip_is_v4(const sg_ip *ip)
{
    return memcmp(ip->bytes, v4_prefix.bytes, V4_START) == 0;
}

void sg_ip_format(const sg_ip *ip, char text[SG_IP_TEXT_SIZE])
{
    const bool v4 = sg_ip_is_v4(ip);
    inet_ntop(v4 ? AF_INET : AF_INET6, ip->bytes + (v4 ? V4_START : 0), text, SG_IP_TEXT_SIZE);
}

bool sg_ip_is_loopback(const sg_ip *ip)
{
    static const sg_ip v6 = {{[15] = 1}};
    return sg_ip_is_v4(ip) ? ip->bytes[V4_START] == 127 : memcmp(ip, &v6, sizeof v6) == 0;
}

uint64_t sg_ip_limit_key(const sg_ip *ip)
{
    // The two kinds cannot clash, since 0:ffff::/32 is reserved.
    const uint8_t *bytes = ip->bytes + (sg_ip_is_v4(ip) ? 8 : 0);
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++) key = key << 8 | bytes[i];
    return key;
}

bool sg_host_is_loopback(const char *host, size_t length)
{
    const sg_span name = {host, length};
    sg_ip ip;
    if (sg_ip_parse(host, length, &ip)) return sg_ip_is_loopback(&ip);
    return sg_span_equal(name, sg_span_of("localhost")) || sg_span_ends_with(name, sg_span_of(".localhost"));
}
