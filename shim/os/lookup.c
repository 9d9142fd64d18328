#include "shim/os/lookup.h"

#include "shim/os/mappings.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

void *lookup_next(void **cache, const char *name)
{
    void *function = LOAD(*cache);
    if (!function) {
        function = dlsym(RTLD_NEXT, name);
        PUBLISH(*cache, function);
    }
    return function;
}

struct dynamic_symbols {
    const ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *gnu_hash, *hash;
};

static struct dynamic_symbols read_dynamic(uintptr_t bias, const ElfW(Dyn) * entry)
{
    struct dynamic_symbols table = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /*
         * The loader relocates these in place, unless the section is read-only, as the vDSO's is.
         * gVisor links its vDSO at an address in the kernel's half.
         */
        uintptr_t value = entry->d_un.d_ptr;
        const void *address = (void *)(value < bias || (intptr_t)value < 0 ? value + bias : value);
        if (entry->d_tag == DT_SYMTAB)
            table.symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            table.names = address;
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            table.hash = address;
    }
    return table;
}

static const ElfW(Sym) *
    if_defines(const struct dynamic_symbols *table, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &table->symbols[index];
    bool defines =
        symbol->st_shndx != SHN_UNDEF && text_equal(table->names + symbol->st_name, name);
    return defines ? symbol : NULL;
}

static const ElfW(Sym) * search_gnu_hash(const struct dynamic_symbols *table, const char *name)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t bucket_count = table->gnu_hash[0], first_hashed = table->gnu_hash[1];
    const uint32_t *buckets = table->gnu_hash + 4 + (size_t)table->gnu_hash[2] * 2;
    const uint32_t *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        const ElfW(Sym) *found = if_defines(table, index, name);
        if (found || chains[index - first_hashed] & 1)
            return found;
    }
    return NULL;
}

static const ElfW(Sym) * search_dynamic(uintptr_t bias, const ElfW(Dyn) * dynamic, const char *name)
{
    struct dynamic_symbols table = read_dynamic(bias, dynamic);
    if (!table.symbols || !table.names)
        return NULL;
    if (table.gnu_hash)
        return search_gnu_hash(&table, name);
    const ElfW(Sym) *found = NULL;
    for (uint32_t index = 1; !found && table.hash && index < table.hash[1]; index++)
        found = if_defines(&table, index, name);
    return found;
}

static void *address_of(const ElfW(Sym) * symbol, uintptr_t bias)
{
    return symbol ? (void *)(bias + symbol->st_value) : NULL;
}

const ElfW(Sym) * lookup_symbol_in(uintptr_t address, const char *name, uintptr_t *bias)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    *bias = object.dlfo_link_map->l_addr;
    return search_dynamic(*bias, object.dlfo_link_map->l_ld, name);
}

void *lookup_in_module_of(uintptr_t address, const char *name)
{
    uintptr_t bias = 0;
    const ElfW(Sym) *symbol = lookup_symbol_in(address, name, &bias);
    return address_of(symbol, bias);
}

void *lookup_in_vdso(const char *name)
{
    return lookup_in_module_of(loader_value(AT_SYSINFO_EHDR), name);
}

struct later_search {
    const char *name;
    bool past_shim;
    void *found;
};

static int search_if_later(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct later_search *search = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *dynamic = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        if (search->past_shim)
            search->found = address_of(search_dynamic(module->dlpi_addr, dynamic, search->name),
                                       module->dlpi_addr);
        search->past_shim |= dynamic == _DYNAMIC;
    }
    return search->found != NULL;
}

void *lookup_in_later_modules(const char *name)
{
    struct later_search search = {.name = name};
    dl_iterate_phdr(search_if_later, &search);
    return search.found;
}

bool lookup_program_imports(const char *name)
{
    const struct link_map *program = _r_debug.r_map;
    struct dynamic_symbols table = read_dynamic(program->l_addr, program->l_ld);
    /* With a GNU hash table, the undefined symbols come before all those that it lists. */
    uint32_t count = table.gnu_hash ? table.gnu_hash[1] : table.hash ? table.hash[1] : 0;
    for (uint32_t index = 1; table.symbols && index < count; index++)
        if (table.symbols[index].st_shndx == SHN_UNDEF &&
            text_equal(table.names + table.symbols[index].st_name, name))
            return true;
    return false;
}

void lookup_beside_shim(struct builder *path, const char *relative)
{
    size_t start = path->length;
    mapped_path(path, (uintptr_t)lookup_beside_shim);
    path->length = (size_t)(text_base_name(path->text + start) - path->text);
    builder_add(path, relative);
}
