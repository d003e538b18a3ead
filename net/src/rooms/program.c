// A server as a program: flags, and serving until a signal.
#include "rooms/rooms.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SECONDS 3600
#define DEFAULT_DRAIN_SECONDS 600
#define MAX_DRAIN_SECONDS (7 * 24 * 3600)

// Until the rooms have closed, the time is up, or another signal comes.
static void drain(sage_rooms *rooms, uint32_t seconds, const sigset_t *stops)
{
    const sage_logger *logger = &rooms->desc.logger;
    const double deadline = sg_steady_seconds() + seconds;
    uint32_t open = sage_rooms_drain(rooms);
    if (!open || !seconds) return;
    sage_log(logger, SAGE_LOG_INFO, SAGE_OK,
             "draining %u rooms for up to %u seconds; another signal stops at once", open, seconds);
    for (; open && sg_steady_seconds() < deadline; open = sage_rooms_drain(rooms))
        if (sigtimedwait(stops, NULL, &(struct timespec){.tv_nsec = 50000000}) > 0) return;
    if (open)
        sage_log(logger, SAGE_LOG_WARNING, SAGE_OK, "the time to drain is up, so %u rooms are cut short",
                 open);
}

// Once the rooms are closing, a further signal ends the process.
static int serve(const char *name, const sage_rooms_desc *desc, uint32_t drain_seconds)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    sage_error error;
    sage_rooms *rooms = sage_rooms_create(desc, &error);
    if (rooms) {
        const sage_ports ports = sage_rooms_ports(rooms);
        printf("{\"enet\": %d, \"websocket\": %d, \"status\": %d, \"fingerprint\": \"%s\"}\n", ports.enet,
               ports.websocket, ports.status, sage_rooms_fingerprint(rooms));
        fflush(stdout);
        int received = 0;
        sigwait(&stops, &received);
        if (received == SIGTERM) drain(rooms, drain_seconds, &stops);
    }
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    if (!rooms) {
        fprintf(stderr, "%s: %s\n", name, error.message);
        return error.status == SAGE_ERROR_INVALID ? SAGE_EXIT_USAGE : SAGE_EXIT_FAILED;
    }
    sage_rooms_destroy(rooms);
    return SAGE_EXIT_OK;
}

// Players' addresses hold the key's fingerprint, so it should outlast the process. Gives `path`, or NULL.
static const char *keep_own_key(const char *name, char path[PATH_MAX], const sage_logger *logger)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    const bool chosen = data && *data == '/';
    sage_error error = {SAGE_ERROR_IO, "HOME and XDG_DATA_HOME name no folder"};
    if ((chosen || (home && *home)) && snprintf(path, PATH_MAX, "%s/%s%s/server.key", chosen ? data : home,
                                                chosen ? "" : ".local/share/", name) < PATH_MAX) {
        for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            mkdir(path, S_IRWXU);
            *slash = '/';
        }
        if (sg_key_file_make(path, &error) == SAGE_OK) return path;
    }
    sage_log(logger, SAGE_LOG_WARNING, error.status,
             "the fingerprint will change at the next start, unless --private-key names a file to keep: %s",
             error.message);
    return NULL;
}

// The flag's value if it was given, else the program's, else the usual one.
static int choose_port(uint32_t flag, int chosen, int usual)
{
    if (chosen == SAGE_NO_PORT) return chosen;
    return flag <= UINT16_MAX ? (int)flag : chosen ? chosen : usual;
}

int sage_rooms_main(const sage_rooms_program *program, int argc, char **argv)
{
    sage_rooms_desc desc = program->rooms;
    uint32_t port = UINT32_MAX;
    uint32_t status_port = UINT32_MAX;
    uint32_t timeout = 0;
    uint32_t drain_seconds = DEFAULT_DRAIN_SECONDS;
    const char *log = NULL;
    const sage_flag standard[] = {
        {"address", "where players connect: 127.0.0.1, 0.0.0.0 for anywhere, or :: to add IPv6",
         .value = &desc.address},
        {"port", "for UDP and WebSockets; 0 picks free ones", .number = &port, .max = UINT16_MAX},
        {"status-address", "where /healthz, /readyz and /metrics are served", .value = &desc.status_address},
        {"status-port", "their port; 0 picks a free one", .number = &status_port, .max = UINT16_MAX},
        {"certificate", "a PEM chain; WebSockets then take wss://", .value = &desc.certificate, "FILE"},
        {"private-key", "its key; with no certificate, where the server keeps its own",
         .value = &desc.private_key, "FILE"},
        {"origins", "other sites whose pages may connect, such as https://example.com",
         .value = &desc.origins, "LIST"},
        {"trusted-proxies", "addresses and networks whose X-Forwarded-For counts",
         .value = &desc.trusted_proxies, "LIST"},
        {"drain", "seconds that matches get to finish after SIGTERM", .number = &drain_seconds,
         .max = MAX_DRAIN_SECONDS},
        {"threads", "that run rooms", .number = &desc.threads, 1, SAGE_MAX_ROOM_THREADS},
        {"max-rooms", "open at once", .number = &desc.max_rooms, 1, SAGE_MAX_ROOMS},
        {"max-connections", "in all", .number = &desc.max_connections, 1, SAGE_MAX_CONNECTIONS},
        {"max-per-address", "connections, and rooms, from one address", .number = &desc.max_per_address, 1,
         SAGE_MAX_CONNECTIONS},
        {"timeout", "seconds of silence before a client is dropped", .number = &timeout, 1, MAX_SECONDS},
        {"log", SG_LOG_LEVELS, .value = &log, "LEVEL"},
        {0},
    };
    const char *name = argc > 0 ? argv[0] : "server";
    if (strrchr(name, '/')) name = strrchr(name, '/') + 1;
    if (!desc.logger.level) desc.logger.level = SAGE_LOG_INFO;
    const sage_flag *const all[] = {program->flags, standard, NULL};
    const sage_flag *const *tables = all + !program->flags;
    bool help = false;
    sage_error error;
    if (sg_flags_parse(tables, argc, argv, &help, &error) ||
        sg_flag_read_log_level(log, &desc.logger.level, &error)) {
        fprintf(stderr, "%s: %s\nTry \"%s --help\".\n", name, error.message, name);
        return SAGE_EXIT_USAGE;
    }
    if (help) {
        sg_flags_print_help(tables, name, program->summary);
        return SAGE_EXIT_OK;
    }
    desc.ports.enet = choose_port(port, desc.ports.enet, SAGE_DEFAULT_PORT);
    desc.ports.websocket = choose_port(port, desc.ports.websocket, SAGE_DEFAULT_PORT);
    desc.ports.status = choose_port(status_port, desc.ports.status, SAGE_DEFAULT_PORT + 1);
    if (timeout) desc.timeout_seconds = timeout;
    char key_path[PATH_MAX];
    if (!desc.certificate && !desc.private_key) desc.private_key = keep_own_key(name, key_path, &desc.logger);
    return serve(name, &desc, drain_seconds);
}
