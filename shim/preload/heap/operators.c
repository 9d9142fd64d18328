/*
 * libtreeprof-heap.so: C++'s new and delete. Those of the C++ library call malloc and free, where
 * they are seen. Those of jemalloc and tcmalloc do not, so they are reported here.
 */
#include "internal/allocations.h"
#include "shim/preload/wrap.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* X(symbol, whether it takes an alignment). The others may take a std::nothrow_t. */
#define NEW_FORMS(X)                            \
    X(_Znwm, false)                             \
    X(_Znam, false)                             \
    X(_ZnwmRKSt9nothrow_t, false)               \
    X(_ZnamRKSt9nothrow_t, false)               \
    X(_ZnwmSt11align_val_t, true)               \
    X(_ZnamSt11align_val_t, true)               \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, true) \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, true)

#define DELETE_FORMS(X)                          \
    X(_ZdlPv, false)                             \
    X(_ZdaPv, false)                             \
    X(_ZdlPvm, false)                            \
    X(_ZdaPvm, false)                            \
    X(_ZdlPvRKSt9nothrow_t, false)               \
    X(_ZdaPvRKSt9nothrow_t, false)               \
    X(_ZdlPvSt11align_val_t, true)               \
    X(_ZdaPvSt11align_val_t, true)               \
    X(_ZdlPvmSt11align_val_t, true)              \
    X(_ZdaPvmSt11align_val_t, true)              \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t, true) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t, true)

#define ALL_FORMS(X) NEW_FORMS(X) DELETE_FORMS(X)

typedef void delete_function(void *memory, size_t second, size_t third);

struct form {
    struct next_function next;
    bool is_found, is_allocators;
    bool is_runtimes; /* The C++ library's, which calls malloc each time. */
};

#define DECLARE_FORM(symbol, aligned) static struct form form##symbol = {.next.name = #symbol};
ALL_FORMS(DECLARE_FORM)

static bool is_in_runtime(const void *function)
{
    Dl_info module;
    return function && dladdr(function, &module) &&
           (strstr(module.dli_fname, "/libstdc++.so") || strstr(module.dli_fname, "/libc++"));
}

static NEVER_INLINE void find(struct form *form)
{
    form->is_allocators = next_find(&form->next) && treeprof_private_is_allocators &&
                          treeprof_private_is_allocators(form->next.address);
    form->is_runtimes = is_in_runtime(form->next.address);
    PUBLISH(form->is_found, true);
}

ALWAYS_INLINE const struct form *found(struct form *form)
{
    if (unlikely(!LOAD(form->is_found)))
        find(form);
    return form;
}

/* For a plugin that another library's constructor loaded before ours could hide these. */
static void *new_by_malloc(size_t size, size_t alignment)
{
    void *memory = NULL;
    if (posix_memalign(&memory, alignment < sizeof memory ? sizeof memory : alignment, size))
        abort();
    return memory;
}

ALWAYS_INLINE void *call_new(const struct form *form, bool aligned, size_t size, size_t second,
                             size_t third, const void *caller)
{
    new_function *next_new = (new_function *)form->next.address;
    if (unlikely(!next_new))
        return new_by_malloc(size, aligned ? second : 0);
    if (form->is_allocators)
        return treeprof_private_new(size, second, third, next_new, caller);
    if (form->is_runtimes && treeprof_private_before_new)
        treeprof_private_before_new(caller);
    return next_new(size, second, third);
}

ALWAYS_INLINE void call_delete(const struct form *form, void *memory, size_t second, size_t third)
{
    if (form->is_allocators)
        treeprof_private_deleting(memory);
    if (likely(form->next.address))
        ((delete_function *)form->next.address)(memory, second, third);
    else
        free(memory);
}

#define DEFINE_NEW(symbol, aligned)                                         \
    static void *wrap##symbol(size_t size, size_t second, size_t third)     \
    {                                                                       \
        return call_new(found(&form##symbol), aligned, size, second, third, \
                        __builtin_return_address(0));                       \
    }                                                                       \
    EXPORT new_function symbol __attribute__((alias("wrap" #symbol)));
NEW_FORMS(DEFINE_NEW)

#define DEFINE_DELETE(symbol, aligned)                                  \
    static void wrap##symbol(void *memory, size_t second, size_t third) \
    {                                                                   \
        call_delete(found(&form##symbol), memory, second, third);       \
    }                                                                   \
    EXPORT delete_function symbol __attribute__((alias("wrap" #symbol)));
DELETE_FORMS(DEFINE_DELETE)

/* A program's own operator new is no obstacle, as it gets its memory from malloc. */
const struct wrapped treeprof_private_operators = {"_Znwm", NULL, NULL};

/*
 * Without an operator to pass calls on to, ours would take the place of those that a C program's
 * plugins bring. The loader skips a symbol whose value is 0.
 */
static void hide(void *wrapper)
{
    Dl_info module;
    ElfW(Sym) *symbol = NULL;
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    dladdr1(wrapper, &module, (void **)&symbol, RTLD_DL_SYMENT);
    void *page = symbol ? (void *)((uintptr_t)&symbol->st_value & -size) : NULL;
    if (page && mprotect(page, size, PROT_READ | PROT_WRITE) == 0) {
        symbol->st_value = 0;
        mprotect(page, size, PROT_READ);
    }
}

/* Later, dlsym would clear an error that the program has yet to fetch with dlerror. */
__attribute__((constructor)) static void find_at_start(void)
{
#define FIND_OR_HIDE(symbol, aligned)        \
    if (!found(&form##symbol)->next.address) \
        hide((void *)wrap##symbol);
    ALL_FORMS(FIND_OR_HIDE)
}
