#include "shim/core/modules.h"

#include "format/control.h"
#include "shim/core/adaptive/adaptive.h"
#include "shim/file/intern.h"
#include "shim/file/state.h"
#include "shim/os/mappings.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* A record in private memory, as a forked child can't rely on its parent's file. */
struct kept_module {
    struct kept_module *next;
    const struct live_module *original;
    uint64_t kept_at; /* The modules_version(): the latest has replaced any other at its address. */
    struct live_module copy;
};

static struct live_module *modules;
static struct kept_module *kept_modules;
uint64_t module_changes;

void modules_start(void)
{
    modules = NULL;
}

static void find_in_notes(struct loaded_module *loaded, const ElfW(Phdr) * segment)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    uintptr_t at = loaded->bias + segment->p_vaddr, end = at + segment->p_memsz;
    if (at < loaded->start || end > loaded->end)
        return;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (void *)at;
        uintptr_t content = ((uintptr_t)(note + 1) + note->n_namesz + padding) & ~padding;
        at = (content + note->n_descsz + padding) & ~padding;
        if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            memcmp(note + 1, "GNU", 4) == 0) {
            loaded->build_id = (const char *)content;
            loaded->build_id_length = note->n_descsz;
        }
    }
}

static void find_build_id(struct loaded_module *loaded)
{
    const ElfW(Phdr) *segments = (void *)loader_value(AT_PHDR);
    size_t count = loader_value(AT_PHNUM);
    if (*loaded->name) {
        const ElfW(Ehdr) *header = (void *)loaded->start;
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
            header->e_phoff + header->e_phnum * sizeof *segments > settings.page_size)
            return;
        segments = (void *)(loaded->start + header->e_phoff);
        count = header->e_phnum;
    } else {
        /* The loader gives the program segment by segment if there are gaps between them. */
        loaded->start = UINTPTR_MAX;
        for (size_t i = 0; i < count; i++) {
            uintptr_t start = loaded->bias + segments[i].p_vaddr;
            if (segments[i].p_type == PT_LOAD) {
                loaded->start = start < loaded->start ? start : loaded->start;
                loaded->end = start + segments[i].p_memsz;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_NOTE)
            find_in_notes(loaded, &segments[i]);
}

bool module_find_loaded(uintptr_t address, struct loaded_module *loaded)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return false;
    *loaded = (struct loaded_module){.start = (uintptr_t)object.dlfo_map_start,
                                     .end = (uintptr_t)object.dlfo_map_end,
                                     .bias = object.dlfo_link_map->l_addr,
                                     .name = object.dlfo_link_map->l_name,
                                     .build_id = ""};
    find_build_id(loaded);
    return true;
}

static bool is_record_of(const struct live_module *module, const struct loaded_module *loaded)
{
    return module->start == loaded->start && module->end == loaded->end &&
           string_is(module->loaded_as, loaded->name, strlen(loaded->name)) &&
           string_is(module->build_id, loaded->build_id, loaded->build_id_length);
}

static void set_unloaded(struct live_module *module, bool unloaded)
{
    if (LOAD(module->unloaded) == unloaded ||
        __atomic_exchange_n(&module->unloaded, unloaded, __ATOMIC_ACQ_REL) == unloaded)
        return;
    if (unloaded)
        adaptive_forget_module(module);
    __atomic_fetch_add(&module_changes, 1, __ATOMIC_RELEASE);
    control_announce(&arena->process.control);
}

static uint64_t modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

/* Without a build ID, only the file can tell whether a library was rebuilt between two loads. */
static bool file_is_unchanged(const struct live_module *module)
{
    struct stat status;
    return module->build_id->length ||
           (SYS(SYS_newfstatat, AT_FDCWD, string_bytes(module->path), &status, 0) == 0 &&
            modified_ns(&status) == module->modified_ns);
}

static bool has_texts(const struct live_module *record)
{
    return record->path && record->build_id && record->loaded_as;
}

static struct live_module *add_record(const struct live_module *record)
{
    struct live_module *module =
        has_texts(record) ? arena_allocate(sizeof *module, ARENA_RESERVE) : NULL;
    if (module) {
        *module = *record;
        PUSH_SHARED(modules, module, next);
    }
    return module;
}

static struct live_module *add_module(const struct loaded_module *loaded, char *buffer)
{
    struct builder path = builder_on(buffer, PATH_MAX);
    mapped_path(&path, loaded->start);
    struct live_module record = {.path = intern_text(NULL, path.text),
                                 .build_id =
                                     intern_bytes(NULL, loaded->build_id, loaded->build_id_length),
                                 .loaded_as = intern_text(NULL, loaded->name),
                                 .start = loaded->start,
                                 .end = loaded->end,
                                 .bias = loaded->bias};
    struct stat status;
    if (SYS(SYS_newfstatat, AT_FDCWD, path.text, &status, 0) == 0) {
        record.size = (uint64_t)status.st_size;
        record.modified_ns = modified_ns(&status);
    }
    return add_record(&record);
}

