#include "report/analysis/diff/interval.h"

#include "report/analysis/diff/subtract.h"
#include "report/model/combine.h"
#include "report/model/coverage.h"

#include <stdlib.h>

static bool check_snapshots(const struct process *earlier, const struct process *later,
                            struct error *error)
{
    if (earlier->pid != later->pid || earlier->run != later->run || earlier->host != later->host)
        return fail(error, "they are of different processes (pid %u and pid %u)", earlier->pid,
                    later->pid);
    if (earlier->resets != later->resets)
        return fail(error, "the process was reset between them");
    if (earlier->started_monotonic_ns != later->started_monotonic_ns)
        return fail(error, "they start at different times, as after an exec");
    if (earlier->duration_ns > later->duration_ns)
        return fail(error, "the first was taken after the second; swap them");
    return true;
}

/* A thread can be renamed, so its name counts only where there is no ID. */
static bool same_thread(const struct thread *a, const struct thread *b)
{
    return a->kind == b->kind && a->tid == b->tid && (a->tid || a->name == b->name);
}

static struct thread *find_thread(const struct process *process, const struct thread *wanted)
{
    ARRAY_EACH(thread, process->threads) {
        if (same_thread(thread, wanted))
            return thread;
    }
    return NULL;
}

/* Joins the threads that can't be told apart, or all those of one kind. */
static void pool_threads(struct profile *profile, struct process *process, bool all)
{
    struct process pooled = {0};
    ARRAY_EACH(thread, process->threads) {
        if (all) {
            thread->tid = 0;
            thread->name = profile_intern(profile, "all");
        }
        struct thread *pool = find_thread(&pooled, thread);
        if (!pool) {
            pool = ARRAY_ADD(pooled.threads);
            *pool = (struct thread){.kind = thread->kind, .tid = thread->tid, .name = thread->name};
        }
        uint32_t merged = pool->merged + thread->merged;
        tree_add_thread(pool, thread, NULL, NULL);
        pool->merged = merged;
        thread_free(thread);
    }
    free(process->threads.items);
    process->threads = pooled.threads;
}

/* False once a thread has ended and was merged with others. */
static bool threads_remain(const struct process *earlier, const struct process *later)
{
    ARRAY_EACH(thread, earlier->threads) {
        if (!find_thread(later, thread))
            return false;
    }
    return true;
}

static void drop_idle_nodes(struct thread *thread)
{
    struct thread kept = {
        .kind = thread->kind, .tid = thread->tid, .merged = thread->merged, .name = thread->name};
    bool *active = thread_active_nodes(thread);
    uint32_t *placed = allocate(thread->nodes.count, sizeof *placed);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        uint32_t parent = node->parent == NO_NODE ? NO_NODE : placed[node->parent];
        placed[i] = active[i] ? thread_child(&kept, parent, node->symbol, node_tag(node)) : NO_NODE;
        if (active[i])
            tree_add_node(&kept, placed[i], thread, i);
    }
    tree_add_details(&kept, thread, placed);
    thread_sum_totals(&kept);
    free(placed);
    free(active);
    thread_free(thread);
    *thread = kept;
}

static void subtract_threads(const struct profile *profile, struct process *later,
                             const struct process *earlier)
{
    ARRAY_EACH(thread, earlier->threads) {
        struct thread *same = find_thread(later, thread);
        if (same)
            thread_subtract(profile, same, thread);
    }
    uint32_t kept = 0;
    ARRAY_EACH(thread, later->threads) {
        drop_idle_nodes(thread);
        if (thread->nodes.count > 0)
            later->threads.items[kept++] = *thread;
        else
            thread_free(thread);
    }
    later->threads.count = kept;
}

static void subtract_dropped(struct process *later, const struct process *earlier)
{
    uint32_t kept = 0;
    ARRAY_EACH(dropped, later->dropped) {
        uint64_t before = 0;
        ARRAY_EACH(old, earlier->dropped) {
            if (old->key == dropped->key)
                before = old->count;
        }
        if (dropped->count > before)
            later->dropped.items[kept++] =
                (struct named_count){dropped->key, dropped->count - before};
    }
    later->dropped.count = kept;
}

/* The division into user and system time is an estimate, so one part alone may have shrunk. */
static void subtract_cpu(struct process *later, const struct process *earlier)
{
    uint64_t all = less_or_zero(process_kernel_cpu_ns(later), process_kernel_cpu_ns(earlier));
    later->user_ns = less_or_zero(all, less_or_zero(later->system_ns, earlier->system_ns));
    later->system_ns = all - later->user_ns;
}

bool profile_keep_interval(struct profile *profile, struct error *error)
{
    struct process *earlier = &profile->processes.items[0], *later = earlier + 1;
    if (!check_snapshots(earlier, later, error))
        return false;
    coverage_remove_marker(earlier);
    coverage_remove_marker(later);
    bool all = !threads_remain(earlier, later);
    pool_threads(profile, earlier, all);
    pool_threads(profile, later, all);
    subtract_threads(profile, later, earlier);
    subtract_dropped(later, earlier);
    subtract_cpu(later, earlier);
    coverage_measure(profile, later);
    later->has_timeline = false;
    later->started_unix_ns += earlier->duration_ns;
    later->started_monotonic_ns += earlier->duration_ns;
    later->duration_ns -= earlier->duration_ns;
    later->unrecorded_ns = less_or_zero(later->unrecorded_ns, earlier->unrecorded_ns);
    process_free(earlier);
    *earlier = *later;
    profile->processes.count = 1;
    return true;
}
