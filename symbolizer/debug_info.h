/* A module's DWARF, indexed by address. Each unit and function is read on first use. */
#ifndef SYMBOLIZER_DEBUG_INFO_H
#define SYMBOLIZER_DEBUG_INFO_H

#include "symbolizer/extents.h"

#include <elfutils/libdw.h>

struct debug_info;

/* A function's code: out of line, or an inlined copy. */
struct debug_scope {
    Dwarf_Die die;
    const void *origin; /* The same for every copy of a function within a unit. */
    uint64_t entry;     /* Only out of line. */
    uint32_t depth;     /* 0 out of line; 1 for a copy inlined there, and so on. */
};

struct debug_function {
    struct debug_scope scope;
    bool has_read_inlines;
    ARRAY(struct debug_scope) inlines;
    struct extents inline_extents; /* Not sorted: each copy comes before those inside it. */
};

struct debug_unit {
    Dwarf_Die die; /* With split DWARF, the skeleton, which has the line table. */
    bool has_read_functions;
    ARRAY(struct debug_function) functions;
    struct extents function_extents;
};

/* NULL if the file has no DWARF that can be read. `path` may be NULL. */
struct debug_info *debug_info_open(Elf *elf, const char *path);
void debug_info_close(struct debug_info *info);

/* Each unit that has code, and NULL after the last. It takes NULL. */
struct debug_unit *debug_info_unit_at(struct debug_info *info, uint32_t index);

/* These take NULL, and give it when nothing is at the address. */
struct debug_unit *debug_info_unit(struct debug_info *info, uint64_t address);
struct debug_function *debug_unit_function(struct debug_unit *unit, uint64_t address);

void debug_function_read_inlines(struct debug_function *function);

/* The declaration that a definition or copy finally refers to. */
Dwarf_Die debug_origin(Dwarf_Die die);
/* Also from the declaration; NULL if it has none. */
const char *debug_text(Dwarf_Die *die, unsigned attribute);

#endif
