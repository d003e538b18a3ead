#include "src/tool.h"

#include <stdio.h>
#include <string.h>

typedef struct command {
    const char *name, *arguments, *summary;
    int (*run)(int argc, char **argv);
} command;

static const command commands[] = {
    {"new", "[--typescript] DIR", "write a starter game into a new or empty folder", tool_new},
    {"check", "LEVEL [--json]", "report what a level holds, and what looks wrong", tool_check},
    {"simulate", "LEVEL --ticks N [...]", "run a level's physics, and report where things end up",
     tool_simulate},
    {"view", "LEVEL [--screenshot PNG]", "walk or fly through a level", tool_view},
};

static void print_help(FILE *stream)
{
    fputs("usage: sage COMMAND [...]\n\n", stream);
    for (size_t i = 0; i < SAGE_COUNT(commands); i++)
        fprintf(stream, "  %-8s %-25s %s\n", commands[i].name, commands[i].arguments, commands[i].summary);
    fputs("\nA LEVEL is a .yaml, .glb or .gltf file. `sage COMMAND --help` lists a command's options,\n"
          "and `sage --version` prints the engine's version.\n",
          stream);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return SAGE_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return SAGE_EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("sage %d.%d.%d\n", SAGE_VERSION_MAJOR, SAGE_VERSION_MINOR, SAGE_VERSION_PATCH);
        return SAGE_EXIT_OK;
    }
    for (size_t i = 0; i < SAGE_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);
    fprintf(stderr, "sage: unknown command \"%s\"\nTry \"sage --help\".\n", argv[1]);
    return SAGE_EXIT_USAGE;
}
