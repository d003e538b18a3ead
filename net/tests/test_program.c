// The server as a process: its signals, and the key that it keeps.
#include "certificates.h"
#include "lan.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t child;
static char printed[256], folder[64];

static void end_child(void)
{
    if (child > 0 && kill(child, SIGKILL) == 0) waitpid(child, NULL, 0);
    child = 0;
}

static int number_after(const char *key)
{
    assert_contains(printed, key);
    return (int)strtol(strstr(printed, key) + strlen(key), NULL, 10);
}

// Gives a `lan` that has only clients.
static lan *start(char *flag)
{
    end_child();
    lan *net = calloc(1, sizeof *net);
    int output[2];
    assert_int_equal(pipe(output), 0);
    fflush(NULL);
    child = fork();
    if (!child) {
        dup2(output[1], STDOUT_FILENO);
        char *arguments[] = {"bin/server", "--port=0", "--status-port=0", "--log=none", flag, NULL};
        const sage_rooms_program program = {.rooms = lan_describe(net, (sage_rooms_desc){0})};
        const int code = sage_rooms_main(&program, flag ? 5 : 4, arguments);
        _exit(net->closed == net->opened ? code : 99);
    }
    close(output[1]);
    memset(printed, 0, sizeof printed);
    assert_true(read(output[0], printed, sizeof printed - 1) > 0);
    close(output[0]);
    net->ports =
        (sage_ports){number_after("\"enet\":"), number_after("\"websocket\":"), number_after("\"status\":")};
    net->last = lan_now();
    return net;
}

static void expect_exit(lan *net)
{
    int status = 0;
    LAN_UNTIL(net, waitpid(child, &status, WNOHANG) == child);
    child = 0;
    assert_int_equal(status, 0);
    lan_stop(net);
}

static lan_client *play_and_drain(lan *net)
{
    lan_client *client = lan_play(net, UDP, (sage_client_desc){0});
    kill(child, SIGTERM);
    LAN_UNTIL(net, strstr(lan_http(net, net->ports.status, "GET /readyz HTTP/1.1\r\n\r\n"), " 503"));
    lan_expect_playing(net, client);
    return client;
}

TEST(sigterm_waits_for_the_last_match)
{
    lan *net = start(NULL);
    lan_leave(play_and_drain(net));
    expect_exit(net);
}

TEST(a_second_signal_closes_the_rooms_at_once)
{
    lan *net = start(NULL);
    lan_client *client = play_and_drain(net);
    kill(child, SIGTERM);
    lan_expect_drop(net, client, SAGE_DROP_SHUTDOWN, "");
    expect_exit(net);
}

TEST(so_do_the_deadline_and_sigint)
{
    for (int i = 0; i < 2; i++) {
        lan *net = start(i ? "--drain=1" : NULL);
        lan_client *client = lan_play(net, WEBSOCKET, (sage_client_desc){0});
        kill(child, i ? SIGTERM : SIGINT);
        lan_expect_drop(net, client, SAGE_DROP_SHUTDOWN, "");
        expect_exit(net);
    }
}

static void connect_by_fingerprint(char fingerprint[65])
{
    lan *net = start("--drain=0");
    assert_contains(printed, "\"fingerprint\": \"");
    if (!*fingerprint) memcpy(fingerprint, strrchr(printed, ' ') + 2, 64);
    const sage_transport transport = lan_dial_address("127.0.0.1:%d#%s", net->ports.enet, fingerprint);
    lan_play(net, UDP, (sage_client_desc){.transport = transport});
    kill(child, SIGTERM);
    expect_exit(net);
}

TEST(the_printed_fingerprint_outlasts_a_restart)
{
    char fingerprint[65] = "";
    connect_by_fingerprint(fingerprint);
    connect_by_fingerprint(fingerprint);
    assert_contains(read_text("server/server.key"), "PRIVATE KEY");
}

TEST(a_server_with_nowhere_to_keep_its_key_still_serves)
{
    setenv("XDG_DATA_HOME", "/dev/null", 1);
    connect_by_fingerprint((char[65]){0});
    setenv("XDG_DATA_HOME", folder, 1);
}

int main(void)
{
    enter_scratch_folder();
    atexit(end_child);
    assert_non_null(getcwd(folder, sizeof folder));
    setenv("XDG_DATA_HOME", folder, 1);
    const int failed = suite_run();
    unlink("server/server.key");
    rmdir("server");
    return failed;
}
