/* What DWARF says about the source: files, lines and qualified names. */
#ifndef SYMBOLIZER_DEBUG_SOURCE_H
#define SYMBOLIZER_DEBUG_SOURCE_H

#include "base/index.h"
#include "base/memory.h"

#include <elfutils/libdw.h>

/* Whole paths, each made once. All zeros is empty. */
struct source_paths {
    ARRAY(struct source_path {
        const char *given; /* libdw's own text, compared by address. */
        char *whole;
    }) all;
    struct index index;
};

struct source_line {
    const char *file; /* NULL if unknown. */
    uint32_t line;
};

void source_paths_free(struct source_paths *paths);

/* `unit` is the unit with the code, whose folder serves if the DIE's own unit names none. */
struct source_line source_of_definition(struct source_paths *paths, Dwarf_Die *unit,
                                        Dwarf_Die *die);
/* For a lambda, whose type alone has a place in gcc's DWARF. */
struct source_line source_of_type_around(struct source_paths *paths, Dwarf_Die *unit,
                                         Dwarf_Die *die);
struct source_line source_of_call(struct source_paths *paths, Dwarf_Die *unit, Dwarf_Die *inlined);
struct source_line source_of_address(struct source_paths *paths, Dwarf_Die *unit, uint64_t address);
/* The first statement that begins at the address, where source_of_address gives the last. */
struct source_line source_of_entry(struct source_paths *paths, Dwarf_Die *unit, uint64_t address);

/* The whole path, to be freed, that a relative one has when this unit is compiled. */
char *source_path_in_unit(Dwarf_Die *unit, const char *given);

/* The name after its namespaces and classes, to be freed; NULL if it has none. */
char *source_qualified_name(Dwarf_Die *die);

#endif
