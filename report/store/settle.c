/* One order for processes and one copy of each, so that merges agree and nothing counts twice. */
#include "report/store/store.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Snapshots on either side of a reset hold different calls, so they are not the same. */
static int compare_identity(const struct profile *profile, const struct process *a,
                            const struct process *b)
{
    const int orders[] = {
        ORDER(a->rank, b->rank),
        ORDER(a->started_unix_ns, b->started_unix_ns),
        strcmp(profile_text(profile, a->run), profile_text(profile, b->run)),
        strcmp(profile_text(profile, a->host), profile_text(profile, b->host)),
        ORDER(a->pid, b->pid),
        ORDER(a->started_monotonic_ns, b->started_monotonic_ns),
        ORDER(a->resets, b->resets),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int latest_first(const void *left, const void *right, void *profile)
{
    const struct process *a = left;
    const struct process *b = right;
    int order = compare_identity(profile, a, b);
    if (!order)
        order = ORDER(b->complete, a->complete);
    return order ? order : ORDER(b->duration_ns, a->duration_ns);
}

uint32_t store_settle(struct profile *profile)
{
    struct process *processes = profile->processes.items;
    uint32_t count = profile->processes.count;
    if (count < 2)
        return 0;
    qsort_r(processes, count, sizeof *processes, latest_first, profile);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (compare_identity(profile, &processes[kept - 1], &processes[i]) == 0)
            process_free(&processes[i]);
        else
            processes[kept++] = processes[i];
    }
    profile->processes.count = kept;
    return count - kept;
}
