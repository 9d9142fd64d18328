/* The signal that interrupts a thread for a sample. */
#ifndef SHIM_SAMPLING_INTERRUPT_H
#define SHIM_SAMPLING_INTERRUPT_H

#include "shim/system.h"

/*
 * glibc keeps this one for pthread_cancel, and lets no program block, reset, catch or wait for it.
 * So every thread can be sampled, and SIGPROF and the program's own timers stay the program's.
 */
enum {
    SAMPLING_SIGNAL = 32
};

/* Gets the ucontext_t. Runs with all signals blocked, on what may be a very small stack. */
typedef void interrupt_handler(void *context);

/* Installs the handler, also if glibc has since put in its own. False if that failed. */
bool interrupt_install(interrupt_handler *handler);
/* How often glibc has displaced the handler: samples were lost until it was back. */
uint32_t interrupt_losses(void);
/* For a program whose stacks have no room for a signal frame. */
void interrupt_use_signal_stack(void);

#endif
