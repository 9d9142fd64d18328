/* What libtreeprof-openmp.so and the shim know of each other, besides internal/wrapped_call.h. */
#ifndef INTERNAL_OPENMP_H
#define INTERNAL_OPENMP_H

#include "internal/wrapped_call.h"

/* A construct whose body the compiler has moved into a function. It stays in memory. */
struct openmp_construct {
    struct treeprof_site site; /* With LIVE_SITE_REGION: see format/openmp.h. */
    uintptr_t code;            /* That function. */
    uintptr_t caller;          /* Where the runtime was last called from. */
};

/* One run of a parallel construct. It lies on the stack of the thread that began it. */
struct openmp_region {
    const struct openmp_construct *construct; /* The shim clears it to hear no more of this run. */
    /* The shim's own. They start as 0. */
    struct live_node *parent;
    uint64_t span_id;
    bool has_workers;
};

/* On the stack of the thread that runs a task. The shim's own. */
struct openmp_task {
    uint64_t span_id, parked_span;
};

/* Members of struct wrapped_function for a call in which a thread waits, and may run tasks. */
#define OPENMP_WAIT(leaf, name, metric) \
    leaf(name, "OpenMP"), .with_row = WITH_ROW_OPENMP, .time_metric = metric, .runs_tasks = true
#define OPENMP_BARRIER(leaf) OPENMP_WAIT(leaf, "omp barrier", METRIC_BARRIER_NS)

extern SHARED const struct wrapped treeprof_private_openmp;

/* None of these changes errno. The first two enclose the call of the runtime. */
SHARED void treeprof_private_region_begin(struct openmp_region *region, uintptr_t caller);
SHARED void treeprof_private_region_end(struct openmp_region *region);
/* On each thread of the team, around the construct's code. The first gives the second its id. */
SHARED uint64_t treeprof_private_region_enter(struct openmp_region *region, bool is_worker);
SHARED void treeprof_private_region_leave(struct openmp_region *region, bool is_worker,
                                          uint64_t span_id);
SHARED struct openmp_task treeprof_private_task_begin(const struct openmp_construct *construct);
SHARED void treeprof_private_task_end(struct openmp_task task);
/* There is no room for another construct. */
SHARED void treeprof_private_construct_lost(void);

#endif
