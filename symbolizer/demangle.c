#include "symbolizer/demangle.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef char *cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* A C++ runtime, loaded at the first C++ name so that C programs don't wait for it. */
struct runtime {
    const char *library;
    cxa_demangle *_Atomic demangle;
    atomic_bool tried;
};

static char *demangle_with(struct runtime *runtime, const char *name)
{
    if (!runtime->tried) {
        void *library = dlopen(runtime->library, RTLD_LAZY | RTLD_LOCAL);
        runtime->demangle = library ? (cxa_demangle *)dlsym(library, "__cxa_demangle") : NULL;
        runtime->tried = true;
    }
    cxa_demangle *function = runtime->demangle;
    int status;
    return function ? function(name, NULL, NULL, &status) : NULL;
}

static char *demangle_cxx(const char *name)
{
    static struct runtime gnu = {.library = "libstdc++.so.6"};
    static struct runtime llvm = {.library = "libc++abi.so.1"};
    /* GNU's refuses names of over 1,024 bytes. LLVM's has no limit, not even on its recursion. */
    const size_t longest = 4096;
    char *text = demangle_with(&gnu, name);
    return text || strlen(name) > longest ? text : demangle_with(&llvm, name);
}

char *demangle(const char *name)
{
    if (strncmp(name, "_R", 2) == 0)
        return demangle_rust_v0(name);
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    char *text = demangle_rust_legacy(name);
    return text ? text : demangle_cxx(name);
}
