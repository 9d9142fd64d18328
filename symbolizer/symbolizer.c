/* The set of open modules. */
#include "symbolizer/module.h"

struct symbolizer {
    ARRAY(struct symbol_module *) modules;
    struct index index;
};

struct module_search {
    const struct symbolizer *symbolizer;
    const struct module_identity *identity;
};

struct symbolizer *symbolizer_create(void)
{
    return allocate(1, sizeof(struct symbolizer));
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    ARRAY_EACH(module, symbolizer->modules)
        module_close(*module);
    free((void *)symbolizer->modules.items);
    index_free(&symbolizer->index);
    free(symbolizer);
}

static bool is_same_module(const void *context, uint32_t item)
{
    const struct module_search *search = context;
    const struct module_identity *a = &search->symbolizer->modules.items[item]->identity;
    const struct module_identity *b = search->identity;
    if (strcmp(a->path, b->path) != 0 || a->build_id_length != b->build_id_length)
        return false;
    return a->build_id_length > 0 ? memcmp(a->build_id, b->build_id, a->build_id_length) == 0
                                  : a->size == b->size && a->modified_ns == b->modified_ns;
}

struct symbol_module *symbolizer_module(struct symbolizer *symbolizer,
                                        const struct module_identity *identity)
{
    struct module_search search = {symbolizer, identity};
    uint64_t hash = hash_bytes(identity->path, strlen(identity->path));
    uint32_t item = index_find(&symbolizer->index, hash, is_same_module, &search);
    if (item != INDEX_NONE)
        return symbolizer->modules.items[item];
    struct symbol_module *module = module_open(identity);
    index_add(&symbolizer->index, hash, symbolizer->modules.count);
    *ARRAY_ADD(symbolizer->modules) = module;
    return module;
}

const char *symbol_module_warning(const struct symbol_module *module)
{
    return module->warning;
}

void symbol_module_each_function(struct symbol_module *module,
                                 void (*each)(void *context, const char *mangled, uint64_t address),
                                 void *context)
{
    struct symbol_table *table = module_functions(module);
    ARRAY_EACH(symbol, table->symbols)
        each(context, symbol->name, symbol->address);
    struct symbol_table *stubs = module_stubs(module);
    ARRAY_EACH(stub, stubs->symbols)
        each(context, stub->name, stub->address);
}
