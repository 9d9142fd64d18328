/*
 * Linkers order and shape their stubs differently, but each stub jumps through a GOT slot, and that
 * slot's relocation names the function.
 */
#include "symbolizer/plt.h"

#include "symbolizer/elf_file.h"

#include <endian.h>

struct stub_search {
    struct symbol_table *stubs;
    struct symbol_table slots;
};

static void add_entry(struct symbol_table *table, const char *name, uint64_t start, uint64_t size)
{
    extents_add(&table->extents, start, start + size, table->symbols.count);
    *ARRAY_ADD(table->symbols) = (struct table_symbol){.name = name, .address = start};
}

static const char *slot_target(const GElf_Rela *relocation, const struct elf_symbols *imports,
                               const struct symbol_table *functions)
{
    GElf_Sym symbol;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type != R_X86_64_IRELATIVE && type != R_AARCH64_IRELATIVE)
        return elf_symbols_get(imports, GELF_R_SYM(relocation->r_info), &symbol);
    const struct table_symbol *ifunc = symbol_table_at(functions, (uint64_t)relocation->r_addend);
    return ifunc ? ifunc->name : NULL;
}

static void load_slots(struct symbol_table *slots, Elf *elf, const struct symbol_table *functions)
{
    struct elf_symbols imports = elf_file_symbols(elf, SHT_DYNSYM);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            const char *name = slot_target(&relocation, &imports, functions);
            if (name)
                add_entry(slots, name, relocation.r_offset, 1);
        }
    }
    extents_sort(&slots->extents);
}

static bool add_stub(struct stub_search *search, uint64_t slot, uint64_t start, uint64_t size)
{
    const struct table_symbol *target = symbol_table_at(&search->slots, slot);
    if (target)
        add_entry(search->stubs, target->name, start, size);
    return target != NULL;
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

/* Somewhere in each entry is `jmp *slot(%rip)`. */
static void scan_x86_64(struct stub_search *search, const GElf_Shdr *header, const Elf_Data *data)
{
    const uint8_t *code = data->d_buf;
    size_t size = header->sh_entsize == 8 ? 8 : 16;
    for (size_t entry = 0; entry + size <= data->d_size; entry += size) {
        for (size_t at = entry; at + 6 <= entry + size; at++) {
            uint64_t slot = header->sh_addr + at + 6 + (uint64_t)(int32_t)word_at(code + at + 2);
            if (code[at] == 0xff && code[at + 1] == 0x25 &&
                add_stub(search, slot, header->sh_addr + entry, size))
                break;
        }
    }
}

/* Each entry has `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`. */
static void scan_aarch64(struct stub_search *search, const GElf_Shdr *header, const Elf_Data *data)
{
    const uint32_t bti_c = 0xd503245f;
    const uint8_t *code = data->d_buf;
    for (size_t at = 0; at + 16 <= data->d_size; at += 4) {
        uint32_t adrp = word_at(code + at);
        uint32_t ldr = word_at(code + at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
        pages = (pages ^ 1U << 20) - (1U << 20); /* Extends the sign. */
        uint64_t page = (((header->sh_addr + at) >> 12) + pages) << 12;
        size_t landing = at >= 4 && word_at(code + at - 4) == bti_c ? 4 : 0;
        add_stub(search, page + (uint64_t)(ldr >> 10 & 0xfff) * 8, header->sh_addr + at - landing,
                 16 + landing);
    }
}

static void scan_sections(struct stub_search *search, Elf *elf)
{
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_file_section_name(elf, &header);
        if (strncmp(name, ".plt", 4) != 0 && strcmp(name, ".iplt") != 0)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf && file.e_machine == EM_X86_64)
            scan_x86_64(search, &header, data);
        else if (data && data->d_buf && file.e_machine == EM_AARCH64)
            scan_aarch64(search, &header, data);
    }
}

/* On any processor, an import whose address is taken has its stub's address as its value. */
static void add_canonical_stubs(struct symbol_table *stubs, Elf *elf)
{
    struct elf_symbols imports = elf_file_symbols(elf, SHT_DYNSYM);
    for (size_t i = 0; i < imports.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(&imports, i, &symbol);
        if (name && symbol.st_shndx == SHN_UNDEF && symbol.st_value != 0)
            add_entry(stubs, name, symbol.st_value, 1);
    }
}

void plt_load(struct symbol_table *stubs, Elf *module, const struct symbol_table *functions)
{
    struct stub_search search = {.stubs = stubs};
    load_slots(&search.slots, module, functions);
    scan_sections(&search, module);
    add_canonical_stubs(stubs, module);
    extents_sort(&stubs->extents);
    symbol_table_free(&search.slots);
}
