/* Inside a user's process, running out of memory must be an error and never an exit. */
#ifndef REPORT_EMBEDDED_GUARD_H
#define REPORT_EMBEDDED_GUARD_H

/* The result of `work`, or -1 with ENOMEM, after which its allocations are lost. May nest. */
int reader_guarded(int (*work)(void *context), void *context);

#endif
