// Origins, trusted proxies and the room in a path, with no socket.
#include "suite.h"

#include <sage/internal/access.h>

static sg_ip ip_of(const char *text)
{
    sg_ip ip;
    assert_true(sg_ip_parse(text, strlen(text), &ip));
    return ip;
}

static bool lets_in(const char *origins, const char *peer, sg_upgrade_request request)
{
    const sg_access access = {.origins = origins};
    assert_ok(sg_access_check(&access, NULL));
    request.peer = ip_of(peer);
    return sg_upgrade_read(&access, &request, &(sg_upgrade){0}, NULL) == SAGE_OK;
}

static void expect_pages(const char *origins, bool allowed, const char *const *pages)
{
    for (; *pages; pages++) {
        const sg_upgrade_request request = {.host = "play.example.com:7243", .origin = *pages};
        if (lets_in(origins, "192.0.2.1", request) != allowed)
            fail_msg("\"%s\" with \"%s\"", *pages, origins);
    }
}
#define ALLOWS(origins, ...) expect_pages(origins, true, (const char *[]){__VA_ARGS__, NULL})
#define REFUSES(origins, ...) expect_pages(origins, false, (const char *[]){__VA_ARGS__, NULL})

TEST(by_default_only_pages_from_the_servers_host_or_loopback_get_in)
{
    ALLOWS("", "https://play.example.com", "http://PLAY.example.com:8080", "http://localhost:5173",
           "http://127.0.0.1", "http://127.8.0.1:1", "http://[::1]:5173", "http://game.localhost",
           "capacitor://localhost");
    REFUSES("", "https://example.com", "https://play.example.com.other.example", "https://xplay.example.com",
            "http://localhost.other.example", "http://127.0.0.1.other.example", "http://notlocalhost", "null",
            "", "localhost", "http://other.example/.localhost", "http://localhost@other.example",
            "http://other.example,http://localhost", "http://[::2]", "http://*.localhost");
    assert_true(lets_in(NULL, "192.0.2.1", (sg_upgrade_request){0}));
    assert_false(lets_in(NULL, "192.0.2.1", (sg_upgrade_request){.origin = "https://example.com"}));
    assert_true(
        lets_in(NULL, "2001:db8::2",
                (sg_upgrade_request){.host = "[2001:db8::1]:7243", .origin = "http://[2001:db8::1]"}));
}

TEST(a_site_whose_name_points_at_loopback_is_not_the_servers_host)
{
    sg_upgrade_request request = {.host = "other.example:7243", .origin = "http://other.example:7243"};
    assert_false(lets_in(NULL, "127.0.0.1", request));
    assert_false(lets_in(NULL, "::ffff:127.0.0.1", request));
    assert_false(lets_in(NULL, "::1", request));
    request.forwarded_for = "192.0.2.1";
    assert_true(lets_in(NULL, "127.0.0.1", request));
}

TEST(listed_origins_get_in_too)
{
    const char *list = " HTTPS://Games.example/ ,https://*.cdn.example:8443,\r\nany.example, null";
    ALLOWS(list, "https://games.example", "https://games.example:443", "https://a.b.cdn.example:8443",
           "http://any.example:81", "null", "https://play.example.com");
    REFUSES(list, "http://games.example", "https://games.example:444", "https://www.games.example",
            "https://cdn.example:8443", "https://xcdn.example:8443", "https://a.cdn.example");
    ALLOWS("*", "https://other.example", "null");
}

