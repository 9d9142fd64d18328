#include "symbolizer/debug_source.h"

#include "symbolizer/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#define DEEPEST_SCOPE 32

void source_paths_free(struct source_paths *paths)
{
    ARRAY_EACH(path, paths->all)
        free(path->whole);
    free(paths->all.items);
    index_free(&paths->index);
}

/* Normalises a path. With symbolic links, only the file system knows where `..` leads. */
static char *tidy_path(char *path)
{
    char *real = path[0] == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (real) {
        free(path);
        return real;
    }
    char *out = path;
    for (const char *at = path; *at;) {
        if (at[0] == '/' && at[1] == '.' && at[2] == '/')
            at += 2;
        else if (at[0] == '/' && at[1] == '/')
            at++;
        else
            *out++ = *at++;
    }
    *out = '\0';
    return path;
}

char *source_path_in_unit(Dwarf_Die *unit, const char *given)
{
    const char *folder = given[0] == '/' ? NULL : debug_text(unit, DW_AT_comp_dir);
    /* A folder made relative by -ffile-prefix-map may be part of the name already. */
    if (folder && (!*folder || strncmp(given, folder, strlen(folder)) == 0))
        folder = NULL;
    return tidy_path(folder ? format_text("%s/%s", folder, given) : copy_text(given));
}

struct path_search {
    const struct source_paths *paths;
    const char *given;
};

static bool is_given(const void *context, uint32_t item)
{
    const struct path_search *search = context;
    return search->paths->all.items[item].given == search->given;
}

static const char *whole_path(struct source_paths *paths, Dwarf_Die *unit, const char *given)
{
    if (!given)
        return NULL;
    struct path_search search = {paths, given};
    uint64_t hash = hash_mix(0, (uintptr_t)given);
    uint32_t item = index_find(&paths->index, hash, is_given, &search);
    if (item != INDEX_NONE)
        return paths->all.items[item].whole;
    char *whole = source_path_in_unit(unit, given);
    index_add(&paths->index, hash, paths->all.count);
    *ARRAY_ADD(paths->all) = (struct source_path){given, whole};
    return whole;
}

/* Before elfutils 0.189, dwarf_decl_file ignores DWARF 5's file 0, which clang uses. */
static const char *file_of(struct source_paths *paths, Dwarf_Die *unit, Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    Dwarf_Half version;
    uint8_t type;
    Dwarf_Die owner;
    if (dwarf_formudata(attribute, &number) != 0 ||
        dwarf_cu_info(attribute->cu, &version, &type, &owner, NULL, NULL, NULL, NULL) != 0 ||
        (number == 0 && version < 5))
        return NULL;
    /* A split unit's numbers refer to its skeleton's table. */
    if (type == DW_UT_split_compile)
        owner = *unit;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(&owner, &files, &count) != 0 || number >= count)
        return NULL;
    return whole_path(paths, dwarf_hasattr(&owner, DW_AT_comp_dir) ? &owner : unit,
                      dwarf_filesrc(files, number, NULL, NULL));
}

static struct source_line source_of(struct source_paths *paths, Dwarf_Die *unit, Dwarf_Die *die,
                                    unsigned file_attribute, unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    const char *file = file_of(paths, unit, dwarf_attr_integrate(die, file_attribute, &attribute));
    if (!file || dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line) != 0)
        line = 0;
    return (struct source_line){file, (uint32_t)line};
}

struct source_line source_of_definition(struct source_paths *paths, Dwarf_Die *unit, Dwarf_Die *die)
{
    return source_of(paths, unit, die, DW_AT_decl_file, DW_AT_decl_line);
}

struct source_line source_of_call(struct source_paths *paths, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    return source_of(paths, unit, inlined, DW_AT_call_file, DW_AT_call_line);
}

static struct source_line source_of_row(struct source_paths *paths, Dwarf_Die *unit,
                                        Dwarf_Line *row)
{
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_line){0};
    return (struct source_line){whole_path(paths, unit, dwarf_linesrc(row, NULL, NULL)),
                                (uint32_t)line};
}

