// A server as a program: flags, and serving until a signal.
#include <sage/rooms.h>

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FLAGS 64
#define MAX_SECONDS 3600
enum { EXIT_USAGE = 2, FIRST_FLAG = 256 };

typedef struct command {
    const char *name;
    sage_rooms_flag flags[MAX_FLAGS];
    size_t count;
    bool help;
} command;

static bool add_flags(command *self, const sage_rooms_flag *flags)
{
    for (; flags && flags->name; flags++) {
        if (self->count == MAX_FLAGS) {
            fprintf(stderr, "%s: a server can have %d flags\n", self->name, MAX_FLAGS);
            return false;
        }
        self->flags[self->count++] = *flags;
    }
    return true;
}

static void print_help(const command *self, const char *summary)
{
    printf("usage: %s [options]\n\n", self->name);
    if (summary) printf("%s\n\n", summary);
    for (const sage_rooms_flag *flag = self->flags; flag < self->flags + self->count; flag++) {
        char call[2 * SAGE_NAME_SIZE];
        snprintf(call, sizeof call, "--%s %s", flag->name, flag->text ? "TEXT" : "N");
        printf("  %-24s %s\n", call, flag->help ? flag->help : "");
    }
}

static bool apply(const command *self, const sage_rooms_flag *flag, const char *value)
{
    if (flag->text) {
        *flag->text = value;
        return true;
    }
    char *end = NULL;
    const long long number = strtoll(value, &end, 10);
    if (end != value && !*end && number >= flag->min && number <= flag->max) {
        *flag->number = (uint32_t)number;
        return true;
    }
    fprintf(stderr, "%s: --%s takes a whole number from %u to %u, not \"%s\"\n", self->name, flag->name,
            flag->min, flag->max, value);
    return false;
}

static bool parse(command *self, int argc, char **argv)
{
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < self->count; i++)
        options[i + 1] = (struct option){self->flags[i].name, required_argument, NULL, FIRST_FLAG + (int)i};
    for (int found = 0; (found = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (found == 'h')
            self->help = true;
        else if (found < FIRST_FLAG || !apply(self, &self->flags[found - FIRST_FLAG], optarg))
            return false;
    }
    if (optind < argc) fprintf(stderr, "%s: unknown argument \"%s\"\n", self->name, argv[optind]);
    return optind >= argc;
}

static bool read_log_level(const command *self, const char *word, sage_logger *logger)
{
    static const char *const levels[] = {"debug", "info", "warning", "error", "none"};
    if (!word && !logger->level) logger->level = SAGE_LOG_INFO;
    if (!word) return true;
    for (uint32_t i = 0; i < SAGE_COUNT(levels); i++) {
        if (strcmp(word, levels[i]) != 0) continue;
        logger->level = (sage_log_level)(SAGE_LOG_DEBUG + i);
        return true;
    }
    fprintf(stderr, "%s: --log takes debug, info, warning, error or none, not \"%s\"\n", self->name, word);
    return false;
}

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
        return error.status == SAGE_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
    }
    sage_rooms_destroy(rooms);
    return EXIT_SUCCESS;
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
    const sage_rooms_flag standard[] = {
        {"address", "where players connect: 127.0.0.1, or 0.0.0.0 for anywhere", .text = &desc.address},
        {"port", "for ENet and WebSockets; 0 picks free ones", .number = &port, .max = UINT16_MAX},
        {"status-address", "where /healthz and /metrics are served", .text = &desc.status_address},
        {"status-port", "their port; 0 picks a free one", .number = &status_port, .max = UINT16_MAX},
        {"threads", "that run rooms", .number = &desc.threads, 1, SAGE_MAX_ROOM_THREADS},
        {"max-rooms", "open at once", .number = &desc.max_rooms, 1, SAGE_MAX_ROOMS},
        {"max-connections", "in all", .number = &desc.max_connections, 1, SAGE_MAX_CONNECTIONS},
        {"max-per-address", "connections, and rooms, from one address", .number = &desc.max_per_address, 1,
         SAGE_MAX_CONNECTIONS},
        {"timeout", "seconds of silence before a client is dropped", .number = &timeout, 1, MAX_SECONDS},
        {"log", "debug, info, warning, error or none", .text = &log},
        {0},
    };
    command self = {.name = argc > 0 ? argv[0] : "server"};
    if (strrchr(self.name, '/')) self.name = strrchr(self.name, '/') + 1;
    if (!add_flags(&self, program->flags) || !add_flags(&self, standard)) return EXIT_FAILURE;
    if (!parse(&self, argc, argv) || !read_log_level(&self, log, &desc.logger)) {
        fprintf(stderr, "Try \"%s --help\".\n", self.name);
        return EXIT_USAGE;
    }
    if (self.help) {
        print_help(&self, program->summary);
        return EXIT_SUCCESS;
    }
    desc.ports.enet = choose_port(port, desc.ports.enet, SAGE_DEFAULT_PORT);
    desc.ports.websocket = choose_port(port, desc.ports.websocket, SAGE_DEFAULT_PORT);
    desc.ports.status = choose_port(status_port, desc.ports.status, SAGE_DEFAULT_PORT + 1);
    if (timeout) desc.timeout_seconds = timeout;
    return serve(self.name, &desc);
}
