/* Reading and controlling the file that the shim writes. */
#ifndef REPORT_READ_LIVE_LIVE_H
#define REPORT_READ_LIVE_LIVE_H

#include "base/error.h"
#include "format/control.h"
#include "report/model/model.h"
#include "symbolizer/symbolizer.h"

/* What a launcher knows about the end of a process that could not record it. */
struct live_ending {
    uint32_t pid;          /* Applies only to this process's file. */
    int signal, status;    /* The status counts if the signal is 0. */
    uint64_t monotonic_ns; /* When it died. */
    struct cpu_time cpu;   /* Of all its threads, without its children's. */
    uint64_t peak_rss_bytes;
};

/*
 * Appends the process in a file of the form FILE_LIVE, which may still be running. `ending` may be
 * NULL. The error gives the cause without the file's name.
 */
bool live_read(struct profile *profile, int fd, struct symbolizer *symbolizer,
               const struct live_ending *ending, struct error *error);

/* The same for bytes in memory. */
bool live_read_bytes(struct profile *profile, const void *bytes, size_t size,
                     struct symbolizer *symbolizer, const struct live_ending *ending,
                     struct error *error);

enum live_status {
    LIVE_RUNNING, /* Its process still writes to it. */
    LIVE_ENDED,   /* Its process exited, died or called exec, or this is a copy. */
};

/* `pid` is the process's in the caller's PID namespace, or 0 if it is not known to have one. */
bool live_status(int fd, uint32_t *pid, enum live_status *status, struct error *error);

/* The path of the file that this process writes, for the caller to free. */
char *live_find(uint32_t pid, struct error *error);

bool live_command(const char *path, enum control_order order, struct error *error);

#endif
