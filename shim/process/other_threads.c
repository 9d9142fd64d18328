#include "shim/process/other_threads.h"

#include "shim/os/interrupt.h"
#include "shim/os/text.h"

#include <dirent.h>
#include <fcntl.h>

enum {
    GRACE_NS = 500 * 1000 * 1000
};

static bool are_suspended;
static struct kernel_action old_action;

static void wait_until_resumed(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    while (LOAD(are_suspended))
        system_sleep(GRACE_NS);
    system_sleep(GRACE_NS);
}

static void suspend(long tid)
{
    if (!are_suspended) {
        struct kernel_action ours = interrupt_action(wait_until_resumed);
        PUBLISH(are_suspended, interrupt_exchange(&ours, &old_action));
    }
    if (are_suspended)
        SYS(SYS_tgkill, SYS(SYS_getpid), tid, SAMPLING_SIGNAL);
}

void other_threads_suspend(void)
{
    int folder = system_open("/proc/self/task", O_RDONLY | O_DIRECTORY, 0);
    if (folder < 0)
        return;
    _Alignas(struct dirent64) char entries[512];
    long size, self = SYS(SYS_gettid);
    while ((size = SYS(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            const char *name = entry->d_name;
            long tid = (long)text_read_number(&name, 10);
            if (tid && tid != self)
                suspend(tid);
            at += entry->d_reclen;
        }
    }
    SYS(SYS_close, folder);
}

void other_threads_resume(void)
{
    if (!are_suspended)
        return;
    /* Ignoring a signal discards it where it is still pending: by default it would kill. */
    struct kernel_action ignored = {.handler = (signal_handler *)(void (*)(void))SIG_IGN}, found;
    if (interrupt_exchange(&ignored, &found))
        interrupt_exchange(found.handler == wait_until_resumed ? &old_action : &found, NULL);
    PUBLISH(are_suspended, false);
}
