// Reads an address as people type it, and picks the transport.
#include "sockets/udp.h"
#include "sockets/websocket.h"

#include <sage/net.h>

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ADDRESS_SIZE 512

static sage_status resolve(const char *name, char dotted[INET_ADDRSTRLEN], sage_error *error)
{
    struct addrinfo *found = NULL;
    const int failure = getaddrinfo(name, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
    if (failure)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "cannot find %s: %s", name, gai_strerror(failure));
    inet_ntop(AF_INET, &((struct sockaddr_in *)found->ai_addr)->sin_addr, dotted, INET_ADDRSTRLEN);
    freeaddrinfo(found);
    return SAGE_OK;
}

static bool skip_scheme(char **text, const char *scheme)
{
    if (strncasecmp(*text, scheme, strlen(scheme)) != 0) return false;
    *text += strlen(scheme);
    return true;
}

static sage_status refuse(const char *address, const char *cause, sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_INVALID, "the address \"%.200s\" %s", address, cause);
}

sage_status sage_net_connect(const char *address, const sage_allocator *allocator, sage_transport *transport,
                             sage_error *error)
{
    char text[ADDRESS_SIZE];
    if (!address) address = "";
    while (isspace((unsigned char)*address)) address++;
    size_t length = strlen(address);
    while (length && isspace((unsigned char)address[length - 1])) length--;
    if (length >= sizeof text) return refuse(address, "is too long", error);
    snprintf(text, sizeof text, "%.*s", (int)length, address);
    for (const char *at = text; *at; at++)
        if (!isgraph((unsigned char)*at)) return refuse(address, "must be ASCII with no spaces", error);

    char *rest = text;
    const bool websocket = skip_scheme(&rest, "ws://");
    if (!websocket) skip_scheme(&rest, "enet://");
    if (strstr(rest, "://")) return refuse(address, "must start with enet://, ws:// or a host", error);
    const char *path = strchr(rest, '/') ? strchr(rest, '/') : "/";
    if (!websocket && path[1]) return refuse(address, "has a path, which only ws:// takes", error);

    char authority[ADDRESS_SIZE];
    char name[ADDRESS_SIZE];
    snprintf(authority, sizeof authority, "%.*s", (int)strcspn(rest, "/"), rest);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, ":/"), rest);
    const char *colon = strchr(authority, ':');
    if (colon != strrchr(authority, ':')) return refuse(address, "must be IPv4 or a name", error);
    if (!*name) return refuse(address, "names no host", error);
    char *end = "";
    const long port = colon ? strtol(colon + 1, &end, 10) : SAGE_DEFAULT_PORT;
    if (*end || port < 1 || port > UINT16_MAX) return refuse(address, "needs a port from 1 to 65535", error);

    char host[INET_ADDRSTRLEN];
    if (resolve(name, host, error)) return SAGE_ERROR_NOT_FOUND;
    const sage_allocator memory = allocator ? *allocator : (sage_allocator){0};
    if (websocket)
        return sg_websocket_connect(host, (uint16_t)port, authority, path, memory, transport, error);
    return sg_udp_connect(host, (uint16_t)port, memory, transport, error);
}
