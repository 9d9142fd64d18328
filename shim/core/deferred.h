/* Work that needs libc, and so waits until the hook has left the state. */
#ifndef SHIM_CORE_DEFERRED_H
#define SHIM_CORE_DEFERRED_H

/* Runs the action once after this hook, unrecorded and with errno kept. Needs the thread entered.
 */
void defer(void (*action)(void));
/* The same at once, for a thread that is not entered. */
void run_unrecorded(void (*action)(void));

#endif
