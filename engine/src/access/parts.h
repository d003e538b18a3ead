// What the files of this folder share.
#ifndef SG_ACCESS_PARTS_H
#define SG_ACCESS_PARTS_H

#include <sage/internal/access.h>

#include <string.h>

// A piece of a longer text.
typedef struct sg_span {
    const char *text;
    size_t length;
} sg_span;

static inline sg_span sg_span_of(const char *text)
{
    return text ? (sg_span){text, strlen(text)} : (sg_span){"", 0};
}

// Takes the last item off a list whose items have commas or spaces between them. False if there is none.
bool sg_span_pop_item(sg_span *list, sg_span *item);
// These ignore ASCII case.
bool sg_span_equal(sg_span a, sg_span b);
bool sg_span_ends_with(sg_span span, sg_span end);
// Digits only. -1 if it is something else, or above `max`.
int sg_span_number(sg_span span, int max);
// Splits "host", "host:port" or "[v6]:port". The port is -1 if there is none.
bool sg_span_split_port(sg_span authority, sg_span *host, int *port);

sage_status sg_origins_check(const char *origins, sage_error *error);
bool sg_origin_is_allowed(const char *origins, const sg_upgrade_request *request);

sage_status sg_proxies_check(const char *proxies, sage_error *error);
sg_ip sg_forwarded_client(const sg_access *access, const sg_upgrade_request *request);

bool sg_room_from_path(const char *path, char room[SAGE_ROOM_NAME_SIZE]);

#endif
