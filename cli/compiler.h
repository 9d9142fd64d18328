/* The user's compiler, as a program to run. */
#ifndef CLI_COMPILER_H
#define CLI_COMPILER_H

#include "base/error.h"

struct compiler {
    const char *command; /* May be several words, as in `ccache gcc`. */
    bool is_clang;
    char *version, *cxx_headers; /* For gcc. See flags_cxx_headers. */
};

/* NULL means $CC, or cc. */
bool compiler_identify(struct compiler *compiler, const char *command, struct error *error);
void compiler_free(struct compiler *compiler);

/* What it prints for one option, for the caller to free. Empty if it fails. */
char *compiler_ask(const struct compiler *compiler, const char *option);

/* Runs a command with more arguments, which end with NULL. The error is its first complaint. */
bool compiler_run(const char *command, const char *const *arguments, struct error *error);

#endif
