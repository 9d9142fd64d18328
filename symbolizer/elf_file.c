#include "symbolizer/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Merely opening a device can act on it, so look first. */
static int open_regular(const char *path, struct stat *status, const char **cause)
{
    *cause = "not a regular file";
    if (stat(path, status) == 0 && !S_ISREG(status->st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        *cause = strerror(errno);
        return -1;
    }
    if (fstat(fd, status) != 0 || !S_ISREG(status->st_mode)) {
        close(fd);
        return -1;
    }
    return fd;
}

Elf *elf_file_open(const char *path, struct stat *status, const char **cause)
{
    struct stat unused_status;
    const char *unused_cause;
    cause = cause ? cause : &unused_cause;
    int fd = open_regular(path, status ? status : &unused_status, cause);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    /* ELF_C_FDREAD copies the file only if it could not be mapped. */
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header) ||
        elf_cntl(elf, ELF_C_FDREAD) != 0) {
        *cause = "not an ELF file, or a damaged one";
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf;
}

bool elf_file_has_build_id(Elf *elf, const void *build_id, size_t length)
{
    const void *found;
    return length > 0 && dwelf_elf_gnu_build_id(elf, &found) == (ssize_t)length &&
           memcmp(found, build_id, length) == 0;
}

Elf_Scn *elf_file_section(Elf *elf, uint32_t type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}

const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

bool elf_file_has_dwarf(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_file_section_name(elf, &header);
        if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0)
            return true;
    }
    return false;
}

bool elf_file_has_debug_data(Elf *elf)
{
    return elf_file_section(elf, SHT_SYMTAB) || elf_file_has_dwarf(elf);
}

struct elf_symbols elf_file_symbols(Elf *elf, uint32_t type)
{
    struct elf_symbols symbols = {.elf = elf};
    Elf_Scn *section = elf_file_section(elf, type);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return symbols;
    symbols.data = elf_getdata(section, NULL);
    symbols.names = header.sh_link;
    if (symbols.data && symbols.data->d_buf && symbols.data->d_size < INT_MAX)
        symbols.count = symbols.data->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    return symbols;
}

const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol)
{
    if (index >= symbols->count || !gelf_getsym(symbols->data, (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(symbols->elf, symbols->names, symbol->st_name);
    return name && *name ? name : NULL;
}
