/* C++ and Rust names as their authors wrote them. */
#ifndef SYMBOLIZER_DEMANGLE_H
#define SYMBOLIZER_DEMANGLE_H

#include <stddef.h>

/*
 * A text to free, or NULL if the name is not mangled or is past a limit. It uses SIGVTALRM, so it
 * is for treeprof's own single-threaded processes.
 */
char *demangle(const char *name);
/* The same without a version or a compiler's suffix, and never NULL. */
char *demangle_symbol(const char *symbol);

/* The index of a constructor's or destructor's variant, the digit in C1 or D2. 0 if none. */
size_t structor_variant_position(const char *name);

#endif
