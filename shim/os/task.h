/* What /proc says about this process and its threads. */
#ifndef SHIM_OS_TASK_H
#define SHIM_OS_TASK_H

#include "shim/os/machine.h"

/* Opens a file of /proc/self/task/TID, as system_open does. A tid of 0 is the calling thread. */
int task_open(uint32_t tid, const char *name);
/* Reads such a file, as system_read_file does. */
size_t task_read(uint32_t tid, const char *name, char *text, size_t size);

enum task_activity {
    TASK_UNKNOWN,
    TASK_RUNNABLE,
    TASK_BLOCKED
};

/* From a thread's open `syscall`. If it is blocked, sets the stack pointer and pc. */
enum task_activity task_read_activity(int syscall_file, struct registers *registers);
/*
 * From a thread's open `schedstat`: its total time in the run queue, up to when it last got a CPU.
 * False if the kernel doesn't count it.
 */
bool task_read_queue_ns(int schedstat, uint64_t *queue_ns);

/* Of the calling thread. At most 1 without /proc, or before Linux 5.9. */
uint64_t task_count_seccomp_filters(void);

uint64_t peak_rss_bytes(void);

#endif
