// What crosses the network, and how a client knows its server, over real loopback sockets.
#include "certificates.h"
#include "lan.h"
#include "rooms/rooms.h"
#include "sockets/dial.h"
#include "sockets/dtls.h"

#include <sys/stat.h>
#include <unistd.h>

#define NO_SUCH_KEY "00000000000000000000000000000000000000000000000000000000000000ff"

static sg_endpoint endpoint_at(const char *address, int port)
{
    sg_endpoint endpoint = {.port = (uint32_t)port};
    assert_true(sg_ip_parse(address, strlen(address), &endpoint.ip));
    return endpoint;
}

// ---- Through a relay ----

typedef struct relay {
    sg_datagram_socket front, back;
    sg_endpoint address;
    sg_datagram_route client; // the latest to speak
    sage_writer seen;
    uint32_t count, lose; // a bit for each of the first datagrams
} relay;

static relay open_relay(const lan *net)
{
    relay self = {.address = endpoint_at("127.0.0.1", 0)};
    const sg_endpoint server = endpoint_at("127.0.0.1", net->ports.enet);
    assert_true(sg_datagram_listen(&self.front, &self.address) && sg_datagram_connect(&self.back, &server));
    return self;
}

static void close_relay(relay *self)
{
    sg_datagram_close(&self->front);
    sg_datagram_close(&self->back);
    sage_writer_free(&self->seen);
}

// Always true, for use in a condition.
static bool pass_on(relay *self)
{
    uint8_t bytes[SG_DTLS_BUFFER_SIZE];
    for (;;) {
        size_t size = sizeof bytes;
        const bool up = sg_datagram_receive(&self->front, &self->client, bytes, &size);
        if (!up && !sg_datagram_receive(&self->back, NULL, bytes, &size)) return true;
        sage_write_bytes(&self->seen, bytes, size);
        const bool lost = self->count < 32 && self->lose >> self->count & 1;
        self->count++;
        if (!lost) sg_datagram_send(up ? &self->back : &self->front, up ? NULL : &self->client, bytes, size);
    }
}

static lan_client *play_through(lan *net, relay *via, sage_client_desc desc)
{
    desc.transport = lan_dial_address("127.0.0.1:%u", via->address.port);
    lan_client *client = lan_join(net, UDP, desc);
    LAN_UNTIL(net, pass_on(via) && lan_stats(client).players);
    return client;
}

static bool holds(const sage_writer *bytes, const char *text)
{
    for (size_t i = 0; i + strlen(text) <= bytes->size; i++)
        if (memcmp(bytes->data + i, text, strlen(text)) == 0) return true;
    return false;
}

TEST(by_default_nothing_of_a_match_crosses_udp_in_the_clear)
{
    lan *net = lan_start((sage_rooms_desc){0});
    relay via = open_relay(net);
    play_through(net, &via,
                 (sage_client_desc){.token = "open sesame",
                                    .name = "Adalbert",
                                    .room = "the finals",
                                    .identity = UINT64_C(0x4141414141414141)});
    const char *const secrets[] = {"open sesame", "Adalbert", "the finals", "AAAAAAAA", "SAGESNAP"};
    for (size_t i = 0; i < SAGE_COUNT(secrets); i++) assert_false(holds(&via.seen, secrets[i]));
    // The name in the server's certificate, so the relay does see what is not encrypted.
    assert_true(holds(&via.seen, "SAGE"));
    close_relay(&via);
    lan_stop(net);
}

TEST(a_handshake_survives_the_loss_of_any_of_its_datagrams)
{
    lan *net = lan_start((sage_rooms_desc){0});
    for (int lost = 0; lost < 6; lost++) {
        relay via = open_relay(net);
        via.lose = 1U << lost;
        lan_leave(play_through(net, &via, (sage_client_desc){0}));
        pass_on(&via);
        close_relay(&via);
    }
    lan_stop(net);
}

TEST(a_new_client_on_a_silent_ones_address_and_port_replaces_it)
{
    lan *net = lan_start((sage_rooms_desc){0});
    relay via = open_relay(net);
    play_through(net, &via, (sage_client_desc){.identity = 1})->asleep = true;
    assert_int_equal(lan_stats(play_through(net, &via, (sage_client_desc){.identity = 2})).player, 1);
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"closed\"} 1"));
    assert_true(lan_has_metric(net, "sage_connections{transport=\"enet\"} 1"));
    close_relay(&via);
    lan_stop(net);
}

