#include "report/analysis/suggest/flags.h"

#include "cli/commands.h"
#include "cli/lean.h"
#include "cli/messages.h"
#include "cli/options.h"

#include <stdlib.h>

static void print_plain_flags(const struct compiler *compiler)
{
    if (compiler->is_clang) {
        flags_print_clang(stdout);
        return;
    }
    text_list files = flags_system_headers(compiler->cxx_headers);
    flags_print_gcc(stdout, &files, &(text_list){0});
    free((void *)files.items);
}

/* Whatever goes wrong, it prints flags that work: a build rarely checks the status of $(...). */
static void print_lean_gcc_flags(const struct compiler *compiler)
{
    struct error error;
    char *plugin = lean_gcc_plugin(compiler, &error);
    if (plugin) {
        flags_print_gcc_lean(stdout, plugin, &(text_list){0});
    } else {
        cli_note("%s; these are the flags without --lean, which cost more", error.text);
        print_plain_flags(compiler);
    }
    free(plugin);
}

static int print_flags(const char *command, bool is_lean)
{
    struct compiler compiler = {0};
    struct error error;
    if (!compiler_identify(&compiler, command, &error))
        return cli_fail(&error);
    if (!is_lean)
        print_plain_flags(&compiler);
    else if (compiler.is_clang)
        lean_print_clang_flags(&compiler);
    else
        print_lean_gcc_flags(&compiler);
    compiler_free(&compiler);
    return cli_finish_output();
}

int command_flags(int argc, char **argv)
{
    bool is_lean = false;
    const struct cli_option options[] = {
        {"lean", 0, OPTION_FLAG, &is_lean, NULL,
         "Add the hooks after inlining, which costs far less. For gcc this builds a plugin, once"},
        {0},
    };
    const struct cli_command command = {
        .name = "flags",
        .usage = "[--lean] [COMPILER]",
        .summary = "Prints the flags that instrument a program, on one line. Without --lean, for "
                   "gcc they leave out the standard library's inline functions; for clang, all "
                   "inlined functions. Keep your own optimisation level. The default compiler is "
                   "$CC, or cc.",
        .examples = "cc -O2 $(treeprof flags --lean) app.c -o app\n"
                    "make CXX=clang++ CXXFLAGS=\"-O2 $(treeprof flags --lean clang++)\"",
        .options = options,
        .notes = "Lean flags fit one version of one compiler. With -flto, also link with them.",
    };
    text_list operands = cli_parse(&command, argc, argv);
    int status = operands.count > 1
                     ? cli_error("flags takes one compiler; quote a command such as 'ccache gcc'")
                     : print_flags(operands.items[0], is_lean);
    free((void *)operands.items);
    return status;
}
