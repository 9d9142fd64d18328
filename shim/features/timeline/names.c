#include "shim/features/timeline/names.h"

#include "internal/options.h"
#include "internal/trace_reader.h"
#include "shim/features/reader.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

#include <link.h>
#include <sys/auxv.h>

#define EACH_NAME(name, names)                                                     \
    for (const char *name = (names)->text; name < (names)->text + (names)->length; \
         name += strlen(name) + 1)

/* Its text follows it. */
static struct trace_names *create(size_t text_size)
{
    struct trace_names *names = private_allocate(sizeof *names + text_size);
    if (names)
        names->text = (char *)(names + 1);
    return names;
}

struct trace_names *trace_names_from_list(const char *list)
{
    size_t size = strlen(list) + 2;
    struct trace_names *names = create(size);
    if (!names)
        return NULL;
    char *text = (char *)(names + 1);
    while (options_next(&list, text + names->length, size - names->length))
        if (text[names->length])
            names->length += strlen(text + names->length) + 1;
    return names;
}

struct trace_names *trace_names_from_name(const char *name)
{
    size_t size = strlen(name) + 1;
    struct trace_names *names = create(size);
    if (names) {
        memcpy(names + 1, name, size);
        names->length = size;
    }
    return names;
}

/* Unlike the address of its record, this holds before there is a profile and after a fork. */
static uint64_t module_key(uint64_t bias, const char *loaded_as, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = string_hash_step(hash, loaded_as[i]);
    return bias ^ (uint64_t)hash << 32;
}

static uint64_t recorded_key(const struct live_module *module)
{
    const struct live_string *name = module->loaded_as;
    return module_key(module->bias, name ? string_bytes(name) : "", name ? name->length : 0);
}

static bool listed(const struct traced_function *entry, uint64_t address, uint64_t module)
{
    while (entry && (entry->address != address || entry->module != module))
        entry = entry->next;
    return entry != NULL;
}

static void add_to(struct traced_function **list, uint64_t address, uint64_t module)
{
    if (listed(LOAD(*list), address, module))
        return;
    struct traced_function *entry = private_allocate(sizeof *entry);
    if (!entry)
        return;
    *entry = (struct traced_function){.address = address, .module = module};
    PUSH_SHARED(*list, entry, next);
}

bool trace_names_match_slow(const struct trace_names *names, const struct live_node *node)
{
    uint64_t address = live_key_address(node->key);
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION)
        return node->module && listed(LOAD(names->buckets[trace_bucket(address)]), address,
                                      recorded_key(node->module));
    if (live_key_kind(node->key) != LIVE_NODE_SPAN || !node->site || !node->site->name)
        return false;
    EACH_NAME(name, names)
    {
        if (string_is(node->site->name, name, strlen(name)))
            return true;
    }
    return false;
}

bool trace_names_have_searched(const struct trace_names *names, const struct live_module *module)
{
    return listed(LOAD(names->searched), 0, recorded_key(module));
}

struct search {
    struct trace_names *names;
    uint64_t bias, module;
    const char *path;
};

static void note_function(void *context, uint64_t address)
{
    const struct search *search = context;
    address += search->bias;
    add_to(&search->names->buckets[trace_bucket(address)], address, search->module);
}

static bool search_module(reader_find_functions *find, struct search *search)
{
    bool readable = true;
    EACH_NAME(name, search->names)
    {
        readable = find(search->path, name, note_function, search) && readable;
    }
    return readable;
}

static reader_find_functions *load_finder(void)
{
    return (reader_find_functions *)reader_function("treeprof_reader_find_functions");
}

bool trace_names_search(struct trace_names *names, const struct live_module *module)
{
    char path[TRACE_NAME_SIZE];
    struct builder text = builder_on(path, sizeof path);
    if (module->path)
        builder_add_bytes(&text, string_bytes(module->path), module->path->length);
    struct search search = {names, module->bias, recorded_key(module), path};
    reader_find_functions *find = load_finder();
    if (find)
        search_module(find, &search);
    add_to(&names->searched, 0, search.module);
    return find != NULL;
}

/* Copies one module's facts, so that no search runs under the loader's lock. */
struct nth_module {
    size_t to_skip;
    uint64_t bias;
    char name[TRACE_NAME_SIZE];
};

static int copy_nth(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct nth_module *module = context;
    if (module->to_skip-- > 0)
        return 0;
    struct builder name = builder_on(module->name, sizeof module->name);
    builder_add(&name, info->dlpi_name);
    module->bias = info->dlpi_addr;
    return 1;
}

bool trace_names_search_loaded(struct trace_names *names)
{
    /* Counted first: the reader's own libraries need no search. */
    struct nth_module module = {.to_skip = SIZE_MAX};
    dl_iterate_phdr(copy_nth, &module);
    size_t count = SIZE_MAX - module.to_skip;
    reader_find_functions *find = load_finder();
    if (!find)
        return false;
    /* If the loader was run as a command, the executable is the loader. */
    const char *program = loader_value(AT_BASE) ? "/proc/self/exe" : "";
    for (size_t i = 0; i < count; i++) {
        module.to_skip = i;
        if (!dl_iterate_phdr(copy_nth, &module))
            break;
        struct search search = {names, module.bias,
                                module_key(module.bias, module.name, strlen(module.name)),
                                module.name[0] ? module.name : program};
        if (!listed(LOAD(names->searched), 0, search.module) && search_module(find, &search))
            add_to(&names->searched, 0, search.module);
    }
    PUBLISH(names->ready, true);
    return true;
}