TEST(hellos_whose_sender_never_hears_the_cookie_take_no_place)
{
    lan *net = lan_start((sage_rooms_desc){.max_connections = 1});
    for (int i = 0; i < 100; i++) {
        relay via = open_relay(net);
        via.lose = ~1U;
        const sage_transport deaf = lan_dial_address("127.0.0.1:%u", via.address.port);
        deaf.receive(deaf.user, &(const void *){NULL}, &(size_t){0});
        LAN_UNTIL(net, pass_on(&via) && via.count >= 2);
        deaf.close(deaf.user);
        close_relay(&via);
    }
    assert_true(lan_has_metric(net, "sage_connections{transport=\"enet\"} 0"));
    lan_play(net, UDP, (sage_client_desc){0});
    lan_stop(net);
}

// Whether the server sends this client its certificate, which is when it signs.
static bool is_answered_over_udp(lan *net)
{
    relay via = open_relay(net);
    const sage_transport client = lan_dial_address("127.0.0.1:%u", via.address.port);
    const void *bytes = NULL;
    size_t size = 0;
    // A hello, a cookie, the hello again, and then an answer or a repetition.
    LAN_UNTIL(net, client.receive(client.user, &bytes, &size) == SAGE_RECEIVED_END ||
                       (pass_on(&via) && via.count > 3));
    const bool answered = holds(&via.seen, "SAGE");
    client.close(client.user);
    close_relay(&via);
    return answered;
}

static bool is_answered_over_tcp(const lan *net)
{
    const int handle = lan_open_socket(net->ports.websocket);
    dprintf(handle, "GET / HTTP/1.1\r\n\r\n");
    const bool answered = read(handle, &(char){0}, 1) == 1;
    close(handle);
    return answered;
}

TEST(one_address_can_ask_for_only_so_many_handshakes)
{
    lan *net = lan_start((sage_rooms_desc){0});
    assert_true(is_answered_over_udp(net) && is_answered_over_tcp(net));
    // Overdrawn, the allowance stays empty for the rest of the test.
    const sg_ip loopback = endpoint_at("127.0.0.1", 0).ip;
    pthread_mutex_lock(&net->rooms->lock);
    sg_limiter_allow_handshake(net->rooms->limiter, &loopback, lan_now() + 2 * LAN_PATIENCE);
    pthread_mutex_unlock(&net->rooms->lock);
    assert_false(is_answered_over_udp(net) || is_answered_over_tcp(net));

    const sg_ip other = endpoint_at("192.0.2.1", 0).ip;
    const double start = lan_now();
    size_t count = 0;
    while (count < 10000 && sg_rooms_allow_handshake(net->rooms, &other)) count++;
    assert_in_range(count, 128, 130 + (size_t)(32 * (lan_now() - start)));
    lan_stop(net);
}

// ---- Verifying ----

// As if `host` were a name of 127.0.0.1.
static sage_client_desc calling(const lan *net, lan_way way, const char *host, const char *ending)
{
    char address[256];
    snprintf(address, sizeof address, "%s://%s%s", way == UDP ? "udp" : "wss", host, ending);
    sg_url url;
    assert_ok(sg_url_parse(address, &url, NULL));
    const sg_endpoint server = endpoint_at("127.0.0.1", way == UDP ? net->ports.enet : net->ports.websocket);
    sage_client_desc desc = {0};
    assert_ok(sg_dial_start(&url, &server, 1, (sage_allocator){0}, &desc.transport, NULL));
    return desc;
}

static void expect_doubt(lan *net, sage_client_desc desc, const char *part)
{
    const int admissions = net->admissions;
    lan_client *client = lan_join(net, UDP, desc);
    lan_expect_drop(net, client, SAGE_DROP_DENIED, "cannot verify the server");
    assert_contains(sage_client_error(client->session)->message, part);
    assert_int_equal(net->admissions, admissions);
}

