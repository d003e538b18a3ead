// The manual's configuration in the real HAProxy, in front of two servers, all on loopback.
#include "certificates.h"
#include "lan.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOMS = 8 };

extern char **environ;

static lan *servers[2], *players; // `players` has only clients
static int listener, port;
static pid_t proxies[2];

static lan *start_server(sage_ports ports)
{
    return lan_start((sage_rooms_desc){.ports = ports, .threads = 1, .trusted_proxies = "127.0.0.1"});
}

SAGE_PRINTF(3) static void replace(char *text, const char *old, const char *format, ...)
{
    char *at = strstr(text, old), rest[4096];
    assert_non_null(at);
    snprintf(rest, sizeof rest, "%s", at + strlen(old));
    va_list arguments;
    va_start(arguments, format);
    at += vsnprintf(at, 100, format, arguments);
    va_end(arguments);
    memcpy(at, rest, strlen(rest) + 1);
}

// Only addresses, paths and the time between checks differ from the shipped file.
static void write_configuration(void)
{
    char text[4096], folder[64];
    snprintf(text, sizeof text, "%s/docs/haproxy.cfg", getenv("SAGE_SOURCE"));
    snprintf(text, sizeof text - 512, "%s", read_text(text));
    assert_non_null(getcwd(folder, sizeof folder));
    replace(text, "[::]:443 v4v6", "fd@%d", listener);
    replace(text, "/etc/haproxy/game.pem", "game.both");
    replace(text, "/run/haproxy", "%s", folder);
    replace(text, "inter 1s", "inter 200ms");
    for (int i = 0; i < 2; i++)
        replace(text, i ? ":7311 port 7312" : ":7301 port 7302", ":%d port %d", servers[i]->ports.websocket,
                servers[i]->ports.status);
    write_text("haproxy.cfg", text);
}

// With `older`, it is a reload.
static pid_t start_proxy(pid_t older)
{
    char id[16];
    snprintf(id, sizeof id, "%d", (int)older);
    char *arguments[] = {"haproxy", "-db", "-q", "-n", "200", "-f", "haproxy.cfg", older ? "-sf" : NULL,
                         id,        NULL};
    pid_t made = 0;
    // Debian's folder for it is not in every user's PATH.
    const char *program = access("/usr/sbin/haproxy", X_OK) == 0 ? "/usr/sbin/haproxy" : "haproxy";
    assert_int_equal(posix_spawnp(&made, program, NULL, NULL, arguments, environ), 0);
    return made;
}

static void stop_proxies(void)
{
    for (size_t i = 0; i < SAGE_COUNT(proxies); i++) {
        if (proxies[i] && kill(proxies[i], SIGTERM) == 0) waitpid(proxies[i], NULL, 0);
        proxies[i] = 0;
    }
}

static void start(void)
{
    stop_proxies();
    for (int i = 0; i < 2; i++) servers[i] = start_server((sage_ports){0});
    players = calloc(1, sizeof *players);
    players->last = lan_now();
    listener = lan_listen(&port);
    write_configuration();
    proxies[0] = start_proxy(0);
}

static void stop(void)
{
    lan_stop(players);
    stop_proxies();
    close(listener);
    for (int i = 0; i < 2; i++) lan_stop(servers[i]);
}

static sage_transport dial(const char *prefix)
{
    return lan_dial_address("wss://127.0.0.1:%d%s", port, prefix);
}

static const char *name_of(int room)
{
    static char name[32];
    snprintf(name, sizeof name, "match %d/é", room);
    return room ? name : "";
}

static lan_client *join(int room, const char *prefix)
{
    const sage_client_desc desc = {
        .room = name_of(room), .identity = players->count + 1, .transport = dial(prefix)};
    return lan_join(players, WEBSOCKET, desc);
}

static void expect_company(lan_client *client, int count)
{
    LAN_UNTIL(players, lan_stats(client).players || lan_stats(client).state == SAGE_CLIENT_CLOSED);
    assert_string_equal(sage_client_error(client->session)->message, "");
    LAN_UNTIL(players, __builtin_popcount(lan_stats(client).players) == count);
}

