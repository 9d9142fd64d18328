#include "report/model/marks.h"

#include <stdio.h>

uint32_t process_flags(const struct process *process)
{
    uint32_t of_all = 0, of_roots = 0;
    ARRAY_EACH(thread, process->threads) {
        ARRAY_EACH(node, thread->nodes) {
            of_all |= node->flags;
            of_roots |= node->parent == NO_NODE ? node->flags : 0;
        }
    }
    /* The time of the whole is that of its roots, however it was shared out below them. */
    return (of_all & (NODE_CALLS_SHORT | NODE_HEAP_ESTIMATED | NODE_HEAP_INCOMPLETE)) |
           (of_roots & NODE_ESTIMATED);
}

uint32_t profile_flags(const struct profile *profile)
{
    uint32_t flags = 0;
    ARRAY_EACH(process, profile->processes)
        flags |= process_flags(process);
    return flags;
}

uint32_t flags_of_all_paths(uint32_t flags)
{
    return flags & ~(uint32_t)NODE_CALLS_ELSEWHERE;
}

uint32_t flags_of_self(uint32_t flags)
{
    return flags & NODE_ANY_ESTIMATE ? flags | NODE_ESTIMATED : flags;
}

uint32_t flags_inside_total(uint32_t flags)
{
    return flags & NODE_ESTIMATED ? (flags & ~(uint32_t)NODE_ESTIMATED) | NODE_SELF_ESTIMATED
                                  : flags;
}

unsigned marks_of_calls(uint32_t flags)
{
    return flags & NODE_CALLS_SHORT ? MARK_AT_LEAST : 0;
}

/* Allocations are counted even where their blocks can't be tracked. */
static unsigned marks_of_heap(const struct metric_info *info, uint32_t flags)
{
    bool of_blocks =
        info->is_level || strcmp(info->name, metric_table[METRIC_TEMPORARY_COUNT].name) == 0;
    return (flags & NODE_HEAP_ESTIMATED ? MARK_ESTIMATE : 0) |
           (flags & NODE_HEAP_INCOMPLETE && of_blocks ? MARK_AT_LEAST : 0);
}

/* Other times, such as lock waits, are measured even where wall time comes from samples. */
unsigned marks_of_self(const struct metric *metric, uint32_t flags)
{
    if (metric->kind == METRIC_CALLS)
        return marks_of_calls(flags);
    if (metric->kind == METRIC_RECORDED && metric_info(metric->name)->of_heap)
        return marks_of_heap(metric_info(metric->name), flags);
    if (metric->kind == METRIC_RECORDED && metric_info(metric->name)->is_sampled_cpu)
        return MARK_ESTIMATE;
    return metric->kind <= METRIC_WAIT && flags & NODE_ANY_ESTIMATE ? MARK_ESTIMATE : 0;
}

/* A function whose calls were not all counted may have run below any other, and left no node. */
unsigned marks_of_total(const struct metric *metric, uint32_t flags, uint32_t whole_flags)
{
    bool lacks_callees = flags & NODE_LOWER_BOUND && metric->kind != METRIC_PERCENTILE;
    flags &= ~(uint32_t)NODE_SELF_ESTIMATED;
    return marks_of_self(metric, flags | (whole_flags & NODE_CALLS_SHORT)) |
           (lacks_callees ? MARK_AT_LEAST : 0);
}

unsigned marks_of_sum(unsigned first, unsigned second)
{
    return (first | second) & ~(unsigned)MARK_HOOKS;
}

bool calls_are_unknown(const struct symbol *symbol, uint64_t calls, uint32_t flags)
{
    return !calls && (symbol->kind == SYMBOL_SAMPLED || symbol->kind == SYMBOL_MARKER ||
                      flags & (NODE_ANY_ESTIMATE | NODE_CALLS_SHORT));
}

/* Idle threads must not hide the cost, nor a program that only sleeps raise the alarm. */
bool hooks_are_heavy(uint64_t hooks_ns, uint64_t cpu_ns, uint64_t shown_ns)
{
    enum {
        NOTICEABLE_NS = 5000000 /* More than one stray sample in a hook stands for. */
    };
    return hooks_ns > cpu_ns / 4 && (hooks_ns > shown_ns / 4 || hooks_ns >= NOTICEABLE_NS);
}

unsigned marks_of_hooks(const struct metric *metric, uint64_t value, uint64_t cpu_ns,
                        uint64_t hooks_ns)
{
    return metric->kind <= METRIC_CPU && hooks_are_heavy(hooks_ns, cpu_ns, value) ? MARK_HOOKS : 0;
}

static struct figure with_signs(unsigned marks, const char *at_least, struct figure plain)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.4s%s%s%.30s",
             marks & MARK_AT_LEAST ? at_least : "", marks & MARK_HOOKS ? "!" : "",
             marks & MARK_ESTIMATE ? "~" : "", plain.text);
    return figure;
}

struct figure figure_marked(unsigned marks, struct figure plain)
{
    return with_signs(marks, "≥ ", plain);
}

struct figure figure_marked_ascii(unsigned marks, struct figure plain)
{
    return with_signs(marks, ">=", plain);
}
