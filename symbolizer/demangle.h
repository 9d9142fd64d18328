/* C++ and Rust names as their authors wrote them. */
#ifndef SYMBOLIZER_DEMANGLE_H
#define SYMBOLIZER_DEMANGLE_H

#include <stddef.h>

/* Each gives a text to free, or NULL if the name is not mangled in a way that it knows. */
char *demangle(const char *name);
char *demangle_rust_legacy(const char *name);
char *demangle_rust_v0(const char *name);

/* Where the digit stands that tells a constructor's or destructor's variants apart; 0 if none. */
size_t structor_variant_position(const char *name);

#endif
