/* The signal that interrupts a thread for a sample, or to suspend it at exit. */
#ifndef SHIM_OS_INTERRUPT_H
#define SHIM_OS_INTERRUPT_H

#include "shim/os/system.h"

#include <signal.h>

/*
 * glibc keeps this one for pthread_cancel, and lets no program block, reset, catch or wait for it.
 * So every thread can be sampled, and SIGPROF and the program's own timers stay the program's.
 */
enum {
    SAMPLING_SIGNAL = 32
};

/* The value that our timers send. glibc may use the same signal for the program's SIGEV_THREAD. */
#define SAMPLING_TIMER_TAG ((void *)0x7472656570726f66)

typedef void signal_handler(int signal, siginfo_t *info, void *context);

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* The handler runs with all signals blocked. */
struct kernel_action interrupt_action(signal_handler *handler);
/* As sigaction, for SAMPLING_SIGNAL. Either argument may be NULL. */
bool interrupt_exchange(const struct kernel_action *action, struct kernel_action *old);

enum interrupt_source {
    INTERRUPT_TIMER,
    INTERRUPT_PERF_EVENT
};

/* Gets the ucontext_t. Runs with all signals blocked, on what may be a very small stack. */
typedef void interrupt_handler(void *context, enum interrupt_source source);

/* Installs the handler, also if glibc has since put in its own. False if that failed. */
bool interrupt_install(interrupt_handler *handler);
/* Discards the calling thread's signals that are blocked and wait. */
void interrupt_discard_pending(void);
/* How often glibc has replaced our handler. Each time, samples were lost until the next install. */
uint32_t interrupt_losses(void);

#endif
