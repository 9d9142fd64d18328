#include "shim/core/adaptive/keep.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/reader.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

static void keep(void *context, uint64_t function)
{
    (void)context;
    adaptive_add_flags(function, FUNCTION_KEPT);
}

bool keep_named_functions(const struct live_module *module)
{
    const char *list = settings.options.keep;
    uint64_t *state = list && module ? table_place(&adaptive->modules, module->start) : NULL;
    if (!state || LOAD(*state) & MODULE_SEARCHED)
        return true;
    size_t size = strlen(list) + 1;
    char *pattern = system_map(size);
    bool is_done = pattern;
    while (is_done && options_next(&list, pattern, size))
        is_done = reader_find_functions(module, MATCH_PATTERN, pattern, keep, NULL);
    if (pattern)
        system_unmap(pattern, size);
    if (is_done)
        __atomic_fetch_or(state, MODULE_SEARCHED, __ATOMIC_RELEASE);
    return is_done;
}
