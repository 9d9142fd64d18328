/* Wrappers for the functions through which control leaves a frame, or code leaves the process. */
#ifndef SHIM_JUMPS_H
#define SHIM_JUMPS_H

/* Looks the wrapped functions up, which a signal handler could not do safely. */
void jumps_prepare(void);

#endif
