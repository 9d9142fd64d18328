/* The process as a whole: the start of its profile, and commands. */
#ifndef SHIM_PROCESS_PROCESS_H
#define SHIM_PROCESS_PROCESS_H

#include "shim/core/upcalls.h"

void process_command(int control_order);
bool process_is_running(void);

#endif
