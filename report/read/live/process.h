/* What the kernel knows of the process behind a live file. */
#ifndef REPORT_READ_LIVE_PROCESS_H
#define REPORT_READ_LIVE_PROCESS_H

#include "format/live.h"

#include <stdbool.h>

/* Whether the process still has this very file mapped. */
bool process_writes_to(const struct live_process *process, int fd);
bool process_thread_cpu(uint32_t pid, uint32_t tid, uint64_t *cpu_ns);
uint64_t process_peak_rss(uint32_t pid);
struct live_clock_point process_clock_now(const struct live_process *process);

#endif
