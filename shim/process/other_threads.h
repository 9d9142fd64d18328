/*
 * At exit the destructors have run, so other threads may touch freed objects. They are suspended
 * while sealing delays the exit.
 */
#ifndef SHIM_PROCESS_OTHER_THREADS_H
#define SHIM_PROCESS_OTHER_THREADS_H

/* The caller keeps all signals blocked from the first of these to the second. */
void other_threads_suspend(void);
/* They go on a little later, in case the rest of the exit needs one of them, or its lock. */
void other_threads_resume(void);

#endif
