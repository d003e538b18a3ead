#include "sockets/url.h"

#include <sage/net.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HTTPS_PORT 443

// Each reader returns what is wrong, or NULL.

static const char *read_scheme(char **text, sg_url *url)
{
    static const struct {
        const char *name;
        sg_scheme scheme;
    } schemes[] = {{"udp://", SG_SCHEME_UDP},
                   {"enet://", SG_SCHEME_UDP},
                   {"ws://", SG_SCHEME_WS},
                   {"wss://", SG_SCHEME_WSS}};
    for (size_t i = 0; i < SAGE_COUNT(schemes); i++) {
        if (strncasecmp(*text, schemes[i].name, strlen(schemes[i].name)) != 0) continue;
        url->scheme = schemes[i].scheme;
        *text += strlen(schemes[i].name);
        return NULL;
    }
    return strstr(*text, "://") ? "must start with udp://, ws://, wss:// or a host" : NULL;
}

// These two cut their part off the end of the text.
static const char *read_proof(char *text, sg_url *url)
{
    char *mark = strchr(text, '#');
    if (!mark) return NULL;
    *mark++ = '\0';
    if (url->scheme == SG_SCHEME_WS) return "has a \"#\", but ws:// verifies nothing: use wss://";
    url->proof = strcasecmp(mark, "unverified") == 0 ? SG_PROOF_NONE : SG_PROOF_FINGERPRINT;
    if (url->proof == SG_PROOF_NONE) return NULL;
    const size_t length = strspn(mark, "0123456789abcdefABCDEF");
    if (mark[length] || length != SG_FINGERPRINT_SIZE - 1)
        return "needs a fingerprint of 64 hex digits after \"#\", or \"unverified\"";
    for (size_t i = 0; i < length; i++) url->fingerprint[i] = (char)tolower((unsigned char)mark[i]);
    return NULL;
}

static const char *read_path(char *text, sg_url *url)
{
    char *query = text + strcspn(text, "?");
    snprintf(url->query, sizeof url->query, "%s", query);
    *query = '\0';
    char *path = text + strcspn(text, "/");
    while (query > path && query[-1] == '/') *--query = '\0';
    snprintf(url->path, sizeof url->path, "%s", path);
    *path = '\0';
    const bool any = *url->path || *url->query;
    return any && url->scheme == SG_SCHEME_UDP ? "has a path, which only ws:// and wss:// take" : NULL;
}

// An IPv6 address, maybe with a zone as in "fe80::1%eth0".
static bool is_ipv6(const char *text, size_t length)
{
    const char *zone = memchr(text, '%', length);
    return memchr(text, ':', length) && sg_ip_parse(text, zone ? (size_t)(zone - text) : length, &(sg_ip){0});
}

static const char *read_authority(const char *text, sg_url *url)
{
    const bool bracketed = *text == '[';
    const bool bare = !bracketed && strchr(text, ':') != strrchr(text, ':');
    const char *host = text + bracketed;
    const size_t length = strcspn(host, bracketed ? "]" : bare ? "" : ":");
    if ((bracketed && !host[length]) || ((bracketed || bare) && !is_ipv6(host, length)))
        return "must give an IPv6 address as [2001:db8::1] or [2001:db8::1]:7243";
    if (!length) return "names no host";
    snprintf(url->host, sizeof url->host, "%.*s", (int)length, host);
    snprintf(url->authority, sizeof url->authority, bare ? "[%.500s]" : "%s", text);

    const char *rest = host + length + bracketed;
    long port = url->scheme == SG_SCHEME_WSS ? HTTPS_PORT : SAGE_DEFAULT_PORT;
    char *end = "";
    if (*rest) port = rest[0] == ':' && isdigit((unsigned char)rest[1]) ? strtol(rest + 1, &end, 10) : 0;
    url->port = (uint16_t)port;
    return *end || port < 1 || port > UINT16_MAX ? "needs a port from 1 to 65535" : NULL;
}

static const char *read_url(const char *address, sg_url *url)
{
    char text[SG_URL_SIZE];
    size_t length = strlen(address);
    while (length && isspace((unsigned char)address[length - 1])) length--;
    if (length >= sizeof text) return "is too long";
    for (size_t i = 0; i < length; i++)
        if (address[i] <= ' ' || address[i] > '~') return "must be ASCII with no spaces";
    snprintf(text, sizeof text, "%.*s", (int)length, address);
    char *rest = text;
    const char *fault = read_scheme(&rest, url);
    if (!fault) fault = read_proof(rest, url);
    if (!fault) fault = read_path(rest, url);
    return fault ? fault : read_authority(rest, url);
}

sage_status sg_url_parse(const char *address, sg_url *url, sage_error *error)
{
    if (!address) address = "";
    while (isspace((unsigned char)*address)) address++;
    *url = (sg_url){0};
    const char *fault = read_url(address, url);
    if (!fault) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "the address \"%.200s\" %s", address, fault);
}
