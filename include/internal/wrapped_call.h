/*
 * A call that a library of shim/preload/ has intercepted. shim/preload/wrap.h makes the wrappers,
 * and shim/features/metrics/wrapped_calls.c records them.
 */
#ifndef INTERNAL_WRAPPED_CALL_H
#define INTERNAL_WRAPPED_CALL_H

#include "format/metrics.h"
#include "format/wrapped.h"
#include "internal/options.h"
#include "internal/wrappers.h"

#ifndef TREEPROF_DISABLE
#define TREEPROF_DISABLE
#endif
#include "treeprof.h"

/* One row of a table of wrappers. */
struct wrapped_function {
    /* From LEAF or LEAF_BY_CALLER. With no name, the call gets no node of its own. */
    struct treeprof_site site;
    uint32_t with_row; /* WITH_ROW_*: the source that must be on, and that is told of the call. */
    uint32_t kind;     /* For that source to tell its functions apart. */
    /* Each may be METRIC_NONE, and needs a leaf otherwise. Use at most one of the first two. */
    enum metric_id wait_metric;   /* A part of wait. Gets the call's time off the CPU. */
    enum metric_id time_metric;   /* Gets the call's whole length, in every mode. */
    enum metric_id amount_metric; /* Gets wrapped_call.amount. */
    bool starts_no_profile;       /* For what a forked child does on its way to exec. */
    bool is_outermost_only;       /* Not recorded inside another call that has this. */
    /* An OpenMP runtime waits in it. `time_metric` lacks the tasks that it runs meanwhile. */
    bool runs_tasks;
};

#define LEAF_SITE(name, library, flags) \
    .site = {name, library, 0, TREEPROF_SITE_SCOPED | LIVE_SITE_WRAPPED | (flags)}
#define LEAF(name, library) LEAF_SITE(name, library, 0)
/* One leaf for each calling line. */
#define LEAF_BY_CALLER(name, library) LEAF_SITE(name, library, LIVE_SITE_BY_CALLER)

/* On the wrapper's stack. */
struct wrapped_call {
    const struct wrapped_function *function;
    uintptr_t caller; /* The return address, by which adaptive mode finds the calling function. */
    /* These three mean what the source says. The last two may be set once the call has returned. */
    union {
        const void *object;
        struct {
            int fd, source_fd;
        };
    };
    long result;
    uint64_t amount;
    /* The shim's own. */
    uint64_t span_id, since, off_cpu_ns;
    void *source_data;
};

/* False if the call is not recorded, and then it must not be ended. Neither changes errno. */
SHARED bool treeprof_private_call_begin(struct wrapped_call *call);
SHARED void treeprof_private_call_end(struct wrapped_call *call);
/* Cancellation or an exception is unwinding the thread's innermost wrapped call. */
SHARED void treeprof_private_call_unwound(void);

#endif
