/* From a live file's modules, addresses and sites to the model's symbols. */
#include "format/wrapped.h"
#include "report/read/live/link_cache.h"
#include "report/read/live/openmp.h"

#define TREEPROF_DISABLE
#include "treeprof.h"

#include <inttypes.h>
#include <stdlib.h>

static struct read_module open_module(struct reading *reading, const struct live_module *record)
{
    struct profile *profile = reading->profile;
    text_id path = reading_text(reading, record->path);
    text_id build_id = reading_text(reading, record->build_id);
    struct module_identity identity = {.path = profile_text(profile, path),
                                       .build_id = (const uint8_t *)profile_text(profile, build_id),
                                       .build_id_length = profile_text_length(profile, build_id),
                                       .size = record->size,
                                       .modified_ns = record->modified_ns,
                                       .pid = reading->writer.pid ? reading->writer.pid
                                                                  : reading->live.pid};
    return (struct read_module){symbolizer_module(reading->symbolizer, &identity), path,
                                record->bias};
}

struct read_module reading_module(struct reading *reading, uint64_t module_link)
{
    uint64_t index;
    if (link_cache_get(reading, module_link, CACHED_MODULE, &index))
        return reading->modules.items[index];
    struct live_module record;
    if (!module_link || !reading_record(reading, LIVE_MODULES, module_link, &record, sizeof record))
        return (struct read_module){0};
    struct read_module module = open_module(reading, &record);
    link_cache_add(reading, module_link, CACHED_MODULE, reading->modules.count);
    return *ARRAY_ADD(reading->modules) = module;
}

uint32_t reading_symbol(struct reading *reading, const struct read_module *module, uint64_t address,
                        const struct source_place *place, enum symbol_kind kind)
{
    struct profile *profile = reading->profile;
    struct symbol symbol = {.module = module->path, .kind = kind, .address = address};
    if (place && place->name) {
        symbol.name = profile_intern(profile, place->name);
        symbol.mangled = profile_intern(profile, place->mangled);
        symbol.mangled = symbol.mangled == symbol.name ? NO_TEXT : symbol.mangled;
        symbol.shown_name = profile_intern(profile, place->fortran_name);
        symbol.file = profile_intern(profile, place->file);
        symbol.line = place->line;
        symbol.address = place->address;
    } else {
        const char *path = profile_text(profile, module->path), *slash = strrchr(path, '/');
        char *name = format_text("%s+0x%" PRIx64,
                                 slash   ? slash + 1
                                 : *path ? path
                                         : "[unknown]",
                                 address);
        symbol.name = profile_intern(profile, name);
        free(name);
    }
    return profile_intern_symbol(profile, &symbol);
}

static uint32_t symbol_of_function(struct reading *reading, uint64_t module_link, uint64_t address)
{
    uint64_t symbol;
    if (link_cache_get(reading, module_link, address, &symbol))
        return (uint32_t)symbol;
    struct read_module module = reading_module(reading, module_link);
    struct source_place place = {0};
    bool found =
        module.symbols && symbol_module_function(module.symbols, address - module.bias, &place);
    reading->process->is_lean |= found && symbol_module_is_lean(module.symbols);
    symbol = reading_symbol(reading, &module, address - module.bias, found ? &place : NULL,
                            SYMBOL_FUNCTION);
    return (uint32_t)link_cache_add(reading, module_link, address, symbol);
}

static text_id module_path(struct reading *reading, uint64_t module_link)
{
    uint64_t path = NO_TEXT;
    struct live_module record;
    if (module_link && !link_cache_get(reading, module_link, CACHED_TEXT, &path) &&
        reading_record(reading, LIVE_MODULES, module_link, &record, sizeof record))
        path =
            link_cache_add(reading, module_link, CACHED_TEXT, reading_text(reading, record.path));
    return (text_id)path;
}

/* Not through reading_module: a span needs no ELF file, so a missing one is worth no warning. */
static text_id site_file(struct reading *reading, const struct live_site *site)
{
    text_id file = reading_text(reading, site->file);
    const char *given = profile_text(reading->profile, file);
    struct live_module record;
    if (!*given || *given == '/' || !site->module ||
        !reading_record(reading, LIVE_MODULES, site->module, &record, sizeof record))
        return file;
    const char *whole = symbol_module_source(open_module(reading, &record).symbols, given);
    return whole ? profile_intern(reading->profile, whole) : file;
}

static uint32_t symbol_of_span(struct reading *reading, const struct live_site *site)
{
    struct symbol symbol = {.name = reading_text(reading, site->name), .kind = SYMBOL_SPAN};
    if (site->flags & LIVE_SITE_WRAPPED) {
        symbol.kind = SYMBOL_WRAPPED;
        symbol.module = reading_text(reading, site->file);
    } else {
        symbol.module = module_path(reading, site->module);
        symbol.file = site_file(reading, site);
        symbol.line = site->line;
    }
    symbol.name = symbol.name ? symbol.name : profile_intern(reading->profile, "");
    if (site->flags & LIVE_SITE_RETIRED)
        symbol = (struct symbol){.name = symbol.name, .kind = SYMBOL_MARKER};
    return profile_intern_symbol(reading->profile, &symbol);
}

uint32_t symbol_of_site(struct reading *reading, uint64_t site_link, bool *names_function)
{
    uint64_t packed;
    if (!link_cache_get(reading, site_link, CACHED_SITE, &packed)) {
        struct live_site site;
        reading_record(reading, LIVE_SITES, site_link, &site, sizeof site);
        uint32_t symbol = site.flags & LIVE_SITE_REGION ? openmp_region_symbol(reading, &site)
                                                        : symbol_of_span(reading, &site);
        packed = (uint64_t)symbol << 1 | !!(site.flags & TREEPROF_SITE_FUNCTION);
        link_cache_add(reading, site_link, CACHED_SITE, packed);
    }
    *names_function = packed & 1;
    return (uint32_t)(packed >> 1);
}

uint32_t reading_marker(struct reading *reading, enum live_marker marker)
{
    static const char *const names[] = {"[top level]",   "[deeper]",  "[overflow]",
                                        "[truncated]",   "[retired]", ANY_CALLER_NAME,
                                        OPENMP_IDLE_NAME};
    const char *name = (size_t)marker < COUNT_OF(names) ? names[marker] : "[unknown]";
    struct symbol symbol = {.name = profile_intern(reading->profile, name), .kind = SYMBOL_MARKER};
    return profile_intern_symbol(reading->profile, &symbol);
}

uint32_t reading_node_symbol(struct reading *reading, const struct live_node *node)
{
    uint64_t address = live_key_address(node->key);
    bool names_function;
    switch (live_key_kind(node->key)) {
    case LIVE_NODE_SPAN:
    case LIVE_NODE_UNTIMED:
        return symbol_of_site(reading, node->site, &names_function);
    case LIVE_NODE_MARKER:
        return reading_marker(reading, (enum live_marker)(address & UINT8_MAX));
    default:
        return symbol_of_function(reading, node->module, address);
    }
}
