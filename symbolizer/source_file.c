/* `__FILE__` is relative to the folder in which its unit was compiled, which only DWARF knows. */
#include "symbolizer/module.h"

#include <dwarf.h>
#include <stdlib.h>
#include <unistd.h>

struct candidates {
    char *path;
    bool differ;
};

static void add_candidate(struct candidates *candidates, const char *path)
{
    if (candidates->path)
        candidates->differ |= strcmp(candidates->path, path) != 0;
    else
        candidates->path = copy_text(path);
}

static const char *find_source(struct symbol_module *module, const char *given)
{
    struct candidates named = {0}, present = {0};
    const char *last_folder = "";
    struct debug_unit *unit;
    for (uint32_t i = 0; (unit = debug_info_unit_at(module_debug_info(module), i)); i++) {
        const char *name = debug_text(&unit->die, DW_AT_name);
        const char *folder = debug_text(&unit->die, DW_AT_comp_dir);
        bool is_named = name && strcmp(name, given) == 0;
        if (!folder || (!is_named && strcmp(folder, last_folder) == 0))
            continue;
        last_folder = folder;
        char *path = source_path_in_unit(&unit->die, given);
        if (is_named)
            add_candidate(&named, path);
        else if (path[0] == '/' && access(path, F_OK) == 0) /* A header, or a unit under LTO. */
            add_candidate(&present, path);
        free(path);
    }
    struct candidates *best = named.path ? &named : &present;
    char *whole = best->path && !best->differ ? copy_text(best->path) : NULL;
    free(named.path);
    free(present.path);
    return string_list_add(&module->texts, whole);
}

const char *symbol_module_source(struct symbol_module *module, const char *given)
{
    ARRAY_EACH(cached, module->sources)
        if (strcmp(cached->given, given) == 0)
            return cached->whole;
    const char *whole = find_source(module, given);
    *ARRAY_ADD(module->sources) =
        (struct cached_source){string_list_add(&module->texts, copy_text(given)), whole};
    return whole;
}
