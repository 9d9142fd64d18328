/* How a function is named to gcc, and to the plugin. */
#ifndef REPORT_ANALYSIS_SUGGEST_GCC_NAME_H
#define REPORT_ANALYSIS_SUGGEST_GCC_NAME_H

#include <stdbool.h>

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/*
 * -finstrument-functions-exclude-function-list looks for each pattern anywhere in the qualified
 * name, template arguments included, without return type or parameters.
 *
 * The plugin takes an entry for just one function: its linker name, and `:FILE` if that is known,
 * since any other file may have a static function of that name. If that is long or needs quotes,
 * the entry is `hash-` and its FNV-1a hash.
 */
struct gcc_name {
    char *searched; /* The part of the name that patterns are found in. */
    char *pattern;  /* The narrowest that a shell and make leave alone; NULL if there is none. */
    char *entry;    /* NULL if the function has no name. */
};

/* What is unknown is empty. */
struct gcc_name gcc_name_of(const char *demangled, const char *linker_name, const char *file);
void gcc_name_free(struct gcc_name *name);

#endif
