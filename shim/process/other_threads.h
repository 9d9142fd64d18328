/*
 * The threads that are still there at exit. The destructors have run, so a program only survives
 * them because the process ends at once. They must not run on while the profile is sealed.
 */
#ifndef SHIM_PROCESS_OTHER_THREADS_H
#define SHIM_PROCESS_OTHER_THREADS_H

/* The caller keeps all signals blocked from the first of these to the second. */
void other_threads_suspend(void);
/* They go on a little later, in case the rest of the exit needs one of them, or its lock. */
void other_threads_resume(void);

#endif
