/* What -frecord-gcc-switches left in a module. */
#include "symbolizer/elf_file.h"
#include "symbolizer/module.h"

static bool holds(const Elf_Data *data, const char *text)
{
    return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
}

bool symbol_module_is_lean(const struct symbol_module *module)
{
    for (Elf_Scn *section = NULL; module->elf && (section = elf_nextscn(module->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            strcmp(elf_file_section_name(module->elf, &header), ".GCC.command.line") != 0)
            continue;
        const Elf_Data *flags = elf_getdata(section, NULL);
        return holds(flags, "-finstrument-functions-after-inlining") ||
               (holds(flags, "treeprof_lean.so") && !holds(flags, "treeprof_lean-unhook"));
    }
    return false;
}