TEST(a_server_with_no_certificate_is_known_by_its_fingerprint)
{
    lan *net = lan_start((sage_rooms_desc){0});
    char ending[80];
    snprintf(ending, sizeof ending, "#%s", sage_rooms_fingerprint(net->rooms));
    expect_doubt(net, calling(net, UDP, "play.example", ""), ending);
    expect_doubt(net, calling(net, UDP, "play.example", "#" NO_SUCH_KEY), "not the one in the address");
    lan_play(net, UDP, calling(net, UDP, "play.example", ending));
    lan_play(net, UDP, calling(net, UDP, "play.example", "#unverified"));
    // A fingerprint binds on loopback too.
    const sage_client_desc local = {.transport =
                                        lan_dial_address("127.0.0.1:%d#" NO_SUCH_KEY, net->ports.enet)};
    expect_doubt(net, local, ending + 1);
    lan_stop(net);
}

TEST(a_certificate_is_checked_against_the_authorities_and_the_host)
{
    make_certificate((certificate_desc){.name = "middle", .issuer = "root"});
    for (int rsa = 0; rsa < 2; rsa++) {
        make_certificate((certificate_desc){"game", "middle", "DNS:play.example,IP:127.0.0.1", .rsa = rsa});
        lan *net = lan_start(rsa ? (sage_rooms_desc){.certificate = "game.both"}
                                 : (sage_rooms_desc){.certificate = "game.pem", .private_key = "game.key"});
        for (lan_way way = UDP; way <= WEBSOCKET; way++) {
            lan_play(net, way, calling(net, way, "play.example", ""));
            expect_doubt(net, calling(net, way, "other.example", ""), "hostname mismatch");
        }
        const sage_client_desc desc = {.transport =
                                           lan_dial_address("wss://127.0.0.1:%d", net->ports.websocket)};
        lan_expect_playing(net, lan_play(net, WEBSOCKET, desc));
        lan_expect_drop(net, lan_join(net, WEBSOCKET, (sage_client_desc){0}), SAGE_DROP_CLOSED, "");
        lan_stop(net);
    }
}

TEST(an_expired_certificate_or_an_unknown_authority_is_refused_unless_the_key_is_named)
{
    make_certificate((certificate_desc){.name = "stranger"});
    for (int expired = 0; expired < 2; expired++) {
        make_certificate(
            (certificate_desc){"game", expired ? "root" : "stranger", "DNS:localhost", .expired = expired});
        lan *net = lan_start((sage_rooms_desc){.certificate = "game.both", .logger = TEST_QUIET});
        char ending[80];
        snprintf(ending, sizeof ending, "#%s", sage_rooms_fingerprint(net->rooms));
        for (lan_way way = UDP; way <= WEBSOCKET; way++) {
            expect_doubt(net, calling(net, way, "localhost", ""), expired ? "has expired" : "self-signed");
            expect_doubt(net, calling(net, way, "localhost", "#" NO_SUCH_KEY), "not the one in the address");
            lan_play(net, way, calling(net, way, "localhost", ending));
        }
        lan_stop(net);
    }
}

TEST(wss_never_falls_back_to_a_plain_websocket)
{
    lan *net = lan_start((sage_rooms_desc){.timeout_seconds = 1});
    lan_expect_drop(net, lan_join(net, UDP, calling(net, WEBSOCKET, "localhost", "#unverified")),
                    SAGE_DROP_CLOSED, "could not be reached");
    assert_int_equal(net->admissions, 0);
    lan_stop(net);
}

// ---- The server's files ----

static void copy_fingerprint(sage_rooms_desc desc, char fingerprint[SG_FINGERPRINT_SIZE])
{
    lan *net = lan_start(desc);
    memcpy(fingerprint, sage_rooms_fingerprint(net->rooms), SG_FINGERPRINT_SIZE);
    lan_stop(net);
}

