/* Wrappers for the functions through which control leaves a frame, or code leaves the process. */
#ifndef SHIM_ENTRY_JUMPS_H
#define SHIM_ENTRY_JUMPS_H

/* Looks the wrapped functions up, which a signal handler could not do safely. */
void jumps_prepare(void);

#endif
