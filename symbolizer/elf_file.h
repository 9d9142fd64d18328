/* Opening ELF files that may be anything, and walking their sections and symbols. */
#ifndef SYMBOLIZER_ELF_FILE_H
#define SYMBOLIZER_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/*
 * Keeps no descriptor, and never opens a pipe or a device. Close it with elf_end. On failure,
 * `cause` says why in a few words. `status` and `cause` may be NULL.
 */
Elf *elf_file_open(const char *path, struct stat *status, const char **cause);

bool elf_file_has_build_id(Elf *elf, const void *build_id, size_t length);
/* The first section of this type, or NULL. `elf` may be NULL. */
Elf_Scn *elf_file_section(Elf *elf, uint32_t type);
const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header); /* Never NULL. */
bool elf_file_has_dwarf(Elf *elf);
bool elf_file_has_debug_data(Elf *elf); /* DWARF, or a full symbol table. */

struct elf_symbols {
    Elf *elf;
    Elf_Data *data;
    size_t names, count;
};

/* The table of type SHT_SYMTAB or SHT_DYNSYM; empty if there is none. */
struct elf_symbols elf_file_symbols(Elf *elf, uint32_t type);
/* The symbol's name, or NULL if it has none or can't be read. */
const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol);

#endif
