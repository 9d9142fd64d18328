#include "shim/core/deferred.h"

#include "shim/core/thread.h"

#include <errno.h>

THREAD_LOCAL void (*deferred[DEFERRED_ROOM])(void);

void run_unrecorded(void (*action)(void))
{
    int saved_errno = errno;
    thread_mute();
    action();
    thread_unmute();
    errno = saved_errno;
}

void run_deferred_slow(void)
{
    for (unsigned i = 0; i < DEFERRED_ROOM; i++) {
        void (*action)(void) = deferred[i];
        deferred[i] = NULL;
        if (action)
            run_unrecorded(action);
    }
}

void defer(void (*action)(void))
{
    for (unsigned i = 0; i < DEFERRED_ROOM; i++) {
        if (!deferred[i] || deferred[i] == action) {
            deferred[i] = action;
            return;
        }
    }
}
