#include "report/read/live/openmp.h"

#include "base/text.h"
#include "format/openmp.h"
#include "report/model/metric.h"
#include "report/model/names.h"
#include "symbolizer/demangle.h"

#include <inttypes.h>
#include <stdlib.h>

#define GCC_SUFFIX "._omp_fn."

enum {
    MOST_INLINED = 128
};

/* clang 17 and later put the enclosing function's name in front. */
static bool is_clangs(const char *name)
{
    return strncmp(name, ".omp", 4) == 0 || strncmp(name, "__omp_", 6) == 0 ||
           strstr(name, ".omp_outlined");
}

static bool is_outlined(const char *name)
{
    return strstr(name, GCC_SUFFIX) || is_clangs(name);
}

static const char *raw_name(const struct source_place *place)
{
    return place->mangled ? place->mangled : place->name;
}

static char *shown_name(const struct source_place *place)
{
    char *shown = place->fortran_name ? copy_text(place->fortran_name)
                                      : name_to_show(place->name, raw_name(place));
    return shown ? shown : copy_text(place->name);
}

/* The innermost function at the call of the runtime. Its name is NULL if it is unknown. */
static struct source_place calling_function(const struct read_module *module, uint64_t caller)
{
    struct source_place places[MOST_INLINED];
    size_t count =
        module->symbols
            ? symbol_module_frames(module->symbols, caller - 1 - module->bias, places, MOST_INLINED)
            : 0;
    return count ? places[count - 1] : (struct source_place){0};
}

/* gcc names the body for its function. The caller is another one after a tail call. */
static char *gcc_owner(const char *body, const struct source_place *caller)
{
    char *stem = format_text("%.*s", (int)(strstr(body, GCC_SUFFIX) - body), body);
    char *readable = demangle_symbol(stem);
    bool is_caller = caller->name && strcmp(raw_name(caller), stem) == 0;
    char *owner = shown_name(is_caller ? caller : &(struct source_place){.name = readable});
    free(readable);
    free(stem);
    return owner;
}

/* From `;file;function;line;column;;`, whose file may hold semicolons. NULL without -g. */
static char *clang_owner(const char *source, uint32_t *line)
{
    char *copy = copy_text(source), *fields[5], *owner = NULL;
    size_t count = 0;
    for (char *cut; count < COUNT_OF(fields) && (cut = strrchr(copy, ';')); *cut = '\0')
        fields[count++] = cut + 1;
    uint32_t number = count == COUNT_OF(fields) ? (uint32_t)strtoul(fields[3], NULL, 10) : 0;
    if (number && *fields[4]) {
        *line = number;
        owner = copy_text(fields[4]);
    }
    free(copy);
    return owner;
}

/* The function that holds the directive, or NULL. May correct the body's line. */
static char *owner_of(const char *source, struct source_place *body,
                      const struct source_place *caller)
{
    if (body->name && strstr(raw_name(body), GCC_SUFFIX))
        return gcc_owner(raw_name(body), caller);
    char *owner = clang_owner(source, &body->line);
    return owner || !caller->name || is_outlined(caller->name) ? owner : shown_name(caller);
}

uint32_t openmp_region_symbol(struct reading *reading, const struct live_site *site)
{
    struct profile *profile = reading->profile;
    struct read_module module = reading_module(reading, site->module);
    struct source_place body = {0}, caller = calling_function(&module, site->caller);
    uint64_t address = site->code ? site->code - module.bias : 0;
    if (module.symbols && site->code)
        symbol_module_function(module.symbols, address, &body);
    char *owner =
        owner_of(profile_text(profile, reading_text(reading, site->file)), &body, &caller);
    if (!owner && site->code && !body.line)
        owner =
            format_text("%s+0x%" PRIx64, path_base(profile_text(profile, module.path)), address);
    char *name =
        region_name(owner, profile_text(profile, reading_text(reading, site->name)), body.line);
    struct symbol symbol = {.name = profile_intern(profile, name),
                            .module = module.path,
                            .file = profile_intern(profile, body.file),
                            .line = body.line,
                            .kind = SYMBOL_REGION,
                            /* clang gives all instances of a template one name. */
                            .address = body.line ? 0 : address};
    free(name);
    free(owner);
    return profile_intern_symbol(profile, &symbol);
}

