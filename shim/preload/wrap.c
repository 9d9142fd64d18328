#include "shim/preload/wrap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

/* The linker's bounds of the section that NEXT_FOUND_BY fills, if the library uses that. */
extern HIDDEN
    __attribute__((weak)) struct next_function first_next[] __asm__("__start_next_functions");
extern HIDDEN
    __attribute__((weak)) struct next_function end_of_next[] __asm__("__stop_next_functions");

void *next_find(struct next_function *next)
{
    int saved_errno = errno;
    if (treeprof_private_mute)
        treeprof_private_mute(true);
    void *address = next->find ? next->find(next->name) : dlsym(RTLD_NEXT, next->name);
    /* The first call fetches the error, and the second frees its text. */
    if (!address && dlerror())
        dlerror();
    if (treeprof_private_mute)
        treeprof_private_mute(false);
    PUBLISH(next->address, address);
    errno = saved_errno;
    return address;
}

struct module_search {
    unsigned to_skip;
    char *path;
};

static int copy_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    if (search->to_skip-- > 0)
        return 0;
    search->path = strdup(module->dlpi_name);
    return 1;
}

/* A library that is only preloaded is in no other library's scope. */
static void *find_in_scope_of(void *module, const char *name)
{
    Dl_info found, own;
    void *address = module ? dlsym(module, name) : NULL;
    bool is_real = address && dladdr(address, &found) && dladdr((void *)next_find, &own) &&
                   found.dli_fbase != own.dli_fbase;
    return is_real ? address : NULL;
}

void *next_in_any_module(const char *name)
{
    static void *latest;
    void *address = dlsym(RTLD_NEXT, name);
    address = address ? address : find_in_scope_of(LOAD(latest), name);
    /* One module at a time, as dlopen inside dl_iterate_phdr could deadlock. */
    for (unsigned i = 1; !address; i++) {
        struct module_search search = {.to_skip = i};
        if (!dl_iterate_phdr(copy_path, &search) || !search.path)
            break;
        void *module = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        free(search.path);
        address = find_in_scope_of(module, name);
        if (address)
            PUBLISH(latest, module);
        else if (module)
            dlclose(module);
    }
    return address;
}

__attribute__((constructor)) static void find_all(void)
{
    for (struct next_function *next = first_next; next < end_of_next; next++)
        if (!LOAD(next->address))
            next_find(next);
}

/* The unwinder passes three more arguments, which only a personality that catches would need. */
_Unwind_Reason_Code wrap_personality(int version, _Unwind_Action actions);
__attribute__((used)) _Unwind_Reason_Code wrap_personality(int version, _Unwind_Action actions)
{
    if (version == 1 && actions & _UA_CLEANUP_PHASE && treeprof_private_call_unwound)
        treeprof_private_call_unwound();
    return _URC_CONTINUE_UNWIND;
}
