/* A module's functions or variables by address, under the best of their aliases. */
#ifndef SYMBOLIZER_SYMBOL_TABLE_H
#define SYMBOLIZER_SYMBOL_TABLE_H

#include "base/index.h"
#include "symbolizer/extents.h"

#include <libelf.h>

struct table_symbol {
    const char *name; /* May end in a version or a compiler's suffix: see symbol_stem_length. */
    uint64_t address;
    bool is_local, is_weak, is_obsolete;
};

/* All zeros is empty. */
struct symbol_table {
    ARRAY(struct table_symbol) symbols;
    struct extents extents;
    struct index names; /* Built at the first search by name. */
};

enum table_kind {
    TABLE_FUNCTIONS,
    TABLE_VARIABLES
};

/* Either file may be NULL. */
void symbol_table_load(struct symbol_table *table, enum table_kind kind, Elf *module, Elf *debug);
void symbol_table_free(struct symbol_table *table);

const struct table_symbol *symbol_table_at(const struct symbol_table *table, uint64_t address);
/* Any alias is found, but it must have no suffix. */
const struct table_symbol *symbol_table_named(struct symbol_table *table, const char *name);

/* The length without a version (@GLIBC_2.2) or a compiler's suffix (.lto_priv.0, .cold). */
size_t symbol_stem_length(const char *name);
/* Whether the compiler split or copied this from the function of that name. */
bool symbol_is_clone(const char *name);

#endif
