/*
 * CPU samples: each thread has a timer on its own CPU clock, and walks its own stack. Where perf
 * events are allowed, one of those samples its user time, and the timer only its system time.
 */
#ifndef SHIM_FEATURES_SAMPLING_TIMER_H
#define SHIM_FEATURES_SAMPLING_TIMER_H

#include "shim/features/sampling/sampler.h"

/* The CPU time between two of the timer's samples, and between two of a perf event's. */
uint64_t timer_period_ns(void);
uint64_t timer_perf_period_ns(void);
/* For the calling thread, unless it has its timer. 0, or a negative errno. */
long timer_start(struct sampler *sampler);
void timer_stop(struct sampler *sampler);
/* Leaves no signal of the calling thread's perf event for a program that has no handler. */
void timer_before_exec(struct sampler *sampler);
/* Accounts for the CPU time since the last sample, as the entered thread ends. */
void timer_charge_remainder(struct sampler *sampler, struct thread *thread);
/* With each new profile file. */
void timers_start(void);
/* glibc replaces the handler at the first pthread_cancel. */
void timers_reinstall_handler(void);
/* At exit: ignores further samples, and counts those that short threads missed. */
void timers_finish(void);
/* Of all threads. Each opens another at its next tick. */
void timers_close_perf_clocks(void);

#endif
