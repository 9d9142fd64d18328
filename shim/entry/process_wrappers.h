/* Wrappers of the calls that change a process's modules, thread names and limits. */
#ifndef SHIM_ENTRY_PROCESS_WRAPPERS_H
#define SHIM_ENTRY_PROCESS_WRAPPERS_H

void process_wrappers_prepare(void);

#endif