struct source_line source_of_address(struct source_paths *paths, Dwarf_Die *unit, uint64_t address)
{
    return source_of_row(paths, unit, dwarf_getsrc_die(unit, address));
}

struct source_line source_of_entry(struct source_paths *paths, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t count = 0;
    dwarf_getsrclines(unit, &rows, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr at;
        bool begins, ends;
        if (dwarf_lineaddr(row, &at) == 0 && at == address &&
            dwarf_linebeginstatement(row, &begins) == 0 && begins &&
            dwarf_lineendsequence(row, &ends) == 0 && !ends)
            return source_of_row(paths, unit, row);
    }
    return (struct source_line){0};
}

/* Moves to the child that is the target or holds it. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die next;
    if (dwarf_child(scope, &next) != 0)
        return false;
    do {
        *scope = next;
    } while (dwarf_siblingof(scope, &next) == 0 && (char *)next.addr <= (char *)target->addr);
    return (char *)scope->addr <= (char *)target->addr;
}

static bool is_unnamed_type(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
           !debug_text(die, DW_AT_name);
}

/* Numbers the unnamed types of a function or namespace from 1, in the order of their DIEs. */
static unsigned number_of_unnamed_type(Dwarf_Die *owner, const Dwarf_Die *type)
{
    Dwarf_Die blocks[DEEPEST_SCOPE];
    unsigned number = 1;
    const char *last = owner->addr;
    for (int depth = dwarf_child(owner, &blocks[0]) == 0 ? 0 : -1; depth >= 0;) {
        Dwarf_Die *die = &blocks[depth];
        if ((char *)die->addr <= last || (char *)die->addr >= (char *)type->addr)
            break;
        last = die->addr;
        number += is_unnamed_type(die);
        if (dwarf_tag(die) == DW_TAG_lexical_block && depth + 1 < DEEPEST_SCOPE &&
            dwarf_child(die, die + 1) == 0) {
            depth++;
            continue;
        }
        while (depth >= 0 && dwarf_siblingof(&blocks[depth], &blocks[depth]) != 0)
            depth--;
    }
    return number;
}

/* To be freed. gcc gives a lambda's type no name, so a number keeps two of them apart. */
static char *scope_name(Dwarf_Die *owner, Dwarf_Die *scope)
{
    const char *name = debug_text(scope, DW_AT_name);
    if (name || dwarf_tag(scope) == DW_TAG_namespace)
        return copy_text(name ? name : "(anonymous namespace)");
    return format_text("{unnamed type#%u}", number_of_unnamed_type(owner, scope));
}

struct source_line source_of_type_around(struct source_paths *paths, Dwarf_Die *unit,
                                         Dwarf_Die *die)
{
    Dwarf_Die origin = debug_origin(*die);
    Dwarf_Die scope;
    if (!dwarf_diecu(&origin, &scope, NULL, NULL))
        return (struct source_line){0};
    Dwarf_Die around = scope;
    for (int depth = 0;
         depth < DEEPEST_SCOPE && step_towards(&scope, &origin) && scope.addr != origin.addr;
         depth++)
        around = scope;
    return is_unnamed_type(&around) ? source_of_definition(paths, unit, &around)
                                    : (struct source_line){0};
}

char *source_qualified_name(Dwarf_Die *die)
{
    Dwarf_Die origin = debug_origin(*die);
    const char *name = debug_text(die, DW_AT_name);
    Dwarf_Die scope;
    if (!name || !dwarf_diecu(&origin, &scope, NULL, NULL))
        return NULL;
    int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
        language == DW_LANG_C11)
        return copy_text(name);
    char *prefix = copy_text("");
    Dwarf_Die owner = scope;
    for (int depth = 0;
         depth < DEEPEST_SCOPE && step_towards(&scope, &origin) && scope.addr != origin.addr;
         depth++) {
        if (dwarf_tag(&scope) == DW_TAG_lexical_block)
            continue;
        char *part = scope_name(&owner, &scope);
        char *longer = format_text("%s%s::", prefix, part);
        owner = scope;
        free(part);
        free(prefix);
        prefix = longer;
    }
    char *whole = format_text("%s%s", prefix, name);
    free(prefix);
    return whole;
}
