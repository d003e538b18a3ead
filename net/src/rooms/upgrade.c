#include "rooms/upgrade.h"

#include <string.h>

typedef struct header_buffer {
    char text[SG_MAX_HEADERS_SIZE];
    size_t used;
    bool overflowed;
} header_buffer;

// The library joins a repeated header with commas.
static const char *copy_header(header_buffer *buffer, struct lws *socket, enum lws_token_indexes header)
{
    if (!lws_hdr_total_length(socket, header)) return NULL;
    char *copy = buffer->text + buffer->used;
    const size_t room = sizeof buffer->text - buffer->used;
    if (!room || lws_hdr_copy(socket, copy, (int)room, header) < 0) {
        buffer->overflowed = true;
        return NULL;
    }
    buffer->used += strlen(copy) + 1;
    return copy;
}

unsigned sg_rooms_screen_upgrade(sage_rooms *rooms, struct lws *socket, const sg_ip *peer,
                                 sg_upgrade *upgrade, sage_error *refusal)
{
    header_buffer buffer = {0};
    sg_upgrade_request request = {.peer = *peer};
    request.path = copy_header(&buffer, socket, WSI_TOKEN_GET_URI);
    request.host = copy_header(&buffer, socket, WSI_TOKEN_HOST);
    request.origin = copy_header(&buffer, socket, WSI_TOKEN_ORIGIN);
    request.forwarded_for = copy_header(&buffer, socket, WSI_TOKEN_X_FORWARDED_FOR);
    if (buffer.overflowed) {
        sage_error_set(refusal, SAGE_ERROR_LIMIT, "the headers are too long");
        return HTTP_STATUS_BAD_REQUEST;
    }
    if (sg_upgrade_read(&rooms->access, &request, upgrade, refusal)) {
        sg_rooms_note_refusal(rooms, &upgrade->client, SAGE_DROP_DENIED, refusal->message);
        return HTTP_STATUS_FORBIDDEN;
    }
    // A proxy then asks another server. A client that came straight here is told the reason after its hello.
    if (upgrade->proxied && upgrade->has_room && !sg_rooms_would_host(rooms, upgrade->room)) {
        sage_error_set(refusal, SAGE_ERROR_REFUSED, SG_DRAINING_MESSAGE);
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    }
    return 0;
}
