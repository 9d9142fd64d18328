#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", command_run},         {"report", command_report}, {"diff", command_diff},
    {"merge", command_merge},     {"export", command_export}, {"top", command_top},
    {"ctl", command_ctl},         {"seal", command_seal},     {"flags", command_flags},
    {"suggest", command_suggest},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0 && commands[i].run)
            return commands[i].run(argc - 1, argv + 1);
    fputs("treeprof: unknown command\n", stderr);
    return STATUS_ERROR;
}
