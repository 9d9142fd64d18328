#include "symbolizer/program.h"

#include "base/string_list.h"
#include "symbolizer/elf_file.h"

#include <link.h>

#define ENTRY_HOOK "__cyg_profile_func_enter"

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

static bool is_foreign(Elf *elf)
{
    extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && (header.e_machine != own_header.e_machine ||
                                          header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS]);
}

/* The loader is the one library that can be run, and it has no interpreter either. */
static void read_libraries(Elf *elf, struct program_traits *traits)
{
    static const char *const runtimes[] = {"libc.so",     "libm.so",       "libstdc++.so", "libc++",
                                           "libgcc_s.so", "libpthread.so", "ld-linux"};
    Elf_Scn *section = elf_file_section(elf, SHT_DYNAMIC);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header)) {
        traits->is_self_contained = false;
        return;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && !starts_with_any(name, runtimes, COUNT_OF(runtimes)))
            traits->is_self_contained = false;
        if (entry.d_tag == DT_SONAME)
            traits->is_static = traits->is_self_contained = false;
    }
}

static void read_symbols(Elf *elf, uint32_t type, struct program_traits *traits)
{
    /* treeprof.h reaches the shim through dlsym. */
    static const char *const reaching_out[] = {"dlopen", "dlmopen",   "dlsym",
                                               "exec",   "fexecve",   "system",
                                               "popen",  "treeprof_", "posix_spawn"};
    struct elf_symbols symbols = elf_file_symbols(elf, type);
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(&symbols, i, &symbol);
        bool is_import = name && symbol.st_shndx == SHN_UNDEF;
        if (name && strcmp(name, ENTRY_HOOK) == 0)
            *(is_import ? &traits->calls_hooks : &traits->defines_hooks) = true;
        if (is_import && starts_with_any(name, reaching_out, COUNT_OF(reaching_out)))
            traits->is_self_contained = false;
    }
}

bool program_inspect(const char *path, struct program_traits *traits)
{
    Elf *elf = elf_file_open(path, NULL, NULL);
    if (!elf)
        return false;
    *traits = (struct program_traits){.is_static = !has_interpreter(elf),
                                      .is_foreign = is_foreign(elf),
                                      .is_self_contained = true};
    read_libraries(elf, traits);
    read_symbols(elf, SHT_DYNSYM, traits);
    if (!traits->calls_hooks && !traits->defines_hooks)
        read_symbols(elf, SHT_SYMTAB, traits);
    elf_end(elf);
    return true;
}
