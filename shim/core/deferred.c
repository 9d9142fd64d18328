#include "shim/core/deferred.h"

#include "shim/core/feature.h"

#include <errno.h>

enum {
    ACTION_ROOM = 3 /* A trace callback, a search for names, and ITT. */
};

static THREAD_LOCAL void (*actions[ACTION_ROOM])(void);
static THREAD_LOCAL void (*displaced)(void); /* Another feature's after_hook. */

void run_unrecorded(void (*action)(void))
{
    int saved_errno = errno;
    thread_mute();
    action();
    thread_unmute();
    errno = saved_errno;
}

static void run_actions(void)
{
    for (unsigned i = 0; i < ACTION_ROOM; i++) {
        void (*action)(void) = actions[i];
        actions[i] = NULL;
        if (action)
            run_unrecorded(action);
    }
    void (*other)(void) = displaced;
    displaced = NULL;
    if (other)
        other();
}

void defer(void (*action)(void))
{
    if (after_hook && after_hook != run_actions)
        displaced = after_hook;
    after_hook = run_actions;
    for (unsigned i = 0; i < ACTION_ROOM; i++) {
        if (!actions[i] || actions[i] == action) {
            actions[i] = action;
            return;
        }
    }
}
