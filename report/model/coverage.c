#include "report/model/coverage.h"

enum {
    LEAST_MISSING_NS = 10000000,
    LEAST_MISSING_PERCENT = 5
};

uint64_t process_kernel_cpu_ns(const struct process *process)
{
    return add_saturating(process->user_ns, process->system_ns);
}

bool process_has_coverage(const struct process *process)
{
    return process_kernel_cpu_ns(process) && process_has_times(process);
}

static void add_marker(struct profile *profile, struct process *process)
{
    const char *name =
        process->sample == SAMPLE_NONE ? "[no hooks: use --sample cpu]" : "[not sampled]";
    struct symbol marker = {.name = profile_intern(profile, name), .kind = SYMBOL_MARKER};
    struct thread *thread = ARRAY_ADD(process->threads);
    *thread = (struct thread){
        .kind = THREAD_UNCOVERED, .merged = 1, .name = profile_intern(profile, "[uncovered]")};
    uint32_t root =
        thread_child(thread, NO_NODE, profile_intern_symbol(profile, &marker), (struct datum){0});
    thread->nodes.items[root].self_wall_ns = process->uncovered_ns;
    thread_sum_totals(thread);
}

void coverage_measure(struct profile *profile, struct process *process)
{
    uint64_t all = process_kernel_cpu_ns(process);
    process->uncovered_ns = process_has_coverage(process) ? all : 0;
    ARRAY_EACH(thread, process->threads)
        ARRAY_EACH(node, thread->nodes)
            process->uncovered_ns =
                less_or_zero(process->uncovered_ns, node->self_wall_ns - node->self_wait_ns);
    /* A profile with no tree stays empty: that has other causes, and its own advice. */
    if (process->threads.count && process->uncovered_ns > LEAST_MISSING_NS &&
        process->uncovered_ns > all / 100 * LEAST_MISSING_PERCENT)
        add_marker(profile, process);
}

void coverage_remove_marker(struct process *process)
{
    uint32_t kept = 0;
    ARRAY_EACH(thread, process->threads) {
        if (thread->kind == THREAD_UNCOVERED)
            thread_free(thread);
        else
            process->threads.items[kept++] = *thread;
    }
    process->threads.count = kept;
}

bool coverage_has_marker(const struct process *process)
{
    ARRAY_EACH(thread, process->threads)
        if (thread->kind == THREAD_UNCOVERED && thread->nodes.count)
            return true;
    return false;
}

bool coverage_align(struct profile *first, struct profile *second)
{
    struct profile *profiles[] = {first, second};
    bool any_marker = false, all_know = true;
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        ARRAY_EACH(process, profiles[i]->processes) {
            any_marker |= coverage_has_marker(process);
            all_know &= process_kernel_cpu_ns(process) != 0;
        }
    }
    if (!any_marker)
        return true;
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        ARRAY_EACH(process, profiles[i]->processes) {
            if (!all_know)
                coverage_remove_marker(process);
            else if (process->uncovered_ns && !coverage_has_marker(process))
                add_marker(profiles[i], process);
        }
    }
    return all_know;
}
