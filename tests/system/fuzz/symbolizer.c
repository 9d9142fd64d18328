/* libFuzzer: the input is a module, or else a mangled name. */
#include "symbolizer/symbolizer.h"

#include "symbolizer/demangle.h"
#include "symbolizer/program.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_around(void *module, const char *mangled, uint64_t address)
{
    struct source_place places[3];
    uint64_t offset;
    assert(strlen(mangled) > 0);
    if (symbol_module_function(module, address, places))
        assert(places->name);
    else
        assert(symbol_module_warning(module));
    for (uint64_t at = address - 64; at != address + 128; at += 8) {
        size_t count = symbol_module_frames(module, at, places, 3);
        assert(count <= 3 && (count == 0 || places[count - 1].name));
    }
    symbol_module_variable(module, address + 0x3000, &offset);
}

static void try_module(const uint8_t *data, size_t size)
{
    int fd = memfd_create("module", 0);
    assert(write(fd, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct program_traits traits;
    program_inspect(path, &traits);
    struct symbolizer *symbolizer = symbolizer_create();
    struct symbol_module *module =
        symbolizer_module(symbolizer, &(struct module_identity){.path = path});
    symbol_module_each_function(module, look_around, module);
    look_around(module, "the first code of a small program", 0x1040);
    symbolizer_free(symbolizer);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || data[0] != '_') {
        try_module(data, size);
        return 0;
    }
    char *name = strndup((const char *)data, size);
    free(demangle(name));
    free(name);
    return 0;
}
