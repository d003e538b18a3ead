#include "session/wire.h"

#include <sage/internal/lobby.h>

#include <inttypes.h>
#include <string.h>

enum { MAGIC_SIZE = 4, GOODBYE_COPIES = 4 };

static void *never_grow(void *user, void *block, size_t size)
{
    (void)user;
    (void)block;
    (void)size;
    return NULL;
}

sage_writer *sg_packet_open(sg_packet *packet)
{
    packet->out = (sage_writer){
        .allocator = {never_grow, NULL}, .data = packet->bytes, .capacity = sizeof packet->bytes};
    return &packet->out;
}

sage_writer *sg_packet_begin(sg_packet *packet, sg_message kind)
{
    sage_write_u8(sg_packet_open(packet), (uint8_t)kind);
    return &packet->out;
}

bool sg_packet_keep(sg_packet *packet, size_t size)
{
    if (!packet->out.failed) return true;
    packet->out.failed = false;
    packet->out.size = size;
    return false;
}

uint64_t sg_read_within(sage_reader *reader, uint64_t low, uint64_t high)
{
    const uint64_t value = sage_read_varint(reader);
    if (value < low || value > high) reader->failed = true;
    return reader->failed ? low : value;
}

static bool is_control(char letter)
{
    return (unsigned char)letter < ' ' || letter == '\x7F';
}

bool sg_is_plain_text(const char *text)
{
    while (*text && !is_control(*text)) text++;
    return !*text;
}

void sg_read_text(sage_reader *reader, char *text, size_t size)
{
    const char *found = sage_read_string(reader);
    const size_t length = strlen(found);
    memset(text, 0, size);
    if (length < size && sg_is_plain_text(found))
        memcpy(text, found, length + 1);
    else
        reader->failed = true;
}

void sg_hello_write(sg_packet *packet, const sage_hello *hello)
{
    sage_writer *out = sg_packet_begin(packet, SG_HELLO);
    sage_write_bytes(out, "SAGE", MAGIC_SIZE);
    sage_write_u8(out, SG_PROTOCOL_VERSION);
    sage_write_varint(out, SAGE_REVISION);
    sage_write_u64(out, hello->fingerprint);
    sage_write_u64(out, hello->identity);
    sage_write_u64(out, hello->ticket);
    sage_write_u8(out, (hello->rejoining ? SG_HELLO_REJOINING : 0) |
                           (hello->shared_identity ? SG_HELLO_SHARED_IDENTITY : 0));
    sage_write_string(out, hello->room);
    sage_write_string(out, hello->name);
    sage_write_string(out, hello->token);
    sage_write_string(out, hello->level);
    sage_write_string(out, hello->options);
}

sage_status sg_hello_read(const void *bytes, size_t size, sage_hello *hello, sage_error *error)
{
    sage_reader in = {.data = bytes, .size = size};
    const uint8_t kind = sage_read_u8(&in);
    const void *magic = sage_read_bytes(&in, MAGIC_SIZE);
    const uint8_t version = sage_read_u8(&in);
    if (in.failed || kind != SG_HELLO || memcmp(magic, "SAGE", MAGIC_SIZE) != 0)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the message is not a client's hello");
    const uint64_t revision = version == 1 ? 1 : sage_read_varint(&in);
    if (!in.failed && revision != SAGE_REVISION)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the client has revision %" PRIu64 " of the engine's rules, and the server %d",
                              revision, SAGE_REVISION);
    if (version != SG_PROTOCOL_VERSION)
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "the client speaks protocol %u, and the server %d",
                              version, SG_PROTOCOL_VERSION);
    sage_hello found;
    found.fingerprint = sage_read_u64(&in);
    found.identity = sage_read_u64(&in);
    found.ticket = sage_read_u64(&in);
    const uint8_t flags = sage_read_u8(&in);
    found.rejoining = flags & SG_HELLO_REJOINING;
    found.shared_identity = flags & SG_HELLO_SHARED_IDENTITY;
    sg_read_text(&in, found.room, sizeof found.room);
    sg_read_text(&in, found.name, sizeof found.name);
    sg_read_text(&in, found.token, sizeof found.token);
    sg_read_text(&in, found.level, sizeof found.level);
    sg_read_text(&in, found.options, sizeof found.options);
    if (!sg_read_whole(&in))
        return sage_error_set(error, SAGE_ERROR_CORRUPT,
                              "the hello is cut short, or one of its strings is too long or not text");
    *hello = found;
    return SAGE_OK;
}

void sg_write_text(sage_writer *writer, const char *text, size_t size)
{
    size_t length = strlen(text);
    if (length >= size) {
        length = size - 1;
        while (length && ((unsigned char)text[length] & 0xC0) == 0x80) length--;
    }
    for (size_t i = 0; i < length; i++) sage_write_u8(writer, is_control(text[i]) ? ' ' : (uint8_t)text[i]);
    sage_write_u8(writer, 0);
}

void sg_say_goodbye(sage_transport transport, sage_drop_reason reason, const char *message, bool match_over)
{
    sg_packet packet;
    sage_writer *out = sg_packet_begin(&packet, SG_GOODBYE);
    sage_write_varint(out, (uint64_t)reason);
    sg_write_text(out, message ? message : "", SAGE_DROP_MESSAGE_SIZE);
    if (match_over) sage_write_u8(out, 1);
    // Nobody will be here to resend it.
    for (int i = 0; i < GOODBYE_COPIES; i++) transport.send(transport.user, out->data, out->size);
    transport.close(transport.user);
}

void sg_transport_refuse(sage_transport transport, sage_drop_reason reason, const char *message)
{
    sg_say_goodbye(transport, reason, message, false);
}

void sg_transport_ask_to_wait(sage_transport transport)
{
    transport.send(transport.user, &(uint8_t){SG_WAIT}, 1);
}

sage_status sg_transport_check(sage_transport transport, sage_error *error)
{
    if (transport.send && transport.receive && transport.close) return SAGE_OK;
    if (transport.close) transport.close(transport.user);
    return sage_error_set(error, SAGE_ERROR_INVALID, "a transport needs send, receive and close");
}
