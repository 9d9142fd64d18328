#include "symbolizer/debug_info.h"

#include "symbolizer/debug_file.h"
#include "symbolizer/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#define DEEPEST_DIE 200
#define MOST_REFERENCES 16

struct debug_info {
    Dwarf *dwarf, *shared_dwarf;
    Elf *shared_elf; /* What dwz moved out of several files. */
    ARRAY(struct debug_unit) units;
    struct extents unit_extents;
};

const char *debug_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

Dwarf_Die debug_origin(Dwarf_Die die)
{
    for (int i = 0; i < MOST_REFERENCES; i++) {
        Dwarf_Attribute reference;
        Dwarf_Die next;
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
              dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        die = next;
    }
    return die;
}

/* Returns where the first range starts, or 0. Linkers put discarded code at 0 or 1. */
static uint64_t add_ranges(struct extents *extents, Dwarf_Die *die, uint32_t item)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    uint64_t first = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end) {
            extents_add(extents, start, end, item);
            first = first ? first : start;
        }
    }
    return first;
}

static Dwarf *begin_dwarf(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf) /* libdw's own handler calls exit. */
        dwarf_new_oom_handler(dwarf, (Dwarf_OOM)memory_exhausted);
    return dwarf;
}

static Elf *open_shared_file(const char *name, const char *path, const void *build_id,
                             size_t length)
{
    const char *slash = path && name[0] != '/' ? strrchr(path, '/') : NULL;
    char *whole =
        format_text("%.*s%s", slash ? (int)(slash + 1 - path) : 0, slash ? path : "", name);
    Elf *elf = elf_file_open(whole, NULL, NULL);
    free(whole);
    if (elf && elf_file_has_build_id(elf, build_id, length))
        return elf;
    elf_end(elf);
    return debug_file_by_build_id(build_id, length);
}

/* Left to itself, libdw would open whatever the link names, unchecked. */
static bool attach_shared_dwarf(struct debug_info *info, const char *path)
{
    const char *name;
    const void *build_id;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id);
    if (length <= 0)
        return true;
    info->shared_elf = open_shared_file(name, path, build_id, (size_t)length);
    info->shared_dwarf = info->shared_elf ? begin_dwarf(info->shared_elf) : NULL;
    if (!info->shared_dwarf ||
        dwelf_dwarf_gnu_debugaltlink(info->shared_dwarf, &name, &build_id) > 0)
        return false;
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    return true;
}

/* clang writes no .debug_aranges, so ask each unit for its ranges. */
static void read_units(struct debug_info *info)
{
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(info->dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;) {
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(&info->unit_extents, &die, info->units.count))
            ARRAY_ADD(info->units)->die = die;
    }
    extents_sort(&info->unit_extents);
}

struct debug_info *debug_info_open(Elf *elf, const char *path)
{
    struct debug_info *info = allocate(1, sizeof *info);
    info->dwarf = begin_dwarf(elf);
    if (!info->dwarf || !attach_shared_dwarf(info, path)) {
        debug_info_close(info);
        return NULL;
    }
    read_units(info);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    ARRAY_EACH(unit, info->units) {
        ARRAY_EACH(function, unit->functions) {
            free(function->inlines.items);
            extents_free(&function->inline_extents);
        }
        free(unit->functions.items);
        extents_free(&unit->function_extents);
    }
    free(info->units.items);
    extents_free(&info->unit_extents);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_end(info->shared_elf);
    free(info);
}

struct debug_unit *debug_info_unit_at(struct debug_info *info, uint32_t index)
{
    return info && index < info->units.count ? &info->units.items[index] : NULL;
}

struct debug_unit *debug_info_unit(struct debug_info *info, uint64_t address)
{
    const struct indexed_extent *extent = info ? extents_find(&info->unit_extents, address) : NULL;
    return extent ? &info->units.items[extent->item] : NULL;
}

/* Returns whether to visit the children too. It may change the depth that they are given. */
typedef bool die_visitor(void *context, Dwarf_Die *die, uint32_t *depth);

/* Only ever moves forward in the file, so damaged sibling links can't make it repeat itself. */
static void walk(Dwarf_Die *root, die_visitor *visit, void *context)
{
    struct level {
        Dwarf_Die die;
        uint32_t depth;
    } *levels = allocate(DEEPEST_DIE, sizeof *levels);
    const char *last = root->addr;
    for (int top = dwarf_child(root, &levels[0].die) == 0 ? 0 : -1; top >= 0;) {
        struct level *level = &levels[top];
        if ((const char *)level->die.addr > last) {
            last = level->die.addr;
            uint32_t depth = level->depth;
            if (visit(context, &level->die, &depth) && top + 1 < DEEPEST_DIE &&
                dwarf_child(&level->die, &level[1].die) == 0) {
                levels[++top].depth = depth;
                continue;
            }
        }
        if (dwarf_siblingof(&level->die, &level->die) != 0)
            top--;
    }
    free(levels);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a die_visitor. */
static bool visit_for_functions(void *context, Dwarf_Die *die, uint32_t *depth)
{
    (void)depth;
    struct debug_unit *unit = context;
    int tag = dwarf_tag(die);
    uint64_t entry = tag == DW_TAG_subprogram
                         ? add_ranges(&unit->function_extents, die, unit->functions.count)
                         : 0;
    if (entry)
        ARRAY_ADD(unit->functions)->scope =
            (struct debug_scope){*die, debug_origin(*die).addr, entry, 0};
    /* Lambdas and the methods of local classes are defined inside functions. */
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

/* libdw opens the .dwo file itself, and would wait for ever on a pipe. */
static bool split_file_is_regular(Dwarf_Die *skeleton)
{
    const char *name = debug_text(skeleton, DW_AT_dwo_name);
    name = name ? name : debug_text(skeleton, DW_AT_GNU_dwo_name);
    const char *folder = name && name[0] != '/' ? debug_text(skeleton, DW_AT_comp_dir) : "";
    if (!name || !folder)
        return false;
    char *path = format_text("%s/%s", folder, name);
    struct stat status;
    bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    free(path);
    return regular;
}

static void read_functions(struct debug_unit *unit)
{
    unit->has_read_functions = true;
    Dwarf_Die root = unit->die;
    uint8_t type;
    if (dwarf_cu_info(root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0)
        return;
    if (type == DW_UT_skeleton &&
        (!split_file_is_regular(&root) ||
         dwarf_cu_info(root.cu, NULL, NULL, NULL, &root, NULL, NULL, NULL) != 0 || !root.addr))
        return;
    walk(&root, visit_for_functions, unit);
    extents_sort(&unit->function_extents);
}

struct debug_function *debug_unit_function(struct debug_unit *unit, uint64_t address)
{
    if (!unit)
        return NULL;
    if (!unit->has_read_functions)
        read_functions(unit);
    const struct indexed_extent *extent = extents_find(&unit->function_extents, address);
    return extent ? &unit->functions.items[extent->item] : NULL;
}

static bool visit_for_inlines(void *context, Dwarf_Die *die, uint32_t *depth)
{
    struct debug_function *function = context;
    int tag = dwarf_tag(die);
    if (tag != DW_TAG_inlined_subroutine)
        return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
    if (add_ranges(&function->inline_extents, die, function->inlines.count))
        *ARRAY_ADD(function->inlines) =
            (struct debug_scope){*die, debug_origin(*die).addr, 0, ++*depth};
    return true;
}

void debug_function_read_inlines(struct debug_function *function)
{
    if (!function->has_read_inlines)
        walk(&function->scope.die, visit_for_inlines, function);
    function->has_read_inlines = true;
}