TEST(a_key_file_is_made_once_for_its_owner_alone_and_keeps_the_fingerprint)
{
    char first[SG_FINGERPRINT_SIZE], second[SG_FINGERPRINT_SIZE];
    copy_fingerprint((sage_rooms_desc){.private_key = "own.key"}, first);
    copy_fingerprint((sage_rooms_desc){.private_key = "own.key"}, second);
    assert_string_equal(first, second);
    struct stat file;
    assert_int_equal(stat("own.key", &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    copy_fingerprint((sage_rooms_desc){0}, second);
    assert_string_not_equal(first, second);
    // The certificate is no part of it.
    copy_fingerprint((sage_rooms_desc){.private_key = "root.key"}, first);
    copy_fingerprint((sage_rooms_desc){.certificate = "root.both"}, second);
    assert_string_equal(first, second);
}

TEST(a_bad_key_or_certificate_stops_the_start_and_is_left_as_it_was)
{
    make_certificate((certificate_desc){.name = "game", .issuer = "root", .hosts = "DNS:localhost"});
    char cut[4096];
    snprintf(cut, sizeof cut, "%s", read_text("game.pem"));
    cut[strlen(cut) - 100] = '\0';
    write_text("cut.pem", cut);
    write_text("notes.txt", "not a key");
    const struct {
        const char *certificate, *key;
        sage_status status;
        const char *part;
    } cases[] = {
        {"absent.pem", "game.key", SAGE_ERROR_NOT_FOUND, "absent.pem"},
        {"game.pem", "absent.key", SAGE_ERROR_NOT_FOUND, "absent.key"},
        {"game.pem", NULL, SAGE_ERROR_CORRUPT, "no private key"},
        {"game.key", "game.pem", SAGE_ERROR_CORRUPT, "certificates, as PEM, from game.key"},
        {"cut.pem", "game.key", SAGE_ERROR_CORRUPT, "cut.pem"},
        {"game.pem", "root.key", SAGE_ERROR_MISMATCH, "root.key"},
        {NULL, "notes.txt", SAGE_ERROR_CORRUPT, "notes.txt"},
        {NULL, "absent/own.key", SAGE_ERROR_IO, "cannot write absent/own.key"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        const sage_rooms_desc desc = lan_describe(
            NULL, (sage_rooms_desc){.certificate = cases[i].certificate, .private_key = cases[i].key});
        sage_error error;
        assert_null(sage_rooms_create(&desc, &error));
        assert_error(&error, cases[i].status, cases[i].part);
    }
    assert_string_equal(read_text("notes.txt"), "not a key");
    assert_int_equal(access("absent.key", F_OK), -1);
}

// ---- IPv6 ----

static bool has_ipv6(void)
{
    sg_datagram_socket probe;
    sg_endpoint local = endpoint_at("::1", 0);
    const bool has = sg_datagram_listen(&probe, &local);
    sg_datagram_close(&probe);
    return has;
}

TEST(both_transports_work_over_ipv6)
{
    if (!has_ipv6()) skip();
    make_certificate((certificate_desc){.name = "game", .issuer = "root", .hosts = "IP:::1"});
    for (int secure = 0; secure < 2; secure++) {
        lan *net = lan_start((sage_rooms_desc){
            .address = "::1", .status_address = "[::1]", .certificate = secure ? "game.both" : NULL});
        lan_play(net, UDP, (sage_client_desc){.transport = lan_dial_address("[::1]:%d", net->ports.enet)});
        const sage_transport transport =
            lan_dial_address("%s://[::1]:%d", secure ? "wss" : "ws", net->ports.websocket);
        assert_int_equal(
            lan_stats(lan_play(net, WEBSOCKET, (sage_client_desc){.transport = transport})).player, 1);
        lan_stop(net);
    }
}

TEST(a_host_whose_first_address_is_silent_is_reached_at_the_next)
{
    lan *net = lan_start((sage_rooms_desc){0});
    relay silent = open_relay(net);
    int mute_port = 0;
    const int mute = lan_listen(&mute_port);
    for (lan_way way = UDP; way <= WEBSOCKET; way++) {
        sg_url url;
        assert_ok(sg_url_parse(way == UDP ? "play.example#unverified" : "ws://play.example", &url, NULL));
        const sg_endpoint endpoints[] = {
            way == UDP ? silent.address : endpoint_at("127.0.0.1", mute_port),
            endpoint_at("127.0.0.1", way == UDP ? net->ports.enet : net->ports.websocket)};
        sage_client_desc desc = {0};
        assert_ok(sg_dial_start(&url, endpoints, 2, (sage_allocator){0}, &desc.transport, NULL));
        assert_int_equal(lan_stats(lan_play(net, way, desc)).player, way);
    }
    close(mute);
    close_relay(&silent);
    lan_stop(net);
}

int main(void)
{
    enter_scratch_folder();
    make_certificate((certificate_desc){.name = "root"});
    setenv("SSL_CERT_FILE", "root.pem", 1);
    return suite_run();
}
