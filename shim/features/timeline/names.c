#include "shim/features/timeline/names.h"

#include "internal/options.h"
#include "shim/core/modules.h"
#include "shim/core/reader.h"
#include "shim/os/mappings.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

#include <limits.h>
#include <link.h>

enum {
    WHOLE_MODULE = 0, /* In place of an address: the module has been searched. */
    LONGEST_BUILD_ID = 64
};

struct traced_function {
    struct traced_function *next;
    uint64_t address;
    uint64_t module; /* After dlclose, the address may be another module's. */
};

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

static uint32_t hash_text(uint32_t hash, struct reader_text text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = string_hash_step(hash, text.bytes[i]);
    return hash;
}

/* Unlike the address of its record, this holds before there is a profile and after a fork. */
static uint64_t module_key(struct module_facts module)
{
    return module.bias ^ (uint64_t)hash_text(hash_text(0, module.loaded_as), module.build_id) << 32;
}

static bool is_listed(const struct trace_names *names, uint64_t address, uint64_t module)
{
    const struct traced_function *entry = LOAD(names->buckets[trace_bucket(address + module)]);
    while (entry && (entry->address != address || entry->module != module))
        entry = entry->next;
    return entry != NULL;
}

static void add_to_list(struct trace_names *names, uint64_t address, uint64_t module)
{
    struct traced_function *entry =
        is_listed(names, address, module) ? NULL : private_allocate(sizeof *entry);
    if (!entry)
        return;
    *entry = (struct traced_function){.address = address, .module = module};
    PUSH_SHARED(names->buckets[trace_bucket(address + module)], entry, next);
}

bool trace_names_match_slow(const struct trace_names *names, const struct live_node *node)
{
    uint64_t address = live_key_address(node->key);
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION)
        return node->module && is_listed(names, address, module_key(module_facts_of(node->module)));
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
    return is_listed(names, WHOLE_MODULE, module_key(module_facts_of(module)));
}

struct search {
    struct trace_names *names;
    uint64_t module;
};

static void note_function(void *context, uint64_t address)
{
    const struct search *search = context;
    add_to_list(search->names, address, search->module);
    PUBLISH(search->names->may_be_traced[trace_bucket(address)], true);
}

/* With the helper taken. False if it gave no answer. */
static bool search_module(struct trace_names *names, const struct module_facts *module)
{
    struct search search = {names, module_key(*module)};
    if (is_listed(names, WHOLE_MODULE, search.module))
        return true;
    struct reader_text texts = {names->text, names->length};
    bool answered = reader_search(module, MATCH_NAME, texts, note_function, &search);
    if (answered)
        add_to_list(names, WHOLE_MODULE, search.module);
    return answered;
}

void trace_names_search(struct trace_names *names, const struct live_module *module)
{
    struct module_facts facts = module_facts_of(module);
    if (helper_open()) {
        search_module(names, &facts);
        helper_close(false);
    }
    /* After a failure too: else each new call path would try again. */
    add_to_list(names, WHOLE_MODULE, module_key(facts));
}

/* Copies, so that no search runs under the loader's lock. */
struct module_list {
    struct listed_module {
        uintptr_t start;
        struct module_facts facts;
        char build_id[LONGEST_BUILD_ID], name[PATH_MAX], path[PATH_MAX];
    } * modules;
    size_t count, room;
};

static void copy_module(struct listed_module *copy, const struct loaded_module *loaded)
{
    struct builder name = builder_on(copy->name, sizeof copy->name);
    builder_add(&name, loaded->name);
    size_t id_length = loaded->build_id_length <= LONGEST_BUILD_ID ? loaded->build_id_length : 0;
    memcpy(copy->build_id, loaded->build_id, id_length);
    copy->start = loaded->start;
    copy->facts = (struct module_facts){.loaded_as = {name.text, name.length},
                                        .build_id = {copy->build_id, id_length},
                                        .bias = loaded->bias};
}

/* Without room, it only counts. */
static int list_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct module_list *list = context;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        struct loaded_module loaded;
        if (info->dlpi_phdr[i].p_type != PT_LOAD ||
            !module_find_loaded(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr, &loaded))
            continue;
        if (list->count < list->room)
            copy_module(&list->modules[list->count], &loaded);
        list->count++;
        break;
    }
    return 0;
}

/* Asking the kernel takes a pass over all mappings, so a name that holds anywhere is used as is. */
static void find_path(struct listed_module *module)
{
    struct builder path = builder_on(module->path, sizeof module->path);
    if (module->name[0] == '/' && !text_after(module->name, "/proc/"))
        builder_add(&path, module->name);
    else
        mapped_path(&path, module->start);
    module->facts.path = (struct reader_text){path.text, path.length};
}

bool trace_names_search_loaded(struct trace_names *names)
{
    struct module_list list = {0};
    dl_iterate_phdr(list_module, &list);
    size_t size = list.count * sizeof *list.modules;
    list = (struct module_list){.modules = system_map(size), .room = list.count};
    if (!list.modules)
        return false;
    dl_iterate_phdr(list_module, &list);
    bool answered = helper_open();
    if (answered) {
        for (size_t i = 0; answered && i < list.count && i < list.room; i++) {
            find_path(&list.modules[i]);
            answered = search_module(names, &list.modules[i].facts);
        }
        helper_close(false);
    }
    system_unmap(list.modules, size);
    PUBLISH(names->ready, true);
    return answered;
}
