#include "report/model/idle.h"

#include "report/model/combine.h"
#include "report/model/metric.h"

#include <stdlib.h>

/* Work is CPU time, and any wait that is known to have held the thread up. */
struct load {
    uint64_t work_ns, wall_ns;
};

typedef ARRAY(struct load) load_list;

static bool holds_up(const struct profile *profile, const struct amount *amount)
{
    static const enum metric_id waits[] = {METRIC_QUEUE_NS, METRIC_LOCK_WAIT_NS, METRIC_IO_WAIT_NS};
    for (size_t i = 0; amount->kind == AMOUNT_METRIC && i < COUNT_OF(waits); i++)
        if (strcmp(profile_text(profile, amount->key), metric_table[waits[i]].name) == 0)
            return true;
    return false;
}

static struct load load_of(const struct profile *profile, const struct thread *thread)
{
    struct load load = {metric_sum(&(struct metric){.kind = METRIC_CPU}, thread),
                        metric_sum(&(struct metric){.kind = METRIC_WALL}, thread)};
    ARRAY_EACH(amount, thread->amounts)
        if (holds_up(profile, amount))
            load.work_ns = add_saturating(load.work_ns, amount->value);
    return load;
}

static bool has_fibers(const struct process *process)
{
    ARRAY_EACH(thread, process->threads)
        if (thread->kind == THREAD_FIBER)
            return true;
    return false;
}

static load_list list_loads(const struct profile *profile)
{
    load_list loads = {0};
    ARRAY_EACH(process, profile->processes) {
        bool may_be_idle = !has_fibers(process); /* Their work is not in their threads' trees. */
        ARRAY_EACH(thread, process->threads) {
            struct load load = load_of(profile, thread);
            load.wall_ns = may_be_idle ? load.wall_ns : 0;
            *ARRAY_ADD(loads) = load;
        }
    }
    return loads;
}

/* Marks those that worked for under one part of their time; false if that is too many. */
static bool mark_idle(const load_list *loads, uint64_t parts, bool *idle)
{
    uint64_t all = 0, of_idle = 0;
    for (uint32_t i = 0; i < loads->count; i++) {
        idle[i] = loads->items[i].work_ns < loads->items[i].wall_ns / parts;
        all = add_saturating(all, loads->items[i].work_ns);
        of_idle = add_saturating(of_idle, idle[i] ? loads->items[i].work_ns : 0);
    }
    return of_idle < all / 10;
}

/* A pool whose threads each do little may do most of the work, and then the bar is lowered. */
bool *threads_find_idle(const struct profile *profile)
{
    load_list loads = list_loads(profile);
    bool *idle = allocate(loads.count, sizeof *idle);
    if (!mark_idle(&loads, 20, idle) && !mark_idle(&loads, 200, idle) &&
        !mark_idle(&loads, 2000, idle))
        memset(idle, 0, loads.count * sizeof *idle);
    free(loads.items);
    return idle;
}

static uint64_t time_of(const struct node *node, enum idle_use use, bool is_idle)
{
    if (use == IDLE_ROOTS)
        return node->parent != NO_NODE || (is_idle && node->wait_ns <= node->wall_ns / 2)
                   ? 0
                   : node->wall_ns;
    return is_idle ? node->self_wait_ns : node->self_wall_ns;
}

bool *symbols_find_idle(const struct profile *profile, enum idle_use use)
{
    bool *idle = threads_find_idle(profile);
    uint32_t *symbols = symbols_by_name(profile);
    uint64_t(*sums)[2] = allocate(profile->symbols.count, sizeof *sums); /* Busy, then idle. */
    const bool *is_idle = idle;
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            ARRAY_EACH(node, thread->nodes) {
                uint64_t *sum = &sums[symbols[node->symbol]][*is_idle];
                *sum = add_saturating(*sum, time_of(node, use, *is_idle));
            }
            is_idle++;
        }
    }
    bool *found = allocate(profile->symbols.count, sizeof *found);
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        found[i] = sums[i][true] &&
                   (use == IDLE_ROOTS ? !sums[i][false] : sums[i][false] < sums[i][true] / 100);
    free(sums);
    free(symbols);
    free(idle);
    return found;
}
