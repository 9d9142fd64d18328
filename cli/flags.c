#include "cli/flags.h"

#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *ask_compiler(const char *command, const char *question)
{
    bool is_one_path = strchr(command, '/') && access(command, X_OK) == 0;
    char *text = format_text("%s %s", is_one_path ? "" : command, question);
    text_list words = {0};
    if (is_one_path)
        *ARRAY_ADD(words) = command;
    for (char *rest = text, *word; (word = strsep(&rest, " \t"));) {
        if (*word)
            *ARRAY_ADD(words) = word;
    }
    *ARRAY_ADD(words) = NULL;
    char *answer = capture_output(words.items);
    free((void *)words.items);
    free(text);
    return answer;
}

/* By its macros, not its name: `cc` and `mpicc` may be either. */
bool compiler_identify(struct compiler *compiler, const char *command, struct error *error)
{
    command = command ? command : getenv("CC");
    command = command && !cli_is_keyword(command, "") ? command : "cc";
    char *macros = ask_compiler(command, "-dM -E -x c /dev/null");
    if (!macros)
        return fail(error, "can't run the compiler '%s'; name one, such as gcc or clang", command);
    *compiler = (struct compiler){.is_clang = strstr(macros, "#define __clang__ ") != NULL};
    bool is_gcc = strstr(macros, "#define __GNUC__ ") != NULL;
    free(macros);
    if (compiler->is_clang)
        return true;
    /* The folder has this very version, also where it is not under /usr/include. */
    char *version = is_gcc ? ask_compiler(command, "-dumpversion") : NULL;
    if (!version)
        return fail(error, "'%s' is neither gcc nor clang; try -finstrument-functions", command);
    snprintf(compiler->cxx_headers, sizeof compiler->cxx_headers, "/c++/%.*s/",
             (int)strspn(version, "0123456789.-abcdefghijklmnopqrstuvwxyz"), version);
    free(version);
    return true;
}

/* Not all of /usr/include: libraries that are only headers are worth profiling. */
text_list compiler_system_headers(const struct compiler *compiler)
{
    const char *const parts[] = {compiler->cxx_headers,  "/lib/gcc/",
                                 "/usr/include/bits/",   "-linux-gnu/bits/",
                                 "/usr/include/ctype.h", "/usr/include/stdlib.h"};
    text_list headers = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *ARRAY_ADD(headers) = parts[i];
    return headers;
}

static void print_exclusions(const char *kind, const text_list *list)
{
    if (list->count > 0)
        printf(" -finstrument-functions-exclude-%s-list=%s", kind, list->items[0]);
    for (uint32_t i = 1; i < list->count; i++)
        printf(",%s", list->items[i]);
}

void flags_print(const struct compiler *compiler, const text_list *files,
                 const text_list *functions)
{
    if (compiler->is_clang) {
        puts("-g -finstrument-functions-after-inlining");
        return;
    }
    fputs("-g -finstrument-functions", stdout);
    print_exclusions("file", files);
    print_exclusions("function", functions);
    putchar('\n');
}

static int print_plain_flags(const char *command)
{
    struct compiler compiler = {0};
    struct error error;
    if (!compiler_identify(&compiler, command, &error))
        return cli_fail(&error);
    text_list files = compiler_system_headers(&compiler);
    flags_print(&compiler, &files, &(text_list){0});
    free((void *)files.items);
    return cli_finish_output();
}

int command_flags(int argc, char **argv)
{
    const struct cli_command command = {
        .name = "flags",
        .usage = "[COMPILER]",
        .summary = "Prints the flags that instrument a program, on one line. For gcc they leave "
                   "out the standard library's inline functions; for clang, all inlined functions. "
                   "Keep your own optimisation level. The default compiler is $CC, or cc.",
        .examples = "cc -O2 $(treeprof flags) app.c -o app\n"
                    "make CXX=clang++ CXXFLAGS=\"-O2 $(treeprof flags clang++)\"",
    };
    text_list operands = cli_parse(&command, argc, argv);
    int status = operands.count > 1
                     ? cli_error("flags takes one compiler; quote a command such as 'ccache gcc'")
                     : print_plain_flags(operands.items[0]);
    free((void *)operands.items);
    return status;
}
