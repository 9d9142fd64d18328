/*
 * Joins symbols, which give names, with DWARF, which gives files, lines and inlining. Every copy of
 * a function is described from its out-of-line symbol where it has one, so that all copies agree.
 */
#include "symbolizer/demangle.h"
#include "symbolizer/module.h"

#include <dwarf.h>

struct place_search {
    const struct symbol_module *module;
    const void *key;
};

static bool has_key(const void *context, uint32_t item)
{
    const struct place_search *search = context;
    return search->module->places.items[item].key == search->key;
}

static bool cache_get(const struct symbol_module *module, const void *key,
                      struct source_place *place)
{
    struct place_search search = {module, key};
    uint32_t item = index_find(&module->place_index, hash_mix(0, (uintptr_t)key), has_key, &search);
    if (item != INDEX_NONE)
        *place = module->places.items[item].place;
    return item != INDEX_NONE;
}

static struct source_place cache_put(struct symbol_module *module, const void *key,
                                     struct source_place place)
{
    index_add(&module->place_index, hash_mix(0, (uintptr_t)key), module->places.count);
    *ARRAY_ADD(module->places) = (struct cached_place){key, place};
    return place;
}

static struct source_place named_place(struct symbol_module *module, const char *name,
                                       uint64_t address)
{
    int length = (int)symbol_stem_length(name);
    if (name[length])
        name = string_list_add(&module->texts, format_text("%.*s", length, name));
    const char *readable = string_list_add(&module->texts, demangle(name));
    return (struct source_place){
        .name = readable ? readable : name, .mangled = readable ? name : NULL, .address = address};
}

static const char *linkage_name(Dwarf_Die *die)
{
    const char *name = debug_text(die, DW_AT_linkage_name);
    return name ? name : debug_text(die, DW_AT_MIPS_linkage_name);
}

/* NULL for other languages, and for what the compiler made up, such as an OpenMP region. */
static const char *fortran_name(struct symbol_module *module, struct debug_unit *unit,
                                Dwarf_Die *die)
{
    int language = dwarf_srclang(&unit->die);
    bool is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                      language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                      language == DW_LANG_Fortran08;
    if (!is_fortran || dwarf_hasattr_integrate(die, DW_AT_artificial))
        return NULL;
    return string_list_add(&module->texts, source_qualified_name(die));
}

static struct source_place describe_symbol(struct symbol_module *module,
                                           const struct table_symbol *symbol)
{
    struct source_place place;
    if (cache_get(module, symbol, &place))
        return place;
    place = named_place(module, symbol->name, symbol->address);
    struct debug_unit *unit = debug_info_unit(module_debug_info(module), symbol->address);
    struct debug_function *function = debug_unit_function(unit, symbol->address);
    struct source_line source = {0};
    if (function) {
        source = source_of_definition(&module->paths, &unit->die, &function->scope.die);
        place.fortran_name = fortran_name(module, unit, &function->scope.die);
    }
    /* The line of an OpenMP directive is known only from the start of its body. */
    if (unit && !source.file && strstr(symbol->name, "._omp_fn."))
        source = source_of_entry(&module->paths, &unit->die, symbol->address);
    /* Assembly, gcc's lambdas and a lost .dwo file leave only the line table. */
    if (unit && !source.file)
        source = source_of_address(&module->paths, &unit->die, symbol->address);
    place.file = source.file;
    place.line = source.line;
    return cache_put(module, symbol, place);
}

static const struct table_symbol *symbol_starting_at(struct symbol_module *module, uint64_t address)
{
    const struct table_symbol *symbol = symbol_table_at(module_functions(module), address);
    return symbol && symbol->address == address ? symbol : NULL;
}

/* The symbols that a scope's function may have, best first. */
struct spellings {
    const char *names[3];
    size_t count;
};

