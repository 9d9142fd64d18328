/* Work that needs libc or calls the program, and so can't be done inside a hook. */
#ifndef SHIM_CORE_DEFERRED_H
#define SHIM_CORE_DEFERRED_H

#include "shim/os/system.h"

enum {
    DEFERRED_ROOM = 3 /* A trace callback, a search for names, and ITT. */
};

extern THREAD_LOCAL void (*deferred[DEFERRED_ROOM])(void);

/* With the thread entered: has the action run once after this hook, as by run_unrecorded. */
void defer(void (*action)(void));
/* Runs the action now, with the hooks muted and errno kept. The thread must not be entered. */
void run_unrecorded(void (*action)(void));
void run_deferred_slow(void);

/* After a hook in which a feature may have run. */
ALWAYS_INLINE void run_deferred(void)
{
    if (unlikely(deferred[0]))
        run_deferred_slow();
}

#endif
