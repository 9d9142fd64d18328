/* The instrumentation flags that suit a compiler, for `flags` and `suggest`. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "base/error.h"
#include "report/model/filter.h"

struct compiler {
    bool is_clang;
    char cxx_headers[48]; /* For gcc: part of the path of every C++ standard header. */
};

/* Runs the compiler, which may be several words, as in `ccache gcc`. NULL means $CC, or cc. */
bool compiler_identify(struct compiler *compiler, const char *command, struct error *error);

/* For gcc: parts of the paths of the headers that belong to it and to libc. Free the `items`. */
text_list compiler_system_headers(const struct compiler *compiler);

/* The one line. Only gcc takes the two lists of exclusions. */
void flags_print(const struct compiler *compiler, const text_list *files,
                 const text_list *functions);

#endif