/* gcc's DWARF may name a constructor or destructor by a variant, 4, that has no code of its own. */
static struct spellings spellings_of(struct symbol_module *module, const char *name)
{
    struct spellings spellings = {{name}, name != NULL};
    size_t digit = name ? structor_variant_position(name) : 0;
    if (digit == 0 || name[digit] == '0')
        return spellings;
    spellings.count = name[digit] != '4';
    for (const char *variant = "12"; *variant; variant++) {
        char *other = copy_text(name);
        other[digit] = *variant;
        spellings.names[spellings.count++] = string_list_add(&module->texts, other);
    }
    return spellings;
}

/* Prefers the function itself to its clones. `name` may be NULL. */
static const struct table_symbol *symbol_in_unit(struct symbol_module *module,
                                                 struct debug_unit *unit,
                                                 const struct debug_scope *scope, const char *name)
{
    const struct table_symbol *clone = NULL;
    ARRAY_EACH(function, unit->functions) {
        const struct table_symbol *symbol = function->scope.origin == scope->origin
                                                ? symbol_starting_at(module, function->scope.entry)
                                                : NULL;
        /* A constructor's or destructor's variants share an origin but are different functions. */
        const char *own = symbol && name ? linkage_name(&function->scope.die) : NULL;
        if (!symbol || (own && strcmp(own, name) != 0))
            continue;
        if (!symbol_is_clone(symbol->name))
            return symbol;
        clone = clone ? clone : symbol;
    }
    return clone;
}

/* The linker may have kept another unit's copy. Static functions only share the name. */
static const struct table_symbol *symbol_in_module(struct symbol_module *module, Dwarf_Die *die,
                                                   const char *name)
{
    name = name ? name : debug_text(die, DW_AT_name);
    if (!name || !dwarf_hasattr_integrate(die, DW_AT_external))
        return NULL;
    const struct table_symbol *named = symbol_table_named(module_functions(module), name);
    return named && (!named->is_local || strncmp(name, "_Z", 2) == 0)
               ? symbol_starting_at(module, named->address)
               : NULL;
}

static const struct table_symbol *out_of_line_symbol(struct symbol_module *module,
                                                     struct debug_unit *unit,
                                                     struct debug_scope *scope,
                                                     const struct spellings *spellings)
{
    const struct table_symbol *clone = NULL;
    for (size_t i = 0; i == 0 || i < spellings->count; i++) {
        const struct table_symbol *symbol =
            symbol_in_unit(module, unit, scope, spellings->names[i]);
        if (symbol && !symbol_is_clone(symbol->name))
            return symbol;
        clone = clone ? clone : symbol;
        symbol = symbol_in_module(module, &scope->die, spellings->names[i]);
        if (symbol)
            return symbol;
    }
    return clone;
}

static struct source_place describe_die(struct symbol_module *module, struct debug_unit *unit,
                                        struct debug_scope *scope,
                                        const struct spellings *spellings)
{
    struct source_place place = {.address = scope->entry};
    /* Variant 1 is the alias that a library's copy of the function would get. */
    if (spellings->count > 0)
        place = named_place(module, spellings->names[spellings->count == 3], scope->entry);
    else
        place.name = string_list_add(&module->texts, source_qualified_name(&scope->die));
    place.fortran_name = fortran_name(module, unit, &scope->die);
    struct source_line source = source_of_definition(&module->paths, &unit->die, &scope->die);
    if (!source.file)
        source = source_of_type_around(&module->paths, &unit->die, &scope->die);
    place.file = source.file;
    place.line = source.line;
    return place;
}

/* Inlined copies of one function all refer to one abstract DIE. */
static const void *scope_key(struct debug_scope *scope)
{
    Dwarf_Attribute reference;
    Dwarf_Die abstract;
    bool is_shared =
        scope->depth > 0 &&
        dwarf_formref_die(dwarf_attr(&scope->die, DW_AT_abstract_origin, &reference), &abstract);
    return is_shared ? abstract.addr : scope->die.addr;
}

