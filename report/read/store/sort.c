/* One order for processes and one copy of each, so that merges agree and nothing counts twice. */
#include "report/read/store/store.h"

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

struct interval_search {
    const struct process *processes, *part;
};

/* An interval from `diff --subtract` is the same process, with both start times moved alike. */
static bool holds_interval(const void *context, uint32_t item)
{
    const struct interval_search *search = context;
    const struct process *whole = &search->processes[item], *part = search->part;
    uint64_t offset = part->started_monotonic_ns - whole->started_monotonic_ns;
    return whole->pid == part->pid && whole->run == part->run && whole->host == part->host &&
           whole->rank == part->rank && whole->resets == part->resets &&
           part->started_unix_ns - whole->started_unix_ns == offset &&
           offset < whole->duration_ns && part->duration_ns <= whole->duration_ns - offset;
}

uint32_t profile_sort_and_dedup(struct profile *profile)
{
    struct process *processes = profile->processes.items;
    uint32_t count = profile->processes.count;
    if (count < 2)
        return 0;
    qsort_r(processes, count, sizeof *processes, latest_first, profile);
    struct index by_pid = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct interval_search search = {processes, &processes[i]};
        uint64_t hash = hash_mix(processes[i].run, processes[i].pid);
        if ((kept && compare_identity(profile, &processes[kept - 1], &processes[i]) == 0) ||
            index_find(&by_pid, hash, holds_interval, &search) != INDEX_NONE) {
            process_free(&processes[i]);
        } else {
            index_add(&by_pid, hash, kept);
            processes[kept++] = processes[i];
        }
    }
    index_free(&by_pid);
    profile->processes.count = kept;
    return count - kept;
}
