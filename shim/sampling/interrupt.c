#include "shim/sampling/interrupt.h"

#include "shim/sampling/machine.h"

#include <signal.h>

enum {
    HAS_RESTORER = 0x04000000
};

typedef void signal_handler(int signal, siginfo_t *info, void *context);

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static interrupt_handler *take_sample;
static signal_handler *cancel_thread;
static uint32_t losses;
static unsigned long stack_flag;

static void on_signal(int signal, siginfo_t *info, void *context)
{
    if (info->si_code == SI_TIMER) {
        take_sample(context);
        return;
    }
    signal_handler *next = LOAD(cancel_thread);
    if (!next)
        return;
    /* The thread's cleanup handlers run inside this call, and expect the program's mask. */
    uint64_t mask;
    __builtin_memcpy(&mask, &((ucontext_t *)context)->uc_sigmask, sizeof mask);
    signals_restore(mask | 1ULL << (SAMPLING_SIGNAL - 1));
    next(signal, info, context);
}

static void keep_displaced(const struct kernel_action *action)
{
    if (action->handler != on_signal && (uintptr_t)action->handler > (uintptr_t)SIG_IGN &&
        __atomic_exchange_n(&cancel_thread, action->handler, __ATOMIC_ACQ_REL) != action->handler)
        __atomic_fetch_add(&losses, 1, __ATOMIC_RELAXED);
}

bool interrupt_install(interrupt_handler *handler)
{
    struct kernel_action ours = {on_signal, SA_SIGINFO | SA_RESTART | stack_flag, NULL, UINT64_MAX};
#if defined(__x86_64__)
    ours.flags |= HAS_RESTORER;
    ours.restorer = return_from_signal;
#endif
    struct kernel_action old;
    take_sample = handler;
    if (SYS(SYS_rt_sigaction, SAMPLING_SIGNAL, NULL, &old, sizeof old.mask) < 0)
        return false;
    if (old.handler == on_signal && (old.flags & stack_flag) == stack_flag)
        return true;
    /* Before, so that no cancellation finds nobody to pass it to; after, in case glibc raced us. */
    keep_displaced(&old);
    if (SYS(SYS_rt_sigaction, SAMPLING_SIGNAL, &ours, &old, sizeof old.mask) < 0)
        return false;
    keep_displaced(&old);
    return true;
}

uint32_t interrupt_losses(void)
{
    return LOAD(losses);
}

void interrupt_use_signal_stack(void)
{
    stack_flag = SA_ONSTACK;
}