TEST(a_wrong_item_in_a_list_is_named)
{
    const sg_access cases[] = {
        {.origins = "https://example.com/game"}, {.origins = "https://"},
        {.origins = "example.com:99999"},        {.origins = "https://*example.com"},
        {.origins = "https://bücher.example"},   {.trusted_proxies = "proxy.example"},
        {.trusted_proxies = "10.0.0.0/33"},      {.trusted_proxies = "10.0.0.0/"},
        {.trusted_proxies = "::/129"},           {.trusted_proxies = "10.0.0"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_error error;
        assert_status(sg_access_check(&cases[i], &error), SAGE_ERROR_INVALID);
        assert_contains(error.message, cases[i].origins ? cases[i].origins : cases[i].trusted_proxies);
    }
}

TEST(a_refused_origin_is_shown_as_one_plain_line)
{
    sage_error error;
    const sg_upgrade_request request = {.origin = "http://a\n\x1b[2J%s"};
    assert_status(sg_upgrade_read(&(sg_access){0}, &request, &(sg_upgrade){0}, &error), SAGE_ERROR_REFUSED);
    assert_contains(error.message, " http://a??[2J%s ");
}

TEST(the_client_is_the_last_address_that_is_no_trusted_proxy)
{
    const sg_access access = {.trusted_proxies = "127.0.0.1, 172.16.0.0/12,fd00::/8"};
    assert_ok(sg_access_check(&access, NULL));
    const char *const cases[][3] = {
        {"192.0.2.9", "192.0.2.1", "192.0.2.9"},
        {"172.32.0.1", "192.0.2.1", "172.32.0.1"},
        {"172.31.255.1", "192.0.2.1", "192.0.2.1"},
        {"::ffff:127.0.0.1", "198.51.100.1, 192.0.2.1", "192.0.2.1"},
        {"fd12::1", "198.51.100.1,2001:db8::1, 172.16.0.9", "2001:db8::1"},
        {"127.0.0.1", "192.0.2.1:4711", "192.0.2.1"},
        {"127.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"},
        {"127.0.0.1", "198.51.100.1, unknown", "127.0.0.1"},
        {"127.0.0.1", "172.16.0.2", "172.16.0.2"},
        {"127.0.0.1", NULL, "127.0.0.1"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        const sg_upgrade_request request = {.peer = ip_of(cases[i][0]), .forwarded_for = cases[i][1]};
        sg_upgrade upgrade;
        assert_ok(sg_upgrade_read(&access, &request, &upgrade, NULL));
        char text[SG_IP_TEXT_SIZE];
        sg_ip_format(&upgrade.client, text);
        assert_string_equal(text, cases[i][2]);
        assert_int_equal(upgrade.proxied, i >= 2);
    }
    const sg_ip loopback = ip_of("127.0.0.1");
    assert_false(sg_access_trusts(&(sg_access){0}, &loopback));
    assert_false(sg_access_trusts(&(sg_access){.trusted_proxies = "::/0"}, &loopback));
}

static uint64_t key_of(const char *text)
{
    const sg_ip ip = ip_of(text);
    return sg_ip_limit_key(&ip);
}

TEST(limits_count_an_ipv6_network_as_one_address)
{
    assert_int_equal(key_of("2001:db8:0:1::1"), key_of("2001:db8:0:1:ffff::2"));
    assert_int_not_equal(key_of("2001:db8:0:1::1"), key_of("2001:db8:0:2::1"));
    assert_int_equal(key_of("192.0.2.1"), key_of("::ffff:192.0.2.1"));
    assert_int_not_equal(key_of("192.0.2.1"), key_of("192.0.2.2"));
}

static bool path_admits(const char *path, const char *room)
{
    sg_upgrade upgrade;
    assert_ok(sg_upgrade_read(&(sg_access){0}, &(sg_upgrade_request){.path = path}, &upgrade, NULL));
    return sg_upgrade_check_room(&upgrade, room, NULL) == SAGE_OK;
}

TEST(a_room_has_one_spelling_in_a_path)
{
    char longest[SAGE_ROOM_NAME_SIZE] = "", path[SG_ROOM_PATH_SIZE];
    memset(longest, '/', sizeof longest - 1);
    const char *const rooms[] = {"", "..", "~41", "%41?#", longest, "Finals_2-é a/b"};
    for (size_t i = 0; i < SAGE_COUNT(rooms); i++) {
        sg_room_path(rooms[i], path);
        for (size_t j = 0; j < SAGE_COUNT(rooms); j++) assert_int_equal(path_admits(path, rooms[j]), i == j);
    }
    assert_string_equal(path, "/rooms/Finals_2-~C3~A9~20a~2Fb");
    assert_true(path_admits("/game/rooms/A~2E?x=/rooms/B", "A."));
    const char *const others[] = {"/rooms/~41~2E", "/rooms/A~2e", "/rooms/A.",    "/rooms/A%2E",
                                  "/rooms/A~2E/",  "/ROOMS/A~2E", "/xrooms/A~2E", "/rooms/A~2E~00"};
    for (size_t i = 0; i < SAGE_COUNT(others); i++) assert_false(path_admits(others[i], "A."));
    assert_false(path_admits("/", "") || path_admits("", "") || path_admits(NULL, ""));
}

int main(void)
{
    return suite_run();
}
