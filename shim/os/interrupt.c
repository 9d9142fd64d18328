#include "shim/os/interrupt.h"

#include "shim/os/machine.h"

enum {
    HAS_RESTORER = 0x04000000
};

static interrupt_handler *take_sample;
static signal_handler *glibc_handler;
static uint32_t losses;

static void pass_on_to_glibc(siginfo_t *info, ucontext_t *context)
{
    signal_handler *next = LOAD(glibc_handler);
    uint64_t mask;
    __builtin_memcpy(&mask, &context->uc_sigmask, sizeof mask);
    mask |= 1ULL << (SAMPLING_SIGNAL - 1);
    if (next) {
        /* The thread's cleanup handlers run inside this call, and expect the program's mask. */
        signals_restore(mask);
        next(SAMPLING_SIGNAL, info, context);
    }
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == SAMPLING_TIMER_TAG)
        take_sample(context, INTERRUPT_TIMER);
    else if (info->si_code == POLL_IN || info->si_code == POLL_HUP)
        take_sample(context, INTERRUPT_PERF_EVENT);
    else
        pass_on_to_glibc(info, context);
}

static void save_glibc_handler(const struct kernel_action *action)
{
    if (action->handler != on_signal && (uintptr_t)action->handler > (uintptr_t)SIG_IGN &&
        __atomic_exchange_n(&glibc_handler, action->handler, __ATOMIC_ACQ_REL) != action->handler)
        __atomic_fetch_add(&losses, 1, __ATOMIC_RELAXED);
}

/*
 * Go's stacks have no room for a signal frame. Wherever its runtime is, in the program or in a
 * library, it handles SIGURG on the signal stack, and gives that flag to handlers that came before.
 */
static unsigned long stack_flag(void)
{
    struct kernel_action urgent = {0};
    SYS(SYS_rt_sigaction, SIGURG, NULL, &urgent, sizeof urgent.mask);
    return urgent.flags & SA_ONSTACK;
}

struct kernel_action interrupt_action(signal_handler *handler)
{
    struct kernel_action action = {handler, SA_SIGINFO | SA_RESTART | stack_flag(), NULL,
                                   UINT64_MAX};
#if defined(__x86_64__)
    action.flags |= HAS_RESTORER;
    action.restorer = return_from_signal;
#endif
    return action;
}

bool interrupt_exchange(const struct kernel_action *action, struct kernel_action *old)
{
    return SYS(SYS_rt_sigaction, SAMPLING_SIGNAL, action, old, sizeof old->mask) == 0;
}

bool interrupt_install(interrupt_handler *handler)
{
    struct kernel_action ours = interrupt_action(on_signal), old;
    take_sample = handler;
    if (!interrupt_exchange(NULL, &old))
        return false;
    if (old.handler == on_signal && !(ours.flags & ~old.flags & SA_ONSTACK))
        return true;
    /* Saved before the exchange, for a cancellation that comes at once, and after, in case of a
     * race. */
    save_glibc_handler(&old);
    if (!interrupt_exchange(&ours, &old))
        return false;
    save_glibc_handler(&old);
    return true;
}

void interrupt_discard_pending(void)
{
    uint64_t set = 1ULL << (SAMPLING_SIGNAL - 1);
    while (SYS(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set) > 0)
        continue;
}

uint32_t interrupt_losses(void)
{
    return LOAD(losses);
}
