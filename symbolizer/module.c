#include "symbolizer/module.h"

#include "symbolizer/debug_file.h"
#include "symbolizer/elf_file.h"
#include "symbolizer/mini_debug_info.h"
#include "symbolizer/module_file.h"
#include "symbolizer/plt.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <sys/auxv.h>

static void warn(struct symbol_module *module, char *sentence)
{
    module->warning = string_list_add(&module->texts, sentence);
}

static bool is_vdso(const char *path)
{
    return strcmp(path, "[vdso]") == 0 || strcmp(path, "linux-vdso.so.1") == 0;
}

/* The kernel's own code has no file, but under the same kernel this process has a copy. */
static void open_vdso(struct symbol_module *module)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it. */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    char *image = memcpy(allocate(size, 1), header, size);
    string_list_add(&module->texts, image);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, size);
    if (elf &&
        elf_file_has_build_id(elf, module->identity.build_id, module->identity.build_id_length))
        module->elf = elf;
    else
        elf_end(elf);
}

static Elf *debug_elf(struct symbol_module *module)
{
    if (module->has_debug_elf)
        return module->debug_elf;
    module->has_debug_elf = true;
    if (elf_file_has_dwarf(module->elf))
        return NULL;
    const void *build_id = module->identity.build_id;
    ssize_t length = (ssize_t)module->identity.build_id_length;
    if (module->elf) {
        length = dwelf_elf_gnu_build_id(module->elf, &build_id);
        module->debug_elf =
            debug_file_by_link(module->elf, module->identity.path, &module->debug_path);
    }
    if (!module->debug_elf && length > 0)
        module->debug_elf = debug_file_by_build_id(build_id, (size_t)length);
    if (!module->debug_elf && module->elf && !elf_file_section(module->elf, SHT_SYMTAB))
        module->debug_elf = mini_debug_info_open(module->elf, &module->texts);
    return module->debug_elf;
}

static void open_file(struct symbol_module *module)
{
    char *problem;
    module->elf = module_file_open(&module->identity, &problem);
    if (!module->elf && !debug_elf(module))
        warn(module,
             format_text("%s %s, so its functions show as addresses. Names are looked up "
                         "when a profile is sealed: until then, keep that build in place%s.",
                         module->identity.path, problem,
                         module->identity.build_id_length > 0
                             ? ", or a copy in a folder of TREEPROF_DEBUG_PATH"
                             : ""));
    free(problem);
}

struct symbol_module *module_open(const struct module_identity *identity)
{
    struct symbol_module *module = allocate(1, sizeof *module);
    char *build_id = allocate(identity->build_id_length, 1);
    if (identity->build_id_length > 0)
        memcpy(build_id, identity->build_id, identity->build_id_length);
    module->identity = *identity;
    module->identity.build_id = (const uint8_t *)string_list_add(&module->texts, build_id);
    module->identity.path = string_list_add(&module->texts, copy_text(identity->path));
    if (is_vdso(identity->path))
        open_vdso(module);
    else
        open_file(module);
    return module;
}

void module_close(struct symbol_module *module)
{
    free(module->sources.items);
    free(module->places.items);
    index_free(&module->place_index);
    source_paths_free(&module->paths);
    debug_info_close(module->debug_info);
    symbol_table_free(&module->functions);
    symbol_table_free(&module->variables);
    symbol_table_free(&module->stubs);
    elf_end(module->debug_elf);
    elf_end(module->elf);
    free(module->debug_path);
    string_list_free(&module->texts);
    free(module);
}

struct symbol_table *module_functions(struct symbol_module *module)
{
    if (!module->has_functions)
        symbol_table_load(&module->functions, TABLE_FUNCTIONS, module->elf, debug_elf(module));
    module->has_functions = true;
    return &module->functions;
}

struct symbol_table *module_variables(struct symbol_module *module)
{
    if (!module->has_variables)
        symbol_table_load(&module->variables, TABLE_VARIABLES, module->elf, debug_elf(module));
    module->has_variables = true;
    return &module->variables;
}

struct symbol_table *module_stubs(struct symbol_module *module)
{
    if (!module->has_stubs && module->elf)
        plt_load(&module->stubs, module->elf, module_functions(module));
    module->has_stubs = true;
    return &module->stubs;
}

struct debug_info *module_debug_info(struct symbol_module *module)
{
    if (module->has_debug_info)
        return module->debug_info;
    module->has_debug_info = true;
    Elf *elf = debug_elf(module) ? module->debug_elf : module->elf;
    if (!elf_file_has_dwarf(elf))
        return NULL;
    module->debug_info =
        debug_info_open(elf, module->debug_elf ? module->debug_path : module->identity.path);
    if (!module->debug_info && !module->warning)
        warn(module, format_text("%s has debug information that is damaged, incomplete or in an "
                                 "unknown form, so its functions show without files and lines; "
                                 "rebuild it with plain -g.",
                                 module->identity.path));
    return module->debug_info;
}

void module_explain_missing_name(struct symbol_module *module)
{
    if (module->warning)
        return;
    bool has_table = elf_file_section(module->elf, SHT_SYMTAB) ||
                     elf_file_section(module->debug_elf, SHT_SYMTAB);
    warn(module, format_text("%s %s, so some of its functions show as addresses; profile an "
                             "unstripped build, or install its debug file.",
                             module->identity.path,
                             has_table ? "has a partial or damaged symbol table"
                                       : "is stripped or damaged"));
}
