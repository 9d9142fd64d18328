/* When a live file's recording ended, and what each thread did since its last event. */
#ifndef REPORT_READ_LIVE_ENDING_H
#define REPORT_READ_LIVE_ENDING_H

#include "report/read/live/tree.h"

struct ending {
    /* Of a process that died: the CPU time that no thread has accounted for, and who may have. */
    bool knows_cpu;
    uint64_t spare_cpu_ns, open_ns;
    uint32_t open_threads;
};

/* Sets reading->end_ticks. */
struct ending ending_find(struct reading *reading);
/* Sets how the process ended. */
void ending_describe(const struct reading *reading, struct process *process);
/* Sets the kernel's figures. For a running process, call it right after the trees were copied. */
void ending_describe_cpu(const struct reading *reading, struct process *process);
struct remainder ending_remainder(struct reading *reading, const struct ending *ending);

#endif
