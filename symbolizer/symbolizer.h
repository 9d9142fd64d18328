/* Address to name, file, line and inline chain. Addresses are those in the ELF file. */
#ifndef SYMBOLIZER_SYMBOLIZER_H
#define SYMBOLIZER_SYMBOLIZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbolizer;
struct symbol_module;

/* A module as the profiled process saw it. */
struct module_identity {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_length;
    uint64_t size, modified_ns; /* Compared when there is no build ID; 0 if unknown. */
    uint32_t pid; /* Of a process that may have the file, deleted or in its own root; or 0. */
};

/* Texts live as long as the symbolizer. What is unknown is NULL or 0. */
struct source_place {
    const char *name;         /* Demangled; a C++ name has its parameter list. */
    const char *mangled;      /* NULL if the same as the name. */
    const char *fortran_name; /* As the source has it, with its module: `solver::step`. */
    const char *file;         /* Where the function is defined. */
    uint32_t line;
    uint64_t address;    /* Of the function's start; 0 for an inlined copy. */
    const char *at_file; /* From symbol_module_frames: the line that this frame is executing. */
    uint32_t at_line;
};

struct symbolizer *symbolizer_create(void);
void symbolizer_free(struct symbolizer *symbolizer);

/* Cached, and never NULL: a module that is missing, changed or damaged just has no names. */
struct symbol_module *symbolizer_module(struct symbolizer *symbolizer,
                                        const struct module_identity *identity);

/*
 * A sentence that names the file, why it has no names, and the remedy; NULL if all is well. Ask
 * after the look-ups: a stripped module has a warning only once one of its functions was missed.
 */
const char *symbol_module_warning(const struct symbol_module *module);

/* Whether some of it was compiled with `treeprof flags --lean`. */
bool symbol_module_is_lean(const struct symbol_module *module);

/* The function that a hook was given: its start, or a PLT stub for it. */
bool symbol_module_function(struct symbol_module *module, uint64_t address,
                            struct source_place *place);

/* The functions executing at an instruction, outermost first, then those inlined. Their count. */
size_t symbol_module_frames(struct symbol_module *module, uint64_t address,
                            struct source_place *places, size_t capacity);

/* Calls `each` for every function symbol and PLT stub, with its raw name. Reads no DWARF. */
void symbol_module_each_function(struct symbol_module *module,
                                 void (*each)(void *context, const char *mangled, uint64_t address),
                                 void *context);

/* The whole path of a file that `__FILE__` names; NULL unless the DWARF points to just one. */
const char *symbol_module_source(struct symbol_module *module, const char *given);

/* The variable that holds this address, and how far into it that is; NULL if none. */
const char *symbol_module_variable(struct symbol_module *module, uint64_t address,
                                   uint64_t *offset);

#endif
