/*
 * Libraries that don't look for the hooks in the shim first, and so find the empty ones of libc.
 * The wrappers end in a jump: the loader looks at its caller to resolve $ORIGIN.
 */
#include "shim/core/compiler_hooks.h"
#include "shim/core/thread.h"
#include "shim/entry/forward.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/lookup.h"
#include "shim/os/settings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>

DECLARE_NEXT(dlopen)
DECLARE_NEXT(dlmopen)

static bool redirect(int memory, const char *name, void (*hook)(void *, void *))
{
    uintptr_t bias = 0;
    const ElfW(Sym) *symbol = lookup_symbol_in((uintptr_t)gnu_get_libc_version(), name, &bias);
    ElfW(Addr) value = (uintptr_t)hook - bias;
    return !symbol ||
           SYS(SYS_pwrite64, memory, &value, sizeof value, &symbol->st_value) == sizeof value;
}

/*
 * Makes libc's symbols for the hooks stand for the shim's. Unlike a later change to the library's
 * own tables, this also reaches its constructors and the libraries that it brings along.
 */
static bool redirect_hooks_of_libc(void)
{
    static bool done;
    if (LOAD(done))
        return true;
    int memory = system_open("/proc/thread-self/mem", O_RDWR, 0);
    bool redirected = redirect(memory, "__cyg_profile_func_enter", __cyg_profile_func_enter) &&
                      redirect(memory, "__cyg_profile_func_exit", __cyg_profile_func_exit);
    SYS(SYS_close, memory);
    PUBLISH(done, redirected);
    return redirected;
}

/* For the first library only: a program may load thousands. */
static void warn_once(bool *warned, const char *file, const char *rest)
{
    if (!__atomic_exchange_n(warned, true, __ATOMIC_RELAXED))
        warn(file, rest, NULL);
}

static bool needs_wrappers(void)
{
    return lookup_in_later_modules("treeprof_private_malloc") ||
           lookup_in_later_modules("treeprof_private_mutex_lock");
}

BEFORE(dlopen)
{
    static bool warned_of_calls, warned_of_wrappers;
    if (first && (uintptr_t)second & RTLD_DEEPBIND && !settings.disabled) {
        if (!redirect_hooks_of_libc())
            warn_once(&warned_of_calls, first,
                      " is loaded with RTLD_DEEPBIND, and /proc/self/mem can't be written, "
                      "so its calls are not recorded");
        if (needs_wrappers())
            warn_once(&warned_of_wrappers, first,
                      " is loaded with RTLD_DEEPBIND, so --with misses its direct calls of libc");
    }
    return NEXT(dlopen);
}

BEFORE(dlmopen)
{
    static bool warned;
    if (second && !settings.disabled) {
        /* The flags, which come third, may ask for RTLD_DEEPBIND. */
        if ((Lmid_t)first == LM_ID_BASE)
            redirect_hooks_of_libc();
        else
            warn_once(&warned, second,
                      " is loaded by dlmopen into a namespace without treeprof, "
                      "so its calls are not recorded; --sample cpu does see them");
    }
    return NEXT(dlmopen);
}
