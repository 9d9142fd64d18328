/* Stands in for the symbolizer, so that fuzzing opens no file that its input names. */
#include "base/memory.h"
#include "symbolizer/demangle.h"
#include "symbolizer/symbolizer.h"

static char nothing;

struct symbolizer *symbolizer_create(void)
{
    return (struct symbolizer *)&nothing;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    (void)symbolizer;
}

struct symbol_module *symbolizer_module(struct symbolizer *symbolizer,
                                        const struct module_identity *identity)
{
    (void)symbolizer, (void)identity;
    return (struct symbol_module *)&nothing;
}

const char *symbol_module_warning(const struct symbol_module *module)
{
    (void)module;
    return NULL;
}

bool symbol_module_is_lean(const struct symbol_module *module)
{
    (void)module;
    return false;
}

bool symbol_module_function(struct symbol_module *module, uint64_t address,
                            struct source_place *place)
{
    (void)module, (void)address;
    *place = (struct source_place){0};
    return false;
}

size_t symbol_module_frames(struct symbol_module *module, uint64_t address,
                            struct source_place *places, size_t capacity)
{
    (void)module, (void)address, (void)places, (void)capacity;
    return 0;
}

void symbol_module_each_function(struct symbol_module *module,
                                 void (*each)(void *context, const char *mangled, uint64_t address),
                                 void *context)
{
    (void)module, (void)each, (void)context;
}

char *demangle_symbol(const char *symbol)
{
    return copy_text(symbol);
}

const char *symbol_module_source(struct symbol_module *module, const char *given)
{
    (void)module, (void)given;
    return NULL;
}

const char *symbol_module_variable(struct symbol_module *module, uint64_t address, uint64_t *offset)
{
    (void)module, (void)address;
    *offset = 0;
    return NULL;
}
