// What a server decides about a connection before its first message: whose it is, whether its page may
// connect, and which room it is for. Nothing here has a socket or a clock, so any server can use it.
#ifndef SG_INTERNAL_ACCESS_H
#define SG_INTERNAL_ACCESS_H

#include <sage/internal/base.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// ---- Addresses ----

// Bytes, with the terminator.
#define SG_IP_TEXT_SIZE 46

// An IPv6 address, or an IPv4 one as ::ffff:a.b.c.d.
typedef struct sg_ip {
    uint8_t bytes[16];
} sg_ip;

// Reads "192.0.2.1", "2001:db8::1" or "[2001:db8::1]". `text` needs no terminator.
SG_SHARED bool sg_ip_parse(const char *text, size_t length, sg_ip *ip);
SG_SHARED void sg_ip_format(const sg_ip *ip, char text[SG_IP_TEXT_SIZE]);
SG_SHARED bool sg_ip_is_v4(const sg_ip *ip);
SG_SHARED bool sg_ip_is_loopback(const sg_ip *ip);
// What limits count by: an IPv4 address, or the first 64 bits of an IPv6 one, since a household has them all.
SG_SHARED uint64_t sg_ip_limit_key(const sg_ip *ip);
// Whether it is "localhost", a name under that, or a loopback address.
SG_SHARED bool sg_host_is_loopback(const char *host, size_t length);

// ---- The room in a WebSocket's path ----

#define SG_ROOM_PATH_SIZE (8 + 3 * SAGE_ROOM_NAME_SIZE)

// Writes "/rooms/NAME", which ends a WebSocket's path. Each byte but a letter, a digit, "-" and "_" becomes
// "~" and two hex digits. So a name has one spelling, and no browser or proxy rewrites it.
SG_SHARED void sg_room_path(const char *room, char path[SG_ROOM_PATH_SIZE]);

// ---- A request for a WebSocket ----

// Each is a list with commas between its items, or NULL.
typedef struct sg_access {
    const char *origins;         // "https://example.com", "example.com", "https://*.example.com" or "*"
    const char *trusted_proxies; // "192.0.2.1", "10.0.0.0/8" or "fd00::/8"
} sg_access;

// Fails with INVALID, naming the item. The calls below pass over such an item.
SG_SHARED sage_status sg_access_check(const sg_access *access, sage_error *error);
SG_SHARED bool sg_access_trusts(const sg_access *access, const sg_ip *peer);

// A header that is missing is NULL, and one that is repeated is joined with commas.
typedef struct sg_upgrade_request {
    sg_ip peer; // the socket's other end
    const char *path, *host, *origin, *forwarded_for;
} sg_upgrade_request;

typedef struct sg_upgrade {
    sg_ip client;
    bool proxied;  // the peer is a trusted proxy
    bool has_room; // the path names one, as sg_room_path spells it
    char room[SAGE_ROOM_NAME_SIZE];
} sg_upgrade;

// Fills in `upgrade` in any case. Fails with REFUSED for the origin, which calls for a 403.
SG_SHARED sage_status sg_upgrade_read(const sg_access *access, const sg_upgrade_request *request,
                                      sg_upgrade *upgrade, sage_error *error);
// A proxy routes by the path, so a hello for another room could open that room on a second server. Fails
// with INVALID for such a hello.
SG_SHARED sage_status sg_upgrade_check_room(const sg_upgrade *upgrade, const char *room, sage_error *error);

// ---- Limits on connections ----

// How many addresses' rates are remembered at once.
#define SG_RATE_LIMITED_ADDRESSES 1024

// It has no lock. `now` is in seconds, from any steady clock.
typedef struct sg_limiter sg_limiter;

// NULL if out of memory.
SG_SHARED sg_limiter *sg_limiter_create(const sage_allocator *allocator, uint32_t max_connections,
                                        uint32_t max_per_address);
SG_SHARED void sg_limiter_destroy(sg_limiter *limiter);
// Each handshake costs a signature, even one that ends in a refusal. Past a rate, none should be begun.
SG_SHARED bool sg_limiter_allow_handshake(sg_limiter *limiter, const sg_ip *peer, double now);
// Counts a connection, or gives the reason and a message to refuse it with.
SG_SHARED sage_drop_reason sg_limiter_add(sg_limiter *limiter, const sg_ip *client, double now,
                                          const char **message);
// For one that was counted, once its socket has closed.
SG_SHARED void sg_limiter_remove(sg_limiter *limiter, const sg_ip *client);
SG_SHARED uint32_t sg_limiter_count(const sg_limiter *limiter);
SG_SHARED uint32_t sg_limiter_max_per_address(const sg_limiter *limiter);

SAGE_END_DECLS

#endif