struct live_module *module_of(uintptr_t address)
{
    struct loaded_module loaded;
    if (!module_find_loaded(address, &loaded))
        return NULL;
    struct live_module *found = NULL;
    for (struct live_module *module = LOAD(modules); module; module = module->next) {
        if (module->end <= loaded.start || module->start >= loaded.end)
            continue;
        bool same =
            is_record_of(module, &loaded) && (!module->unloaded || file_is_unchanged(module));
        set_unloaded(module, !same);
        found = same ? module : found;
    }
    char *buffer = found ? NULL : system_map(PATH_MAX);
    if (buffer) {
        uint64_t mask = signals_block();
        found = add_module(&loaded, buffer);
        system_unmap(buffer, PATH_MAX);
        signals_restore(mask);
    }
    return found;
}

static bool holds(const struct live_module *module, uintptr_t address)
{
    return address >= module->start && address < module->end;
}

struct live_module *module_recorded_at(uintptr_t address)
{
    struct live_module *module = LOAD(modules);
    while (module && (!holds(module, address) || LOAD(module->unloaded)))
        module = module->next;
    return module;
}

static struct live_module copy_record(const struct live_module *record,
                                      struct live_string *(*copy_text)(const struct live_string *))
{
    struct live_module copy = *record;
    copy.path = copy_text(record->path);
    copy.build_id = copy_text(record->build_id);
    copy.loaded_as = copy_text(record->loaded_as);
    copy.unloaded = false;
    return copy;
}

static struct live_string *private_text(const struct live_string *text)
{
    struct live_string *copy = private_allocate(sizeof *text + text->length);
    return copy ? memcpy(copy, text, sizeof *text + text->length) : NULL;
}

static struct live_string *interned_text(const struct live_string *text)
{
    return intern_bytes(NULL, string_bytes(text), text->length);
}

void module_keep_for_children(const struct live_module *module)
{
    struct kept_module *kept = LOAD(kept_modules);
    while (kept && kept->original != module)
        kept = kept->next;
    if (kept) {
        kept->kept_at = modules_version();
    } else if ((kept = private_allocate(sizeof *kept))) {
        *kept = (struct kept_module){NULL, module, modules_version(),
                                     copy_record(module, private_text)};
        if (has_texts(&kept->copy))
            PUSH_SHARED(kept_modules, kept, next);
    }
}

struct live_module *module_inherited_at(uintptr_t address)
{
    struct live_module *module = module_recorded_at(address);
    if (module)
        return module;
    const struct kept_module *latest = NULL;
    for (const struct kept_module *kept = LOAD(kept_modules); kept; kept = kept->next)
        if (holds(&kept->copy, address) && (!latest || kept->kept_at > latest->kept_at))
            latest = kept;
    if (!latest)
        return NULL;
    struct live_module record = copy_record(&latest->copy, interned_text);
    return add_record(&record);
}

bool modules_hold(void)
{
    __atomic_fetch_add(&wiped->reading_modules, 1, __ATOMIC_SEQ_CST);
    bool is_safe = !__atomic_load_n(&wiped->unloading, __ATOMIC_SEQ_CST);
    if (!is_safe)
        modules_release();
    return is_safe;
}

void modules_release(void)
{
    __atomic_fetch_sub(&wiped->reading_modules, 1, __ATOMIC_SEQ_CST);
}

void modules_before_unload(void)
{
    if (wiped) {
        __atomic_fetch_add(&wiped->unloading, 1, __ATOMIC_SEQ_CST);
        while (__atomic_load_n(&wiped->reading_modules, __ATOMIC_SEQ_CST))
            system_sleep(10000);
    }
    if (process_has_profile())
        control_announce(&arena->process.control);
}

uint32_t modules_after_unload(void)
{
    uint32_t unloaded_before = 0;
    /* Reads nothing of the modules: another thread may be unloading one. */
    for (struct live_module *module = process_has_profile() ? LOAD(modules) : NULL; module;
         module = module->next) {
        struct dl_find_object object;
        if (LOAD(module->unloaded))
            unloaded_before++;
        else if (_dl_find_object((void *)module->start, &object) != 0 ||
                 (uintptr_t)object.dlfo_map_start > module->start)
            set_unloaded(module, true);
    }
    adaptive_forget_unloaded();
    /* It is 0 already if a destructor has forked, and this is the child. */
    uint32_t count = wiped ? LOAD(wiped->unloading) : 0;
    while (count && !SWAP_IF(wiped->unloading, count, count - 1))
        continue;
    if (process_has_profile())
        control_announce(&arena->process.control);
    return unloaded_before;
}
