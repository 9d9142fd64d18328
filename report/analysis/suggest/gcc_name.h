/*
 * How gcc's -finstrument-functions-exclude-function-list sees a function: it looks for each pattern
 * anywhere in the qualified name, template arguments included, without return type or parameters.
 */
#ifndef REPORT_ANALYSIS_SUGGEST_GCC_NAME_H
#define REPORT_ANALYSIS_SUGGEST_GCC_NAME_H

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Both texts are the caller's to free. */
struct gcc_name {
    char *searched; /* The part of the name that patterns are found in. */
    char *pattern;  /* The narrowest that a shell and make leave alone; NULL if there is none. */
};

struct gcc_name gcc_name_of(const char *demangled);

#endif
