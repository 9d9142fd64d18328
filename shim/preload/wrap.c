#include "shim/preload/wrap.h"

#include <dlfcn.h>
#include <errno.h>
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
