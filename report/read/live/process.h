/* What the kernel knows of the process behind a live file. */
#ifndef REPORT_READ_LIVE_PROCESS_H
#define REPORT_READ_LIVE_PROCESS_H

#include "base/memory.h"
#include "format/live.h"

#include <stdbool.h>

/* A thread's ID in its own PID namespace, and in ours. */
struct tid_pair {
    uint32_t own, ours;
};

/* The process that writes a file. All zeros once it has ended. */
struct live_writer {
    bool is_running;
    bool is_on_this_host; /* So the clocks here are its clocks. */
    bool is_in_other_namespace;
    uint32_t pid; /* In our /proc, which may differ from its own; 0 if it is not there. */
    ARRAY(struct tid_pair) tids; /* From process_list_threads. */
};

struct live_writer process_find_writer(const struct live_process *process, int fd);
/* Needed for process_thread_cpu. Release it with free(writer->tids.items). */
void process_list_threads(struct live_writer *writer);
/* `tid` is the one in the file. */
bool process_thread_cpu(const struct live_writer *writer, uint32_t tid, uint64_t *cpu_ns);
struct cpu_time process_cpu_time(uint32_t pid); /* All zeros if it can't be read. */
uint64_t process_peak_rss(uint32_t pid);
struct live_clock_point process_clock_now(const struct live_process *process);

#endif
