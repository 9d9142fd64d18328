/* The files that lean flags name. They are made on first use, and kept in the user's cache. */
#ifndef CLI_LEAN_H
#define CLI_LEAN_H

#include "cli/compiler.h"

/* The plugin's path, for the caller to free; or NULL, with an error that says what to do. */
char *lean_gcc_plugin(const struct compiler *compiler, struct error *error);

void lean_print_clang_flags(const struct compiler *compiler);

#endif