// Which server has this many players in the room. The other must not have the room at all.
static int host_of(int room, int count)
{
    char line[128];
    snprintf(line, sizeof line, "sage_room_players{room=\"%s\"} %d", name_of(room), count);
    LAN_UNTIL(players, lan_has_metric(servers[0], line) || lan_has_metric(servers[1], line));
    const int host = lan_has_metric(servers[1], line);
    *strrchr(line, ' ') = '\0';
    assert_null(strstr(
        lan_http(servers[!host], servers[!host]->ports.status, "GET /metrics HTTP/1.1\r\n\r\n"), line));
    return host;
}

static void let_checks_notice(void)
{
    const double end = lan_now() + 1;
    LAN_UNTIL(players, lan_now() > end);
}

TEST(a_rooms_players_meet_on_one_server_and_draining_it_loses_no_match)
{
    start();
    int on_first[ROOMS], count = 0;
    for (int i = 0; i < 2 * ROOMS; i++) join(i / 2, i % 2 ? "/eu/game?v=2" : "");
    for (int room = 0; room < ROOMS; room++) {
        expect_company(players->clients[2 * room], 2);
        if (host_of(room, 2) == 0) on_first[count++] = room;
    }
    assert_in_range(count, 2, ROOMS - 1);
    const double started = lan_now();
    const int running = on_first[0], ended = on_first[1];

    // Before the proxy's check can notice, new rooms go to the other server already.
    assert_int_equal(sage_rooms_drain(servers[0]->rooms), count);
    for (int room = ROOMS; room < 2 * ROOMS; room++) join(room, "");
    for (int room = ROOMS; room < 2 * ROOMS; room++) assert_int_equal(host_of(room, 1), 1);
    let_checks_notice();

    // A running match still takes a late player, and one who lost the connection.
    expect_company(join(running, ""), 3);
    lan_client *returning = players->clients[2 * running];
    const int seat = lan_stats(returning).player;
    assert_ok(sage_client_reconnect(returning->session, dial("")));
    LAN_UNTIL(players, lan_tally(returning)->joins == 4);
    assert_int_equal(lan_stats(returning).player, seat);
    assert_int_equal(host_of(running, 3), 0);

    // A room whose match has ended starts its next one on the other server.
    for (int i = 0; i < 2; i++) lan_leave(players->clients[2 * ended + i]);
    LAN_UNTIL(players, servers[0]->closed == 1);
    expect_company(join(ended, ""), 1);
    assert_int_equal(host_of(ended, 1), 1);

    // All the while every match went on, and none opened twice.
    for (size_t i = 0; i < players->count; i++)
        if (players->clients[i]->session)
            assert_int_equal(lan_stats(players->clients[i]).state, SAGE_CLIENT_PLAYING);
    lan_expect_playing(players, returning);
    assert_int_equal(servers[0]->opened, count);

    // Once it is empty it restarts, and rooms that began elsewhere meanwhile stay there, also after a reload.
    servers[0]->end_rooms = true;
    LAN_UNTIL(players, sage_rooms_drain(servers[0]->rooms) == 0);
    const sage_ports ports = servers[0]->ports;
    lan_stop(servers[0]);
    servers[0] = start_server(ports);
    let_checks_notice();
    expect_company(join(ended, ""), 2);
    // For its first ten seconds HAProxy waits to be taught, and hands no table on.
    LAN_UNTIL(players, lan_now() > started + 11);
    proxies[1] = start_proxy(proxies[0]);
    let_checks_notice();
    expect_company(join(ended, ""), 3);
    assert_int_equal(host_of(ended, 3), 1);
    expect_company(join(running, ""), 1);
    assert_int_equal(host_of(running, 1), 0);
    stop();
}

TEST(a_second_spelling_of_a_room_is_refused_and_a_dead_servers_rooms_move)
{
    start();
    lan_expect_drop(players, join(1, "/%41"), SAGE_DROP_CLOSED, "HTTP status 403");
    expect_company(join(1, ""), 1);
    const int host = host_of(1, 1);
    sage_rooms_destroy(servers[host]->rooms);
    servers[host]->rooms = NULL;
    join(1, "");
    expect_company(join(1, ""), 2);
    assert_int_equal(servers[!host]->opened, 1);
    stop();
}

int main(void)
{
    enter_scratch_folder();
    atexit(stop_proxies);
    make_certificate((certificate_desc){.name = "root"});
    make_certificate((certificate_desc){.name = "game", .issuer = "root", .hosts = "IP:127.0.0.1"});
    setenv("SSL_CERT_FILE", "root.pem", 1);
    return suite_run();
}
