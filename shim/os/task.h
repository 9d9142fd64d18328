/* What /proc says about one of this process's threads. */
#ifndef SHIM_OS_TASK_H
#define SHIM_OS_TASK_H

#include "shim/os/machine.h"

bool task_files_exist(void);
/* Sets the stack pointer and pc. False if the thread is running or waiting for a CPU. */
bool task_blocked_at(uint32_t tid, struct registers *registers);
/* All its time in the run queue, up to when it last got a CPU. 0 if the kernel doesn't count it. */
uint64_t task_queue_ns(uint32_t tid);

#endif
