// What a server or a client reads before a session does: addresses, a WebSocket's request, and datagrams.
#include "dtls_pair.h"
#include "fuzz.h"

static void seed_text(const char *text)
{
    sage_writer bytes = {0};
    sage_write_bytes(&bytes, text, strlen(text));
    fuzz_seed(&bytes);
}

// A block of just its size, so that a read past the end shows. End it with free.
static char *terminated(const uint8_t *bytes, size_t size)
{
    char *text = calloc(size + 1, 1);
    assert_non_null(text);
    return memcpy(text, bytes, size);
}

// ---- An address ----

static void seed_addresses(void)
{
    seed_text(" play.example:7243#0123456789abcdef0123456789abcdef0123456789abcdef0123456789ABCDEF\n");
    seed_text("wss://[2001:db8::1]:443/game/?v=2#unverified");
    seed_text("udp://fe80::1%eth0");
}

static void run_address(const uint8_t *bytes, size_t size)
{
    char *text = terminated(bytes, size);
    sg_url url;
    sage_error error;
    if (sg_url_parse(text, &url, &error)) {
        fuzz_refused(&error);
    } else {
        assert_true(*url.host && url.port && strstr(url.authority, url.host));
        // Only the address itself can waive the proof, and nothing in it can start a header.
        assert_true((url.proof == SG_PROOF_AUTHORITY) == !strchr(text, '#'));
        assert_true(!strpbrk(url.authority, " \r\n") && !strpbrk(url.path, " \r\n") &&
                    !strpbrk(url.query, " \r\n"));
    }
    free(text);
}

// ---- A request for a WebSocket: a line for each of these ----

enum { ORIGINS, PROXIES, PEER, PATH, HOST, ORIGIN, FORWARDED_FOR, LINE_COUNT };

static void seed_upgrades(void)
{
    seed_text(
        "https://*.example:8443, null\n10.0.0.0/9,fd00::/8\n10.0.0.1\n/game/rooms/a~2F?b\nplay.example:1\n"
        "https://a.example:8443\n192.0.2.1, [2001:db8::1]:5, fd00::2");
    seed_text("*\n\n::1\n/rooms/\n[::1]:7243\nhttp://[::1]");
}

static void run_upgrade(const uint8_t *bytes, size_t size)
{
    char *lines[LINE_COUNT] = {0};
    for (size_t i = 0, at = 0; i < LINE_COUNT && at < size; i++) {
        const uint8_t *end = memchr(bytes + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - bytes) - at : size - at;
        lines[i] = terminated(bytes + at, length);
        at += length + 1;
    }
    const sg_access access = {lines[ORIGINS], lines[PROXIES]};
    sg_upgrade_request request = {.path = lines[PATH],
                                  .host = lines[HOST],
                                  .origin = lines[ORIGIN],
                                  .forwarded_for = lines[FORWARDED_FOR]};
    if (lines[PEER]) sg_ip_parse(lines[PEER], strlen(lines[PEER]), &request.peer);
    sg_upgrade upgrade;
    sage_error error;
    if (sg_access_check(&access, &error)) fuzz_refused(&error);
    if (sg_upgrade_read(&access, &request, &upgrade, &error)) fuzz_refused(&error);
    if (!upgrade.proxied) assert_memory_equal(&upgrade.client, &request.peer, sizeof(sg_ip));
    if (upgrade.has_room) {
        char spelled[SG_ROOM_PATH_SIZE];
        sg_room_path(upgrade.room, spelled);
        assert_true(request.path && strstr(request.path, spelled));
    }
    for (size_t i = 0; i < LINE_COUNT; i++) free(lines[i]);
}

// ---- Datagrams, each after a two-byte length ----

// What both ends of another connection said.
static void seed_datagrams(void)
{
    dtls_pair *pair = dtls_pair_create();
    sage_writer script = {0};
    uint8_t datagram[SG_DTLS_BUFFER_SIZE];
    for (int turn = 0; turn < 10; turn++) {
        sg_dtls_write(turn % 2 ? &pair->server : &pair->client, "message", 7);
        for (size_t size;
             (size = dtls_pair_take(turn % 2 ? &pair->to_client : &pair->to_server, datagram));) {
            sage_write_u8(&script, (uint8_t)size);
            sage_write_u8(&script, (uint8_t)(size >> 8));
            sage_write_bytes(&script, datagram, size);
            dtls_pair_give(pair, turn % 2 ? &pair->client : &pair->server, datagram, size);
        }
    }
    dtls_pair_destroy(pair);
    fuzz_seed(&script);
}

// Whatever is forged, nothing of it arrives, and the connection goes on.
static void run_datagrams(const uint8_t *bytes, size_t size)
{
    // One serves all inputs, since a handshake takes a hundred times as long as the rest.
    static dtls_pair *pair;
    if (!pair) pair = dtls_pair_create();
    dtls_pair_settle(pair);
    for (sage_reader script = {.data = bytes, .size = size};;) {
        size_t length = sage_read_u8(&script);
        length |= (size_t)sage_read_u8(&script) << 8;
        const uint8_t *data = sage_read_bytes(&script, length);
        if (script.failed) break;
        uint8_t *datagram = (uint8_t *)terminated(data, length);
        assert_int_equal(dtls_pair_give(pair, &pair->server, datagram, length), 0);
        assert_int_equal(dtls_pair_give(pair, &pair->client, datagram, length), 0);
        free(datagram);
        uint8_t answer[SG_DTLS_BUFFER_SIZE];
        assert_in_range(dtls_pair_take(&pair->to_client, answer), 0, length);
    }
    sg_dtls_write(&pair->client, "a", 1);
    sg_dtls_write(&pair->server, "b", 1);
    assert_int_equal(dtls_pair_settle(pair), 2);
}

const fuzz_target fuzz_socket_targets[] = {
    {"address", seed_addresses, run_address},
    {"upgrade", seed_upgrades, run_upgrade},
    {"datagrams", seed_datagrams, run_datagrams},
    {0},
};