static bool is_recorded(const struct reading *reading)
{
    return process_records_metric(
        reading->process, profile_intern(reading->profile, metric_table[METRIC_BARRIER_NS].name));
}

bool openmp_folds(const struct reading *reading, uint32_t parent, uint32_t symbol)
{
    if (parent == NO_NODE)
        return false;
    const struct symbol *symbols = reading->profile->symbols.items, *own = &symbols[symbol];
    const struct symbol *above = &symbols[reading->thread->nodes.items[parent].symbol];
    const char *name = profile_text(reading->profile, own->name);
    if (!symbol_is_code(own))
        return false;
    if (above->kind == SYMBOL_REGION)
        return is_outlined(name) ||
               (own->address && own->address == above->address && own->module == above->module);
    /* clang calls a body itself if an `if` clause is false, and has helpers for reductions. */
    return *name == '.' && is_clangs(name) && is_recorded(reading);
}

struct remainder openmp_split_remainder(const struct reading *reading, struct remainder *remainder)
{
    const struct live_tree *tree = &reading->tree;
    uint64_t end = region_ended_at(tree), since = tree->last_ticks - tree->stopped_ticks_seen;
    if (!end)
        return (struct remainder){0};
    if (reading->tree_was_reset && since < reading->live.control.reset_at)
        since = reading->live.control.reset_at;
    struct remainder idle = *remainder;
    idle.ticks = less_or_zero(remainder->ticks, less_or_zero(end, since));
    /* A waiting thread spins first, and then sleeps. */
    idle.wait_ticks = idle.wait_ticks < idle.ticks ? idle.wait_ticks : idle.ticks;
    remainder->ticks -= idle.ticks;
    remainder->wait_ticks -= idle.wait_ticks;
    return idle;
}

/* The copied path above a worker's region has time, but no call whose length that is part of. */
static void note_copied_paths(const struct profile *profile, struct thread *thread)
{
    uint64_t *region_ns = allocate(thread->nodes.count, sizeof *region_ns);
    uint64_t *total_ns = allocate(thread->nodes.count, sizeof *total_ns);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        struct node *node = &thread->nodes.items[i];
        total_ns[i] = add_saturating(total_ns[i], node->self_wall_ns);
        if (!node->calls && region_ns[i])
            node->untimed_wall_ns = total_ns[i];
        if (profile->symbols.items[node->symbol].kind == SYMBOL_REGION)
            region_ns[i] = total_ns[i];
        if (node->parent != NO_NODE) {
            total_ns[node->parent] = add_saturating(total_ns[node->parent], total_ns[i]);
            region_ns[node->parent] = add_saturating(region_ns[node->parent], region_ns[i]);
        }
    }
    free(total_ns);
    free(region_ns);
}

void openmp_finish_tree(struct reading *reading, struct remainder idle)
{
    struct thread *thread = reading->thread;
    if (idle.ticks) {
        uint32_t node = thread_child(thread, NO_NODE, reading_marker(reading, LIVE_MARKER_IDLE),
                                     (struct datum){0});
        node_add_figures(&thread->nodes.items[node],
                         &(struct node){.self_wall_ns = reading_ns(reading, idle.ticks),
                                        .self_wait_ns = reading_ns(reading, idle.wait_ticks),
                                        .flags = idle.estimated ? NODE_ESTIMATED : 0,
                                        .min_ns = NO_TIME});
    }
    if (is_recorded(reading))
        note_copied_paths(reading->profile, thread);
}

static void notice_region(void *has_regions, const char *name, uint64_t address)
{
    (void)address;
    if (strncmp(name, "GOMP_parallel", 13) == 0 || strcmp(name, "__kmpc_fork_call") == 0 ||
        is_outlined(name))
        *(bool *)has_regions = true;
}

void openmp_finish_process(struct reading *reading)
{
    bool has_regions = false;
    if (is_recorded(reading) || reading->process->rank > 0) /* Every rank would print it. */
        return;
    ARRAY_EACH(module, reading->modules)
        if (module->symbols && !has_regions)
            symbol_module_each_function(module->symbols, notice_region, &has_regions);
    if (has_regions)
        process_add_warning(reading->profile, reading->process,
                            "The program uses OpenMP. treeprof run --with openmp puts the workers' "
                            "calls under their regions, and tells barriers from work.");
}
