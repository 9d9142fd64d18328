/* CPU samples: each thread has a timer on its own CPU clock, and walks its own stack. */
#ifndef SHIM_FEATURES_SAMPLING_TIMER_H
#define SHIM_FEATURES_SAMPLING_TIMER_H

#include "shim/features/sampling/sampler.h"

/* For the calling thread, unless it has its timer. 0, or a negative errno. */
long timer_start(struct sampler *sampler);
void timer_stop(struct sampler *sampler);
/* Accounts for the CPU time since the last sample, as the entered thread ends. */
void timer_charge_remainder(struct sampler *sampler, struct thread *thread);
/* With each new profile file. */
void timers_start(void);
/* Takes the signal back, if glibc has taken it. */
void timers_reclaim(void);
void timers_silence(void);

#endif
