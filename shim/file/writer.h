/* Marks a live file as being written, and tells whether another is: see format/writer_lock.h. */
#ifndef SHIM_FILE_WRITER_H
#define SHIM_FILE_WRITER_H

#include "format/live.h"

#include <stdbool.h>

/* Locks the file until this process ends or calls exec, and says in `process` who holds it. */
void writer_claim(const char *path, struct live_process *process);
bool writer_holds_lock(int fd);
/* Whether this is the live file of a process that still runs. In doubt, it is. */
bool writer_is_running(int fd);

#endif
