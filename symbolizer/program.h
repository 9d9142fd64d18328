/* What an executable's file tells about whether it can be profiled. */
#ifndef SYMBOLIZER_PROGRAM_H
#define SYMBOLIZER_PROGRAM_H

#include <stdbool.h>

struct program_traits {
    bool is_static;
    bool is_foreign; /* For another processor or word size than this process. */
    bool calls_hooks, defines_hooks;
    /* It needs only the C and C++ runtimes, and loads and starts nothing. */
    bool is_self_contained;
};

/* False if the file is not ELF, as with a script. */
bool program_inspect(const char *path, struct program_traits *traits);

#endif
