// Requests for a WebSocket as browsers and proxies make them, and a server that drains.
#include "lan.h"

#include <unistd.h>

#define READY "GET /readyz HTTP/1.1\r\nHost: test\r\n\r\n"

static int status_for(const lan *net, const char *path, const char *headers)
{
    int status = 0;
    close(lan_upgrade(net->ports.websocket, path, headers, &status));
    return status;
}

TEST(a_page_from_another_site_cannot_open_the_websocket_unless_it_is_listed)
{
    char list[] = "https://friend.example";
    lan *net = lan_start((sage_rooms_desc){.origins = list});
    list[8] = 'x';
    assert_int_equal(status_for(net, "/rooms/a", "Origin: https://other.example\r\n"), 403);
    assert_int_equal(status_for(net, "/rooms/a", "Origin: null\r\n"), 403);
    assert_int_equal(
        status_for(net, "/rooms/a", "Origin: http://localhost\r\nOrigin: https://other.example\r\n"), 403);
    // Its name points at this machine.
    assert_int_equal(status_for(net, "/rooms/a", "Origin: http://play.example\r\n"), 403);
    assert_true(lan_has_metric(net, "sage_drops_total{reason=\"denied\"} 4"));

    assert_int_equal(status_for(net, "/rooms/a", "Origin: http://localhost:5173\r\n"), 101);
    assert_int_equal(status_for(net, "/rooms/a", "Origin: https://friend.example\r\n"), 101);
    assert_int_equal(
        status_for(net, "/rooms/a", "Origin: http://play.example\r\nX-Forwarded-For: 192.0.2.1\r\n"), 101);
    lan_stop(net);
}

static int open_for(lan *net, const char *client)
{
    char headers[128];
    snprintf(headers, sizeof headers, "X-Forwarded-For: 198.51.100.1\r\nX-Forwarded-For: %s\r\n", client);
    int status = 0;
    const int handle = lan_upgrade(net->ports.websocket, "/rooms/a", headers, &status);
    assert_int_equal(status, 101);
    return handle;
}

TEST(behind_a_trusted_proxy_limits_count_the_real_client)
{
    lan *net = lan_start((sage_rooms_desc){.max_per_address = 1, .trusted_proxies = "127.0.0.0/8"});
    // More than the sockets, and the new connections, that one address may have.
    int handles[102];
    for (int i = 0; i < 100; i++) {
        char client[32];
        snprintf(client, sizeof client, i % 2 ? "192.0.2.%d" : "2001:db8:%d::1", i);
        handles[i] = open_for(net, client);
    }
    handles[100] = open_for(net, "192.0.2.1");
    handles[101] = open_for(net, "2001:db8:2::9");
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"full\"} 2"));
    assert_true(lan_has_metric(net, "sage_connections{transport=\"websocket\"} 100"));
    for (size_t i = 0; i < SAGE_COUNT(handles); i++) close(handles[i]);
    lan_stop(net);
}

TEST(what_anyone_else_says_of_its_address_is_ignored)
{
    lan *net = lan_start((sage_rooms_desc){.max_per_address = 1, .trusted_proxies = "127.0.0.2"});
    const int first = open_for(net, "192.0.2.1"), second = open_for(net, "192.0.2.2");
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"full\"} 1"));
    close(first);
    close(second);
    lan_stop(net);
}

// Sends each of a session's messages on, but dials with a hello for the room "decoy".
static void send_after_decoy(void *user, const void *bytes, size_t size)
{
    const sage_transport *inner = user;
    uint8_t copy[SAGE_MAX_PACKET_SIZE];
    memcpy(copy, bytes, size);
    static bool dialed;
    for (size_t i = 0; !dialed && i + 5 <= size; i++)
        if (memcmp(copy + i, "final", 5) == 0) memcpy(copy + i, (char[]){'d', 'e', 'c', 'o', 'y'}, 5);
    dialed = true;
    inner->send(inner->user, copy, size);
}

TEST(a_hello_for_another_room_than_the_paths_is_refused)
{
    lan *net = lan_start((sage_rooms_desc){0});
    sage_transport inner = lan_dial(net, WEBSOCKET);
    lan_client *client = lan_join(
        net, WEBSOCKET, (sage_client_desc){.room = "final", .transport = lan_wrap(&inner, send_after_decoy)});
    lan_expect_drop(net, client, SAGE_DROP_MALFORMED, "must end in /rooms/final");
    assert_int_equal(net->opened, 0);
    lan_stop(net);
}

TEST(any_rooms_name_survives_the_path)
{
    lan *net = lan_start((sage_rooms_desc){0});
    char longest[SAGE_ROOM_NAME_SIZE] = "";
    memset(longest, '/', sizeof longest - 1);
    const char *const rooms[] = {"..", "a b?c#d%2F&é+", longest};
    for (size_t i = 0; i < SAGE_COUNT(rooms); i++) {
        lan_play(net, UDP, (sage_client_desc){.room = rooms[i]});
        assert_int_equal(lan_stats(lan_play(net, WEBSOCKET, (sage_client_desc){.room = rooms[i]})).player, 1);
    }
    lan_stop(net);
}

TEST(a_draining_server_opens_no_room_and_lets_its_matches_finish)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *first = lan_play(net, UDP, (sage_client_desc){.room = "running"});
    assert_contains(lan_http(net, net->ports.status, READY), "HTTP/1.1 200");
    assert_false(net->heard_of_draining);

    assert_int_equal(sage_rooms_drain(net->rooms), 1);
    assert_contains(lan_http(net, net->ports.status, READY), "HTTP/1.1 503");
    assert_contains(lan_http(net, net->ports.status, "GET /healthz HTTP/1.1\r\n\r\n"), "HTTP/1.1 200");
    assert_true(lan_has_metric(net, "sage_draining 1"));
    for (lan_way way = UDP; way <= WEBSOCKET; way++)
        lan_expect_drop(net, lan_join(net, way, (sage_client_desc){.room = "new"}), SAGE_DROP_SHUTDOWN,
                        "no more rooms");
    lan_play(net, WEBSOCKET, (sage_client_desc){.room = "running"});
    lan_expect_playing(net, first);
    assert_true(net->heard_of_draining);
    assert_int_equal(sage_rooms_drain(net->rooms), 1);

    net->end_rooms = true;
    LAN_UNTIL(net, sage_rooms_drain(net->rooms) == 0);
    assert_true(net->opened == 1 && net->closed == 1);
    lan_stop(net);
}

TEST(a_draining_server_tells_its_proxy_to_try_another_for_a_new_room)
{
    lan *net = lan_start((sage_rooms_desc){.trusted_proxies = "127.0.0.1"});
    lan_play(net, UDP, (sage_client_desc){.room = "running"});
    sage_rooms_drain(net->rooms);
    assert_int_equal(status_for(net, "/rooms/running", ""), 101);
    assert_int_equal(status_for(net, "/rooms/new", ""), 503);
    lan_expect_drop(net, lan_join(net, WEBSOCKET, (sage_client_desc){0}), SAGE_DROP_CLOSED,
                    "HTTP status 503");
    lan_stop(net);
}

int main(void)
{
    return suite_run();
}
