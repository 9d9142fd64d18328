/* One module's files and tables, private to the symbolizer. */
#ifndef SYMBOLIZER_MODULE_H
#define SYMBOLIZER_MODULE_H

#include "base/string_list.h"
#include "symbolizer/debug_info.h"
#include "symbolizer/debug_source.h"
#include "symbolizer/symbol_table.h"
#include "symbolizer/symbolizer.h"

/* A function that has been described, under the address of its symbol or its DIE in memory. */
struct cached_place {
    const void *key;
    struct source_place place;
};

struct cached_source {
    const char *given, *whole;
};

struct symbol_module {
    struct module_identity identity; /* A copy. */
    const char *warning;
    Elf *elf, *debug_elf; /* Either may be NULL. */
    char *debug_path;
    string_list texts;

    /* Loaded at first use, by the functions below. */
    bool has_debug_elf, has_functions, has_variables, has_stubs, has_debug_info;
    struct symbol_table functions, variables, stubs;
    struct debug_info *debug_info;

    struct source_paths paths;
    ARRAY(struct cached_place) places;
    struct index place_index;
    ARRAY(struct cached_source) sources;
};

struct symbol_module *module_open(const struct module_identity *identity);
void module_close(struct symbol_module *module);

struct symbol_table *module_functions(struct symbol_module *module);
struct symbol_table *module_variables(struct symbol_module *module);
struct symbol_table *module_stubs(struct symbol_module *module);
struct debug_info *module_debug_info(struct symbol_module *module); /* May be NULL. */

/* Sets the warning, if there is none yet, after a function was not found. */
void module_explain_missing_name(struct symbol_module *module);

#endif