static struct source_place describe_scope(struct symbol_module *module, struct debug_unit *unit,
                                          struct debug_scope *scope)
{
    const void *key = scope_key(scope);
    struct source_place place;
    if (cache_get(module, key, &place))
        return place;
    struct spellings spellings = spellings_of(module, linkage_name(&scope->die));
    const struct table_symbol *symbol = out_of_line_symbol(module, unit, scope, &spellings);
    return cache_put(module, key,
                     symbol ? describe_symbol(module, symbol)
                            : describe_die(module, unit, scope, &spellings));
}

/* The out-of-line function around an address. A cold part or a clone counts as its original. */
static bool describe_address(struct symbol_module *module, uint64_t address,
                             struct source_place *place)
{
    *place = (struct source_place){0};
    const struct table_symbol *symbol = symbol_table_at(module_functions(module), address);
    if (!symbol || symbol_is_clone(symbol->name)) {
        struct debug_unit *unit = debug_info_unit(module_debug_info(module), address);
        struct debug_function *function = debug_unit_function(unit, address);
        if (function)
            *place = describe_scope(module, unit, &function->scope);
    }
    if (symbol && !place->name)
        *place = describe_symbol(module, symbol);
    return place->name != NULL;
}

static bool describe_stub(struct symbol_module *module, uint64_t address, bool is_executing,
                          struct source_place *place)
{
    const struct table_symbol *stub = symbol_table_at(module_stubs(module), address);
    if (!stub)
        return false;
    const void *key = (const char *)stub + is_executing;
    if (cache_get(module, key, place))
        return true;
    *place = named_place(module, stub->name, stub->address);
    if (is_executing) {
        place->name = string_list_add(&module->texts, format_text("%s@plt", place->name));
        place->mangled = NULL;
    }
    cache_put(module, key, *place);
    return true;
}

bool symbol_module_function(struct symbol_module *module, uint64_t address,
                            struct source_place *place)
{
    if (describe_address(module, address, place) || describe_stub(module, address, false, place))
        return true;
    module_explain_missing_name(module);
    return false;
}

static void set_position(struct source_place *place, struct source_line source)
{
    place->at_file = source.file;
    place->at_line = source.line;
}

/* gcc may split a function and inline the part back, with the function's own line as the call's. */
static bool is_own_part(const struct source_place *caller, const struct source_place *inlined,
                        struct debug_scope *scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    return caller->name == inlined->name &&
           (dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_line, &attribute), &line) != 0 ||
            line == inlined->line);
}

size_t symbol_module_frames(struct symbol_module *module, uint64_t address,
                            struct source_place *places, size_t capacity)
{
    if (capacity == 0)
        return 0;
    if (!describe_address(module, address, places))
        return describe_stub(module, address, true, places);
    struct debug_unit *unit = debug_info_unit(module_debug_info(module), address);
    if (!unit)
        return 1;
    size_t count = 1;
    struct debug_function *function = debug_unit_function(unit, address);
    if (function) {
        debug_function_read_inlines(function);
        uint32_t depth = 0;
        ARRAY_EACH(extent, function->inline_extents.all) {
            struct debug_scope *scope = &function->inlines.items[extent->item];
            if (!extent_holds(extent, address) || scope->depth <= depth)
                continue;
            depth = scope->depth;
            struct source_place inlined = describe_scope(module, unit, scope);
            if (!inlined.name || is_own_part(&places[count - 1], &inlined, scope))
                continue;
            set_position(&places[count - 1],
                         source_of_call(&module->paths, &unit->die, &scope->die));
            if (count == capacity)
                return count;
            inlined.address = 0;
            places[count++] = inlined;
        }
    }
    set_position(&places[count - 1], source_of_address(&module->paths, &unit->die, address));
    return count;
}

const char *symbol_module_variable(struct symbol_module *module, uint64_t address, uint64_t *offset)
{
    const struct table_symbol *symbol = symbol_table_at(module_variables(module), address);
    struct source_place place;
    if (!symbol)
        return NULL;
    if (!cache_get(module, symbol, &place))
        place = cache_put(module, symbol, named_place(module, symbol->name, symbol->address));
    *offset = address - symbol->address;
    return place.name;
}
