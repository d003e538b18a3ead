// Starting the server, what it answers over HTTP, and the addresses that clients type.
#include "lan.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#define GET(path) "GET " path " HTTP/1.1\r\nHost: test\r\n\r\n"

TEST(metrics_keep_a_rooms_name_as_text)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_play(net, UDP, (sage_client_desc){.room = "a\"} 9 \\n %s é"});
    LAN_UNTIL(net, lan_has_metric(net, "sage_players 1"));
    const char *answer = lan_http(net, net->ports.status, GET("/metrics"));
    assert_contains(answer, "HTTP/1.1 200");
    assert_contains(answer, "text/plain; version=0.0.4");
    assert_contains(answer, "\nsage_room_players{room=\"a\\\"} 9 \\\\n %s é\"} 1\n");
    assert_contains(answer, "# TYPE sage_joins_total counter\nsage_joins_total 1\n");
    assert_null(strstr(answer, "\nsage_sent_bytes_total 0\n"));
    const char *length = strstr(answer, "content-length: ") + strlen("content-length: ");
    assert_int_equal(strtol(length, NULL, 10), strlen(strstr(answer, "\r\n\r\n") + 4));
    lan_stop(net);
}

// Sends on what a client says, with "#" changed to a newline and "@" to a byte that is no UTF-8.
static void send_altered(void *user, const void *bytes, size_t size)
{
    const sage_transport *inner = user;
    uint8_t copy[SAGE_MAX_PACKET_SIZE];
    memcpy(copy, bytes, size);
    for (size_t i = 0; i + 5 <= size; i++)
        if (memcmp(copy + i, "room", 4) == 0) copy[i + 4] = copy[i + 4] == '#' ? '\n' : 0xFF;
    inner->send(inner->user, copy, size);
}

TEST(a_rooms_name_cannot_hold_a_newline_or_broken_utf8)
{
    lan *net = lan_start((sage_rooms_desc){0});
    for (int i = 0; i < 2; i++) {
        sage_transport inner = lan_dial(net, UDP);
        const sage_client_desc desc = {.room = i ? "room#" : "room@",
                                       .transport = lan_wrap(&inner, send_altered)};
        lan_client *client = lan_join(net, UDP, desc);
        lan_expect_drop(net, client, SAGE_DROP_MALFORMED, "");
        lan_leave(client);
    }
    assert_int_equal(net->opened, 0);
    lan_stop(net);
}

TEST(each_port_serves_only_its_own_job)
{
    lan *net = lan_start((sage_rooms_desc){0});
    assert_contains(lan_http(net, net->ports.websocket, GET("/metrics")), "HTTP/1.1 400");
    assert_contains(lan_http(net, net->ports.status, GET("/other")), "HTTP/1.1 404");
    assert_contains(lan_http(net, net->ports.status, "POST /metrics HTTP/1.1\r\nContent-Length: 0\r\n\r\n"),
                    "HTTP/1.1 405");
    assert_null(strstr(lan_http(net, net->ports.status, "nonsense\r\n\r\n"), " 200"));
    net->ports.websocket = net->ports.status;
    lan_expect_drop(net, lan_join(net, WEBSOCKET, (sage_client_desc){0}), SAGE_DROP_CLOSED, "");
    assert_contains(lan_http(net, net->ports.status, GET("/healthz?probe=1")), "HTTP/1.1 200");
    lan_stop(net);
}

TEST(sockets_that_say_nothing_are_bounded_and_leave_the_status_port_alone)
{
    lan *net = lan_start((sage_rooms_desc){.max_per_address = 1});
    int sockets[18];
    for (size_t i = 0; i < SAGE_COUNT(sockets); i++) sockets[i] = lan_open_socket(net->ports.websocket);
    assert_int_equal(read(sockets[17], &(char){0}, 1), 0);
    assert_int_equal(recv(sockets[16], &(char){0}, 1, MSG_DONTWAIT), -1);
    assert_contains(lan_http(net, net->ports.status, GET("/healthz")), "HTTP/1.1 200");
    for (size_t i = 0; i < SAGE_COUNT(sockets); i++) close(sockets[i]);
    lan_stop(net);
}

// Counts this process's own IPv4 sockets, and those of them that are bound to the address.
static void count_sockets(const char *dotted, int *all, int *there)
{
    *all = *there = 0;
    for (int handle = 3; handle < 256; handle++) {
        struct sockaddr_in address = {0};
        socklen_t size = sizeof address;
        if (getsockname(handle, (struct sockaddr *)&address, &size) || address.sin_family == AF_UNIX)
            continue;
        ++*all;
        *there += address.sin_family == AF_INET && address.sin_addr.s_addr == inet_addr(dotted);
    }
}

