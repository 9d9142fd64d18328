#include "base/memory.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "config.h"
#include "internal/reader.h"

#include <dlfcn.h>
#include <stdio.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", command_run, "Run a program and record its profile"},
    {"report", command_report, "Print the call tree, or another view"},
    {"diff", command_diff, "Compare two profiles, or fail on a regression"},
    {"merge", command_merge, "Join profiles, such as the ranks of a job, in one file"},
    {"export", command_export, "Write HTML, SVG, JSON, or another tool's format"},
    {"top", command_top, "Browse a profile, or follow a running program"},
    {"ctl", command_ctl, "Start, stop, reset or snapshot a running program"},
    {"seal", command_seal, "Embed names in the profile of a program that was killed"},
    {"flags", command_flags, "Print the compiler flags that instrument a program"},
    {"suggest", command_suggest, "Print flags that leave out a profile's hot, tiny functions"},
};

static void print_help(FILE *out)
{
    fputs("Usage: treeprof COMMAND [OPTIONS] [ARGUMENTS]\n\n"
          "A call-tree profiler for C and C++: exact counts, and wall, CPU and wait time.\n\n"
          "Examples:\n"
          "  cc -O2 $(treeprof flags --lean) app.c -o app\n"
          "  treeprof run --mode adaptive -- ./app\n"
          "  treeprof report\n"
          "  treeprof export --format html -o app.html\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help     Show this help\n"
          "      --version  Show the version\n\n"
          "For a command's options, see: treeprof COMMAND --help\n",
          out);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0 && commands[i].run)
            return commands[i].run(argc, argv);
    return cli_error("unknown %s '%s'; see: treeprof --help",
                     argv[0][0] == '-' ? "option" : "command", argv[0]);
}

/* Only the shim starts this: see internal/reader.h. */
static int become_helper(int argc, char **argv)
{
    void *library = dlopen(argv[0], RTLD_NOW);
    reader_entry *serve = library ? (reader_entry *)dlsym(library, READER_ENTRY) : NULL;
    return serve ? serve(argc - 1, argv + 1) : cli_error("%s", dlerror());
}

int main(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[1], READER_OPTION) == 0)
        return become_helper(argc - 2, argv + 2);
    if (argc < 2) {
        print_help(stderr);
        return STATUS_ERROR;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "--version") == 0)
        puts("treeprof " TREEPROF_RELEASE);
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
             strcmp(argv[1], "help") == 0)
        print_help(stdout);
    else
        return run_command(argc - 1, argv + 1);
    return cli_finish_output();
}
