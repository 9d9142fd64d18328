#include "symbolizer/demangle.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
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

/* It is the one digit after a C or D that can change without changing the demangled name. */
static bool is_variant_digit(const char *name, size_t position)
{
    char *changed = copy_text(name);
    changed[position] = name[position] == '1' ? '2' : '1';
    char *before = demangle(name);
    char *after = demangle(changed);
    bool same = before && after && strcmp(before, after) == 0;
    free(after);
    free(before);
    free(changed);
    return same;
}

size_t structor_variant_position(const char *name)
{
    if (strncmp(name, "_ZN", 3) != 0)
        return 0;
    for (const char *at = name; (at = strpbrk(at + 1, "CD"));) {
        size_t position = (size_t)(at + 1 - name);
        if (at[1] >= '0' && at[1] <= '4' && at[2] && strchr("EIB", at[2]) &&
            is_variant_digit(name, position))
            return position;
    }
    return 0;
}
