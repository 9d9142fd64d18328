/*
 * Finds a runtime that is not in the program's global scope. Each module may have brought its own
 * copy, so the answers are kept by module. All of a module's are looked up at once: its workers
 * must not need the loader, whose lock the thread that waits for them may hold.
 */
#include "shim/preload/openmp/openmp.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

enum {
    MOST_MODULES = 512,
    MOST_FUNCTIONS = 96 /* At least one for each use of RUNTIME. */
};

/* A thread may be reading one at any time, so none is reused. */
static struct module {
    uintptr_t start, size; /* The size is 0 until the rest is there, and after an unload. */
    void *functions[MOST_FUNCTIONS];
} modules[MOST_MODULES];
static uint32_t module_count;
static unsigned long long unloads_seen;

struct search {
    uintptr_t address; /* Or 0, to find the module at `position`. */
    unsigned position;
    uintptr_t start, end;
    const char *name;
};

static int find_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD) { /* They are in order. */
            start = end ? start : module->dlpi_addr + part->p_vaddr;
            end = module->dlpi_addr + part->p_vaddr + part->p_memsz;
        }
    }
    if (search->address ? search->address < start || search->address >= end : search->position--)
        return false;
    *search = (struct search){.start = start, .end = end, .name = module->dlpi_name};
    return true;
}

/* Keeps the function's module loaded, as its address is kept. */
static void pin(void *function)
{
    struct search search = {.address = (uintptr_t)function};
    if (dl_iterate_phdr(find_module, &search) && *search.name)
        dlopen(search.name, RTLD_LAZY | RTLD_NOLOAD);
}

void *runtime_in_libomp(const char *name)
{
    return dlvsym(RTLD_NEXT, name, LIBOMP_VERSION);
}

/* Fills the gaps from the scope of `handle`. */
static void add_functions(void **functions, void *handle)
{
    void *last = NULL;
    for (struct next_function *next = first_next; next < end_of_next; next++) {
        void **place = &functions[next - first_next];
        if (*place)
            continue;
        void *address =
            next->find ? dlvsym(handle, next->name, LIBOMP_VERSION) : dlsym(handle, next->name);
        if (address && !is_own_code((uintptr_t)address))
            last = *place = address;
    }
    if (last)
        pin(last);
}

static void add_functions_of(void **functions, const char *module)
{
    void *handle = *module ? dlopen(module, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle) {
        add_functions(functions, handle);
        dlclose(handle);
    }
}

/*
 * In the loader's order: the global scope, then the module's own. A module that has no runtime
 * relies on its opener's, or was returned to by a function that ended in a jump.
 */
static NEVER_INLINE void *look_up(size_t wanted, uintptr_t user)
{
    struct module found = {0};
    struct search home = {.address = user};
    add_functions(found.functions, RTLD_NEXT);
    if (dl_iterate_phdr(find_module, &home))
        add_functions_of(found.functions, home.name);
    for (unsigned position = 0; !found.functions[wanted]; position++) {
        struct search other = {.position = position};
        if (!dl_iterate_phdr(find_module, &other))
            break;
        add_functions_of(found.functions, other.name);
    }
    uint32_t index = LOAD(module_count);
    while (index < MOST_MODULES && home.end && !SWAP_IF(module_count, index, index + 1))
        continue;
    if (index < MOST_MODULES && home.end) {
        found.start = home.start;
        modules[index] = found;
        PUBLISH(modules[index].size, home.end - home.start);
    }
    return found.functions[wanted];
}

void *runtime_find(const struct next_function *next, uintptr_t user)
{
    size_t wanted = (size_t)(next - first_next);
    for (uint32_t i = LOAD(module_count); i-- > 0;) {
        uintptr_t size = LOAD(modules[i].size);
        if (user - modules[i].start < size && modules[i].functions[wanted])
            return modules[i].functions[wanted];
    }
    int saved_errno = errno;
    if (treeprof_private_mute)
        treeprof_private_mute(true);
    void *address = look_up(wanted, user);
    if (dlerror()) /* The second call frees the text. */
        dlerror();
    if (treeprof_private_mute)
        treeprof_private_mute(false);
    errno = saved_errno;
    return address;
}

static int count_unloads(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = module->dlpi_subs;
    return true;
}

void runtime_check_modules(void)
{
    uint32_t count = LOAD(module_count);
    unsigned long long unloads = 0;
    if (likely(!count) || !dl_iterate_phdr(count_unloads, &unloads) ||
        __atomic_exchange_n(&unloads_seen, unloads, __ATOMIC_RELAXED) == unloads)
        return;
    for (uint32_t i = 0; i < count; i++) {
        struct search now = {.address = modules[i].start};
        if (!dl_iterate_phdr(find_module, &now) || now.start != modules[i].start ||
            now.end - now.start != LOAD(modules[i].size))
            PUBLISH(modules[i].size, 0);
    }
}
