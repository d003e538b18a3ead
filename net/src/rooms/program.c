// A server as a program: flags, and serving until a signal.
#include <sage/internal/command_line.h>
#include <sage/rooms.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define MAX_SECONDS 3600

// The first signal stops the server in good order, and a second ends the process.
static int serve(const char *name, const sage_rooms_desc *desc)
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
        printf("{\"enet\": %d, \"websocket\": %d, \"status\": %d}\n", ports.enet, ports.websocket,
               ports.status);
        fflush(stdout);
        sigwait(&stops, &(int){0});
    }
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    if (!rooms) {
        fprintf(stderr, "%s: %s\n", name, error.message);
        return error.status == SAGE_ERROR_INVALID ? SAGE_EXIT_USAGE : SAGE_EXIT_FAILED;
    }
    sage_rooms_destroy(rooms);
    return SAGE_EXIT_OK;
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
    const char *log = NULL;
    const sage_flag standard[] = {
        {"address", "where players connect: 127.0.0.1, or 0.0.0.0 for anywhere", .value = &desc.address},
        {"port", "for ENet and WebSockets; 0 picks free ones", .number = &port, .max = UINT16_MAX},
        {"status-address", "where /healthz and /metrics are served", .value = &desc.status_address},
        {"status-port", "their port; 0 picks a free one", .number = &status_port, .max = UINT16_MAX},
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
    return serve(name, &desc);
}
