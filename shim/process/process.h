/* The process as a whole: the start of its profile, commands and forks. */
#ifndef SHIM_PROCESS_PROCESS_H
#define SHIM_PROCESS_PROCESS_H

#include "shim/core/upcalls.h"

void process_command(int control_order);
bool process_is_running(void);
/* Before a fork: the stack pointer of the hook that a signal handler has interrupted, or 0. */
uint64_t process_interrupted_hook(void);
/* In the child: lets that hook run to its end without writing to the parent's file. */
void finish_hook_in_private_copy(uint64_t state);

#endif