TEST(it_listens_on_loopback_unless_told_otherwise)
{
    int all = 0;
    int there = 0;
    lan *net = lan_start((sage_rooms_desc){0});
    count_sockets("127.0.0.1", &all, &there);
    assert_true(all == 3 && there == 3);
    lan_stop(net);

    net = lan_start((sage_rooms_desc){.address = "127.0.0.2"});
    count_sockets("127.0.0.2", &all, &there);
    assert_true(all == 3 && there == 2);
    lan_stop(net);

    net = lan_start((sage_rooms_desc){.ports = {.websocket = SAGE_NO_PORT, .status = SAGE_NO_PORT}});
    count_sockets("127.0.0.1", &all, &there);
    assert_int_equal(all, 1);
    lan_stop(net);
}

static void expect_failure(sage_rooms_desc desc, sage_status status, const char *part)
{
    sage_error error;
    desc = lan_describe(NULL, desc);
    desc.logger = TEST_QUIET;
    assert_null(sage_rooms_create(&desc, &error));
    assert_error(&error, status, part);
}

TEST(a_server_that_cannot_start_says_why)
{
    lan *net = lan_start((sage_rooms_desc){0});
    expect_failure((sage_rooms_desc){.ports.enet = net->ports.enet}, SAGE_ERROR_IO, "UDP 127.0.0.1:");
    expect_failure((sage_rooms_desc){.ports.websocket = net->ports.websocket}, SAGE_ERROR_IO,
                   "TCP 127.0.0.1:");
    expect_failure((sage_rooms_desc){.ports.status = net->ports.status}, SAGE_ERROR_IO, "TCP 127.0.0.1:");
    lan_stop(net);
    expect_failure((sage_rooms_desc){.address = "everywhere"}, SAGE_ERROR_INVALID,
                   "\"everywhere\" is no IP address");
    expect_failure((sage_rooms_desc){.origins = "example.com/game"}, SAGE_ERROR_INVALID, "is no origin");
    expect_failure((sage_rooms_desc){.trusted_proxies = "proxy"}, SAGE_ERROR_INVALID, "trusted proxy");
    expect_failure((sage_rooms_desc){.ports.enet = 70000}, SAGE_ERROR_INVALID, "ports.enet is 70000");
    expect_failure((sage_rooms_desc){.max_connections = 4001}, SAGE_ERROR_INVALID, "max_connections");
    expect_failure((sage_rooms_desc){.timeout_seconds = NAN}, SAGE_ERROR_INVALID, "timeout_seconds");
    expect_failure((sage_rooms_desc){.app = &(sage_app){0}}, SAGE_ERROR_INVALID, "first level");
    expect_failure((sage_rooms_desc){.app = &(sage_app){.first_level = "missing.yaml"}}, SAGE_ERROR_NOT_FOUND,
                   "missing.yaml");
}

TEST(running_out_of_memory_while_starting_leaks_nothing)
{
    for (size_t nth = 1;; nth++) {
        test_heap heap = {.fail_at = nth};
        const sage_rooms_desc desc =
            lan_describe(NULL, (sage_rooms_desc){.allocator = test_heap_allocator(&heap)});
        sage_error error;
        sage_rooms *rooms = sage_rooms_create(&desc, &error);
        assert_true((rooms == NULL) == (heap.failures > 0));
        if (!rooms) assert_status(error.status, SAGE_ERROR_MEMORY);
        sage_rooms_destroy(rooms);
        assert_int_equal(heap.blocks, 0);
        if (!heap.failures) break;
    }
}

TEST(an_address_works_as_people_type_it)
{
    lan *net = lan_start((sage_rooms_desc){0});
    const char *const starts[] = {" localhost", "ENET://127.0.0.1", "WS://localhost", "ws://127.0.0.1"};
    const char *const ends[] = {"\n", "/", "", "/game/one?x=1"};
    for (size_t i = 0; i < SAGE_COUNT(starts); i++) {
        char address[64];
        snprintf(address, sizeof address, "%s:%d%s", starts[i],
                 i < 2 ? net->ports.enet : net->ports.websocket, ends[i]);
        sage_client_desc desc = {0};
        assert_ok(sage_net_connect(address, NULL, &desc.transport, NULL));
        assert_int_equal(lan_stats(lan_play(net, UDP, desc)).player, i);
    }
    lan_stop(net);
}

TEST(a_wrong_address_is_refused_with_its_cause)
{
    const char *const cases[][2] = {
        {"", "names no host"},
        {"localhost:", "port"},
        {"localhost:65536", "port"},
        {"localhost:12x", "port"},
        {"https://localhost", "must start with"},
        {"localhost/room", "has a path"},
        {"[::1:7243", "IPv6 address as ["},
        {"[::1]7243", "port"},
        {"[localhost]", "IPv6 address as ["},
        {"localhost:1:2", "IPv6 address as ["},
        {"localhost#abc", "64 hex digits"},
        {"ws://localhost#unverified", "use wss://"},
        {"ws://localhost/a\r\nHost: b", "no spaces"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_error error;
        assert_status(sage_net_connect(cases[i][0], NULL, &(sage_transport){0}, &error), SAGE_ERROR_INVALID);
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void)
{
    return suite_run();
}
