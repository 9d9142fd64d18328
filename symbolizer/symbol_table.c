#include "symbolizer/symbol_table.h"

#include "base/string_list.h"
#include "symbolizer/elf_file.h"

#include <stdlib.h>

#define VERSION_HIDDEN 0x8000

static const char *const clone_suffixes[] = {".cold", ".part.", ".isra.", ".constprop.",
                                             ".specialized."};
static const char *const renaming_suffixes[] = {"@", ".lto_priv.", ".llvm.", ".localalias",
                                                ".__uniq."};

/* Rust spells :: as two dots inside a name, so a suffix never touches another dot. */
static const char *next_suffix(const char *at)
{
    while ((at = strpbrk(at, ".@")) && at[1] == '.')
        at += strspn(at, ".@");
    return at;
}

/* As in `helper.3`, which keeps two static functions apart; not as in `main._omp_fn.0`. */
static bool is_serial_number(const char *name, const char *at)
{
    size_t digits = strspn(at + 1, "0123456789");
    return digits > 0 && (!at[1 + digits] || at[1 + digits] == '.') && at == strchr(name, '.');
}

size_t symbol_stem_length(const char *name)
{
    for (const char *at = name; *at && (at = next_suffix(at + 1));) {
        if (starts_with_any(at, clone_suffixes, COUNT_OF(clone_suffixes)) ||
            starts_with_any(at, renaming_suffixes, COUNT_OF(renaming_suffixes)) ||
            is_serial_number(name, at))
            return (size_t)(at - name);
    }
    return strlen(name);
}

bool symbol_is_clone(const char *name)
{
    for (const char *at = name; *at && (at = next_suffix(at + 1));) {
        if (starts_with_any(at, clone_suffixes, COUNT_OF(clone_suffixes)))
            return true;
    }
    return false;
}

static bool is_wanted(const GElf_Sym *symbol, enum table_kind kind)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_value == 0)
        return false;
    return kind == TABLE_VARIABLES ? type == STT_OBJECT : type == STT_FUNC || type == STT_GNU_IFUNC;
}

/* mold gives its stubs symbols, which would hide the names that plt.c finds. */
static bool is_linker_stub(const char *name)
{
    const char *suffix = strrchr(name, '$');
    return suffix && (strcmp(suffix, "$plt") == 0 || strcmp(suffix, "$pltgot") == 0 ||
                      strcmp(suffix, "$got") == 0);
}

/* An alias kept only for programs linked long ago, such as cfree. */
static bool is_obsolete(const char *name, Elf_Data *versions, size_t index)
{
    GElf_Versym version;
    if (versions && gelf_getversym(versions, (int)index, &version))
        return version & VERSION_HIDDEN;
    const char *at = strchr(name, '@');
    return at && at[1] != '@';
}

static void add_symbols(struct symbol_table *table, enum table_kind kind, Elf *elf, uint32_t type)
{
    struct elf_symbols symbols = elf_file_symbols(elf, type);
    Elf_Data *versions =
        type == SHT_DYNSYM ? elf_getdata(elf_file_section(elf, SHT_GNU_versym), NULL) : NULL;
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(&symbols, i, &symbol);
        if (!name || !is_wanted(&symbol, kind) || is_linker_stub(name))
            continue;
        /* Without a size, only the symbol's own address is known to be its. */
        extents_add(&table->extents, symbol.st_value,
                    symbol.st_value + (symbol.st_size ? symbol.st_size : 1), table->symbols.count);
        *ARRAY_ADD(table->symbols) = (struct table_symbol){
            .name = name,
            .address = symbol.st_value,
            .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
            .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
            .is_obsolete = is_obsolete(name, versions, i),
        };
    }
}

/* Underscores count before weakness: libc's `read` is a weak alias of `__read`. */
static bool is_better_alias(const struct table_symbol *a, const struct table_symbol *b)
{
    if (a->is_local != b->is_local)
        return b->is_local;
    if (a->is_obsolete != b->is_obsolete)
        return b->is_obsolete;
    if (strspn(a->name, "_") != strspn(b->name, "_"))
        return strspn(a->name, "_") < strspn(b->name, "_");
    if (a->is_weak != b->is_weak)
        return b->is_weak;
    if (symbol_stem_length(a->name) != symbol_stem_length(b->name))
        return symbol_stem_length(a->name) < symbol_stem_length(b->name);
    return strcmp(a->name, b->name) < 0;
}

static void merge_aliases(struct symbol_table *table)
{
    struct indexed_extent *last = NULL;
    uint32_t count = 0;
    ARRAY_EACH(extent, table->extents.all) {
        if (!last || last->start != extent->start) {
            last = &table->extents.all.items[count++];
            *last = *extent;
            continue;
        }
        if (is_better_alias(&table->symbols.items[extent->item], &table->symbols.items[last->item]))
            last->item = extent->item;
        if (extent->end > last->end)
            last->end = extent->end;
    }
    table->extents.all.count = count;
}

void symbol_table_load(struct symbol_table *table, enum table_kind kind, Elf *module, Elf *debug)
{
    add_symbols(table, kind, elf_file_section(debug, SHT_SYMTAB) ? debug : module, SHT_SYMTAB);
    add_symbols(table, kind, module, SHT_DYNSYM);
    extents_sort(&table->extents);
    merge_aliases(table);
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols.items);
    extents_free(&table->extents);
    index_free(&table->names);
}

const struct table_symbol *symbol_table_at(const struct symbol_table *table, uint64_t address)
{
    const struct indexed_extent *extent = extents_find(&table->extents, address);
    return extent ? &table->symbols.items[extent->item] : NULL;
}

struct name_search {
    const struct symbol_table *table;
    const char *name;
};

static bool has_name(const void *context, uint32_t item)
{
    const struct name_search *search = context;
    return strcmp(search->table->symbols.items[item].name, search->name) == 0;
}

static uint32_t find_name(const struct symbol_table *table, const char *name)
{
    struct name_search search = {table, name};
    return index_find(&table->names, hash_bytes(name, strlen(name)), has_name, &search);
}

const struct table_symbol *symbol_table_named(struct symbol_table *table, const char *name)
{
    if (table->names.count == 0) {
        for (uint32_t i = 0; i < table->symbols.count; i++) {
            const char *own = table->symbols.items[i].name;
            if (find_name(table, own) == INDEX_NONE)
                index_add(&table->names, hash_bytes(own, strlen(own)), i);
        }
    }
    uint32_t item = find_name(table, name);
    return item == INDEX_NONE ? NULL : &table->symbols.items[item];
}
