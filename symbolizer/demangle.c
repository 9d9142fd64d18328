#include "symbolizer/demangle.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_NAME 4096
#define LONGEST_TEXT (256 << 10)
#define LARGEST_BOUND (16 << 20)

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

static char *demangle_unbounded(const char *name)
{
    static struct runtime gnu = {.library = "libstdc++.so.6"};
    static struct runtime llvm = {.library = "libc++abi.so.1"};
    /* GNU's refuses names of over 1,024 bytes. LLVM's has no limit, not even on its recursion. */
    char *text = demangle_with(&gnu, name);
    return text ? text : demangle_with(&llvm, name);
}

/* Finds the next reference to an earlier part of the name: S, a number in base 36, and _. */
static char *next_reference(const char *at, size_t *digits, unsigned long *number)
{
    while ((at = strchr(at + 1, 'S'))) {
        *digits = strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        *number = strtoul(at + 1, NULL, 36);
        if (*digits > 0 && at[1 + *digits] == '_' && *number < LONGEST_NAME)
            break;
    }
    return (char *)at;
}

/* The demangled length if references from `first` on stood for a small part; 0 on failure. */
static size_t length_without_references(const char *name, unsigned long first)
{
    char *simpler = copy_text(name);
    size_t digits;
    unsigned long number;
    for (char *at = simpler; (at = next_reference(at, &digits, &number));) {
        if (number >= first)
            memset(at + 1, '0', digits);
    }
    char *text = demangle_unbounded(simpler);
    size_t length = text ? strlen(text) : 0;
    free(text);
    free(simpler);
    return length;
}

/*
 * pair<T, T> nested 40 deep has a short name that stands for terabytes, and neither demangler can
 * be stopped. Allowing a part's N references multiplies the length by at most N + 1. So allow one
 * part after another, and measure whenever that bound grows too large.
 */
static bool expands_modestly(const char *name)
{
    uint16_t uses[LONGEST_NAME] = {0};
    unsigned long parts = 0;
    size_t digits;
    unsigned long number;
    for (const char *at = name; (at = next_reference(at, &digits, &number));) {
        uses[number]++;
        parts = number >= parts ? number + 1 : parts;
    }
    uint64_t bound = strlen(name);
    for (unsigned long part = 0; part < parts; part++) {
        if (bound * (uses[part] + 1U) > LARGEST_BOUND)
            bound = length_without_references(name, part);
        bound *= uses[part] + 1U;
        if (bound == 0 || bound > LARGEST_BOUND)
            return false;
    }
    return true;
}

static char *demangle_cxx(const char *name)
{
    char *text =
        strlen(name) <= LONGEST_NAME && expands_modestly(name) ? demangle_unbounded(name) : NULL;
    if (text && strlen(text) > LONGEST_TEXT) {
        free(text);
        return NULL;
    }
    return text;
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
