/* Keeps the profile's account of the process's CPU time. */
#ifndef SHIM_CORE_CPU_ACCOUNT_H
#define SHIM_CORE_CPU_ACCOUNT_H

#include "format/cpu_time.h"

struct cpu_time cpu_account_read(void);
/* When the shim is loaded. The clocks run on through exec, and what came before is not ours. */
void cpu_account_note_load(void);
/* For a new profile. `before_creation` was read before the work on its file began. */
void cpu_account_start(struct cpu_time before_creation);
/* Now and then, so that a process that is killed unseen leaves a recent figure. */
void cpu_account_refresh(uint64_t now);
/* For the time of a thread of the shim's own. */
void cpu_account_exclude(uint64_t ns);

#endif
