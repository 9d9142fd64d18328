#include "cli/compiler.h"

#include "cli/capture.h"
#include "cli/options.h"
#include "report/analysis/suggest/flags.h"

#include <stdlib.h>
#include <unistd.h>

/* The words point into `command`, which is cut up. */
static text_list command_line(char *command, const char *const *arguments)
{
    text_list words = {0};
    bool is_one_path = strchr(command, '/') && access(command, X_OK) == 0;
    for (char *word; (word = strsep(&command, is_one_path ? "" : " \t"));) {
        if (*word)
            *ARRAY_ADD(words) = word;
    }
    for (; *arguments; arguments++)
        *ARRAY_ADD(words) = *arguments;
    *ARRAY_ADD(words) = NULL;
    return words;
}

static char *ask(const char *command, const char *const *arguments)
{
    char *copy = copy_text(command);
    text_list words = command_line(copy, arguments);
    char *answer = capture_output(words.items);
    free((void *)words.items);
    free(copy);
    return answer;
}

char *compiler_ask(const struct compiler *compiler, const char *option)
{
    char *answer = ask(compiler->command, (const char *[]){option, NULL});
    return answer ? answer : copy_text("");
}

bool compiler_run(const char *command, const char *const *arguments, struct error *error)
{
    char *copy = copy_text(command);
    text_list words = command_line(copy, arguments);
    char *messages;
    bool succeeded = capture_messages(words.items, &messages);
    if (!succeeded) {
        const char *cause = strstr(messages, "error: ");
        cause = cause ? cause : *messages ? messages : "can't run it";
        fail(error, "%s: %.*s", command, (int)strcspn(cause, "\n"), cause);
    }
    free(messages);
    free((void *)words.items);
    free(copy);
    return succeeded;
}

/* By its macros, not its name: `cc` and `mpicc` may be either. */
bool compiler_identify(struct compiler *compiler, const char *command, struct error *error)
{
    command = command ? command : getenv("CC");
    command = command && !cli_is_keyword(command, "") ? command : "cc";
    char *macros = ask(command, (const char *[]){"-dM", "-E", "-x", "c", "/dev/null", NULL});
    if (!macros)
        return fail(error, "can't run the compiler '%s'; name one, such as gcc or clang", command);
    *compiler = (struct compiler){.command = command,
                                  .is_clang = strstr(macros, "#define __clang__ ") != NULL};
    bool is_gcc = strstr(macros, "#define __GNUC__ ") != NULL;
    free(macros);
    if (compiler->is_clang)
        return true;
    compiler->version = is_gcc ? ask(command, (const char *[]){"-dumpversion", NULL}) : NULL;
    if (!compiler->version)
        return fail(error, "'%s' is neither gcc nor clang; try -finstrument-functions", command);
    compiler->cxx_headers = flags_cxx_headers(compiler->version);
    return true;
}

void compiler_free(struct compiler *compiler)
{
    free(compiler->version);
    free(compiler->cxx_headers);
}
