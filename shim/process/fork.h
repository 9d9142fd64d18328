/* What a forked child must not take over from its parent. It gets a profile at its first event. */
#ifndef SHIM_PROCESS_FORK_H
#define SHIM_PROCESS_FORK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

void fork_register_handlers(void);
/* Calls a function like _Fork, which runs no handlers. */
pid_t fork_without_handlers(pid_t (*function)(void));
void fork_start_child_without_handlers(void);

/* When fork() made this process. 0 after any other way, and once a thread has taken it. */
uint64_t fork_ticks(void);
/* Whether recording was stopped at the fork. The parent's file can't tell: it may have changed. */
bool fork_was_stopped(void);

#endif
